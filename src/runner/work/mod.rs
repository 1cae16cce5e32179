//! Finding the work: which specs and fixtures there are, and which of them are wanted.

pub(crate) mod discover;
pub(crate) mod files;
pub(crate) mod job;
pub(crate) mod selection;
