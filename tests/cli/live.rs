//! `auic check URL` and `auic record --url`.

mod mock;
mod real;

use std::{thread, time::Duration};

use serde_json::{Value, json};

use self::mock::Server;
use crate::harness::{Output, Project, frames, read};

const TOKEN: &str = "heron-7741-walrus";

fn answer_in_pieces(pieces: &[&str]) -> String {
    let mut chunks = vec![
        json!({"type": "start"}),
        json!({"type": "text-start", "id": "t"}),
    ];
    for piece in pieces {
        chunks.push(json!({"type": "text-delta", "id": "t", "delta": piece}));
    }
    chunks.extend([
        json!({"type": "text-end", "id": "t"}),
        json!({"type": "finish"}),
    ]);
    frames(&chunks) + "data: [DONE]\n\n"
}

fn hello() -> String {
    answer_in_pieces(&["Hello"])
}

fn check(server: &Server, flags: &str) -> Output {
    Project::new().run(&format!("check {} {flags}", server.url))
}

#[test]
fn one_request_suits_a_server_of_either_protocol() {
    let server = Server::streaming(hello());
    check(&server, "--prompt Ahoy --deny-warnings")
        .exits(0)
        .says("ai-sdk: ");
    let [request] = &server.requests()[..] else {
        panic!("{:?}", server.requests())
    };
    assert_eq!(request.body["messages"][0]["content"], "Ahoy");
    assert_eq!(request.body["messages"][0]["parts"][0]["text"], "Ahoy");
    assert!(request.body["threadId"].is_string() && request.body["id"].is_string());
}

#[test]
fn a_strict_server_gets_its_own_form() {
    let server = Server::new(|request, answer| match request.body.get("trigger") {
        Some(_) => answer.whole("422 Unprocessable Entity", "no such field"),
        None => answer.stream(&read("fixtures/ag-ui-turn.sse")),
    });
    check(&server, "").exits(0).says("ag-ui: ");
    assert_eq!(server.requests().len(), 3);
    check(&server, "--from ag-ui").exits(0);
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_body_is_sent_as_it_is_with_the_headers() {
    let server = Server::streaming(hello());
    Project::new()
        .file("body.json", r#"{"question": "When?"}"#)
        .run(&format!(
            "check {} --body body.json -H X-Tenant:pier",
            server.url
        ))
        .exits(0);
    let request = &server.requests()[0];
    assert_eq!(request.body, json!({"question": "When?"}));
    assert!(request.head.contains("x-tenant: pier"));
}

#[test]
fn an_approval_is_declined_unless_the_user_says_otherwise() {
    let server = Server::new(|request, answer| {
        let ending = match &request.body["messages"][1]["parts"][0]["approval"]["approved"] {
            Value::Bool(true) => {
                vec![json!({"type": "tool-output-available", "toolCallId": "c", "output": "paid"})]
            }
            Value::Bool(false) => vec![json!({"type": "tool-output-denied", "toolCallId": "c"})],
            _ => vec![
                json!({"type": "tool-input-available", "toolCallId": "c", "toolName": "pay", "input": {}}),
                json!({"type": "tool-approval-request", "toolCallId": "c", "approvalId": "a"}),
            ],
        };
        let start = frames(&[json!({"type": "start", "messageId": "m"})]);
        answer.stream(&(start + &frames(&ending) + &frames(&[json!({"type": "finish"})])));
    });
    for (flag, status) in [("--approve", "completed"), ("", "canceled")] {
        let project = Project::new().file(
            "a.aui",
            format!("fixture 'a.har'\nexpect toolCalls.calls.map(status) == ['{status}']"),
        );
        project
            .run(&format!("record --url {} -o a.har {flag}", server.url))
            .exits(0)
            .says("wrote 2 responses");
        project.run("check a.aui --deny-warnings").exits(0);
    }
}

#[test]
fn a_finding_shows_the_plain_frame() {
    let server = Server::streaming(frames(&[
        json!({"type": "text-delta", "id": "t", "delta": "Hi"}),
        json!({"type": "finish"}),
    ]));
    check(&server, "")
        .exits(1)
        .says("aisdk_part_not_open")
        .says(r#"data: {"type":"text-delta""#);
}

#[test]
fn a_turn_that_only_errs_fails_and_one_that_errs_later_warns() {
    let error = json!({"type": "error", "errorText": "no model is set"});
    let start = json!({"type": "text-start", "id": "t"});
    let delta = json!({"type": "text-delta", "id": "t", "delta": "Hi"});
    let run_error = json!({"type": "RUN_ERROR", "message": "no model is set"});
    for (records, status) in [
        (vec![run_error], 1),
        (vec![start.clone(), error.clone()], 1),
        (vec![start, delta, error], 0),
    ] {
        let output = check(&Server::streaming(frames(&records)), "").exits(status);
        output.says("ends in an error").says("no model is set");
    }
}

#[test]
fn approvals_without_end_fail() {
    let server = Server::new(|request, answer| {
        let id = format!("c{}", request.body["messages"].to_string().len());
        answer.stream(&frames(&[
            json!({"type": "start", "messageId": "m"}),
            json!({"type": "tool-input-available", "toolCallId": id, "toolName": "pay", "input": {}}),
            json!({"type": "tool-approval-request", "toolCallId": id, "approvalId": id}),
            json!({"type": "finish"}),
        ]));
    });
    check(&server, "").exits(1).says("after 10 answers");
    assert_eq!(server.requests().len(), 11);
}

#[test]
fn a_body_that_is_no_stream_fails() {
    for body in [
        read("fixtures/text-basic.json"),
        "Note: the agent is away".into(),
        "id: 7".into(),
        "{}".into(),
        r#"{"type": "finish"}"#.into(),
    ] {
        let server = Server::streaming(body);
        for flags in ["", "--from ag-ui", "--from ai-sdk"] {
            check(&server, flags).exits(1);
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_fail_live_and_in_the_recording() {
    let server = Server::new(|_, answer| {
        let latin1 = answer_in_pieces(&["café"]);
        answer.stream_bytes(&latin1.chars().map(|it| it as u8).collect::<Vec<_>>());
    });
    check(&server, "").exits(1).says("not valid UTF-8");
    let project = Project::new();
    project
        .run(&format!("record -o a.har --url {}", server.url))
        .exits(1);
    project.run("check a.har").exits(1).says("not valid UTF-8");
}

#[test]
fn what_goes_wrong_with_the_connection_is_named() {
    let start = frames(&[
        json!({"type": "start"}),
        json!({"type": "text-start", "id": "t"}),
    ]);
    let delta = frames(&[json!({"type": "text-delta", "id": "t", "delta": "on "})]);
    let servers = [
        Server::new(|_, answer| answer.wait_until_the_client_leaves()),
        Server::new(|_, answer| drop(answer)),
        Server::new(|_, answer| drop(answer.begin("data: {\"type\":\"start\"}\n\ndata: {\"ty"))),
        Server::new(|_, answer| answer.begin(&hello()).wait_until_the_client_leaves()),
        Server::new(move |_, answer| {
            let mut answer = answer.begin(&start);
            while answer.send(&delta) {
                thread::sleep(Duration::from_millis(20));
            }
        }),
        Server::new(|_, answer| answer.whole("401 Unauthorized", "Sign in first.")),
        Server::new(|_, answer| answer.whole("404 Not Found", "<html>Not here</html>")),
        Server::new(|_, answer| answer.whole("302 Found\r\nlocation: /login?next=chat", "")),
        Server::new(|_, answer| answer.whole("307 Temporary Redirect\r\nlocation: /chat", "")),
    ];
    let mut urls: Vec<_> = servers.iter().map(|server| server.url.clone()).collect();
    let closed = crate::harness::free_address();
    urls.push(format!("http://{closed}/chat"));

    let command = format!(
        "check {} --timeout 2 --jobs 10 --format json",
        urls.join(" ")
    );
    let reports = Project::new().run(&command).exits(1).json();
    let mut said = String::new();
    for report in reports.as_array().unwrap() {
        for found in report["diagnostics"].as_array().unwrap() {
            let text = |key: &str| found[key].as_str().unwrap().to_owned();
            said += &format!(
                "{}: {}\n  {}\n",
                text("rule"),
                text("message"),
                text("help")
            );
        }
    }
    let port = regex::Regex::new(r"127\.0\.0\.1:\d+").unwrap();
    insta::assert_snapshot!(port.replace_all(&said, "HOST"));
}

#[test]
fn credentials_follow_a_redirect_only_within_the_server() {
    let elsewhere = Server::streaming(hello());
    let away = format!("307 Temporary Redirect\r\nlocation: {}", elsewhere.url);
    let server = Server::new(
        move |request, answer| match request.head.split(' ').nth(1) {
            Some("/chat") => answer.whole("308 Permanent Redirect\r\nlocation: /chat/", ""),
            Some("/chat/") => answer.stream(&hello()),
            _ => answer.whole(&away, ""),
        },
    );
    check(&server, &format!("-H X-Api-Key:{TOKEN}")).exits(0);
    assert!(server.requests()[1].head.contains(TOKEN));

    let command = format!("check {}/away -H X-Api-Key:{TOKEN}", server.url);
    Project::new().run(&command).exits(1).says(&elsewhere.url);
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn no_output_shows_a_credential_of_the_user() {
    let refusing =
        Server::new(|_, answer| answer.whole("403 Forbidden", &format!("{TOKEN} has expired")));
    let echoing = Server::streaming(answer_in_pieces(&["You sent ", &TOKEN[..6], &TOKEN[6..]]));
    let erring = Server::new(|_, answer| {
        let head = format!("200 OK\r\ncontent-type: text/{TOKEN}\r\nx-seen: {TOKEN}");
        answer.whole(
            &head,
            &frames(&[json!({"type": "error", "errorText": TOKEN})]),
        );
    });
    let garbling = Server::streaming(format!("data: {{\"type\": {TOKEN}\n\n"));
    for server in [&refusing, &echoing, &erring, &garbling] {
        let url = &server.url;
        for target in [
            url.replace("//", &format!("//ann:{TOKEN}@")),
            format!("{url}?token={TOKEN}"),
            format!("{url}?tenant={TOKEN}"),
            format!("{url} -H X-Api-Key:{TOKEN}"),
            format!("{url} -H X-Tenant:{TOKEN}"),
            format!("{url} -H Cookie:a=1;pier={TOKEN}"),
        ] {
            let project = Project::new().file("a.har", "");
            let mut shown = project
                .run(&format!("record -o a.har --url {target}"))
                .all();
            shown += &project.read("a.har");
            for format in [
                "pretty", "short", "json", "junit", "sarif", "github", "html",
            ] {
                shown += &project
                    .run(&format!("check {target} --format {format}"))
                    .all();
            }
            assert!(!shown.contains(&TOKEN[6..]), "{target}: {shown}");
        }
    }
}

#[test]
fn a_leak_fails_the_check_and_is_masked_in_a_recording() {
    let key = ["sk-proj-Zq81", "LmTv40XcRb27", "HdKs93WyNp56Ae"];
    let server = Server::streaming(answer_in_pieces(&key));
    check(&server, "").exits(1).says("secret_leak_risk");

    let project = Project::new();
    project
        .run(&format!("record --url {} -o a.har", server.url))
        .exits(0)
        .says("secret_leak_risk");
    assert!(!project.read("a.har").contains(key[1]));
    project.run("check a.har --deny-warnings").exits(0);
}

#[test]
fn a_refused_request_leaves_an_earlier_recording_alone() {
    let server = Server::new(|_, answer| answer.whole("429 Too Many Requests", ""));
    let project = Project::new().file("a.har", "earlier");
    project
        .run(&format!("record --url {} -o a.har --force", server.url))
        .exits(1)
        .says("429");
    assert_eq!(project.read("a.har"), "earlier");
}

#[test]
fn a_recording_replaces_a_file_only_by_force() {
    let server = Server::streaming(hello());
    let project = Project::new().file("a.har", "earlier");
    let record = format!("record --url {} -o a.har", server.url);
    project.run(&record).exits(2).says("`--force`");
    assert!(server.requests().is_empty());
    assert_eq!(project.read("a.har"), "earlier");
    project.run(&format!("{record} --force")).exits(0);
    project.run("check a.har").exits(0);
}

#[test]
fn flags_that_do_not_fit_are_refused_before_anything_is_sent() {
    let server = Server::streaming(hello());
    let project = Project::new().file("list.json", "[]");
    let mut said = String::new();
    for command in [
        "check list.json --prompt Hi",
        "check URL --header Authorization=secret",
        "check URL --body list.json",
        "check URL --watch",
        "check URL --from lime",
        "record --url localhost:3000 -o a.har",
        "record --url URL -o list.json/a.har",
        "record --prompt Hi -H a:b -o a.har -- server",
    ] {
        let output = project.run(&command.replace("URL", &server.url)).exits(2);
        said += &format!(
            "{command}\n  {}\n",
            output
                .stderr
                .split_once('×')
                .unwrap()
                .1
                .lines()
                .next()
                .unwrap()
                .trim()
        );
    }
    assert!(server.requests().is_empty());
    insta::assert_snapshot!(said);
}

#[test]
fn a_name_below_localhost_is_this_machine() {
    let server = Server::streaming(hello());
    let url = server.url.replace("127.0.0.1", "chat.app.localhost");
    Project::new().run(&format!("check {url}")).exits(0);
}

#[test]
fn a_proxy_is_used_or_named() {
    let project = Project::new();
    let through = |proxy: &str| {
        let mut command = project.command(&["check", "http://agent.test/chat"]);
        command
            .env("http_proxy", proxy)
            .env("no_proxy", "other.test");
        Output::of(command, "")
    };
    let proxy = Server::streaming(hello());
    through(proxy.url.trim_end_matches("/chat")).exits(0);

    let closed = crate::harness::free_address();
    for scheme in ["http", "socks5"] {
        let output = through(&format!("{scheme}://ann:{TOKEN}@{closed}")).exits(1);
        let output = output.says("cannot use the proxy in `http_proxy`");
        assert!(!output.all().contains(TOKEN));
    }
}

#[test]
fn a_server_that_takes_only_the_newest_message_gets_the_answer_to_its_approval() {
    let server = Server::new(|request, answer| {
        let is_answered = request.body["message"]["role"] == "assistant";
        let name = if is_answered { "2" } else { "1" };
        answer.stream(&read(&format!("fixtures/ai-sdk-approval-{name}.sse")));
    });
    let body = json!({"id": "c", "message": {"id": "u", "role": "user", "parts": [{"type": "text", "text": "Hi"}]}});
    let project = Project::new().file("body.json", body.to_string());
    project.run(&format!("check {} --body body.json", server.url));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_refusal_does_not_show_a_secret_of_the_body() {
    let server =
        Server::new(|_, answer| answer.whole("400 Bad Request", &format!("no user with {TOKEN}")));
    let output = Project::new()
        .file("body.json", json!({"password": TOKEN}).to_string())
        .run(&format!("check {} --body body.json", server.url))
        .says("no user with");
    assert!(!output.all().contains(TOKEN), "{output:?}");
}

#[test]
fn a_secret_with_an_escape_in_streamed_arguments_is_not_recorded() {
    let arguments = r#"{"password":"Zq7Kp9\"3xwLm2\\Vb8nT4"}"#.as_bytes();
    let mut chunks = vec![
        json!({"type": "start"}),
        json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "t"}),
    ];
    for piece in arguments.chunks(4).map(String::from_utf8_lossy) {
        chunks
            .push(json!({"type": "tool-input-delta", "toolCallId": "c", "inputTextDelta": piece}));
    }
    let server = Server::streaming(frames(&chunks));
    let project = Project::new();
    project.run(&format!("record --url {} -o a.har", server.url));
    let har = project.read("a.har");
    assert!(
        har.contains("****") && !har.contains("Lm2") && !har.contains("7Kp"),
        "{har}"
    );
}

#[test]
fn patches_that_double_the_state_meet_a_limit() {
    let copy = json!({"op": "copy", "from": "/a", "path": "/a/-"});
    let outcome =
        json!({"type": "interrupt", "interrupts": [{"id": "i", "reason": "confirmation"}]});
    let stream = frames(&[
        json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r"}),
        json!({"type": "STATE_SNAPSHOT", "snapshot": {"a": ["x".repeat(100_000)]}}),
        json!({"type": "STATE_DELTA", "delta": vec![copy; 40]}),
        json!({"type": "RUN_FINISHED", "threadId": "t", "runId": "r", "outcome": outcome}),
    ]);
    let server = Server::new(move |request, answer| match request.body.get("resume") {
        None => answer.stream(&stream),
        Some(_) => answer.stream(&read("fixtures/ag-ui-turn.sse")),
    });
    check(&server, "--from ag-ui").exits(1).says("input_limit");
}
