//! The steps that only a page can take.

use serde_json::{Value, json};

use super::{Builder, Fields, StepResult, TurnState, invalid_step};
use crate::{
    contract::{Break, PAGE_STEP_CLASS, PageAction, PageStep, Play},
    model::Class,
    text::{Span, did_you_mean, quote},
};

impl Builder {
    /// An event stands for the action, so that findings and assertions have a moment to be at.
    /// `written` is the step's text.
    pub(in crate::spec) fn on_the_page(
        &mut self,
        action: PageAction,
        written: &str,
        span: Span,
    ) -> StepResult {
        let is_streaming = self.turn == TurnState::Open && self.open_approvals.is_empty();
        self.check_place(&action)?;
        let event = format!("step-{}-on-the-page", self.steps + 1);
        let fields = [
            ("id", event.as_str()),
            ("eventClass", PAGE_STEP_CLASS),
            ("kind", "state"),
            ("status", "completed"),
            ("title", written),
        ];
        let fields = fields.map(|(key, value)| (key.into(), Value::from(value)));
        self.pending.push(Fields::from_iter(fields));

        let leaves_the_response = matches!(
            action,
            PageAction::Break(_)
                | PageAction::Stop
                | PageAction::Retry
                | PageAction::Edit { .. }
                | PageAction::NewChat
                | PageAction::Reload
        );
        let interrupts = is_streaming && leaves_the_response;
        if interrupts {
            self.cancel_calls(|_| true);
            match action {
                PageAction::Break(_) => self.add(&Class::TurnFailed, json!({})),
                _ => self.add(&Class::TurnCanceled, json!({})),
            }
        }
        match &action {
            PageAction::Retry => {
                self.leave_turn();
                self.add(&Class::TurnStarted, json!({}));
            }
            PageAction::Edit { new, .. } => self.user_says(new),
            PageAction::Stop => self.leave_turn(),
            PageAction::NewChat => {
                self.leave_turn();
                self.prompts.clear();
            }
            PageAction::Click(_) | PageAction::Press(_) => self.may_have_sent = true,
            _ => {}
        }
        let step = PageStep {
            event,
            action,
            interrupts,
        };
        self.plays.push((Play::Step(step), span));
        Ok(())
    }

    /// A click or a key may have sent a prompt, and then the step is about the response to that.
    fn check_place(&mut self, action: &PageAction) -> StepResult {
        let is_about_a_response = matches!(
            action,
            PageAction::Break(_) | PageAction::Stop | PageAction::Interject(_)
        );
        let leaves = matches!(
            action,
            PageAction::Stop | PageAction::NewChat | PageAction::Reload
        );
        let problem = match action {
            _ if leaves && !self.open_approvals.is_empty() && !self.has_responded => (
                "some approvals are answered here and others are not".into(),
                "Answer the others too, or put this step before the first answer.".into(),
            ),
            PageAction::Stop if !self.open_approvals.is_empty() => return Ok(()),
            _ if is_about_a_response && !self.open_approvals.is_empty() => (
                "no response is under way here: the agent waits for an approval".into(),
                "Answer it first, with `user approves` or `user rejects`.".into(),
            ),
            _ if is_about_a_response && self.turn != TurnState::Open => (
                "no response is under way here".into(),
                "Begin a turn first, with `user says`.".into(),
            ),
            PageAction::Break(Break::Status(_)) if self.has_responded => (
                "the response has begun, so it has its status already".into(),
                "Put this right after the prompt, or write `connection breaks`.".into(),
            ),
            PageAction::Retry if self.turn == TurnState::NoneYet => (
                "there is no turn to retry here".into(),
                "Begin one first, with `user says`.".into(),
            ),
            PageAction::Edit { old, .. } if !self.prompts.contains(old) => (
                format!("the user has not said {} in this chat", quote(old)),
                did_you_mean(old, self.prompts.iter().map(String::as_str))
                    .unwrap_or("Give the whole text of an earlier `user says`.".into()),
            ),
            _ => return Ok(()),
        };
        let (message, help): (String, String) = problem;
        Err(invalid_step(message, &help))
    }
}
