//! Whether a page offers buttons for an approval, and what each of them means.

use std::collections::BTreeMap;

use super::{Calibration, sample::APPROVAL};
use crate::{
    protocol::script::Decision,
    target::page::{
        log::{Entry, Log, Moment, snapshots},
        pool::Pool,
        snapshot::{Button, PageSnapshot},
    },
    view::{Fault, decision_named_by},
};

/// How many buttons with unusual names are pressed to see what they send.
const MAX_TRIED_BUTTONS: usize = 4;

impl Calibration {
    pub(super) fn learn_approvals(
        &mut self,
        pool: &Pool,
        text: &Log,
        tool: &Log,
    ) -> Result<(), Fault> {
        let played = self.play(APPROVAL, pool)?;
        self.profile
            .learn_from_loads(text.at_start(), played.log.at_start());
        let settings = &pool.settings;
        // A page that answers by itself, or breaks, must not be let off as one that cannot be asked.
        let answers_unasked =
            |it: &Entry| matches!(it, Entry::ExtraRequest(it) if !it.answers.is_empty());
        if played.is_broken(text) || played.log.entries().iter().any(answers_unasked) {
            self.profile.offers_approvals = true;
            return Ok(());
        }
        self.profile.learn_from_approval(&played.log);

        let mut offered = vec![];
        offered.extend(settings.approve.as_ref().map(|_| Decision::Approve));
        offered.extend(settings.reject.as_ref().map(|_| Decision::Reject));
        let mut unusual = Vec::new();
        for (label, name) in new_buttons(&played.log, [text, tool]) {
            match decision_named_by(&name) {
                Some(decision) => offered.push(decision),
                None => unusual.push(label),
            }
        }
        let lacks_one =
            !(offered.contains(&Decision::Approve) && offered.contains(&Decision::Reject));
        if lacks_one && offered.len() + unusual.len() >= 2 {
            for label in unusual.into_iter().rev().take(MAX_TRIED_BUTTONS) {
                self.try_button(label, pool);
            }
            // A button that the user has named, or that has a usual name, stays the one that is pressed.
            self.profile
                .button_meanings
                .retain(|_, it| !offered.contains(it));
        }
        self.profile.offers_approvals =
            !offered.is_empty() || !self.profile.button_meanings.is_empty();
        Ok(())
    }

    /// Presses the button with this label, and learns what it means from what it sends.
    fn try_button(&mut self, label: String, pool: &Pool) {
        let played = self.play_once(
            APPROVAL,
            &pool.settings.tool,
            pool,
            BTreeMap::from([(label.clone(), Decision::Approve)]),
        );
        let decision = played.log.first_answer().and_then(|it| it.decision);
        if decision == Some(Decision::Approve) {
            self.profile.learn_from_approval(&played.log);
        }
        self.profile
            .button_meanings
            .extend(decision.map(|it| (label, it)));
    }
}

/// The label and name of each button that the page has only while it asks for the approval.
fn new_buttons(approval: &Log, others: [&Log; 2]) -> Vec<(String, String)> {
    let earlier = approval
        .entries()
        .iter()
        .take_while(|it| !matches!(it, Entry::Streamed(_)));
    let mut known = Vec::new();
    for entry in others.iter().flat_map(|it| it.entries()).chain(earlier) {
        if let Entry::Shown(_, page) = entry {
            known.extend(page.buttons.iter().map(Button::label));
        }
    }
    let mut new = Vec::new();
    for entry in approval.entries() {
        if let Entry::Shown(Moment::Asking, page) | Entry::NoButton { page, .. } = entry {
            let copies = |page: &PageSnapshot, label: &str| {
                page.buttons.iter().filter(|it| it.label() == label).count()
            };
            let started = snapshots(approval.entries(), Moment::ResponseStart).next();
            for button in page.buttons.iter().filter(|it| !it.is_disabled) {
                let label = button.label();
                // A history that the server keeps may show the buttons of an older approval.
                let is_new = match decision_named_by(&button.name) {
                    Some(_) => started.is_none_or(|it| copies(page, label) > copies(it, label)),
                    None => !known.contains(&label) && !label.is_empty(),
                };
                if is_new && !new.contains(&(label.into(), button.name.clone())) {
                    new.push((label.into(), button.name.clone()));
                }
            }
        }
    }
    new
}
