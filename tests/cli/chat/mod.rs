//! A `page:` target on a small chat page of plain JavaScript, which the tests serve and edit.

mod server;
mod signs;

pub(crate) use self::server::Server;
use crate::harness::{Output, Project};

/// Two turns of plain text, with no spec.
const CHECK_TEXT: &str = "check fixtures/page/two-turns.json --format short";

/// A project from `auic init --page`, with the page's files in it, and their server.
pub(crate) struct Chat {
    pub project: Project,
    server: Server,
}

impl Chat {
    pub(crate) fn new() -> Self {
        let project = Project::new()
            .file("index.html", include_str!("index.html"))
            .file("chat.js", include_str!("chat.js"));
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

    /// The output says `PAGE` for the server's address, whose port is new each time.
    pub(crate) fn run(&self, arguments: &str) -> Output {
        let mut output = self.project.run(arguments);
        for text in [&mut output.stdout, &mut output.stderr] {
            *text = text.replace(&self.server.url, "PAGE");
        }
        output
    }
}
