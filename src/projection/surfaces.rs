//! The state as the events alone give it, before patches.

use super::{
    coding::{Coding, OtherSurfaces},
    graph::{Graph, NodeType},
    mcp,
    messages::MessageParts,
    read_model::EventLists,
    refs::Refs,
    runtime::Runtime,
    slots::{Slot, Slots},
    subagents::Subagents,
    timeline::{self, StateDiagnostics},
    tool_calls::ToolCalls,
    values::{each_event, text},
};
use crate::{
    contract::state,
    finding::Finding,
    json::Value,
    model::{Body, Edit, Event, EventList, Index, RefKind},
};

/// Every surface, and the index that they share.
#[derive(Default)]
pub(crate) struct Surfaces<'c> {
    pub events: EventList<'c>,
    /// Events are missing before the newest.
    pub has_gap: bool,
    /// The parts from which something has been taken back.
    pub taken_from: Slots,
    has_failed_patch: bool,
    index: Index<'c>,
    runtime: Runtime<'c>,
    messages: MessageParts<'c>,
    graph: Graph<'c>,
    lists: EventLists<'c>,
    pub calls: ToolCalls<'c>,
    artifacts: Refs<'c>,
    evidence: Refs<'c>,
    diagnostics: StateDiagnostics<'c>,
    subagents: Subagents<'c>,
    coding: Coding<'c>,
}

impl<'c> Surfaces<'c> {
    /// Gives the parts of the state that the event fed.
    pub(crate) fn apply(&mut self, event: &'c Event, findings: &mut Vec<Finding>) -> Slots {
        self.events.push(event);
        let placement = self.index.add(event);
        self.runtime
            .apply(event, placement, self.index.current_turn());
        let mut fed = Slot::Runtime | Slot::Timeline;
        fed |= self.lists.apply(event, placement.turn);
        fed |= self.calls.apply(event, placement);
        if self.messages.apply(event, placement, &self.index, findings) {
            fed |= Slot::Messages;
        }
        if takes_back(event) {
            self.taken_from |= fed & (Slot::Messages | Slot::ToolCalls | Slot::Mcp);
        }
        if let Some(node_type) = self.graph.apply(event, self.events.len() - 1) {
            fed |= Slot::Graph;
            if NodeType::is_on_team(node_type) {
                fed |= Slot::Team;
            }
        }
        if self.artifacts.apply(event, RefKind::Artifact) {
            fed |= Slot::Artifacts;
        }
        if self.evidence.apply(event, RefKind::Evidence) {
            fed |= Slot::Evidence;
        }
        if self.diagnostics.apply(event) {
            fed |= Slot::Diagnostics;
        }
        if self.subagents.apply(event) {
            fed |= Slot::Subagents;
        }
        if self.coding.apply(event) {
            fed |= Slot::Coding;
        }
        fed
    }

    pub(crate) fn add_failed_patch(&mut self, event: &'c Event) {
        self.diagnostics.add_failed_patch(event);
        self.has_failed_patch = true;
    }

    pub(crate) fn value(&self) -> Value<'_> {
        state::STATE.value(move |field| {
            Some(match field {
                "runtime" => self.runtime.value(&self.lists),
                "messages" => self.messages.value(&self.index),
                "timeline" => each_event(&self.events, timeline::entry),
                "graph" => self.graph.value(&self.events),
                "tools" => self.lists.tools(),
                "toolCalls" => self.calls.value(),
                "mcp" => mcp::summary(&self.calls),
                "actions" => self.lists.actions(),
                "artifacts" => self.artifacts.value(),
                "evidence" => self.evidence.value(),
                "diagnostics" => self.diagnostics.value(),
                "subagents" => self.subagents.value(),
                "teamWorkbench" => self.graph.team_workbench(&self.events, &self.lists),
                "coding" => self.coding.value(OtherSurfaces {
                    runtime: &self.runtime,
                    lists: &self.lists,
                    diagnostics: &self.diagnostics,
                    is_stale: self.is_stale(),
                }),
                "readModel" => self
                    .lists
                    .read_model(&self.events, &self.artifacts, &self.evidence),
                "hydration" => self.hydration(),
                "ephemeralUi" => Value::from_entries(Vec::new()),
                _ => return None,
            })
        })
    }

    fn is_stale(&self) -> bool {
        self.has_gap || self.has_failed_patch
    }

    fn hydration(&self) -> Value<'_> {
        state::HYDRATION.value(move |field| match field {
            "status" if self.is_stale() => text("stale"),
            "status" if self.events.is_empty() => text("idle"),
            "status" => text("live"),
            "eventCount" => Some(self.events.len().into()),
            _ => None,
        })
    }
}

fn takes_back(event: &Event) -> bool {
    match &event.body {
        Body::TextTakenBack(_) | Body::CallTakenBack(_) => true,
        Body::Text(change) => change.edit == Edit::Clear,
        _ => false,
    }
}
