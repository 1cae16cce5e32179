//! Runs one real turn.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::connection::{APPROVALS, Connection, Failure, outcome_of};
use crate::{
    contract::Offer,
    finding::{Finding, Rule},
};

/// How long to listen for events that trail a turn's result.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) struct Script {
    pub prompt: String,
    pub approves: bool,
    /// Requests to send first: method and params.
    pub setup: Vec<(String, Value)>,
    pub start_params: Map<String, Value>,
    pub turn_params: Map<String, Value>,
}

/// Whatever happens, the connection's transcript holds what was said.
pub(crate) fn record(
    connection: &mut Connection,
    script: &Script,
    progress: &dyn Fn(&str),
) -> Result<(), Failure> {
    connection.shake_hands()?;
    let is_v2 = is_v2(connection)?;
    progress(&format!(
        "connected; the server speaks {}",
        if is_v2 { "v2" } else { "v1" }
    ));
    let mut results = Vec::new();
    for (method, params) in &script.setup {
        results.push(connection.demand(method, fill_in(params.clone(), &results))?);
    }
    let with = |mut params: Value, more: &Map<String, Value>| {
        more.iter()
            .for_each(|(key, value)| params[key] = fill_in(value.clone(), &results));
        params
    };

    let (read, address, session, request) = if is_v2 {
        let started = connection.demand(
            "thread/start",
            with(
                json!({"cwd": std::env::current_dir().ok()}),
                &script.start_params,
            ),
        )?;
        let thread = &started["thread"]["id"];
        let turn = json!({"threadId": thread, "input": [{"type": "text", "text": script.prompt}]});
        let request = connection.request("turn/start", with(turn, &script.turn_params));
        // An export is addressed by the session, which need not be the thread.
        let session = started["thread"].get("sessionId").unwrap_or(thread).clone();
        (
            "thread/read",
            json!({"threadId": thread, "includeTurns": true}),
            session,
            request,
        )
    } else {
        let session = connection.demand(
            "agentSession/start",
            with(json!({"appId": "auic"}), &script.start_params),
        )?["session"]["sessionId"]
            .take();
        let turn = json!({"sessionId": session, "input": {"text": script.prompt}, "runtimeOptions": {"stream": true}});
        let request =
            connection.request("agentSession/turn/start", with(turn, &script.turn_params));
        (
            "agentSession/read",
            json!({"sessionId": session}),
            session,
            request,
        )
    };
    Turn {
        connection,
        script,
        progress,
        thread: &address["threadId"],
        has_events: false,
        has_ended: false,
    }
    .follow(request)?;

    for (method, params) in [
        (read, address),
        ("evidence/export", json!({"sessionId": session})),
    ] {
        let outcome = connection.call(method, params)?;
        progress(&format!(
            "{method}: {}",
            if outcome.is_ok() {
                "answered"
            } else {
                "refused"
            }
        ));
    }
    Ok(())
}

/// The handshake is the same in both dialects. A server that lacks the read surface may still run turns.
fn is_v2(connection: &mut Connection) -> Result<bool, Failure> {
    let before = connection.transcript.len();
    for (method, is_v2) in [
        ("thread/read", true),
        ("agentSession/read", false),
        ("turn/start", true),
        ("agentSession/turn/start", false),
    ] {
        if connection.offers(method)?.0 == Offer::Offered {
            // These questions are not part of the conversation.
            connection.transcript.truncate(before);
            return Ok(is_v2);
        }
    }
    Err(Box::new(Finding::error(
        Rule::EventsUnavailable,
        "the server has neither `turn/start` nor `agentSession/turn/start`",
    )))
}

/// A string such as `${1.provider.id}` stands for that part of the first setup request's result.
fn fill_in(value: Value, results: &[Value]) -> Value {
    let lookup = |text: &str| {
        let (number, path) = text
            .strip_prefix("${")?
            .strip_suffix('}')?
            .split_once('.')?;
        results
            .get(number.parse::<usize>().ok()?.checked_sub(1)?)?
            .pointer(&format!("/{}", path.replace('.', "/")))
            .cloned()
    };
    match value {
        Value::String(text) => lookup(&text).unwrap_or(text.into()),
        Value::Array(items) => items
            .into_iter()
            .map(|item| fill_in(item, results))
            .collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(key, value)| (key, fill_in(value, results)))
            .collect(),
        other => other,
    }
}

struct Turn<'t> {
    connection: &'t mut Connection,
    script: &'t Script,
    progress: &'t dyn Fn(&str),
    /// In v2. Subagents' threads have turns of their own.
    thread: &'t Value,
    has_events: bool,
    has_ended: bool,
}

impl Turn<'_> {
    /// In v1 the result comes only after the approvals that the turn waits on, so nothing here waits for it alone.
    fn follow(mut self, request: u64) -> Result<(), Failure> {
        let method = if self.thread.is_null() {
            "agentSession/turn/start"
        } else {
            "turn/start"
        };
        let mut result: Option<Value> = None;
        while !(self.has_ended && result.is_some()) {
            let is_over = result.as_ref().is_some_and(|it| {
                matches!(
                    it["turn"]["status"].as_str(),
                    Some("completed" | "failed" | "canceled" | "interrupted")
                )
            });
            let patience = if is_over {
                GRACE
            } else {
                self.connection.timeout
            };
            let mut message = match self
                .connection
                .receive(Instant::now() + patience, "during the turn")
            {
                Ok(message) => message,
                Err(failure) if is_over && failure.rule == Rule::ServerUnavailable => break,
                Err(failure)
                    if result.is_some()
                        && !self.has_events
                        && failure.rule == Rule::ServerUnavailable =>
                {
                    let message = format!("the turn sent no notifications: {}", failure.message);
                    return Err(Box::new(Finding {
                        rule: Rule::EventsUnavailable,
                        message,
                        ..*failure
                    }));
                }
                Err(failure) => return Err(failure),
            };
            match outcome_of(&mut message, request) {
                Some(Err(_)) if self.has_ended => break,
                Some(outcome) => {
                    result = Some(outcome.map_err(|error| self.connection.refusal(method, &error))?)
                }
                None => self.handle(&message),
            }
        }
        Ok(())
    }

    fn handle(&mut self, message: &Value) {
        let (method, params) = (
            message["method"].as_str().unwrap_or_default(),
            &message["params"],
        );
        let (event, is_v1) = (&params["event"], self.thread.is_null());
        let kind = event["type"].as_str().filter(|_| is_v1).unwrap_or(method);
        self.has_events |= method == "agentSession/event"
            || method.starts_with("item/")
            || method.starts_with("turn/");
        let progress = self.progress;
        let tell_answer = |approves| {
            progress(&format!(
                "{kind}: {}",
                if approves { "approved" } else { "declined" }
            ))
        };
        self.connection.answer(message, self.script.approves);
        match kind {
            "action.required" => {
                let is_confirmed = self.respond(event);
                tell_answer(is_confirmed);
            }
            _ if message.get("id").is_some() && !method.is_empty() => {
                tell_answer(self.script.approves && APPROVALS.contains(&method))
            }
            "item/started" => (self.progress)(&format!(
                "{kind}: {}",
                params["item"]["type"].as_str().unwrap_or_default()
            )),
            "turn.started" | "turn/started" | "tool.started" => (self.progress)(kind),
            "turn/completed" if params["threadId"] != *self.thread => {}
            "turn/completed" | "turn.completed" | "turn.failed" | "turn.canceled"
            | "turn.final_done" | "turn.cancelled" => {
                (self.progress)(kind);
                self.has_ended = true;
            }
            _ => {}
        }
    }

    /// Gives whether the action was confirmed.
    fn respond(&mut self, event: &Value) -> bool {
        let first = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| event["payload"].get(key))
                .cloned()
        };
        let kind = first(&["actionType", "action_type"]).unwrap_or("tool_confirmation".into());
        let is_confirmed = self.script.approves && kind == "tool_confirmation";
        let params = json!({
            "sessionId": event["sessionId"],
            "requestId": first(&["requestId", "request_id", "actionId", "action_id"]),
            "actionType": kind,
            "confirmed": is_confirmed,
            "actionScope": {"sessionId": event["sessionId"], "threadId": event["threadId"], "turnId": event["turnId"]},
        });
        self.connection
            .request("agentSession/action/respond", params);
        is_confirmed
    }
}
