//! What an App Server's events can say that Lime's contract has no word for.

use super::{Class, Ending, Event, Family, Protocol, Status};

/// The `payload.lifetime` of a command that may go on in the background.
pub(crate) const MAY_OUTLIVE_TURN: &str = "thread";

/// A turn of a subagent that has a thread of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ChildTurn<'e> {
    thread: &'e str,
    turn: Option<&'e str>,
}

impl Class {
    /// The class that now ends a turn, if older servers ended one with this.
    pub(crate) fn retired_for(&self) -> Option<&'static str> {
        let Self::Other(name) = self else {
            return None;
        };
        match name.as_str() {
            "done" | "final_done" | "turn.done" | "turn.final_done" => Some("turn.completed"),
            "cancelled" | "turn.cancelled" => Some("turn.canceled"),
            _ => None,
        }
    }
}

impl Event {
    pub(crate) fn is_from_app_server(&self) -> bool {
        self.details.protocol == Protocol::AppServer
    }

    /// The subagent's turn, if it happened on a subagent's own thread.
    pub(crate) fn child_turn(&self) -> Option<ChildTurn<'_>> {
        let thread = self.scope.subagent.as_deref()?;
        let is_own = self.is_from_app_server() && self.scope.thread.as_deref() == Some(thread);
        is_own.then(|| ChildTurn {
            thread,
            turn: self.scope.links().run.as_deref(),
        })
    }

    /// How it ends the turn that it happened in, be that the conversation's or a subagent's.
    pub(crate) fn own_ending(&self) -> Option<Ending> {
        if self.child_turn().is_none_or(|child| child.turn.is_none()) {
            return self.ending();
        }
        match (self.family(), self.status()) {
            (Family::Subagent, Status::Completed) => Some(Ending::Completed),
            (Family::Subagent, Status::Failed) => Some(Ending::Failed),
            (Family::Subagent, Status::Canceled) => Some(Ending::Canceled),
            _ => None,
        }
    }

    /// Whether it starts a command that may go on after its turn.
    pub(crate) fn may_outlive_turn(&self) -> bool {
        self.is_from_app_server()
            && *self.class() == Class::CommandStarted
            && self.facts().text(&["lifetime"]).as_deref() == Some(MAY_OUTLIVE_TURN)
    }
}
