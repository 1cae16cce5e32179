//! A response that continues a message, with and without its request.

use serde_json::{Value, json};

use super::{approval_request, finds, input, output, with};
use crate::{harness::Project, streams::is_clean_and};

/// A request's messages, and the chunks that answer it.
struct Exchange(Vec<Value>, Vec<Value>);

fn har(exchanges: &[Exchange]) -> Value {
    let entry = |Exchange(messages, chunks): &Exchange| {
        let request = json!({"id": "chat", "messages": messages}).to_string();
        let frames: String = chunks.iter().map(|it| format!("data: {it}\n\n")).collect();
        let text = frames + "data: [DONE]\n\n";
        json!({
            "request": {"method": "POST", "url": "http://localhost/chat", "postData": {"text": request}},
            "response": {"status": 200, "content": {"mimeType": "text/event-stream", "text": text}},
        })
    };
    json!({"log": {"entries": exchanges.iter().map(entry).collect::<Vec<_>>()}})
}

fn user(id: &str) -> Value {
    json!({"id": id, "role": "user", "parts": [{"type": "text", "text": "Pay."}]})
}

/// The message `m`, with the call `c` in this state.
fn assistant(state: &str, key: &str, value: Value) -> Value {
    let part = json!({"type": "tool-pay", "toolCallId": "c", "state": state, "input": {}});
    json!({"id": "m", "role": "assistant", "parts": [{"type": "step-start"}, with(part, key, value)]})
}

fn approved() -> Vec<Value> {
    let approval = json!({"id": "a", "approved": true});
    vec![
        user("u"),
        assistant("approval-responded", "approval", approval),
    ]
}

fn start(id: &str) -> Value {
    json!({"type": "start", "messageId": id})
}

fn asking() -> Exchange {
    Exchange(
        vec![user("u")],
        vec![start("m"), input("c"), approval_request("c", "a")],
    )
}

#[test]
fn the_request_gives_the_calls_of_a_continued_message() {
    let continuation = || Exchange(approved(), vec![start("m"), output("c")]);
    for capture in [har(&[continuation()]), har(&[asking(), continuation()])] {
        is_clean_and(
            &capture,
            "toolCalls.calls.len == 1 and runtime.status == 'completed'",
        );
        is_clean_and(
            &capture,
            "toolCalls.calls[0] contains {toolName: 'pay', status: 'completed'}",
        );
        Project::new()
            .run_with(&["replay", "-", "--emit", "events"], &capture.to_string())
            .says(r#""decision": "approve""#);
    }
    finds(
        har(&[Exchange(approved(), vec![start("m")])]),
        &["warning aisdk_call_never_ends"],
    );
}

#[test]
fn an_unknown_call_is_an_error_unless_an_unseen_request_may_have_it() {
    let finish = json!({"type": "finish"});
    finds(
        json!([start("m"), output("c"), finish]),
        &["warning aisdk_unknown_call"],
    );
    let error = ["error aisdk_unknown_call"];
    finds(
        har(&[Exchange(vec![user("u")], vec![start("m"), output("c")])]),
        &error,
    );
    finds(json!([output("c"), input("c"), finish]), &error);
    finds(
        json!([
            start("m"),
            input("c"),
            finish,
            start("m"),
            output("d"),
            finish
        ]),
        &error,
    );
}

#[test]
fn the_browsers_output_ends_its_call() {
    let answered = vec![
        user("u"),
        assistant("output-available", "output", json!("pier")),
    ];
    let first = Exchange(vec![user("u")], vec![start("m"), input("c")]);
    is_clean_and(
        har(&[first, Exchange(answered, vec![start("m")])]),
        "toolCalls.calls[0] contains {status: 'completed', outputPreview: 'pier'}",
    );
}

#[test]
fn a_new_question_ends_the_turn_that_waited() {
    let unanswered = assistant("approval-requested", "approval", json!({"id": "a"}));
    let next = Exchange(vec![user("u"), unanswered, user("v")], vec![start("n")]);
    is_clean_and(
        har(&[asking(), next]),
        "runtime.status == 'completed' and readModel.pendingActions.len == 0",
    );
}

#[test]
fn a_continuation_keeps_its_id_and_a_new_message_has_its_own() {
    let changed = ["warning aisdk_id_changed"];
    finds(
        har(&[Exchange(approved(), vec![start("n"), output("c")])]),
        &changed,
    );
    let finish = json!({"type": "finish"});
    finds(
        json!([
            start("m"),
            input("c"),
            finish,
            start("n"),
            output("c"),
            finish
        ]),
        &changed,
    );
    for first in [start("m"), json!({"type": "start"})] {
        finds(
            json!([first, input("c"), finish, start("n"), finish]),
            &changed,
        );
        finds(
            json!([first, input("c"), output("c"), finish, start("n"), finish]),
            &[],
        );
    }
    finds(
        har(&[Exchange(vec![user("u")], vec![start("u")])]),
        &["warning aisdk_id_reused"],
    );
}

#[test]
fn a_last_frame_with_no_blank_line_is_lost() {
    let capture = har(&[Exchange(vec![user("u")], vec![json!({"type": "finish"})])]).to_string();
    finds(capture.replace(r"[DONE]\n\n", r"[DONE]\n"), &[]);
    finds(
        capture.replace(r"\ndata: [DONE]\n\n", ""),
        &["error invalid_frame"],
    );
}

#[test]
fn either_trigger_regenerates_under_a_new_id() {
    let old = assistant("output-available", "output", json!("Paid."));
    let chunks = vec![
        json!({"type": "start", "messageId": "new"}),
        json!({"type": "finish"}),
    ];
    let capture = har(&[Exchange(vec![user("u"), old], chunks)]).to_string();
    for (trigger, is_continued) in [
        ("submit-message", true),
        ("regenerate-message", false),
        ("regenerate-assistant-message", false),
    ] {
        let with_trigger = format!(r#"\"trigger\":\"{trigger}\",\"messages\""#);
        let capture = capture.replace(r#"\"messages\""#, &with_trigger);
        let output = Project::new().run_with(&["check", "-"], &capture);
        assert_eq!(
            output.all().contains("aisdk_id_changed"),
            is_continued,
            "{trigger}"
        );
    }
}

#[test]
fn a_second_start_needs_its_own_finish() {
    let (start, finish) = (
        "data: {\"type\":\"start\"}\n\n",
        "data: {\"type\":\"finish\"}\n\n",
    );
    let check = |frames: &[&str]| Project::new().run_with(&["check", "-"], &frames.concat());
    check(&[start, finish, start])
        .exits(1)
        .says("stream_cut_off");
    check(&[start, finish, start, finish]).exits(0);
}

#[test]
fn an_output_needs_the_approval_that_the_request_gives() {
    let error = "error tool_succeeded_without_approval";
    let refusal = json!({"id": "a", "approved": false});
    for stored in [
        assistant("approval-responded", "approval", refusal.clone()),
        assistant("output-denied", "approval", refusal),
        assistant("approval-requested", "approval", json!({"id": "a"})),
    ] {
        let next = || {
            Exchange(
                vec![user("u"), stored.clone()],
                vec![start("m"), output("c")],
            )
        };
        finds(har(&[asking(), next()]), &[error]);
        finds(har(&[next()]), &[error]);
    }
}

#[test]
fn a_refused_call_that_is_sent_again_is_still_refused() {
    let refusal = json!({"id": "a", "approved": false});
    let messages = vec![
        user("u"),
        assistant("approval-responded", "approval", refusal),
    ];
    let step = json!({"type": "start-step"});
    let again = Exchange(messages, vec![start("m"), step, input("c"), output("c")]);
    finds(
        har(&[asking(), again]),
        &[
            "warning aisdk_call_repeated",
            "error tool_succeeded_without_approval",
        ],
    );
}
