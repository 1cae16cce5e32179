//! The things that open and close within a turn, and the rules about each.

use crate::{
    finding::{Finding, Rule, Severity},
    model::{Body, CallStep, Event, WorkKind, WorkStep},
    text::quote,
};

/// Something that opens and closes within a turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Activity<'c> {
    pub kind: ActivityKind,
    pub id: &'c str,
}

impl Activity<'_> {
    pub(super) fn left_open(self, severity: Severity, ending: &Event) -> Finding {
        let (noun, id) = (self.kind.noun(), quote(self.id));
        let message = format!("the turn ends while the {noun} {id} is still open");
        Finding::new(severity, self.kind.rule_against_staying_open(), message)
            .blame(ending, "the turn ends here")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ActivityKind {
    Call,
    Request,
    Work(WorkKind),
}

/// What an event does to its activity.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// With the rule against opening twice.
    Opens(Rule),
    /// With the rule against doing so when nothing is open.
    Continues(Rule),
    Closes(Rule),
}

impl ActivityKind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Call => "tool call",
            Self::Request => "action",
            Self::Work(WorkKind::Patch) => "patch",
            Self::Work(WorkKind::Command) => "command",
            Self::Work(WorkKind::Test) => "test run",
        }
    }

    fn rule_against_staying_open(self) -> Rule {
        match self {
            Self::Call => Rule::ToolUnclosedAtTurnEnd,
            Self::Request => Rule::ActionUnresolvedAtTurnEnd,
            Self::Work(WorkKind::Patch) => Rule::PatchUnclosedAtTurnEnd,
            Self::Work(WorkKind::Command) => Rule::CommandUnclosedAtTurnEnd,
            Self::Work(WorkKind::Test) => Rule::TestUnclosedAtTurnEnd,
        }
    }
}

pub(super) fn effect_of(body: &Body) -> Option<Effect> {
    Some(match body {
        Body::Call(change) => match change.step {
            CallStep::Started => Effect::Opens(Rule::ToolStartedAlreadyActive),
            CallStep::Succeeded => Effect::Closes(Rule::ToolResultWithoutStart),
            CallStep::Failed => Effect::Closes(Rule::ToolFailedWithoutStart),
            CallStep::Arguments | CallStep::Progress => return None,
        },
        Body::Request(_) => Effect::Opens(Rule::ActionRequiredAlreadyActive),
        Body::Answer(_) => Effect::Closes(Rule::ActionResolvedWithoutRequest),
        Body::Work(change) => match (change.kind, change.step) {
            (WorkKind::Patch, WorkStep::Started) => Effect::Opens(Rule::PatchStartedAlreadyActive),
            (WorkKind::Patch, _) => Effect::Closes(Rule::PatchTerminalWithoutStart),
            (WorkKind::Command, WorkStep::Started) => {
                Effect::Opens(Rule::CommandStartedAlreadyActive)
            }
            (WorkKind::Command, WorkStep::Output) => {
                Effect::Continues(Rule::CommandOutputWithoutStart)
            }
            (WorkKind::Command, WorkStep::Ended) => Effect::Closes(Rule::CommandExitedWithoutStart),
            (WorkKind::Test, WorkStep::Started) => Effect::Opens(Rule::TestStartedAlreadyActive),
            (WorkKind::Test, _) => Effect::Closes(Rule::TestCompletedWithoutStart),
        },
        _ => return None,
    })
}
