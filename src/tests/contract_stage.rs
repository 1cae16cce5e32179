//! The contract stage against broken HTML, which the reference alone can never produce.

use std::path::Path;

use crate::{
    finding::Rule,
    json::Value,
    runner::{Loaded, files},
    secret::Harmless,
};
use crate::{
    runner::Stream,
    view::{Call, Dom, Fault, Frame, NodeId, Rendered, check},
};

/// A state with HTML of its own. Its clicks are the reference's, less what `edit_call` does to them.
pub(super) struct EditedFrame {
    state: serde_json::Value,
    dom: Dom,
    edit_call: fn(Call) -> Vec<Call>,
}

impl EditedFrame {
    /// The reference's HTML, edited, and parsed again.
    pub(super) fn of(
        state: serde_json::Value,
        edit: impl Fn(String) -> String,
        edit_call: fn(Call) -> Vec<Call>,
    ) -> Self {
        let html = edit(
            Rendered::of(&(&state).into())
                .dom
                .to_html(&|text| text.into()),
        );
        Self {
            state,
            dom: Dom::parse(&html).unwrap(),
            edit_call,
        }
    }
}

impl Frame for EditedFrame {
    fn state(&self) -> Value<'_> {
        (&self.state).into()
    }

    fn events(&self) -> Value<'_> {
        Value::Null
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.dom)
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        let buttons = |dom: &Dom| {
            dom.elements()
                .filter(|it| it.tag() == "button")
                .map(|it| it.id)
                .collect::<Vec<_>>()
        };
        let reference = Rendered::of(&self.state());
        let (own, theirs) = (buttons(&self.dom), buttons(&reference.dom));
        let call = |id| reference.click(*theirs.get(own.iter().position(|button| button == id)?)?);
        Ok(elements
            .iter()
            .map(|id| call(id).map_or(Vec::new(), self.edit_call))
            .collect())
    }
}

fn findings(
    fixture: &str,
    after: &str,
    edit: impl Fn(String) -> String,
    edit_call: fn(Call) -> Vec<Call>,
) -> Vec<(Rule, String)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{fixture}.json"));
    let loaded = Loaded::read(vec![files::read_input(&path).unwrap()], None);
    let (Stream { delivery, .. }, _) = loaded.validate(&Harmless::default());
    let mut replay = crate::projection::Replay::new(&delivery);
    let state = replay
        .seek(delivery.point_after(after).unwrap())
        .state()
        .to_json();
    let frame = EditedFrame::of(state, edit, edit_call);
    check(&frame)
        .unwrap()
        .into_iter()
        .map(|it| {
            (
                it.rule,
                format!("{}: {}", it.event.unwrap_or_default(), it.message),
            )
        })
        .collect()
}

/// A fixture, the event after which to look, a piece of HTML, what it becomes, and the rule that fires.
const BREAKAGES: [(&str, &str, &str, &str, Rule); 11] = [
    (
        "tool-failure",
        "failure",
        "<strong>book_berth",
        "<strong hidden>book_berth",
        Rule::TextMismatch,
    ),
    (
        "text-basic",
        "answer-1",
        "<p>The night",
        "<p style='display: none'>The night",
        Rule::TextMismatch,
    ),
    (
        "tool-failure",
        "failure",
        r#" data-tool-status="failed""#,
        "",
        Rule::AttributeMismatch,
    ),
    (
        "tool-failure",
        "failure",
        "agent-tool-call failed",
        "agent-tool-call completed",
        Rule::AttributeMismatch,
    ),
    (
        "tool-failure",
        "failure",
        "<strong>book_berth</strong>",
        "",
        Rule::TextMismatch,
    ),
    (
        "tool-failure",
        "failure",
        "agent-process-entry failed",
        "failed",
        Rule::ElementMissing,
    ),
    (
        "text-basic",
        "answer-1",
        "The night",
        "The nightThe night",
        Rule::TextMismatch,
    ),
    (
        "text-basic",
        "answer-1",
        "<p>The night",
        "<p class=old>The</p><p>The night",
        Rule::TextMismatch,
    ),
    (
        "hitl-action",
        "pay-request",
        "<strong>1</strong>",
        "<strong>11</strong>",
        Rule::TextMismatch,
    ),
    (
        "hitl-action",
        "end",
        "</aside>",
        r#"<div class="agent-artifact-refs"></div></aside>"#,
        Rule::ElementUnexpected,
    ),
    (
        "subagent-handoff",
        "end",
        "agent-team-workbench",
        "team",
        Rule::ElementMissing,
    ),
];

#[test]
fn broken_html_is_found() {
    let mut messages = Vec::new();
    for (fixture, after, from, to, rule) in BREAKAGES {
        let found = findings(
            fixture,
            after,
            |html| html.replacen(from, to, 1),
            |call| vec![call],
        );
        assert_eq!(
            found.iter().map(|it| it.0).collect::<Vec<_>>(),
            [rule],
            "{from}"
        );
        messages.push(found[0].1.clone());
    }
    insta::assert_snapshot!(messages.join("\n"));
}

fn swap(html: &str) -> String {
    html.replace("=\"approve\"", "=\"x\"")
        .replace("=\"reject\"", "=\"approve\"")
        .replace("=\"x\"", "=\"reject\"")
}

#[test]
fn swapped_elements_are_one_finding() {
    let swapped = |mut call: Call| {
        let decision = if call.args[1]["decision"] == "approve" {
            "reject"
        } else {
            "approve"
        };
        call.args[1]["decision"] = decision.into();
        call.args[1]["labelKey"] = format!("agent.action.{decision}").into();
        vec![call]
    };
    let with_their_labels = |html: String| {
        let html = swap(&html)
            .replace(">Approve<", ">x<")
            .replace(">Reject<", ">Approve<");
        html.replace(">x<", ">Reject<")
    };
    let found = findings("hitl-action", "pay-request", with_their_labels, swapped);
    assert_eq!(
        found.iter().map(|it| it.0).collect::<Vec<_>>(),
        [Rule::ElementsOutOfOrder]
    );
}

#[test]
fn elements_out_of_order_or_number_are_still_checked() {
    let rules = |found: Vec<(Rule, String)>| found.into_iter().map(|it| it.0).collect::<Vec<_>>();
    assert!(
        rules(findings(
            "hitl-action",
            "pay-request",
            |html| swap(&html),
            |_| vec![]
        ))
        .contains(&Rule::CallbackMismatch)
    );

    let without_last = |html: String| {
        html.replace("agent-process-entry failed", "")
            .replace("data-entry-kind", "kind")
    };
    let found = findings("tool-failure", "failure", without_last, |call| vec![call]);
    assert!(found[0].1.contains("`timeline[3]` has no"), "{found:?}");
    assert!(
        found.len() == 4 && found[1..].iter().all(|it| it.1.contains("data-entry-kind")),
        "{found:?}"
    );
}

#[test]
fn wrong_calls_are_found() {
    let always_approves = |mut call: Call| {
        call.args[1]["decision"] = "approve".into();
        vec![call]
    };
    for (edit_call, expected) in [
        (always_approves as fn(_) -> _, 1),
        (|call: Call| vec![call.clone(), call], 2),
        (|_| vec![], 2),
    ] {
        let found = findings("hitl-action", "pay-request", |html| html, edit_call);
        assert_eq!(
            found.iter().map(|it| it.0).collect::<Vec<_>>(),
            vec![Rule::CallbackMismatch; expected]
        );
    }
}

#[test]
fn labels_and_wrappers_are_free() {
    let decorate = |html: String| {
        html.replace("<strong>", "<div><em>标题 </em><strong>")
            .replace("</strong>", "</strong></div>")
            .replace("</p>", "</p><p class=hint>May be wrong</p>")
    };
    for fixture in [
        "subagent-handoff",
        "parallel-tools",
        "artifact-evidence",
        "two-messages",
    ] {
        assert_eq!(findings(fixture, "end", decorate, |call| vec![call]), []);
    }
}

#[test]
#[ignore = "needs the outside corpus"]
fn outside_corpus_has_no_false_alarm_on_what_lime_renders() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/parity");
    let pages: Vec<_> = glob::glob(folder.join("*.html").to_str().unwrap())
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!(pages.len(), 40);
    for page in pages {
        let state =
            serde_json::from_slice(&std::fs::read(page.with_extension("state.json")).unwrap())
                .unwrap();
        let frame = EditedFrame {
            state,
            dom: Dom::parse(&std::fs::read_to_string(&page).unwrap()).unwrap(),
            edit_call: |call| vec![call],
        };
        let found: Vec<_> = check(&frame)
            .unwrap()
            .into_iter()
            .map(|finding| finding.message)
            .collect();
        assert!(found.is_empty(), "{}: {found:#?}", page.display());
        assert!(
            crate::contract::Type::Record(&crate::contract::state::STATE)
                .type_error(&frame.state(), crate::contract::Events::Checked)
                .is_none()
        );
    }
}
