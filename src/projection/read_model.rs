//! Event projections, and the lists made of them: `readModel`, `tools` and `actions`.

use std::{
    borrow::Cow,
    collections::{BTreeMap, VecDeque},
};

use foldhash::HashMap;

use super::{
    Events, OrderedSet,
    patches::{Slot, Slots},
    refs::Refs,
    runtime::TurnNumber,
    strings, text,
};
use crate::{
    contract::{Event, Key, state},
    json::{Json, Value},
};

const VISIBLE: usize = 8;

#[derive(Default)]
pub(super) struct ReadModel<'a> {
    tools: Events<'a>,
    actions: Events<'a>,
    pub handoffs: Events<'a>,
    pub reviews: Events<'a>,
    visible: VecDeque<&'a Event<'a>>,
    /// The open requests, by turn and then in order of arrival.
    pending: BTreeMap<Ticket, &'a Event<'a>>,
    tickets_by_event: HashMap<&'a str, Ticket>,
    tickets_by_action: HashMap<&'a str, Vec<Ticket>>,
    tasks: OrderedSet<&'a str>,
    needs_input_source: bool,
}

type Ticket = (TurnNumber, usize);

impl<'a> ReadModel<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>, turn: TurnNumber) -> Slots {
        let surface = surface(event);
        if event.class == "action.required" {
            let ticket = (turn, self.actions.len());
            self.pending.insert(ticket, event);
            self.tickets_by_event.insert(event.id, ticket);
            event
                .get(Key::ActionId)
                .into_iter()
                .for_each(|id| self.tickets_by_action.entry(id).or_default().push(ticket));
        } else if event.closes_action() {
            let by_action = event
                .get(Key::ActionId)
                .and_then(|id| self.tickets_by_action.remove(id));
            let by_event = event
                .fact(&["resolvedFromEventId"])
                .and_then(|id| self.tickets_by_event.get(&*id).copied());
            for ticket in by_action.into_iter().flatten().chain(by_event) {
                self.pending.remove(&ticket);
            }
        }
        if is_visible(event, surface) {
            self.visible.push_back(event);
            self.visible
                .drain(..self.visible.len().saturating_sub(VISIBLE));
        }
        let is_action = surface == "human-action";
        let asks_for_input_source = is_action && is_input_source(event);
        self.needs_input_source |= asks_for_input_source;
        self.tasks.extend(event.get(Key::TaskId));
        self.tools.extend((surface == "tool").then_some(event));
        self.actions.extend(is_action.then_some(event));
        let family = event.family();
        self.handoffs.extend((family == "handoff").then_some(event));
        self.reviews.extend((family == "review").then_some(event));
        Slots::default()
            .with(Slot::Tools, surface == "tool")
            .with(Slot::Actions, is_action || event.closes_action())
            .with(Slot::Team, matches!(family, "handoff" | "review"))
            .with(Slot::TaskRefs, event.get(Key::TaskId).is_some())
            .with(Slot::InputSource, asks_for_input_source)
    }

    pub(super) fn pending_in(&self, turn: TurnNumber) -> Option<&'a Event<'a>> {
        self.pending
            .range((turn, 0)..(turn + 1, 0))
            .next_back()
            .map(|(_, request)| *request)
    }

    pub(super) fn tools(&'a self) -> Value<'a> {
        self.projections(&self.tools)
    }

    pub(super) fn actions(&'a self) -> Value<'a> {
        self.projections(&self.actions)
    }

    pub(super) fn projections(&'a self, events: &'a [&'a Event<'a>]) -> Value<'a> {
        Value::each(events, |event| self.projection(event))
    }

    pub(super) fn value(
        &'a self,
        events: &'a [&'a Event<'a>],
        artifacts: &'a Refs<'a>,
        evidence: &'a Refs<'a>,
    ) -> Value<'a> {
        state::READ_MODEL.value(move |field| match field {
            "events" => Some(self.projections(events)),
            "visibleEvents" => Some(Value::list(self.visible.len(), |index| {
                self.projection(self.visible[index])
            })),
            "pendingActions" => Some(Value::counted(self.pending.len(), || {
                let mut pending: Vec<_> = self.pending.iter().collect();
                pending.sort_by_key(|((_, arrival), _)| arrival);
                pending
                    .into_iter()
                    .map(|(_, request)| self.projection(request))
                    .collect()
            })),
            "inputSourceRecovery" => Some(self.needs_input_source.into()),
            "sourceCount" => Some(0.into()),
            "artifactRefs" => Some(artifacts.ids()),
            "evidenceRefs" => Some(evidence.ids()),
            "taskRefs" => strings(&self.tasks),
            _ => None,
        })
    }

    pub(super) fn projection(&'a self, event: &'a Event<'a>) -> Value<'a> {
        let is_request = event.class == "action.required";
        let is_open = is_request
            && self
                .tickets_by_event
                .get(event.id)
                .is_some_and(|ticket| self.pending.contains_key(ticket));
        state::PROJECTION.value(move |field| match field {
            "id" => text(event.id),
            "source" => Some(event.value()),
            "surface" => text(surface(event)),
            "title" => text(event.title),
            "detail" => text(event.field(Key::Detail)),
            "status" => text(event.status),
            "displayStatusKey" if is_open => text("agent.status.actionRequired"),
            "displayStatusKey" if is_request || event.closes_action() => {
                text("agent.status.actionResolved")
            }
            "displayStatusKey" if state::STATUSES.contains(&event.status) => {
                Some(format!("agent.status.{}", event.status).into())
            }
            "displayStatusKey" => text("agent.status.pending"),
            "actionId" => text(event.get(Key::ActionId)),
            "resolved" => Some((is_request && !is_open).into()),
            "actionKind" | "targetModule" => Some(event.fact(&[field]).unwrap_or_default().into()),
            "action" if is_open => Some(choice(event, None)),
            "actions" if is_open => Some(choices(event)),
            _ => None,
        })
    }
}

pub(super) fn surface(event: &Event) -> &'static str {
    match (event.kind, event.class, event.family()) {
        ("action", ..) | (_, "action.required", _) => "human-action",
        ("permission" | "sandbox", ..) | (.., "permission" | "sandbox") => "permission",
        ("draft", ..) | (_, "artifact.changed", _) => "artifact",
        ("evidence", ..) | (_, "evidence.changed", _) => "evidence",
        ("state", ..) | (_, "snapshot.updated", _) => "runtime-status",
        ("context" | "source", ..) | (_, "context.resolved", _) => "context",
        _ if is_about_a_tool(event) => "tool",
        ("model", ..) => "runtime-status",
        _ => "message",
    }
}

pub(super) fn is_about_a_tool(event: &Event) -> bool {
    matches!(event.kind, "tool" | "skill")
        || event.class.starts_with("tool.")
        || event.field(Key::Phase) == Some("tool_running")
}

fn is_visible(event: &Event, surface: &str) -> bool {
    let has_skills = || {
        event
            .payload("skillCount")
            .and_then(Json::as_number)
            .is_some_and(|count| count > 0.0)
    };
    matches!(
        event.class,
        "action.required" | "model.completed" | "model.failed"
    ) || event.closes_action()
        || matches!(surface, "artifact" | "evidence")
        || matches!(event.status, "blocked" | "failed" | "canceled")
        || (event.class == "tool.catalog.resolved" && has_skills())
}

fn is_input_source(event: &Event) -> bool {
    event
        .fact(&["actionKind"])
        .is_some_and(|kind| kind == "add-input-source")
        || event
            .fact(&["targetModule"])
            .is_some_and(|module| module == "knowledge-inputs")
}

fn choices<'a>(request: &'a Event<'a>) -> Value<'a> {
    let controls = request
        .payload("controls")
        .into_iter()
        .flat_map(Json::items)
        .filter_map(Json::as_str);
    let controls: OrderedSet<_> = controls
        .filter(|control| !control.trim().is_empty())
        .collect();
    let default = controls.is_empty().then(|| choice(request, None));
    controls
        .into_iter()
        .map(|control| choice(request, Some(control)))
        .chain(default)
        .collect()
}

fn choice<'a>(request: &'a Event<'a>, control: Option<Cow<'a, str>>) -> Value<'a> {
    let kind = request.fact(&["actionKind"]);
    let (default_kind, label, decision) = match kind.as_deref() {
        Some("configure-text-model") => ("", "configureTextModel", "open-model-settings"),
        _ if is_input_source(request) => {
            ("add-input-source", "addInputSource", "open-input-source")
        }
        _ => ("", "acknowledge", "acknowledge"),
    };
    state::CHOICE.value(move |field| match field {
        "actionKind" => Some(kind.clone().unwrap_or(default_kind.into()).into()),
        "targetModule" => Some(request.fact(&["targetModule"]).unwrap_or_default().into()),
        "labelKey" => Some(format!("agent.action.{}", control.as_deref().unwrap_or(label)).into()),
        "decision" => Some(control.clone().unwrap_or(decision.into()).into()),
        _ => None,
    })
}
