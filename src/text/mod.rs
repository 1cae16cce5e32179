//! Places in text, and the small helpers that word messages.

mod source;
mod span;
mod suggest;
mod wording;

pub use source::Source;
pub use span::{Span, range_within};
pub use suggest::{did_you_mean, fold_spelling, nearest, one_typo_from};
pub use wording::{clip, code_list, collapse_space, count, digest, quote};
