//! Targets that are loaded from TypeScript and JSX, with the real compilers.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    os::unix::fs::symlink,
    sync::mpsc,
    thread,
    time::{Duration, SystemTime},
};

use crate::{
    harness::Project,
    node::{installed, lime},
};

const CHECK: &str = "check specs/note.aui";
const NOTE: &str = "packages/ui/src/note/index.tsx";

const TSCONFIG: &str = r#"{
    // As Vite's template has it.
    "references": [{ "path": "./tsconfig.app.json" }, { "path": "./missing.json" },],
}"#;
const BASE_TSCONFIG: &str = r#"{ "compilerOptions": { /* From the folder above. */ "baseUrl": "..", "paths": {
    "@acme/ui": ["packages/ui/src/index.tsx"],
    "@/*": ["nowhere/*", "packages/ui/src/*"],
    "react": ["types/react.d.ts"]
} } }"#;
const VIEW_SOURCE: &str = r#"import { AgentUiProjectionView as Lime } from "@limecloud/agent-runtime-ui";
import { Note, type Props } from "@/note";

export const AgentUiProjectionView = (props: Props) => <><Lime {...props} /><Note {...props} /></>;
"#;
const NOTE_SOURCE: &str = r#"import { Tone } from "../tone.js";
import { greeting } from "./words.json";

export interface Props {
    greet?: () => string;
    name?: string;
}

export function Note({ greet = () => greeting, name }: Props) {
    return <footer data-tone={Tone.Calm} data-mode={import.meta.env.MODE}>{greet()} {name}</footer>;
}
"#;
const SPEC: &str = r#"fixture "../fixtures/text-basic.json"
dom "footer[data-tone=calm][data-mode=test]" text == "Hello"
"#;
const SETTINGS: &str = "target = 'app'
[targets.app]
node = '.'
packages = { ui = '@acme/ui' }
";

/// A UI package in TypeScript that adds a note to Lime's view, in a project with these compilers.
fn monorepo(compilers: &[&str]) -> Project {
    let names = [&["react", "react-dom", "jsdom"], compilers].concat();
    let links: Vec<_> = names
        .iter()
        .map(|name| format!("node_modules/{name}"))
        .collect();
    let links: Vec<_> = links.iter().map(String::as_str).collect();
    let manifest = r#"{"name": "@acme/ui", "version": "2.0.0", "exports": "./dist/index.js"}"#;
    installed("node_modules", &links)
        .file("auic.toml", SETTINGS)
        .file("tsconfig.json", TSCONFIG)
        .file("tsconfig.app.json", r#"{"extends": "./config/base"}"#)
        .file("config/base.json", BASE_TSCONFIG)
        .file("types/react.d.ts", "")
        .file("packages/ui/package.json", manifest)
        .file("packages/ui/tsconfig.json", "{}")
        .file("packages/ui/src/index.tsx", VIEW_SOURCE)
        .file(
            "packages/ui/src/tone.ts",
            "export enum Tone { Calm = 'calm' }",
        )
        .file(
            "packages/ui/src/note/words.json",
            r#"{"greeting": "Hello"}"#,
        )
        .file(NOTE, NOTE_SOURCE)
        .file("specs/note.aui", SPEC)
}

fn with_setting(setting: &str) -> Project {
    monorepo(&["esbuild"]).file("auic.toml", format!("{SETTINGS}{setting}"))
}

#[test]
#[ignore = "needs Node"]
fn each_compiler_loads_the_sources_and_points_at_their_lines() {
    for compiler in ["tsx", "esbuild", "vite"] {
        let project = monorepo(&[compiler]);
        project.run(CHECK).exits(0);
        let project = project.edit(NOTE, "{name}", "{name.length}");
        project.run(CHECK).exits(1).says("index.tsx:10:");
        let project = project.edit(NOTE, "</footer>", "</header>");
        project.run(CHECK).exits(2).says("index.tsx:10:");
    }
    monorepo(&[]).run(CHECK).exits(2).says("npm install -D tsx");
}

#[test]
#[ignore = "needs Node"]
fn a_run_begins_with_what_was_loaded() {
    let output = monorepo(&["tsx"]).run(CHECK).exits(0).stdout;
    let (preface, _) = output.split_once("\n\n").unwrap();
    insta::assert_snapshot!(preface);
}

#[test]
#[ignore = "needs Node"]
fn a_package_that_is_linked_but_not_built_loads_from_its_sources() {
    let project = monorepo(&["esbuild"]).edit("config/base.json", "@acme/ui", "unused");
    project.run(CHECK).exits(2).says("is not installed");
    std::fs::create_dir(project.path("node_modules/@acme")).unwrap();
    symlink("../../packages/ui", project.path("node_modules/@acme/ui")).unwrap();
    let project = project.file(
        "packages/ui/src/index.js",
        "throw new Error('an old build')",
    );
    project.run(CHECK).exits(0).says("ui/src/index.tsx");
}

#[test]
#[ignore = "needs Node"]
fn a_build_that_is_older_than_its_sources_is_not_checked() {
    const BUILD: &str = "packages/ui/dist/index.js";
    let built = |compilers: &[&str], name: &str| {
        let project = monorepo(compilers)
            .edit("config/base.json", "@acme/ui", "unused")
            .edit("auic.toml", "@acme/ui", name)
            .file(BUILD, "export * from '@limecloud/agent-runtime-ui';");
        std::fs::create_dir(project.path("node_modules/@acme")).unwrap();
        symlink("../../packages/ui", project.path("node_modules/@acme/ui")).unwrap();
        project
    };
    let change_a_source = |project: &Project| {
        let source = File::options().write(true).open(project.path(NOTE));
        let later = SystemTime::now() + Duration::from_secs(5);
        source.unwrap().set_modified(later).unwrap();
    };
    for name in ["@acme/ui", "./packages/ui"] {
        let project = built(&["esbuild"], name);
        project.run(CHECK).exits(1).says(BUILD);
        change_a_source(&project);
        project.run(CHECK).exits(0).says("ui/src/index.tsx");
    }
    let project = built(&[], "@acme/ui");
    change_a_source(&project);
    let output = project.run(CHECK).exits(2);
    output.says("is older than").says("Build the package again");
}

#[test]
#[ignore = "needs Node"]
fn aliases_come_from_the_settings_or_from_beside_another() {
    let importing = |name, setting| {
        with_setting(setting)
            .edit(NOTE, "../tone.js", name)
            .run(CHECK)
    };
    importing("@acme/ui/tone", "").exits(0);
    importing("~/tone", "aliases = { '~' = 'packages/ui/src' }").exits(0);
    importing("~/tone", "").exits(2).says("`aliases`");
    importing("~/tone", "aliases = { '~' = 'gone' }")
        .exits(2)
        .says("the alias `~` leads to `gone`, which does not exist");
}

#[test]
#[ignore = "needs Node"]
fn props_come_from_a_table_or_a_module() {
    with_setting("props = { name = 'Ada' }")
        .run(CHECK)
        .says(r#"found "Hello Ada""#);
    with_setting("props = 'props.ts'")
        .file("props.ts", "export default { greet: (): string => 'Hej' }")
        .run(CHECK)
        .says(r#"found "Hej""#);
    with_setting("props = { state = 1 }")
        .run(CHECK)
        .exits(2)
        .says("`props` has `state`");
}

#[test]
#[ignore = "needs Node"]
fn what_is_named_and_not_found_stops_the_run() {
    for (setting, problem) in [
        ("packages.contracts = 'gone'", "`gone` is not installed"),
        (
            "packages.client = './gone.ts'",
            "`./gone.ts` does not exist",
        ),
        ("props = 'gone.ts'", "`./gone.ts` does not exist"),
    ] {
        let settings = format!("target = 'app'\n[targets.app]\nnode = '.'\n{setting}");
        let project = lime().file("auic.toml", settings);
        project.run("check").exits(2).says(problem);
    }
    monorepo(&["tsx"])
        .file("config/base.json", "{ paths }")
        .run(CHECK)
        .exits(2)
        .says("base.json is not JSON");
}

#[test]
#[ignore = "needs Node"]
fn watch_follows_the_sources_from_a_load_that_fails() {
    let project = monorepo(&["esbuild"]).edit(NOTE, "../tone.js", "../new/tone");
    project.run(CHECK).exits(2).says("cannot be loaded");
    let arguments = [
        "check",
        "specs/note.aui",
        "--watch",
        "--report",
        "json=run.json",
    ];
    let mut auic = project.command(&arguments).spawn().unwrap();
    let stderr = BufReader::new(auic.stderr.take().unwrap());
    let (sender, ends) = mpsc::channel();
    thread::spawn(move || {
        for line in stderr.lines().map_while(Result::ok) {
            if line.starts_with("Watching") && sender.send(()).is_err() {
                break;
            }
        }
    });
    // Nothing is asserted until auic is killed, so that a failure leaves no process behind.
    let reports = |project: &Project, text: &str| {
        std::iter::from_fn(|| ends.recv_timeout(Duration::from_mins(1)).ok())
            .any(|()| project.read("run.json").contains(text))
    };
    let has_run = ends.recv_timeout(Duration::from_mins(1)).is_ok();
    let project = project.file("packages/ui/src/new/tone.ts", "export const Tone = {};");
    let sees_the_new_file = reports(&project, "no_element_matches");
    let project = project.edit(NOTE, "{name}", "{name.length}");
    let sees_an_edit = reports(&project, "render_failed");
    auic.kill().unwrap();
    auic.wait().unwrap();
    assert!(has_run);
    assert!(sees_the_new_file);
    assert!(sees_an_edit);
}
