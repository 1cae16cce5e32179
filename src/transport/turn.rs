//! Follows a running turn to its end, and answers what the server asks on the way.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::connection::{Connection, Failure, take_reply};
use crate::protocol::script::Decision;
use crate::{contract::Dialect, finding::Rule};

/// How long to listen for events that trail a turn's result.
const GRACE: Duration = Duration::from_millis(500);

/// A turn that the server is running now.
pub(super) struct LiveTurn<'t> {
    connection: &'t mut Connection,
    dialect: Dialect,
    /// In v2. Subagents' threads have turns of their own, whose end is not ours.
    thread_id: Option<&'t str>,
    on_approval: Decision,
    progress: &'t dyn Fn(&str),
    /// What the request that started the turn gave, once it has been answered.
    result: Option<Value>,
    has_events: bool,
    has_last_event: bool,
}

impl<'t> LiveTurn<'t> {
    pub(super) fn new(
        connection: &'t mut Connection,
        dialect: Dialect,
        thread_id: Option<&'t str>,
        on_approval: Decision,
        progress: &'t dyn Fn(&str),
    ) -> Self {
        Self {
            connection,
            dialect,
            thread_id,
            on_approval,
            progress,
            result: None,
            has_events: false,
            has_last_event: false,
        }
    }

    /// Listens until both the turn's last event and the reply to `request` have come.
    ///
    /// In v1 the reply comes only after the approvals that the turn waits on, so nothing here waits for it alone.
    pub(super) fn follow(mut self, request: u64) -> Result<(), Failure> {
        while !self.has_last_event || self.result.is_none() {
            let Some(mut message) = self.next_message()? else {
                break;
            };
            match take_reply(&mut message, request) {
                None => self.handle(&message),
                Some(Ok(result)) => self.result = Some(result),
                // The turn has run, and its events say how it went.
                Some(Err(_)) if self.has_last_event => break,
                Some(Err(error)) => {
                    let method = self.dialect.turn_method();
                    return Err(self.connection.refusal(method, &error));
                }
            }
        }
        Ok(())
    }

    /// `None` if the server falls silent after it has said that the turn is over.
    fn next_message(&mut self) -> Result<Option<Value>, Failure> {
        let is_over = self.result.as_ref().is_some_and(says_turn_is_over);
        let timeout = if is_over {
            GRACE
        } else {
            self.connection.timeout
        };
        let deadline = Instant::now() + timeout;
        let mut failure = match self.connection.receive(deadline, "during the turn") {
            Ok(message) => return Ok(Some(message)),
            Err(failure) => failure,
        };
        if failure.rule == Rule::ServerUnavailable {
            if is_over {
                return Ok(None);
            }
            if self.result.is_some() && !self.has_events {
                failure.rule = Rule::EventsUnavailable;
                failure.message = format!("the turn sent no notifications: {}", failure.message);
            }
        }
        Err(failure)
    }

    /// Takes a notification, or a request from the server.
    fn handle(&mut self, message: &Value) {
        let method = message["method"].as_str().unwrap_or_default();
        let params = &message["params"];
        let event = &params["event"];
        let kind = match self.dialect {
            Dialect::V1 => event["type"].as_str().unwrap_or(method),
            Dialect::V2 => method,
        };
        self.has_events |= method == "agentSession/event"
            || method.starts_with("item/")
            || method.starts_with("turn/");

        let answered = self.connection.answer(message, self.on_approval);
        let decision = match kind {
            "action.required" => Some(self.respond_to_action(event)),
            _ if method.is_empty() => None,
            _ => answered,
        };
        match decision {
            Some(Decision::Approve) => (self.progress)(&format!("{kind}: approved")),
            Some(Decision::Reject) => (self.progress)(&format!("{kind}: declined")),
            None => self.note_event(kind, params),
        }
    }

    /// Tells the user of the events that mark progress, and notices the turn's last.
    fn note_event(&mut self, kind: &str, params: &Value) {
        match kind {
            "item/started" => {
                let item_type = params["item"]["type"].as_str().unwrap_or_default();
                (self.progress)(&format!("{kind}: {item_type}"));
            }
            "turn.started" | "turn/started" | "tool.started" => (self.progress)(kind),
            "turn/completed" if params["threadId"].as_str() != self.thread_id => {}
            "turn/completed" | "turn.completed" | "turn.failed" | "turn.canceled"
            | "turn.final_done" | "turn.cancelled" => {
                (self.progress)(kind);
                self.has_last_event = true;
            }
            _ => {}
        }
    }

    /// In v1 the server asks by an event, and we answer by a request. Only a tool is ever confirmed.
    fn respond_to_action(&mut self, event: &Value) -> Decision {
        let first_of = |keys: &[&str]| keys.iter().find_map(|key| event["payload"].get(key));
        let tool_confirmation = json!("tool_confirmation");
        let action_type = first_of(&["actionType", "action_type"]).unwrap_or(&tool_confirmation);
        let decision = if *action_type == tool_confirmation {
            self.on_approval
        } else {
            Decision::Reject
        };
        let params = json!({
            "sessionId": event["sessionId"],
            "requestId": first_of(&["requestId", "request_id", "actionId", "action_id"]),
            "actionType": action_type,
            "confirmed": decision == Decision::Approve,
            "actionScope": {
                "sessionId": event["sessionId"],
                "threadId": event["threadId"],
                "turnId": event["turnId"],
            },
        });
        self.connection
            .request("agentSession/action/respond", &params);
        decision
    }
}

fn says_turn_is_over(result: &Value) -> bool {
    matches!(
        result["turn"]["status"].as_str(),
        Some("completed" | "failed" | "canceled" | "interrupted")
    )
}
