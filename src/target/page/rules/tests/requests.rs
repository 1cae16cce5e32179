//! The rules about requests, their history and their decisions.

use super::*;

#[test]
fn a_prompt_is_sent_once() {
    let next = || answered().then(Entry::Prompt("Zagain".into()));
    let locked = Entry::CannotType {
        prompt_box: Usability::Disabled,
        page: page("Chat"),
    };
    next().then(locked).breaks("prompt_not_sent:locked");
    next().then(no_request()).breaks("prompt_not_sent:unsent");
    waiting().then(no_request()).breaks("prompt_not_sent:tool");
    let again = || Entry::ExtraRequest(request(&["Zhello"]));
    answered().then(again()).breaks("extra_request:prompt");
    asked().fail(CUT, "Chat", "Oops").then(again()).breaks("");
    assert!(
        refused(&Entry::Refused(Policy::Csp("connect-src".into()))).is_some_and(|it| it.is_error())
    );
    assert!(refused(&again()).is_none());
}

#[test]
fn a_request_has_the_turn_before_it() {
    for (history, expected) in [
        (&["Zhello", "Zalpha Zbravo", "Zagain"][..], ""),
        (&["Zhello", "Zalpha", "Zagain"], "wrong_history:answer"),
        (&["Zalpha Zbravo", "Zagain"], "wrong_history:prompt"),
    ] {
        answered().ask(history, "Chat").breaks(expected);
    }
    let prompt = json!({"role": "user", "parts": [{"type": "text", "text": "Zhello"}]});
    let twice = Entry::Request(with_messages(json!([prompt, prompt])));
    Play::default()
        .then(Entry::Prompt("Zhello".into()))
        .then(twice)
        .breaks("wrong_history:twice");
    let called = || asked().call(Some(paid())).end("pay Done Zpaid");
    called()
        .ask(&["Zagain"], "Chat")
        .breaks("wrong_history:result");
    called().ask(&["Zpaid", "Zagain"], "Chat").breaks("");
}

#[test]
fn each_decision_goes_to_its_own_approval() {
    for (card, sent, expected) in [
        ("named", &[("b", false), ("a", true)][..], ""),
        (
            "named",
            &[("a", false), ("b", true)],
            "wrong_decision:swapped",
        ),
        ("blank", &[("a", false), ("b", true)], ""),
        (
            "blank",
            &[("a", true), ("b", true)],
            "wrong_decision:reject",
        ),
        (
            "blank",
            &[("a", false), ("b", false)],
            "wrong_decision:approve",
        ),
        (
            "named",
            &[("a", true), ("nope", false)],
            "wrong_decision:id",
        ),
        ("named", &[("a", true)], "wrong_decision:empty"),
    ] {
        let pressed =
            waiting()
                .press("a", Decision::Approve, card)
                .press("b", Decision::Reject, card);
        pressed.then(Entry::Request(answers(sent))).breaks(expected);
    }
    waiting()
        .press("a", Decision::Reject, "named")
        .then(no_request())
        .breaks("wrong_decision:unsent");
    waiting()
        .then(Entry::ExtraRequest(answers(&[("a", true)])))
        .breaks("wrong_decision:unasked");
}

#[test]
fn a_missing_button_is_an_error_only_on_a_page_that_offers_approvals() {
    let missing = || {
        waiting().then(Entry::NoButton {
            decision: Decision::Reject,
            page: page("Chat"),
        })
    };
    missing().breaks("approval_not_offered:reject");
    missing().breaks_on(&PageProfile::default(), "approval_skipped:");
}

#[test]
fn a_page_may_ask_again_after_a_tool_but_not_without_end() {
    for (times, expected) in [(7, ""), (8, "extra_request:endless")] {
        let mut play = asked().call(Some(paid())).end("pay Done Zpaid");
        play.0
            .extend((0..times).map(|_| Entry::ExtraRequest(answers(&[]))));
        play.breaks(expected);
    }
}

#[test]
fn the_result_of_a_tool_that_the_browser_runs_does_not_wait_for_the_next_prompt() {
    let next = |state: &str| {
        let answer = json!({"role": "assistant", "parts": [{"type": "tool-pay", "state": state}]});
        let prompt = json!({"role": "user", "parts": [{"type": "text", "text": "Zmore"}]});
        Entry::Request(with_messages(json!([answer, prompt])))
    };
    for (at_once, state, expected) in [
        (Some(answers(&[])), "output-available", "sent"),
        (None, "input-available", "not run"),
        (None, "output-available", "result_not_sent"),
    ] {
        let mut play = asked().call(None).end("Chat");
        play.0.extend(at_once.map(Entry::ExtraRequest));
        let play = play.then(Entry::Prompt("Zmore".into())).then(next(state));
        let context = Context {
            log: &play.into_log(),
            profile: &PageProfile::default(),
            settings: &PageSettings::for_tests(),
        };
        let outcome = match context.browser_call("pay") {
            BrowserCall::Sent => "sent",
            BrowserCall::NotRun => "not run",
            BrowserCall::Faulty(finding) => finding.rule.name(),
        };
        assert_eq!(outcome, expected);
    }
}
