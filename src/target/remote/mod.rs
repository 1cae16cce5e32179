//! A target that is the user's own code, in child processes.

mod frame;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Mutex,
    time::Duration,
};

use enumset::EnumSet;

use self::frame::RemoteFrame;
use super::{
    Ability, Choice, Input, LoadedCode, Package, PackageReport, Session, Target,
    adapter::Adapter,
    changes::KeptState,
    client, facts, invariants, issues, no_package_fixtures, package_checks,
    wire::{self, LimeFixture, ReadModels, Request, StateReply, StepKind},
};
use crate::{
    contract::Dialect,
    finding::{Finding, Rule},
    fixture::{Point, ServerFacts},
    model::{Body, Event},
    protocol::lime::FIXTURE_SCHEMA,
    view::{Fault, Frame},
};

/// A pool of children, which grows to one for each session that is open at the same time.
pub(super) struct Remote {
    choice: Choice,
    timeout: Duration,
    abilities: EnumSet<Ability>,
    loaded: LoadedCode,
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
            loaded: adapter.loaded.clone(),
            idle: Mutex::new(vec![adapter]),
        })
    }

    /// For a request that belongs to no fixture.
    pub(super) fn ask<R: Request>(&self, request: &R) -> Result<R::Reply, Fault> {
        self.with_child(|child| child.ask(request))
    }

    /// For requests that must go to one child. After a fault it is not used again.
    pub(super) fn with_child<T>(
        &self,
        talk: impl FnOnce(&mut Adapter) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut adapter = self.take_adapter()?;
        let reply = talk(&mut adapter)?;
        self.give_back(adapter);
        Ok(reply)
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
        if !adapter.asks_for_a_restart
            && let Ok(mut idle) = self.idle.lock()
        {
            idle.push(adapter);
        }
    }
}

impl Target for Remote {
    fn abilities(&self) -> EnumSet<Ability> {
        self.abilities
    }

    fn loaded(&self) -> LoadedCode {
        self.loaded.clone()
    }

    fn open<'s>(&'s self, input: Input<'s>) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        Ok(Box::new(RemoteSession {
            target: self,
            adapter: RefCell::new(Some(self.take_adapter()?)),
            final_status: input.end.state().string("runtime.status").map(String::from),
            kept: KeptState::default(),
            stepped_events: Vec::new(),
            input,
            findings: RefCell::default(),
            has_rendered: Cell::new(false),
        }))
    }

    fn package_fixtures(&self) -> Result<Vec<serde_json::Value>, Box<Finding>> {
        if !self.has(Ability::PackageFixtures) {
            return Err(no_package_fixtures());
        }
        Ok(self.ask(&wire::Fixtures)?.fixtures)
    }

    fn check(&self, package: Package) -> PackageReport {
        package_checks::check(package, self)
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
    /// The reference's, which each replay is told to expect.
    final_status: Option<String>,
    kept: KeptState,
    /// The events of the last step.
    stepped_events: Vec<&'s Event>,
}

/// What a replay is given of a fixture.
struct Sent<'s> {
    events: Vec<&'s Event>,
    read_models: ReadModels<'s>,
}

/// What becomes of the verdict of the target's own validators on a replay.
#[derive(Clone, Copy, PartialEq)]
enum Validation {
    Judged,
    Skipped,
}

impl Drop for RemoteSession<'_> {
    fn drop(&mut self) {
        if let Some(adapter) = self.adapter.take() {
            self.target.give_back(adapter);
        }
    }
}

impl<'s> RemoteSession<'s> {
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

    /// The fixture as it stood at a point: the events that had arrived, and the snapshots that had
    /// been used.
    fn stream_at(&self, point: Point) -> Sent<'s> {
        let Input {
            fixture, delivery, ..
        } = self.input;
        let arrived = match point {
            Point::Arrival(step) => delivery.arrival(step).arrived as usize,
            Point::End => fixture.events().len(),
            Point::Start | Point::Recovered(_) => 0,
        };
        let mut read_models = ReadModels::default();
        if arrived == 0 {
            // Only a snapshot has these events, so they are sent in its place.
            return Sent {
                events: delivery.cut(point).events.to_vec(),
                read_models,
            };
        }
        let events: Vec<_> = fixture.events()[..arrived].iter().collect();
        if let Some(initial) = &fixture.initial {
            read_models.initial = Some(initial.json.json());
        }
        let is_repair = |event: &&Event| matches!(event.body, Body::Repair);
        if let Some(last) = &fixture.last
            && (point == Point::End || events.iter().any(is_repair))
        {
            read_models.last = Some(last.json.json());
        }
        Sent {
            events,
            read_models,
        }
    }

    fn replay(
        &self,
        events: &[&Event],
        read_models: ReadModels,
        validation: Validation,
    ) -> Result<StateReply, Fault> {
        let sent = self.lime_fixture(events, read_models);
        let validate = validation == Validation::Judged;
        let reply = self.ask(&wire::Replay {
            fixture: &sent,
            validate,
        })?;
        if validate {
            self.report(issues::judge(self.input.fixture, &sent, &reply));
        }
        Ok(reply)
    }

    /// Brings the kept state to a point.
    fn step_to(&mut self, point: Point) -> Result<(), Fault> {
        let Sent {
            events,
            read_models,
        } = self.stream_at(point);
        let kept_events = self
            .has(Ability::KeepsEvents)
            .then(|| common_start(&self.stepped_events, &events));
        let reply = self.ask(&wire::Step {
            fixture: &self.lime_fixture(&events[kept_events.unwrap_or(0)..], read_models),
            kept_events,
            step: if self.kept.state.is_null() {
                StepKind::First
            } else {
                StepKind::Next
            },
        })?;
        self.stepped_events = events;
        if self.kept.take(reply.change).is_none() {
            let message =
                "asked to `replay`, the target gave a change that does not lead to a state";
            return Err(self.fail(Finding::error(Rule::ReplayFailed, message)));
        }
        if !self.kept.has_shape {
            let type_errors = invariants::shape(&self.kept.state);
            self.kept.has_shape = type_errors.is_empty();
            self.report(type_errors);
        }
        Ok(())
    }

    fn lime_fixture<'a>(
        &'a self,
        events: &'a [&'a Event],
        read_models: ReadModels<'a>,
    ) -> LimeFixture<'a> {
        let fixture = self.input.fixture;
        LimeFixture {
            schema_version: FIXTURE_SCHEMA,
            id: &fixture.id,
            title: fixture.title.as_ref().unwrap_or(&fixture.id),
            expected: wire::Expected {
                status: self.final_status.as_deref(),
                diagnostics: self.input.waived.iter().map(|rule| rule.name()).collect(),
            },
            events,
            read_models,
        }
    }

    /// The state when the events are projected in one batch, with no snapshot.
    fn batch_state(&self, events: &[&Event]) -> Result<serde_json::Value, Fault> {
        let reply = self.replay(events, ReadModels::default(), Validation::Skipped)?;
        Ok(reply.state.into())
    }

    /// The state when the events are fed one by one.
    fn fed_state(&self, events: &[&Event]) -> Result<serde_json::Value, Fault> {
        Ok(self.ask(&wire::Feed { events })?.state.into())
    }

    /// Neither feeding the events one by one nor repeating them may change the state.
    fn check_state_laws(&self, point: Point, lacking_fields: &[&str]) -> Result<(), Fault> {
        let offered = |mut state: serde_json::Value| {
            if let Some(fields) = state.as_object_mut() {
                fields.retain(|name, _| !lacking_fields.contains(&name.as_str()));
            }
            state
        };
        let events = self.input.delivery.cut(point).events.to_vec();
        let repeated = invariants::with_repeats(&events);
        let batch = offered(self.batch_state(&events)?);
        if self.has(Ability::Feed) {
            let fed = offered(self.fed_state(&events)?);
            let fed_repeated = offered(self.fed_state(&repeated)?);
            self.report(invariants::incremental(&batch, &fed));
            self.report(invariants::repetition(&fed, &fed_repeated));
        } else {
            let batch_repeated = offered(self.batch_state(&repeated)?);
            self.report(invariants::repetition(&batch, &batch_repeated));
        }
        Ok(())
    }

    /// Gives the server's own words to the packages that read them.
    fn check_recording(&self, server: &ServerFacts) -> Result<(), Fault> {
        let Some(first) = server.notifications.first() else {
            return Ok(());
        };
        if self.has(Ability::AppServerFacts) && server.dialect == Dialect::V1 {
            let state = self.ask(&facts::request(server))?.state.into();
            let recorded = facts::Turns::in_state(&self.input.end.state());
            for finding in recorded.check("the recording", &state) {
                self.report([finding.at(first.span, "the recording's events start here")]);
            }
        }
        if self.has(Ability::RuntimeClient) {
            let reply = self.ask(&client::request(server))?;
            self.report(client::check(server, first.span, &reply));
        }
        Ok(())
    }
}

/// How many events both lists start with.
fn common_start(one: &[&Event], other: &[&Event]) -> usize {
    let pairs = one.iter().zip(other);
    pairs.take_while(|(a, b)| std::ptr::eq(**a, **b)).count()
}

impl Session for RemoteSession<'_> {
    fn has(&self, ability: Ability) -> bool {
        self.target.has(ability)
    }

    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault> {
        if point != Point::End && self.has(Ability::Steps) {
            self.step_to(point)?;
            let state = self.kept.state.clone();
            return Ok(Box::new(RemoteFrame::new(
                self,
                point,
                state,
                &self.kept.grown_lists,
            )));
        }
        // The target's validator may rightly reject a fixture that is cut short.
        let is_whole = point == Point::End && !self.input.fixture.events().is_empty();
        let validation = if is_whole {
            Validation::Judged
        } else {
            Validation::Skipped
        };
        let Sent {
            events,
            read_models,
        } = self.stream_at(point);
        let state = self.replay(&events, read_models, validation)?.state.into();
        self.report(invariants::shape(&state));
        Ok(Box::new(RemoteFrame::new(self, point, Rc::new(state), &[])))
    }

    fn check_invariants(&mut self, point: Point, lacking_fields: &[&str]) -> Result<(), Fault> {
        self.check_state_laws(point, lacking_fields)?;
        if point == Point::End
            && let Some(server) = &self.input.fixture.server
        {
            self.check_recording(server)?;
        }
        Ok(())
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.take()
    }
}
