//! Which events an `after each` matches.

use super::{
    evaluate::Evaluator,
    plan::{Trigger, When},
    reach::Reach,
    term::Term,
};
use crate::{
    finding::{Finding, Flaw, Rule},
    model::Event,
    protocol::lime,
    text::{Span, clip, collapse_space},
    view::{Fault, Frame},
};

impl Trigger {
    pub(super) fn new(condition: Term) -> Self {
        let mut terms = Vec::new();
        condition.gather(&mut terms);
        let reach = Reach::of_terms(&terms);
        Self { condition, reach }
    }

    /// `None` if only a target can tell.
    pub(crate) fn matches_alone(&self, event: &Event) -> Option<bool> {
        if self.reads_the_target() {
            return None;
        }
        Some(self.holds(&Evaluator::without_frame(Some(event)), event))
    }

    /// `frame` is the one just after the event.
    pub(crate) fn matches(&self, frame: &dyn Frame, event: &Event) -> Result<bool, Fault> {
        // Else `absent` would hold of all that a page has.
        if self.reach.page && frame.page().is_none() {
            return Ok(false);
        }
        if self.reach.selectors > 0 {
            frame.dom()?;
        }
        Ok(self.holds(&Evaluator::new(frame, Some(event), &When::End), event))
    }

    pub(crate) fn reads_the_target(&self) -> bool {
        self.reach.state || !self.reach.is_only_state()
    }

    /// The failure of a block that never ran. `place` says where no event matched.
    pub(crate) fn unmatched(&self, place: &str) -> Finding {
        let text = self.text();
        let message = format!("no event {place} matches `{}`", clip(&text, 100));
        Finding::error(Rule::NoEventMatches, message)
            .at(self.span(), "so the block never runs")
            .about(&text, "")
            .with_flaws([Flaw::at(text)])
    }

    pub(crate) fn span(&self) -> Span {
        self.condition.span
    }

    pub(super) fn text(&self) -> String {
        collapse_space(&self.condition.text)
    }

    fn holds<'v>(&'v self, evaluator: &Evaluator<'v>, event: &'v Event) -> bool {
        evaluator
            .with_item(lime::value_of(event))
            .truth(&self.condition)
            == Some(true)
    }
}
