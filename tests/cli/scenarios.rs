//! Conversations that are written in the spec.

use std::fmt::Write;

use crate::harness::{Output, Project, read, standard_files, stream};

/// A step that works on any target.
struct Step {
    /// The steps up to and including it.
    steps: &'static str,
    holds: &'static str,
    does_not_hold: &'static str,
    /// Steps with a mistake in it.
    broken: &'static str,
}

const STEPS: [Step; 12] = [
    Step {
        steps: "user says 'Hi'",
        holds: "messages.map([role, text]) == [['user', 'Hi']]",
        does_not_hold: "messages[0].text == 'Ho'",
        broken: "user says ' '",
    },
    Step {
        steps: "agent says 'a', 'b'\nagent says 'c'",
        holds: "messages.map([text, state]) == [['abc', 'streaming']]",
        does_not_hold: "messages[0].state == 'final'",
        broken: "agent says 4",
    },
    Step {
        steps: "agent thinks 'a'\nagent says 'b'",
        holds: "messages.map(type) == ['reasoning', 'text']",
        does_not_hold: "messages[0].text == 'b'",
        broken: "agent thinks messages[0].text",
    },
    Step {
        steps: "agent calls 'find' {to: [1]}",
        holds: "toolCalls.calls.map([toolName, status]) == [['find', 'running']]",
        does_not_hold: "toolCalls.calls[0].status == 'completed'",
        broken: "agent calls find",
    },
    Step {
        steps: "agent asks 'pay'",
        holds: "runtime.status == 'waiting'",
        does_not_hold: "readModel.pendingActions.len == 0",
        broken: "agent asks ''",
    },
    Step {
        steps: "agent asks 'a'\nagent asks 'b'\nuser approves 'b'",
        holds: "readModel.pendingActions.map(title) == ['a']",
        does_not_hold: "runtime.status == 'running'",
        broken: "agent asks 'pay'\nuser approves 'pya'",
    },
    Step {
        steps: "agent asks 'pay'\nuser rejects",
        holds: "toolCalls.calls[0].status == 'canceled'",
        does_not_hold: "toolCalls.calls[0].status == 'completed'",
        broken: "agent calls 'pay'\nuser rejects",
    },
    Step {
        steps: "agent calls 'a'\nagent calls 'a'\ntool 'a' returns [4]",
        holds: "toolCalls.calls.map(status) == ['completed', 'running']",
        does_not_hold: "toolCalls.calls[0].status == 'running'",
        broken: "tool 'a' returns 4",
    },
    Step {
        steps: "agent calls 'a'\ntool 'a' fails 'Late'",
        holds: "toolCalls.calls[0].status == 'failed'",
        does_not_hold: "toolCalls.failedCallIds == []",
        broken: "agent calls 'a'\ntool 'a' fails {}",
    },
    Step {
        steps: "agent says 'a'\nagent ends",
        holds: "runtime.status == 'completed' and messages[0].state == 'final'",
        does_not_hold: "runtime.status == 'running'",
        broken: "agent ends\nagent ends",
    },
    Step {
        steps: "agent fails 'Busy'",
        holds: "runtime.status == 'failed'",
        does_not_hold: "diagnostics == []",
        broken: "agent fails",
    },
    Step {
        steps: "event artifact.changed {title: 'Map'}",
        holds: "artifacts[0].title == 'Map'",
        does_not_hold: "artifacts[0].title == 'Plan'",
        broken: "event model.detla {text: 'a', titel: 'b', status: 'faild', sequence: 'c'}",
    },
];

const BROKEN_ON_A_PAGE: [&str; 15] = [
    "user attaches",
    "user scrolls down",
    "agent ends\nuser interjects 'a'",
    "user composes ''",
    "connection breaks",
    "agent asks 'pay'\nconnection closes",
    "agent says 'a'\nserver answers 500",
    "agent ends\nuser stops",
    "user retries",
    "user says 'Hello'\nuser edits 'Helo' to 'Hi'",
    "user starts chat",
    "user reloads 'now'",
    "user clicks 'a[b'",
    "user types 4",
    "user presses 'Ctrl+Enter'",
];

/// One scenario for each body, named by its number.
pub(crate) fn spec_of(bodies: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut spec = String::new();
    for (number, body) in (1..).zip(bodies) {
        writeln!(spec, "scenario '{number}' {{\n{}\n}}", body.as_ref()).unwrap();
    }
    spec
}

fn run(spec: &str, arguments: &str) -> Output {
    Project::new().file("a.aui", spec).run(arguments)
}

#[test]
fn each_step_passes() {
    let spec = spec_of(STEPS.map(|it| format!("{}\nexpect {}", it.steps, it.holds)));
    insta::assert_snapshot!(run(&spec, "check a.aui").exits(0).stdout);
}

#[test]
fn each_step_fails() {
    let spec = spec_of(STEPS.map(|it| format!("{}\nexpect {}", it.steps, it.does_not_hold)));
    let output = run(&spec, "check a.aui --every-failure").exits(1);
    insta::assert_snapshot!(output.says("0 passed, 12 failed").stdout);
}

#[test]
fn each_step_has_a_mistake_that_does_not_compile() {
    let broken = STEPS.iter().map(|it| it.broken).chain(BROKEN_ON_A_PAGE);
    let mut messages = String::new();
    for steps in broken {
        let spec = spec_of([format!("{steps}\nexpect true")]);
        messages += &run(&spec, "compile a.aui").exits(2).all();
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn an_assertion_looks_where_it_stands_and_the_top_level_holds_in_each() {
    let looks =
        "expect messages == []\nagent says 'a'\nexpect messages[0].text == 'a'\nagent says 'b'";
    let spec = spec_of([looks, "agent says 'b'"]);
    run(
        &format!("{spec}expect messages[0].text endsWith 'b'"),
        "check a.aui",
    )
    .exits(0);
    let output = run(
        &format!("{spec}always {{ expect messages.all(text != 'a') }}"),
        "check a.aui --format json",
    )
    .exits(1);
    let reports = output.json();
    let verdicts = reports
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["fixtureId"].as_str(), it["passed"].as_bool()));
    assert_eq!(
        verdicts.collect::<Vec<_>>(),
        [(Some("1"), Some(false)), (Some("2"), Some(true))]
    );
}

#[test]
fn nothing_passes_by_accident() {
    for (spec, said) in [
        (
            "scenario 'a' {\nagent says 'a'\n}",
            "this scenario asserts nothing",
        ),
        (
            "scenario 'a' {\nalways { expect false }\n}",
            "this scenario asserts nothing",
        ),
        (
            "fixture 'a.json'\nscenario 'a' { expect true }",
            "scenarios or a `fixture`, not both",
        ),
        (
            "scenario 'a' { expect true }\nscenario 'a' { expect true }",
            "two scenarios are named",
        ),
        ("agent says 'a'\nexpect true", "directly in a `scenario`"),
        (
            "scenario 'a' { always { agent ends } }",
            "directly in a `scenario`",
        ),
        (
            "scenario 'a' {\nuser says 'a'\nplay status 500\n}",
            "server answers 500",
        ),
        (
            "props {state: 1}\nscenario 'a' { expect true }",
            "cannot give `state`",
        ),
        ("scenario 'a' {\nuser reloads\n}", "every spec was skipped"),
    ] {
        run(spec, "check a.aui").exits(2).says(said);
    }
    run(
        "scenario 'a' { expect runtime.status == 'running' }",
        "check a.aui",
    )
    .exits(1);
}

#[test]
fn a_fault_of_the_stream_points_at_its_step_and_can_be_foreseen() {
    let steps = "agent asks 'pay'\nuser rejects\ntool 'pay' returns 'paid'\nexpect true";
    run(&spec_of([steps]), "check a.aui --format short")
        .exits(1)
        .says("a.aui:4:1: error");
    let foreseen = format!("reject tool_succeeded_without_approval\n{steps}");
    run(&spec_of([foreseen.as_str(), steps]), "check a.aui")
        .exits(1)
        .says("1 passed, 1 failed");
}

#[test]
fn the_other_commands_take_one_by_its_name_or_number() {
    let spec = "scenario 'a #1' {\nagent says 'one'\nexpect false\n}\nscenario 'b' {\nuser says 'Hi'\nagent calls 'f'\nagent says 'two'\nexpect messages.all(text != 'two')\n}";
    let project = Project::new().file("a.aui", spec);
    project
        .run("replay a.aui")
        .exits(2)
        .says("`a.aui#2` is \"b\"");
    project
        .run("replay a.aui#c")
        .exits(2)
        .says("has no scenario \"c\"");
    let by_name = project.run_with(&["replay", "a.aui#a #1"], "").exits(0);
    assert_eq!(by_name.json()["messages"][0]["text"], "one");
    project
        .run("replay a.aui#2 --emit ai-sdk")
        .exits(0)
        .says(r#""delta":"two""#);
    project
        .run("check a.aui --list --filter #1")
        .exits(0)
        .says("a.aui  a #1\n");
    project.run("shrink a.aui#b -o small.json").exits(0);
    assert!(!project.read("small.json").contains("tool.started"));
    project.run("check small.aui").exits(1);
}

#[test]
fn a_baseline_and_a_snapshot_know_it_by_its_name() {
    let known = "scenario 'known' {\nagent says 'a'\nexpect messages == []\n}\n";
    let project = Project::new().file("a.aui", known);
    let check = "check a.aui --baseline b.json --snapshots shots";
    project
        .run(&format!("{check} --update-baseline --update-snapshots"))
        .exits(0);
    let project = project.file(
        "a.aui",
        format!("scenario 'first' {{ expect true }}\n{known}"),
    );
    project
        .run(&format!("{check} --filter known"))
        .exits(0)
        .says("1 passed, 0 failed\n");
    project
        .edit("a.aui", "'a'", "'b'")
        .run(&format!("{check} --filter known"))
        .exits(1)
        .says("snapshot");
}

#[test]
fn each_standard_fixture_can_be_written_as_a_scenario_that_passes() {
    let project = Project::standard();
    for path in standard_files("fixtures") {
        let name = path.file_name().unwrap().to_str().unwrap();
        let drafted = project
            .run(&format!("new --scenario fixtures/{name}"))
            .stdout;
        assert_eq!(drafted.is_empty(), name == "reject-schema.json", "{name}");
        if !drafted.is_empty() {
            let written = Project::new().file("a.aui", &drafted);
            written.run("fmt --check a.aui").exits(0);
            written.run("check a.aui").exits(0);
        }
    }
    let piped = project.run_with(
        &["new", "--scenario", "-"],
        &read("fixtures/two-messages.json"),
    );
    insta::assert_snapshot!(piped.exits(0).stdout);
}

#[test]
fn a_secret_does_not_get_into_a_scenario() {
    let key = "ghp_A1b2C3d4E5f6G7h8I9j0K1l2";
    let delta =
        |text: &str| format!(r#"model.delta "payload": {{"messageId": "m", "text": "{text}"}}"#);
    let artifact = format!(r#"artifact.changed "artifactId": "a", "title": "{key}""#);
    for events in [
        stream(&[&delta(&key[..12]), &delta(&key[12..])]),
        stream(&[&artifact]),
    ] {
        let drafted = Project::new().run_with(&["new", "--scenario", "-"], &events);
        assert!(
            drafted.stdout.starts_with("scenario") && !drafted.all().contains("E5f6"),
            "{drafted:?}"
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn props_reach_the_real_view() {
    let manual = read("docs/scenarios.md");
    let blocks = crate::harness::blocks(&manual);
    let (_, spec) = blocks
        .into_iter()
        .find(|it| it.0 == "aui packages")
        .unwrap();
    let without = "scenario 'other' { dom '.agent-ui-main' text not contains 'Nothing yet' }";
    let project = crate::node::lime().file("a.aui", format!("{spec}{without}"));
    project
        .run("check a.aui --filter a.aui --jobs 1")
        .exits(0)
        .says("2 passed");
    project
        .run("check a.aui --target reference")
        .exits(1)
        .says("takes no `props`");
}

#[test]
fn a_result_goes_to_the_approved_one_of_two_calls_of_a_tool() {
    let body = |answers: &str, statuses: &str| {
        format!(
            "agent asks 'a'\nagent asks 'a'\n{answers}\ntool 'a' returns 1\nagent ends\nexpect toolCalls.calls.map(status) == {statuses}"
        )
    };
    let spec = spec_of([
        body("user approves\nuser rejects", "['completed', 'canceled']"),
        body("user rejects\nuser approves", "['canceled', 'completed']"),
    ]);
    run(&spec, "check a.aui").exits(0);
}

#[test]
fn what_would_pass_without_looking_does_not_compile() {
    let items = "event run.status {payload: {items: [{status: 'bad'}]}}";
    for (body, message) in [
        (
            "agent says 'a'\nevent model.delta {id: 'step-1'}\nexpect messages[0].text == 'a'\nagent ends",
            "before the repeat",
        ),
        (
            "agent says 'a'\ncase 'x' { needs page\nexpect page.busy }\ncase 'x' { expect messages.len == 9 }",
            "two cases are named",
        ),
        (
            &format!(
                "let status = 'ok'\n{items}\nexpect events[0].payload.items.all(status == 'ok')"
            ),
            "two meanings",
        ),
        (
            "agent says 'a'\nexpect dom('p').distinct",
            ".map(text).distinct",
        ),
        (
            "agent calls 't'\nuser says 'b'\ntool 't' returns 1\nexpect events.len > 0",
            "is open here",
        ),
    ] {
        run(&spec_of([body]), "check a.aui").exits(2).says(message);
    }
    let wanted = format!(
        "let wanted = 'bad'\n{items}\nexpect events[0].payload.items.all(status == wanted)"
    );
    run(&spec_of([wanted]), "check a.aui").exits(0);
    let spec = format!("play bytes\n{}", spec_of(["play batched\nuser says 'a'"]));
    run(&spec, "compile a.aui").exits(2).says("contradicts");
}

#[test]
fn a_misspelt_key_is_found_in_an_object_and_in_a_trigger() {
    for assertion in [
        "expect not events.any(payload contains {toolname: 'rm'})",
        "after each (payload.toolname == 'rm' or eventClass == 'turn.started') { expect toolCalls.calls.len == 0 }",
    ] {
        let spec = spec_of([format!("agent calls 'rm'\n{assertion}")]);
        run(&spec, "check a.aui").exits(1).says("unknown_key");
    }
}

#[test]
fn a_step_ends_only_one_of_two_refused_calls() {
    let steps = "agent asks 't'\nagent asks 't'\nuser rejects\nuser rejects\ntool 't' fails 'no'";
    let spec = spec_of([format!(
        "{steps}\nexpect toolCalls.calls.map(status) == ['failed', 'canceled']"
    )]);
    run(&spec, "check a.aui").exits(0);
}

#[test]
fn the_need_of_a_used_file_holds_for_its_scenarios() {
    let shared = format!(
        "needs page\n{}",
        spec_of(["user says 'a'\nexpect page.busy"])
    );
    let spec = "use '_shared.aui'\nscenario 'own' { agent says 'a'\nexpect messages.len == 1 }";
    let project = Project::new()
        .file("_shared.aui", shared)
        .file("a.aui", spec);
    project.run("check a.aui").exits(0).says("1 skipped");
}

#[test]
fn deeply_nested_quantifiers_are_explained() {
    let condition = format!("{}it == 2{}", "[1].all(".repeat(28), ")".repeat(28));
    run(
        &spec_of([format!("agent says 'a'\nexpect {condition}")]),
        "check a.aui",
    )
    .exits(1);
}

#[test]
fn a_scenario_is_chosen_by_filter_and_shrunk_whatever_from_says() {
    let spec = spec_of([
        "user says 'a'\nagent says 'b'\nexpect messages.len == 2\nagent calls 't'\nexpect toolCalls.calls.len == 0",
    ]);
    let project = Project::new()
        .file("a.aui", spec)
        .file("auic.toml", "from = 'ag-ui'");
    project.run("check a.aui#1").exits(2).says("--filter");
    project
        .run("shrink a.aui#1 -o small.json")
        .says("Kept 1 of");
}
