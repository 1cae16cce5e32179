//! Many jobs at once: each goes through the stages on a thread of the pool.

mod adoption;
pub(crate) mod commands;
pub(crate) mod options;
pub(crate) mod package_fixtures;
pub(crate) mod packages;
mod page;
pub(crate) mod pool;
pub(crate) mod run;
mod smallest;
pub(crate) mod stages;
mod unmatched;
