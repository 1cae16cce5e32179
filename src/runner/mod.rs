//! The stages, in order, for one fixture; and a suite of fixtures in parallel.

mod assertions;
mod baseline;
mod compare;
mod discover;
pub(crate) mod expectations;
pub(crate) mod files;
mod job;
mod outcome;
mod pool;
mod recording;
mod selection;
mod stages;
mod stream;
mod suite;
mod trace;
pub(crate) mod waivers;

use discover::spec_files;
pub(crate) use discover::{compile_file, is_spec};
pub(crate) use job::{Job, Spec};
pub(crate) use outcome::{Counts, Run, Status, Suite};
pub(crate) use selection::Shard;
pub(crate) use stages::Stages;
pub(crate) use stream::{Loaded, Stream};
pub(crate) use suite::{Options, check, compile_all, find_jobs, specs_in};
pub(crate) use trace::{StateChange, Trace, TraceStep};
