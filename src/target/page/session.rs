//! The page at work on one fixture, and what a spec sees of it.

use std::{
    cell::{Cell, OnceCell, RefCell},
    sync::Arc,
};

use serde_json::Value as Json;

use super::{
    Page, browser::Use, course::Course, hands::PATIENCE, laws::requests, performance::Performance,
};
use crate::{
    finding::{Finding, Rule},
    fixture::{Cut, Point},
    json::Value,
    model::Event,
    projection::Projector,
    protocol::play::Playlist,
    target::{Ability, Input, Session, Target},
    view::{Call, Dom, Element, Fault, Frame, NodeId, PageFrame},
};

/// The cells let a frame click through `&self`.
pub(super) struct PageSession<'s> {
    page: &'s Page,
    input: Input<'s>,
    /// `None` until the first play, and after one that could not begin.
    performance: RefCell<Option<Performance<'s>>>,
    /// A spec's click has changed the conversation, so what follows needs a fresh play.
    is_spoiled: Cell<bool>,
    findings: RefCell<Vec<Finding>>,
}

/// The page at one point, with the reference's state for what it has been sent.
struct Glimpse<'g, 's> {
    session: &'g PageSession<'s>,
    place: usize,
    projector: Projector<'s>,
    facts: Json,
    requests: Json,
    dom: OnceCell<Dom>,
}

impl<'s> PageSession<'s> {
    pub(super) fn new(page: &'s Page, input: Input<'s>) -> Self {
        Self {
            page,
            input,
            performance: RefCell::new(None),
            is_spoiled: Cell::new(false),
            findings: RefCell::default(),
        }
    }

    /// Brings the page to just after the event at this place, and lets the caller use it there.
    fn at<T>(
        &self,
        place: usize,
        work: impl FnOnce(&mut Performance) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut slot = self.performance.borrow_mut();
        if self.is_spoiled.take() {
            self.page.give_back(slot.take());
        }
        let performance = match &mut *slot {
            Some(performance) => performance,
            None => slot.insert(self.begin()?),
        };
        let outcome = performance
            .play_through(place)
            .and_then(|()| work(performance));
        let mut found = std::mem::take(&mut performance.findings);
        if let Some(finding) = requests::blocked(&mut performance.hands.tab) {
            found.push((performance.place, finding));
        }
        for (place, finding) in found {
            let finding = self.place(finding, place);
            self.findings.borrow_mut().push(finding);
        }
        outcome.map_err(|mut fault| {
            fault.screenshot = performance.screenshot();
            Box::new(self.place(*fault, performance.place))
        })
    }

    fn begin(&self) -> Result<Performance<'s>, Fault> {
        let Input {
            fixture,
            delivery,
            plays,
            ..
        } = &self.input;
        let tool = self.page.settings.tool.as_deref();
        let playlist = Playlist::of(fixture, &delivery.applied, self.page.protocol(), tool);
        let hands = self.page.open_to_play()?;
        Ok(Performance::new(
            hands,
            &self.page.habits,
            playlist,
            Course::of(plays, delivery),
        ))
    }

    /// Blames the event at this place.
    fn place(&self, mut finding: Finding, place: usize) -> Finding {
        let applied = &self.input.delivery.applied;
        if place < applied.len() {
            let id = applied.at(place).id.to_string();
            // A law that is known to break at one event must not be excused at another.
            for flaw in &mut finding.flaws {
                flaw.place += &format!("[#{id}]");
            }
            finding.event = Some(id);
        }
        finding
    }
}

impl Drop for PageSession<'_> {
    fn drop(&mut self) {
        self.page.give_back(self.performance.take());
    }
}

impl Session for PageSession<'_> {
    fn has(&self, ability: Ability) -> bool {
        self.page.has(ability)
    }

    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault> {
        let delivery = self.input.delivery;
        let applied = delivery.applied.to_vec();
        let place = match (point, delivery.event_at(point)) {
            (Point::Arrival(_) | Point::Recovered(_), Some(event)) => {
                applied.iter().position(|it| it.id == event.id)
            }
            _ => None,
        };
        let place = place.unwrap_or(usize::MAX);
        let (facts, requests, dropped) = self.at(place, |performance| {
            let facts = performance.facts()?;
            Ok((
                facts,
                performance.requests.clone(),
                performance.dropped.clone(),
            ))
        })?;
        let was_sent =
            |(at, _): &(usize, &Event)| *at <= place && !dropped.iter().any(|it| it.contains(at));
        let sent = applied.into_iter().enumerate().filter(was_sent);
        Ok(Box::new(Glimpse {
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

    fn left_out(&self) -> Vec<&'static str> {
        let performance = self.performance.borrow();
        performance
            .iter()
            .flat_map(Performance::left_out)
            .copied()
            .collect()
    }

    fn screenshot(&mut self) -> Option<Arc<str>> {
        self.performance.get_mut().as_mut()?.screenshot()
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.take()
    }
}

impl Frame for Glimpse<'_, '_> {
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
        let dom = self.session.at(self.place, |it| it.hands.tab.dom())?;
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

impl PageFrame for Glimpse<'_, '_> {
    fn facts(&self) -> &Json {
        &self.facts
    }

    fn requests(&self) -> &Json {
        &self.requests
    }

    fn click_and_watch(&self, element: NodeId) -> Result<Result<Vec<Json>, String>, Fault> {
        let dom = self.dom()?;
        let outcome = self.session.at(self.place, |performance| {
            let hands = &mut performance.hands;
            hands.settle()?;
            let now = hands.tab.dom()?;
            let same = dom
                .element(element)
                .and_then(|it| same_element(it, dom, &now));
            let control = match same {
                Some(element) => hands.tab.control(&now, element)?,
                None => None,
            };
            let Some(control) = control else {
                return Ok(Err("is gone".into()));
            };
            match hands.tab.state_of(control)?.usability {
                Use::Hidden => return Ok(Err("cannot be seen".into())),
                Use::Disabled => return Ok(Err("is disabled".into())),
                Use::Ready => hands.tab.click(control)?,
            }
            let mut sent = Vec::new();
            let mut patience = PATIENCE;
            while let Some(held) = hands.wait_for_request(patience)? {
                sent.push(held.request.to_json());
                patience = PATIENCE / 15;
            }
            Ok(Ok(sent))
        });
        self.session.is_spoiled.set(true);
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
