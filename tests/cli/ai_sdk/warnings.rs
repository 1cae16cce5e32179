//! What the client reads without a word, but a user sees go wrong.

use serde_json::{Value, json};

use super::{approval_request, finds, input, output, with};

#[track_caller]
fn check(chunks: &[Value], expected: &[&str]) {
    finds(
        json!([chunks, &[json!({"type": "finish"})]].concat()),
        expected,
    );
}

fn text(phase: &str, delta: &str) -> Value {
    json!({"type": format!("text-{phase}"), "id": "0", "delta": delta})
}

fn failure(call: &str) -> Value {
    json!({"type": "tool-output-error", "toolCallId": call, "errorText": "closed"})
}

fn error() -> Value {
    json!({"type": "error", "errorText": "down"})
}

#[test]
fn a_text_may_surround_a_call_but_not_its_result() {
    let around = |middle: &[Value], later: &str, rest: &[Value]| {
        let before = [text("start", ""), text("delta", "One moment.")];
        let after = [text("delta", later), text("end", "")];
        [&before, middle, &after, rest].concat()
    };
    let whole_call = [input("c"), output("c")];
    check(
        &around(&whole_call, "Paid.", &[]),
        &["warning text_joined_across_call"],
    );
    check(&around(&whole_call, "\n", &[]), &[]);
    check(&around(&[input("c")], "Please wait.", &[output("c")]), &[]);
}

#[test]
fn a_call_that_comes_twice_gets_two_outputs() {
    check(
        &[input("preview"), input("c"), output("c")],
        &[r#"warning aisdk_call_never_ends: the call "preview""#],
    );
    let other = with(input("d"), "input", json!({"seat": 2}));
    check(&[other, input("c"), output("c")], &[]);
    check(&[input("d"), input("c"), output("c"), output("d")], &[]);
}

#[test]
fn a_call_ends_before_the_error_that_stops_the_chat() {
    let never_ends = ["warning aisdk_call_never_ends"];
    check(&[input("c"), error()], &never_ends);
    check(&[input("c"), error(), failure("c")], &never_ends);
    check(&[input("c"), failure("c"), error()], &[]);
    let next = [json!({"type": "finish"}), json!({"type": "start"}), error()];
    check(
        &[&[input("c"), approval_request("c", "a")], &next[..]].concat(),
        &never_ends,
    );
    // The browser may have run it between the two responses.
    check(&[&[input("c")], &next[..]].concat(), &[]);
}

#[test]
fn no_work_follows_the_end_of_the_turn() {
    let late = text("delta", "Paid.");
    for ending in [error(), json!({"type": "abort"})] {
        check(
            &[
                text("start", ""),
                ending.clone(),
                late.clone(),
                late.clone(),
            ],
            &["warning execution_after_turn_terminal"],
        );
        check(
            &[text("start", ""), late.clone(), ending, text("end", "")],
            &[],
        );
    }
}

#[test]
fn a_response_gives_a_call_one_result() {
    check(
        &[input("c"), failure("c"), output("c")],
        &["warning tool_result_without_start"],
    );
    check(
        &[input("c"), output("c"), failure("c")],
        &["warning tool_failed_without_start"],
    );
    let preliminary = with(output("c"), "preliminary", true);
    check(&[input("c"), preliminary.clone(), output("c")], &[]);
    check(&[input("c"), preliminary, failure("c")], &[]);
}

#[test]
fn an_input_comes_before_its_call_is_approved_or_run() {
    let start = json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "pay"});
    let delta = json!({"type": "tool-input-delta", "toolCallId": "c", "inputTextDelta": "{}"});
    for next in [output("c"), approval_request("c", "a")] {
        check(
            &[start.clone(), next.clone()],
            &["warning arguments_never_sent"],
        );
        check(&[start.clone(), delta.clone(), next], &[]);
    }
    check(&[start, failure("c")], &[]);
}

#[test]
fn an_empty_text_is_no_answer() {
    let blank = [text("start", ""), text("delta", " "), text("end", "")];
    check(&blank, &["warning empty_answer"]);
    check(&[&blank[..], &[input("c"), output("c")]].concat(), &[]);
    let card = json!({"type": "data-card", "data": 1});
    check(&[&blank[..], &[card]].concat(), &[]);
}
