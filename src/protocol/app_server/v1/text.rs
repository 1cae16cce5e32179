//! What the user and the model say. The server sends the same text in up to four ways, and never
//! says that it is over.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{BOOKKEEPING, EventFact};
use crate::{
    json::{RawJson, SharedJson},
    model::{Body, Class, Facts, Piece, Scope, Status, TextKind},
    protocol::translator::{Translator, text_of},
    text::Text,
};

/// The bookkeeping, and the keys from which a projection would take a text.
const NOT_COPIED: [&str; 7] = [
    "session",
    "runtimeEvent",
    "text",
    "delta",
    "message",
    "content",
    "summary",
];

/// The ways in which a text is sent, the best last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TextSource {
    Items,
    Completions,
    Messages,
    Deltas,
}

/// The texts of each turn. The turn `None` holds the events that name none.
#[derive(Default)]
pub(crate) struct TurnTexts {
    sources: HashMap<Option<Text>, TextSource>,
    open: HashMap<Option<Text>, IndexSet<OpenText>>,
}

#[derive(PartialEq, Eq, Hash)]
struct OpenText {
    kind: TextKind,
    message: Option<Text>,
    subagent: Option<Text>,
}

impl TurnTexts {
    /// Finds the best source that each turn has.
    pub(crate) fn new<'e>(events: impl Iterator<Item = RawJson<'e>>) -> Self {
        let mut texts = Self::default();
        for event in events {
            let has_text = || event.get("payload").and_then(said).is_some();
            let source = match event.string("type").as_deref() {
                Some(kind) if is_delta(kind) => TextSource::Deltas,
                Some("message") if has_text() => TextSource::Messages,
                Some("message.completed") if has_text() => TextSource::Completions,
                _ => continue,
            };
            let turn = event.first_filled(&["turnId"]).map(Text::from);
            let best = texts.sources.entry(turn).or_insert(source);
            *best = source.max(*best);
        }
        texts
    }

    /// Makes the event, if the fact is about a text. Gives whether it was.
    pub(crate) fn take(&mut self, fact: &EventFact, out: &mut Translator) -> bool {
        let payload = fact.payload.json();
        let source = self
            .sources
            .get(&out.scope().turn)
            .copied()
            .unwrap_or(TextSource::Items);
        let is_said_item = || {
            payload
                .string("item.type")
                .is_some_and(|kind| kind == "agent_message")
        };
        match fact.kind.as_str() {
            "message.created" => prompt(&fact.payload, out),
            "message.completed" if source == TextSource::Completions => whole_text(fact, out),
            "message.completed" | "item.completed"
                if source == TextSource::Items && is_said_item() =>
            {
                whole_text(fact, out);
            }
            "message.completed" => self.end(TextKind::Speech, fact, out),
            "reasoning.final" => self.end(TextKind::Reasoning, fact, out),
            "message" if source == TextSource::Messages => {
                let Some(text) = said(payload) else {
                    return false;
                };
                let mut facts = Facts::new();
                facts.add_text("text", Some(&text));
                self.delta(TextKind::Speech, facts, fact, out);
            }
            "thinking.delta" | "reasoning.delta" => {
                self.delta(TextKind::Reasoning, delta_text(&fact.payload), fact, out);
            }
            kind if is_delta(kind) => {
                self.delta(TextKind::Speech, delta_text(&fact.payload), fact, out);
            }
            _ => return false,
        }
        true
    }

    /// Ends all that is streaming in the current turn.
    pub(crate) fn finish_all(&mut self, out: &mut Translator) {
        self.finish(|_| true, out);
    }

    /// `facts` has the text.
    fn delta(&mut self, kind: TextKind, mut facts: Facts, fact: &EventFact, out: &mut Translator) {
        let subagent = fact
            .payload
            .json()
            .first_filled(&["subagentId", "subagent_id"]);
        let text = OpenText {
            kind,
            message: message_id(fact),
            subagent: subagent.map(Text::from),
        };
        facts.add_text("messageId", text.message.as_deref());
        facts.add_members(&fact.payload, &NOT_COPIED);
        let mut details = out.details(match kind {
            TextKind::Reasoning => Class::ReasoningDelta,
            _ => Class::ModelDelta,
        });
        details.payload = Some(facts);
        let scope = Scope {
            subagent: text.subagent.clone(),
            ..out.scope().clone()
        };
        out.emit_described(scope, Status::Running, details);
        self.open
            .entry(out.scope().turn.clone())
            .or_default()
            .insert(text);
    }

    /// An event that only says that a message, or every message of its kind, is over.
    fn end(&mut self, kind: TextKind, fact: &EventFact, out: &mut Translator) {
        let message = message_id(fact);
        self.finish(
            |text| text.kind == kind && (message.is_none() || text.message == message),
            out,
        );
        let mut details = out.details(Class::RunStatus);
        details
            .payload
            .get_or_insert_default()
            .add_members(&fact.payload, &BOOKKEEPING);
        out.emit_described(out.scope().clone(), Status::Running, details);
    }

    fn finish(&mut self, is_over: impl Fn(&OpenText) -> bool, out: &mut Translator) {
        let Some(open) = self.open.get_mut(&out.scope().turn) else {
            return;
        };
        for text in open.extract_if(.., |text| is_over(text)) {
            let scope = out.scope_with(|scope| {
                scope.message = text.message;
                scope.subagent = text.subagent;
            });
            out.emit_in(scope, Body::text_end(text.kind, None))
                .set_title(Some("Finished"));
        }
    }
}

pub(crate) fn is_delta(kind: &str) -> bool {
    matches!(
        kind,
        "message.delta" | "message.delta_batch" | "message.batch"
    )
}

/// The JSON string, or the list of parts, that holds a delta's text.
pub(crate) fn delta_of(payload: RawJson) -> Option<RawJson> {
    plain_text_of(payload)
        .or_else(|| payload.get("message.content"))
        .or_else(|| payload.get("content"))
}

fn plain_text_of(payload: RawJson) -> Option<RawJson> {
    ["text", "delta", "message", "message.text", "message.delta"]
        .iter()
        .find_map(|key| payload.get(key).filter(|value| value.is_string()))
}

/// A string is kept as it was sent, since it may end in half of a character.
fn delta_text(payload: &SharedJson) -> Facts {
    let mut facts = Facts::new();
    match delta_of(payload.json()) {
        Some(text) if text.is_string() => facts.add_json("text", Some(payload.keep(text))),
        parts => facts.add_text("text", parts.map(text_of).as_deref()),
    }
    facts
}

fn prompt(payload: &SharedJson, out: &mut Translator) {
    let given = ["input", "content", "text"]
        .iter()
        .filter_map(|key| payload.json().get(key));
    let text = given.map(text_of).find(|text| !text.is_empty());
    let mut facts = Facts::new();
    facts.add_text("text", text.as_deref());
    facts.add_members(payload, &NOT_COPIED);
    let mut details = out.details(Class::TurnSubmitted);
    details.payload = Some(facts);
    out.emit_described(out.scope().clone(), Status::Completed, details);
}

fn whole_text(fact: &EventFact, out: &mut Translator) {
    let payload = fact.payload.json();
    let text = payload
        .get("item.text")
        .map(text_of)
        .or_else(|| said(payload));
    let id = message_id(fact).or_else(|| payload.first_filled(&["item.id"]).map(Text::from));
    let scope = out.scope_with(|scope| scope.message = id);
    out.emit_in(
        scope,
        Body::text_end(TextKind::Speech, text.as_deref().map(Piece::from)),
    );
}

/// Each `message` event has a `message.id` of its own, although they add up to one text.
fn message_id(fact: &EventFact) -> Option<Text> {
    let keys: &[&str] = match fact.kind.as_str() {
        "message" => &["messageId", "message_id", "itemId"],
        _ => &["messageId", "message_id", "itemId", "message.id"],
    };
    fact.payload.json().first_filled(keys).map(Text::from)
}

/// What the assistant says in a `message` event.
fn said(payload: RawJson) -> Option<String> {
    if payload
        .string("message.role")
        .is_some_and(|role| role != "assistant")
    {
        return None;
    }
    let is_text = |part: &RawJson| part.string("type").is_none_or(|kind| kind == "text");
    let text = match plain_text_of(payload) {
        Some(text) => text_of(text),
        None => payload
            .list("message.content")
            .filter(is_text)
            .map(text_of)
            .collect(),
    };
    (!text.is_empty()).then_some(text)
}
