//! What a user can say that an input is.

use super::ai_sdk::Major;
use crate::model::Protocol;

/// The value of `--from`: a protocol, and perhaps one version of it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum InputFormat {
    /// Runtime events of the Agent UI contract
    Lime,
    /// App Server events, reads, exports, logs and transcripts
    AppServer,
    /// AG-UI events
    AgUi,
    /// The UI message stream of AI SDK 5, 6 or 7
    AiSdk,
    /// The AI SDK's stream, as version 5 alone reads it
    #[value(name = "ai-sdk@5")]
    #[serde(rename = "ai-sdk@5")]
    AiSdk5,
    /// The AI SDK's stream, as version 6 alone reads it
    #[value(name = "ai-sdk@6")]
    #[serde(rename = "ai-sdk@6")]
    AiSdk6,
    /// The AI SDK's stream, as version 7 alone reads it
    #[value(name = "ai-sdk@7")]
    #[serde(rename = "ai-sdk@7")]
    AiSdk7,
}

impl InputFormat {
    pub(crate) fn protocol(self) -> Protocol {
        match self {
            Self::Lime => Protocol::Lime,
            Self::AppServer => Protocol::AppServer,
            Self::AgUi => Protocol::AgUi,
            Self::AiSdk | Self::AiSdk5 | Self::AiSdk6 | Self::AiSdk7 => Protocol::AiSdk,
        }
    }

    pub(super) fn ai_sdk_major(self) -> Option<Major> {
        match self {
            Self::AiSdk5 => Some(Major::Five),
            Self::AiSdk6 => Some(Major::Six),
            Self::AiSdk7 => Some(Major::Seven),
            Self::Lime | Self::AppServer | Self::AgUi | Self::AiSdk => None,
        }
    }
}
