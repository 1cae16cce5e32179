//! Real servers on loopback: `ai` 5, 6 and 7, `@tanstack/ai`, and Pydantic AI with each of its adapters.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::harness::{Output, Project, root};

/// A process that serves on the port which it has printed. It ends with the test.
struct Running {
    child: Child,
    port: String,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child = command
            .current_dir(root())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let port = lines.next().expect("the server exited").unwrap();
        Self { child, port }
    }

    fn ai_sdk() -> Self {
        Self::start(Command::new("node").arg("tests/node/live/chat-server.js"))
    }

    fn tanstack_ai() -> Self {
        Self::start(Command::new("node").arg("tests/node/live/tanstack-server.js"))
    }

    fn pydantic_ai() -> Self {
        let python = root().join("tests/python/.venv/bin/python");
        Self::start(Command::new(python).arg("tests/python/agent_server.py"))
    }

    fn proxy(&self) -> Command {
        let mut command = Command::new("node");
        command.args(["tests/node/live/proxy.js", &self.port]);
        command
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Checks the URL, then records it and holds the recording to `condition`.
#[track_caller]
fn passes(url: &str, flag: &str, condition: &str) {
    let spec = format!("fixture 'a.har'\nexpect runtime.status == 'completed' and {condition}");
    let project = Project::new().file("a.aui", spec);
    project
        .run(&format!("check {url} {flag} --deny-warnings"))
        .exits(0);
    project
        .run(&format!("record --url {url} {flag} -o a.har"))
        .exits(0);
    project.run("check a.aui --deny-warnings").exits(0);
}

#[track_caller]
fn each_fault_of_a_proxy_is_found(server: &Running, path: &str) {
    let proxy = Running::start(&mut server.proxy());
    for (behaviour, rules) in [
        ("pass", &[][..]),
        ("hold-all", &["buffered_stream"]),
        ("hold-body", &["buffered_stream"]),
        ("gzip", &["compressed_stream"]),
        ("cut", &["stream_cut_off"]),
    ] {
        let url = proxy.url(&format!("{behaviour}/{path}"));
        let output = Project::new().run(&format!("check {url} --approve --format json"));
        let mut found = [
            output.found("error", "rule"),
            output.found("warning", "rule"),
        ]
        .concat();
        found.dedup();
        assert_eq!(found, rules, "{url}");
    }
}

#[test]
#[ignore = "needs Node"]
fn each_major_of_the_ai_sdk_passes() {
    let server = Running::ai_sdk();
    let paid = "messages[-1].text contains 'Paid.' and toolCalls.completedCallIds == ['fare']";
    passes(&server.url("5"), "", paid);
    for major in ["6", "7"] {
        passes(&server.url(major), "--approve", paid);
        let declined =
            "messages[-1].text contains 'Not paid.' and toolCalls.calls[0].status == 'canceled'";
        passes(&server.url(major), "", declined);
    }
}

#[test]
#[ignore = "needs Node"]
fn tanstack_ai_gets_each_decision() {
    let server = Running::tanstack_ai();
    passes(&server.url("text"), "", "messages[-1].text contains 'pier'");
    for (path, flag, said) in [
        ("chat", "--approve", "Paid."),
        ("chat", "", "Not paid."),
        ("receipt", "", "Not paid."),
    ] {
        // After an answer, this version sends the result before `RUN_STARTED`, under the assistant's id.
        let spec = format!(
            "reject agui_run_not_started\nreject agui_id_reused\nexpect messages[-1].text startsWith '{said}'"
        );
        let project = Project::new().file("a.aui", spec);
        let record = format!("record --url {} {flag} -o a.har", server.url(path));
        project.run(&record).says("wrote 2 responses");
        project.run("check a.aui").exits(0);
    }
}

#[test]
#[ignore = "needs Python"]
fn both_adapters_of_pydantic_ai_pass() {
    let server = Running::pydantic_ai();
    for adapter in ["ag-ui", "vercel"] {
        let was_paid =
            "toolCalls.calls.any(outputPreview exists and outputPreview contains 'paid')";
        passes(&server.url(adapter), "--approve", was_paid);
        passes(&server.url(adapter), "", &format!("not {was_paid}"));
    }
}

#[test]
#[ignore = "needs Node"]
fn a_bad_proxy_is_found_in_front_of_the_ai_sdk() {
    each_fault_of_a_proxy_is_found(&Running::ai_sdk(), "7");
}

#[test]
#[ignore = "needs Node and Python"]
fn a_bad_proxy_is_found_in_front_of_pydantic_ai() {
    let server = Running::pydantic_ai();
    each_fault_of_a_proxy_is_found(&server, "ag-ui");
    each_fault_of_a_proxy_is_found(&server, "vercel");
}

#[test]
#[ignore = "needs Node, OpenSSL and Linux"]
fn tls_works_with_a_certificate_that_is_trusted_and_with_no_other() {
    let project = Project::new();
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let mut openssl = Command::new("openssl");
    openssl
        .args(request.split_whitespace())
        .current_dir(project.path(""));
    let made = openssl.output().unwrap();
    assert!(made.status.success(), "{made:?}");

    let server = Running::ai_sdk();
    let proxy = Running::start(server.proxy().arg(project.path("")));
    let url = proxy.url("pass/5").replace("http:", "https:");
    project
        .run(&format!("check {url}"))
        .exits(1)
        .says("its certificate is not trusted");
    let mut trusting = project.command(&["check", &url]);
    trusting.env("SSL_CERT_FILE", "cert.pem");
    Output::of(trusting, "").exits(0);
}
