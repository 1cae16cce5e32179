//! The types of item, and which items each running turn has sent.

use foldhash::HashSet;

use crate::{
    json::RawJson,
    model::{Scope, Status, TextKind},
    text::{Text, quote},
};

/// A turn as the server names it, whether the conversation's or a subagent's.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct TurnKey {
    subagent: Option<Text>,
    turn: Option<Text>,
}

impl TurnKey {
    pub(super) fn of(scope: &Scope) -> Self {
        Self {
            subagent: scope.subagent.clone(),
            turn: scope.links().run.clone().or(scope.turn.clone()),
        }
    }
}

/// An item in such a turn.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ItemKey {
    turn: TurnKey,
    item: Text,
}

impl ItemKey {
    pub(super) fn new(item: &str, scope: &Scope) -> Self {
        Self {
            turn: TurnKey::of(scope),
            item: item.into(),
        }
    }
}

/// Which of its two notifications an item is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ItemPhase {
    Started,
    Completed,
}

/// What an item is read as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ItemType {
    Prompt,
    Text(TextKind),
    Command,
    FileChange,
    Tool(Tool),
    Collaboration,
    SubagentActivity,
    ImageView,
    /// Such as a hook's prompt or a compaction. It is only noted.
    Other,
}

/// The items that are shown as tool calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tool {
    Mcp,
    Dynamic,
    FunctionOutput,
    WebSearch,
    ImageGeneration,
    Sleep,
}

impl ItemType {
    pub(super) fn of(item: RawJson) -> Self {
        match &*item.string("type").unwrap_or_default() {
            "userMessage" => Self::Prompt,
            "agentMessage" => Self::Text(TextKind::Speech),
            "plan" => Self::Text(TextKind::Plan),
            "reasoning" => Self::Text(TextKind::Reasoning),
            "commandExecution" => Self::Command,
            "fileChange" => Self::FileChange,
            "mcpToolCall" => Self::Tool(Tool::Mcp),
            "dynamicToolCall" => Self::Tool(Tool::Dynamic),
            "functionCallOutput" => Self::Tool(Tool::FunctionOutput),
            "webSearch" => Self::Tool(Tool::WebSearch),
            "imageGeneration" => Self::Tool(Tool::ImageGeneration),
            "sleep" => Self::Tool(Tool::Sleep),
            "collabAgentToolCall" => Self::Collaboration,
            "subAgentActivity" => Self::SubagentActivity,
            "imageView" => Self::ImageView,
            _ => Self::Other,
        }
    }

    /// Only work has a start; a message is there at once.
    pub(super) fn is_work(self) -> bool {
        !matches!(
            self,
            Self::Prompt | Self::Text(_) | Self::ImageView | Self::Other
        )
    }

    /// How a completed item went, or why that cannot be told.
    pub(super) fn outcome(self, item: RawJson) -> Result<Status, String> {
        let given = match self {
            Self::SubagentActivity => item.get("kind"),
            _ => item.get("status"),
        };
        let has_failed = item.get("success").and_then(RawJson::as_bool) == Some(false)
            || item.get("failure").is_some()
            || (given.is_none() && item.get("error").is_some());
        let word = given.map(|it| it.as_str().unwrap_or(it.text().into()));
        match (self, word.as_deref()) {
            (_, Some("declined" | "interrupted"))
            | (Self::Tool(Tool::ImageGeneration), Some("canceled" | "cancelled")) => {
                Ok(Status::Canceled)
            }
            (_, Some("failed"))
            | (Self::Tool(Tool::ImageGeneration), Some("incomplete" | "error")) => {
                Ok(Status::Failed)
            }
            // Any other status would be shown as success. An image's is the model's own word.
            (
                Self::Command
                | Self::FileChange
                | Self::Collaboration
                | Self::Tool(Tool::Mcp | Tool::Dynamic),
                Some(word),
            ) if word != "completed" => Err(format!(
                "a completed `{}` needs the status `completed`, `failed`, `declined` or `interrupted`, not {}",
                item.string("type").unwrap_or_default(),
                quote(word)
            )),
            _ if has_failed => Ok(Status::Failed),
            _ => Ok(Status::Completed),
        }
    }
}

/// Whether an item that a turn lists is still under way.
pub(super) fn is_under_way(item: RawJson) -> bool {
    matches!(
        item.string("status").as_deref(),
        Some("inProgress" | "in_progress")
    )
}

/// What a running turn has sent, so that its `turn/completed` adds only the rest.
#[derive(Default)]
pub(super) struct SentItems {
    types: HashSet<ItemType>,
    /// Of all the items but the texts that are still streaming.
    ids: HashSet<Text>,
    finished_texts: HashSet<Text>,
    streaming_texts: HashSet<Text>,
}

impl SentItems {
    pub(super) fn add(&mut self, item: RawJson, phase: ItemPhase) {
        let item_type = ItemType::of(item);
        let id = item.string("id").unwrap_or_default().into();
        self.types.insert(item_type);
        if matches!(item_type, ItemType::Text(_)) && phase == ItemPhase::Started {
            self.streaming_texts.insert(id);
        } else {
            self.ids.insert(id);
            self.finished_texts
                .extend(item.string("text").map(Text::from));
        }
    }

    pub(super) fn add_delta(&mut self, id: &str) {
        if !self.streaming_texts.contains(id) {
            self.streaming_texts.insert(id.into());
        }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// A server may list an item under another id than it was sent with. So a reply is also known
    /// by its text, and any other item is taken only if none of its type was sent.
    pub(super) fn lacks(&self, item: RawJson) -> bool {
        let id = item.string("id").unwrap_or_default();
        match ItemType::of(item) {
            _ if self.has(&id) => false,
            _ if self.streaming_texts.contains(&*id) => true,
            ItemType::Text(TextKind::Speech | TextKind::Plan) => item
                .string("text")
                .is_some_and(|text| !self.finished_texts.contains(&*text)),
            // It would stand after its answer.
            ItemType::Prompt => self.types.is_empty() && self.streaming_texts.is_empty(),
            item_type => !self.types.contains(&item_type),
        }
    }
}
