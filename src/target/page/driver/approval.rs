//! Finding and pressing the button that answers an approval.

use super::{Driver, wait::TIMEOUT};
use crate::{
    protocol::script::Decision,
    target::page::{
        log::{Entry, Moment, Press, Question},
        snapshot::Control,
    },
    view::{Fault, decision_named_by},
};

impl Driver<'_> {
    /// Answers the first of the questions that are still open.
    pub(super) fn press(&mut self, open: &[Question]) -> Result<(), Fault> {
        let decision = open[0].decision;
        self.tab.settle()?;
        let buttons = self.wait_for(TIMEOUT, |driver| {
            let buttons = driver.new_buttons_for(decision)?;
            Ok(Some(buttons).filter(|it| !it.is_empty()).into())
        })?;
        let page = self.tab.snapshot()?;
        let Some(buttons) = buttons else {
            self.record(Entry::NoButton { decision, page });
            return Ok(());
        };
        self.record(Entry::Shown(Moment::Asking, page));

        // Of "Allow once" and "Always allow", only the first is pressed.
        let mut named = Vec::new();
        for control in buttons {
            named.push((control, self.tab.state_of(control)?.text.trim().to_owned()));
        }
        let first_name = named[0].1.clone();
        if named.iter().filter(|(_, name)| *name == first_name).count() >= open.len() {
            named.retain(|(_, name)| *name == first_name);
        }
        let mut paired = Vec::new();
        for (index, (control, _)) in named.iter().enumerate() {
            if is_for_first(&self.tab.texts_around(*control)?, open) {
                paired.push(index);
            }
        }
        // The buttons of a question that has been answered may stay, or go. The open ones come last.
        let index = match paired[..] {
            [only] => only,
            _ => named.len().saturating_sub(open.len()),
        };
        let (control, button) = named.swap_remove(index);
        self.record(Entry::Pressed(Press {
            question: open[0].clone(),
            button,
            is_paired: paired.len() == 1,
        }));
        self.tab.click(control)
    }

    /// The buttons that give this decision, without those that were there before the question.
    fn new_buttons_for(&mut self, decision: Decision) -> Result<Vec<Control>, Fault> {
        let is_learned = self.button_meanings.values().any(|it| *it == decision);
        let mut buttons = Vec::new();
        if !is_learned && let Some(selector) = self.settings.button_for(decision) {
            buttons = self.tab.usable(selector)?;
        } else {
            for button in self.tab.snapshot()?.buttons {
                let meaning = if is_learned {
                    self.button_meanings.get(button.label()).copied()
                } else {
                    decision_named_by(&button.name)
                };
                if !button.is_disabled && meaning == Some(decision) {
                    buttons.push(button.number);
                }
            }
        }
        buttons.retain(|control| !self.old_buttons.contains(control));
        Ok(buttons)
    }
}

/// Whether the nearest text around a button that names any of the questions names the first alone.
fn is_for_first(texts_around: &[String], questions: &[Question]) -> bool {
    let names = |text: &str, question: &Question| {
        question.distinct_texts.iter().any(|it| text.contains(it))
    };
    let nearest = texts_around
        .iter()
        .find(|text| questions.iter().any(|it| names(text, it)));
    nearest.is_some_and(|text| !questions[1..].iter().any(|it| names(text, it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_button_belongs_to_the_one_call_that_its_card_names() {
        let questions = ["read_file", "delete_all"].map(|tool| Question {
            decision: Decision::Approve,
            approval_id: String::new(),
            call_id: None,
            distinct_texts: vec![tool.into()],
        });
        let is_for_reading = |card: &str| {
            let texts = ["Approve", card, "read_file delete_all"];
            is_for_first(&texts.map(String::from), &questions)
        };
        assert!(is_for_reading("read_file Approve"));
        assert!(!is_for_reading("delete_all Approve"));
        assert!(!is_for_reading("May I? Approve"));
    }
}
