//! How reports show causes, and the commands in their advice.

use std::process::Stdio;

use crate::harness::{AUIC, Output, Project, failed_tool, stream};

/// Two calls that lack their ids, and a third fault of another rule.
fn project() -> Project {
    let events = stream(&["tool.started", "tool.started", "action.required"]);
    Project::new().file("a.jsonl", events)
}

#[test]
fn faults_of_one_rule_in_one_stream_are_shown_once() {
    let output = project().run("check a.jsonl").exits(1);
    insta::assert_snapshot!(output.stdout);
    let shown = |output: Output| output.stdout.matches("] missing_tool_call_id").count();
    assert_eq!(shown(output), 1);
    assert_eq!(shown(project().run("check a.jsonl --every-failure")), 2);
}

#[test]
fn json_keeps_every_failure_and_the_same_rule_in_another_stream_is_another_cause() {
    let project = project();
    let copy = project.read("a.jsonl");
    let output = project
        .file("b.jsonl", copy)
        .run("check a.jsonl b.jsonl --format json");
    assert_eq!(
        output.found("error", "cause"),
        [
            "missing_tool_call_id:a.jsonl",
            "missing_tool_call_id:a.jsonl",
            "missing_action_id:a.jsonl",
            "missing_tool_call_id:b.jsonl",
            "missing_tool_call_id:b.jsonl",
            "missing_action_id:b.jsonl",
        ]
    );
}

#[test]
fn the_command_in_advice_can_be_pasted_into_a_shell() {
    let name = "-it's $(here); a b.json";
    let events = failed_tool().replace(r#""id": "e2""#, r#""id": "-e 2""#);
    let spec = format!("fixture \"{name}\"\nafter \"-e 2\" {{ expect timeline.len == 9 }}");
    let project = Project::new().file(name, events).file("a.aui", spec);
    let report = project.run("check a.aui --target reference --from lime --format json");
    let help = report.found("error", "help").remove(0);
    let command = help.split('`').nth(1).unwrap();
    assert!(
        command.ends_with(" --target reference --from lime"),
        "{command}"
    );

    let mut shell = std::process::Command::new("sh");
    let script = command.replacen("auic", r#""$0""#, 1);
    shell.args(["-c", &script, AUIC]);
    shell.current_dir(project.path(""));
    shell
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let state = Output::of(shell, "").exits(0).json();
    assert_eq!(state["timeline"].as_array().unwrap().len(), 2);
}

#[test]
fn advice_names_no_file_that_is_not_there() {
    let fixture = failed_tool();
    let fixture = format!(
        r#"{{"schemaVersion": "agent-ui-fixture/v0.1", "id": "a", "title": "a",
            "expected": {{"status": "idle"}}, "events": [{}]}}"#,
        fixture.trim().replace('\n', ",")
    );
    Project::new()
        .run_with(&["check", "-"], &fixture)
        .exits(1)
        .says("help: Save the stream to a file");
}

#[test]
fn the_smallest_stream_leaves_out_what_is_listed_as_harmless() {
    let events = stream(&[
        "turn.started",
        r#"tool.started "toolCallId": "c", "payload": {"uploadToken": "Zq7Kp93xwLm2Vb8n"}"#,
        r#"tool.result "toolCallId": "c", "payload": {"password": "Rb5Tn82kvQx4Wd7m"}"#,
        r#"run.status "payload": {"password": "Rb5Tn82kvQx4Wd7m"}"#,
    ]);
    Project::new()
        .file("auic.toml", "[secrets]\nharmless-names = ['uploadToken']")
        .file("a.jsonl", events)
        .run("check a.jsonl")
        .exits(1)
        .says("the smallest stream that shows it: `tool.started`, `tool.result`");
}

#[test]
fn explain_takes_the_key_of_a_cause() {
    let explain = |key| Project::new().run_with(&["explain", key], "");
    explain("state:artifacts:artifact.changed")
        .exits(0)
        .says("updates in place");
    explain("view:.agent-event-action:stale callback")
        .exits(0)
        .says("newest render");
    explain("still_busy:finished")
        .exits(0)
        .says("still_busy (react_contract_missing");
    explain("state:artefacts").exits(2);
}
