//! The words of a view and its keyboard access, on edited copies of the real UI package.

use crate::{
    harness::Output,
    node::{UI, lime, path_of},
};

const FACTS: &str = "node_modules/@limecloud/agent-runtime-ui/dist/runtimeFacts.js";
const REFS: &str = "node_modules/@limecloud/agent-runtime-ui/dist/refs.js";

/// A file, a text in it, and what takes its place.
type Edit<'e> = (&'e str, &'e str, &'e str);

/// Checks a fixture in which nothing fails, with this code for the words of a card's status.
fn with_status_words(code: &str) -> Output {
    let default = format!(
        "eventStatusLabel === defaultEventStatusLabel ? ({code}) : eventStatusLabel(event)"
    );
    lime()
        .edit(FACTS, "eventStatusLabel(event)", &default)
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
        "({ running: '运行中', completed: '完成', failed: '失败', canceled: '未完成' })[event.status] ?? event.status",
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

#[test]
#[ignore = "needs Node"]
fn each_regression_that_misleads_has_its_finding() {
    let (view, labels) = (format!("{UI}/projectionView.js"), format!("{UI}/labels.js"));
    let stale =
        "import { useCallback } from 'react'; const useFirst = (it) => useCallback(it, []); import";
    let once = "import { useState } from 'react';
        const Once = (props) => { const [disabled, set] = useState(false); return _jsx('button', { ...props, disabled, onClick: () => { set(true); props.onClick(); } }); };
        import";
    #[rustfmt::skip]
    let regressions: [(&[Edit], &str); 7] = [
        (&[(&labels, r#"return "Blocked""#, r#"return "Completed""#)], r#""completed" and "blocked" both read"#),
        (&[(&labels, r#"return "Blocked""#, r#"return "已完成""#)], r#"reads "已完成" when its status is "blocked""#),
        (&[(&labels, r#"return "Approve""#, r#"return "Deny""#)], r#"the decision "approve" reads "Deny""#),
        (&[(&view, "import", stale), (&view, "const otherEvents", "onResolveAction = useFirst(onResolveAction); const otherEvents")], "of an earlier render"),
        (&[(&view, "actionButtonLabel: labels?.actionButtonLabel,", "")], "`.agent-event-action` does not show the host's `labels.actionButtonLabel`"),
        (&[(FACTS, "`${event.id}:${action.decision}`", "event.id")], "two children with the same key"),
        (&[(FACTS, r#"_jsx("button""#, "_jsx(Once"), (FACTS, "import", once)], "a click disables or removes buttons"),
    ];
    for (edits, message) in regressions {
        let mut project = lime();
        for (file, from, to) in edits {
            project = project.edit(file, from, to);
        }
        let output = project
            .run("check specs/hitl-action.aui --format short")
            .says(message);
        assert!(
            !output.stdout.contains("calls nothing"),
            "{}",
            output.stdout
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn a_repeated_key_is_owned_by_the_package_that_repeats_it() {
    let model = path_of("projection/readModel.js");
    for (file, from, to, owner) in [
        (FACTS, ":${action.decision}`", "`", "runtime-ui"),
        (
            &*model,
            "decision: control,",
            "decision: 'approve',",
            "projection",
        ),
    ] {
        let project = lime().edit(file, from, to);
        let output = project.run("check specs/hitl-action.aui --format json");
        let rules = output.found("error", "rule").into_iter();
        let mut owners: Vec<_> = rules.zip(output.found("error", "owner")).collect();
        owners.retain(|(rule, _)| rule == "react_complains");
        owners.dedup();
        assert_eq!(owners, [("react_complains".into(), owner.into())]);
    }
}

#[test]
#[ignore = "needs Node"]
fn a_complaint_that_react_makes_once_fails_each_fixture() {
    let output = lime()
        .edit(FACTS, ", `${event.id}:${action.decision}`", "")
        .run("check specs/hitl-action.aui specs/approval-queue.aui --jobs 1 --format short");
    assert_eq!(
        output
            .stdout
            .matches(r#"should have a unique "key""#)
            .count(),
        2,
        "{}",
        output.stdout
    );
}
