//! `replay --emit ag-ui`, `--emit ai-sdk` and `--emit app-server`.

use serde_json::Value;

use crate::harness::{Project, files, stream};

const PROTOCOLS: [&str; 3] = ["ag-ui", "ai-sdk", "app-server"];

/// The names of the calls in a state, with what the assistant says.
fn calls_and_texts(state: &Value) -> Vec<&Value> {
    let calls = state["toolCalls"]["calls"].as_array().unwrap();
    let mut found: Vec<_> = calls.iter().map(|call| &call["toolName"]).collect();
    for part in state["messages"].as_array().unwrap() {
        if part["type"] == "text" && part["role"] == "assistant" && part["text"] != "" {
            found.push(&part["text"]);
        }
    }
    found
}

#[test]
fn every_sound_fixture_converts_to_a_stream_with_its_calls_and_texts() {
    let project = Project::new();
    for path in files("fixtures") {
        let path = path.to_str().unwrap();
        if path.contains("/reject-") {
            continue;
        }
        let original = project.run_with(&["replay", path], "").exits(0);
        for protocol in PROTOCOLS {
            let wire = project.run_with(&["replay", path, "--emit", protocol], "");
            let again =
                project.run_with(&["replay", "-", "--from", protocol], &wire.exits(0).stdout);
            assert_eq!(
                calls_and_texts(&again.json()),
                calls_and_texts(&original.json()),
                "{path} as {protocol}"
            );
            assert!(
                again.status == 0 || again.stderr.contains("stream_cut_off"),
                "{path} as {protocol}: {}",
                again.stderr
            );
        }
    }
}

#[test]
fn an_approved_call_takes_two_responses() {
    let events = stream(&[
        "turn.started",
        r#"model.completed "payload": {"role": "user", "text": "Pay"}"#,
        r#"tool.started "toolCallId": "c", "payload": {"toolName": "pay", "input": "12 EUR"}"#,
        r#"action.required "actionId": "a", "toolCallId": "c", "title": "Pay now?""#,
        r#"action.resolved "actionId": "a", "payload": {"decision": "approve"}"#,
        r#"tool.failed "toolCallId": "c", "payload": {"error": "No funds"}"#,
        r#"model.delta "payload": {"delta": "No \ud83d"}"#,
        r#"model.delta "payload": {"delta": "\ude86\u009b"}"#,
        "turn.completed",
    ]);
    let project = Project::new().file("a.jsonl", events);
    let convert = |protocol| {
        project
            .run(&format!("replay a.jsonl --emit {protocol}"))
            .exits(0)
            .all()
    };
    insta::assert_snapshot!(PROTOCOLS.map(convert).join("\n"));
}

#[test]
fn a_secret_that_is_split_over_deltas_is_masked() {
    let pieces = ["Use gh", "p_Q7ABCDEFGHIJ", "KLMNOPQRSTUV", "WXYZ now"];
    let deltas = pieces.map(|piece| format!(r#"model.delta "payload": {{"delta": "{piece}"}}"#));
    let project = Project::new().file("a.jsonl", stream(&deltas));
    for protocol in PROTOCOLS {
        let output = project.run(&format!("replay a.jsonl --emit {protocol}"));
        let text = output.exits(1).says("**** now").all();
        for shown in ["ABCD", "KLMN", "WXYZ"] {
            assert!(!text.contains(shown), "{text}");
        }
    }
}

#[test]
fn after_stops_in_the_middle_of_a_response() {
    let project = Project::standard();
    let whole = project.run("replay fixtures/ai-sdk-turn.sse --emit ai-sdk");
    let start = project.run("replay fixtures/ai-sdk-turn.sse --emit ai-sdk --after e2");
    assert!(whole.stdout.starts_with(r#"data: {"type":"start"}"#));
    assert!(whole.stdout.starts_with(&start.stdout));
    assert!(whole.stdout.contains("[DONE]") && !start.stdout.contains("[DONE]"));
    project
        .run("replay fixtures/ai-sdk-turn.sse --emit ag-ui --after nothing")
        .exits(2);
}
