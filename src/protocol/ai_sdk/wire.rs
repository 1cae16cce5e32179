//! The types of chunk, and the fields of each.

use crate::protocol::shape::{
    WireField, WireShape,
    WireType::{Any, Boolean, Object, OneOf, String},
    optional, required,
};

/// What the type of a data part starts with. The application chooses the rest.
pub(crate) const DATA_PREFIX: &str = "data-";

macro_rules! chunk_types {
    ($($variant:ident $name:literal [$($group:expr),* $(,)?])*) => {
        /// The `type` of a chunk.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum ChunkType { $($variant,)* }

        impl ChunkType {
            pub(crate) const NAMES: &[&str] = &[$($name,)*];

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => name.starts_with(DATA_PREFIX).then_some(Self::Data),
                }
            }

            pub(crate) fn shape(self) -> WireShape {
                match self {
                    $(Self::$variant => const { &[&[required("type", String)], $($group,)*] },)*
                }
            }
        }
    };
}

const FINISH_REASONS: [&str; 6] = [
    "stop",
    "length",
    "content-filter",
    "tool-calls",
    "error",
    "other",
];
const PROVIDER: &[WireField] = &[optional("providerMetadata", Object)];
const PART: &[WireField] = &[required("id", String)];
const DELTA: &[WireField] = &[required("delta", String)];
const CALL: &[WireField] = &[required("toolCallId", String)];
const TOOL: &[WireField] = &[
    required("toolCallId", String),
    optional("providerMetadata", Object),
    optional("toolMetadata", Object),
    optional("providerExecuted", Boolean),
    optional("dynamic", Boolean),
];
const TOOL_NAME: &[WireField] = &[required("toolName", String), optional("title", String)];

chunk_types! {
    Start "start" [&[optional("messageId", String), optional("messageMetadata", Any)]]
    Finish "finish" [
        &[optional("finishReason", OneOf(&FINISH_REASONS)), optional("messageMetadata", Any)],
    ]
    Abort "abort" [&[optional("reason", String)]]
    Error "error" [&[required("errorText", String)]]
    StartStep "start-step" []
    FinishStep "finish-step" []
    MessageMetadata "message-metadata" [&[required("messageMetadata", Any)]]
    TextStart "text-start" [PART, PROVIDER]
    TextDelta "text-delta" [PART, DELTA, PROVIDER]
    TextEnd "text-end" [PART, PROVIDER]
    ReasoningStart "reasoning-start" [PART, PROVIDER]
    ReasoningDelta "reasoning-delta" [PART, DELTA, PROVIDER]
    ReasoningEnd "reasoning-end" [PART, PROVIDER]
    InputStart "tool-input-start" [
        TOOL_NAME,
        &[optional("inputEncoding", OneOf(&["json", "text"]))],
        TOOL,
    ]
    InputDelta "tool-input-delta" [CALL, &[required("inputTextDelta", String)]]
    InputAvailable "tool-input-available" [TOOL_NAME, &[required("input", Any)], TOOL]
    InputError "tool-input-error" [
        TOOL_NAME,
        &[required("input", Any), required("errorText", String)],
        TOOL,
    ]
    ApprovalRequest "tool-approval-request" [
        &[
            required("approvalId", String),
            optional("approvalDescriptor", Any),
            optional("inputSchemaInput", Any),
            optional("signature", String),
        ],
        CALL,
    ]
    OutputAvailable "tool-output-available" [
        &[required("output", Any), optional("preliminary", Boolean)],
        TOOL,
    ]
    OutputError "tool-output-error" [&[required("errorText", String)], TOOL]
    OutputDenied "tool-output-denied" [CALL]
    SourceUrl "source-url" [
        &[required("sourceId", String), required("url", String), optional("title", String)],
        PROVIDER,
    ]
    SourceDocument "source-document" [
        &[
            required("sourceId", String),
            required("mediaType", String),
            required("title", String),
            optional("filename", String),
        ],
        PROVIDER,
    ]
    File "file" [&[required("url", String), required("mediaType", String)], PROVIDER]
    Data "data-" [
        &[required("data", Any), optional("id", String), optional("transient", Boolean)],
    ]
}
