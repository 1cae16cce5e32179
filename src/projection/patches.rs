//! `state.delta` events: a layer of changes over the state that the other events give.

use super::{Progress, subagents};
use crate::{
    contract::{Event, SHARED_STATE, StateDelta, Type, state},
    finding::{Finding, Rule},
    json::{Layer, Operation, PATCH_ROOM, PatchError, Value, pointer_text},
    text::quote,
};

/// The parts of the state that events feed separately.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Runtime,
    Messages,
    Timeline,
    Graph,
    Tools,
    ToolCalls,
    Mcp,
    Actions,
    Artifacts,
    Evidence,
    Diagnostics,
    Subagents,
    Team,
    Coding,
    TaskRefs,
    InputSource,
}

const PATHS: [(Slot, &[&str]); 18] = [
    (Slot::Runtime, &["runtime"]),
    (Slot::Messages, &["messages"]),
    (Slot::Timeline, &["timeline"]),
    (Slot::Graph, &["graph"]),
    (Slot::Tools, &["tools"]),
    (Slot::ToolCalls, &["toolCalls"]),
    (Slot::Mcp, &["mcp"]),
    (Slot::Actions, &["actions"]),
    (Slot::Artifacts, &["artifacts"]),
    (Slot::Artifacts, &["readModel", "artifactRefs"]),
    (Slot::Evidence, &["evidence"]),
    (Slot::Evidence, &["readModel", "evidenceRefs"]),
    (Slot::Diagnostics, &["diagnostics"]),
    (Slot::Subagents, &["subagents"]),
    (Slot::Team, &["teamWorkbench"]),
    (Slot::Coding, &["coding"]),
    (Slot::TaskRefs, &["readModel", "taskRefs"]),
    (Slot::InputSource, &["readModel", "inputSourceRecovery"]),
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Slots(u32);

impl Slots {
    pub(super) fn with(self, slot: Slot, is_fed: bool) -> Self {
        Self(self.0 | u32::from(is_fed) << slot as u32)
    }

    pub(super) fn has(self, slot: Slot) -> bool {
        self.0 & 1 << slot as u32 != 0
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn position(self) -> Option<usize> {
        (self.0 != 0).then_some(self.0.trailing_zeros() as usize)
    }

    fn first_of(delta: &StateDelta) -> Self {
        delta
            .operations
            .first()
            .map_or(Self::default(), |operation| Self::at(&operation.path))
    }

    /// Empty for a part that no event feeds, such as `ephemeralUi`.
    fn at(path: &[String]) -> Self {
        let starts_with = |prefix: &[&str]| {
            path.get(..prefix.len())
                .is_some_and(|start| start == prefix)
        };
        PATHS.iter().fold(Self::default(), |slots, (slot, prefix)| {
            slots.with(*slot, starts_with(prefix))
        })
    }
}

#[derive(Default)]
pub(super) struct Patches<'a> {
    layer: Layer,
    /// The patches that applied, each with the slot of its first operation.
    applied: Vec<(Slots, &'a Event<'a>, StateDelta)>,
    /// For each slot, how many patches there were when an event last fed it.
    fed_at: [usize; 16],
    /// The slots that the layer changes.
    touched: Slots,
    /// The slots that share a patch with another, and so cannot simply be cleared.
    spanned: Slots,
    must_redo: bool,
    /// Bytes of the values that patches hold, by their first slot. The last is for parts that no event feeds.
    written: [usize; 17],
    /// Bytes that patches copied from the state.
    copied: usize,
    /// The patches that did not apply. One has no finding if validation has already called it malformed.
    pub failures: Vec<(&'a Event<'a>, Option<Finding>)>,
}

impl<'a> Patches<'a> {
    /// Facts win: an event undoes the patches whose first operation touches what it feeds.
    pub(super) fn yield_to(&mut self, fed: Slots) {
        if !fed.meets(self.touched) {
            return;
        }
        self.must_redo |= fed.meets(self.spanned);
        PATHS
            .iter()
            .filter(|(slot, _)| fed.has(*slot))
            .for_each(|(_, path)| self.layer.forget(path));
        self.touched.0 &= !fed.0 | self.spanned.0;
        for (position, since) in self.fed_at.iter_mut().enumerate() {
            if fed.0 & 1 << position != 0 {
                (*since, self.written[position]) = (self.applied.len(), 0);
            }
        }
    }

    pub(super) fn apply(&mut self, event: &'a Event<'a>, facts: &Value) {
        let Ok(delta) = StateDelta::read(event) else {
            return self.failures.push((event, None));
        };
        self.settle(|| facts.clone());
        let before = PATCH_ROOM.saturating_sub(self.written.iter().sum::<usize>() + self.copied);
        let mut room = before;
        let freed = self.lay(event, &delta, facts, &mut room);
        // Copies are never given back, even refused ones, or a short stream could repeat a huge copy for ever.
        if delta.operations.iter().any(|it| it.from().is_some()) {
            self.copied += before - room;
        } else if let Some(freed) = freed {
            let written = &mut self.written[Slots::first_of(&delta).position().unwrap_or(16)];
            *written = (*written + before - room).saturating_sub(freed);
        }
        if freed.is_some() {
            self.admit(event, delta);
        }
    }

    /// Gives the size of what the patch replaced, if it applied.
    fn lay(
        &mut self,
        event: &'a Event<'a>,
        delta: &StateDelta,
        facts: &Value,
        room: &mut usize,
    ) -> Option<usize> {
        let outcome = apply_whole(&mut self.layer, delta, facts, room);
        outcome
            .map_err(|(operation, error)| {
                self.failures
                    .push((event, Some(failure(event, operation, &error))))
            })
            .ok()
    }

    fn admit(&mut self, event: &'a Event<'a>, mut delta: StateDelta) {
        let first = Slots::first_of(&delta);
        let slots: Vec<_> = delta
            .operations
            .iter_mut()
            .flat_map(Operation::pointers_mut)
            .map(|path| Slots::at(path))
            .collect();
        let all = slots.iter().fold(0, |all, slot| all | slot.0);
        self.touched.0 |= all;
        if slots.iter().any(|slot| *slot != first) {
            self.spanned.0 |= all;
        }
        self.applied.push((first, event, delta));
    }

    /// Lays the patches in force again, if one that spans several slots has lost its ground.
    pub(super) fn settle<'v>(&mut self, facts: impl FnOnce() -> Value<'v>) {
        if !std::mem::take(&mut self.must_redo) {
            return;
        }
        let (facts, old) = (facts(), std::mem::take(self));
        (self.written, self.copied, self.failures) = (old.written, old.copied, old.failures);
        for (index, (first, event, delta)) in old.applied.into_iter().enumerate() {
            let is_undone = first
                .position()
                .is_some_and(|slot| index < old.fed_at[slot]);
            if !is_undone
                && self
                    .lay(event, &delta, &facts, &mut { PATCH_ROOM })
                    .is_some()
            {
                self.admit(event, delta);
            }
        }
    }

    pub(super) fn over<'v>(&'v self, facts: Value<'v>) -> Value<'v> {
        if matches!(self.layer, Layer::Clear) {
            return facts;
        }
        let patched = self.layer.over(Some(facts)).unwrap_or(Value::Null);
        let is_changed = |field: &str| self.layer.changes(&[field]);
        derived(patched, move |state, field| match field {
            "subagents" if is_changed(field) => Some(derived(state.get(field)?, thread_lists)),
            "readModel" if is_changed("artifacts") || is_changed("evidence") => {
                let whole = state.clone();
                Some(derived(state.get(field)?, move |_, field| {
                    let list = [("artifactRefs", "artifacts"), ("evidenceRefs", "evidence")]
                        .into_iter()
                        .find(|it| it.0 == field)?
                        .1;
                    is_changed(list).then(|| {
                        whole
                            .items(list)
                            .filter_map(|item| item.get("id"))
                            .collect()
                    })
                }))
            }
            _ => None,
        })
    }
}

/// An object in which `derive` has the first say on each field.
fn derived<'v>(
    object: Value<'v>,
    derive: impl Fn(&Value<'v>, &str) -> Option<Value<'v>> + 'v,
) -> Value<'v> {
    object.with_fields(move |object, field| derive(object, field).or_else(|| object.get(field)))
}

fn thread_lists<'v>(summary: &Value<'v>, field: &str) -> Option<Value<'v>> {
    let group = match field {
        "hasSubagents" => return Some((summary.len("threads")? > 0).into()),
        "activeThreadIds" => Progress::Active,
        "completedThreadIds" => Progress::Completed,
        "failedThreadIds" => Progress::Failed,
        _ => return None,
    };
    let is_in_group = |thread: &Value| {
        thread
            .string("status")
            .and_then(|status| subagents::progress(&status))
            == Some(group)
    };
    Some(
        summary
            .items("threads")
            .filter(is_in_group)
            .filter_map(|thread| thread.get("threadId"))
            .collect(),
    )
}

/// Applies all of a patch or none of it. Gives the size of what it replaced.
fn apply_whole<'d>(
    layer: &mut Layer,
    delta: &'d StateDelta,
    facts: &Value,
    room: &mut usize,
) -> Result<usize, (&'d Operation, PatchError)> {
    let mut undo = Vec::new();
    let applied = delta.operations.iter().try_for_each(|operation| {
        let outcome = operation
            .written()
            .into_iter()
            .try_for_each(|path| check_writable(path));
        outcome
            .and_then(|()| layer.apply(facts, operation, room, &mut undo))
            .map_err(|error| (operation, error))
    });
    let shifts = if delta.operations.len() > 1 {
        delta.operations.iter().map(Operation::shifts).sum()
    } else {
        0
    };
    let outcome = applied.and_then(|()| {
        delta.operations.iter().try_for_each(|operation| {
            operation
                .written()
                .into_iter()
                .try_for_each(|path| check_type(layer, facts, path, shifts))
                .map_err(|error| (operation, error))
        })
    });
    let freed = undo.iter().map(|undo| undo.size()).sum();
    outcome
        .map(|()| freed)
        .inspect_err(|_| layer.take_back(facts, undo))
}

fn check_writable(path: &[String]) -> Result<(), PatchError> {
    let steps: Vec<_> = path.iter().take(2).map(|step| &**step).collect();
    match steps[..] {
        [] | ["readModel"] | ["readModel", "events" | "visibleEvents" | "pendingActions"] => {
            Err(PatchError::DoesNotApply(
                "the read model's events and pending actions cannot be patched".into(),
            ))
        }
        _ => Ok(()),
    }
}

/// Checks only what stands at the path, and as many items around it as other operations may have moved it by.
fn check_type(
    layer: &mut Layer,
    facts: &Value,
    path: &[String],
    shifts: usize,
) -> Result<(), PatchError> {
    let (mut ty, mut depth) = (Type::Record(&state::STATE), 0);
    while depth + 1 < path.len() && !(shifts > 0 && matches!(ty, Type::List(_))) {
        (ty, depth) = (ty.step(&path[depth]).0, depth + 1);
    }
    let (parent, step) = (&path[..depth], &*path[depth]);
    let checked = layer.inspect(facts, parent, |container| {
        let (inner, is_required) = ty.step(step);
        let part = match container {
            Value::List(list) => {
                let index = step.parse().unwrap_or(list.len().saturating_sub(1));
                return Ok(
                    (index.saturating_sub(shifts)..=index.saturating_add(shifts)).find_map(
                        |index| {
                            let misfit = inner.misfit(&list.get(index)?, false)?;
                            Some(misfit.describe(&format!("{}/{index}", pointer_text(parent))))
                        },
                    ),
                );
            }
            _ => container.get(step),
        };
        let place = pointer_text(&path[..=depth]);
        Ok(match part {
            Some(part) => inner
                .misfit(&part, false)
                .map(|misfit| misfit.describe(&place)),
            None => is_required.then(|| format!("`{place}` is missing")),
        })
    });
    // A parent that is gone was removed by a later operation, which has its own check.
    checked.ok().flatten().map_or(Ok(()), |problem| {
        Err(PatchError::DoesNotApply(format!(
            "it leaves an invalid state: {problem}"
        )))
    })
}

fn failure(event: &Event, operation: &Operation, error: &PatchError) -> Finding {
    let rule = Rule::of_patch_error(error);
    // In another protocol's words, paths start at its shared state.
    let as_written = |text: String| {
        if event.wire.is_some() {
            text.replace(SHARED_STATE, "")
        } else {
            text
        }
    };
    let label = as_written(format!("at {}", quote(&pointer_text(&operation.path))));
    let finding = Finding::error(
        rule,
        as_written(format!("{} does not apply: {error}", event.word())),
    )
    .at(operation.span, label);
    Finding {
        event: Some(event.id.into()),
        ..finding
    }
}
