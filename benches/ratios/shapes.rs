//! Streams that lean on one part of auic each, to show work that grows faster than the stream.

use serde_json::{Value, json};

use crate::conversation::lime_event;

pub(crate) struct Shape {
    pub name: &'static str,
    /// The number of events in the larger of the two streams.
    pub count: usize,
    events: fn(usize) -> Vec<Value>,
}

impl Shape {
    pub(crate) fn json_lines(&self, count: usize) -> String {
        let mut lines = String::new();
        for event in (self.events)(count) {
            lines.push_str(&event.to_string());
            lines.push('\n');
        }
        lines
    }
}

pub(crate) const SHAPES: [Shape; 9] = [
    Shape {
        name: "One message of 100,000 deltas",
        count: 100_000,
        events: one_message,
    },
    Shape {
        name: "50,000 tool calls in one turn",
        count: 100_000,
        events: open_calls,
    },
    Shape {
        name: "One subagent with 100,000 events",
        count: 100_000,
        events: one_subagent,
    },
    Shape {
        name: "10,000 patches",
        count: 10_000,
        events: patches,
    },
    Shape {
        name: "10,000 gaps",
        count: 10_000,
        events: gaps,
    },
    Shape {
        name: "100,000 App Server v1 events",
        count: 100_000,
        events: app_server_v1,
    },
    Shape {
        name: "100,000 App Server v2 notifications",
        count: 100_000,
        events: app_server_v2,
    },
    Shape {
        name: "100,000 AG-UI events",
        count: 100_000,
        events: ag_ui_chunks,
    },
    Shape {
        name: "100,000 AI SDK chunks",
        count: 100_000,
        events: ai_sdk_reused_id,
    },
];

fn one_message(count: usize) -> Vec<Value> {
    let delta = |at| lime_event(at, "model.delta", json!({"payload": {"delta": "渡轮 a"}}));
    (0..count).map(delta).collect()
}

/// Every call starts before the first one ends.
fn open_calls(count: usize) -> Vec<Value> {
    let mut events = Vec::new();
    for class in ["tool.started", "tool.result"] {
        for call in 0..count / 2 {
            let fields = json!({"toolCallId": call.to_string()});
            events.push(lime_event(events.len(), class, fields));
        }
    }
    events
}

fn one_subagent(count: usize) -> Vec<Value> {
    let mut events = Vec::new();
    for at in 0..count {
        let fields = json!({"subagentId": "s", "refIds": [at.to_string()]});
        events.push(lime_event(at, "subagent.updated", fields));
    }
    events
}

fn patches(count: usize) -> Vec<Value> {
    let mut events = Vec::new();
    for at in 0..count {
        let patch = json!([
            {"op": "add", "path": format!("/ephemeralUi/{at}"), "value": 1},
            {"op": "replace", "path": "/timeline/0/title", "value": "x"},
        ]);
        let fields = json!({"payload": {"target": "projection", "patch": patch}});
        events.push(lime_event(at, "state.delta", fields));
    }
    events
}

/// Every other number is missing, and every 50th event is a snapshot.
fn gaps(count: usize) -> Vec<Value> {
    let mut events = Vec::new();
    for at in 0..count {
        let class = if at % 50 == 49 {
            "snapshot.updated"
        } else {
            "run.status"
        };
        events.push(lime_event(at * 2, class, json!({})));
    }
    events
}

fn app_server_v1(count: usize) -> Vec<Value> {
    let mut events = Vec::new();
    for at in 0..count {
        events.push(json!({
            "eventId": at.to_string(),
            "sequence": at,
            "turnId": (at / 100).to_string(),
            "type": "message.delta",
            "payload": {"text": "a "},
        }));
    }
    events
}

fn app_server_v2(count: usize) -> Vec<Value> {
    let mut notifications = Vec::new();
    for at in 0..count {
        notifications.push(json!({
            "method": "item/agentMessage/delta",
            "params": {"turnId": "t", "itemId": (at / 100).to_string(), "delta": "a "},
        }));
    }
    let turn = json!({"id": "t", "status": "interrupted", "items": []});
    notifications.push(json!({"method": "turn/completed", "params": {"turn": turn}}));
    notifications
}

/// One run, whose messages have no start or end of their own.
fn ag_ui_chunks(count: usize) -> Vec<Value> {
    let mut events = vec![json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r"})];
    for at in 0..count {
        let message = (at / 100).to_string();
        events.push(json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": message, "delta": "a "}));
    }
    events.push(json!({"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}));
    events
}

/// One response, whose text parts all have the same id.
fn ai_sdk_reused_id(count: usize) -> Vec<Value> {
    let mut chunks = Vec::new();
    for at in 0..count {
        chunks.push(match at % 100 {
            0 => json!({"type": "text-start", "id": "0"}),
            98 => json!({"type": "text-end", "id": "0"}),
            99 => json!({"type": "data-note", "data": at}),
            _ => json!({"type": "text-delta", "id": "0", "delta": "a "}),
        });
    }
    chunks.push(json!({"type": "finish"}));
    chunks
}
