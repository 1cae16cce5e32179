//! Which pieces of a conversation belong together.

use indexmap::IndexMap;

use crate::{protocol::Selection, text::Text};

/// What each piece is a part of, by its number.
pub(super) struct Groups(pub Vec<Container>);

/// What a piece is a part of.
#[derive(Clone, Default)]
pub(crate) struct Container {
    pub turn: Option<Text>,
    /// The id of its call, request, subagent or message.
    pub task: Option<Text>,
}

/// The pieces that are taken out together.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Turn,
    /// A call, a request to the user, a subagent or a message.
    Task,
    Piece,
}

impl Groups {
    /// The selection's pieces by the unit that they are in. Some pieces are in no task.
    pub(super) fn of(&self, selection: &Selection, unit: Unit) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<_, Vec<_>, foldhash::fast::RandomState>::default();
        for &piece in &selection.pieces {
            let Container { turn, task } = &self.0[piece];
            let key = match unit {
                Unit::Turn => (turn, &None),
                Unit::Task if task.is_some() => (turn, task),
                Unit::Task => continue,
                Unit::Piece => return selection.pieces.iter().map(|&it| vec![it]).collect(),
            };
            groups.entry(key).or_default().push(piece);
        }
        groups.into_values().collect()
    }

    /// What is likely to be enough for a failure that points at these pieces, the smallest first.
    pub(super) fn guesses(&self, suspects: &[usize]) -> Vec<Selection> {
        let Some(&last) = suspects.iter().max() else {
            return Vec::new();
        };
        let of_suspects = || suspects.iter().map(|&piece| &self.0[piece]);
        let is_in_turn = |piece: usize| {
            let turn = &self.0[piece].turn;
            of_suspects().any(|suspect| suspect.turn == *turn)
        };
        let is_in_task = |piece: usize| {
            let task = &self.0[piece].task;
            task.is_none() || of_suspects().any(|suspect| suspect.task == *task)
        };
        vec![
            self.select(|piece| suspects.contains(&piece)),
            self.select(|piece| is_in_turn(piece) && is_in_task(piece)),
            self.select(is_in_turn),
            self.select(|piece| piece <= last),
        ]
    }

    pub(super) fn select(&self, is_kept: impl Fn(usize) -> bool) -> Selection {
        Selection {
            pieces: (0..self.0.len()).filter(|&piece| is_kept(piece)).collect(),
            ..Selection::default()
        }
    }
}
