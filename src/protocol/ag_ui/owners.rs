//! Which agent owns each message and call of a run. An event may leave its agent out, but may not
//! name another.

use std::borrow::Cow;

use super::{
    chunks::{Agent, Fragment, Phase, StreamKind},
    whole::{MessageRole, WholeMessage},
    wire::EventType,
};
use crate::{
    finding::{Finding, Rule},
    json::{Members, RawJson},
    protocol::translator::Translator,
    text::{Span, quote},
};

/// The owners of what this run has named.
#[derive(Default)]
pub(super) struct Owners<'a>(foldhash::HashMap<(Owned, Cow<'a, str>), Owner<'a>>);

/// What can have an owner. Each sort has ids of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owned {
    Message,
    Call,
    /// A span and a message with one id have one owner.
    Reasoning,
    Activity,
}

#[derive(Clone)]
struct Owner<'a> {
    agent: Agent<'a>,
    since: Span,
}

impl<'a> Owners<'a> {
    /// Gives the fault, if the fragment is by the wrong agent.
    pub(super) fn fragment(
        &mut self,
        fragment: &Fragment<'a>,
        out: &Translator,
    ) -> Option<Finding> {
        let sort = match fragment.stream {
            StreamKind::Text => Owned::Message,
            StreamKind::Call => Owned::Call,
            StreamKind::Reasoning | StreamKind::ReasoningSpan => Owned::Reasoning,
            StreamKind::Step => return None,
        };
        if fragment.phase != Phase::Start {
            let subagent = fragment.agent.as_deref()?;
            return self.check(sort, fragment.id.clone(), subagent, out);
        }
        let mut agent = fragment.agent.clone();
        // A call belongs to the message that carries it.
        let mut is_stated = agent.is_some();
        if sort == Owned::Call
            && let Some(parent) = fragment.event.string("parentMessageId")
            && let Some(owner) = self.0.get(&(Owned::Message, parent.clone()))
        {
            if is_stated && agent != owner.agent {
                return Some(owner.fault("parent message", &parent, agent.as_deref(), out));
            }
            agent.clone_from(&owner.agent);
            is_stated = true;
        }
        let owner = self.0.entry((sort, fragment.id.clone())).or_insert(Owner {
            agent: agent.clone(),
            since: out.span(),
        });
        (is_stated && agent != owner.agent)
            .then(|| owner.fault(fragment.stream.noun(), &fragment.id, agent.as_deref(), out))
    }

    /// Checks the owner of what an event says beside its fragments.
    pub(super) fn event(
        &mut self,
        ty: EventType,
        event: &Members<'a>,
        out: &Translator,
    ) -> Option<Finding> {
        let agent = || event.string("subagentRunId");
        match ty {
            EventType::RunStarted => {
                // Of two messages with one id, the first counts here, and the last in a snapshot.
                let messages: Vec<_> = WholeMessage::all_in(event.get("input")?).collect();
                for message in messages.iter().rev() {
                    self.give_message(message, out);
                }
            }
            EventType::MessagesSnapshot => {
                for message in WholeMessage::all_in(event.object()) {
                    self.give_message(&message, out);
                }
            }
            EventType::CallResult => {
                self.give(
                    Owned::Message,
                    event.string("messageId")?,
                    agent(),
                    out.span(),
                );
            }
            EventType::ActivitySnapshot => {
                let id = event.string("messageId")?;
                let replaces = event.get("replace").and_then(RawJson::as_bool) != Some(false);
                if replaces || !self.0.contains_key(&(Owned::Activity, id.clone())) {
                    self.give(Owned::Activity, id, agent(), out.span());
                }
            }
            EventType::ActivityDelta => {
                return self.check(Owned::Activity, event.string("messageId")?, &agent()?, out);
            }
            EventType::ReasoningEncrypted => {
                let id = event.string("entityId")?;
                let sort = match &*event.string("subtype")? {
                    "tool-call" => Owned::Call,
                    _ if self.0.contains_key(&(Owned::Message, id.clone())) => Owned::Message,
                    _ => Owned::Reasoning,
                };
                return self.check(sort, id, &agent()?, out);
            }
            _ => {}
        }
        None
    }

    fn give_message(&mut self, message: &WholeMessage<'a>, out: &Translator) {
        let sort = match message.role {
            MessageRole::Reasoning => Owned::Reasoning,
            MessageRole::Activity => Owned::Activity,
            _ => Owned::Message,
        };
        let agent = message.json.string("subagentRunId");
        let since = out.record().span_of(message.json);
        for call in message.calls() {
            self.give(Owned::Call, call.id, agent.clone(), since);
        }
        self.give(sort, message.id.clone(), agent, since);
    }

    fn give(&mut self, sort: Owned, id: Cow<'a, str>, agent: Agent<'a>, since: Span) {
        self.0.insert((sort, id), Owner { agent, since });
    }

    fn check(
        &self,
        sort: Owned,
        id: Cow<'a, str>,
        subagent: &str,
        out: &Translator,
    ) -> Option<Finding> {
        let key = (sort, id);
        let owner = self.0.get(&key)?;
        let noun = match sort {
            Owned::Message => "message",
            Owned::Call => "tool call",
            Owned::Reasoning => "reasoning",
            Owned::Activity => "activity",
        };
        (owner.agent.as_deref() != Some(subagent))
            .then(|| owner.fault(noun, &key.1, Some(subagent), out))
    }
}

impl Owner<'_> {
    fn fault(&self, noun: &str, id: &str, sender: Option<&str>, out: &Translator) -> Finding {
        let message = format!(
            "{} is from {}, but its {noun} {} belongs to {}",
            out.word(),
            agent_name(sender),
            quote(id),
            agent_name(self.agent.as_deref())
        );
        Finding::error(Rule::AguiWrongSubagent, message)
            .at(out.span(), "here")
            .at(self.since, "it got its owner here")
    }
}

fn agent_name(agent: Option<&str>) -> String {
    match agent {
        Some(id) => format!("the subagent {}", quote(id)),
        None => "the main agent".into(),
    }
}
