//! A failed test of a page, in the words of the person in front of it.

use super::{Evidence, Wanted, excerpt};
use crate::{
    finding::Flaw,
    json::Value,
    spec::{
        ast::Operator,
        evaluate::{Evaluator, position},
        term::{PathStep, PathStepKind, Root, Term, TermKind, Test, TestKind},
    },
    text::{count, is_blank, quote},
};

/// What a person would have seen.
struct PageEvidence {
    message: String,
    /// The message in short. It has nothing that differs between two loads of a page.
    gist: String,
}

impl PageEvidence {
    fn new(gist: impl Into<String>) -> Self {
        let gist = gist.into();
        Self {
            message: format!("the page {gist}"),
            gist,
        }
    }

    /// Adds to the message alone.
    fn followed_by(mut self, detail: &str) -> Self {
        self.message += detail;
        self
    }

    fn instead_of(self, wanted: Option<Value>) -> Self {
        match wanted {
            Some(wanted) => self.followed_by(&format!(" instead of {}", wanted.preview())),
            None => self,
        }
    }
}

impl<'v> Evaluator<'v> {
    /// Rewords the evidence against `term`, if that is one test of a page.
    pub(super) fn as_seen_on_page(
        &self,
        term: &'v Term,
        wanted: Wanted,
        evidence: Evidence,
    ) -> Evidence {
        let (subject, test) = match &term.kind {
            TermKind::Test(subject, test) => (&**subject, Some(&**test)),
            _ => (term, None),
        };
        let TermKind::Path(start, steps) = &subject.resolved().kind else {
            return evidence;
        };
        // With nothing to compare the page with, it is not the page that is wrong.
        if let Some(TestKind::Binary(_, operand)) = test.map(|test| &test.kind)
            && self.value(operand).is_none()
        {
            return evidence;
        }
        let (TermKind::Root(root), Some(value)) = (&start.kind, self.value(start)) else {
            return evidence;
        };
        let instead_of = test.and_then(|test| self.wanted_value(test, wanted));
        let sight = match root {
            Root::Page => self.describe_page(&value, steps, test, wanted),
            Root::Requests => describe_requests(&value, steps, instead_of),
            Root::Request => describe_request(&value, steps, instead_of),
            _ => return evidence,
        };
        let Some(PageEvidence { message, gist }) = sight else {
            let verb = if matches!(root, Root::Page) {
                "shows"
            } else {
                "sent"
            };
            let message = format!("the page {verb} something else: {}", evidence.message);
            return Evidence {
                message,
                ..evidence
            };
        };
        // The whole text of a page differs between two loads.
        let is_of_text = first_field(steps).is_some_and(|(field, _)| field == "text");
        Evidence {
            accepted: None,
            flaws: if is_of_text {
                vec![Flaw::at("text")]
            } else {
                evidence.flaws
            },
            message,
            span: term.span,
            label: gist.clone(),
            found: gist,
            event: None,
            element: None,
            help: None,
        }
    }

    /// The one value that would have done, if the test asks for equality.
    fn wanted_value(&self, test: &'v Test, wanted: Wanted) -> Option<Value<'v>> {
        match &test.kind {
            TestKind::Binary(Operator::Equal, operand) if wanted.as_bool() != test.is_negated => {
                self.value(operand)
            }
            _ => None,
        }
    }

    fn describe_page(
        &self,
        page: &Value<'v>,
        steps: &'v [PathStep],
        test: Option<&'v Test>,
        wanted: Wanted,
    ) -> Option<PageEvidence> {
        let (field, rest) = first_field(steps)?;
        let gist = match (field, page.get(field)?) {
            ("busy", Value::Bool(true)) => "looks busy",
            ("busy", Value::Bool(false)) => "does not look busy",
            ("showsFailure", Value::Bool(true)) => "shows a failure",
            ("showsFailure", Value::Bool(false)) => "shows no failure",
            ("acceptsInput", Value::Bool(true)) => "accepts a new prompt",
            ("acceptsInput", Value::Bool(false)) => "does not accept a new prompt",
            ("errors", Value::List(errors)) => {
                let Some(first) = errors.get(0) else {
                    return Some(PageEvidence::new("threw no uncaught error"));
                };
                let gist = format!("threw {}", count(errors.len(), "uncaught error"));
                let joint = if errors.len() > 1 { ", first" } else { ":" };
                let detail = format!("{joint} {}", quote(&first.into_string()?));
                return Some(PageEvidence::new(gist).followed_by(&detail));
            }
            ("text", Value::String(text)) => return self.describe_text(&text, rest, test?, wanted),
            _ => return None,
        };
        Some(PageEvidence::new(gist))
    }

    /// `steps` are those after `page.text`.
    fn describe_text(
        &self,
        text: &str,
        steps: &'v [PathStep],
        test: &'v Test,
        wanted: Wanted,
    ) -> Option<PageEvidence> {
        let should_show = wanted.as_bool() != test.is_negated;
        let string = |term| self.value(term)?.into_string();
        let (gist, excerpt) = match (steps.first().map(|step| &step.kind), &test.kind) {
            (Some(PathStepKind::Occurrences(part)), _) => {
                let part = string(part).filter(|part| !part.is_empty())?;
                let gist = match text.matches(&*part).count() {
                    0 => format!("does not show {}", quote(&part)),
                    1 => format!("shows {} once", quote(&part)),
                    times => format!("shows {} {times} times", quote(&part)),
                };
                (gist, excerpt::nearest_to(text, &part))
            }
            (None, TestKind::Binary(Operator::Contains, part)) => {
                let part = string(part)?;
                let verb = if should_show {
                    "does not show"
                } else {
                    "shows"
                };
                (
                    format!("{verb} {}", quote(&part)),
                    excerpt::nearest_to(text, &part),
                )
            }
            (None, TestKind::Matches(regex, pattern)) => match regex.find(text) {
                Some(found) => (
                    format!("shows text that matches {pattern}"),
                    excerpt::around(text, found.start()),
                ),
                None => (
                    format!("shows nothing that matches {pattern}"),
                    excerpt::nearest_to(text, regex.as_str()),
                ),
            },
            _ => return None,
        };
        let detail = if is_blank(text) {
            "; it is blank".into()
        } else {
            format!("; it reads {excerpt}")
        };
        Some(PageEvidence::new(gist).followed_by(&detail))
    }
}

fn describe_requests(
    requests: &Value,
    steps: &[PathStep],
    instead_of: Option<Value>,
) -> Option<PageEvidence> {
    let requests = requests.clone().into_list()?;
    let how_many = || match requests.len() {
        0 => PageEvidence::new("sent no request"),
        number => PageEvidence::new(format!("sent {}", count(number, "request"))),
    };
    let Some((first, rest)) = steps.split_first() else {
        return Some(how_many());
    };
    match first.kind {
        PathStepKind::Len => Some(how_many().instead_of(instead_of)),
        PathStepKind::Index(index) => {
            match position(index, requests.len()).and_then(|at| requests.get(at)) {
                None => {
                    Some(how_many().followed_by(&format!(", so there is no `requests[{index}]`")))
                }
                Some(_) if rest.is_empty() => Some(how_many()),
                Some(request) => describe_request(&request, rest, instead_of),
            }
        }
        _ if requests.len() == 0 => Some(how_many()),
        _ => None,
    }
}

fn describe_request(
    request: &Value,
    steps: &[PathStep],
    instead_of: Option<Value>,
) -> Option<PageEvidence> {
    let ("decision", []) = first_field(steps)? else {
        return None;
    };
    Some(match request.get("decision").and_then(Value::into_string) {
        Some(decision) => PageEvidence::new(format!("sent the decision {}", quote(&decision)))
            .instead_of(instead_of),
        None => PageEvidence::new("sent a request with no decision"),
    })
}

/// The field that a path starts with, and the steps after it.
fn first_field(steps: &[PathStep]) -> Option<(&str, &[PathStep])> {
    let (first, rest) = steps.split_first()?;
    match &first.kind {
        PathStepKind::Field(name) => Some((name, rest)),
        _ => None,
    }
}
