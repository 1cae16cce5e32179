//! Known failures: a baseline hides no new fault, and a correct fix leaves the run green.

mod first_version;
mod streams;
pub(crate) mod wording;

use crate::harness::{Project, failed_tool, stream};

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
        .says("what is found has changed.")
        .says("It was: 3");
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
        .run("check --every-failure")
        .exits(0)
        .says("2 failures of `../specs/a.aui`, which is gone");
    let in_one_line = project
        .run("check")
        .says("2 known failures are gone or have shrunk")
        .says(", 1 warning");
    assert!(!in_one_line.stdout.contains("baseline_entry_gone"));
}

/// One `run.status` event for each letter: `b` is blocked, `f` failed, and `r` running.
fn statuses(letters: &str) -> String {
    let event = |letter| {
        let status = match letter {
            'b' => "blocked",
            'f' => "failed",
            _ => "running",
        };
        format!(r#"run.status "status": "{status}""#)
    };
    stream(&letters.chars().map(event).collect::<Vec<_>>())
}

/// A project whose baseline knows how the assertion fails on these statuses.
fn knowing(assertion: &str, letters: &str) -> Project {
    let project = failing()
        .file("specs/a.aui", assertion)
        .file("fixtures/a.json", statuses(letters));
    project.run("check --update-baseline").exits(0);
    project.run("check --deny-warnings").exits(0);
    project
}

#[test]
fn a_failure_may_shrink_but_not_move_or_change() {
    for assertion in [
        "expect timeline[0].status == 'running' and timeline[1].status == 'running' and timeline[2].status == 'running'",
        "expect timeline.all(status == 'running')",
        "always { expect events[-1].status == 'running' }",
    ] {
        for (letters, status) in [("rbr", 0), ("brr", 0), ("rbb", 1), ("rfr", 1)] {
            let project = knowing(assertion, "bbr").file("fixtures/a.json", statuses(letters));
            let output = project.run("check").exits(status);
            output.says(["baseline_entry_gone", "The baseline has this failure"][status as usize]);
        }
    }
}

#[test]
fn a_number_may_come_nearer() {
    for (letters, status) in [("rrrr", 0), ("rr", 1), ("rrrrrr", 1)] {
        let project = knowing("expect timeline.len == 5", "rrr");
        let project = project.file("fixtures/a.json", statuses(letters));
        project.run("check").exits(status);
    }
}

/// A stream with a whole message for each text.
fn messages(texts: &[&str]) -> String {
    let mut events = vec!["run.status".to_owned()];
    for (number, text) in texts.iter().enumerate() {
        events.push(format!(
            r#"model.completed "payload": {{"messageId": "m{number}"}}, "detail": "{text}""#
        ));
    }
    stream(&events)
}

#[test]
fn a_text_that_comes_nearer_is_another_wrong_text() {
    let known = "I have not paid it yet, sorry";
    let project = failing()
        .file("specs/a.aui", "expect messages[0].text == 'I paid it'")
        .file("fixtures/a.json", messages(&[known]));
    project.run("check --update-baseline").exits(0);
    project.run("check --deny-warnings").exits(0);
    let project = project.file("fixtures/a.json", messages(&["I have paid it"]));
    project.run("check").exits(1).says("has changed");
    let project = project.file("fixtures/a.json", messages(&["I paid it"]));
    project.run("check").exits(0).says("no longer occurs");
}

#[test]
fn hundreds_of_failures_may_shrink_and_still_hide_no_later_one() {
    let many = "b".repeat(300);
    let few = "r".repeat(250) + &"b".repeat(50);
    for assertion in [
        "expect timeline.all(status == 'running')",
        "always { expect events[-1].status == 'running' }",
    ] {
        let project = knowing(assertion, &format!("{many}rr"));
        assert!(project.read("known/auic.json").len() < 500);
        let project = project.file("fixtures/a.json", statuses(&format!("{few}rr")));
        project.run("check").exits(0).says(" shrunk");
        let project = project.file("fixtures/a.json", statuses(&format!("{many}rb")));
        project.run("check").exits(1);
    }
}

/// A fixture with the id `same`.
fn twin(letters: &str) -> String {
    let events = statuses(letters).trim().replace('\n', ",");
    format!(r#"{{"id": "same", "events": [{events}]}}"#)
}

/// One spec on two fixtures with one id. The first fails, and the second as these statuses have it.
fn twins(letters: &str) -> Project {
    let spec = "fixture each '../fixtures/*.json'\nexpect timeline[0].status == 'running'";
    failing()
        .file("specs/a.aui", spec)
        .file("fixtures/a.json", twin("b"))
        .file("fixtures/b.json", twin(letters))
}

#[test]
fn two_fixtures_with_one_id_do_not_share_their_entries() {
    let project = twins("r");
    project.run("check --update-baseline").exits(0);
    project.run("check --deny-warnings").exits(0);
    let project = project.file("fixtures/b.json", twin("b"));
    project.run("check").exits(1).says("1 passed, 1 failed");
}

#[test]
fn the_entries_of_a_deleted_or_dropped_fixture_go() {
    let deleted = twins("b");
    deleted.run("check --update-baseline").exits(0);
    std::fs::remove_file(deleted.path("fixtures/b.json")).unwrap();
    let dropped = twins("b");
    dropped.run("check --update-baseline").exits(0);
    let dropped = dropped.edit("specs/a.aui", "*.json", "a*.json");

    for (project, warning) in [(deleted, "which is gone"), (dropped, "no longer names")] {
        project.run("check").exits(0).says(warning);
        let output = project.run("check --update-baseline").exits(0);
        output.says("1 known failure\n");
        project.run("check --deny-warnings").exits(0);
    }
}

#[test]
fn shards_that_update_at_once_lose_nothing() {
    const SHARDS: usize = 12;
    let mut project = twins("b");
    for number in 2..SHARDS {
        project = project.file(format!("fixtures/{number}.json"), twin("b"));
    }
    std::thread::scope(|scope| {
        for shard in 1..=SHARDS {
            let command = format!("check --update-baseline --shard {shard}/{SHARDS}");
            let project = &project;
            scope.spawn(move || project.run(&command).exits(0));
        }
    });
    let of_shards = project.read("known/auic.json");
    assert_eq!(std::fs::read_dir(project.path("known")).unwrap().count(), 1);
    project.run("check --update-baseline").exits(0);
    assert_eq!(project.read("known/auic.json"), of_shards);
}

#[test]
fn a_later_version_asks_for_an_upgrade() {
    let project = failing().file("known/auic.json", r#"{"version": 3}"#);
    let output = project.run("check").exits(2);
    output.says("it has version 3").says("Upgrade auic.");
}

#[test]
fn a_fixture_that_a_known_failure_stops_is_skipped() {
    let project = failing().file(
        "fixtures/a.json",
        stream(&["turn.started", r#"tool.result "toolCallId": "c""#]),
    );
    project.run("check --update-baseline").exits(0);
    project
        .run("check")
        .exits(0)
        .says("0 passed, 0 failed, 1 skipped");
    assert_eq!(
        project.run("check --format json").json()[0]["passed"],
        false
    );
    project.run("check --format junit").says("<skipped");
}

#[test]
fn a_list_that_still_fails_is_not_mended_by_losing_items() {
    for spec in [
        "expect messages.any(text == 'a')",
        "expect messages.any(it contains {text: 'a'})",
        "expect timeline.len > 0 and messages.map(text) contains 'a'",
    ] {
        let project = failing().file("specs/a.aui", spec);
        let mut project = project.file("fixtures/a.json", messages(&["b", "c"]));
        project.run("check --update-baseline").exits(0);
        for (texts, status) in [(&["b", "c"][..], 0), (&[], 1), (&["b"], 1), (&["a"], 0)] {
            project = project.file("fixtures/a.json", messages(texts));
            let output = project.run("check").exits(status);
            assert_eq!(output.all().contains("no longer occurs"), texts == ["a"]);
        }
    }
}

#[test]
fn a_stored_list_of_objects_without_its_length_is_still_known() {
    let project = failing().file(
        "specs/a.aui",
        "expect messages.any(it contains {text: 'a'})",
    );
    let project = project.file("fixtures/a.json", messages(&["b", "c"]));
    project.run("check --update-baseline").exits(0);
    let project = project.edit("known/auic.json", r#""found":2"#, r#""found":"[…]""#);
    project.run("check --deny-warnings").exits(0);
}
