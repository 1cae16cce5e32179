//! The items that are some kind of work: commands, file changes, tool calls and handoffs.

use super::ItemPhase;
use crate::{
    json::{Json, SharedJson},
    model::{Body, CallFacts, CallStep, Class, Content, Facts, Scope, Status},
    protocol::{
        app_server::known::refuse,
        translator::{Translator, filled},
    },
    text::quote,
};

/// Any other item gets a note.
pub(crate) fn item(item: &SharedJson, phase: ItemPhase, out: &mut Translator) {
    let json = item.json();
    let kind = json.string("type").unwrap_or_default();
    let has_status = matches!(
        &*kind,
        "commandExecution" | "fileChange" | "mcpToolCall" | "dynamicToolCall"
    );
    // Any other status would be shown as success.
    if phase == ItemPhase::Completed
        && has_status
        && let Some(status) = json.string("status")
        && !matches!(&*status, "completed" | "failed" | "declined")
    {
        let problem = format!(
            "a completed `{kind}` needs the status `completed`, `failed` or `declined`, not {}",
            quote(&status)
        );
        refuse(problem, out.span(), out);
        return;
    }
    let status = status_of(json, phase);
    match &*kind {
        "commandExecution" => command(item, status, out),
        "fileChange" => file_change(item, status, out),
        "mcpToolCall" | "dynamicToolCall" | "imageGeneration" | "webSearch" | "sleep" => {
            tool_call(item, &kind, status, out);
        }
        "collabAgentToolCall" | "subAgentActivity" => handoff(json, status, out),
        _ => out.emit(Body::Note).set_title(Some(&kind)),
    }
}

fn status_of(item: Json, phase: ItemPhase) -> Status {
    if phase == ItemPhase::Started {
        return Status::Running;
    }
    match item.string("status").as_deref() {
        Some("declined") => Status::Canceled,
        Some("failed") => Status::Failed,
        _ if item.get("success").and_then(Json::as_bool) == Some(false) => Status::Failed,
        _ => Status::Completed,
    }
}

fn command(item: &SharedJson, status: Status, out: &mut Translator) {
    let mut facts = Facts::new();
    facts.add_text("toolName", Some("commandExecution"));
    facts.add_json("command", item.get("command"));
    facts.add_json("input", item.get("command"));
    facts.add_json("exitCode", item.get("exitCode"));
    facts.add_json("output", item.get("aggregatedOutput"));
    facts.add_text("status", Some(status.name()));
    let mut details = out.details(match status {
        Status::Running => Class::CommandStarted,
        _ => Class::CommandExited,
    });
    details.set_title(item.json().string("command").as_deref());
    details.payload = Some(facts);
    out.emit_described(scope_of_call(item.json(), out), status, details);
}

fn file_change(item: &SharedJson, status: Status, out: &mut Translator) {
    let path = item
        .list("changes")
        .next()
        .and_then(|change| change.get("path"));
    let mut details = out.details(match status {
        Status::Running => Class::PatchStarted,
        Status::Completed => Class::PatchApplied,
        _ => Class::PatchFailed,
    });
    details.set_title(
        path.as_ref()
            .and_then(|path| path.json().as_str())
            .as_deref(),
    );
    let mut facts = Facts::new();
    facts.add_text("toolName", Some("fileChange"));
    facts.add_json("path", path);
    facts.add_json("changes", item.get("changes"));
    if details.class == Class::PatchFailed {
        let given = item.json().string("status");
        facts.add_text(
            "failureCategory",
            Some(given.as_deref().unwrap_or(status.name())),
        );
    }
    details.payload = Some(facts);
    out.emit_described(scope_of_call(item.json(), out), status, details);
}

fn tool_call(item: &SharedJson, kind: &str, status: Status, out: &mut Translator) {
    let json = item.json();
    let tool = json.string("tool").unwrap_or(kind.into());
    let name = match json.string("server") {
        Some(server) => format!("mcp__{server}__{tool}"),
        None => tool.into(),
    };
    let content = |paths: [&str; 2]| {
        paths
            .iter()
            .find_map(|path| item.get(path))
            .map(Content::of)
    };
    let facts = CallFacts {
        name: Some(name.as_str().into()),
        parent_message: None,
        input: content(["arguments", "query"]),
        output: content(["result", "contentItems"]),
        error: content(["error.message", "error"]),
    };
    let step = match status {
        Status::Running => CallStep::Started,
        Status::Completed => CallStep::Succeeded,
        _ => CallStep::Failed,
    };
    let event = out.emit_in(scope_of_call(json, out).into(), Body::call(step, facts));
    event.status = status;
    event.set_title(Some(&name));
}

fn handoff(item: Json, status: Status, out: &mut Translator) {
    let mut details = out.details(match status {
        Status::Running => Class::HandoffStarted,
        Status::Completed => Class::HandoffCompleted,
        _ => Class::HandoffFailed,
    });
    details.set_title(item.first_filled(&["tool", "agentPath"]).as_deref());
    let handoff = item.string("id").and_then(|id| filled(&id));
    out.emit_described(
        Scope {
            handoff,
            ..out.scope().clone()
        },
        status,
        details,
    );
}

/// The item's id serves as the call's.
fn scope_of_call(item: Json, out: &Translator) -> Scope {
    Scope {
        call: item.string("id").and_then(|id| filled(&id)),
        ..out.scope().clone()
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::check_decoding;

    #[track_caller]
    fn check(item: &str, expected: &str) {
        let record = format!(
            r#"{{"method": "item/completed", "params": {{"turnId": "t", "item": {{"id": "i", {item}}}}}}}"#
        );
        check_decoding(&[record], &["e1.1 turn.started", expected]);
    }

    #[test]
    fn work_that_did_not_succeed_never_looks_as_if_it_had() {
        check(
            r#""type": "fileChange", "status": "completed""#,
            "e1 patch.applied i",
        );
        check(
            r#""type": "fileChange", "status": "declined""#,
            "e1 patch.failed i",
        );
        check(
            r#""type": "dynamicToolCall", "status": "completed", "success": false"#,
            "e1 tool.failed i",
        );
        check(r#""type": "webSearch""#, "e1 tool.result i");
    }
}
