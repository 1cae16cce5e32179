use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{Span, range_within, span::FileId, splice::Pieces};

const MILESTONE_SPACING: usize = 1 << 11;

/// A file's decoded text, under the name that the user knows it by.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    id: FileId,
    origin: Origin,
    line_starts: OnceLock<Vec<usize>>,
    /// So that a column in a line of many megabytes is not counted from its start each time.
    milestones: OnceLock<Vec<OffsetCounts>>,
}

/// Where a text came from, which decides where its places are.
pub(super) enum Origin {
    File(Vec<Undecoded>),
    /// Every place in the text is this part of a file.
    Part(Span),
    /// A place in the text is where its pieces stand in that source.
    Spliced(Arc<Source>, Pieces),
    /// It was decoded from that source. Its places are its own, so that it can be shown decoded.
    Decoded(Arc<Source>, Encoding),
}

/// How a file holds a text that is shown decoded.
#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Base64,
    /// The source that it comes from has the same text, spliced from the misread one.
    Windows1252,
}

impl Encoding {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Base64 => "base64",
            Self::Windows1252 => "windows-1252",
        }
    }
}

/// Bytes of a file that are no whole character.
pub(crate) struct Undecoded {
    /// Where U+FFFD stands for them in the text.
    pub offset: usize,
    pub bytes: Vec<u8>,
}

/// How many characters and UTF-16 units come before an offset.
#[derive(Clone, Copy, Default)]
struct OffsetCounts {
    offset: usize,
    characters: usize,
    utf16_units: usize,
}

impl Source {
    pub(crate) fn new(name: impl Into<String>, text: String) -> Arc<Self> {
        Self::with_origin(name.into(), text, Origin::File(Vec::new()))
    }

    /// A file in which some U+FFFD stand for bytes that are no UTF-8.
    pub(crate) fn with_undecoded(name: &str, text: String, undecoded: Vec<Undecoded>) -> Arc<Self> {
        Self::with_origin(name.into(), text, Origin::File(undecoded))
    }

    /// Text that was put together from a part of a file. Every place in it is that part.
    pub(crate) fn standing_for(text: String, span: Span) -> Arc<Self> {
        Self::with_origin(String::new(), text, Origin::Part(span))
    }

    /// The text that `encoded` holds.
    pub(crate) fn decoded(text: String, encoded: Arc<Self>, encoding: Encoding) -> Arc<Self> {
        Self::with_origin(
            encoded.name.clone(),
            text,
            Origin::Decoded(encoded, encoding),
        )
    }

    pub(super) fn with_origin(name: String, text: String, origin: Origin) -> Arc<Self> {
        Arc::new(Self {
            name,
            text,
            id: FileId::fresh(),
            origin,
            line_starts: OnceLock::new(),
            milestones: OnceLock::new(),
        })
    }

    /// The span of these bytes of the text.
    #[inline]
    pub(crate) fn span(&self, range: Range<usize>) -> Span {
        match &self.origin {
            // The limit on a file's size keeps its offsets within 32 bits.
            Origin::File(_) | Origin::Decoded(..) => Span {
                file: self.id,
                start: range.start as u32,
                end: range.end as u32,
            },
            Origin::Part(span) => *span,
            Origin::Spliced(from, pieces) => {
                from.span_around(pieces.place_of(range, self.text.len()))
            }
        }
    }

    /// Where and how the file has these bytes, if the text was decoded.
    pub(crate) fn encoded_span(&self, range: Range<usize>) -> Option<(Span, Encoding)> {
        let Origin::Decoded(encoded, encoding) = &self.origin else {
            return None;
        };
        let range = match encoding {
            Encoding::Base64 => range.start * 4 / 3..(range.end * 4).div_ceil(3),
            Encoding::Windows1252 => range,
        };
        Some((encoded.span_around(range), *encoding))
    }

    /// The bytes of the file that the character at this offset stands for, if they could not be decoded.
    pub(crate) fn undecoded_at(&self, offset: usize) -> Option<&[u8]> {
        if !self
            .text
            .get(offset..)?
            .starts_with(char::REPLACEMENT_CHARACTER)
        {
            return None;
        }
        match &self.origin {
            Origin::File(undecoded) => {
                let index = undecoded.binary_search_by_key(&offset, |it| it.offset);
                Some(&undecoded[index.ok()?].bytes)
            }
            Origin::Spliced(from, pieces) => {
                from.undecoded_at(pieces.place_of(offset..offset, self.text.len()).start)
            }
            Origin::Part(_) | Origin::Decoded(..) => None,
        }
    }

    /// The span of the whole characters that hold these bytes.
    fn span_around(&self, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        self.span(start..self.text.ceil_char_boundary(range.end))
    }

    /// Where a slice of this text stands.
    pub(crate) fn span_of(&self, part: &str) -> Span {
        let range = range_within(&self.text, part);
        debug_assert!(range.is_some(), "{part:?} is no slice of {}", self.name);
        self.span(range.unwrap_or(0..0))
    }

    /// The bytes of a span, if it is in this file.
    pub(crate) fn range_of(&self, span: Span) -> Option<Range<usize>> {
        (span.file == self.id).then_some(span.start as usize..span.end as usize)
    }

    /// Line and column, both from 1. The column counts characters.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts().partition_point(|start| *start <= offset);
        let line_start = self.line_starts()[line - 1];
        (line, self.distance(line_start..offset).characters + 1)
    }

    /// From 0, as editors count.
    pub(crate) fn utf16_column(&self, offset: usize) -> usize {
        let (line, _) = self.position(offset);
        self.distance(self.line(line).start..offset).utf16_units
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn line(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| {
            self.line_starts()
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        let start = start_of(line - 1);
        let content = self.text[start..start_of(line)].trim_end_matches(['\r', '\n']);
        start..start + content.len()
    }

    /// The characters and units in a range.
    fn distance(&self, range: Range<usize>) -> OffsetCounts {
        if range.len() <= MILESTONE_SPACING {
            return OffsetCounts::default().after(&self.text[range]);
        }
        let milestones = self.milestones.get_or_init(|| {
            let mut last = OffsetCounts::default();
            let mut milestones = vec![last];
            while last.offset < self.text.len() {
                let next = self
                    .text
                    .ceil_char_boundary(last.offset + MILESTONE_SPACING);
                last = last.after(&self.text[last.offset..next]);
                milestones.push(last);
            }
            milestones
        });
        let [start, end] = [range.start, range.end].map(|offset| {
            let nearest = milestones[milestones.partition_point(|it| it.offset <= offset) - 1];
            nearest.after(&self.text[nearest.offset..offset])
        });
        OffsetCounts {
            offset: range.len(),
            characters: end.characters - start.characters,
            utf16_units: end.utf16_units - start.utf16_units,
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut starts = vec![0];
            for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
                if !bytes[at..].starts_with(b"\r\n") {
                    starts.push(at + 1);
                }
            }
            starts
        })
    }
}

impl OffsetCounts {
    fn after(self, text: &str) -> Self {
        Self {
            offset: self.offset + text.len(),
            characters: self.characters + text.chars().count(),
            utf16_units: self.utf16_units + text.encode_utf16().count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_belongs_to_one_file_even_if_another_has_the_same_text() {
        let [first, second] = ["a", "b"].map(|name| Source::new(name, "text".into()));
        let span = first.span_of(&first.text[1..3]);
        assert_eq!(first.range_of(span), Some(1..3));
        assert_eq!(second.range_of(span), None);
    }

    #[test]
    fn columns_are_right_far_into_a_long_line() {
        let source = Source::new("a", format!("é\n{}c", "🚆a".repeat(9000)));
        let offset = source.text.len() - 1;
        assert_eq!(source.position(offset), (2, 18_001));
        assert_eq!(source.utf16_column(offset), 27_000);
    }

    #[test]
    fn lines_end_in_any_way_and_columns_count_characters() {
        let source = Source::new("a", "a\r\nb\r🚆c\n".into());
        let offset = source.text.find('c').unwrap();
        assert_eq!(source.position(offset), (3, 2));
        assert_eq!(source.utf16_column(offset), 2);
        assert_eq!(&source.text[source.line(1)], "a");
    }
}
