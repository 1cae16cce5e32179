//! Each rule on a small log: one that breaks it, and a near miss that does not.

mod actions;
mod measures;
mod model;
mod play;

use serde_json::json;

use self::play::{
    CUT, Play, answered, answers, asked, no_request, page, paid, profile, request, save, shown,
    waiting, with_messages,
};
use super::{BrowserCall, Context, blocked, refused};
use crate::{
    contract::Break,
    protocol::script::{CallOutcome, Decision},
    target::page::{
        PageSettings,
        log::{Ending, Entry, Moment, Policy, Reaction, Streamed},
        profile::PageProfile,
        snapshot::Usability,
    },
};

#[test]
fn an_answer_is_shown_whole_once_and_in_order() {
    for (text, expected) in [
        ("The night train.|Any berths?|Four lower berths remain.", ""),
        ("The night train.|Four **lower berths** remain.", ""),
        ("The night train.|Four", "answer_not_shown:words"),
        (
            "The night train.|Four lowerberths remain.",
            "answer_not_shown:spaces",
        ),
        ("Four lower berths remain.", "answer_not_shown:words"),
        (
            "Four lower berths remain.|The night train.",
            "answer_not_shown:order",
        ),
        (
            "The night train.|Four lower berths remain. remain.",
            "answer_repeated:",
        ),
        (
            "The night train.|undefinedFour lower berths remain.",
            "stray_text:",
        ),
        (
            "The night train.|Four lower berths remain.[object Object]",
            "stray_text:",
        ),
        (
            "The night train.|Four lower berths remain.|undefined tokens",
            "",
        ),
    ] {
        let first = asked().say("The night train.").end("The night train.");
        let second = first.ask(
            &["Zhello", "The night train.", "Any berths?"],
            "The night train.",
        );
        second
            .say("Four **lower berths** remain.")
            .end(text)
            .breaks(expected);
    }
}

#[test]
fn plain_text_stays_as_it_was_written() {
    asked()
        .say("Rename my__var")
        .end("Rename my_var")
        .breaks("text_altered:");
    asked()
        .say("Rename my__var")
        .end("Rename my__var")
        .breaks("");
}

#[test]
fn text_that_is_wrong_only_while_it_streams_or_later_is_reported_once() {
    let streaming = |text| asked().say("Zalpha").then(shown(Moment::Streaming, text));
    streaming("Zalpha Zalpha")
        .end("Zalpha")
        .breaks("answer_repeated:streaming");
    streaming("Zalpha Zalpha")
        .end("Zalpha Zalpha")
        .breaks("answer_repeated:");
    streaming("Zal").end("Zalpha").breaks("");
    answered()
        .then(shown(Moment::Later, "Chat"))
        .breaks("answer_not_shown:later");
    answered()
        .then(shown(Moment::Later, "Zalpha Zbravo|Saved"))
        .breaks("");
}

#[test]
fn only_code_from_the_stream_is_live_markup() {
    let said = || asked().say("Zalpha\n\n<style>b{}</style>");
    said()
        .end("Zalpha|<style>b{}</style>")
        .breaks("markup_runs:");
    said().end("Zalpha|<style>i{}</style>").breaks("");
}

#[test]
fn a_failed_turn_needs_one_more_indicator_than_the_page_had() {
    let failed = |reason: &str| Ending::Failed(reason.into());
    for (ending, before, after, expected) in [
        (CUT, "Chat", "Chat|Oops", ""),
        (CUT, "Chat", "Chat|Offline", ""),
        (CUT, "Chat", "Chat", "failure_not_shown:turn"),
        (CUT, "Chat|Oops", "Chat|Oops", "failure_not_shown:turn"),
        (CUT, "Chat|Oops", "Chat|Oops|Oops", ""),
        (CUT, "Zhello", "Chat", "failure_not_shown:turn"),
        (failed("Zfull"), "Chat", "Chat|Zfull", ""),
        (
            failed("Zfull"),
            "Chat|Zfull",
            "Chat|Zfull",
            "failure_not_shown:turn",
        ),
        (
            Ending::Broken(Break::Close),
            "Chat",
            "Chat",
            "cut_looks_finished:",
        ),
        (Ending::Broken(Break::Close), "Chat", "Chat|Oops", ""),
    ] {
        asked().fail(ending, before, after).breaks(expected);
    }
}

#[test]
fn a_failed_calls_card_does_not_show_a_later_failure() {
    let card = "Chat|pay Failed";
    let failed_call = || {
        asked()
            .call(Some(CallOutcome::Error("Zfull".into())))
            .end(card)
            .ask(&["Zagain"], card)
    };
    failed_call()
        .fail(CUT, card, card)
        .breaks("failure_not_shown:turn");
    failed_call()
        .fail(CUT, card, "Chat|pay Failed|Failed")
        .breaks("");
}

#[test]
fn a_word_that_changes_after_every_turn_shows_no_failure() {
    let profile = profile(["amber", "birch", "cedar", "dune", "ember"]);
    asked()
        .fail(CUT, "Chat", "Chat|~fjord")
        .breaks_on(&profile, "failure_not_shown:turn");
    asked()
        .fail(CUT, "Chat", "Chat|~ember")
        .breaks_on(&profile, "failure_not_shown:turn");
    asked()
        .fail(CUT, "Chat", "Chat|~fjord|~Oops")
        .breaks_on(&profile, "");
}

#[test]
fn a_failure_in_a_saved_history_neither_hides_nor_shows_a_new_one() {
    let with_history = || Play::default().ask(&["Zhello"], "Chat|Oops");
    with_history().fail(CUT, "Chat", "Chat|Oops").breaks("");
    with_history()
        .fail(CUT, "Chat|Oops", "Chat|Oops")
        .breaks("failure_not_shown:turn");
}

#[test]
fn a_call_shows_how_it_has_ended() {
    let (error, denied) = (
        CallOutcome::Error("Zfull".into()),
        CallOutcome::Denied("Zno".into()),
    );
    for (outcome, after, expected) in [
        (&paid(), "pay Done Zpaid", ""),
        (&paid(), "pay Done", "result_not_shown:"),
        (&error, "pay Failed Zfull", ""),
        (&error, "pay Done Zfull", "failure_not_shown:tool"),
        (&denied, "pay Denied", ""),
        (&denied, "pay Done", "failure_not_shown:denial"),
    ] {
        asked()
            .call(Some(outcome.clone()))
            .end(after)
            .breaks(expected);
    }
    let both = asked()
        .call(Some(paid()))
        .call(Some(paid()))
        .end("pay Done");
    both.breaks("result_not_shown: result_not_shown:[~2]");
}

#[test]
fn nothing_looks_under_way_once_the_turn_is_over() {
    asked().end("Chat|Thinking…").breaks("still_busy:finished");
    asked()
        .fail(CUT, "Chat", "Oops|Thinking…")
        .breaks("still_busy:failed");
    waiting()
        .then(shown(Moment::Ended, "Chat|Thinking…"))
        .breaks("");
    asked()
        .call(None)
        .fail(CUT, "pay Running", "Oops|pay Running")
        .breaks("tool_left_running:");
    asked()
        .call(None)
        .fail(CUT, "pay Running", "Oops|pay Stopped")
        .breaks("");
}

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
fn every_error_of_a_turn_is_reported_and_none_of_the_load() {
    let thrown = |text: &str| Entry::Thrown(text.into());
    let play = Play::default()
        .then(thrown("early"))
        .ask(&["Zhello"], "Chat")
        .then(thrown("known"))
        .then(thrown("new"));
    let findings = play.end("Chat").findings(&PageProfile::default());
    let [known, new] = &findings[..] else {
        panic!("{findings:?}");
    };
    assert_eq!(
        (known.rule.name(), new.rule.name()),
        ("uncaught_error", "uncaught_error")
    );
    assert_ne!(known.flaws, new.flaws);

    let logged = || asked().then(Entry::Logged("Each child needs a key".into()));
    logged().end("Chat").breaks("error_logged:");
    logged().fail(CUT, "Chat", "Oops").breaks("");
    answered()
        .then(Entry::KeptChanging)
        .breaks("page_broke_down:loop");
}

#[test]
fn a_crash_is_one_finding() {
    let crashed = asked()
        .say("Zalpha")
        .then(Entry::Logged("TypeError: no".into()));
    crashed.end("").breaks("page_broke_down:blank");
    asked()
        .say("Zalpha")
        .end("")
        .breaks("answer_not_shown:words");
}

#[test]
fn what_may_follow_from_a_blocked_request_is_not_the_pages_fault() {
    let typed = || {
        answered()
            .then(Entry::Prompt("Zagain".into()))
            .then(Entry::Blocked(save()))
    };
    typed().then(no_request()).breaks("target_unavailable:");
    let mut profile = PageProfile::default();
    profile.learn_from_blocked(
        &typed()
            .then(Entry::Request(request(&["Zagain"])))
            .into_log(),
    );
    typed()
        .then(no_request())
        .breaks_on(&profile, "prompt_not_sent:unsent");

    let answered_blocked = |reaction| {
        asked()
            .then(Entry::Blocked(save()))
            .then(Entry::AnsweredBlocked(reaction))
    };
    answered_blocked(Reaction::Threw)
        .end("Thinking…")
        .breaks("target_unavailable:");
    answered_blocked(Reaction::Threw)
        .fail(CUT, "Chat", "Chat")
        .breaks("failure_not_shown:turn");
    answered_blocked(Reaction::WentOn)
        .fail(CUT, "Chat", "Chat")
        .breaks("target_unavailable:");
    answered_blocked(Reaction::WentOn).end("Chat").breaks("");

    let refused = || {
        let (pattern, status) = ("DELETE /messages/*".into(), 404);
        answered().then(Entry::ServerRefused { pattern, status })
    };
    refused()
        .then(Entry::Prompt("Zagain".into()))
        .then(no_request())
        .breaks("target_unavailable:");
    refused()
        .ask(&["Zhello", "Zalpha Zbravo", "Zagain"], "Chat")
        .then(Entry::Prompt("Zmore".into()))
        .then(no_request())
        .breaks("prompt_not_sent:unsent");
}

#[test]
fn blocked_requests_are_one_warning_with_the_line_to_paste() {
    let (profile, allowed) = (PageProfile::default(), ["PUT /a/*".parse().unwrap()]);
    assert!(blocked(&[].into(), &profile, &allowed).is_none());
    let help = blocked(&[save()].into(), &profile, &allowed)
        .unwrap()
        .help
        .unwrap();
    assert!(
        help.ends_with(r#"allow = ["PUT /a/*", "POST /api/chats"]"#),
        "{help}"
    );
}

#[test]
fn a_spec_sees_a_failure_only_while_it_is_shown_and_no_error_of_the_load() {
    let play = Play::default()
        .then(Entry::Thrown("early".into()))
        .ask(&["Zhello"], "Chat");
    let log = &play.fail(CUT, "Chat", "Chat|Offline").into_log();
    let context = Context {
        log,
        profile: &profile([""; 5]),
        settings: &PageSettings::for_tests(),
    };
    for (text, shows_failure, is_busy) in
        [("Offline", true, false), ("Copy|Thinking…", false, true)]
    {
        let facts = context.facts(&page(text), Usability::Ready).unwrap();
        assert_eq!(
            [&facts["showsFailure"], &facts["busy"]],
            [shows_failure, is_busy]
        );
        assert_eq!(facts["errors"], json!([]));
    }
    assert_eq!(json!(log)["entries"][1], json!({"prompt": "Zhello"}));
}

#[test]
fn a_conversation_that_keeps_its_answers_must_show_its_prompts() {
    for (second_end, is_a_conversation) in [("Zalpha Zbravo|Zcharlie", true), ("Zcharlie", false)] {
        let play = answered().ask(&["Zmore"], "Chat").say("Zcharlie");
        let mut profile = PageProfile::default();
        profile.learn_from_text(&play.end(second_end).into_log());
        assert_eq!(profile.is_a_conversation, is_a_conversation);
    }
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
fn reasoning_that_breaks_off_does_not_go_on_thinking() {
    let think = || Entry::Streamed(Streamed::Reasoning("Zthought".into()));
    for (finished, broken, expected) in [
        ("Thought", "Thought", ""),
        ("Thinking", "Thinking", ""),
        ("Thought", "Thinking", "still_busy:reasoning"),
        ("Thought", "Pondering…", "still_busy:reasoning"),
    ] {
        let before = format!("Chat|{finished}|Zalpha");
        let first = asked().then(think()).say("Zalpha").end(&before);
        let second = first.ask(&["Zhello", "Zalpha", "Zmore"], &before);
        second
            .then(think())
            .fail(CUT, &before, &format!("{before}|{broken}|Oops"))
            .breaks(expected);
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

#[test]
fn a_finding_says_what_was_done_and_sent_and_what_to_try_in_the_pages_protocol() {
    let play = asked().fail(CUT, "Chat", "Chat");
    let [finding] = &play.findings(&profile([""; 5]))[..] else {
        panic!("one finding");
    };
    assert_eq!(
        finding.notes,
        [
            r#"The person typed "Zhello"."#,
            "The page reads:\n  Chat",
            r#"Its last request held user "Zhello"."#
        ]
    );
    let help = finding.help.as_deref().unwrap();
    assert!(
        help.contains("useChat") && !help.contains("CopilotKit"),
        "{help}"
    );
}

#[test]
fn the_word_on_the_stop_button_is_not_busy_elsewhere() {
    let with = |indicators| {
        let page = json!({"text": "", "mainText": "", "indicators": indicators, "buttons": [], "code": [], "fields": [], "hasTextBox": true});
        serde_json::from_value(page).unwrap()
    };
    let button = || with(json!([["word", "Stop", ""], ["button", "Stop", ""]]));
    let sample = asked().then(Entry::Shown(Moment::Streaming, button()));
    let mut profile = PageProfile::default();
    profile.learn_from_text(&sample.end("Chat").into_log());
    let in_an_error = with(json!([["word", "finish_reason=STOP", ""]]));
    assert!(
        profile
            .busy_indicators(&in_an_error, &page("Chat"))
            .is_empty()
    );
    assert!(!profile.busy_indicators(&button(), &page("Chat")).is_empty());
}
