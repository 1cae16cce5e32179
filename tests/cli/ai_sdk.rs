//! AI SDK streams.

mod differential;
mod majors;
mod parts;
mod requests;
mod servers;
mod warnings;

use std::fmt::Display;

use serde_json::{Value, json};

use crate::harness::Project;

/// Runs a script under tests/node in the project's folder, and gives the JSON that it prints.
fn run_script(name: &str, project: &Project) -> Value {
    project.run_script(name, &[]).parse().unwrap()
}

/// The texts and reasonings in a state that are not empty.
fn texts_of(state: &Value) -> Vec<&str> {
    let parts = state["messages"].as_array().unwrap().iter();
    parts
        .filter(|part| part["type"] == "text" || part["type"] == "reasoning")
        .filter_map(|part| part["text"].as_str().filter(|text| !text.is_empty()))
        .collect()
}

/// Each finding on a file, as `severity rule: message`.
fn findings(content: impl Display, from: &str) -> Vec<String> {
    let project = Project::new().file("capture", content.to_string());
    let reports = project
        .run(&format!("check capture --format json --from {from}"))
        .json();
    let diagnostics = reports[0]["diagnostics"].as_array().unwrap().iter();
    let line = |it: &Value| {
        let [severity, rule, message] =
            ["severity", "rule", "message"].map(|key| it[key].as_str().unwrap());
        format!("{severity} {rule}: {message}")
    };
    diagnostics.map(line).collect()
}

/// Asserts that there is one finding for each of these, and that it starts so.
#[track_caller]
fn finds(content: impl Display, expected: &[&str]) {
    let found = findings(content, "ai-sdk");
    let mut pairs = found.iter().zip(expected);
    let is_same =
        found.len() == expected.len() && pairs.all(|(found, start)| found.starts_with(start));
    assert!(is_same, "{found:#?}");
}

fn input(id: &str) -> Value {
    json!({"type": "tool-input-available", "toolCallId": id, "toolName": "pay", "input": {}})
}

fn output(id: &str) -> Value {
    json!({"type": "tool-output-available", "toolCallId": id, "output": "paid"})
}

fn approval_request(call: &str, approval: &str) -> Value {
    json!({"type": "tool-approval-request", "toolCallId": call, "approvalId": approval})
}

/// A chunk with one more field.
fn with(mut chunk: Value, key: &str, value: impl Into<Value>) -> Value {
    chunk[key] = value.into();
    chunk
}
