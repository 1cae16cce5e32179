//! The three things that an App Server can offer.

use super::{Dialect, EXPORT_METHOD};
use crate::{finding::Rule, json::RawJson};

/// What an App Server can offer: events, reads or evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    /// Notifications during a turn.
    Events,
    /// Reading a thread back.
    Read,
    /// Exporting a session's evidence.
    Evidence,
}

impl Surface {
    pub(crate) const ALL: [Self; 3] = [Self::Events, Self::Read, Self::Evidence];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Events => "events",
            Self::Read => "read",
            Self::Evidence => "evidence",
        }
    }

    /// The rule against its being missing.
    pub(crate) fn rule(self) -> Rule {
        match self {
            Self::Events => Rule::EventsUnavailable,
            Self::Read => Rule::ReadUnavailable,
            Self::Evidence => Rule::EvidenceUnavailable,
        }
    }

    /// The surface that a request tries, in either dialect.
    pub(crate) fn of_method(method: &str) -> Option<Self> {
        let is_any = |of: fn(Dialect) -> &'static str| Dialect::ALL.map(of).contains(&method);
        if is_any(Dialect::turn_method) {
            Some(Self::Events)
        } else if is_any(Dialect::read_method) {
            Some(Self::Read)
        } else {
            (method == EXPORT_METHOD).then_some(Self::Evidence)
        }
    }
}

/// What is known of a server's having a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Offer {
    #[default]
    NotTried,
    Missing,
    Offered,
}

const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const SERVER_ERROR: i64 = -32000;
const NO_SUCH_SESSION: i64 = -32010;

impl Offer {
    /// What an error reply says of its method.
    pub(crate) fn of_error(error: RawJson) -> Self {
        let message = error.string("message").unwrap_or_default();
        match error.get("code").and_then(RawJson::as_integer) {
            Some(METHOD_NOT_FOUND) => Self::Missing,
            // Codex gives this code both to an unknown method and to bad params.
            Some(INVALID_REQUEST) if message.contains("unknown variant") => Self::Missing,
            Some(INVALID_REQUEST) if message.contains("missing field") => Self::Offered,
            Some(SERVER_ERROR) if message.to_lowercase().contains("method not found") => {
                Self::Missing
            }
            Some(INVALID_PARAMS | SERVER_ERROR | NO_SUCH_SESSION) => Self::Offered,
            _ => Self::NotTried,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(code: i64, message: &str, expected: Offer) {
        let error = format!(r#"{{"code": {code}, "message": "{message}"}}"#);
        assert_eq!(Offer::of_error(RawJson::parse(&error).unwrap()), expected);
    }

    #[test]
    fn a_complaint_about_params_shows_that_the_method_exists() {
        check(-32600, "missing field `threadId`", Offer::Offered);
        check(-32600, "unknown variant `evidence/export`", Offer::Missing);
        check(-32000, "the store is locked", Offer::Offered);
        check(-32000, "Method not found", Offer::Missing);
        check(-32603, "internal error", Offer::NotTried);
    }
}
