//! The requests of an AG-UI client. It keeps the messages and the state, and sends them with each run.

use serde_json::{Value, json};

use super::patched::{Patched, Patcher, operations_in};
use crate::protocol::{
    chat::{append, items, new_id, referred},
    script::Decision,
};

pub(super) fn first_request(conversation: &str, message: &str, prompt: &str) -> Value {
    json!({
        "threadId": conversation,
        "runId": new_id(),
        "state": {},
        "messages": [{"id": message, "role": "user", "content": prompt}],
        "tools": [],
        "context": [],
        "forwardedProps": {},
    })
}

/// The run that answers the interrupts on which `events` end, if they end on any.
pub(super) fn next_request(
    previous: &Value,
    events: &[Value],
    decision: Decision,
) -> Option<Value> {
    let finish = events
        .last()
        .filter(|event| event["type"] == "RUN_FINISHED")?;
    let interrupts = finish["outcome"]["interrupts"].as_array()?;
    let mut request = previous.clone();
    // CopilotKit's runtime takes the run's input inside an envelope.
    let input = match request.get("body") {
        Some(Value::Object(_)) => request["body"].as_object_mut()?,
        _ => request.as_object_mut()?,
    };
    let mut history = ClientMessages {
        messages: input
            .get("messages")
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default(),
        state: Patched::new(input.get("state").unwrap_or(&json!({})).into()),
        patcher: Patcher::default(),
        chunked_message: Value::Null,
        chunked_call: Value::Null,
    };
    for event in events {
        history.apply(event);
    }
    history
        .messages
        .retain(|message| message["role"] != "activity");
    let answers = interrupts
        .iter()
        .map(|interrupt| answer(interrupt, decision));
    // TanStack AI finds the interrupts by it, and takes no answer without it.
    input.insert("parentRunId".into(), finish["runId"].clone());
    input.insert("runId".into(), new_id().into());
    input.insert("messages".into(), history.messages.into());
    input.insert("state".into(), history.state.to_json());
    input.insert("resume".into(), answers.collect());
    Some(request)
}

/// An interrupt that asks for more than a yes or a no is cancelled: auic has no answer to give.
fn answer(interrupt: &Value, decision: Decision) -> Value {
    let schema = &interrupt["responseSchema"];
    let approved = Value::from(decision == Decision::Approve);
    let is_approval = if schema.is_object() {
        let mut alternatives = alternatives(schema).into_iter();
        alternatives.any(|schema| takes_only(&approved, schema))
    } else {
        interrupt["toolCallId"].is_string() || interrupt["reason"] == "confirmation"
    };
    if is_approval {
        let payload = json!({"approved": approved});
        json!({"interruptId": interrupt["id"], "status": "resolved", "payload": payload})
    } else {
        json!({"interruptId": interrupt["id"], "status": "cancelled"})
    }
}

/// The schema, and the members of its `oneOf`, `anyOf` or `allOf`.
fn alternatives(root: &Value) -> Vec<&Value> {
    let schema = referred(root, root).unwrap_or(root);
    let mut alternatives = vec![schema];
    for list in ["oneOf", "anyOf", "allOf"] {
        let members = items(&schema[list]).iter();
        alternatives.extend(members.map(|member| referred(member, root).unwrap_or(member)));
    }
    alternatives
}

/// Whether a JSON Schema takes this value of `approved`, and requires nothing else.
fn takes_only(approved: &Value, schema: &Value) -> bool {
    let field = &schema["properties"]["approved"];
    let choices = field["enum"].as_array();
    let mut required = items(&schema["required"]).iter();
    field.is_object()
        && field.get("const").is_none_or(|only| only == approved)
        && choices.is_none_or(|choices| choices.contains(approved))
        && required.all(|name| name == "approved")
}

/// What the client knows of the conversation.
struct ClientMessages {
    messages: Vec<Value>,
    state: Patched,
    patcher: Patcher,
    /// The ids that a chunk without one goes on with.
    chunked_message: Value,
    chunked_call: Value,
}

impl ClientMessages {
    fn apply(&mut self, event: &Value) {
        match event["type"].as_str().unwrap_or_default() {
            "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK" => {
                self.text(event, event["role"].as_str().unwrap_or("assistant"));
            }
            "REASONING_MESSAGE_START" | "REASONING_MESSAGE_CONTENT" | "REASONING_MESSAGE_CHUNK" => {
                self.text(event, "reasoning");
            }
            "TOOL_CALL_START" | "TOOL_CALL_ARGS" | "TOOL_CALL_CHUNK" => self.call_piece(event),
            "TOOL_CALL_RESULT" => self.messages.push(json!({
                "id": event["messageId"],
                "role": "tool",
                "toolCallId": event["toolCallId"],
                "content": event["content"],
            })),
            "REASONING_ENCRYPTED_VALUE" => {
                let entity = match event["subtype"].as_str() {
                    Some("tool-call") => self.call(&event["entityId"]),
                    _ => self
                        .messages
                        .iter_mut()
                        .rfind(|it| it["id"] == event["entityId"]),
                };
                if let Some(Value::Object(entity)) = entity {
                    entity.insert("encryptedValue".into(), event["encryptedValue"].clone());
                }
            }
            "MESSAGES_SNAPSHOT" => self.take_snapshot(items(&event["messages"])),
            "STATE_SNAPSHOT" => self.state = Patched::new((&event["snapshot"]).into()),
            "STATE_DELTA" => {
                // A patch that fails leaves the state as it was. The check reports it.
                let operations = operations_in(&event.into(), "delta");
                let _ = self.patcher.apply(&operations, &mut self.state);
            }
            _ => {}
        }
    }

    /// Reasoning outlives a snapshot that lists none, and stays before the message that followed it.
    fn take_snapshot(&mut self, listed: &[Value]) {
        let is_reasoning = |message: &Value| message["role"] == "reasoning";
        let old = std::mem::replace(&mut self.messages, listed.to_vec());
        if listed.iter().any(is_reasoning) {
            return;
        }
        let mut place = listed.len();
        for message in old.into_iter().rev() {
            if is_reasoning(&message) {
                self.messages.insert(place, message);
            } else if let Some(at) = listed.iter().position(|it| it["id"] == message["id"]) {
                place = place.min(at);
            }
        }
    }

    fn text(&mut self, event: &Value, role: &str) {
        if event["messageId"].is_string() {
            self.chunked_message = event["messageId"].clone();
        }
        let id = self.chunked_message.clone();
        append(self.message(&id, role), "content", &event["delta"]);
    }

    fn call_piece(&mut self, event: &Value) {
        if event["toolCallId"].is_string() {
            self.chunked_call = event["toolCallId"].clone();
        }
        let id = self.chunked_call.clone();
        let function = json!({"name": event["toolCallName"], "arguments": ""});
        match self.call(&id) {
            // A call that is started again gets its arguments again.
            Some(call) if event["type"] == "TOOL_CALL_START" => call["function"] = function,
            Some(_) => {}
            None => {
                let parent = &event["parentMessageId"];
                let message =
                    self.message(if parent.is_string() { parent } else { &id }, "assistant");
                let call = json!({"id": id, "type": "function", "function": function});
                match &mut message["toolCalls"] {
                    Value::Array(calls) => calls.push(call),
                    other => *other = json!([call]),
                }
            }
        }
        if let Some(call) = self.call(&id) {
            append(&mut call["function"], "arguments", &event["delta"]);
        }
    }

    /// The message with this id, which is made if there is none. It is always an object.
    fn message(&mut self, id: &Value, role: &str) -> &mut Value {
        match self
            .messages
            .iter()
            .rposition(|it| it.get("id") == Some(id))
        {
            Some(position) => &mut self.messages[position],
            None => self.messages.push_mut(json!({"id": id, "role": role})),
        }
    }

    /// The call with this id. It is always an object.
    fn call(&mut self, id: &Value) -> Option<&mut Value> {
        let messages = self.messages.iter_mut().rev();
        let lists = messages.filter_map(|message| message.get_mut("toolCalls")?.as_array_mut());
        lists.flatten().find(|call| call.get("id") == Some(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interrupted_by(interrupt: &Value) -> Value {
        json!({"type": "RUN_FINISHED", "runId": "r", "outcome": {"type": "interrupt", "interrupts": [interrupt]}})
    }

    #[test]
    fn the_next_run_has_what_was_streamed_and_the_answer() {
        let first = json!({"threadId": "t", "runId": "r", "messages": [], "state": {"stops": []}});
        let events = [
            json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "One "}),
            json!({"type": "TEXT_MESSAGE_CHUNK", "delta": "moment."}),
            json!({"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "pay", "parentMessageId": "m"}),
            json!({"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": "{}"}),
            json!({"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/stops/-", "value": 4}]}),
            interrupted_by(&json!({"id": "i", "reason": "tool_call", "toolCallId": "c"})),
        ];
        let next = next_request(&first, &events, Decision::Reject).unwrap();
        let call =
            json!({"id": "c", "type": "function", "function": {"name": "pay", "arguments": "{}"}});
        assert_eq!(
            next["messages"],
            json!([{"id": "m", "role": "assistant", "content": "One moment.", "toolCalls": [call]}])
        );
        assert_eq!(next["state"], json!({"stops": [4]}));
        assert_eq!(
            next["resume"],
            json!([{"interruptId": "i", "status": "resolved", "payload": {"approved": false}}])
        );
        assert_eq!(next["threadId"], "t");
        assert_ne!(next["runId"], "r");
        assert_eq!(next["parentRunId"], "r");
    }

    #[test]
    fn a_decision_is_sent_if_the_schema_needs_nothing_more_for_it() {
        let statuses = |schema: Value| {
            let interrupt = json!({"id": "i", "toolCallId": "c", "responseSchema": schema});
            [Decision::Approve, Decision::Reject].map(|it| answer(&interrupt, it)["status"].clone())
        };
        let branch = |approved: Value, required: &[&str]| json!({"properties": {"approved": approved}, "required": required});
        let yes = branch(json!({"const": true}), &["approved"]);
        let no = branch(json!({"enum": [false]}), &["approved"]);
        let with_note = branch(json!({"const": true}), &["approved", "note"]);
        let either = branch(json!({"type": "boolean"}), &[]);
        for schema in [
            json!({"oneOf": [yes, no]}),
            json!({"anyOf": [{"$ref": "#/$defs/a"}, {"type": "null"}], "$defs": {"a": either}}),
            json!({"$ref": "#/$defs/a", "$defs": {"a": either}}),
            either,
        ] {
            assert_eq!(statuses(schema), ["resolved"; 2]);
        }
        assert_eq!(
            statuses(json!({"oneOf": [with_note, no]})),
            ["cancelled", "resolved"]
        );
        assert_eq!(
            statuses(json!({"oneOf": [{"$ref": "#"}]})),
            ["cancelled"; 2]
        );
    }

    #[test]
    fn a_question_is_cancelled_and_a_finished_run_is_left_alone() {
        let first = first_request("c", "m", "Hi");
        let question = interrupted_by(&json!({"id": "i", "reason": "input_required"}));
        let next = next_request(&first, &[question], Decision::Approve).unwrap();
        assert_eq!(
            next["resume"],
            json!([{"interruptId": "i", "status": "cancelled"}])
        );
        let finish = json!({"type": "RUN_FINISHED"});
        assert_eq!(next_request(&first, &[finish], Decision::Approve), None);
    }
}
