//! The list of protocols.

use super::{
    ag_ui::AgUi,
    ai_sdk::AiSdk,
    app_server::AppServer,
    chat::{AgentRequest, ChatCodec, MODEL_CODECS, MockCodec, read_model_request},
    codec::Codec,
    lime::Lime,
};
use crate::{json::parse_leniently, model::Protocol};

/// A record belongs to the first protocol that detects it.
pub(super) const CODECS: [&dyn Codec; 4] = [&Lime, &AgUi, &AppServer, &AiSdk];

pub(super) fn codec(protocol: Protocol) -> &'static dyn Codec {
    let codec = CODECS.into_iter().find(|it| it.protocol() == protocol);
    codec.expect("every protocol is in the list")
}

/// `None` for a protocol that no chat page speaks.
pub(crate) fn chat_codec(protocol: Protocol) -> Option<&'static dyn ChatCodec> {
    codec(protocol).chat()
}

/// The protocols that chat pages speak.
pub(crate) fn chat_codecs() -> impl Iterator<Item = &'static dyn ChatCodec> {
    CODECS.into_iter().filter_map(Codec::chat)
}

/// The protocols in which auic answers requests.
pub(crate) fn mock_codecs() -> impl Iterator<Item = MockCodec> {
    let of_agents = chat_codecs().map(MockCodec::Agent);
    of_agents.chain(MODEL_CODECS.map(MockCodec::Model))
}

/// Reads a request to an agent or a model, in whichever protocol it is. `None` for any other request.
///
/// `CopilotKit`'s `connect` has the body of a run. On its single route that is seen here, but
/// otherwise only the path tells them apart.
pub(crate) fn read_request(path: &str, body: &str) -> Option<AgentRequest> {
    let mut body = parse_leniently(body);
    if body["method"] == "agent/run" {
        body = body["body"].take();
    }
    let requests = chat_codecs().filter_map(|codec| codec.read_request(&body));
    let for_an_agent = requests.max_by_key(|request| request.confidence);
    for_an_agent.or_else(|| read_model_request(path, &body))
}
