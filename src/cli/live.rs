//! The flags with which `check` and `record` talk to a live endpoint.

use std::{path::PathBuf, time::Duration};

use super::settings::invalid;
use crate::{
    finding::Finding,
    model::Protocol,
    protocol::{InputFormat, chat_codec, script::Decision},
    runner::files,
    transport::live::{Chat, Endpoint, Header, Opening},
};

/// Its answer is long enough to show whether it streams.
const USUAL_PROMPT: &str = "Say what you can help with, in three sentences.";

// clap would show a doc comment here as the help of the commands that share these.
#[derive(Clone, clap::Args)]
pub(super) struct Request {
    /// What the user says
    #[arg(long, value_name = "TEXT", help_heading = "Live agent")]
    pub prompt: Option<String>,

    /// Approve all that the agent asks about; the default is to decline
    #[arg(long, help_heading = "Live agent")]
    pub approve: bool,

    /// Send this header to the URL; may be repeated
    #[arg(
        short = 'H',
        long,
        value_name = "NAME: VALUE",
        help_heading = "Live agent"
    )]
    header: Vec<String>,

    /// Send this JSON to the URL as the first request, in place of a prompt
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "prompt",
        help_heading = "Live agent"
    )]
    body: Option<PathBuf>,
}

impl Request {
    pub(super) fn chat_with(
        &self,
        url: &str,
        from: Option<InputFormat>,
        timeout: Duration,
    ) -> Result<Chat, Box<Finding>> {
        // clap would quote a value that it refuses, and this one may be a credential.
        let headers: Result<Vec<Header>, _> = self.header.iter().map(|it| it.parse()).collect();
        let endpoint = Endpoint::new(url, &headers.map_err(invalid)?).map_err(invalid)?;
        Ok(Chat {
            endpoint,
            opening: self.opening(from.map(InputFormat::protocol))?,
            decision: self.decision(),
            timeout,
        })
    }

    pub(super) fn decision(&self) -> Decision {
        if self.approve {
            Decision::Approve
        } else {
            Decision::Reject
        }
    }

    /// A flag that was given, of those that only an HTTP endpoint has a use for.
    pub(super) fn http_flag(&self) -> Option<&'static str> {
        if !self.header.is_empty() {
            return Some("--header");
        }
        self.body.is_some().then_some("--body")
    }

    /// Any flag that was given.
    pub(super) fn any_flag(&self) -> Option<&'static str> {
        if self.prompt.is_some() {
            Some("--prompt")
        } else if self.approve {
            Some("--approve")
        } else {
            self.http_flag()
        }
    }

    fn opening(&self, protocol: Option<Protocol>) -> Result<Opening, Box<Finding>> {
        if let Some(path) = &self.body {
            let source = files::read_text(path)?;
            return match serde_json::from_str(&source.text) {
                Ok(body @ serde_json::Value::Object(_)) => Ok(Opening::Body(body)),
                Ok(_) => Err(invalid(format!(
                    "`{}` must hold a JSON object",
                    source.name
                ))),
                Err(error) => Err(invalid(format!("`{}` is not JSON: {error}", source.name))),
            };
        }
        let codec = protocol.and_then(chat_codec);
        if let (Some(protocol), None) = (protocol, codec) {
            return Err(invalid(format!(
                "auic can write a request in `ag-ui` or `ai-sdk`; for `{}`, pass one with `--body FILE`",
                protocol.name()
            )));
        }
        Ok(Opening::Prompt {
            text: self.prompt.as_deref().unwrap_or(USUAL_PROMPT).into(),
            codec,
        })
    }
}
