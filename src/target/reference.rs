//! The target that is built in.

use std::cell::OnceCell;

use enumset::EnumSet;

use super::{Ability, Input, Session, Target};
use crate::{
    finding::Finding,
    fixture::{Delivery, Point},
    json::Value,
    projection::{Projector, Replay},
    view::{Call, Dom, Fault, Frame, NodeId, Rendered},
};

/// The built-in projection and view.
pub(crate) struct Reference;

impl Target for Reference {
    fn abilities(&self) -> EnumSet<Ability> {
        EnumSet::empty()
    }

    fn open<'s>(&'s self, input: Input<'s>) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        Ok(Box::new(ReferenceSession::new(input.delivery, input.end)))
    }
}

/// The reference at work on one fixture. It never breaks down.
pub(crate) struct ReferenceSession<'r, 'a> {
    /// The whole stream, which validation has already folded.
    end: &'r Projector<'a>,
    replay: Replay<'a>,
}

impl<'r, 'a> ReferenceSession<'r, 'a> {
    pub(crate) fn new(delivery: &'a Delivery<'a>, end: &'r Projector<'a>) -> Self {
        Self {
            end,
            replay: Replay::new(delivery),
        }
    }
}

impl Session for ReferenceSession<'_, '_> {
    fn has(&self, ability: Ability) -> bool {
        Reference.has(ability)
    }

    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault> {
        let projector = match point {
            Point::End => self.end,
            Point::Arrival(_) | Point::Recovered(_) => self.replay.seek(point),
        };
        Ok(Box::new(ReferenceFrame::new(projector)))
    }
}

/// The reference's state at one point. It renders only if it is asked for its DOM.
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
        Ok(self.rendered().click_each(elements))
    }
}
