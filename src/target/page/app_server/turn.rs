//! A turn that is under way. It makes the driver's orders into the server's messages.

use std::sync::mpsc::TryRecvError;

use serde_json::{Value, json};

use crate::{
    protocol::chat::AgentRequest,
    target::page::connection::{Connection, Order, Orders},
};

/// A page's connection is to the App Server, which tells it when the one to the model breaks.
const BROKEN: &str = "The model's stream has broken off.";

pub(super) struct Turn {
    pub id: Value,
    thread: Value,
    /// `None` while it waits for replies.
    orders: Option<Orders>,
    /// The item of the prompt, until the response begins.
    prompt: Option<Value>,
    /// The ids of its requests that have no reply yet.
    pub open_requests: Vec<Value>,
    replies: Vec<Value>,
    pub has_ended: bool,
}

impl Turn {
    /// `params` are those of `turn/start`.
    pub(super) fn start(number: usize, params: &Value) -> (Self, Connection) {
        let (connection, orders) = Connection::new();
        let turn = Self {
            id: format!("turn-{number}").into(),
            thread: params["threadId"].clone(),
            orders: Some(orders),
            prompt: Some(prompt_item(&format!("prompt-{number}"), params)),
            open_requests: Vec::new(),
            replies: Vec::new(),
            has_ended: false,
        };
        (turn, connection)
    }

    pub(super) fn is_streaming(&self) -> bool {
        self.orders.is_some() && !self.has_ended
    }

    /// Carries out the next order, and gives its messages. `None` if there is no order.
    pub(super) fn next_messages(&mut self) -> Option<Vec<Value>> {
        let order = match self.orders.as_ref().filter(|_| !self.has_ended)?.take() {
            Ok(order) => order,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => return Some(self.end("interrupted", None)),
        };
        Some(match order {
            Order::Begin(_) => self.echo_prompt(),
            Order::Write(bytes) => {
                let lines = serde_json::Deserializer::from_slice(&bytes).into_iter();
                lines.map_while(Result::ok).map(|it| self.own(it)).collect()
            }
            Order::Close if !self.open_requests.is_empty() || !self.replies.is_empty() => {
                self.orders = None;
                Vec::new()
            }
            Order::Close | Order::Cut => self.end("failed", Some(BROKEN)),
            Order::Answer(200, ..) => self.end("completed", None),
            Order::Answer(_, _, reason) => self.end("failed", Some(&reason)),
        })
    }

    /// Takes the client's reply to one of its requests, and gives the notification of that.
    pub(super) fn take_reply(&mut self, reply: &Value) -> Value {
        self.open_requests.retain(|id| *id != reply["id"]);
        self.replies.push(reply.clone());
        let params = json!({"threadId": self.thread, "requestId": reply["id"]});
        json!({"method": "serverRequest/resolved", "params": params})
    }

    /// Once it has all its replies, it asks the driver for the rest.
    pub(super) fn request_to_go_on(&mut self) -> Option<(AgentRequest, Connection)> {
        if self.has_ended || self.orders.is_some() || !self.open_requests.is_empty() {
            return None;
        }
        let (connection, orders) = Connection::new();
        self.orders = Some(orders);
        Some((
            AgentRequest::of_replies(&std::mem::take(&mut self.replies)),
            connection,
        ))
    }

    pub(super) fn interrupt(&mut self) -> Vec<Value> {
        if let Some(orders) = &self.orders {
            orders.note_abort();
        }
        self.end("interrupted", None)
    }

    /// The two notifications of an item that is whole from its start.
    pub(super) fn announce(&mut self, item: &Value) -> Vec<Value> {
        let notification = |method: &str, time: &str| json!({"method": method, "params": {"turnId": null, "item": item, time: 0}});
        let both = [
            notification("item/started", "startedAtMs"),
            notification("item/completed", "completedAtMs"),
        ];
        both.map(|it| self.own(it)).into()
    }

    fn echo_prompt(&mut self) -> Vec<Value> {
        self.prompt
            .take()
            .map_or(Vec::new(), |it| self.announce(&it))
    }

    fn end(&mut self, status: &str, reason: Option<&str>) -> Vec<Value> {
        let turn = json!({"status": status, "error": reason.map(|it| json!({"message": it}))});
        let mut messages = self.echo_prompt();
        messages.push(self.own(json!({"method": "turn/completed", "params": {"turn": turn}})));
        messages
    }

    /// Makes a message of the script one of this turn.
    fn own(&mut self, mut message: Value) -> Value {
        self.open_requests.extend(message.get("id").cloned());
        self.has_ended |= message["method"] == "turn/completed";
        let params = &mut message["params"];
        params["threadId"] = self.thread.clone();
        if let Some(turn) = params.get_mut("turn") {
            turn["id"] = self.id.clone();
        } else {
            params["turnId"] = self.id.clone();
        }
        message
    }
}

/// `params` are those of `turn/start` or `turn/steer`.
pub(super) fn prompt_item(id: &str, params: &Value) -> Value {
    json!({
        "id": id,
        "type": "userMessage",
        "clientId": params["clientUserMessageId"],
        "content": params["input"],
    })
}
