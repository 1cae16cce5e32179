//! `auic.toml`.

use crate::harness::{Output, Project, blocks, failed_tool, read};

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
    let project = Project::new().file("auic.toml", "\u{feff}jobs = 2\r\nbasline = 'x'");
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
fn compile_and_fmt_take_only_the_specs_among_the_paths() {
    let project = Project::new()
        .file("checks/a.aui", "expect true\n")
        .file("checks/a.json", failed_tool())
        .file(
            "auic.toml",
            "paths = ['checks', 'checks/a.json', 'http://localhost:1/api']",
        );
    project.run("compile").exits(0);
    project.run("fmt --check").exits(0);
    project.run("compile checks/a.json").exits(2);
}

#[test]
fn an_empty_folder_is_no_pass_beside_another_path() {
    let project = Project::standard().file("empty/notes.txt", "");
    project
        .run("check empty specs/text-basic.aui")
        .exits(2)
        .says("no spec to run in `empty`");
}

#[test]
fn advice_does_not_repeat_a_key_of_the_target() {
    let key = "sk-proj-Zq7walrusKp93xwAbCdEf0123456789abcd";
    let target = format!(
        "exec:env OPENAI_API_KEY={key} sh relay.sh '{}'",
        env!("CARGO_BIN_EXE_auic")
    );
    let project =
        crate::scripted::relay().edit("relay.sh", crate::scripted::PLACE_OF_A_FAULT, "exit 3");
    let output = project
        .run_with(&["explore", "--runs", "1", "--target", &target], "")
        .says("--target");
    assert!(!output.all().contains("walrus"), "{output:?}");
}

#[test]
fn a_filter_does_not_hide_an_after_each_that_matches_nothing() {
    let events = crate::harness::stream(&["turn.started"]);
    let spec = "fixture each '?.jsonl'\nafter each (eventClass == 'tool.failed') { expect false }";
    let project = Project::new()
        .file("a.jsonl", &events)
        .file("b.jsonl", &events)
        .file("all.aui", spec);
    project
        .run("check all.aui --filter b.jsonl")
        .exits(1)
        .says("no_event_matches");
}

#[test]
fn junit_keeps_the_failure_of_a_case_with_a_long_name() {
    let spec = format!(
        "scenario 'a' {{ agent says 'b'\ncase '{}' {{ expect messages.len == 9 }} }}",
        "n".repeat(800)
    );
    Project::new()
        .file("a.aui", spec)
        .run("check a.aui --format junit")
        .exits(1)
        .says(r#"failures="1""#);
}
