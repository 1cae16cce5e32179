//! The HTML report, in real browsers.

use serde_json::{Value, json};

use crate::harness::{Project, stream, unpacked};

/// A call that starts first and fails last, with many others and their words in between.
fn long_stream(events: usize) -> String {
    let event = |number: usize| match (number % 100, number / 100) {
        _ if number == events - 1 => {
            r#"tool.failed "toolCallId": "c0", "turnId": "t0", "status": "failed""#.into()
        }
        (0, call) => format!(
            r#"tool.started "toolCallId": "c{call}", "turnId": "t{call}", "status": "running""#
        ),
        (_, turn) => format!(r#"model.delta "detail": "word{number} ", "turnId": "t{turn}""#),
    };
    stream(&(0..events).map(event).collect::<Vec<_>>())
}

/// An event with a secret is missed, and a repair brings it.
fn repaired_fixture() -> String {
    let missed = r#"run.status "title": "It was missed", "detail": "ghp_walrus4471walrus4471""#;
    let whole = stream(&["turn.started", missed, "run.status", "stream.repaired"]);
    let mut events: Vec<Value> = whole.lines().map(|it| it.parse().unwrap()).collect();
    let mut model = Project::new().run_with(&["replay", "-"], &whole).json()["readModel"].take();
    model["events"][1]["source"] = events.remove(1);
    model["visibleEvents"] = json!([]);
    let expected = json!({"status": "running"});
    json!({"id": "repaired", "events": events, "finalReadModel": model, "expected": expected})
        .to_string()
}

fn project_with_report() -> Project {
    let markup =
        r#"</script><img src=x onerror=\"document.title='owned'\"> sk-madeUp4471walrus99120"#;
    let hostile = stream(&[format!(
        r#"model.completed "id": "<i>", "title": "{markup}", "detail": "{markup}", "turnId": "{markup}""#
    )]);
    let twice = [
        r#"turn.started "id": "a""#,
        r#"run.status "id": "a", "title": "the second""#,
        "run.status",
    ];
    let project = Project::standard()
        .file("hostile.json", hostile)
        .file("long.json", long_stream(10_000))
        .file(
            "many.json",
            "{\"sequence\": 1, \"eventClass\": \"a\"}\n".repeat(30),
        )
        .file("slip.json", stream(&["turn.startd"]))
        .file("twice.json", stream(&twice))
        .file("repaired.json", repaired_fixture())
        .file("broken.json", "[")
        .edit(
            "fixtures/hitl-action.json",
            r#"["approve", "reject"]"#,
            r#"["approve"]"#,
        );
    let files = "hostile.json long.json many.json twice.json repaired.json broken.json slip.json";
    let files = [files; 6].join(" ");
    project
        .run(&format!("check specs {files} --report html=report.html"))
        .exits(1);
    project
}

#[test]
fn it_has_every_event_in_less_room_than_the_stream() {
    let events = long_stream(21_000);
    let project = Project::new().file("a.json", &events);
    let output = project.run("check a.json --format html").exits(0);
    assert!(output.stdout.len() < events.len());
    output.says("word20998");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn it_works_in_chromium() {
    let project = project_with_report();
    assert!(!unpacked(&project.read("report.html")).contains("walrus"));
    project.run_script("report/chromium.js", &["report.html", "reference"]);
}

#[test]
#[ignore = "needs Node and Firefox"]
fn links_reload_and_back_work_in_firefox() {
    let project = project_with_report();
    project.run_script("report/firefox.js", &["report.html"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn a_failure_deep_in_a_stream_shows_the_target_beside_the_reference() {
    let mut events = vec!["run.status"; 400];
    events[349] = r#"run.status "title": "Odd""#;
    let image = r#"_jsx("span", { dangerouslySetInnerHTML: { __html: "<img src=x onerror='parent.document.title=`owned`'>" } })"#;
    let packages = "node_modules/@limecloud";
    let project = crate::node::lime()
        .file("a.json", stream(&events))
        .edit(
            &format!("{packages}/agent-runtime-projection/dist/uiState.js"),
            "title: event.title,\n        detail: event.detail,\n        refs",
            "title: event.title.replace('Odd', 'Odd!'), detail: event.detail, refs",
        )
        .edit(
            &format!("{packages}/agent-runtime-ui/dist/processTimeline.js"),
            r#"_jsx("span", { "aria-hidden": "true" })"#,
            image,
        );
    project
        .run("check a.json --compare --report html=report.html")
        .exits(1);
    project.run_script("report/chromium.js", &["report.html", "target"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn a_failure_of_the_view_shows_both_views_and_a_repair_no_state_that_the_target_never_had() {
    let timeline = crate::node::path_of("ui/processTimeline.js");
    let project = crate::node::lime().file(
        "a.aui",
        "scenario 'a' { event run.status {title: 'Odd'}\nevent run.status\nexpect events.len > 0 }",
    );
    project
        .run("check specs/stream-repair.aui --report html=repair.html")
        .exits(1);
    project.run_script("report/chromium.js", &["repair.html", "repair"]);
    let project = project.edit(&timeline, "(entry) => entry.title", "() => ''");
    project.run("check a.aui --report html=view.html").exits(1);
    project.run_script("report/chromium.js", &["view.html", "view"]);
}
