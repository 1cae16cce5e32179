//! A client of AG-UI and AI SDK endpoints: it sends one prompt, and answers the approvals that follow.

mod ag_ui;
mod ai_sdk;
mod chat;
mod ending;
mod endpoint;
mod har;
mod http;
mod route;

pub(crate) use chat::{Chat, Opening, Talk};
pub(crate) use endpoint::{Endpoint, Header};
use serde_json::Value;

use super::Decision;

/// Some servers take only a UUID for the id of a thread.
fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Adds a delta to the text that an object has under `key`.
fn append(object: &mut Value, key: &str, delta: &Value) {
    let Some(object) = object.as_object_mut() else {
        return;
    };
    if let Value::String(text) = object.entry(key).or_insert("".into()) {
        text.push_str(delta.as_str().unwrap_or_default());
    }
}
