//! Cuts a failing conversation down to the few events that still fail in the same way.

mod causes;
mod draft;
mod failure;
mod found;
mod groups;
mod masking;
mod original;
mod run;
mod search;
mod smallest;
mod spec;
mod steps;
mod text;

pub(super) use self::{
    failure::cause_of, groups::Container, search::Stopped, spec::ANY_ASSERTION,
    steps::smallest_steps,
};
pub(crate) use causes::{Failing, ListedCause};
pub(crate) use run::{Ending, Shrinker, Shrunk};
pub(crate) use smallest::{Budget, smallest_stream};
