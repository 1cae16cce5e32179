//! Turns an event into the starts, contents and ends that it stands for.

use std::borrow::Cow;

use super::wire::EventType;
use crate::json::{Json, Members};

/// The subagent that sends an event; `None` for the main agent.
pub(crate) type Agent<'a> = Option<Cow<'a, str>>;

/// A start, content or end: an event, or one of the events that a chunk stands for.
#[derive(Clone)]
pub(crate) struct Fragment<'a> {
    pub stream: StreamKind,
    pub phase: Phase,
    pub id: Cow<'a, str>,
    pub agent: Agent<'a>,
    /// The event that has its fields. For the end of a chunk, that is the first chunk.
    pub event: Json<'a>,
    pub delta: Option<Json<'a>>,
}

/// What is opened, continued and closed under an id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum StreamKind {
    Text,
    Call,
    Reasoning,
    ReasoningSpan,
    Step,
}

/// What a fragment does to its stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Start,
    Content,
    End,
}

impl StreamKind {
    /// What messages call it.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Text => "message",
            Self::Call => "tool call",
            Self::Reasoning => "reasoning message",
            Self::ReasoningSpan => "reasoning span",
            Self::Step => "step",
        }
    }

    fn id_key(self) -> &'static str {
        match self {
            Self::Call => "toolCallId",
            Self::Step => "stepName",
            Self::Text | Self::Reasoning | Self::ReasoningSpan => "messageId",
        }
    }
}

/// Expands the events of one response.
#[derive(Default)]
pub(crate) struct Chunks<'a> {
    /// The chunk that each agent has open, as the fragment that started it.
    open: indexmap::IndexMap<Agent<'a>, Fragment<'a>>,
    /// The retired events have no ids, so each start gets the next number.
    thinking_spans: usize,
    thinking_texts: usize,
}

impl<'a> Chunks<'a> {
    /// Adds the event's fragments. The error says why the client cannot expand a chunk.
    pub(crate) fn expand(
        &mut self,
        ty: EventType,
        event: &Members<'a>,
        fragments: &mut Vec<Fragment<'a>>,
    ) -> Result<(), String> {
        match ty {
            EventType::TextChunk => self.chunk(StreamKind::Text, event, fragments)?,
            EventType::CallChunk => self.chunk(StreamKind::Call, event, fragments)?,
            EventType::ReasoningTextChunk => self.chunk(StreamKind::Reasoning, event, fragments)?,
            // These close no chunk.
            EventType::Raw
            | EventType::ActivitySnapshot
            | EventType::ActivityDelta
            | EventType::ReasoningEncrypted
            | EventType::SubagentStarted => {}
            // These close every agent's.
            EventType::RunStarted
            | EventType::RunFinished
            | EventType::RunError
            | EventType::MessagesSnapshot => {
                fragments.extend(self.open.drain(..).map(|(_, start)| end_of(start)));
            }
            _ => {
                let agent = event.string("subagentRunId");
                if let Some(start) = self.open.swap_remove(&agent) {
                    fragments.push(end_of(start));
                }
                if let Some(fragment) = self.plain(ty, event, agent) {
                    fragments.push(fragment);
                }
            }
        }
        Ok(())
    }

    fn chunk(
        &mut self,
        stream: StreamKind,
        event: &Members<'a>,
        fragments: &mut Vec<Fragment<'a>>,
    ) -> Result<(), String> {
        let given_id = event.string(stream.id_key());
        let is_continued = |start: &&Fragment| {
            start.stream == stream && given_id.as_ref().is_none_or(|id| *id == start.id)
        };
        // A chunk that names no agent may go on with a subagent's, if that is the only one that it could mean.
        let agent = event.string("subagentRunId").or_else(|| {
            let mut candidates = self.open.values().filter(is_continued);
            match (candidates.next(), candidates.next()) {
                (Some(only), None) => only.agent.clone(),
                _ => None,
            }
        });
        let id = if let Some(start) = self.open.get(&agent).filter(is_continued) {
            check_agreement(start.event, event)?;
            start.id.clone()
        } else {
            let Some(id) = given_id else {
                return Err(format!(
                    "continues nothing, so it needs `{}`",
                    stream.id_key()
                ));
            };
            if stream == StreamKind::Call && event.get("toolCallName").is_none() {
                return Err("starts a call, so it needs `toolCallName`".into());
            }
            let start = Fragment {
                stream,
                phase: Phase::Start,
                id: id.clone(),
                agent: agent.clone(),
                event: event.object(),
                delta: None,
            };
            if let Some(earlier) = self.open.insert(agent.clone(), start.clone()) {
                fragments.push(end_of(earlier));
            }
            fragments.push(start);
            id
        };
        if let Some(delta) = event.get("delta") {
            fragments.push(Fragment {
                stream,
                phase: Phase::Content,
                id,
                agent,
                event: event.object(),
                delta: Some(delta),
            });
        }
        Ok(())
    }

    /// The fragment that an event is by itself, if it is one.
    fn plain(
        &mut self,
        ty: EventType,
        event: &Members<'a>,
        agent: Agent<'a>,
    ) -> Option<Fragment<'a>> {
        let (stream, phase) = stream_and_phase(ty)?;
        let id = if ty.is_retired() {
            let number = match stream {
                StreamKind::Reasoning => &mut self.thinking_texts,
                _ => &mut self.thinking_spans,
            };
            if phase == Phase::Start {
                *number += 1;
            }
            format!("thinking-{number}").into()
        } else {
            event.string(stream.id_key())?
        };
        Some(Fragment {
            stream,
            phase,
            id,
            agent,
            event: event.object(),
            delta: event.get("delta"),
        })
    }
}

fn stream_and_phase(ty: EventType) -> Option<(StreamKind, Phase)> {
    use EventType as T;
    use StreamKind::{Call, Reasoning, ReasoningSpan, Step, Text};

    Some(match ty {
        T::TextStart => (Text, Phase::Start),
        T::TextContent => (Text, Phase::Content),
        T::TextEnd => (Text, Phase::End),
        T::CallStart => (Call, Phase::Start),
        T::CallArgs => (Call, Phase::Content),
        T::CallEnd => (Call, Phase::End),
        T::ReasoningTextStart | T::ThinkingTextStart => (Reasoning, Phase::Start),
        T::ReasoningTextContent | T::ThinkingTextContent => (Reasoning, Phase::Content),
        T::ReasoningTextEnd | T::ThinkingTextEnd => (Reasoning, Phase::End),
        T::ReasoningStart | T::ThinkingStart => (ReasoningSpan, Phase::Start),
        T::ReasoningEnd | T::ThinkingEnd => (ReasoningSpan, Phase::End),
        T::StepStarted => (Step, Phase::Start),
        T::StepFinished => (Step, Phase::End),
        _ => return None,
    })
}

/// A later chunk may leave out what the first one said, but not contradict it.
fn check_agreement(first: Json, later: &Members) -> Result<(), String> {
    for key in ["role", "name", "toolCallName", "parentMessageId"] {
        let Some(given) = later.string(key) else {
            continue;
        };
        let original = match first.string(key) {
            None if key == "role" => Some("assistant".into()),
            original => original,
        };
        if original != Some(given) {
            return Err(format!(
                "gives another `{key}` than the chunk that it continues"
            ));
        }
    }
    Ok(())
}

fn end_of(start: Fragment) -> Fragment {
    Fragment {
        phase: Phase::End,
        ..start
    }
}
