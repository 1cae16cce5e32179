//! `auic explore` on the apps in `tests/apps`.

use super::{SERVER, assert_sound, check};
use crate::{
    exploring::{assert_short, specs_in},
    harness::{Output, Project},
};

/// Each bug, with a seed and a number of runs that find it, the spec that must be written, and steps that it must have.
#[rustfmt::skip]
const BUGS: [(&str, &str, &str, &[&str]); 3] = [
    ("stop-works-once", "--seed 1 --runs 18", "stop-ignored-page.aui", &["user stops", "user stops"]),
    ("second-retry-doubles-prompt", "--seed 1 --runs 18", "wrong-history-retry.aui", &["user retries", "user retries"]),
    ("new-chat-keeps-running-call", "--seed 6 --runs 8", "old-chat-shown-page.aui", &["agent says", "agent calls", "user starts a chat"]),
];

fn run_on(project: &Project, app: &str, arguments: &str) -> Output {
    project.run(&format!(
        "{arguments} --target page:{}/{app} --timeout 120",
        SERVER.url
    ))
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn exploring_finds_the_bugs_that_take_several_steps() {
    for (bug, arguments, name, steps) in BUGS {
        let (project, app) = (Project::new(), format!("bug/{bug}/?controls"));
        run_on(&project, &app, &format!("explore {arguments}")).exits(1);
        let specs = specs_in(&project, "explored");
        let spec = specs.iter().find(|it| it.0 == name);
        assert_short(&spec.unwrap_or_else(|| panic!("{specs:#?}")).1, steps);
        run_on(&project, "use-chat-7/?controls", "check explored").exits(0);
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn slow_the_suite_misses_the_bugs_that_take_several_steps() {
    for (bug, ..) in BUGS {
        let app = format!("bug/{bug}/?controls");
        assert_sound(&app, &check(&app, &[]));
    }
}

#[test]
#[ignore = "needs Chromium, tests/apps and some minutes"]
fn slow_two_hundred_scenarios_find_nothing_on_a_sound_app() {
    for app in [
        "use-chat-6/?all",
        "use-chat-7/?controls&shadow&server-history",
        "assistant-ui-ai-sdk/?all",
        "tanstack/",
        "vue/",
    ] {
        let output = run_on(&Project::new(), app, "explore --seed 1 --runs 200");
        output.exits(0).says("200 of 200 scenarios");
    }
}

/// assistant-ui doubles a text that comes between a call and its failure, on AG-UI.
#[test]
#[ignore = "needs Chromium, tests/apps and some minutes"]
fn slow_two_hundred_scenarios_find_one_fault_of_a_library() {
    let settings = format!(
        "target = 'app'\n[targets.app]\npage = '{}/assistant-ui-ag-ui/?all'\nallow = ['POST /api/threads', 'POST /api/title']",
        SERVER.url
    );
    let project = Project::new().file("auic.toml", settings);
    project
        .run("explore --seed 1 --runs 200 --timeout 120")
        .exits(1);
    let specs = specs_in(&project, "explored");
    assert_eq!(
        specs.iter().map(|it| &it.0).collect::<Vec<_>>(),
        ["answer-repeated-page.aui"]
    );
}
