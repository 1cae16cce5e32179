//! The texts that come in pieces. A secret may lie across several of them.

use std::{
    borrow::Cow,
    ops::{Range, RangeInclusive},
};

use indexmap::IndexMap;

use crate::{
    json::RawJson,
    model::{Body, CallNumber, Edit, Event, MessageNumber, Placement, TurnNumber, WorkStep},
};

/// The events that bring the pieces of each text.
#[derive(Default)]
pub(crate) struct StreamedTexts<'c> {
    open: IndexMap<TextKey<'c>, Vec<&'c Event>, foldhash::fast::RandomState>,
    /// Pieces that a whole text has since replaced. They were sent all the same.
    replaced: Vec<(TextKey<'c>, Vec<&'c Event>)>,
}

/// What the pieces of one text have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TextKey<'c> {
    Message(MessageNumber),
    Arguments {
        turn: TurnNumber,
        call: Option<CallNumber>,
    },
    /// Deltas that no projection shows, such as a command's output.
    Output {
        turn: TurnNumber,
        family: &'c str,
        of: Option<&'c str>,
    },
    /// A batch repeats its text under `chunks`, in the pieces that the model sent.
    Chunks {
        turn: TurnNumber,
        of: Option<&'c str>,
    },
}

/// A text, with the event that brought each piece of it.
pub(crate) struct PiecedText<'c> {
    pub text: String,
    pub pieces: Vec<PieceStart<'c>>,
    pub kind: PiecedKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PiecedKind {
    Deltas,
    /// The arguments of a call are JSON, even if they do not parse.
    Arguments,
    /// They need not add up to the deltas of their events.
    Chunks,
}

/// Where in its text a piece starts.
pub(crate) struct PieceStart<'c> {
    pub offset: usize,
    pub event: &'c Event,
}

impl PiecedText<'_> {
    /// The positions of the pieces that hold these bytes of the text.
    pub(crate) fn pieces_over(&self, range: &Range<usize>) -> RangeInclusive<usize> {
        let first = self.pieces.partition_point(|it| it.offset <= range.start) - 1;
        let last = self.pieces.partition_point(|it| it.offset < range.end) - 1;
        first..=last
    }
}

impl<'c> StreamedTexts<'c> {
    pub(crate) fn add(&mut self, event: &'c Event, placement: Placement) {
        let Placement { turn, call, .. } = placement;
        let scope = &event.scope;
        let of = scope.filled_message().or(scope.subagent.as_deref());
        if event.facts().get("chunks").is_some() {
            self.open
                .entry(TextKey::Chunks { turn, of })
                .or_default()
                .push(event);
        }
        if piece_of(event).is_none_or(|piece| piece.is_empty()) {
            return;
        }
        let key = match (&event.body, placement.message) {
            (Body::Text(change), Some(message)) => {
                let key = TextKey::Message(message);
                if change.edit == Edit::Replace
                    && let Some(earlier) = self.open.get_mut(&key)
                {
                    self.replaced.push((key, std::mem::take(earlier)));
                }
                key
            }
            (Body::Work(change), _) => TextKey::Output {
                turn,
                family: "command",
                of: change.id.as_deref(),
            },
            _ if event.is_about_a_tool() && call.is_some() => TextKey::Arguments { turn, call },
            _ => {
                let family = event.class().name().split('.').next().unwrap_or_default();
                TextKey::Output { turn, family, of }
            }
        };
        self.open.entry(key).or_default().push(event);
    }

    /// Each text that came in more than one piece. They are joined one at a time.
    pub(crate) fn joined(&self) -> impl Iterator<Item = PiecedText<'c>> {
        let replaced = self.replaced.iter().map(|(key, events)| (key, events));
        replaced
            .chain(&self.open)
            .map(|(key, events)| join(*key, events))
            .filter(|text| text.pieces.len() > 1)
    }
}

fn piece_of(event: &Event) -> Option<Cow<'_, str>> {
    match &event.body {
        Body::Work(change) if change.step == WorkStep::Output => {
            let facts = event.facts();
            facts.get(facts.key_of_text(event.family())?)?.as_str()
        }
        _ => Some(event.piece()?.as_str().into()),
    }
}

fn join<'c>(key: TextKey, events: &[&'c Event]) -> PiecedText<'c> {
    let mut text = String::new();
    let mut pieces = Vec::with_capacity(events.len());
    for &event in events {
        let mut add = |piece: &str| {
            pieces.push(PieceStart {
                offset: text.len(),
                event,
            });
            text.push_str(piece);
        };
        if let TextKey::Chunks { .. } = key {
            let chunks = event.facts().json("chunks").unwrap_or(RawJson::EMPTY_LIST);
            for chunk in chunks.items().filter_map(RawJson::as_str) {
                add(&chunk);
            }
        } else if let Some(piece) = piece_of(event) {
            add(&piece);
        }
    }
    PiecedText {
        text,
        pieces,
        kind: match key {
            TextKey::Message(_) | TextKey::Output { .. } => PiecedKind::Deltas,
            TextKey::Arguments { .. } => PiecedKind::Arguments,
            TextKey::Chunks { .. } => PiecedKind::Chunks,
        },
    }
}
