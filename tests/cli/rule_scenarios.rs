//! The rules that take more than a stream and a spec to break, so that the manual's example cannot be run.
//! Each has a scenario here: a run in which nothing is found, and one change that breaks that rule alone.

mod model;
mod packages;
mod page;
mod view;

use self::Change::{Command, Edit};
use crate::{
    baseline::wording::assert_no_wording,
    harness::{Output, Project, failed_tool},
    rules::{RulePage, manual},
    scripted,
};

/// A project, and a command that finds nothing wrong in it.
#[derive(Clone, Copy)]
struct SoundRun {
    project: fn() -> Project,
    command: &'static str,
}

/// What turns a sound run into one that breaks a rule.
enum Change {
    /// In this file, this text becomes that.
    Edit(&'static str, &'static str, &'static str),
    /// This command runs instead.
    Command(&'static str),
}

/// A rule, a run that keeps it, and the change that breaks it.
type Scenario = (&'static str, SoundRun, Change);

const TARGET: SoundRun = SoundRun {
    project: scripted::target,
    command: "check a.jsonl --format short",
};
const COMPARISON: SoundRun = SoundRun {
    project: scripted::target_for_one_event,
    command: "check a.jsonl --compare --format short",
};
const SERVER: SoundRun = SoundRun {
    project: scripted::server,
    command: scripted::RECORD,
};
const SUITE: SoundRun = SoundRun {
    project: suite_with_a_known_failure,
    command: "check --report json=out/report.json --format short",
};
const EXPLORATION: SoundRun = SoundRun {
    project: scripted::relay,
    command: "explore --seed 1 --runs 2 --jobs 1 --format short",
};
const SNAPSHOTS: SoundRun = SoundRun {
    project: stream_with_a_snapshot,
    command: "check a.json --snapshots snaps --format short",
};

/// One rule a line, so that it reads as a table.
#[rustfmt::skip]
const SCENARIOS: &[Scenario] = &[
    ("invalid_state", TARGET, Edit("state.json", r#""latestSequence":2"#, r#""latestSequence":"2""#)),
    ("replay_failed", TARGET, Edit("target.sh", r#""replay"'*)"#, r#""replay"'*) exit 3;"#)),
    ("incremental_differs", TARGET, Edit("target.sh", "fed_state=$state", "fed_state=$other_state")),
    ("repeat_changes_state", TARGET, Edit("target.sh", "=$fed_state", "=$other_state")),
    ("reference_differs", COMPARISON, Edit("state.json", r#""latestSequence":1"#, r#""latestSequence":7"#)),
    ("target_unavailable", TARGET, Edit("target.sh", r#"protocol\": 1"#, r#"protocol\": 2"#)),
    ("server_unavailable", SERVER, Edit("server.sh", "result '{}'", "exit 3")),
    ("broken_frame", SERVER, Edit("server.sh", "listening >&2", "listening")),
    ("request_refused", SERVER, Edit("server.sh", r#""thread/start"'*)"#, r#""thread/start"'*) refuse -32000;"#)),
    ("baseline_entry_gone", SUITE, Edit("specs/a.aui", "expect false", "expect true")),
    ("invalid_baseline", SUITE, Edit("known.json", "{", "<<<<<<< HEAD\n{")),
    ("state_snapshot_differs", SNAPSHOTS, Edit("snaps/a.json.snap", "latestSequence = 3", "latestSequence = 4")),
    ("dom_snapshot_differs", SNAPSHOTS, Edit("snaps/a.json.snap", "agent-ui-projection", "agent-view")),
    ("snapshot_missing", SNAPSHOTS, Command("check a.json --snapshots elsewhere --format short")),
    ("invalid_snapshot", SNAPSHOTS, Edit("snaps/a.json.snap", "after", "<<<<<<< HEAD\nafter")),
    ("flaky_failure", EXPLORATION, Edit("relay.sh", scripted::PLACE_OF_A_FAULT, "[ -e once ] || { touch once; exit 3; }")),
    ("invalid_setting", SUITE, Edit("auic.toml", "baseline", "basline")),
    ("unwritable_file", SUITE, Command("check --report json=auic.toml/report.json --format short")),
    ("nothing_to_check", SUITE, Command("check fixtures --format short")),
];

fn scenarios() -> impl Iterator<Item = &'static Scenario> {
    [SCENARIOS, packages::SCENARIOS, view::SCENARIOS]
        .into_iter()
        .flatten()
}

#[test]
fn every_rule_without_a_runnable_example_has_a_scenario() {
    let mut needed: Vec<_> = manual()
        .into_iter()
        .filter(|page| !page.has_runnable_example())
        .map(|page| page.rule)
        .collect();
    let mut covered: Vec<_> = scenarios().map(|(rule, ..)| *rule).collect();
    let in_a_browser = page::SCENARIOS.iter().chain(model::SCENARIOS);
    covered.extend(in_a_browser.map(|(rule, ..)| *rule));
    needed.sort();
    covered.sort_unstable();
    assert_eq!(covered, needed);
}

#[test]
fn each_scenario_breaks_its_rule_and_no_other() {
    let manual = manual();
    for (rule, sound, change) in scenarios() {
        let project = (sound.project)();
        let near_miss = project.run(sound.command);
        assert!(
            near_miss.status == 0 && rules_named(&near_miss, &manual).is_empty(),
            "{rule}, before the change: {near_miss:?}"
        );

        let broken = match change {
            Edit(file, from, to) => project.edit(file, from, to).run(sound.command),
            Command(command) => project.run(command),
        };
        assert_eq!(rules_named(&broken, &manual), [*rule], "{broken:?}");
        let page = manual.iter().find(|page| page.rule == *rule).unwrap();
        assert_eq!(broken.status == 0, page.is_warning(), "{broken:?}");
    }
}

#[test]
fn no_scenario_puts_our_wording_into_a_baseline() {
    let mut tried = 0;
    for (rule, sound, change) in scenarios() {
        let project = (sound.project)();
        let (project, command) = match change {
            Edit(file, from, to) => (project.edit(file, from, to), sound.command),
            Command(command) => (project, *command),
        };
        if command.starts_with("check") {
            let command = command.replace("--baseline known.json", "");
            tried += usize::from(assert_no_wording(&project, &command).contains(rule));
        }
    }
    assert!(tried >= 25, "only {tried} rules reached a baseline");
}

fn suite_with_a_known_failure() -> Project {
    let project = Project::new()
        .file("auic.toml", "baseline = 'known.json'")
        .file("specs/a.aui", "expect false")
        .file("fixtures/a.json", failed_tool());
    project.run("check --update-baseline").exits(0);
    project
}

fn stream_with_a_snapshot() -> Project {
    let project = Project::new().file("a.json", failed_tool());
    project
        .run("check a.json --snapshots snaps --update-snapshots")
        .exits(0);
    project
}

/// The rules that the output reports. `record` has no format for machines, so this reads the text:
/// a rule stands in square brackets, or ends a heading such as `error[category] rule`.
fn rules_named<'m>(output: &Output, manual: &'m [RulePage]) -> Vec<&'m str> {
    let text = output.all();
    let is_named =
        |rule: &&str| text.contains(&format!("[{rule}]")) || text.contains(&format!("] {rule}\n"));
    let rules = manual.iter().map(|page| page.rule.as_str());
    rules.filter(is_named).collect()
}
