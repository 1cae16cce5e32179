//! `auic.toml` and the baseline.

use crate::harness::{Output, Project, blocks, failed_tool, read, stream};

/// A spec with two failures, and a baseline that is named but not yet written.
fn failing() -> Project {
    let project = Project::new().file(
        "specs/a.aui",
        "expect timeline.len == 9\nexpect runtime.status == 'idle'",
    );
    project
        .file("fixtures/a.json", failed_tool())
        .file("auic.toml", "baseline = 'known/auic.json'")
}

#[test]
fn settings_are_found_from_a_subfolder_and_flags_win() {
    let project = Project::new()
        .file("checks/a.aui", "allow sequence_gap\nexpect true")
        .file("checks/a.json", failed_tool());
    let project = project.file(
        "auic.toml",
        "paths = ['checks']\nformat = 'short'\ndeny-warnings = true",
    );
    let mut below = project.command(&["check"]);
    below.current_dir(project.path("checks"));
    Output::of(below, "")
        .exits(1)
        .says("../checks/a.aui:1:7: error");
    project
        .run("check --deny-warnings=false --format pretty")
        .exits(0)
        .says("1 passed");
}

#[test]
fn a_wrong_setting_is_named() {
    let project = failing().file("auic.toml", "\u{feff}jobs = 2\r\nbasline = 'x'");
    insta::assert_snapshot!(project.run("check").exits(2).says("invalid_setting").stderr);
    let project = project.file(
        "auic.toml",
        "[targets.app]\nnode = '.'\npackages = { projecton = 'x' }",
    );
    project
        .run("check")
        .exits(2)
        .says("Did you mean `projection`?");
    let page = read("docs/targets.md");
    let (_, example) = blocks(&page)
        .into_iter()
        .find(|(language, _)| *language == "toml")
        .unwrap();
    let project = project.file("auic.toml", example);
    project
        .run("check --target ap")
        .exits(2)
        .says("Did you mean `app`?");
    project
        .run("check --timeout 0")
        .exits(2)
        .says("not a usable timeout");
}

#[test]
fn a_baseline_passes_what_it_knows_and_nothing_else() {
    let project = failing();
    project.run("check").exits(2).says("--update-baseline");
    project
        .run("check --update-baseline")
        .exits(0)
        .says("2 known failures");
    insta::assert_snapshot!(project.read("known/auic.json"));

    let project = project.edit("specs/a.aui", "expect", "# Moved down.\n\nexpect");
    assert_eq!(
        project
            .run("check --format json")
            .exits(0)
            .found("expected", "rule")
            .len(),
        2
    );
    let project = project.file("fixtures/a.json", stream(&["turn.started", "turn.failed"]));
    project
        .run("check")
        .exits(1)
        .says("what is found has changed. It was: 3");
    let project = project.edit("specs/a.aui", "timeline.len == 9", "true");
    assert_eq!(
        project
            .run("check --format json")
            .exits(0)
            .found("warning", "rule"),
        ["baseline_entry_gone"]
    );
}

#[test]
fn a_change_far_into_a_long_value_is_seen() {
    let say = |last| {
        stream(&[format!(
            r#"model.completed "detail": "{}{last}""#,
            "x".repeat(500)
        )])
    };
    let project = failing()
        .file("specs/a.aui", "expect messages[0].text == ''")
        .file("fixtures/a.json", say('a'));
    project.run("check --update-baseline").exits(0);
    project
        .file("fixtures/a.json", say('b'))
        .run("check")
        .exits(1);
}

#[test]
fn an_update_keeps_what_did_not_run() {
    let project = failing().file("specs/b.aui", "fixture '../fixtures/a.json'\nexpect false");
    project
        .run("check --update-baseline")
        .exits(0)
        .says("3 known failures");
    project
        .run("check specs/b.aui --update-baseline")
        .exits(0)
        .says("3 known failures");
    std::fs::remove_file(project.path("specs/a.aui")).unwrap();
    project
        .run("check --update-baseline")
        .exits(0)
        .says("1 known failure\n");
}

#[test]
fn a_baseline_that_cannot_be_read_is_not_overwritten() {
    for text in [r#"{"version": 2, "entries": {}}"#, "<<<<<<< HEAD"] {
        let project = failing().file("known/auic.json", text);
        project
            .run("check --update-baseline")
            .exits(2)
            .says("invalid_baseline");
        assert_eq!(project.read("known/auic.json"), text);
    }
}

#[test]
fn a_known_failure_covers_one_part_item_and_event() {
    let events = |statuses: [&str; 2]| {
        stream(&statuses.map(|status| format!(r#"run.status "status": "{status}""#)))
    };
    for assertion in [
        "expect timeline[0].status != 'blocked' and timeline[1].status != 'blocked'",
        "expect timeline.all(status != 'blocked')",
        "always { expect events[-1].status != 'blocked' }",
    ] {
        let project = failing()
            .file("specs/a.aui", assertion)
            .file("fixtures/a.json", events(["blocked", "running"]));
        project.run("check --update-baseline").exits(0);
        project.run("check").exits(0);
        project
            .file("fixtures/a.json", events(["blocked", "blocked"]))
            .run("check")
            .exits(1);
    }
}

#[test]
fn entries_that_are_gone_are_warnings_like_any_other() {
    let project = failing().file("specs/b.aui", "fixture '../fixtures/a.json'\nexpect false");
    project.run("check --update-baseline").exits(0);
    let project = project.edit("specs/b.aui", "false", "true");
    project
        .run("check --deny-warnings")
        .exits(1)
        .says("baseline_entry_gone");
    std::fs::remove_file(project.path("specs/a.aui")).unwrap();
    project
        .run("check")
        .exits(0)
        .says("2 failures of `../specs/a.aui`, which is gone");
}
