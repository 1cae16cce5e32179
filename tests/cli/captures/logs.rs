//! Events that a logger or a developer tool has written down.

use serde_json::{Value, json};

use super::{RUN, findings, reads_as_the_run, run_as};

#[test]
fn each_line_may_have_a_loggers_prefix() {
    let other_lines = "INFO:     127.0.0.1:5012 - \"POST /agent HTTP/1.1\" 200 OK\n\
        12:00:00 INFO http {\"method\": \"POST\", \"url\": \"/agent\"}\n\
        12:00:00 INFO loaded data: 5 rows {of 9}\n";
    for layout in [
        "2026-01-01T10:00:00.120Z EVENT\n",
        "INFO:agent.events:EVENT\r\n",
        "[2026-01-01 10:00:00] [debug] sent EVENT +2ms\n",
        "agent-1  | data: EVENT\nagent-1  | \n",
        "[pod/agent-7d9/app] event: message\n[pod/agent-7d9/app] data: EVENT\n\n",
        "\x1b[32m10:00:00\x1b[0m | INFO | \x1b[1mdata: EVENT\x1b[0m\n",
        "10:00:00 {\"trace\": 7} EVENT\n",
        "[0] EVENT\n",
        "Received event: EVENT\n",
    ] {
        reads_as_the_run(run_as(layout));
        reads_as_the_run(run_as(&format!("{other_lines}{layout}")));
    }
    reads_as_the_run(run_as("10:00:00 data: EVENT\n") + "\n");
    reads_as_the_run(run_as("10:00:00 EVENT\n").replace(",\"messageId", ",\n  \"messageId"));
}

#[test]
fn a_log_loses_no_event_and_mends_no_stream() {
    let log = run_as("10:00:00 INFO agent: EVENT\n");
    let framed = run_as("app | data: EVENT\napp |\n");
    let with_line = |line: &str| log.replacen('\n', &format!("\n{line}\n"), 2);
    let captures = [
        log.replace("TEXT_MESSAGE_CONTENT", "TEXT_MESAGE_CONTENT"),
        log.replace("\"delta\":\"", "\"delta\":"),
        with_line("10:00:00 WARN other: {\"type\":\"STEP_STARTED\",\"stepNa..."),
        with_line("10:00:00 INFO agent: {'type': 'STEP_STARTED'}"),
        with_line("10:00:00 INFO sent {\"event\": {\"type\": \"STEP_STARTED\"}}"),
        framed.replacen("app |\n", "", 1),
        framed.replace("| data:", "| data: data:"),
        format!("{framed}app | data: [DONE]\n"),
        run_as("Data: EVENT\n\n"),
        run_as("data EVENT\n\n"),
        run_as("EVENT\n10:00:00 INFO sent\n"),
    ];
    insta::assert_snapshot!(captures.map(findings).join("\n"));
}

#[test]
fn rows_are_copied_from_the_developer_tools_in_several_ways() {
    for layout in [
        "\tmessage\tEVENT\t10:00:00.120\n",
        "message\tEVENT\t\r\n10:00:00.120\r\n",
        "17\tagent\tEVENT\t10:00:00.120\n",
        "    message    EVENT    10:00:00.120\n",
    ] {
        reads_as_the_run(run_as(layout).trim());
        reads_as_the_run(format!("Id\tType\tData\tTime\n{}", run_as(layout)));
    }
    let torn = run_as("\tmessage\tEVENT\t10:00:00.120\n") + RUN[0];
    assert!(findings(torn).starts_with("a:6:1: error"));
}

/// The events as the Inspector exports them.
fn inspected(events: &[&str]) -> String {
    let wrap = |(number, event): (usize, &&str)| {
        let event: Value = serde_json::from_str(event).unwrap();
        let payload = match event["type"].as_str() {
            Some("TEXT_MESSAGE_END") => json!({"event": event, "textMessageBuffer": ""}),
            _ => event.clone(),
        };
        json!({"id": format!("a:{number}"), "agentId": "a", "type": event["type"], "payload": payload})
    };
    let newest_first: Value = events.iter().enumerate().rev().map(wrap).collect();
    format!("{newest_first:#}")
}

#[test]
fn what_the_inspector_has_lost_is_not_blamed_on_the_agent() {
    reads_as_the_run(inspected(&RUN));
    let deep_state = r#"{"type": "STATE_SNAPSHOT", "snapshot": {"a": [["[Truncated depth]"]]}}"#;
    let deep_call = r#"{"type": "MESSAGES_SNAPSHOT", "messages": [
        {"id": "m", "role": "assistant", "toolCalls": ["[Truncated depth]"]}]}"#;
    let exports = [
        inspected(&[&[RUN[2]; 195][..], &RUN].concat()),
        inspected(&[RUN[2]; 200]),
        inspected(&[RUN[0], deep_state, RUN[4]]),
        inspected(&[RUN[0], deep_call, RUN[4]]),
    ];
    insta::assert_snapshot!(exports.map(findings).join("\n"));
}

#[test]
fn the_first_fault_of_an_export_comes_first_although_it_stands_last() {
    let said = findings(inspected(&RUN[1..3]));
    let first = said.lines().next().unwrap();
    assert!(first.ends_with("[agui_run_not_started]"), "{said}");
}
