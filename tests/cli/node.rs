//! The real Lime packages, which `npm ci` installs in `tests/node`.

mod adoption;
mod exploring;
mod fixes;
mod packages;
mod planted_bugs;
mod react;
mod sources;
mod view;
mod words;

use std::{
    collections::BTreeSet,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use crate::harness::{Project, files, read, root};

const PROJECTION: &str = "node_modules/@limecloud/agent-runtime-projection/dist";
pub(crate) const UI: &str = "node_modules/@limecloud/agent-runtime-ui/dist";

/// The standard suite, with a copy of the Lime packages in `folder` and links to the others.
pub(crate) fn installed(folder: &str, links: &[&str]) -> Project {
    let modules = root().join("tests/node/node_modules");
    let mut project = Project::standard();
    for path in files(modules.join("@limecloud")) {
        let copy = Path::new(folder).join(path.strip_prefix(&modules).unwrap());
        project = project.file(copy, std::fs::read(&path).unwrap());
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

/// The standard suite, with all that a Node target needs installed as npm would.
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

/// Writes out a path that starts with `ui/` or `projection/`.
pub(crate) fn path_of(file: &str) -> String {
    match file.split_once('/') {
        Some(("ui", name)) => format!("{UI}/{name}"),
        Some(("projection", name)) => format!("{PROJECTION}/{name}"),
        _ => file.into(),
    }
}

#[test]
#[ignore = "needs Node"]
fn finds_the_real_faults_and_passes_what_works() {
    let project = lime();
    let mut output = project.run("check --compare --format short").exits(1);
    let faults = [
        "error[react_contract_missing]: no element matches `[data-tool-status=failed]`",
        r#"error[projection_mismatch]: after "answer-4": expected `messages[-1].text` to be "The night train leaves at 20:""#,
        r#"error[projection_mismatch]: after "pay-answer": expected `runtime.status` to be "running", found "blocked""#,
        "[incremental_differs]",
        "[reference_differs]",
    ];
    for fault in faults {
        output = output.says(fault);
    }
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
}

#[test]
#[ignore = "needs Node"]
fn the_adapter_keeps_events_and_finds_changes() {
    let mut project = Project::new()
        .file("package.json", r#"{"type": "module"}"#)
        .file("steps.js", read("tests/node/steps.js"));
    for module in ["changes.js", "events.js", "json.js"] {
        project = project.file(module, read(&format!("src/target/node/{module}")));
    }
    let output = Command::new("node")
        .arg(project.path("steps.js"))
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}");
}

#[test]
#[ignore = "needs Node"]
fn an_old_item_that_is_wrong_after_one_event_only_is_found() {
    let command = "check fixtures/artifact-evidence.json --compare --format short";
    assert!(!lime().run(command).stdout.contains("timeline"));
    for (fault, said) in [
        (
            "timeline[0].title = 'other'",
            r#"`timeline[0].title` is "other""#,
        ),
        ("timeline[0].title = 7", "[invalid_state]"),
        ("timeline.shift()", "`timeline[#"),
        (
            "readModel.events[0].title = 'other'",
            "`readModel.events[0].title`",
        ),
    ] {
        let planted = format!(
            "if (fixture.events.length === 3) state.{fault};\n    return {{\n        fixtureId"
        );
        lime()
            .edit(
                &path_of("projection/fixtureReplay.js"),
                "return {\n        fixtureId",
                &planted,
            )
            .run(command)
            .says(said);
    }
}

#[test]
#[ignore = "needs Node"]
fn a_failed_patch_may_be_worded_freely_but_must_be_reported() {
    let patch =
        r#"state.delta "payload": {"patch": [{"op": "remove", "path": "/ephemeralUi/gone"}]}"#;
    let project = lime()
        .file("a.jsonl", crate::harness::stream(&["turn.started", patch]))
        .file("a.aui", "allow patch_failed\nexpect timeline.len == 2");
    let command = "check a.aui --compare --format short";
    let output = project.run(command);
    assert!(!output.stdout.contains("`diagnostics"), "{output:?}");
    project
        .edit(
            &path_of("projection/stateDelta.js"),
            "detail: message,\n        status: \"failed\"",
            "status: \"completed\"",
        )
        .run(command)
        .says("`diagnostics[0].status`");
}

#[test]
#[ignore = "needs Node"]
fn a_stack_trace_shows_only_the_users_frames() {
    let cases = [
        (
            "ui/refs.js",
            "return ref.preview;",
            "return ref.no.such;",
            "at defaultRefPreview",
        ),
        (
            "projection/uiState.js",
            "eventIds.add(event.id);",
            "event.no.such;",
            "uiState.js:",
        ),
        (
            "ui/refs.js",
            "import",
            "import './a.tsx'; import",
            "Unknown file extension",
        ),
    ];
    for (file, from, to, wanted) in cases {
        let project = lime()
            .file(path_of("ui/a.tsx"), "")
            .edit(&path_of(file), from, to);
        let output = project
            .run("check fixtures/artifact-evidence.json")
            .says(wanted)
            .all();
        for ours in ["auic:/", "[eval", "data:text", "node:internal"] {
            assert!(!output.contains(ours), "{output}");
        }
    }
}

#[test]
#[ignore = "needs Node"]
fn the_adapter_leaves_nothing_in_the_project_or_the_environment() {
    let spy = "if (/AUIC_MODULE/.test(Object.keys(process.env))) throw 'seen'; import";
    let project = lime().edit(&path_of("ui/refs.js"), "import", spy);
    let before = entries_of(&project);
    project.run("check fixtures/text-basic.json").exits(0);
    assert_eq!(entries_of(&project), before);
}

/// What lies in the project's folder and in its `node_modules`.
fn entries_of(project: &Project) -> BTreeSet<PathBuf> {
    let mut entries = BTreeSet::new();
    for folder in ["", "node_modules"] {
        for entry in project.path(folder).read_dir().unwrap() {
            entries.insert(entry.unwrap().path());
        }
    }
    entries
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
    let settings = "target = 'fork'
        [targets.fork]
        node = '.'
        view = 'Chat'
        packages = { projection = 'fork', ui = 'fork-ui' }";
    let spec = "fixture '../fixtures/hitl-action.json'
        after 'pay-request' { click '[data-action-decision=reject]' calls onResolveAction }";
    let ui = format!("{store}/@limecloud/agent-runtime-ui/dist/index.js");
    let contracts = format!("{store}/@limecloud/agent-ui-contracts/index.js");
    let project = project
        .edit(&ui, "export", noise)
        .edit(&contracts, "export", &fixtures)
        .file("auic.toml", settings)
        .file("specs/a.aui", spec);
    project.run("check specs/a.aui").exits(0);
    project
        .run("check --package-fixtures")
        .exits(0)
        .says("pass  package:tool-failure")
        .says("3 passed");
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

#[test]
#[ignore = "needs Node"]
fn no_label_of_ours_is_shown_as_what_the_model_said() {
    let project = lime();
    for fixture in ["ag-ui-turn.sse", "ai-sdk-turn.sse", "app-server-v2.jsonl"] {
        let state = project.run(&format!("replay fixtures/{fixture}")).json();
        let mut said = String::new();
        for part in state["messages"].as_array().unwrap() {
            if part["type"] == "text" || part["type"] == "reasoning" {
                said += part["text"].as_str().unwrap_or_default();
            }
        }
        assert!(!said.is_empty());
        for label in [
            "Finished",
            "TEXT_MESSAGE",
            "REASONING",
            "text-",
            "reasoning-",
            "item/",
        ] {
            assert!(!said.contains(label), "{fixture}: {said}");
        }
    }
}
