//! What the real `streamText` of each major sends to that major's chat.

use serde::Deserialize;

use super::{run_script, texts_of};
use crate::harness::Project;

/// What the chat shows at the end.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Conversation {
    name: String,
    major: u8,
    status: String,
    texts: Vec<String>,
    call_states: Vec<String>,
}

#[test]
#[ignore = "needs Node"]
fn ordinary_output_gives_no_warning_and_the_chats_state() {
    let project = Project::new();
    let conversations: Vec<Conversation> =
        serde_json::from_value(run_script("ai-sdk-servers.js", &project)).unwrap();
    assert!(conversations.len() > 80);
    for conversation in conversations {
        let Conversation { name, major, .. } = &conversation;
        for from in ["ai-sdk".into(), format!("ai-sdk@{major}")] {
            let command = format!("check {name}.sse {name}.har --format json --from {from}");
            let output = project.run(&command).exits(0);
            // Only the request shows that a new id answers a new prompt, and does not continue the open call.
            let is_in_doubt = name.ends_with("browser-then-question-with-ids");
            let expected = Vec::from_iter(is_in_doubt.then_some("aisdk_id_changed"));
            assert_eq!(output.found("warning", "rule"), expected, "{name}");
        }
        let state = project.run(&format!("replay {name}.har")).json();
        let calls = state["toolCalls"]["calls"].as_array().unwrap().iter();
        let ours: Vec<_> = calls.map(|call| &call["status"]).collect();
        let theirs: Vec<_> = conversation
            .call_states
            .iter()
            .map(|it| status_of(it))
            .collect();
        assert_eq!(ours, theirs, "{name}");
        assert_eq!(texts_of(&state), conversation.texts, "{name}");
        assert_eq!(state["runtime"]["status"], conversation.status, "{name}");
    }
}

fn status_of(call_state: &str) -> &'static str {
    match call_state {
        "output-available" => "completed",
        "output-error" => "failed",
        "output-denied" => "canceled",
        _ => "running",
    }
}
