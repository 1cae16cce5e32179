//! What chunks do to the parts of a message.

use serde_json::{Value, json};

use super::{approval_request, finds, input, output, with};
use crate::{harness::Project, streams::is_clean_and};

fn refusal(approval: &str) -> Value {
    json!({"type": "tool-approval-response", "approvalId": approval, "approved": false})
}

#[test]
fn a_call_that_the_provider_runs_is_not_waited_for() {
    let start = json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "pay", "providerExecuted": true});
    let stream = json!([start, input("c"), {"type": "finish"}]).to_string();
    let state = Project::new().run_with(&["replay", "-"], &stream).json();
    assert_eq!(state["runtime"]["status"], "completed");
    finds(stream, &["warning aisdk_call_never_ends"]);
    finds(
        json!([start, {"type": "start"}, {"type": "finish"}]),
        &["warning aisdk_response_restarted"],
    );
}

#[test]
fn a_source_may_have_a_blank_id() {
    let source = json!({"type": "source-url", "sourceId": "", "url": "https://a.example"});
    is_clean_and(json!([source, {"type": "finish"}]), "evidence.len == 1");
}

#[test]
fn a_call_with_no_end_is_a_fault_unless_the_response_is_aborted() {
    let streaming = json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "pay"});
    let preliminary = with(output("c"), "preliminary", true);
    for mut chunks in [
        vec![streaming],
        vec![input("c"), preliminary],
        vec![input("c"), approval_request("c", "a"), refusal("a")],
    ] {
        chunks.push(json!({"type": "finish"}));
        finds(json!(chunks), &["warning aisdk_call_never_ends"]);
        *chunks.last_mut().unwrap() = json!({"type": "error", "errorText": "down"});
        finds(json!(chunks), &["warning aisdk_call_never_ends"]);
        *chunks.last_mut().unwrap() = json!({"type": "abort"});
        finds(json!(chunks), &[]);
    }
}

#[test]
fn the_provider_may_defer_its_output_while_the_browser_runs_a_tool() {
    let deferred = with(input("p"), "providerExecuted", true);
    let finish = json!({"type": "finish"});
    finds(
        json!([deferred, input("c"), finish, {"type": "start"}, output("p"), finish]),
        &[],
    );
    finds(
        json!([deferred, input("c"), finish, {"type": "start"}, finish]),
        &[r#"warning aisdk_call_never_ends: the call "p""#],
    );
}

#[test]
fn a_denied_call_has_only_the_reason_that_was_sent() {
    let denial = json!({"type": "tool-output-denied", "toolCallId": "c"});
    let denied = |answer| json!([input("c"), approval_request("c", "a"), answer, denial, {"type": "finish"}]);
    let explained = denied(with(refusal("a"), "reason", "Too dear"));
    is_clean_and(&explained, "toolCalls.calls[0].errorPreview == 'Too dear'");
    is_clean_and(&explained, "readModel.pendingActions.len == 0");
    let project = Project::new().file("a.json", denied(refusal("a")).to_string());
    let call = &project.run("replay a.json").json()["toolCalls"]["calls"][0];
    assert_eq!(
        (&call["status"], &call["errorPreview"]),
        (&json!("canceled"), &Value::Null)
    );
    project.run("replay a.json --emit events").says("reject");
}

#[test]
fn one_id_for_two_things_is_a_warning() {
    let text = json!({"type": "text-start", "id": "0"});
    let asked = |call| approval_request(call, "a");
    for mut chunks in [
        vec![input("c"), output("c"), input("c")],
        vec![with(input("c"), "dynamic", true), input("c")],
        vec![input("c"), asked("c"), input("d"), asked("d")],
    ] {
        chunks.push(json!({"type": "finish"}));
        finds(json!(chunks), &["warning aisdk_id_reused"]);
    }
    finds(
        json!([text, text, {"type": "abort"}]),
        &["warning aisdk_id_reused"],
    );
    finds(json!([input("c"), input("c"), {"type": "finish"}]), &[]);
    let denial = json!({"type": "tool-output-denied", "toolCallId": "c"});
    finds(
        json!([input("c"), asked("c"), denial, input("d"), asked("d"), {"type": "finish"}]),
        &[],
    );
}

#[test]
fn the_finish_reason_error_fails_a_turn_that_would_complete() {
    let finish = |reason| json!({"type": "finish", "finishReason": reason});
    let error = json!({"type": "error", "errorText": "down"});
    for (ending, condition) in [
        (vec![finish("error")], "runtime.status == 'failed'"),
        (vec![finish("length")], "runtime.status == 'completed'"),
        (
            vec![finish("error"), finish("stop")],
            "runtime.status == 'completed'",
        ),
        (
            vec![finish("error"), error],
            "events.where(eventClass == 'turn.failed')[0].detail == 'down'",
        ),
        (
            vec![input("d"), approval_request("d", "a"), finish("error")],
            "readModel.pendingActions.len == 1",
        ),
    ] {
        let chunks = [vec![input("c"), output("c")], ending].concat();
        is_clean_and(json!(chunks), condition);
    }
}

#[test]
fn a_reset_takes_back_the_parts_of_its_step_alone() {
    let note = |data| json!({"type": "data-note", "data": data});
    let stream = json!([
        input("kept"), output("kept"), note(1),
        {"type": "start-step"},
        {"type": "text-start", "id": "0"}, {"type": "text-delta", "id": "0", "delta": "Wrong"},
        input("c"), approval_request("c", "a"), note(2),
        {"type": "reset-step"},
        {"type": "finish"},
    ]);
    is_clean_and(
        &stream,
        "toolCalls.calls.len == 1 and ephemeralUi.shared.note == [1]",
    );
    is_clean_and(
        &stream,
        "runtime.status == 'completed' and readModel.pendingActions.len == 0",
    );
    is_clean_and(&stream, "messages.len == 1");
}

#[test]
fn a_steering_message_is_the_users() {
    let parts = json!([{"type": "text", "text": "By ferry"}]);
    is_clean_and(
        json!([{"type": "steering-message", "id": "s", "parts": parts}, {"type": "finish"}]),
        "messages[0] contains {role: 'user', text: 'By ferry'}",
    );
}

#[test]
fn an_output_needs_the_approval_that_was_asked_for() {
    let asked = approval_request("c", "a");
    let approval = with(refusal("a"), "approved", true);
    let denial = json!({"type": "tool-output-denied", "toolCallId": "c"});
    let step = json!({"type": "start-step"});
    let check = |between: &[&Value], expected: &[&str]| {
        let (input, output, finish) = (input("c"), output("c"), json!({"type": "finish"}));
        finds(
            json!([&[&input, &asked], between, &[&output, &finish]].concat()),
            expected,
        );
    };
    let error = ["error tool_succeeded_without_approval"];
    check(&[], &error);
    check(&[&with(output("c"), "preliminary", true)], &error);
    check(&[&input("c")], &error);
    check(&[&refusal("a")], &error);
    check(&[&refusal("a"), &approval], &error);
    check(&[&approval, &refusal("a")], &error);
    check(&[&denial], &error);

    check(&[&approval], &[]);
    check(&[&refusal("a"), &asked, &approval], &[]);
    check(&[&denial, &step, &input("c")], &[]);
    // The request that would show the answer is not there.
    check(
        &[&json!({"type": "finish"}), &json!({"type": "start"})],
        &[],
    );
}
