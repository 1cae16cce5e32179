//! `auic shrink`.

use serde_json::{Value, json};

use crate::harness::{Project, frames, read, stream};

const KEY: &str = "ghp_walrus4471otter99120heron";

/// One AG-UI run, with a call and an answer. `ends` says how often the call ends.
fn run(number: usize, ends: usize) -> Vec<Value> {
    let (run, call, message) = (
        format!("r{number}"),
        format!("c{number}"),
        format!("m{number}"),
    );
    let delta = |text| json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": message, "delta": text});
    let mut events = vec![
        json!({"type": "RUN_STARTED", "threadId": "t", "runId": run}),
        json!({"type": "TOOL_CALL_START", "toolCallId": call, "toolCallName": "search"}),
    ];
    events.extend(vec![
        json!({"type": "TOOL_CALL_END", "toolCallId": call});
        ends
    ]);
    events.extend([
        json!({"type": "TOOL_CALL_RESULT", "toolCallId": call, "messageId": format!("o{number}"), "content": "20:40"}),
        json!({"type": "TEXT_MESSAGE_START", "messageId": message, "role": "assistant"}),
        delta("Good "),
        delta("night to you "),
        delta("all"),
        json!({"type": "TEXT_MESSAGE_END", "messageId": message}),
        json!({"type": "RUN_FINISHED", "threadId": "t", "runId": run}),
    ]);
    events
}

/// The rules of the errors that `auic check` finds with these arguments.
fn errors(project: &Project, arguments: &str) -> Vec<String> {
    let output = project.run(&format!("check {arguments} --format json"));
    output.found("error", "rule")
}

fn har(runs: &[Vec<Value>]) -> String {
    let entry = |events: &Vec<Value>| {
        let input = json!({"threadId": "t", "runId": events[0]["runId"], "messages": []});
        json!({
            "request": {
                "method": "POST",
                "url": "https://intranet.example/agent",
                "headers": [{"name": "Authorization", "value": format!("Bearer {KEY}")}],
                "postData": {"text": input.to_string()},
            },
            "response": {"status": 200, "content": {"mimeType": "text/event-stream", "text": frames(events)}},
        })
    };
    json!({"log": {"entries": runs.iter().map(entry).collect::<Vec<_>>()}}).to_string()
}

#[test]
fn each_format_shrinks_to_the_same_events() {
    let runs = [run(1, 1), run(2, 2), run(3, 1)];
    let events = runs.concat();
    let lines =
        |prefix: &str| -> String { events.iter().map(|it| format!("{prefix}{it}\n")).collect() };
    let curl = format!(
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{}",
        frames(&events)
    );
    for (input, start, note) in [
        (frames(&events), "data: {", "Wrote `out`.\nTo see"),
        (lines(""), "{\"type\"", "Wrote `out`.\nTo see"),
        (
            format!("{:#}", json!(events)),
            "[\n",
            "Wrote `out`.\nTo see",
        ),
        (har(&runs), "{\n  \"log\"", "a HAR with only the bodies"),
        (lines("08:30:00 INFO sent "), "data: {", "the plain stream"),
        (curl, "data: {", "the plain stream"),
    ] {
        let project = Project::new().file("in", input);
        project
            .run("shrink in -o out")
            .exits(0)
            .says("Kept 3 of 31 events: `RUN_STARTED`, `TOOL_CALL_END`, `RUN_FINISHED`")
            .says(note);
        let output = project.read("out");
        assert!(output.starts_with(start), "{output}");
        assert!(!output.contains("intranet") && !output.contains(KEY));
        assert_eq!(errors(&project, "out"), ["agui_not_open"]);
    }
}

#[test]
fn a_transcript_is_cut_without_a_gap() {
    let project = Project::new()
        .file("in.jsonl", read("fixtures/app-server-v1.jsonl"))
        .file(
            "in.aui",
            "expect messages.map(text).join('') not contains 'now'",
        );
    project
        .run("shrink in.aui -o out.jsonl")
        .exits(0)
        .says("Kept 1 of");
    assert_eq!(errors(&project, "out.aui"), ["expect_failed"]);
}

#[test]
fn a_spec_is_cut_to_what_fails_and_its_event_gets_its_new_id() {
    let spec = r#"expect runtime.status == "completed"
        case "the greeting" {
          after "e18" {
            expect runtime.status == "running"
            expect messages[-1].text == "Good  day" because "it is noon"
          }
        }"#;
    let project = Project::new()
        .file("in.sse", frames(&[run(1, 1), run(2, 1)].concat()))
        .file("in.aui", spec);
    let output = project.run("shrink in.aui -o bugs/out.sse").exits(0);
    insta::assert_snapshot!(
        [
            output.stdout,
            project.read("bugs/out.aui"),
            project.read("bugs/out.sse")
        ]
        .join("---\n")
    );
    assert_eq!(errors(&project, "bugs/out.aui"), ["expect_failed"]);
    project.run("fmt --check bugs").exits(0);
}

#[test]
fn a_fixture_keeps_only_the_expectation_that_fails() {
    let project = Project::standard().edit(
        "fixtures/tool-failure.json",
        r#""expected": {"status": "failed""#,
        r#""expected": {"messagePartCount": 1, "status": "completed""#,
    );
    project
        .run("shrink fixtures/tool-failure.json -o out.json")
        .exits(0)
        .says("`tool.started`, `tool.failed`\n");
    assert!(
        project
            .read("out.json")
            .contains(r#""expected": {"status": "completed"},"#)
    );
    assert_eq!(errors(&project, "out.json"), ["expected_not_met"]);
}

#[test]
fn a_leak_is_shown_without_its_secret() {
    let whole = frames(&run(1, 1)).replace("night", KEY);
    let split = frames(&run(1, 1))
        .replace("to you ", &KEY[..15])
        .replace("\"all", &format!("\"{}", &KEY[15..]));
    for input in [whole, split] {
        let project = Project::new().file("in.sse", input);
        let output = project
            .run("shrink in.sse -o out.sse")
            .exits(0)
            .says("a made-up key");
        let shown = output.all() + &project.read("out.sse");
        assert!(
            !["walrus", "otter", "heron"]
                .iter()
                .any(|it| shown.contains(it)),
            "{shown}"
        );
        assert_eq!(errors(&project, "out.sse"), ["secret_by_shape"]);
    }
}

#[test]
fn masking_spares_the_name_of_the_schema() {
    let fixture = format!(
        r#"{{"schemaVersion": "agent-ui-fixture/v0.1", "id": "a", "expected": {{"status": "running"}}, "events": [{}]}}"#,
        stream(&[r#"turn.started "payload": {"password": "my-fixture-4471"}"#])
    );
    let project = Project::new().file("in.json", fixture);
    project.run("shrink in.json -o out.json").exits(0);
    let output = project.read("out.json");
    assert!(
        output.contains("agent-ui-fixture/v0.1") && !output.contains("4471"),
        "{output}"
    );
}

#[test]
fn a_cause_can_be_named_and_the_others_are_listed() {
    let events = [
        "turn.started",
        "tool.started",
        r#"tool.result "toolCallId": "c1""#,
    ];
    let project = Project::new().file("in.jsonl", stream(&events));
    project
        .run("shrink in.jsonl -o out.jsonl")
        .exits(0)
        .says("can name:\n  tool_result_without_start:in.jsonl\n");
    assert_eq!(errors(&project, "out.jsonl"), ["missing_tool_call_id"]);
    for name in [
        "tool_result_without_start",
        "tool_result_without_start:in.jsonl",
    ] {
        project
            .run(&format!(
                "shrink in.jsonl -o out.jsonl --force --cause {name}"
            ))
            .exits(0);
        assert_eq!(errors(&project, "out.jsonl"), ["tool_result_without_start"]);
    }
    project
        .run("shrink in.jsonl -o out.jsonl --cause missing_tool_call")
        .exits(2)
        .says("Did you mean `missing_tool_call_id`?");
}

#[test]
fn it_writes_nothing_that_it_should_not() {
    let failing = frames(&run(1, 2));
    let project = Project::new()
        .file("good.sse", frames(&run(1, 1)))
        .file("good.aui", "reject agui_not_open")
        .file("bad.sse", &failing)
        .file("bad.aui", "expect runtime.status exists");
    for (arguments, refusal) in [
        ("good.sse -o out.sse", "nothing fails in `good.sse`"),
        ("good.aui -o out.sse", "about what the stream lacks"),
        ("bad.sse -o ./bad.sse", "exists already"),
        ("bad.sse -o good.sse", "`good.sse` exists already"),
        ("bad.aui -o good.json", "`good.aui` exists already"),
    ] {
        project
            .run(&format!("shrink {arguments}"))
            .exits(2)
            .says(refusal);
    }
    assert!(!project.path("out.sse").exists());
    assert_eq!(project.read("bad.sse"), failing);
    project.run("shrink bad.sse -o bad.sse --force").exits(0);
    assert!(project.read("bad.sse").len() < failing.len());
}

#[test]
#[ignore = "needs Python"]
fn a_failure_of_the_target_stays_one_that_the_reference_does_not_share() {
    let adapter = read("docs/examples/adapter.py");
    let project = Project::new()
        .file("adapter.py", adapter)
        .edit(
            "adapter.py",
            r#"part["text"] + text if"#,
            r#"part["text"] + text.strip() if"#,
        )
        .file("auic.toml", "target = 'exec:python3 adapter.py'")
        .file("in.sse", frames(&[run(1, 1), run(2, 1)].concat()))
        .file("in.aui", "expect messages[-1].text contains 'Good night'");
    project
        .run("shrink in.aui -o out.sse")
        .exits(0)
        .says("Kept 6 of 20");
    assert_eq!(errors(&project, "out.aui"), ["expect_failed"]);
    project.run("check out.aui --target reference").exits(0);
}

#[test]
fn ctrl_c_keeps_the_best_so_far() {
    // The target fails on the whole stream, and hangs on the first that is cut.
    let script = r#"while read -r line; do
          id=$(echo "$line" | sed 's/^{"id":\([0-9]*\).*/\1/')
          case "$line" in
            *'"op":"hello"'*) echo "{\"reply\": $id, \"protocol\": 1}" ;;
            *'"e10"'*) echo "{\"reply\": $id, \"error\": {\"message\": \"no\"}}" ;;
            *) touch waiting; sleep 60 ;;
          esac
        done"#;
    let project = Project::new()
        .file("target.sh", script)
        .file("auic.toml", "target = 'exec:sh target.sh'")
        .file("in.sse", frames(&[run(1, 1), run(2, 1)].concat()));
    let mut command = project.command(&["shrink", "in.sse", "-o", "out.sse"]);
    let auic = command.spawn().unwrap();
    crate::harness::wait_until("the target waits", || project.path("waiting").exists());
    std::process::Command::new("kill")
        .args(["-INT", &auic.id().to_string()])
        .status()
        .unwrap();

    let said = String::from_utf8(auic.wait_with_output().unwrap().stdout).unwrap();
    assert!(
        said.contains("Kept 10 of 20") && said.contains("interrupted"),
        "{said}"
    );
    assert_eq!(errors(&project, "out.sse"), ["replay_failed"]);
}
