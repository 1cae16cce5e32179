//! Runs one assertion on what a target shows.

use super::{
    ast::Sent,
    evaluate::Evaluator,
    evidence::Wanted,
    failure::{Verdict, failure, failure_from},
    matches::{Matches, blame, show_element},
    plan::{Assertion, Check, Query, When},
    term::Term,
};
use crate::{
    contract::Callback,
    finding::{Finding, Flaw, Moment, Owner, Rule, Subject},
    model::Event,
    text::count,
    view::{Call, Click, Fault, Frame, PageFrame},
};

/// One check at one point of a stream.
struct Trial<'t> {
    check: &'t Check,
    frame: &'t dyn Frame,
    event: Option<&'t Event>,
}

impl Check {
    /// `event` is the one that an `after each` has matched.
    /// The finding names the event to blame, if it knows one, but does not point at it.
    pub(crate) fn run(
        &self,
        frame: &dyn Frame,
        event: Option<&Event>,
    ) -> Result<Option<Finding>, Fault> {
        // A failure is explained on the whole view, which has the elements that came near.
        if let Some(narrow) = self.narrow(frame)
            && Trial::of(self, &*narrow, event).verdict()?.is_ok()
        {
            return Ok(None);
        }
        let verdict = Trial::of(self, frame, event).verdict()?;
        Ok(verdict.err().map(|finding| self.add_context(*finding)))
    }

    /// The verdict of [`Self::run`], without the cost of explaining it.
    pub(crate) fn fails(&self, frame: &dyn Frame, event: Option<&Event>) -> Result<bool, Fault> {
        match &self.assertion {
            Assertion::Expect(condition) if self.reach.is_only_state() => {
                Ok(Evaluator::new(frame, event, &self.when).truth(condition) != Some(true))
            }
            _ => Ok(self.run(frame, event)?.is_some()),
        }
    }

    /// As little of the view as gives the same verdict, if the frame offers that.
    fn narrow<'f>(&self, frame: &'f dyn Frame) -> Option<Box<dyn Frame + 'f>> {
        match &self.assertion {
            Assertion::Dom {
                query: Query::Text(_),
                ..
            } => None,
            Assertion::Dom { locator, .. } | Assertion::Click { locator, .. }
                if self.reach.selectors == 1 =>
            {
                frame.narrowed_to(&locator.selector)
            }
            _ => None,
        }
    }

    /// Whether the finding is one of its failures. By way of `use`, one assertion may stand in several blocks.
    pub(crate) fn gave(&self, finding: &Finding) -> bool {
        let subject = finding.key.as_ref().map(|key| &key.subject);
        subject == Some(&self.subject()) && finding.case == self.case
    }

    /// What its failures are known by.
    pub(crate) fn subject(&self) -> Subject {
        let moment = match &self.when {
            When::Start => Moment::Start,
            When::End => Moment::End,
            When::After(id, _) => Moment::After(id.clone()),
            When::AfterEach(trigger) => Moment::AfterEach(trigger.text()),
            When::Always => Moment::Always,
            When::Eventually => Moment::Eventually,
        };
        Subject::Assertion {
            moment,
            text: self.text.clone(),
        }
    }

    /// Says which check failed, in which case, and why the spec has it.
    pub(super) fn add_context(&self, mut finding: Finding) -> Finding {
        finding.key.get_or_insert_default().subject = self.subject();
        // The part to blame may stand in a `let`.
        if !self.span.contains(finding.labels[0].span) {
            let label = match self.assertion {
                Assertion::Eventually(_) => "this never holds",
                _ => "in this assertion",
            };
            finding = finding.at(self.span, label);
        }
        if let Some(because) = &self.because {
            finding.notes.push(format!("because: {because}"));
        }
        finding.case.clone_from(&self.case);
        finding
    }
}

impl<'t> Trial<'t> {
    fn of(check: &'t Check, frame: &'t dyn Frame, event: Option<&'t Event>) -> Self {
        Self {
            check,
            frame,
            event,
        }
    }

    fn verdict(&self) -> Result<Verdict, Fault> {
        let frame = self.frame;
        let evaluator = self.evaluator();
        let is_about_page = self.check.is_about_page();
        match (&self.check.assertion, frame.page()) {
            (Assertion::Eventually(members), _) => super::eventually::verdict(members, frame),
            (Assertion::Sends { .. }, None) => Ok(Err(self.no_page())),
            // Else `absent` would hold of all that a page has.
            (_, None) if is_about_page => Ok(Err(self.no_page())),
            (Assertion::Expect(condition), _) => {
                let mut rule = Rule::ExpectFailed;
                if self.check.is_about_dom() {
                    frame.dom()?;
                    rule = Rule::DomFailed;
                }
                if is_about_page {
                    rule = Rule::PageFailed;
                }
                self.holds(&evaluator, condition, rule)
            }
            (Assertion::Sends { locator, sent }, Some(page)) => {
                self.click_on_page(&Matches::find(locator, frame)?, page, sent)
            }
            (Assertion::Dom { locator, query }, _) => {
                Ok(Matches::find(locator, frame)?.answer(&evaluator, query))
            }
            (
                Assertion::Click {
                    locator,
                    callback,
                    condition,
                },
                _,
            ) => {
                let element = match Matches::find(locator, frame)?.only() {
                    Ok(element) => element,
                    Err(finding) => return Ok(Err(finding)),
                };
                let calls = frame.click(&[element.id])?.concat();
                let verdict = self.judge_calls(&calls, *callback, condition.as_ref())?;
                Ok(verdict.map_err(|finding| blame(frame, finding, element)))
            }
        }
    }

    /// A failure of an `expect` shows the elements that it read.
    fn holds<'v>(
        &self,
        evaluator: &Evaluator<'v>,
        condition: &'v Term,
        rule: Rule,
    ) -> Result<Verdict, Fault> {
        if evaluator.truth(condition) == Some(true) {
            return Ok(Ok(()));
        }
        let evidence = evaluator.explain(condition, Wanted::True);
        let (node, blamed) = (evidence.element, evidence.span);
        let finding = failure_from(rule, evidence);
        let locators = self.check.assertion.locators();
        let blamed = locators.iter().find(|it| blamed.contains(it.span));
        let (Assertion::Expect(_), Some(locator)) =
            (&self.check.assertion, blamed.or(locators.first()))
        else {
            return Ok(Err(finding));
        };
        let dom = self.frame.dom()?;
        if let Some(element) = node.and_then(|node| dom.element(node)) {
            return Ok(Err(show_element(self.frame, finding, element)));
        }
        // An item of the state that has no element says more than the elements of the others.
        let own_event = finding.event.clone();
        let mut finding = Matches::find(locator, self.frame)?.show_elements(finding);
        finding.event = own_event.or(finding.event);
        Ok(Err(finding))
    }

    fn no_page(&self) -> Box<Finding> {
        let message = "this asks about a page, but the target is no page".into();
        let label = "only a page can answer this".into();
        let mut finding = failure(
            Rule::PageFailed,
            message,
            self.check.span,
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
            Click::Sent(requests) => self.judge_requests(matches, &requests, sent)?,
            Click::Impossible(obstacle) => {
                let message = format!(
                    "nobody can click {}: the element {obstacle}",
                    matches.name()
                );
                let span = matches.locator.span;
                let mut finding = failure(
                    Rule::PageFailed,
                    message,
                    span,
                    obstacle.into(),
                    obstacle.into(),
                );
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
    ) -> Result<Verdict, Fault> {
        let expected = match (sent, requests) {
            (Sent::Nothing, []) | (Sent::OneRequest(None), [_]) => return Ok(Ok(())),
            (Sent::OneRequest(Some(condition)), [request]) => {
                let evaluator = self.evaluator().with_effect(request);
                return self.holds(&evaluator, condition, Rule::PageFailed);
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
        let mut finding = failure(Rule::PageFailed, message, self.check.span, label, found);
        finding.flaws = vec![Flaw::new("requests", requests.len())];
        Ok(Err(finding))
    }

    /// A click must call the callback once, and nothing else.
    fn judge_calls(
        &self,
        calls: &[Call],
        callback: Callback,
        condition: Option<&Term>,
    ) -> Result<Verdict, Fault> {
        let name = callback.name();
        if let [call] = calls
            && call.callback == name
        {
            let evaluator = self.evaluator().with_effect(&call.args);
            return match condition {
                Some(condition) => self.holds(&evaluator, condition, Rule::ClickFailed),
                None => Ok(Ok(())),
            };
        }
        let found = Call::list(calls);
        let message = format!("expected the click to call `{name}` once, but it calls {found}");
        let label = format!("calls {found}");
        let mut finding = failure(Rule::ClickFailed, message, self.check.span, label, found);
        finding.flaws = vec![Flaw::new("calls", Call::names(calls))];
        Ok(Err(finding))
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.frame, self.event, &self.check.when)
    }
}
