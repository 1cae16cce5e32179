//! A whole message, as a snapshot or a run's input lists it.

use std::borrow::Cow;

use crate::json::RawJson;

/// A message that has an id and a role that the client knows.
pub(super) struct WholeMessage<'a> {
    pub id: Cow<'a, str>,
    pub role: MessageRole,
    pub json: RawJson<'a>,
}

/// The `role` of a message. All of them share one set of ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum MessageRole {
    Developer,
    System,
    User,
    Assistant,
    Tool,
    Activity,
    Reasoning,
}

/// One of the `toolCalls` of the assistant's message.
pub(super) struct WholeCall<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub arguments: Cow<'a, str>,
}

/// What a list of messages may do to those that are already known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merge {
    /// A run's input repeats the history, and adds only what is new.
    AddNew,
    /// A snapshot also changes a known message where it stands.
    Update,
}

impl<'a> WholeMessage<'a> {
    /// The `messages` of a snapshot or an input, without those that the client drops.
    pub(super) fn all_in(holder: RawJson<'a>) -> impl Iterator<Item = Self> {
        holder.list("messages").filter_map(|json| {
            Some(Self {
                // Nothing holds a request to the schema, and some clients give a result no id.
                id: json.string("id").or_else(|| json.string("toolCallId"))?,
                role: MessageRole::named(&json.string("role")?)?,
                json,
            })
        })
    }

    pub(super) fn text(&self) -> Cow<'a, str> {
        text_in(self.json)
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = WholeCall<'a>> + use<'a> {
        let holder = match self.role {
            MessageRole::Assistant => self.json,
            _ => RawJson::EMPTY_OBJECT,
        };
        holder.list("toolCalls").filter_map(|json| {
            Some(WholeCall {
                id: json.string("id")?,
                name: json.string("function.name")?,
                arguments: json.string("function.arguments").unwrap_or_default(),
            })
        })
    }

    /// The call whose result this is.
    pub(super) fn answered_call(&self) -> Option<Cow<'a, str>> {
        match self.role {
            MessageRole::Tool => self.json.string("toolCallId"),
            _ => None,
        }
    }
}

impl MessageRole {
    const ALL: [Self; 7] = [
        Self::Assistant,
        Self::User,
        Self::Tool,
        Self::Reasoning,
        Self::Activity,
        Self::System,
        Self::Developer,
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Developer => "developer",
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Activity => "activity",
            Self::Reasoning => "reasoning",
        }
    }
}

/// The text in the `content` of a message or a result: a string, or the parts that are text.
pub(super) fn text_in(holder: RawJson<'_>) -> Cow<'_, str> {
    holder.string("content").unwrap_or_else(|| {
        let is_text = |part: &RawJson| part.string("type").as_deref() == Some("text");
        let texts = holder.list("content").filter(is_text);
        let joined: String = texts.filter_map(|part| part.string("text")).collect();
        joined.into()
    })
}
