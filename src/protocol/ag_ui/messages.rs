//! The messages that the client holds, whether they were streamed or came whole.

use std::{borrow::Cow, sync::Arc};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{
    chunks::{Fragment, Phase, StreamKind},
    taken_back::TakenBack,
    whole::{Merge, MessageRole, WholeMessage},
};
use crate::{
    finding::{Finding, Rule},
    model::{Body, JoinedText, Role, Scope, Status, TextKind},
    protocol::translator::{Translator, filled},
    text::{Span, Text, is_blank, quote},
};

/// The messages of the conversation so far.
#[derive(Default)]
pub(super) struct KnownMessages<'a> {
    by_id: HashMap<Cow<'a, str>, KnownMessage>,
    /// Every snapshot speaks for these: all but reasoning and activities.
    ordinary: IndexSet<Cow<'a, str>>,
    reasoning: IndexSet<Cow<'a, str>>,
    added: usize,
    /// The number of the user's newest message.
    newest_prompt: usize,
    taken_back: TakenBack<'a>,
    /// The ids that were used twice, and have had their warning.
    reused: HashSet<Text>,
}

/// One message.
pub(super) struct KnownMessage {
    pub role: MessageRole,
    /// Messages are numbered as they come, which is the order that the client keeps.
    pub number: usize,
    /// The event that brought it.
    pub span: Span,
    /// The id of the call whose result it is.
    pub result_of: Option<Text>,
    text: Option<Box<ShownText>>,
}

/// A text that is a part of `messages`.
struct ShownText {
    kind: TextKind,
    /// It names the turn in which the message first stood, even if a later turn changes it.
    scope: Arc<Scope>,
    /// To tell what a snapshot adds.
    text: JoinedText,
    is_open: bool,
    was_streamed: bool,
}

impl<'a> KnownMessages<'a> {
    pub(super) fn get(&self, id: &str) -> Option<&KnownMessage> {
        self.by_id.get(id)
    }

    /// The ids of those that a snapshot with these messages removes unless it lists them, activities aside.
    pub(super) fn spoken_for(
        &self,
        snapshot: &[WholeMessage],
    ) -> impl Iterator<Item = &Cow<'a, str>> {
        let has_reasoning = snapshot.iter().any(|it| it.role == MessageRole::Reasoning);
        let reasoning = has_reasoning.then_some(&self.reasoning);
        self.ordinary.iter().chain(reasoning.into_iter().flatten())
    }

    /// A start, content or end of a text or reasoning message.
    pub(super) fn stream(&mut self, fragment: &Fragment<'a>, out: &mut Translator) {
        if fragment.phase == Phase::Start {
            self.check_start(fragment, out);
        }
        if let Some(message) = self.by_id.get_mut(&fragment.id) {
            message.stream(fragment, out);
        } else if !self.taken_back.swallows(fragment, out) {
            let message = self.add(fragment.id.clone(), role_of(fragment), out);
            message.stream(fragment, out);
        }
    }

    /// Gives a known message the text of a whole one.
    pub(super) fn merge_text(&mut self, whole: &WholeMessage, merge: Merge, out: &mut Translator) {
        let Some(message) = self.by_id.get_mut(&*whole.id) else {
            return;
        };
        let text = whole.text();
        let known = message.text();
        if text == known || (merge == Merge::AddNew && !known.is_empty()) {
            return;
        }
        let Some(shown) = message.shown(&whole.id, out) else {
            return;
        };
        let body = match text.strip_prefix(shown.text.as_str()) {
            _ if text.is_empty() => Body::text_emptied(shown.kind),
            Some(more) if shown.is_open => Body::text_delta(shown.kind, more.into()),
            _ => Body::text_end(shown.kind, Some(text.as_ref().into())),
        };
        shown.text.replace(&text);
        out.emit_in(shown.scope_now(None, out), body);
    }

    /// The message with this id. If it is new, it has this role and no text yet.
    pub(super) fn add(
        &mut self,
        id: Cow<'a, str>,
        role: MessageRole,
        out: &Translator,
    ) -> &mut KnownMessage {
        self.by_id.entry(id).or_insert_with_key(|id| {
            self.added += 1;
            if role == MessageRole::User {
                self.newest_prompt = self.added;
            }
            if role == MessageRole::Reasoning {
                self.reasoning.insert(id.clone());
            } else if role != MessageRole::Activity {
                self.ordinary.insert(id.clone());
            }
            KnownMessage {
                role,
                number: self.added,
                span: out.span(),
                result_of: None,
                text: None,
            }
        })
    }

    pub(super) fn take_back(&mut self, id: &str, out: &mut Translator) {
        let Some((id, message)) = self.by_id.remove_entry(id) else {
            return;
        };
        self.ordinary.swap_remove(&id);
        self.reasoning.swap_remove(&id);
        self.taken_back.add(id, out);
        if let Some(mut shown) = message.text {
            let scope = shown.scope_now(None, out);
            let is_of_earlier_turn = scope.turn != out.scope().turn;
            let event = out.emit_in(scope, Body::TextTakenBack(shown.kind));
            // That turn's node in `graph` must not start running again.
            if is_of_earlier_turn {
                event.set_status(Status::Completed);
            }
        }
    }

    /// Warns if the event gives a known message another role. Gives whether it does.
    pub(super) fn check_role(&mut self, id: &str, role: MessageRole, out: &mut Translator) -> bool {
        let Some(known) = self.by_id.get(id).filter(|known| known.role != role) else {
            return false;
        };
        let is_speech = |role| kind_of(role) == Some(TextKind::Speech);
        let rule = if is_speech(role) && is_speech(known.role) {
            Rule::AguiRoleChanged
        } else {
            Rule::AguiIdReused
        };
        let message = format!(
            "the message {} has the role `{}`, and {} gives it `{}`",
            quote(id),
            known.role.name(),
            out.word(),
            role.name()
        );
        self.report_reuse(id, Finding::warning(rule, message), out);
        true
    }

    /// Reports that an id is used for a second message, once for each id.
    pub(super) fn report_reuse(&mut self, id: &str, mut finding: Finding, out: &mut Translator) {
        if !self.reused.insert(id.into()) {
            return;
        }
        if finding.labels.is_empty()
            && let Some(first) = self.by_id.get(id)
        {
            finding = finding
                .at(out.span(), "used again")
                .at(first.span, "first used here");
        }
        out.report(finding);
    }

    /// A message may start again within its turn, as a chunked one does after any other event.
    fn check_start(&mut self, fragment: &Fragment<'a>, out: &mut Translator) {
        let id = &fragment.id;
        if self.check_role(id, role_of(fragment), out) {
            return;
        }
        if let Some(known) = self.by_id.get(id)
            && let Some(shown) = &known.text
            && !known.text().is_empty()
            && (shown.scope.turn != out.scope().turn || known.number < self.newest_prompt)
        {
            let message = format!(
                "{} uses the id {} of an earlier turn's message, so its text is added to that one",
                out.word(),
                quote(id)
            );
            self.report_reuse(id, Finding::warning(Rule::AguiIdReused, message), out);
        }
    }
}

impl KnownMessage {
    pub(super) fn text(&self) -> &str {
        self.text.as_ref().map_or("", |shown| shown.text.as_str())
    }

    /// Whether the user has watched someone say it.
    pub(super) fn is_streamed_speech(&self) -> bool {
        let shown = self.text.as_ref();
        shown.is_some_and(|it| it.was_streamed && it.kind == TextKind::Speech)
            && !is_blank(self.text())
    }

    /// A message keeps its first role, whatever sort of event adds to it.
    fn stream(&mut self, fragment: &Fragment, out: &mut Translator) {
        let Some(shown) = self.shown(&fragment.id, out) else {
            fragment.emit_unshown(out);
            return;
        };
        shown.is_open = fragment.phase != Phase::End;
        shown.was_streamed = true;
        let body = match fragment.phase {
            Phase::Start => Body::text_delta(shown.kind, "".into()),
            Phase::Content => {
                let delta = fragment.piece(out);
                shown.text.append(&delta);
                Body::text_delta(shown.kind, delta)
            }
            Phase::End => Body::text_end(shown.kind, None),
        };
        out.emit_in(shown.scope_now(fragment.agent.as_deref(), out), body);
    }

    /// Its text, which starts now if it has none. `None` for a result or an activity.
    fn shown(&mut self, id: &str, out: &Translator) -> Option<&mut ShownText> {
        let kind = kind_of(self.role)?;
        let shown = self.text.get_or_insert_with(|| {
            let scope = out.scope_with(|scope| {
                scope.message = Some(id.into());
                scope.role = Some(match kind {
                    TextKind::Speech => Role::named(self.role.name()),
                    _ => Role::Assistant,
                });
            });
            Box::new(ShownText {
                kind,
                scope,
                text: JoinedText::default(),
                is_open: false,
                was_streamed: false,
            })
        });
        Some(shown)
    }
}

impl ShownText {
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

fn role_of(fragment: &Fragment) -> MessageRole {
    if fragment.stream == StreamKind::Reasoning {
        return MessageRole::Reasoning;
    }
    let given = fragment.event.string("role");
    given
        .and_then(|name| MessageRole::named(&name))
        .unwrap_or(MessageRole::Assistant)
}

fn kind_of(role: MessageRole) -> Option<TextKind> {
    match role {
        MessageRole::Tool | MessageRole::Activity => None,
        MessageRole::Reasoning => Some(TextKind::Reasoning),
        _ => Some(TextKind::Speech),
    }
}
