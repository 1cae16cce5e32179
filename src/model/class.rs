//! The contract's names for sorts of event. The lists are open: a runtime may add its own.

use crate::text::{Text, one_typo_from};

macro_rules! classes {
    ($($family:ident { $($class:ident $name:literal,)* })*) => {
        /// An `eventClass`, such as `tool.started`.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub(crate) enum Class {
            $($($class,)*)*
            Other(Text),
            /// A Lime event need not have one.
            #[default]
            Absent,
        }

        impl Class {
            /// The classes that the contract names. auic treats the last few like a runtime's own.
            pub(crate) const NAMES: &[&str] = &[$($($name,)*)* "model.requested", "task.created", "task.completed", "review.verdict"];

            pub(crate) fn named(name: &str) -> Self {
                match name {
                    $($($name => Self::$class,)*)*
                    "" => Self::Absent,
                    other => Self::Other(other.into()),
                }
            }

            pub(crate) fn name(&self) -> &str {
                match self {
                    $($(Self::$class => $name,)*)*
                    Self::Other(name) => name,
                    Self::Absent => "",
                }
            }

            pub(crate) fn family(&self) -> Family {
                match self {
                    $($(Self::$class)|* => Family::$family,)*
                    Self::Other(name) => Family::of_class_name(name),
                    Self::Absent => Family::Other,
                }
            }

            #[cfg(test)]
            const KNOWN: &[Self] = &[$($(Self::$class,)*)*];
        }
    };
}

classes! {
    Turn {
        TurnSubmitted "turn.submitted",
        TurnStarted "turn.started",
        TurnCompleted "turn.completed",
        TurnFailed "turn.failed",
        TurnCanceled "turn.canceled",
    }
    Model {
        ModelDelta "model.delta",
        ModelCompleted "model.completed",
        ModelFailed "model.failed",
    }
    Reasoning {
        ReasoningDelta "reasoning.delta",
        ReasoningCompleted "reasoning.completed",
    }
    Plan {
        PlanDelta "plan.delta",
        PlanFinal "plan.final",
    }
    Tool {
        ToolStarted "tool.started",
        ToolArgs "tool.args",
        ToolProgress "tool.progress",
        ToolResult "tool.result",
        ToolFailed "tool.failed",
        ToolCatalogResolved "tool.catalog.resolved",
    }
    Action {
        ActionRequired "action.required",
        ActionResolved "action.resolved",
        ActionCanceled "action.canceled",
        ActionCancelled "action.cancelled",
        ActionExpired "action.expired",
    }
    Artifact {
        ArtifactChanged "artifact.changed",
    }
    Evidence {
        EvidenceChanged "evidence.changed",
    }
    Subagent {
        SubagentStarted "subagent.started",
        SubagentWaiting "subagent.waiting",
        SubagentCompleted "subagent.completed",
        SubagentFailed "subagent.failed",
    }
    Handoff {
        HandoffRequested "handoff.requested",
        HandoffStarted "handoff.started",
        HandoffCompleted "handoff.completed",
        HandoffFailed "handoff.failed",
    }
    File {
        FileRead "file.read",
        FileChanged "file.changed",
    }
    Patch {
        PatchStarted "patch.started",
        PatchApplied "patch.applied",
        PatchFailed "patch.failed",
    }
    Command {
        CommandStarted "command.started",
        CommandOutput "command.output",
        CommandExited "command.exited",
    }
    Test {
        TestStarted "test.started",
        TestCompleted "test.completed",
    }
    Sandbox {
        SandboxBlocked "sandbox.blocked",
    }
    Other {
        RunStatus "run.status",
        RuntimeError "runtime.error",
        ContextResolved "context.resolved",
        StateDelta "state.delta",
        SnapshotUpdated "snapshot.updated",
        StreamRepaired "stream.repaired",
    }
}

impl Class {
    /// The class of the contract that this name misses by a single slip.
    pub(crate) fn meant_by(name: &str) -> Option<&'static str> {
        one_typo_from(name, Self::NAMES)
    }

    /// What follows its last dot: `result` in `tool.result`.
    pub(crate) fn last_word(&self) -> &str {
        let name = self.name();
        match name.bytes().rposition(|byte| byte == b'.') {
            Some(dot) => &name[dot + 1..],
            None => "",
        }
    }
}

/// What stands before the first dot of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Turn,
    Model,
    Reasoning,
    Plan,
    Tool,
    Action,
    Artifact,
    Evidence,
    Task,
    Agent,
    Subagent,
    Handoff,
    Review,
    Channel,
    File,
    Patch,
    Command,
    Test,
    Permission,
    Sandbox,
    Other,
}

impl Family {
    fn of_class_name(name: &str) -> Self {
        match name.split_once('.').map_or("", |(family, _)| family) {
            "turn" => Self::Turn,
            "model" => Self::Model,
            "reasoning" => Self::Reasoning,
            "plan" => Self::Plan,
            "tool" => Self::Tool,
            "action" => Self::Action,
            "artifact" => Self::Artifact,
            "evidence" => Self::Evidence,
            "task" => Self::Task,
            "agent" => Self::Agent,
            "subagent" => Self::Subagent,
            "handoff" => Self::Handoff,
            "review" => Self::Review,
            "channel" => Self::Channel,
            "file" => Self::File,
            "patch" => Self::Patch,
            "command" => Self::Command,
            "test" => Self::Test,
            "permission" => Self::Permission,
            "sandbox" => Self::Sandbox,
            _ => Self::Other,
        }
    }
}

/// An event's `kind`, which with its class decides where a UI shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    State,
    Model,
    Note,
    Tool,
    Skill,
    Action,
    Permission,
    Sandbox,
    Draft,
    Evidence,
    Context,
    Source,
    Handoff,
    #[default]
    Other,
}

impl Kind {
    pub(crate) fn named(name: &str) -> Self {
        match name {
            "state" => Self::State,
            "model" => Self::Model,
            "note" => Self::Note,
            "tool" => Self::Tool,
            "skill" => Self::Skill,
            "action" => Self::Action,
            "permission" => Self::Permission,
            "sandbox" => Self::Sandbox,
            "draft" => Self::Draft,
            "evidence" => Self::Evidence,
            "context" => Self::Context,
            "source" => Self::Source,
            "handoff" => Self::Handoff,
            _ => Self::Other,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Model => "model",
            Self::Note => "note",
            Self::Tool => "tool",
            Self::Skill => "skill",
            Self::Action => "action",
            Self::Permission => "permission",
            Self::Sandbox => "sandbox",
            Self::Draft => "draft",
            Self::Evidence => "evidence",
            Self::Context => "context",
            Self::Source => "source",
            Self::Handoff => "handoff",
            Self::Other => "other",
        }
    }

    /// The kind that Lime gives the events of a family.
    pub(crate) fn usual_for(family: Family) -> Self {
        match family {
            Family::Model | Family::Plan => Self::Model,
            Family::Reasoning => Self::Note,
            Family::Tool | Family::Command | Family::Patch | Family::Test => Self::Tool,
            Family::Action => Self::Action,
            Family::Artifact => Self::Draft,
            Family::Evidence => Self::Evidence,
            Family::Subagent | Family::Handoff | Family::Review | Family::Task => Self::Handoff,
            _ => Self::State,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_known_class_is_in_the_family_that_its_name_gives() {
        for class in Class::KNOWN {
            assert_eq!(
                class.family(),
                Family::of_class_name(class.name()),
                "{class:?}"
            );
        }
    }

    #[test]
    fn a_runtimes_own_class_has_a_family_too() {
        assert_eq!(Class::named("tool.input.delta").family(), Family::Tool);
        assert_eq!(Class::named("tool.input.delta").last_word(), "delta");
        assert_eq!(Class::named("tool").family(), Family::Other);
    }
}
