//! For each rule of a single event that Lime shares with auic, events that break it and events that nearly do.

use serde_json::{Value, json};

use crate::{
    finding::Rule,
    target::package_checks::partial_events::{event, merged},
};

/// The longest payload, as compact JSON.
pub(super) const PAYLOAD_LIMIT: usize = 32_000;
/// A value that only its key gives away.
pub(super) const SECRET: &str = "made-up-4471-walrus";

/// An event that breaks one rule.
pub(super) struct Faulty {
    pub rule: Rule,
    pub event: Value,
    /// The path of the fault within the event.
    pub place: String,
}

/// All the events, without the fields that every event must have.
#[derive(Default)]
pub(super) struct Events {
    pub faulty: Vec<Faulty>,
    pub sound: Vec<Value>,
}

/// Something that a class of event must carry.
struct Need {
    rule: Rule,
    class: &'static str,
    /// The paths at which it may stand. The first is the one to be named if it is missing.
    places: &'static [&'static str],
    /// The paths of what the class needs besides.
    besides: &'static [&'static str],
}

const fn need(
    rule: Rule,
    class: &'static str,
    places: &'static [&'static str],
    besides: &'static [&'static str],
) -> Need {
    Need {
        rule,
        class,
        places,
        besides,
    }
}

const ARTIFACT: &[&str] = &["artifactId", "artifactRefs"];
const EVIDENCE: &[&str] = &["evidenceId", "evidenceRefs"];
const OUTPUT: &[&str] = &[
    "refIds",
    "artifactRefs",
    "evidenceRefs",
    "payload.outputRef",
    "payload.contentRef",
    "payload.diffRef",
];

/// The ids of tasks, subagents, handoffs, reviews and channels are not here: only auic asks for them.
#[rustfmt::skip]
const NEEDS: [Need; 16] = [
    need(Rule::MissingToolCallId, "tool.started", &["toolCallId"], &[]),
    need(Rule::MissingActionId, "action.required", &["actionId"], &[]),
    need(Rule::MissingArtifactId, "artifact.changed", ARTIFACT, &[]),
    need(Rule::MissingArtifactId, "file.changed", ARTIFACT, &["payload.path"]),
    need(Rule::MissingEvidenceId, "evidence.changed", EVIDENCE, &[]),
    need(Rule::MissingEvidenceId, "review.verdict", EVIDENCE, &["reviewId"]),
    need(Rule::MissingPatchId, "patch.started", &["payload.patchId", "toolCallId"], &[]),
    need(Rule::MissingCommandId, "command.started", &["payload.commandId", "toolCallId"], &[]),
    need(Rule::MissingTestRunId, "test.started", &["payload.testRunId", "toolCallId"], &[]),
    need(Rule::MissingPath, "file.read", &["payload.path"], &[]),
    need(Rule::MissingPath, "file.changed", &["payload.path"], &["artifactId"]),
    need(Rule::MissingFailureCategory, "patch.failed", &["payload.failureCategory"], &["toolCallId"]),
    need(Rule::MissingReasonCode, "sandbox.blocked", &["payload.reasonCode"], &[]),
    need(Rule::MissingOutputRef, "command.output", OUTPUT, &["toolCallId"]),
    need(Rule::MissingExitCode, "command.exited", &["payload.exitCode", "payload.status"], &["toolCallId"]),
    need(Rule::MissingTestResult, "test.completed", &["payload.result", "payload.status"], &["toolCallId"]),
];

impl Events {
    pub(super) fn all() -> Self {
        let mut events = Self::default();
        for need in &NEEDS {
            events.add_need(need);
        }
        events.add_envelopes();
        events.add_payloads();
        events
    }

    fn add_need(&mut self, need: &Need) {
        let mut bare = event(need.class, &json!({}));
        for path in need.besides {
            bare = with(&bare, path, filling_for(path));
        }
        let place = need.places[0];
        self.refuse(need.rule, bare.clone(), place);
        for path in need.places {
            self.sound.push(with(&bare, path, filling_for(path)));
        }
        let hollow = match filling_for(place) {
            Value::Number(_) => Some(json!(1.5)),
            Value::String(_) if place.starts_with("payload.") => Some(json!(" ")),
            _ => None,
        };
        if let Some(hollow) = hollow {
            self.refuse(need.rule, with(&bare, place, hollow), place);
        }
        if let Some(list) = need.places.iter().find(|path| is_list(path)) {
            self.refuse(need.rule, with(&bare, list, json!([])), place);
            self.refuse(need.rule, with(&bare, list, json!([""])), place);
        }
    }

    fn add_envelopes(&mut self) {
        let step = |fields| event("run.status", &fields);
        self.refuse(Rule::InvalidField, step(json!({"id": ""})), "id");
        let between = step(json!({"sequence": 1.5}));
        self.refuse(Rule::InvalidField, between, "sequence");
        for class in ["done", "final_done", "cancelled"] {
            for class in [class.to_owned(), format!("turn.{class}")] {
                let retired = event(&class, &json!({}));
                self.refuse(Rule::RetiredEventClass, retired, "eventClass");
            }
        }
        self.sound.push(event("turn.canceled", &json!({})));
    }

    /// Names such as `inputTokens` are not here: Lime takes them for secrets, and auic does not.
    fn add_payloads(&mut self) {
        let step = |payload| event("run.status", &json!({"payload": payload}));
        for key in [
            "apiKey",
            "apikey",
            "api_key",
            "API-KEY",
            "authorization",
            "password",
            "clientSecret",
            "accessToken",
        ] {
            let place = format!("payload.{key}");
            self.refuse(Rule::SecretByName, step(json!({key: SECRET})), &place);
        }
        let nested = |key: &str| step(json!({"hosts": [null, {key: SECRET}]}));
        let place = "payload.hosts[1].password";
        self.refuse(Rule::SecretByName, nested("password"), place);
        self.sound.push(nested("key"));

        let room = PAYLOAD_LIMIT - json!({"text": ""}).to_string().len();
        let text = |length| step(json!({"text": ".".repeat(length)}));
        self.refuse(Rule::PayloadTooLarge, text(room + 1), "payload");
        self.sound.push(text(room));
    }

    fn refuse(&mut self, rule: Rule, event: Value, place: &str) {
        let place = place.into();
        self.faulty.push(Faulty { rule, event, place });
    }
}

fn is_list(path: &str) -> bool {
    path.ends_with("Refs") || path == "refIds"
}

/// A value that meets the need at this path.
fn filling_for(path: &str) -> Value {
    match path {
        "payload.exitCode" => json!(0),
        _ if is_list(path) => json!(["a"]),
        _ => json!("a"),
    }
}

fn with(event: &Value, path: &str, value: Value) -> Value {
    let Some(key) = path.strip_prefix("payload.") else {
        return merged(event.clone(), &json!({path: value}));
    };
    let mut event = event.clone();
    event["payload"][key] = value;
    event
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        finding::Category,
        target::package_checks::partial_events::{PartialEvents, broken_rules},
    };

    /// An event that stands alone may be out of order, which is not what it is about.
    fn rules_broken_by(event: &Value) -> Vec<Rule> {
        let mut rules = broken_rules(&PartialEvents::of([event]).fixture(&[]));
        rules.retain(|rule| rule.category() != Some(Category::Sequence));
        rules
    }

    #[test]
    fn auic_itself_judges_each_event_as_it_asks_a_package_to() {
        let events = Events::all();
        for Faulty { rule, event, .. } in &events.faulty {
            assert_eq!(rules_broken_by(event), [*rule], "{event}");
        }
        for event in &events.sound {
            assert_eq!(rules_broken_by(event), [], "{event}");
        }
    }
}
