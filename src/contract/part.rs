//! The parts of the contract that a team may decide against.

use enumset::EnumSetType;
use serde::Deserialize;

/// What a spec `needs`, and a target `lacks`.
#[derive(Debug, EnumSetType, Deserialize)]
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
}

impl Part {
    pub(crate) const ALL: [Self; 7] = [
        Self::UserMessage,
        Self::Hydration,
        Self::ToolCalls,
        Self::Mcp,
        Self::Subagents,
        Self::TeamWorkbench,
        Self::Coding,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::UserMessage => "userMessage",
            Self::Hydration => "hydration",
            Self::ToolCalls => "toolCalls",
            Self::Mcp => "mcp",
            Self::Subagents => "subagents",
            Self::TeamWorkbench => "teamWorkbench",
            Self::Coding => "coding",
        }
    }

    /// The field of the state that is all its own.
    pub(crate) fn field(self) -> Option<&'static str> {
        (self != Self::UserMessage).then(|| self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::state::STATE;

    #[test]
    fn specs_settings_and_the_state_use_the_same_names() {
        for part in enumset::EnumSet::<Part>::all() {
            assert!(Part::ALL.contains(&part));
            assert_eq!(serde_json::from_value(part.name().into()).ok(), Some(part));
            assert!(part.field().is_none_or(|field| STATE.has(field)));
        }
    }
}
