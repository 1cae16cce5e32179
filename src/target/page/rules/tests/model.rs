//! The rules that only a model's requests can break.

use serde_json::json;

use super::{CUT, Play, profile, shown};
use crate::{
    contract::PageAction,
    protocol::{
        chat::{AgentRequest, Confidence, LAST_WORD_AFTER_STOP},
        read_request,
        script::Shortfall,
    },
    target::page::{
        log::{Ending, Entry, Moment, Sent},
        profile::{Endpoint, PageProfile},
        rules::no_history,
        shape::Shape,
    },
};

/// The messages are parted by `|`. The user's begin with `>`.
fn request(messages: &str) -> AgentRequest {
    let message = |text: &str| match text.strip_prefix('>') {
        Some(prompt) => json!({"role": "user", "content": prompt}),
        None => json!({"role": "assistant", "content": text}),
    };
    let body = json!({"messages": messages.split('|').map(message).collect::<Vec<_>>()});
    read_request("/chat/completions", &body.to_string()).unwrap()
}

fn behind_the_app() -> PageProfile {
    let mut profile = profile([""; 5]);
    profile.endpoint = Some(Endpoint {
        codec: request("").codec,
        path: String::new(),
        confidence: Confidence::Sure,
        shape: Shape::USUAL,
        is_behind_the_app: true,
    });
    profile
}

fn ask(play: Play, prompt: &str, messages: &str) -> Play {
    play.then(Entry::Prompt(prompt.into()))
        .then(shown(Moment::BeforePrompt, "Chat"))
        .then(Entry::Request(request(messages)))
}

fn answering() -> Play {
    ask(Play::default(), "Zhello", ">Zhello").say("Zalpha")
}

#[test]
fn a_server_sends_each_turn_once_and_in_order_or_all_in_one_message() {
    for (messages, expected) in [
        (">Zhello|Zalpha|>Zmore", ""),
        ("Welcome|>Be brief: Zhello|Zalpha|>Be brief: Zmore", ""),
        (">User: Zhello\nYou: Zalpha\nUser: Zmore", ""),
        (">Zmore", "wrong_history:answer"),
        (">Zmore|Zalpha|>Zhello", "wrong_history:order"),
        (
            ">Zhello|Zalpha|>Zhello|Zalpha|>Zmore",
            "wrong_history:doubled",
        ),
    ] {
        ask(answering().end("Zalpha"), "Zmore", messages).breaks_on(&behind_the_app(), expected);
    }
}

#[test]
fn an_app_with_no_history_at_all_gets_one_warning() {
    let second = |messages| ask(answering().end("Zalpha"), "Zmore", messages);
    assert!(no_history(&second(">Zhello|>Zmore").into_log()).is_none());
    assert!(no_history(&second(">Zmore").into_log()).is_some_and(|it| !it.is_error()));
    let mut profile = behind_the_app();
    profile.forgets = true;
    second(">Zmore").breaks_on(&profile, "");
}

#[test]
fn no_request_holds_the_turns_of_another_visitor() {
    let first = |messages| ask(Play::default(), "Zhello", messages);
    first(">An example|Its answer|>Zhello").breaks_on(&behind_the_app(), "");
    first(">Zprompt2|Zfourth|>Zhello").breaks_on(&behind_the_app(), "shared_history:");
    let tagged = answering()
        .then(Entry::AnothersTurns)
        .then(Entry::Request(request(">Zhello")));
    tagged.breaks_on(&behind_the_app(), "shared_history:");
}

#[test]
fn an_error_is_not_sent_as_the_models_words() {
    for (answer, expected) in [
        ("Zalpha", ""),
        ("Zalpha APIError: cut", "error_sent_as_answer:"),
    ] {
        let failed = answering().fail(CUT, "Chat", "Chat|Oops");
        ask(failed, "Zmore", &format!(">Zhello|{answer}|>Zmore"))
            .breaks_on(&behind_the_app(), expected);
    }
}

#[test]
fn stop_ends_the_answer_and_should_end_the_models_request() {
    let aborted = || Some(Entry::Aborted { request: 0 });
    for (entry, last, expected) in [
        (aborted(), "", ""),
        (None, "", "model_left_running:"),
        (None, LAST_WORD_AFTER_STOP, "stop_ignored:"),
    ] {
        let mut play = answering().act(PageAction::Stop, "Zalpha");
        play.0.extend(entry);
        play.then(Entry::Ended(Ending::Canceled))
            .then(shown(Moment::Ended, &format!("Zalpha {last}")))
            .breaks_on(&behind_the_app(), expected);
    }
}

#[test]
fn a_second_prompt_may_leave_the_first_request_open_if_its_text_stops() {
    for (after, expected) in [("Zalpha", ""), ("Zalpha Zbravo", "extra_request:overlap")] {
        answering()
            .act(PageAction::Interject("Zdraft".into()), "Zalpha")
            .then(Entry::Interjected("Zdraft".into(), Sent::AgentRequest))
            .say("Zbravo")
            .end(after)
            .breaks_on(&behind_the_app(), expected);
    }
}

#[test]
fn an_answer_that_is_cut_short_does_not_look_whole() {
    for (after, expected) in [
        ("Zalpha|Truncated", ""),
        ("Zalpha", "cut_looks_finished:length"),
    ] {
        let ending = Ending::CutShort(Shortfall::Length);
        answering()
            .fail(ending, "Zalpha", after)
            .breaks_on(&behind_the_app(), expected);
    }
}

#[test]
fn a_key_in_the_traffic_is_reported_unless_the_samples_have_shown_it() {
    let mut profile = behind_the_app();
    let found = || answering().then(Entry::KeyFound("the page".into()));
    found().breaks_on(&profile, "key_leaked:");
    profile.leaks_key = true;
    found().breaks_on(&profile, "");
}
