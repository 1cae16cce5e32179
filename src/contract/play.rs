//! The ways in which a stream can reach a page, other than whole and sound.

use std::ops::RangeInclusive;

use super::Keystroke;

/// The class of the event that stands for a [`PageStep`] in a scenario's stream.
pub(crate) const PAGE_STEP_CLASS: &str = "page.step";

/// What a `play` statement or a scenario's step asks of a page. Each string is the id of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Play {
    /// The connection breaks after that event, and the rest of its response is dropped.
    Cut(String),
    /// The connection closes cleanly after the event with this id, with no finish event.
    Close(String),
    /// A request gets this status and no stream: the first, or the one whose response holds `at`.
    Status {
        code: u16,
        at: Option<String>,
    },
    /// One byte at a time.
    Bytes,
    /// All of a response at once: in one chunk, or in one poll.
    Batched,
    Step(PageStep),
}

/// A step of a scenario that only a page can take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PageStep {
    /// The id of the event that stands for it.
    pub event: String,
    pub action: PageAction,
    /// It comes while a response is under way, and the page gets no more of that.
    pub interrupts: bool,
}

/// What happens on a page, besides prompts and answers to approvals.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum PageAction {
    Break(Break),
    Stop,
    Retry,
    Edit {
        old: String,
        new: String,
    },
    NewChat,
    Reload,
    /// With its selector.
    Click(String),
    Type(String),
    /// A prompt and Enter, while the agent answers.
    Interject(String),
    /// A text from an input method, which Enter ends.
    Compose(String),
    Press(Keystroke),
    /// With the name of the file.
    Attach(String),
    ScrollUp,
}

impl PageAction {
    /// One word, for the key of a cause.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Break(_) => "break",
            Self::Stop => "stop",
            Self::Retry => "retry",
            Self::Edit { .. } => "edit",
            Self::NewChat => "chat",
            Self::Reload => "reload",
            Self::Click(_) => "click",
            Self::Type(_) => "type",
            Self::Interject(_) => "interject",
            Self::Compose(_) => "compose",
            Self::Press(_) => "press",
            Self::Attach(_) => "attach",
            Self::ScrollUp => "scroll",
        }
    }

    /// Whether a page may well ask its agent after it.
    pub(crate) fn may_send(&self) -> bool {
        matches!(
            self,
            Self::Retry | Self::Edit { .. } | Self::Click(_) | Self::Press(_) | Self::Interject(_)
        )
    }
}

/// How a response fails to reach its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Break {
    /// The connection breaks.
    Cut,
    /// The body ends as if it were whole, with no event to end the turn.
    Close,
    /// The request gets this status, and no stream.
    Status(u16),
}

impl Play {
    /// `None` if the response still reaches its end.
    pub(crate) fn as_break(&self) -> Option<Break> {
        match self {
            Self::Cut(_) => Some(Break::Cut),
            Self::Close(_) => Some(Break::Close),
            Self::Status { code, .. } => Some(Break::Status(*code)),
            Self::Bytes | Self::Batched | Self::Step(_) => None,
        }
    }

    /// Whether it only says how much of a response arrives at a time.
    pub(crate) fn sets_chunk_size(&self) -> bool {
        matches!(self, Self::Bytes | Self::Batched)
    }

    /// The HTTP statuses that say that a request failed.
    pub(crate) const STATUSES: RangeInclusive<u16> = 400..=599;

    /// Whether the two ask for different things at one place. Only the fixture can tell
    /// whether two different events are in one response.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        self.sets_chunk_size() == other.sets_chunk_size()
            && self != other
            && self.event() == other.event()
    }

    /// The id of the event that it names.
    pub(crate) fn event(&self) -> Option<&str> {
        match self {
            Self::Cut(id) | Self::Close(id) => Some(id),
            Self::Status { at, .. } => at.as_deref(),
            Self::Bytes | Self::Batched | Self::Step(_) => None,
        }
    }
}
