//! What each class of event must carry.

use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    model::{Class, Event, Family, RefKind, WorkKind},
    text::is_blank,
};

/// Something that an event must carry.
struct Need {
    is_met: bool,
    rule: Rule,
    what: &'static str,
}

pub(crate) fn check(event: &Event, findings: &mut Vec<Finding>) {
    check_retired(event, findings);
    for need in [scope_id(event), ref_id(event), fact(event)]
        .into_iter()
        .flatten()
    {
        if !need.is_met {
            let finding =
                Finding::error(need.rule, format!("{} has no {}", event.word(), need.what));
            findings.push(finding.blame(event, format!("no {}", need.what)));
        }
    }
}

/// The id of the thing that the event's family is about.
fn scope_id(event: &Event) -> Option<Need> {
    let scope = &event.scope;
    let has_id = |kind: WorkKind| kind.id_in(event.facts(), scope).is_some();
    let (is_met, rule, what) = match event.family() {
        Family::Tool if event.class().name().starts_with("tool.catalog.") => return None,
        Family::Tool => (
            scope.call.is_some(),
            Rule::MissingToolCallId,
            "`toolCallId`",
        ),
        Family::Action => (scope.action.is_some(), Rule::MissingActionId, "`actionId`"),
        Family::Task => (
            scope.links().task.is_some(),
            Rule::MissingTaskId,
            "`taskId`",
        ),
        Family::Subagent => (
            scope.subagent.is_some(),
            Rule::MissingSubagentId,
            "`subagentId`",
        ),
        Family::Handoff => (
            scope.links().handoff.is_some(),
            Rule::MissingHandoffId,
            "`handoffId`",
        ),
        Family::Review => (
            scope.links().review.is_some(),
            Rule::MissingReviewId,
            "`reviewId`",
        ),
        Family::Channel => (
            scope.links().channel.is_some(),
            Rule::MissingChannelId,
            "`channelId`",
        ),
        Family::Patch => (
            has_id(WorkKind::Patch),
            Rule::MissingPatchId,
            "`payload.patchId` or `toolCallId`",
        ),
        Family::Command => (
            has_id(WorkKind::Command),
            Rule::MissingCommandId,
            "`payload.commandId` or `toolCallId`",
        ),
        Family::Test => (
            has_id(WorkKind::Test),
            Rule::MissingTestRunId,
            "`payload.testRunId` or `toolCallId`",
        ),
        _ => return None,
    };
    Some(Need { is_met, rule, what })
}

/// The artifact or the evidence that the event brings.
fn ref_id(event: &Event) -> Option<Need> {
    let names = |kind| event.own_ref(kind).is_some() || event.refs_of(kind).next().is_some();
    match (event.family(), event.class()) {
        (Family::Artifact, _) | (_, Class::FileChanged) => Some(Need {
            is_met: names(RefKind::Artifact),
            rule: Rule::MissingArtifactId,
            what: "`artifactId` or `artifactRefs`",
        }),
        (Family::Evidence | Family::Review, _) => Some(Need {
            is_met: names(RefKind::Evidence),
            rule: Rule::MissingEvidenceId,
            what: "`evidenceId` or `evidenceRefs`",
        }),
        _ => None,
    }
}

/// The member of its payload without which a coding event cannot be shown.
fn fact(event: &Event) -> Option<Need> {
    let facts = event.facts();
    let says = |keys: &[&str]| facts.text(keys).is_some();
    let (is_met, rule, what) = match event.class() {
        Class::FileRead | Class::FileChanged => {
            (says(&["path"]), Rule::MissingPath, "`payload.path`")
        }
        Class::PatchFailed => (
            says(&["failureCategory"]),
            Rule::MissingFailureCategory,
            "`payload.failureCategory`",
        ),
        Class::SandboxBlocked => (
            says(&["reasonCode"]),
            Rule::MissingReasonCode,
            "`payload.reasonCode`",
        ),
        Class::CommandOutput => (
            event.refs().any(|id| !is_blank(id)) || says(&["outputRef", "contentRef", "diffRef"]),
            Rule::MissingOutputRef,
            "ref to its output",
        ),
        Class::CommandExited => (
            facts
                .json("exitCode")
                .and_then(RawJson::as_integer)
                .is_some()
                || says(&["status"]),
            Rule::MissingExitCode,
            "integer `payload.exitCode` or `payload.status`",
        ),
        Class::TestCompleted => (
            says(&["result", "status"]),
            Rule::MissingTestResult,
            "`payload.result` or `payload.status`",
        ),
        _ => return None,
    };
    Some(Need { is_met, rule, what })
}

/// The classes that no longer end a turn.
fn check_retired(event: &Event, findings: &mut Vec<Finding>) {
    let Some(replacement) = event.class().retired_for() else {
        return;
    };
    let name = event.class().name();
    let message = format!("`{name}` is retired; a turn now ends with `{replacement}`");
    let finding = Finding::error(Rule::RetiredEventClass, message)
        .of_event(&event.id)
        .at(
            event.span_of_member("eventClass"),
            format!("write `{replacement}`"),
        );
    findings.push(finding);
}

#[cfg(test)]
mod tests {
    use crate::rules::check;

    #[test]
    fn a_blank_id_is_missing_and_a_calls_id_serves_for_work() {
        check(
            &[r#"tool.started "toolCallId": " ""#],
            &["missing_tool_call_id at e1"],
        );
        check(&["tool.catalog.resolved"], &[]);
        check(&[r#"patch.started "toolCallId": "c""#], &[]);
        check(
            &["review.verdict"],
            &["missing_review_id at e1", "missing_evidence_id at e1"],
        );
    }
}
