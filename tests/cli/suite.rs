//! The standard suite, and how a run of many specs is put together.

mod needs;
mod package_fixtures;
mod snapshots;

use crate::harness::{Project, failed_tool, stream};

/// Adds a target that does as the reference does, until a test fills in one of its `sed` scripts.
fn with_editable_reference(project: Project) -> Project {
    let auic = crate::harness::AUIC;
    let settings = format!("target = 'app'\n[targets.app]\nexec = \"sh borrowed.sh '{auic}'\"\n");
    project
        .file("auic.toml", settings)
        .file("borrowed.sh", include_str!("suite/borrowed.sh"))
        .file("abilities.txt", "")
        .file("input.sed", "")
        .file("state.sed", "")
        .file("view.sed", "")
}

#[test]
fn the_standard_suite_passes_without_warnings() {
    let output = Project::standard().run("check specs/").exits(0);
    assert!(
        output.stdout.ends_with(" passed, 0 failed\n"),
        "{}",
        output.stdout
    );
}

/// Edits a standard fixture, and asserts that its spec then fails in just these categories.
#[track_caller]
fn fails_when_broken(id: &str, from: &str, to: &str, categories: &[&str]) {
    let project = Project::standard().edit(&format!("fixtures/{id}.json"), from, to);
    let mut found = project
        .run(&format!("check specs/{id}.aui --format json"))
        .exits(1)
        .found("error", "code");
    found.sort();
    found.dedup();
    assert_eq!(found, categories);
}

#[test]
fn text_basic_fails_on_a_doubled_delta() {
    fails_when_broken(
        "text-basic",
        r#"" at 2""#,
        r#"" train leaves at 2""#,
        &["projection_mismatch", "react_contract_missing"],
    );
}

#[test]
fn tool_success_fails_on_a_result_for_another_call() {
    fails_when_broken(
        "tool-success",
        r#""toolCallId": "call-1""#,
        r#""toolCallId": "call-9""#,
        &["sequence_gap"],
    );
}

#[test]
fn tool_failure_fails_when_it_looks_successful() {
    let from = r#""tool", "status": "failed""#;
    let to = r#""tool", "status": "completed""#;
    fails_when_broken(
        "tool-failure",
        from,
        to,
        &["projection_mismatch", "react_contract_missing"],
    );
}

#[test]
fn hitl_action_fails_without_a_reject_button() {
    fails_when_broken(
        "hitl-action",
        r#"["approve", "reject"]"#,
        r#"["approve"]"#,
        &["react_contract_missing"],
    );
}

#[test]
fn artifact_evidence_fails_without_an_evidence_id() {
    let from = r#", "evidenceId": "source-timetable", "evidenceRefs": ["source-timetable"]"#;
    fails_when_broken(
        "artifact-evidence",
        from,
        "",
        &[
            "missing_scope_id",
            "projection_mismatch",
            "react_contract_missing",
        ],
    );
}

#[test]
fn stream_repair_fails_when_nothing_repairs_it() {
    fails_when_broken(
        "stream-repair",
        "snapshot.updated",
        "run.status",
        &["projection_mismatch", "react_contract_missing"],
    );
}

#[test]
fn subagent_handoff_fails_without_a_handoff_id() {
    fails_when_broken(
        "subagent-handoff",
        r#""handoffId": "handoff-1", "#,
        "",
        &["missing_scope_id"],
    );
}

#[test]
fn a_broken_or_missing_file_does_not_stop_the_others() {
    let project = Project::new()
        .file("specs/a.aui", "expect timelin.len == 3")
        .file("specs/b.aui", "expect true");
    let project = project
        .file("specs/c.aui", "expect true")
        .file("specs/c.json", "{\"id\": \"c\",\n \"events\": [");
    let project = project
        .file("specs/d.aui", "expect true")
        .file("fixtures/d.jsonl", failed_tool());
    insta::assert_snapshot!(project.run("check").exits(2).stdout);
    let output = project.run("check --format json").exits(2);
    assert!(output.stderr.contains("specs/a.aui:1:8"));
    assert_eq!(
        [&output.json()[0]["passed"], &output.json()[1]["passed"]],
        [false, true]
    );
}

#[test]
fn the_json_report_has_its_shape() {
    let project = Project::new().file("a.jsonl", stream(&["turn.started", "tool.started"]));
    insta::assert_snapshot!(project.run("check a.jsonl --format json").exits(1).stdout);
}

#[test]
fn an_order_error_closes_the_fixture_but_replay_shows_what_it_can() {
    let project = Project::new()
        .file("a.json", stream(&[r#"tool.result "toolCallId": "c1""#]))
        .file("a.aui", "expect false");
    let output = project.run("check a.aui --format json").exits(1);
    assert_eq!(output.found("error", "rule"), ["tool_result_without_start"]);
    assert_eq!(output.json()[0]["counts"]["timeline"], 0);
    assert_eq!(
        project.run("replay a.json").exits(1).json()["timeline"][0]["entryId"],
        "e1"
    );
    project
        .run("replay a.json --after e7")
        .exits(2)
        .says("Did you mean `e1`?");
}

#[test]
fn the_order_of_output_does_not_depend_on_jobs() {
    let project = Project::standard();
    assert_eq!(
        project.run("check --jobs 1").stdout,
        project.run("check --jobs 7").stdout
    );
}

#[test]
fn an_empty_run_is_no_pass() {
    Project::new()
        .file("specs/_shared.aui", "expect true")
        .run("check")
        .exits(2)
        .says("nothing_to_check");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_no_pass() {
    let project = Project::standard();
    let mut command = project.command(&["check"]);
    command.stdout(std::fs::File::create("/dev/full").unwrap());
    crate::harness::Output::of(command, "")
        .exits(2)
        .says("unwritable_file");
}

#[test]
fn the_fixture_beside_a_spec_comes_first() {
    let project = Project::new()
        .file("specs/a.aui", "expect true")
        .file("fixtures/a.json", failed_tool());
    let project = project.file("specs/a.md", "# Notes");
    project.run("check").exits(0);
    project
        .file("specs/a.log", "[")
        .run("check")
        .exits(1)
        .says("specs/a.log");
}

#[test]
fn a_path_through_a_link_leads_where_the_system_says() {
    let project = Project::new().file(
        "real/specs/a.aui",
        "fixture '../fixtures/a.json'\nexpect true",
    );
    let project = project
        .file("real/fixtures/a.json", "[")
        .file("fixtures/a.json", failed_tool());
    std::os::unix::fs::symlink("real/specs", project.path("specs")).unwrap();
    project.run("check").exits(1).says("invalid_json");
    project.file("-", failed_tool()).run("check ./-").exits(0);
}

#[test]
fn a_call_that_no_payload_names_may_go_by_any_of_its_titles() {
    let compare = |payload: &str, edit: &str| {
        let events = crate::harness::stream(&[
            format!(r#"tool.started "toolCallId": "c", "title": "Edit it", "payload": {payload}"#),
            r#"tool.result "toolCallId": "c", "title": "Patch applied""#.into(),
        ]);
        let project = with_editable_reference(Project::new().file("a.jsonl", events));
        project
            .file("state.sed", edit)
            .run("check a.jsonl --compare")
            .status
    };
    let named = |name| {
        format!(r#"s/"toolName": "[^"]*", "displayName"/"toolName": "{name}", "displayName"/"#)
    };
    let first_family =
        r#"s/"family": "tool"/"family": "file"/; s/"byFamily": { "tool"/"byFamily": { "file"/"#;
    assert_eq!(compare("{}", &named("Edit it")), 0);
    assert_eq!(compare("{}", first_family), 0);
    assert_eq!(compare("{}", &named("tool")), 1);
    assert_eq!(compare(r#"{"toolName": "patch"}"#, &named("Edit it")), 1);
}
