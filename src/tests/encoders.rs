//! What is encoded says the same again, to auic and to each protocol's real client.

use std::{path::Path, process::Command};

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{generator::conversation, lime_stream, streams::read_text};
use crate::{
    finding::Rule,
    model::{Body, Conversation, Edit, Index, JoinedText, Protocol, Role, Status, TextKind},
    protocol::{self, lime, script::Script},
    runner::Loaded,
    secret::Harmless,
};

/// What every protocol can say of a conversation.
#[derive(Debug, Default, PartialEq, Deserialize)]
struct Gist {
    /// Of the assistant, unless they are empty.
    texts: Vec<String>,
    reasonings: Vec<String>,
    calls: Vec<CallGist>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
struct CallGist {
    name: String,
    input: Value,
    status: String,
}

/// Reads the gist off the events, with no help from the encoders.
fn gist(conversation: &Conversation) -> Gist {
    let mut gist = Gist::default();
    let mut messages = Vec::new();
    let mut calls = indexmap::IndexMap::<_, CallGist>::new();
    let mut index = Index::default();
    for event in &conversation.events {
        let placement = index.add(event);
        if let (Body::Text(change), Some(number)) = (&event.body, placement.message) {
            if number.0 == messages.len() {
                messages.push((change.kind, event.scope.speaker(), JoinedText::default()));
            }
            match (change.filled_piece(), change.edit) {
                (Some(piece), Edit::Append) => messages[number.0].2.append(piece),
                (Some(piece), Edit::Replace) => messages[number.0].2.replace(piece.as_str()),
                (_, Edit::Clear) => messages[number.0].2.replace(""),
                (None, _) => {}
            }
        }
        if let Body::Call(change) = &event.body {
            let call = calls.entry(placement.call).or_default();
            if let Some(name) = &change.facts.name {
                call.name = name.to_string();
            }
            if let Some(input) = &change.facts.input {
                call.input = serde_json::from_str(&input.text()).unwrap_or_default();
            }
            if call.input.is_null() {
                call.input = json!({});
            }
            call.status = match event.status() {
                Status::Completed => "completed",
                Status::Failed | Status::Canceled => "failed",
                _ => "running",
            }
            .into();
        }
    }
    for (kind, role, text) in messages {
        match kind {
            _ if *role != Role::Assistant || text.as_str().is_empty() => {}
            TextKind::Reasoning => gist.reasonings.push(text.as_str().into()),
            _ => gist.texts.push(text.as_str().into()),
        }
    }
    gist.calls = calls.into_values().collect();
    gist
}

fn encode(conversation: &Conversation, protocol: Protocol) -> Vec<String> {
    let script = Script::of(conversation, &|text| text.into());
    protocol::chat_codec(protocol)
        .unwrap()
        .encode(&script)
        .to_sse()
}

/// Each request as its id and call, each answer as its id and whether it refuses, and each turn's end.
fn course(conversation: &Conversation) -> Vec<String> {
    let mut course = Vec::new();
    for event in &conversation.events {
        let action = &event.scope.action;
        match &event.body {
            Body::Request(_) => course.push(format!("{action:?} on {:?}", event.scope.call)),
            Body::Answer(answer) => course.push(format!("{action:?} {}", answer.is_refusal())),
            Body::TurnEnded(ending) => course.push(ending.name().into()),
            _ => {}
        }
    }
    course
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

fn load(text: String) -> Loaded {
    Loaded::read(vec![protocol::decode("a", text.into())], None)
}

proptest! {
    #![proptest_config(super::seeded(96))]

    #[test]
    fn decoding_what_was_encoded_gives_the_same_gist(events in conversation()) {
        let original = read_text(&lime_stream(&events)).0.conversation;
        let routes = [[Protocol::AgUi, Protocol::AiSdk], [Protocol::AiSdk, Protocol::AgUi]];
        for route in routes {
            let mut current = original.clone();
            for protocol in route {
                let text = encode(&current, protocol).concat();
                let loaded = load(text.clone());
                for finding in loaded.validate(&Harmless::default()).1 {
                    let is_fault = finding.is_error() && finding.rule != Rule::StreamCutOff;
                    prop_assert!(!is_fault, "{}\n{text}", finding.message);
                }
                current = loaded.fixture.conversation;
                prop_assert_eq!(gist(&current), gist(&original), "{}", text);
            }
        }
    }

    #[test]
    fn an_app_servers_messages_are_legal_and_keep_the_texts_and_the_endings(events in conversation()) {
        let original = read_text(&lime_stream(&events)).0.conversation;
        let text = protocol::encode_for_app_server(&Script::of(&original, &|text| text.into())).to_lines();
        let loaded = load(text.clone());
        for finding in loaded.validate(&Harmless::default()).1 {
            let is_fault = finding.is_error() && finding.rule != Rule::StreamCutOff;
            prop_assert!(!is_fault, "{}\n{text}", finding.message);
        }
        let kept = |conversation: &Conversation| {
            let gist = gist(conversation);
            let endings = course(conversation).into_iter().filter(|it| !it.contains(' '));
            // A text that its end corrects is sent only then.
            (sorted(gist.texts), gist.reasonings, gist.calls.len(), sorted(endings.collect()))
        };
        prop_assert_eq!(kept(&loaded.fixture.conversation), kept(&original), "{}", text);
    }

    #[test]
    fn ag_ui_keeps_each_request_answer_and_ending(events in conversation()) {
        let original = read_text(&lime_stream(&events)).0.conversation;
        // A run that fails cannot also ask.
        prop_assume!(!Script::of(&original, &|text| text.into()).left_out.contains(&protocol::script::LeftOut::Questions));
        let text = encode(&original, Protocol::AgUi).concat();
        let again = read_text(&text).0.conversation;
        prop_assert_eq!(sorted(course(&again)), sorted(course(&original)), "{}", text);
    }

    #[test]
    fn written_as_lime_events_a_conversation_has_the_same_state(events in conversation()) {
        let original = read_text(&lime_stream(&events)).0.conversation;
        for protocol in [Protocol::AgUi, Protocol::AiSdk] {
            let translated = load(encode(&original, protocol).concat());
            let written = translated.fixture.events().iter().map(|event| lime::value_of(event).to_json());
            let again = load(written.collect::<Value>().to_string());
            let state = |loaded: &Loaded| loaded.validate(&Harmless::default()).0.end.state().to_json();
            prop_assert_eq!(state(&again), state(&translated));
        }
    }
}

#[test]
#[ignore = "needs Node and `npm ci` in tests/node"]
fn the_real_clients_accept_what_is_encoded_and_end_with_the_same_gist() {
    let mut runner = TestRunner::deterministic();
    let mut cases = Vec::new();
    let mut expected = Vec::new();
    for _ in 0..300 {
        let events = conversation().new_tree(&mut runner).unwrap().current();
        let original = read_text(&lime_stream(&events)).0.conversation;
        for protocol in [Protocol::AgUi, Protocol::AiSdk] {
            let responses = encode(&original, protocol);
            cases.push(json!({"protocol": protocol.name(), "responses": responses}));
            expected.push(gist(&original));
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(cases).to_string()).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/node/encoded.js");
    let clients = Command::new("node")
        .arg(script)
        .arg(file.path())
        .output()
        .unwrap();
    assert!(
        clients.status.success(),
        "{}",
        String::from_utf8_lossy(&clients.stderr)
    );
    let found: Vec<Gist> = serde_json::from_slice(&clients.stdout).unwrap();
    assert_eq!(found.len(), cases.len());
    for ((found, expected), case) in found.iter().zip(&expected).zip(&cases) {
        assert_eq!(found, expected, "{case}");
    }
}
