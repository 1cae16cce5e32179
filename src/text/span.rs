use std::{
    ops::Range,
    sync::atomic::{AtomicU32, Ordering},
};

/// Names one loaded text. A file that is read again gets a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

impl FileId {
    pub(super) fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A range of bytes in a file. Only its `Source` can make one, or tell what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(super) file: FileId,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    /// From the start of this span to the end of a later one in the same file.
    pub(crate) fn to(self, later: Self) -> Self {
        Self {
            end: later.end,
            ..self
        }
    }

    /// The empty span at the start of this one.
    pub(crate) fn start(self) -> Self {
        Self {
            end: self.start,
            ..self
        }
    }

    pub(crate) fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// Where `part` stands in `whole`, if it is a slice of it.
#[inline]
pub(crate) fn range_within(whole: &str, part: &str) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    let end = start + part.len();
    (end <= whole.len()).then_some(start..end)
}
