//! Events that take a message or a call back, or empty a text.

use serde_json::{Value, json};

use super::conversation_of;
use crate::{
    fixture::Cut,
    model::{Body, Conversation, TextKind},
    projection::Projector,
    protocol::script::Script,
};

/// Two messages and two calls, then `body` in the place of an event of the first message.
fn conversation_ending_with(body: Body) -> Conversation {
    let mut conversation = conversation_of(&[
        r#"model.delta "payload": {"messageId": "m1", "text": "one"}"#,
        r#"tool.result "toolCallId": "c1", "title": "first""#,
        r#"tool.result "toolCallId": "c2", "title": "second""#,
        r#"model.delta "payload": {"messageId": "m2", "text": "two"}"#,
        r#"model.delta "payload": {"messageId": "m1", "text": ""}"#,
    ]);
    conversation.events.last_mut().unwrap().body = body;
    conversation
}

fn projected(conversation: &Conversation) -> Projector<'_> {
    Projector::of(&Cut {
        events: conversation.events.iter().collect(),
        is_stale: false,
    })
}

fn column(conversation: &Conversation, list: &str, field: &str) -> Value {
    let projector = projected(conversation);
    let state = projector.state();
    let items = state.items(list);
    items.map(|it| it.at(field).unwrap().to_json()).collect()
}

fn script(conversation: &Conversation) -> Script {
    Script::of(conversation, &|text| text.into())
}

#[test]
fn a_message_leaves_the_state_and_is_not_written() {
    let conversation = conversation_ending_with(Body::TextTakenBack(TextKind::Speech));
    let texts = column(&conversation, "messages", "text");
    assert_eq!(texts, json!(["first", "second", "two"]));
    assert!(projected(&conversation).has_taken_from("messages"));
    assert!(!projected(&conversation).has_taken_from("toolCalls"));
    let written = script(&conversation).messages.into_iter().map(|it| it.id);
    assert_eq!(written.collect::<Vec<_>>(), ["m2"]);
}

#[test]
fn a_call_leaves_with_its_preview_and_is_not_written() {
    let conversation = conversation_ending_with(Body::CallTakenBack("c1".into()));
    let texts = column(&conversation, "messages", "text");
    assert_eq!(texts, json!(["one", "second", "two"]));
    let calls = column(&conversation, "toolCalls.calls", "id");
    assert_eq!(calls, json!(["c2"]));
    let written = script(&conversation).calls.into_iter().map(|it| it.id);
    assert_eq!(written.collect::<Vec<_>>(), ["c2"]);
}

#[test]
fn an_id_that_was_taken_back_names_something_new() {
    let mut conversation = conversation_ending_with(Body::TextTakenBack(TextKind::Speech));
    let mut call_taken_back = conversation.events[4].clone();
    call_taken_back.body = Body::CallTakenBack("c1".into());
    conversation.events.push(call_taken_back);
    conversation.events.extend_from_within(..2);
    let texts = column(&conversation, "messages", "text");
    assert_eq!(texts, json!(["second", "two", "one", "first"]));
    let calls = column(&conversation, "toolCalls.calls", "id");
    assert_eq!(calls, json!(["c2", "c1"]));
}

#[test]
fn an_emptied_text_keeps_its_place() {
    let conversation = conversation_ending_with(Body::text_emptied(TextKind::Speech));
    let texts = column(&conversation, "messages", "text");
    assert_eq!(texts, json!(["", "first", "second", "two"]));
    assert_eq!(script(&conversation).messages[0].text, "");
}
