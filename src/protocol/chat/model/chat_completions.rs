//! `OpenAI`'s Chat Completions.

use serde_json::{Value, json};

use super::{
    ModelCodec,
    reply::{Finish, ItemKind, Reply},
};
use crate::protocol::{
    chat::{Chunk, SentMessage},
    framing::sse,
};

#[derive(Debug)]
pub(super) struct ChatCompletions;

impl ModelCodec for ChatCompletions {
    fn title(&self) -> &'static str {
        "OpenAI's Chat Completions"
    }

    fn read_messages(&self, path: &str, body: &Value) -> Option<Vec<SentMessage>> {
        let messages = body["messages"].as_array()?;
        path.ends_with("/chat/completions")
            .then(|| messages.iter().map(SentMessage::read).collect())
    }

    fn stream(&self, reply: &Reply, request: &Value) -> Vec<Chunk> {
        let record = |choices| envelope("chat.completion.chunk", choices, reply, request);
        let delta = |delta| record(json!([{"index": 0, "delta": delta, "finish_reason": null}]));
        let mut records = vec![(
            reply.start,
            delta(json!({"role": "assistant", "content": ""})),
        )];
        let mut index = 0;
        for item in &reply.items {
            for (place, text) in &item.deltas {
                let change = match &item.kind {
                    ItemKind::Text => json!({"content": text}),
                    ItemKind::Reasoning => json!({"reasoning_content": text}),
                    ItemKind::Call(name) => {
                        let mut start = call(&item.id, name, "");
                        start["index"] = index.into();
                        records.push((*place, delta(json!({"tool_calls": [start]}))));
                        index += 1;
                        json!({"tool_calls": [{"index": index - 1, "function": {"arguments": text}}]})
                    }
                };
                records.push((*place, delta(change)));
            }
        }
        let reason = finish_reason(&reply.finish);
        if let Finish::Error(message) = &reply.finish {
            records.push((reply.end, self.error(message)));
        } else if reason.is_some() {
            let choices = json!([{"index": 0, "delta": {}, "finish_reason": reason}]);
            records.push((reply.end, record(choices)));
            if request["stream_options"]["include_usage"] == true {
                records.push((reply.end, with_usage(record(json!([])))));
            }
        }
        let data = records
            .into_iter()
            .map(|(place, it)| (place, it.to_string()));
        let data = data.chain(reason.map(|_| (reply.end, "[DONE]".into())));
        let frame = |(after, data): (usize, String)| Chunk {
            after,
            bytes: sse::write(&data).into(),
        };
        data.map(frame).collect()
    }

    fn whole(&self, reply: &Reply, request: &Value) -> Value {
        let mut message = json!({"role": "assistant", "content": reply.text(), "refusal": null});
        let mut calls = Vec::new();
        for item in &reply.items {
            match &item.kind {
                ItemKind::Text => {}
                ItemKind::Reasoning => message["reasoning_content"] = item.content().into(),
                ItemKind::Call(name) => calls.push(call(&item.id, name, &item.content())),
            }
        }
        if !calls.is_empty() {
            message["tool_calls"] = calls.into();
        }
        let reason = finish_reason(&reply.finish);
        let choices = json!([{"index": 0, "message": message, "finish_reason": reason}]);
        with_usage(envelope("chat.completion", choices, reply, request))
    }
}

fn envelope(object: &str, choices: Value, reply: &Reply, request: &Value) -> Value {
    let model = request["model"].as_str().unwrap_or("auic");
    let mut record = json!({"id": format!("chatcmpl-{}", reply.id), "object": object, "created": 1, "model": model});
    record["choices"] = choices;
    record
}

fn with_usage(mut record: Value) -> Value {
    record["usage"] = json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2});
    record
}

fn call(id: &str, name: &str, arguments: &str) -> Value {
    json!({"id": format!("call_{id}"), "type": "function", "function": {"name": name, "arguments": arguments}})
}

fn finish_reason(finish: &Finish) -> Option<&'static str> {
    match finish {
        Finish::Stop => Some("stop"),
        Finish::Calls => Some("tool_calls"),
        Finish::Length => Some("length"),
        Finish::Filter => Some("content_filter"),
        Finish::Error(_) | Finish::CutOff => None,
    }
}
