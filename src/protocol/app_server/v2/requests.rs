//! What the server asks a person, and how the client answers.

use foldhash::HashMap;

use crate::{
    json::{RawJson, SharedJson},
    model::{AnswerKind, Body, REFUSALS, Scope},
    protocol::{app_server::log::RpcMessage, translator::Translator},
    text::Text,
};

/// The JSON-RPC error with which a client withdraws from a request.
const REQUEST_CANCELED: i64 = -32800;

/// The requests that have no answer yet, by JSON-RPC id.
#[derive(Default)]
pub(super) struct Requests(HashMap<Text, OpenRequest>);

struct OpenRequest {
    kind: RequestKind,
    scope: Scope,
}

/// The requests that are put to a person. Each sort has its own form of answer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RequestKind {
    Approval,
    /// `execCommandApproval` and `applyPatchApproval`, which name no turn.
    OlderApproval,
    Permissions,
    Questions,
    Elicitation,
}

impl RequestKind {
    pub(crate) fn of_method(method: &str) -> Option<Self> {
        Some(match method {
            "item/permissions/requestApproval" => Self::Permissions,
            "item/tool/requestUserInput" => Self::Questions,
            "mcpServer/elicitation/request" => Self::Elicitation,
            "execCommandApproval" | "applyPatchApproval" => Self::OlderApproval,
            _ if method.ends_with("/requestApproval") => Self::Approval,
            _ => return None,
        })
    }

    /// The word for a reply's result. The server takes what it cannot read for a refusal.
    fn decision(self, result: RawJson) -> Text {
        let read = match self {
            Self::Approval | Self::OlderApproval => {
                result.get("decision").and_then(|it| self.approval(it))
            }
            Self::Permissions => grant(result).map(Text::from),
            Self::Questions => result.get("answers").map(|_| "answer".into()),
            Self::Elicitation => result
                .string("action")
                .filter(|action| matches!(&**action, "accept" | "cancel"))
                .map(Text::from),
        };
        read.unwrap_or_else(|| "decline".into())
    }

    fn approval(self, decision: RawJson) -> Option<Text> {
        // A decision with arguments is an object, whose one key names it.
        let (name, arguments) = match decision.as_str() {
            Some(name) => (name, RawJson::EMPTY_OBJECT),
            None => decision.members().next()?,
        };
        let allows_host = arguments
            .string("network_policy_amendment.action")
            .is_some_and(|action| action == "allow");
        match (self, &*name) {
            (
                Self::Approval,
                "accept" | "acceptForSession" | "acceptWithExecpolicyAmendment" | "cancel",
            )
            | (
                Self::OlderApproval,
                "approved"
                | "approved_for_session"
                | "approved_execpolicy_amendment"
                | "approved_mcp_policy_amendment",
            ) => Some(name.into()),
            (Self::Approval, "applyNetworkPolicyAmendment")
            | (Self::OlderApproval, "network_policy_amendment")
                if allows_host =>
            {
                Some(name.into())
            }
            (Self::OlderApproval, "abort") => Some("cancel".into()),
            _ => None,
        }
    }
}

/// Whether the server takes this result of a reply to `…/requestApproval` for an approval.
pub(crate) fn is_approval(result: RawJson) -> bool {
    !REFUSALS.contains(&&*RequestKind::Approval.decision(result))
}

/// `None` if it grants nothing.
fn grant(result: RawJson) -> Option<&'static str> {
    let permissions = result.get("permissions")?;
    let has_any = |list| permissions.list(list).next().is_some();
    let opens_a_path = |entry: RawJson| {
        let access = entry.string("access");
        matches!(access.as_deref(), Some("read" | "write"))
    };
    let grants = permissions
        .get("network.enabled")
        .and_then(RawJson::as_bool)
        == Some(true)
        || has_any("fileSystem.read")
        || has_any("fileSystem.write")
        || permissions.list("fileSystem.entries").any(opens_a_path);
    grants.then(|| match result.string("scope").as_deref() {
        Some("session") => "acceptForSession",
        _ => "accept",
    })
}

impl Requests {
    /// `call` is the one that must not succeed without this approval.
    pub(super) fn open(
        &mut self,
        kind: RequestKind,
        message: &RpcMessage,
        mut scope: Scope,
        call: Option<Text>,
        out: &mut Translator,
    ) {
        let id = message.body.json().get("id").map_or("", RawJson::text);
        let params = message.params();
        let params = params.json();
        scope.action = Some(match params.first_filled(&["approvalId"]) {
            Some(action) => action.into(),
            None => format!("request-{}", id.trim_matches('"')).into(),
        });
        let request = OpenRequest {
            kind,
            scope: scope.clone(),
        };
        self.0.insert(id.into(), request);

        let body = match kind {
            RequestKind::Questions | RequestKind::Elicitation => Body::question(Some("ask_user")),
            _ => {
                scope.call = call;
                Body::approval(Some("tool_confirmation"))
            }
        };
        let question = || params.list("questions").next()?.string("question");
        let title = params
            .first_filled(&["reason", "message", "command"])
            .or_else(question);
        out.emit_in(scope.into(), body).set_title(title.as_deref());
    }

    /// The client's reply.
    pub(super) fn answer(&mut self, message: &RpcMessage, out: &mut Translator) {
        let json = message.body.json();
        let Some(request) = self.take(json.get("id")) else {
            return;
        };
        let code = json.get("error.code").and_then(RawJson::as_integer);
        let answer = if code == Some(REQUEST_CANCELED) {
            Body::answer(AnswerKind::Withdrawn, None)
        } else {
            let result = json.get("result").unwrap_or(RawJson::EMPTY_OBJECT);
            Body::answer(AnswerKind::Resolved, Some(&request.kind.decision(result)))
        };
        // Only the server's messages are judged.
        let unjudged = SharedJson::standing_for(RawJson::EMPTY_OBJECT, message.record.span());
        out.begin(&unjudged, "reply");
        request.close(answer, out);
    }

    /// `serverRequest/resolved`, which does not say what was decided.
    pub(super) fn resolve(&mut self, message: &RpcMessage, out: &mut Translator) {
        if let Some(request) = self.take(message.body.json().get("params.requestId")) {
            out.begin(&message.record, &message.method);
            request.close(Body::answer(AnswerKind::Resolved, None), out);
        }
    }

    fn take(&mut self, id: Option<RawJson>) -> Option<OpenRequest> {
        self.0.remove(id?.text())
    }
}

impl OpenRequest {
    fn close(self, answer: Body, out: &mut Translator) {
        out.emit_in(self.scope.into(), answer)
            .set_title(Some("Answered"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(kind: RequestKind, table: &[(&str, &str)]) {
        for (result, expected) in table {
            assert_eq!(
                kind.decision(RawJson::parse(result).unwrap()),
                *expected,
                "{result}"
            );
        }
    }

    #[test]
    fn a_decision_that_the_server_cannot_read_is_a_refusal() {
        check(
            RequestKind::Approval,
            &[
                (r#"{"decision": "acceptForSession"}"#, "acceptForSession"),
                (r#"{"decision": "approved"}"#, "decline"),
                (r#"{"action": "accept"}"#, "decline"),
            ],
        );
    }

    #[test]
    fn only_a_grant_of_something_is_an_approval() {
        check(
            RequestKind::Permissions,
            &[
                (
                    r#"{"permissions": {"network": {"enabled": true}}}"#,
                    "accept",
                ),
                (
                    r#"{"permissions": {"fileSystem": {"write": ["/a"]}}, "scope": "session"}"#,
                    "acceptForSession",
                ),
                (
                    r#"{"permissions": {"network": {"enabled": false}}}"#,
                    "decline",
                ),
                (
                    r#"{"permissions": {"fileSystem": {"entries": [{"access": "deny"}]}}}"#,
                    "decline",
                ),
                (r#"{"permissions": {}}"#, "decline"),
            ],
        );
    }
}
