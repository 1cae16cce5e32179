//! The rules that take more than a stream and a spec to break, so that the manual's example cannot be run.
//! Each has a scenario here: a run in which nothing is found, and one change that breaks that rule alone.
#![cfg(unix)]

use self::Change::{Command, Edit};
use crate::{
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

const TARGET: SoundRun = SoundRun {
    project: scripted::target,
    command: "check a.jsonl --format short",
};
const COMPARISON: SoundRun = SoundRun {
    project: scripted::target_for_one_event,
    command: "check a.jsonl --compare --format short",
};
const CLIENT: SoundRun = SoundRun {
    project: scripted::target_with_client,
    command: "check a.jsonl --format short",
};
const SERVER: SoundRun = SoundRun {
    project: scripted::server,
    command: scripted::RECORD,
};
const SUITE: SoundRun = SoundRun {
    project: suite_with_a_known_failure,
    command: "check --report json=out/report.json --format short",
};

const TIMELINE: &str = "<li class='agent-process-entry running' data-entry-kind='status' \
    data-entry-status='running'><strong>turn.started</strong></li>\
    <li class='agent-process-entry completed' data-entry-kind='artifact' \
    data-entry-status='completed'><strong>artifact.changed</strong></li>";
const REVERSED_TIMELINE: &str = "<li class='agent-process-entry completed' data-entry-kind='artifact' \
    data-entry-status='completed'><strong>artifact.changed</strong></li>\
    <li class='agent-process-entry running' data-entry-kind='status' \
    data-entry-status='running'><strong>turn.started</strong></li>";

/// One rule a line, so that it reads as a table.
#[rustfmt::skip]
const SCENARIOS: &[(&str, SoundRun, Change)] = &[
    ("invalid_state", TARGET, Edit("state.json", r#""latestSequence":2"#, r#""latestSequence":"2""#)),
    ("package_rejects_fixture", TARGET, Edit("target.sh", "issues='[]'", r#"issues='[{"code": "strict"}]'"#)),
    ("replay_failed", TARGET, Edit("target.sh", r#""replay"'*)"#, r#""replay"'*) exit 3;"#)),
    ("incremental_differs", TARGET, Edit("target.sh", "fed_state=$state", "fed_state=$other_state")),
    ("repeat_changes_state", TARGET, Edit("target.sh", "=$fed_state", "=$other_state")),
    ("reference_differs", COMPARISON, Edit("state.json", r#""latestSequence":1"#, r#""latestSequence":7"#)),
    ("element_missing", TARGET, Edit("view.html", "agent-process-entry running", "other")),
    ("element_unexpected", TARGET, Edit("view.html", "</ol>", "<li class='agent-process-entry'></li></ol>")),
    ("elements_out_of_order", TARGET, Edit("view.html", TIMELINE, REVERSED_TIMELINE)),
    ("attribute_mismatch", TARGET, Edit("view.html", "runtime-status='running'", "runtime-status='idle'")),
    ("text_mismatch", TARGET, Edit("view.html", "<p>artifact.changed", "<p>artifact")),
    ("callback_mismatch", TARGET, Edit("target.sh", "onSelectArtifactRef", "onSelectEvidenceRef")),
    ("render_failed", TARGET, Edit("target.sh", r#""render"'*)"#, r#""render"'*) exit 3;"#)),
    ("click_changes_ui", TARGET, Edit("target.sh", "clicked_state=$state", "clicked_state=$other_state")),
    ("target_unavailable", TARGET, Edit("target.sh", r#"protocol\": 1"#, r#"protocol\": 2"#)),
    ("client_failed", CLIENT, Edit("client.txt", r#""dialect""#, r#""error": "TypeError", "dialect""#)),
    ("client_lost_event", CLIENT, Edit("client.txt", "turn/completed", "turn/other")),
    ("client_wrong_result", CLIENT, Edit("client.txt", "exportedAt", "exported")),
    ("client_of_other_dialect", CLIENT, Edit("client.txt", "v2", "v1")),
    ("server_unavailable", SERVER, Edit("server.sh", "result '{}'", "exit 3")),
    ("broken_frame", SERVER, Edit("server.sh", "listening >&2", "listening")),
    ("request_refused", SERVER, Edit("server.sh", r#""thread/start"'*)"#, r#""thread/start"'*) refuse -32000;"#)),
    ("baseline_entry_gone", SUITE, Edit("specs/a.aui", "expect false", "expect true")),
    ("invalid_baseline", SUITE, Edit("known.json", "{", "<<<<<<< HEAD\n{")),
    ("invalid_setting", SUITE, Edit("auic.toml", "baseline", "basline")),
    ("unwritable_file", SUITE, Command("check --report json=auic.toml/report.json --format short")),
    ("nothing_to_check", SUITE, Command("check fixtures --format short")),
];

#[test]
fn every_rule_without_a_runnable_example_has_a_scenario() {
    let mut needed: Vec<_> = manual()
        .into_iter()
        .filter(|page| !page.has_runnable_example())
        .map(|page| page.rule)
        .collect();
    let mut covered: Vec<_> = SCENARIOS.iter().map(|(rule, ..)| *rule).collect();
    needed.sort();
    covered.sort_unstable();
    assert_eq!(covered, needed);
}

#[test]
fn each_scenario_breaks_its_rule_and_no_other() {
    let manual = manual();
    for (rule, sound, change) in SCENARIOS {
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

fn suite_with_a_known_failure() -> Project {
    let project = Project::new()
        .file("auic.toml", "baseline = 'known.json'")
        .file("specs/a.aui", "expect false")
        .file("fixtures/a.json", failed_tool());
    project.run("check --update-baseline").exits(0);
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
