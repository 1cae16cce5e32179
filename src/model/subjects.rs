//! What events say about calls, subagents and attachments. Each can also be read from open facts,
//! since a Lime event of any class may carry them.

use std::borrow::Cow;

use super::{Facts, LooseFacts};
use crate::{json::SharedJson, text::Text};

/// A value that a tool took or gave.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Text(Text),
    /// Any other JSON value. A person is shown its JSON text.
    Json(SharedJson),
    /// A JSON value in a Lime payload, of which only strings are shown.
    Hidden(SharedJson),
}

impl Content {
    pub(crate) fn of(value: SharedJson) -> Self {
        let text = value.json().as_str().map(Text::from);
        text.map_or(Self::Json(value), Self::Text)
    }

    /// A string as it is, and any other value as compact JSON.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Json(json) | Self::Hidden(json) => json.value().to_string().into(),
        }
    }

    /// What a person is shown of it.
    pub(crate) fn shown(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Hidden(_) => None,
            _ => Some(self.text()),
        }
    }
}

/// What one event says about a tool call.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallFacts {
    pub name: Option<Text>,
    /// The assistant's message that made the call.
    pub parent_message: Option<Text>,
    /// All of the arguments.
    pub input: Option<Content>,
    pub output: Option<Content>,
    pub error: Option<Content>,
}

impl CallFacts {
    pub(crate) fn read(facts: &Facts) -> Self {
        let facts = LooseFacts::of(facts);
        let content = |keys: &[&str]| match facts.text(keys) {
            Some(text) => Some(Content::Text(text.into())),
            None => facts.structure(keys).map(Content::Hidden),
        };
        let name = facts.text(&["toolName", "name", "tool", "functionName"]);
        Self {
            name: name.map(Text::from),
            parent_message: None,
            input: content(&[
                "input",
                "arguments",
                "args",
                "inputSummary",
                "accumulatedInputPreview",
            ]),
            output: content(&[
                "output",
                "result",
                "summary",
                "message",
                "outputPreview",
                "deltaPreview",
            ]),
            error: content(&["error", "errorPreview", "failureCategory"]),
        }
    }
}

/// What one event says about a subagent.
#[derive(Clone, Debug, Default)]
pub(crate) struct SubagentFacts {
    pub name: Option<Text>,
    /// What it was asked to do.
    pub prompt: Option<Text>,
    /// The agent that started it.
    pub parent: Option<Text>,
    /// What it found.
    pub summary: Option<Content>,
}

impl SubagentFacts {
    pub(crate) fn read(facts: &Facts) -> Self {
        let summary = facts.kept_text(&["summary", "resultSummary", "outputSummary"]);
        let text = |keys| facts.text_in_either_case(keys).map(Text::from);
        Self {
            name: text(&["nickname", "agentNickname"]),
            prompt: text(&["promptPreview", "prompt", "input"]),
            parent: text(&["parentThreadId"]),
            summary: summary.map(Content::Text),
        }
    }
}

/// Where a file or a cited source is to be found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attachment {
    pub url: Option<Text>,
    pub path: Option<Text>,
    pub media_type: Option<Text>,
}

impl Attachment {
    pub(crate) fn read(facts: &Facts) -> Self {
        const PATHS: [&str; 5] = [
            "path",
            "relativePath",
            "packRelativeRoot",
            "artifactPath",
            "evidencePath",
        ];
        Self {
            url: facts.kept_text(&["contentRef", "uri", "url"]),
            path: facts.kept_text(&PATHS),
            media_type: facts.kept_text(&["mimeType", "mime"]),
        }
    }
}
