//! Finding the controls for Stop, Retry, an edit and a new chat, by their names or by the settings.

use super::{Driver, approval::has_any_word, wait::TIMEOUT};
use crate::{
    contract::Part,
    target::page::snapshot::{Button, Control},
    view::{Fault, Selector},
};

/// A longer name is a sentence that happens to hold such a word.
const LONGEST_NAME: usize = 40;

/// What a control is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Job {
    Stop,
    Retry,
    Edit,
    /// Sends a prompt that has been edited.
    Save,
    NewChat,
}

impl Job {
    /// Words that say so of any control.
    fn plain_words(self) -> &'static [&'static str] {
        match self {
            Self::Stop => &["stop", "停止"],
            Self::Retry => &["retry", "regenerate", "try again", "重试", "重新生成"],
            Self::Edit => &[],
            Self::Save => &[
                "save", "update", "send", "submit", "confirm", "保存", "更新", "发送", "确定",
            ],
            Self::NewChat => &[
                "new chat",
                "new conversation",
                "new thread",
                "new session",
                "新对话",
                "新建对话",
                "新聊天",
                "新建聊天",
                "新会话",
                "新建会话",
            ],
        }
    }

    /// Words that say so only of a control that has come with the conversation.
    fn vague_words(self) -> &'static [&'static str] {
        match self {
            Self::Stop => &["cancel", "abort", "中止", "取消"],
            Self::Retry => &["refresh", "reload"],
            Self::Edit => &["edit", "编辑", "修改"],
            Self::Save | Self::NewChat => &[],
        }
    }
}

impl<'d> Driver<'d> {
    /// Whether the page shows the control of that part now. A Stop counts even if it is disabled.
    pub(crate) fn shows_control(&mut self, part: Part) -> Result<bool, Fault> {
        let (job, message) = match part {
            Part::PageStop | Part::PageEarlyStop => {
                self.tab.settle()?;
                return Ok(!self.shown(Job::Stop, self.prompt_box)?.is_empty());
            }
            Part::PageNewChat => return Ok(self.usable(Job::NewChat, None)?.is_some()),
            Part::PageEdit => (
                Job::Edit,
                self.tab.element_with_text(&self.last_prompt.clone())?,
            ),
            _ => (Job::Retry, self.last_message()?),
        };
        if self.usable(job, message)?.is_some() {
            return Ok(true);
        }
        let Some(message) = message else {
            return Ok(false);
        };
        self.tab.hover(message)?;
        let found = self.usable(job, Some(message))?;
        self.tab.move_mouse_away()?;
        Ok(found.is_some())
    }

    pub(super) fn last_message(&mut self) -> Result<Option<Control>, Fault> {
        self.tab.element_with_text(&self.last_words.clone())
    }

    /// Waits for a usable control. With a `message`, it is the nearest to that, and may show only under the mouse.
    pub(super) fn find(
        &mut self,
        job: Job,
        message: Option<Control>,
    ) -> Result<Option<Control>, Fault> {
        if let Some(message) = message {
            self.tab.hover(message)?;
        }
        let near = message.or(self.prompt_box.filter(|_| job == Job::Stop));
        self.wait_for(TIMEOUT, |driver| Ok(driver.usable(job, near)?.into()))
    }

    pub(super) fn usable(
        &mut self,
        job: Job,
        near: Option<Control>,
    ) -> Result<Option<Control>, Fault> {
        let mut shown = self.shown(job, near)?.into_iter();
        if let Some(control) = shown.find(|it| !it.is_disabled) {
            return Ok(Some(control.number));
        }
        // What the settings name need be no button or link.
        match self.setting_for(job) {
            Some(selector) => Ok(self.tab.usable(selector)?.pop()),
            None => Ok(None),
        }
    }

    /// The controls for a job, the nearest first.
    pub(super) fn shown(&mut self, job: Job, near: Option<Control>) -> Result<Vec<Button>, Fault> {
        let mut controls = self.tab.controls_near(near)?;
        if let Some(selector) = self.setting_for(job) {
            let matched = self.tab.matching(selector)?;
            controls.retain(|it| matched.contains(&it.number));
            return Ok(controls);
        }
        controls.retain(|control| {
            let was_there = self
                .first_controls
                .iter()
                .any(|it| it.number == control.number && it.label() == control.label());
            // A Stop with no name is a square.
            let is_vague = has_any_word(&control.name, job.vague_words())
                || (job == Job::Stop && control.label() == "svg,rect");
            control.name.chars().count() <= LONGEST_NAME
                && !has_any_word(&control.name, &["page", "页面"])
                && (has_any_word(&control.name, job.plain_words()) || (is_vague && !was_there))
        });
        Ok(controls)
    }

    fn setting_for(&self, job: Job) -> Option<&'d Selector> {
        match job {
            Job::Stop => self.settings.stop.as_ref(),
            Job::Retry => self.settings.retry.as_ref(),
            Job::Edit => self.settings.edit.as_ref(),
            Job::NewChat => self.settings.new_chat.as_ref(),
            Job::Save => None,
        }
    }
}
