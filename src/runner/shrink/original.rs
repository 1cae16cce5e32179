//! The conversation that is cut.

use super::groups::{Container, Groups};
use crate::{
    finding::Rule,
    model::Event,
    protocol::{Cuttable, InputFormat, PieceKind},
    runner::check::stream::Loaded,
    secret::Harmless,
    text::Span,
};

/// A conversation, both as its events and as the pieces of its files.
pub(super) struct Original {
    pub cuttable: Cuttable,
    pub loaded: Loaded,
    pub format: Option<InputFormat>,
    pub harmless: Harmless,
    /// The rules of streams of which it has an error or a warning.
    pub broken_rules: foldhash::HashSet<Rule>,
    pub groups: Groups,
}

impl Original {
    pub(super) fn new(
        cuttable: Cuttable,
        loaded: Loaded,
        format: Option<InputFormat>,
        harmless: &Harmless,
    ) -> Self {
        let (_, findings) = loaded.validate(harmless);
        Self {
            broken_rules: findings.iter().map(|finding| finding.rule).collect(),
            groups: Groups(belongings(&cuttable, loaded.fixture.events())),
            cuttable,
            loaded,
            format,
            harmless: harmless.clone(),
        }
    }

    fn event(&self, id: &str) -> Option<&Event> {
        let mut events = self.loaded.fixture.events().iter();
        events.find(|event| event.id == id)
    }

    /// The piece that gave the event with this id.
    pub(super) fn piece_of(&self, id: &str) -> Option<usize> {
        self.cuttable.piece_at(self.event(id)?.span())
    }
}

/// A piece that names no turn is in that of the piece before it, and a request in that of its answer.
fn belongings(cuttable: &Cuttable, events: &[Event]) -> Vec<Container> {
    let mut belongings = Vec::new();
    let mut turn = None;
    for event in event_of_each_piece(cuttable, events) {
        let mut task = None;
        if let Some(Event { scope, .. }) = event {
            turn = scope.turn.clone().or(turn);
            let ids = [&scope.call, &scope.action, &scope.subagent, &scope.message];
            task = ids.into_iter().find_map(Clone::clone);
        }
        let turn = turn.clone();
        belongings.push(Container { turn, task });
    }
    for (number, piece) in cuttable.pieces.iter().enumerate() {
        if piece.kind == PieceKind::Request
            && let Some(answer) = belongings.get(number + 1)
        {
            let turn = answer.turn.clone();
            belongings[number].turn = turn;
        }
    }
    belongings
}

/// The word for each record that is an event.
pub(super) fn words_of(cuttable: &Cuttable, loaded: &Loaded) -> Vec<String> {
    let events = event_of_each_piece(cuttable, loaded.fixture.events());
    events.into_iter().flatten().map(Event::word).collect()
}

/// Of a record's several events, the last is the one that it stands for.
fn event_of_each_piece<'e>(cuttable: &Cuttable, events: &'e [Event]) -> Vec<Option<&'e Event>> {
    let mut by_place: Vec<_> = events.iter().rev().map(|it| (it.span(), it)).collect();
    by_place.sort_by_key(|(place, _)| *place);
    // An event may stand for only a part of its record, as in a transcript.
    let event_in = |record: Span| {
        let first = by_place.partition_point(|(place, _)| *place < record.start());
        let (place, event) = *by_place.get(first)?;
        record.contains(place).then_some(event)
    };
    let pieces = cuttable.pieces.iter();
    pieces
        .map(|piece| event_in(piece.json.as_ref()?.span()))
        .collect()
}
