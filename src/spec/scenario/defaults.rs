//! The fields that an event gets if its step does not give them, and what each event opens and closes.

use serde_json::{Value, json};

use super::{Builder, Fields, OpenApproval, OpenCall, TurnState};
use crate::{
    model::{Class, Family, Kind},
    protocol::lime::EVENT_SCHEMA,
};

/// The time of a scenario's start, in seconds since 1970. Each event comes a second after the last.
const START_TIME: i64 = 1_767_225_600;

impl Builder {
    /// Adds an event to the step at hand. `fields` is an object, and wins over the defaults.
    pub(super) fn add(&mut self, class: &Class, fields: Value) {
        let Value::Object(fields) = fields else {
            return;
        };
        // An event that comes again is a copy of the first, but for what the step says.
        let earlier = fields
            .get("id")
            .and_then(|id| self.places.get(id.as_str()?));
        if let Some(&place) = earlier {
            let mut copy: Fields =
                serde_json::from_str(&self.events[place].json).unwrap_or_default();
            copy.insert("eventClass".into(), class.name().into());
            copy.extend(fields);
            self.pending.push(copy);
            return;
        }
        let mut event = Fields::from_iter([
            ("eventClass".into(), class.name().into()),
            ("kind".into(), Kind::usual_for(class.family()).name().into()),
            ("status".into(), usual_status(class).into()),
            ("title".into(), class.name().into()),
        ]);
        event.extend(fields);
        self.add_turn_id(class, &mut event);
        self.add_scope(class, &mut event);
        self.follow(class, &event);
        self.pending.push(event);
    }

    /// The whole event. A field that the step has set to `null` is left out.
    pub(super) fn complete(&mut self, id: String, fields: Fields) -> Value {
        let given = fields.get("sequence").and_then(Value::as_u64);
        let sequence = given.unwrap_or(self.sequence.saturating_add(1));
        self.sequence = self.sequence.max(sequence);
        let time = jiff::Timestamp::from_second(START_TIME + self.events.len() as i64);
        let mut event = Fields::from_iter([
            ("id".into(), id.into()),
            ("sequence".into(), sequence.into()),
        ]);
        event.extend(fields);
        for (key, value) in [
            ("threadId", "thread-1".into()),
            ("runtimeId", "scenario".into()),
            ("schemaVersion", EVENT_SCHEMA.into()),
            ("createdAt", time.unwrap_or_default().to_string()),
        ] {
            event.entry(key).or_insert(value.into());
        }
        event.retain(|_, value| !value.is_null());
        event.into()
    }

    fn add_turn_id(&mut self, class: &Class, event: &mut Fields) {
        let is_next_turn = match class {
            Class::TurnSubmitted => self.turn != TurnState::NoneYet,
            Class::TurnStarted => self.turn == TurnState::Over,
            _ => false,
        };
        match event.get("turnId") {
            Some(Value::Null) => {}
            Some(id) => self.turn_id = Some(id.clone()),
            None => {
                if is_next_turn || self.turn_id.is_none() {
                    self.turn_id = Some(self.new_id("turn").into());
                }
                event.insert("turnId".into(), self.turn_id.clone().into());
            }
        }
    }

    /// Gives the event the id of what its family is about: a new one, or the oldest that is open.
    fn add_scope(&mut self, class: &Class, event: &mut Fields) {
        let has = |key: &str| event.contains_key(key);
        let in_payload = |key: &str| event.get("payload").and_then(|it| it.get(key));
        let mut ids: Vec<(&str, Value)> = Vec::new();
        let mut payload_id = None;
        match class.family() {
            Family::Tool if !has("toolCallId") && !class.name().starts_with("tool.catalog.") => {
                let name = in_payload("toolName").and_then(Value::as_str);
                let mut open = self.open_calls.iter();
                let call = open.find(|call| name.is_none_or(|name| call.name == name));
                let id = call
                    .filter(|_| *class != Class::ToolStarted)
                    .map(|it| it.id.clone());
                ids.push((
                    "toolCallId",
                    id.unwrap_or_else(|| self.new_id("call").into()),
                ));
            }
            Family::Action if !has("actionId") => {
                let open = self
                    .open_approvals
                    .first()
                    .filter(|_| *class != Class::ActionRequired);
                let id = open.map(|it| it.id.clone());
                ids.push((
                    "actionId",
                    id.unwrap_or_else(|| self.new_id("approval").into()),
                ));
            }
            Family::Model | Family::Reasoning => {
                payload_id = self
                    .message
                    .as_ref()
                    .map(|(_, id)| ("messageId", id.as_str()));
            }
            Family::Task => ids.push(("taskId", json!("task-1"))),
            Family::Subagent => ids.push(("subagentId", json!("subagent-1"))),
            Family::Handoff => ids.push(("handoffId", json!("handoff-1"))),
            Family::Review => ids.push(("reviewId", json!("review-1"))),
            Family::Channel => ids.push(("channelId", json!("channel-1"))),
            Family::Patch if !has("toolCallId") => payload_id = Some(("patchId", "patch-1")),
            Family::Command if !has("toolCallId") => payload_id = Some(("commandId", "command-1")),
            Family::Test if !has("toolCallId") => payload_id = Some(("testRunId", "test-1")),
            _ => {}
        }
        if (class.family() == Family::Artifact || *class == Class::FileChanged)
            && !has("artifactRefs")
        {
            ids.push(("artifactId", json!("artifact-1")));
        }
        if matches!(class.family(), Family::Evidence | Family::Review) && !has("evidenceRefs") {
            ids.push(("evidenceId", json!("evidence-1")));
        }
        for (key, id) in ids {
            event.entry(key).or_insert(id);
        }
        if let Some((key, id)) = payload_id
            && let Value::Object(payload) = event.entry("payload").or_insert(json!({}))
        {
            payload.entry(key).or_insert(id.into());
        }
    }

    /// Notes what the event opens and closes.
    fn follow(&mut self, class: &Class, event: &Fields) {
        let field = |key: &str| event.get(key).cloned().unwrap_or_default();
        let (call, action) = (field("toolCallId"), field("actionId"));
        self.has_responded = true;
        self.may_have_sent = false;
        match class {
            Class::TurnSubmitted => self.turn = TurnState::Submitted,
            Class::TurnStarted => (self.turn, self.has_responded) = (TurnState::Open, false),
            Class::TurnCompleted | Class::TurnFailed | Class::TurnCanceled => self.leave_turn(),
            Class::ModelCompleted | Class::ModelFailed | Class::ReasoningCompleted => {
                self.message = None;
            }
            Class::ToolStarted => self.open_calls.push(OpenCall {
                id: call,
                name: field("payload")["toolName"]
                    .as_str()
                    .unwrap_or_default()
                    .into(),
                is_refused: false,
            }),
            Class::ToolResult | Class::ToolFailed => self.open_calls.retain(|it| it.id != call),
            Class::ActionRequired => {
                let call = self.open_calls.iter().rfind(|it| it.id == call);
                self.open_approvals.push(OpenApproval {
                    id: action,
                    call: call.map(|it| it.id.clone()),
                    name: call.map(|it| it.name.clone()).unwrap_or_default(),
                });
            }
            _ if class.family() == Family::Action => {
                self.open_approvals.retain(|it| it.id != action);
                self.has_responded = false;
            }
            _ => {}
        }
        if self.turn == TurnState::NoneYet {
            self.turn = TurnState::Open;
        }
    }

    /// What a turn has left open cannot be ended in a later one.
    pub(super) fn leave_turn(&mut self) {
        self.turn = TurnState::Over;
        self.message = None;
        self.open_calls.clear();
        self.open_approvals.clear();
    }
}

pub(in crate::spec) fn usual_status(class: &Class) -> &'static str {
    match class.last_word() {
        "submitted" | "created" => "pending",
        "started" | "requested" | "delta" | "args" | "progress" | "output" | "status" => "running",
        "required" | "blocked" | "waiting" => "blocked",
        "failed" | "error" => "failed",
        "canceled" | "cancelled" | "expired" => "canceled",
        _ => "completed",
    }
}
