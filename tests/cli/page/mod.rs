//! The `page:` target: on a small chat page of plain JavaScript, which the tests serve and edit, and on real [libraries].

mod app_server;
mod approvals;
mod faults;
mod indicators;
mod leaks;
mod libraries;
mod manual;
pub(crate) mod model;
mod no_chat;
mod processes;
mod server;
mod settings;
pub(crate) mod steps;
mod verdicts;

use std::{fs::Permissions, os::unix::fs::PermissionsExt};

use serde_json::json;

use self::server::Server;
use crate::harness::{Output, Project};

/// Two turns of plain text, with no spec.
const CHECK_TEXT: &str = "check fixtures/page/two-turns.json --format short";

/// A project from `auic init --page`, with the page's files in it, and their server.
pub(crate) struct Chat {
    project: Project,
    server: Server,
}

impl Chat {
    pub(crate) fn new() -> Self {
        let mut project = Project::new()
            .file("index.html", include_str!("index.html"))
            .file("chat.js", include_str!("chat.js"));
        for path in crate::harness::files("tests/cli/page/fixtures") {
            let name = std::path::Path::new("fixtures/page").join(path.file_name().unwrap());
            project = project.file(name, std::fs::read(&path).unwrap());
        }
        let server = Server::of(project.path(""));
        project.run(&format!("init --page {}", server.url)).exits(0);
        Self { project, server }
    }

    pub(crate) fn file(mut self, name: &str, content: &str) -> Self {
        self.project = self.project.file(name, content);
        self
    }

    /// Replaces the first `from` in a file.
    pub(crate) fn edit(mut self, name: &str, from: &str, to: &str) -> Self {
        self.project = self.project.edit(name, from, to);
        self
    }

    /// Adds a stream in which the agent says this.
    pub(crate) fn answer(self, name: &str, text: &str) -> Self {
        let chunks = [
            json!({"type": "start"}),
            json!({"type": "text-start", "id": "a"}),
            json!({"type": "text-delta", "id": "a", "delta": text}),
            json!({"type": "text-end", "id": "a"}),
            json!({"type": "finish"}),
        ];
        self.file(name, &chunks.map(|chunk| format!("{chunk}\n")).concat())
    }

    /// It runs as the page loads, after the chat has been set up.
    fn with_script(self, code: &str) -> Self {
        let script = self.project.read("chat.js") + code;
        self.file("chat.js", &script)
    }

    /// Adds lines to `[targets.app]`.
    fn with_settings(self, lines: &str) -> Self {
        let settings = self.project.read("auic.toml") + lines + "\n";
        self.file("auic.toml", &settings)
    }

    /// The browser is this shell script.
    fn with_browser(self, script: &str) -> Self {
        let chat = self.file("bin/browser", &format!("#!/bin/sh\n{script}\n"));
        let executable = Permissions::from_mode(0o755);
        std::fs::set_permissions(chat.project.path("bin/browser"), executable).unwrap();
        chat.with_settings("browser = 'bin/browser'")
    }

    fn with_browser_flag(self, flag: &str) -> Self {
        self.with_browser(&format!(r#"exec chromium {flag} "$@""#))
    }

    /// The output says `PAGE` for the server's address, whose port is new each time.
    pub(crate) fn run(&self, arguments: &str) -> Output {
        let mut output = self.project.run(arguments);
        for text in [&mut output.stdout, &mut output.stderr] {
            *text = text.replace(&self.server.url, "PAGE");
        }
        output
    }
}
