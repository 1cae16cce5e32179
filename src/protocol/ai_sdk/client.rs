//! The requests of an AI SDK chat. It answers an approval by sending back the assistant's message.

use serde_json::{Map, Value, json};

use crate::protocol::{
    chat::{append, items, messages_in, new_id},
    script::Decision,
};

/// The fields of a tool chunk that its part keeps under the same name.
const CALL_FIELDS: [&str; 5] = [
    "input",
    "output",
    "errorText",
    "providerExecuted",
    "toolMetadata",
];
/// The fields of an approval request, and what the part's `approval` calls them.
const APPROVAL_FIELDS: [[&str; 2]; 6] = [
    ["approvalId", "id"],
    ["approvalDescriptor", "descriptor"],
    ["inputSchemaInput", "inputSchemaInput"],
    ["isAutomatic", "isAutomatic"],
    ["reason", "requestReason"],
    ["signature", "signature"],
];

pub(super) fn first_request(conversation: &str, message: &str, prompt: &str) -> Value {
    let parts = json!([{"type": "text", "text": prompt}]);
    json!({
        "id": conversation,
        "trigger": "submit-message",
        "messages": [{"id": message, "role": "user", "parts": parts}],
    })
}

/// The request that answers the approvals which `chunks` leave open, if they leave any.
pub(super) fn next_request(
    previous: &Value,
    chunks: &[Value],
    decision: Decision,
) -> Option<Value> {
    if chunks
        .iter()
        .any(|chunk| chunk["type"] == "error" || chunk["type"] == "abort")
    {
        return None;
    }
    let mut messages = messages_in(previous).to_vec();
    let mut message = match messages.pop_if(|last| last["role"] == "assistant") {
        Some(continued) => Message::continuing(&continued),
        None => Message::continuing(&json!({"id": new_id()})),
    };
    for chunk in chunks {
        message.apply(chunk);
    }
    if message.answer_approvals(decision) == 0 {
        return None;
    }
    let answered = json!({"id": message.id, "role": "assistant", "parts": message.parts});
    let mut request = Value::Object(previous.as_object()?.clone());
    // A server that keeps the history is sent only the newest message.
    if previous["message"].is_object() && !previous["messages"].is_array() {
        request["message"] = answered;
    } else {
        messages.push(answered);
        request["messages"] = messages.into();
    }
    request["trigger"] = "submit-message".into();
    request["messageId"] = message.id;
    Some(request)
}

/// The parts of the assistant's message that a server hands to the model.
struct Message {
    id: Value,
    /// Each is an object.
    parts: Vec<Value>,
    /// The position of each text and reasoning part, by its type and id.
    texts: foldhash::HashMap<String, usize>,
}

impl Message {
    fn continuing(message: &Value) -> Self {
        let parts = items(&message["parts"]).iter();
        Self {
            id: message["id"].clone(),
            parts: parts.filter(|part| part.is_object()).cloned().collect(),
            texts: foldhash::HashMap::default(),
        }
    }

    fn apply(&mut self, chunk: &Value) {
        match chunk["type"].as_str().unwrap_or_default() {
            "start" if chunk["messageId"].is_string() => self.id = chunk["messageId"].clone(),
            "start-step" => self.parts.push(json!({"type": "step-start"})),
            "reset-step" => {
                let start = self
                    .parts
                    .iter()
                    .rposition(|part| part["type"] == "step-start");
                self.parts.truncate(start.map_or(0, |start| start + 1));
                self.texts.clear();
            }
            "text-start" => self.start_text("text", chunk),
            "reasoning-start" => self.start_text("reasoning", chunk),
            "text-delta" | "text-end" => self.change_text("text", chunk),
            "reasoning-delta" | "reasoning-end" => self.change_text("reasoning", chunk),
            "tool-input-available" => self.change_call("input-available", chunk),
            "tool-input-error" | "tool-output-error" => self.change_call("output-error", chunk),
            "tool-output-available" => self.change_call("output-available", chunk),
            "tool-output-denied" => self.change_call("output-denied", chunk),
            "tool-approval-request" => self.change_call("approval-requested", chunk),
            "tool-approval-response" => {
                let id = chunk.get("approvalId");
                if let Some(part) = self
                    .parts
                    .iter_mut()
                    .rfind(|part| id.is_some() && part["approval"].get("id") == id)
                {
                    respond(
                        part,
                        if chunk["approved"] == true {
                            Decision::Approve
                        } else {
                            Decision::Reject
                        },
                    );
                }
            }
            _ => {}
        }
    }

    fn start_text(&mut self, part_type: &str, chunk: &Value) {
        self.texts
            .insert(format!("{part_type} {}", chunk["id"]), self.parts.len());
        self.parts
            .push(json!({"type": part_type, "text": "", "state": "done"}));
        self.change_text(part_type, chunk);
    }

    fn change_text(&mut self, part_type: &str, chunk: &Value) {
        let Some(&position) = self.texts.get(&format!("{part_type} {}", chunk["id"])) else {
            return;
        };
        let part = &mut self.parts[position];
        append(part, "text", &chunk["delta"]);
        // A provider refuses reasoning that comes back without its signature.
        if let Some(metadata) = chunk.get("providerMetadata") {
            part["providerMetadata"] = metadata.clone();
        }
    }

    fn change_call(&mut self, state: &str, chunk: &Value) {
        let id = &chunk["toolCallId"];
        let known = self
            .parts
            .iter()
            .rposition(|part| part.get("toolCallId") == Some(id));
        let part = match (known, chunk["toolName"].as_str()) {
            (Some(position), _) => &mut self.parts[position],
            (None, Some(name)) if chunk["dynamic"] == true => self
                .parts
                .push_mut(json!({"type": "dynamic-tool", "toolName": name, "toolCallId": id})),
            (None, Some(name)) => self
                .parts
                .push_mut(json!({"type": format!("tool-{name}"), "toolCallId": id})),
            (None, None) => return,
        };
        part["state"] = state.into();
        for field in CALL_FIELDS {
            if let Some(value) = chunk.get(field) {
                part[field] = value.clone();
            }
        }
        if let (Some(metadata), "input-available") = (chunk.get("providerMetadata"), state) {
            part["callProviderMetadata"] = metadata.clone();
        }
        if state == "approval-requested" {
            let mut approval = Map::new();
            for [sent, kept] in APPROVAL_FIELDS {
                if let Some(value) = chunk.get(sent) {
                    approval.insert(kept.into(), value.clone());
                }
            }
            part["approval"] = approval.into();
        }
    }

    /// Gives how many were open.
    fn answer_approvals(&mut self, decision: Decision) -> usize {
        let mut answered = 0;
        for part in &mut self.parts {
            if part["state"] == "approval-requested" && part["approval"].is_object() {
                respond(part, decision);
                answered += 1;
            }
        }
        answered
    }
}

fn respond(part: &mut Value, decision: Decision) {
    part["state"] = "approval-responded".into();
    part["approval"]["approved"] = (decision == Decision::Approve).into();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asking() -> Vec<Value> {
        vec![
            json!({"type": "start", "messageId": "m"}),
            json!({"type": "reasoning-start", "id": "0"}),
            json!({"type": "reasoning-delta", "id": "0", "delta": "Pay."}),
            json!({"type": "reasoning-end", "id": "0", "providerMetadata": {"p": {"signature": "s"}}}),
            json!({"type": "tool-input-available", "toolCallId": "c", "toolName": "pay", "input": {}}),
            json!({"type": "tool-approval-request", "toolCallId": "c", "approvalId": "a"}),
        ]
    }

    #[test]
    fn the_message_goes_back_with_the_answer_in_its_call() {
        let next =
            next_request(&first_request("c", "m", "Hi"), &asking(), Decision::Approve).unwrap();
        let reasoning = json!({"type": "reasoning", "text": "Pay.", "state": "done", "providerMetadata": {"p": {"signature": "s"}}});
        let call = json!({"type": "tool-pay", "toolCallId": "c", "state": "approval-responded", "input": {}, "approval": {"id": "a", "approved": true}});
        assert_eq!(
            next["messages"][1],
            json!({"id": "m", "role": "assistant", "parts": [reasoning, call]})
        );
        assert_eq!(next["messageId"], "m");
    }

    #[test]
    fn an_approval_that_the_server_answered_needs_no_request() {
        let mut chunks = asking();
        chunks.push(json!({"type": "tool-approval-response", "approvalId": "a", "approved": true}));
        assert_eq!(
            next_request(&first_request("c", "m", "Hi"), &chunks, Decision::Approve),
            None
        );
    }
}
