use crate::text::Text;

/// Where the subject of an event stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Pending,
    Running,
    Completed,
    Blocked,
    Canceled,
    Failed,
    /// A word that the contract does not have.
    Other(Text),
}

impl Status {
    pub(crate) fn named(name: &str) -> Self {
        match name {
            "pending" => Self::Pending,
            "running" => Self::Running,
            "completed" => Self::Completed,
            "blocked" => Self::Blocked,
            "canceled" => Self::Canceled,
            "failed" => Self::Failed,
            other => Self::Other(other.into()),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Blocked => "blocked",
            Self::Canceled => "canceled",
            Self::Failed => "failed",
            Self::Other(name) => name,
        }
    }

    /// Failed or blocked: something that a person should be told about.
    pub(crate) fn is_trouble(&self) -> bool {
        matches!(self, Self::Failed | Self::Blocked)
    }
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Completed,
    Failed,
    Canceled,
}

impl Ending {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
        }
    }
}
