//! Takes pieces out for as long as what is left still fails.

use std::hash::BuildHasher;

use super::groups::{Groups, Unit};
use crate::protocol::Selection;

/// Among more pieces than this, there are too many pairs to try.
const MOST_FOR_PAIRS: usize = 16;

/// Whether these pieces still fail. The error ends the search.
pub(crate) type Test<'t> = &'t mut dyn FnMut(&Selection) -> Result<bool, Stopped>;

/// The search was ended before it had the smallest stream.
pub(crate) struct Stopped;

/// A search that has come some way.
pub(super) struct Search<'s> {
    groups: &'s Groups,
    /// The smallest so far that fails.
    pub best: Selection,
    test: Test<'s>,
    /// The hashes of the selections that did not fail.
    tried: foldhash::HashSet<u64>,
}

impl<'s> Search<'s> {
    pub(super) fn new(groups: &'s Groups, start: Selection, test: Test<'s>) -> Self {
        Self {
            groups,
            best: start,
            test,
            tried: foldhash::HashSet::default(),
        }
    }

    /// Finds something to start from, if need be the whole conversation. Gives whether anything fails.
    /// `suspects` are the pieces that the failure points at.
    pub(super) fn begin(&mut self, suspects: &[usize]) -> Result<bool, Stopped> {
        for guess in self.groups.guesses(suspects) {
            if self.accept(guess)? {
                return Ok(true);
            }
        }
        (self.test)(&self.best)
    }

    /// Goes on until no piece can be taken out.
    pub(super) fn cut(&mut self) -> Result<(), Stopped> {
        self.take_out(Unit::Turn)?;
        self.take_out(Unit::Task)?;
        self.cut_pieces()
    }

    /// One piece may be needed only for the sake of another, so this goes on until none goes.
    pub(super) fn cut_pieces(&mut self) -> Result<(), Stopped> {
        loop {
            let before = self.best.pieces.len();
            self.take_out(Unit::Piece)?;
            self.take_out(Unit::Task)?;
            self.take_out_a_pair()?;
            if self.best.pieces.len() == before {
                return Ok(());
            }
        }
    }

    /// Makes it the best, if it still fails.
    pub(super) fn accept(&mut self, candidate: Selection) -> Result<bool, Stopped> {
        let hash = foldhash::quality::FixedState::default().hash_one(&candidate);
        if candidate.pieces.is_empty() || candidate == self.best || self.tried.contains(&hash) {
            return Ok(false);
        }
        let fails = (self.test)(&candidate)?;
        if fails {
            self.best = candidate;
        } else {
            self.tried.insert(hash);
        }
        Ok(fails)
    }

    /// Tries without each half, then without each quarter, and so on down to each unit.
    /// The later ones go first, since they are the ones that depend on others.
    fn take_out(&mut self, unit: Unit) -> Result<(), Stopped> {
        let mut size = usize::MAX;
        while size > 1 {
            let groups = self.groups.of(&self.best, unit);
            size = size.min(groups.len()).div_ceil(2).max(1);
            for chunk in groups.rchunks(size) {
                self.try_without(chunk.concat())?;
            }
        }
        Ok(())
    }

    /// A start and its end, or a request and its reply, can only go together.
    fn take_out_a_pair(&mut self) -> Result<(), Stopped> {
        let pieces = self.best.pieces.clone();
        if pieces.len() > MOST_FOR_PAIRS {
            return Ok(());
        }
        for (position, &first) in pieces.iter().enumerate() {
            for &second in &pieces[position + 1..] {
                if self.try_without(vec![first, second])? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn try_without(&mut self, mut pieces: Vec<usize>) -> Result<bool, Stopped> {
        pieces.sort_unstable();
        let is_kept = |piece: &usize| pieces.binary_search(piece).is_err();
        let mut candidate = self.best.clone();
        candidate.pieces.retain(is_kept);
        candidate.edits.retain(|piece, _| is_kept(piece));
        self.accept(candidate)
    }
}
