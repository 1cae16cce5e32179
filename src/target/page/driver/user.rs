//! What a scenario's person does besides sending prompts: Stop, Retry, an edit, a new chat, a reload, clicks and keys.

use super::{Driver, approval::has_any_word, wait::TIMEOUT};
use crate::{
    contract::{Keystroke, PageAction},
    target::page::{
        log::{Entry, Missing},
        snapshot::{Control, Usability},
    },
    view::{Fault, Selector},
};

const STOP_WORDS: &[&str] = &["stop", "cancel", "abort", "停止", "中止", "取消"];
const RETRY_WORDS: &[&str] = &[
    "retry",
    "regenerate",
    "again",
    "refresh",
    "reload",
    "重试",
    "重新生成",
];
const EDIT_WORDS: &[&str] = &["edit", "编辑", "修改"];
const SAVE_WORDS: &[&str] = &[
    "save", "update", "send", "submit", "confirm", "保存", "更新", "发送", "确定",
];
const NEW_WORDS: &[&str] = &["new", "新"];
/// A longer name is a sentence that happens to hold such a word.
const LONGEST_NAME: usize = 40;

impl Driver<'_> {
    pub(super) fn act(&mut self, action: &PageAction) -> Result<(), Fault> {
        if !self.has_begun {
            self.record_errors();
        }
        self.has_begun = true;
        self.tab.settle()?;
        self.tab
            .guard_input(if let PageAction::Type(text) = action {
                text
            } else {
                ""
            })?;
        self.record(Entry::Acted(action.clone()));
        self.writes_before_action = self.tab.traffic().writes;
        if let Err(missing) = self.try_to_act(action)? {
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

    /// The inner error is what the page lacks for the action.
    fn try_to_act(&mut self, action: &PageAction) -> Result<Result<(), Missing>, Fault> {
        let settings = self.settings;
        let control = match action {
            PageAction::Break(_) => return Ok(Ok(())),
            PageAction::Reload => {
                self.tab.reload()?;
                return self.after_navigation().map(Ok);
            }
            PageAction::Type(_) if !self.tab.has_focus_in_a_field()? => {
                return Ok(Err(Missing::Focus));
            }
            PageAction::Type(text) => return self.tab.insert_text(text).map(Ok),
            PageAction::Press(keystroke) => {
                self.tab.expect_any_request();
                return self.tab.press(keystroke).map(Ok);
            }
            PageAction::Edit { old, new } => return self.edit(old, new),
            PageAction::Click(selector) => match self.only_match(selector)? {
                Ok(control) => Some(control),
                Err(missing) => return Ok(Err(missing)),
            },
            PageAction::Stop => self.stop_button()?,
            PageAction::Retry => {
                let message = self.tab.element_with_text(&self.last_words.clone())?;
                self.find(settings.retry.as_ref(), RETRY_WORDS, message)?
            }
            PageAction::NewChat => self.find(settings.new_chat.as_ref(), NEW_WORDS, None)?,
        };
        let Some(control) = control else {
            return Ok(Err(Missing::Control));
        };
        if matches!(action, PageAction::Click(_) | PageAction::Retry) {
            self.tab.expect_any_request();
        }
        self.tab.click(control).map(Ok)
    }

    /// The usable control that the setting matches, or that has one of the words in its name.
    /// With a `message`, it is the nearest to that, and may show only under the mouse.
    fn find(
        &mut self,
        setting: Option<&Selector>,
        words: &[&str],
        message: Option<Control>,
    ) -> Result<Option<Control>, Fault> {
        if let Some(message) = message {
            self.tab.hover(message)?;
        }
        self.wait_for(TIMEOUT, |driver| {
            Ok(driver.find_now(setting, words, message)?.into())
        })
    }

    fn find_now(
        &mut self,
        setting: Option<&Selector>,
        words: &[&str],
        near: Option<Control>,
    ) -> Result<Option<Control>, Fault> {
        let matched = setting.map(|it| self.tab.usable(it)).transpose()?;
        let controls = self.tab.controls_near(near)?.into_iter();
        let mut usable = controls.filter(|it| !it.is_disabled);
        Ok(match matched {
            Some(matched) => usable
                .map(|it| it.number)
                .find(|it| matched.contains(it))
                .or(matched.last().copied()),
            None => usable
                .find(|it| it.name.chars().count() <= LONGEST_NAME && has_any_word(&it.name, words))
                .map(|it| it.number),
        })
    }

    /// A Stop button with only an icon is the one beside the prompt box, if that has changed since the prompt.
    fn stop_button(&mut self) -> Result<Option<Control>, Fault> {
        let setting = self.settings.stop.as_ref();
        self.wait_for(TIMEOUT, |driver| {
            let mut found = driver.find_now(setting, STOP_WORDS, driver.prompt_box)?;
            if let (None, None, Some(prompt_box)) = (found, setting, driver.prompt_box) {
                let beside = driver.tab.button_beside(prompt_box)?;
                let buttons = driver.tab.snapshot()?.buttons;
                let button = buttons
                    .iter()
                    .find(|it| Some(it.number) == beside && it.name.is_empty());
                found = button
                    .filter(|it| !driver.idle_labels.iter().any(|idle| idle == it.label()))
                    .map(|it| it.number);
            }
            Ok(found.into())
        })
    }

    fn only_match(&mut self, selector: &str) -> Result<Result<Control, Missing>, Fault> {
        let Ok(selector) = Selector::parse(selector) else {
            return Ok(Err(Missing::Control));
        };
        let matches = self.wait_for(TIMEOUT, |driver| {
            Ok(Some(driver.tab.usable(&selector)?)
                .filter(|it| !it.is_empty())
                .into())
        })?;
        Ok(match matches.unwrap_or_default()[..] {
            [only] => Ok(only),
            [] => Err(Missing::Control),
            ref several => Err(Missing::OneOf(several.len())),
        })
    }

    /// Opens the message for editing, replaces its text, and sends it by Enter or else by the button beside it.
    fn edit(&mut self, old: &str, new: &str) -> Result<Result<(), Missing>, Fault> {
        let Some(message) = self.tab.element_with_text(old)? else {
            return Ok(Err(Missing::Message));
        };
        let Some(button) = self.find(self.settings.edit.as_ref(), EDIT_WORDS, Some(message))?
        else {
            return Ok(Err(Missing::Control));
        };
        self.tab.click(button)?;
        let Some(field) = self.wait_for(TIMEOUT, |it| Ok(it.tab.field_with_text(old)?.into()))?
        else {
            return Ok(Err(Missing::Field));
        };
        self.tab.type_into(field, new)?;
        self.tab.let_draw()?;
        self.tab.press(&Keystroke::enter())?;
        if self.has_request_within(TIMEOUT / 3)?
            || self.tab.state_of(field)?.usability != Usability::Ready
        {
            return Ok(Ok(()));
        }
        self.tab.type_into(field, new)?;
        match self.find(None, SAVE_WORDS, Some(field))? {
            Some(button) => self.tab.click(button).map(Ok),
            None => Ok(Err(Missing::Field)),
        }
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
