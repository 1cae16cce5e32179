use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::Span;

/// A file's decoded text, under the name that the user knows it by.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// Set if this is no file, but text that was put together from a part of one.
    stands_for: Option<Span>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub(crate) fn new(name: impl Into<String>, mut text: String) -> Arc<Self> {
        // Spans are addresses, so even an empty text needs one of its own.
        text.reserve(usize::from(text.is_empty()));
        Arc::new(Self {
            name: name.into(),
            text,
            stands_for: None,
            line_starts: OnceLock::new(),
        })
    }

    /// Text that was put together from a part of a file. Every place in it is that part.
    pub(crate) fn standing_for(text: String, span: Span) -> Arc<Self> {
        Arc::new(Self {
            name: String::new(),
            text,
            stands_for: Some(span),
            line_starts: OnceLock::new(),
        })
    }

    /// Where a slice of this text stands.
    pub(crate) fn span_of(&self, part: &str) -> Span {
        debug_assert!(Span::of(&self.text).contains(Span::of(part)));
        Span::of(part)
    }

    /// The span of these bytes of the text.
    pub(crate) fn span(&self, range: Range<usize>) -> Span {
        self.stands_for.unwrap_or(Span::of(&self.text[range]))
    }

    /// The bytes of a span, if it is in this file.
    pub(crate) fn range_of(&self, span: Span) -> Option<Range<usize>> {
        span.range_in(&self.text)
    }

    /// Line and column, both from 1. The column counts characters.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts().partition_point(|start| *start <= offset);
        (
            line,
            self.text[self.line_starts()[line - 1]..offset]
                .chars()
                .count()
                + 1,
        )
    }

    /// From 0, as editors count.
    pub(crate) fn utf16_column(&self, offset: usize) -> usize {
        self.text[self.line(self.position(offset).0).start..offset]
            .encode_utf16()
            .count()
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn line(&self, line: usize) -> Range<usize> {
        let start = self
            .line_starts()
            .get(line - 1)
            .copied()
            .unwrap_or(self.text.len());
        let end = self
            .line_starts()
            .get(line)
            .copied()
            .unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let endings = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(endings.map(|at| at + 1)).collect()
        })
    }
}
