//! The reference projection: events in, state out.
//!
//! Each surface keeps only what it cannot read back from its events, and takes an event in
//! amortised constant time, or logarithmic if it takes something back.
//! The state is a view of these surfaces; it is never built as a whole.

mod choices;
mod coding;
mod collaboration;
mod graph;
mod mcp;
mod messages;
mod ordered_set;
mod origin;
mod patches;
mod positions;
mod progress;
mod proposed_plan;
mod read_model;
mod refs;
mod replay;
mod runtime;
mod slots;
mod streamed_text;
mod subagents;
mod surfaces;
mod tally;
mod timeline;
mod tool_calls;
mod ui_surface;
mod values;

pub(crate) use origin::origin;
pub(crate) use proposed_plan::PLAN_TAGS;
pub(crate) use replay::Replay;

use self::{
    patches::Patches,
    slots::{Slot, Slots},
    surfaces::Surfaces,
};
use crate::{
    finding::Finding,
    fixture::Cut,
    json::Value,
    model::{Body, Event},
    protocol::lime,
};

/// The state after some events.
#[derive(Default)]
pub(crate) struct Projector<'c> {
    surfaces: Surfaces<'c>,
    patches: Patches<'c>,
    /// The parts that events have fed since the last frame. `None` if there is no such frame.
    fed: Option<Slots>,
    /// What only folding shows: text that repeats, a patch that does not apply.
    pub findings: Vec<Finding>,
}

impl<'c> Projector<'c> {
    pub(crate) fn of(cut: &Cut<'c>) -> Self {
        let mut projector = Self::default();
        projector.surfaces.events = cut.events.first(0);
        for event in cut.events.iter() {
            projector.apply(event);
        }
        projector.surfaces.has_gap = cut.is_stale;
        projector.settle();
        projector
    }

    pub(crate) fn state(&self) -> Value<'_> {
        self.patches.over(self.surfaces.value())
    }

    /// The state that a target's is held against. Where the contract leaves a choice, it has the target's.
    pub(crate) fn state_to_compare<'v>(&'v self, target: Value<'v>) -> Value<'v> {
        let calls = &self.surfaces.calls;
        let surfaces = self
            .surfaces
            .value()
            .with_fields(move |state, field| match field {
                "toolCalls" => Some(calls.value_to_compare(target.get(field))),
                _ => state.get(field),
            });
        self.patches.over(surfaces)
    }

    /// The state, but `actions` may hold only the requests that are open.
    pub(crate) fn state_without_closed_requests(&self) -> Value<'_> {
        if self.patches.has_changes() {
            return self.state();
        }
        self.state().with_fields(|state, field| match field {
            "actions" => state.at("readModel.pendingActions"),
            _ => state.get(field),
        })
    }

    /// The applied events, as Lime's JSON.
    pub(crate) fn events(&self) -> Value<'_> {
        values::each_event(&self.surfaces.events, lime::value_of)
    }

    /// Whether an event has taken something out of this field of the state.
    /// Lime's contract has no such event, so a target that follows it still has what was taken.
    pub(crate) fn has_taken_from(&self, field: &str) -> bool {
        let mut slots = self.surfaces.taken_from.iter();
        slots.any(|slot| slot.paths().contains(&&[field][..]))
    }

    /// Whether the list at this path surely begins with all that it had before the last step of a [`Replay`].
    pub(crate) fn has_only_added_to(&self, path: &[&str]) -> bool {
        let Some(fed) = self.fed.filter(|_| !self.patches.has_changes()) else {
            return false;
        };
        let changed_by = match path {
            ["timeline"] => return true,
            ["actions" | "tools"] | ["readModel", "events"] => Slot::Actions,
            ["toolCalls" | "mcp", ..] => Slot::ToolCalls,
            ["subagents", ..] => Slot::Subagents,
            ["artifacts"] => Slot::Artifacts,
            ["evidence"] => Slot::Evidence,
            _ => return false,
        };
        !fed.contains(changed_by)
    }

    fn apply(&mut self, event: &'c Event) {
        let fed = self.surfaces.apply(event, &mut self.findings);
        self.fed = self.fed.map(|earlier| earlier | fed);
        match &event.body {
            Body::StatePatch(patch) => {
                self.patches.apply(event, patch, &self.surfaces.value());
                self.note_failed_patches();
            }
            // Validation has already said what is wrong with it.
            Body::MalformedPatch(_) => self.surfaces.add_failed_patch(event),
            _ => self.patches.yield_to(fed),
        }
    }

    /// Makes the state ready to be read.
    fn settle(&mut self) {
        if self.patches.is_outdated() {
            self.patches.apply_again(&self.surfaces.value());
            self.note_failed_patches();
        }
    }

    fn note_failed_patches(&mut self) {
        for failure in self.patches.take_failures() {
            self.surfaces.add_failed_patch(failure.event);
            self.findings.push(failure.finding);
        }
    }
}

/// Projects a Lime stream, and compares the value at a dotted path of the state with some JSON.
/// If that value is a list of objects, `field` takes one field of each.
#[cfg(test)]
#[track_caller]
fn check(events: &[&str], path: &str, field: Option<&str>, expected: &str) {
    let conversation = crate::tests::conversation_of(events);
    let projector = Projector::of(&Cut {
        events: conversation.events.iter().collect(),
        is_stale: false,
    });
    let state = projector.state();
    let found = match field {
        Some(field) => state
            .items(path)
            .map(|item| item.at(field).unwrap_or(Value::Null))
            .collect(),
        None => state.at(path).unwrap_or(Value::Null),
    };
    assert_eq!(
        found.to_json(),
        expected.parse::<serde_json::Value>().unwrap()
    );
}
