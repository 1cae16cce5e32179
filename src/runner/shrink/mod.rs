//! Cuts a failing conversation down to the few events that still fail in the same way.

mod original;
mod search;
mod smallest;

pub(crate) use smallest::{Budget, smallest_stream};
