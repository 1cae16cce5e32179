use std::borrow::Cow;

use foldhash::HashMap;

use super::{
    runtime::TurnNumber,
    streamed_text::{Stream, TextKind},
    text,
};
use crate::{
    contract::{Event, Key, RefKind, state},
    finding::{Finding, Rule},
    json::Value,
};

#[derive(Default)]
pub(super) struct Messages<'a> {
    parts: Vec<Part<'a>>,
    /// For each part, how many messages there are up to its end: a proposed plan splits a part.
    ends: Vec<usize>,
    newest_streams: HashMap<StreamKey<'a>, usize>,
    /// The newest key looked up, which the next delta nearly always has too.
    last_stream: Option<(StreamKey<'a>, usize)>,
    texts_by_turn: HashMap<TurnNumber, Vec<usize>>,
}

enum Part<'a> {
    /// One event, with its type.
    Single(&'static str, &'a Event<'a>),
    Streamed(Box<Stream<'a>>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct StreamKey<'a> {
    kind: TextKind,
    role: Cow<'a, str>,
    turn: TurnNumber,
    message: Option<Cow<'a, str>>,
    /// Tells streams apart only when they have no message id.
    subagent: Option<&'a str>,
}

impl<'a> Messages<'a> {
    pub(super) fn apply(
        &mut self,
        event: &'a Event<'a>,
        turn: TurnNumber,
        findings: &mut Vec<Finding>,
    ) -> bool {
        if let Some(kind) = TextKind::of(event) {
            return self.stream(event, StreamKey::of(event, kind, turn), findings);
        }
        let has_failed_text = event.class == "model.failed" && self.fail_text(event, turn);
        if event.turn_ending().is_some() {
            let texts = self
                .texts_by_turn
                .remove(&turn)
                .filter(|_| event.class == "turn.completed");
            findings.extend(
                texts
                    .into_iter()
                    .flatten()
                    .filter_map(|index| self.unclosed(index, event)),
            );
        }
        let Some(kind) = single_kind(event) else {
            return has_failed_text;
        };
        self.push(Part::Single(kind, event));
        true
    }

    fn stream(
        &mut self,
        event: &'a Event<'a>,
        key: StreamKey<'a>,
        findings: &mut Vec<Finding>,
    ) -> bool {
        let index = match self.open_stream(&key) {
            Some(index) => index,
            None if !Stream::can_start_with(event) => return false,
            None => {
                let index = self.parts.len();
                if key.kind == TextKind::Text {
                    self.texts_by_turn.entry(key.turn).or_default().push(index);
                }
                self.push(Part::Streamed(Box::new(Stream::new(
                    event,
                    key.kind,
                    key.role.clone(),
                ))));
                self.newest_streams.insert(key.clone(), index);
                index
            }
        };
        self.last_stream = Some((key, index));
        if let Part::Streamed(stream) = &mut self.parts[index] {
            let before = stream.message_count();
            stream.apply(event, findings);
            let after = stream.message_count();
            if before != after {
                self.ends[index..]
                    .iter_mut()
                    .for_each(|end| *end = *end + after - before);
            }
        }
        true
    }

    fn open_stream(&self, key: &StreamKey<'a>) -> Option<usize> {
        let recent = self
            .last_stream
            .as_ref()
            .filter(|(last, _)| last == key)
            .map(|(_, index)| index);
        let index = *recent.or_else(|| self.newest_streams.get(key))?;
        let Part::Streamed(stream) = &self.parts[index] else {
            return None;
        };
        (stream.state == "streaming" || (stream.state == "final" && key.message.is_some()))
            .then_some(index)
    }

    /// Fails the text that the event names, or else the newest one that its agent is writing.
    fn fail_text(&mut self, event: &'a Event<'a>, turn: TurnNumber) -> bool {
        let key = StreamKey::of(event, TextKind::Text, turn);
        let newest = || {
            self.texts_by_turn
                .get(&turn)?
                .last()
                .copied()
                .filter(|_| key.message.is_none())
        };
        match self
            .open_stream(&key)
            .or_else(newest)
            .map(|index| &mut self.parts[index])
        {
            Some(Part::Streamed(stream)) if stream.state == "streaming" && stream.is_by(event) => {
                stream.fail(event)
            }
            _ => return false,
        }
        true
    }

    fn unclosed(&self, index: usize, ending: &Event) -> Option<Finding> {
        let Part::Streamed(stream) = &self.parts[index] else {
            return None;
        };
        (stream.state == "streaming").then(|| {
            Finding::warning(
                Rule::ModelUnclosedAtTurnEnd,
                "the turn completes while a text is still streaming",
            )
            .blame(ending, "the turn ends here")
            .at(stream.newest.span(), "the last piece of that text")
        })
    }

    fn push(&mut self, part: Part<'a>) {
        self.parts.push(part);
        self.ends.push(self.len() + 1);
    }

    fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub(super) fn value(&'a self) -> Value<'a> {
        Value::list(self.len(), move |position| {
            let index = self.ends.partition_point(|end| *end <= position);
            match &self.parts[index] {
                Part::Single(kind, event) => single(kind, event),
                Part::Streamed(stream) => {
                    stream.value(position + stream.message_count() - self.ends[index])
                }
            }
        })
    }
}

impl<'a> StreamKey<'a> {
    fn of(event: &Event<'a>, kind: TextKind, turn: TurnNumber) -> Self {
        let message = event.fact(&["messageId"]);
        let role = if event.class == "turn.submitted" {
            Some("user".into())
        } else {
            event.fact(&["role"])
        };
        let subagent = event.get(Key::SubagentId).filter(|_| message.is_none());
        Self {
            kind,
            role: role.unwrap_or("assistant".into()),
            turn,
            message,
            subagent,
        }
    }
}

fn single_kind(event: &Event) -> Option<&'static str> {
    Some(match (event.class, event.kind) {
        (_, "note") => "reasoning",
        ("tool.result" | "tool.failed", _) => "tool-preview",
        ("artifact.changed", _) | (_, "draft") => "artifact-card",
        ("evidence.changed", _) | (_, "evidence") => "evidence-citation",
        ("runtime.error" | "snapshot.updated", _) => "diagnostic-ref",
        _ if event.get(Key::Owner) == Some("diagnostics")
            || matches!(event.status, "failed" | "blocked") =>
        {
            "diagnostic-ref"
        }
        _ => return None,
    })
}

fn single<'a>(kind: &'static str, event: &'a Event<'a>) -> Value<'a> {
    let own_ref = move |kind: RefKind| {
        text(
            event
                .get(kind.own_key())
                .or_else(|| event.refs_of(kind).next()),
        )
    };
    state::PART.value(move |field| match (field, kind) {
        ("type", _) => text(kind),
        ("partId" | "sourceEventId", _) => text(event.id),
        ("text", _) => text(event.get(Key::Detail).unwrap_or(event.title)),
        ("state", "reasoning") => text(if event.status == "completed" {
            "final"
        } else {
            "streaming"
        }),
        ("state", "diagnostic-ref") => text(event.status),
        ("state", _) => text(if event.status == "failed" {
            "failed"
        } else {
            "available"
        }),
        ("toolCallId", "tool-preview") => text(event.get(Key::ToolCallId)),
        ("artifactId", "artifact-card") => own_ref(RefKind::Artifact),
        ("evidenceId", "evidence-citation") => own_ref(RefKind::Evidence),
        ("diagnosticId", "diagnostic-ref") => text(event.get(Key::TraceId).unwrap_or(event.id)),
        ("createdAt", _) => text(event.created_at),
        ("refs", _) => Some(event.refs().collect()),
        _ => None,
    })
}
