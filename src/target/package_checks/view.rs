//! Tries the state that no fixture ends in: that of a conversation which has not begun.

use super::{PackageReport, partial_events::PartialEvents};
use crate::{
    target::{
        Ability, Target,
        remote::Remote,
        wire::{packages::ReplayBuiltIn, view::Render},
    },
    view::Fault,
};

/// It is the first thing that a user sees.
pub(super) fn check_empty_state(target: &Remote, report: &mut PackageReport) -> Result<(), Fault> {
    if !target.has(Ability::LimeDom) {
        return Ok(());
    }
    let mut fixture = PartialEvents(Vec::new()).fixture(&[]);
    fixture["expected"]["status"] = "idle".into();
    let replay = ReplayBuiltIn {
        fixture: &fixture,
        validate: false,
        may_refuse: true,
    };
    let render = Render {
        first: true,
        status: None,
        labels: &[],
        props: &serde_json::Map::new(),
    };
    report.checks += 1;
    let outcome = target.with_child(|child| {
        child.ask(&replay)?;
        child.ask(&render)
    });
    outcome.map(drop).map_err(|mut fault| {
        fault.message = format!("before the first event: {}", fault.message);
        fault
    })
}
