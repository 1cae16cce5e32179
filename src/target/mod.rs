//! Who replays and renders.

mod reference;

pub use reference::{Reference, ReferenceFrame};

use crate::{
    contract::Point,
    view::{Fault, Frame},
};

/// A target at work on one fixture.
pub trait Session {
    /// Lets `look` see the state and DOM at a point. Points are asked for in order.
    fn show(&mut self, point: Point, look: &mut dyn FnMut(&dyn Frame) -> Result<(), Fault>) -> Result<(), Fault>;

    /// The reference's DOM is drawn from the contract itself, so holding one to the other proves nothing.
    fn draws_from_contract(&self) -> bool {
        false
    }
}
