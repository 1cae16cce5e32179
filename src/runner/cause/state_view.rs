//! The reference's view of any state.

use std::cell::OnceCell;

use crate::{
    json::Value,
    view::{Call, Dom, Fault, Frame, NodeId, Rendered},
};

/// A frame with a state that is not the reference's own. It renders only if it is asked for its DOM.
pub(super) struct StateView<'s> {
    state: Value<'s>,
    events: Value<'s>,
    rendered: OnceCell<Rendered<'s>>,
}

impl<'s> StateView<'s> {
    pub(super) fn new(state: Value<'s>, events: Value<'s>) -> Self {
        Self {
            state,
            events,
            rendered: OnceCell::new(),
        }
    }

    fn rendered(&self) -> &Rendered<'s> {
        self.rendered
            .get_or_init(|| Rendered::of_foreign(&self.state))
    }
}

impl Frame for StateView<'_> {
    fn state(&self) -> Value<'_> {
        self.state.clone().reborrow()
    }

    fn events(&self) -> Value<'_> {
        self.events.clone().reborrow()
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.rendered().dom)
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        Ok(self.rendered().click_each(elements))
    }
}
