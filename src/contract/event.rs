use std::borrow::Cow;

use crate::{
    finding::Finding,
    json::{Json, Value},
    text::Span,
};

pub(crate) const EVENT_SCHEMA: &str = "lime-runtime-event/v0.1";

/// A runtime event. Its strings are slices of the input; `fields.rs` reads and checks it.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub json: Json<'a>,
    pub id: &'a str,
    pub sequence: i64,
    /// Empty if the event has none.
    pub class: &'a str,
    pub kind: &'a str,
    pub status: &'a str,
    pub title: &'a str,
    pub created_at: &'a str,
    pub(super) optional: &'a [(Key, &'a str)],
    /// A bit for each key in `optional`.
    pub(super) present: u32,
    pub(super) refs: &'a [(RefKind, &'a str)],
    pub(super) payload: &'a [(&'a str, Json<'a>)],
    /// What the user wrote, if the event was translated from another protocol.
    pub wire: Option<&'a Wire<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Wire<'a> {
    pub json: Json<'a>,
    pub span: Span,
    /// The protocol's own word for it, such as `TOOL_CALL_ARGS`.
    pub name: &'a str,
}

macro_rules! keys {
    ($($key:ident $name:literal)*) => {
        /// The optional string fields.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Key { $($key,)* }

        impl Key {
            pub(super) fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$key),)* _ => None }
            }
        }
    };
}

keys! {
    Owner "owner" Phase "phase" Detail "detail" Model "model" CompletedAt "completedAt"
    ThreadId "threadId" TurnId "turnId" TaskId "taskId" SubagentId "subagentId" RunId "runId" StepId "stepId"
    ToolCallId "toolCallId" ActionId "actionId" WorkerId "workerId" ChannelId "channelId" HandoffId "handoffId"
    ReviewId "reviewId" TraceId "traceId" SpanId "spanId" AttemptId "attemptId" ArtifactId "artifactId"
    EvidenceId "evidenceId"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RefKind {
    Other,
    Artifact,
    Evidence,
}

impl RefKind {
    /// The field that names one ref of this kind.
    pub(crate) fn own_key(self) -> Key {
        if self == Self::Evidence {
            Key::EvidenceId
        } else {
            Key::ArtifactId
        }
    }
}

impl<'a> Event<'a> {
    /// An optional field as it was sent.
    #[inline]
    pub(crate) fn field(&self, key: Key) -> Option<&'a str> {
        if self.present & (1 << key as u32) == 0 {
            return None;
        }
        self.optional
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, text)| *text)
    }

    /// An optional field, unless it is blank.
    #[inline]
    pub(crate) fn get(&self, key: Key) -> Option<&'a str> {
        self.field(key).filter(|text| !is_blank(text))
    }

    /// `refIds`, `artifactRefs` and `evidenceRefs`, joined.
    pub(crate) fn refs(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.refs.iter().map(|(_, id)| *id)
    }

    pub(crate) fn refs_of(&self, kind: RefKind) -> impl Iterator<Item = &'a str> + use<'a> {
        self.refs
            .iter()
            .filter(move |(of, id)| *of == kind && !is_blank(id))
            .map(|(_, id)| *id)
    }

    /// A member of the payload; `null` counts as absent.
    #[inline]
    pub(crate) fn payload(&self, key: &str) -> Option<Json<'a>> {
        self.payload
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| *value)
            .filter(|value| !value.is_null())
    }

    pub(crate) fn payload_members(&self) -> &'a [(&'a str, Json<'a>)] {
        self.payload
    }

    /// The first of these payload members that is a string and not blank.
    pub(crate) fn fact(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter()
            .find_map(|key| self.payload(key)?.as_str().filter(|text| !is_blank(text)))
    }

    /// The part of the class before its first dot.
    pub(crate) fn family(&self) -> &'a str {
        self.class
            .bytes()
            .position(|byte| byte == b'.')
            .map_or("", |dot| &self.class[..dot])
    }

    /// The JSON string that holds the text of a text, plan or reasoning event. Never the title.
    pub(crate) fn text_json(&self) -> Option<Json<'a>> {
        let keys = ["text", "delta", "message", "content", "summary"];
        let keys = &keys[..if self.family() == "reasoning" { 5 } else { 4 }];
        let in_payload = keys
            .iter()
            .find_map(|key| self.payload(key).filter(|value| value.is_string()));
        in_payload.or_else(|| {
            self.field(Key::Detail)
                .and_then(|_| self.json.member("detail"))
        })
    }

    /// How the turn ended, if this event ends one.
    pub(crate) fn turn_ending(&self) -> Option<&'a str> {
        self.class
            .strip_prefix("turn.")
            .filter(|how| matches!(*how, "completed" | "failed" | "canceled"))
    }

    /// Whether it ends the gaps before it.
    pub(crate) fn repairs(&self) -> bool {
        matches!(self.class, "snapshot.updated" | "stream.repaired")
    }

    pub(crate) fn closes_action(&self) -> bool {
        matches!(
            self.class,
            "action.resolved" | "action.cancelled" | "action.canceled" | "action.expired"
        )
    }

    /// The id that the events of one patch, command or test run share.
    pub(crate) fn coding_id(&self) -> Option<Cow<'a, str>> {
        let key = match self.family() {
            "patch" => "patchId",
            "command" => "commandId",
            "test" => "testRunId",
            _ => return None,
        };
        self.fact(&[key])
            .or(self.get(Key::ToolCallId).map(Cow::from))
    }

    /// What a message calls this event: the word that the user wrote.
    pub(crate) fn word(&self) -> String {
        match self.wire.map_or(self.class, |wire| wire.name) {
            "" => "the event".into(),
            word => format!("`{}`", crate::text::clip(word, 80)),
        }
    }

    pub(crate) fn span(&self) -> Span {
        self.wire.map_or(self.json.span(), |wire| wire.span)
    }

    /// Where the user wrote a part of this event, or failing that, the event.
    pub(crate) fn span_of(&self, part: Json) -> Span {
        self.span().narrow_to(part.span())
    }

    /// The event as specs see it: an optional field that is `null` is left out.
    pub(crate) fn value(&'a self) -> Value<'a> {
        let keys = std::iter::once(())
            .flat_map(|()| self.json.members().map(|(key, _)| key).collect::<Vec<_>>());
        Value::object(keys, |key| match key {
            "id" => Some(self.id.into()),
            _ => self
                .json
                .member(key)
                .filter(|value| !value.is_null() || !super::state::EVENT.has(key))
                .map(Value::from),
        })
    }
}

#[inline]
fn is_blank(text: &str) -> bool {
    !text.as_bytes().first().is_some_and(u8::is_ascii_graphic) && text.trim_start().is_empty()
}

impl Finding {
    /// Blames an event, and points at it.
    pub(crate) fn blame(self, event: &Event, text: impl Into<String>) -> Self {
        self.blame_part(event, event.json, text)
    }

    /// Blames an event, and points at a part of it.
    pub(crate) fn blame_part(mut self, event: &Event, part: Json, text: impl Into<String>) -> Self {
        self.event = (!event.id.is_empty()).then(|| event.id.into());
        self.at(event.span_of(part), text)
    }
}
