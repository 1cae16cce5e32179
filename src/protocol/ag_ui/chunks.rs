//! Turns an event into the starts, contents and ends that it stands for.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::wire::EventType;
use crate::{
    json::{Members, RawJson},
    model::{Body, Piece},
    protocol::translator::Translator,
};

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
    pub event: RawJson<'a>,
    pub delta: Option<RawJson<'a>>,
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

impl Fragment<'_> {
    /// The text that it brings.
    pub(crate) fn piece(&self, out: &Translator) -> Piece {
        let piece = self
            .delta
            .and_then(|delta| Piece::read(out.record(), delta));
        piece.unwrap_or_else(|| "".into())
    }

    /// Nothing shows its text, but a secret may lie across it and the next.
    pub(crate) fn emit_unshown(&self, out: &mut Translator) {
        if self.phase == Phase::Content {
            let scope = out.scope_with(|scope| scope.message = Some(self.id.as_ref().into()));
            out.emit_in(scope, Body::OutputDelta(self.piece(out)));
        }
    }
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

/// Expands the events of a conversation.
#[derive(Default)]
pub(crate) struct Chunks<'a> {
    /// The chunk that each agent has open, as the fragment that started it.
    open: IndexMap<Agent<'a>, Fragment<'a>>,
    /// For each sort of chunk, the agent that has each id open.
    holders: foldhash::HashMap<StreamKind, IndexMap<Cow<'a, str>, Agent<'a>>>,
    /// The retired events have no ids, so each start gets the next number.
    thinking_spans: usize,
    thinking_texts: usize,
}

impl<'a> Chunks<'a> {
    /// No chunk goes on from an earlier response.
    pub(crate) fn begin_response(&mut self) {
        self.open.clear();
        self.holders.clear();
    }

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
                self.holders.clear();
            }
            _ => {
                let agent = event.string("subagentRunId");
                fragments.extend(self.close(&agent));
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
        let agent = self.agent_of(stream, given_id.as_deref(), event)?;
        let id = if let Some(start) = self.open.get(&agent).filter(is_continued) {
            check_agreement(start, event)?;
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
            fragments.extend(self.close(&agent));
            self.open.insert(agent.clone(), start.clone());
            let holders = self.holders.entry(stream).or_default();
            holders.insert(id.clone(), agent.clone());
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

    /// Whose chunk this is. It need not say so if that is clear from what is open.
    fn agent_of(
        &self,
        stream: StreamKind,
        id: Option<&str>,
        event: &Members<'a>,
    ) -> Result<Agent<'a>, String> {
        let named = event.string("subagentRunId");
        let Some(holders) = self.holders.get(&stream) else {
            return Ok(named);
        };
        if let Some(id) = id {
            return match holders.get(id) {
                Some(holder) if named.is_none() || named == *holder => Ok(holder.clone()),
                Some(_) => {
                    Err("gives another `subagentRunId` than the chunk that it continues".into())
                }
                None => Ok(named),
            };
        }
        let is_main_agents = self.open.get(&None).is_some_and(|it| it.stream == stream);
        if named.is_some() || is_main_agents {
            return Ok(named);
        }
        if holders.len() > 1 {
            return Err(format!(
                "could continue the {} of more than one subagent, so it needs `subagentRunId`",
                stream.noun()
            ));
        }
        Ok(holders.values().next().cloned().flatten())
    }

    /// The end of the chunk that this agent has open.
    fn close(&mut self, agent: &Agent<'a>) -> Option<Fragment<'a>> {
        let start = self.open.swap_remove(agent)?;
        self.holders.get_mut(&start.stream)?.swap_remove(&start.id);
        Some(end_of(start))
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
            let (stem, number) = match stream {
                StreamKind::Reasoning => ("thinking", &mut self.thinking_texts),
                _ => ("thinking-span", &mut self.thinking_spans),
            };
            if phase == Phase::Start {
                *number += 1;
            }
            format!("{stem}-{number}").into()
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
fn check_agreement(first: &Fragment, later: &Members) -> Result<(), String> {
    let keys: &[&str] = match first.stream {
        StreamKind::Text => &["role", "name"],
        StreamKind::Call => &["toolCallName", "parentMessageId"],
        _ => &[],
    };
    for &key in keys {
        let Some(given) = later.string(key) else {
            continue;
        };
        let original = match first.event.string(key) {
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
