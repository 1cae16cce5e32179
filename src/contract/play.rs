//! The ways in which a stream can reach a page, other than whole and sound.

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
    /// The id of the event that it names.
    pub(crate) fn event(&self) -> Option<&str> {
        match self {
            Self::Cut(id) | Self::Close(id) => Some(id),
            Self::Status { at, .. } => at.as_deref(),
            Self::Bytes => None,
        }
    }
}
