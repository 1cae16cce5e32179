//! The validator must accept what the target's own projection makes of a turn.

use serde_json::json;

use crate::{
    target::{
        issues,
        package_checks::{
            PackageReport,
            partial_events::{PartialEvents, event},
        },
        remote::Remote,
        wire::packages::ReplayBuiltIn,
    },
    view::Fault,
};

pub(super) fn check(target: &Remote, report: &mut PackageReport) -> Result<(), Fault> {
    let turn = turn();
    let reply = target.ask(&ReplayBuiltIn {
        fixture: &turn.fixture(&[]),
        validate: true,
        may_refuse: true,
    })?;
    report.checks += 1;
    report.events += turn.0.len();
    report.findings.extend(issues::of_built_in_state(&reply));
    Ok(())
}

/// Puts something in each list of the state.
#[rustfmt::skip]
fn turn() -> PartialEvents {
    let events = [
        ("turn.started", json!({})),
        ("model.delta", json!({"kind": "model", "payload": {"text": "Looking."}})),
        ("tool.started", json!({"kind": "tool", "toolCallId": "c"})),
        ("action.required", json!({"kind": "action", "status": "blocked", "actionId": "a"})),
        ("tool.failed", json!({"kind": "tool", "status": "failed", "toolCallId": "c"})),
        ("artifact.changed", json!({"kind": "draft", "status": "completed", "artifactRefs": ["d"]})),
        ("evidence.changed", json!({"kind": "evidence", "status": "completed", "evidenceRefs": ["v"]})),
        ("subagent.started", json!({"kind": "handoff", "subagentId": "s"})),
    ];
    PartialEvents(events.iter().map(|(class, fields)| event(class, fields)).collect())
}
