//! The reference projection: events in, state out.
//!
//! Each surface keeps only what it cannot read back from its events, and takes an event in
//! amortised constant time. The state is a view of these surfaces; it is never built as a whole.

mod coding;
mod graph;
mod mcp;
mod messages;
mod origin;
mod patches;
mod proposed_plan;
mod read_model;
mod refs;
mod replay;
mod runtime;
mod streamed_text;
mod subagents;
mod timeline;
mod tool_calls;

use std::borrow::Cow;

pub(crate) use origin::origin;
pub(crate) use proposed_plan::PLAN_TAGS;
pub(crate) use replay::Replay;

use self::patches::{Patches, Slot, Slots};
use crate::{
    contract::{Cut, Event, RefKind, state},
    finding::Finding,
    json::Value,
};

type Events<'a> = Vec<&'a Event<'a>>;
type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type OrderedSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

#[derive(Default)]
pub(crate) struct Projector<'a> {
    facts: Facts<'a>,
    patches: Patches<'a>,
    /// What only folding shows: text that repeats, a patch that does not apply.
    pub findings: Vec<Finding>,
}

impl<'a> Projector<'a> {
    pub(crate) fn of(cut: &Cut<'a>) -> Self {
        let mut projector = Self::default();
        cut.events.iter().for_each(|event| projector.apply(event));
        projector.settle(cut.is_stale);
        projector
    }

    fn apply(&mut self, event: &'a Event<'a>) {
        let fed = self.facts.apply(event, &mut self.findings);
        if event.class != "state.delta" {
            return self.patches.yield_to(fed);
        }
        self.patches.apply(event, &self.facts.value());
        self.note_failed_patches();
    }

    fn note_failed_patches(&mut self) {
        for (event, finding) in self.patches.failures.drain(..) {
            self.facts.diagnostics.add_failed_patch(event);
            self.facts.has_failed_patch = true;
            self.findings.extend(finding);
        }
    }

    /// Makes the state ready to be read.
    fn settle(&mut self, has_gap: bool) {
        self.facts.has_gap = has_gap;
        self.patches.settle(|| self.facts.value());
        self.note_failed_patches();
    }

    pub(crate) fn state(&self) -> Value<'_> {
        self.patches.over(self.facts.value())
    }

    pub(crate) fn events(&self) -> Value<'_> {
        Value::each(&self.facts.events, |event| event.value())
    }
}

/// The state as the events alone give it, before patches.
#[derive(Default)]
struct Facts<'a> {
    events: Events<'a>,
    runtime: runtime::Runtime<'a>,
    messages: messages::Messages<'a>,
    graph: graph::Graph<'a>,
    read_model: read_model::ReadModel<'a>,
    calls: tool_calls::ToolCalls<'a>,
    artifacts: refs::Refs<'a>,
    evidence: refs::Refs<'a>,
    diagnostics: timeline::Diagnostics<'a>,
    subagents: subagents::Subagents<'a>,
    coding: coding::Coding<'a>,
    has_gap: bool,
    has_failed_patch: bool,
}

impl<'a> Facts<'a> {
    /// Gives the fields of the state that the event fed.
    fn apply(&mut self, event: &'a Event<'a>, findings: &mut Vec<Finding>) -> Slots {
        self.events.push(event);
        let turn = self.runtime.apply(event);
        let is_diagnostic = self.diagnostics.apply(event);
        let is_call = self.calls.apply(event);
        let node = self.graph.apply(event);
        let read_model = self.read_model.apply(event, turn);
        let is_team = read_model.has(Slot::Team) || node.is_some_and(graph::is_on_team);
        read_model
            .with(Slot::Runtime, true)
            .with(Slot::Timeline, true)
            .with(Slot::Messages, self.messages.apply(event, turn, findings))
            .with(Slot::Graph, node.is_some())
            .with(Slot::Team, is_team)
            .with(Slot::ToolCalls, is_call)
            .with(Slot::Mcp, is_call && self.calls.is_mcp(event))
            .with(
                Slot::Artifacts,
                self.artifacts.apply(event, RefKind::Artifact),
            )
            .with(
                Slot::Evidence,
                self.evidence.apply(event, RefKind::Evidence),
            )
            .with(Slot::Diagnostics, is_diagnostic)
            .with(Slot::Subagents, self.subagents.apply(event))
            .with(Slot::Coding, self.coding.apply(event))
    }

    fn value(&self) -> Value<'_> {
        state::STATE.value(move |field| {
            Some(match field {
                "runtime" => self.runtime.value(&self.read_model),
                "messages" => self.messages.value(),
                "timeline" => Value::each(&self.events, |event| timeline::entry(event)),
                "graph" => self.graph.value(),
                "tools" => self.read_model.tools(),
                "toolCalls" => self.calls.value(),
                "mcp" => mcp::summary(&self.calls),
                "actions" => self.read_model.actions(),
                "artifacts" => self.artifacts.value(),
                "evidence" => self.evidence.value(),
                "diagnostics" => self.diagnostics.value(),
                "subagents" => self.subagents.value(),
                "teamWorkbench" => self.graph.team_workbench(&self.read_model),
                "coding" => self.coding.value(&self.diagnostics),
                "readModel" => self
                    .read_model
                    .value(&self.events, &self.artifacts, &self.evidence),
                "hydration" => self.hydration(),
                "ephemeralUi" => Value::from_entries(Vec::new()),
                _ => return None,
            })
        })
    }

    fn hydration(&self) -> Value<'_> {
        state::HYDRATION.value(move |field| match field {
            "status" if self.has_gap || self.has_failed_patch => text("stale"),
            "status" => text(if self.events.is_empty() {
                "idle"
            } else {
                "live"
            }),
            "eventCount" => Some(self.events.len().into()),
            _ => None,
        })
    }
}

/// A string field of the state.
fn text<'a>(text: impl Into<Option<&'a str>>) -> Option<Value<'a>> {
    text.into().map(Value::from)
}

fn strings<'a, T: AsRef<str>>(set: &'a OrderedSet<T>) -> Option<Value<'a>> {
    Some(Value::list(set.len(), |index| set[index].as_ref().into()))
}

fn event_ids<'a>(events: &'a [&'a Event<'a>]) -> Option<Value<'a>> {
    Some(Value::each(events, |event| event.id.into()))
}

/// Keeps the newest value that was given.
fn update<T>(slot: &mut Option<T>, given: Option<T>) {
    if given.is_some() {
        *slot = given;
    }
}

/// Text longer than `limit` characters becomes its first `kept`, and `...`.
fn cut_preview(text: Cow<str>, limit: usize, kept: usize) -> Cow<str> {
    if text.chars().nth(limit).is_none() {
        text
    } else {
        text.chars().take(kept).chain("...".chars()).collect()
    }
}

/// How many items are active, completed and failed, kept as their statuses change.
#[derive(Default)]
struct Tally([usize; 3]);

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Active,
    Completed,
    Failed,
}

impl Tally {
    fn shift(&mut self, from: Option<Progress>, to: Option<Progress>) {
        from.into_iter().for_each(|from| self.0[from as usize] -= 1);
        to.into_iter().for_each(|to| self.0[to as usize] += 1);
    }

    /// The ids in one group. Their number is known at once.
    fn ids<'a>(
        &self,
        group: Progress,
        all: impl Iterator<Item = (&'a str, Option<Progress>)> + 'a,
    ) -> Option<Value<'a>> {
        let members = move || {
            all.filter(|(_, progress)| *progress == Some(group))
                .map(|(id, _)| id.into())
                .collect()
        };
        Some(Value::counted(self.0[group as usize], members))
    }
}
