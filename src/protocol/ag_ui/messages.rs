//! Text and reasoning messages, whether they are streamed or come in a snapshot.

use std::{borrow::Cow, sync::Arc};

use super::chunks::{Fragment, Phase};
use crate::{
    finding::{Finding, Rule},
    model::{Body, JoinedText, Piece, Role, Scope, TextKind},
    protocol::translator::{Translator, filled},
    text::quote,
};

/// What a list of messages may do to those that are already known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Merge {
    /// A run's input repeats the history, and adds only what is new.
    AddNew,
    /// A snapshot also changes a known message where it stands.
    Update,
}

/// The messages of the conversation so far.
#[derive(Default)]
pub(crate) struct KnownMessages<'a> {
    by_id: foldhash::HashMap<(TextKind, Cow<'a, str>), KnownMessage>,
}

struct KnownMessage {
    /// It names the turn in which the message first stood, even if a later turn changes it.
    scope: Arc<Scope>,
    /// To tell what a snapshot adds.
    text: JoinedText,
    is_open: bool,
}

impl<'a> KnownMessages<'a> {
    pub(crate) fn stream(&mut self, kind: TextKind, fragment: &Fragment<'a>, out: &mut Translator) {
        let role = match (fragment.phase, kind) {
            (Phase::Start, TextKind::Speech) => Some(Role::named(
                fragment
                    .event
                    .string("role")
                    .as_deref()
                    .unwrap_or("assistant"),
            )),
            _ => None,
        };
        let message = self.get_or_add(kind, fragment.id.clone(), role, out);
        message.is_open = fragment.phase != Phase::End;
        let body = match fragment.phase {
            Phase::Start => Body::text_delta(kind, "".into()),
            Phase::Content => {
                let delta = fragment
                    .delta
                    .and_then(|delta| Piece::read(out.record(), delta));
                let delta = delta.unwrap_or_else(|| "".into());
                message.text.append(&delta);
                Body::text_delta(kind, delta)
            }
            Phase::End => Body::text_end(kind, None),
        };
        let scope = message.scope_now(fragment.agent.as_deref(), out);
        out.emit_in(scope, body);
    }

    /// A whole message, from a snapshot or from a run's input.
    pub(crate) fn merge(
        &mut self,
        id: Cow<'a, str>,
        role: &str,
        text: &str,
        merge: Merge,
        out: &mut Translator,
    ) {
        let (kind, role) = match role {
            "reasoning" => (TextKind::Reasoning, None),
            role => (TextKind::Speech, Some(Role::named(role))),
        };
        let message = self.get_or_add(kind, id, role, out);
        let known = message.text.as_str();
        if text.is_empty() || text == known || (merge == Merge::AddNew && !known.is_empty()) {
            return;
        }
        let body = match text.strip_prefix(known) {
            Some(more) if message.is_open => Body::text_delta(kind, more.into()),
            _ => Body::text_end(kind, Some(text.into())),
        };
        message.text.replace(text);
        let scope = message.scope_now(None, out);
        out.emit_in(scope, body);
    }

    /// A message keeps its first role.
    fn get_or_add(
        &mut self,
        kind: TextKind,
        id: Cow<'a, str>,
        role: Option<Role>,
        out: &mut Translator,
    ) -> &mut KnownMessage {
        let message = self
            .by_id
            .entry((kind, id))
            .or_insert_with_key(|(_, id)| KnownMessage {
                scope: out.scope_with(|scope| {
                    scope.message = Some(id.as_ref().into());
                    scope.role = Some(role.clone().unwrap_or(Role::Assistant));
                }),
                text: JoinedText::default(),
                is_open: false,
            });
        if let Some(role) = role
            && role != *message.scope.speaker()
        {
            let text = format!(
                "the message {} has the role `{}`, and {} gives it `{}`",
                quote(message.scope.message.as_deref().unwrap_or_default()),
                message.scope.speaker().name(),
                out.word(),
                role.name()
            );
            out.report(Finding::warning(Rule::AguiRoleChanged, text));
        }
        message
    }
}

impl KnownMessage {
    /// The scope of an event that this agent sends about the message in the current run.
    fn scope_now(&mut self, agent: Option<&str>, out: &Translator) -> Arc<Scope> {
        let current = out.scope();
        let is_same = self.scope.subagent.as_deref() == agent
            && self.scope.response == current.response
            && self.scope.thread == current.thread
            && self.scope.turn.is_some();
        if !is_same {
            self.scope = out.scope_with(|scope| {
                if self.scope.turn.is_some() {
                    scope.turn.clone_from(&self.scope.turn);
                }
                scope.message.clone_from(&self.scope.message);
                scope.role.clone_from(&self.scope.role);
                scope.subagent = agent.and_then(filled);
            });
        }
        self.scope.clone()
    }
}
