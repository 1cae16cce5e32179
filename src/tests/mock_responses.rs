//! What auic sends to a page for particular fixtures and requests.

use serde_json::{Value, json};

use super::fixture_of;
use crate::{
    fixture::{Delivery, Fixture},
    model::Protocol,
    protocol::{
        chat::{AgentRequest, Chunk, Confidence, MockCodec, MockResponses, MockTool, Opening},
        chat_codec, read_request,
        script::{Close, Decision},
    },
    text::Source,
};

fn read(texts: &[String]) -> Fixture {
    let source = |text: &String| Source::new("part", text.clone());
    let parts: Vec<_> = texts.iter().map(source).collect();
    crate::protocol::read("test", &parts, None, &mut Vec::new())
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(format!("fixtures/{name}")).unwrap()
}

fn responses(fixture: &Fixture, protocol: Protocol) -> MockResponses {
    let applied = Delivery::of(fixture, &mut Vec::new()).applied;
    let tool = MockTool {
        name: Some("search".into()),
        ..MockTool::default()
    };
    MockResponses::new(
        fixture,
        &applied,
        MockCodec::Agent(chat_codec(protocol).unwrap()),
        &tool,
        &|text| text.into(),
    )
}

fn request(body: &Value) -> AgentRequest {
    read_request("/", &body.to_string()).unwrap()
}

fn prompt(protocol: Protocol) -> AgentRequest {
    request(&match protocol {
        Protocol::AgUi => json!({"threadId": "T", "runId": "R", "messages": [
            {"id": "u", "role": "user", "content": "Hello"}]}),
        _ => json!({"id": "T", "trigger": "submit-message", "messages": [
            {"id": "u", "role": "user", "parts": [{"type": "text", "text": "Hello"}]}]}),
    })
}

fn body(played: &MockResponses, response: usize, request: &AgentRequest) -> String {
    let chunks = played.chunks(response, request, "s").into_iter();
    String::from_utf8(chunks.flat_map(|chunk| chunk.bytes).collect()).unwrap()
}

#[test]
fn a_recording_keeps_its_bytes_but_for_its_ids() {
    let text = format!(": hello\n\n{}", text_of("ai-sdk-turn.sse")).replace('\n', "\r\n");
    let played = responses(&read(std::slice::from_ref(&text)), Protocol::AiSdk);
    let expected = text
        .replace("message-1", "message-1-s-1")
        .replace("call-1", "call-1-s-1");
    assert_eq!(body(&played, 0, &prompt(Protocol::AiSdk)), expected);
}

fn records(played: &MockResponses, response: usize, request: &AgentRequest) -> Vec<(usize, Value)> {
    let chunks = played.chunks(response, request, "s").into_iter();
    let record = |it: Chunk| {
        Some((
            it.after,
            serde_json::from_slice(&it.bytes["data: ".len()..]).ok()?,
        ))
    };
    chunks.filter_map(record).collect()
}

/// The type of each record, after the place of its event.
fn outline(played: &MockResponses, response: usize, request: &AgentRequest) -> String {
    let records = records(played, response, request).into_iter();
    let words =
        records.map(|(place, record)| format!("{place}:{}", record["type"].as_str().unwrap()));
    words.collect::<Vec<_>>().join(" ")
}

fn approval(protocol: &str) -> Fixture {
    read(&[1, 2].map(|part| text_of(&format!("{protocol}-approval-{part}.sse"))))
}

#[test]
fn records_that_were_saved_without_framing_get_it() {
    let list = "[{\n\"type\": \"start\"}, {\"type\": \"finish\"}]";
    let played = responses(&read(&[list.into()]), Protocol::AiSdk);
    let expected =
        "data: {\ndata: \"type\": \"start\"}\n\ndata: {\"type\": \"finish\"}\n\ndata: [DONE]\n\n";
    assert_eq!(body(&played, 0, &prompt(Protocol::AiSdk)), expected);
}

#[test]
fn an_id_that_a_recording_uses_in_two_turns_is_new_in_each() {
    let turn = text_of("ag-ui-turn.sse");
    let played = responses(&read(&[turn.clone(), turn]), Protocol::AgUi);
    let [first, second] = [0, 1].map(|it| body(&played, it, &prompt(Protocol::AgUi)));
    assert!(first.contains(r#""messageId": "answer-s-1""#));
    assert!(first.contains(r#""threadId": "T", "runId": "R""#));
    assert_eq!(second, first.replace("-s-1", "-s-2"));
}

#[test]
fn after_an_approval_the_ai_sdk_goes_on_with_the_requests_message() {
    let answer = request(
        &json!({"trigger": "submit-message", "messageId": "mine", "messages": [
        {"id": "mine", "role": "assistant", "parts": []}]}),
    );
    for fixture in [approval("ai-sdk"), approval("ag-ui")] {
        let records = records(&responses(&fixture, Protocol::AiSdk), 1, &answer);
        assert_eq!(records[0].1["messageId"], "mine");
        assert_eq!(records[1].1["toolCallId"], "call-1-s-1");
    }
}

#[test]
fn a_question_about_no_call_is_left_out() {
    for protocol in [Protocol::AgUi, Protocol::AiSdk] {
        let played = responses(&read(&[text_of("hitl-action.json")]), protocol);
        let prompt = Some("Pay for the berth, and add travel insurance.".into());
        let expected = [
            Opening::Prompt(prompt),
            Opening::Answers(vec![Decision::Approve]),
        ];
        assert_eq!(played.openings, expected);
        assert_eq!(played.left_out, ["some requests to the user"]);
    }
}

#[test]
fn questions_that_are_open_at_once_are_answered_together() {
    let ask = |id| {
        format!(
            r#"action.required "actionId": "{id}", "toolCallId": "{id}", "payload": {{"controls": ["approve"]}}"#
        )
    };
    let fixture = fixture_of(&[
        "turn.started",
        r#"tool.started "toolCallId": "a""#,
        r#"tool.started "toolCallId": "b""#,
        &ask("a"),
        &ask("b"),
        r#"action.resolved "actionId": "b", "payload": {"decision": "reject"}"#,
        r#"tool.failed "toolCallId": "b""#,
        r#"action.resolved "actionId": "a", "payload": {"decision": "approve"}"#,
        r#"tool.result "toolCallId": "a""#,
        "turn.completed",
    ]);
    let played = responses(&fixture, Protocol::AiSdk);
    let answers = Opening::Answers(vec![Decision::Approve, Decision::Reject]);
    assert_eq!(played.openings, [Opening::Prompt(None), answers]);
    assert_eq!(
        outline(&played, 1, &prompt(Protocol::AiSdk)),
        "5:start 6:tool-output-denied 8:tool-output-available \
         9:start-step 9:text-start 9:text-end 9:finish-step 9:finish"
    );
}

#[test]
fn a_prompt_belongs_to_the_turn_that_follows_it() {
    let stream = super::lime_stream(&[
        r#"turn.submitted "turnId": "t1", "payload": {"text": "Sum it up."}"#,
        r#"turn.started "turnId": "t1""#,
        r#"model.delta "turnId": "t1", "payload": {"messageId": "m", "delta": "Three"}"#,
        r#"model.delta "turnId": "t1", "payload": {"messageId": "m", "delta": " days"}"#,
        r#"model.failed "turnId": "t1", "payload": {"messageId": "m"}"#,
        r#"turn.failed "turnId": "t1""#,
        r#"snapshot.updated "turnId": "t1""#,
        r#"turn.submitted "turnId": "t2", "payload": {"text": "Try again."}"#,
        r#"turn.started "turnId": "t2""#,
        r#"turn.canceled "turnId": "t2""#,
    ]);
    let played = responses(&read(&[stream]), Protocol::AgUi);
    let responses = &played.script.responses;
    assert_eq!(
        played.openings[1..],
        [Opening::Prompt(Some("Try again.".into()))]
    );
    assert_eq!(responses[0].events, 0..7);
    assert!(matches!(responses[1].close, Close::Canceled));
    assert!(outline(&played, 0, &prompt(Protocol::AgUi)).ends_with(" 5:RUN_ERROR"));
}

#[test]
fn a_snapshot_fails_a_call_at_its_event_and_repeats_the_pages_messages() {
    let fixture = fixture_of(&[
        "turn.started",
        r#"tool.started "toolCallId": "c", "payload": {"toolName": "any_tool"}"#,
        r#"tool.failed "toolCallId": "c", "payload": {"error": "No seats"}"#,
        r#"model.delta "payload": {"text": "Sorry"}"#,
        "turn.completed",
    ]);
    let request = prompt(Protocol::AgUi);
    let records = records(&responses(&fixture, Protocol::AgUi), 0, &request);
    let (place, snapshot) = records
        .iter()
        .find(|it| it.1["type"] == "MESSAGES_SNAPSHOT")
        .unwrap();
    let messages = &snapshot["messages"];
    assert_eq!((*place, &messages[0]), (2, &request.body["messages"][0]));
    assert_eq!(messages[1]["id"], records[1].1["parentMessageId"]);
    assert_eq!(messages[1]["toolCalls"][0]["function"]["name"], "search");
    assert_eq!(messages[2]["error"], "No seats");
}

#[test]
fn a_call_of_the_pages_own_tool_is_left_to_the_page() {
    let mut request = prompt(Protocol::AgUi);
    for fixture in [approval("ag-ui"), read(&[text_of("hitl-action.json")])] {
        let played = responses(&fixture, Protocol::AgUi);
        for (tool, is_pages) in [("pay_fare", true), ("other", false)] {
            request.tools = vec![tool.into()];
            assert_eq!(body(&played, 0, &request).contains("outcome"), !is_pages);
            assert_eq!(body(&played, 1, &request).contains("Receipt"), !is_pages);
        }
    }
}

#[test]
fn only_a_request_to_an_agent_is_recognised() {
    let message = json!({"id": "u", "role": "user", "parts": [{"type": "text", "text": "Hi"}]});
    let run = prompt(Protocol::AgUi).body;
    for (body, confidence) in [
        (
            json!({"id": "c", "message": message, "model": "m"}),
            Some(Confidence::Sure),
        ),
        (
            json!({"method": "agent/run", "body": run}),
            Some(Confidence::Sure),
        ),
        (json!({"messages": [message]}), Some(Confidence::Likely)),
        (
            json!({"messages": [{"role": "user", "content": []}], "runConfig": {}}),
            Some(Confidence::Sure),
        ),
        (json!({"method": "agent/connect", "body": run}), None),
        (
            json!({"messages": [{"role": "user", "content": "Hi"}]}),
            None,
        ),
        (
            json!({"messages": [{"role": "user", "parts": [{"text": "Hi"}]}]}),
            None,
        ),
        (json!({"prompt": "Hi"}), None),
        (json!([1]), None),
    ] {
        let request = read_request("/", &body.to_string());
        assert_eq!(request.map(|it| it.confidence), confidence, "{body}");
    }
}

#[test]
fn half_of_a_surrogate_pair_does_not_hide_a_request() {
    let body =
        r#"{"threadId": "t", "runId": "r", "messages": [{"role": "user", "content": "a\ud83d"}]}"#;
    assert_eq!(read_request("/", body).unwrap().prompt(), Some("a\u{fffd}"));
}

#[test]
fn a_payload_of_the_apps_own_decides_only_if_it_is_plain() {
    for (content, decision) in [
        ("yes", Some(Decision::Approve)),
        ("\"Rejected.\"", Some(Decision::Reject)),
        (r#"{"approved": false}"#, Some(Decision::Reject)),
        (
            r#"{"isConfirmed": true, "seat": 4}"#,
            Some(Decision::Approve),
        ),
        (
            r#"{"status": "ok", "decision": "deny"}"#,
            Some(Decision::Reject),
        ),
        (r#"{"approved": true, "status": "cancelled"}"#, None),
        (r#"{"cancelled": false}"#, None),
        ("not approved", None),
    ] {
        let mut body = json!({"threadId": "t", "runId": "r", "tools": [{"name": "pay"}], "messages": [
            {"role": "assistant", "toolCalls": [{"id": "c", "function": {"name": "pay"}}]},
            {"role": "tool", "toolCallId": "c", "content": content}]});
        assert_eq!(request(&body).answers[0].decision, decision, "{content}");

        let later_prompt = json!({"role": "user", "content": "And now?"});
        body["messages"].as_array_mut().unwrap().push(later_prompt);
        assert_eq!(request(&body).answers, []);
    }
}

#[test]
fn a_tools_real_input_and_output_take_the_place_of_the_made_up_ones() {
    let fixture = read(&[text_of("../tests/cli/page/fixtures/tool.json")]);
    let applied = Delivery::of(&fixture, &mut Vec::new()).applied;
    let tool = MockTool {
        name: Some("weather".into()),
        input: Some(json!({"city": "Oslo"})),
        output: Some(json!({"degrees": 4})),
    };
    for protocol in [Protocol::AgUi, Protocol::AiSdk] {
        let codec = MockCodec::Agent(chat_codec(protocol).unwrap());
        let played = MockResponses::new(&fixture, &applied, codec, &tool, &|text| text.into());
        let sent = body(&played, 0, &prompt(protocol));
        assert!(
            ["weather", "Oslo", "degrees"]
                .iter()
                .all(|it| sent.contains(it)),
            "{sent}"
        );
        assert!(
            !["any_tool", "Zin", "Zseats"]
                .iter()
                .any(|it| sent.contains(it)),
            "{sent}"
        );
    }
}
