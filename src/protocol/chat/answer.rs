//! What a request says to the questions that the last response left open.

use serde::Serialize;
use serde_json::Value;

use crate::{model::REFUSALS, protocol::script::Decision};

const YES: [&str; 12] = [
    "yes",
    "true",
    "approve",
    "approved",
    "accept",
    "accepted",
    "allow",
    "allowed",
    "confirm",
    "confirmed",
    "granted",
    "ok",
];
/// Beside the refusals that an event may have.
const NO: [&str; 3] = ["no", "false", "disapproved"];
/// The keys under which an app puts a decision as a word.
const DECISION_KEYS: [&str; 7] = [
    "decision", "status", "action", "answer", "response", "result", "approval",
];

/// The answer to one question.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Answer {
    pub to: AnswerTo,
    /// `None` if the app chooses the payload, and that says neither yes nor no.
    pub decision: Option<Decision>,
    pub payload: Value,
}

/// The id that an answer names.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum AnswerTo {
    Approval(String),
    /// A call of one of the page's own tools, whose result is the answer.
    Call(String),
}

impl Answer {
    /// A tool message holds its JSON as text.
    pub(crate) fn new(to: AnswerTo, payload: &Value) -> Self {
        let parsed = payload.as_str().map(serde_json::from_str);
        let payload = parsed
            .and_then(Result::ok)
            .unwrap_or_else(|| payload.clone());
        Self {
            to,
            decision: plain_decision(&payload),
            payload,
        }
    }
}

impl AnswerTo {
    pub(crate) fn approval(id: &Value) -> Self {
        Self::Approval(id.as_str().unwrap_or_default().into())
    }

    pub(crate) fn call(id: &Value) -> Self {
        Self::Call(id.as_str().unwrap_or_default().into())
    }
}

/// A wrong guess would blame a sound app, so a sentence or a contradiction decides nothing.
fn plain_decision(payload: &Value) -> Option<Decision> {
    match payload {
        Value::Bool(true) => Some(Decision::Approve),
        Value::Bool(false) => Some(Decision::Reject),
        Value::String(word) => decision_of_word(word),
        Value::Object(members) => {
            let mut said = members
                .iter()
                .filter_map(|(key, value)| decision_of_member(key, value));
            let first = said.next()?;
            said.all(|it| it == first).then_some(first)
        }
        _ => None,
    }
}

fn decision_of_member(key: &str, value: &Value) -> Option<Decision> {
    // These may only say that the tool ran.
    if key == "ok" || value == "ok" {
        return None;
    }
    if DECISION_KEYS.contains(&key) {
        return plain_decision(value);
    }
    let named = decision_of_word(key.strip_prefix("is").unwrap_or(key))?;
    match (named, value.as_bool()?) {
        (_, true) => Some(named),
        (Decision::Approve, false) => Some(Decision::Reject),
        // What was not canceled may still have been refused.
        (Decision::Reject, false) => None,
    }
}

fn decision_of_word(word: &str) -> Option<Decision> {
    let word = word.trim_matches([' ', '\n', '.', '!', '_']).to_lowercase();
    let word = word.as_str();
    if YES.contains(&word) {
        Some(Decision::Approve)
    } else if NO.contains(&word) || REFUSALS.contains(&word) {
        Some(Decision::Reject)
    } else {
        None
    }
}
