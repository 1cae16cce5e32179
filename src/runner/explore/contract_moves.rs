//! The steps of a conversation in Lime's contract, for the reference, packages and adapters.

use enumset::EnumSet;

use super::moves::{Move, Stage, Turn};

pub(super) fn all() -> Vec<Move> {
    let groups = [
        turns(),
        texts(),
        calls(),
        requests(),
        coding(),
        teams(),
        others(),
    ];
    groups.into_iter().flatten().collect()
}

/// A step of the agent within a turn.
fn work(step: &'static str) -> Move {
    Move::new(Turn::Asked | Turn::Answering, step).leads_to(Turn::Answering)
}

/// A step that may also follow the end of a turn.
fn at_any_time(step: &'static str) -> Move {
    Move::new(!Turn::NothingYet, step)
}

#[rustfmt::skip]
fn turns() -> Vec<Move> {
    let between = Turn::NothingYet | Turn::Completed | Turn::Failed | Turn::Stopped;
    let within = Turn::Asked | Turn::Answering;
    vec![
        Move::new(between, "user says $text").leads_to(Turn::Asked),
        Move::new(between, "event turn.started").leads_to(Turn::Asked),
        Move::new(within, "agent ends").unless(Stage::MUST_END).leads_to(Turn::Completed),
        Move::new(Turn::Answering, "agent fails $text").leads_to(Turn::Failed),
        Move::new(Turn::Answering, "event turn.canceled").leads_to(Turn::Stopped),
    ]
}

#[rustfmt::skip]
fn texts() -> Vec<Move> {
    use Stage::{Message, Plan};
    vec![
        work("agent says $text"),
        work(r#"agent says "ha""#),
        work(r#"agent says " ""#),
        work(r#"agent says "<proposed_plan>Zplan", "</proposed_plan>""#),
        work("agent thinks $text"),
        work(r#"event model.completed {payload: {messageId: "$name", role: "user", text: $text}}"#),
        work(r#"event model.delta {payload: {messageId: "$name", text: $text}}"#).opens(Message),
        work(r#"event model.delta {payload: {messageId: "$name", delta: $text}}"#).continues(Message),
        work(r#"event model.completed {payload: {messageId: "$name"}}"#).closes(Message),
        work(r#"event model.completed {payload: {messageId: "$name", text: $text}}"#).closes(Message),
        work(r#"event model.failed {payload: {messageId: "$name"}}"#).closes(Message),
        work(r#"event plan.delta {payload: {messageId: "$name", plan: [{step: "$name"}]}}"#).opens(Plan),
        work(r#"event plan.final {payload: {messageId: "$name", plan: [{step: "$name", status: "completed"}]}}"#).closes(Plan),
    ]
}

#[rustfmt::skip]
fn calls() -> Vec<Move> {
    use Stage::{Call, CallWithId};
    let after_the_turn = Turn::Failed | Turn::Stopped;
    vec![
        work(r#"agent calls "$name" {query: $text}"#).opens(Call),
        work(r#"tool "$name" returns $text"#).closes(Call),
        work(r#"tool "$name" fails $text"#).closes(Call),
        work(r#"event tool.started {toolCallId: "$name", payload: {toolName: "web_search"}}"#).opens(CallWithId),
        work(r#"event tool.started {toolCallId: "$name", payload: {toolName: "mcp__rail__list_stations"}}"#).opens(CallWithId),
        work(r#"event tool.args {toolCallId: "$name", payload: {input: {query: $text}}}"#).continues(CallWithId),
        work(r#"event tool.progress {toolCallId: "$name", detail: $text}"#).continues(CallWithId),
        work(r#"event tool.result {toolCallId: "$name", payload: {output: $text}}"#).closes(CallWithId),
        work(r#"event tool.result {toolCallId: "$name", artifactRefs: ["$name"], evidenceRefs: ["$name"]}"#).closes(CallWithId),
        work(r#"event tool.failed {toolCallId: "$name", payload: {error: $text}}"#).closes(CallWithId),
        Move::new(after_the_turn, r#"event tool.result {toolCallId: "$name"}"#).closes(CallWithId),
    ]
}

/// `user rejects` ends its call only once every request is answered, so it is kept apart from requests that are events.
#[rustfmt::skip]
fn requests() -> Vec<Move> {
    use Stage::{Approval, ApprovedCall, Call, CallWithId, Question, RefusedCall, RequestForCall};
    let as_events: EnumSet<_> = Question | RequestForCall;
    vec![
        work(r#"agent asks "$name" {query: $text}"#).unless(as_events).opens(Approval),
        work(r#"user approves "$name""#).closes(Approval).opens(Call),
        work(r#"user rejects "$name""#).closes(Approval),
        work(r#"event action.required {actionId: "ask-$n", toolCallId: "$name"}"#).unless(Approval).closes(CallWithId).opens(RequestForCall),
        work(r#"event action.resolved {actionId: "ask-$n", payload: {decision: "approve"}}"#).closes(RequestForCall).opens(ApprovedCall),
        work(r#"event tool.result {toolCallId: "$name", detail: $text}"#).closes(ApprovedCall),
        work(r#"event tool.failed {toolCallId: "$name", detail: $text}"#).closes(ApprovedCall),
        work(r#"event action.resolved {actionId: "ask-$n", payload: {decision: "reject"}}"#).closes(RequestForCall).opens(RefusedCall),
        work(r#"event tool.failed {toolCallId: "$name"}"#).closes(RefusedCall),
        work(r#"event action.required {actionId: "$name", detail: $text, payload: {controls: ["answer"]}}"#).unless(Approval).opens(Question),
        work(r#"event action.required {actionId: "$name", status: "pending", payload: {controls: ["retry", "stop"]}}"#).unless(Approval).opens(Question),
        work(r#"event action.resolved {actionId: "$name"}"#).closes(Question),
        work(r#"event action.canceled {actionId: "$name"}"#).closes(Question),
        work(r#"event action.expired {actionId: "$name"}"#).closes(Question),
    ]
}

#[rustfmt::skip]
fn coding() -> Vec<Move> {
    use Stage::{Command, Patch, Test};
    vec![
        work(r#"event file.read {payload: {path: "src/fare.rs"}}"#),
        work(r#"event patch.started {payload: {patchId: "$name", path: "src/fare.rs"}}"#).opens(Patch),
        work(r#"event file.changed {artifactRefs: ["$name"], payload: {path: "src/fare.rs", changeKind: "modified"}}"#).continues(Patch),
        work(r#"event patch.applied {payload: {patchId: "$name"}}"#).closes(Patch),
        work(r#"event patch.failed {payload: {patchId: "$name", failureCategory: "conflict"}}"#).closes(Patch),
        work(r#"event command.started {payload: {commandId: "$name", command: $text}}"#).opens(Command),
        work(r#"event command.output {payload: {commandId: "$name", outputRef: "log://$n", preview: $text}}"#).continues(Command),
        work(r#"event command.exited {payload: {commandId: "$name", exitCode: 0}}"#).closes(Command),
        work(r#"event command.exited {status: "failed", payload: {commandId: "$name", exitCode: 1}}"#).closes(Command),
        work(r#"event test.started {payload: {testRunId: "$name"}}"#).opens(Test),
        work(r#"event test.completed {payload: {testRunId: "$name", result: "passed", passed: 2}}"#).closes(Test),
        work(r#"event test.completed {status: "failed", payload: {testRunId: "$name", result: "failed", failed: 1}}"#).closes(Test),
        work(r#"event sandbox.blocked {detail: $text, payload: {reasonCode: "network_denied"}}"#),
    ]
}

#[rustfmt::skip]
fn teams() -> Vec<Move> {
    use Stage::{Handoff, Subagent};
    vec![
        work(r#"event subagent.started {subagentId: "$name", taskId: "task-$n", payload: {prompt: $text}}"#).opens(Subagent),
        work(r#"event subagent.waiting {subagentId: "$name", taskId: "task-$n"}"#).continues(Subagent),
        work(r#"event channel.message {subagentId: "$name", status: "running", payload: {summary: $text}}"#).continues(Subagent),
        work(r#"event review.verdict {subagentId: "$name", reviewId: "review-$n", evidenceRefs: ["verdict-$n"]}"#).continues(Subagent),
        work(r#"event subagent.completed {subagentId: "$name", taskId: "task-$n", payload: {summary: $text}}"#).closes(Subagent),
        work(r#"event subagent.failed {subagentId: "$name", taskId: "task-$n"}"#).closes(Subagent),
        work(r#"event handoff.requested {subagentId: "$name", handoffId: "handoff-$n"}"#).closes(Subagent).opens(Handoff),
        work(r#"event handoff.completed {subagentId: "$name", handoffId: "handoff-$n"}"#).closes(Handoff).opens(Subagent),
        work(r#"event handoff.failed {subagentId: "$name", handoffId: "handoff-$n"}"#).closes(Handoff).opens(Subagent),
    ]
}

#[rustfmt::skip]
fn others() -> Vec<Move> {
    use Stage::{Artifact, Evidence, StatePatch};
    vec![
        work(r#"event artifact.changed {artifactId: "$name", artifactRefs: ["$name"], status: "running", payload: {title: $text}}"#).opens(Artifact),
        at_any_time(r#"event artifact.changed {artifactId: "$name", artifactRefs: ["$name"], payload: {preview: $text}}"#).closes(Artifact),
        work(r#"event evidence.changed {evidenceId: "$name", evidenceRefs: ["$name"], payload: {title: $text}}"#).opens(Evidence),
        at_any_time(r#"event evidence.changed {evidenceId: "$name", evidenceRefs: ["$name"], status: "failed"}"#).closes(Evidence),
        work(r#"event state.delta {payload: {target: "projection.ephemeralUi", patch: [{op: "add", path: "/$name", value: $text}]}}"#).opens(StatePatch),
        at_any_time(r#"event state.delta {payload: {target: "projection.ephemeralUi", patch: [{op: "remove", path: "/$name"}]}}"#).closes(StatePatch),
        work("event context.resolved"),
        work("event runtime.error {detail: $text}"),
        work("event snapshot.updated"),
        // A repeat, and a gap.
        work("event $earlier"),
        work("event run.status {sequence: $n00}"),
    ]
}
