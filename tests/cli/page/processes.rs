//! `start`, and that no browser, app or profile is left, however auic ends.

use std::{
    net::TcpListener,
    process::{Child, Command},
};

use tempfile::TempDir;

use super::{CHECK_TEXT, Chat, Server};
use crate::harness::wait_until;

/// It stands for a server: it forks, notes that it runs, and notes that it is asked to stop.
const APP: &str =
    "trap 'touch stopped; exit' TERM; sleep 600 & echo $! > pid; mv pid started; wait";

/// A run of auic whose page is served only once its `start` has run.
struct Run {
    chat: Chat,
    auic: Child,
    /// Where the browser's profile is.
    temporary: TempDir,
}

impl Run {
    fn begin(chat: Chat, start: &str) -> Self {
        let address = crate::harness::free_address();
        let old_url = chat.server.url.clone();
        let mut chat = chat
            .file("app.sh", APP)
            .edit("auic.toml", &old_url, &format!("http://{address}"))
            .with_settings(&format!("start = '{start}'"));
        let temporary = tempfile::tempdir().unwrap();
        let mut command = chat
            .project
            .command(&CHECK_TEXT.split(' ').collect::<Vec<_>>());
        let auic = command.env("TMPDIR", temporary.path()).spawn().unwrap();
        wait_until("the app starts", || chat.project.path("started").exists());
        chat.server = Server::on(TcpListener::bind(address).unwrap(), chat.project.path(""));
        Self {
            chat,
            auic,
            temporary,
        }
    }

    /// Gives the exit code.
    fn ends_and_leaves_nothing(mut self) -> Option<i32> {
        let status = self.auic.wait().unwrap();
        let folder = self.temporary.path();
        let app = self.chat.project.read("started");
        wait_until("the browser ends", || {
            !running(&["-A"]).contains(folder.to_str().unwrap())
        });
        wait_until("the app ends", || {
            !running(&["-p", app.trim()]).contains("sleep 600")
        });
        wait_until("the app is asked to stop", || {
            self.chat.project.path("stopped").exists()
        });
        wait_until("the profile is removed", || {
            folder.read_dir().unwrap().count() == 0
        });
        status.code()
    }
}

/// The command lines of the chosen processes.
fn running(choice: &[&str]) -> String {
    let output = Command::new("ps")
        .args(choice)
        .args(["-ww", "-o", "args="])
        .output();
    String::from_utf8_lossy(&output.unwrap().stdout).into_owned()
}

#[track_caller]
#[test]
#[ignore = "needs Chromium"]
fn nothing_is_left_after_a_pass_with_a_slow_app_in_the_background() {
    let run = Run::begin(Chat::new(), "(sleep 1; exec sh app.sh) &");
    assert_eq!(run.ends_and_leaves_nothing(), Some(0));
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_left_after_an_error() {
    let chat = Chat::new().with_script("alert('No');");
    assert_eq!(
        Run::begin(chat, "sh app.sh").ends_and_leaves_nothing(),
        Some(2)
    );
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_left_after_a_signal_while_the_page_hangs() {
    for (signal, code) in [("-INT", Some(130)), ("-TERM", Some(130)), ("-KILL", None)] {
        let hang = "new Image().src = '/hanging'; setTimeout(() => { for (;;); }, 50);";
        let run = Run::begin(Chat::new().with_script(hang), "sh app.sh");
        wait_until("the page loads", || {
            !run.chat.server.requests_with("/hanging").is_empty()
        });
        assert!(running(&["-A"]).contains(run.temporary.path().to_str().unwrap()));
        let auic = run.auic.id().to_string();
        let kill = Command::new("kill").args([signal, &auic]).status();
        assert!(kill.unwrap().success());
        assert_eq!(run.ends_and_leaves_nothing(), code, "{signal}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn an_app_that_serves_nothing_is_reported_with_its_last_words() {
    let address = crate::harness::free_address();
    for (settings, expected) in [
        ("", "set `start`"),
        ("start = 'echo no $((6 * 7)); exit 3'", "no 42"),
        (
            "start = 'true'",
            "`true` ended 2 s ago, and nothing answers",
        ),
    ] {
        let chat = Chat::new().with_settings(settings);
        let old_url = chat.server.url.clone();
        chat.edit("auic.toml", &old_url, &format!("http://{address}"))
            .run("check --timeout 2")
            .exits(2)
            .says(expected);
    }
}
