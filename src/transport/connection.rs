//! JSON-RPC as App Servers speak it: one object a line, with no `jsonrpc` member.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::answer::{Answer, Reply};
use crate::protocol::script::Decision;
use crate::{
    contract::Offer,
    finding::{Finding, Rule},
    json::{MAX_DEPTH, RawJson, Scanner},
    target::process::{Process, command_of},
    text::{clip, quote},
};

/// A transcript must still be readable as a fixture: 1 GiB, less room for what is wrapped around a message.
const MAX_TRANSCRIPT: usize = (1 << 30) - 100;

/// Why the conversation cannot go on.
pub(super) type Failure = Box<Finding>;

/// Whether a server has a method.
pub(super) enum Support {
    Offered,
    /// With what the server said.
    Refused(String),
    /// It gave this error, which says nothing of the method.
    Unclear(String),
}

/// A server that we have started, and all that has been said.
pub(crate) struct Connection {
    process: Process,
    /// How long to wait for one message.
    pub(super) timeout: Duration,
    last_id: u64,
    /// Every message so far, as JSON Lines. Not masked.
    pub(super) transcript: String,
}

impl Connection {
    /// Starts the server. `words` are a program and its arguments.
    pub(crate) fn open(words: &[String], timeout: Duration) -> Result<Self, Failure> {
        let unavailable = |message: &str| Finding::error(Rule::ServerUnavailable, message);
        let Some(command) = command_of(words, Path::new(".")) else {
            return Err(Box::new(unavailable("there is no command")));
        };
        let program = &words[0];
        let process = Process::spawn(command)
            .map_err(|error| unavailable(&format!("cannot start `{program}`: {error}")))?;
        Ok(Self {
            process,
            timeout,
            last_id: 0,
            transcript: String::new(),
        })
    }

    /// Lets the server end by itself, and gives the transcript.
    pub(crate) fn close(self) -> String {
        self.process.finish();
        self.transcript
    }

    /// Stops a server that has failed, and gives the transcript.
    pub(crate) fn abandon(self) -> String {
        self.transcript
    }

    /// Gives the result of `initialize`, whose capability flags are constants and prove nothing.
    pub(super) fn shake_hands(&mut self) -> Result<Value, Failure> {
        let client = json!({"name": "auic", "version": env!("CARGO_PKG_VERSION")});
        let hello = self.demand("initialize", &json!({"clientInfo": client}))?;
        self.send(&json!({"method": "initialized", "params": {}}));
        Ok(hello)
    }

    /// Asks with no params, which changes no state: a method that exists complains about them.
    pub(super) fn support_for(&mut self, method: &str) -> Result<Support, Failure> {
        let Err(error) = self.call(method, &json!({}))? else {
            return Ok(Support::Offered);
        };
        Ok(
            match RawJson::parse(&error.to_string()).map(Offer::of_error) {
                Some(Offer::Offered) => Support::Offered,
                Some(Offer::Missing) => Support::Refused(describe(&error)),
                Some(Offer::NotTried) | None => Support::Unclear(describe(&error)),
            },
        )
    }

    /// Sends a request that must succeed, and gives its result.
    pub(super) fn demand(&mut self, method: &str, params: &Value) -> Result<Value, Failure> {
        self.call(method, params)?
            .map_err(|error| self.refusal(method, &error))
    }

    /// Sends a request and waits for its reply. What the server asks for meanwhile is declined.
    pub(super) fn call(&mut self, method: &str, params: &Value) -> Result<Reply, Failure> {
        let id = self.request(method, params);
        let deadline = Instant::now() + self.timeout;
        loop {
            let mut message = self.receive(deadline, &format!("asked for `{method}`"))?;
            if let Some(reply) = take_reply(&mut message, id) {
                return Ok(reply);
            }
            self.answer(&message, Decision::Reject);
        }
    }

    /// Sends a request without waiting, and gives its id.
    pub(super) fn request(&mut self, method: &str, params: &Value) -> u64 {
        self.last_id += 1;
        self.send(&json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Answers a message if it is a request from the server. Gives the decision that the answer amounts to.
    pub(super) fn answer(&mut self, message: &Value, on_approval: Decision) -> Option<Decision> {
        let id = message.get("id")?;
        let answer = Answer::to(message["method"].as_str()?, on_approval);
        self.send(&match answer.reply {
            Ok(result) => json!({"id": id, "result": result}),
            Err(error) => json!({"id": id, "error": error}),
        });
        Some(answer.decision)
    }

    /// The server's next message. `during` says what we are waiting for, to start a sentence with.
    pub(super) fn receive(&mut self, deadline: Instant, during: &str) -> Result<Value, Failure> {
        let line = self.next_line(deadline, during)?;
        let Some(json) = parse_message(&line) else {
            let message = format!(
                "{during}, the server wrote {}, which is not a JSON-RPC message",
                quote(line.trim())
            );
            return Err(self.failure(Rule::BrokenFrame, &message));
        };
        if self.transcript.len() + line.len() > MAX_TRANSCRIPT {
            let message = "the transcript would be larger than the limit of 1 GiB";
            return Err(self.failure(Rule::BrokenFrame, message));
        }
        self.transcribe("server", json.text());
        Ok(crate::json::Value::from(json).to_json())
    }

    /// The failure for an error in reply to a request that had to succeed.
    pub(super) fn refusal(&self, method: &str, error: &Value) -> Failure {
        let message = format!("the server refused `{method}`: {}", describe(error));
        self.failure(Rule::RequestRefused, &message)
    }

    /// The next line that is not blank.
    fn next_line(&self, deadline: Instant, during: &str) -> Result<String, Failure> {
        loop {
            match self.process.receive(deadline) {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => return Ok(line),
                Err(silence) => {
                    let what = silence.describe(self.timeout);
                    let message = format!("{during}, the server {what}");
                    return Err(self.failure(Rule::ServerUnavailable, &message));
                }
            }
        }
    }

    /// With the end of the server's stderr.
    pub(super) fn failure(&self, rule: Rule, message: &str) -> Failure {
        let finding = Finding::error(rule, message);
        Box::new(match self.process.stderr_note() {
            Some(note) => finding.note(note),
            None => finding,
        })
    }

    fn send(&mut self, message: &Value) {
        let line = message.to_string();
        self.transcribe("client", &line);
        self.process.send(line);
    }

    /// The message is kept as it was written, since its faults are what a check looks for.
    fn transcribe(&mut self, from: &str, message: &str) {
        self.transcript
            .extend([r#"{"from":""#, from, r#"","message":"#, message, "}\n"]);
    }
}

/// Takes the reply out of a message, if the message answers our request `id`.
pub(super) fn take_reply(message: &mut Value, id: u64) -> Option<Reply> {
    // The server's own requests may carry the same ids as ours, but they have a method.
    if message["id"] != id || message.get("method").is_some() {
        return None;
    }
    Some(if message["error"].is_null() {
        Ok(message["result"].take())
    } else {
        Err(message["error"].take())
    })
}

fn parse_message(line: &str) -> Option<RawJson<'_>> {
    // The transcript wraps it in one more level.
    let json = Scanner::new(line, MAX_DEPTH - 1).only_value().ok()?;
    let is_message = ["method", "result", "error"]
        .iter()
        .any(|key| json.member(key).is_some());
    is_message.then_some(json)
}

/// An error's message and code. Codex goes on to list all its methods, which is left out.
fn describe(error: &Value) -> String {
    let whole = error["message"].as_str().unwrap_or_default();
    let (message, _) = whole.split_once(", expected one of").unwrap_or((whole, ""));
    format!("{} ({})", clip(message, 300), error["code"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_has_our_id_and_no_method() {
        let cases = [
            (json!({"id": 1, "result": 7}), Some(Ok(json!(7)))),
            (
                json!({"id": 1, "result": 7, "error": null}),
                Some(Ok(json!(7))),
            ),
            (json!({"id": 1, "error": 8}), Some(Err(json!(8)))),
            (json!({"id": 2, "result": 7}), None),
            (json!({"id": 1, "method": "ask"}), None),
        ];
        for (mut message, expected) in cases {
            assert_eq!(take_reply(&mut message, 1), expected);
        }
    }

    #[test]
    fn a_message_has_a_method_a_result_or_an_error() {
        let cases = [
            (r#"{"method": "a"}"#, true),
            (r#"{"id": 1, "result": null}"#, true),
            (r#"{"level": "info"}"#, false),
            (r#"{"method": "a"} and more"#, false),
            ("Listening", false),
        ];
        for (line, is_message) in cases {
            assert_eq!(parse_message(line).is_some(), is_message, "{line}");
        }
    }

    #[test]
    fn an_error_is_described_without_the_list_of_methods() {
        let error = json!({"code": -32600, "message": "unknown variant `a`, expected one of `b`"});
        assert_eq!(describe(&error), "unknown variant `a` (-32600)");
    }
}
