//! AG-UI streams.

use serde_json::{Value, json};

use crate::{harness::Project, streams::is_clean_and};

#[test]
fn a_snapshot_updates_in_place_adds_and_removes_nothing() {
    let run = |id, event: Value| {
        [
            json!({"type": "RUN_STARTED", "threadId": "t", "runId": id}),
            event,
            json!({"type": "RUN_FINISHED", "threadId": "t", "runId": id}),
        ]
    };
    let said = |id, content| json!({"id": id, "role": "assistant", "content": content});
    let call = json!({"id": "c", "role": "assistant", "toolCalls": [{"id": "c1", "type": "function", "function": {"name": "pay", "arguments": "{}"}}]});
    let failure =
        json!({"id": "d", "role": "tool", "toolCallId": "c1", "content": "", "error": "declined"});
    let first = run(
        "1",
        json!({"type": "MESSAGES_SNAPSHOT", "messages": [said("a", "one"), said("b", "two")]}),
    );
    let second = run(
        "2",
        json!({"type": "MESSAGES_SNAPSHOT", "messages": [call, failure, said("a", "ONE")]}),
    );
    let spec = "expect messages.where(type == 'text').map(text) == ['ONE', 'two'] and toolCalls.failedCallIds == ['c1'] and runtime.status == 'completed'";
    Project::new()
        .file("a.json", json!([first, second].concat()).to_string())
        .file("a.aui", spec)
        .run("check a.aui")
        .exits(0);
}

fn run(events: &[Value], outcome: Value) -> Value {
    let start = json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r"});
    let mut end = json!({"type": "RUN_FINISHED", "threadId": "t", "runId": "r"});
    end["outcome"] = outcome;
    json!([&[start], events, &[end]].concat())
}

#[test]
fn a_snapshot_updates_open_text_and_known_calls() {
    let snapshot = |messages| json!({"type": "MESSAGES_SNAPSHOT", "messages": messages});
    let text = [
        json!({"type": "TEXT_MESSAGE_START", "messageId": "m"}),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "a"}),
        snapshot(json!([{"id": "m", "role": "assistant", "content": "ab"}])),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "c"}),
        json!({"type": "TEXT_MESSAGE_END", "messageId": "m"}),
    ];
    is_clean_and(
        run(&text, json!({"type": "success"})),
        "messages.map(text) == ['abc']",
    );

    let call = |arguments| json!({"id": "m", "role": "assistant", "toolCalls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": arguments}}]});
    let result =
        |content| json!({"id": "r", "role": "tool", "toolCallId": "c", "content": content});
    let twice = [
        snapshot(json!([call("1"), result("old")])),
        snapshot(json!([call("2"), result("new")])),
    ];
    let updated = "messages.len == 1 and toolCalls.calls[0] contains {inputPreview: '2', outputPreview: 'new', status: 'completed'}";
    is_clean_and(run(&twice, json!({"type": "success"})), updated);
    let pending = json!({"type": "success", "pendingToolCallIds": ["c"]});
    is_clean_and(
        run(&[snapshot(json!([call("1")]))], pending),
        "runtime.status == 'waiting'",
    );
}
