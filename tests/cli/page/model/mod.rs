//! auic as the model behind an app: on the AI SDK's providers, on [Python's frameworks](python), and for the official [clients].

mod clients;
mod direct;
mod python;
pub(crate) mod safety;

use std::process::{Command, Stdio};

use crate::harness::{Output, Project, root};

fn output_of(mut command: Command) -> Output {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Output::of(command, "")
}

/// A project whose target is the AI SDK app, started with these flags.
fn project(flags: &str, settings: &str) -> Project {
    let (port, server) = (
        crate::harness::free_address().port(),
        root().join("tests/apps/serve-with-model.js"),
    );
    let start = format!("node {} --port {port} {flags}", server.display());
    let target = format!("page = 'http://127.0.0.1:{port}'\nmock = 'model'\nstart = '{start}'");
    Project::new().file(
        "auic.toml",
        format!("target = 'app'\n[targets.app]\n{target}\n{settings}"),
    )
}

/// `specs` are of the built-in suite. With none, all of it runs.
fn arguments(specs: &str) -> String {
    let paths = specs
        .split_whitespace()
        .map(|it| format!(" builtin:/specs/page/{it}.aui"));
    format!(
        "check --timeout 120 --format short{}",
        paths.collect::<String>()
    )
}

#[track_caller]
fn assert_sound(output: &Output) {
    let is_foreseen = |line: &str| line.contains("note[") || line.ends_with("[cut_looks_finished]");
    assert!(
        output.status == 0 && output.stdout.lines().all(is_foreseen),
        "{}",
        output.all()
    );
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_sound_app_passes_on_each_api_with_and_without_a_stream() {
    let some = "text tool reasoning cut error stop cut-short";
    for (provider, specs) in [
        ("responses", ""),
        ("completions", some),
        ("anthropic", some),
        ("unstreamed", some),
    ] {
        let project = project(&format!("--provider {provider}"), "tool = 'tides'");
        let output = project.run(&arguments(specs));
        assert_sound(&output);
        assert_eq!(
            output.stdout.contains("`pageStreaming`"),
            provider == "unstreamed"
        );
        assert!(
            output.stdout.contains("the model's limit has cut"),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn exploring_through_the_model_finds_nothing_on_the_sound_app() {
    let output = project("", "").run("explore --seed 1 --runs 10 --timeout 120");
    output.exits(0).says("10 of 10 scenarios");
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_app_really_runs_the_tool_that_is_named_and_a_spec_sees_the_models_requests() {
    let spec = r#"scenario "a" {
          needs page
          user says "Zhello"
          agent calls "any_tool"
          tool "any_tool" returns "unused"
          agent says "Zalpha"
          agent ends
          expect page.text contains "High water at Zinput"
          expect requests[1].messages.map(role) == ["developer", "user", "assistant", "tool"]
          expect requests[0].messages[1].text == "Zhello"
        }"#;
    let check = |settings| project("", settings).file("a.aui", spec).run("check a.aui");
    check("tool = 'tides'").exits(0);
    check("").exits(1).says("not played");
    check("tool = 'tide'")
        .exits(2)
        .says("Did you mean `tides`?");
}

/// The bug, the spec that meets it, and the rule that reports it.
#[rustfmt::skip]
const BUGS: [(&str, &str, &str); 19] = [
    ("server-drops-answers", "text", "wrong_history"),
    ("server-reverses-history", "text", "wrong_history"),
    ("server-repeats-history", "text", "wrong_history"),
    ("server-repeats-prompt", "text", "wrong_history"),
    ("server-forgets", "text", "no_history"),
    ("server-shares-history", "text", "shared_history"),
    ("server-ignores-stop", "stop", "model_left_running"),
    ("server-sends-key", "text", "key_leaked"),
    ("server-sends-key-on-refusal", "status", "key_leaked"),
    ("server-dies-on-refusal", "status text", "back_end_died"),
    ("server-asks-twice", "text", "extra_request"),
    ("frozen-text", "text", "answer_not_shown"),
    ("thinking-after-error", "status", "still_busy"),
    ("error-not-shown", "status", "failure_not_shown"),
    ("raw-html", "markup", "markup_runs"),
    ("stop-does-nothing", "stop", "stop_ignored"),
    ("retry-sends-again", "retry", "wrong_history"),
    ("new-chat-leaves-stream", "new-chat", "old_chat_shown"),
    ("enter-sends-mid-answer", "interject", "extra_request"),
];

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn each_bug_on_the_server_or_the_page_is_found_through_the_model() {
    let miss = |(bug, specs, rule): &(&str, &str, &str)| {
        let output = project(&format!("--bug {bug}"), "").run(&arguments(specs));
        let times = output.stdout.matches(&format!("[{rule}]")).count();
        let is_found = output.status < 2 && times > 0 && (times == 1 || *rule != "back_end_died");
        (!is_found).then(|| format!("{bug}:\n{}\n", output.all()))
    };
    let missed: String = std::thread::scope(|scope| {
        let share =
            |bugs| scope.spawn(move || <[_]>::iter(bugs).filter_map(miss).collect::<String>());
        let threads: Vec<_> = BUGS.chunks(7).map(share).collect();
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    });
    assert!(missed.is_empty(), "{missed}");
}

#[test]
#[ignore = "needs Chromium, tests/apps and some minutes"]
fn slow_ten_runs_under_load_find_no_error_through_the_model() {
    let run_twice = || [(); 2].map(|()| project("", "").run(&arguments("")));
    std::thread::scope(|scope| {
        for thread in [(); 5].map(|()| scope.spawn(run_twice)) {
            thread.join().unwrap().iter().for_each(assert_sound);
        }
    });
}
