//! The checks of a target's packages that need no fixture of the user's.

mod client;
mod contracts;
mod order;
mod partial_events;
mod projection;
mod view;

use super::{Ability, Target, remote::Remote};
use crate::finding::Finding;

/// A package that can be checked by itself.
#[derive(Clone, Copy)]
pub(crate) enum Package {
    Contracts,
    Client,
    Projection,
    /// No package, but the conversations from which a page's profile was learned.
    Samples,
}

impl Package {
    pub(crate) const ALL: [Self; 3] = [Self::Contracts, Self::Client, Self::Projection];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Contracts => "contracts",
            Self::Client => "client",
            Self::Projection => "projection",
            Self::Samples => "samples",
        }
    }

    /// Whether the target has anything of this package to check.
    pub(crate) fn is_in(self, target: &dyn Target) -> bool {
        // An adapter that has none of these may be older than these checks, and is asked nothing new.
        let is_newer = [
            Ability::Validators,
            Ability::AppServerFacts,
            Ability::KeepsEvents,
        ]
        .iter()
        .any(|it| target.has(*it));
        match self {
            Self::Contracts => target.has(Ability::Validators),
            Self::Client => is_newer && target.has(Ability::RuntimeClient),
            Self::Projection => is_newer,
            Self::Samples => target.has(Ability::Page),
        }
    }
}

/// What was tried on a package, and what was wrong.
#[derive(Default)]
pub(crate) struct PackageReport {
    /// How many events it was given.
    pub events: usize,
    pub checks: usize,
    pub findings: Vec<Finding>,
}

impl PackageReport {
    /// Whether the target turned out to have nothing that could be tried.
    pub(crate) fn is_empty(&self) -> bool {
        self.checks == 0 && self.findings.is_empty()
    }
}

/// A target that breaks down is one more finding.
pub(super) fn check(package: Package, target: &Remote) -> PackageReport {
    let mut report = PackageReport::default();
    let outcomes = match package {
        Package::Contracts => vec![contracts::check(target, &mut report)],
        Package::Client => vec![client::check(target, &mut report)],
        Package::Projection => vec![
            projection::check_facts(target, &mut report),
            projection::check_failing_closed(target, &mut report),
            view::check_empty_state(target, &mut report),
        ],
        Package::Samples => Vec::new(),
    };
    let faults = outcomes.into_iter().filter_map(Result::err);
    report.findings.extend(faults.map(|fault| *fault));
    report
}
