//! Whether a recording stops in the middle of a turn.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{
    log::{Log, LogEntry},
    v2::RequestKind,
};
use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    model::{Body, Event},
    text::{Text, quote},
};

/// A finding for each thread whose last turn has not ended, and does not wait for the client.
/// A subagent may go on working after the conversation's turn, so its own turns do not count.
pub(crate) fn check(log: &Log, events: &[Event]) -> Vec<Finding> {
    let Some(last) = events.last() else {
        return Vec::new();
    };
    let mut last_starts = IndexMap::new();
    let mut ended_turns = HashSet::default();
    let mut open_requests = HashMap::default();
    let mut current_turn = &None;
    // A subagent's events name the turn of the conversation that it works for.
    let mut turns_of_threads = HashMap::default();
    for event in events {
        let scope = &event.scope;
        if scope.turn.is_some() {
            turns_of_threads.insert(&scope.thread, &scope.turn);
        }
        match &event.body {
            Body::Request(_) if RequestKind::of_method(&event.details.wire_name).is_none() => {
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
    let waiting_threads = waiting_threads(log);
    if waiting_threads.contains(&None) {
        return Vec::new();
    }
    let waiting_turns: HashSet<_> = waiting_threads
        .iter()
        .filter_map(|thread| turns_of_threads.get(thread).copied())
        .collect();
    let mut findings = Vec::new();
    for start in last_starts.into_values() {
        if ended_turns.contains(&start.scope.turn.as_ref())
            || waiting_turns.contains(&start.scope.turn)
            || open_requests.values().any(|it| holds_up(it, start))
        {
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

/// The threads with a JSON-RPC request that still waits for the client. `None` stands for a request
/// that names no thread, which any turn may wait for.
fn waiting_threads(log: &Log) -> HashSet<Option<Text>> {
    let mut open = HashMap::<&str, OpenRequest>::default();
    // For each thread, where in the log it last made progress, and where a turn of it last ended.
    let mut progress = HashMap::default();
    let mut endings = HashMap::default();
    for (position, entry) in log.entries.iter().enumerate() {
        match entry {
            LogEntry::ServerRequest(message) if message.is_blocking() => {
                let request = OpenRequest {
                    thread: message.thread(),
                    position,
                    is_for_a_person: RequestKind::of_method(&message.method).is_some(),
                };
                open.insert(id_at(message.body.json(), "id"), request);
            }
            LogEntry::ClientReply(message) => {
                open.remove(id_at(message.body.json(), "id"));
            }
            LogEntry::Notification(_) | LogEntry::Event(_) if open.is_empty() => {}
            LogEntry::Notification(message) if message.method == "serverRequest/resolved" => {
                open.remove(id_at(message.body.json(), "params.requestId"));
            }
            LogEntry::Notification(message)
                if message.method.starts_with("item/") || message.method.starts_with("turn/") =>
            {
                progress.insert(None, position);
                progress.insert(message.thread(), position);
                if message.method == "turn/completed" {
                    endings.insert(message.thread(), position);
                }
            }
            LogEntry::Event(_) => {
                progress.insert(None, position);
            }
            _ => {}
        }
    }
    // The server announces the answer of a person. A log of its side alone shows no other reply,
    // so there the thread's going on must tell.
    let is_waiting = |request: &OpenRequest| {
        let signs = if request.is_for_a_person {
            &endings
        } else {
            &progress
        };
        let sign = signs.get(&request.thread);
        sign.is_none_or(|&position| position < request.position)
    };
    let waiting = open.into_values().filter(is_waiting);
    waiting.map(|request| request.thread).collect()
}

/// A JSON-RPC request of the server's that has no reply.
struct OpenRequest {
    thread: Option<Text>,
    /// Its index in the log.
    position: usize,
    is_for_a_person: bool,
}

fn id_at<'j>(message: RawJson<'j>, path: &str) -> &'j str {
    message.get(path).map_or("", RawJson::text)
}

/// For a request that came as a v1 event. A subagent's may hold up any turn, since its thread is not
/// the one that waits for it.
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
