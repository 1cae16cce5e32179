//! What we reply to each request that a v2 server can send.

use serde_json::{Value, json};

use crate::{contract::METHOD_NOT_FOUND, protocol::script::Decision};

/// The `result` of a request, or the `error`.
pub(super) type Reply = Result<Value, Value>;

/// A reply, and the decision that it amounts to.
pub(super) struct Answer {
    pub reply: Reply,
    pub decision: Decision,
}

impl Answer {
    /// Only a command or a file change is ever approved.
    pub(super) fn to(method: &str, on_approval: Decision) -> Self {
        let either = |approval: Value, refusal: Value| Self {
            reply: Ok(match on_approval {
                Decision::Approve => json!({"decision": approval}),
                Decision::Reject => json!({"decision": refusal}),
            }),
            decision: on_approval,
        };
        match method {
            "item/commandExecution/requestApproval" | "item/fileChange/requestApproval" => {
                either(json!("accept"), json!("decline"))
            }
            "execCommandApproval" | "applyPatchApproval" => either(
                json!("approved"),
                json!({"denied": {"rejection": "declined by auic"}}),
            ),
            _ => Self {
                reply: refusal_of(method),
                decision: Decision::Reject,
            },
        }
    }
}

fn refusal_of(method: &str) -> Reply {
    match method {
        "item/permissions/requestApproval" => Ok(json!({"permissions": {}})),
        "item/tool/requestUserInput" => Ok(json!({"answers": {}})),
        "mcpServer/elicitation/request" => Ok(json!({"action": "decline"})),
        "item/tool/call" => Ok(json!({
            "success": false,
            "contentItems": [{"type": "inputText", "text": "auic runs no tools"}],
        })),
        // The rest ask for a token, and any result would have to make one up.
        _ => Err(json!({
            "code": METHOD_NOT_FOUND,
            "message": format!("method not found: {method}"),
        })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leave_to_run_commands_grants_no_permission() {
        let answer = Answer::to("item/permissions/requestApproval", Decision::Approve);
        assert_eq!(answer.reply, Ok(json!({"permissions": {}})));
        assert_eq!(answer.decision, Decision::Reject);
    }
}
