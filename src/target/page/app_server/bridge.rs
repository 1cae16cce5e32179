//! The HTTP bridge by which Lime's chat reaches its App Server from a plain browser.

use serde_json::{Value, json};
use url::Url;

use super::AppServer;
use crate::{json::parse_leniently, protocol::chat::items, target::page::guard::OutgoingRequest};

/// Lime's renderer has no setting for it.
pub(crate) const ADDRESS: &str = "http://127.0.0.1:3030";
/// The most messages in a poll that names no limit.
const USUAL_LIMIT: u64 = 100;

/// The content type and the body of the answer to a `GET`, if that is one of the bridge's.
pub(crate) fn answer_to_get(url: &Url) -> Option<(&'static str, &'static str)> {
    match url.path() {
        _ if !is_the_bridge(url) => None,
        "/health" => Some((
            "application/json",
            r#"{"status":"ok","transport":"electron-host"}"#,
        )),
        // The events of the desktop. Those of the App Server are polled.
        "/events" if url.query().is_some_and(|it| it.starts_with("event")) => {
            Some(("text/event-stream", "retry: 3600000\n\n"))
        }
        _ => None,
    }
}

/// The body of a request, if that is a command for the bridge.
pub(crate) fn command_in(request: &OutgoingRequest) -> Option<Value> {
    let is_invoke =
        request.is_pages_fetch && is_the_bridge(&request.url) && request.url.path() == "/invoke";
    let body = is_invoke.then(|| parse_leniently(request.body))?;
    body["cmd"].is_string().then_some(body)
}

impl AppServer {
    /// The body of the bridge's response to a command.
    pub(crate) fn invoke(&mut self, command: &Value) -> Value {
        let request = &command["args"]["request"];
        let messages = match command["cmd"].as_str().unwrap_or_default() {
            "app_server_handle_json_lines" => {
                let lines = items(&request["lines"]).iter().filter_map(Value::as_str);
                lines
                    .filter_map(|line| self.receive(&parse_leniently(line)))
                    .collect()
            }
            "app_server_drain_events" => {
                self.poll(request["limit"].as_u64().unwrap_or(USUAL_LIMIT) as usize)
            }
            other => {
                return match super::FIXED_RESULTS.get(other) {
                    Some(result) => json!({"result": result}),
                    None => json!({"error": format!("Unsupported command: {other}")}),
                };
            }
        };
        let lines: Vec<_> = messages.iter().map(|it| format!("{it}\n")).collect();
        json!({"result": {"lines": lines}})
    }
}

fn is_the_bridge(url: &Url) -> bool {
    url.origin().ascii_serialization() == ADDRESS
}
