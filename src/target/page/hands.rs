//! What a person does on the page: type a prompt, and press a button.

use std::time::{Duration, Instant};

use super::{
    browser::{Control, Held, Rest, Tab, Use},
    look::Look,
    settings::PageSettings,
};
use crate::{
    protocol::play::Verdict,
    view::{Fault, Selector},
};

/// How long a page may take over something before it is said not to have done it.
pub(super) const PATIENCE: Duration = Duration::from_millis(1500);
/// The same for a request, which may follow another.
const REQUEST_PATIENCE: Duration = Duration::from_secs(4);
pub(super) const POLL: Duration = Duration::from_millis(25);
/// How many requests that nobody asked for are answered in a row. A page may follow each with another.
pub(super) const MAX_UNASKED: usize = 8;
/// For a page that always has something planned.
const SHORT_SETTLE: Duration = Duration::from_millis(120);
const LONG_SETTLE: Duration = Duration::from_secs(2);

/// A refusal is looked for first, since it may hold the word that approves: "Don't allow".
const REJECT_WORDS: &[&str] = &[
    "reject", "deny", "decline", "refuse", "cancel", "no", "don", "disallow", "拒绝", "取消", "否",
    "不", "驳回",
];
const APPROVE_WORDS: &[&str] = &[
    "approve", "allow", "accept", "confirm", "yes", "批准", "同意", "允许", "确认", "确定", "接受",
    "是", "通过",
];

/// A tab with the page in it.
pub(super) struct Hands<'h> {
    pub tab: Tab,
    pub settings: &'h PageSettings,
    /// It never comes to rest even when idle, so there is no use in waiting for that.
    pub is_restless: bool,
}

/// Why a prompt or a press gave no request.
pub(super) enum NoRequest {
    /// The control could not be used.
    Locked(Use),
    Nothing,
}

impl Hands<'_> {
    pub(super) fn settle(&mut self) -> Result<Rest, Fault> {
        self.tab.settle(if self.is_restless {
            SHORT_SETTLE
        } else {
            LONG_SETTLE
        })
    }

    /// Lets the page draw, but waits for no animation.
    pub(super) fn glance(&mut self) -> Result<(), Fault> {
        self.tab.settle(SHORT_SETTLE).map(drop)
    }

    /// Whether a loop of timers changes the page's words all through this time. No wait for the page sees such a loop.
    pub(super) fn keeps_writing(&mut self, time: Duration) -> Result<bool, Fault> {
        let words = |look: Look| look.text.replace(|c: char| !c.is_alphabetic(), "");
        let started = Instant::now();
        while let Some(period) = self.tab.loop_period()? {
            let before = words(self.tab.look()?);
            self.tab.pause(period + POLL)?;
            if words(self.tab.look()?) == before {
                break;
            }
            if started.elapsed() >= time {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks until the page is as wanted. It gives up only once the page has stopped changing.
    pub(super) fn look_for(&mut self, is_wanted: impl Fn(&Look) -> bool) -> Result<Look, Fault> {
        let started = Instant::now();
        self.settle()?;
        let mut look = self.tab.look()?;
        let mut changed = Instant::now();
        while !is_wanted(&look) && changed.elapsed() < PATIENCE && started.elapsed() < PATIENCE * 12
        {
            self.tab.pause(POLL * 2)?;
            self.glance()?;
            let earlier = std::mem::replace(&mut look, self.tab.look()?);
            if look.letters() != earlier.letters() {
                changed = Instant::now();
            }
        }
        Ok(look)
    }

    /// The inner error is why there is none to type in.
    pub(super) fn prompt_box(&mut self) -> Result<Result<Control, Use>, Fault> {
        let boxes = match &self.settings.prompt {
            Some(selector) => self.matching(selector)?,
            None => Vec::from_iter(self.tab.guess_prompt_box()?),
        };
        let mut problem = Use::Hidden;
        for control in boxes {
            match self.tab.state_of(control)?.usability {
                Use::Ready => return Ok(Ok(control)),
                Use::Disabled => problem = Use::Disabled,
                Use::Hidden => {}
            }
        }
        Ok(Err(problem))
    }

    pub(super) fn type_prompt(
        &mut self,
        prompt: &str,
    ) -> Result<Result<Control, NoRequest>, Fault> {
        let deadline = Instant::now() + PATIENCE * 2;
        loop {
            match self.prompt_box()? {
                Ok(control) => {
                    self.tab.type_into(control, prompt)?;
                    self.glance()?;
                    return Ok(Ok(control));
                }
                Err(problem) if Instant::now() > deadline => {
                    return Ok(Err(NoRequest::Locked(problem)));
                }
                Err(_) => self.tab.pause(POLL)?,
            }
        }
    }

    /// Presses Enter, and if the prompt stays where it is, the button beside it.
    pub(super) fn submit(&mut self, prompt_box: Control) -> Result<Result<Held, NoRequest>, Fault> {
        let typed = self.tab.state_of(prompt_box)?.text;
        self.tab.press_enter()?;
        if let Some(held) = self.wait_for_request(PATIENCE / 3)? {
            return Ok(Ok(held));
        }
        let state = self.tab.state_of(prompt_box)?;
        let traffic = &self.tab.watch().traffic;
        let has_sent = traffic.stray.is_some() || !traffic.blocked.is_empty();
        if !has_sent
            && state.usability == Use::Ready
            && state.text.trim() == typed.trim()
            && let Some(button) = self.send_button(prompt_box)?
        {
            self.tab.click(button)?;
        }
        self.wait_for_answer()
    }

    fn send_button(&mut self, prompt_box: Control) -> Result<Option<Control>, Fault> {
        let look = self.tab.look()?;
        let mut enabled = look.buttons.iter().rev().filter(|it| !it.is_disabled);
        match enabled.find(|it| names_any(&it.name, &["send", "submit", "发送"])) {
            Some(button) => Ok(Some(button.number)),
            None => self.tab.button_beside(prompt_box),
        }
    }

    pub(super) fn wait_for_request(&mut self, patience: Duration) -> Result<Option<Held>, Fault> {
        self.glance()?;
        let deadline = Instant::now() + patience;
        while self.tab.watch().traffic.held.is_empty() && Instant::now() < deadline {
            self.tab.pause(POLL)?;
        }
        Ok(self.tab.watch().traffic.held.pop_front())
    }

    pub(super) fn wait_for_answer(&mut self) -> Result<Result<Held, NoRequest>, Fault> {
        Ok(self
            .wait_for_request(REQUEST_PATIENCE)?
            .ok_or(NoRequest::Nothing))
    }

    /// The buttons that give this verdict, without those that were there `before` the question.
    pub(super) fn buttons_for(
        &mut self,
        verdict: Verdict,
        before: &Look,
    ) -> Result<Vec<Control>, Fault> {
        let selector = match verdict {
            Verdict::Approve => &self.settings.approve,
            Verdict::Reject => &self.settings.reject,
        };
        let mut buttons = if let Some(selector) = selector {
            self.usable(selector)?
        } else {
            let buttons = self.tab.look()?.buttons.into_iter();
            let fitting =
                buttons.filter(|it| !it.is_disabled && verdict_of(&it.name) == Some(verdict));
            fitting.map(|it| it.number).collect()
        };
        buttons.retain(|control| before.buttons.iter().all(|old| old.number != *control));
        Ok(buttons)
    }

    /// As [`Self::buttons_for`], with time for them to appear.
    pub(super) fn wait_for_buttons(
        &mut self,
        verdict: Verdict,
        before: &Look,
    ) -> Result<Vec<Control>, Fault> {
        self.settle()?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            let buttons = self.buttons_for(verdict, before)?;
            if !buttons.is_empty() || Instant::now() > deadline {
                return Ok(buttons);
            }
            self.tab.pause(POLL * 2)?;
        }
    }

    pub(super) fn usable(&mut self, selector: &Selector) -> Result<Vec<Control>, Fault> {
        let mut usable = Vec::new();
        for control in self.matching(selector)? {
            if self.tab.state_of(control)?.usability == Use::Ready {
                usable.push(control);
            }
        }
        Ok(usable)
    }

    fn matching(&mut self, selector: &Selector) -> Result<Vec<Control>, Fault> {
        let dom = self.tab.dom()?;
        let mut controls = Vec::new();
        for element in selector.select(&dom).iter().take(50) {
            controls.extend(self.tab.control(&dom, element.id)?);
        }
        Ok(controls)
    }
}

/// The names of a page's buttons, for someone who has to write a selector.
pub(super) fn buttons_note(look: &Look) -> Option<String> {
    let named = look.buttons.iter().filter(|button| !button.name.is_empty());
    let names: Vec<_> = named.map(|it| crate::text::quote(&it.name)).collect();
    let last = &names[names.len().saturating_sub(8)..];
    (!names.is_empty()).then(|| format!("Its buttons: {}", last.join(", ")))
}

/// A long name is a sentence that happens to hold the word.
pub(super) fn verdict_of(name: &str) -> Option<Verdict> {
    if name.chars().count() > 40 {
        None
    } else if names_any(name, REJECT_WORDS) {
        Some(Verdict::Reject)
    } else if names_any(name, APPROVE_WORDS) {
        Some(Verdict::Approve)
    } else {
        None
    }
}

/// Chinese has no spaces, so there a word may stand anywhere.
fn names_any(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    let has = |word: &&str| {
        if word.is_ascii() {
            name.split(|c: char| !c.is_ascii_alphabetic())
                .any(|it| it == *word)
        } else {
            name.contains(word)
        }
    };
    words.iter().any(has)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_button_is_known_by_a_whole_word_of_its_name() {
        use Verdict::{Approve, Reject};

        for (name, expected) in [
            ("✓ Approve", Some(Approve)),
            ("Allow once", Some(Approve)),
            ("Don't allow", Some(Reject)),
            ("同意", Some(Approve)),
            ("不同意", Some(Reject)),
            ("Notes", None),
            ("Approved", None),
        ] {
            assert!(verdict_of(name) == expected, "{name}");
        }
    }
}
