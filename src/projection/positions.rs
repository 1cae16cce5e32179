//! The places of some events in their stream.

/// A growing list of positions. Most follow one another, as the deltas of a message do, so it keeps
/// only where each run of them starts.
#[derive(Default)]
pub(super) struct Positions {
    runs: Vec<Run>,
    len: usize,
}

struct Run {
    first: usize,
    /// How many positions the earlier runs have.
    before: usize,
}

impl Positions {
    pub(super) fn push(&mut self, position: usize) {
        let next_in_run = self
            .runs
            .last()
            .map(|run| run.first + (self.len - run.before));
        if next_in_run != Some(position) {
            self.runs.push(Run {
                first: position,
                before: self.len,
            });
        }
        self.len += 1;
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// `number` must be less than the length.
    pub(super) fn at(&self, number: usize) -> usize {
        let run = &self.runs[self.runs.partition_point(|run| run.before <= number) - 1];
        run.first + (number - run.before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_back_what_it_got_and_keeps_only_runs() {
        let given = [2, 3, 4, 7, 9, 10];
        let mut positions = Positions::default();
        for position in given {
            positions.push(position);
        }
        let found: Vec<_> = (0..positions.len())
            .map(|number| positions.at(number))
            .collect();
        assert_eq!(found, given);
        assert_eq!(positions.runs.len(), 3);
    }
}
