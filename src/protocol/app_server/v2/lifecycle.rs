//! The methods that tell of a turn and its items.

use super::items::ItemPhase;
use crate::model::TextKind;

/// The notifications that become events.
#[derive(Clone, Copy)]
pub(super) enum Lifecycle {
    TurnStarted,
    TurnCompleted,
    Item(ItemPhase),
    Delta(TextKind),
    SummaryPartAdded,
}

impl Lifecycle {
    pub(super) fn of_method(method: &str) -> Option<Self> {
        Some(match method {
            "turn/started" => Self::TurnStarted,
            "turn/completed" => Self::TurnCompleted,
            "item/started" => Self::Item(ItemPhase::Started),
            "item/completed" => Self::Item(ItemPhase::Completed),
            "item/agentMessage/delta" => Self::Delta(TextKind::Speech),
            "item/plan/delta" => Self::Delta(TextKind::Plan),
            "item/reasoning/textDelta" | "item/reasoning/summaryTextDelta" => {
                Self::Delta(TextKind::Reasoning)
            }
            "item/reasoning/summaryPartAdded" => Self::SummaryPartAdded,
            _ => return None,
        })
    }

    /// The strings that its params must have. The first is the turn's id.
    pub(super) fn needs(self) -> &'static [&'static str] {
        match self {
            Self::TurnStarted | Self::TurnCompleted => &["turn.id", "turn.status"],
            Self::Item(_) => &["turnId", "item.id", "item.type"],
            Self::Delta(_) => &["turnId", "itemId", "delta"],
            Self::SummaryPartAdded => &["turnId", "itemId"],
        }
    }
}
