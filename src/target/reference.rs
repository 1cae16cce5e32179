use std::cell::OnceCell;

use super::Session;
use crate::{
    fixture::{Delivery, Point},
    json::Value,
    projection::{Projector, Replay},
    view::{Call, Dom, Fault, Frame, NodeId, Rendered},
};

/// The built-in projection and view.
pub(crate) struct Reference<'r, 'a> {
    /// The whole stream, which validation has already folded.
    end: &'r Projector<'a>,
    replay: Replay<'a>,
}

impl<'r, 'a> Reference<'r, 'a> {
    pub(crate) fn new(delivery: &'a Delivery<'a>, end: &'r Projector<'a>) -> Self {
        Self {
            end,
            replay: Replay::new(delivery),
        }
    }
}

impl Session for Reference<'_, '_> {
    fn show(
        &mut self,
        point: Point,
        look: &mut dyn FnMut(&dyn Frame) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        look(&ReferenceFrame::new(if point == Point::End {
            self.end
        } else {
            self.replay.seek(point)
        }))
    }
}

/// Renders only if it is asked for its DOM.
pub(crate) struct ReferenceFrame<'p> {
    projector: &'p Projector<'p>,
    rendered: OnceCell<Rendered<'p>>,
}

impl<'p> ReferenceFrame<'p> {
    pub(crate) fn new(projector: &'p Projector<'p>) -> Self {
        Self {
            projector,
            rendered: OnceCell::new(),
        }
    }

    fn rendered(&self) -> &Rendered<'p> {
        self.rendered
            .get_or_init(|| Rendered::of(&self.projector.state()))
    }
}

impl Frame for ReferenceFrame<'_> {
    fn state(&self) -> Value<'_> {
        self.projector.state()
    }

    fn events(&self) -> Value<'_> {
        self.projector.events()
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.rendered().dom)
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        Ok(elements
            .iter()
            .map(|element| Vec::from_iter(self.rendered().click(*element)))
            .collect())
    }
}
