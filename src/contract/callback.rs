use super::{Type, state};

/// A prop of the view that a click calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callback {
    ResolveAction,
    SelectArtifactRef,
    SelectEvidenceRef,
    OpenSubagentThread,
}

impl Callback {
    pub(crate) const ALL: [Self; 4] = [
        Self::ResolveAction,
        Self::SelectArtifactRef,
        Self::SelectEvidenceRef,
        Self::OpenSubagentThread,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ResolveAction => "onResolveAction",
            Self::SelectArtifactRef => "onSelectArtifactRef",
            Self::SelectEvidenceRef => "onSelectEvidenceRef",
            Self::OpenSubagentThread => "onOpenSubagentThread",
        }
    }

    pub(crate) fn arguments(self) -> Vec<Type> {
        match self {
            Self::ResolveAction => vec![Type::Record(&state::EVENT), Type::Record(&state::CHOICE)],
            Self::SelectArtifactRef | Self::SelectEvidenceRef => vec![Type::Record(&state::REF)],
            Self::OpenSubagentThread => vec![Type::Record(&state::THREAD)],
        }
    }
}
