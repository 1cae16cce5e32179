//! The real clients of both protocols, talking to `auic serve`.

use std::process::Command;

use serde_json::{Value, json};

use super::Server;
use crate::harness::{Project, files, root};

/// Major 5 of the AI SDK has no approvals.
const WITH_APPROVALS: [&str; 4] = ["ag-ui", "ai6", "ai7", "ai7-last-message"];

/// What each client ends with after two prompts.
fn talk(server: &Server, decision: &str, clients: &[&str]) -> Value {
    let mut node = Command::new("node");
    node.arg(root().join("tests/node/served.js"))
        .args([&server.url, decision]);
    let output = node.args(clients).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The files of each valid conversation among the standard fixtures.
fn conversations() -> Vec<String> {
    let mut conversations: Vec<String> = Vec::new();
    for path in files("fixtures") {
        let name = path.strip_prefix(root()).unwrap().display().to_string();
        match conversations.last_mut() {
            Some(first_part) if name.ends_with("-2.sse") => *first_part += &format!(" {name}"),
            _ => conversations.push(name),
        }
    }
    conversations.retain(|files| !files.contains("/reject-"));
    conversations
}

#[test]
#[ignore = "needs Node and `npm ci` in tests/node"]
fn every_client_ends_each_fixture_with_the_same_words_and_calls() {
    let mut project = Project::standard();
    for path in files("fixtures/page") {
        project = project.file(
            path.strip_prefix(root()).unwrap(),
            std::fs::read(&path).unwrap(),
        );
    }
    let conversations = conversations();
    assert!(conversations.len() > 20);
    for files in conversations {
        let server = Server::start(&project, &files);
        let mut clients = WITH_APPROVALS.to_vec();
        let first = server.post("/", &super::chat());
        if !first.contains("tool-approval-request") {
            clients.push("ai5");
        }
        let endings = talk(&server, "approve", &clients);
        let gist = |client: &str| {
            let ending = &endings[client];
            let texts = ending["texts"].as_array().unwrap().iter();
            let text: String = texts.filter_map(Value::as_str).collect();
            (text, &ending["calls"], &ending["errors"])
        };
        assert!(gist("ag-ui").0.starts_with("First prompt"), "{files}");
        for client in clients {
            assert_eq!(gist(client), gist("ag-ui"), "{client} on {files}");
        }
        // If a stream just stops after a tool's result, a chat rightly asks for the rest.
        let has_asked_again = server.stop().contains("an empty response");
        assert!(!has_asked_again || !first.contains("[DONE]"), "{files}");
    }
}

#[test]
#[ignore = "needs Node and `npm ci` in tests/node"]
fn the_decision_of_every_client_is_understood() {
    let project = Project::standard();
    for (protocol, call, text) in [
        ("ag-ui", "pay_fare completed", "Paid. 一路顺风！"),
        ("ai-sdk", "pay_fare failed", "Nothing was paid."),
    ] {
        for decision in ["approve", "reject"] {
            let files =
                format!("fixtures/{protocol}-approval-1.sse fixtures/{protocol}-approval-2.sse");
            let server = Server::start(&project, &files);
            let endings = talk(&server, decision, &WITH_APPROVALS);
            let expected = json!({
                "texts": ["First prompt", text, "Second prompt", text],
                "calls": [call, call],
                "errors": [],
                "requests": 4,
            });
            for client in WITH_APPROVALS {
                assert_eq!(endings[client], expected, "{client} on {files}");
            }
            let understood = server
                .stop()
                .matches(&format!("the page answered {decision}"))
                .count();
            assert_eq!(understood, 2 * WITH_APPROVALS.len());
        }
    }
}
