//! What keeps a run against a model safe, on a small app with a wire of its own.

use std::net::TcpListener;

use super::{arguments, assert_sound};
use crate::harness::Project;

/// A project whose target is the app of `server.js`.
pub(crate) fn app(settings: &str) -> Project {
    let port = crate::harness::free_address().port();
    let target =
        format!("page = 'http://127.0.0.1:{port}'\nstart = 'node server.mjs {port}'\n{settings}");
    Project::new()
        .file("server.mjs", include_str!("server.js"))
        .file(
            "auic.toml",
            format!("target = 'app'\n[targets.app]\n{target}"),
        )
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_with_a_wire_of_its_own_is_told_of_the_mode_and_passes_in_it() {
    let project = app("");
    project
        .run("check")
        .exits(2)
        .says("--mock model --start 'node server.mjs");
    let output = project.run(&(arguments("text status error") + " --mock model"));
    assert_sound(&output.says("may save them in its own store"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_prompt_that_does_not_reach_auic_is_the_only_one_and_env_names_the_apps_variables() {
    let other_names = |settings| {
        let note =
            r#"(await import("node:fs")).appendFileSync("prompts.txt", "x"); const body = JSON"#;
        app(settings)
            .edit("server.mjs", "OPENAI_BASE_URL:", "MY_URL:")
            .edit("server.mjs", "const body = JSON", note)
    };
    let project = other_names("mock = 'model'");
    project
        .run("check --timeout 3")
        .exits(2)
        .says("may have gone to a real model");
    assert_eq!(project.read("prompts.txt"), "x");
    let project = other_names("mock = 'model'\nenv = { MY_URL = '{url}/v1' }");
    assert_sound(&project.run(&arguments("text")));
}

#[test]
#[ignore = "needs Chromium"]
fn a_real_key_is_found_on_the_page_and_never_shown() {
    let key = "walrus4471otter9035heron2268";
    let project = app("mock = 'model'")
        .edit(
            "server.mjs",
            "const page",
            &format!("const real = '{key}'; const page"),
        )
        .edit("server.mjs", "Bearer ${key}", "Bearer ${real}")
        .edit(
            "server.mjs",
            "response.end(history.at(-1).content)",
            "response.end(`${real} says nothing`)",
        );
    let output =
        project.run("check builtin:/specs/page/text.aui --report html=a.html --report json=a.json");
    let all = output
        .exits(1)
        .says("key_leaked")
        .says("says nothing")
        .all()
        + &crate::harness::unpacked(&project.read("a.html"))
        + &project.read("a.json");
    assert!(!all.contains(key) && !all.contains("/9j/"), "{all}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_key_that_first_comes_after_the_samples_is_masked_too() {
    let key = "walrus4471otter9035heron2268";
    let only_for_one_prompt = format!("Bearer ${{body.includes('Zagain') ? '{key}' : key}}");
    let shown = format!(
        "response.end(history.length === 4 && history[2].content.includes('Zagain') ? '{key} it is' : history.at(-1).content)"
    );
    let output = app("mock = 'model'")
        .edit("server.mjs", "Bearer ${key}", &only_for_one_prompt)
        .edit("server.mjs", "response.end(history.at(-1).content)", &shown)
        .run("check builtin:/specs/page/text.aui");
    let all = output.exits(1).says("** it is").all();
    assert!(!all.contains(key), "{all}");
}

#[test]
#[ignore = "needs Chromium"]
fn an_app_that_runs_already_is_not_taken_for_the_one_that_start_gives_the_model() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = format!(
        "check --target page:http://{}",
        listener.local_addr().unwrap()
    );
    Project::new()
        .run(&format!("{target} --mock model --start true"))
        .exits(2)
        .says("may ask a real model");
    drop(listener);
    Project::new()
        .run(&format!("{target} --mock model"))
        .exits(2)
        .says("export OPENAI_BASE_URL=http://127.0.0.1:4114/v1");
}

#[test]
fn mock_and_start_need_a_page() {
    Project::standard()
        .run("check --mock model")
        .exits(2)
        .says("are for a page");
}
