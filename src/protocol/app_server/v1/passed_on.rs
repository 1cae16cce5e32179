//! An event that keeps its class, with its status and ids found wherever the server puts them.

use indexmap::IndexSet;

use super::BOOKKEEPING;
use crate::{
    json::{RawJson, SharedJson},
    model::{Class, Event, Facts, Family, Links, Ref, RefKind, Scope, Status},
    protocol::{
        app_server::known::Known,
        translator::{Translator, filled},
    },
    text::Text,
};

pub(crate) fn pass_on<'o>(
    class: Class,
    payload: &SharedJson,
    known: &mut Known,
    out: &'o mut Translator,
) -> &'o mut Event {
    const TITLES: [&str; 6] = [
        "title",
        "name",
        "toolName",
        "tool_name",
        "data.prompt",
        "artifact.filePath",
    ];

    let json = payload.json();
    let artifacts = ref_ids(json, "artifact");
    let evidence = ref_ids(json, "evidence");
    known
        .refs
        .extend(artifacts.iter().chain(&evidence).cloned());
    let mut scope = scope_of(class.family(), json, out.scope());
    scope.links_mut().artifact = artifacts.first().and_then(|id| filled(id));
    scope.links_mut().evidence = evidence.first().and_then(|id| filled(id));
    let status = status_of(&class, json);
    let mut facts = lifted_facts(&class, payload);
    facts.add_members(payload, &BOOKKEEPING);

    let mut details = out.details(class);
    details.set_title(json.first_filled(&TITLES).as_deref());
    details.detail = find(json, &["detail", "message", "error", "reason"]);
    details.owner = match details.class.family() {
        Family::Artifact => Some("artifact".into()),
        Family::Evidence => Some("evidence".into()),
        _ => None,
    };
    for id in json
        .list("refIds")
        .chain(json.list("ref_ids"))
        .filter_map(RawJson::as_str)
    {
        details.refs.push(Ref {
            kind: RefKind::Other,
            id: id.into(),
        });
    }
    for (kind, ids) in [
        (RefKind::Artifact, artifacts),
        (RefKind::Evidence, evidence),
    ] {
        details
            .refs
            .extend(ids.into_iter().map(|id| Ref { kind, id }));
    }
    details.payload = Some(facts);
    out.emit_described(scope, status, details)
}

pub(crate) fn action_id(payload: RawJson) -> Option<Text> {
    find(
        payload,
        &["request_id", "requestId", "action_id", "actionId", "id"],
    )
}

fn scope_of(family: Family, payload: RawJson, current: &Scope) -> Scope {
    let call = match family {
        Family::Tool => find(
            payload,
            &[
                "toolCallId",
                "tool_call_id",
                "toolId",
                "tool_id",
                "id",
                "item.itemId",
            ],
        ),
        Family::Action | Family::Command | Family::Patch | Family::Test => {
            find(payload, &["toolCallId", "tool_call_id", "data.toolCallId"])
        }
        _ => None,
    };
    let links = Links {
        task: find(payload, &["taskId", "task_id"]),
        run: find(payload, &["runId", "run_id"]),
        step: find(payload, &["stepId", "step_id"]),
        handoff: find(payload, &["handoffId", "handoff_id"]),
        review: find(payload, &["reviewId", "review_id"]),
        channel: find(payload, &["channelId", "channel_id"]),
        ..current.links().clone()
    };
    Scope {
        call,
        action: if family == Family::Action {
            action_id(payload)
        } else {
            None
        },
        subagent: find(payload, &["subagentId", "subagent_id"]),
        links: (links != Links::default()).then(|| Box::new(links)),
        ..current.clone()
    }
}

/// The ids of the artifacts, or of the evidence, that a payload names.
fn ref_ids(payload: RawJson, noun: &str) -> IndexSet<Text> {
    let mut ids = IndexSet::new();
    for ending in ["Id", "_id", "Ref", "_ref"] {
        for path in [format!("{noun}{ending}"), format!("{noun}.{noun}{ending}")] {
            if let Some(id) = find(payload, &[&path]) {
                ids.insert(id);
            }
        }
    }
    for ending in ["Refs", "_refs"] {
        ids.extend(
            payload
                .list(&format!("{noun}{ending}"))
                .filter_map(RawJson::as_str)
                .map(Text::from),
        );
    }
    ids
}

/// From the last word of the class, and from what the payload says. Bad news wins.
fn status_of(class: &Class, payload: RawJson) -> Status {
    if *class == Class::TurnCompleted {
        return Status::Completed;
    }
    let verb = class.name().rsplit('.').next().unwrap_or_default();
    let given = find(payload, &["status", "runtime_status", "state"])
        .unwrap_or_default()
        .to_lowercase();
    let is_false = |path| payload.get(path).and_then(RawJson::as_bool) == Some(false);
    let has_failed = is_false("result.success")
        || is_false("success")
        || payload
            .get("exitCode")
            .and_then(RawJson::as_integer)
            .is_some_and(|code| code != 0);
    match (verb, given.trim()) {
        ("failed" | "error", _)
        | (_, "failed" | "error" | "expired" | "closed" | "aborted" | "not_found") => {
            Status::Failed
        }
        ("canceled" | "cancelled", _) | (_, "canceled" | "cancelled") => Status::Canceled,
        ("result" | "exited" | "applied" | "completed", _) if has_failed => Status::Failed,
        (_, "completed" | "done" | "success") => Status::Completed,
        ("blocked" | "denied", _) | (_, "blocked" | "waiting" | "needs_input") => Status::Blocked,
        _ if matches!(class, Class::ActionRequired | Class::HandoffRequested) => Status::Pending,
        (_, "running" | "queued" | "pending") => Status::Running,
        ("completed" | "resolved" | "result" | "changed" | "verdict" | "exited" | "applied", _) => {
            Status::Completed
        }
        _ => Status::Running,
    }
}

/// The facts that a projection reads, out of where the server nests them.
fn lifted_facts(class: &Class, payload: &SharedJson) -> Facts {
    let json = payload.json();
    let mut facts = Facts::new();
    let mut lift = |key, paths: &[&str]| facts.add_text(key, find(json, paths).as_deref());
    match class {
        Class::ToolStarted => lift(
            "toolName",
            &["toolName", "tool_name", "item.payload.name", "item.kind"],
        ),
        Class::ToolResult | Class::ToolFailed => {
            lift("output", &["output", "result.output"]);
            lift("error", &["error", "result.error"]);
        }
        Class::ArtifactChanged => lift("path", &["path", "artifact.filePath"]),
        Class::ActionRequired => {
            let kind = find(json, &["action_type", "actionType", "actionKind"]);
            let usual_controls = match kind.as_deref() {
                Some("tool_confirmation") => RawJson::parse(r#"["approve","reject"]"#),
                Some("ask_user" | "elicitation") => RawJson::parse(r#"["answer"]"#),
                _ => None,
            };
            facts.add_text("actionKind", kind.as_deref());
            facts.add_json(
                "controls",
                json.get("controls")
                    .or(usual_controls)
                    .map(|it| payload.keep(it)),
            );
        }
        Class::ActionResolved => {
            let is_refused = json.get("confirmed").and_then(RawJson::as_bool) == Some(false);
            let decision = find(json, &["decision"]).or(is_refused.then(|| "deny".into()));
            facts.add_text("decision", decision.as_deref());
        }
        _ => {}
    }
    facts
}

fn find(payload: RawJson, paths: &[&str]) -> Option<Text> {
    payload.first_filled(paths).map(Text::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(class: &str, payload: &str, expected: &str) {
        assert_eq!(
            status_of(&Class::named(class), RawJson::parse(payload).unwrap()).name(),
            expected
        );
    }

    #[test]
    fn bad_news_in_the_payload_beats_a_good_class() {
        check("tool.result", "{}", "completed");
        check("tool.result", r#"{"result": {"success": false}}"#, "failed");
        check(
            "command.exited",
            r#"{"exitCode": 1, "status": "done"}"#,
            "failed",
        );
        check("subagent.updated", r#"{"state": "Needs_Input"}"#, "blocked");
        check("action.required", r#"{"status": "running"}"#, "pending");
        check("turn.completed", r#"{"status": "failed"}"#, "completed");
    }
}
