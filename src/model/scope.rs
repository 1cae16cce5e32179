use std::sync::LazyLock;

use crate::text::{Text, is_blank};

/// What an event belongs to, by the ids that it names. No id is blank, but for a message's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    pub thread: Option<Text>,
    pub turn: Option<Text>,
    /// The `runId` of AG-UI, or the `messageId` of the AI SDK. A turn may take several responses.
    pub response: Option<Text>,
    pub message: Option<Text>,
    /// Who speaks in the message, if the event says so.
    pub role: Option<Role>,
    pub call: Option<Text>,
    /// A request for a person's decision.
    pub action: Option<Text>,
    pub subagent: Option<Text>,
    /// Read and set through `links` and `links_mut`.
    pub links: Option<Box<Links>>,
}

/// The further ids of a scope, which only Lime and App Servers have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Links {
    pub worker: Option<Text>,
    pub task: Option<Text>,
    pub run: Option<Text>,
    pub step: Option<Text>,
    pub attempt: Option<Text>,
    pub channel: Option<Text>,
    pub handoff: Option<Text>,
    pub review: Option<Text>,
    pub artifact: Option<Text>,
    pub evidence: Option<Text>,
}

impl Scope {
    pub(crate) fn links(&self) -> &Links {
        static NONE: LazyLock<Links> = LazyLock::new(Links::default);
        self.links.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn links_mut(&mut self) -> &mut Links {
        self.links.get_or_insert_default()
    }

    /// The message's id, unless it is blank.
    pub(crate) fn filled_message(&self) -> Option<&str> {
        self.message.as_deref().filter(|id| !is_blank(id))
    }

    /// Who speaks: the assistant, unless the event says otherwise.
    pub(crate) fn speaker(&self) -> &Role {
        self.role.as_ref().unwrap_or(&Role::Assistant)
    }
}

/// Who a message is from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Assistant,
    User,
    System,
    Developer,
    Other(Text),
}

impl Role {
    pub(crate) fn named(name: &str) -> Self {
        match name {
            "assistant" => Self::Assistant,
            "user" => Self::User,
            "system" => Self::System,
            "developer" => Self::Developer,
            other => Self::Other(other.into()),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Assistant => "assistant",
            Self::User => "user",
            Self::System => "system",
            Self::Developer => "developer",
            Self::Other(name) => name,
        }
    }
}
