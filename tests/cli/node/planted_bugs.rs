//! Mistakes that a developer might make in the Lime packages. The standard suite must catch each one.

use std::collections::{BTreeMap, BTreeSet};

use super::{lime, path_of};
use crate::harness::Project;

#[test]
#[ignore = "needs Node"]
fn slow_behind_a_baseline_every_planted_bug_is_caught_and_traced() {
    let mut project = lime().file(
        "auic.toml",
        "target = 'node:.'\ncompare = true\nbaseline = 'known.json'",
    );
    project.run("check --update-baseline").exits(0);
    project.run("check").exits(0).says(" 0 failed\n");

    let mut with_one_cause = 0;
    let mut bugs_by_cause = BTreeMap::<String, Vec<&str>>::new();
    for (file, from, to) in BUGS {
        let path = path_of(file);
        let original = project.read(&path);
        project = project.edit(&path, from, to);
        let causes = new_causes(&project, file, to);
        if causes.len() == 1 {
            with_one_cause += 1;
        }
        for cause in causes {
            bugs_by_cause.entry(cause).or_default().push(file);
        }
        project = project.file(path, original);
    }
    assert!(with_one_cause * 10 >= BUGS.len() * 8, "{with_one_cause}");
    // Bugs in one file may break the same thing. Those in different files are unrelated.
    for (cause, mut files) in bugs_by_cause {
        files.dedup();
        assert_eq!(files.len(), 1, "{cause}: {files:?}");
    }
}

/// The causes of a run that must fail. Each error must be owned by the package that `file` is in.
fn new_causes(project: &Project, file: &str, bug: &str) -> BTreeSet<String> {
    let output = project.run("check --format json");
    let context = format!("{file}: {bug}\n{}", output.all());
    assert_eq!(output.status, 1, "{context}");
    assert!(!output.stdout.contains("the target failed"), "{context}");
    let owner = if file.starts_with("ui/") {
        "runtime-ui"
    } else {
        "projection"
    };
    for found in output.found("error", "owner") {
        assert_eq!(found, owner, "{context}");
    }
    output.found("error", "cause").into_iter().collect()
}

/// A file, a text in it, and what that text becomes.
const BUGS: [(&str, &str, &str); 50] = [
    ("ui/projectionView.js", "tools: state.tools", "tools: []"),
    (
        "ui/runtimeFacts.js",
        "tools.map((event) =>",
        "tools.map((it) => ({ ...it, status: 'completed' })).map((event) =>",
    ),
    (
        "ui/runtimeFacts.js",
        r#""data-event-id": event.id,"#,
        r#""data-event-id": event.id, ref: () => { actions[0] && setTimeout(() => onResolveAction(event.source, actions[0]), 3000) },"#,
    ),
    (
        "ui/runtimeFacts.js",
        r#""data-event-id": event.id,"#,
        r#""data-event-id": event.id, onClick: (it) => it.target.tagName == "ARTICLE" && onResolveAction(event.source),"#,
    ),
    (
        "ui/runtimeFacts.js",
        "children: event.title }",
        "children: event.title + event.title }",
    ),
    (
        "ui/runtimeFacts.js",
        "children: item.value }",
        "children: -item.value }",
    ),
    (
        "ui/runtimeFacts.js",
        "{ children: event.detail }",
        "{ dangerouslySetInnerHTML: { __html: event.detail } }",
    ),
    (
        "ui/processTimeline.js",
        "agent-process-entry ${",
        "agent-process-entry completed ${",
    ),
    (
        "ui/projectionView.js",
        "refs: state.evidence,",
        "refs: state.evidence.slice(0, 1),",
    ),
    (
        "ui/refs.js",
        "=> onSelectRef?.(ref)",
        "=> { onSelectRef?.(ref); setTimeout(() => onSelectRef?.(ref), 900); }",
    ),
    (
        "projection/readModel.js",
        r#"eventClass === "action.expired""#,
        "false",
    ),
    ("projection/readModel.js", "slice(-8)", "slice(0, 8)"),
    (
        "projection/uiState.js",
        "function safeRefPath(value) {",
        "function safeRefPath(value) { return value;",
    ),
    (
        "projection/uiState.js",
        "            if (eventIds.has(event.id)) {",
        "if (events.at(-1)?.id === event.id) {",
    ),
    (
        "projection/runtimeStatus.js",
        r#"eventClass === "runtime.error""#,
        "false",
    ),
    (
        "ui/runtimeFacts.js",
        "onResolveAction(event.source, action)",
        "onResolveAction(event.source, actions[0])",
    ),
    (
        "ui/runtimeFacts.js",
        "onResolveAction(event.source, action)",
        "onResolveAction(event, action)",
    ),
    (
        "ui/runtimeFacts.js",
        "=> onResolveAction(event.source, action)",
        "=> [1, 2].map(() => onResolveAction(event.source, action))",
    ),
    (
        "ui/runtimeFacts.js",
        r#"className: "agent-event-action","#,
        r#"className: "agent-event-action", disabled: true,"#,
    ),
    (
        "ui/runtimeFacts.js",
        r#"event.resolved ? "true" : undefined"#,
        r#""true""#,
    ),
    (
        "ui/runtimeFacts.js",
        "value: readModel.pendingActions.length",
        "value: readModel.events.length",
    ),
    (
        "ui/runtimeFacts.js",
        r#"item.value > 0 ? "ready""#,
        r#"item.value > 1 ? "ready""#,
    ),
    ("ui/runtimeFacts.js", "event.detail ? _jsx", "false ? _jsx"),
    (
        "ui/projectionView.js",
        "onSelectRef: onSelectEvidenceRef",
        "onSelectRef: onSelectArtifactRef",
    ),
    (
        "ui/projectionView.js",
        r#""data-runtime-status": state.runtime.status"#,
        r#""data-runtime-status": state.runtime.status.replace("waiting", "running")"#,
    ),
    ("ui/refs.js", "onSelectRef?.(ref)", "onSelectRef?.(refs[0])"),
    ("ui/refs.js", "return ref.preview;", "return undefined;"),
    (
        "ui/subagents.js",
        "onOpenThread(thread)",
        "onOpenThread(thread.threadId)",
    ),
    ("ui/subagents.js", "model.activeThreadIds.length", "0"),
    (
        "ui/processTimeline.js",
        "entries.map(",
        "entries.toReversed().map(",
    ),
    (
        "ui/processTimeline.js",
        "agent-process-entry ${entry.status}",
        "agent-process-entry completed",
    ),
    (
        "ui/executionGraph.js",
        r#""data-parent-id": node.parentId"#,
        r#""data-parent-id": node.nodeId"#,
    ),
    (
        "ui/messages.js",
        "children: partPreview(part)",
        "children: partPreview(part).slice(0, 30)",
    ),
    (
        "ui/messages.js",
        "children: partPreview(part)",
        "dangerouslySetInnerHTML: { __html: partPreview(part) }",
    ),
    (
        "ui/messages.js",
        r#""data-part-state": part.state"#,
        r#""data-part-state": part.state.replace("streaming", "final")"#,
    ),
    (
        "projection/runtimeStatus.js",
        r#"status = "failed";"#,
        r#"status = "completed";"#,
    ),
    (
        "projection/runtimeStatus.js",
        r#"status = "canceled";"#,
        r#"status = "failed";"#,
    ),
    (
        "projection/uiState.js",
        "mergeStreamText(current.text, next.text)",
        "mergeStreamText(next.text, current.text)",
    ),
    (
        "projection/uiState.js",
        r#"state: event.status === "failed" ? "failed" : "available""#,
        r#"state: "available""#,
    ),
    (
        "projection/uiState.js",
        "title: existing?.title ?? event.title",
        "title: event.title",
    ),
    ("projection/uiState.js", "? event.stepId", "? undefined"),
    ("projection/uiState.js", "eventIds.add(event.id);", ""),
    (
        "projection/uiState.js",
        "timeline.push(timelineEntryForEvent(event))",
        "timeline.unshift(timelineEntryForEvent(event))",
    ),
    (
        "projection/readModel.js",
        "decision: control,",
        r#"decision: "approve","#,
    ),
    (
        "projection/readModel.js",
        r#"const resolved = event.eventClass === "action.required" &&"#,
        "const resolved = false &&",
    ),
    (
        "projection/coding.js",
        r#"payloadString(event, "recoveryHintRef")"#,
        "undefined",
    ),
    (
        "projection/coding.js",
        r#"return "blocked";"#,
        r#"return "running";"#,
    ),
    (
        "projection/subagents.js",
        r#"payloadBoolean(event, "canDelegate", "can_delegate")"#,
        "true",
    ),
    (
        "projection/readModel.js",
        r#"decision: "open-model-settings""#,
        r#"decision: "acknowledge""#,
    ),
    (
        "projection/stateDelta.js",
        r#"if (operation.op === "copy")"#,
        "if (true)",
    ),
];
