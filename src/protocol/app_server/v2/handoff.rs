//! The items by which an agent starts, drives and hears from its subagents.

use super::threads::{Report, ReportedState, Threads};
use crate::{
    json::RawJson,
    model::{Class, Facts, Scope, Status},
    protocol::translator::{Translator, filled},
};

/// Adds what the item says of each subagent, and then the item itself.
pub(super) fn handoff(
    item: RawJson,
    status: Status,
    mut scope: Scope,
    threads: &mut Threads,
    out: &mut Translator,
) {
    let parent = scope.thread.as_deref().unwrap_or_default();
    let prompt = item.string("prompt");
    let path = item.string("agentPath");
    let mut report = |thread: &str, state, answer: Option<&str>| {
        let mut facts = Facts::new();
        facts.add_text("prompt", prompt.as_deref());
        facts.add_text("taskPath", path.as_deref());
        let has_failed = matches!(state, ReportedState::Is(Status::Failed));
        facts.add_text(if has_failed { "error" } else { "summary" }, answer);
        let report = Report {
            thread,
            state,
            facts,
        };
        threads.take_report(parent, report, out);
    };
    for (thread, agent) in item.get("agentsStates").iter().flat_map(|it| it.members()) {
        let state = state_named(agent.string("status").as_deref());
        report(&thread, state, agent.string("message").as_deref());
    }
    if status != Status::Failed {
        for thread in item.list("receiverThreadIds").filter_map(RawJson::as_str) {
            report(&thread, ReportedState::Unknown, None);
        }
    }
    if let Some(thread) = item.string("agentThreadId") {
        report(&thread, state_named(item.string("kind").as_deref()), None);
    }

    let mut details = out.details(match status {
        Status::Running => Class::HandoffStarted,
        Status::Completed => Class::HandoffCompleted,
        _ => Class::HandoffFailed,
    });
    details.set_title(item.first_filled(&["tool", "agentPath"]).as_deref());
    scope.links_mut().handoff = item.string("id").and_then(|id| filled(&id));
    out.emit_described(scope, status, details);
}

/// From an agent's status, or from the kind of an activity.
fn state_named(name: Option<&str>) -> ReportedState {
    match name {
        Some("pendingInit" | "running" | "started") => ReportedState::Is(Status::Running),
        Some("completed") => ReportedState::Is(Status::Completed),
        Some("errored") => ReportedState::Is(Status::Failed),
        Some("interrupted") => ReportedState::Is(Status::Canceled),
        Some("shutdown") => ReportedState::Gone(Status::Canceled),
        Some("notFound") => ReportedState::Gone(Status::Failed),
        _ => ReportedState::Unknown,
    }
}
