//! A page has a control for each thing that a scenario's person does.

use super::{Context, finding};
use crate::{
    contract::PageAction,
    finding::{Finding, Rule},
    target::page::{
        log::{Entry, Missing},
        snapshot::PageSnapshot,
    },
    text::quote,
    view::Fault,
};

impl Context<'_> {
    /// If the turn with a decision does not end well, the agent may not have it. A page may then ask again, and take no prompt.
    pub(super) fn asks_again(&self, page: &PageSnapshot) -> Result<(), Fault> {
        let Some(previous) = self.log.transcript.turns.len().checked_sub(2) else {
            return Ok(());
        };
        let is_offered = |entry: &Entry| match entry {
            Entry::Pressed(press) => page
                .buttons
                .iter()
                .any(|it| it.name == press.button && !it.is_disabled),
            _ => false,
        };
        if self.is_in_mid_turn()
            || self.log.transcript.turns[previous].has_ended_well
            || !self.log.turn(previous).iter().any(is_offered)
        {
            return Ok(());
        }
        let message = "the page asks again for the approval of a turn that broke off, and takes no prompt until it has that";
        let found = finding(Rule::ControlNotFound, "prompt", message).note(page.text_note());
        Err(found
            .help("The page may do so. End the scenario before this prompt.".to_owned())
            .into())
    }
}

pub(super) fn cannot_act(action: &PageAction, missing: Missing, page: &PageSnapshot) -> Finding {
    let no_control = |purpose: &str, setting: &str| {
        (
            format!("the page has no control that can be used to {purpose}"),
            Some(format!(
                "If it has one under another name, set `{setting}` to its selector, under `[targets.NAME]` in auic.toml."
            )),
        )
    };
    let (message, help) = match (action, missing) {
        (PageAction::Stop, Missing::Enabled) => (
            "the page shows Stop while the agent answers, but it is disabled".into(),
            Some(
                "Leave it enabled for as long as it is shown, also while the prompt box is empty."
                    .into(),
            ),
        ),
        (_, Missing::Enabled) => (
            "the page shows the control for this step, but it is disabled".into(),
            None,
        ),
        (_, Missing::Focus) => (
            "nothing that takes text has the focus".into(),
            Some("Give a box the focus first, with `user clicks`.".into()),
        ),
        (PageAction::Click(selector), Missing::OneOf(count)) => (
            format!("{count} elements that can be clicked match `{selector}`"),
            Some("Narrow the selector until one is left.".into()),
        ),
        (PageAction::Click(selector), _) => (
            format!("nothing that can be clicked matches `{selector}`"),
            None,
        ),
        (PageAction::Edit { old, .. }, Missing::Message) => (
            format!("the page does not show the prompt {}", quote(old)),
            None,
        ),
        (PageAction::Edit { .. }, Missing::Field) => (
            "the control for editing opens no box with the prompt in it, or none that can be sent"
                .into(),
            None,
        ),
        (PageAction::Edit { .. }, _) => no_control("edit a prompt", "edit"),
        (PageAction::Attach(name), _) => (
            format!(
                "the page does not take the file {}, or does not show it",
                quote(name)
            ),
            None,
        ),
        (PageAction::Stop, _) => no_control("stop the answer", "stop"),
        (PageAction::Retry, _) => no_control("retry", "retry"),
        _ => no_control("start a chat", "new_chat"),
    };
    let mut found = finding(Rule::ControlNotFound, action.name(), message).note(page.text_note());
    found.notes.extend(page.buttons_note());
    found.help(help)
}
