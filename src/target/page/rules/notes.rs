//! What each finding says besides its message: what the person did, what the page sent, and what to try.

use super::Context;
use crate::{
    contract::PageAction,
    diagnostic::{Page, clip_masked},
    finding::{Finding, Rule},
    protocol::chat::AgentRequest,
    target::page::log::Entry,
    text::quote,
};

/// How many of the last actions, and of a request's last messages, are named.
const MAX_NAMED: usize = 4;
const LONGEST_TEXT: usize = 30;

impl Context<'_> {
    /// `newest` is an entry that the log does not have yet.
    pub(crate) fn with_notes(&self, mut finding: Finding, newest: Option<&Entry>) -> Finding {
        if finding.rule == Rule::TargetUnavailable {
            return finding;
        }
        let entries = || self.log.entries().iter().chain(newest);
        let actions: Vec<_> = entries().filter_map(action_of).collect();
        if !actions.is_empty() {
            let note = format!("The person {}.", last_of(&actions));
            finding.notes.insert(0, note);
        }
        let request = entries().rev().find_map(|entry| match entry {
            Entry::Request(request) | Entry::ExtraRequest(request) => Some(request),
            _ => None,
        });
        if let Some(request) = request {
            let note = format!("Its last request held {}.", contents_of(request));
            finding.notes.push(note);
            let manual = Page::of(finding.rule.name());
            let advice = manual.and_then(|it| it.advice_for(request.codec.title()));
            finding.help = finding.help.or(advice);
        }
        finding
    }
}

pub(crate) fn action_of(entry: &Entry) -> Option<String> {
    let action = match entry {
        Entry::Typed(prompt) => return Some(format!("typed {}", short(prompt))),
        Entry::Pressed(press) => return Some(format!("pressed {}", short(&press.button))),
        Entry::Acted(action) => action,
        _ => return None,
    };
    Some(match action {
        PageAction::Break(_) => return None,
        PageAction::Stop => "pressed Stop".into(),
        PageAction::Retry => "pressed Retry".into(),
        PageAction::Edit { old, new } => format!("edited {} to {}", short(old), short(new)),
        PageAction::NewChat => "started a chat".into(),
        PageAction::Reload => "reloaded".into(),
        PageAction::Click(selector) => format!("clicked `{selector}`"),
        PageAction::Type(text) => format!("typed {}", short(text)),
        PageAction::Interject(text) => format!("entered {} in mid-answer", short(text)),
        PageAction::Compose(text) => format!("composed {}", short(text)),
        PageAction::Press(keystroke) => format!("pressed {}", keystroke.key),
        PageAction::Attach(name) => format!("attached {}", short(name)),
        PageAction::ScrollUp => "scrolled up".into(),
    })
}

pub(crate) fn contents_of(request: &AgentRequest) -> String {
    let mut contents = Vec::new();
    for message in &request.messages {
        let file = if message.has_file { " with a file" } else { "" };
        contents.push(format!("{} {}{file}", message.role, short(&message.text)));
    }
    let decisions = request.answers.iter().filter_map(|it| it.decision);
    contents.extend(decisions.map(|it| format!("the decision to {}", it.name())));
    if contents.is_empty() {
        return "no message".into();
    }
    last_of(&contents)
}

fn last_of(items: &[String]) -> String {
    let start = items.len().saturating_sub(MAX_NAMED);
    let earlier = if start > 0 { "…, " } else { "" };
    format!("{earlier}{}", items[start..].join(", "))
}

fn short(text: &str) -> String {
    quote(&clip_masked(text, LONGEST_TEXT))
}
