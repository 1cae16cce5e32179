//! The real Lime packages, which `npm ci` installs in `tests/node`.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::harness::{Project, files, root};

const PROJECTION: &str = "node_modules/@limecloud/agent-runtime-projection/dist";
const UI: &str = "node_modules/@limecloud/agent-runtime-ui/dist";

/// The standard suite, with a copy of the Lime packages in `folder` and links to the others.
pub(crate) fn installed(folder: &str, links: &[&str]) -> Project {
    let (mut project, modules) = (Project::standard(), root().join("tests/node/node_modules"));
    for path in files(modules.join("@limecloud")) {
        project = project.file(
            format!(
                "{folder}/{}",
                path.strip_prefix(&modules).unwrap().display()
            ),
            std::fs::read(&path).unwrap(),
        );
    }
    std::fs::create_dir_all(project.path("node_modules/@limecloud")).unwrap();
    for link in links {
        let name = link.rsplit('/').next().unwrap();
        symlink(
            root().join("tests/node").join(link),
            project.path(format!("node_modules/{name}")),
        )
        .unwrap();
    }
    project.file("auic.toml", "target = 'node:.'")
}

pub(crate) fn lime() -> Project {
    installed(
        "node_modules",
        &[
            "node_modules/react",
            "node_modules/react-dom",
            "node_modules/jsdom",
        ],
    )
}

#[test]
#[ignore = "needs Node"]
fn finds_the_real_faults_and_passes_what_works() {
    let project = lime();
    let output = project.run("check --compare --format short").exits(1);
    let faults = [
        "error[react_contract_missing]: no element matches `[data-tool-status=failed]`",
        r#"error[projection_mismatch]: after "answer-4": expected `messages[-1].text` to be "The night train leaves at 20:""#,
        r#"error[projection_mismatch]: after "pay-answer": expected `runtime.status` to be "running", found "blocked""#,
        "[incremental_differs]",
        "[reference_differs]",
    ];
    let output = faults
        .into_iter()
        .fold(output, |output, fault| output.says(fault));
    assert!(output.stdout.lines().count() < 200);

    let failed_cases = project.run("check --format json").found("error", "case");
    for works in [
        "invariants",
        "Approve sends approve",
        "Reject sends reject, for its own request",
        "each card calls back with its own ref",
    ] {
        assert!(!failed_cases.iter().any(|case| case == works), "{works}");
    }
    project
        .run("replay fixtures/tool-failure.json --target node:. --emit html")
        .exits(0)
        .says("agent-tool-group");
}

/// File, text, and what it becomes.
const BUGS: [(&str, &str, &str); 45] = [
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
];

fn path_of(file: &str) -> String {
    file.replace("ui/", &format!("{UI}/"))
        .replace("projection/", &format!("{PROJECTION}/"))
}

#[test]
#[ignore = "needs Node"]
fn behind_a_baseline_every_planted_bug_is_caught() {
    let mut project = lime().file(
        "auic.toml",
        "target = 'node:.'\ncompare = true\nbaseline = 'known.json'",
    );
    project.run("check --update-baseline").exits(0);
    project.run("check").exits(0).says(" 0 failed\n");
    for (file, from, to) in BUGS {
        let (path, original) = (path_of(file), project.read(&path_of(file)));
        project = project.edit(&path, from, to);
        let output = project.run("check --fail-fast --format short");
        assert!(
            output.status == 1 && !output.stdout.contains("the target failed"),
            "{file}: {to}\n{}",
            output.all()
        );
        project = project.file(path, original);
    }
}

#[test]
#[ignore = "needs Node"]
fn each_law_and_fault_has_its_rule() {
    let cases = [
        (
            "projection/uiState.js",
            "eventIds.add(event.id);",
            "",
            "[repeat_changes_state]",
        ),
        (
            "ui/refs.js",
            "=> onSelectRef?.(ref)",
            "=> { onSelectRef?.(ref); ref.title = 'seen'; }",
            "[click_changes_ui]",
        ),
        (
            "ui/refs.js",
            "=> onSelectRef?.(ref)",
            "=> ref.no.such",
            "[render_failed]",
        ),
        (
            "ui/refs.js",
            "return ref.preview;",
            "return ref.no.such;",
            "[render_failed]",
        ),
        (
            "projection/uiState.js",
            "function messageScopeKey(event) {",
            "function messageScopeKey(event) { for (;;);",
            "[replay_failed]",
        ),
        (
            "node_modules/@limecloud/agent-ui-contracts/index.js",
            "Issues = () => []",
            "Issues = () => [{ code: 'strict' }]",
            "[package_rejects_fixture]",
        ),
    ];
    let command =
        "check fixtures/artifact-evidence.json fixtures/text-basic.json --timeout 5 --format short";
    assert_eq!(lime().run(command).exits(0).stdout, "");
    for (file, from, to, rule) in cases {
        lime()
            .edit(&path_of(file), from, to)
            .run(command)
            .says(rule);
    }
    let throwing = lime().edit(
        &path_of("ui/refs.js"),
        "return ref.preview;",
        "return ref.no.such;",
    );
    throwing
        .run("check fixtures/artifact-evidence.json")
        .exits(1)
        .says("at defaultRefPreview");
}

#[test]
#[ignore = "needs Node"]
fn styles_and_a_handler_that_waits_are_no_fault() {
    let command = "check fixtures/artifact-evidence.json";
    for wait in [
        "requestAnimationFrame(() => requestAnimationFrame(call))",
        "window.setTimeout(call, 3000)",
        "const late = setTimeout(call, 900); setTimeout(() => (clearTimeout(late), call()))",
        "call(); setTimeout(() => ref.no.such, 30000)",
        "(clearTimeout(setTimeout(call)), call())",
    ] {
        let handler = format!("=> {{ const call = () => onSelectRef(ref); {wait}; }}");
        let project = lime().edit(&path_of("ui/refs.js"), "=> onSelectRef?.(ref)", &handler);
        project
            .file(path_of("ui/a.css"), "a {}")
            .edit(&path_of("ui/refs.js"), "import", "import './a.css'; import")
            .run(command)
            .exits(0);
    }
    lime()
        .edit(&path_of("ui/refs.js"), "import", "import '@/lib/a'; import")
        .run(command)
        .exits(2)
        .says("path aliases");
}

#[test]
#[ignore = "needs Node"]
fn a_known_failure_hides_no_other() {
    let command = "check fixtures/tool-failure.json --baseline known.json";
    let pushed = "timeline.push(timelineEntryForEvent(event))";
    let cases = [
        (
            "ui/processTimeline.js",
            "entries.map(",
            "entries.slice(1).map(",
            "entries.slice(1).map((it) => ({ ...it, title: 'x' })).map(",
        ),
        (
            "projection/uiState.js",
            pushed,
            &format!("{pushed}; timeline[0].title = 'x'"),
            &format!("{pushed}; timeline.forEach((it) => it.title = 'x')"),
        ),
    ];
    for (file, from, known, worse) in cases {
        let project = lime().edit(&path_of(file), from, known);
        project
            .run(&format!("{command} --update-baseline"))
            .exits(0);
        project.run(command).exits(0);
        project
            .edit(&path_of(file), known, worse)
            .run(command)
            .exits(1);
    }
    let throwing = lime().edit(
        &path_of("ui/processTimeline.js"),
        "entries.map(",
        "entries.no.map(",
    );
    throwing
        .run(&format!("{command} --update-baseline"))
        .exits(0);
    throwing
        .run(command)
        .exits(0)
        .says("what comes after it is not checked");
}

#[test]
#[ignore = "needs Node"]
fn works_with_react_18_under_a_pnpm_layout_and_noisy_code() {
    let store = "node_modules/.pnpm/lime/node_modules";
    let project = installed(
        store,
        &[
            "react18/node_modules/react",
            "react18/node_modules/react-dom",
            "node_modules/jsdom",
        ],
    );
    for (name, alias) in [("projection", "fork"), ("ui", "fork-ui")] {
        symlink(
            project.path(format!("{store}/@limecloud/agent-runtime-{name}")),
            project.path(format!("node_modules/{alias}")),
        )
        .unwrap();
    }
    let noise = r#"import fs from "fs"; console.log('{"reply": 1}'); fs.writeSync(1, "half a line");
        export { AgentUiProjectionView as Chat } from "./projectionView.js"; export"#;
    let fixtures = format!(
        "export const agentUiConformanceFixtures = [{}]; export",
        project.read("fixtures/tool-failure.json")
    );
    let project = project
        .edit(&format!("{store}/@limecloud/agent-runtime-ui/dist/index.js"), "export", noise)
        .edit(&format!("{store}/@limecloud/agent-ui-contracts/index.js"), "export", &fixtures)
        .file("auic.toml", "target = 'fork'\n[targets.fork]\nnode = '.'\nview = 'Chat'\npackages = { projection = 'fork', ui = 'fork-ui' }")
        .file("specs/a.aui", "fixture '../fixtures/hitl-action.json'\nafter 'pay-request' { click '[data-action-decision=reject]' calls onResolveAction }");
    project.run("check specs/a.aui").exits(0);
    project
        .run("check --package-fixtures")
        .exits(0)
        .says("pass  package:tool-failure")
        .says("1 passed");
}

#[test]
#[ignore = "needs Node"]
fn what_is_missing_is_named_with_its_install_command() {
    Project::standard()
        .run("check --target node:.")
        .exits(2)
        .says("npm install -D @limecloud/agent-runtime-projection");
    installed("node_modules", &["node_modules/react"])
        .run("check")
        .exits(2)
        .says("npm install -D jsdom");
    installed(
        "node_modules",
        &["node_modules/react", "node_modules/jsdom"],
    )
    .run("check")
    .exits(2)
    .says("npm install -D react-dom");
}
