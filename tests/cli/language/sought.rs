//! `eventually` and `after each`.

use super::forms::check;
use crate::harness::{Project, read, stream};

#[test]
fn both_pass() {
    let spec = r#"
eventually {
  click "[data-action-decision=reject]" calls onResolveAction where args[0].actionId == "approval-insure"
  expect runtime.status == "waiting"
}
after each (eventClass == "action.required") {
  let own = dom("[data-action-id]").where(attr("data-event-id") == event.id)
  expect own.len == 1 and readModel.pendingActions[-1].id == event.id
}
after each (state.runtime.status == "waiting" and event.actionId exists) {
  dom ".agent-event-action" count == 2
}
"#;
    insta::assert_snapshot!(check("hitl-action.json", spec).exits(0).stdout);
}

#[test]
fn both_fail() {
    let spec = r#"
eventually { expect runtime.status == "canceled" }
eventually { expect readModel.pendingActions.len == 2 }
eventually {
  expect readModel.pendingActions.len == 1
  dom ".agent-event-action" absent because "each holds somewhere, but never both"
}
eventually { expect diagnostics.all(status == "failed") }
after each (eventClass == "action.required") { expect event.actionId == "approval-pay" }
case "a block that never runs" {
  after each (eventClass == "tool.failed") { expect diagnostics.len > 0 }
}
"#;
    insta::assert_snapshot!(check("hitl-action.json", spec).exits(1).stdout);
}

#[test]
fn both_have_mistakes_that_do_not_compile() {
    let spec = r#"
eventually {}
always { eventually { expect true } }
after each (eventClass) { expect event.idd exists }
after each (timeline.len > 0) { expect eventClass == "a" }
after each "tool.failed" { expect event.id exists }
after (true) { expect true }
expect event.id exists
"#;
    insta::assert_snapshot!(check("hitl-action.json", spec).exits(2).all());
}

fn with_three_streams(spec: &str) -> Project {
    let failed = stream(&["turn.started", "turn.failed"]);
    let completed = stream(&["turn.started", "turn.completed"]);
    Project::new()
        .file("a.aui", format!("fixture each '*.json'\n{spec}"))
        .file("1.json", &completed)
        .file("2.json", failed)
        .file("3.json", completed)
}

#[test]
fn under_fixture_each_one_file_must_match_whatever_the_shard() {
    for condition in [
        "eventClass == 'turn.failed'",
        "state.runtime.status == 'failed'",
    ] {
        let project = with_three_streams(&format!(
            "after each ({condition}) {{ expect diagnostics.len == 1 }}"
        ));
        project.run("check a.aui").exits(0);
        project.run("check a.aui --shard 1/3").exits(0);

        let project = project.edit("a.aui", "failed'", "canceled'");
        let output = project.run("check a.aui --format json").exits(1);
        assert_eq!(output.found("error", "rule"), ["no_event_matches"]);
        project.run("check a.aui --shard 1/3").exits(1);
    }
    with_three_streams("after each (eventClass == 'turn.failed') { expect diagnostics.len == 0 }")
        .run("check a.aui")
        .exits(1)
        .says("2.json");
}

#[test]
fn a_baseline_knows_each_event_that_breaks_an_after_each() {
    let events = |second: &str| {
        let step = |title| format!(r#"run.status "title": "{title}""#);
        stream(&[step("bad"), step(second), step("good")])
    };
    let spec = "after each (sequence < 3) { expect event.title == 'good' }\n\
                after each (sequence > 3) { expect true }\neventually { expect timeline.len == 4 }";
    let project = Project::new()
        .file("a.aui", spec)
        .file("a.json", events("good"));
    project
        .run("check a.aui --baseline known.json --update-baseline")
        .exits(0);
    project.run("check a.aui --baseline known.json").exits(0);
    let project = project.file("a.json", events("bad"));
    project.run("check a.aui --baseline known.json").exits(1);
}

#[test]
fn a_shrunk_spec_keeps_its_block_and_the_names_that_it_needs() {
    let spec = "fixture 'fixtures/parallel-tools.json'\nlet unused = 1\nlet wanted = 'tool.failed'\n\
                let troubles = diagnostics\nafter each (eventClass == wanted) {\n\
                let own = troubles.where(sourceEventId == event.id)\nexpect own.len == 0 }";
    let project = Project::standard().file("a.aui", spec);
    project.run("shrink a.aui -o small.json").exits(0);
    insta::assert_snapshot!(project.read("small.aui"));
    project.run("check small.aui").exits(1).says("own.len");
}

#[test]
fn a_draft_survives_another_recording() {
    let fixtures = [
        "hitl-action.json",
        "artifact-evidence.json",
        "subagent-handoff.json",
    ];
    for fixture in fixtures {
        let mut recording: serde_json::Value =
            read(&format!("fixtures/{fixture}")).parse().unwrap();
        let events = recording["events"].take();
        let project = Project::new().file("a.json", events.to_string());
        project.run("new a.json -o a.aui").exits(0);

        let mut again = events.to_string();
        for event in events.as_array().unwrap() {
            for key in ["id", "actionId", "artifactId", "evidenceId", "subagentId"] {
                if let Some(id) = event[key].as_str() {
                    again = again.replace(
                        &format!("\"{key}\":\"{id}\""),
                        &format!("\"{key}\":\"{id}-2\""),
                    );
                }
            }
        }
        assert_ne!(again, events.to_string());
        project.file("a.json", again).run("check a.aui").exits(0);
    }
}

#[test]
fn a_key_that_nearly_is_one_of_the_stream_does_not_pass_in_silence() {
    let delta = r#"model.delta "payload": {"delta": "x", "usage": [{"total": 1}]}"#;
    let project = Project::new().file("a.json", crate::harness::stream(&[delta]));
    let check = |spec: &str, errors: &[&str], warnings: &[&str]| {
        std::fs::write(project.path("a.aui"), spec).unwrap();
        let output = project.run("check a.aui --format json");
        assert_eq!(output.found("error", "rule"), errors, "{spec}");
        assert_eq!(output.found("warning", "rule"), warnings, "{spec}");
    };
    let key = &["unknown_key"];
    check(
        "expect not events.any(payload.delat contains 'x')",
        key,
        &[],
    );
    check(
        "always { expect events.where(payload.Delta == 'x').len == 0 }",
        key,
        &[],
    );
    check(
        "expect not events[0].payload.usage.any(totla > 0)",
        key,
        &[],
    );
    check("expect not events.any(payload.delt == 'x')", &[], key);
    check("expect events[0].payload.delat absent", &[], key);
    check(
        "expect events[0].payload.delat == 'x'",
        &["expect_failed"],
        &[],
    );
    check("expect not events.any(payload['delat'] == 'x')", &[], &[]);
    check("expect not events.any(payload.error == 'x')", &[], &[]);
    check(
        "expect events.any(payload.delat == 'x' or payload.delta == 'x')",
        &[],
        &[],
    );
}

#[test]
fn a_misspelt_event_id_is_the_fault_of_the_spec() {
    let project = Project::new().file("a.json", crate::harness::stream(&["turn.started"]));
    let project = project.file("a.aui", "after 'e9' { expect true }");
    let output = project.run("check a.aui --format json").exits(1);
    assert_eq!(output.found("error", "owner"), ["stream / spec"]);
}
