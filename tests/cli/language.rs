//! The meaning of the spec language, seen through `auic check` and `auic compile`.

mod forms;
mod sought;

use crate::harness::{Project, failed_tool, stream};

const PASSED: i32 = 0;
const FAILED: i32 = 1;
const REFUSED: i32 = 2;

/// The exit code for `expect <condition>` on a stream of two events.
fn verdict(condition: &str) -> i32 {
    let events = stream(&[
        r#"model.completed "payload": {"text": "渡轮 a/b a", "len": 7, "none": null, "n": 1.0, "deep": {"a": {"b": 1, "c": 2}}}"#,
        r#"tool.started "toolCallId": "c1", "detail": "x""#,
    ]);
    Project::new()
        .file("a.json", events)
        .file("a.aui", format!("expect {condition}"))
        .run("check a.aui")
        .status
}

#[test]
fn what_is_true_passes() {
    let conditions = [
        r#"messages[0].text.len == 8 and messages[-1].text.occurrences("a") == 2"#,
        r#"events[0].payload["len"] == 7 and events[0].payload.n == 1 and events[0].payload.none exists"#,
        r#"events[0].payload contains {deep: {a: {c: 2}}} and {"b": 1, "a": 2} == {a: 2, b: 1}"#,
        r#"messages[0].text matches /A\/B/i and messages[0].text not startsWith 'a' and "a" < "b""#,
        r#"timeline.map(detail) == [null, "x"] and timeline.where(detail != "y").len == 1"#,
        r#"timeline.any(detail == "x") and not timeline.any(detail == "y") and timeline.map(sequence).join("-") == "1-2""#,
        "timeline.all(sequence <= state.events.len) and not not timeline.map(entryId).distinct",
        "messages[9].text == 'a' or true",
        "not (messages[9].text == 'a' and false)",
        "true or false and false",
        "(\n  timeline.len # two\n  in [1,\n 2]\n) because 'why not'",
    ];
    for condition in conditions {
        assert_eq!(verdict(condition), PASSED, "{condition}");
    }
}

#[test]
fn nothing_passes_by_accident() {
    let conditions = [
        "messages[9].text != 'a'",
        "not messages[9].text == 'a'",
        "messages[-9].text not contains 'a'",
        "'a' != messages[9].text",
        "[messages[9].text] != ['a']",
        "timeline.all(detail != 'y')",
        "not timeline.all(detail == 'x')",
        "artifacts.all(status == 'failed')",
        "not artifacts.all(status == 'failed')",
        "events[0].payload.n not contains 'a'",
        "not events[0].payload.text > 1",
        "events[0].payload.n",
        "events[0].payload.none absent",
        "timeline.map(detail).join('') == 'x'",
    ];
    for condition in conditions {
        assert_eq!(verdict(condition), FAILED, "{condition}");
    }
    for condition in [
        "timeline.where(false) exists",
        "timeline not contains {status: 'running'}",
        "timeline.map(kind) != [1]",
    ] {
        assert_eq!(verdict(condition), REFUSED, "{condition}");
    }
}

#[test]
fn long_chains_need_no_stack() {
    assert_eq!(
        verdict(&format!("{}true", "true and ".repeat(20_000))),
        PASSED
    );
    assert_eq!(verdict(&format!("{}true", "not ".repeat(20_001))), FAILED);
    assert_eq!(verdict(&"(".repeat(50_000)), REFUSED);
}

#[test]
fn every_compile_error_is_reported_in_one_run() {
    let spec = r#"expect timelin.len == 3
expect messages[0].txt == "Hi" && true
expect messages.text == "Hi"
expect messages.length == 1
expect toolCalls.len == 1
expect timeline.where(timeline.len == 1).len > 0
expect runtime.status == failed
expect runtime.status == "faild"
expect timeline.len
expect (timeline.len == 1
expect 1 < 2 < 3
expect messages[0].text contain "a"
expect messages.filter(m => m.text)
dom ".agent-tool-cal:contains(x)" exists
dom "[data-tool-call-count=1]" exists
dom .agent-tool-call exists
afer "e1" {
  click "button" calls onResolveActoin
  click "button" calls onSelectArtifactRef where args[1].id == "a"
}
allow projection_mismatch
case "empty" {}
"#;
    insta::assert_snapshot!(
        Project::new()
            .file("a.aui", spec)
            .run("compile a.aui")
            .exits(2)
            .stdout
    );
}

#[test]
fn failures_show_the_spec_the_values_and_the_event() {
    let spec = r#"expect timeline.len == 2 because "the call has one entry"
expect timeline.map(status) == ["running", "running", "completed"]
expect messages[4].text contains "a"
expect graph.all(status == "running")
case "the view" {
  dom "[data-tool-status=completed]" exists
  dom ".agent-process-entry" text == "x"
  after "e2" { click ".agent-tool-call" calls onResolveAction }
}
always { expect diagnostics.len == 0 }
"#;
    let project = Project::new()
        .file("a.aui", spec)
        .file("a.json", failed_tool());
    insta::assert_snapshot!("pretty", project.run("check a.aui").exits(1).stdout);
    insta::assert_snapshot!(
        "short",
        project.run("check a.aui --format short").exits(1).stdout
    );
}

#[test]
fn a_value_is_traced_to_the_event_that_gave_it() {
    let spec = "scenario 'a' {\nevent turn.started {id: 'start'}\nevent turn.failed {id: 'failed'}\nevent snapshot.updated\n\
        expect runtime.status == 'idle'\nexpect timeline[0].title == 'x'\n}";
    let output = Project::standard()
        .file("specs/a.aui", spec)
        .run("check specs/a.aui --format json");
    assert_eq!(output.found("error", "sourceEventId"), ["failed", "start"]);
}

#[test]
fn use_takes_the_place_where_it_stands() {
    let project = Project::new()
        .file("a.json", failed_tool())
        .file("shared/_calm.aui", "expect diagnostics.len == 0");
    let project = project.file("a.aui", "after 'e2' { use 'shared/_calm.aui' }");
    project.run("check").exits(2);
    project.run("check .").exits(0).says("1 passed");
    project
        .file("a.aui", "use 'shared/_calm.aui'")
        .run("check . --format short")
        .exits(1)
        .says("shared/_calm.aui:1:8: error");
}

#[test]
fn fixture_each_runs_every_match_and_parts_join() {
    let lines: Vec<_> = failed_tool().lines().map(String::from).collect();
    let project = Project::new()
        .file("in/1.txt", lines[..2].join("\n"))
        .file("in/2.txt", &lines[2]);
    let project = project.file(
        "each.aui",
        "fixture each 'in/*.txt'\nexpect timeline.len == 2",
    );
    assert_eq!(
        project
            .run("check each.aui --format json")
            .exits(1)
            .found("error", "rule"),
        ["tool_failed_without_start"]
    );
    let project = project.file(
        "parts.aui",
        "fixture 'in/1.txt', 'in/2.txt'\nexpect timeline.len == 3",
    );
    project.run("check parts.aui").exits(0);
    project
        .file("each.aui", "fixture each 'in/*.sse'\nexpect true")
        .run("check each.aui")
        .exits(2)
        .says("no file matches `in/*.sse`");
}

#[test]
fn what_could_never_fail_does_not_compile() {
    let conditions = [
        "{status: 'failed'} not in toolCalls.calls",
        "{sttus: 'failed'} != runtime",
        "timeline.any(status == 'failed') exists",
        "(runtime.status == 'idle') exists",
        "timeline.where(false).len exists",
        "timeline.map(status) != [messages[0]]",
        "timeline.len not in [runtime.status, 2]",
        "runtime not contains {status: timeline.len}",
        "messages not contains timeline[0]",
    ];
    for condition in conditions {
        assert_eq!(verdict(condition), REFUSED, "{condition}");
    }
    for condition in [
        "'running' in timeline.map(status)",
        "timeline contains timeline[0]",
        "events[0].payload.x.len absent",
    ] {
        assert_eq!(verdict(condition), PASSED, "{condition}");
    }
}

#[test]
fn a_probable_typo_is_only_a_warning() {
    let typo = Project::new()
        .file("a.aui", "expect 'faild' != runtime.status")
        .file("a.json", failed_tool());
    typo.run("check a.aui").exits(0).says("probable_typo");
    typo.run("check a.aui --deny-warnings")
        .exits(2)
        .says("0 passed");
}

#[test]
fn mistakes_about_a_page_do_not_compile() {
    let spec = r#"needs pages
play status 200
play status "500"
play cut "e1"
play slowly
play cut after "e1"
play close after "e1"
case "a" { play bytes }
expect page.showFailure
expect page.busy == "yes"
expect request.decision == "reject"
expect requests.messages.len == 1
click "button" send
click "button" sends where args[0] exists
click "button" sends nothing where true
dom "button:has-text(Send)" exists
"#;
    let project = Project::new().file("a.aui", spec);
    insta::assert_snapshot!(project.run("compile a.aui").exits(2).stdout);
}

#[test]
fn an_assertion_about_a_page_fails_on_the_reference() {
    Project::new()
        .file("a.json", failed_tool())
        .file("a.aui", "expect page.errors[0] absent")
        .run("check a.aui")
        .exits(1)
        .says("the target is no page")
        .says("needs page");
}

#[test]
fn a_selector_finds_text_in_the_view_of_the_reference() {
    let project = Project::standard().file(
        "specs/a.aui",
        r#"fixture "../fixtures/hitl-action.json"
after "pay-request" {
  click "button:has-text('reject')" calls onResolveAction where args[1].decision == "reject"
}"#,
    );
    project.run("check specs/a.aui").exits(0);
    project
        .edit("specs/a.aui", "'reject'", "'refuse'")
        .run("check specs/a.aui")
        .exits(1)
        .says("no element matches");
}

#[test]
fn a_tag_that_only_holds_text_is_not_absent() {
    for (statement, status) in [
        ("dom '.agent-tool-call strong' absent", 1),
        ("always { dom 'p' count == 0 }", 1),
        ("dom '.agent-tool-call table' absent", 0),
    ] {
        let spec = format!("fixture 'fixtures/tool-success.json'\n{statement}");
        let project = Project::standard().file("a.aui", spec);
        project.run("check a.aui").exits(status);
    }
}
