//! The rules about order, and about what follows the person's actions.

use serde_json::json;

use super::{
    CUT, Play, answered, answers, asked, page, paid, profile, request, shown, waiting,
    with_messages,
};
use crate::{
    contract::PageAction,
    protocol::script::Decision,
    target::page::log::{Ending, Entry, Moment, Sent, Write},
};

const ANSWERED: &str = "Chat|Zhello|Zalpha Zbravo";

fn post(path: &str, body: &str) -> Entry {
    let (method, path, body) = ("POST".into(), path.into(), body.into());
    Entry::Wrote(Write { method, path, body })
}

#[test]
fn a_prompt_shows_at_once_and_stays_after_a_failure() {
    let mut profile = profile([""; 5]);
    profile.is_a_conversation = true;
    asked().breaks_on(&profile, "prompt_not_shown:sent");
    for (after, expected) in [
        ("Chat|Zhello|Oops", ""),
        ("Chat|Oops", "prompt_not_shown:lost"),
    ] {
        let play = Play::default().ask(&["Zhello"], "Chat|Zhello");
        play.fail(CUT, "Chat|Zhello", after)
            .breaks_on(&profile, expected);
    }
}

#[test]
fn a_call_stands_between_its_texts_unless_it_is_in_a_panel() {
    for (first_turn, panel, expected) in [
        ("Zalpha.|pay Zpaid|Zbravo", "", ""),
        ("Zalpha.|Zbravo", "pay Zpaid", ""),
        ("pay Zpaid|Zalpha.|Zbravo", "", "wrong_order:calls"),
        (
            "Zalpha.Zbravo|pay Zpaid",
            "",
            "wrong_order:joined wrong_order:calls",
        ),
    ] {
        let page = |more: &str| format!("Chat|Zhello|{first_turn}|{more}|{panel}");
        let play = asked()
            .say("Zalpha.")
            .call(Some(paid()))
            .say("Zbravo")
            .end(&page(""));
        play.ask(&["Zpaid", "Zmore"], "Chat")
            .say("Zcharlie")
            .end(&page("Zmore|Zcharlie"))
            .breaks(expected);
    }
}

#[test]
fn an_old_error_may_stand_above_a_good_answer_but_not_below_it() {
    for (after, expected) in [
        ("Chat|Oops|Zalpha", ""),
        ("Chat|Zalpha|Oops", "stale_error:"),
    ] {
        let failed = asked().fail(CUT, "Chat", "Chat|Oops");
        failed
            .ask(&["Zmore"], "Chat|Oops")
            .say("Zalpha")
            .end(after)
            .breaks(expected);
    }
}

#[test]
fn stop_ends_the_request_and_keeps_the_text() {
    for (entry, after, expected) in [
        (Entry::Aborted { request: 0 }, "Chat|Zalpha", ""),
        (post("/runs/1/cancel", ""), "Chat|Zalpha", ""),
        (
            post("/track", "stop_pressed"),
            "Chat|Zalpha",
            "stop_ignored:",
        ),
        (post("/stop", ""), "Chat", "answer_not_shown:stop"),
    ] {
        let stopped = asked()
            .say("Zalpha")
            .act(PageAction::Stop, "Chat|Zalpha")
            .then(entry);
        stopped
            .then(Entry::Ended(Ending::Canceled))
            .then(shown(Moment::Ended, after))
            .breaks(expected);
    }
}

#[test]
fn retry_sends_and_shows_the_prompt_once() {
    for (history, after, expected) in [
        (&["Zhello"][..], "Chat|Zhello|Zcharlie", ""),
        (
            &["Zhello", "", "Zhello"],
            "Chat|Zhello|Zcharlie",
            "wrong_history:retry",
        ),
        (
            &["Zalpha Zbravo", "Zhello"],
            "Chat|Zhello|Zcharlie",
            "wrong_history:retry",
        ),
        (&["Zother"], "Chat|Zhello|Zcharlie", "wrong_history:retry"),
        (
            &["Zhello"],
            "Chat|Zhello|Zhello|Zcharlie",
            "answer_repeated:prompt",
        ),
    ] {
        answered()
            .act(PageAction::Retry, ANSWERED)
            .resend(history)
            .say("Zcharlie")
            .end(after)
            .breaks(expected);
    }
}

#[test]
fn an_edit_and_a_new_chat_leave_the_old_turn_behind() {
    let edit = || PageAction::Edit {
        old: "Zhello".into(),
        new: "Zother".into(),
    };
    for (action, history, expected) in [
        (edit(), &["Zother"][..], ""),
        (edit(), &["Zalpha Zbravo", "Zother"], "wrong_history:edit"),
        (PageAction::NewChat, &["Zhello"], ""),
        (
            PageAction::NewChat,
            &["Zhello", "", "Zother"],
            "wrong_history:chat",
        ),
    ] {
        answered()
            .act(action, ANSWERED)
            .resend(history)
            .breaks(expected);
    }
    for (after, expected) in [("Chat|Zhello", ""), ("Chat|Zbravo", "old_chat_shown:")] {
        answered()
            .act(PageAction::NewChat, ANSWERED)
            .then(shown(Moment::AfterAction, after))
            .breaks(expected);
    }
}

#[test]
fn a_reload_keeps_all_or_nothing_and_is_not_busy() {
    for (after, expected) in [
        ("Chat", ""),
        ("Chat|Zhello", ""),
        ("Chat|Zhello|Zalpha Zbravo|Zmore", ""),
        ("Chat|Zhello|Zmore", "answer_not_shown:reload"),
        ("Chat|Thinking…", "still_busy:reload"),
    ] {
        let play = answered()
            .ask(&["Zhello", "Zalpha Zbravo", "Zmore"], ANSWERED)
            .say("Zhalf");
        play.act(PageAction::Reload, ANSWERED)
            .then(shown(Moment::AfterAction, after))
            .breaks(expected);
    }
}

#[test]
fn enter_in_mid_answer_may_queue_steer_or_do_nothing() {
    let typed = || {
        asked()
            .say("Zalpha")
            .act(PageAction::Interject("Zdraft".into()), "Chat|Zalpha")
    };
    let entered = |play: Play, sent| play.then(Entry::Interjected("Zdraft".into(), sent));
    entered(typed(), Sent::AgentRequest).breaks("extra_request:overlap");
    let steered = entered(
        typed().then(Entry::Aborted { request: 0 }),
        Sent::AgentRequest,
    );
    steered.say("Zunseen").end("Chat|Zalpha").breaks("");

    let waited = || entered(typed(), Sent::Nothing).end("Chat|Zalpha");
    waited()
        .then(shown(Moment::Later, "Chat|Zalpha|Zdraft"))
        .breaks("");
    waited()
        .then(Entry::ExtraRequest(request(&["Zdraft"])))
        .then(shown(Moment::Later, "Chat|Zalpha"))
        .breaks("");
    for (body, expected) in [("Zdraft", ""), ("enter_pressed", "draft_lost:")] {
        waited()
            .then(post("/queue", body))
            .then(shown(Moment::Later, "Chat|Zalpha"))
            .breaks(expected);
    }
}

#[test]
fn the_enter_of_an_input_method_sends_nothing() {
    Play::default()
        .then(Entry::Composed(Sent::Nothing))
        .breaks("");
    Play::default()
        .then(Entry::Composed(Sent::AgentRequest))
        .breaks("extra_request:composing");
}

#[test]
fn ordinary_text_that_markdown_damages_is_a_warning() {
    for (said, after, expected) in [
        ("From $5 up to $10 today.", "From $5 up to $10 today.", ""),
        (
            "From $5 up to $10 today.",
            "From 5upto10 today.",
            "text_altered:",
        ),
        (
            "Set _private first.",
            "Set _private first._",
            "text_altered:",
        ),
    ] {
        asked().say(said).end(after).breaks(expected);
    }
}

#[test]
fn a_toast_goes_once_retry_has_given_a_good_answer() {
    for (floating, expected) in [("", ""), ("Oops", "stale_error:toast")] {
        let mut later = page(&format!("Chat|{floating}|Zalpha"));
        later.floating_text = floating.into();
        let failed = asked().fail(CUT, "Chat", "Chat|Oops");
        let retried = failed
            .act(PageAction::Retry, "Chat|Oops")
            .resend(&["Zhello"]);
        retried
            .say("Zalpha")
            .end("Chat|Oops|Zalpha")
            .then(Entry::Shown(Moment::Later, later))
            .breaks(expected);
    }
}

#[test]
fn an_attachment_stays_with_its_own_prompt() {
    let message = |role, text, has_file: &[&str]| {
        let mut parts = vec![json!({"type": "text", "text": text})];
        parts.extend(
            has_file
                .iter()
                .map(|it| json!({"type": "file", "filename": it})),
        );
        json!({"role": role, "parts": parts})
    };
    for (files, expected) in [(&[][..], ""), (&["a.png"], "wrong_history:attachment")] {
        let messages = json!([
            message("user", "Zhello", &["a.png"]),
            message("assistant", "Zalpha", &[]),
            message("user", "Zmore", files),
        ]);
        let attached = Play::default().act(PageAction::Attach("a.png".into()), "Chat");
        let first = attached
            .ask(&["Zhello"], "Chat")
            .say("Zalpha")
            .end("Zalpha");
        first
            .then(Entry::Prompt("Zmore".into()))
            .then(Entry::Typed("Zmore".into()))
            .then(Entry::Request(with_messages(messages)))
            .breaks(expected);
    }
}

#[test]
fn the_abort_of_stop_loses_nothing_if_nobody_catches_it() {
    let rule_after = |play: Play| {
        let thrown = Entry::Thrown("AbortError: signal is aborted".into());
        play.then(thrown).findings(&profile(["", "", "", "", ""]))[0]
            .rule
            .name()
    };
    assert_eq!(
        rule_after(asked().act(PageAction::Stop, "Chat")),
        "error_logged"
    );
    assert_eq!(rule_after(asked()), "uncaught_error");
}

#[test]
fn a_reload_may_undo_an_edit_only_while_that_has_no_whole_answer() {
    let edit = PageAction::Edit {
        old: "Zhello".into(),
        new: "Zother".into(),
    };
    let edited = || {
        answered()
            .act(edit.clone(), ANSWERED)
            .resend(&["Zother"])
            .say("Zcharlie")
    };
    for (play, expected) in [
        (edited(), ""),
        (edited().end("Chat|Zother|Zcharlie"), "wrong_history:edit"),
    ] {
        play.act(PageAction::Reload, "Chat")
            .ask(&["Zhello", "Zalpha Zbravo", "Zmore"], ANSWERED)
            .breaks(expected);
    }
}

#[test]
fn a_page_may_take_no_prompt_while_it_asks_again_for_an_approval_that_was_cut_off() {
    for (name, expected) in [
        ("approve", "control_not_found:prompt"),
        ("Copy", "prompt_not_sent:unsent"),
    ] {
        let mut page = page("Chat|Oops");
        let button = json!({"number": 1, "name": name, "isDisabled": false});
        page.buttons.push(serde_json::from_value(button).unwrap());
        waiting()
            .press("a", Decision::Approve, "named")
            .then(Entry::Request(answers(&[("a", true)])))
            .then(Entry::Ended(CUT))
            .then(Entry::Prompt("Zmore".into()))
            .then(Entry::NoRequest { stray: None, page })
            .breaks(expected);
    }
}

#[test]
fn retry_may_go_on_from_the_call_of_a_turn_that_failed() {
    for (answer, expected) in [("Zalpha Zbravo", ""), ("", "wrong_history:answer")] {
        let text = |role, text| json!({"role": role, "parts": [{"type": "text", "text": text}]});
        let sent = [
            ("user", "Zhello"),
            ("assistant", answer),
            ("user", "Zmore"),
            ("assistant", ""),
        ];
        answered()
            .ask(&["Zhello", "Zalpha Zbravo", "Zmore"], ANSWERED)
            .then(Entry::Ended(CUT))
            .act(PageAction::Retry, ANSWERED)
            .then(Entry::Prompt("Zmore".into()))
            .then(Entry::Request(with_messages(
                sent.map(|(role, it)| text(role, it)).into(),
            )))
            .breaks(expected);
    }
}

#[test]
fn retry_sends_the_newest_prompt_whether_or_not_its_turn_has_text() {
    let second = || answered().ask(&["Zhello", "Zalpha Zbravo", "Zmore"], ANSWERED);
    for play in [second(), second().say("Zhalf")] {
        let play = play
            .then(Entry::Ended(CUT))
            .act(PageAction::Retry, ANSWERED);
        play.resend(&["Zhello"]).breaks("wrong_history:retry");
    }
}

#[test]
fn retry_may_replace_only_the_last_message_of_a_turn() {
    for (kept, expected) in [("Zalpha", ""), ("Zbravo", "wrong_history:retry")] {
        let play = asked()
            .say("Zalpha")
            .say("Zbravo")
            .end("Chat|Zhello|Zalpha|Zbravo");
        play.act(PageAction::Retry, "Chat")
            .resend(&[kept, "Zhello"])
            .breaks(expected);
    }
}
