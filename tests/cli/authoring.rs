//! `init`, `new`, `fmt`, `explain`, and the flags that choose what runs.

use std::{
    io::{BufRead, BufReader},
    process::ChildStdout,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use crate::harness::{Output, Project, failed_tool, read, standard_files, stream};

#[test]
fn init_gives_a_passing_suite_and_overwrites_nothing() {
    let project = Project::new();
    project.run("check").exits(2).says("run `auic init`");
    project.run("init").exits(0);
    project
        .run("check")
        .exits(0)
        .says("pass  specs/hitl-action.aui");
    let project = project
        .file("specs/text-basic.aui", "expect true")
        .file("auic.toml", "");
    project
        .run("init")
        .exits(0)
        .says("kept your specs/text-basic.aui")
        .says("wrote 0 files");
    assert_eq!(project.read("specs/text-basic.aui"), "expect true");
    assert_eq!(project.read("auic.toml"), "");
}

#[test]
fn new_drafts_a_short_passing_formatted_spec_for_every_fixture() {
    let project = Project::standard();
    for path in standard_files("fixtures") {
        let name = path.file_name().unwrap().to_str().unwrap();
        let output = project.run(&format!("new fixtures/{name} -o drafts/{name}.aui"));
        // Its events are invalid on purpose, so there is nothing to draft from.
        if name == "reject-schema.json" {
            output.exits(1);
        } else {
            output.exits(0);
        }
    }
    project
        .run("new fixtures/ai-sdk-approval-1.sse fixtures/ai-sdk-approval-2.sse -o drafts/both.aui")
        .exits(0);
    project
        .run("check drafts")
        .exits(0)
        .says(&format!("{} passed", standard_files("fixtures").len()));
    project.run("fmt --check drafts specs").exits(0);
    insta::assert_snapshot!(project.read("drafts/hitl-action.json.aui"));
    project
        .run("new fixtures/text-basic.json -o drafts/both.aui")
        .exits(2)
        .says("exists already");
    let broken = project.edit(
        "fixtures/tool-success.json",
        r#""tool", "status": "completed""#,
        r#""tool", "status": "failed""#,
    );
    broken.run("check drafts/tool-success.json.aui").exits(1);
}

#[test]
fn fmt_checks_writes_and_reads_stdin() {
    let project = Project::new()
        .file("specs/a.aui", "expect  a==1 # why\r\n")
        .file("specs/b.aui", "expect ===");
    project
        .run("fmt --check specs/a.aui")
        .exits(1)
        .says("specs/a.aui");
    project.run("fmt").exits(2).says("specs/b.aui:1:8");
    assert_eq!(
        [project.read("specs/a.aui"), project.read("specs/b.aui")],
        ["expect a == 1 # why\r\n", "expect ==="]
    );
    assert_eq!(
        project
            .run_with(&["fmt", "-"], "always{expect true}")
            .exits(0)
            .stdout,
        "always {\n  expect true\n}\n"
    );
}

#[test]
fn explain_knows_everything_in_the_manual() {
    let project = Project::new();
    let manual: String = crate::rules::manual_files()
        .iter()
        .map(|file| read(file))
        .collect();
    for name in manual
        .lines()
        .filter(|line| line.starts_with("##"))
        .filter_map(|line| line.split('`').nth(1))
    {
        project
            .run(&format!("explain {name}"))
            .exits(0)
            .says("Failing:")
            .says("Fixed:");
    }
    insta::assert_snapshot!(project.run("explain large_payload_inline").stdout);
    project.run("explain").exits(0).says("agui_not_open");
    project
        .run("explain missing_toolcall_id")
        .exits(2)
        .says("Did you mean `missing_tool_call_id`?");
}

#[test]
fn completions_and_man_pages_cover_the_flags() {
    let project = Project::new();
    project
        .run("completions bash")
        .exits(0)
        .says("--update-baseline");
    project.run("man").exits(0).says(".TH auic 1");
    project.run("man man1").exits(0);
    assert!(project.read("man1/auic-check.1").contains("baseline"));
}

#[test]
fn filter_list_and_shard_choose_what_runs() {
    let project = Project::standard();
    insta::assert_snapshot!(project.run("check --list --filter hitl").exits(0).stdout);
    project
        .run("check --filter APPROVE")
        .exits(0)
        .says("hitl-action: 13 events, 1 assertion\n")
        .says("1 passed");
    project
        .run("check --filter nothing-like-it")
        .exits(2)
        .says("nothing_to_check");
    project
        .run("check specs nope.json --filter hitl")
        .exits(2)
        .says("does not exist");
    let both = "fixture 'fixtures/tool-failure.json'\nexpect false\ncase 'a tool' { expect true }";
    project
        .file("a.aui", both)
        .run("check a.aui --filter tool")
        .exits(1);
}

#[test]
fn the_shards_together_run_each_spec_once() {
    let project = Project::standard();
    let specs_run_by = |command: &str| -> Vec<_> {
        let report = project.run(command).json();
        let runs = report.as_array().unwrap();
        runs.iter().map(|run| run["spec"].to_string()).collect()
    };
    let mut sharded = Vec::new();
    for shard in 1..=3 {
        sharded.extend(specs_run_by(&format!(
            "check --format json --shard {shard}/3"
        )));
    }
    sharded.sort();
    assert_eq!(sharded, specs_run_by("check --format json"));
    project.run("check --shard 4/3").exits(2);
    project
        .run("check --shard 99/99")
        .exits(2)
        .says("nothing_to_check");
}

#[test]
fn fail_fast_starts_nothing_after_a_failure() {
    let project = Project::new()
        .file("a.json", "[")
        .file("b.json", failed_tool());
    project
        .run("check a.json b.json --fail-fast --jobs 1")
        .exits(1)
        .says("0 passed, 1 failed, 1 not run");
}

#[test]
fn colour_follows_the_environment_and_a_closed_pipe_is_quiet() {
    let project = Project::new().file("a.json", stream(&vec!["run.status"; 2000]));
    let mut forced = project.command(&["check", "a.json"]);
    forced.env_remove("NO_COLOR").env("FORCE_COLOR", "1");
    Output::of(forced, "").says("\x1b[32mpass");
    assert!(!project.run("check a.json").all().contains('\x1b'));

    let mut replay = project.command(&["replay", "a.json"]).spawn().unwrap();
    // This closes the reading end of the pipe.
    replay.stdout = None;
    let output = replay.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn watch_runs_again_when_a_fixture_changes() {
    let project = Project::new()
        .file("specs/a.aui", "expect timeline.len == 3")
        .file("fixtures/a.json", failed_tool());
    let mut auic = project
        .command(&["check", "--watch", "--report", "json=specs/report.json"])
        .spawn()
        .unwrap();
    let tallies = tallies_on(auic.stdout.take().unwrap());
    // Nothing is asserted until auic is killed, so that a failure leaves no process behind.
    let next = || {
        tallies
            .recv_timeout(Duration::from_secs(20))
            .unwrap_or_default()
    };
    let first = next();
    let project = project.file("fixtures/a.json", stream(&["turn.started"]));
    let second = next();
    let project = project.file(
        ".new/more/b.aui",
        "fixture '../../fixtures/a.json'\nexpect true",
    );
    std::fs::rename(project.path(".new/more"), project.path("specs/more")).unwrap();
    let has_seen_folder = std::iter::repeat_with(next)
        .take(3)
        .any(|tally| tally == "1 passed, 1 failed");
    auic.kill().unwrap();
    auic.wait().unwrap();
    assert_eq!(
        [first, second],
        ["1 passed, 0 failed", "0 passed, 1 failed"]
    );
    assert!(has_seen_folder);
}

/// The line that ends each run, such as "1 passed, 0 failed", as it is printed.
fn tallies_on(stdout: ChildStdout) -> Receiver<String> {
    let (sender, tallies) = mpsc::channel();
    thread::spawn(move || {
        for line in BufReader::new(stdout).lines().map_while(Result::ok) {
            if line.contains("passed") && sender.send(line).is_err() {
                break;
            }
        }
    });
    tallies
}

#[test]
fn new_says_when_its_draft_cannot_pass() {
    let project = Project::standard().edit(
        "fixtures/tool-failure.json",
        r#"{"status": "failed""#,
        r#"{"status": "idle""#,
    );
    project
        .run("new fixtures/tool-failure.json")
        .exits(1)
        .says("expected_not_met");
    project
        .run("new fixtures/text-basic.json -o a.txt")
        .exits(2)
        .says("`.aui`");
}
