//! AI SDK streams.

use serde_json::json;

use crate::{harness::Project, streams::is_clean_and};

#[test]
fn a_call_that_the_provider_runs_is_not_waited_for() {
    let start = json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "f", "providerExecuted": true});
    let input =
        json!({"type": "tool-input-available", "toolCallId": "c", "toolName": "f", "input": {}});
    let source = json!({"type": "source-url", "sourceId": "", "url": "https://a.example"});
    is_clean_and(
        json!([start, input, source, {"type": "finish"}]),
        "runtime.status == 'completed'",
    );
    let restarted = json!([start, {"type": "start"}, {"type": "finish"}]).to_string();
    Project::new()
        .run_with(&["check", "-"], &restarted)
        .says("aisdk_response_restarted");
}
