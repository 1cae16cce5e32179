//! `probe` and `record` against scripted and real servers.

mod codex;

use serde_json::json;

use crate::{
    exec::assert_none_left,
    harness::{Output, Project, root},
    scripted,
};

/// Runs a command on `app-server.js`, and asserts that the server is gone afterwards.
/// `server` is its dialect, and any faults.
fn against(project: &Project, command: &str, server: &str) -> Output {
    let script = root().join("tests/node/app-server.js");
    let words: Vec<_> = command
        .split(' ')
        .chain(["--", "node", script.to_str().unwrap()])
        .chain(server.split(' '))
        .collect();
    let output = project.run_with(&words, "");
    assert_none_left(project);
    output
}

#[test]
#[ignore = "needs Node"]
fn probe_finds_the_dialect_and_each_missing_surface() {
    let project = Project::new();
    insta::assert_snapshot!(against(&project, "probe", "v1").exits(0).stdout);
    against(&project, "probe", "v2")
        .exits(0)
        .says("dialect   v2");
    for (server, rule) in [
        ("v1 no-read", "read_unavailable"),
        ("v2 no-evidence", "evidence_unavailable"),
    ] {
        assert_eq!(
            against(&project, "probe --format json", server)
                .exits(1)
                .found("error", "rule"),
            [rule]
        );
    }
}

#[test]
fn an_unknown_error_is_not_taken_for_a_missing_method() {
    let project = scripted::server().edit("server.sh", "refuse -32602", "refuse -32603");
    let probed = project.run("probe --format json -- sh server.sh").exits(1);
    assert_eq!(probed.found("error", "rule"), ["request_refused"; 2]);
    project
        .run(scripted::RECORD)
        .exits(1)
        .says("cannot tell which dialect")
        .says("-32603");
}

#[test]
fn a_thread_needs_an_id() {
    scripted::server()
        .edit("server.sh", r#"{"id": "thread-1"}"#, r#"{"id": null}"#)
        .run(scripted::RECORD)
        .exits(1)
        .says("needs a string `thread.id`");
}

#[test]
#[ignore = "needs Node"]
fn a_server_that_breaks_down_is_reported_and_ended() {
    let project = Project::new();
    against(&project, "probe --timeout 1", "v1 hangs")
        .exits(1)
        .says("server_unavailable")
        .says("did not answer within 1 s");
    against(&project, "probe --timeout 600", "v1 junk")
        .exits(1)
        .says("broken_frame")
        .says("Listening on stdio");
    let exited = against(&project, "probe --timeout 600", "v1 exits")
        .exits(1)
        .says("fatal: no model");
    assert!(!exited.all().contains("walrus"), "the key is shown");
    against(&project, "record --prompt Hi -o a.jsonl", "v1 refuses")
        .exits(1)
        .says("request_refused")
        .says("后端不可用");
    project
        .run("probe -- no-such-server")
        .exits(1)
        .says("transport_unavailable");
}

#[test]
#[ignore = "needs Node"]
fn record_answers_approvals_only_as_told() {
    for dialect in ["v1", "v2"] {
        for (flag, status) in [
            ("--approve", "=="),
            ("--decline", "!="),
            ("--timeout=30", "!="),
        ] {
            let spec = format!(
                "transport offers events, read, evidence\nexpect toolCalls.calls[0].status {status} 'completed'\nexpect messages[-1].text == 'It is done.'"
            );
            let project = Project::new().file("a.aui", spec);
            against(
                &project,
                &format!("record --prompt Hi {flag} -o a.jsonl"),
                dialect,
            )
            .exits(0)
            .says("wrote");
            project.run("check a.aui --deny-warnings").exits(0);
        }
    }
}

#[test]
#[ignore = "needs Node"]
fn a_turn_that_breaks_off_leaves_its_transcript() {
    for (server, timeout) in [
        ("v1 midway exits", 600),
        ("v2 midway hangs", 2),
        ("v2 midway junk", 600),
    ] {
        let project = Project::new();
        against(
            &project,
            &format!("record --prompt Hi --approve --timeout {timeout} -o a.jsonl"),
            server,
        )
        .exits(1)
        .says("transport_unavailable");
        assert_eq!(
            project.run("replay a.jsonl").json()["toolCalls"]["completedCallIds"],
            json!(["call-1"])
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn a_recording_shows_each_missing_surface() {
    for (server, rule) in [
        ("v1 silent", "events_unavailable"),
        ("v2 silent", "events_unavailable"),
        ("v2 no-read", "read_unavailable"),
        ("v1 no-evidence", "evidence_unavailable"),
    ] {
        let project = Project::new();
        against(
            &project,
            "record --prompt Hi --timeout 2 -o a.jsonl",
            server,
        )
        .says(rule);
        assert_eq!(
            project
                .run("check a.jsonl --format json")
                .exits(1)
                .found("error", "rule"),
            [rule]
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn record_masks_secrets_and_fills_in_setup_results() {
    let project = Project::new().file(
        "setup.json",
        r#"[{"method": "provider/create", "params": {"apiKey": "heron-5531-key"}}]"#,
    );
    let output = against(
        &project,
        "record --prompt Hi --setup setup.json --param provider=${1.provider.id} --turn-param effort=7 -o a.jsonl",
        "v1 leaks",
    );
    let written = output.exits(0).says("secret_leak_risk").all() + &project.read("a.jsonl");
    assert!(
        !["heron", "4471", "walrus", "otter"]
            .iter()
            .any(|piece| written.contains(piece)),
        "{written}"
    );
    assert!(written.contains(r#""provider":"provider-7""#) && written.contains(r#""text":"id""#));
    let mut with_param = written.lines().filter(|it| it.contains(r#""effort":7"#));
    assert!(with_param.next().unwrap().contains("turn/start"));
    project.run("check a.jsonl").exits(0);
}
