//! The Agent UI contract: the types of the state, the view's callbacks, and what a server offers.

mod callback;
mod dialect;
pub(crate) mod element;
mod keystroke;
pub(crate) mod page;
mod part;
mod play;
mod requirement;
mod standard_fixture;
pub(crate) mod state;
mod surface;
mod types;

pub(crate) use callback::Callback;
pub(crate) use dialect::{Dialect, EXPORT_METHOD};
pub(crate) use keystroke::Keystroke;
pub(crate) use part::Part;
pub(crate) use play::{Break, PAGE_STEP_CLASS, PageAction, PageStep, Play};
pub(crate) use requirement::requirement_for;
pub(crate) use standard_fixture::{STANDARD_FIXTURES, StandardFixture};
pub(crate) use surface::{METHOD_NOT_FOUND, Offer, Surface};
pub(crate) use types::{Events, Field, Shape, Type};
