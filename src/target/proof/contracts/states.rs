//! The validator must accept what the target's own projection makes of a turn.

use serde_json::json;

use crate::{
    target::{
        issues,
        proof::{
            Proof,
            sketch::{Sketch, event},
        },
        remote::Remote,
        wire::packages::ReplayBuiltIn,
    },
    view::Fault,
};

pub(super) fn prove(target: &Remote, proof: &mut Proof) -> Result<(), Fault> {
    let turn = turn();
    let reply = target.ask(&ReplayBuiltIn {
        fixture: &turn.fixture(&[]),
        validate: true,
        may_refuse: true,
    })?;
    proof.checks += 1;
    proof.events += turn.0.len();
    proof.findings.extend(issues::of_built_in_state(&reply));
    Ok(())
}

/// Puts something in each list of the state.
#[rustfmt::skip]
fn turn() -> Sketch {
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
    Sketch(events.iter().map(|(class, fields)| event(class, fields)).collect())
}
