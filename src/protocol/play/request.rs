//! Telling a request to an agent from a page's other requests, and reading it.

use serde_json::{Value as JsonValue, json};

use super::{Answer, PageProtocol};
use crate::{
    json::{Json, Value},
    protocol::{ai_sdk::is_regenerating, script::Frames},
};

/// What the AI SDK's transport, or the one in its guide to storing chats, gives as `trigger`.
const TRIGGERS: [&str; 4] = [
    "submit-message",
    "regenerate-message",
    "submit-user-message",
    "regenerate-assistant-message",
];

/// A request for an agent's next response.
#[derive(Clone, Debug)]
pub(crate) struct AgentRequest {
    pub protocol: PageProtocol,
    pub likeness: Likeness,
    pub messages: Vec<SentMessage>,
    /// False if, by design, it has only the last message.
    pub sends_history: bool,
    /// What it says to the questions that the last response left open.
    pub answer: Option<Answer>,
    /// The tools that the page offers to run itself.
    pub tools: Vec<String>,
    /// Without the envelope of `CopilotKit`'s single route.
    pub body: JsonValue,
}

/// How much a request looks like one to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// It has a chat's messages, as a request for a title may too.
    Likely,
    Sure,
}

/// A message in a request.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SentMessage {
    pub role: String,
    /// Its text parts, joined.
    pub text: String,
}

impl AgentRequest {
    /// `CopilotKit`'s `connect` has the body of a run. On its single route that is seen here, but
    /// otherwise only the path tells them apart.
    pub(crate) fn recognise(body: &str) -> Option<Self> {
        // A page may send half of a surrogate pair, which `serde_json` refuses.
        let mut body = Value::from(Json::parse(body)?).to_json();
        if body["method"] == "agent/run" {
            body = body["body"].take();
        }
        let (protocol, likeness) = sort(&body)?;
        let sent = messages_of(&body);
        let tools = tool_names(&body["tools"]);
        Some(Self {
            protocol,
            likeness,
            messages: sent.iter().map(SentMessage::read).collect(),
            sends_history: body["messages"].is_array(),
            answer: match protocol {
                PageProtocol::AgUi => Answer::in_run(&body["resume"], sent, &tools),
                PageProtocol::AiSdk => sent.last().and_then(|it| Answer::in_message(it, &tools)),
            },
            tools,
            body,
        })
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
    pub(crate) fn to_json(&self) -> JsonValue {
        let message = |it: &SentMessage| json!({"role": it.role, "text": it.text});
        let mut json = json!({"messages": self.messages.iter().map(message).collect::<Vec<_>>()});
        if let Some(verdict) = self.answer.as_ref().and_then(|answer| answer.decision) {
            json["decision"] = verdict.name().into();
        }
        json["body"] = self.body.clone();
        json
    }

    /// Those of a successful answer.
    pub(crate) fn headers(&self) -> &'static [(&'static str, &'static str)] {
        const STREAM: (&str, &str) = ("content-type", "text/event-stream");
        const UNCACHED: (&str, &str) = ("cache-control", "no-cache");
        match self.protocol {
            PageProtocol::AgUi => &[STREAM, UNCACHED],
            PageProtocol::AiSdk => &[STREAM, UNCACHED, ("x-vercel-ai-ui-message-stream", "v1")],
        }
    }

    /// A finished response with no content, after which no client asks again.
    pub(crate) fn empty_answer(&self) -> String {
        let mut frames = Frames::default();
        match self.protocol {
            PageProtocol::AgUi => {
                let (thread, run) = (&self.body["threadId"], &self.body["runId"]);
                for name in ["RUN_STARTED", "RUN_FINISHED"] {
                    frames.write(&json!({"type": name, "threadId": thread, "runId": run}));
                }
            }
            // A chat asks again while its last step has tools, and it sees only a step with a part.
            PageProtocol::AiSdk => {
                frames.write(&json!({"type": "start"}));
                frames.write(&json!({"type": "start-step"}));
                frames.write(&json!({"type": "text-start", "id": "nothing"}));
                frames.write(&json!({"type": "text-end", "id": "nothing"}));
                frames.write(&json!({"type": "finish-step"}));
                frames.write(&json!({"type": "finish"}));
                frames.write_data("[DONE]");
            }
        }
        frames.into_body()
    }

    /// The messages as the page wrote them.
    pub(super) fn raw_messages(&self) -> &[JsonValue] {
        messages_of(&self.body)
    }

    /// The id of the assistant's message to which an AI SDK response adds.
    pub(super) fn continued_message(&self) -> Option<&str> {
        let trigger = self.body["trigger"].as_str().unwrap_or_default();
        let messages = self.raw_messages();
        let is_named = |it: &&JsonValue| it["id"].is_string() && it["id"] == self.body["messageId"];
        let message = messages.iter().find(is_named).or(messages.last())?;
        if message["role"] != "assistant" || is_regenerating(trigger) {
            return None;
        }
        message["id"].as_str()
    }
}

impl SentMessage {
    fn read(message: &JsonValue) -> Self {
        let content = message.get("parts").unwrap_or(&message["content"]);
        let texts = items(content).iter().filter(|part| part["type"] == "text");
        Self {
            role: message["role"].as_str().unwrap_or_default().into(),
            text: match content {
                JsonValue::String(text) => text.clone(),
                _ => texts.filter_map(|part| part["text"].as_str()).collect(),
            },
        }
    }
}

/// The answer of `CopilotKit`'s runtime to `info`, without which its client sends no run.
pub(crate) fn copilotkit_info() -> &'static str {
    r#"{"version":"1.0.0","agents":{"default":{"name":"default","description":"","className":"HttpAgent"}},"mode":"sse","audioFileTranscriptionEnabled":false}"#
}

fn sort(body: &JsonValue) -> Option<(PageProtocol, Likeness)> {
    let messages = messages_of(body);
    let has_ui_messages = !messages.is_empty() && messages.iter().all(is_ui_message);
    let has_trigger = TRIGGERS.iter().any(|trigger| body["trigger"] == *trigger);
    let is_run = body["threadId"].is_string() && body["runId"].is_string();
    if has_trigger || (has_ui_messages && body["id"].is_string() && body["message"].is_object()) {
        Some((PageProtocol::AiSdk, Likeness::Sure))
    } else if has_ui_messages {
        Some((PageProtocol::AiSdk, Likeness::Likely))
    } else if is_run && body["messages"].is_array() {
        Some((PageProtocol::AgUi, Likeness::Sure))
    } else {
        None
    }
}

fn messages_of(body: &JsonValue) -> &[JsonValue] {
    match (&body["messages"], &body["message"]) {
        (JsonValue::Array(messages), _) => messages,
        (_, last @ JsonValue::Object(_)) => std::slice::from_ref(last),
        _ => &[],
    }
}

fn is_ui_message(message: &JsonValue) -> bool {
    let are_typed = |parts: &Vec<JsonValue>| parts.iter().all(|part| part["type"].is_string());
    message["role"].is_string() && message["parts"].as_array().is_some_and(are_typed)
}

/// AG-UI lists the tools, and assistant-ui keys them by name.
fn tool_names(tools: &JsonValue) -> Vec<String> {
    if let JsonValue::Object(by_name) = tools {
        return by_name.keys().cloned().collect();
    }
    let names = items(tools).iter().filter_map(|tool| tool["name"].as_str());
    names.map(String::from).collect()
}

/// The items of a list. Any other value has none.
pub(super) fn items(list: &JsonValue) -> &[JsonValue] {
    list.as_array().map_or(&[], Vec::as_slice)
}
