//! What the server of a script says.

use serde_json::{Value, json};

use crate::target::package_checks::partial_events::{fact, merged};

/// When the turn starts, in seconds since 1970.
const START: u64 = 1_777_883_400;

/// The types of item that have a status, and must start before they end.
pub(super) const WORK: [&str; 5] = [
    "commandExecution",
    "fileChange",
    "mcpToolCall",
    "dynamicToolCall",
    "imageGeneration",
];

/// The start of the thread.
pub(super) fn thread() -> Value {
    let thread = json!({
        "id": "h1", "preview": "", "status": {"type": "idle"}, "createdAt": START, "updatedAt": START,
    });
    json!({"method": "thread/started", "params": {"thread": thread}})
}

pub(super) fn notification(method: &str, params: &Value) -> Value {
    let params = merged(json!({"threadId": "h1", "turnId": "t1"}), params);
    json!({"method": method, "params": params})
}

pub(super) fn turn(status: &str) -> Value {
    let mut turn = json!({"id": "t1", "status": status, "items": [], "startedAt": START});
    let mut method = "turn/started";
    if status != "inProgress" {
        turn["completedAt"] = (START + 9).into();
        method = "turn/completed";
    }
    json!({"method": method, "params": {"threadId": "h1", "turn": turn}})
}

/// The start or end of the one item of its type, some seconds into the turn.
pub(super) fn item(kind: &str, status: &str, seconds: u64) -> Value {
    let mut item = json!({"id": format!("{kind}-1"), "type": kind});
    if WORK.contains(&kind) || kind == "collabAgentToolCall" {
        item["status"] = status.into();
    }
    let (method, time) = match status {
        "inProgress" => ("item/started", "startedAtMs"),
        _ => ("item/completed", "completedAtMs"),
    };
    notification(
        method,
        &json!({"item": item, time: (START + seconds) * 1000}),
    )
}

pub(super) fn delta() -> Value {
    let params = json!({"itemId": "agentMessage-1", "delta": "4"});
    notification("item/agentMessage/delta", &params)
}

/// The only kind of session event that a v2 client hands on.
pub(super) fn media_chunk() -> Value {
    let payload = json!({"streamId": "m1", "done": false, "chunk": {}});
    session_event(2, "media.read.chunk", &payload)
}

pub(super) fn session_event(number: usize, kind: &str, payload: &Value) -> Value {
    let event = fact(number, kind, payload);
    json!({"method": "agentSession/event", "params": {"event": event}})
}
