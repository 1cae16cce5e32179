//! The check of one conversation against one plan. It reads no file and passes no verdict.

pub(crate) mod assertions;
mod compare;
pub(crate) mod counts;
pub(crate) mod draft;
pub(crate) mod expectations;
pub(crate) mod failure_ranges;
mod history;
pub(crate) mod lacks;
mod long_list;
pub(crate) mod recording;
pub(crate) mod stream;
pub(crate) mod trace;
pub(crate) mod triggers;
