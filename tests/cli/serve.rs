//! `auic serve`, asked as a page and a browser test ask it.

mod clients;

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Child,
};

use serde_json::{Value, json};

use crate::harness::{Project, stream};

/// A server that ends with the test.
struct Server {
    child: Child,
    url: String,
}

impl Server {
    fn start(project: &Project, arguments: &str) -> Self {
        let line = format!("serve --port 0 --pace 0 {arguments}");
        let arguments: Vec<_> = line.split_whitespace().collect();
        let mut child = project.command(&arguments).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        let server = Self {
            child,
            url: url.trim().into(),
        };
        assert!(url.starts_with("http://127.0.0.1:"), "{}", server.stop());
        server
    }

    /// Sends a request as it is written, and leaves the answer to be read.
    fn send(&self, request: &str) -> TcpStream {
        let mut socket = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        socket
    }

    fn open(&self, path: &str, body: &Value) -> TcpStream {
        let body = body.to_string();
        let length = body.len();
        self.send(&format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n{body}"
        ))
    }

    fn post(&self, path: &str, body: &Value) -> String {
        rest_of(self.open(path, body))
    }

    /// Gives what it has said on stderr.
    fn stop(mut self) -> String {
        self.child.kill().unwrap();
        rest_of(self.child.stderr.take().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn rest_of(mut reader: impl Read) -> String {
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    text
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// An AG-UI request with so many prompts.
fn run(thread: &str, prompts: usize) -> Value {
    let prompt = |number| json!({"id": format!("u{number}"), "role": "user", "content": "Hello"});
    let messages: Vec<_> = (0..prompts).map(prompt).collect();
    json!({"threadId": thread, "runId": "r", "messages": messages})
}

fn chat() -> Value {
    json!({"id": "c", "message": {"id": "u", "role": "user", "parts": [{"type": "text", "text": "Hello"}]}})
}

/// Two turns. The first says `one`, `two` and `three`, in events with those ids.
fn counting() -> Project {
    let delta = |word: &str, turn: &str| {
        format!(
            r#"model.delta "id": "{word}", "turnId": "{turn}", "payload": {{"text": "{word}"}}"#
        )
    };
    let events = [
        r#"turn.started "turnId": "a""#,
        &delta("one", "a"),
        &delta("two", "a"),
        &delta("three", "a"),
        r#"turn.completed "id": "end", "turnId": "a""#,
        r#"turn.started "turnId": "b""#,
        &delta("again", "b"),
        r#"turn.completed "turnId": "b""#,
    ];
    Project::new().file("a.jsonl", stream(&events))
}

const LAST_CHUNK: &str = "\r\n0\r\n\r\n";

#[test]
fn it_answers_in_the_protocol_of_the_request_at_any_path() {
    let server = Server::start(&counting(), "a.jsonl");
    let ag_ui = server.post("/any/where?x=1", &run("T", 1));
    assert_has(
        &ag_ui,
        r#"{"type":"RUN_FINISHED","threadId":"T","runId":"r"}"#,
    );
    let ai_sdk = server.post("/", &chat());
    assert_has(&ai_sdk, "x-vercel-ai-ui-message-stream: v1");
    assert_has(&ai_sdk, r#""delta":"three""#);
    assert!(ai_sdk.ends_with(LAST_CHUNK));
}

#[test]
fn each_conversation_goes_through_the_fixture_by_itself() {
    let server = Server::start(&counting(), "a.jsonl");
    let first_word = |thread, prompts| {
        let answer = server.post("/", &run(thread, prompts));
        let (_, rest) = answer.split_once(r#""delta":""#).unwrap();
        rest.split('"').next().unwrap().to_owned()
    };
    assert_eq!(first_word("A", 1), "one");
    assert_eq!(first_word("B", 1), "one");
    assert_eq!(first_word("A", 2), "again");
    assert_eq!(first_word("A", 2), "again", "a retry");
    assert_eq!(first_word("A", 3), "one", "past the end");
    assert_eq!(first_word("A", 1), "one", "a page that was loaded again");
}

#[test]
fn an_answer_gets_the_response_that_waits_for_it() {
    let files = "fixtures/ag-ui-approval-1.sse fixtures/ag-ui-approval-2.sse";
    let server = Server::start(&Project::standard(), files);
    assert_has(&server.post("/", &run("T", 1)), "interrupts");
    let mut refusal = run("T", 1);
    refusal["resume"] = json!([{"interruptId": "i", "status": "cancelled"}]);
    assert_has(&server.post("/", &refusal), "Receipt 7731");
    assert!(!server.post("/", &refusal).contains("TOOL_CALL"));
    assert_has(
        &server.stop(),
        "answered reject, but the fixture goes on as after approve",
    );
}

#[test]
fn a_held_stream_is_stepped_and_released() {
    let server = Server::start(&counting(), "a.jsonl --hold one");
    let page = server.open("/", &chat());
    assert_has(
        &server.post("/auic/step", &json!({})),
        r#"{"after":"two","held":true}"#,
    );
    page.set_nonblocking(true).unwrap();
    let mut so_far = Vec::new();
    (&page).read_to_end(&mut so_far).unwrap_err();
    assert!(!String::from_utf8(so_far).unwrap().contains("three"));

    page.set_nonblocking(false).unwrap();
    assert_has(
        &server.post("/auic/release", &json!({})),
        r#"{"after":"end","held":false}"#,
    );
    assert_has(&rest_of(page), "three");
}

#[test]
fn a_stream_is_cut_closed_or_refused() {
    let answer =
        |flags: &str| Server::start(&counting(), &format!("a.jsonl {flags}")).post("/", &chat());
    let (cut, closed) = (answer("--cut two"), answer("--close two"));
    for answer in [&cut, &closed] {
        assert_has(answer, r#""delta":"two""#);
        assert!(!answer.contains("three") && !answer.contains("finish"));
    }
    assert!(!cut.ends_with(LAST_CHUNK) && closed.ends_with(LAST_CHUNK));
    assert!(answer("--status 503").starts_with("HTTP/1.1 503 "));
}

#[test]
fn it_stands_in_for_copilotkits_runtime() {
    let server = Server::start(&counting(), "a.jsonl");
    let info = rest_of(server.send("GET /api/info HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    assert_has(&info, r#""agents":{"default""#);
    assert_eq!(server.post("/api", &json!({"method": "info"})), info);
    let routed =
        |method| json!({"method": method, "params": {"agentId": "default"}, "body": run("T", 1)});
    for connected in [
        server.post("/api/agent/default/connect", &run("T", 1)),
        server.post("/api", &routed("agent/connect")),
    ] {
        assert_has(&connected, "text/event-stream\r\ncontent-length: 0");
    }
    assert_has(&server.post("/api", &routed("agent/run")), "three");
}

#[test]
fn only_a_page_on_localhost_is_served() {
    let server = Server::start(&counting(), "a.jsonl");
    let preflight =
        |headers| rest_of(server.send(&format!("OPTIONS / HTTP/1.1\r\n{headers}\r\n\r\n")));
    let allowed = preflight(
        "Host: localhost\r\nOrigin: http://localhost:5173\r\nAccess-Control-Request-Headers: x-user",
    );
    assert_has(
        &allowed,
        "access-control-allow-origin: http://localhost:5173\r\n",
    );
    assert_has(&allowed, "access-control-allow-headers: x-user\r\n");
    for headers in [
        "Host: localhost\r\nOrigin: https://site.example",
        "Host: site.example",
        "Accept: */*",
    ] {
        let refused = preflight(headers);
        assert!(refused.starts_with("HTTP/1.1 403 ") && !refused.contains("access-control"));
    }
}

#[test]
fn a_request_that_cannot_be_served_is_told_why() {
    let server = Server::start(&counting(), "a.jsonl");
    let post =
        |rest: &str| rest_of(server.send(&format!("POST / HTTP/1.1\r\nHost: localhost\r\n{rest}")));
    assert_has(&post("Content-Length: 1\r\n\r\n{"), "the body is not JSON");
    assert_has(
        &post("Content-Length: 99999999\r\n\r\n"),
        "the body is over 32 MiB",
    );
    assert_has(
        &post("Transfer-Encoding: chunked\r\n\r\nfffffff\r\n"),
        "the body is over 32 MiB",
    );
    assert_has(&post(&"a".repeat(70_000)), "the headers are over 64 KiB");
    assert_has(
        &server.post("/", &json!({"prompt": "Hello"})),
        "is no request to an agent",
    );

    let body = chat().to_string();
    let chunked = format!(
        "Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}{LAST_CHUNK}",
        body.len()
    );
    assert_has(&post(&chunked), "three");
}

#[test]
fn a_secret_that_lies_across_frames_is_masked() {
    let records = [
        json!({"type": "start"}),
        json!({"type": "text-start", "id": "0"}),
        json!({"type": "text-delta", "id": "0", "delta": "The key is sk-proj-Zq8"}),
        json!({"type": "text-delta", "id": "0", "delta": "Xv2Lm9Rt4Kw7Hs1Nd6Bc3Yf5Gj0Pa"}),
        json!({"type": "text-end", "id": "0"}),
        json!({"type": "finish"}),
    ];
    let frames = records.map(|record| format!("data: {record}\n\n")).concat();
    let server = Server::start(&Project::new().file("a.sse", frames), "a.sse");
    for request in [chat(), run("T", 1)] {
        let answer = server.post("/", &request);
        assert_has(&answer, "The key is");
        assert!(
            !answer.contains("Zq8") && !answer.contains("Kw7"),
            "{answer}"
        );
    }
}

#[test]
fn what_cannot_be_served_ends_the_command() {
    let project = counting().file("broken.json", "{");
    project
        .run("serve broken.json")
        .exits(1)
        .says("Nothing is served");
    project
        .run("serve a.jsonl --hold tree")
        .exits(2)
        .says("three");
    let first = Server::start(&project, "a.jsonl");
    let (_, port) = first.url.rsplit_once(':').unwrap();
    project
        .run(&format!("serve a.jsonl --port {port}"))
        .exits(2)
        .says("`--port 0` picks a free one");
}

#[test]
fn ctrl_c_ends_it_with_success_even_while_a_stream_is_held() {
    let mut server = Server::start(&counting(), "a.jsonl --hold one");
    let _page = server.open("/", &chat());
    server.post("/auic/step", &json!({}));
    let id = server.child.id().to_string();
    std::process::Command::new("kill")
        .args(["-INT", &id])
        .status()
        .unwrap();
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_scenario_is_served_with_its_failures() {
    let steps =
        "user says 'a'\nserver answers 503\nuser says 'b'\nagent says 'half'\nconnection closes";
    let project = Project::new().file("a.aui", crate::scenarios::spec_of([steps]));
    let server = Server::start(&project, "a.aui");
    assert_has(&server.post("/", &run("t", 1)), "HTTP/1.1 503");
    let second = server.post("/", &run("t", 2));
    assert_has(&second, "half");
    assert!(
        !second.contains("RUN_ERROR") && !second.contains("page.step"),
        "{second}"
    );
}
