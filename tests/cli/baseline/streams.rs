//! Known faults of the stream itself.

use crate::harness::{Output, Project, stream};

const CHECK: &str = "check a.jsonl --baseline known.json";
const KEY: &str = "sk-q7Zr2LmX9vB4nT6yK1pW8dF3hJ5s";

/// The baseline of a stream, and the check of another against it.
fn after_a_change(known: &str, now: &str) -> (String, Output) {
    let project = Project::new().file("a.jsonl", known);
    project.run(&format!("{CHECK} --update-baseline")).exits(0);
    project.run(CHECK).exits(0);
    let project = project.file("a.jsonl", now);
    (project.read("known.json"), project.run(CHECK))
}

fn saying(text: &str) -> String {
    stream(&[format!(r#"run.status "detail": "{text}""#)])
}

#[test]
fn an_example_cannot_become_a_real_secret() {
    let example = "postgres://user:changeit@example.com/db";
    let other_key = KEY.replace("J5s", "J5t");
    for (known, now) in [
        (example, KEY),
        (example, "postgres://admin:Summer2026@db.internal/orders"),
        (example, &example.replace("changeit", &KEY[3..])),
        (example, &format!("{example} {KEY}")),
        (KEY, &other_key),
    ] {
        let (_, output) = after_a_change(&saying(known), &saying(now));
        let output = output.exits(1).says("secret_by_shape");
        assert!(!output.all().contains(&KEY[3..11]));
    }
}

#[test]
fn the_file_does_not_depend_on_a_secret_that_could_be_guessed() {
    let baseline_with = |password: &str| {
        let event = format!(
            r#"run.status "detail": "pg://me:{password}@db {}", "payload": {{"password": "{password}"}}"#,
            "x".repeat(200)
        );
        let spec = "fixture 'a.jsonl'\nexpect events[0].payload.password == ''\nalways { expect timeline[0].detail == '' }";
        let project = Project::new()
            .file("a.jsonl", stream(&[event]))
            .file("a.aui", spec);
        let output = project.run("check a.aui --baseline known.json --update-baseline");
        output.exits(0).says("3 known failures");
        project.read("known.json")
    };
    assert_eq!(
        baseline_with("swordfish1"),
        baseline_with("Winter-2026-again")
    );
}

#[test]
fn the_file_holds_no_url_and_no_key() {
    let text = format!("https://me:changeit@example.com/x {KEY}");
    let (file, _) = after_a_change(&saying(&text), &saying(&text));
    for part in ["://", "example.com", "changeit", &KEY[3..11]] {
        assert!(!file.contains(part), "{file}");
    }
}

#[test]
fn a_large_payload_may_shrink_but_not_grow() {
    let carrying = |length| {
        let text = "x".repeat(length);
        stream(&[format!(r#"run.status "payload": {{"text": "{text}"}}"#)])
    };
    let (_, smaller) = after_a_change(&carrying(40_000), &carrying(35_000));
    smaller.exits(0).says("has shrunk: payload_too_large");
    let (_, larger) = after_a_change(&carrying(40_000), &carrying(400_000));
    larger.exits(1).says("It was: 40011");
}

#[test]
fn a_wrong_field_is_known_by_its_name_and_value() {
    let sound = saying("hi");
    let without =
        |text: &str, key: &str| text.replace(&format!("\"{key}\""), &format!("\"x{key}x\""));
    let no_title = without(&sound, "title");
    let no_kind = without(&sound, "kind");
    let detail = |value| sound.replace("\"hi\"", value);
    for (known, now, status) in [
        (&no_title, &no_kind, 1),
        (&without(&no_title, "kind"), &no_kind, 0),
        (&detail("1"), &detail("true"), 1),
        (&without(&detail("1"), "title"), &detail("1"), 0),
    ] {
        after_a_change(known, now).1.exits(status);
    }

    let start = |members| format!(r#"{{"type": "RUN_STARTED", {members}}}"#);
    let (_, output) = after_a_change(&start(r#""runId": "r""#), &start(r#""threadId": "t""#));
    output.exits(1);
}
