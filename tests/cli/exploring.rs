//! `auic explore`, on the reference and on a small adapter.

use crate::{
    harness::{Project, files},
    scripted::{PLACE_OF_A_FAULT, relay},
};

/// The text of each spec in a folder of the project, by its name.
pub(crate) fn specs_in(project: &Project, folder: &str) -> Vec<(String, String)> {
    let name = |path: &std::path::Path| path.file_name().unwrap().to_string_lossy().into_owned();
    let paths = files(project.path(folder));
    paths
        .iter()
        .map(|path| (name(path), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// Asserts that a spec has three to eight steps, and these among them in this order.
#[track_caller]
pub(crate) fn assert_short(spec: &str, wanted: &[&str]) {
    let is_step = |line: &&str| {
        let words = ["user", "agent", "tool", "event", "connection", "server"];
        line.split_whitespace()
            .next()
            .is_some_and(|it| words.contains(&it))
    };
    assert!(
        (3..=8).contains(&spec.lines().filter(is_step).count()),
        "{spec}"
    );
    let mut steps = spec.lines().filter(is_step);
    assert!(
        wanted.iter().all(|it| steps.any(|step| step.contains(it))),
        "{spec}"
    );
}

fn adapter(fault: &str) -> Project {
    relay().edit("relay.sh", PLACE_OF_A_FAULT, fault)
}

#[test]
fn the_reference_has_no_fault_and_a_seed_repeats_itself() {
    let project = Project::new();
    let first = project
        .run("explore --runs 200")
        .exits(0)
        .says("200 of 200 scenarios");
    let seed = first.stderr.split_whitespace().last().unwrap();
    let again = project.run(&format!("explore --runs 200 --seed {seed} --jobs 1"));
    assert_eq!(again.stdout, first.stdout);
    assert!(!project.path("explored").exists());
}

#[test]
#[ignore = "needs a minute"]
fn slow_ten_thousand_scenarios_find_nothing_on_the_reference() {
    Project::new()
        .run("explore --seed 1 --runs 10000")
        .exits(0)
        .says("10000 of 10000");
}

#[test]
fn what_cannot_work_is_refused_before_anything_is_played() {
    let project = Project::new().file("taken", "text");
    project
        .run("explore -o taken")
        .exits(2)
        .says("`taken` is a file");
    project.run("explore --runs 0").exits(2);
    project
        .run("explore --baseline lost.json")
        .exits(2)
        .says("lost.json");
}

#[test]
fn each_cause_becomes_a_spec_that_fails_until_the_code_is_mended() {
    let fault = r#"echo "$events" | grep -q 'turn.started[^}]*turn-2' && state=$(printf %s "$state" | sed 's/"live"/"stale"/')"#;
    let project = adapter(fault).file(
        "found/state-hydration-status-turn-started.aui",
        "# Mine.\nscenario 'a' { expect true }\n",
    );
    let explore = "explore --seed 1 --runs 4 -o found";
    let first = project.run(&format!("{explore} --format json")).exits(1);
    let specs = specs_in(&project, "found");
    assert_eq!(specs.len(), 2, "{specs:?}");
    assert!(specs[1].1.starts_with("# Mine."));
    insta::assert_snapshot!(specs[0].1);
    project
        .run("fmt --check found/state-hydration-status-turn-started-2.aui")
        .exits(0);

    let checked = project.run("check found --format json").exits(1);
    assert_eq!(
        checked.found("error", "message"),
        first.found("error", "message")
    );
    // Another seed finds the spec that is there, and writes no second one.
    project
        .run("explore --seed 2 --runs 4 -o found")
        .exits(1)
        .says("turn-started-2.aui");
    assert_eq!(specs_in(&project, "found"), specs);

    project
        .run("check found --baseline known.json --update-baseline")
        .exits(0);
    project
        .run(&format!("{explore} --baseline known.json"))
        .exits(0)
        .says("the baseline knows was ignored");

    let project = project.edit("relay.sh", fault, "");
    project.run("check found").exits(0);
    project.run(explore).exits(0);
}

#[test]
fn a_target_that_breaks_on_everything_does_not_pass_behind_its_baseline() {
    let project = adapter("exit 3");
    project.run("explore --seed 1 --runs 2").exits(1);
    project.run("check explored --baseline known.json --update-baseline");
    project
        .run("explore --seed 1 --runs 2 --baseline known.json")
        .exits(2)
        .says("no scenario could be played to its end");
}

#[test]
fn a_failure_that_does_not_come_again_fails_nothing() {
    let project = adapter("[ -e once ] || { touch once; exit 3; }");
    project
        .run("explore --seed 1 --runs 2 --jobs 1 --deny-warnings")
        .exits(0)
        .says("flaky_failure")
        .says("in these steps:");
    assert!(!project.path("explored").exists());
}

#[test]
fn a_cause_that_was_flaky_in_one_scenario_is_still_found_in_the_next() {
    let fault =
        "[ -e once ] || { touch once; exit 3; }; case $events in *patch.started*) exit 3; esac";
    let explore = |runs| adapter(fault).run(&format!("explore --seed 1 --runs {runs} --jobs 1"));
    assert!(
        !explore(1)
            .says("flaky_failure")
            .all()
            .contains("has a spec")
    );
    explore(8).exits(1).says("has a spec for each cause");
}

#[test]
fn a_target_that_is_gone_when_a_failure_is_replayed_does_not_pass() {
    adapter("touch gone; exit 3")
        .edit("relay.sh", "read -r _", "[ -e gone ] && exit 1; read -r _")
        .run("explore --seed 1 --runs 1 --jobs 1")
        .exits(2)
        .says("target_unavailable");
}
