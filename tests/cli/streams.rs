//! AG-UI and AI SDK streams, and every input as people really save it.

use serde_json::{Value, json};

use crate::harness::{Project, failed_tool, read, root};

fn state(bytes: impl AsRef<[u8]>) -> Value {
    Project::new()
        .file("保存 的 capture.txt", bytes)
        .run_with(&["replay", "保存 的 capture.txt"], "")
        .exits(0)
        .json()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn saved_files_read_like_clean_ones() {
    let headers =
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\ncontent-type: text/event-stream\r\n\r\n";
    for file in [
        "text-basic.json",
        "app-server-v2.jsonl",
        "ag-ui-turn.sse",
        "ai-sdk-turn.sse",
    ] {
        let text = read(&format!("fixtures/{file}"));
        let variants = [
            format!("\u{feff}{text}").into_bytes(),
            utf16(
                &format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            ),
            utf16(&text, u16::to_be_bytes),
            format!("\n\n{}", text.replace('\n', "\n\n")).into_bytes(),
            text.trim_end().into(),
            format!("{headers}{text}").into_bytes(),
        ];
        let clean = state(&text);
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(state(variant), clean, "{file}, variant {index}");
        }
    }
}

#[test]
fn any_format_may_come_in_any_framing() {
    for text in [
        failed_tool(),
        read("fixtures/app-server-v1.jsonl"),
        read("fixtures/ag-ui-turn.sse"),
        read("fixtures/ai-sdk-turn.sse"),
    ] {
        let records: Vec<Value> = text
            .lines()
            .filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok())
            .collect();
        let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
        let sse: String = records
            .iter()
            .map(|record| {
                format!(
                    "id: 1\rdata:{}\r\r",
                    format!("{record:#}").replace('\n', "\rdata:")
                )
            })
            .collect();
        let clean = state(&text);
        for variant in [
            lines,
            sse,
            format!("{:#}", json!(records)),
            json!({"id": "a", "events": records}).to_string(),
        ] {
            assert_eq!(state(&variant), clean, "{variant}");
        }
    }
}

#[test]
fn a_spec_may_be_saved_by_powershell() {
    let spec = utf16(
        "\u{feff}# 注释\r\nalways {\r\n  expect timeline.len > 0\r\n}",
        u16::to_le_bytes,
    );
    Project::new()
        .file("a.aui", spec)
        .file("a.json", failed_tool())
        .run("check a.aui")
        .exits(0)
        .says("1 assertion");
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    let inputs = [
        "HTTP/1.1 401 Unauthorized\r\n\r\n{\"error\": \"no\"}",
        "data: {\"type\": \"start\"}\ndata: {\"type\": \"finish\"}\n\n",
        "data: {\"type\": \"start\"}\n\ndata: {\"type\": \"text-del",
        "data: {\"type\": \"start\"}\n\n{\"type\": \"finish\"}\n",
        "{\"choices\": [{\"delta\": {\"content\": \"Hi\"}}]}",
        "{\"type\": \"RUN_STARTED\", \"thread_id\": \"t\", \"run_id\": \"r\"}\n{\"type\": \"RUN_FINISHED\", \"thread_id\": \"t\", \"run_id\": \"r\"}",
        "",
    ];
    insta::assert_snapshot!(
        inputs
            .map(|input| Project::new()
                .run_with(&["check", "-", "--format", "short"], input)
                .exits(1)
                .stdout)
            .concat()
    );
    let project = Project::standard().file(
        "specs/a.aui",
        "fixture '../fixtures/ag-ui-turn.sse', '../fixtures/ai-sdk-turn.sse'\nexpect true",
    );
    project
        .run("check specs/a.aui")
        .exits(1)
        .says("an earlier one is in `ag-ui`");
    project
        .run("check fixtures/ag-ui-turn.sse --from ai-sdk")
        .exits(1)
        .says("aisdk_invalid_chunk");
}

#[test]
fn one_lost_event_gives_at_most_one_error() {
    for file in ["ag-ui-approval-2.sse", "ag-ui-turn.sse", "ai-sdk-turn.sse"] {
        let text = read(&format!("fixtures/{file}"));
        let frames: Vec<_> = text.split_inclusive("\n\n").collect();
        for lost in 0..frames.len() {
            let rest = [&frames[..lost], &frames[lost + 1..]].concat().concat();
            let errors = Project::new()
                .run_with(&["check", "-", "--format", "json"], &rest)
                .found("error", "message");
            assert!(errors.len() <= 1, "{file} without frame {lost}: {errors:?}");
        }
    }
}

#[test]
fn a_snapshot_updates_in_place_adds_and_removes_nothing() {
    let run = |id, event: Value| {
        [
            json!({"type": "RUN_STARTED", "threadId": "t", "runId": id}),
            event,
            json!({"type": "RUN_FINISHED", "threadId": "t", "runId": id}),
        ]
    };
    let said = |id, content| json!({"id": id, "role": "assistant", "content": content});
    let call = json!({"id": "c", "role": "assistant", "toolCalls": [{"id": "c1", "type": "function", "function": {"name": "pay", "arguments": "{}"}}]});
    let failure =
        json!({"id": "d", "role": "tool", "toolCallId": "c1", "content": "", "error": "declined"});
    let first = run(
        "1",
        json!({"type": "MESSAGES_SNAPSHOT", "messages": [said("a", "one"), said("b", "two")]}),
    );
    let second = run(
        "2",
        json!({"type": "MESSAGES_SNAPSHOT", "messages": [call, failure, said("a", "ONE")]}),
    );
    let spec = "expect messages.where(type == 'text').map(text) == ['ONE', 'two'] and toolCalls.failedCallIds == ['c1'] and runtime.status == 'completed'";
    Project::new()
        .file("a.json", json!([first, second].concat()).to_string())
        .file("a.aui", spec)
        .run("check a.aui")
        .exits(0);
}

#[test]
#[ignore = "needs Node"]
fn agrees_with_the_real_clients() {
    let project = Project::new();
    let clients = std::process::Command::new("node")
        .arg(root().join("tests/node/differential.js"))
        .current_dir(project.path(""))
        .output()
        .unwrap();
    let verdicts: serde_json::Map<_, _> =
        serde_json::from_slice(&clients.stdout).unwrap_or_else(|_| panic!("{clients:?}"));
    let files: Vec<_> = verdicts.keys().map(String::as_str).collect();
    let reports = project
        .run_with(&[&["check", "--format", "json"], &files[..]].concat(), "")
        .json();
    let (mut fatal, mut disagreements) = (0, Vec::new());
    for report in reports.as_array().unwrap() {
        let file = report["files"][0].as_str().unwrap();
        let theirs = &verdicts[file];
        fatal += usize::from(theirs["fatal"].is_string());
        let agrees = if file.contains("valid") {
            let state = project.run(&format!("replay {file}")).json();
            let said = state["messages"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|part| part["role"] == "assistant" && part["text"] != "");
            let calls = state["toolCalls"]["calls"]
                .as_array()
                .unwrap()
                .iter()
                .map(|call| json!([call["toolName"], call["status"]]));
            report["passed"] == true
                && *theirs
                    == json!({"texts": said.map(|part| &part["text"]).collect::<Vec<_>>(), "calls": calls.collect::<Vec<_>>()})
        } else {
            // We also refuse what the client lets pass but shows wrongly.
            let is_stricter = |it: &Value| {
                it["severity"] != "error"
                    || ["stream_cut_off", "patch_failed"]
                        .iter()
                        .any(|rule| it["rule"] == *rule)
            };
            if theirs["fatal"].is_string() {
                report["passed"] == false
            } else {
                report["diagnostics"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(is_stricter)
            }
        };
        disagreements.extend(
            (!agrees)
                .then(|| format!("{file}: {theirs} / {}", report["diagnostics"][0]["message"])),
        );
    }
    assert!(
        reports.as_array().unwrap().len() == 1800 && fatal > 400,
        "{fatal}"
    );
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn headers_count_only_when_they_tell_of_a_failure() {
    let response =
        |status: &str, body: &str| format!("HTTP/1.1 {status}\r\netag: \"x\"\r\n\r\n{body}");
    let turn = response("200 OK", &read("fixtures/ag-ui-turn.sse"));
    Project::new()
        .run_with(&["check", "-", "--deny-warnings"], &turn)
        .exits(0);
    let [first, second] = [1, 2].map(|part| {
        response(
            "200 OK",
            &read(&format!("fixtures/ag-ui-approval-{part}.sse")),
        )
    });
    Project::new()
        .run_with(
            &["check", "-", "--deny-warnings"],
            &format!("{first}\n{second}"),
        )
        .exits(0);
    Project::new()
        .run_with(&["check", "-"], &(turn + &response("500 Oops", "Oops")))
        .exits(1)
        .says("500 Oops");
}

#[test]
fn a_stream_of_another_protocol_does_not_pass() {
    Project::standard()
        .run("check fixtures/ai-sdk-turn.sse --from ag-ui")
        .exits(1)
        .says("no AG-UI event");
}

#[track_caller]
fn is_clean_and(events: impl std::fmt::Display, condition: &str) {
    let project = Project::new()
        .file("a.json", events.to_string())
        .file("a.aui", format!("expect {condition}"));
    project.run("check a.aui --deny-warnings").exits(0);
}

fn run(events: &[Value], outcome: Value) -> Value {
    let start = json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r"});
    let mut end = json!({"type": "RUN_FINISHED", "threadId": "t", "runId": "r"});
    end["outcome"] = outcome;
    json!([&[start], events, &[end]].concat())
}

#[test]
fn a_snapshot_updates_open_text_and_known_calls() {
    let snapshot = |messages| json!({"type": "MESSAGES_SNAPSHOT", "messages": messages});
    let text = [
        json!({"type": "TEXT_MESSAGE_START", "messageId": "m"}),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "a"}),
        snapshot(json!([{"id": "m", "role": "assistant", "content": "ab"}])),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "c"}),
        json!({"type": "TEXT_MESSAGE_END", "messageId": "m"}),
    ];
    is_clean_and(
        run(&text, json!({"type": "success"})),
        "messages.map(text) == ['abc']",
    );

    let call = |arguments| json!({"id": "m", "role": "assistant", "toolCalls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": arguments}}]});
    let result =
        |content| json!({"id": "r", "role": "tool", "toolCallId": "c", "content": content});
    let twice = [
        snapshot(json!([call("1"), result("old")])),
        snapshot(json!([call("2"), result("new")])),
    ];
    let updated = "messages.len == 1 and toolCalls.calls[0] contains {inputPreview: '2', outputPreview: 'new', status: 'completed'}";
    is_clean_and(run(&twice, json!({"type": "success"})), updated);
    let pending = json!({"type": "success", "pendingToolCallIds": ["c"]});
    is_clean_and(
        run(&[snapshot(json!([call("1")]))], pending),
        "runtime.status == 'waiting'",
    );
}

#[test]
fn a_call_that_the_provider_runs_is_not_waited_for() {
    let start = json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "f", "providerExecuted": true});
    let input =
        json!({"type": "tool-input-available", "toolCallId": "c", "toolName": "f", "input": {}});
    let source = json!({"type": "source-url", "sourceId": "", "url": "https://a.example"});
    is_clean_and(
        json!([start, input, source, {"type": "finish"}]),
        "runtime.status == 'completed'",
    );
    let restarted = json!([start, {"type": "start"}, {"type": "finish"}]).to_string();
    Project::new()
        .run_with(&["check", "-"], &restarted)
        .says("aisdk_response_restarted");
}
