//! What a spec says of a page, held against a frame that stands in for one.

use serde_json::json;

use super::compile::compile_snippet;
use crate::{
    finding::{Finding, Rule},
    json::Value,
    view::{Call, Click, Dom, Fault, Frame, NodeId, PageFrame},
};

/// A button sends one request for each word of its `data-sends`, with that word as the decision.
const HTML: &str = "<button data-sends=approve>Approve</button><button data-sends=approve>Reject</button>\
    <button data-sends='approve approve'>Twice</button><button>Idle</button><button disabled>Off</button>";

struct FakePage {
    is_page: bool,
    state: serde_json::Value,
    dom: Dom,
    facts: serde_json::Value,
    requests: serde_json::Value,
}

impl FakePage {
    fn new() -> Self {
        let prompt = json!({"role": "user", "text": "When?"});
        Self {
            is_page: true,
            state: json!({
                "messages": [{"text": "When?"}, {"text": "At nine."}],
                "ephemeralUi": {"books": [{"page": 3, "requests": 4, "request": 5}]},
            }),
            dom: Dom::parse(HTML).unwrap(),
            facts: json!({
                "text": "When?\nAt ten. At ten.",
                "busy": true,
                "showsFailure": false,
                "acceptsInput": false,
                "errors": ["x is not defined"],
            }),
            requests: json!([
                {"messages": [prompt], "body": {"id": "a"}},
                {"messages": [prompt], "decision": "approve", "body": {}},
            ]),
        }
    }

    fn failure(&self, assertion: &str) -> Option<Finding> {
        let compiled = compile_snippet(assertion.into());
        assert!(compiled.findings.is_empty(), "{:?}", compiled.findings);
        compiled.plan.checks[0].run(self, None).unwrap()
    }
}

impl Frame for FakePage {
    fn state(&self) -> Value<'_> {
        Value::from(&self.state)
    }

    fn events(&self) -> Value<'_> {
        Value::Null
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.dom)
    }

    fn click(&self, _: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        unreachable!("a page has no callbacks")
    }

    fn page(&self) -> Option<&dyn PageFrame> {
        self.is_page.then_some(self)
    }
}

impl PageFrame for FakePage {
    fn facts(&self) -> &serde_json::Value {
        &self.facts
    }

    fn requests(&self) -> &serde_json::Value {
        &self.requests
    }

    fn click_and_watch(&self, element: NodeId) -> Result<Click, Fault> {
        let button = self.dom.element(element).unwrap();
        if button.attribute("disabled").is_some() {
            return Ok(Click::Impossible("is disabled"));
        }
        let decisions = button
            .attribute("data-sends")
            .unwrap_or("")
            .split_whitespace();
        let request = |decision| json!({"messages": [], "decision": decision, "body": {}});
        Ok(Click::Sent(decisions.map(request).collect()))
    }
}

const TRUE_OF_THE_PAGE: [&str; 11] = [
    "expect page.busy and not page.showsFailure and page.acceptsInput == false",
    "expect page.text contains messages[0].text and page.errors[0] startsWith 'x'",
    "expect page.errors[1] absent",
    "expect not requests[2] exists",
    "expect requests[0].decision absent and requests[-1].decision == 'approve'",
    "expect requests.all(messages[0].role == 'user') and requests[0].body.id == 'a'",
    "expect messages.any(page.text contains text)",
    "expect ephemeralUi.books.all(state.page.busy and state.requests.len == 2)",
    "click \"button:has-text('approve')\" sends",
    "click \"button:has-text('approve')\" sends where request.decision == requests[1].decision",
    "click \"button:has-text('idle')\" sends nothing",
];

#[test]
fn what_is_true_of_the_page_passes() {
    for assertion in TRUE_OF_THE_PAGE {
        let failure = FakePage::new().failure(assertion);
        assert!(failure.is_none(), "{assertion}: {failure:?}");
    }
}

#[test]
fn nothing_about_a_page_passes_on_another_target() {
    let no_page = FakePage {
        is_page: false,
        ..FakePage::new()
    };
    let others = [
        "expect page absent",
        "expect true or page.busy",
        "expect not messages.any(page.busy)",
        "dom 'button' count != requests.len",
    ];
    for assertion in TRUE_OF_THE_PAGE.into_iter().chain(others) {
        let failure = no_page.failure(assertion).expect(assertion);
        assert_eq!(failure.rule, Rule::PageFailed);
        assert!(failure.help.unwrap().contains("needs page"));
    }
}

#[test]
fn the_field_of_an_item_wins_over_the_page() {
    let assertion = "expect ephemeralUi.books.all(page == 3 and requests == 4 and request == 5)";
    assert!(FakePage::new().failure(assertion).is_none());
    assert!(!compile_snippet(assertion.into()).plan.checks[0].is_about_page());
}

#[test]
fn a_failure_says_what_a_person_would_have_seen() {
    let mut messages = String::new();
    for assertion in [
        "expect not page.busy",
        "expect page.showsFailure == true",
        "expect page.showsFailure or page.acceptsInput",
        "expect page.errors == []",
        "expect page.text contains 'Zalpha'",
        "expect page.text not contains 'ten'",
        "expect page.text matches /nine/",
        "expect not page.text matches /t.n/",
        "expect page.text.occurrences('At ten.') == 1",
        "expect page.text.len > 100",
        "expect page.text contains messages[5].text",
        "expect messages.all(page.text contains text)",
        "expect requests.len == 1",
        "expect requests[2].messages.len > 0",
        "expect requests[1] absent",
        "expect requests[0].decision == 'reject'",
        "expect requests[1].messages.map(role) == ['user', 'assistant']",
        "expect state.requests[0].body.model exists",
        "click \"button:has-text('Reject')\" sends where request.decision == 'reject'",
        "click \"button:has-text('Reject')\" sends nothing",
        "click \"button:has-text('Twice')\" sends",
        "click \"button:has-text('Idle')\" sends where true",
        "click \"button:has-text('Off')\" sends nothing",
        "click \"button:has-text('Deny')\" sends nothing",
        "click \"button:has-text('e')\" sends",
    ] {
        let failure = FakePage::new().failure(assertion).expect(assertion);
        messages += &format!(
            "{assertion}\n{}: {}\n",
            failure.rule.name(),
            failure.message
        );
        for note in &failure.notes {
            messages += &format!("{note}\n");
        }
        messages += "\n";
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_baseline_knows_a_failure_whatever_else_the_page_reads() {
    let mut later = FakePage::new();
    later.facts["text"] = json!("12:01 When?");
    let key_on = |page: &FakePage| {
        page.failure("expect page.text contains 'nine'")
            .unwrap()
            .key
            .unwrap()
            .found
            .first
    };
    assert_eq!(key_on(&later), key_on(&FakePage::new()));
}
