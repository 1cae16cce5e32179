//! What each class of event must carry.

use super::{Event, Key, RefKind};
use crate::{
    finding::{Finding, Rule},
    json::Json,
};

pub(super) fn check(event: &Event, findings: &mut Vec<Finding>) {
    let mut need = |is_there: bool, rule: Rule, what: &str| {
        if !is_there {
            let finding = Finding::error(rule, format!("{} has no {what}", event.word()));
            findings.push(finding.blame(event, format!("no {what}")));
        }
    };
    let has = |key| event.get(key).is_some();
    let names = |kind: RefKind| has(kind.own_key()) || event.refs_of(kind).next().is_some();
    let says = |keys: &[&str]| event.fact(keys).is_some();
    let has_coding_id = || event.coding_id().is_some();

    let family = event.family();
    match family {
        "tool" if event.class.starts_with("tool.catalog.") => {}
        "tool" => need(
            has(Key::ToolCallId),
            Rule::MissingToolCallId,
            "`toolCallId`",
        ),
        "action" => need(has(Key::ActionId), Rule::MissingActionId, "`actionId`"),
        "task" => need(has(Key::TaskId), Rule::MissingTaskId, "`taskId`"),
        "subagent" => need(
            has(Key::SubagentId),
            Rule::MissingSubagentId,
            "`subagentId`",
        ),
        "handoff" => need(has(Key::HandoffId), Rule::MissingHandoffId, "`handoffId`"),
        "review" => need(has(Key::ReviewId), Rule::MissingReviewId, "`reviewId`"),
        "channel" => need(has(Key::ChannelId), Rule::MissingChannelId, "`channelId`"),
        "patch" => need(
            has_coding_id(),
            Rule::MissingPatchId,
            "`payload.patchId` or `toolCallId`",
        ),
        "command" => need(
            has_coding_id(),
            Rule::MissingCommandId,
            "`payload.commandId` or `toolCallId`",
        ),
        "test" => need(
            has_coding_id(),
            Rule::MissingTestRunId,
            "`payload.testRunId` or `toolCallId`",
        ),
        _ => {}
    }
    if family == "artifact" || event.class == "file.changed" {
        need(
            names(RefKind::Artifact),
            Rule::MissingArtifactId,
            "`artifactId` or `artifactRefs`",
        );
    }
    if matches!(family, "evidence" | "review") {
        need(
            names(RefKind::Evidence),
            Rule::MissingEvidenceId,
            "`evidenceId` or `evidenceRefs`",
        );
    }
    match event.class {
        "file.read" | "file.changed" => need(says(&["path"]), Rule::MissingPath, "`payload.path`"),
        "patch.failed" => need(
            says(&["failureCategory"]),
            Rule::MissingFailureCategory,
            "`payload.failureCategory`",
        ),
        "sandbox.blocked" => need(
            says(&["reasonCode"]),
            Rule::MissingReasonCode,
            "`payload.reasonCode`",
        ),
        "command.output" => {
            let has_ref = event.refs().any(|id| !id.trim().is_empty())
                || says(&["outputRef", "contentRef", "diffRef"]);
            need(has_ref, Rule::MissingOutputRef, "ref to its output");
        }
        "command.exited" => {
            let has_code = event
                .payload("exitCode")
                .and_then(Json::as_integer)
                .is_some();
            need(
                has_code || says(&["status"]),
                Rule::MissingExitCode,
                "integer `payload.exitCode` or `payload.status`",
            );
        }
        "test.completed" => {
            need(
                says(&["result", "status"]),
                Rule::MissingTestResult,
                "`payload.result` or `payload.status`",
            );
        }
        _ => {}
    }
}

/// The replacement for a class that no longer ends a turn.
pub(super) fn check_retired(event: &Event) -> Option<Finding> {
    let replacement = match event.class {
        "done" | "final_done" | "turn.done" | "turn.final_done" => "turn.completed",
        "cancelled" | "turn.cancelled" => "turn.canceled",
        _ => return None,
    };
    let message = format!(
        "`{}` is retired; a turn now ends with `{replacement}`",
        event.class
    );
    let class = event.json.member("eventClass")?;
    Some(Finding::error(Rule::RetiredEventClass, message).blame_part(
        event,
        class,
        format!("write `{replacement}`"),
    ))
}
