//! AG-UI streams.

mod requests;
mod warnings;

use serde_json::{Value, json};

use crate::{harness::Project, streams::is_clean_and};

fn run(events: &[Value], outcome: Value) -> Value {
    let start = json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r"});
    let mut end = json!({"type": "RUN_FINISHED", "threadId": "t", "runId": "r"});
    end["outcome"] = outcome;
    json!([&[start], events, &[end]].concat())
}

fn successful_run(events: &[Value]) -> Value {
    run(events, json!({"type": "success"}))
}

/// A whole streamed text of the assistant.
fn text(id: &str, delta: &str) -> Value {
    json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": id, "delta": delta})
}

/// A whole streamed call of the tool `pay`.
fn call(id: &str) -> Value {
    json!({"type": "TOOL_CALL_CHUNK", "toolCallId": id, "toolCallName": "pay", "delta": "{}"})
}

fn result(id: &str, call: &str) -> Value {
    json!({"type": "TOOL_CALL_RESULT", "messageId": id, "toolCallId": call, "content": "ok"})
}

fn snapshot(messages: &[Value]) -> Value {
    json!({"type": "MESSAGES_SNAPSHOT", "messages": messages})
}

fn message(id: &str, role: &str, content: &str) -> Value {
    json!({"id": id, "role": role, "content": content})
}

fn message_with_call(id: &str, call: &str) -> Value {
    let function = json!({"name": "pay", "arguments": "{}"});
    json!({"id": id, "role": "assistant", "toolCalls": [{"id": call, "type": "function", "function": function}]})
}

fn patch(op: &str, path: &str) -> Value {
    json!({"type": "STATE_DELTA", "delta": [{"op": op, "path": path, "value": {}}]})
}

/// The rules of a capture's findings, with `?` before a warning.
fn findings(capture: &Value) -> Vec<String> {
    let output = Project::new().run_with(&["check", "-", "--format", "json"], &capture.to_string());
    let warnings = output
        .found("warning", "rule")
        .into_iter()
        .map(|rule| format!("?{rule}"));
    output
        .found("error", "rule")
        .into_iter()
        .chain(warnings)
        .collect()
}

#[test]
fn a_snapshot_updates_in_place_adds_and_removes() {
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
    let spec = "after 'e3' { expect messages.map(text) == ['one', 'two'] }\n\
        expect messages.where(type == 'text').map(text) == ['ONE'] and toolCalls.failedCallIds == ['c1'] and runtime.status == 'completed'\n\
        expect graph[0].status == 'completed'";
    Project::new()
        .file("a.json", json!([first, second].concat()).to_string())
        .file("a.aui", spec)
        .run("check a.aui")
        .exits(0);
}

#[test]
fn a_snapshot_updates_open_text_and_known_calls() {
    let text = [
        json!({"type": "TEXT_MESSAGE_START", "messageId": "m"}),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "a"}),
        snapshot(&[json!({"id": "m", "role": "assistant", "content": "ab"})]),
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
        snapshot(&[call("1"), result("old")]),
        snapshot(&[call("2"), result("new")]),
    ];
    let updated = "messages.len == 1 and toolCalls.calls[0] contains {inputPreview: '2', outputPreview: 'new', status: 'completed'}";
    is_clean_and(run(&twice, json!({"type": "success"})), updated);
    let pending = json!({"type": "success", "pendingToolCallIds": ["c"]});
    is_clean_and(
        run(&[snapshot(&[call("1")])], pending),
        "runtime.status == 'waiting'",
    );
}

#[test]
fn a_snapshot_takes_calls_back_and_empties_texts() {
    let events = [
        text("m", "draft"),
        call("c"),
        result("o", "c"),
        snapshot(&[message("m", "assistant", "")]),
    ];
    is_clean_and(
        successful_run(&events),
        "messages.map(text) == [''] and toolCalls.calls.len == 0 and runtime.status == 'completed'",
    );
}

#[test]
fn reasoning_outlives_only_a_snapshot_that_has_none() {
    let thought = json!({"type": "REASONING_MESSAGE_CHUNK", "messageId": "a", "delta": "hm"});
    let without = [thought.clone(), snapshot(&[])];
    is_clean_and(successful_run(&without), "messages.map(text) == ['hm']");
    let with = [thought, snapshot(&[message("b", "reasoning", "so")])];
    is_clean_and(successful_run(&with), "messages.map(text) == ['so']");
}

#[test]
fn a_secret_is_found_in_a_text_that_was_taken_back() {
    let events = [
        text("m", "ghp_walrus44"),
        text("m", "71otter99120"),
        snapshot(&[]),
    ];
    assert_eq!(findings(&successful_run(&events)), ["secret_by_shape"]);
}

#[test]
fn faults_inside_an_event_name_their_place() {
    let with_content = |content| json!({"type": "MESSAGES_SNAPSHOT", "messages": [{"id": "u", "role": "user", "content": content}]});
    let faults = [
        json!({"type": "RUN_ERROR", "message": "", "usage": [{"inputTokens": "12"}]}),
        json!({"type": "RUN_ERROR", "message": "", "usage": [{"inputTokens": -1}]}),
        json!({"type": "RUN_ERROR", "message": "", "timestamp": 1_u64 << 60}),
        json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r", "input": {"threadId": "t", "runId": "r"}}),
        with_content(json!([7])),
        with_content(json!([{"port": "Brest"}])),
        with_content(json!([{"type": "image", "source": {"type": "data", "value": ""}}])),
        with_content(json!([{"type": "image", "id": 7, "source": {"type": "ftp"}}])),
        snapshot(&[message("m", "critic", "no")]),
        snapshot(&[json!({"id": "m", "role": "assistant", "name": null})]),
    ];
    let mut messages = String::new();
    for fault in faults {
        let stream = match fault["type"].as_str() {
            Some("MESSAGES_SNAPSHOT") => successful_run(&[fault]),
            _ => json!([fault]),
        };
        messages += &Project::new()
            .run_with(&["check", "-", "--format", "short"], &stream.to_string())
            .stdout;
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_call_belongs_to_the_owner_of_its_message() {
    let by = |agent: &str, mut event: Value| {
        event["subagentRunId"] = agent.into();
        event
    };
    let start = json!({"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "pay", "parentMessageId": "m"});
    let end = json!({"type": "TOOL_CALL_END", "toolCallId": "c"});
    let said = by("s", text("m", "Hi"));
    let inherited = [said.clone(), start.clone(), by("s", end.clone())];
    assert!(findings(&successful_run(&inherited)).is_empty());
    let taken = [said, by("other", start), by("other", end)];
    assert_eq!(findings(&successful_run(&taken)), ["agui_wrong_subagent"]);
}

#[test]
#[ignore = "needs Node"]
fn lime_is_not_blamed_for_keeping_what_was_taken_back() {
    let start = json!({"type": "TEXT_MESSAGE_START", "messageId": "m"});
    let end = json!({"type": "TEXT_MESSAGE_END", "messageId": "m"});
    let stream = successful_run(&[call("c"), start, snapshot(&[]), end]);
    crate::node::lime()
        .file("a.json", stream.to_string())
        .run("check a.json --compare --format short")
        .exits(0);
}
