//! Runs one assertion on what a target shows.

use super::{
    evaluate::Scope,
    evidence::{Evidence, Subject},
    plan::{Assertion, Check, Query, Term, When},
};
use crate::{
    contract::Callback,
    finding::{Finding, Rule},
    json::Value,
    text::{Span, clip, count},
    view::{Call, Dom, Element, Fault, Frame, Selector, element_origin, nearest_elements},
};

impl Check {
    /// The finding names the event to blame, if it knows one, but does not point at it.
    pub(crate) fn run(&self, frame: &dyn Frame) -> Result<Option<Finding>, Fault> {
        let scope = Scope {
            frame,
            item: None,
            arguments: None,
            is_always: matches!(self.when, When::Always),
        };
        let failure = match &self.assertion {
            Assertion::Expect(condition) => holds(&scope, condition, Rule::ExpectFailed),
            Assertion::Dom(selector, span, query) => {
                let dom = frame.dom()?;
                Matches {
                    elements: selector.select(dom),
                    dom,
                    frame,
                    selector,
                    span: *span,
                }
                .query(&scope, query)
            }
            Assertion::Click(selector, span, callback, condition) => {
                let dom = frame.dom()?;
                let matches = Matches {
                    elements: selector.select(dom),
                    dom,
                    frame,
                    selector,
                    span: *span,
                };
                match matches.only() {
                    Ok(element) => {
                        let calls = frame.click(&[element.id])?.concat();
                        self.judge_click(&scope, &calls, *callback, condition.as_ref())
                            .map_err(|it| matches.blame(*it, element))
                    }
                    Err(finding) => Err(finding),
                }
            }
        };
        Ok(failure.err().map(|finding| self.sign(*finding)))
    }

    pub(crate) fn is_about_dom(&self) -> bool {
        !matches!(self.assertion, Assertion::Expect(_))
    }

    fn judge_click(
        &self,
        scope: &Scope,
        calls: &[Call],
        callback: Callback,
        condition: Option<&Term>,
    ) -> Verdict {
        match calls {
            [call] if call.callback == callback.name() => {
                let scope = Scope {
                    frame: scope.frame,
                    item: None,
                    arguments: Some(&call.args),
                    is_always: scope.is_always,
                };
                condition.map_or(Ok(()), |condition| {
                    holds(&scope, condition, Rule::ClickFailed)
                })
            }
            _ => {
                let found = Call::list(calls);
                let message = format!(
                    "expected the click to call `{}` once, but it calls {found}",
                    callback.name()
                );
                Err(Box::new(
                    Finding::error(Rule::ClickFailed, message)
                        .at(self.span, format!("calls {found}"))
                        .about("", found),
                ))
            }
        }
    }

    fn sign(&self, mut finding: Finding) -> Finding {
        let moment = match &self.when {
            When::End => String::new(),
            When::After(id, _) => format!("after {id}: "),
            When::Always => "always: ".into(),
        };
        finding.subject.get_or_insert_default().0 = format!("{moment}{}", self.text);
        finding.notes.extend(
            self.because
                .iter()
                .map(|because| format!("because: {because}")),
        );
        Finding {
            case: self.case.clone(),
            ..finding
        }
    }
}

type Verdict<T = ()> = Result<T, Box<Finding>>;

fn holds<'v>(scope: &Scope<'v>, condition: &'v Term, rule: Rule) -> Verdict {
    if scope.truth(condition) == Some(true) {
        Ok(())
    } else {
        Err(failure(rule, scope.explain(condition, true)))
    }
}

fn failure(rule: Rule, evidence: Evidence) -> Box<Finding> {
    let finding = Finding {
        event: evidence.event,
        ..Finding::error(rule, evidence.message)
    };
    Box::new(
        finding
            .at(evidence.span, evidence.label)
            .help(evidence.help)
            .about("", evidence.found),
    )
}

struct Matches<'m> {
    elements: Vec<Element<'m>>,
    dom: &'m Dom,
    frame: &'m dyn Frame,
    selector: &'m Selector,
    span: Span,
}

impl<'m> Matches<'m> {
    fn query<'v>(&self, scope: &Scope<'v>, query: &'v Query) -> Verdict {
        let (name, value, test) = match query {
            Query::Exists(exists) if *exists != self.elements.is_empty() => return Ok(()),
            Query::Exists(true) => return Err(self.none()),
            Query::Exists(false) => {
                let found = count(self.elements.len(), "element");
                let finding = Finding::error(
                    Rule::DomFailed,
                    format!("expected nothing to match {}, found {found}", self.name()),
                );
                return Err(self.showing(
                    finding
                        .at(self.span, format!("matches {found}"))
                        .about("", found),
                ));
            }
            Query::Count(test) => (
                "the number of elements that match".into(),
                Some(self.elements.len().into()),
                test,
            ),
            Query::Text(test) => ("the text of".into(), Some(self.only()?.text().into()), test),
            Query::Attribute(name, test) => (
                format!("`{name}` of"),
                self.only()?
                    .attribute(name)
                    .map(|it| Value::from(it.to_owned())),
                test,
            ),
        };
        if scope.test(value.as_ref(), test) == Some(true) {
            return Ok(());
        }
        let subject = Subject::new(format!("{name} {}", self.name()), test.span, value);
        Err(self.showing(*failure(
            Rule::DomFailed,
            scope.explain_test(subject, test, true),
        )))
    }

    fn only(&self) -> Verdict<Element<'m>> {
        match self.elements[..] {
            [element] => Ok(element),
            [] => Err(self.none()),
            _ => {
                let found = count(self.elements.len(), "element");
                let finding = Finding::error(
                    Rule::SeveralElementsMatch,
                    format!(
                        "expected one element to match {}, found {found}",
                        self.name()
                    ),
                );
                Err(self.showing(
                    finding
                        .at(self.span, format!("matches {found}"))
                        .about("", found),
                ))
            }
        }
    }

    fn none(&self) -> Box<Finding> {
        let finding = Finding::error(
            Rule::NoElementMatches,
            format!("no element matches {}", self.name()),
        );
        self.showing(
            finding
                .at(self.span, "matches nothing")
                .about("", "nothing"),
        )
    }

    /// Adds the elements that matched, or else those that came nearest.
    fn showing(&self, finding: Finding) -> Box<Finding> {
        let (heading, shown) = match self.elements.len() {
            0 => (
                "The nearest elements:",
                nearest_elements(self.selector, self.dom),
            ),
            1..=3 => ("It matches:", self.elements.clone()),
            _ => ("The first matches:", self.elements[..3].to_vec()),
        };
        let Some(first) = shown.first() else {
            return Box::new(finding);
        };
        let tags: String = shown
            .iter()
            .map(|element| format!("\n  {}", element.opening_tag()))
            .collect();
        self.blame(finding.note(format!("{heading}{tags}")), *first)
    }

    fn blame(&self, finding: Finding, element: Element) -> Box<Finding> {
        Box::new(Finding {
            event: element_origin(&self.frame.state(), element).or(finding.event),
            ..finding
        })
    }

    fn name(&self) -> String {
        format!("`{}`", clip(&self.selector.text, 120))
    }
}
