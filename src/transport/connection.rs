//! JSON-RPC as App Servers speak it: one object a line, with no `jsonrpc` member.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    contract::Offer,
    finding::{Finding, Rule},
    json::{Json, MAX_DEPTH, Scanner},
    target::process::Process,
    text::{clip, quote},
};

/// A transcript must still be readable as a fixture.
const MAX_TRANSCRIPT: usize = 1 << 30;

/// The only requests that are ever granted.
pub(super) const APPROVALS: [&str; 2] = [
    "item/commandExecution/requestApproval",
    "item/fileChange/requestApproval",
];

pub(super) type Failure = Box<Finding>;

pub(crate) struct Connection {
    process: Process,
    pub timeout: Duration,
    requests: u64,
    /// Every message so far, as JSON Lines. Not masked.
    pub transcript: String,
}

impl Connection {
    pub(crate) fn open(command: &[String], timeout: Duration) -> Result<Self, Failure> {
        let (program, arguments) = command
            .split_first()
            .ok_or_else(|| Finding::error(Rule::ServerUnavailable, "there is no command"))?;
        let mut command = Command::new(program);
        command.args(arguments);
        let process = Process::spawn(command).map_err(|error| {
            Finding::error(
                Rule::ServerUnavailable,
                format!("cannot start `{program}`: {error}"),
            )
        })?;
        Ok(Self {
            process,
            timeout,
            requests: 0,
            transcript: String::new(),
        })
    }

    /// Both steps are needed. The result's capability flags are constants, and prove nothing.
    pub(crate) fn shake_hands(&mut self) -> Result<Value, Failure> {
        let hello = self.demand(
            "initialize",
            json!({"clientInfo": {"name": "auic", "version": env!("CARGO_PKG_VERSION")}}),
        )?;
        self.send(&json!({"method": "initialized", "params": {}}));
        Ok(hello)
    }

    /// Asks with no params, which changes no state: a method that exists complains about them.
    pub(crate) fn offers(&mut self, method: &str) -> Result<(Offer, String), Failure> {
        Ok(match self.call(method, json!({}))? {
            Ok(_) => (Offer::Offered, String::new()),
            Err(error) => (
                Json::parse(&error.to_string()).map_or(Offer::NotTried, Offer::of_error),
                describe(&error),
            ),
        })
    }

    /// A request that must succeed.
    pub(crate) fn demand(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        self.call(method, params)?
            .map_err(|error| self.refusal(method, &error))
    }

    /// The result, or the server's error.
    pub(crate) fn call(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<Result<Value, Value>, Failure> {
        let (id, deadline) = (self.request(method, params), Instant::now() + self.timeout);
        loop {
            let mut message = self.receive(deadline, &format!("asked for `{method}`"))?;
            if let Some(outcome) = outcome_of(&mut message, id) {
                return Ok(outcome);
            }
            self.answer(&message, false);
        }
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send(&json!({"id": self.requests, "method": method, "params": params}));
        self.requests
    }

    /// Answers a message if it is a request from the server.
    pub(crate) fn answer(&mut self, message: &Value, approves: bool) {
        let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) else {
            return;
        };
        let result = match method {
            _ if APPROVALS.contains(&method) => {
                json!({"decision": if approves { "accept" } else { "decline" }})
            }
            "item/tool/requestUserInput" => json!({"answers": {}}),
            "mcpServer/elicitation/request" => json!({"action": "decline"}),
            _ => {
                return self.send(
                    &json!({"id": id, "error": {"code": -32601, "message": format!("method not found: {method}")}}),
                );
            }
        };
        self.send(&json!({"id": id, "result": result}));
    }

    /// `during` says what we are waiting for.
    pub(crate) fn receive(&mut self, deadline: Instant, during: &str) -> Result<Value, Failure> {
        loop {
            let line = self.process.receive(deadline);
            let line = line.map_err(|silence| {
                self.fault(
                    Rule::ServerUnavailable,
                    format!("{during}, the server {}", silence.describe(self.timeout)),
                )
            })?;
            if line.trim().is_empty() {
                continue;
            }
            let is_message = |json: &Json| {
                ["method", "result", "error"]
                    .iter()
                    .any(|key| json.member(key).is_some())
            };
            let Some(json) = Scanner::new(&line, MAX_DEPTH - 1)
                .only_value()
                .ok()
                .filter(is_message)
            else {
                return Err(self.fault(
                    Rule::BrokenFrame,
                    format!(
                        "{during}, the server wrote {}, which is not a JSON-RPC message",
                        quote(line.trim())
                    ),
                ));
            };
            if self.transcript.len() + line.len() > MAX_TRANSCRIPT - 100 {
                return Err(self.fault(
                    Rule::BrokenFrame,
                    "the transcript would be larger than the limit of 1 GiB".into(),
                ));
            }
            self.note("server", json.text());
            return Ok(crate::json::Value::from(json).to_json());
        }
    }

    pub(crate) fn refusal(&self, method: &str, error: &Value) -> Failure {
        self.fault(
            Rule::RequestRefused,
            format!("the server refused `{method}`: {}", describe(error)),
        )
    }

    /// Ends the server, and gives the transcript.
    pub(crate) fn close(self, is_healthy: bool) -> String {
        if is_healthy {
            self.process.finish();
        }
        self.transcript
    }

    fn fault(&self, rule: Rule, message: String) -> Failure {
        Box::new(Finding {
            notes: Vec::from_iter(self.process.stderr_note()),
            ..Finding::error(rule, message)
        })
    }

    fn send(&mut self, message: &Value) {
        let line = message.to_string();
        self.note("client", &line);
        self.process.send(line);
    }

    fn note(&mut self, from: &str, message: &str) {
        self.transcript
            .extend([r#"{"from":""#, from, r#"","message":"#, message, "}\n"]);
    }
}

/// The server's own requests may carry the same ids as ours, but they have a method.
pub(super) fn outcome_of(message: &mut Value, id: u64) -> Option<Result<Value, Value>> {
    let is_ours = message["id"] == id && message.get("method").is_none();
    is_ours.then(|| {
        if message["error"].is_null() {
            Ok(message["result"].take())
        } else {
            Err(message["error"].take())
        }
    })
}

fn describe(error: &Value) -> String {
    let message = error["message"]
        .as_str()
        .unwrap_or_default()
        .split(", expected one of")
        .next()
        .unwrap_or_default();
    format!("{} ({})", clip(message, 300), error["code"])
}
