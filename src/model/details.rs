use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use super::{Class, Facts, Kind, Status};
use crate::text::{Source, Text, clip, is_blank};

/// How an event is labelled and filed. The words are those of the Agent UI contract.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub protocol: Protocol,
    pub file: File,
    /// The protocol's own word for the event, such as `TOOL_CALL_ARGS`.
    pub wire_name: Text,
    pub class: Class,
    pub kind: Kind,
    pub status: Status,
    /// Never blank. If the stream gives none, it is a label of ours.
    pub title: Text,
    pub detail: Option<Text>,
    pub created_at: Text,
    pub completed_at: Option<Text>,
    pub owner: Option<Text>,
    pub phase: Option<Text>,
    pub trace_id: Option<Text>,
    /// Ordered by kind.
    pub refs: Vec<Ref>,
    /// Set if the event came as a class and open facts, from which its body was read.
    pub payload: Option<Facts>,
}

/// The text that holds an event's record.
#[derive(Clone)]
pub(crate) struct File(pub Arc<Source>);

impl Default for File {
    fn default() -> Self {
        static EMPTY: LazyLock<Arc<Source>> = LazyLock::new(|| Source::new("", String::new()));
        Self(EMPTY.clone())
    }
}

impl fmt::Debug for File {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.name)
    }
}

impl Details {
    pub(crate) fn is_in(&self, file: &Arc<Source>) -> bool {
        Arc::ptr_eq(&self.file.0, file)
    }

    /// The most characters that a title taken from another protocol keeps.
    pub(crate) const LONGEST_TITLE: usize = 200;

    /// Whether all the fields that may be absent are.
    pub(crate) fn has_only_labels(&self) -> bool {
        let texts = [
            &self.detail,
            &self.completed_at,
            &self.owner,
            &self.phase,
            &self.trace_id,
        ];
        texts.iter().all(|text| text.is_none()) && self.refs.is_empty() && self.payload.is_none()
    }

    /// Whether the fields that every event has are equal.
    pub(crate) fn has_labels_of(&self, other: &Self) -> bool {
        self.class == other.class
            && self.status == other.status
            && self.kind == other.kind
            && self.title == other.title
            && self.created_at == other.created_at
            && self.wire_name == other.wire_name
            && self.protocol == other.protocol
            && self.is_in(&other.file.0)
    }

    /// A title that is blank or absent leaves the present one.
    pub(crate) fn set_title(&mut self, title: Option<&str>) {
        if let Some(title) = title.filter(|title| !is_blank(title)) {
            self.title = clip(title, Self::LONGEST_TITLE).into();
        }
    }
}

/// The wire format that a conversation came in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Protocol {
    #[default]
    Lime,
    AppServer,
    AgUi,
    AiSdk,
}

impl Protocol {
    /// As `--from` takes it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lime => "lime",
            Self::AppServer => "app-server",
            Self::AgUi => "ag-ui",
            Self::AiSdk => "ai-sdk",
        }
    }
}

/// The id of something that is kept outside the stream.
#[derive(Clone, Debug)]
pub(crate) struct Ref {
    pub kind: RefKind,
    pub id: Text,
}

/// What a ref leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RefKind {
    Other,
    Artifact,
    Evidence,
}
