//! A request to an agent, in the same form for every protocol.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Answer, AnswerTo, ChatCodec, Chunk, MockCodec, model::Reply};
use crate::{
    json::SharedJson,
    protocol::{app_server::is_approval, framing::sse, script::Decision},
};

pub(crate) type Headers = &'static [(&'static str, &'static str)];

pub(crate) const JSON: Headers = &[("content-type", "application/json")];
/// The SDKs wait for seconds before they try again, unless they are told otherwise.
const MODEL_ERROR_HEADERS: Headers = &[
    ("content-type", "application/json"),
    ("retry-after-ms", "10"),
    ("x-should-retry", "false"),
];
/// What a model says to a request that is no part of the conversation, such as one for a title.
const ASIDE: &str = "Zaside";

/// What the protocols call a part of a message that is text, and one that is an attachment.
const TEXT_PARTS: [&str; 3] = ["text", "input_text", "output_text"];
const FILE_PARTS: [&str; 8] = [
    "file",
    "localImage",
    "image",
    "document",
    "binary",
    "image_url",
    "input_image",
    "input_file",
];

/// A request for an agent's next response.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct AgentRequest {
    #[serde(skip)]
    pub codec: MockCodec,
    #[serde(skip)]
    pub confidence: Confidence,
    pub messages: Vec<SentMessage>,
    /// What it says to the questions that the last response left open.
    pub answers: Vec<Answer>,
    /// The tools that the page offers to run itself.
    pub tools: Vec<String>,
    /// Without the envelope of `CopilotKit`'s single route.
    pub body: Value,
}

/// How sure it is that a request is for an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Confidence {
    /// It has a chat's messages, as a request for a title may too.
    Likely,
    Sure,
}

/// A message in a request.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct SentMessage {
    pub role: String,
    /// Its text parts, joined.
    pub text: String,
    #[serde(skip)]
    pub has_file: bool,
    /// One of its parts is a call with its output.
    #[serde(skip)]
    pub has_output: bool,
}

impl AgentRequest {
    pub(in crate::protocol) fn new(
        codec: &'static dyn ChatCodec,
        confidence: Confidence,
        answers: Vec<Answer>,
        body: &Value,
    ) -> Self {
        Self {
            codec: MockCodec::Agent(codec),
            confidence,
            messages: messages_in(body).iter().map(SentMessage::read).collect(),
            answers,
            tools: tool_names(body),
            body: body.clone(),
        }
    }

    /// A `turn/start` with these params.
    pub(crate) fn from_turn_start(params: &Value) -> Self {
        let prompt = SentMessage::read(&json!({"role": "user", "content": params["input"]}));
        Self {
            messages: vec![prompt],
            body: params.clone(),
            ..Self::of_replies(&[])
        }
    }

    /// An App Server goes on with a turn once the client has sent these replies to its requests.
    pub(crate) fn of_replies(replies: &[Value]) -> Self {
        let answer = |reply: &Value| {
            let is_accepted = is_approval(SharedJson::from(&reply["result"]).json());
            Answer {
                to: AnswerTo::approval(&reply["id"]),
                // The server takes an error, and what it cannot read, for a refusal.
                decision: Some(if is_accepted {
                    Decision::Approve
                } else {
                    Decision::Reject
                }),
                payload: reply["result"].clone(),
            }
        };
        Self {
            codec: MockCodec::AppServer,
            confidence: Confidence::Sure,
            messages: Vec::new(),
            answers: replies.iter().map(answer).collect(),
            tools: Vec::new(),
            body: replies.into(),
        }
    }

    /// False if, by design, it has only the last message.
    pub(crate) fn sends_history(&self) -> bool {
        self.body["messages"].is_array() || self.codec.is_model()
    }

    /// The text of the last message, if that is the user's.
    pub(crate) fn prompt(&self) -> Option<&str> {
        let last = self.messages.last()?;
        (last.role == "user").then_some(&last.text)
    }

    /// The id of its thread or chat.
    pub(crate) fn conversation(&self) -> Option<&str> {
        let mut ids = ["threadId", "id", "chatId"].into_iter();
        ids.find_map(|key| self.body[key].as_str())
    }

    /// What a spec sees.
    pub(crate) fn to_json(&self) -> Value {
        let mut json = json!({"messages": self.messages});
        if let Some(decision) = self.answers.first().and_then(|it| it.decision)
            && self.answers.iter().all(|it| it.decision == Some(decision))
        {
            json["decision"] = decision.name().into();
        }
        json["aborted"] = false.into();
        json["body"] = self.body.clone();
        json
    }

    /// A model may be asked for its whole answer at once.
    pub(crate) fn is_streamed(&self) -> bool {
        !self.codec.is_model() || self.body["stream"] == true
    }

    /// The headers of a successful response.
    pub(crate) fn headers(&self) -> Headers {
        match self.codec {
            MockCodec::Agent(codec) => codec.headers(),
            MockCodec::Model(_) if self.is_streamed() => &[("content-type", "text/event-stream")],
            MockCodec::Model(_) | MockCodec::AppServer => JSON,
        }
    }

    /// The headers and the body of a response with the status of an error.
    pub(crate) fn refusal(&self, reason: &str) -> (Headers, String) {
        match self.codec {
            MockCodec::Agent(_) | MockCodec::AppServer => {
                (&[("content-type", "text/plain")], reason.into())
            }
            MockCodec::Model(codec) => (MODEL_ERROR_HEADERS, codec.error(reason).to_string()),
        }
    }

    /// The body of a finished response with no content. A model says one word, since an app may ask again until it does.
    pub(crate) fn empty_response(&self) -> String {
        match self.codec {
            MockCodec::Agent(codec) => {
                let records = codec.empty_response(self);
                let data = records.iter().map(Value::to_string);
                let data = data.chain(codec.end_marker().map(String::from));
                data.map(|it| sse::write(&it)).collect()
            }
            MockCodec::AppServer => String::new(),
            MockCodec::Model(_) => {
                let format = self
                    .body
                    .get("response_format")
                    .unwrap_or(&self.body["text"]["format"]);
                let wants_json = format["type"]
                    .as_str()
                    .is_some_and(|it| it.starts_with("json"));
                let reply = Reply::of_text(new_id(), if wants_json { "{}" } else { ASIDE });
                let bytes: Vec<_> = self
                    .chunks_of(&reply)
                    .into_iter()
                    .flat_map(|it| it.bytes)
                    .collect();
                String::from_utf8_lossy(&bytes).into()
            }
        }
    }

    /// A model's response to it. One that is not streamed is one chunk, or none if it breaks off.
    pub(super) fn chunks_of(&self, reply: &Reply) -> Vec<Chunk> {
        match self.codec {
            MockCodec::Model(codec) if self.is_streamed() => codec.stream(reply, &self.body),
            MockCodec::Model(codec) if !reply.breaks_off() => vec![Chunk {
                after: reply.end,
                bytes: codec.whole(reply, &self.body).to_string().into(),
            }],
            _ => Vec::new(),
        }
    }
}

impl SentMessage {
    pub(super) fn read(message: &Value) -> Self {
        let content = message.get("parts").unwrap_or(&message["content"]);
        let texts = items(content)
            .iter()
            .filter(|part| TEXT_PARTS.iter().any(|it| part["type"] == *it));
        let is_a_file = |part: &Value| FILE_PARTS.iter().any(|it| part["type"] == *it);
        Self {
            has_file: items(content).iter().any(is_a_file),
            has_output: items(content)
                .iter()
                .any(|part| part["state"] == "output-available"),
            role: message["role"].as_str().unwrap_or_default().into(),
            text: match content {
                Value::String(text) => text.clone(),
                _ => texts.filter_map(|part| part["text"].as_str()).collect(),
            },
        }
    }
}

/// The answer of `CopilotKit`'s runtime to `info`, without which its client sends no run.
pub(crate) fn copilotkit_info() -> &'static str {
    r#"{"version":"1.0.0","agents":{"default":{"name":"default","description":"","className":"HttpAgent"}},"mode":"sse","audioFileTranscriptionEnabled":false}"#
}

/// The messages in a request's body, as the page wrote them.
pub(crate) fn messages_in(body: &Value) -> &[Value] {
    match (&body["messages"], &body["message"]) {
        (Value::Array(messages), _) => messages,
        (_, last @ Value::Object(_)) => std::slice::from_ref(last),
        _ => &[],
    }
}

/// The tools that a request's body offers. AG-UI lists them, and assistant-ui keys them by name.
pub(crate) fn tool_names(body: &Value) -> Vec<String> {
    if let Value::Object(by_name) = &body["tools"] {
        return by_name.keys().cloned().collect();
    }
    let tools = items(&body["tools"]).iter();
    let names = tools.filter_map(|tool| tool["name"].as_str());
    names.map(String::from).collect()
}

/// What the `$ref` of a JSON Schema points to in `root`.
pub(crate) fn referred<'s>(schema: &Value, root: &'s Value) -> Option<&'s Value> {
    root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
}

/// The items of a list. Any other value has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// An id for a request that auic writes. Some servers take only a UUID.
pub(crate) fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Adds a delta to the text that an object has under `key`.
pub(crate) fn append(object: &mut Value, key: &str, delta: &Value) {
    let Some(object) = object.as_object_mut() else {
        return;
    };
    if let Value::String(text) = object.entry(key).or_insert("".into()) {
        text.push_str(delta.as_str().unwrap_or_default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_approves_only_in_words_that_an_app_server_reads() {
        for (decision, expected) in [
            (json!("accept"), Decision::Approve),
            (
                json!({"acceptWithExecpolicyAmendment": {}}),
                Decision::Approve,
            ),
            (json!("accepted"), Decision::Reject),
            (json!("cancel"), Decision::Reject),
            (Value::Null, Decision::Reject),
        ] {
            let reply = json!({"id": 1, "result": {"decision": decision}});
            let request = AgentRequest::of_replies(&[reply]);
            assert_eq!(request.answers[0].decision, Some(expected), "{decision}");
        }
    }
}
