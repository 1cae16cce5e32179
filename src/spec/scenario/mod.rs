//! Turns the steps of a scenario into Lime events, and into what is to be done on a page.

mod defaults;
mod page;

use foldhash::HashMap;
use serde_json::{Map, Value, json};

pub(super) use self::defaults::usual_status;
use super::plan::ScenarioEvent;
use crate::{
    contract::Play,
    finding::{Finding, Rule},
    model::{Class, Family, TextKind},
    protocol::script::Decision,
    text::{Span, code_list, nearest, quote},
};

/// The fields of an event.
pub(super) type Fields = Map<String, Value>;

/// The error says why a step cannot stand where it does. It has no place yet.
pub(super) type StepResult = Result<(), Box<Finding>>;

/// The conversation of one scenario, as far as its steps have been read.
#[derive(Default)]
pub(super) struct Builder {
    pub events: Vec<ScenarioEvent>,
    pub plays: Vec<(Play, Span)>,
    /// The id of the newest event that was no repeat.
    pub newest_id: Option<String>,
    /// The tools whose calls the next steps end by themselves, so that a refusal need not.
    pub ended_next: Vec<String>,
    steps: usize,
    /// The events of the step at hand, which have no ids yet.
    pending: Vec<Fields>,
    /// Where in `events` each id first stands.
    places: HashMap<String, usize>,
    sequence: u64,
    /// How many ids have been made up with each prefix.
    counts: HashMap<&'static str, usize>,
    turn_id: Option<Value>,
    turn: TurnState,
    prompts: Vec<String>,
    /// The message that the next delta of its kind goes on with.
    message: Option<(TextKind, String)>,
    open_calls: Vec<OpenCall>,
    open_approvals: Vec<OpenApproval>,
    /// The agent has sent something since the page last asked.
    has_responded: bool,
    /// The person has just clicked or pressed something, which may have sent a prompt.
    may_have_sent: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum TurnState {
    #[default]
    NoneYet,
    /// A prompt is submitted, and its turn has not started.
    Submitted,
    Open,
    Over,
}

struct OpenCall {
    id: Value,
    name: String,
    is_refused: bool,
}

struct OpenApproval {
    id: Value,
    call: Option<Value>,
    /// The name of the call's tool.
    name: String,
}

impl Builder {
    /// Gives ids to the events of the step at `span`: `step-2.1`, `step-2.2`, and `step-2` to the last.
    pub(super) fn finish_step(&mut self, span: Span) {
        self.steps += 1;
        let count = self.pending.len();
        for (number, fields) in (1..).zip(std::mem::take(&mut self.pending)) {
            let id = if number == count {
                format!("step-{}", self.steps)
            } else {
                format!("step-{}.{number}", self.steps)
            };
            let event = self.complete(id, fields);
            let id = event["id"].as_str().unwrap_or_default().to_owned();
            if !self.places.contains_key(&id) {
                self.places.insert(id.clone(), self.events.len());
                self.newest_id = Some(id);
            }
            // The end of a message comes with the next step, and belongs to the one that wrote the message.
            let ends_a_message = number < count
                && matches!(
                    event["eventClass"].as_str(),
                    Some("model.completed" | "reasoning.completed")
                );
            let span = self
                .events
                .last()
                .filter(|_| ends_a_message)
                .map_or(span, |it| it.span);
            let json = serde_json::to_string(&event).expect("a value has only string keys");
            self.events.push(ScenarioEvent { json, span });
        }
    }

    pub(super) fn user_says(&mut self, text: &str) {
        self.end_message();
        self.leave_turn();
        self.prompts.push(text.into());
        self.add(&Class::TurnSubmitted, json!({"payload": {"text": text}}));
        self.add(&Class::TurnStarted, json!({}));
    }

    pub(super) fn agent_says(&mut self, kind: TextKind, deltas: &[String]) -> StepResult {
        self.need_a_turn()?;
        let id = match &self.message {
            Some((open, id)) if *open == kind => id.clone(),
            _ => {
                self.end_message();
                self.new_id("message")
            }
        };
        let class = match kind {
            TextKind::Reasoning => Class::ReasoningDelta,
            _ => Class::ModelDelta,
        };
        for delta in deltas {
            self.add(&class, json!({"payload": {"messageId": id, "text": delta}}));
        }
        self.message = Some((kind, id));
        Ok(())
    }

    pub(super) fn agent_calls(&mut self, name: &str, input: Option<Value>) -> StepResult {
        self.need_a_turn()?;
        self.end_message();
        let mut payload = json!({"toolName": name});
        if let Some(input) = input {
            put_value(&mut payload, "input", "inputSummary", input);
        }
        self.add(
            &Class::ToolStarted,
            json!({"title": name, "payload": payload}),
        );
        Ok(())
    }

    pub(super) fn agent_asks(&mut self, name: &str, input: Option<Value>) -> StepResult {
        self.agent_calls(name, input)?;
        let call = self.open_calls.last().map(|call| call.id.clone());
        let payload = json!({"actionKind": "approve-tool", "controls": ["approve", "reject"]});
        let fields = json!({"title": name, "toolCallId": call, "payload": payload});
        self.add(&Class::ActionRequired, fields);
        Ok(())
    }

    /// Answers the oldest open approval, or with `name` the oldest for that tool.
    pub(super) fn answer(&mut self, decision: Decision, name: Option<&str>) -> StepResult {
        let mut open = self.open_approvals.iter();
        let Some(approval) = open.find(|it| name.is_none_or(|name| it.name == name)) else {
            let names: Vec<_> = self.open_approvals.iter().map(|it| &*it.name).collect();
            return Err(not_open("approval", name, &names, "agent asks"));
        };
        let (id, call) = (approval.id.clone(), approval.call.clone());
        for open in &mut self.open_calls {
            open.is_refused |= decision == Decision::Reject && Some(&open.id) == call.as_ref();
        }
        self.end_message();
        let fields = json!({"actionId": id, "payload": {"decision": decision.name()}});
        self.add(&Class::ActionResolved, fields);
        if self.open_approvals.is_empty() {
            // The next steps are for the calls that may run. A refused one is ended by a step that is left over.
            let mut left_over = std::mem::take(&mut self.ended_next);
            let mut calls: Vec<_> = self.open_calls.iter().collect();
            calls.sort_by_key(|call| call.is_refused);
            let mut ended_by_steps = Vec::new();
            for call in calls {
                if let Some(index) = left_over.iter().position(|name| *name == call.name) {
                    left_over.remove(index);
                    ended_by_steps.push(call.id.clone());
                }
            }
            self.cancel_calls(|call| call.is_refused && !ended_by_steps.contains(&call.id));
            self.has_responded = false;
        }
        Ok(())
    }

    /// Ends the oldest open call of the tool, with its output or the text of its error.
    pub(super) fn end_call(&mut self, name: &str, outcome: Result<Value, String>) -> StepResult {
        let Some(call) = self.open_calls.iter().find(|call| call.name == name) else {
            let names: Vec<_> = self.open_calls.iter().map(|it| &*it.name).collect();
            return Err(not_open("call", Some(name), &names, "agent calls"));
        };
        let mut fields =
            json!({"title": name, "toolCallId": call.id, "payload": {"toolName": name}});
        self.end_message();
        match outcome {
            Ok(output) => {
                put_value(&mut fields["payload"], "output", "outputPreview", output);
                self.add(&Class::ToolResult, fields);
            }
            Err(error) => {
                fields["payload"]["error"] = error.into();
                self.add(&Class::ToolFailed, fields);
            }
        }
        Ok(())
    }

    pub(super) fn agent_ends(&mut self) -> StepResult {
        self.need_a_turn()?;
        self.end_message();
        self.add(&Class::TurnCompleted, json!({}));
        Ok(())
    }

    pub(super) fn agent_fails(&mut self, reason: &str) -> StepResult {
        self.need_a_turn()?;
        let fields = json!({"detail": reason, "payload": {"error": reason}});
        self.add(&Class::TurnFailed, fields);
        Ok(())
    }

    /// An `event` step. One that is about a text, or that breaks off the turn, leaves the open message alone.
    pub(super) fn event(&mut self, class: &Class, fields: Value) {
        let is_about_a_text = matches!(class.family(), Family::Model | Family::Reasoning);
        if !is_about_a_text && !matches!(class, Class::TurnFailed | Class::TurnCanceled) {
            self.end_message();
        }
        self.add(class, fields);
    }

    /// The agent needs no prompt at the start of a scenario, nor after what may have sent one.
    fn need_a_turn(&mut self) -> StepResult {
        match self.turn {
            TurnState::Open => return Ok(()),
            TurnState::Over if !self.may_have_sent => {
                let help = "Begin the next one with `user says`. To send an event after the end, write it as an `event`.";
                return Err(invalid_step(
                    "the turn is over, so the agent can do no more",
                    help,
                ));
            }
            _ => self.add(&Class::TurnStarted, json!({})),
        }
        Ok(())
    }

    fn end_message(&mut self) {
        if let Some((kind, id)) = self.message.take() {
            let class = match kind {
                TextKind::Reasoning => Class::ReasoningCompleted,
                _ => Class::ModelCompleted,
            };
            self.add(&class, json!({"payload": {"messageId": id}}));
        }
    }

    fn cancel_calls(&mut self, is_canceled: impl Fn(&OpenCall) -> bool) {
        let canceled = self.open_calls.iter().filter(|call| is_canceled(call));
        let fields = |call: &OpenCall| {
            let payload = json!({"toolName": call.name});
            json!({"title": call.name, "toolCallId": call.id, "status": "canceled", "payload": payload})
        };
        for fields in canceled.map(fields).collect::<Vec<_>>() {
            self.add(&Class::ToolFailed, fields);
        }
    }

    fn new_id(&mut self, prefix: &'static str) -> String {
        let count = self.counts.entry(prefix).or_default();
        *count += 1;
        format!("{prefix}-{count}")
    }
}

/// Lime shows only the strings of a payload, so any other value also comes as its JSON text.
fn put_value(payload: &mut Value, key: &str, text_key: &str, value: Value) {
    let text = (!value.is_string()).then(|| value.to_string());
    payload[key] = value;
    if let Some(text) = text {
        payload[text_key] = text.into();
    }
}

fn invalid_step(message: impl Into<String>, help: &str) -> Box<Finding> {
    Box::new(Finding::error(Rule::InvalidStep, message).help(help.to_owned()))
}

/// `open` has the tool of each call or approval that is open.
fn not_open(what: &str, name: Option<&str>, open: &[&str], opener: &str) -> Box<Finding> {
    let of_tool = name.map(|name| format!(" of {}", quote(name)));
    let message = format!("no {what}{} is open here", of_tool.unwrap_or_default());
    let help = match name.and_then(|name| nearest(name, open.iter().copied())) {
        Some(meant) => format!("Did you mean {}?", quote(meant)),
        None if open.is_empty() => format!("Open one first, with `{opener}`."),
        None => format!("Open here: {}.", code_list(open.iter().take(10), "and")),
    };
    invalid_step(message, &help)
}
