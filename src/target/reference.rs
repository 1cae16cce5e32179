//! The target that is built in.

use std::cell::{Cell, OnceCell};

use enumset::EnumSet;

use super::{Ability, Input, Session, Target};
use crate::{
    finding::Finding,
    fixture::{Delivery, Point},
    json::Value,
    projection::{Projector, Replay},
    view::{Call, Dom, Fault, Frame, NodeId, Rendered, Selector, UnchangedItems},
};

/// After so many narrow views of one state, the whole view is the cheaper.
const MAX_NARROW_VIEWS: usize = 16;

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
            Point::Start | Point::Arrival(_) | Point::Recovered(_) => self.replay.seek(point),
        };
        Ok(Box::new(ReferenceFrame::new(projector)))
    }
}

/// The reference's state at one point. It renders only if it is asked for its DOM.
pub(crate) struct ReferenceFrame<'p> {
    projector: &'p Projector<'p>,
    rendered: OnceCell<Rendered<'p>>,
    narrow_views: Cell<usize>,
}

impl<'p> ReferenceFrame<'p> {
    pub(crate) fn new(projector: &'p Projector<'p>) -> Self {
        Self {
            projector,
            rendered: OnceCell::new(),
            narrow_views: Cell::new(0),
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

    fn has_only_added_to(&self, path: &[&str]) -> bool {
        self.projector.has_only_added_to(path)
    }

    fn events(&self) -> Value<'_> {
        self.projector.events()
    }

    fn dom_leaving_out(&self, unchanged: &UnchangedItems) -> Option<Dom> {
        Some(Rendered::leaving_out(unchanged, &self.projector.state()))
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.rendered().dom)
    }

    fn narrowed_to(&self, selector: &Selector) -> Option<Box<dyn Frame + '_>> {
        self.narrow_views.set(self.narrow_views.get() + 1);
        if self.rendered.get().is_some() || self.narrow_views.get() > MAX_NARROW_VIEWS {
            return None;
        }
        let state = if selector.is_of_a_choice() {
            self.projector.state_without_closed_requests()
        } else {
            self.projector.state()
        };
        Some(Box::new(Self {
            rendered: Rendered::narrowed_to(selector, &state)?.into(),
            ..Self::new(self.projector)
        }))
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        Ok(self.rendered().click_each(elements))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::vocabulary;

    /// The opening tag of each match, and the calls of a click on it.
    fn sight(frame: &dyn Frame, selector: &Selector) -> Vec<String> {
        let mut lines = Vec::new();
        for element in selector.select(frame.dom().unwrap()) {
            lines.push(element.opening_tag());
            let calls = frame.click(&[element.id]).unwrap().concat();
            lines.extend(
                calls
                    .iter()
                    .map(|it| format!("{} {}", it.callback, it.args)),
            );
        }
        lines
    }

    #[test]
    fn a_narrow_view_has_all_that_its_selector_matches_in_the_whole() {
        let classes = vocabulary().classes.iter().map(|it| format!(".{it}"));
        let attributes = vocabulary().attributes.keys().map(|it| format!("[{it}]"));
        let others = [
            "[data-action-id] > div button.agent-event-action",
            "aside li.failed",
        ];
        let selectors: Vec<_> = (classes.chain(attributes).chain(others.map(String::from)))
            .map(|text| Selector::parse(&text).ok().unwrap())
            .collect();
        for text in [
            include_str!("../../fixtures/request-kinds.json"),
            include_str!("../../fixtures/subagent-handoff.json"),
        ] {
            let (fixture, _) = crate::tests::read_text(text);
            let delivery = Delivery::of(&fixture, &mut Vec::new());
            let mut replay = Replay::new(&delivery);
            for point in delivery.points() {
                let projector = replay.seek(point);
                let whole = ReferenceFrame::new(projector);
                for selector in &selectors {
                    let fresh = ReferenceFrame::new(projector);
                    let narrow = fresh.narrowed_to(selector).unwrap();
                    assert_eq!(sight(&*narrow, selector), sight(&whole, selector));
                }
            }
        }
    }
}
