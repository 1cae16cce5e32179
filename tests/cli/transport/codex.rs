//! The real Codex: its server with a scripted model, and the schema that it generates.

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use super::against;
use crate::harness::{Output, Project, files, root};

/// The words that run `codex app-server` where it can reach nothing but its scripted model.
fn codex(arguments: &[&str]) -> Vec<String> {
    let script = root().join("tests/node/codex.js");
    let start = r#"ip link set lo up && export HOME="$PWD/home" CODEX_HOME="$PWD/home" && exec node "$0" "$@""#;
    let words = ["unshare", "-n", "sh", "-c", start, script.to_str().unwrap()];
    words
        .iter()
        .chain(arguments)
        .map(|&word| word.into())
        .collect()
}

/// The model is `codex.js`. Codex runs with no network, and is told not to try any.
const CONFIG: &str = r#"
model = "scripted"
model_provider = "scripted"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { apps = false, plugins = false, remote_models = false, shell_snapshot = false, unbounded_connection_retries = false }

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:18080/v1"
request_max_retries = 0
stream_max_retries = 0
"#;

fn with_home() -> Project {
    Project::new().file("home/config.toml", CONFIG)
}

fn run(project: &Project, command: &str, arguments: &[&str]) -> Output {
    let server = codex(arguments);
    let mut words: Vec<_> = command.split(' ').chain(["--"]).collect();
    words.extend(server.iter().map(String::as_str));
    project.run_with(&words, "")
}

/// Records the script of `codex.js` that `prompt_and_flags` names, and holds it to a spec.
#[track_caller]
fn record(prompt_and_flags: &str, arguments: &[&str], spec: &str) -> Project {
    let spec = format!("reject evidence_unavailable\ntransport offers events, read\n{spec}");
    let project = with_home().file("a.aui", spec);
    let command = format!(
        "record --force --prompt {prompt_and_flags} --param approvalPolicy=on-request --param sandbox=read-only -o a.jsonl"
    );
    run(&project, &command, arguments).exits(0);
    project.run("check a.aui --deny-warnings").exits(0);
    project
}

#[test]
#[ignore = "needs Node and the right to make a network namespace"]
fn the_real_codex_server() {
    run(&with_home(), "probe", &[])
        .exits(1)
        .says("read      offered")
        .says("evidence  missing");
    let spec = "expect runtime.status == 'completed' and messages[-1].text == 'The train is noted.'
        expect actions.map(source.eventClass) == ['action.required', 'action.resolved']
        expect coding.commands[0] contains {status: 'completed', exitCode: 0}";
    assert_eq!(
        record("Note --approve", &[], spec).read("train.txt"),
        "Z19\n"
    );
}

#[test]
#[ignore = "needs Node and the right to make a network namespace"]
fn real_work_that_fails_is_declined_or_runs_on() {
    let failed = "expect coding.commands[0] contains {status: 'failed', exitCode: 3}
        expect toolCalls.calls[0].outputPreview == 'no such train'";
    record("Fail --approve", &[], failed);
    record(
        "Note --decline",
        &[],
        "expect coding.commands[0].status == 'canceled'",
    );
    let in_background =
        "expect runtime.status == 'completed' and coding.commands[0].status == 'running'";
    record("Serve --approve", &[], in_background);
    record(
        "Refuse",
        &[],
        "expect runtime.status == 'failed' and messages[-1].text == 'The model is away.'",
    );
}

#[test]
#[ignore = "needs Node and the right to make a network namespace"]
fn a_real_request_for_permissions_gets_an_empty_grant() {
    let spec = "expect actions[-1].source.payload.decision == 'decline'";
    let project = record(
        "Permit --approve",
        &["--enable", "request_permissions_tool"],
        spec,
    );
    assert!(
        project
            .read("a.jsonl")
            .contains(r#""result":{"permissions":{}}"#)
    );
}

#[test]
#[ignore = "needs Node and the right to make a network namespace"]
fn a_real_child_thread_is_a_subagent() {
    let spec = "expect messages.where(role == 'assistant').map(text) == ['It leaves at nine.']
        expect messages.where(role == 'user').len == 1
        expect subagents.threads.map(status) == ['completed']
        expect subagents.threads[0].summary == 'Nine, says the board.'
        expect events.where(eventClass == 'turn.completed').len == 1";
    record("Delegate --approve", &[], spec);
    record("Assign --approve", &["--enable", "multi_agent_v2"], spec);
}

#[test]
#[ignore = "needs Node and the right to make a network namespace"]
fn all_that_the_schema_allows_is_read_and_answered_and_all_that_is_encoded_fits_it() {
    let project = with_home();
    let run_program = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(project.path(""));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Output::of(command, "").exits(0)
    };
    let generate = codex(&["generate-json-schema", "--out", "schema"]);
    run_program(&generate.iter().map(String::as_str).collect::<Vec<_>>());

    let script = root().join("tests/node/codex-schema.js");
    let script = script.to_str().unwrap();
    let cases: usize = run_program(&["node", script, "cases"])
        .stdout
        .trim()
        .parse()
        .unwrap();
    let reports = project
        .run("check cases --deny-warnings --format json")
        .exits(0)
        .json();
    assert!(cases > 500, "only {cases} cases");
    assert_eq!(reports.as_array().unwrap().len(), cases);

    let encode = |path: PathBuf| {
        project
            .run_with(
                &["replay", path.to_str().unwrap(), "--emit", "app-server"],
                "",
            )
            .stdout
    };
    let encoded: String = files("fixtures").into_iter().map(encode).collect();
    for kind in [
        "reasoning",
        "dynamicToolCall",
        "collabAgentToolCall",
        "requestApproval",
        "decline",
    ] {
        assert!(encoded.contains(kind), "{kind}");
    }
    std::fs::write(project.path("encoded.jsonl"), encoded).unwrap();
    run_program(&["node", script, "encoded", "encoded.jsonl"]);

    for flag in ["--approve", "--decline"] {
        against(
            &project,
            &format!("record --force --prompt Hi {flag} -o a.jsonl"),
            "v2 asks",
        )
        .exits(0);
        run_program(&["node", script, "replies", "a.jsonl"]);
        project.run("check a.jsonl --deny-warnings").exits(0);
    }
}
