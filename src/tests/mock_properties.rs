//! Any conversation can be played to a page of either protocol.

use proptest::prelude::*;
use serde_json::json;

use super::{
    generator::conversation,
    lime_stream, seeded,
    streams::{read_text, summaries},
};
use crate::{
    finding::Rule,
    fixture::{Delivery, Fixture},
    model::{Body, Piece, Protocol, Role, TextKind},
    protocol::{
        chat::{MockCodec, MockResponses, MockTool},
        chat_codec, read_request,
        script::{Close, OutputEvent},
    },
};

const PROTOCOLS: [Protocol; 2] = [Protocol::AgUi, Protocol::AiSdk];

/// Gives the responses and all of their bytes, having checked that both keep to the order of the events.
#[track_caller]
fn play(fixture: &Fixture, protocol: Protocol) -> (MockResponses, String) {
    let body = match protocol {
        Protocol::AgUi => json!({"threadId": "t", "runId": "r", "messages": []}),
        _ => json!({"trigger": "submit-message", "messages": []}),
    };
    let request = read_request("/", &body.to_string()).unwrap();
    let applied = Delivery::of(fixture, &mut Vec::new()).applied;
    let played = MockResponses::new(
        fixture,
        &applied,
        MockCodec::Agent(chat_codec(protocol).unwrap()),
        &MockTool::default(),
        &|text| text.into(),
    );
    let mut covered = 0;
    let mut bytes = Vec::new();
    for (number, response) in played.script.responses.iter().enumerate() {
        assert_eq!(response.events.start, covered);
        covered = response.events.end;
        let chunks = played.chunks(number, &request, "s");
        let of_chunks: Vec<_> = chunks.iter().map(|chunk| chunk.after).collect();
        let of_output_events = response.output_events.iter().map(|it| it.0).collect();
        assert!(!of_chunks.is_empty());
        for places in [of_chunks, of_output_events] {
            assert!(places.is_sorted(), "{places:?}");
            assert!(places.iter().all(|place| response.events.contains(place)));
        }
        bytes.extend(chunks.into_iter().flat_map(|chunk| chunk.bytes));
    }
    assert_eq!(covered, applied.len());
    (played, String::from_utf8(bytes).unwrap())
}

fn speech_in(played: &MockResponses) -> String {
    let output_events = played
        .script
        .responses
        .iter()
        .flat_map(|it| &it.output_events);
    let deltas = output_events.filter_map(|(_, output_event)| match output_event {
        OutputEvent::TextDelta(message, delta)
            if played.script.messages[*message].kind == TextKind::Speech =>
        {
            Some(delta.as_str())
        }
        _ => None,
    });
    deltas.collect()
}

fn speech_on_wire(fixture: &Fixture) -> String {
    let events = fixture.events().iter();
    let said = events.filter(|it| *it.scope.speaker() == Role::Assistant);
    let deltas = said.filter_map(|event| match &event.body {
        Body::Text(change) if change.kind == TextKind::Speech && !change.is_final => event.piece(),
        _ => None,
    });
    deltas.map(Piece::as_str).collect()
}

#[test]
fn every_standard_fixture_is_played_in_order() {
    for path in glob::glob("fixtures/**/*.*").unwrap() {
        let (fixture, _) = read_text(&std::fs::read_to_string(path.unwrap()).unwrap());
        for protocol in PROTOCOLS {
            play(&fixture, protocol);
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn what_is_played_is_valid_and_says_what_the_script_says(events in conversation()) {
        let (fixture, _) = read_text(&lime_stream(&events));
        for protocol in PROTOCOLS {
            let (played, text) = play(&fixture, protocol);
            let (sent, mut findings) = read_text(&text);
            let is_open = played.script.responses.last().is_some_and(|it| matches!(it.close, Close::CutOff));
            findings.retain(|it| it.is_error() && !(is_open && it.rule == Rule::StreamCutOff));
            prop_assert!(findings.is_empty(), "{:?} in\n{text}", summaries(&findings));
            prop_assert_eq!(speech_on_wire(&sent), speech_in(&played));

            // As a recording, it has the same responses.
            let (again, _) = play(&sent, protocol);
            let endings = |it: &MockResponses| -> Vec<_> {
                it.script.responses.iter().map(|it| std::mem::discriminant(&it.close)).collect()
            };
            prop_assert_eq!(endings(&again), endings(&played), "{}", text);
        }
    }
}
