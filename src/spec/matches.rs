//! The elements that a selector matches, and the failures that show them.

use super::{
    evaluate::Evaluator,
    evidence::{Traced, Wanted},
    failure::{Verdict, failure, failure_from},
    plan::Query,
    term::{Locator, Test},
};
use crate::{
    finding::{Finding, Flaw, Rule},
    json::Value,
    text::{clip, count, quote},
    view::{Dom, Element, Fault, Frame, element_origin, nearest_elements},
};

/// The most matching elements that a finding shows.
const MAX_SHOWN: usize = 3;

/// The elements that a selector matches in one frame.
pub(super) struct Matches<'m> {
    elements: Vec<Element<'m>>,
    dom: &'m Dom,
    frame: &'m dyn Frame,
    pub locator: &'m Locator,
}

impl<'m> Matches<'m> {
    pub(super) fn find(locator: &'m Locator, frame: &'m dyn Frame) -> Result<Self, Fault> {
        let dom = frame.dom()?;
        Ok(Self {
            elements: locator.selector.select(dom),
            dom,
            frame,
            locator,
        })
    }

    pub(super) fn answer<'v>(&self, evaluator: &Evaluator<'v>, query: &'v Query) -> Verdict {
        match query {
            Query::Exists if self.elements.is_empty() => Err(self.none()),
            Query::Absent if !self.elements.is_empty() => {
                Err(self.too_many(Rule::DomFailed, "nothing"))
            }
            Query::Exists | Query::Absent => Ok(()),
            Query::Count(test) => {
                let number = Some(self.elements.len().into());
                self.test(evaluator, "the number of elements that match", number, test)
            }
            Query::Text(test) => {
                let text = Some(self.only()?.text().into());
                self.test(evaluator, "the text of", text, test)
            }
            Query::Attribute(name, test) => {
                let value = self.only()?.attribute(name).map(|it| it.to_owned().into());
                self.test(evaluator, &format!("`{name}` of"), value, test)
            }
        }
    }

    /// `what` stands before the selector in a message, and says what `value` is.
    fn test<'v>(
        &self,
        evaluator: &Evaluator<'v>,
        what: &str,
        value: Option<Value<'v>>,
        test: &'v Test,
    ) -> Verdict {
        if evaluator.test(value.as_ref(), test) == Some(true) {
            return Ok(());
        }
        let subject = Traced::new(format!("{what} {}", self.name()), test.span, value);
        let evidence = evaluator.explain_test(subject, test, Wanted::True);
        Err(self.show_elements(failure_from(Rule::DomFailed, evidence)))
    }

    /// The element, if exactly one matches.
    pub(super) fn only(&self) -> Verdict<Element<'m>> {
        match self.elements[..] {
            [element] => Ok(element),
            [] => Err(self.none()),
            _ => Err(self.too_many(Rule::SeveralElementsMatch, "one element")),
        }
    }

    fn none(&self) -> Box<Finding> {
        let message = format!("no element matches {}", self.name());
        self.wrong_number(Rule::NoElementMatches, message, "nothing".into())
    }

    fn too_many(&self, rule: Rule, expected: &str) -> Box<Finding> {
        let found = count(self.elements.len(), "element");
        let message = format!(
            "expected {expected} to match {}, found {found}",
            self.name()
        );
        self.wrong_number(rule, message, found)
    }

    fn wrong_number(&self, rule: Rule, message: String, found: String) -> Box<Finding> {
        let label = format!("matches {found}");
        let mut finding = failure(rule, message, self.locator.span, label, found);
        finding.flaws = vec![Flaw::counted("count", self.elements.len())];
        self.show_elements(finding)
    }

    /// Adds the elements that matched, or else those that came nearest.
    pub(super) fn show_elements(&self, mut finding: Box<Finding>) -> Box<Finding> {
        let (heading, shown) = match self.elements.len() {
            0 => (
                "The nearest elements:",
                nearest_elements(&self.locator.selector, self.dom),
            ),
            1..=MAX_SHOWN => ("It matches:", self.elements.clone()),
            _ => ("The first matches:", self.elements[..MAX_SHOWN].to_vec()),
        };
        let Some(&first) = shown.first() else {
            return finding;
        };
        let mut note = heading.to_owned();
        for element in shown {
            note += &format!("\n  {}", element.opening_tag());
            if self.locator.selector.reads_text() {
                note += &format!(" {}", quote(&element.text()));
            }
        }
        finding.notes.push(note);
        blame(self.frame, finding, first)
    }

    pub(super) fn name(&self) -> String {
        format!("`{}`", clip(&self.locator.selector.text, 120))
    }
}

/// Adds the one element that a failure is about, with its text.
pub(super) fn show_element(
    frame: &dyn Frame,
    mut finding: Box<Finding>,
    element: Element,
) -> Box<Finding> {
    let (tag, text) = (element.opening_tag(), quote(&element.text()));
    finding.notes.push(format!("The element:\n  {tag} {text}"));
    blame(frame, finding, element)
}

/// Names the event that the element shows, if there is one.
pub(super) fn blame(
    frame: &dyn Frame,
    mut finding: Box<Finding>,
    element: Element,
) -> Box<Finding> {
    if let Some(event) = element_origin(&frame.state(), element) {
        finding.event = Some(event);
    }
    finding
}
