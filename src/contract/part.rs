//! The parts of the contract that a team may decide against.

use enumset::{EnumSet, EnumSetType, enum_set, enum_set_union};
use serde::Deserialize;

/// What a spec `needs`, and a target `lacks`.
#[derive(Debug, EnumSetType, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Part {
    /// The user's words as a message part. A host may show them by itself.
    UserMessage,
    /// Starting from a read model, noticing a gap, and mending it.
    Hydration,
    ToolCalls,
    Mcp,
    Subagents,
    TeamWorkbench,
    Coding,
    /// A chat page in a browser, which only a `page:` target has.
    Page,
    /// The page shows the calls of tools.
    PageTools,
    /// The page offers buttons for an approval.
    PageApprovals,
    /// The app asks for its answer as a stream.
    PageStreaming,
    /// auic answers in a model's API.
    PageModel,
    /// The page shows Stop while text streams.
    PageStop,
    /// It shows Stop before the first byte.
    PageEarlyStop,
    /// It offers another try after a failure.
    PageRetry,
    /// It offers another try after a good answer.
    PageRegenerate,
    /// It lets the person edit the last prompt.
    PageEdit,
    /// It lets the person edit an earlier one.
    PageEarlierEdit,
    /// It lets the person start a chat while text streams.
    PageNewChat,
    /// It lets the person attach a picture.
    PageAttachments,
}

impl Part {
    /// The controls of a page, which it may well do without.
    pub(crate) const CONTROLS: EnumSet<Self> = enum_set!(
        Part::PageStop
            | Part::PageEarlyStop
            | Part::PageRetry
            | Part::PageRegenerate
            | Part::PageEdit
            | Part::PageEarlierEdit
            | Part::PageNewChat
            | Part::PageAttachments
    );

    /// The parts that every target lacks which is no page.
    pub(crate) const OF_A_PAGE: EnumSet<Self> = {
        const BASIC: EnumSet<Part> = enum_set!(
            Part::Page
                | Part::PageTools
                | Part::PageApprovals
                | Part::PageStreaming
                | Part::PageModel
        );
        enum_set_union!(BASIC, Part::CONTROLS)
    };

    pub(crate) fn names() -> Vec<&'static str> {
        EnumSet::all().iter().map(Self::name).collect()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::UserMessage => "userMessage",
            Self::Hydration => "hydration",
            Self::ToolCalls => "toolCalls",
            Self::Mcp => "mcp",
            Self::Subagents => "subagents",
            Self::TeamWorkbench => "teamWorkbench",
            Self::Coding => "coding",
            Self::Page => "page",
            Self::PageTools => "pageTools",
            Self::PageApprovals => "pageApprovals",
            Self::PageStreaming => "pageStreaming",
            Self::PageModel => "pageModel",
            Self::PageStop => "pageStop",
            Self::PageEarlyStop => "pageEarlyStop",
            Self::PageRetry => "pageRetry",
            Self::PageRegenerate => "pageRegenerate",
            Self::PageEdit => "pageEdit",
            Self::PageEarlierEdit => "pageEarlierEdit",
            Self::PageNewChat => "pageNewChat",
            Self::PageAttachments => "pageAttachments",
        }
    }

    /// The field of the state that is all its own.
    pub(crate) fn field(self) -> Option<&'static str> {
        (self != Self::UserMessage && !self.is_of_a_page()).then(|| self.name())
    }

    /// Whether every target that is no page lacks it.
    pub(crate) fn is_of_a_page(self) -> bool {
        Self::OF_A_PAGE.contains(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::state::STATE;

    #[test]
    fn specs_settings_and_the_state_use_the_same_names() {
        for part in EnumSet::<Part>::all() {
            assert_eq!(serde_json::from_value(part.name().into()).ok(), Some(part));
            assert!(part.field().is_none_or(|field| STATE.has(field)));
        }
    }
}
