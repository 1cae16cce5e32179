//! The page at work on one fixture, and what a spec sees of it.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeSet,
    sync::Arc,
};

use super::{
    Page,
    guard::BlockedRequest,
    reported_log::{LogLine, ReportedLog},
    rules,
    run::PageRun,
    snapshot::Usability,
    steps::Steps,
};
use crate::{
    finding::{Finding, Rule},
    fixture::{Cut, Point},
    json::Value,
    projection::Projector,
    protocol::chat::AgentRequest,
    target::{Ability, Input, Session, Target},
    view::{Call, Click, Dom, Element, Fault, Frame, NodeId, PageFrame},
};

/// The place that stands for the end of the stream.
const END: usize = Steps::AFTER_THE_END - 1;

/// The cells let a frame click through `&self`.
pub(super) struct PageSession<'s> {
    page: &'s Page,
    input: Input<'s>,
    /// `None` until the first play, and after one that could not begin.
    run: RefCell<Option<PageRun<'s>>>,
    /// A spec's click has changed the conversation, so what follows needs a fresh play.
    needs_reload: Cell<bool>,
    /// The requests that were blocked in these plays, and not during calibration.
    blocked: RefCell<BTreeSet<BlockedRequest>>,
    findings: RefCell<Vec<Finding>>,
    keeps_log: bool,
}

/// The page at one point, with the reference's state for what it has been sent.
struct LiveFrame<'f, 's> {
    session: &'f PageSession<'s>,
    /// `None` before the first event.
    place: Option<usize>,
    projector: Projector<'s>,
    facts: serde_json::Value,
    requests: serde_json::Value,
    dom: OnceCell<Dom>,
}

impl<'s> PageSession<'s> {
    pub(super) fn new(page: &'s Page, input: Input<'s>) -> Self {
        Self {
            page,
            input,
            run: RefCell::new(None),
            needs_reload: Cell::new(false),
            blocked: RefCell::default(),
            findings: RefCell::default(),
            keeps_log: false,
        }
    }

    /// Brings the page to just after the event at this place, and lets the caller use it there.
    fn at<T>(
        &self,
        place: Option<usize>,
        work: impl FnOnce(&mut PageRun) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.needs_reload.take() {
            self.end_run();
        }
        let played = self.play_through(place)?;
        let mut slot = self.run.borrow_mut();
        let run = slot.as_mut().expect("a play has begun");
        let outcome = played.and_then(|()| work(run));
        for (event, finding) in run.findings.drain(..) {
            self.findings.borrow_mut().push(self.blame(finding, event));
        }
        let new = run
            .log
            .transcript
            .blocked
            .difference(&self.page.calibration.profile.blocked);
        self.blocked.borrow_mut().extend(new.cloned());
        outcome.map_err(|mut fault| {
            if fault.rule == Rule::TargetUnavailable {
                return fault;
            }
            self.report_blocked();
            fault.screenshot = run.screenshot();
            if let Some(reported) = &mut run.reported_log {
                reported.add_finding(&fault);
            }
            Box::new(self.blame(*fault, run.event))
        })
    }

    /// The outer error keeps the play from beginning, and the inner one ends it.
    fn play_through(&self, place: Option<usize>) -> Result<Result<(), Fault>, Fault> {
        let app = &self.page.pool.app;
        let mut slot = self.run.borrow_mut();
        let run = if let Some(run) = &mut *slot {
            run
        } else {
            let run = slot.insert(self.page.begin(&self.input)?);
            run.reported_log = self.keeps_log.then(ReportedLog::default);
            run
        };
        let played = place.map_or(Ok(()), |place| run.play_through(place));
        let (Some(death), Some(model)) = (app.death_since(run.deaths), &app.model) else {
            return Ok(played);
        };
        // All else that went wrong follows from the death.
        run.findings.clear();
        if run
            .driver
            .tab
            .traffic()
            .inbox
            .as_ref()
            .is_some_and(|it| it.is_alone)
        {
            return Ok(Err(Box::new(run.with_notes(death))));
        }
        // Another play may have caused it.
        model.run_plays_in_turn();
        drop(slot);
        self.end_run();
        self.play_through(place)
    }

    fn end_run(&self) {
        if let Some(run) = self.run.take() {
            self.page.pool.put_back(run.driver.tab);
        }
    }

    fn report_blocked(&self) {
        let (profile, settings) = (&self.page.calibration.profile, &self.page.pool.settings);
        let finding = rules::blocked(&self.blocked.take(), profile, &settings.allow);
        self.findings.borrow_mut().extend(finding);
    }

    /// Blames the event at this place.
    fn blame(&self, mut finding: Finding, place: usize) -> Finding {
        let applied = &self.input.delivery.applied;
        if place < applied.len() {
            let id = applied.at(place).id.to_string();
            // A rule that is known to be broken at one event must not be excused at another.
            // A scenario's ids change with each step that is added, and its turns do not.
            let suffix = match self.input.fixture.scenario {
                Some(_) => format!("[{}]", self.turn_at(place)),
                None => format!("[#{id}]"),
            };
            for flaw in &mut finding.flaws {
                flaw.place += &suffix;
            }
            finding.event = Some(id);
        }
        finding
    }

    /// The id of the newest turn that has begun at this place.
    fn turn_at(&self, place: usize) -> &str {
        let applied = &self.input.delivery.applied;
        let mut earlier = (0..=place).rev().map(|place| applied.at(place));
        earlier
            .find_map(|event| event.scope.turn.as_deref())
            .unwrap_or("start")
    }
}

impl Drop for PageSession<'_> {
    fn drop(&mut self) {
        self.end_run();
    }
}

impl Session for PageSession<'_> {
    fn has(&self, ability: Ability) -> bool {
        self.page.has(ability)
    }

    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault> {
        let delivery = self.input.delivery;
        let place = match (point, delivery.event_at(point)) {
            (Point::Arrival(_) | Point::Recovered(_), Some(event)) => {
                delivery.applied.iter().position(|it| it.id == event.id)
            }
            _ => None,
        };
        let place = (point != Point::Start).then_some(place.unwrap_or(END));
        let (facts, requests, dropped) = self.at(place, |run| {
            Ok((run.facts()?, run.requests(), run.steps.dropped.clone()))
        })?;
        let events = delivery.applied.iter().enumerate();
        let sent = events
            .filter(|(at, _)| Some(*at) <= place && !dropped.iter().any(|it| it.contains(at)));
        Ok(Box::new(LiveFrame {
            session: self,
            place,
            projector: Projector::of(&Cut {
                events: sent.map(|(_, event)| event).collect(),
                is_stale: false,
            }),
            facts,
            requests: requests.into(),
            dom: OnceCell::new(),
        }))
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.at(Some(Steps::AFTER_THE_END), |_| Ok(()))?;
        self.report_blocked();
        Ok(())
    }

    fn left_out(&self) -> Vec<&'static str> {
        let run = self.run.borrow();
        run.iter()
            .flat_map(|it| it.steps.responses.left_out.clone())
            .collect()
    }

    fn keep_log(&mut self) {
        self.keeps_log = true;
    }

    fn take_log(&mut self) -> Vec<LogLine> {
        let run = self.run.get_mut().as_mut();
        run.and_then(|it| it.reported_log.take())
            .unwrap_or_default()
            .0
    }

    fn screenshot(&mut self) -> Option<Arc<str>> {
        self.run.get_mut().as_mut()?.screenshot()
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.take()
    }
}

impl Frame for LiveFrame<'_, '_> {
    fn state(&self) -> Value<'_> {
        self.projector.state()
    }

    fn events(&self) -> Value<'_> {
        self.projector.events()
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        if let Some(dom) = self.dom.get() {
            return Ok(dom);
        }
        let dom = self.session.at(self.place, |run| run.driver.tab.dom())?;
        Ok(self.dom.get_or_init(|| dom))
    }

    fn click(&self, _: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        let message = "a page has no callbacks that auic can see";
        let help = "Write `click \"…\" sends`, to check the request that follows.";
        Err(Finding::error(Rule::ClickFailed, message)
            .help(help.to_owned())
            .into())
    }

    fn page(&self) -> Option<&dyn PageFrame> {
        Some(self)
    }
}

impl PageFrame for LiveFrame<'_, '_> {
    fn facts(&self) -> &serde_json::Value {
        &self.facts
    }

    fn requests(&self) -> &serde_json::Value {
        &self.requests
    }

    fn click_and_watch(&self, element: NodeId) -> Result<Click, Fault> {
        let dom = self.dom()?;
        let outcome = self.session.at(self.place, |run| {
            let tab = &mut run.driver.tab;
            tab.settle()?;
            let now = tab.dom()?;
            let control = match dom
                .element(element)
                .and_then(|it| same_element(it, dom, &now))
            {
                Some(element) => tab.control(&now, element)?,
                None => None,
            };
            let Some(control) = control else {
                return Ok(Click::Impossible("is gone"));
            };
            let requests = match tab.state_of(control)?.usability {
                Usability::Hidden => return Ok(Click::Impossible("cannot be seen")),
                Usability::Disabled => return Ok(Click::Impossible("is disabled")),
                Usability::Ready => run.driver.requests_after_click(control)?,
            };
            run.judge_new_entries()?;
            Ok(Click::Sent(
                requests.iter().map(AgentRequest::to_json).collect(),
            ))
        });
        self.session.needs_reload.set(true);
        outcome
    }
}

/// The element of a later DOM that has the same tag and words, and as many such before it.
fn same_element(element: Element, dom: &Dom, later: &Dom) -> Option<NodeId> {
    let words = |it: Element| it.text().replace(char::is_numeric, "");
    let is_alike = |it: &Element| it.tag() == element.tag() && words(*it) == words(element);
    let index = dom
        .elements()
        .filter(is_alike)
        .position(|it| it.id == element.id)?;
    Some(later.elements().filter(is_alike).nth(index)?.id)
}
