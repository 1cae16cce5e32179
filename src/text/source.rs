use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{Span, range_within, span::FileId};

/// A file's decoded text, under the name that the user knows it by.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    id: FileId,
    /// Set if this is no file, but text that was put together from a part of one.
    stands_for: Option<Span>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub(crate) fn new(name: impl Into<String>, text: String) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text,
            id: FileId::fresh(),
            stands_for: None,
            line_starts: OnceLock::new(),
        })
    }

    /// Text that was put together from a part of a file. Every place in it is that part.
    pub(crate) fn standing_for(text: String, span: Span) -> Arc<Self> {
        Arc::new(Self {
            name: String::new(),
            text,
            id: span.file,
            stands_for: Some(span),
            line_starts: OnceLock::new(),
        })
    }

    /// The span of these bytes of the text.
    #[inline]
    pub(crate) fn span(&self, range: Range<usize>) -> Span {
        // The limit on a file's size keeps its offsets within 32 bits.
        self.stands_for.unwrap_or(Span {
            file: self.id,
            start: range.start as u32,
            end: range.end as u32,
        })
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
        (line, self.text[line_start..offset].chars().count() + 1)
    }

    /// From 0, as editors count.
    pub(crate) fn utf16_column(&self, offset: usize) -> usize {
        let (line, _) = self.position(offset);
        self.text[self.line(line).start..offset]
            .encode_utf16()
            .count()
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
    fn lines_end_in_any_way_and_columns_count_characters() {
        let source = Source::new("a", "a\r\nb\r🚆c\n".into());
        let offset = source.text.find('c').unwrap();
        assert_eq!(source.position(offset), (3, 2));
        assert_eq!(source.utf16_column(offset), 2);
        assert_eq!(&source.text[source.line(1)], "a");
    }
}
