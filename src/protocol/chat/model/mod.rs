//! The APIs by which an app asks a model. auic reads their requests and writes their responses, but checks no stream in them.

mod chat_completions;
mod input;
mod messages;
mod reply;
mod responses;

use serde_json::{Value, json};

pub(crate) use self::reply::{LAST_WORD_AFTER_STOP, WORD_AFTER_STOP};
pub(super) use self::{input::example_of, reply::Reply};
use super::{AgentRequest, Chunk, Confidence, MockCodec, SentMessage};

pub(crate) const MODEL_CODECS: [&dyn ModelCodec; 3] = [
    &chat_completions::ChatCompletions,
    &responses::Responses,
    &messages::Messages,
];

/// Reads the requests and writes the responses of one model API.
pub(crate) trait ModelCodec: Sync + std::fmt::Debug {
    /// Its name in a sentence: "the app speaks …".
    fn title(&self) -> &'static str;

    /// The messages of a request, with its instructions first. `None` if the request is not in this API.
    fn read_messages(&self, path: &str, body: &Value) -> Option<Vec<SentMessage>>;

    /// The frames of a streamed response. `request` is the body that it answers.
    fn stream(&self, reply: &Reply, request: &Value) -> Vec<Chunk>;

    /// The body of a response that is not streamed.
    fn whole(&self, reply: &Reply, request: &Value) -> Value;

    /// The body of a response with the status of an error.
    fn error(&self, message: &str) -> Value {
        json!({"error": {"message": message, "type": "server_error", "param": null, "code": "server_error"}})
    }
}

pub(crate) fn read_request(path: &str, body: &Value) -> Option<AgentRequest> {
    let path = path.trim_end_matches('/');
    MODEL_CODECS.into_iter().find_map(|codec| {
        let messages = codec.read_messages(path, body)?;
        let tools = super::items(&body["tools"]).iter().filter_map(|tool| {
            let name = tool.get("function").unwrap_or(tool)["name"].as_str();
            name.map(String::from)
        });
        Some(AgentRequest {
            codec: MockCodec::Model(codec),
            confidence: Confidence::Sure,
            messages,
            answers: Vec::new(),
            tools: tools.collect(),
            body: body.clone(),
        })
    })
}

/// The answer to `GET …/models`, which the clients of both makers can read.
pub(crate) fn model_list() -> String {
    let model = json!({
        "id": "auic", "object": "model", "created": 0, "owned_by": "auic",
        "type": "model", "display_name": "auic", "created_at": "1970-01-01T00:00:00Z",
    });
    let list = json!({"object": "list", "data": [model], "has_more": false, "first_id": "auic", "last_id": "auic"});
    list.to_string()
}

/// A frame whose event has the name of its record's `type`.
fn named_frame(after: usize, record: &Value) -> Chunk {
    let name = record["type"].as_str().unwrap_or_default();
    let bytes = format!("event: {name}\ndata: {record}\n\n").into();
    Chunk { after, bytes }
}
