//! The types of chunk, and the fields of each. `fields.rs` says more of some that are `Any` here.

use super::Major;
use crate::protocol::shape::{
    WireField, WireShape,
    WireType::{Any, Boolean, String},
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

impl ChunkType {
    /// The oldest major that has it.
    pub(super) fn since(self) -> Major {
        match self {
            Self::ApprovalRequest | Self::OutputDenied => Major::Six,
            Self::ApprovalResponse
            | Self::Custom
            | Self::ReasoningFile
            | Self::SteeringMessage
            | Self::ResetStep => Major::Seven,
            _ => Major::Five,
        }
    }

    /// On other chunks, `providerMetadata` is an unknown field and may hold anything.
    pub(super) fn has_provider_metadata(self) -> bool {
        !matches!(
            self,
            Self::Start
                | Self::Finish
                | Self::Abort
                | Self::Error
                | Self::StartStep
                | Self::FinishStep
                | Self::ResetStep
                | Self::MessageMetadata
                | Self::InputDelta
                | Self::ApprovalRequest
                | Self::OutputDenied
                | Self::SteeringMessage
                | Self::Data
        )
    }
}

const PROVIDER: &[WireField] = &[optional("providerMetadata", Any)];
const PART: &[WireField] = &[required("id", String)];
const DELTA: &[WireField] = &[required("delta", String)];
const FILE: &[WireField] = &[required("url", String), required("mediaType", String)];
const CALL: &[WireField] = &[required("toolCallId", String)];
const TOOL: &[WireField] = &[
    required("toolCallId", String),
    optional("providerMetadata", Any),
    optional("toolMetadata", Any),
    optional("providerExecuted", Boolean),
    optional("dynamic", Boolean),
];
const TOOL_NAME: &[WireField] = &[required("toolName", String), optional("title", Any)];

chunk_types! {
    Start "start" [&[optional("messageId", String), optional("messageMetadata", Any)]]
    Finish "finish" [
        &[optional("finishReason", Any), optional("messageMetadata", Any)],
    ]
    Abort "abort" [&[optional("reason", Any)]]
    Error "error" [&[required("errorText", String)]]
    StartStep "start-step" []
    FinishStep "finish-step" []
    ResetStep "reset-step" []
    MessageMetadata "message-metadata" [&[required("messageMetadata", Any)]]
    TextStart "text-start" [PART, PROVIDER]
    TextDelta "text-delta" [PART, DELTA, PROVIDER]
    TextEnd "text-end" [PART, &[optional("citations", Any)], PROVIDER]
    ReasoningStart "reasoning-start" [PART, PROVIDER]
    ReasoningDelta "reasoning-delta" [PART, DELTA, PROVIDER]
    ReasoningEnd "reasoning-end" [PART, PROVIDER]
    InputStart "tool-input-start" [
        TOOL_NAME,
        &[optional("inputEncoding", Any)],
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
            optional("reason", Any),
            optional("isAutomatic", Any),
        ],
        CALL,
    ]
    ApprovalResponse "tool-approval-response" [
        &[
            required("approvalId", String),
            required("approved", Boolean),
            optional("reason", String),
            optional("providerExecuted", Boolean),
        ],
        PROVIDER,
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
    File "file" [FILE, PROVIDER]
    ReasoningFile "reasoning-file" [FILE, PROVIDER]
    Custom "custom" [&[required("kind", String)], PROVIDER]
    SteeringMessage "steering-message" [PART, &[required("parts", Any)]]
    Data "data-" [
        &[required("data", Any), optional("id", String), optional("transient", Boolean)],
    ]
}
