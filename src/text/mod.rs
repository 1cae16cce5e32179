//! Places in text, and the small helpers that word messages.

mod source;
mod span;
mod suggest;
mod wording;

pub(crate) use source::Source;
pub(crate) use span::{Span, range_within};
pub(crate) use suggest::{did_you_mean, fold_spelling, nearest, one_typo_from};
pub(crate) use wording::{clip, code_list, collapse_space, count, digest, quote};
