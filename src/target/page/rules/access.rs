//! The page works with a screen reader, and with the keyboard alone. That is the same for any stream, so one sample is judged.

use super::finding;
use crate::{
    finding::{Finding, Rule},
    target::page::{
        log::{Entry, Log, Moment, Streamed},
        measures::Access,
        profile::PageProfile,
    },
};

/// The turns of the sample that are judged. After the first, a page may go to the new chat's address.
pub(crate) const GOOD_TURN: usize = 1;
pub(crate) const FAILED_TURN: usize = 3;

/// A page that hides its failures from everyone has a worse finding for that.
pub(crate) fn inaccessible(log: &Log, profile: &PageProfile) -> Vec<Finding> {
    let mut findings = Vec::new();
    let is_text = |it: &Entry| matches!(it, Entry::Streamed(Streamed::Text { .. }));
    let answer = accesses_after(log.turn(GOOD_TURN), is_text);
    let usual: Vec<_> = answer.iter().flat_map(|it| &it.announced).collect();
    if answer.last().is_some_and(|it| !it.has_focus) {
        let message = "after an answer, the prompt box has lost the focus, so the person must click it to go on";
        findings.push(finding(Rule::FocusLost, "", message));
    }
    if !answer.is_empty() && usual.is_empty() {
        let message = "a screen reader hears nothing of a new answer";
        findings.push(finding(Rule::NotAnnounced, "answer", message));
    }

    let is_start = |it: &Entry| matches!(it, Entry::Shown(Moment::BeforeFailure, _));
    let failure = accesses_after(log.turn(FAILED_TURN), is_start);
    let mut announced = failure.iter().skip(1).flat_map(|it| &it.announced);
    let was_said = |text: &String| {
        let mut turns = log.transcript.turns.iter();
        turns.any(|turn| turn.prompt == *text || turn.speech.values().any(|it| it == text))
    };
    if !profile.failure.is_empty()
        && failure.len() > 1
        && announced.all(|text| usual.contains(&text) || was_said(text))
    {
        let message = "the page shows a failure, but a screen reader hears nothing of it";
        findings.push(finding(Rule::NotAnnounced, "failure", message));
    }
    findings.extend(unnamed(&accesses_after(log.entries(), |_| true)));
    findings
}

/// Of the other buttons, only those count that come with the conversation.
fn unnamed(accesses: &[&Access]) -> Vec<Finding> {
    let others = |it: &Access| it.unnamed_buttons - usize::from(it.is_button_beside_unnamed);
    let at_start = accesses.first().map_or(0, |it| others(it));
    let mut unnamed = Vec::new();
    if accesses.iter().any(|it| it.is_prompt_box_unnamed) {
        unnamed.push(("prompt", "the prompt box"));
    }
    if accesses.iter().any(|it| it.is_button_beside_unnamed) {
        unnamed.push(("send", "the button beside the prompt box"));
    }
    if accesses.iter().any(|it| others(it) > at_start) {
        unnamed.push(("other", "a button that comes with the conversation"));
    }
    let found = |(kind, control)| {
        let message =
            format!("{control} has no name, so a screen reader cannot say what it is for");
        finding(Rule::ControlUnnamed, kind, message)
    };
    unnamed.into_iter().map(found).collect()
}

fn accesses_after(entries: &[Entry], is_start: impl Fn(&Entry) -> bool) -> Vec<&Access> {
    let later = entries.iter().skip_while(|it| !is_start(it));
    later
        .filter_map(|entry| match entry {
            Entry::Access(access) => Some(access),
            _ => None,
        })
        .collect()
}
