//! `let`, `dom(…)`, named items, sums and numbers.

use crate::harness::{Output, Project, stream};

/// Checks a spec on a fixture of the standard suite.
pub(super) fn check(fixture: &str, spec: &str) -> Output {
    Project::standard()
        .file("a.aui", format!("fixture 'fixtures/{fixture}'\n{spec}"))
        .run("check a.aui --every-failure")
}

#[test]
fn each_form_passes() {
    let spec = r#"
let newest = toolCalls.calls[-1]
let cards = dom(".agent-tool-call")
let first = cards[0]
expect newest.status == "completed" and newest exists
after "disk" { expect newest.status == "running" }
expect dom(".agent-process-entry").map(attr("data-entry-status")) == timeline.map(status)
expect toolCalls.calls.all(call => cards.any(attr("data-tool-name") == call.toolName))
expect number(dom(".agent-tool-calls")[0].attr("data-failed-tool-count")) == cards.len - 3 + 1
expect first.attr("CLASS") exists and first.attr("title") absent and cards[9] absent
expect cards.where(it in dom(".completed")).len == 2 and first.position < cards[1].position
expect messages.all(state != "streaming" and state.len > 4 and state.timeline.len > 3)
expect messages.all(state["runtime"].status exists and state.events.len > 3)
dom ".agent-tool-call:nth-child(2 of .completed)" attr "data-tool-name" == "Bash"
"#;
    let output = check("parallel-tools.json", spec).exits(0);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn each_form_fails() {
    let spec = r#"
let answer = messages.where(role == "assistant")[-1]
let is_quiet = diagnostics.len == 0 and timeline.len > 0
expect answer.text == "Done."
expect is_quiet
expect dom(".agent-tool-call").map(attr("data-tool-status")) == ["completed", "completed", "completed"]
expect toolCalls.calls.map(toolName) == dom(".agent-tool-call").map(attr("data-tool-family"))
expect toolCalls.calls.all(call => dom(".agent-tool-call.completed").any(attr("data-tool-call-id") == call.id))
expect dom(".agent-tool-call.running")[0].text != ""
expect dom(".agent-tool-call")[0].attr("title") != ""
expect number(dom(".agent-tool-call")[0].attr("data-tool-status")) != 0
expect number(dom(".agent-tool-calls")[0].attr("data-tool-call-count")) == toolCalls.calls.len - 1
expect messages.all(state.timeline.len == 0)
"#;
    insta::assert_snapshot!(check("parallel-tools.json", spec).exits(1).stdout);
}

#[test]
fn each_form_has_mistakes_that_do_not_compile() {
    let spec = r#"
let timeline = 1
let event = 1
let status = runtime.status
let status = 2
let partial = {status: "failed"}
const a = 1
let b == 1
case "a" { let inner = 1 }
expect inner == 1
expect graph.all(status == status)
expect timeline[0] != partial
expect statsu == "x"
expect dom(".a") exists
expect dom(status).len == 1
expect dom("p >")[0].attr("a") == "b"
expect dom("p").attr("a") == "b"
expect dom("p")[0] == "b"
expect attr("a") == "b"
dom("p").len == 1
expect graph.all(node => title == "a")
expect graph.all(node => graph.any(node => true))
expect graph.all((node) => true)
expect graph.map(title).join(a => ",") == ""
expect runtime.status + 1 == 2
expect timeline.len * 2 == 2
expect events[0].payload.content-type == "a"
expect number(timeline) == len(timeline)
dom "p" attr "data-n" == timeline.len
expect timeline<3
"#;
    insta::assert_snapshot!(check("parallel-tools.json", spec).exits(2).all());
}

#[test]
fn a_value_that_a_field_never_has_is_a_warning() {
    let spec = r#"
let bad = ["failed", "crashed"]
expect runtime.status != "error"
expect graph.all(nodeType not in bad)
dom "[data-tool-status=error]" absent
expect dom(".agent-tool-call").all(attr("data-tool-status") != "done")
"#;
    insta::assert_snapshot!(check("parallel-tools.json", spec).exits(0).all());

    for near_miss in [
        "expect events.all(eventClass != 'my.event')",
        "dom '[data-event-class=mine], [data-tool-status^=err]' absent",
        "expect graph.map([status, title]) != [['failed', 'A title']]",
        "expect runtime.status not startsWith 'err'",
        "allow unknown_status\nexpect timeline.all(status != 'queued')",
        "needs page\ndom '[data-tool-status=error]' absent",
    ] {
        let project = Project::new().file("a.aui", near_miss);
        let output = project.run("compile a.aui").exits(0);
        assert_eq!(output.all().trim(), "1 spec compiled", "{near_miss}");
    }
}

#[test]
fn a_foreseen_status_is_excused_only_where_its_waiver_holds() {
    const ALLOW: &str = "allow unknown_status";
    const TEST: &str = "expect runtime.status != 'queued'";
    for (top, first, second, is_warned) in [
        ("", ALLOW, TEST, true),
        ("", "", &format!("{ALLOW}\n{TEST}"), false),
        (ALLOW, "", TEST, false),
        (TEST, ALLOW, "", false),
    ] {
        let scenario =
            |name, body| format!("scenario '{name}' {{\nagent ends\nexpect true\n{body}\n}}");
        let spec = [top.into(), scenario("a", first), scenario("b", second)].join("\n");
        let output = Project::new()
            .file("a.aui", &spec)
            .run("compile a.aui")
            .exits(0);
        assert_eq!(
            output.all().contains("impossible_value"),
            is_warned,
            "{spec}"
        );
    }
    let typo = format!("scenario 'a' {{\nagent ends\n{ALLOW}\ndom '[data-tool-staus]' absent\n}}");
    Project::new()
        .file("a.aui", typo)
        .run("compile a.aui")
        .says("probable_typo");
}

#[test]
fn a_name_reaches_into_a_used_file_and_out_of_it() {
    let project = Project::standard()
        .file("my/_names.aui", "let last = timeline[-1]")
        .file(
            "my/_ends.aui",
            "use '_names.aui'\nexpect last.status == ending",
        )
        .file(
            "my/a.aui",
            "fixture '../fixtures/tool-failure.json'\nuse '_names.aui'\n\
             case 'a' { let ending = 'failed'\nuse '_ends.aui' }\nexpect last.title exists",
        );
    project.run("compile my").exits(0);
    project.run("check my").exits(0);
    let project = project.edit("my/a.aui", "'failed'", "'running'");
    project.run("check my").exits(1).says("_ends.aui");
}

#[test]
fn names_cannot_double_a_statement_without_end() {
    for (step, lets) in [("[PREVIOUS, PREVIOUS]", 80), ("PREVIOUS", 900), ("1", 1100)] {
        let mut spec = "let a0 = 1\n".to_owned();
        for number in 1..=lets {
            let value = step.replace("PREVIOUS", &format!("a{}", number - 1));
            spec += &format!("let a{number} = {value}\n");
        }
        spec += &format!("expect a{lets} == 1");
        check("text-basic.json", &spec).exits(2).says("spec_limit");
    }
}

#[test]
fn a_long_integer_keeps_its_digits() {
    let events = stream(&[
        r#"run.status "payload": {"id": 1234567890123456789, "huge": 123456789012345678901234567890}"#,
        r#"state.delta "payload": {"target": "projection", "patch": [{"op": "add", "path": "/ephemeralUi/id", "value": -123456789012345678901234567891}]}"#,
    ]);
    let project = Project::new().file("a.json", events).file(
        "a.aui",
        "let sent = events[0].payload\nexpect sent.id == 1234567890123456789\n\
         expect sent.huge + ephemeralUi.id == -1",
    );
    project.run("check a.aui").exits(0);
    project
        .run("replay a.json")
        .says("1234567890123456789,")
        .says("123456789012345678901234567890")
        .says("-123456789012345678901234567891");
    project
        .edit("a.aui", "6789\n", "6700\n")
        .run("check a.aui")
        .exits(1)
        .says("to be 1234567890123456700, found 1234567890123456789");
}
