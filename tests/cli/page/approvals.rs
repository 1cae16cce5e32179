//! Several approvals in one response.

use serde_json::json;

use super::Chat;

/// A page that sends once both calls are answered. `sent` is the decision that it gives for each press.
fn asked_twice(outcomes: [&str; 2], sent: &str) -> Chat {
    let (start, finish) = (json!({"type": "start"}), json!({"type": "finish"}));
    let mut chunks = vec![start.clone()];
    for call in ["a", "b"] {
        chunks.push(json!({"type": "tool-input-available", "toolCallId": call, "toolName": format!("pay_{call}"), "input": {}}));
        chunks.push(json!({"type": "tool-approval-request", "toolCallId": call, "approvalId": format!("q{call}")}));
    }
    chunks.extend([finish.clone(), start]);
    for (call, outcome) in ["a", "b"].into_iter().zip(outcomes) {
        let mut chunk = json!({"type": format!("tool-output-{outcome}"), "toolCallId": call});
        if outcome == "available" {
            chunk["output"] = json!("Zpaid");
        }
        chunks.push(chunk);
    }
    chunks.push(finish);
    let lines: Vec<_> = chunks.iter().map(ToString::to_string).collect();
    let when_all_are_answered = format!(
        "approved: {sent} }} }});
        draw();
        if (messages.at(-1).parts.some((it) => it.state === 'approval-requested')) return;"
    );
    Chat::new().file("two.jsonl", &lines.join("\n")).edit(
        "chat.js",
        "approved } });",
        &when_all_are_answered,
    )
}

#[test]
#[ignore = "needs Chromium"]
fn each_press_counts() {
    let mixed = ["available", "denied"];
    asked_twice(mixed, "approved")
        .run("check two.jsonl")
        .exits(0);
    for (outcomes, sent) in [
        (mixed, "approved || part === messages[1].parts[1]"),
        (
            ["denied", "denied"],
            "approved || part === messages[1].parts[0]",
        ),
    ] {
        asked_twice(outcomes, sent)
            .run("check two.jsonl")
            .exits(1)
            .says(r#"pressing "Reject" tells the agent that the call is approved"#);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn two_decisions_must_not_be_swapped() {
    asked_twice(["available", "denied"], "!approved")
        .run("check two.jsonl")
        .exits(1)
        .says(r#"pressing "Approve" beside "pay_a" tells the agent that the call is refused"#);
}
