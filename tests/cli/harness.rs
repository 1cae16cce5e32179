use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

pub(crate) use crate::shorthand::{stream, with_envelopes};

pub(crate) const AUIC: &str = env!("CARGO_BIN_EXE_auic");

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The files under a folder of the repository, at any depth.
pub(crate) fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files(path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

/// The files of the standard suite in one of its folders. The page suite has a subfolder.
pub(crate) fn standard_files(folder: &str) -> Vec<PathBuf> {
    let mut files = files(folder);
    files.retain(|path| path.parent() == Some(&root().join(folder)));
    files
}

/// A temporary folder to run in.
pub(crate) struct Project(tempfile::TempDir);

impl Project {
    pub(crate) fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("auic 项目 ")
                .tempdir()
                .unwrap(),
        )
    }

    /// With a copy of the standard specs and fixtures.
    pub(crate) fn standard() -> Self {
        let all = ["specs", "fixtures"].into_iter().flat_map(standard_files);
        all.fold(Self::new(), |project, path| {
            project.file(
                path.strip_prefix(root()).unwrap(),
                std::fs::read(&path).unwrap(),
            )
        })
    }

    pub(crate) fn file(self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Replaces the first `from` in a file, which must hold it.
    pub(crate) fn edit(self, name: &str, from: &str, to: &str) -> Self {
        let text = self.read(name);
        assert!(text.contains(from), "{name} does not hold {from}");
        self.file(name, text.replacen(from, to, 1))
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(AUIC);
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("NO_COLOR", "1")
            .env_remove("FORCE_COLOR")
            .env_remove("NO_GRAPHICS");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs a script of `tests/node` in this folder. It must succeed. Gives what it printed.
    #[track_caller]
    pub(crate) fn run_script(&self, name: &str, arguments: &[&str]) -> String {
        let mut node = Command::new("node");
        node.arg(root().join("tests/node").join(name));
        let output = node.args(arguments).current_dir(&self.0).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{stderr}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The arguments are split at spaces.
    pub(crate) fn run(&self, arguments: &str) -> Output {
        self.run_with(&arguments.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub(crate) fn run_with(&self, arguments: &[&str], stdin: &str) -> Output {
        Output::of(self.command(arguments), stdin)
    }
}

#[derive(Debug)]
pub(crate) struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub(crate) fn of(mut command: Command, stdin: &str) -> Self {
        let mut child = command.spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(stdin.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let output = Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!(
            (0..=2).contains(&output.status) && !output.stderr.contains("panicked"),
            "{output:?}"
        );
        output
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert!(
            self.status == status,
            "exit status {}, not {status}\n{}{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts that stdout or stderr holds the text.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.all().contains(text),
            "`{text}` is not in:\n{}",
            self.all()
        );
        self
    }

    pub(crate) fn all(&self) -> String {
        format!("{}{}", unpacked(&self.stdout), self.stderr)
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.all()))
    }

    /// A field of each diagnostic of that severity in a JSON report.
    pub(crate) fn found(&self, severity: &str, field: &str) -> Vec<String> {
        let reports = self.json();
        let all = reports
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|report| report["diagnostics"].as_array().unwrap());
        all.filter(|it| it["severity"] == severity)
            .map(|it| it[field].as_str().unwrap_or_default().to_owned())
            .collect()
    }
}

/// A text, and if it is an HTML report, the traces that are packed in it.
pub(crate) fn unpacked(text: &str) -> String {
    let mut all = text.to_owned();
    for key in [r#""steps":""#, r#""ofTarget":""#] {
        for rest in text.split(key).skip(1) {
            let bytes = BASE64_STANDARD
                .decode(rest.split('"').next().unwrap())
                .unwrap();
            all += &std::io::read_to_string(flate2::read::ZlibDecoder::new(&bytes[..])).unwrap();
        }
    }
    all
}

pub(crate) fn failed_tool() -> String {
    stream(&[
        "turn.started",
        r#"tool.started "toolCallId": "c1""#,
        r#"tool.failed "toolCallId": "c1""#,
    ])
}

/// The fenced blocks of a Markdown text: the words after the fence, and the content.
pub(crate) fn blocks(markdown: &str) -> Vec<(&str, &str)> {
    markdown
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
        .collect()
}

/// Server-sent events, with one frame for each value.
pub(crate) fn frames(events: &[Value]) -> String {
    events.iter().map(|it| format!("data: {it}\n\n")).collect()
}

/// An address on loopback at which nothing listens.
pub(crate) fn free_address() -> std::net::SocketAddr {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap()
}

#[track_caller]
pub(crate) fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(1);
    while !is_so() {
        assert!(Instant::now() < deadline, "never: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
