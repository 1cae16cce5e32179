//! Projects with a target or a server that is played by a shell script, and in which nothing is wrong.

pub(crate) mod packages;

use serde_json::{Value, json};

use crate::harness::{Project, stream};

/// Records one turn from `server.sh`.
pub(crate) const RECORD: &str = "record --force --prompt Hi -o a.jsonl -- sh server.sh";

pub(crate) fn server() -> Project {
    Project::new().file("server.sh", include_str!("server.sh"))
}

/// A target for a turn with an artifact, whose view has two timeline entries and one button.
pub(crate) fn target() -> Project {
    let artifact = r#"artifact.changed "artifactId": "a1", "artifactRefs": ["a1"]"#;
    with_target(Project::new().file("a.jsonl", stream(&["turn.started", artifact])))
}

/// The script knows only the last state, so only with a single event is it right after every event.
pub(crate) fn target_for_one_event() -> Project {
    with_target(Project::new().file("a.jsonl", stream(&["turn.started"])))
}

/// A target for a recording, with a runtime client that hands on all that the server said.
pub(crate) fn target_with_client() -> Project {
    let project = server();
    project.run(RECORD).exits(0);
    let mut heard = Vec::new();
    let mut answers = Vec::new();
    for line in project.read("a.jsonl").lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        let message = &line["message"];
        if line["from"] != "server" {
            continue;
        }
        match message.get("result") {
            Some(result) => answers.push(json!({"result": result})),
            None => heard.push(message.clone()),
        }
    }
    // The client is asked to repeat only the last two requests: the read and the export.
    let members = format!(
        r#""dialect": "v2", "heard": {}, "answers": {}, "inventsEvidence": false"#,
        json!(heard),
        json!(answers[answers.len() - 2..])
    );
    with_target(project.file("client.txt", members))
}

/// Adds `target.sh`, with what the reference makes of `a.jsonl` as its answers.
fn with_target(project: Project) -> Project {
    let state = project.run("replay a.jsonl").exits(0).json();
    let html = project.run("replay a.jsonl --emit html").exits(0).stdout;
    project
        .file("auic.toml", "target = 'exec:sh target.sh'")
        .file("target.sh", include_str!("target.sh"))
        .file("state.json", state.to_string())
        .file("artifact.json", state["artifacts"][0].to_string())
        // With single quotes it can stand in a JSON string as it is.
        .file("view.html", html.replace('"', "'"))
}

/// The line of `relay.sh` that a test replaces.
pub(crate) const PLACE_OF_A_FAULT: &str = "# A fault goes here.";

/// A target that is right about any stream.
pub(crate) fn relay() -> Project {
    let settings = format!(
        "target = \"exec:sh relay.sh '{}'\"",
        env!("CARGO_BIN_EXE_auic")
    );
    Project::new()
        .file("relay.sh", include_str!("relay.sh"))
        .file("auic.toml", settings)
}
