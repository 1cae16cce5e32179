//! A target that is the user's own code, in child processes.

use std::{
    cell::{Cell, OnceCell, RefCell},
    sync::Mutex,
    time::Duration,
};

use enumset::EnumSet;

use super::{
    Ability, Choice, Input, Session, Target,
    adapter::Adapter,
    client,
    laws::{self, Ui},
    no_package_fixtures,
    wire::{self, Address, ClickReply, LimeFixture, ReadModels, Request, StateReply},
};
use crate::{
    finding::{Finding, Rule},
    fixture::Point,
    json::Value,
    model::{Body, Event},
    protocol::lime::{self, FIXTURE_SCHEMA},
    view::{Call, Dom, Fault, Frame, NodeId},
};

/// A pool of children, which grows to one for each session that is open at the same time.
pub(super) struct Remote {
    choice: Choice,
    timeout: Duration,
    abilities: EnumSet<Ability>,
    idle: Mutex<Vec<Adapter>>,
}

impl Remote {
    /// Starts one child at once, so that a target that cannot start is one error.
    pub(super) fn start(choice: &Choice, timeout: Duration) -> Result<Self, Box<Finding>> {
        let adapter = Adapter::start(choice, timeout)?;
        Ok(Self {
            choice: choice.clone(),
            timeout,
            abilities: adapter.abilities(),
            idle: Mutex::new(vec![adapter]),
        })
    }

    /// An idle child, or else a new one.
    fn take_adapter(&self) -> Result<Adapter, Box<Finding>> {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        match idle {
            Some(adapter) => Ok(adapter),
            None => Adapter::start(&self.choice, self.timeout),
        }
    }

    fn give_back(&self, adapter: Adapter) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(adapter);
        }
    }
}

impl Target for Remote {
    fn abilities(&self) -> EnumSet<Ability> {
        self.abilities
    }

    fn open<'s>(&'s self, input: Input<'s>) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        Ok(Box::new(RemoteSession {
            target: self,
            adapter: RefCell::new(Some(self.take_adapter()?)),
            input,
            findings: RefCell::default(),
            has_rendered: Cell::new(false),
        }))
    }

    fn package_fixtures(&self) -> Result<Vec<serde_json::Value>, Box<Finding>> {
        if !self.has(Ability::PackageFixtures) {
            return Err(no_package_fixtures());
        }
        let mut adapter = self.take_adapter()?;
        let reply = adapter.ask(&wire::Fixtures)?;
        self.give_back(adapter);
        Ok(reply.fixtures)
    }
}

/// One child at work on one fixture. The cells let a frame render and click through `&self`.
struct RemoteSession<'s> {
    target: &'s Remote,
    /// `None` after a fault. That child is not used again: it may be hung, or in a bad state.
    adapter: RefCell<Option<Adapter>>,
    input: Input<'s>,
    findings: RefCell<Vec<Finding>>,
    has_rendered: Cell<bool>,
}

impl Drop for RemoteSession<'_> {
    fn drop(&mut self) {
        if let Some(adapter) = self.adapter.take() {
            self.target.give_back(adapter);
        }
    }
}

impl RemoteSession<'_> {
    fn ask<R: Request>(&self, request: &R) -> Result<R::Reply, Fault> {
        let Some(mut adapter) = self.adapter.take() else {
            let message = "the target has already broken down on this fixture";
            return Err(Box::new(Finding::error(R::FAILURE, message)));
        };
        let reply = adapter.ask(request)?;
        self.adapter.replace(Some(adapter));
        Ok(reply)
    }

    /// Ends the child, for a fault that shows only after its reply is read.
    fn fail(&self, finding: Finding) -> Fault {
        self.adapter.take();
        Box::new(finding)
    }

    fn report(&self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.borrow_mut().extend(findings);
    }

    /// Replays the fixture as it stood at a point: the events that had arrived, and the snapshots
    /// that had been used.
    fn replay_to(&self, point: Point) -> Result<StateReply, Fault> {
        let Input {
            fixture, delivery, ..
        } = self.input;
        let arrived = match point {
            Point::Arrival(step) => delivery.arrival(step).arrived as usize,
            Point::End => fixture.events().len(),
            Point::Recovered(_) => 0,
        };
        if arrived == 0 {
            // Only a snapshot has these events, so they are sent in its place.
            return self.replay(&delivery.cut(point).events.to_vec(), ReadModels::default());
        }
        let events: Vec<_> = fixture.events()[..arrived].iter().collect();
        let mut read_models = ReadModels::default();
        if let Some(initial) = &fixture.initial {
            read_models.initial = Some(initial.json.json());
        }
        let is_repair = |event: &&Event| matches!(event.body, Body::Repair);
        if let Some(last) = &fixture.last
            && (point == Point::End || events.iter().any(is_repair))
        {
            read_models.last = Some(last.json.json());
        }
        self.replay(&events, read_models)
    }

    fn replay(&self, events: &[&Event], read_models: ReadModels) -> Result<StateReply, Fault> {
        let fixture = self.input.fixture;
        let end_state = self.input.end.state();
        let status = end_state.string("runtime.status");
        let expected = wire::Expected {
            status: status.as_deref(),
            diagnostics: self.input.waived.iter().map(|rule| rule.name()).collect(),
        };
        self.ask(&wire::Replay {
            fixture: LimeFixture {
                schema_version: FIXTURE_SCHEMA,
                id: &fixture.id,
                title: fixture.title.as_ref().unwrap_or(&fixture.id),
                expected,
                events,
                read_models,
            },
        })
    }

    /// The state when the events are projected in one batch, with no snapshot.
    fn batch_state(&self, events: &[&Event]) -> Result<serde_json::Value, Fault> {
        Ok(self.replay(events, ReadModels::default())?.state.into())
    }

    /// The state when the events are fed one by one.
    fn fed_state(&self, events: &[&Event]) -> Result<serde_json::Value, Fault> {
        Ok(self.ask(&wire::Feed { events })?.state.into())
    }

    /// Neither feeding the events one by one nor repeating them may change the state.
    fn check_state_laws(&self, point: Point) -> Result<(), Fault> {
        let events = self.input.delivery.cut(point).events.to_vec();
        let repeated = laws::with_repeats(&events);
        let batch = self.batch_state(&events)?;
        if self.has(Ability::Feed) {
            let fed = self.fed_state(&events)?;
            let fed_repeated = self.fed_state(&repeated)?;
            self.report(laws::incremental(&batch, &fed));
            self.report(laws::repetition(&fed, &fed_repeated));
        } else {
            let batch_repeated = self.batch_state(&repeated)?;
            self.report(laws::repetition(&batch, &batch_repeated));
        }
        Ok(())
    }

    /// Renders the state that was last replayed.
    fn render(&self) -> Result<View, Fault> {
        let fault = |problem: String| {
            self.fail(Finding::error(Rule::RenderFailed, &problem).about("render", problem))
        };
        if !self.has(Ability::LimeDom) {
            return Err(fault(
                "the spec looks at the DOM, but the target cannot `render`".into(),
            ));
        }
        let first = !self.has_rendered.replace(true);
        let reply = self.ask(&wire::Render { first })?;
        self.report(laws::unprompted(&reply.calls));
        let dom = Dom::parse(&reply.html).map_err(fault)?;
        Ok(View {
            html: reply.html,
            dom,
        })
    }

    /// Clicks elements of the view that was last rendered.
    fn click(&self, dom: &Dom, elements: &[NodeId]) -> Result<ClickReply, Fault> {
        let reply = self.ask(&wire::Click {
            elements: addresses(dom, elements),
        })?;
        if reply.calls.len() != elements.len() {
            let message = "asked to `click`, the target did not report on each element";
            return Err(self.fail(Finding::error(Rule::RenderFailed, message)));
        }
        Ok(reply)
    }
}

impl Session for RemoteSession<'_> {
    fn has(&self, ability: Ability) -> bool {
        self.target.has(ability)
    }

    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault> {
        let reply = self.replay_to(point)?;
        let state = reply.state.into();
        self.report(laws::shape(&state));
        // The target's validator may rightly reject a fixture that is cut short.
        if point == Point::End {
            self.report(reply.issues.iter().map(laws::package_issue));
        }
        Ok(Box::new(RemoteFrame {
            session: self,
            point,
            state,
            events: OnceCell::new(),
            view: OnceCell::new(),
        }))
    }

    fn check_laws(&mut self, point: Point) -> Result<(), Fault> {
        self.check_state_laws(point)?;
        if point == Point::End
            && self.has(Ability::RuntimeClient)
            && let Some(server) = &self.input.fixture.server
            && let Some(first) = server.notifications.first()
        {
            let reply = self.ask(&client::request(server))?;
            self.report(client::check(server, first.span, &reply));
        }
        Ok(())
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.take()
    }
}

/// What the child rendered.
struct View {
    html: String,
    dom: Dom,
}

/// The child's state at one point. It renders only if it is asked for its DOM.
struct RemoteFrame<'f, 's> {
    session: &'f RemoteSession<'s>,
    point: Point,
    state: serde_json::Value,
    events: OnceCell<Vec<&'s Event>>,
    view: OnceCell<View>,
}

impl RemoteFrame<'_, '_> {
    fn view(&self) -> Result<&View, Fault> {
        if let Some(view) = self.view.get() {
            return Ok(view);
        }
        let view = self.session.render()?;
        Ok(self.view.get_or_init(|| view))
    }
}

impl Frame for RemoteFrame<'_, '_> {
    fn state(&self) -> Value<'_> {
        (&self.state).into()
    }

    fn events(&self) -> Value<'_> {
        let delivery = self.session.input.delivery;
        let events = self
            .events
            .get_or_init(|| delivery.cut(self.point).events.to_vec());
        Value::each(events, |event| lime::value_of(event))
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.view()?.dom)
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        if elements.is_empty() {
            return Ok(Vec::new());
        }
        let view = self.view()?;
        let reply = self.session.click(&view.dom, elements)?;
        let before = Ui {
            state: &self.state,
            html: &view.html,
        };
        let after = Ui {
            state: &reply.state,
            html: &reply.html,
        };
        self.session.report(laws::controlled(before, after));
        Ok(reply.calls)
    }

    fn click_freely(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        if elements.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.session.click(self.dom()?, elements)?.calls)
    }
}

/// How the child is to find each of the elements.
fn addresses<'d>(dom: &'d Dom, elements: &[NodeId]) -> Vec<Address<'d>> {
    let mut by_tag = foldhash::HashMap::<_, Vec<_>>::default();
    for element in dom.elements() {
        by_tag.entry(element.tag()).or_default().push(element.id);
    }
    let address = |id: &NodeId| {
        let tag = dom.element(*id)?.tag();
        let index = by_tag[tag].binary_search(id).ok()?;
        Some(Address { tag, index })
    };
    elements.iter().filter_map(address).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_is_counted_among_those_with_its_tag() {
        let dom = Dom::parse("<p><b></b></p><p><i></i><b></b></p>").unwrap();
        let bold = dom.elements().filter(|element| element.tag() == "b");
        let ids: Vec<_> = bold.map(|element| element.id).collect();
        assert_eq!(
            serde_json::to_string(&addresses(&dom, &ids)).unwrap(),
            r#"[{"tag":"b","index":0},{"tag":"b","index":1}]"#
        );
    }
}
