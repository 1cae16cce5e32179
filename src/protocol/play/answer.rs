//! What a request says to the questions that the last response left open.

use serde_json::Value as JsonValue;

use super::request::items;
use crate::model::REFUSALS;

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

/// What the person said.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answer {
    /// `None` if a payload of the app's own says neither plainly, or if several answers differ.
    pub decision: Option<Verdict>,
    /// The decision on each question.
    pub each: Vec<Option<Verdict>>,
    /// Without any id. It is a list if several questions are answered.
    pub payload: JsonValue,
}

/// Yes or no.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Approve,
    Reject,
}

/// The answer to one question.
struct Reply {
    decision: Option<Verdict>,
    payload: JsonValue,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Reject => "reject",
        }
    }
}

impl From<bool> for Verdict {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Approve } else { Self::Reject }
    }
}

impl Answer {
    /// In AG-UI it is the `resume`, or else the last messages, if they end calls of the page's tools.
    pub(super) fn in_run(
        resume: &JsonValue,
        messages: &[JsonValue],
        tools: &[String],
    ) -> Option<Self> {
        let resumed = items(resume).iter().map(|entry| {
            let mut reply = Reply::of(&entry["payload"]);
            if entry["status"] == "cancelled" {
                reply.decision = Some(Verdict::Reject);
            }
            reply
        });
        Self::of(resumed).or_else(|| {
            let calls = messages.iter().flat_map(|it| items(&it["toolCalls"]));
            let own_calls: foldhash::HashSet<_> = calls
                .filter(|call| tools.iter().any(|tool| call["function"]["name"] == **tool))
                .filter_map(|call| call["id"].as_str())
                .collect();
            let results = messages.rsplit(|it| it["role"] != "tool").next()?.iter();
            let own = results.filter(|result| {
                let call = result["toolCallId"].as_str();
                call.is_some_and(|call| own_calls.contains(call))
            });
            Self::of(own.map(|result| Reply::of(&result["content"])))
        })
    }

    /// In the AI SDK it is in the tool parts of the last message.
    pub(super) fn in_message(message: &JsonValue, tools: &[String]) -> Option<Self> {
        let parts = items(&message["parts"]);
        let last_step = parts.rsplit(|part| part["type"] == "step-start").next()?;
        // A part stays in this state for good if the server never ends its call.
        let has_responded = |part: &&JsonValue| part["state"] == "approval-responded";
        let approvals = |parts: &[JsonValue]| {
            Self::of(parts.iter().filter(has_responded).map(|part| {
                let mut payload = part["approval"].clone();
                if let JsonValue::Object(members) = &mut payload {
                    members.shift_remove("id");
                }
                let decision = payload["approved"].as_bool().map(Verdict::from);
                Reply { decision, payload }
            }))
        };
        let is_own_result = |part: &&JsonValue| {
            let name = part["type"]
                .as_str()
                .and_then(|it| it.strip_prefix("tool-"));
            let name = name.or(part["toolName"].as_str());
            part["state"] == "output-available" && tools.iter().any(|it| Some(&**it) == name)
        };
        let results = last_step.iter().filter(is_own_result);
        approvals(last_step)
            .or_else(|| Self::of(results.map(|part| Reply::of(&part["output"]))))
            .or_else(|| approvals(parts))
    }

    fn of(replies: impl Iterator<Item = Reply>) -> Option<Self> {
        let (each, mut payloads): (Vec<_>, Vec<_>) =
            replies.map(|it| (it.decision, it.payload)).unzip();
        let first = *each.first()?;
        let all_agree = each.iter().all(|it| *it == first);
        Some(Self {
            decision: if all_agree { first } else { None },
            each,
            payload: match payloads.as_mut_slice() {
                [only] => only.take(),
                _ => payloads.into(),
            },
        })
    }
}

impl Reply {
    /// For a payload that the app chooses. A tool message holds its JSON as text.
    fn of(payload: &JsonValue) -> Self {
        let parsed = payload
            .as_str()
            .and_then(|it| serde_json::from_str(it).ok());
        let payload = parsed.unwrap_or_else(|| payload.clone());
        Self {
            decision: plain_verdict(&payload),
            payload,
        }
    }
}

/// A wrong guess would blame a sound app, so a sentence or a contradiction decides nothing.
fn plain_verdict(payload: &JsonValue) -> Option<Verdict> {
    match payload {
        JsonValue::Bool(is_yes) => Some(Verdict::from(*is_yes)),
        JsonValue::String(word) => verdict_of_word(word),
        JsonValue::Object(members) => {
            let mut said = members
                .iter()
                .filter_map(|(key, value)| verdict_of_member(key, value));
            let first = said.next()?;
            said.all(|it| it == first).then_some(first)
        }
        _ => None,
    }
}

fn verdict_of_member(key: &str, value: &JsonValue) -> Option<Verdict> {
    // These may only say that the tool ran.
    if key == "ok" || value == "ok" {
        return None;
    }
    if DECISION_KEYS.contains(&key) {
        return plain_verdict(value);
    }
    let named = verdict_of_word(key.strip_prefix("is").unwrap_or(key))?;
    match (named, value.as_bool()?) {
        (_, true) => Some(named),
        (Verdict::Approve, false) => Some(Verdict::Reject),
        // What was not canceled may still have been refused.
        (Verdict::Reject, false) => None,
    }
}

fn verdict_of_word(word: &str) -> Option<Verdict> {
    let word = word.trim_matches([' ', '\n', '.', '!', '_']).to_lowercase();
    let word = word.as_str();
    if YES.contains(&word) {
        Some(Verdict::Approve)
    } else if NO.contains(&word) || REFUSALS.contains(&word) {
        Some(Verdict::Reject)
    } else {
        None
    }
}
