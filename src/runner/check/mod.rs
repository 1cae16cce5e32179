//! The check of one conversation against one plan. It reads no file and passes no verdict.

pub(crate) mod assertions;
mod compare;
pub(crate) mod counts;
pub(crate) mod expectations;
mod history;
pub(crate) mod lacks;
mod long_list;
pub(crate) mod recording;
pub(crate) mod sought;
pub(crate) mod spells;
pub(crate) mod stream;
pub(crate) mod trace;
