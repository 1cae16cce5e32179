//! The rules about failures, and about what still looks busy.

use super::*;

#[test]
fn a_failed_turn_needs_one_more_indicator_than_the_page_had() {
    let failed = |reason: &str| Ending::Failed(reason.into());
    for (ending, before, after, expected) in [
        (CUT, "Chat", "Chat|Oops", ""),
        (CUT, "Chat", "Chat|Offline", ""),
        (CUT, "Chat", "Chat|[Try again]", "failure_not_shown:turn"),
        (CUT, "Chat", "Chat|Try again", ""),
        (CUT, "Chat", "Chat|Offline|[Retry]", ""),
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
fn reasoning_that_breaks_off_does_not_go_on_thinking() {
    for (finished, broken, expected) in [
        ("Thought", "Thought", ""),
        ("Thinking", "Thinking", ""),
        ("Thought", "Thinking", "still_busy:failed"),
        ("Thought", "思考中", "still_busy:reasoning"),
        ("Thought", "Pondering…", "still_busy:reasoning"),
    ] {
        asked()
            .think()
            .fail(CUT, "Chat", &format!("Chat|{broken}|Oops"))
            .breaks_on(&with_reasoning(finished), expected);
    }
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

#[test]
fn the_heading_of_finished_reasoning_is_no_sign_of_a_failure() {
    let profile = with_reasoning("Reasoned");
    let failed = |after| asked().think().fail(CUT, "Chat", after);
    failed("Chat|Reasoned|Oops").breaks_on(&profile, "");
    failed("Chat|Reasoned").breaks_on(&profile, "failure_not_shown:turn");
    failed("Chat|Reasoned|Oops")
        .ask(&["Zmore"], "Chat|Reasoned|Oops")
        .say("Zalpha")
        .think()
        .end("Chat|Reasoned|Oops|Zalpha|Reasoned")
        .breaks_on(&profile, "");
}
