//! Finding the controls for Stop, Retry, an edit and a new chat, by their names or by the settings.

use super::{Driver, wait::TIMEOUT};
use crate::{
    contract::Part,
    target::page::snapshot::{Button, Control},
    view::{Fault, LONGEST_NAME, Selector, has_any_word},
};

/// The labels of a Stop that has no name.
const SQUARES: [&str; 6] = ["svg,rect", "■", "◼", "◼️", "⏹", "⏹️"];

/// What a control is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Job {
    Stop,
    Retry,
    Edit,
    Send,
    /// Keeps a prompt that has been edited.
    Save,
    NewChat,
    Attach,
}

impl Job {
    /// Words that say so of any control.
    fn plain_words(self) -> &'static [&'static str] {
        match self {
            Self::Stop => &["stop", "停止"],
            Self::Retry => &["retry", "regenerate", "try again", "重试", "重新生成"],
            Self::Edit => &[],
            Self::Attach => &[
                "attach",
                "attachment",
                "attachments",
                "upload",
                "附件",
                "上传",
            ],
            Self::Send => &["send", "submit", "发送"],
            Self::Save => &["save", "update", "confirm", "保存", "更新", "确定"],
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
            Self::Send | Self::Save | Self::NewChat | Self::Attach => &[],
        }
    }
}

impl<'d> Driver<'d> {
    /// Whether the page shows the control of that part now. A Stop counts even if it is disabled.
    pub(crate) fn shows_control(&mut self, part: Part) -> Result<bool, Fault> {
        let control = match part {
            Part::PageStop | Part::PageEarlyStop => {
                self.tab.settle()?;
                // A server may show it only once the answer takes a while.
                let timeout = self.time_for_the_server(TIMEOUT / 2);
                let shown = self.wait_for(timeout, |it| {
                    Ok(it.shown(Job::Stop, it.prompt_box)?.pop().into())
                })?;
                return Ok(shown.is_some());
            }
            Part::PageNewChat => self.usable(Job::NewChat, None)?,
            Part::PageAttachments => return self.takes_an_attachment(),
            Part::PageEdit => self.edit_control(self.prompts.len() - 1)?,
            Part::PageEarlierEdit => {
                // The nearest control may be that of the last prompt.
                let of_the_last = self.edit_control(self.prompts.len() - 1)?;
                self.edit_control(0)?.filter(|it| Some(*it) != of_the_last)
            }
            _ => {
                let message = self.last_message()?;
                match self.usable(Job::Retry, message)? {
                    None => self.under_the_mouse(Job::Retry, message)?,
                    found => found,
                }
            }
        };
        Ok(control.is_some())
    }

    /// A page that must first upload the file can do so only if that request is allowed.
    fn takes_an_attachment(&mut self) -> Result<bool, Fault> {
        let waiting = self.tab.traffic().waiting.len();
        let is_taken = self.attach("Zsample.png")?;
        self.tab.settle()?;
        Ok(is_taken && self.tab.traffic().waiting.len() == waiting)
    }

    fn edit_control(&mut self, prompt: usize) -> Result<Option<Control>, Fault> {
        let message = self.tab.element_with_text(&self.prompts[prompt])?;
        self.under_the_mouse(Job::Edit, message)
    }

    /// The nearest control while the mouse is over a message.
    fn under_the_mouse(
        &mut self,
        job: Job,
        message: Option<Control>,
    ) -> Result<Option<Control>, Fault> {
        let Some(message) = message else {
            return Ok(None);
        };
        self.tab.hover(message)?;
        let found = self.usable(job, Some(message))?;
        self.tab.move_mouse_away()?;
        Ok(found)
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
        let Some(selector) = self.setting_for(job) else {
            return Ok(None);
        };
        let ruled_out = self.ruled_out(job)?;
        Ok(self
            .tab
            .usable(selector)?
            .into_iter()
            .rfind(|it| !ruled_out.contains(it)))
    }

    /// The Retry of an earlier answer may be nearer than that of the newest turn, or be the only one.
    fn ruled_out(&mut self, job: Job) -> Result<Vec<Control>, Fault> {
        if job == Job::Retry && self.prompts.len() > 1 {
            self.tab.controls_of_earlier_turns(&self.prompts)
        } else {
            Ok(Vec::new())
        }
    }

    /// The controls for a job, the nearest first.
    pub(super) fn shown(&mut self, job: Job, near: Option<Control>) -> Result<Vec<Button>, Fault> {
        let mut controls = self.tab.controls_near(near)?;
        let ruled_out = self.ruled_out(job)?;
        controls.retain(|it| !ruled_out.contains(&it.number));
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
            let is_vague = has_any_word(&control.name, job.vague_words())
                || (job == Job::Stop && SQUARES.contains(&control.label()))
                || (job == Job::Stop && has_any_word(&control.hint, job.plain_words()));
            let is_plain = has_any_word(&control.name, job.plain_words())
                || (job == Job::Save && has_any_word(&control.name, Job::Send.plain_words()));
            control.name.chars().count() <= LONGEST_NAME
                && !has_any_word(&control.name, &["page", "页面"])
                && (is_plain || (is_vague && !was_there))
        });
        Ok(controls)
    }

    fn setting_for(&self, job: Job) -> Option<&'d Selector> {
        match job {
            Job::Stop => self.settings.stop.as_ref(),
            Job::Retry => self.settings.retry.as_ref(),
            Job::Edit => self.settings.edit.as_ref(),
            Job::NewChat => self.settings.new_chat.as_ref(),
            Job::Send | Job::Save | Job::Attach => None,
        }
    }
}
