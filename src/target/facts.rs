//! Holds the projection's own entry for App Server facts to the status and text of the turns.

use super::wire::packages::Facts;
use crate::{
    contract::{Dialect, EXPORT_METHOD},
    finding::{Finding, Flaw, Rule},
    fixture::ServerFacts,
    json::{Mismatch, Value},
    text::quote,
};

const ENDINGS: [&str; 3] = ["completed", "failed", "canceled"];

/// The events of a v1 recording, with its last read and its last export.
pub(super) fn request(server: &ServerFacts) -> Facts {
    let events = server.notifications.iter().filter_map(|notification| {
        let event = notification.message.json().get("params.event")?;
        Some(Value::from(event).to_json())
    });
    let last_result = |method: &str| {
        let exchange = server.exchanges.iter().rfind(|it| it.method == method)?;
        Some(exchange.result.value().to_json())
    };
    Facts {
        events: events.collect(),
        read_model: last_result(Dialect::V1.read_method()),
        evidence_export: last_result(EXPORT_METHOD),
    }
}

/// What a user sees of some turns.
pub(super) struct Turns {
    pub status: String,
    /// All that the assistant said, however it is split into parts.
    pub text: String,
}

impl Turns {
    pub(super) fn in_state(state: &Value) -> Self {
        let mut text = String::new();
        for part in state.items("messages") {
            let is_text = part.string("type").is_some_and(|kind| kind == "text");
            if is_text && part.string("role").is_none_or(|role| role == "assistant") {
                text += &part.string("text").unwrap_or_default();
            }
        }
        let status = state.string("runtime.status").unwrap_or_default().into();
        Self { status, text }
    }

    /// Compares the target's state with these turns, which are those of `subject`.
    pub(super) fn check(&self, subject: &str, state: &serde_json::Value) -> Vec<Finding> {
        let given = Self::in_state(&state.into());
        let differs = |what: &str, expected: &str, found: &str| {
            let shown = Mismatch::of_texts(expected, found);
            let message = format!(
                "`replayAppServerFacts` gives the {what} of {subject} as {}, but it is {}",
                shown.found, shown.expected
            );
            Finding::error(Rule::FactsReplayDiffers, message)
                .about(format!("{what} of {subject}"), found)
                .with_flaws([Flaw::new(what, found)])
        };
        let mut findings = Vec::new();
        // While a turn goes on, a read may be newer than the events, or older.
        if ENDINGS.contains(&self.status.as_str()) && given.status != self.status {
            findings.push(differs("status", &self.status, &given.status));
        }
        if given.text != self.text {
            let mut finding = differs("text", &self.text, &given.text);
            if !self.text.is_empty() && given.text.matches(&self.text).count() > 1 {
                finding = finding.note(format!("{} is there more than once.", quote(&self.text)));
            }
            findings.push(finding);
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_assistants_text_and_an_ended_turns_status_count() {
        let state = json!({"runtime": {"status": "running"}, "messages": [
            {"type": "text", "role": "user", "text": "Hi"},
            {"type": "reasoning", "text": "Hm"},
            {"type": "text", "role": "assistant", "text": "Good "},
            {"type": "text", "text": "day"},
        ]});
        for (status, text, expected) in [
            ("waiting", "Good day", 0),
            ("failed", "Good day", 1),
            ("failed", "Good", 2),
        ] {
            let turns = Turns {
                status: status.into(),
                text: text.into(),
            };
            assert_eq!(turns.check("it", &state).len(), expected, "{status} {text}");
        }
    }
}
