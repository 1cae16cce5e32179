//! The points of a stream as the file names them: `e3 e5..e9 (end)`.

use std::{cell::OnceCell, ops::RangeInclusive};

use indexmap::IndexSet;

use super::{Tested, stored};
use crate::{fixture::Point, model::Event};

const END: &str = "(end)";
const THROUGH: &str = "..";

/// Points in a row, by their numbers.
pub(super) type Points = RangeInclusive<usize>;

/// Each point is named after its event. Most runs never need the names.
pub(super) struct PointNames<'t, 'f> {
    tested: Tested<'t, 'f>,
    points: OnceCell<Vec<Point>>,
    names: OnceCell<IndexSet<String>>,
}

impl<'t, 'f> PointNames<'t, 'f> {
    pub(super) fn of(tested: Tested<'t, 'f>) -> Self {
        Self {
            tested,
            points: OnceCell::new(),
            names: OnceCell::new(),
        }
    }

    /// The event that a point follows. `None` at the end.
    pub(super) fn event_at(&self, number: usize) -> Option<&'f Event> {
        match *self.points().get(number)? {
            Point::End => None,
            point => self.tested.stream?.delivery.event_at(point),
        }
    }

    /// Rows that touch are written as one.
    pub(super) fn write(&self, mut rows: Vec<Points>) -> String {
        rows.sort_by_key(|row| *row.start());
        rows.dedup_by(|later, earlier| {
            let touches = *later.start() <= earlier.end() + 1;
            if touches {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            touches
        });
        let names = self.names();
        let write_row = |row: &Points| match (&names[*row.start()], &names[*row.end()]) {
            (first, last) if first == last => first.clone(),
            (first, last) => format!("{first}{THROUGH}{last}"),
        };
        rows.iter().map(write_row).collect::<Vec<_>>().join(" ")
    }

    /// A row whose first or last event the stream no longer has is left out.
    pub(super) fn read(&self, text: &str) -> Vec<Points> {
        let names = self.names();
        let read_row = |row: &str| {
            let (first, last) = row.split_once(THROUGH).unwrap_or((row, row));
            Some(names.get_index_of(first)?..=names.get_index_of(last)?)
        };
        text.split(' ').filter_map(read_row).collect()
    }

    fn points(&self) -> &[Point] {
        let stream = self.tested.stream;
        self.points
            .get_or_init(|| stream.iter().flat_map(|it| it.points()).collect())
    }

    /// An event that arrives again is `e3~2`.
    fn names(&self) -> &IndexSet<String> {
        self.names.get_or_init(|| {
            let mut counts = foldhash::HashMap::<String, usize>::default();
            let mut names = IndexSet::new();
            for number in 0..self.points().len() {
                let word = match self.event_at(number) {
                    Some(event) => word_for(&stored::hide_text(&event.id, self.tested.mask)),
                    None => END.into(),
                };
                let count = counts.entry(word.clone()).or_default();
                *count += 1;
                names.insert(if *count == 1 {
                    word
                } else {
                    format!("{word}~{count}")
                });
            }
            names
        })
    }
}

/// An id without the signs that mean something in a list of points.
fn word_for(id: &str) -> String {
    let word = stored::shorten_text(id).replace([' ', '~', '('], "_");
    if word.contains(THROUGH) || word.starts_with('.') || word.ends_with('.') {
        word.replace('.', "_")
    } else {
        word
    }
}
