//! The items that are words: prompts, replies, plans and reasoning.

use foldhash::{HashMap, HashSet};

use super::items::ItemKey;
use crate::{
    json::{RawJson, SharedJson},
    model::{Body, Class, Facts, Piece, Scope, Status, TextKind},
    protocol::translator::{Translator, text_of},
};

/// What must be remembered of the texts so far.
#[derive(Default)]
pub(super) struct Texts {
    /// The server sends a user's message both as started and as completed.
    shown_prompts: HashSet<ItemKey>,
    /// How much of each reasoning item has been streamed, white space aside.
    streamed_reasoning: HashMap<ItemKey, usize>,
}

impl Texts {
    pub(super) fn delta(
        &mut self,
        id: &str,
        kind: TextKind,
        piece: Piece,
        scope: Scope,
        out: &mut Translator,
    ) {
        if scope.subagent.is_some() {
            // It makes no message, but is still searched for secrets as one text.
            say(id, Body::OutputDelta(piece), scope, out);
            return;
        }
        if kind == TextKind::Reasoning {
            let streamed = self.streamed_reasoning.entry(ItemKey::new(id, &scope));
            *streamed.or_default() += visible_length(piece.as_str());
        }
        say(id, Body::text_delta(kind, piece), scope, out);
    }

    /// A new part of a reasoning item's summary is a new paragraph.
    pub(super) fn add_part(&self, id: &str, scope: Scope, out: &mut Translator) {
        if self
            .streamed_reasoning
            .contains_key(&ItemKey::new(id, &scope))
        {
            let gap = Body::text_delta(TextKind::Reasoning, "\n\n".into());
            say(id, gap, scope, out);
        }
    }

    /// Gives whether the prompt is new.
    pub(super) fn prompt(
        &mut self,
        id: &str,
        item: RawJson,
        scope: &Scope,
        out: &mut Translator,
    ) -> bool {
        if !self.shown_prompts.insert(ItemKey::new(id, scope)) {
            return false;
        }
        let text = item.get("content").map(text_of);
        if scope.subagent.is_some() {
            tell_of_subagent("prompt", text.as_deref(), scope.clone(), out);
            return true;
        }
        let mut facts = Facts::new();
        facts.add_text("messageId", Some(id));
        facts.add_text("text", text.as_deref());
        let mut details = out.details(Class::TurnSubmitted);
        details.payload = Some(facts);
        out.emit_described(scope.clone(), Status::Completed, details);
        true
    }

    pub(super) fn end(
        &mut self,
        id: &str,
        kind: TextKind,
        item: &SharedJson,
        scope: Scope,
        out: &mut Translator,
    ) {
        let json = item.json();
        if scope.subagent.is_some() {
            let answer = match kind {
                TextKind::Speech => json.string("text"),
                _ => None,
            };
            tell_of_subagent("summary", answer.as_deref(), scope, out);
            return;
        }
        let whole = match kind {
            TextKind::Reasoning => self.whole_reasoning(&ItemKey::new(id, &scope), json),
            _ => json.get("text").and_then(|text| Piece::read(item, text)),
        };
        say(id, Body::text_end(kind, whole), scope, out);
    }

    /// Lime leaves the streamed content out of the completed item, which then replaces nothing.
    fn whole_reasoning(&self, key: &ItemKey, item: RawJson) -> Option<Piece> {
        let parts: Vec<_> = item
            .list("summary")
            .chain(item.list("content"))
            .map(text_of)
            .collect();
        let text = parts.join("\n\n");
        let streamed = self.streamed_reasoning.get(key).copied().unwrap_or(0);
        (visible_length(&text) >= streamed).then(|| text.as_str().into())
    }
}

/// Adds an event about the message that is the item with this id.
fn say(item: &str, body: Body, mut scope: Scope, out: &mut Translator) {
    scope.message = Some(item.into());
    out.emit_in(scope.into(), body);
}

/// A subagent's words are no part of the conversation. They show as its prompt or its summary.
fn tell_of_subagent(key: &str, text: Option<&str>, scope: Scope, out: &mut Translator) {
    let mut facts = Facts::new();
    facts.add_text(key, text);
    let mut details = out.details(Class::RunStatus);
    details.payload = Some(facts);
    out.emit_described(scope, Status::Running, details);
}

fn visible_length(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}
