//! Writes the assertions that say what a stream does.

use crate::{contract::Event, diagnostic::Mask, json::Value};

/// Longer lists are only counted, and of longer texts only the start is given.
const LONGEST_LIST: usize = 6;
const LONGEST_TEXT: usize = 80;

/// The `case` blocks of a spec. A line that would show a secret is left out.
pub(crate) fn draft(state: &Value, events: &[&Event], mask: &Mask) -> String {
    let mut blocks = Vec::new();
    let mut case = |name: &str, lines: Vec<String>| {
        let lines: String = lines
            .iter()
            .filter(|line| mask.apply(line) == **line)
            .map(|line| format!("  {line}\n"))
            .collect();
        blocks.extend((!lines.is_empty()).then(|| format!("case \"{name}\" {{\n{lines}}}\n")));
    };
    let status = state.string("runtime.status").unwrap_or_default();
    let shown = format!(
        "dom \".agent-ui-projection\" attr \"data-runtime-status\" == {}",
        literal(&status)
    );
    case(
        "the outcome",
        vec![
            format!("expect runtime.status == {}", literal(&status)),
            shown,
        ],
    );
    case("what the assistant says", said(state));
    let mut tools = listed(state, "toolCalls.calls", &["toolName", "status"]);
    tools.extend(
        state
            .len("toolCalls.failedCallIds")
            .filter(|count| *count > 0)
            .map(|count| {
                format!(
                    "dom \".agent-tool-call.failed, .agent-tool-call.blocked\" count == {count}"
                )
            }),
    );
    case("tools", tools);
    case("approvals", approvals(state, events));
    case(
        "artifacts and evidence",
        [
            listed(state, "artifacts", &["id"]),
            listed(state, "evidence", &["id"]),
        ]
        .concat(),
    );
    case(
        "subagents",
        listed(state, "subagents.threads", &["threadId", "status"]),
    );
    blocks.join("\n")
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

fn listed(state: &Value, path: &str, fields: &[&str]) -> Vec<String> {
    let row = |cells: Vec<String>| {
        if cells.len() == 1 {
            cells.concat()
        } else {
            format!("[{}]", cells.join(", "))
        }
    };
    let values = |item: Value| {
        row(fields
            .iter()
            .map(|field| literal(&item.string(field).unwrap_or_default()))
            .collect())
    };
    match state.len(path).unwrap_or(0) {
        0 => Vec::new(),
        count if count > LONGEST_LIST => vec![format!("expect {path}.len == {count}")],
        _ => {
            let (mapped, items) = (
                row(fields.iter().map(|field| (*field).into()).collect()),
                state.items(path).map(values),
            );
            vec![format!(
                "expect {path}.map({mapped}) == [{}]",
                items.collect::<Vec<_>>().join(", ")
            )]
        }
    }
}

/// At the first request, its buttons are the only ones.
fn approvals(state: &Value, events: &[&Event]) -> Vec<String> {
    let Some(request) = events.iter().find(|event| event.class == "action.required") else {
        return Vec::new();
    };
    let controls = request
        .payload("controls")
        .into_iter()
        .flat_map(|controls| controls.items())
        .filter_map(|control| control.as_str());
    let plain = controls.filter(|control| {
        !control.is_empty() && control.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    let click = |control| {
        format!(
            "    click \"[data-action-decision={control}]\" calls onResolveAction where args[1].decision == \"{control}\"\n"
        )
    };
    let clicks: String = plain.take(2).map(click).collect();
    let block =
        (!clicks.is_empty()).then(|| format!("after {} {{\n{clicks}  }}", literal(request.id)));
    block
        .into_iter()
        .chain([format!(
            "expect readModel.pendingActions.len == {}",
            state.len("readModel.pendingActions").unwrap_or(0)
        )])
        .collect()
}

/// A string as a spec writes it, with nothing in it that a terminal would obey.
pub(crate) fn literal(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.into()
        }
    };
    serde_json::Value::from(text)
        .to_string()
        .chars()
        .map(escape)
        .collect()
}
