//! `needs` in a spec, and `lacks` under a target.

use serde_json::json;

use super::with_editable_reference;
use crate::harness::{Project, stream};

/// A project whose `a.json` is a question and its answer.
fn lacking(parts: &str) -> Project {
    let events = stream(&[
        r#"turn.submitted "payload": {"text": "When?"}"#,
        r#"model.completed "payload": {"messageId": "m", "text": "At nine."}"#,
    ]);
    let fixture = format!(
        r#"{{"schemaVersion": "agent-ui-fixture/v0.1", "id": "a", "title": "A",
        "expected": {{"status": "completed", "messagePartCount": 2}}, "events": {}}}"#,
        json!(events.lines().map(parse).collect::<Vec<_>>())
    );
    let project = with_editable_reference(Project::new().file("a.json", fixture));
    let settings = format!("{}lacks = [{parts}]\n", project.read("auic.toml"));
    project.file("auic.toml", settings)
}

fn parse(line: &str) -> serde_json::Value {
    line.parse().unwrap()
}

fn with_skips() -> Project {
    let cases = "fixture 'a.json'
case 'runs' { expect true }
case 'servers' {
  needs coding, mcp
  expect false
}";
    lacking("'mcp'")
        .file("specs/a.json", lacking("").read("a.json"))
        .file("specs/cases.aui", cases)
        .file(
            "specs/whole.aui",
            "fixture 'a.json'\nneeds mcp\nexpect false",
        )
}

#[test]
fn what_needs_a_lacking_part_is_skipped_in_every_format() {
    let project = with_skips();
    let run = |format| project.run(&format!("check --format {format}")).exits(0);
    insta::assert_snapshot!(
        ["pretty", "short", "github"]
            .map(|it| run(it).stdout)
            .join("\n")
    );

    let reports = run("json").json();
    let place = json!({"case": "servers", "needs": ["mcp"], "file": "specs/cases.aui", "line": 4, "column": 17});
    assert_eq!(reports[0]["skips"], json!([place]));
    assert_eq!(reports[0]["passed"], true);
    assert_eq!(reports[1]["passed"], false);
    assert_eq!(reports[1]["skipped"], true);

    assert_eq!(run("junit").stdout.matches("<skipped ").count(), 2);
    assert_eq!(run("sarif").stdout.matches("skipped: the ").count(), 2);
    assert_eq!(run("html").stdout.matches("the target lacks").count(), 2);
}

#[test]
fn a_target_has_the_whole_contract_by_default() {
    let project = with_skips().edit("auic.toml", "lacks = ['mcp']", "");
    project.run("check").exits(1).says("0 passed, 2 failed\n");
}

#[test]
fn a_run_in_which_all_is_skipped_is_no_pass() {
    let project = with_skips();
    for arguments in ["specs/whole.aui", "--filter servers"] {
        let output = project.run(&format!("check {arguments}")).exits(2);
        output.says("every spec was skipped").says("`lacks`");
    }
}

#[test]
fn a_scenario_for_a_page_asks_for_one() {
    let project = Project::new().file("a.aui", "scenario 'a' {\nuser reloads\n}");
    let output = project.run("check a.aui").exits(2);
    output.says("Add `--target page:URL`");
}

#[test]
fn a_slip_in_the_name_of_a_part_gets_a_suggestion() {
    let project = lacking("'hydraton'");
    let output = project.run("check a.json").exits(2);
    output.says("Did you mean `hydration`?");

    let spec = "needs teamworkbench\nneeds 'mcp'\nneeds\nalways {\n  needs mcp\n  expect true\n}";
    let project = Project::new().file("a.aui", spec);
    insta::assert_snapshot!(project.run("compile a.aui").exits(2).stdout);
}

#[test]
fn needs_is_allowed_as_an_object_key() {
    let spec = "expect [{needs: 'a'}].any(
needs
== 'a' and (
needs in ['a']) and (
needs exists))
expect {
needs: 1}.needs == 1";
    lacking("").file("a.aui", spec).run("check a.aui").exits(0);
}

#[test]
fn without_the_users_message_the_others_are_still_compared() {
    let drops_it = r#"s/"messages": \[ { [^}]*"role": "user"[^}]*},\{0,1\}/"messages": [/"#;
    let rules = |project: Project| {
        let output = project.run("check a.json --compare --format json");
        output.found("error", "message")
    };
    assert_eq!(rules(lacking("").file("state.sed", drops_it)).len(), 2);

    let project = || lacking("'userMessage'");
    assert_eq!(rules(project().file("state.sed", drops_it)), [""; 0]);
    let garbles = format!(r#"{drops_it}; s/"text": "At nine."/"text": "At ten."/"#);
    assert_eq!(
        rules(project().file("state.sed", garbles)),
        [r#"after "e2": `messages[0].text` is "At ten.", but the reference has "At nine.""#]
    );
    let drops_all = r#"s/"messages":/"messages": [], "hidden":/"#;
    let found = rules(project().file("state.sed", drops_all));
    assert!(found[0].contains("messagePartCount"), "{found:?}");
}

#[test]
fn without_hydration_the_events_that_arrived_are_still_compared() {
    let forgetful = |lacks| {
        let project = Project::standard();
        lacking(lacks)
            .file("a.json", project.read("fixtures/hydration.json"))
            .file("b.json", project.read("fixtures/stream-repair.json"))
            .file("input.sed", r#"s/,"[a-z]*ReadModel":.*/}/"#)
            .file("state.sed", r#"s/"hydration":/"own":/"#)
    };
    let command = "check a.json b.json --compare --format short";
    let output = forgetful("").run(command).exits(1);
    output.says("[invalid_state]").says("[reference_differs]");
    forgetful("'hydration'").run(command).exits(0);

    let project = forgetful("'hydration'").file("state.sed", r#"s/"text": " on/"text": " in/"#);
    let output = project.run(command).exits(1);
    output.says(r#"after "answer-3": `messages[0].text` is " in Mondays."#);
}

#[test]
fn a_lacking_field_that_breaks_a_law_hides_no_other() {
    let fed_with = |edits: &str| {
        let settings = "target = 'a'\n[targets.a]\nexec = 'sh target.sh'\nlacks = ['toolCalls']";
        let fed = format!("fed_state=$(sed '{edits}' state.json)");
        crate::scripted::target()
            .file("auic.toml", settings)
            .edit("target.sh", "fed_state=$state", &fed)
            .run("check a.jsonl --format short")
    };
    let in_calls = r#"s/"byFamily":{}/"byFamily":{"web":1}/"#;
    fed_with(in_calls).exits(0);
    fed_with(&format!(
        r#"{in_calls}; s/"ephemeralUi":{{}}/"ephemeralUi":{{"a":1}}/"#
    ))
    .exits(1)
    .says("`ephemeralUi.a`");
}

/// A spec beside `_shared.aui`, which needs nothing, and `_mcp.aui`, which fails.
fn using(spec: &str) -> Project {
    lacking("'mcp'")
        .file("_shared.aui", "case 'shared' { expect true }")
        .file(
            "_mcp.aui",
            "expect false\nneeds mcp\ncase 'servers' { expect false }",
        )
        .file("a.aui", spec)
}

#[test]
fn a_spec_whose_own_assertions_are_skipped_does_not_pass_by_a_shared_one() {
    let verdict = |own: &str| {
        let project = using(&format!("use '_shared.aui'\n{own}"));
        let report = &project.run("check a.aui --format json").json()[0];
        (report["passed"] == true, report["skipped"] == true)
    };
    let skipped = "case 'own' { needs mcp\nexpect true }";
    assert_eq!(verdict(skipped), (false, true));
    assert_eq!(verdict(&format!("{skipped}\nexpect true")), (true, false));
    assert_eq!(verdict("use '_mcp.aui'"), (true, false));
}

#[test]
fn a_spec_that_rejects_a_gap_is_skipped_with_its_cases() {
    let project =
        using("use '_shared.aui'\nreject sequence_gap\ncase 'own' { needs mcp\nexpect true }");
    let project = project.file(
        "a.json",
        crate::harness::read("fixtures/stream-repair.json"),
    );
    let report = &project.run("check a.aui --format json").json()[0];
    assert_eq!(report["passed"], false);
    assert_eq!(report["skipped"], true, "{report:#}");
}

#[test]
fn what_a_used_file_needs_holds_for_that_file_alone() {
    using("use '_mcp.aui'\nexpect false")
        .run("check a.aui")
        .exits(1);
    using("use '_mcp.aui'").run("check a.aui").exits(2);

    let project = using("use '_mcp.aui'\nexpect true");
    let output = project.run("check a.aui").exits(0);
    output
        .says("the file `_mcp.aui` needs `mcp`")
        .says("1 passed, 0 failed, 1 case skipped, 1 used file skipped");
    let tests = project.run("check a.aui --format junit").stdout;
    assert_eq!(tests.matches("<skipped ").count(), 1);

    let in_a_case = using("case 'own' { use '_mcp.aui'\nexpect false }");
    let in_a_case = in_a_case.file("_mcp.aui", "needs mcp\nexpect true");
    in_a_case.run("check a.aui").exits(1);
}
