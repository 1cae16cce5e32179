//! The page target on real chat libraries: the apps in `tests/apps`.

mod bugs;
mod exploring;

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::LazyLock,
};

use crate::harness::{Output, Project, root};

/// It builds each app once for all tests, and ends with them, when its stdin closes.
struct Server {
    url: String,
    _child: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let mut command = Command::new("node");
    command.arg(root().join("tests/apps/serve.js"));
    command.arg("--until-stdin-closes");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut url = String::new();
    let mut stdout = BufReader::new(child.stdout.as_mut().unwrap());
    stdout.read_line(&mut url).unwrap();
    Server {
        url: url.trim().into(),
        _child: child,
    }
});

fn get(path: &str) -> String {
    let response = ureq::get(format!("{}/{path}", SERVER.url)).call();
    response.unwrap().body_mut().read_to_string().unwrap()
}

/// Checks an app in a project. Also asserts that no agent request has reached the server.
fn check_in(project: &Project, app: &str, arguments: &str) -> Output {
    let target = format!("page:{}/{app}", SERVER.url);
    // A first load waits for the app's build, on a busy machine.
    let output = project.run(&format!(
        "check --target {target} --timeout 120 {arguments}"
    ));
    assert_eq!(get("reached").trim(), "[]", "{app}");
    output
}

/// Runs these specs of the built-in suite, or with none all of them.
fn check(app: &str, specs: &[&str]) -> Output {
    let paths = specs
        .iter()
        .map(|it| format!(" builtin:/specs/page/{it}.aui"));
    let arguments = format!("--format short{}", paths.collect::<String>());
    check_in(&Project::new(), app, &arguments)
}

#[track_caller]
fn assert_sound(app: &str, output: &Output) {
    let is_skipped = |part| output.stdout.contains(&format!("needs `{part}`"));
    let mut parts = vec!["pageTools", "pageApprovals"];
    if app.contains("?all") || app.contains("controls") {
        parts.extend([
            "pageStop",
            "pageEarlyStop",
            "pageRetry",
            "pageRegenerate",
            "pageEdit",
            "pageEarlierEdit",
            "pageAttachments",
        ]);
    }
    // No library tells a stream that closes early from a whole one.
    let is_foreseen = |line: &str| {
        line.contains("note[skipped]")
            || line.ends_with("[cut_looks_finished]")
            || line.ends_with("[request_blocked]")
    };
    let is_clean = output.status == 0
        && output.stdout.lines().all(is_foreseen)
        && !parts.into_iter().any(is_skipped);
    assert!(is_clean, "{app}\n{}", output.all());
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_sound_apps_pass_with_no_settings_however_awkward_they_are() {
    // `use-chat-7` as it comes is in the next test.
    for app in [
        "use-chat-6/?all",
        "use-chat-7/?shadow&server-history",
        "assistant-ui-ai-sdk/?all",
        "assistant-ui-ag-ui/?all",
        "tanstack/",
        "vue/",
    ] {
        assert_sound(app, &check(app, &[]));
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn with_its_writes_allowed_an_app_is_sound_on_each_run() {
    let app = "use-chat-7/?title&thread&server-history=allowed";
    let allow = r#"allow = ["POST /api/title", "POST /api/threads", "PUT /api/history"]"#;
    let settings = format!(
        "target = 'app'\n[targets.app]\npage = '{}/{app}'\n{allow}",
        SERVER.url
    );
    let project = Project::new().file("auic.toml", settings);
    // The second run finds the history of the first on the server.
    for specs in [
        "",
        "builtin:/specs/page/text.aui builtin:/specs/page/reload.aui builtin:/specs/page/stop.aui",
    ] {
        let output = project.run(&format!(
            "check {specs} --jobs 1 --timeout 120 --format short"
        ));
        assert_sound(app, &output);
        assert!(!output.stdout.contains("request_blocked"), "{output:?}");
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_data_stream_runtime_of_assistant_ui_is_played_and_cannot_send_a_decision() {
    let app = "assistant-ui-data-stream/";
    assert_sound(app, &check(app, &["text", "error", "tool", "tool-failure"]));
    check(app, &["approve"])
        .exits(1)
        .says("sends a request that holds no decision");
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn a_prompt_that_an_earlier_play_left_unanswered_is_not_a_doubled_one() {
    let spec = r#"needs page
        scenario "a" {
          user says "Zhello Zthere"
          agent says "Zalpha"
          agent ends
          expect requests[0].messages.map(text) == ["Zhello Zthere", "Zhello Zthere"]
        }"#;
    let project = Project::new().file("a.aui", spec);
    check_in(&project, "use-chat-7/?unanswered", "a.aui").exits(0);
    check("bug/prompt-doubled-in-history/", &["text"])
        .exits(1)
        .says("the request holds the prompt twice");
}

#[test]
#[ignore = "needs Chromium, tests/apps and some minutes"]
fn slow_ten_runs_under_load_give_the_same_verdicts() {
    for app in [
        "use-chat-7/?controls",
        "assistant-ui-ai-sdk/?controls",
        "assistant-ui-ag-ui/?controls",
        "tanstack/",
        "vue/",
    ] {
        let run_twice = || [(); 2].map(|()| check(app, &[]));
        let outputs: Vec<_> = std::thread::scope(|scope| {
            let threads = [(); 5].map(|()| scope.spawn(run_twice));
            let outputs = threads.into_iter().flat_map(|it| it.join().unwrap());
            outputs.collect()
        });
        for output in &outputs {
            assert_sound(app, output);
            assert_eq!(output.stdout, outputs[0].stdout);
        }
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_standard_fixtures_play_in_either_protocol() {
    let names = "text-basic tool-success tool-failure hitl-action artifact-evidence stream-repair subagent-handoff";
    let paths = names
        .split(' ')
        .map(|name| format!(" fixtures/{name}.json"));
    let paths: String = paths.collect();
    for app in ["use-chat-7", "assistant-ui-ag-ui"] {
        check_in(&Project::standard(), &format!("{app}/"), &paths)
            .exits(0)
            .says("7 passed, 0 failed");
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_real_faults_of_copilotkit_are_found() {
    check("copilotkit/", &["text", "error", "approve"])
        .exits(1)
        .says("the page shows only part of the answer")
        .says("after a turn that ends in an error, nothing on the page says that anything failed")
        .says("the page has lost the result of \"any_tool\"");
    check(
        "copilotkit-cured/?controls",
        &[
            "stop",
            "two-approvals",
            "input-method",
            "regenerate",
            "attachment",
        ],
    )
    .exits(0);
    for runtime in ["runtime", "real-runtime&single-route"] {
        check(&format!("copilotkit-cured/?{runtime}"), &["text"]).exits(0);
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_least_use_chat_hides_an_error_and_then_locks_its_input() {
    check("first-example/", &["error", "approve"])
        .exits(1)
        .says("nothing on the page says that anything failed")
        .says("the prompt box stays disabled")
        .says("note[skipped]: the spec needs `pageApprovals`");
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn each_click_of_a_spec_gets_a_fresh_play() {
    let spec = r#"needs page
        fixture "fixtures/hitl-action.json"
        after "pay-request" {
          expect not page.busy and requests[0].messages[0].text == messages[0].text
          click "button:has-text('Reject')" sends where request.decision == "reject"
          click "button:has-text('Approve')" sends where request.decision == "approve"
        }
        expect requests.map(decision)[1] == "approve"
        dom "body" text contains "No insurance was added""#;
    let project = Project::standard().file("a.aui", spec);
    check_in(&project, "use-chat-7/?closed-shadow", "a.aui").exits(0);
    check_in(&project, "bug/reject-approves/", "a.aui")
        .exits(1)
        .says("a.aui:5:");
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_report_has_a_screenshot_unless_the_stream_has_a_secret() {
    let key = format!("ghp_{}", "aB3dE6gH9jK2".repeat(3));
    let project = Project::new().file(
        "plain.json",
        crate::harness::read("tests/cli/page/fixtures/error.json"),
    );
    let leaky = project.read("plain.json").replace("Zbravo", &key);
    let project = project.file("leaky.json", leaky);
    for (file, has_screenshot) in [("plain.json", true), ("leaky.json", false)] {
        let arguments = format!("{file} --format html");
        let report = check_in(&project, "bug/error-not-shown/", &arguments).exits(1);
        assert_eq!(
            report.stdout.contains(r#""screenshot":"/9j/"#),
            has_screenshot
        );
        assert!(report.stdout.contains("failure_not_shown") && !report.all().contains(&key));
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn a_baseline_holds_no_address_and_excuses_only_what_it_knows() {
    let project = Project::new();
    let arguments = "builtin:/specs/page/error.aui --baseline known.json";
    check_in(
        &project,
        "bug/error-not-shown/",
        &format!("{arguments} --update-baseline"),
    )
    .exits(0);
    let known = project.read("known.json");
    assert!(
        known.contains("failure_not_shown") && !known.contains("http"),
        "{known}"
    );
    check_in(&project, "bug/error-not-shown/?clock", arguments).exits(0);
    check_in(&project, "first-example/", arguments).exits(1);
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_readme_shows_a_real_failure_of_a_page() {
    let shown = crate::docs::output_in_readme("auic check --target page:http://localhost:5173");
    check_in(&Project::new(), "bug/error-not-shown/", "")
        .exits(1)
        .says(&shown);
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn stop_is_pressed_and_aborts_the_request_on_each_library() {
    let manual = crate::harness::read("docs/scenarios.md");
    let examples = crate::harness::blocks(&manual);
    let (_, spec) = examples.into_iter().find(|it| it.0 == "aui page").unwrap();
    let project = Project::new().file("a.aui", spec);
    for app in [
        "use-chat-7/?chinese",
        "assistant-ui-ai-sdk/",
        "assistant-ui-ag-ui/",
    ] {
        check_in(&project, app, "a.aui").exits(0);
    }
}

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn the_report_shows_what_happened_on_a_page_with_a_query_and_a_hash_route() {
    let project = Project::new();
    let arguments = "builtin:/specs/page/status.aui builtin:/specs/page/text.aui --report html=a.html --format github";
    let output = check_in(
        &project,
        "bug/error-not-shown/?controls#/chat/today",
        arguments,
    )
    .exits(1);
    assert!(!output.stdout.contains("builtin:"), "{output:?}");
    output.says("::error title=react_contract_missing · failure_not_shown::the server fails");
    project.run_script("report/chromium.js", &["a.html", "page"]);
}
