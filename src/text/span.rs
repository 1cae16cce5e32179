/// Where a piece of loaded text is.
///
/// Everything is parsed in place, so the address of a slice says both which file it is in and
/// where. That spares every value a file id and an offset. The text must outlive the span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    start: usize,
    end: usize,
}

impl Span {
    pub(crate) fn of(text: &str) -> Self {
        let start = text.as_ptr() as usize;
        Self {
            start,
            end: start + text.len(),
        }
    }

    /// From the start of this span to the end of a later one in the same text.
    pub(crate) fn to(self, later: Self) -> Self {
        Self {
            start: self.start,
            end: later.end,
        }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The part, if it lies within. One that was decoded or joined lies elsewhere, so the whole stands for it.
    pub(crate) fn narrow_to(self, part: Self) -> Self {
        if self.contains(part) { part } else { self }
    }

    /// The byte range in `text`, if this span is a part of it.
    pub(crate) fn range_in(self, text: &str) -> Option<std::ops::Range<usize>> {
        let whole = Self::of(text);
        whole
            .contains(self)
            .then(|| self.start - whole.start..self.end - whole.start)
    }
}

/// Where `part` stands in `whole`, if it is a slice of it.
pub(crate) fn range_within(whole: &str, part: &str) -> Option<std::ops::Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    let end = start + part.len();
    (end <= whole.len()).then_some(start..end)
}
