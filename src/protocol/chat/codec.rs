//! What auic needs to know of a protocol to be its client, or its server.

use serde_json::Value;

use super::{AgentRequest, IdRewriter, ModelCodec, StartedIds};
use crate::{
    json::RawJson,
    model::Protocol,
    protocol::script::{Decision, Encoded, Script},
};

/// Reads and writes the requests and responses of one protocol that chat pages speak.
pub(crate) trait ChatCodec: Sync + std::fmt::Debug {
    fn protocol(&self) -> Protocol;

    /// Its name in a sentence: "the page speaks …".
    fn title(&self) -> &'static str;

    /// The request that starts a conversation with a prompt, given the ids of both.
    fn first_request(&self, conversation: &str, message: &str, prompt: &str) -> Value;

    /// The request that answers the approvals which a response leaves open, if it leaves any.
    fn next_request(
        &self,
        previous: &Value,
        response: &[Value],
        decision: Decision,
    ) -> Option<Value>;

    /// `None` if the body is no request to an agent in this protocol.
    fn read_request(&self, body: &Value) -> Option<AgentRequest>;

    /// The headers of a successful response.
    fn headers(&self) -> &'static [(&'static str, &'static str)];

    /// The data of the frame that follows a response's last record, if the protocol has one.
    fn end_marker(&self) -> Option<&'static str> {
        None
    }

    /// The records of a finished response with no content, after which no client asks again.
    fn empty_response(&self, request: &AgentRequest) -> Vec<Value>;

    /// Adds to a script what a server of this protocol sends to a page beside the conversation.
    fn arrange_for_page(&self, script: &mut Script);

    fn encode(&self, script: &Script) -> Encoded;

    /// Notes the messages, calls and approvals that a record starts.
    fn note_ids(&self, record: RawJson, response: usize, ids: &mut StartedIds);

    /// The record's text with the ids of one play. `None` if a server would not send it to this page.
    fn rewrite(&self, record: RawJson, ids: &IdRewriter) -> Option<String>;
}

/// A protocol in which auic answers requests.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MockCodec {
    Agent(&'static dyn ChatCodec),
    Model(&'static dyn ModelCodec),
    /// The dialect v2, which Lime's own chat speaks.
    AppServer,
}

impl MockCodec {
    /// Its name in a sentence: "the page speaks …".
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Agent(codec) => codec.title(),
            Self::Model(codec) => codec.title(),
            Self::AppServer => "the App Server's protocol",
        }
    }

    /// The protocol of the streams that it writes. auic checks no stream of a model's.
    pub(crate) fn protocol(self) -> Option<Protocol> {
        match self {
            Self::Agent(codec) => Some(codec.protocol()),
            Self::Model(_) => None,
            Self::AppServer => Some(Protocol::AppServer),
        }
    }

    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Model(_))
    }
}
