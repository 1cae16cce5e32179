//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{
    ModelCodec, named_frame,
    reply::{Finish, Item, ItemKind, Reply},
};
use crate::protocol::chat::{Chunk, SentMessage, items};

/// A client drops reasoning that has none.
const SIGNATURE: &str = "auic";

#[derive(Debug)]
pub(super) struct Messages;

impl ModelCodec for Messages {
    fn title(&self) -> &'static str {
        "Anthropic's Messages"
    }

    /// An app's own address for saving messages may end so too, but is sent no `max_tokens`.
    fn read_messages(&self, path: &str, body: &Value) -> Option<Vec<SentMessage>> {
        let sent = body["messages"].as_array()?;
        if !path.ends_with("/messages") || !body["max_tokens"].is_number() {
            return None;
        }
        let system = body
            .get("system")
            .map(|it| json!({"role": "system", "content": it}));
        let mut messages = Vec::from_iter(system.as_ref().map(SentMessage::read));
        for message in sent {
            let blocks = items(&message["content"]);
            let mut read = SentMessage::read(message);
            if read.text.is_empty() && blocks.iter().any(|it| it["type"] == "tool_result") {
                read.role = "tool".into();
            }
            // A client may join the prompts that follow each other, as after a failure.
            let texts = blocks.iter().filter_map(|it| it["text"].as_str());
            if read.role == "user" && !read.has_file && texts.clone().count() > 1 {
                let prompt = |text| SentMessage::read(&json!({"role": "user", "content": text}));
                messages.extend(texts.map(prompt));
            } else {
                messages.push(read);
            }
        }
        Some(messages)
    }

    fn stream(&self, reply: &Reply, request: &Value) -> Vec<Chunk> {
        let start = json!({"type": "message_start", "message": message(reply, request)});
        let mut frames = vec![named_frame(reply.start, &start)];
        for (index, item) in reply.items.iter().enumerate() {
            let delta = |place, delta: Value| {
                let record = json!({"type": "content_block_delta", "index": index, "delta": delta});
                named_frame(place, &record)
            };
            let start = json!({"type": "content_block_start", "index": index, "content_block": block(item, "")});
            frames.push(named_frame(item.start, &start));
            for (place, text) in &item.deltas {
                let change = match item.kind {
                    ItemKind::Text => json!({"type": "text_delta", "text": text}),
                    ItemKind::Reasoning => json!({"type": "thinking_delta", "thinking": text}),
                    ItemKind::Call(_) => json!({"type": "input_json_delta", "partial_json": text}),
                };
                frames.push(delta(*place, change));
            }
            if let Some(end) = item.end {
                if item.kind == ItemKind::Reasoning {
                    frames.push(delta(
                        end,
                        json!({"type": "signature_delta", "signature": SIGNATURE}),
                    ));
                }
                frames.push(named_frame(
                    end,
                    &json!({"type": "content_block_stop", "index": index}),
                ));
            }
        }
        let last = match (&reply.finish, stop_reason(&reply.finish)) {
            (Finish::Error(reason), _) => vec![self.error(reason)],
            (_, None) => Vec::new(),
            (_, Some(reason)) => vec![
                json!({"type": "message_delta", "delta": {"stop_reason": reason, "stop_sequence": null}, "usage": {"output_tokens": 1}}),
                json!({"type": "message_stop"}),
            ],
        };
        frames.extend(last.iter().map(|it| named_frame(reply.end, it)));
        frames
    }

    fn whole(&self, reply: &Reply, request: &Value) -> Value {
        let mut message = message(reply, request);
        message["content"] = reply
            .items
            .iter()
            .map(|it| block(it, &it.content()))
            .collect();
        message["stop_reason"] = stop_reason(&reply.finish).into();
        message
    }

    fn error(&self, message: &str) -> Value {
        json!({"type": "error", "error": {"type": "api_error", "message": message}})
    }
}

/// With no content yet.
fn message(reply: &Reply, request: &Value) -> Value {
    json!({
        "id": format!("msg_{}", reply.id), "type": "message", "role": "assistant", "model": request["model"], "content": [],
        "stop_reason": null, "stop_sequence": null, "usage": {"input_tokens": 1, "output_tokens": 1},
    })
}

fn block(item: &Item, content: &str) -> Value {
    match &item.kind {
        ItemKind::Text => json!({"type": "text", "text": content}),
        ItemKind::Reasoning => {
            json!({"type": "thinking", "thinking": content, "signature": SIGNATURE})
        }
        ItemKind::Call(name) => {
            let input = serde_json::from_str(content).unwrap_or(json!({}));
            json!({"type": "tool_use", "id": format!("toolu_{}", item.id), "name": name, "input": input})
        }
    }
}

fn stop_reason(finish: &Finish) -> Option<&'static str> {
    match finish {
        Finish::Stop => Some("end_turn"),
        Finish::Calls => Some("tool_use"),
        Finish::Length => Some("max_tokens"),
        Finish::Filter => Some("refusal"),
        Finish::Error(_) | Finish::CutOff => None,
    }
}
