//! Writes the assertions that say what a stream does.

use crate::{
    diagnostic::Mask,
    json::Value,
    model::{Body, Event},
};

/// Longer lists are only counted, and of longer texts only the start is given.
const LONGEST_LIST: usize = 6;
const LONGEST_TEXT: usize = 80;
/// How many buttons of a request are clicked.
const MOST_CLICKS: usize = 2;

/// The `case` blocks of a spec. A line that would show a secret is left out.
/// It names no id, since the next recording has others.
pub(crate) fn draft(state: &Value, events: &[&Event], mask: &Mask) -> String {
    let refs = [counted(state, "artifacts"), counted(state, "evidence")];
    let cases = [
        ("the outcome", outcome(state)),
        ("what the assistant says", said(state)),
        ("tools", tools(state)),
        ("approvals", approvals(state, events)),
        ("artifacts and evidence", refs.concat()),
        ("subagents", listed(state, "subagents.threads", &["status"])),
    ];
    let mut blocks = Vec::new();
    for (name, mut lines) in cases {
        lines.retain(|line| mask.apply(line) == *line);
        if !lines.is_empty() {
            blocks.push(format!(
                "case \"{name}\" {{\n  {}\n}}\n",
                lines.join("\n  ")
            ));
        }
    }
    blocks.join("\n")
}

/// A string as a spec writes it, with nothing in it that a terminal would obey.
pub(crate) fn literal(text: &str) -> String {
    let mut literal = String::new();
    for letter in serde_json::Value::from(text).to_string().chars() {
        if letter.is_control() {
            literal += &format!("\\u{:04x}", u32::from(letter));
        } else {
            literal.push(letter);
        }
    }
    literal
}

/// A value as a spec writes it.
pub(crate) fn value_literal(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => literal(text),
        serde_json::Value::Array(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(value_literal)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        serde_json::Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                let is_name = key.starts_with(|c: char| c.is_ascii_alphabetic())
                    && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let key = if is_name { key.clone() } else { literal(key) };
                format!("{key}: {}", value_literal(value))
            };
            format!(
                "{{{}}}",
                members.iter().map(member).collect::<Vec<_>>().join(", ")
            )
        }
        scalar => scalar.to_string(),
    }
}

fn outcome(state: &Value) -> Vec<String> {
    let status = literal(&state.string("runtime.status").unwrap_or_default());
    vec![
        format!("expect runtime.status == {status}"),
        format!(r#"dom ".agent-ui-projection" attr "data-runtime-status" == {status}"#),
    ]
}

fn said(state: &Value) -> Vec<String> {
    const SAID: &str = r#"messages.where(type == "text" and role == "assistant")"#;
    let is_said = |part: &Value| {
        part.string("type").as_deref() == Some("text")
            && part.string("role").as_deref() == Some("assistant")
    };
    let texts: Vec<_> = state
        .items("messages")
        .filter(is_said)
        .filter_map(|part| part.string("text"))
        .collect();
    let Some(last) = texts.last() else {
        return Vec::new();
    };
    let start: String = last.chars().take(LONGEST_TEXT).collect();
    let test = if start.len() < last.len() {
        "startsWith"
    } else {
        "=="
    };
    vec![
        format!("expect {SAID}.len == {}", texts.len()),
        format!("expect {SAID}[-1].text {test} {}", literal(&start)),
    ]
}

fn tools(state: &Value) -> Vec<String> {
    let mut lines = listed(state, "toolCalls.calls", &["toolName", "status"]);
    if let Some(failed @ 1..) = state.len("toolCalls.failedCallIds") {
        lines.push(format!(
            r#"dom ".agent-tool-call.failed, .agent-tool-call.blocked" count == {failed}"#
        ));
    }
    lines
}

/// One line that gives the length of a list, or none for an empty list.
fn counted(state: &Value, path: &str) -> Vec<String> {
    match state.len(path).unwrap_or(0) {
        0 => Vec::new(),
        count => vec![format!("expect {path}.len == {count}")],
    }
}

/// One line that gives these fields of every item of a list, or none for an empty list.
fn listed(state: &Value, path: &str, fields: &[&str]) -> Vec<String> {
    if !(1..=LONGEST_LIST).contains(&state.len(path).unwrap_or(0)) {
        return counted(state, path);
    }
    let row = |cells: Vec<String>| {
        if cells.len() == 1 {
            cells.concat()
        } else {
            format!("[{}]", cells.join(", "))
        }
    };
    let row_of = |item: Value| {
        row(fields
            .iter()
            .map(|field| literal(&item.string(field).unwrap_or_default()))
            .collect())
    };
    let mapped = row(fields.iter().map(ToString::to_string).collect());
    let rows: Vec<_> = state.items(path).map(row_of).collect();
    vec![format!(
        "expect {path}.map({mapped}) == [{}]",
        rows.join(", ")
    )]
}

/// At the first request, its buttons are the only ones.
fn approvals(state: &Value, events: &[&Event]) -> Vec<String> {
    let mut requests = events.iter().filter_map(|event| match &event.body {
        Body::Request(request) => Some(request),
        _ => None,
    });
    let Some(request) = requests.next() else {
        return Vec::new();
    };
    let header = match requests.next() {
        None => r#"after each (eventClass == "action.required")"#,
        Some(_) => "eventually",
    };
    // Any other word would need escaping in a selector.
    let plain = request
        .controls
        .iter()
        .filter(|control| control.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let mut clicks = String::new();
    for control in plain.take(MOST_CLICKS) {
        clicks += &format!(
            "    click \"[data-action-decision={control}]\" calls onResolveAction where args[1].decision == \"{control}\"\n"
        );
    }
    let mut lines = Vec::new();
    if !clicks.is_empty() {
        lines.push(format!("{header} {{\n{clicks}  }}"));
    }
    let pending = state.len("readModel.pendingActions").unwrap_or(0);
    lines.push(format!("expect readModel.pendingActions.len == {pending}"));
    lines
}
