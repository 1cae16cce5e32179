//! Who replays and renders: the built-in reference, or the user's own code in a child process.

mod adapter;
mod changes;
mod choice;
mod client;
mod facts;
mod invariants;
mod issues;
mod loaded;
mod package_checks;
mod page;
pub(crate) mod process;
mod reference;
mod remote;
mod wire;

use std::{sync::Arc, time::Duration};

pub(crate) use choice::{Choice, Packages};
use enumset::{EnumSet, EnumSetType};
pub(crate) use loaded::LoadedCode;
pub(crate) use package_checks::{Package, PackageReport};
pub(crate) use page::{Address, LogLine, Mock, PageSettings, RequestPattern, Timeline, notice};
pub(crate) use reference::{Reference, ReferenceFrame, ReferenceSession};

use self::{page::Page, remote::Remote};
use crate::{
    contract::{Part, Play},
    finding::{Finding, Rule},
    fixture::{Delivery, Fixture, Point},
    projection::Projector,
    secret::Secrets,
    view::{Fault, Frame},
};

/// Something of its own that a target brings to be checked.
///
/// The reference has none. Its state and DOM are drawn from the contract itself, so holding them
/// to the contract proves nothing.
#[derive(Debug, EnumSetType)]
pub(crate) enum Ability {
    /// It projects events to Lime's state. Lime's invariants apply, and `--compare` has work to do.
    LimeState,
    /// It renders that state as Lime's DOM, and can be clicked. The DOM contract applies.
    LimeDom,
    /// It has an incremental projector, which takes events one by one.
    Feed,
    /// It has a runtime client, to which a recording can be played.
    RuntimeClient,
    /// It can answer a replay with only what has changed.
    Steps,
    /// It keeps the events of a step for the next, which need bring only the new ones.
    KeepsEvents,
    /// Its contracts package has validators.
    Validators,
    /// Its projection has an entry of its own for the facts of an App Server.
    AppServerFacts,
    /// Its contracts package ships fixtures.
    PackageFixtures,
    /// It is a chat page in a browser. The page stage applies.
    Page,
    /// It is a chat page that talks to Lime's App Server, so the seven standard fixtures are played to it too.
    LimesChat,
}

/// What replays and renders fixtures. The workers of a run share one.
pub(crate) trait Target: Sync {
    fn abilities(&self) -> EnumSet<Ability>;

    fn has(&self, ability: Ability) -> bool {
        self.abilities().contains(ability)
    }

    /// The parts that it has turned out to be without. Only a page has those of a page.
    fn lacks(&self) -> EnumSet<Part> {
        Part::OF_A_PAGE
    }

    /// What it was given to log in with, and the keys that it has sent so far. It may repeat any of them.
    fn secrets(&self) -> Option<Secrets> {
        None
    }

    fn loaded(&self) -> LoadedCode {
        LoadedCode::default()
    }

    /// Begins work on a fixture. An error means that the target will not start, whatever the fixture.
    fn open<'s>(&'s self, input: Input<'s>) -> Result<Box<dyn Session + 's>, Box<Finding>>;

    /// The fixtures that its contracts package ships. An error without [`Ability::PackageFixtures`].
    fn package_fixtures(&self) -> Result<Vec<serde_json::Value>, Box<Finding>> {
        Err(no_package_fixtures())
    }

    /// Checks one of its packages with inputs that are built in.
    fn check(&self, _package: Package) -> PackageReport {
        PackageReport::default()
    }
}

/// A target at work on one fixture. It only moves forward, and is of no use after a fault.
pub(crate) trait Session {
    /// Whether the session's target has the ability.
    fn has(&self, ability: Ability) -> bool;

    /// Moves on to `point`, and gives the state and DOM there.
    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault>;

    /// Holds the target to the invariants that take a replay of their own. Needs [`Ability::LimeState`].
    /// They pass over the fields of the state that the target lacks.
    fn check_invariants(&mut self, _point: Point, _lacking_fields: &[&str]) -> Result<(), Fault> {
        Ok(())
    }

    /// Runs the checks that follow the end of the stream, and that would disturb a spec's own.
    fn finish(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// What could not be given to the target, in words.
    fn left_out(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Has a page keep a log for [`Self::take_log`].
    fn keep_log(&mut self) {}

    /// What has happened on a page, for the HTML report.
    fn take_log(&mut self) -> Vec<LogLine> {
        Vec::new()
    }

    /// What a person sees now, if that can be shown in a report: a JPEG, in Base64.
    fn screenshot(&mut self) -> Option<Arc<str>> {
        None
    }

    /// The invariants that the target has broken since this was last asked.
    fn take_findings(&mut self) -> Vec<Finding> {
        Vec::new()
    }
}

/// A validated fixture, as a target is given it.
pub(crate) struct Input<'i> {
    pub fixture: &'i Fixture,
    pub delivery: &'i Delivery<'i>,
    /// The reference's fold of the whole stream.
    pub end: &'i Projector<'i>,
    /// The order rules that the target's own validator must let pass.
    pub waived: Vec<Rule>,
    /// How a page is to be played.
    pub plays: &'i [Play],
    /// What the spec adds to the props of the view.
    pub props: &'i serde_json::Map<String, serde_json::Value>,
}

/// Starts the target that the user chose. `timeout` is how long it may take over one request.
pub(crate) fn start(choice: &Choice, timeout: Duration) -> Result<Box<dyn Target>, Box<Finding>> {
    match choice {
        Choice::Reference => Ok(Box::new(Reference)),
        Choice::Page(settings) => Ok(Box::new(Page::start(settings, timeout)?)),
        Choice::Node { .. } | Choice::Exec { .. } => Ok(Box::new(Remote::start(choice, timeout)?)),
    }
}

fn no_package_fixtures() -> Box<Finding> {
    let message = "`--package-fixtures` needs a target that lists fixtures, such as `node:DIR` with a contracts package that exports `agentUiConformanceFixtures`";
    Box::new(Finding::error(Rule::TargetUnavailable, message))
}
