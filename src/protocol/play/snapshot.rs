//! An AG-UI client drops each message that a snapshot lacks, so one must repeat the page's own.

use foldhash::HashMap;
use serde_json::Value as JsonValue;

use super::{request::items, stamp::Stamp};
use crate::json::{Json, Value};

/// The messages of the request, and then what the fixture's snapshot has after its last prompt.
pub(super) fn for_page(recorded: Json, stamp: &Stamp) -> Vec<JsonValue> {
    let recorded = Value::from(recorded).to_json();
    let since_prompt = items(&recorded).rsplit(|it| it["role"] == "user").next();
    let mut messages = stamp.request.raw_messages().to_vec();
    let places_by = |key: &str| -> HashMap<String, usize> {
        let places = messages.iter().enumerate();
        places
            .filter_map(|(place, message)| Some((message[key].as_str()?.into(), place)))
            .collect()
    };
    let (by_id, results) = (places_by("id"), places_by("toolCallId"));

    for message in since_prompt.unwrap_or_default() {
        let id = message["id"].as_str().unwrap_or_default();
        let call = message["toolCallId"].as_str();
        let result = call.and_then(|call| results.get(&stamp.fresh(call)));
        let mut fresh = with_fresh_ids(message.clone(), stamp);
        if let Some(&place) = result {
            // A call has one result, and that of the page's own tool is the page's to give.
            if !call.is_some_and(|call| stamp.is_pages_call(call)) {
                fresh["id"] = messages[place]["id"].take();
                messages[place] = fresh;
            }
        } else if let Some(&place) = by_id.get(&stamp.fresh(id)) {
            messages[place] = fresh;
        } else if !was_sent_before(message, stamp) {
            messages.push(fresh);
        }
    }
    messages
}

/// The page has such a message, though perhaps under an id of its own.
fn was_sent_before(message: &JsonValue, stamp: &Stamp) -> bool {
    let holders = std::iter::once(message).chain(items(&message["toolCalls"]));
    let mut ids = holders.filter_map(|it| it["id"].as_str());
    ids.any(|id| stamp.is_old(id))
}

fn with_fresh_ids(mut message: JsonValue, stamp: &Stamp) -> JsonValue {
    let freshen = |id: Option<&mut JsonValue>| {
        if let Some(JsonValue::String(id)) = id {
            *id = stamp.fresh(id);
        }
    };
    freshen(message.get_mut("id"));
    freshen(message.get_mut("toolCallId"));
    if let Some(JsonValue::Array(calls)) = message.get_mut("toolCalls") {
        for call in calls {
            freshen(call.get_mut("id"));
            if let Some(JsonValue::String(name)) = call.pointer_mut("/function/name") {
                *name = stamp.names.tool(name).into();
            }
        }
    }
    message
}
