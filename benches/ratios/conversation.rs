//! A long, valid conversation, in turns of 100 events. Most of them are text deltas of one word.

use std::io::{self, Write};

use serde_json::{Value, json};

const EVENTS_IN_A_TURN: usize = 100;
const SENTENCE: &str = "The night train goes from track six, 夜车六点发车。 so we can rest now.";

#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    AgUi,
    AiSdk,
    Lime,
}

/// Writes Lime's events as a fixture, and the others as server-sent events.
pub(crate) fn write(out: &mut impl Write, protocol: Protocol, events: usize) -> io::Result<()> {
    let turns = events / EVENTS_IN_A_TURN;
    match protocol {
        Protocol::AgUi => write_frames(out, (0..turns).flat_map(ag_ui_turn)),
        Protocol::AiSdk => write_frames(out, (0..turns).flat_map(ai_sdk_turn)),
        Protocol::Lime => write_fixture(out, (0..turns).flat_map(lime_turn)),
    }
}

fn write_frames(out: &mut impl Write, records: impl Iterator<Item = Value>) -> io::Result<()> {
    for record in records {
        writeln!(out, "data: {record}\n")?;
    }
    Ok(())
}

/// One event a line, with a space after each colon and comma between its fields.
fn write_fixture(out: &mut impl Write, events: impl Iterator<Item = Value>) -> io::Result<()> {
    out.write_all(
        br#"{"id": "long", "schemaVersion": "agent-ui-fixture/v0.1", "title": "Many turns",
"expected": {"status": "completed"}, "events": ["#,
    )?;
    let mut separator = "";
    for event in events {
        let spaced = event.to_string().replace("\":", "\": ");
        write!(out, "{separator}\n{}", spaced.replace("\",\"", "\", \""))?;
        separator = ",";
    }
    writeln!(out, "\n]}}")
}

/// The deltas of one answer. It begins with the turn's number, so no two answers are the same.
fn deltas(turn: usize, count: usize) -> Vec<String> {
    let mut deltas = vec![turn.to_string()];
    for word in SENTENCE.split(' ').cycle().take(count - 1) {
        deltas.push(format!(" {word}"));
    }
    deltas
}

/// One tool call and 92 deltas.
fn ag_ui_turn(turn: usize) -> Vec<Value> {
    let run = format!("r{turn}");
    let call = format!("c{turn}");
    let output = format!("o{turn}");
    let message = format!("m{turn}");
    let mut events = vec![
        json!({"type": "RUN_STARTED", "threadId": "th", "runId": run}),
        json!({"type": "TOOL_CALL_START", "toolCallId": call, "toolCallName": "search"}),
        json!({"type": "TOOL_CALL_ARGS", "toolCallId": call, "delta": r#"{"train":"Z19"}"#}),
        json!({"type": "TOOL_CALL_END", "toolCallId": call}),
        json!({"type": "TOOL_CALL_RESULT", "toolCallId": call, "messageId": output, "content": "20:40"}),
        json!({"type": "TEXT_MESSAGE_START", "messageId": message, "role": "assistant"}),
    ];
    for delta in deltas(turn, 92) {
        events.push(json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": message, "delta": delta}));
    }
    events.push(json!({"type": "TEXT_MESSAGE_END", "messageId": message}));
    events.push(json!({"type": "RUN_FINISHED", "threadId": "th", "runId": run}));
    events
}

/// One tool call and 92 deltas.
fn ai_sdk_turn(turn: usize) -> Vec<Value> {
    let call = format!("c{turn}");
    let part = format!("p{turn}");
    let mut chunks = vec![
        json!({"type": "start", "messageId": format!("m{turn}")}),
        json!({"type": "start-step"}),
        json!({"type": "tool-input-available", "toolCallId": call, "toolName": "search", "input": {"train": "Z19"}}),
        json!({"type": "tool-output-available", "toolCallId": call, "output": "20:40"}),
        json!({"type": "text-start", "id": part}),
    ];
    for delta in deltas(turn, 92) {
        chunks.push(json!({"type": "text-delta", "id": part, "delta": delta}));
    }
    chunks.push(json!({"type": "text-end", "id": part}));
    chunks.push(json!({"type": "finish-step"}));
    chunks.push(json!({"type": "finish"}));
    chunks
}

/// Two calls at once, an approval, a subagent, 88 deltas and an artifact.
fn lime_turn(number: usize) -> Vec<Value> {
    let mut turn = LimeTurn {
        number,
        events: Vec::new(),
    };
    turn.add("turn.started", "state", "running", json!({}));
    turn.add_work();
    turn.add_answer();
    let draft = format!("d{number}");
    let artifact = json!({"artifactId": draft, "artifactRefs": [draft]});
    turn.add("artifact.changed", "draft", "completed", artifact);
    turn.add("turn.completed", "state", "completed", json!({}));
    turn.events
}

struct LimeTurn {
    number: usize,
    events: Vec<Value>,
}

impl LimeTurn {
    fn add_work(&mut self) {
        let number = self.number;
        let succeeds = format!("a{number}");
        let fails = format!("b{number}");
        for call in [&succeeds, &fails] {
            let start = json!({"toolCallId": call, "payload": {"toolName": "search", "input": "train=Z19"}});
            self.add("tool.started", "tool", "running", start);
        }

        let action = format!("q{number}");
        let request = json!({"actionId": action, "payload": {"controls": ["approve", "reject"]}});
        self.add("action.required", "action", "blocked", request);
        let answer = json!({"actionId": action, "payload": {"decision": "approved"}});
        self.add("action.resolved", "action", "completed", answer);

        let result = json!({"toolCallId": succeeds, "refIds": [format!("o{number}")], "payload": {"toolName": "search"}});
        self.add("tool.result", "tool", "completed", result);
        let failure =
            json!({"toolCallId": fails, "payload": {"toolName": "search", "error": "no answer"}});
        self.add("tool.failed", "tool", "failed", failure);

        let subagent = json!({"subagentId": format!("s{number}"), "taskId": format!("k{number}")});
        self.add("subagent.started", "handoff", "running", subagent.clone());
        self.add("subagent.completed", "handoff", "completed", subagent);
    }

    fn add_answer(&mut self) {
        let message = format!("m{}", self.number);
        let deltas = deltas(self.number, 88);
        for delta in &deltas {
            let piece = json!({"payload": {"messageId": message, "delta": delta}});
            self.add("model.delta", "model", "running", piece);
        }
        let whole = json!({"payload": {"messageId": message, "text": deltas.concat()}});
        self.add("model.completed", "model", "completed", whole);
    }

    fn add(&mut self, class: &str, kind: &str, status: &str, fields: Value) {
        let sequence = self.number * EVENTS_IN_A_TURN + self.events.len() + 1;
        let mut event = lime_event(sequence, class, fields);
        event["threadId"] = json!("th");
        event["turnId"] = json!(format!("t{}", self.number));
        event["kind"] = json!(kind);
        event["status"] = json!(status);
        self.events.push(event);
    }
}

/// An event with the fields that Lime requires, and then the given ones.
pub(crate) fn lime_event(sequence: usize, class: &str, fields: Value) -> Value {
    let mut event = json!({
        "schemaVersion": "lime-runtime-event/v0.1",
        "id": format!("e{sequence}"),
        "runtimeId": "rt",
        "sequence": sequence,
        "eventClass": class,
        "kind": "other",
        "status": "running",
        "title": class,
        "createdAt": "2026-05-04T08:30:00.000Z",
    });
    if let Value::Object(fields) = fields {
        for (key, value) in fields {
            event[key] = value;
        }
    }
    event
}
