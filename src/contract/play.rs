//! The ways in which a stream can reach a page, other than whole and sound.

use std::ops::RangeInclusive;

/// What a `play` statement asks for. Each string is the id of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Play {
    /// The connection breaks after that event, and the rest of its response is dropped.
    Cut(String),
    /// The same, but it closes cleanly, with no finish event.
    Close(String),
    /// A request gets this status and no stream: the first, or the one whose response holds `at`.
    Status { code: u16, at: Option<String> },
    /// One byte at a time.
    Bytes,
}

impl Play {
    /// The HTTP statuses that say that a request failed.
    pub(crate) const STATUSES: RangeInclusive<u16> = 400..=599;

    /// Whether the two ask for different things at one place. Only the fixture can tell
    /// whether two different events are in one response.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        let both_break = *self != Self::Bytes && *other != Self::Bytes;
        both_break && self != other && self.event() == other.event()
    }

    /// The id of the event that it names.
    pub(crate) fn event(&self) -> Option<&str> {
        match self {
            Self::Cut(id) | Self::Close(id) => Some(id),
            Self::Status { at, .. } => at.as_deref(),
            Self::Bytes => None,
        }
    }
}
