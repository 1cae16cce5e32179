//! Following a failure past the point at which it is reported, for a baseline.

use crate::finding::Flaw;

/// What a baseline needs to know of a failure that lasts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Following {
    /// There is no baseline.
    Nothing,
    /// The later values, as the first version of the file has them.
    History,
    /// Each flaw, and the points that show it.
    Flaws,
}

/// A look at the target. Points are counted from 0.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub point: usize,
    /// The point of the same check's look before this one.
    pub previous: usize,
}

/// The flaws of one finding, each with an unbroken row of looks that showed it.
#[derive(Default)]
pub(super) struct Spells {
    flaws: Vec<Flaw>,
    /// Where in `flaws` the latest spell at each place is.
    latest: foldhash::HashMap<String, usize>,
}

impl Look {
    /// For a check that is made at every point.
    pub(super) fn at(point: usize) -> Self {
        Self {
            point,
            previous: point.saturating_sub(1),
        }
    }
}

impl Spells {
    pub(super) fn see(&mut self, flaws: &[Flaw], look: Look) {
        for flaw in flaws {
            if let Some(&index) = self.latest.get(&flaw.place)
                && let spell = &mut self.flaws[index]
                && (&spell.found, &spell.wanted) == (&flaw.found, &flaw.wanted)
                && let Some(points) = &mut spell.points
                && *points.end() >= look.previous
            {
                *points = *points.start()..=look.point;
                continue;
            }
            self.latest.insert(flaw.place.clone(), self.flaws.len());
            self.flaws.push(Flaw {
                points: Some(look.point..=look.point),
                ..flaw.clone()
            });
        }
    }

    /// In the order in which they began.
    pub(super) fn into_flaws(self) -> Vec<Flaw> {
        self.flaws
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spell_ends_with_another_value_or_a_look_that_does_not_show_it() {
        let mut spells = Spells::default();
        for (previous, point, found) in [(0, 1, "a"), (1, 4, "a"), (4, 5, "b"), (6, 7, "b")] {
            spells.see(&[Flaw::new("x", found)], Look { point, previous });
        }
        let points: Vec<_> = spells.flaws.into_iter().map(|it| it.points).collect();
        assert_eq!(points, [Some(1..=4), Some(5..=5), Some(7..=7)]);
    }
}
