use crate::model::{Class, Event, Family, Kind};

/// Where a UI shows an event: the `surface` of its projection.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UiSurface {
    HumanAction,
    Permission,
    Artifact,
    Evidence,
    RuntimeStatus,
    Context,
    Tool,
    Message,
}

impl UiSurface {
    /// By the event's kind or its class. The first that applies wins.
    pub(crate) fn of(event: &Event) -> Self {
        match (event.details.kind, event.class(), event.family()) {
            (Kind::Action, ..) | (_, Class::ActionRequired, _) => Self::HumanAction,
            (Kind::Permission | Kind::Sandbox, ..) | (.., Family::Permission | Family::Sandbox) => {
                Self::Permission
            }
            (Kind::Draft, ..) | (_, Class::ArtifactChanged, _) => Self::Artifact,
            (Kind::Evidence, ..) | (_, Class::EvidenceChanged, _) => Self::Evidence,
            (Kind::State, ..) | (_, Class::SnapshotUpdated, _) => Self::RuntimeStatus,
            (Kind::Context | Kind::Source, ..) | (_, Class::ContextResolved, _) => Self::Context,
            _ if event.is_about_a_tool() => Self::Tool,
            (Kind::Model, ..) => Self::RuntimeStatus,
            _ => Self::Message,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::HumanAction => "human-action",
            Self::Permission => "permission",
            Self::Artifact => "artifact",
            Self::Evidence => "evidence",
            Self::RuntimeStatus => "runtime-status",
            Self::Context => "context",
            Self::Tool => "tool",
            Self::Message => "message",
        }
    }
}
