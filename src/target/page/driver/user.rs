//! What a scenario's person does besides sending prompts: Stop, Retry, an edit, a new chat, a reload, clicks and keys.

use std::time::Duration;

use super::{Driver, find::Job, wait::TIMEOUT};
use crate::{
    contract::{Keystroke, PageAction},
    protocol::script::Decision,
    target::page::{
        log::{Entry, Missing, Moment},
        snapshot::{Control, Usability},
    },
    view::{Fault, Selector, decision_named_by},
};

/// What came of an action: `Some` is what the page lacks for it.
type Lack = Option<Missing>;

impl Driver<'_> {
    pub(super) fn act(&mut self, action: &PageAction) -> Result<(), Fault> {
        self.begin()?;
        self.last_ending = None;
        self.last_action = Some(action.clone());
        self.snapshot(Moment::BeforeAction, Duration::ZERO, &|_| true)?;
        self.tab
            .guard_input(if let PageAction::Type(text) = action {
                text
            } else {
                ""
            })?;
        self.record(Entry::Acted(action.clone()));
        self.tab.traffic().has_asked_to_stop = false;
        if let Some(missing) = self.try_to_act(action)? {
            let page = self.tab.snapshot()?;
            let action = action.clone();
            self.record(Entry::CannotAct {
                action,
                missing,
                page,
            });
            return Ok(());
        }
        // A link or a form may have led to another address.
        if let Err(fault) = self.tab.settle() {
            if self.tab.is_lost() {
                return Err(fault);
            }
            self.after_navigation()?;
        }
        self.record_errors();
        Ok(())
    }

    fn try_to_act(&mut self, action: &PageAction) -> Result<Lack, Fault> {
        match action {
            PageAction::Break(_) => {}
            PageAction::Reload => {
                self.tab.reload()?;
                self.after_navigation()?;
            }
            PageAction::Type(_) if !self.tab.has_focus_in_a_field()? => {
                return Ok(Some(Missing::Focus));
            }
            PageAction::Type(text) => self.tab.insert_text(text)?,
            PageAction::Interject(text) => self.interject(text)?,
            PageAction::Compose(text) => {
                return Ok((!self.compose(text)?).then_some(Missing::Focus));
            }
            PageAction::Press(keystroke) => {
                self.tab.expect_any_request();
                self.tab.press(keystroke)?;
            }
            PageAction::Edit { old, new } => return self.edit(old, new),
            PageAction::Click(selector) => return self.click_only_match(selector),
            PageAction::Stop => return self.click_control(Job::Stop, None),
            PageAction::Retry => return self.retry(),
            PageAction::NewChat => return self.start_chat(),
            PageAction::Attach(name) => {
                return Ok((!self.attach(name)?).then_some(Missing::Control));
            }
            PageAction::ScrollUp => self.scroll_up()?,
        }
        Ok(None)
    }

    fn click_control(&mut self, job: Job, message: Option<Control>) -> Result<Lack, Fault> {
        match self.find(job, message)? {
            Some(control) => {
                // What showed under the mouse goes as that leaves the message, and the control may move with it.
                if message.is_some() {
                    self.tab.hover(control)?;
                }
                self.tab.click(control).map(|()| None)
            }
            None if self.shown(job, message)?.is_empty() => Ok(Some(Missing::Control)),
            None => Ok(Some(Missing::Enabled)),
        }
    }

    /// The control may open a menu of ways to try again.
    fn retry(&mut self) -> Result<Lack, Fault> {
        self.tab.expect_any_request();
        let message = self.last_message()?;
        if let Some(message) = message {
            self.tab.hover(message)?;
        }
        let before = self.shown(Job::Retry, None)?;
        let lack = self.click_control(Job::Retry, message)?;
        if lack.is_none()
            && self.tab.settle().is_ok()
            && !self.has_request_within(self.time_for_the_server(TIMEOUT / 2))?
            && !before.is_empty()
        {
            let mut now = self.shown(Job::Retry, None)?.into_iter();
            if let Some(item) = now.find(|new| before.iter().all(|it| it.label() != new.label())) {
                self.tab.click(item.number)?;
            }
        }
        Ok(lack)
    }

    /// Gives whether the page has taken the file, and shows it.
    pub(super) fn attach(&mut self, name: &str) -> Result<bool, Fault> {
        let previews = self.tab.count_previews(name)?;
        self.tab.offer_file(name)?;
        self.tab.traffic().has_attached = true;
        if let Some(control) = self.usable(Job::Attach, self.prompt_box)? {
            self.tab.click(control)?;
            self.tab.settle()?;
            // It may have opened a menu.
            self.tab.press(&Keystroke::escape())?;
        }
        if !self.tab.deliver_file()? {
            return Ok(false);
        }
        // A wait that is too short for auic to answer a blocked upload.
        let shown = self.wait_for(TIMEOUT / 3, |it| {
            Ok((it.tab.count_previews(name)? > previews)
                .then_some(())
                .into())
        })?;
        Ok(shown.is_some())
    }

    /// The page may ask whether the person is sure.
    fn start_chat(&mut self) -> Result<Lack, Fault> {
        let before = self.tab.controls_near(None)?;
        self.tab.state().accepts_confirm_dialogs = true;
        let outcome = self.click_control(Job::NewChat, None);
        self.tab.state().accepts_confirm_dialogs = false;
        let lack = outcome?;
        // A link has led to another document, which asks nothing.
        if lack.is_none() && self.tab.settle().is_ok() {
            let mut controls = self.tab.controls_near(None)?;
            controls.retain(|control| before.iter().all(|it| it.number != control.number));
            let says = |decision| {
                controls
                    .iter()
                    .find(|it| decision_named_by(&it.name) == Some(decision))
            };
            if let (Some(yes), Some(_)) = (says(Decision::Approve), says(Decision::Reject)) {
                self.tab.click(yes.number)?;
            }
        }
        Ok(lack)
    }

    fn click_only_match(&mut self, selector: &str) -> Result<Lack, Fault> {
        let Ok(selector) = Selector::parse(selector) else {
            return Ok(Some(Missing::Control));
        };
        let matches = self.wait_for(TIMEOUT, |driver| {
            Ok(Some(driver.tab.usable(&selector)?)
                .filter(|it| !it.is_empty())
                .into())
        })?;
        match matches.unwrap_or_default()[..] {
            [only] => {
                self.tab.expect_any_request();
                self.tab.click(only).map(|()| None)
            }
            [] => Ok(Some(Missing::Control)),
            ref several => Ok(Some(Missing::OneOf(several.len()))),
        }
    }

    /// Opens the message for editing, replaces its text, and sends it by Enter or else by the button beside it.
    fn edit(&mut self, old: &str, new: &str) -> Result<Lack, Fault> {
        let Some(message) = self.tab.element_with_text(old)? else {
            return Ok(Some(Missing::Message));
        };
        if let Some(missing) = self.click_control(Job::Edit, Some(message))? {
            return Ok(Some(missing));
        }
        let Some(field) = self.wait_for(TIMEOUT, |it| Ok(it.tab.field_with_text(old)?.into()))?
        else {
            return Ok(Some(Missing::Field));
        };
        self.tab.type_into(field, new)?;
        self.tab.let_draw()?;
        self.tab.press(&Keystroke::enter())?;
        let has_new_line = self.tab.state_of(field)?.text.ends_with('\n');
        if !has_new_line
            && (self.has_request_within(TIMEOUT / 3)?
                || self.tab.state_of(field)?.usability != Usability::Ready)
        {
            return Ok(None);
        }
        self.tab.type_into(field, new)?;
        Ok(self
            .click_control(Job::Save, Some(field))?
            .map(|_| Missing::Field))
    }

    /// Waits for the chat of the new document. If there is none, the next step says so.
    fn after_navigation(&mut self) -> Result<(), Fault> {
        self.tab.after_navigation()?;
        self.prompt_box = None;
        self.old_buttons.clear();
        let mut opener = self.settings.open.as_ref();
        self.wait_for(TIMEOUT * 4, |driver| {
            if let Some(selector) = opener
                && driver.prompt_box_usability()? == Usability::Hidden
                && let Some(control) = driver.tab.usable(selector)?.first()
            {
                driver.tab.click(*control)?;
                opener = None;
            }
            Ok((driver.prompt_box_usability()? != Usability::Hidden)
                .then_some(())
                .into())
        })?;
        self.tab.settle()?;
        self.tab.guard_input("")
    }
}
