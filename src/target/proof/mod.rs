//! The checks of a target's packages that need no fixture of the user's.

mod client;
mod contracts;
mod order;
mod projection;
mod sketch;
mod view;

use super::{Ability, Target, remote::Remote};
use crate::finding::Finding;

/// A package that can be checked by itself.
#[derive(Clone, Copy)]
pub(crate) enum Package {
    Contracts,
    Client,
    Projection,
    /// No package, but the conversations from which a page's habits were learned.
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
        // An adapter that has neither may be older than these checks, and is asked nothing new.
        let is_newer = target.has(Ability::Validators) || target.has(Ability::AppServerFacts);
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
pub(crate) struct Proof {
    /// How many events it was given.
    pub events: usize,
    pub checks: usize,
    pub findings: Vec<Finding>,
}

impl Proof {
    /// Whether the target turned out to have nothing that could be tried.
    pub(crate) fn is_empty(&self) -> bool {
        self.checks == 0 && self.findings.is_empty()
    }
}

/// A target that breaks down is one more finding.
pub(super) fn prove(package: Package, target: &Remote) -> Proof {
    let mut proof = Proof::default();
    let outcomes = match package {
        Package::Contracts => vec![contracts::prove(target, &mut proof)],
        Package::Client => vec![client::prove(target, &mut proof)],
        Package::Projection => vec![
            projection::prove_facts(target, &mut proof),
            projection::prove_failing_closed(target, &mut proof),
            view::prove_empty_state(target, &mut proof),
        ],
        Package::Samples => Vec::new(),
    };
    let faults = outcomes.into_iter().filter_map(Result::err);
    proof.findings.extend(faults.map(|fault| *fault));
    proof
}
