//! Each rule on a small log: one that breaks it, and a near miss that does not.

mod actions;
mod measures;
mod model;
mod play;
mod requests;
mod status;
mod text;

use serde_json::json;

use self::play::{
    CUT, Play, answered, answers, asked, no_request, page, paid, profile, request, save, shown,
    waiting, with_messages, with_reasoning,
};
use super::{BrowserCall, Context, blocked, refused};
use crate::{
    contract::Break,
    protocol::script::{CallOutcome, Decision},
    target::page::{
        PageSettings,
        log::{Ending, Entry, Moment, Policy, Reaction},
        profile::PageProfile,
        snapshot::Usability,
    },
};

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
