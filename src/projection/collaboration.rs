//! `collaboration`: what one event says of how a subagent works with its parent, and of its tone.

use crate::{
    contract::state,
    json::Value,
    model::{Event, Facts},
};

/// The places in which an event may give these facts.
struct Sources<'e> {
    event: &'e Event,
    parent_thread: Option<String>,
    metadata: Facts,
    /// `collaborationFacts`, as the runtime worked them out.
    given: Facts,
    /// `soulLifecycle`, which has the defaults of the agent's style.
    style: Facts,
}

pub(crate) fn collaboration(event: &Event, parent_thread: Option<String>) -> Value<'_> {
    state::COLLABORATION.value(move |field| {
        let sources = Sources::of(event, parent_thread.clone());
        match field {
            "collaborationFacts" => Some(sources.into_facts()),
            _ if state::COLLABORATION.has(field) => sources.fact(field).map(Value::from),
            _ => None,
        }
    })
}

impl<'e> Sources<'e> {
    fn of(event: &'e Event, parent_thread: Option<String>) -> Self {
        let payload = event.facts();
        let metadata = payload.nested("metadata").unwrap_or_default();
        let object = |key| {
            let found = payload.nested(key).or_else(|| metadata.nested(key));
            found.unwrap_or_default()
        };
        Self {
            event,
            parent_thread,
            given: object("collaborationFacts"),
            style: object("soulLifecycle"),
            metadata,
        }
    }

    fn into_facts(self) -> Value<'e> {
        state::COLLABORATION_FACTS.value(move |field| {
            state::COLLABORATION_FACTS.field(field)?;
            self.fact(field).map(Value::from)
        })
    }

    fn fact(&self, field: &str) -> Option<String> {
        if let Some(own) = self.in_event(field) {
            return Some(own.into());
        }
        let (payload, metadata, given) = (self.event.facts(), &self.metadata, &self.given);
        let found = match field {
            "collaborationSurface" => first_text(&[payload], &[field])
                .or_else(|| first_text(&[given], &[field, "surface"]))
                .or_else(|| first_text(&[metadata], &[field])),
            "collaborationPhase" => first_text(&[payload], &[field])
                .or_else(|| first_text(&[given], &[field, "phase"]))
                .or_else(|| first_text(&[metadata], &[field])),
            "styleLevel" | "riskLevel" | "toneVariant" | "profileId" | "packId" => {
                first_text(&[payload, metadata, given, &self.style], &[field])
            }
            "source" | "surface" | "sourceType" | "agentId" | "handoffId" => {
                first_text(&[given], &[field])
            }
            _ => first_text(&[payload, given], &[field]),
        };
        found.or_else(|| default_of(field).map(String::from))
    }

    /// The event's own fields win over its payload.
    fn in_event(&self, field: &str) -> Option<&str> {
        let (event, scope) = (self.event, &self.event.scope);
        match field {
            "collaborationPhase" => event.details.phase.as_deref(),
            "sourceType" => Some(event.class().name()).filter(|name| !name.is_empty()),
            "status" => Some(event.status().name()),
            "taskId" => scope.links().task.as_deref(),
            "agentId" => scope
                .subagent
                .as_deref()
                .or(scope.links().worker.as_deref()),
            "parentThreadId" => self.parent_thread.as_deref(),
            "handoffId" => scope.links().handoff.as_deref(),
            _ => None,
        }
    }
}

fn first_text(places: &[&Facts], keys: &[&str]) -> Option<String> {
    let text = places.iter().find_map(|it| it.text_in_either_case(keys))?;
    Some(text.trim().into())
}

fn default_of(field: &str) -> Option<&'static str> {
    match field {
        "source" => Some("projection_facts"),
        "surface" => Some("collaboration"),
        "styleLevel" => Some("L1"),
        "riskLevel" => Some("normal"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(members: &str, field: &str, expected: &str) {
        crate::projection::check(
            &[&format!(r#"subagent.started "subagentId": "s", {members}"#)],
            "subagents.threads",
            Some(&format!("collaboration.{field}")),
            &format!("[{expected}]"),
        );
    }

    #[test]
    fn the_payload_wins_over_the_style_and_that_over_the_default() {
        let members = r#""payload": {"risk_level": "high", "metadata": {"soulLifecycle": {"riskLevel": "low", "packId": "p"}}}"#;
        check(members, "riskLevel", r#""high""#);
        check(members, "packId", r#""p""#);
        check(members, "styleLevel", r#""L1""#);
        check(members, "toneVariant", "null");
    }

    #[test]
    fn the_event_wins_over_the_facts_that_it_gives() {
        let members = r#""payload": {"collaborationFacts": {"agentId": "other", "taskId": "t"}}"#;
        check(members, "collaborationFacts.agentId", r#""s""#);
        check(members, "collaborationFacts.taskId", r#""t""#);
    }
}
