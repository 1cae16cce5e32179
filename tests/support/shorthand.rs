//! Lime events with only the fields that matter, as the unit tests, the command-line tests and the
//! examples in `docs/rules.md` all write them.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::json;

/// JSON Lines from lines such as `tool.started "toolCallId": "c1"`.
pub(crate) fn stream(events: &[impl AsRef<str>]) -> String {
    let mut lines = String::new();
    for event in events {
        lines += &match event.as_ref().split_once(' ') {
            Some((class, fields)) => format!("{{\"eventClass\": \"{class}\", {fields}}}\n"),
            None => format!("{{\"eventClass\": \"{}\"}}\n", event.as_ref()),
        };
    }
    with_envelopes(&lines)
}

/// Completes each event that starts `{"eventClass": …`. It works on text, so broken JSON stays broken.
pub(crate) fn with_envelopes(text: &str) -> String {
    static EVENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\{"eventClass": ?"([^"]*)"([^\n]*)"#).unwrap());
    let mut number = 0;
    let complete = |found: &Captures| {
        number += 1;
        with_envelope(&found[1], &found[2], number)
    };
    EVENT.replace_all(text, complete).into()
}

/// `rest` is all that follows the class on its line.
fn with_envelope(class: &str, rest: &str, number: usize) -> String {
    let (family, verb) = class.split_once('.').unwrap_or_default();
    let kind = match family {
        "tool" | "action" | "model" | "evidence" => family,
        "artifact" => "draft",
        "reasoning" => "note",
        "subagent" | "task" | "handoff" => "handoff",
        _ => "state",
    };
    let status = match verb {
        "failed" | "canceled" | "blocked" => verb,
        "required" => "blocked",
        "started" | "delta" | "args" | "progress" => "running",
        _ => "completed",
    };
    let defaults = json!({
        "id": format!("e{number}"),
        "sequence": number,
        "kind": kind,
        "status": status,
        "title": class,
        "runtimeId": "test",
        "schemaVersion": "lime-runtime-event/v0.1",
        "createdAt": "2026-05-04T08:30:00Z",
    });
    // What stands in the payload, or after the list that the event is in, is not the event's own.
    let before_payload = rest.split(r#""payload""#).next().unwrap();
    let own_fields = before_payload.split(']').next().unwrap();
    let mut event = format!("{{\"eventClass\": \"{class}\"");
    for (key, value) in defaults.as_object().unwrap() {
        if !own_fields.contains(&format!("\"{key}\"")) {
            event += &format!(", \"{key}\": {value}");
        }
    }
    event + rest
}
