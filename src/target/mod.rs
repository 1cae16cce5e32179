//! Who replays and renders: the built-in reference, or the user's own code in a child process.

mod adapter;
mod choice;
mod client;
mod laws;
pub(crate) mod process;
mod reference;
mod remote;

use std::{sync::Mutex, time::Duration};

pub(crate) use choice::{Choice, Packages};
pub(crate) use reference::{Reference, ReferenceFrame};

use self::{adapter::Adapter, remote::Remote};
use crate::{
    finding::{Finding, Rule},
    fixture::{Delivery, Fixture, Point},
    projection::Projector,
    view::{Fault, Frame},
};

/// A target at work on one fixture.
pub(crate) trait Session {
    /// Lets `look` see the state and DOM at a point. Points are asked for in order.
    fn show(
        &mut self,
        point: Point,
        look: &mut dyn FnMut(&dyn Frame) -> Result<(), Fault>,
    ) -> Result<(), Fault>;

    /// The reference's DOM is drawn from the contract itself, so holding one to the other proves nothing.
    fn has_own_view(&self) -> bool {
        false
    }

    /// Holds the target to the laws that take a replay of their own.
    fn check_laws(&mut self, _: Point) -> Result<(), Fault> {
        Ok(())
    }

    /// The laws that it has broken since this was last asked.
    fn take_findings(&mut self) -> Vec<Finding> {
        Vec::new()
    }
}

/// A validated fixture, as a target is given it.
#[derive(Clone, Copy)]
pub(crate) struct Input<'i> {
    pub fixture: &'i Fixture,
    pub delivery: &'i Delivery<'i>,
    pub end: &'i Projector<'i>,
    /// The order rules that the target's own validator must let pass.
    pub waived: &'i [Rule],
}

/// A chosen target, shared by the workers of one run.
#[derive(Default)]
pub(crate) struct Target {
    choice: Choice,
    timeout: Duration,
    idle: Mutex<Vec<Adapter>>,
}

impl Target {
    /// Starts one child at once, so that a target that cannot start is one error.
    pub(crate) fn start(choice: &Choice, timeout: Duration) -> Result<Self, Box<Finding>> {
        let target = Self {
            choice: choice.clone(),
            timeout,
            idle: Mutex::default(),
        };
        if !target.is_reference() {
            target.with_adapter(|_| Ok(()))??;
        }
        Ok(target)
    }

    pub(crate) fn is_reference(&self) -> bool {
        matches!(self.choice, Choice::Reference)
    }

    /// The outer error is a target that will not start; the inner, one that broke down on this fixture.
    pub(crate) fn run(
        &self,
        input: Input,
        work: impl FnOnce(&mut dyn Session) -> Result<(), Fault>,
    ) -> Result<Result<(), Fault>, Box<Finding>> {
        if self.is_reference() {
            return Ok(work(&mut Reference::new(input.delivery, input.end)));
        }
        self.with_adapter(|adapter| work(&mut Remote::new(adapter, input)))
    }

    /// The fixtures that the target's contracts package ships.
    pub(crate) fn package_fixtures(&self) -> Result<Vec<serde_json::Value>, Box<Finding>> {
        #[derive(serde::Deserialize)]
        struct Reply {
            fixtures: Vec<serde_json::Value>,
        }
        let unlisted = || {
            Finding::error(
                Rule::TargetUnavailable,
                "`--package-fixtures` needs a target that lists fixtures, such as `node:DIR`",
            )
        };
        if self.is_reference() {
            return Err(Box::new(unlisted()));
        }
        self.with_adapter(|adapter| {
            if !adapter.can("fixtures") {
                return Err(Box::new(unlisted()));
            }
            Ok(adapter
                .ask::<Reply>("fixtures", "", Rule::TargetUnavailable)?
                .fixtures)
        })?
    }

    /// After a fault the child is not used again: it may be hung, or have lost its footing.
    fn with_adapter<T>(
        &self,
        work: impl FnOnce(&mut Adapter) -> Result<T, Fault>,
    ) -> Result<Result<T, Fault>, Box<Finding>> {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let mut adapter = idle.map_or_else(|| Adapter::start(&self.choice, self.timeout), Ok)?;
        let outcome = work(&mut adapter);
        if let (Ok(_), Ok(mut idle)) = (&outcome, self.idle.lock()) {
            idle.push(adapter);
        }
        Ok(outcome)
    }
}
