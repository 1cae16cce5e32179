//! The words of a view and its keyboard access, on edited copies of the real UI package.

use crate::{harness::Output, node::lime};

const FACTS: &str = "node_modules/@limecloud/agent-runtime-ui/dist/runtimeFacts.js";
const REFS: &str = "node_modules/@limecloud/agent-runtime-ui/dist/refs.js";

/// Checks a fixture in which nothing fails, with this code for the words of a card's status.
fn with_status_words(code: &str) -> Output {
    lime()
        .edit(FACTS, "eventStatusLabel(event)", code)
        .run("check fixtures/tool-success.json --format short")
}

/// Checks a view whose ref cards have this tag, and these props in place of their `onClick`.
fn with_ref_cards(tag: &str, props: &str) -> Output {
    lime()
        .edit(REFS, r#"_jsx("button""#, &format!("_jsx('{tag}'"))
        .edit(REFS, "onClick: handleSelect", props)
        .run("check fixtures/artifact-evidence.json --format short")
}

#[test]
#[ignore = "needs Node"]
fn a_misleading_status_is_found_in_a_fixture_that_lacks_it() {
    let output = with_status_words("event.status === 'completed' ? '完成' : '运行中'").exits(1);
    insta::assert_snapshot!(output.stdout);
}

#[test]
#[ignore = "needs Node"]
fn words_for_any_other_status_call_for_words_for_the_three() {
    lime()
        .edit(
            FACTS,
            "eventStatusLabel(event)",
            "event.status === 'blocked' ? 'Waiting' : 'Running'",
        )
        .run("check fixtures/hitl-action.json")
        .exits(1)
        .says("statuses_read_alike");
}

#[test]
#[ignore = "needs Node"]
fn honest_words_no_words_and_a_clock_are_no_fault() {
    for code in [
        "({ running: '运行中', completed: '完成', failed: '失败' })[event.status]",
        "_jsx('img', { alt: event.status })",
        "null",
        "(globalThis.renders = (globalThis.renders ?? 0) + 1) > 2 ? 'a while ago' : 'just now'",
        "event.status === 'failed' ? event.source.error.text : event.status",
    ] {
        with_status_words(code).exits(0);
    }
}

#[test]
#[ignore = "needs Node"]
fn the_buttons_of_a_request_must_differ() {
    lime()
        .edit(FACTS, "actionButtonLabel(action)", "'Retry'")
        .run("check specs/hitl-action.aui --format short")
        .says(r#"the buttons for "approve" and "reject" both read "Retry""#);
}

#[test]
#[ignore = "needs Node"]
fn what_only_a_mouse_can_work_is_found() {
    let mut messages = String::new();
    for (tag, props) in [
        ("div", "onClick: handleSelect"),
        ("div", "onClick: handleSelect, tabIndex: 0"),
        ("button", "onMouseDown: handleSelect"),
        (
            "button",
            "onClick: handleSelect, onKeyDown: (it) => it.preventDefault()",
        ),
        ("button", "onClick: handleSelect, onKeyDown: handleSelect"),
    ] {
        let output = with_ref_cards(tag, props).exits(1);
        messages += &format!("{tag}, {props}\n");
        messages += output.stdout.split_inclusive('\n').next().unwrap();
    }
    insta::assert_snapshot!(messages);
}

#[test]
#[ignore = "needs Node"]
fn a_key_handler_a_link_and_a_button_that_works_once_are_no_fault() {
    for (tag, props) in [
        (
            "div",
            "onClick: handleSelect, tabIndex: 0, onKeyUp: (it) => it.key === ' ' && handleSelect()",
        ),
        ("a", "onClick: handleSelect, href: '#'"),
        (
            "button",
            "onClick: ({ target }) => { target.isUsed || handleSelect(); target.isUsed = true; }",
        ),
    ] {
        with_ref_cards(tag, props).exits(0);
    }
}
