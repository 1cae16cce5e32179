//! `OpenAI`'s Responses.

use std::sync::{LazyLock, Mutex, PoisonError};

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{
    ModelCodec, named_frame,
    reply::{Finish, Item, ItemKind, Reply},
};
use crate::protocol::chat::{Chunk, SentMessage};

/// Beyond this, the oldest is forgotten.
const MAX_STORED: usize = 2000;

/// This API keeps what it has said, so a request may hold only its id. For the id of each item and each
/// response, these are the items that it stands for.
static STORED: LazyLock<Mutex<IndexMap<String, Vec<Value>>>> = LazyLock::new(Mutex::default);

#[derive(Debug)]
pub(super) struct Responses;

impl ModelCodec for Responses {
    fn title(&self) -> &'static str {
        "OpenAI's Responses"
    }

    fn read_messages(&self, path: &str, body: &Value) -> Option<Vec<SentMessage>> {
        if !path.ends_with("/responses") || !body["model"].is_string() {
            return None;
        }
        let instructions = body["instructions"].as_str();
        let instructions = instructions.map(|it| json!({"role": "system", "content": it}));
        let read = |item: Value| match item["type"].as_str() {
            Some("reasoning") => None,
            Some("function_call") => Some(SentMessage::read(&json!({"role": "assistant"}))),
            Some("function_call_output") => Some(SentMessage::read(
                &json!({"role": "tool", "content": item["output"]}),
            )),
            _ => Some(SentMessage::read(&item)),
        };
        Some(
            instructions
                .into_iter()
                .chain(input_of(body))
                .filter_map(read)
                .collect(),
        )
    }

    fn stream(&self, reply: &Reply, request: &Value) -> Vec<Chunk> {
        let begun = response(reply, request, "in_progress");
        let mut records = vec![
            (reply.start, "created", json!({"response": begun})),
            (reply.start, "in_progress", json!({"response": begun})),
        ];
        for (index, item) in reply.items.iter().enumerate() {
            for (place, name, mut record) in records_of(item) {
                record["output_index"] = index.into();
                records.push((place, name, record));
            }
        }
        let whole = self.whole(reply, request);
        match &reply.finish {
            Finish::CutOff => {}
            Finish::Error(message) => {
                let mut error = self.error(message);
                (error["code"], error["message"]) =
                    ("server_error".into(), message.as_str().into());
                records.push((reply.end, "error", error));
                records.push((reply.end, "failed", json!({"response": whole})));
            }
            Finish::Length | Finish::Filter => {
                records.push((reply.end, "incomplete", json!({"response": whole})));
            }
            Finish::Stop | Finish::Calls => {
                records.push((reply.end, "completed", json!({"response": whole})));
            }
        }
        let frame = |(number, (place, name, mut record)): (usize, (usize, &str, Value))| {
            let prefix = if name == "error" { "" } else { "response." };
            record["type"] = format!("{prefix}{name}").into();
            record["sequence_number"] = number.into();
            named_frame(place, &record)
        };
        records.into_iter().enumerate().map(frame).collect()
    }

    fn whole(&self, reply: &Reply, request: &Value) -> Value {
        let mut whole = response(reply, request, "completed");
        let output: Vec<_> = reply.items.iter().map(finished).collect();
        for item in &output {
            store(&item["id"], vec![item.clone()]);
        }
        store(&whole["id"], [input_of(request), output.clone()].concat());
        whole["output"] = output.into();
        whole["usage"] = json!({
            "input_tokens": 1, "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": 1, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 2,
        });
        let (status, key, details) = match &reply.finish {
            Finish::Length => (
                "incomplete",
                "incomplete_details",
                json!({"reason": "max_output_tokens"}),
            ),
            Finish::Filter => (
                "incomplete",
                "incomplete_details",
                json!({"reason": "content_filter"}),
            ),
            Finish::Error(message) => (
                "failed",
                "error",
                json!({"code": "server_error", "message": message}),
            ),
            _ => return whole,
        };
        (whole["status"], whole[key]) = (status.into(), details);
        whole
    }
}

/// With no output yet.
fn response(reply: &Reply, request: &Value, status: &str) -> Value {
    json!({
        "id": format!("resp_{}", reply.id), "object": "response", "created_at": 1, "status": status, "model": request["model"],
        "output": [], "error": null, "incomplete_details": null, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
    })
}

/// The place, the type and the other members of each record of an item.
fn records_of(item: &Item) -> Vec<(usize, &'static str, Value)> {
    let (whole, content) = (finished(item), item.content());
    let mut begun = whole.clone();
    begun["status"] = "in_progress".into();
    let mut at = json!({"item_id": whole["id"]});
    let (list, [part_added, delta, done, part_done]) = match item.kind {
        ItemKind::Text => {
            (at["content_index"], at["logprobs"]) = (0.into(), json!([]));
            (
                "content",
                [
                    "content_part.added",
                    "output_text.delta",
                    "output_text.done",
                    "content_part.done",
                ],
            )
        }
        ItemKind::Reasoning => {
            at["summary_index"] = 0.into();
            (
                "summary",
                [
                    "reasoning_summary_part.added",
                    "reasoning_summary_text.delta",
                    "reasoning_summary_text.done",
                    "reasoning_summary_part.done",
                ],
            )
        }
        ItemKind::Call(_) => (
            "arguments",
            [
                "",
                "function_call_arguments.delta",
                "function_call_arguments.done",
                "",
            ],
        ),
    };
    let with = |key: &str, value: Value| {
        let mut record = at.clone();
        record[key] = value;
        record
    };
    let part = whole[list].get(0);
    begun[list] = part.map_or(json!(""), |_| json!([]));
    let mut records = vec![(item.start, "output_item.added", json!({"item": begun}))];
    if let Some(part) = part {
        let mut empty = part.clone();
        empty["text"] = "".into();
        records.push((item.start, part_added, with("part", empty)));
    }
    for (place, text) in &item.deltas {
        records.push((*place, delta, with("delta", text.as_str().into())));
    }
    if let Some(end) = item.end {
        records.push((
            end,
            done,
            with(part.map_or(list, |_| "text"), content.into()),
        ));
        records.extend(part.map(|it| (end, part_done, with("part", it.clone()))));
        records.push((end, "output_item.done", json!({"item": whole})));
    }
    records
}

fn finished(item: &Item) -> Value {
    let (id, content) = (&item.id, item.content());
    match &item.kind {
        ItemKind::Text => json!({
            "id": format!("msg_{id}"), "type": "message", "status": "completed", "role": "assistant",
            "content": [{"type": "output_text", "text": content, "annotations": []}],
        }),
        ItemKind::Reasoning => json!({
            "id": format!("rs_{id}"), "type": "reasoning", "summary": [{"type": "summary_text", "text": content}],
        }),
        ItemKind::Call(name) => json!({
            "id": format!("fc_{id}"), "type": "function_call", "status": "completed",
            "call_id": format!("call_{id}"), "name": name, "arguments": content,
        }),
    }
}

/// The items of a request, with those that it only names.
fn input_of(body: &Value) -> Vec<Value> {
    let stored = STORED.lock().unwrap_or_else(PoisonError::into_inner);
    let named = |id: &Value| {
        id.as_str()
            .and_then(|id| stored.get(id))
            .cloned()
            .unwrap_or_default()
    };
    let mut input = named(&body["previous_response_id"]);
    match &body["input"] {
        Value::Array(items) => {
            for item in items {
                if item["type"] == "item_reference" {
                    input.extend(named(&item["id"]));
                } else {
                    input.push(item.clone());
                }
            }
        }
        prompt => input.push(json!({"role": "user", "content": prompt})),
    }
    input
}

fn store(id: &Value, items: Vec<Value>) {
    let mut stored = STORED.lock().unwrap_or_else(PoisonError::into_inner);
    stored.insert(id.as_str().unwrap_or_default().into(), items);
    if stored.len() > MAX_STORED {
        stored.shift_remove_index(0);
    }
}
