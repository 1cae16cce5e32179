//! Whether a recording stops in the middle of a turn.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::log::Log;
use crate::{
    finding::{Finding, Rule},
    model::{Body, Event},
    text::quote,
};

/// A finding for each thread whose last turn has not ended, and does not wait for the client.
/// A subagent may go on working after the conversation's turn, so its own turns do not count.
pub(crate) fn check(log: &Log, events: &[Event]) -> Vec<Finding> {
    if log.awaits_client() {
        return Vec::new();
    }
    let Some(last) = events.last() else {
        return Vec::new();
    };
    let mut last_starts = IndexMap::new();
    let mut ended_turns = HashSet::default();
    let mut open_requests = HashMap::default();
    let mut current_turn = &None;
    for event in events {
        let scope = &event.scope;
        match &event.body {
            Body::Request(_) => {
                open_requests.insert(&scope.action, event);
            }
            Body::Answer(_) => {
                open_requests.remove(&scope.action);
            }
            Body::TurnStarted => {
                last_starts.insert(&scope.thread, event);
                current_turn = &scope.turn;
            }
            _ if is_ending(event) => {
                ended_turns.insert(scope.turn.as_ref().or(current_turn.as_ref()));
            }
            _ => {}
        }
    }
    let mut findings = Vec::new();
    for start in last_starts.into_values() {
        let has_ended = ended_turns.contains(&start.scope.turn.as_ref());
        if has_ended || open_requests.values().any(|it| holds_up(it, start)) {
            continue;
        }
        let turn = match &start.scope.turn {
            Some(id) => format!("the turn {}", quote(id)),
            None => "a turn".into(),
        };
        let message = format!("the recording stops while {turn} is running");
        let finding = Finding::error(Rule::StreamCutOff, message).blame(last, "its last event");
        findings.push(if start.span() == last.span() {
            finding
        } else {
            finding.at(start.span(), "the turn started here")
        });
    }
    findings
}

/// A subagent's request may hold up any turn, since its thread is not the one that waits for it.
fn holds_up(request: &Event, start: &Event) -> bool {
    let scope = &request.scope;
    let is_elsewhere = scope.subagent.is_none()
        && scope.thread.is_some()
        && start.scope.thread.is_some()
        && scope.thread != start.scope.thread;
    request.sequence > start.sequence && !is_elsewhere
}

/// A retired ending has a rule of its own.
fn is_ending(event: &Event) -> bool {
    event.ending().is_some() || event.class().retired_for().is_some()
}
