//! What the request of a run adds, in a capture that has it.

use serde_json::{Value, json};

use super::{
    call, findings, message, message_with_call, patch, result, run, snapshot, successful_run, text,
};
use crate::streams::is_clean_and;

/// A request with these further members, and the run that answers it.
fn exchange(members: &Value, run: &Value, line_end: &str) -> Value {
    let mut request = json!({"threadId": "t", "runId": "r", "messages": [], "tools": [{"name": "pay", "description": ""}]});
    for (key, value) in members.as_object().unwrap() {
        request[key] = value.clone();
    }
    let frame = |event| format!("data: {event}{line_end}{line_end}");
    let body: Vec<_> = run.as_array().unwrap().iter().map(frame).collect();
    json!({
        "request": {"method": "POST", "url": "http://localhost/agent", "postData": {"text": request.to_string()}},
        "response": {"status": 200, "content": {"mimeType": "text/event-stream", "text": body.concat()}},
    })
}

fn har(exchanges: &[(Value, Value)]) -> Value {
    let entries = exchanges
        .iter()
        .map(|(members, run)| exchange(members, run, "\n"));
    json!({"log": {"entries": entries.collect::<Value>()}})
}

#[test]
fn the_request_gives_the_state_and_the_messages_but_takes_no_id() {
    let request = json!({"state": {"a": 1}, "messages": [message("u", "user", "Go")]});
    let answer = successful_run(&[patch("replace", "/a"), text("m", "Gone")]);
    is_clean_and(
        har(&[(request, answer)]),
        "ephemeralUi.shared == {a: {}} and messages.map(text) == ['Go', 'Gone'] and runtime.latestEventId == 'e4'",
    );
}

#[test]
fn a_patch_that_misses_the_state_of_its_request_fails() {
    let first = (json!({"state": {"a": 1}}), successful_run(&[]));
    let second = (
        json!({"state": {}}),
        successful_run(&[patch("replace", "/a")]),
    );
    assert_eq!(
        findings(&har(std::slice::from_ref(&second))),
        ["patch_failed"]
    );
    assert_eq!(findings(&har(&[first, second])), ["patch_failed"]);
}

#[test]
fn the_next_request_ends_a_call_of_the_browser() {
    let asking = (json!({}), successful_run(&[call("c")]));
    let result = json!({"role": "tool", "toolCallId": "c", "content": "paid"});
    let answered = json!({"messages": [message_with_call("c", "c"), result]});
    is_clean_and(
        har(&[asking.clone(), (answered, successful_run(&[]))]),
        "toolCalls.calls[0].outputPreview == 'paid' and runtime.status == 'completed'",
    );
    let unanswered = har(&[asking, (json!({}), successful_run(&[]))]);
    assert_eq!(findings(&unanswered), ["?agui_call_never_ends"]);
}

#[test]
fn a_call_of_a_tool_that_the_browser_lacks_never_ends() {
    let capture = har(&[(json!({"tools": []}), successful_run(&[call("c")]))]);
    assert_eq!(findings(&capture), ["?agui_call_never_ends"]);
}

#[test]
fn a_server_may_put_off_a_call_of_its_own() {
    let mut own = call("own");
    own["toolCallName"] = "search".into();
    let beside_the_browsers = (json!({}), successful_run(&[own.clone(), call("c")]));
    assert!(findings(&har(&[beside_the_browsers])).is_empty());
    let alone = (json!({}), successful_run(&[own]));
    let ended_later = (json!({}), successful_run(&[result("o", "own")]));
    assert!(findings(&har(&[alone, ended_later])).is_empty());
}

#[test]
fn the_request_answers_an_interrupt() {
    let outcome =
        json!({"type": "interrupt", "interrupts": [{"id": "i", "reason": "confirmation"}]});
    let asking = (json!({}), run(&[], outcome));
    let resume = json!({"resume": [{"interruptId": "i", "status": "resolved", "payload": {"approved": false}}]});
    is_clean_and(
        har(&[asking.clone(), (resume, successful_run(&[]))]),
        "events.where(eventClass == 'action.resolved').map(payload.decision) == ['reject']",
    );
    let unanswered = har(&[asking, (json!({}), successful_run(&[]))]);
    assert_eq!(findings(&unanswered), ["?agui_interrupt_unanswered"]);
}

#[test]
fn a_run_is_held_to_the_ids_and_the_order_of_its_request() {
    let elsewhere = har(&[(json!({"threadId": "other"}), successful_run(&[]))]);
    assert_eq!(findings(&elsewhere), ["?agui_id_changed"]);

    let (prompt, reply) = (
        message("u", "user", "Go"),
        message("m", "assistant", "Gone"),
    );
    let answer = successful_run(&[
        text("m", "Gone"),
        snapshot(&[prompt.clone(), reply.clone()]),
    ]);
    assert!(findings(&har(&[(json!({"messages": [prompt]}), answer.clone())])).is_empty());
    assert_eq!(
        findings(&har(&[(json!({}), answer)])),
        ["?agui_snapshot_moves"]
    );

    let again = (
        json!({"messages": [reply, prompt]}),
        successful_run(&[text("m", "Again")]),
    );
    assert_eq!(findings(&har(&[again])), ["?agui_id_reused"]);
}

#[test]
fn crlf_is_an_error_in_the_bytes_that_a_client_got() {
    let entry = exchange(&json!({}), &successful_run(&[]), "\r\n");
    assert_eq!(
        findings(&json!({"log": {"entries": [entry]}})),
        ["agui_crlf_framing"]
    );
}
