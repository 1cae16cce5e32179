//! Every input as people really save it.

mod curl;
mod har;
mod logs;

use serde_json::{Value, json};

use crate::harness::{Project, failed_tool, read};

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

/// The events of a sound AG-UI run, as JSON.
const RUN: [&str; 5] = [
    r#"{"type":"RUN_STARTED","threadId":"t","runId":"r"}"#,
    r#"{"type":"TEXT_MESSAGE_START","messageId":"m"}"#,
    r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"m","delta":"渡轮 * Closing connection, data: {"}"#,
    r#"{"type":"TEXT_MESSAGE_END","messageId":"m"}"#,
    r#"{"type":"RUN_FINISHED","threadId":"t","runId":"r"}"#,
];

/// The run, with each event in place of the `EVENT` in `layout`.
fn run_as(layout: &str) -> String {
    RUN.map(|event| layout.replace("EVENT", event)).concat()
}

#[track_caller]
fn reads_as_the_run(capture: impl AsRef<[u8]>) {
    assert_eq!(findings(&capture), "");
    assert_eq!(state(capture), state(run_as("EVENT\n")));
}

/// One line for each.
fn findings(capture: impl AsRef<[u8]>) -> String {
    let project = Project::new().file("a", capture);
    project.run("check a --format short").stdout
}

#[test]
fn other_formats_are_named() {
    let inputs = [
        "f:{\"messageId\":\"m\"}\n0:\"Hi\"\n",
        "0:\"Hi\"\n",
        "data: 0:\"Hi\"\n\n",
        "type=<EventType.RUN_STARTED: 'RUN_STARTED'> timestamp=None\n",
        "data: {'type': 'start'}\n\n",
        "b'data: {\"type\":\"start\"}\\n\\n'\n",
        "data: [object Object]\n\n",
        "{ type: 'start' }\n",
        "data: {\"type\":\"start\"}\\n\\ndata: [DONE]\\n\\n",
        "data: \"{\\\"type\\\":\\\"start\\\"}\"\n\n",
        "data: event: start\r\ndata: data: {}\r\n\r\n",
        "10:00:00 listening\n10:00:01 RunStartedEvent(type='RUN_STARTED')\n",
        "Internal Server Error",
        "{\"detail\": \"Not Found\"}",
        "event: message_start\ndata: {\"type\":\"message_start\"}\n\ndata: {\"type\":\"error\"}\n\n",
        "data: {\"type\":\"response.created\"}\n\n",
        "data: {\"candidates\":[]}\n\n",
        "{\"log\":\"data: {}\\n\",\"stream\":\"stdout\"}\n",
        "{\"threadId\":\"t\",\"messages\":[]}",
    ];
    let said = inputs.map(|input| format!("{input:?}\n{}\n", findings(input)));
    insta::assert_snapshot!(said.concat());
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
            utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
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
fn each_response_of_a_transcript_is_read() {
    let response = |status: &str, body: &str| {
        format!("HTTP/1.1 {status}\r\ncontent-type: text/event-stream\r\netag: \"x\"\r\n\r\n{body}")
    };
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
