//! The AI SDK's UI message stream as one of auic's protocols.

use serde_json::{Value, json};

use super::{
    client,
    decode::decode,
    encode::{DONE, encode},
    request::is_regenerating,
    steps,
    wire::ChunkType,
};
use crate::{
    json::RawJson,
    model::Protocol,
    protocol::{
        InputFormat,
        chat::{
            AgentRequest, Answer, AnswerTo, ChatCodec, Confidence, IdRewriter, StartedIds, items,
            messages_in, tool_names,
        },
        codec::Codec,
        framing::Document,
        script::{Decision, Encoded, Script},
        translator::Translator,
    },
};

/// What the AI SDK's transport, or the one in its guide to storing chats, gives as `trigger`.
const TRIGGERS: [&str; 4] = [
    "submit-message",
    "regenerate-message",
    "submit-user-message",
    "regenerate-assistant-message",
];

#[derive(Debug)]
pub(crate) struct AiSdk;

impl Codec for AiSdk {
    fn protocol(&self) -> Protocol {
        Protocol::AiSdk
    }

    fn detect(&self, record: RawJson) -> bool {
        chunk_type(record).is_some()
    }

    fn decode(&self, documents: &[Document], format: Option<InputFormat>, out: &mut Translator) {
        decode(documents, format.and_then(InputFormat::ai_sdk_major), out);
    }

    fn chat(&self) -> Option<&'static dyn ChatCodec> {
        Some(&Self)
    }
}

impl ChatCodec for AiSdk {
    fn protocol(&self) -> Protocol {
        Protocol::AiSdk
    }

    fn title(&self) -> &'static str {
        "the AI SDK's protocol"
    }

    fn first_request(&self, conversation: &str, message: &str, prompt: &str) -> Value {
        client::first_request(conversation, message, prompt)
    }

    fn next_request(
        &self,
        previous: &Value,
        response: &[Value],
        decision: Decision,
    ) -> Option<Value> {
        client::next_request(previous, response, decision)
    }

    fn read_request(&self, body: &Value) -> Option<AgentRequest> {
        let confidence = confidence(body)?;
        Some(AgentRequest::new(&Self, confidence, answers_in(body), body))
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("content-type", "text/event-stream"),
            ("cache-control", "no-cache"),
            ("x-vercel-ai-ui-message-stream", "v1"),
        ]
    }

    fn end_marker(&self) -> Option<&'static str> {
        Some(DONE)
    }

    /// A chat asks again while its last step has tools, and it sees only a step with a part.
    fn empty_response(&self, _: &AgentRequest) -> Vec<Value> {
        vec![
            json!({"type": "start"}),
            json!({"type": "start-step"}),
            json!({"type": "text-start", "id": "nothing"}),
            json!({"type": "text-end", "id": "nothing"}),
            json!({"type": "finish-step"}),
            json!({"type": "finish"}),
        ]
    }

    fn arrange_for_page(&self, script: &mut Script) {
        steps::add(script);
    }

    fn encode(&self, script: &Script) -> Encoded {
        encode(script)
    }

    fn note_ids(&self, chunk: RawJson, response: usize, ids: &mut StartedIds) {
        ids.add(chunk.get("messageId"), response);
        ids.add_call(chunk, "toolName", response);
        if chunk_type(chunk) == Some(ChunkType::ApprovalRequest) {
            ids.add(chunk.get("approvalId"), response);
        }
    }

    fn rewrite(&self, chunk: RawJson, ids: &IdRewriter) -> Option<String> {
        let call = chunk.string("toolCallId").unwrap_or_default();
        let mut fresh = vec![chunk.get("toolCallId"), chunk.get("approvalId")];
        let mut others = Vec::new();
        match chunk_type(chunk) {
            Some(ChunkType::OutputAvailable | ChunkType::OutputError | ChunkType::OutputDenied)
                if ids.is_pages_call(&call) && ids.is_old(&call) =>
            {
                return None;
            }
            Some(ChunkType::ApprovalRequest | ChunkType::ApprovalResponse)
                if ids.is_pages_call(&call) =>
            {
                return None;
            }
            Some(ChunkType::Start) => match continued_message(&ids.request.body) {
                Some(continued) => {
                    others.extend(chunk.get("messageId").map(|id| (id, continued.into())));
                }
                None => fresh.push(chunk.get("messageId")),
            },
            _ => {}
        }
        let fresh = fresh.into_iter().flatten();
        Some(ids.splice(chunk, fresh, chunk.get("toolName"), others))
    }
}

fn chunk_type(chunk: RawJson) -> Option<ChunkType> {
    ChunkType::named(&chunk.string("type")?)
}

fn confidence(body: &Value) -> Option<Confidence> {
    let messages = messages_in(body);
    let has_ui_messages = !messages.is_empty() && messages.iter().all(is_ui_message);
    let has_trigger = TRIGGERS.iter().any(|trigger| body["trigger"] == *trigger);
    let has_last_message = has_ui_messages && body["id"].is_string() && body["message"].is_object();
    // assistant-ui's `useDataStreamRuntime` sends a model's messages, and reads this protocol.
    let is_of_assistant_ui = !messages.is_empty() && body["runConfig"].is_object();
    if has_trigger || has_last_message || is_of_assistant_ui {
        Some(Confidence::Sure)
    } else {
        has_ui_messages.then_some(Confidence::Likely)
    }
}

fn is_ui_message(message: &Value) -> bool {
    let are_typed = |parts: &Vec<Value>| parts.iter().all(|part| part["type"].is_string());
    message["role"].is_string() && message["parts"].as_array().is_some_and(are_typed)
}

/// The tool parts of the last message that hold a decision, or the result of one of the page's own tools.
fn answers_in(body: &Value) -> Vec<Answer> {
    let parts = messages_in(body)
        .last()
        .map_or(&[][..], |it| items(&it["parts"]));
    let last_step = parts.rsplit(|part| part["type"] == "step-start").next();
    let last_step = last_step.unwrap_or_default();
    let mut answers = approvals_in(last_step);
    if answers.is_empty() {
        let tools = tool_names(body);
        for part in last_step {
            let name = part["type"]
                .as_str()
                .and_then(|it| it.strip_prefix("tool-"));
            let name = name.or(part["toolName"].as_str());
            if part["state"] == "output-available" && tools.iter().any(|it| Some(&**it) == name) {
                let call = AnswerTo::call(&part["toolCallId"]);
                answers.push(Answer::new(call, &part["output"]));
            }
        }
    }
    // A part keeps its decision for good if the server never ends its call, so older steps come last.
    if answers.is_empty() {
        approvals_in(parts)
    } else {
        answers
    }
}

fn approvals_in(parts: &[Value]) -> Vec<Answer> {
    let answered = parts
        .iter()
        .filter(|it| it["state"] == "approval-responded");
    let answer = |part: &Value| {
        let approved = &part["approval"]["approved"];
        Answer::new(AnswerTo::approval(&part["approval"]["id"]), approved)
    };
    answered.map(answer).collect()
}

/// The id of the assistant's message to which the response to this request adds.
fn continued_message(body: &Value) -> Option<&str> {
    let messages = messages_in(body);
    let is_named = |it: &&Value| it["id"].is_string() && it["id"] == body["messageId"];
    let message = messages.iter().find(is_named).or(messages.last())?;
    let trigger = body["trigger"].as_str().unwrap_or_default();
    if message["role"] != "assistant" || is_regenerating(trigger) {
        return None;
    }
    message["id"].as_str()
}
