//! `--snapshots` and `--update-snapshots`.

use serde_json::json;

use super::with_editable_reference;
use crate::harness::{Output, Project, failed_tool, files, stream};

const CHECK: &str = "check --snapshots snaps --format short";
const UPDATE: &str = "check --snapshots snaps --update-snapshots";
const FILE: &str = "snaps/fixtures/a.json.snap";

fn answer() -> String {
    stream(&[
        r#"model.delta "payload": {"messageId": "m", "delta": "At"}"#,
        r#"model.delta "payload": {"messageId": "m", "delta": " nine."}"#,
    ])
}

/// One spec on the reference, with its snapshot.
fn recorded() -> Project {
    let project = Project::new()
        .file("specs/a.aui", "expect true")
        .file("fixtures/a.json", answer());
    project.run(UPDATE).exits(0).says("1 snapshot written");
    project
}

/// The same with a target of its own, which has a view and a field that the contract does not name.
fn recorded_on_target() -> Project {
    let project = with_editable_reference(recorded())
        .file("abilities.txt", r#""render""#)
        .file("state.sed", r#"s/^{/{"own": {"mood": "calm"},/"#);
    project.run(UPDATE).exits(0);
    project
}

fn names(project: &Project) -> Vec<String> {
    let folder = project.path("snaps");
    let name = |path: std::path::PathBuf| path.strip_prefix(&folder).unwrap().display().to_string();
    files(&folder).into_iter().map(name).collect()
}

#[track_caller]
fn assert_quiet(output: Output) {
    assert_eq!(output.exits(0).all(), "");
}

#[test]
fn a_step_holds_only_what_changed() {
    let project = recorded();
    let text = project.read(FILE);
    let (_, last_steps) = text.split_once("after \"e2\"").unwrap();
    assert!(
        last_steps.contains("\n  state.messages[0].text += \" nine.\"\n"),
        "{text}"
    );
    assert!(!last_steps.contains("state.messages[0].role"), "{text}");
    assert_quiet(project.run(CHECK));
    project.run(UPDATE).says("0 snapshots written, 1 unchanged");
}

#[test]
fn a_difference_names_its_event_its_place_and_both_values() {
    let project = recorded_on_target()
        .edit("state.sed", "calm", "wild")
        .file("view.sed", "s,nine.</p>,nine.</p><small>Running</small>,");
    insta::assert_snapshot!(project.run("check --snapshots snaps").exits(1).stdout);

    let project = project.file("view.sed", "s,<p>,<p lang='en'>,");
    let output = project.run(CHECK).exits(1);
    output.says(r#"> p` is "en", but the snapshot has nothing"#);

    let project = project.file("view.sed", "s,nine.</p>,ten.</p>,");
    let output = project.run(CHECK).exits(1);
    output
        .says("after \"e2\": the text of `")
        .says(r#"is "At ten.", but the snapshot has "At nine.""#);
}

#[test]
fn a_stream_with_other_events_differs() {
    let project = recorded().file("fixtures/a.json", answer().lines().next().unwrap());
    let output = project.run(CHECK).exits(1);
    output.says(r#"this run has the end of the stream where the snapshot has the event "e2""#);
}

#[test]
fn a_baseline_neither_hides_a_difference_nor_is_needed() {
    let project = recorded().file("specs/a.aui", "expect false");
    let project = project.edit(FILE, " nine.", " ten.");
    let with_baseline = format!("{CHECK} --baseline known.json");
    project
        .run(&format!("{with_baseline} --update-baseline"))
        .exits(1);
    assert!(!project.read("known.json").contains("snapshot"));
    project
        .run(&with_baseline)
        .exits(1)
        .says("[state_snapshot_differs]");

    project.run(UPDATE).exits(1).says("1 snapshot written");
    assert_quiet(project.run(&with_baseline));
}

#[test]
fn a_breakdown_that_only_a_snapshot_meets_is_reported() {
    let project = recorded_on_target().file("state.sed", r#"/nine/!s/.*/1, "error": "too early"/"#);
    project.run("check").exits(0);
    project
        .run(UPDATE)
        .exits(1)
        .says(r#"after "e1": asked to `replay`"#);
    assert!(
        project
            .read(FILE)
            .ends_with("\nstopped \"replay_failed\"\n")
    );
}

#[test]
fn each_conversation_has_one_file_whatever_its_id_and_its_specs() {
    let entry = |id: &str| {
        let run = json!({"threadId": id, "runId": "r", "type": "RUN_STARTED"});
        let end = json!({"threadId": id, "runId": "r", "type": "RUN_FINISHED"});
        let content = json!({"mimeType": "text/event-stream", "text": format!("data: {run}\n\ndata: {end}\n\n")});
        json!({"response": {"status": 200, "content": content}})
    };
    let har = |ids: &[&str]| {
        let entries: Vec<_> = ids.iter().map(|id| entry(id)).collect();
        json!({"log": {"entries": entries}})
    };
    let project = recorded()
        .file(
            "specs/again.aui",
            "fixture '../fixtures/a.json'\nexpect true",
        )
        .file("specs/other/a.aui", "expect true")
        .file("specs/other/a.json", failed_tool())
        .file("specs/chats.aui", "expect true")
        .file("fixtures/chats.har", har(&["x", "y", "z"]).to_string());
    project.run(&format!("{UPDATE} --jobs 4")).exits(0);
    assert_quiet(project.run(&format!("{CHECK} fixtures/chats.har#2")));

    let project = project.file("fixtures/chats.har", har(&["x", "y"]).to_string());
    project.run(UPDATE).exits(0).says("1 removed");
    let expected = [
        "fixtures/a.json.snap",
        "fixtures/chats.har#1.snap",
        "fixtures/chats.har#2.snap",
        "specs/other/a.json.snap",
    ];
    assert_eq!(names(&project), expected);
}

#[test]
fn only_a_snapshot_whose_fixture_is_gone_is_removed() {
    let project = recorded()
        .file("specs/b.aui", "expect true")
        .file("fixtures/b.json", failed_tool())
        .file("snaps/of-another-tool.snap", "---\n");
    for part in ["--filter b.aui", "--shard 2/2", "specs/b.aui"] {
        project
            .run(&format!("{UPDATE} {part}"))
            .exits(0)
            .says("0 removed");
    }
    for file in ["specs/a.aui", "fixtures/a.json"] {
        std::fs::remove_file(project.path(file)).unwrap();
    }
    project.run(CHECK).exits(0).says("a.json.snap` is gone");
    project.run(UPDATE).exits(0).says("1 removed");
    assert_eq!(
        names(&project),
        ["fixtures/b.json.snap", "of-another-tool.snap"]
    );
}

#[test]
fn line_endings_trailing_spaces_and_comments_are_no_difference() {
    let project = recorded();
    let text = format!("\u{feff}{}# reviewed\n", project.read(FILE)).replace('\n', " \r\n");
    assert_quiet(project.file(FILE, text).run(CHECK));
}

#[test]
fn a_damaged_file_is_refused_with_its_line_and_an_update_mends_it() {
    let mut messages = String::new();
    for (from, to) in [
        ("auic snapshot 1", "auic snapshot 2"),
        ("auic snapshot 1", ""),
        ("\nafter", "\n<<<<<<< HEAD\nafter"),
        ("state.actions =", "state.none.actions ="),
        ("\nend\n", ""),
    ] {
        let project = recorded().edit(FILE, from, to);
        messages += &project.run(CHECK).exits(2).stdout;
        project.run(UPDATE).exits(0).says("1 snapshot written");
    }
    let last_line = regex::Regex::new(r"line \d\d+").unwrap();
    insta::assert_snapshot!(last_line.replace(&messages, "line N"));
}

#[test]
fn no_secret_is_written() {
    let events = stream(&[
        r#"model.delta "payload": {"messageId": "m", "delta": "Use sk-walrus"}"#,
        r#"model.delta "payload": {"messageId": "m", "delta": "4471heron9902otter"}"#,
    ]);
    let project = recorded_on_target().file("fixtures/a.json", events).file(
        "state.sed",
        r#"s/^{/{"apiKey": "plover-5583-tern", "password": 73918264551,/"#,
    );
    project.run(UPDATE).exits(1).says("secret_leak_risk");
    let text = project.read(FILE);
    assert!(
        text.contains("state.apiKey") && text.contains("Use *"),
        "{text}"
    );
    for piece in ["walrus", "heron", "plover", "918264"] {
        assert!(!text.contains(piece), "{text}");
    }
}

#[test]
fn the_setting_starts_at_its_file_and_can_be_left_out() {
    let project = recorded().file("auic.toml", "snapshots = 'snaps'");
    let mut from_below = project.command(&["check", "--format", "short"]);
    from_below.current_dir(project.path("specs"));
    assert_quiet(Output::of(from_below, ""));

    let project = project.file("long.json", stream(&vec!["run.status"; 2001]));
    project.run("check long.json").exits(2).says("at most 2000");
    project.run("check long.json --no-snapshots").exits(0);
    let output = project.run_with(&["check", "-"], &answer()).exits(0);
    output.says("have no snapshots");
    let output = Project::new().run("check --update-snapshots").exits(2);
    output.says("needs `--snapshots DIR`");
}

#[test]
fn node_gets_one_time_zone_and_locale() {
    use std::os::unix::fs::PermissionsExt;

    let project = recorded().file("bin/node", "#!/bin/sh\necho \"in $TZ $LC_ALL\" >&2\n");
    std::fs::set_permissions(project.path("bin/node"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.command(&["check", "--snapshots", "snaps", "--target", "node:."]);
    command.env("PATH", project.path("bin"));
    command.envs([("TZ", "Asia/Shanghai"), ("LC_ALL", "de_DE.UTF-8")]);
    Output::of(command, "").exits(2).says("in UTC en_US.UTF-8");
}
