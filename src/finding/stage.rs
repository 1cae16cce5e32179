use super::{Category, Rule};

/// The stages of a check, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Fixture,
    Events,
    Transport,
    Replay,
    State,
    Render,
    Dom,
}

impl Stage {
    pub(crate) const ALL: [Self; 7] = [
        Self::Fixture,
        Self::Events,
        Self::Transport,
        Self::Replay,
        Self::State,
        Self::Render,
        Self::Dom,
    ];

    /// The stage at which a rule is applied.
    pub(crate) fn of(rule: Rule) -> Self {
        match rule {
            Rule::InvalidEncoding
            | Rule::InvalidJson
            | Rule::DuplicateKey
            | Rule::UnknownFormat
            | Rule::EmptyStream
            | Rule::InvalidFixture
            | Rule::UnknownExpectedKey
            | Rule::InvalidReadModel => Self::Fixture,
            Rule::ReplayFailed
            | Rule::PatchFailed
            | Rule::InvalidState
            | Rule::IncrementalDiffers
            | Rule::RepeatChangesState => Self::Replay,
            Rule::RenderFailed => Self::Render,
            _ => match rule.category() {
                Some(Category::Transport) => Self::Transport,
                Some(Category::Projection) => Self::State,
                Some(Category::React) => Self::Dom,
                _ => Self::Events,
            },
        }
    }

    pub(crate) fn needs_a_target(self) -> bool {
        self >= Self::Replay
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fixture => "Fixture",
            Self::Events => "Events",
            Self::Transport => "Transport",
            Self::Replay => "Replay",
            Self::State => "State",
            Self::Render => "Render",
            Self::Dom => "DOM",
        }
    }
}
