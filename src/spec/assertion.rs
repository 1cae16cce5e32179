//! Runs one assertion on what a target shows.

use super::{
    ast::Sent,
    evaluate::Evaluator,
    evidence::{Evidence, Traced, Wanted},
    plan::{Assertion, Check, Locator, Query, Term, Test, When},
};
use crate::{
    contract::Callback,
    finding::{Finding, Flaw, Moment, Owner, Rule, Subject},
    json::Value,
    text::{Span, clip, count, quote},
    view::{Call, Dom, Element, Fault, Frame, PageFrame, element_origin, nearest_elements},
};

/// The most matching elements that a finding shows.
const MAX_SHOWN: usize = 3;

/// The error is a failed assertion, not a [`Fault`] of the target.
type Verdict<T = ()> = Result<T, Box<Finding>>;

impl Check {
    /// The finding names the event to blame, if it knows one, but does not point at it.
    pub(crate) fn run(&self, frame: &dyn Frame) -> Result<Option<Finding>, Fault> {
        let evaluator = Evaluator::new(frame, &self.when);
        let verdict = match (&self.assertion, frame.page()) {
            (Assertion::Sends { .. }, None) => Err(self.no_page()),
            // Else `absent` would hold of all that a page has.
            (_, None) if self.is_about_page => Err(self.no_page()),
            (Assertion::Expect(condition), _) if self.is_about_page => {
                holds(&evaluator, condition, Rule::PageFailed)
            }
            (Assertion::Expect(condition), _) => holds(&evaluator, condition, Rule::ExpectFailed),
            (Assertion::Sends { locator, sent }, Some(page)) => {
                self.click_on_page(&Matches::find(locator, frame)?, page, sent)?
            }
            (Assertion::Dom { locator, query }, _) => {
                Matches::find(locator, frame)?.answer(&evaluator, query)
            }
            (
                Assertion::Click {
                    locator,
                    callback,
                    condition,
                },
                _,
            ) => {
                let matches = Matches::find(locator, frame)?;
                match matches.only() {
                    Ok(element) => {
                        let calls = frame.click(&[element.id])?.concat();
                        self.judge_calls(frame, &calls, *callback, condition.as_ref())
                            .map_err(|finding| matches.blame(finding, element))
                    }
                    Err(finding) => Err(finding),
                }
            }
        };
        Ok(verdict.err().map(|finding| self.add_context(*finding)))
    }

    /// The verdict of [`Self::run`], without the cost of explaining it.
    pub(crate) fn fails(&self, frame: &dyn Frame) -> Result<bool, Fault> {
        match &self.assertion {
            Assertion::Expect(condition) => {
                Ok(Evaluator::new(frame, &self.when).truth(condition) != Some(true))
            }
            _ => Ok(self.run(frame)?.is_some()),
        }
    }

    pub(crate) fn is_about_dom(&self) -> bool {
        !matches!(self.assertion, Assertion::Expect(_))
    }

    /// Whether only a page can answer it.
    pub(crate) fn is_about_page(&self) -> bool {
        self.is_about_page
    }

    fn no_page(&self) -> Box<Finding> {
        let message = "this asks about a page, but the target is no page".into();
        let label = "only a page can answer this".into();
        let mut finding = failure(
            Rule::PageFailed,
            message,
            self.span,
            label,
            "no page".into(),
        );
        let help = "Add `needs page`, so that other targets skip it, or use `--target page:URL`.";
        finding.help = Some(help.into());
        finding.flaws = vec![Flaw::at("page")];
        finding.owner = Some(Owner::StreamOrSpec);
        finding
    }

    fn click_on_page(
        &self,
        matches: &Matches,
        page: &dyn PageFrame,
        sent: &Sent<Term>,
    ) -> Result<Verdict, Fault> {
        let element = match matches.only() {
            Ok(element) => element,
            Err(finding) => return Ok(Err(finding)),
        };
        let verdict = match page.click_and_watch(element.id)? {
            Ok(requests) => self.judge_requests(matches, &requests, sent),
            Err(obstacle) => {
                let message = format!(
                    "nobody can click {}: the element {obstacle}",
                    matches.name()
                );
                let span = matches.locator.span;
                let mut finding =
                    failure(Rule::PageFailed, message, span, obstacle.clone(), obstacle);
                finding.flaws = vec![Flaw::at("element")];
                Err(finding)
            }
        };
        Ok(verdict.map_err(|finding| matches.show_elements(finding)))
    }

    fn judge_requests(
        &self,
        clicked: &Matches,
        requests: &[serde_json::Value],
        sent: &Sent<Term>,
    ) -> Verdict {
        let expected = match (sent, requests) {
            (Sent::Nothing, []) | (Sent::OneRequest(None), [_]) => return Ok(()),
            (Sent::OneRequest(Some(condition)), [request]) => {
                let evaluator = Evaluator::new(clicked.frame, &self.when).with_effect(request);
                return holds(&evaluator, condition, Rule::PageFailed);
            }
            (Sent::Nothing, _) => "none",
            (Sent::OneRequest(_), _) => "one",
        };
        let found = match requests.len() {
            0 => "no request".into(),
            number => count(number, "request"),
        };
        let message = format!("after a click on {}, the page sent {found}", clicked.name());
        let label = format!("expected {expected}");
        let mut finding = failure(Rule::PageFailed, message, self.span, label, found);
        finding.flaws = vec![Flaw::new("requests", requests.len())];
        Err(finding)
    }

    /// A click must call the callback once, and nothing else.
    fn judge_calls(
        &self,
        frame: &dyn Frame,
        calls: &[Call],
        callback: Callback,
        condition: Option<&Term>,
    ) -> Verdict {
        let name = callback.name();
        if let [call] = calls
            && call.callback == name
        {
            let evaluator = Evaluator::new(frame, &self.when).with_effect(&call.args);
            return match condition {
                Some(condition) => holds(&evaluator, condition, Rule::ClickFailed),
                None => Ok(()),
            };
        }
        let found = Call::list(calls);
        let message = format!("expected the click to call `{name}` once, but it calls {found}");
        let label = format!("calls {found}");
        let mut finding = failure(Rule::ClickFailed, message, self.span, label, found);
        finding.flaws = vec![Flaw::new("calls", Call::names(calls))];
        Err(finding)
    }

    /// What its failures are known by.
    pub(crate) fn subject(&self) -> Subject {
        let moment = match &self.when {
            When::End => Moment::End,
            When::After(id, _) => Moment::After(id.clone()),
            When::Always => Moment::Always,
        };
        Subject::Assertion {
            moment,
            text: self.text.clone(),
        }
    }

    /// Says which check failed, in which case, and why the spec has it.
    fn add_context(&self, mut finding: Finding) -> Finding {
        finding.key.get_or_insert_default().subject = self.subject();
        if let Some(because) = &self.because {
            finding.notes.push(format!("because: {because}"));
        }
        finding.case.clone_from(&self.case);
        finding
    }
}

/// The elements that a selector matches in one frame.
struct Matches<'m> {
    elements: Vec<Element<'m>>,
    dom: &'m Dom,
    frame: &'m dyn Frame,
    locator: &'m Locator,
}

impl<'m> Matches<'m> {
    fn find(locator: &'m Locator, frame: &'m dyn Frame) -> Result<Self, Fault> {
        let dom = frame.dom()?;
        Ok(Self {
            elements: locator.selector.select(dom),
            dom,
            frame,
            locator,
        })
    }

    fn answer<'v>(&self, evaluator: &Evaluator<'v>, query: &'v Query) -> Verdict {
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
    fn only(&self) -> Verdict<Element<'m>> {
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
    fn show_elements(&self, mut finding: Box<Finding>) -> Box<Finding> {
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
        self.blame(finding, first)
    }

    /// Names the event that the element shows, if there is one.
    fn blame(&self, mut finding: Box<Finding>, element: Element) -> Box<Finding> {
        if let Some(event) = element_origin(&self.frame.state(), element) {
            finding.event = Some(event);
        }
        finding
    }

    fn name(&self) -> String {
        format!("`{}`", clip(&self.locator.selector.text, 120))
    }
}

fn holds<'v>(evaluator: &Evaluator<'v>, condition: &'v Term, rule: Rule) -> Verdict {
    if evaluator.truth(condition) == Some(true) {
        return Ok(());
    }
    Err(failure_from(
        rule,
        evaluator.explain(condition, Wanted::True),
    ))
}

fn failure_from(rule: Rule, evidence: Evidence) -> Box<Finding> {
    let Evidence {
        message,
        span,
        label,
        found,
        flaws,
        event,
        help,
    } = evidence;
    let mut finding = failure(rule, message, span, label, found);
    finding.flaws = flaws;
    finding.event = event;
    finding.help = help;
    finding
}

/// What was checked is left empty, for [`Check::add_context`] to fill in.
fn failure(rule: Rule, message: String, span: Span, label: String, found: String) -> Box<Finding> {
    Box::new(
        Finding::error(rule, message)
            .at(span, label)
            .about("", found),
    )
}
