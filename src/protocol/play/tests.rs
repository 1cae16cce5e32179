use serde_json::{Value as JsonValue, json};

use super::*;
use crate::{fixture::Delivery, text::Source};

fn read(texts: &[String]) -> Fixture {
    let source = |text: &String| Source::new("part", text.clone());
    let parts: Vec<_> = texts.iter().map(source).collect();
    crate::protocol::read("test", &parts, None, &mut Vec::new())
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(format!("fixtures/{name}")).unwrap()
}

fn playlist(fixture: &Fixture, protocol: PageProtocol) -> Playlist {
    let applied = Delivery::of(fixture, &mut Vec::new()).applied;
    Playlist::of(fixture, &applied, protocol, Some("search"))
}

fn request(body: &JsonValue) -> AgentRequest {
    AgentRequest::recognise(&body.to_string()).unwrap()
}

fn prompt(protocol: PageProtocol) -> AgentRequest {
    request(&match protocol {
        PageProtocol::AgUi => json!({"threadId": "T", "runId": "R", "messages": [
            {"id": "u", "role": "user", "content": "Hello"}]}),
        PageProtocol::AiSdk => json!({"id": "T", "trigger": "submit-message", "messages": [
            {"id": "u", "role": "user", "parts": [{"type": "text", "text": "Hello"}]}]}),
    })
}

fn body(playlist: &Playlist, response: usize, request: &AgentRequest) -> String {
    let chunks = playlist.chunks(response, request, "s").into_iter();
    String::from_utf8(chunks.flat_map(|chunk| chunk.bytes).collect()).unwrap()
}

#[test]
fn the_responses_of_every_fixture_cover_its_events_in_order() {
    for file in std::fs::read_dir("fixtures").unwrap() {
        let Ok(text) = std::fs::read_to_string(file.unwrap().path()) else {
            continue;
        };
        check_order(&read(&[text]));
    }
}

#[track_caller]
fn check_order(fixture: &Fixture) {
    for protocol in [PageProtocol::AgUi, PageProtocol::AiSdk] {
        let playlist = playlist(fixture, protocol);
        let mut covered = 0;
        for (number, response) in playlist.responses.iter().enumerate() {
            assert_eq!(response.events.start, covered);
            covered = response.events.end;
            let chunks = playlist.chunks(number, &prompt(protocol), "s");
            let of_chunks: Vec<_> = chunks.iter().map(|chunk| chunk.after).collect();
            let of_happenings = response.happenings.iter().map(|it| it.0).collect();
            assert!(!of_chunks.is_empty());
            for places in [of_chunks, of_happenings] {
                assert!(places.is_sorted(), "{places:?}");
                assert!(places.iter().all(|place| response.events.contains(place)));
            }
        }
        assert_eq!(
            covered,
            Delivery::of(fixture, &mut Vec::new()).applied.len()
        );
    }
}

#[test]
fn a_recording_keeps_its_bytes_but_for_its_ids() {
    let text = format!(": hello\n\n{}", text_of("ai-sdk-turn.sse")).replace('\n', "\r\n");
    let played = playlist(&read(std::slice::from_ref(&text)), PageProtocol::AiSdk);
    let expected = text
        .replace("message-1", "message-1-s-1")
        .replace("call-1", "call-1-s-1");
    assert_eq!(body(&played, 0, &prompt(PageProtocol::AiSdk)), expected);
}

#[test]
fn a_question_that_the_protocol_can_ask_ends_a_response() {
    let fixture = read(&[text_of("hitl-action.json")]);
    let openings = |protocol| -> Vec<_> {
        let responses = playlist(&fixture, protocol).responses.into_iter();
        responses.map(|response| response.opening).collect()
    };
    let expected = [
        Opening::Prompt(Some("Pay for the berth, and add travel insurance.".into())),
        Opening::Answers(vec![Verdict::Approve]),
        Opening::Answers(vec![Verdict::Reject]),
    ];
    assert_eq!(openings(PageProtocol::AgUi), expected);
    assert_eq!(openings(PageProtocol::AiSdk), expected[..2]);
}
