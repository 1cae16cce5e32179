//! auic as the App Server of a page. Each play has its own, which starts with no thread.

pub(super) mod bridge;
#[cfg(test)]
mod tests;
mod thread;
mod turn;

use std::{
    collections::VecDeque,
    sync::LazyLock,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use self::{
    thread::{Thread, turn_under_way},
    turn::Turn,
};
use super::connection::Connection;
use crate::protocol::chat::AgentRequest;

/// The results that do not depend on the conversation, by method.
static FIXED_RESULTS: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("results.json")).expect("the file is JSON"));

const LONGEST_BETWEEN_POLLS: Duration = Duration::from_secs(4);

const UNKNOWN_THREAD: i64 = -32000;
const TURN_NOT_ACTIVE: i64 = -32011;

#[derive(Default)]
pub(super) struct AppServer {
    threads: Vec<Thread>,
    turns: Vec<Turn>,
    /// What the next polls are to get, a list for each.
    polls: VecDeque<VecDeque<Value>>,
    /// The last poll, or when there was first something for the next.
    waits_since: Option<Instant>,
    /// The time of the newest message, in milliseconds. Clients order items by their times, so no two are equal.
    clock: u64,
    /// The requests that the driver is to answer.
    requests: Vec<(AgentRequest, Connection)>,
    /// The params of each `turn/steer`, until they are taken.
    pub steered: Vec<Value>,
}

/// The code and the message of a JSON-RPC error.
type Refusal = (i64, String);

impl AppServer {
    /// Takes a message from the page, and gives the response if it is a request.
    fn receive(&mut self, message: &Value) -> Option<Value> {
        self.carry_out_orders();
        let id = message.get("id")?;
        let Some(method) = message["method"].as_str() else {
            let turn = self
                .turns
                .iter_mut()
                .find(|it| it.open_requests.contains(id))?;
            let resolved = turn.take_reply(message);
            self.send(vec![resolved]);
            return None;
        };
        Some(match self.result_of(method, &message["params"]) {
            Ok(result) => json!({"id": id, "result": result}),
            Err((code, message)) => json!({"id": id, "error": {"code": code, "message": message}}),
        })
    }

    /// The messages for one poll. A thread is read as of the last one that a poll has taken.
    fn poll(&mut self, limit: usize) -> Vec<Value> {
        self.carry_out_orders();
        self.waits_since = Some(Instant::now());
        let Some(due) = self.polls.front_mut() else {
            return Vec::new();
        };
        let mut messages: Vec<_> = due.drain(..limit.clamp(1, due.len())).collect();
        self.polls.pop_front_if(|it| it.is_empty());
        for message in &mut messages {
            self.threads.iter_mut().for_each(|it| it.apply(message));
        }
        messages
    }

    /// An answer that is streaming ends while the page is away, so that the new document reads a thread at rest.
    pub(super) fn before_a_reload(&mut self) {
        self.carry_out_orders();
        let streaming = self.turns.iter_mut().filter(|it| it.is_streaming());
        let endings = streaming.flat_map(Turn::interrupt).collect();
        self.send(endings);
        while !self.polls.is_empty() {
            self.poll(usize::MAX);
        }
    }

    /// Whether it has messages for a page that still polls.
    pub(super) fn awaits_a_poll(&mut self) -> bool {
        self.carry_out_orders();
        let since = self.waits_since.filter(|_| !self.polls.is_empty());
        since.is_some_and(|it| it.elapsed() < LONGEST_BETWEEN_POLLS)
    }

    pub(super) fn take_requests(&mut self) -> Vec<(AgentRequest, Connection)> {
        self.carry_out_orders();
        self.requests
            .extend(self.turns.iter_mut().filter_map(Turn::request_to_go_on));
        std::mem::take(&mut self.requests)
    }

    fn carry_out_orders(&mut self) {
        while let Some(messages) = self.turns.iter_mut().find_map(Turn::next_messages) {
            self.send(messages);
        }
    }

    /// Gives the messages their times, and keeps them for one poll.
    fn send(&mut self, mut messages: Vec<Value>) {
        for message in &mut messages {
            let (now, params) = (self.now(), &mut message["params"]);
            for field in ["startedAtMs", "completedAtMs"] {
                if let Some(time) = params.get_mut(field) {
                    *time = now.into();
                }
            }
            if let Some(turn) = params.get_mut("turn") {
                turn["completedAt"] = (now / 1000).into();
            }
        }
        if self.polls.is_empty() {
            self.waits_since = Some(Instant::now());
        }
        self.polls
            .extend(Some(messages.into()).filter(|it: &VecDeque<_>| !it.is_empty()));
    }

    fn now(&mut self) -> u64 {
        let now = u64::try_from(jiff::Timestamp::now().as_millisecond()).unwrap_or_default();
        self.clock = now.max(self.clock + 1);
        self.clock
    }

    fn result_of(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let page_of = |data: Vec<Value>| json!({"data": data, "nextCursor": null});
        Ok(match method {
            "thread/start" => {
                let thread = Thread::new(self.threads.len() + 1, params, self.now() / 1000);
                let result = opened(&thread.with_turns());
                self.threads.push(thread);
                result
            }
            "thread/resume" => opened(&self.thread(params)?.with_turns()),
            "thread/read" if params["includeTurns"] == true => {
                json!({"thread": self.thread(params)?.with_turns()})
            }
            "thread/read" => json!({"thread": self.thread(params)?.without_turns()}),
            "thread/list" if params["archived"] == true => page_of(Vec::new()),
            "thread/list" => page_of(
                self.threads
                    .iter()
                    .rev()
                    .map(Thread::without_turns)
                    .collect(),
            ),
            "thread/turns/list" => page_of(sorted(
                self.thread(params)?.turns().to_vec(),
                params,
                "desc",
            )),
            "thread/items/list" => page_of(sorted(self.thread(params)?.items(), params, "asc")),
            "turn/start" => self.start_turn(params)?,
            "turn/steer" => {
                let id = format!("prompt-{}", self.now());
                let item = turn::prompt_item(&id, params);
                let messages = self.active_turn(&params["expectedTurnId"])?.announce(&item);
                self.send(messages);
                self.steered.push(params.clone());
                json!({"turnId": params["expectedTurnId"]})
            }
            "turn/interrupt" => {
                let messages = self.active_turn(&params["turnId"])?.interrupt();
                self.send(messages);
                json!({})
            }
            _ => FIXED_RESULTS.get(method).cloned().ok_or_else(|| {
                (
                    crate::contract::METHOD_NOT_FOUND,
                    format!("method not found: {method}"),
                )
            })?,
        })
    }

    fn start_turn(&mut self, params: &Value) -> Result<Value, Refusal> {
        self.thread(params)?;
        let (turn, connection) = Turn::start(self.turns.len() + 1, params);
        let result = json!({"turn": turn_under_way(&turn.id, self.now() / 1000)});
        self.turns.push(turn);
        self.requests
            .push((AgentRequest::from_turn_start(params), connection));
        Ok(result)
    }

    fn thread(&mut self, params: &Value) -> Result<&mut Thread, Refusal> {
        let id = &params["threadId"];
        let thread = self.threads.iter_mut().find(|it| it.id() == id);
        thread.ok_or_else(|| (UNKNOWN_THREAD, format!("thread not found: {id}")))
    }

    fn active_turn(&mut self, id: &Value) -> Result<&mut Turn, Refusal> {
        let turn = self
            .turns
            .iter_mut()
            .find(|it| it.id == *id && !it.has_ended);
        turn.ok_or_else(|| (TURN_NOT_ACTIVE, format!("turn is not active: {id}")))
    }
}

/// The result of `thread/start` and of `thread/resume`.
fn opened(thread: &Value) -> Value {
    json!({
        "thread": thread,
        "model": "auic",
        "modelProvider": thread["modelProvider"],
        "cwd": thread["cwd"],
        "approvalPolicy": null,
        "approvalsReviewer": null,
        "sandbox": null,
    })
}

fn sorted(mut oldest_first: Vec<Value>, params: &Value, by_default: &str) -> Vec<Value> {
    if params["sortDirection"].as_str().unwrap_or(by_default) == "desc" {
        oldest_first.reverse();
    }
    oldest_first
}
