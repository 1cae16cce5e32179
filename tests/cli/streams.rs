//! What holds of both AG-UI and AI SDK streams.

use serde_json::{Value, json};

use crate::harness::{Project, read, root};

#[test]
fn one_lost_event_gives_at_most_one_error() {
    for file in ["ag-ui-approval-2.sse", "ag-ui-turn.sse", "ai-sdk-turn.sse"] {
        let text = read(&format!("fixtures/{file}"));
        let frames: Vec<_> = text.split_inclusive("\n\n").collect();
        for lost in 0..frames.len() {
            let rest = [&frames[..lost], &frames[lost + 1..]].concat().concat();
            let errors = Project::new()
                .run_with(&["check", "-", "--format", "json"], &rest)
                .found("error", "message");
            assert!(errors.len() <= 1, "{file} without frame {lost}: {errors:?}");
        }
    }
}

#[test]
fn a_stream_of_another_protocol_does_not_pass() {
    Project::standard()
        .run("check fixtures/ai-sdk-turn.sse --from ag-ui")
        .exits(1)
        .says("no AG-UI event");
}

#[track_caller]
pub(crate) fn is_clean_and(events: impl std::fmt::Display, condition: &str) {
    let project = Project::new()
        .file("a.json", events.to_string())
        .file("a.aui", format!("expect {condition}"));
    project.run("check a.aui --deny-warnings").exits(0);
}

#[test]
#[ignore = "needs Node"]
fn agrees_with_the_real_clients() {
    let project = Project::new();
    let clients = std::process::Command::new("node")
        .arg(root().join("tests/node/differential.js"))
        .current_dir(project.path(""))
        .output()
        .unwrap();
    let verdicts: serde_json::Map<_, _> =
        serde_json::from_slice(&clients.stdout).unwrap_or_else(|_| panic!("{clients:?}"));
    let files: Vec<_> = verdicts.keys().map(String::as_str).collect();
    let reports = project
        .run_with(&[&["check", "--format", "json"], &files[..]].concat(), "")
        .json();
    let (mut fatal, mut disagreements) = (0, Vec::new());
    for report in reports.as_array().unwrap() {
        let file = report["files"][0].as_str().unwrap();
        let theirs = &verdicts[file];
        fatal += usize::from(theirs["fatal"].is_string());
        let agrees = if file.contains("valid") {
            let state = project.run(&format!("replay {file}")).json();
            let said = state["messages"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|part| part["role"] == "assistant" && part["text"] != "");
            let calls = state["toolCalls"]["calls"]
                .as_array()
                .unwrap()
                .iter()
                .map(|call| json!([call["toolName"], call["status"]]));
            report["passed"] == true
                && *theirs
                    == json!({"texts": said.map(|part| &part["text"]).collect::<Vec<_>>(), "calls": calls.collect::<Vec<_>>()})
        } else {
            // We also refuse what the client lets pass but shows wrongly.
            let is_stricter = |it: &Value| {
                it["severity"] != "error"
                    || ["stream_cut_off", "patch_failed"]
                        .iter()
                        .any(|rule| it["rule"] == *rule)
            };
            if theirs["fatal"].is_string() {
                report["passed"] == false
            } else {
                report["diagnostics"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(is_stricter)
            }
        };
        disagreements.extend(
            (!agrees)
                .then(|| format!("{file}: {theirs} / {}", report["diagnostics"][0]["message"])),
        );
    }
    assert!(
        reports.as_array().unwrap().len() == 1800 && fatal > 400,
        "{fatal}"
    );
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
