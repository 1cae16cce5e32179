//! What an App Server recording shows beside its events.

use std::borrow::Cow;

use crate::{json::Json, text::Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    Events,
    Read,
    Evidence,
}

impl Surface {
    pub(crate) const ALL: [Self; 3] = [Self::Events, Self::Read, Self::Evidence];

    pub(crate) fn name(self) -> &'static str {
        ["events", "read", "evidence"][self as usize]
    }

    pub(crate) fn rule(self) -> crate::finding::Rule {
        [
            crate::finding::Rule::EventsUnavailable,
            crate::finding::Rule::ReadUnavailable,
            crate::finding::Rule::EvidenceUnavailable,
        ][self as usize]
    }

    pub(crate) fn of_method(method: &str) -> Option<Self> {
        match method {
            "turn/start" | "agentSession/turn/start" => Some(Self::Events),
            "thread/read" | "agentSession/read" => Some(Self::Read),
            "evidence/export" => Some(Self::Evidence),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Offer {
    #[default]
    NotTried,
    Missing,
    Offered,
}

impl Offer {
    /// What an error reply says of its method. Codex answers -32600 both to an unknown method and to bad params.
    pub(crate) fn of_error(error: Json) -> Self {
        let message = error.string("message").unwrap_or_default();
        match error.get("code").and_then(Json::as_integer) {
            Some(-32601) => Self::Missing,
            Some(-32600) if message.contains("unknown variant") => Self::Missing,
            Some(-32000) if message.to_lowercase().contains("method not found") => Self::Missing,
            // Bad params, a failure at work, or no such session.
            Some(-32602 | -32000 | -32010) => Self::Offered,
            Some(-32600) if message.contains("missing field") => Self::Offered,
            _ => Self::NotTried,
        }
    }
}

#[derive(Default)]
pub(crate) struct ServerFacts<'a> {
    pub is_v2: bool,
    /// By `Surface`.
    pub offers: [Offer; 3],
    pub claims: Vec<Claim<'a>>,
    pub notifications: Vec<(Json<'a>, Span)>,
    /// The reads and exports that were answered.
    pub exchanges: Vec<Exchange<'a>>,
}

/// What a read or an export says of one turn.
pub(crate) struct Claim<'a> {
    /// "the read" or "the export".
    pub by: &'static str,
    pub turn: Cow<'a, str>,
    /// How the turn ended; `None` if it has not.
    pub ending: Option<&'static str>,
    pub text: Option<String>,
    pub span: Span,
}

pub(crate) struct Exchange<'a> {
    pub method: Cow<'a, str>,
    pub params: Json<'a>,
    pub result: Json<'a>,
    pub span: Span,
}
