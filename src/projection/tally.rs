//! Positions in a list whose entries each show any number of items, or none.

/// How many items each entry shows, as a Fenwick tree: a change and a search take logarithmic time.
#[derive(Default)]
pub(crate) struct Tally {
    /// The nth, counted from 1, is the sum of the `reach(n)` entries that end with the nth.
    sums: Vec<usize>,
    total: usize,
}

/// Where an item is.
#[derive(Debug, PartialEq)]
pub(crate) struct Place {
    pub entry: usize,
    /// Which of that entry's items it is.
    pub offset: usize,
}

impl Tally {
    /// Adds an entry that shows one item.
    pub(crate) fn push(&mut self) {
        let number = self.sums.len() + 1;
        let mut sum = 1;
        let mut earlier = number - 1;
        while earlier > number - reach(number) {
            sum += self.sums[earlier - 1];
            earlier -= reach(earlier);
        }
        self.sums.push(sum);
        self.total += 1;
    }

    /// An entry that showed `before` items now shows `after`.
    pub(crate) fn resize(&mut self, entry: usize, before: usize, after: usize) {
        let mut number = entry + 1;
        while let Some(sum) = self.sums.get_mut(number - 1) {
            *sum = *sum + after - before;
            number += reach(number);
        }
        self.total = self.total + after - before;
    }

    pub(crate) fn total(&self) -> usize {
        self.total
    }

    /// `position` is less than the total.
    pub(crate) fn find(&self, position: usize) -> Place {
        let mut place = Place {
            entry: 0,
            offset: position,
        };
        let mut stride = self.sums.len().next_power_of_two();
        while stride > 0 {
            if let Some(&sum) = self.sums.get(place.entry + stride - 1)
                && sum <= place.offset
            {
                place.entry += stride;
                place.offset -= sum;
            }
            stride /= 2;
        }
        place
    }
}

fn reach(number: usize) -> usize {
    1 << number.trailing_zeros()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_found_whatever_the_sizes() {
        let sizes = [0, 1, 3, 0, 0, 2, 1, 1, 0, 4, 1, 0];
        let mut tally = Tally::default();
        let mut places = Vec::new();
        for (entry, size) in sizes.into_iter().enumerate() {
            tally.push();
            tally.resize(entry, 1, size);
            places.extend((0..size).map(|offset| Place { entry, offset }));
            let found: Vec<_> = (0..tally.total()).map(|at| tally.find(at)).collect();
            assert_eq!(found, places);
        }
    }
}
