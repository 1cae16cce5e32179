//! Small streams, written with only the fields that matter.

use serde_json::{Value, json};

use crate::{
    finding::Rule,
    protocol::lime::{EVENT_SCHEMA, FIXTURE_SCHEMA},
    text::clip,
};

/// Events that still lack the fields which every event must have.
#[derive(Clone)]
pub(super) struct PartialEvents(pub Vec<Value>);

/// An event with only its class and these fields. `fields` is an object.
pub(super) fn event(class: &str, fields: &Value) -> Value {
    merged(json!({"eventClass": class}), fields)
}

/// The nth event of a turn, as a v1 App Server sends it.
pub(super) fn fact(number: usize, kind: &str, payload: &Value) -> Value {
    json!({
        "eventId": format!("e{number}"),
        "sequence": number,
        "type": kind,
        "payload": payload,
        "sessionId": "s1",
        "turnId": "t1",
        "timestamp": format!("2026-05-04T08:30:0{number}Z"),
    })
}

/// The object with these members added or replaced.
pub(super) fn merged(mut object: Value, members: &Value) -> Value {
    for (key, value) in members.as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
    object
}

impl PartialEvents {
    pub(super) fn of<const N: usize>(events: [&Value; N]) -> Self {
        Self(events.into_iter().cloned().collect())
    }

    /// The whole events, with the ids `e1`, `e2` and so on.
    pub(super) fn events(&self) -> Vec<Value> {
        let complete = |(number, fields): (usize, &Value)| {
            let envelope = json!({
                "id": format!("e{number}"),
                "sequence": number,
                "kind": "state",
                "status": "running",
                "title": "A step",
                "runtimeId": "auic",
                "schemaVersion": EVENT_SCHEMA,
                "createdAt": "2026-05-04T08:30:00Z",
            });
            merged(envelope, fields)
        };
        (1..).zip(&self.0).map(complete).collect()
    }

    /// A fixture of the events, which tells a validator to let the `waived` rules pass.
    pub(super) fn fixture(&self, waived: &[Rule]) -> Value {
        let diagnostics: Vec<_> = waived.iter().map(|rule| rule.name()).collect();
        json!({
            "id": "auic",
            "schemaVersion": FIXTURE_SCHEMA,
            "title": "A small stream",
            "events": self.events(),
            "expected": {"status": "running", "diagnostics": diagnostics},
        })
    }

    /// The events as they were written, one a line.
    pub(super) fn lines(&self) -> String {
        let line = |event: &Value| format!("  {}", clip(&event.to_string(), 200));
        let lines: Vec<_> = self.0.iter().map(line).collect();
        lines.join("\n")
    }

    /// Shows the events under a finding.
    pub(super) fn note(&self) -> String {
        format!(
            "Apart from the required fields, it was given:\n{}",
            self.lines()
        )
    }

    /// The classes of the events, for a message.
    pub(super) fn outline(&self) -> String {
        let classes = self.0.iter().filter_map(|it| it["eventClass"].as_str());
        format!("`{}`", classes.collect::<Vec<_>>().join(", "))
    }
}

/// The rules by which auic itself refuses a fixture.
#[cfg(test)]
pub(super) fn broken_rules(fixture: &Value) -> Vec<Rule> {
    let source = crate::text::Source::new("a", fixture.to_string());
    let mut findings = Vec::new();
    let fixture = crate::protocol::read("a", &[source], None, &mut findings);
    crate::rules::validate(&fixture, &crate::secret::Harmless::default(), &mut findings);
    let errors = findings.iter().filter(|it| it.is_error());
    errors.map(|it| it.rule).collect()
}
