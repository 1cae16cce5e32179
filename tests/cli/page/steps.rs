//! The steps of a scenario that only a page can take.

use super::Chat;
use crate::{
    harness::{blocks, read},
    scenarios::spec_of,
};

const TURN: &str = "user says 'Zone'\nagent says 'Zalpha'\nagent ends";

/// The steps, what then holds of the sound page, and the text of the page that is changed to break that, with its replacement.
#[rustfmt::skip]
const STEPS: [(&str, &str, &str, &str); 13] = [
    ("user says 'Zone'\nagent says 'Zalpha '\nconnection breaks", "page.showsFailure", "`Sorry: ${error.message}`", "''"),
    ("user says 'Zone'\nagent says 'Zalpha '\nconnection closes", "page.showsFailure", "let isFinished = false", "let isFinished = true"),
    ("user says 'Zone'\nserver answers 503", "page.text contains '503'", "status ${response.status}", "bad"),
    ("user says 'Zone'\nagent says 'Zalpha '\nuser stops", "requests[0].aborted and page.text contains 'Zalpha'", "controller.abort()", "{ messages.pop(); controller.abort(); }"),
    ("TURN\nuser retries\nagent says 'Zbravo'\nagent ends", "requests[1].messages.map(text) == ['Zone']", "messages.splice(index + 1)", "messages.push(messages[index])"),
    ("TURN\nuser edits 'Zone' to 'Ztwo'\nagent says 'Zbravo'\nagent ends", "requests[1].messages.map(text) == ['Ztwo']", "messages[index].parts[0].text = text", ""),
    ("TURN\nuser starts a chat\nuser says 'Ztwo'\nagent says 'Zbravo'\nagent ends", "requests[1].messages.map(text) == ['Ztwo']", "messages.splice(0)", ""),
    ("TURN\nuser reloads", "page.text contains 'Zalpha'", "localStorage.messages ?? ", ""),
    ("user clicks 'textarea'", "dom('textarea:focus').len == 1", "let controller;", "let controller; box.onfocus = () => box.blur();"),
    ("user clicks 'textarea'\nuser types 'Zone'\nuser clicks 'form button'\nagent says 'Zalpha'\nagent ends", "requests[0].messages[0].text == 'Zone'", "text: box.value", "text: box.value.slice(0, -1)"),
    ("user clicks 'textarea'\nuser types 'Zone'\nuser presses 'Enter'", "requests.len == 1", r#"event.key === "Enter") form"#, r#"event.key === "Return") form"#),
    ("user says 'Zone'\nagent asks 'pay'\nuser approves", "requests[1].decision == 'approve'", "part, true", "part, false"),
    ("user says 'Zone'\nagent asks 'pay'\nuser rejects", "requests[1].decision == 'reject'", "part, false", "part, true"),
];

pub(crate) fn with_actions() -> Chat {
    Chat::new().with_script(include_str!("actions.js"))
}

fn body_of(steps: &str, holds: &str) -> String {
    format!(
        "needs page\n{}\nexpect {holds}",
        steps.replace("TURN", TURN)
    )
}

#[test]
#[ignore = "needs Chromium"]
fn each_step_passes_on_a_sound_page() {
    let manual = read("docs/scenarios.md");
    let (_, example) = blocks(&manual)
        .into_iter()
        .find(|it| it.0 == "aui page")
        .unwrap();
    let spec = spec_of(STEPS.map(|(steps, holds, ..)| body_of(steps, holds))) + example;
    insta::assert_snapshot!(
        with_actions()
            .file("a.aui", &spec)
            .run("check a.aui")
            .exits(0)
            .stdout
    );
}

#[test]
#[ignore = "needs Chromium"]
fn each_step_fails_on_a_page_that_gets_it_wrong() {
    let mut messages = String::new();
    for (steps, holds, from, to) in STEPS {
        let chat = with_actions()
            .edit("chat.js", from, to)
            .file("a.aui", &spec_of([body_of(steps, holds)]));
        messages += &chat.run("check a.aui --format short").exits(1).stdout;
    }
    insta::assert_snapshot!(messages);
}

#[test]
#[ignore = "needs Chromium"]
fn a_control_with_an_unusual_name_is_named_in_the_settings() {
    let spec = spec_of([format!(
        "{TURN}\nuser retries\nagent says 'Zbravo'\nagent ends"
    )]);
    let chat = with_actions()
        .edit("chat.js", r#""Retry""#, r#""Once more""#)
        .file("a.aui", &spec);
    chat.run("check a.aui").exits(1).says("set `retry`");
    chat.with_settings(r#"retry = "button:has-text('Once more')""#)
        .run("check a.aui")
        .exits(0);
    with_actions()
        .edit("chat.js", r#""New chat""#, r#""Fresh start""#)
        .with_settings(r#"new_chat = "button:has-text('Fresh start')""#)
        .run("check specs/page/new-chat.aui")
        .exits(0)
        .says("1 passed");
}

#[test]
#[ignore = "needs Chromium"]
fn a_baseline_of_the_built_in_suite_from_when_it_had_fixtures_still_fits() {
    let stored = read("tests/compatibility/page/baseline.json")
        .replace(r#""specs/"#, r#""builtin:/specs/"#)
        .replace(r#""fixtures/"#, r#""builtin:/fixtures/"#);
    let chat = Chat::new()
        .edit(
            "chat.js",
            "`Sorry: ${error.message}`",
            "(box.locked = true) && ''",
        )
        .edit(
            "chat.js",
            "box.disabled = false",
            "box.disabled = Boolean(box.locked)",
        )
        .file("b.json", &stored);
    let check = "check builtin:/specs/page/cut.aui builtin:/specs/page/error.aui --baseline b.json";
    let output = chat.run(check).exits(0).says("2 expected findings");
    assert!(!output.all().contains("gone"), "{output:?}");
    chat.run(&format!("{check} --update-baseline"))
        .exits(0)
        .says("7 known failures");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_takes_a_prompt_only_after_retry_locks_nobody_out() {
    let chat = with_actions().edit(
        "chat.js",
        "box.disabled = false",
        "box.disabled = failure.textContent !== ''",
    );
    let chat = chat.edit("chat.js", "let isFinished = false", "let isFinished = true");
    chat.run("check specs/page/error.aui specs/page/status.aui")
        .exits(0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_may_ask_before_it_starts_a_chat_and_one_with_no_controls_says_what_was_not_tried() {
    let asks = with_actions().edit(
        "chat.js",
        "controller?.abort();",
        "if (!confirm('Sure?')) return; controller?.abort();",
    );
    asks.run("check specs/page/new-chat.aui")
        .exits(0)
        .says("1 passed");
    Chat::new()
        .run("check specs/page/stop.aui specs/page/edit.aui specs/page/text.aui --deny-warnings")
        .exits(0)
        .says("Not tried, since the page showed no control for it: Stop; an edit.");
}

#[test]
#[ignore = "needs Chromium"]
fn retry_may_open_a_menu() {
    let retry = r#"control("Retry", () => resend(prompt, messages[prompt].parts[0].text))"#;
    let menu = format!(
        r#"control("Regenerate", () => log.append(control("Shorter", () => {{}}), {retry}))"#
    );
    with_actions()
        .edit("chat.js", retry, &menu)
        .run("check specs/page/regenerate.aui")
        .exits(0)
        .says("1 passed");
}

#[test]
#[ignore = "needs Chromium"]
fn the_retry_of_an_earlier_answer_is_never_pressed() {
    let spec = spec_of([format!(
        "{TURN}\nuser says 'Ztwo'\nserver answers 500\nuser retries\nagent says 'Zbravo'\nagent ends"
    )]);
    let of_the_first_answer =
        r#"log.children[1]?.after(control("Retry", () => resend(0, "Zone")));"#;
    let chat = || {
        let with_both = format!("{of_the_first_answer} if (status.textContent) log");
        with_actions().file("a.aui", &spec).edit(
            "chat.js",
            "if (status.textContent) log",
            &with_both,
        )
    };
    let own = r#"log.append(control("Retry""#;
    chat()
        .edit("chat.js", own, r#"failure.append(control("Retry""#)
        .run("check a.aui")
        .exits(0);
    chat()
        .edit("chat.js", own, r#"log.append(control("Other""#)
        .run("check a.aui")
        .exits(1)
        .says("no control that can be used to retry");
}
