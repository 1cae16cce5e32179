//! How much patches may still add to the state.

use std::collections::BTreeMap;

use crate::{json::PATCH_ROOM, projection::slots::Slot};

/// The bytes that patches are charged with.
#[derive(Default)]
pub(crate) struct PatchBudget {
    /// For the values that patches hold, by their slot. `None` is for what no event feeds.
    written: BTreeMap<Option<Slot>, usize>,
    copied: usize,
}

impl PatchBudget {
    pub(crate) fn room(&self) -> usize {
        PATCH_ROOM.saturating_sub(self.written.values().sum::<usize>() + self.copied)
    }

    /// A patch has added some bytes, and replaced or removed others.
    pub(crate) fn charge(&mut self, slot: Option<Slot>, added: usize, freed: usize) {
        let written = self.written.entry(slot).or_default();
        *written = (*written + added).saturating_sub(freed);
    }

    /// Copies are never given back, even refused ones, or a short stream could repeat a huge copy for ever.
    pub(crate) fn charge_copy(&mut self, bytes: usize) {
        self.copied += bytes;
    }

    /// The patches of this slot have been undone.
    pub(crate) fn release(&mut self, slot: Slot) {
        self.written.remove(&Some(slot));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_but_copies_can_be_given_back() {
        let mut budget = PatchBudget::default();
        budget.charge(Some(Slot::Graph), 100, 0);
        budget.charge(None, 30, 10);
        budget.charge_copy(3);
        assert_eq!(budget.room(), PATCH_ROOM - 123);
        budget.release(Slot::Graph);
        budget.charge(None, 0, 1000);
        assert_eq!(budget.room(), PATCH_ROOM - 3);
    }
}
