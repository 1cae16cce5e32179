//! The two generations of the App Server protocol, and what each calls its methods.

/// Both dialects export evidence by this method.
pub(crate) const EXPORT_METHOD: &str = "evidence/export";

/// A generation of the protocol. The handshake is the same in both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Sessions, whose events all arrive as `agentSession/event`.
    V1,
    /// Threads and items, as Codex has them.
    V2,
}

impl Dialect {
    /// In the order in which a server is asked about them.
    pub(crate) const ALL: [Self; 2] = [Self::V2, Self::V1];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::V1 => "v1",
            Self::V2 => "v2",
        }
    }

    pub(crate) fn read_method(self) -> &'static str {
        match self {
            Self::V1 => "agentSession/read",
            Self::V2 => "thread/read",
        }
    }

    pub(crate) fn turn_method(self) -> &'static str {
        match self {
            Self::V1 => "agentSession/turn/start",
            Self::V2 => "turn/start",
        }
    }
}
