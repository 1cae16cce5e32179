//! Where there is no chat to check, auic says what it saw and what to try.

use super::Chat;

#[test]
fn without_a_browser_that_starts() {
    let chat = Chat::new();
    let mut command = chat.project.command(&["check"]);
    command.env("PATH", "").env_remove("CHROME_BIN");
    let mut said = crate::harness::Output::of(command, "").exits(2).all();
    for chat in [
        Chat::new().with_settings("browser = 'bin/none'"),
        Chat::new().with_browser("echo 'libnss3.so is missing' >&2; exit 127"),
        Chat::new().with_browser("echo 'No usable sandbox!' >&2; exit 1"),
    ] {
        said += &chat.run("check").exits(2).all();
    }
    insta::assert_snapshot!(without_summaries(&said));
}

#[test]
#[ignore = "needs Chromium"]
fn without_a_page_a_prompt_box_or_a_request() {
    let chat = Chat::new()
        .file("login.html", "<h1>Welcome</h1><button>Sign in</button>")
        .file("mute.html", "<textarea></textarea>")
        .file("alert.html", "<script>alert('Hello')</script>")
        .file("private.html", "");
    let url = &chat.server.url;
    let mut said = String::new();
    for path in [
        "missing",
        "broken",
        "private.html",
        "login.html",
        "mute.html",
        "alert.html",
    ] {
        said += &chat
            .run(&format!("check --timeout 2 --target page:{url}/{path}"))
            .exits(2)
            .all();
    }
    said += &chat
        .run(&format!("check --timeout 2 --target page:{url}/silent"))
        .exits(2)
        .all();
    insta::assert_snapshot!(without_summaries(&said));
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_reloads_for_ever_is_given_up() {
    Chat::new()
        .file("index.html", "<script>location.reload()</script>")
        .run("check --timeout 2")
        .exits(2)
        .says("PAGE");
}

/// A summary has the time that a run took.
fn without_summaries(output: &str) -> String {
    let lines = output.lines().filter(|line| !line.contains("passed"));
    lines.map(|line| format!("{line}\n")).collect()
}
