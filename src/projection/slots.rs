//! The parts of the state that events feed separately. An event undoes the patches to what it feeds.

use enumset::{EnumSet, EnumSetType};

/// One such part.
#[derive(EnumSetType, Debug, PartialOrd, Ord)]
pub(crate) enum Slot {
    Runtime,
    Messages,
    Timeline,
    Graph,
    Tools,
    ToolCalls,
    Mcp,
    Actions,
    Artifacts,
    Evidence,
    Diagnostics,
    Subagents,
    Team,
    Coding,
    TaskRefs,
    InputSource,
}

pub(crate) type Slots = EnumSet<Slot>;

impl Slot {
    /// Where in the state it is.
    pub(crate) fn paths(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Runtime => &[&["runtime"]],
            Self::Messages => &[&["messages"]],
            Self::Timeline => &[&["timeline"]],
            Self::Graph => &[&["graph"]],
            Self::Tools => &[&["tools"]],
            Self::ToolCalls => &[&["toolCalls"]],
            Self::Mcp => &[&["mcp"]],
            Self::Actions => &[&["actions"]],
            Self::Artifacts => &[&["artifacts"], &["readModel", "artifactRefs"]],
            Self::Evidence => &[&["evidence"], &["readModel", "evidenceRefs"]],
            Self::Diagnostics => &[&["diagnostics"]],
            Self::Subagents => &[&["subagents"]],
            Self::Team => &[&["teamWorkbench"]],
            Self::Coding => &[&["coding"]],
            Self::TaskRefs => &[&["readModel", "taskRefs"]],
            Self::InputSource => &[&["readModel", "inputSourceRecovery"]],
        }
    }

    /// The slot that a path leads into. `None` for a part that no event feeds, such as `ephemeralUi`.
    pub(crate) fn at(path: &[String]) -> Option<Self> {
        let starts_path = |prefix: &&[&str]| {
            path.get(..prefix.len())
                .is_some_and(|start| start == *prefix)
        };
        Slots::all()
            .iter()
            .find(|slot| slot.paths().iter().any(starts_path))
    }
}
