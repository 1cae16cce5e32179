//! Playing the samples from which a page's habits are learned, to a page that may break down on them.

use super::{Page, browser::Held, habits::Habits, hands::Hands, laws};
use crate::{finding::Rule, view::Fault};

/// Plays a sample to a page that has just been opened, and notes what it shows.
type Lesson = fn(&mut Habits, &mut Hands) -> Result<(), Fault>;

/// How a lesson went wrong.
struct Setback {
    fault: Fault,
    /// The page hung on the first response.
    hung_at_once: bool,
    /// The browser is still sound, as after a reload, so another try costs little.
    was_passing: bool,
}

impl Page {
    /// It is an error only if the page sends no agent request. What it does after one is its own failure.
    pub(super) fn learn_habits(&mut self) -> Result<(), Fault> {
        let mut hung_on_text = false;
        if let Err(setback) = self.learn(Habits::learn_from_text) {
            if self.habits.endpoint.is_none() {
                return Err(setback.fault);
            }
            hung_on_text = setback.hung_at_once;
            self.note(setback.fault, "plain text")?;
        }
        // A page that breaks down on a tool is not one that shows none: the fixtures must meet that.
        if let Err(setback) = self.learn(Habits::learn_from_tool) {
            self.habits.shows_tools = true;
            self.always_hangs = hung_on_text && setback.hung_at_once;
            self.note(setback.fault, "a tool call")?;
        }
        if self.always_hangs {
            self.habits.offers_approvals = true;
        } else if let Err(setback) = self.learn(Habits::learn_from_approval) {
            self.habits.offers_approvals = true;
            self.note(setback.fault, "an approval")?;
        }
        Ok(())
    }

    /// Keeps a fault for the report, unless it is the browser's.
    fn note(&mut self, fault: Fault, sample: &str) -> Result<(), Fault> {
        if fault.rule == Rule::TargetUnavailable {
            return Err(fault);
        }
        let note = format!("auic was playing {sample}, to learn how the page shows it.");
        self.of_samples.push(fault.note(note));
        Ok(())
    }

    /// A development server may reload the page once, when it has found what the app imports.
    fn learn(&mut self, lesson: Lesson) -> Result<(), Setback> {
        match self.try_to_learn(lesson) {
            Err(setback) if setback.was_passing => self.try_to_learn(lesson),
            outcome => outcome,
        }
    }

    fn try_to_learn(&mut self, lesson: Lesson) -> Result<(), Setback> {
        let mut habits = self.habits.clone();
        let mut hands = self.open_anew().map_err(|fault| Setback {
            fault,
            hung_at_once: false,
            was_passing: false,
        })?;
        let outcome = lesson(&mut habits, &mut hands);
        let mut tab = hands.tab;
        let traffic = &tab.watch().traffic;
        let asked = traffic.asked;
        if habits.endpoint.is_none() {
            // The page may have broken down just after its request.
            habits.endpoint = traffic.held.front().map(Held::endpoint);
        }
        let outcome = outcome.map_err(|fault| Setback {
            hung_at_once: tab.has_hung() && asked <= 1,
            was_passing: fault.rule == Rule::PageBrokeDown && !tab.is_lost(),
            fault,
        });
        if let Some(finding) = laws::requests::blocked(&mut tab)
            && self
                .of_samples
                .iter()
                .all(|it| it.message != finding.message)
        {
            self.of_samples.push(finding);
        }
        self.keep(tab);
        self.habits = habits;
        outcome
    }
}
