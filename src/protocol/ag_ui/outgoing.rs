//! The AG-UI events that the encoder writes.

use serde::Serialize;
use serde_json::Value as JsonValue;

use crate::protocol::script::PatchOperation;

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
    },
    MessagesSnapshot {
        messages: Vec<&'s StoredMessage<'s>>,
    },
    StateSnapshot {
        snapshot: &'s JsonValue,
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
        value: &'s JsonValue,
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
