//! The stages, in order, for one fixture; and a suite of fixtures in parallel.

mod assertions;
mod baseline;
mod compare;
mod discover;
pub mod expectations;
pub mod files;
mod job;
mod outcome;
mod pool;
mod recording;
mod selection;
mod stages;
mod stream;
mod suite;
mod trace;
pub mod waivers;

use discover::spec_files;
pub use discover::{compile_file, is_spec};
pub use job::{Job, Spec};
pub use outcome::{Counts, Run, Status, Suite};
pub use selection::Shard;
pub use stages::Stages;
pub use stream::{Stream, unknown_event, with_stream};
pub use suite::{Options, check, compile_all, find_jobs, specs_in};
