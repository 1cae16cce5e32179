//! Lime's JSON for an event, made on demand. An event that came as Lime's keeps its own.

use super::{EVENT_SCHEMA, fields::ids_of};
use crate::{
    contract::state,
    json::{Composed, ComposedObject, Operation, Value, pointer_text},
    model::{
        Attachment, Body, CallChange, Content, Edit, Event, Fact, RefKind, Role, SubagentFacts,
        TextChange,
    },
};

/// The event as a Lime runtime would send it.
pub(crate) fn encode(event: &Event) -> Composed<'_> {
    if !event.is_translated() {
        return event.record().into();
    }
    let details = &event.details;
    let mut object = ComposedObject::default();
    object.add("id", event.id.as_str());
    object.add("sequence", Composed::Integer(event.sequence));
    object.add("eventClass", details.class.name());
    object.add("kind", details.kind.name());
    object.add("status", event.status().name());
    object.add("title", event.title());
    object.add("runtimeId", details.protocol.name());
    object.add("schemaVersion", EVENT_SCHEMA);
    object.add("createdAt", details.created_at.as_str());
    for (key, id) in ids_of(&event.scope) {
        object.add_if_given(key, id);
    }
    object.add_if_given("owner", details.owner.as_deref());
    object.add_if_given("detail", detail(event));
    for (key, kind) in [
        ("artifactRefs", RefKind::Artifact),
        ("evidenceRefs", RefKind::Evidence),
        ("refIds", RefKind::Other),
    ] {
        let refs = details.refs.iter().filter(|it| it.kind == kind);
        let ids: Vec<Composed> = refs.map(|it| it.id.as_str().into()).collect();
        if !ids.is_empty() {
            object.add(key, Composed::List(ids));
        }
    }
    let mut payload = payload(event);
    // Some projections read a delta only from `text`, and would show the title in its place.
    if matches!(event.body, Body::Text(_)) && !payload.has("text") {
        payload.add_if_given("text", event.piece());
    }
    if !payload.is_empty() {
        object.add("payload", payload);
    }
    object.into()
}

/// The event as specs see it: an optional field that is `null` is left out.
pub(crate) fn value_of(event: &Event) -> Value<'_> {
    if event.is_translated() {
        return encode(event).into();
    }
    Value::from(event.record()).with_fields(|fields, key| match fields.get(key)? {
        Value::Null if state::EVENT.has(key) => None,
        value => Some(value),
    })
}

/// The length of the event's payload as compact JSON, in UTF-16 units as Lime counts it.
pub(crate) fn payload_length(event: &Event) -> usize {
    let payload = Value::from(Composed::from(payload(event)));
    payload.to_string().encode_utf16().count()
}

fn detail(event: &Event) -> Option<Composed<'_>> {
    let detail = event.detail()?;
    match event.piece() {
        Some(piece) if event.details.detail.is_none() => Some(piece.into()),
        _ => Some(detail.into()),
    }
}

fn payload(event: &Event) -> ComposedObject<'_> {
    let mut payload = ComposedObject::default();
    if let Some(facts) = &event.details.payload {
        for (key, fact) in facts.iter() {
            match fact {
                Fact::AsSent(value) => payload.add(key, value.json()),
                Fact::Text(text) => payload.add(key, text.as_str()),
            }
        }
        return payload;
    }
    match &event.body {
        Body::Text(change) => add_text(&mut payload, event, change),
        Body::Call(change) => add_call(&mut payload, change),
        Body::TextTakenBack(_) => {
            payload.add_if_given("takenBackMessageId", event.scope.message.as_deref());
        }
        Body::CallTakenBack(id) => payload.add("takenBackToolCallId", id.as_str()),
        Body::Request(request) => {
            payload.add_if_given("actionKind", request.kind.as_deref());
            let controls = request.controls.iter().map(crate::text::Text::as_str);
            payload.add("controls", controls.collect::<Composed>());
        }
        Body::Answer(answer) => payload.add_if_given("decision", answer.decision.as_deref()),
        Body::Subagent(change) => add_subagent(&mut payload, &change.facts),
        Body::Artifact(attachment) | Body::Evidence(attachment) => {
            add_attachment(&mut payload, attachment);
        }
        Body::StatePatch(patch) => {
            payload.add("target", "projection");
            payload.add(
                "patch",
                patch.operations.iter().map(operation).collect::<Composed>(),
            );
        }
        Body::Custom(custom) => payload.add("value", custom.value.json()),
        _ => {}
    }
    payload
}

fn add_text<'e>(payload: &mut ComposedObject<'e>, event: &'e Event, change: &'e TextChange) {
    let key = match change.edit {
        Edit::Append => "delta",
        Edit::Replace | Edit::Clear => "text",
    };
    payload.add_if_given(key, change.piece.as_ref());
    payload.add_if_given("messageId", event.scope.message.as_deref());
    payload.add_if_given("role", event.scope.role.as_ref().map(Role::name));
}

/// Lime shows previews, which are strings.
fn add_call<'e>(payload: &mut ComposedObject<'e>, change: &'e CallChange) {
    let facts = &change.facts;
    payload.add_if_given("toolName", facts.name.as_deref());
    payload.add_if_given("delta", change.delta.as_ref());
    payload.add_if_given("input", facts.input.as_ref().map(Content::text));
    payload.add_if_given("output", facts.output.as_ref().map(Content::text));
    payload.add_if_given("error", facts.error.as_ref().map(Content::text));
}

fn add_subagent<'e>(payload: &mut ComposedObject<'e>, facts: &'e SubagentFacts) {
    payload.add_if_given("nickname", facts.name.as_deref());
    payload.add_if_given("prompt", facts.prompt.as_deref());
    payload.add_if_given("parentThreadId", facts.parent.as_deref());
    payload.add_if_given("summary", facts.summary.as_ref().map(Content::text));
}

fn add_attachment<'e>(payload: &mut ComposedObject<'e>, attachment: &'e Attachment) {
    payload.add_if_given("url", attachment.url.as_deref());
    payload.add_if_given("path", attachment.path.as_deref());
    payload.add_if_given("mimeType", attachment.media_type.as_deref());
}

fn operation(operation: &Operation) -> ComposedObject<'_> {
    let pointer = |path: &[String]| Composed::String(pointer_text(path).into());
    let mut object = ComposedObject::default();
    object.add("op", operation.name());
    object.add("path", pointer(&operation.path));
    object.add_if_given("from", operation.from().map(|from| pointer(from)));
    object.add_if_given("value", operation.value().map(|value| value.json()));
    object
}
