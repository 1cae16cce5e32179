//! Typing a prompt, and sending it.

use std::time::Duration;

use super::{Driver, find::Job, wait::TIMEOUT};
use crate::{
    contract::{Keystroke, PageAction},
    target::page::{
        log::{Entry, Moment, Sent},
        snapshot::{Control, Usability},
    },
    view::{Fault, decision_named_by},
};

impl Driver<'_> {
    pub(crate) fn prompt_box_usability(&mut self) -> Result<Usability, Fault> {
        let found = self.tab.prompt_box(self.settings.prompt.as_ref())?;
        Ok(found.map_or(Usability::Hidden, |(_, usability)| usability))
    }

    pub(super) fn type_prompt(&mut self, prompt: &str) -> Result<(), Fault> {
        self.begin()?;
        self.unlock_by_retry()?;
        self.last_words = prompt.into();
        self.prompts.push(prompt.into());
        self.record(Entry::Prompt(prompt.into()));
        self.snapshot(Moment::BeforePrompt, Duration::ZERO, &|_| true)?;
        self.prompt_box = self.wait_for(TIMEOUT * 2, |driver| {
            let found = driver.tab.prompt_box(driver.settings.prompt.as_ref())?;
            Ok(found
                .filter(|(_, it)| *it == Usability::Ready)
                .map(|(control, _)| control)
                .into())
        })?;
        if let Some(control) = self.prompt_box {
            self.tab.type_into(control, prompt)?;
            self.record(Entry::Typed(prompt.into()));
            return self.tab.let_draw();
        }
        let prompt_box = self.prompt_box_usability()?;
        let page = self.tab.snapshot()?;
        self.record(Entry::CannotType { prompt_box, page });
        Ok(())
    }

    /// After a failure, a page may take no prompt until the person has tried again. That try gets an empty answer.
    fn unlock_by_retry(&mut self) -> Result<(), Fault> {
        if self.last_ending.take().is_some_and(|it| it.is_a_failure())
            && self.prompt_box_usability()? == Usability::Disabled
            && self.usable(Job::Retry, None)?.is_some()
        {
            self.act(&PageAction::Retry)?;
            self.has_request_within(TIMEOUT)?;
            self.answer_extra_requests(None)?;
            self.tab.settle()?;
        }
        Ok(())
    }

    /// A page whose box is disabled in mid-answer has done nothing wrong.
    pub(super) fn interject(&mut self, text: &str) -> Result<(), Fault> {
        if let Some((prompt_box, Usability::Ready)) =
            self.tab.prompt_box(self.settings.prompt.as_ref())?
        {
            self.tab.type_into(prompt_box, text)?;
            self.tab.settle()?;
            self.tab.press(&Keystroke::enter())?;
            let sent = self.sent_since_action()?;
            self.record(Entry::Interjected(text.into(), sent));
        }
        Ok(())
    }

    /// Gives whether the page has a box to write in.
    pub(super) fn compose(&mut self, text: &str) -> Result<bool, Fault> {
        let Some((prompt_box, Usability::Ready)) =
            self.tab.prompt_box(self.settings.prompt.as_ref())?
        else {
            return Ok(false);
        };
        self.tab.compose_in(prompt_box, text)?;
        let sent = self.sent_since_action()?;
        self.record(Entry::Composed(sent));
        Ok(true)
    }

    fn sent_since_action(&mut self) -> Result<Sent, Fault> {
        self.tab.settle()?;
        Ok(
            if self.has_request_within(self.time_for_the_server(TIMEOUT / 2))? {
                Sent::AgentRequest
            } else {
                Sent::Nothing
            },
        )
    }

    /// Presses Enter, and if the prompt stays where it is, the button beside it.
    pub(super) fn submit(&mut self) -> Result<(), Fault> {
        let prompt_box = self
            .prompt_box
            .expect("a prompt is typed before it is sent");
        let typed = self.tab.state_of(prompt_box)?.text;
        self.entries.append(&mut self.tab.traffic().entries);
        self.tab.press(&Keystroke::enter())?;
        self.tab.let_draw()?;
        // A page that has tried to send something may be waiting for that.
        let has_tried = !self.tab.traffic().entries.is_empty();
        let timeout = if has_tried { TIMEOUT } else { TIMEOUT / 3 };
        if self.has_request_within(timeout)? {
            return Ok(());
        }
        let state = self.tab.state_of(prompt_box)?;
        if self.tab.traffic().stray.is_none()
            && state.usability == Usability::Ready
            && state.text.trim() == typed.trim()
            && let Some(button) = self.send_button(prompt_box)?
        {
            self.tab.click(button)?;
        }
        Ok(())
    }

    fn send_button(&mut self, prompt_box: Control) -> Result<Option<Control>, Fault> {
        match self.usable(Job::Send, Some(prompt_box))? {
            None => {
                let stop = self.usable(Job::Stop, Some(prompt_box))?;
                let Some(button) = self
                    .tab
                    .button_beside(prompt_box)?
                    .filter(|it| Some(*it) != stop)
                else {
                    return Ok(None);
                };
                // A page that takes no prompt while an approval waits has that approval's buttons there.
                let is_new = self.first_controls.iter().all(|it| it.number != button);
                let decides = decision_named_by(&self.tab.state_of(button)?.text).is_some();
                Ok((!is_new || !decides).then_some(button))
            }
            found => Ok(found),
        }
    }
}
