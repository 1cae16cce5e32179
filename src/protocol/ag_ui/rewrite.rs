//! Fits an event to the request that it answers.

use foldhash::HashMap;

use super::{outgoing::TANSTACK_BINDING, wire::EventType};
use crate::{
    json::{RawJson, Value},
    protocol::chat::{IdRewriter, StartedIds, items},
};

/// The members of an event that hold the id of a message or a call.
const ID_KEYS: [&str; 5] = [
    "messageId",
    "parentMessageId",
    "toolCallId",
    "parentToolCallId",
    "entityId",
];

pub(super) fn note_ids(event: RawJson, response: usize, ids: &mut StartedIds) {
    ids.add(event.get("parentMessageId"), response);
    let is_activity = matches!(
        event_type(event),
        Some(EventType::ActivityDelta | EventType::ActivitySnapshot)
    );
    if !is_activity {
        ids.add(event.get("messageId"), response);
    }
    for interrupt in event.list("outcome.interrupts") {
        ids.add(interrupt.get("id"), response);
    }
    ids.add_call(event, "toolCallName", response);
}

/// `None` for the result of a call that the page has ended itself.
pub(super) fn event(event: RawJson, ids: &IdRewriter) -> Option<String> {
    let body = &ids.request.body;
    let mut fresh: Vec<_> = ID_KEYS.iter().filter_map(|key| event.get(key)).collect();
    fresh.extend(event.list("outcome.pendingToolCallIds"));
    fresh.extend(event.list("outcome.interruptIds"));
    let mut others = Vec::new();
    for key in ["threadId", "runId"] {
        others.extend(event.get(key).map(|id| (id, body[key].clone())));
    }
    for interrupt in event.list("outcome.interrupts") {
        fresh.extend(
            ["id", "toolCallId"]
                .iter()
                .filter_map(|key| interrupt.get(key)),
        );
        if let Some(binding) = interrupt
            .get("metadata")
            .and_then(|it| it.member(TANSTACK_BINDING))
        {
            fresh.extend(
                ["interruptId", "toolCallId"]
                    .iter()
                    .filter_map(|key| binding.get(key)),
            );
            others.extend(
                binding
                    .get("interruptedRunId")
                    .map(|id| (id, body["runId"].clone())),
            );
        }
    }
    let call = event.string("toolCallId").unwrap_or_default();
    match event_type(event) {
        Some(EventType::CallResult) if ids.is_pages_call(&call) && ids.is_old(&call) => {
            return None;
        }
        Some(EventType::RunStarted) => {
            others.extend(event.get("input").map(|it| (it, body.clone())));
        }
        Some(EventType::MessagesSnapshot) => {
            let messages = event.get("messages");
            others.extend(messages.map(|it| (it, snapshot(it, ids).into())));
        }
        _ => {}
    }
    let text = ids.splice(event, fresh, event.get("toolCallName"), others);
    Some(without_pages_interrupts(event, text, ids))
}

pub(super) fn event_type(event: RawJson) -> Option<EventType> {
    EventType::named(&event.string("type")?)
}

/// A run that leaves only the page's own calls simply finishes.
fn without_pages_interrupts(recorded: RawJson, rewritten: String, ids: &IdRewriter) -> String {
    let is_pages = |it: RawJson| ids.is_pages_call(&it.string("toolCallId").unwrap_or_default());
    let are_pages: Vec<_> = recorded.list("outcome.interrupts").map(is_pages).collect();
    if !are_pages.contains(&true) {
        return rewritten;
    }
    let Ok(mut event) = serde_json::from_str::<serde_json::Map<_, _>>(&rewritten) else {
        return rewritten;
    };
    let interrupts = items(&event["outcome"]["interrupts"]).iter().zip(are_pages);
    let others = interrupts.filter(|(_, is_pages)| !is_pages);
    let others: Vec<_> = others.map(|(interrupt, _)| interrupt.clone()).collect();
    if others.is_empty() {
        event.shift_remove("outcome");
    } else {
        event["outcome"]["interrupts"] = others.into();
    }
    serde_json::Value::from(event).to_string()
}

/// The messages of the request, and then what the fixture's snapshot has after its last prompt.
/// A client drops each message that a snapshot lacks, so one must repeat the page's own.
fn snapshot(recorded: RawJson, ids: &IdRewriter) -> Vec<serde_json::Value> {
    let recorded = Value::from(recorded).to_json();
    let since_prompt = items(&recorded).rsplit(|it| it["role"] == "user").next();
    let mut messages = items(&ids.request.body["messages"]).to_vec();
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
        let result = call.and_then(|call| results.get(&ids.fresh(call)));
        let mut fresh = with_fresh_ids(message.clone(), ids);
        if let Some(&place) = result {
            // A call has one result, and that of the page's own tool is the page's to give.
            if !call.is_some_and(|call| ids.is_pages_call(call)) {
                fresh["id"] = messages[place]["id"].take();
                messages[place] = fresh;
            }
        } else if let Some(&place) = by_id.get(&ids.fresh(id)) {
            messages[place] = fresh;
        } else if !was_sent_before(message, ids) {
            messages.push(fresh);
        }
    }
    messages
}

/// The page has such a message, though perhaps under an id of its own.
fn was_sent_before(message: &serde_json::Value, ids: &IdRewriter) -> bool {
    let holders = std::iter::once(message).chain(items(&message["toolCalls"]));
    let mut held = holders.filter_map(|it| it["id"].as_str());
    held.any(|id| ids.is_old(id))
}

fn with_fresh_ids(mut message: serde_json::Value, ids: &IdRewriter) -> serde_json::Value {
    let freshen = |id: Option<&mut serde_json::Value>| {
        if let Some(serde_json::Value::String(id)) = id {
            *id = ids.fresh(id);
        }
    };
    freshen(message.get_mut("id"));
    freshen(message.get_mut("toolCallId"));
    if let Some(serde_json::Value::Array(calls)) = message.get_mut("toolCalls") {
        for call in calls {
            freshen(call.get_mut("id"));
            if let Some(serde_json::Value::String(name)) = call.pointer_mut("/function/name") {
                *name = ids.tool(name).into();
            }
        }
    }
    message
}
