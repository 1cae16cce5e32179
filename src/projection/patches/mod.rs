//! `state.delta` events: a layer of changes over the state that the other events give.
//!
//! Events win over patches. A patch belongs to the slot of its first operation, and an event that
//! feeds that slot undoes the whole patch. Take this stream:
//!
//! | Event | | The layer afterwards |
//! |---|---|---|
//! | 1 | patch A sets `/messages/0/text` | A |
//! | 2 | patch B sets `/graph/0/title`, then `/ephemeralUi/x` | A, B |
//! | 3 | `model.delta`, which feeds `messages` | B |
//! | 4 | `tool.started`, which feeds `graph` | outdated |
//!
//! A touches one slot, so event 3 undoes it by dropping the layer's changes under `messages`. B
//! spans two parts of the state, so dropping `graph` would leave `/ephemeralUi/x` behind. Event 4
//! therefore marks the layer as outdated, and before the state is next read or patched, the layer
//! is built anew from the patches that are still in force: here, none.

mod budget;
mod derived;
mod whole;

use std::collections::BTreeMap;

use self::{
    budget::PatchBudget,
    whole::{Room, apply_whole},
};
use super::slots::{Slot, Slots};
use crate::{
    finding::{Finding, Rule},
    json::{Layer, Operation, PATCH_ROOM, PatchError, Value, pointer_text},
    model::{Event, SHARED_STATE, StatePatch},
    text::quote,
};

/// The patches so far.
#[derive(Default)]
pub(crate) struct Patches<'c> {
    layer: Layer,
    history: UndoLog<'c>,
    budget: PatchBudget,
    failures: Vec<FailedPatch<'c>>,
}

/// A patch that did not apply.
pub(crate) struct FailedPatch<'c> {
    pub event: &'c Event,
    pub finding: Finding,
}

/// What is needed to undo patches, and to apply the others again.
#[derive(Default)]
struct UndoLog<'c> {
    applied: Vec<AppliedPatch<'c>>,
    /// For each slot, how many patches there were when an event last fed it. Those are undone.
    undone: BTreeMap<Slot, usize>,
    /// The slots that the layer changes.
    touched: Slots,
    /// The slots that share a patch with another part of the state.
    spanned: Slots,
    is_outdated: bool,
}

#[derive(Clone, Copy)]
struct AppliedPatch<'c> {
    event: &'c Event,
    patch: &'c StatePatch,
}

impl<'c> Patches<'c> {
    pub(crate) fn apply(&mut self, event: &'c Event, patch: &'c StatePatch, below: &Value) {
        if self.is_outdated() {
            self.apply_again(below);
        }
        let room_before = self.budget.room();
        let mut room = Room {
            left: room_before,
            copied: 0,
        };
        let freed = self.lay(AppliedPatch { event, patch }, below, &mut room);
        self.budget.charge_copy(room.copied);
        if let Some(freed) = freed {
            let written = room_before - room.left - room.copied;
            self.budget.charge(own_slot(patch), written, freed);
        }
    }

    /// Undoes the patches that belong to what an event has fed.
    pub(crate) fn yield_to(&mut self, fed: Slots) {
        let history = &mut self.history;
        if fed.is_disjoint(history.touched) {
            return;
        }
        history.is_outdated |= !fed.is_disjoint(history.spanned);
        history.touched -= fed - history.spanned;
        for slot in fed {
            history.undone.insert(slot, history.applied.len());
            self.budget.release(slot);
            for path in slot.paths() {
                self.layer.forget(path);
            }
        }
    }

    /// Whether `apply_again` must be called before the state is read.
    pub(crate) fn is_outdated(&self) -> bool {
        self.history.is_outdated
    }

    /// Builds the layer anew. A patch that no longer applies fails now.
    pub(crate) fn apply_again(&mut self, below: &Value) {
        self.layer = Layer::Clear;
        let UndoLog {
            applied, undone, ..
        } = std::mem::take(&mut self.history);
        for (number, applied) in applied.into_iter().enumerate() {
            let undone_before = own_slot(applied.patch).and_then(|slot| undone.get(&slot));
            if undone_before.is_none_or(|undone_before| number >= *undone_before) {
                // It has been paid for.
                let mut room = Room {
                    left: PATCH_ROOM,
                    copied: 0,
                };
                self.lay(applied, below, &mut room);
            }
        }
    }

    pub(crate) fn take_failures(&mut self) -> Vec<FailedPatch<'c>> {
        std::mem::take(&mut self.failures)
    }

    pub(crate) fn has_changes(&self) -> bool {
        !matches!(self.layer, Layer::Clear)
    }

    /// The state as the patches leave it.
    pub(crate) fn over<'v>(&'v self, below: Value<'v>) -> Value<'v> {
        if !self.has_changes() {
            return below;
        }
        let patched = self.layer.over(Some(below)).unwrap_or(Value::Null);
        derived::with_derived_fields(patched, &self.layer)
    }

    /// Gives the size of what the patch replaced, if it applied.
    fn lay(&mut self, applied: AppliedPatch<'c>, below: &Value, room: &mut Room) -> Option<usize> {
        let AppliedPatch { event, patch } = applied;
        match apply_whole(&mut self.layer, &patch.operations, below, room) {
            Ok(freed) => {
                self.history.add(applied);
                Some(freed)
            }
            Err((operation, error)) => {
                self.failures.push(FailedPatch {
                    event,
                    finding: failure(event, operation, &error),
                });
                None
            }
        }
    }
}

impl<'c> UndoLog<'c> {
    fn add(&mut self, applied: AppliedPatch<'c>) {
        let own = own_slot(applied.patch);
        let mut slots = Slots::new();
        let mut is_spanning = false;
        for path in applied
            .patch
            .operations
            .iter()
            .flat_map(Operation::pointers)
        {
            let slot = Slot::at(path);
            is_spanning |= slot != own;
            if let Some(slot) = slot {
                slots |= slot;
            }
        }
        self.touched |= slots;
        if is_spanning {
            self.spanned |= slots;
        }
        self.applied.push(applied);
    }
}

/// The slot that a patch belongs to.
fn own_slot(patch: &StatePatch) -> Option<Slot> {
    Slot::at(&patch.operations.first()?.path)
}

fn failure(event: &Event, operation: &Operation, error: &PatchError) -> Finding {
    let mut message = format!("{} does not apply: {error}", event.word());
    let mut label = format!("at {}", quote(&pointer_text(&operation.path)));
    // In another protocol's words, paths start at its shared state.
    if event.is_translated() {
        let prefix = pointer_text(&SHARED_STATE.map(String::from));
        message = message.replace(&prefix, "");
        label = label.replace(&prefix, "");
    }
    Finding::error(Rule::of_patch_error(error), message)
        .of_event(&event.id)
        .at(operation.span, label)
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    fn patch(operations: &[(&str, &str)]) -> String {
        let add = |(path, value): &(&str, &str)| {
            format!(r#"{{"op": "add", "path": "{path}", "value": {value}}}"#)
        };
        let operations: Vec<_> = operations.iter().map(add).collect();
        format!(
            r#"state.delta "payload": {{"target": "projection", "patch": [{}]}}"#,
            operations.join(",")
        )
    }

    #[test]
    fn the_example_above_holds() {
        let delta = r#"model.delta "detail": "a""#;
        let call = r#"tool.started "toolCallId": "c", "title": "Call""#;
        let a = patch(&[("/messages/0/text", r#""A""#)]);
        let b = patch(&[("/graph/0/title", r#""B""#), ("/ephemeralUi/x", "1")]);
        let events = [delta, call, &a, &b, delta, call];

        check(&events[..4], "messages", Some("text"), r#"["A"]"#);
        check(&events[..5], "messages", Some("text"), r#"["aa"]"#);
        check(&events[..5], "ephemeralUi", None, r#"{"x": 1}"#);
        check(&events, "graph", Some("title"), r#"["Call"]"#);
        check(&events, "ephemeralUi", None, "{}");
    }
}
