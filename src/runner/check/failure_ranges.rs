//! Following a failure past the point at which it is reported, for a baseline.

use crate::finding::Flaw;

/// What a baseline needs to know of a failure that lasts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tracking {
    /// There is no baseline.
    Nothing,
    /// The later values, as the first version of the file has them.
    History,
    /// Each flaw, and the points that show it.
    Flaws,
}

/// A visit at the target. Points are counted from 0.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub point: usize,
    /// The point of the same check's visit before this one.
    pub previous: usize,
}

/// The flaws of one finding, each with an unbroken row of visits that showed it.
#[derive(Default)]
pub(super) struct FailureRanges {
    flaws: Vec<Flaw>,
    /// Where in `flaws` the latest range at each place is.
    latest: foldhash::HashMap<String, usize>,
}

impl Visit {
    /// For a check that is made at every point.
    pub(super) fn at(point: usize) -> Self {
        Self {
            point,
            previous: point.saturating_sub(1),
        }
    }
}

impl FailureRanges {
    pub(super) fn see(&mut self, flaws: &[Flaw], visit: Visit) {
        for flaw in flaws {
            if let Some(&index) = self.latest.get(&flaw.place)
                && let range = &mut self.flaws[index]
                && (&range.found, &range.wanted) == (&flaw.found, &flaw.wanted)
                && let Some(points) = &mut range.points
                && *points.end() >= visit.previous
            {
                *points = *points.start()..=visit.point;
                continue;
            }
            self.latest.insert(flaw.place.clone(), self.flaws.len());
            self.flaws.push(Flaw {
                points: Some(visit.point..=visit.point),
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
    fn a_range_ends_with_another_value_or_a_visit_that_does_not_show_it() {
        let mut failure_ranges = FailureRanges::default();
        for (previous, point, found) in [(0, 1, "a"), (1, 4, "a"), (4, 5, "b"), (6, 7, "b")] {
            failure_ranges.see(&[Flaw::new("x", found)], Visit { point, previous });
        }
        let points: Vec<_> = failure_ranges
            .flaws
            .into_iter()
            .map(|it| it.points)
            .collect();
        assert_eq!(points, [Some(1..=4), Some(5..=5), Some(7..=7)]);
    }
}
