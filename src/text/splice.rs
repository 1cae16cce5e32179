//! Text that is put together from pieces of another, and knows where each piece came from.

use std::{ops::Range, sync::Arc};

use super::{Source, range_within, source::Origin};

/// Builds such a text, piece by piece.
pub(crate) struct Splice<'s> {
    from: &'s Arc<Source>,
    text: String,
    pieces: Vec<CopiedRun>,
    /// Where the last piece ends in `from`, if it is a plain copy so far.
    copied_to: Option<usize>,
}

/// The pieces of a finished text, in order.
pub(super) struct Pieces(Vec<CopiedRun>);

/// A copied run, which may end in something that was replaced.
struct CopiedRun {
    /// Where it starts in the new text.
    at: u32,
    place: Range<u32>,
}

impl<'s> Splice<'s> {
    pub(crate) fn of(from: &'s Arc<Source>) -> Self {
        Self {
            from,
            text: String::new(),
            pieces: Vec::new(),
            copied_to: None,
        }
    }

    /// Adds a slice of the source.
    pub(crate) fn copy(&mut self, part: &str) {
        if !part.is_empty() {
            self.copied_to = Some(self.add(part, part));
        }
    }

    /// Adds text in place of a slice of the source, such as a character for its escape.
    pub(crate) fn replace(&mut self, part: &str, text: &str) {
        self.add(part, text);
        self.copied_to = None;
    }

    pub(crate) fn finish(self) -> Arc<Source> {
        let origin = Origin::Spliced(self.from.clone(), Pieces(self.pieces));
        Source::with_origin(self.from.name.clone(), self.text, origin)
    }

    /// Gives the end of `part` in the source.
    fn add(&mut self, part: &str, text: &str) -> usize {
        let range = range_within(&self.from.text, part).expect("a piece is cut from its source");
        match self.pieces.last_mut() {
            Some(last) if self.copied_to == Some(range.start) => last.place.end = range.end as u32,
            _ => self.pieces.push(CopiedRun {
                at: self.text.len() as u32,
                place: range.start as u32..range.end as u32,
            }),
        }
        self.text += text;
        range.end
    }
}

impl Pieces {
    /// Where these bytes of the new text, which is `length` long, came from.
    pub(super) fn place_of(&self, range: Range<usize>, length: usize) -> Range<usize> {
        let [start, end, length] = [range.start, range.end, length].map(|offset| offset as u32);
        let place = |offset: u32, pieces_before: usize| {
            let Some(piece) = self.0.get(pieces_before.saturating_sub(1)) else {
                return 0;
            };
            if offset == self.0.get(pieces_before).map_or(length, |next| next.at) {
                return piece.place.end as usize;
            }
            piece.place.end.min(piece.place.start + offset - piece.at) as usize
        };
        // At a seam, a start belongs to the later piece and an end to the earlier one.
        let first = place(start, self.0.partition_point(|piece| piece.at <= start));
        if start == end {
            return first..first;
        }
        first..place(end, self.0.partition_point(|piece| piece.at < end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_leaves_out_the_gaps_at_its_ends_and_takes_in_whole_escapes() {
        let file = Source::new("a", "1 ab&amp;c 2 de".into());
        let mut splice = Splice::of(&file);
        splice.copy(&file.text[2..4]);
        splice.replace(&file.text[4..9], "&");
        splice.copy(&file.text[9..10]);
        splice.copy(&file.text[13..]);
        let spliced = splice.finish();
        assert_eq!(spliced.text, "ab&cde");
        let place = |range| &file.text[file.range_of(spliced.span(range)).unwrap()];
        assert_eq!(place(1..3), "b&amp;");
        assert_eq!(place(2..4), "&amp;c");
        assert_eq!(place(3..5), "c 2 d");
        assert_eq!(place(4..6), "de");
        assert_eq!(place(6..6), "");
    }
}
