//! The types of event, and the fields of each.

use super::parts::{
    FORGIVING_USAGE, MESSAGES, RESULT_CONTENT, RUN_INPUT, RUN_OUTCOME, SUBAGENT_OUTCOME, USAGE,
};
use crate::protocol::shape::{
    WireField, WireShape,
    WireType::{Any, Boolean, Integer, List, Object, OneOf, String},
    nullable, optional, optional_or_null, required,
};

macro_rules! event_types {
    ($($variant:ident $name:literal [$($group:expr),* $(,)?])*) => {
        /// The `type` of an event.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum EventType { $($variant,)* }

        impl EventType {
            pub(crate) const NAMES: &[&str] = &[$($name,)*];

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn shape(self) -> WireShape {
                match self {
                    $(Self::$variant => const { &[$($group,)* EVERY_EVENT] },)*
                }
            }
        }
    };
}

const EVERY_EVENT: &[WireField] = &[
    required("type", String),
    optional("timestamp", Integer),
    nullable("rawEvent", Any),
    optional("metadata", Object),
];
const RUN: &[WireField] = &[required("threadId", String), required("runId", String)];
const MESSAGE: &[WireField] = &[required("messageId", String)];
const CALL: &[WireField] = &[required("toolCallId", String)];
const SUBAGENT: &[WireField] = &[required("subagentRunId", String)];
const DELTA: &[WireField] = &[required("delta", String)];
/// The events that a subagent may send.
const BY_AGENT: &[WireField] = &[nullable("subagentRunId", String)];
const SPEAKER: &[WireField] = &[
    optional("name", String),
    optional("role", OneOf(&["assistant", "user", "system", "developer"])),
];
const ACTIVITY: &[WireField] = &[
    required("messageId", String),
    required("activityType", String),
];

event_types! {
    RunStarted "RUN_STARTED" [
        RUN,
        &[
            optional("protocolVersion", String),
            nullable("parentRunId", String),
            nullable("input", RUN_INPUT),
        ],
    ]
    RunFinished "RUN_FINISHED" [
        RUN,
        &[
            nullable("outcome", RUN_OUTCOME),
            nullable("result", Any),
            optional("usage", FORGIVING_USAGE),
        ],
    ]
    RunError "RUN_ERROR" [
        &[required("message", String), optional("code", String), nullable("usage", USAGE)],
    ]
    StepStarted "STEP_STARTED" [&[required("stepName", String)], BY_AGENT]
    StepFinished "STEP_FINISHED" [&[required("stepName", String)], BY_AGENT]
    TextStart "TEXT_MESSAGE_START" [MESSAGE, SPEAKER, BY_AGENT]
    TextContent "TEXT_MESSAGE_CONTENT" [MESSAGE, DELTA, BY_AGENT]
    TextEnd "TEXT_MESSAGE_END" [MESSAGE, BY_AGENT]
    TextChunk "TEXT_MESSAGE_CHUNK" [
        &[optional("messageId", String), optional("delta", String)],
        SPEAKER,
        BY_AGENT,
    ]
    CallStart "TOOL_CALL_START" [
        CALL,
        &[required("toolCallName", String), nullable("parentMessageId", String)],
        BY_AGENT,
    ]
    CallArgs "TOOL_CALL_ARGS" [CALL, DELTA, BY_AGENT]
    CallEnd "TOOL_CALL_END" [CALL, BY_AGENT]
    CallChunk "TOOL_CALL_CHUNK" [
        &[
            optional("toolCallId", String),
            optional("toolCallName", String),
            nullable("parentMessageId", String),
            optional("delta", String),
        ],
        BY_AGENT,
    ]
    CallResult "TOOL_CALL_RESULT" [
        MESSAGE,
        CALL,
        &[required("content", RESULT_CONTENT), nullable("role", OneOf(&["tool"]))],
        BY_AGENT,
    ]
    StateSnapshot "STATE_SNAPSHOT" [&[required("snapshot", Any)], BY_AGENT]
    StateDelta "STATE_DELTA" [&[required("delta", List)], BY_AGENT]
    MessagesSnapshot "MESSAGES_SNAPSHOT" [&[required("messages", MESSAGES)]]
    ActivitySnapshot "ACTIVITY_SNAPSHOT" [
        ACTIVITY,
        &[required("content", Object), optional("replace", Boolean)],
        BY_AGENT,
    ]
    ActivityDelta "ACTIVITY_DELTA" [ACTIVITY, &[required("patch", List)], BY_AGENT]
    ReasoningStart "REASONING_START" [MESSAGE, BY_AGENT]
    ReasoningEnd "REASONING_END" [MESSAGE, BY_AGENT]
    ReasoningTextStart "REASONING_MESSAGE_START" [
        MESSAGE,
        &[required("role", OneOf(&["reasoning"]))],
        BY_AGENT,
    ]
    ReasoningTextContent "REASONING_MESSAGE_CONTENT" [MESSAGE, DELTA, BY_AGENT]
    ReasoningTextEnd "REASONING_MESSAGE_END" [MESSAGE, BY_AGENT]
    ReasoningTextChunk "REASONING_MESSAGE_CHUNK" [
        &[optional("messageId", String), optional("delta", String)],
        BY_AGENT,
    ]
    ReasoningEncrypted "REASONING_ENCRYPTED_VALUE" [
        &[
            required("subtype", OneOf(&["tool-call", "message"])),
            required("entityId", String),
            required("encryptedValue", String),
        ],
        BY_AGENT,
    ]
    SubagentStarted "SUBAGENT_STARTED" [
        SUBAGENT,
        &[
            required("name", String),
            optional("description", String),
            optional("parentSubagentRunId", String),
            optional("parentToolCallId", String),
            optional("parentMessageId", String),
        ],
    ]
    SubagentFinished "SUBAGENT_FINISHED" [
        SUBAGENT,
        &[nullable("result", Any), optional("outcome", SUBAGENT_OUTCOME)],
    ]
    SubagentError "SUBAGENT_ERROR" [
        SUBAGENT,
        &[required("message", String), optional("code", String)],
    ]
    Raw "RAW" [&[required("event", Any), optional("source", String)], BY_AGENT]
    Custom "CUSTOM" [&[required("name", String), required("value", Any)], BY_AGENT]
    ThinkingStart "THINKING_START" [&[optional_or_null("title", Any)], BY_AGENT]
    ThinkingEnd "THINKING_END" [BY_AGENT]
    ThinkingTextStart "THINKING_TEXT_MESSAGE_START" [BY_AGENT]
    ThinkingTextContent "THINKING_TEXT_MESSAGE_CONTENT" [DELTA, BY_AGENT]
    ThinkingTextEnd "THINKING_TEXT_MESSAGE_END" [BY_AGENT]
}

impl EventType {
    /// The `THINKING_*` events, which have no ids.
    pub(crate) fn is_retired(self) -> bool {
        matches!(
            self,
            Self::ThinkingStart
                | Self::ThinkingEnd
                | Self::ThinkingTextStart
                | Self::ThinkingTextContent
                | Self::ThinkingTextEnd
        )
    }

    pub(crate) fn ends_a_run(self) -> bool {
        matches!(self, Self::RunFinished | Self::RunError)
    }
}
