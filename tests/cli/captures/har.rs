//! What a browser's Network tab exports.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::harness::{Output, Project, frames};

const TOKEN: &str = "Wr7Walrus4471Otter99";

/// An AG-UI run that says `text`.
fn answer(thread: &str, run: &str, text: &str) -> String {
    let id = format!("reply-{run}");
    frames(&[
        json!({"type": "RUN_STARTED", "threadId": thread, "runId": run}),
        json!({"type": "TEXT_MESSAGE_START", "messageId": id}),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": text}),
        json!({"type": "TEXT_MESSAGE_END", "messageId": id}),
        json!({"type": "RUN_FINISHED", "threadId": thread, "runId": run}),
    ])
}

fn input(thread: &str, run: &str) -> Value {
    json!({"threadId": thread, "runId": run, "messages": []})
}

fn entry(request: &Value, body: &str) -> Value {
    json!({
        "request": {
            "method": "POST",
            "url": "http://localhost:3000/agent",
            "postData": {"text": request.to_string()},
        },
        "response": {
            "status": 200,
            "headers": [{"name": "Content-Type", "value": "text/event-stream; charset=utf-8"}],
            "content": {"text": body},
        },
    })
}

fn turn(thread: &str, run: &str, text: &str) -> Value {
    entry(&input(thread, run), &answer(thread, run, text))
}

/// The entry, with another value at a path such as `response.status`.
fn with(mut entry: Value, path: &str, value: impl Into<Value>) -> Value {
    *path.split('.').fold(&mut entry, |it, key| &mut it[key]) = value.into();
    entry
}

fn in_base64(entry: Value) -> Value {
    let text = BASE64_STANDARD.encode(entry["response"]["content"]["text"].as_str().unwrap());
    let content = json!({"text": text, "encoding": "base64"});
    with(entry, "response.content", content)
}

fn project(entries: &[Value]) -> Project {
    let har = json!({"log": {"version": "1.2", "entries": entries}});
    Project::new().file("a.har", format!("{har:#}"))
}

fn check(entries: &[Value]) -> Output {
    project(entries).run("check a.har --format json")
}

/// What the assistant says in the replayed state.
fn texts(project: &Project, file: &str) -> Vec<String> {
    let state = project.run(&format!("replay {file}")).exits(0).json();
    let parts = state["messages"].as_array().unwrap().iter();
    parts
        .map(|part| part["text"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_exchanges_with_the_agent_are_read_in_order_among_other_traffic() {
    let at = |second: u8, entry| {
        with(
            entry,
            "startedDateTime",
            format!("2026-01-01T00:00:0{second}Z"),
        )
    };
    let elsewhere = |path: &str, request: Value, body: &str| {
        with(
            entry(&request, body),
            "request.url",
            format!("http://localhost:3000/{path}"),
        )
    };
    let events: Vec<_> = answer("t", "3", "Three")
        .lines()
        .filter_map(|line| Some(json!({"data": line.strip_prefix("data: ")?})))
        .collect();
    let only_events = with(turn("t", "3", ""), "response.content", json!({"size": 0}));
    let project = project(&[
        at(0, with(entry(&json!({}), ""), "request.method", "OPTIONS")),
        at(
            1,
            elsewhere("reload", json!({}), "data: {\"action\": \"built\"}\n\n"),
        ),
        at(
            1,
            elsewhere("mcp", json!({}), "data: {\"id\": 1, \"result\": {}}\n\n"),
        ),
        at(
            2,
            with(entry(&input("t", "1"), "Log in"), "response.status", 401),
        ),
        at(5, in_base64(turn("t", "2", "二"))),
        at(3, turn("t", "1", "One")),
        at(
            6,
            elsewhere("save", json!({"id": "t", "messages": []}), "{}"),
        ),
        at(7, with(only_events, "_eventSourceMessages", events)),
    ]);
    project.run("check a.har --deny-warnings").exits(0);
    assert_eq!(texts(&project, "a.har"), ["One", "二", "Three"]);
}

#[test]
fn each_conversation_is_a_fixture() {
    let wrapped = json!({"method": "agent/run", "body": input("north", "2")});
    let chat = frames(&[json!({"type": "start"}), json!({"type": "finish"})]);
    let project = project(&[
        entry(
            &json!({"method": "agent/connect", "body": input("north", "0")}),
            "",
        ),
        turn("north", "1", "One"),
        turn("south", "1", "Other"),
        entry(&json!({"id": "chat", "messages": []}), &chat),
        entry(&wrapped, &answer("north", "2", "Two")),
    ]);
    let report = project.run("check a.har --format json").exits(0).json();
    let ids: Vec<_> = report
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["fixtureId"])
        .collect();
    assert_eq!(ids, ["a#1", "a#2", "a#3"]);
    assert_eq!(texts(&project, "a.har#1"), ["One", "Two"]);
    assert_eq!(texts(&project, "a.har#south"), ["Other"]);
    project
        .run("replay a.har")
        .exits(2)
        .says("`a.har#2` is \"south\"");
    project
        .run("check a.har#4")
        .exits(2)
        .says("no conversation `4`");

    project.run("new a.har#2 -o specs/south.aui").exits(0);
    project.run("check specs").exits(0);
    project.run("new a.har#2 -o south.aui").exits(0);
    project.run("check south.aui").exits(0);
    let project = project.edit("south.aui", "a.har#2", "a.har");
    project.run("check south.aui").exits(1);
    project
        .run("check south.aui --baseline b.json --update-baseline")
        .exits(0);
    project
        .run("check south.aui --baseline b.json --deny-warnings")
        .exits(0);
}

#[test]
fn findings_point_into_the_escaped_text_and_show_base64_decoded() {
    let broken =
        answer("t", "1", "é\n").replace(r#"END","messageId":"reply-1""#, r#"END","messageId":7"#);
    let broken = entry(&input("t", "1"), &broken);
    let shown = [broken.clone(), in_base64(broken)]
        .map(|entry| project(&[entry]).run("check a.har").exits(1).all());
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn what_went_wrong_with_an_exchange_is_said_once() {
    let sound = turn("t", "1", "One");
    let whole = answer("t", "1", "One");
    let lost =
        |body: &str, error: &str| with(entry(&input("t", "1"), body), "response._error", error);
    let refused = entry(&input("t", "1"), r#"{"detail": "no model"}"#);
    let entries = [
        with(refused, "response.status", 500),
        with(sound.clone(), "response.content", json!({"size": 400})),
        with(sound.clone(), "response.headers", json!([])),
        lost(&whole[..80], "connection reset"),
        lost(&whole[..10], "timed out"),
        lost(&whole, "connection reset"),
        with(
            lost("", "net::ERR_CONNECTION_REFUSED"),
            "response.status",
            0,
        ),
        entry(&input("t", "1"), &whole.replace("data: ", "")),
        entry(&input("t", "1"), ""),
        with(sound, "request.method", "OPTIONS"),
    ];
    let said = entries.map(|entry| project(&[entry]).run("check a.har --format short").stdout);
    insta::assert_snapshot!(said.concat());
    check(&[lost(&whole, "net::ERR_ABORTED")]).exits(0);
}

#[test]
fn the_users_own_credentials_are_masked_and_are_no_finding() {
    let echo = turn("t", "1", &format!("You sent Bearer {TOKEN}"));
    let field = |name: &str, value: String| json!([{"name": name, "value": value}]);
    let request = with(input("t", "1"), "forwardedProps.apiKey", TOKEN);
    let set_cookie = field("Set-Cookie", format!("sid={TOKEN}; Path=/"));
    let places = [
        (
            "request.headers",
            field("Authorization", format!("Bearer {TOKEN}")),
        ),
        (
            "request.headers",
            field("Cookie", format!("a=1; b={TOKEN}")),
        ),
        ("request.cookies", field("b", TOKEN.into())),
        (
            "request.url",
            format!("http://localhost/agent?key={TOKEN}").into(),
        ),
        ("request.postData.text", request.to_string().into()),
        ("response.headers", set_cookie),
    ];
    for (path, value) in places {
        let project = project(&[with(echo.clone(), path, value)]);
        let replayed = project.run("replay a.har").exits(0).says("You sent").all();
        assert!(!replayed.contains("Walrus"), "{path}: {replayed}");
    }
    assert_eq!(check(&[echo]).found("error", "rule"), ["secret_by_shape"]);
}

#[test]
fn a_leak_is_not_the_users_own_because_the_next_request_hands_it_back() {
    let leak = format!("Use Bearer {TOKEN}");
    let history = json!([{"id": "reply-1", "role": "assistant", "content": leak}]);
    let next = entry(
        &with(input("t", "2"), "messages", history),
        &answer("t", "2", "Two"),
    );
    let output = check(&[turn("t", "1", &leak), next]);
    assert_eq!(output.found("error", "rule"), ["secret_by_shape"]);
}

/// A stream with no charset, as Chromium exports it.
fn misread(text: &str) -> Value {
    let body = answer("t", "r", text);
    let (misread, _) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(body.as_bytes());
    let entry = entry(&input("t", "r"), &misread);
    let headers = json!([{"name": "Content-Type", "value": "text/event-stream"}]);
    let entry = with(entry, "response.headers", headers);
    with(entry, "response.content.size", body.len())
}

#[test]
fn a_stream_that_chromium_misread_is_restored() {
    const TEXT: &str = "It’s 20 °C, 问题 あ 🚆";
    assert_eq!(texts(&project(&[misread(TEXT)]), "a.har"), [TEXT]);

    let sizeless = with(misread(TEXT), "response.content.size", -1);
    let har = json!({"log": {"browser": {"name": "chromium"}, "entries": [sizeless]}});
    assert_eq!(
        texts(&Project::new().file("a.har", har.to_string()), "a.har"),
        [TEXT]
    );

    for sound in ["café", "Itâ€™s"] {
        let with_charset = with(
            misread(""),
            "response",
            turn("t", "r", sound)["response"].clone(),
        );
        assert_eq!(texts(&project(&[with_charset]), "a.har"), [sound]);
    }
}

#[test]
fn a_secret_in_a_misread_stream_is_found_and_masked() {
    let output = project(&[misread(&format!("密码：{TOKEN}"))]).run("check a.har");
    let output = output.says("secret_leak_risk").says("密码");
    assert!(!output.all().contains(TOKEN));
}

#[test]
fn what_an_export_leaves_out_is_named() {
    let stopped = with(turn("t", "r", ""), "response.content", json!({"size": 99}));
    let stopped = with(stopped, "response._error", "net::ERR_ABORTED");
    let sanitized = with(
        stopped,
        "_eventSourceMessages",
        json!([{"eventName": "message"}]),
    );
    check(&[sanitized]).exits(1).says("with sensitive data");

    let whole = answer("t", "r", "Hello");
    let cut = format!("{}{}", &whole[..whole.len() - 30], "\0".repeat(30));
    let padded = entry(&input("t", "r"), &cut);
    for entry in [padded.clone(), in_base64(padded)] {
        let output = check(&[entry]).exits(1).says("responseBodyLimit");
        assert_eq!(output.found("error", "rule"), ["stream_cut_off"]);
    }
}

#[test]
fn bodies_are_read_from_the_files_beside_the_har() {
    let naming = |name: &str| {
        let entry = with(
            turn("t", "r", ""),
            "response.content",
            json!({"_file": name}),
        );
        let entry = with(
            entry,
            "request.postData",
            json!({"text": "", "_file": "q.json"}),
        );
        let request = json!({"threadId": "t", "runId": "r", "messages": [{"id": "u", "role": "user", "content": "When?"}]});
        Project::new()
            .file("saved/a.har", project(&[entry]).read("a.har"))
            .file("saved/q.json", request.to_string())
            .file("saved/body.dat", answer("t", "r", "At nine."))
            .file("saved/.env", answer("t", "r", "Hidden"))
            .file("above.dat", answer("t", "r", "Outside"))
    };
    assert_eq!(
        texts(&naming("body.dat"), "saved/a.har"),
        ["When?", "At nine."]
    );
    for name in ["gone.dat", ".env", "../above.dat"] {
        naming(name)
            .run("check saved/a.har")
            .exits(1)
            .says("cannot be read");
    }
}

#[test]
fn a_replay_of_the_history_may_be_empty_but_not_broken() {
    for (status, body, exit) in [(200, "", 0), (500, "", 1), (200, "data: {oops\n\n", 1)] {
        let replay = with(
            entry(&input("t", "c"), body),
            "request.url",
            "http://localhost:3000/agent/x/connect",
        );
        let entries = [
            turn("t", "r", "Hi"),
            with(replay, "response.status", status),
        ];
        let har = json!({"log": {"version": "1.2", "entries": entries}});
        Project::new()
            .file("a.har", har.to_string())
            .run("check a.har")
            .exits(exit);
    }
}
