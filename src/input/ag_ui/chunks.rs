//! Turns an event into the starts, contents and ends that it stands for.

use std::borrow::Cow;

use super::{Kind, Phase, Piece, schema::Schema};
use crate::{input::translate::Translator, json::Json};

/// The chunk that each agent has open, as the piece that started it.
#[derive(Default)]
pub(super) struct Chunks<'a> {
    open: indexmap::IndexMap<Option<Cow<'a, str>>, Piece<'a>>,
    /// The retired events have no ids, so each start gets the next number.
    thoughts: [usize; 2],
}

impl<'a> Chunks<'a> {
    /// `None` for a chunk that the client cannot expand.
    pub(super) fn expand(
        &mut self,
        name: &str,
        json: Json<'a>,
        schema: &mut Schema,
        out: &mut Translator,
    ) -> Option<Vec<Piece<'a>>> {
        let agent = json.string("subagentRunId");
        let kind = match name {
            "TEXT_MESSAGE_CHUNK" => Kind::Text,
            "TOOL_CALL_CHUNK" => Kind::Call,
            "REASONING_MESSAGE_CHUNK" => Kind::Reasoning,
            "RAW"
            | "ACTIVITY_SNAPSHOT"
            | "ACTIVITY_DELTA"
            | "REASONING_ENCRYPTED_VALUE"
            | "SUBAGENT_STARTED" => {
                return Some(Vec::new());
            }
            "RUN_STARTED" | "RUN_FINISHED" | "RUN_ERROR" | "MESSAGES_SNAPSHOT" => {
                return Some(self.open.drain(..).map(|(_, start)| end(start)).collect());
            }
            _ => {
                return Some(
                    self.open
                        .swap_remove(&agent)
                        .map(end)
                        .into_iter()
                        .chain(self.plain(name, json, agent))
                        .collect(),
                );
            }
        };
        self.chunk(kind, json, agent)
            .map_err(|problem| {
                schema
                    .events
                    .refuse(format!("{} {problem}", out.word()), json, out)
            })
            .ok()
    }

    fn chunk(
        &mut self,
        kind: Kind,
        json: Json<'a>,
        agent: Option<Cow<'a, str>>,
    ) -> Result<Vec<Piece<'a>>, String> {
        let given = json.string(id_key(kind));
        let continues =
            |start: &Piece| start.kind == kind && given.as_ref().is_none_or(|id| *id == start.id);
        // A chunk that names no agent may go on with a subagent's, if that is the only one that it could mean.
        let mut candidates = self.open.values().filter(|start| continues(start));
        let only = candidates
            .next()
            .filter(|_| candidates.next().is_none())
            .map(|start| start.agent.clone());
        let agent = agent.or(only.flatten());

        let mut pieces = Vec::new();
        let id = match self.open.get(&agent).filter(|start| continues(start)) {
            Some(start) => {
                let first = |key: &str| {
                    start
                        .json
                        .string(key)
                        .or((key == "role").then_some("assistant".into()))
                };
                let contradicts = |key: &&str| {
                    json.string(key)
                        .is_some_and(|value| first(key) != Some(value))
                };
                if let Some(key) = ["role", "name", "toolCallName", "parentMessageId"]
                    .into_iter()
                    .find(contradicts)
                {
                    return Err(format!(
                        "gives another `{key}` than the chunk that it continues"
                    ));
                }
                start.id.clone()
            }
            None => {
                let id = given
                    .ok_or_else(|| format!("continues nothing, so it needs `{}`", id_key(kind)))?;
                if kind == Kind::Call && json.get("toolCallName").is_none() {
                    return Err("starts a call, so it needs `toolCallName`".into());
                }
                let start = || Piece {
                    kind,
                    phase: Phase::Start,
                    id: id.clone(),
                    agent: agent.clone(),
                    json,
                };
                pieces.extend(
                    self.open
                        .insert(agent.clone(), start())
                        .map(end)
                        .into_iter()
                        .chain([start()]),
                );
                id
            }
        };
        pieces.extend(json.get("delta").map(|_| Piece {
            kind,
            phase: Phase::Content,
            id,
            agent,
            json,
        }));
        Ok(pieces)
    }

    fn plain(
        &mut self,
        name: &str,
        json: Json<'a>,
        agent: Option<Cow<'a, str>>,
    ) -> Option<Piece<'a>> {
        let (subject, verb) = name.rsplit_once('_')?;
        let kind = match subject {
            "TEXT_MESSAGE" => Kind::Text,
            "TOOL_CALL" => Kind::Call,
            "REASONING_MESSAGE" | "THINKING_TEXT_MESSAGE" => Kind::Reasoning,
            "REASONING" | "THINKING" => Kind::ReasoningSpan,
            "STEP" => Kind::Step,
            _ => return None,
        };
        let phase = match verb {
            "START" | "STARTED" => Phase::Start,
            "CONTENT" | "ARGS" => Phase::Content,
            "END" | "FINISHED" => Phase::End,
            _ => return None,
        };
        let id = if subject.starts_with("THINKING") {
            let number = &mut self.thoughts[usize::from(kind == Kind::Reasoning)];
            *number += usize::from(phase == Phase::Start);
            format!("thinking-{number}").into()
        } else {
            json.string(id_key(kind))?
        };
        Some(Piece {
            kind,
            phase,
            id,
            agent,
            json,
        })
    }
}

fn end(start: Piece) -> Piece {
    Piece {
        phase: Phase::End,
        ..start
    }
}

fn id_key(kind: Kind) -> &'static str {
    match kind {
        Kind::Call => "toolCallId",
        Kind::Step => "stepName",
        _ => "messageId",
    }
}
