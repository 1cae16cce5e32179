//! The fixtures that a target's package ships.

use serde_json::{Value, json};

use super::with_editable_reference;
use crate::harness::{Project, stream};

/// Each fixture has as many events as its place in the list.
fn shipping(ids: &[&str]) -> Project {
    let mut fixtures = Vec::new();
    for (place, id) in (1..).zip(ids) {
        let events = stream(&vec![r#"run.status "status": "running""#; place]);
        let events: Vec<Value> = events.lines().map(|line| line.parse().unwrap()).collect();
        fixtures.push(json!({
            "schemaVersion": "agent-ui-fixture/v0.1",
            "id": id,
            "title": id,
            "expected": {"status": "running"},
            "events": events,
        }));
    }
    with_editable_reference(Project::new())
        .file("abilities.txt", r#""fixtures""#)
        .file("fixtures.json", json!(fixtures).to_string())
}

#[test]
fn the_filter_the_shard_and_the_list_apply_to_them() {
    let project = shipping(&["text", "tool-a", "tool-b"])
        .file("a.aui", "fixture 'package:text'\nexpect true");
    let run = |arguments| project.run(&format!("check --package-fixtures {arguments}"));
    assert_eq!(
        run("--list --filter TOOL").exits(0).stdout,
        "package:tool-a\npackage:tool-b\n"
    );
    assert_eq!(
        run("--list --filter tool --shard 2/2").stdout,
        "package:tool-b\n"
    );
    run("a.aui --filter tool-b")
        .exits(0)
        .says("1 passed, 0 failed\n");
    run("--filter none")
        .exits(2)
        .says("no spec, scenario, fixture or case matches `none`");
}

#[test]
fn a_spec_can_name_one() {
    let project = shipping(&["text", "tool"]).file(
        "specs/a.aui",
        "fixture 'package:tool'\nexpect timeline.len == 2",
    );
    project
        .run("check")
        .exits(0)
        .says("tool: 2 events, 1 assertion");
    project.run("compile").exits(0);
    project
        .run("check --target reference")
        .exits(2)
        .says("It ships none");

    let project = project.edit("specs/a.aui", "== 2", "== 1");
    project.run("check").exits(1).says("expect_failed");
    let project = project.edit("specs/a.aui", ":tool", ":tools");
    insta::assert_snapshot!(project.run("check").exits(2).stdout);
}

#[test]
fn a_file_of_that_name_comes_first() {
    Project::new()
        .file("a.aui", "fixture 'package:a'\nexpect timeline.len == 1")
        .file("package:a", stream(&["turn.started"]))
        .run("check a.aui")
        .exits(0);
}

#[test]
fn two_with_one_id_have_two_snapshots_and_one_that_is_gone_has_none() {
    let update = "check --package-fixtures --snapshots snaps --update-snapshots";
    let project = shipping(&["a", "a", "b"]);
    project.run(update).exits(0).says("3 snapshots written");
    let project = project.file("fixtures.json", shipping(&["a", "a"]).read("fixtures.json"));
    project
        .run(update)
        .exits(0)
        .says("0 snapshots written, 2 unchanged, 1 removed");
}

#[test]
fn new_and_replay_take_one() {
    let project = shipping(&["text", "tool"]);
    let drafted = project.run("new package:tool -o specs/a.aui").exits(0);
    assert!(
        project
            .read("specs/a.aui")
            .starts_with("fixture \"package:tool\"\n"),
        "{drafted:?}"
    );
    project
        .run("new package:tool --scenario")
        .exits(0)
        .says("scenario \"tool\" {");
    project
        .run("replay package:tool --emit ag-ui")
        .exits(0)
        .says("RUN_STARTED");
    project
        .run("replay package:tol")
        .exits(2)
        .says("Did you mean `package:tool`?");
}
