//! The AG-UI events that the encoder writes.

use serde::Serialize;
use serde_json::{Value, json};

use crate::protocol::script::{Call, PatchOperation};

/// The key in an interrupt's `metadata` without which the client in `@tanstack/ai` offers no answer.
pub(super) const TANSTACK_BINDING: &str = "tanstack:interruptBinding";
/// The hash by which that client knows an approval that takes only yes or no.
const TANSTACK_PLAIN_APPROVAL: &str =
    "sha256:22f76d9a1c618a3cfaa891208a14f6e5e6ab1be4ff1c38cc8a8cd1e8fd0c0e4e";

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "SCREAMING_SNAKE_CASE",
    rename_all_fields = "camelCase"
)]
pub(super) enum Outgoing<'s> {
    RunStarted {
        thread_id: &'s str,
        run_id: &'s str,
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<RunInput<'s>>,
    },
    RunFinished {
        thread_id: &'s str,
        run_id: &'s str,
        #[serde(skip_serializing_if = "Option::is_none")]
        outcome: Option<Outcome<'s>>,
    },
    RunError {
        message: &'s str,
    },
    StepStarted {
        step_name: &'s str,
    },
    StepFinished {
        step_name: &'s str,
    },
    TextMessageStart {
        message_id: &'s str,
        role: &'s str,
    },
    TextMessageContent {
        message_id: &'s str,
        delta: &'s str,
    },
    TextMessageEnd {
        message_id: &'s str,
    },
    ReasoningStart {
        message_id: &'s str,
    },
    ReasoningMessageStart {
        message_id: &'s str,
        role: &'s str,
    },
    ReasoningMessageContent {
        message_id: &'s str,
        delta: &'s str,
    },
    ReasoningMessageEnd {
        message_id: &'s str,
    },
    ReasoningEnd {
        message_id: &'s str,
    },
    ToolCallStart {
        tool_call_id: &'s str,
        tool_call_name: &'s str,
        #[serde(skip_serializing_if = "Option::is_none")]
        parent_message_id: Option<&'s str>,
    },
    ToolCallArgs {
        tool_call_id: &'s str,
        delta: &'s str,
    },
    ToolCallEnd {
        tool_call_id: &'s str,
    },
    ToolCallResult {
        message_id: &'s str,
        tool_call_id: &'s str,
        content: &'s str,
        #[serde(skip_serializing_if = "Option::is_none")]
        metadata: Option<Value>,
    },
    MessagesSnapshot {
        messages: Vec<&'s StoredMessage<'s>>,
    },
    StateSnapshot {
        snapshot: &'s Value,
    },
    StateDelta {
        delta: &'s [PatchOperation],
    },
    SubagentStarted {
        subagent_run_id: &'s str,
        name: &'s str,
        #[serde(skip_serializing_if = "Option::is_none")]
        description: Option<&'s str>,
    },
    SubagentFinished {
        subagent_run_id: &'s str,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<&'s str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        outcome: Option<Outcome<'s>>,
    },
    SubagentError {
        subagent_run_id: &'s str,
        message: &'s str,
    },
    Custom {
        name: &'s str,
        value: &'s Value,
    },
}

/// The request that started a run, as far as it answers interrupts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunInput<'s> {
    pub thread_id: &'s str,
    pub run_id: &'s str,
    pub messages: [(); 0],
    pub tools: [(); 0],
    pub context: [(); 0],
    pub resume: Vec<Resume<'s>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resume<'s> {
    pub interrupt_id: &'s str,
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload: Option<Approval>,
}

#[derive(Serialize)]
pub(super) struct Approval {
    pub approved: bool,
}

/// How a run or a subagent stopped, unless it simply finished.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum Outcome<'s> {
    Cancelled,
    Suspended,
    Interrupt { interrupts: Vec<Interrupt<'s>> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Interrupt<'s> {
    pub id: &'s str,
    pub reason: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'s str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<&'s str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
}

/// A message as the client keeps it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StoredMessage<'s> {
    pub id: String,
    pub role: &'s str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<StoredCall<'s>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<&'s str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'s str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct StoredCall<'s> {
    pub id: &'s str,
    pub function: Function<'s>,
}

#[derive(Serialize)]
pub(super) struct Function<'s> {
    pub name: &'s str,
    pub arguments: String,
}

/// The `metadata` of a result, from which the client in `@tanstack/ai` reads that the call has failed.
pub(super) fn tanstack_failure() -> Value {
    json!({"tanstack": {"state": "output-error"}})
}

/// The `metadata` of an interrupt that asks whether this call may run.
pub(super) fn tanstack_binding(interrupt: &str, call: &Call, run: &str) -> Value {
    json!({TANSTACK_BINDING: {
        "v": 1,
        "kind": "tool-approval",
        "interruptId": interrupt,
        "interruptedRunId": run,
        "generation": 0,
        "toolCallId": call.id,
        "toolName": call.name,
        "originalArgs": serde_json::from_str(&call.arguments).unwrap_or(json!({})),
        "approvalSchemaHash": TANSTACK_PLAIN_APPROVAL,
        // These must be there, but are compared only with schemas that the page or the interrupt has.
        "inputSchemaHash": "none",
        "responseSchemaHash": "none",
    }})
}
