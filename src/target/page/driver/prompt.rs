//! Typing a prompt, and sending it.

use super::{Driver, approval::has_any_word, wait::TIMEOUT};
use crate::{
    contract::Keystroke,
    target::page::{
        log::{Entry, Moment},
        snapshot::{Control, Usability},
    },
    view::Fault,
};

const SEND_WORDS: &[&str] = &["send", "submit", "发送"];

impl Driver<'_> {
    pub(crate) fn prompt_box_usability(&mut self) -> Result<Usability, Fault> {
        let found = self.tab.prompt_box(self.settings.prompt.as_ref())?;
        Ok(found.map_or(Usability::Hidden, |(_, usability)| usability))
    }

    pub(super) fn type_prompt(&mut self, prompt: &str) -> Result<(), Fault> {
        if !self.has_begun {
            self.record_errors();
        }
        self.has_begun = true;
        self.last_words = prompt.into();
        self.record(Entry::Prompt(prompt.into()));
        self.snapshot(Moment::BeforePrompt, &|_| true)?;
        self.prompt_box = self.wait_for(TIMEOUT * 2, |driver| {
            let found = driver.tab.prompt_box(driver.settings.prompt.as_ref())?;
            Ok(found
                .filter(|(_, it)| *it == Usability::Ready)
                .map(|(control, _)| control)
                .into())
        })?;
        if let Some(control) = self.prompt_box {
            self.tab.type_into(control, prompt)?;
            return self.tab.let_draw();
        }
        let prompt_box = self.prompt_box_usability()?;
        let page = self.tab.snapshot()?;
        self.record(Entry::CannotType { prompt_box, page });
        Ok(())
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
        let page = self.tab.snapshot()?;
        let mut enabled = page.buttons.iter().filter(|it| !it.is_disabled);
        match enabled.rfind(|it| has_any_word(&it.name, SEND_WORDS)) {
            Some(button) => Ok(Some(button.number)),
            None => self.tab.button_beside(prompt_box),
        }
    }
}
