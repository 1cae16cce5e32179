//! What the client reads without a word, but a user sees go wrong.

use serde_json::{Value, json};

use super::{
    call, findings, message, message_with_call, patch, result, run, snapshot, successful_run, text,
};

#[track_caller]
fn check(events: &[Value], expected: &[&str]) {
    assert_eq!(findings(&successful_run(events)), expected);
}

fn joined(first: &Value, second: &Value) -> Value {
    json!([&first.as_array().unwrap()[..], second.as_array().unwrap()].concat())
}

#[test]
fn a_text_may_start_again_only_in_its_own_turn() {
    check(
        &[text("m", "a"), call("c"), text("m", "b"), result("o", "c")],
        &[],
    );
    let turn = successful_run(&[text("m", "a")]);
    assert_eq!(findings(&joined(&turn, &turn)), ["?agui_id_reused"]);
}

#[test]
fn messages_of_every_sort_share_their_ids() {
    let reused = ["?agui_id_reused"];
    check(
        &[call("a"), call("b"), result("o", "a"), result("o", "b")],
        &reused,
    );
    check(
        &[call("a"), result("o", "a"), result("o", "a")],
        &["?tool_result_without_start"],
    );
    check(&[text("m", "Hi"), call("a"), result("m", "a")], &reused);
    let twice = snapshot(&[message("m", "user", "a"), message("m", "user", "b")]);
    check(&[twice.clone(), twice], &reused);
}

#[test]
fn an_interrupt_is_resumed_in_its_own_thread() {
    let interrupts = json!([{"id": "i", "reason": "confirmation"}]);
    let waiting = run(&[], json!({"type": "interrupt", "interrupts": interrupts}));
    let mut elsewhere = successful_run(&[]);
    elsewhere[0]["threadId"] = "other".into();
    elsewhere[1]["threadId"] = "other".into();
    assert_eq!(
        findings(&joined(&waiting, &elsewhere)),
        ["?agui_id_changed"]
    );
    assert!(findings(&joined(&successful_run(&[]), &elsewhere)).is_empty());
}

#[test]
fn a_snapshot_may_remove_what_has_ended_but_not_rename_it() {
    let renames = ["?agui_snapshot_renames"];
    check(
        &[
            text("m", "Hi"),
            snapshot(&[message("n", "assistant", "Bye")]),
        ],
        &[],
    );
    check(
        &[call("c"), snapshot(&[message_with_call("m", "d")])],
        &renames,
    );
    let still_streaming = [
        json!({"type": "TEXT_MESSAGE_START", "messageId": "m"}),
        snapshot(&[]),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "lost"}),
        json!({"type": "TEXT_MESSAGE_END", "messageId": "m"}),
    ];
    check(&still_streaming, &renames);
}

#[test]
fn a_snapshot_keeps_the_streamed_order() {
    let (a, b) = (
        message("a", "assistant", "1"),
        message("b", "assistant", "2"),
    );
    let prompt = message("u", "user", "It may be in the request");
    let in_order = snapshot(&[prompt, a.clone(), b.clone()]);
    check(&[text("a", "1"), text("b", "2"), in_order], &[]);
    check(
        &[text("a", "1"), text("b", "2"), snapshot(&[b, a])],
        &["?agui_snapshot_moves"],
    );
}

#[test]
fn a_call_whose_result_a_snapshot_removes_never_ends() {
    let without_result = snapshot(&[message_with_call("m", "c")]);
    check(&[call("c"), without_result.clone()], &[]);
    check(
        &[call("c"), result("o", "c"), without_result],
        &["?agui_call_never_ends"],
    );
}

#[test]
fn an_outcome_agrees_with_its_run() {
    let interrupted = |interrupts| json!({"type": "interrupt", "interrupts": interrupts});
    let sound = json!({"id": "i", "reason": "tool_call", "toolCallId": "c", "expiresAt": "2031-05-04T08:30:00Z"});
    assert!(findings(&run(&[call("c")], interrupted(json!([sound])))).is_empty());
    for outcome in [
        interrupted(json!([sound, sound])),
        interrupted(json!([{"id": "i", "reason": "tool_call"}])),
        interrupted(json!([{"id": "i", "reason": "tool_call", "toolCallId": "other"}])),
        interrupted(json!([{"id": "i", "reason": "confirmation", "expiresAt": "soon"}])),
        json!({"type": "success", "pendingToolCallIds": ["c", "other"]}),
    ] {
        let stream = run(&[call("c")], outcome);
        assert_eq!(findings(&stream), ["?agui_spec_breach"], "{stream}");
    }
}

#[test]
fn a_patch_is_judged_only_by_what_the_stream_has_shown() {
    let unseen = ["?agui_patch_on_unseen_state"];
    check(&[patch("add", "/a"), patch("add", "/a/b")], &[]);
    check(&[patch("replace", "/a"), patch("replace", "/b")], &unseen);
    check(
        &[patch("add", "/a"), patch("replace", "/a/b")],
        &["patch_failed"],
    );
    check(
        &[patch("replace", ""), patch("replace", "/a")],
        &["patch_failed"],
    );
}

#[test]
fn a_text_that_goes_on_after_a_result_needs_a_new_id() {
    let after = |later| {
        [
            text("m", "a"),
            call("c"),
            result("o", "c"),
            text(later, "b"),
        ]
    };
    check(&after("m"), &["?text_joined_across_call"]);
    check(&after("n"), &[]);
    // The call stands above the whole text.
    check(
        &[call("c"), text("m", "a"), result("o", "c"), text("m", "b")],
        &[],
    );
}

#[test]
fn a_call_that_comes_twice_gets_two_results() {
    let mut other = call("preview");
    other["delta"] = "{ }".into();
    check(
        &[other.clone(), call("c"), result("o", "c")],
        &["?agui_call_never_ends"],
    );
    other["delta"] = r#"{"seat": 2}"#.into();
    check(&[other, call("c"), result("o", "c")], &[]);
}

#[test]
fn an_echoed_request_shows_which_tools_the_browser_has() {
    for (tool, expected) in [("locate", &["?agui_call_never_ends"][..]), ("pay", &[])] {
        let mut run = successful_run(&[call("c")]);
        let tools = json!([{"name": tool, "description": ""}]);
        run[0]["input"] = json!({"threadId": "t", "runId": "r", "messages": [], "tools": tools});
        assert_eq!(findings(&run), expected);
    }
}

#[test]
fn a_run_that_ends_early_ends_its_calls() {
    let failing = |events: &[Value]| {
        let mut run = successful_run(events);
        run[events.len() + 1] = json!({"type": "RUN_ERROR", "message": "down"});
        run
    };
    let never_ends = ["?agui_call_never_ends"];
    assert_eq!(findings(&failing(&[call("c")])), never_ends);
    assert!(findings(&failing(&[call("c"), result("o", "c")])).is_empty());
    let canceled = run(&[call("c")], json!({"type": "cancelled"}));
    assert_eq!(findings(&canceled), never_ends);

    let interrupts = json!([{"id": "i", "reason": "tool_call", "toolCallId": "c"}]);
    let asking = run(
        &[call("c")],
        json!({"type": "interrupt", "interrupts": interrupts}),
    );
    assert_eq!(findings(&joined(&asking, &failing(&[]))), never_ends);
    // The browser may have run it between the two runs.
    let waiting = successful_run(&[call("c")]);
    assert!(findings(&joined(&waiting, &failing(&[]))).is_empty());
}

#[test]
fn a_snapshot_has_no_arguments_that_were_not_streamed() {
    for (stored, expected) in [
        (r#"{"seat": 1}"#, &["?arguments_never_sent"][..]),
        ("{}", &[]),
    ] {
        let bare = json!({"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "pay"});
        let mut message = message_with_call("m", "c");
        message["toolCalls"][0]["function"]["arguments"] = stored.into();
        check(&[bare, snapshot(&[message])], expected);
    }
}

#[test]
fn an_empty_message_is_no_answer_whatever_the_request_repeats() {
    let empty = json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m"});
    let mut run = successful_run(std::slice::from_ref(&empty));
    let history = [message("a", "assistant", "Hi"), message("u", "user", "Pay")];
    run[0]["input"] = json!({"threadId": "t", "runId": "r", "messages": history});
    assert_eq!(findings(&run), ["?empty_answer"]);

    let activity = json!({"type": "ACTIVITY_SNAPSHOT", "messageId": "p", "activityType": "plan", "content": {}});
    for more in [activity, snapshot(&[message("m", "assistant", "Paid")])] {
        check(&[empty.clone(), more], &[]);
    }
}

#[test]
fn an_answer_needs_an_interrupt_unless_the_capture_begins_with_it() {
    let mut resumed = successful_run(&[]);
    let answer = json!({"interruptId": "i", "status": "resolved"});
    resumed[0]["input"] = json!({"threadId": resumed[0]["threadId"], "runId": resumed[0]["runId"], "messages": [], "resume": [answer]});
    let is_reported = |events: &Value| {
        findings(events)
            .iter()
            .any(|it| it == "?agui_interrupt_unanswered")
    };
    assert!(!is_reported(&resumed));
    assert!(is_reported(&joined(
        &successful_run(&[text("m", "a")]),
        &resumed
    )));
}

#[test]
fn deltas_that_each_hold_the_text_so_far_are_reported_once() {
    let chunk = |delta| json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": delta});
    check(
        &[
            "Four",
            "Four berths",
            "Four berths are",
            "Four berths are left",
        ]
        .map(chunk),
        &["?text_repeated"],
    );
    check(&["The", " conform", " conformance"].map(chunk), &[]);
}
