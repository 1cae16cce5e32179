//! v1 event facts, which are also what an export holds in either dialect.
//!
//! They are Lime's events in another envelope, so most keep their class and their payload.

mod passed_on;
mod text;

use foldhash::HashMap;
pub(crate) use passed_on::pass_on;
pub(crate) use text::{delta_of, is_delta};

use self::text::TurnTexts;
use super::known::{Known, refuse, take_time};
use crate::{
    json::{RawJson, SharedJson},
    model::{Class, Family},
    protocol::translator::Translator,
    text::Text,
};

/// The server's copies of its own bookkeeping, which are left out of every payload.
const BOOKKEEPING: [&str; 2] = ["session", "runtimeEvent"];

/// Reads the event facts of one recording.
#[derive(Default)]
pub(crate) struct V1Decoder {
    texts: TurnTexts,
    /// An answer may name no turn, and is then in that of its request.
    action_turns: HashMap<Text, Option<Text>>,
    /// A result often has no title, and then takes that of its call.
    call_titles: HashMap<Text, Text>,
}

/// What an event fact says.
pub(crate) struct EventFact {
    pub kind: Text,
    pub payload: SharedJson,
}

/// The id that an event fact has among the events.
pub(crate) fn id_of(event: RawJson) -> Option<Text> {
    Some(format!("appserver:{}", event.first_filled(&["eventId"])?).into())
}

/// Starts on an event fact, unless it is none.
pub(crate) fn begin(event: &SharedJson, out: &mut Translator) -> Option<EventFact> {
    let json = event.json();
    let lacking = match (
        id_of(json),
        json.first_filled(&["type"]),
        json.get("sequence").and_then(RawJson::as_integer),
    ) {
        (Some(id), Some(kind), Some(0..)) => {
            out.begin_with_id(event, &kind, id);
            take_time(json.get("timestamp"), out);
            out.set_thread(json.first_filled(&["threadId", "sessionId"]).as_deref());
            let payload = event.keep(json.get("payload").unwrap_or(RawJson::EMPTY_OBJECT));
            return Some(EventFact {
                kind: kind.into(),
                payload,
            });
        }
        (None, _, _) => "a string `eventId`",
        (_, None, _) => "a string `type`",
        _ => "an integer `sequence`",
    };
    refuse(
        format!("an App Server event needs {lacking}"),
        event.span(),
        out,
    );
    None
}

impl V1Decoder {
    /// It must see all the events first, to know where each turn's text will come from.
    pub(crate) fn new<'e>(events: impl Iterator<Item = &'e SharedJson>) -> Self {
        Self {
            texts: TurnTexts::new(events.map(SharedJson::json)),
            ..Self::default()
        }
    }

    pub(crate) fn event(&mut self, event: &SharedJson, known: &mut Known, out: &mut Translator) {
        let Some(fact) = begin(event, out) else {
            return;
        };
        let class = class_of(&fact);
        let mut turn = event.json().first_filled(&["turnId"]).map(Text::from);
        if class.family() == Family::Action
            && let Some(action) = passed_on::action_id(fact.payload.json())
        {
            let turn_of_action = self.action_turns.entry(action).or_default();
            turn = turn.or(turn_of_action.take());
            turn_of_action.clone_from(&turn);
        }
        out.set_turn(turn.as_deref());
        if let Some(turn) = turn {
            if matches!(
                class,
                Class::TurnCompleted | Class::TurnFailed | Class::TurnCanceled
            ) {
                known.ended_turns.insert(turn.clone());
            }
            known.turns.insert(turn);
        }
        if matches!(
            class,
            Class::TurnCompleted | Class::ToolStarted | Class::CommandStarted | Class::PatchStarted
        ) {
            self.texts.finish_all(out);
        }
        if !self.texts.take(&fact, out) {
            self.pass_on(class, &fact, known, out);
        }
    }

    fn pass_on(&mut self, class: Class, fact: &EventFact, known: &mut Known, out: &mut Translator) {
        let event = pass_on(class, &fact.payload, known, out);
        let Some(call) = event.scope.call.clone() else {
            return;
        };
        let has_title = event.details.title != event.details.wire_name;
        match event.class() {
            Class::ToolStarted if has_title => {
                self.call_titles.insert(call, event.details.title.clone());
            }
            Class::ToolResult | Class::ToolFailed if !has_title => {
                event.set_title(self.call_titles.remove(&call).as_deref());
            }
            _ => {}
        }
    }
}

fn class_of(fact: &EventFact) -> Class {
    let payload = fact.payload.json();
    // A v2 export has no tool events, only items.
    let is_call = || {
        matches!(
            payload.string("item.kind").as_deref(),
            Some("command" | "tool" | "mcpToolCall")
        )
    };
    match fact.kind.as_str() {
        "artifact.snapshot" => Class::ArtifactChanged,
        "item.started" if is_call() => Class::ToolStarted,
        "item.completed" if is_call() => match payload.string("item.status").as_deref() {
            Some("completed") => Class::ToolResult,
            _ => Class::ToolFailed,
        },
        "runtime.status"
        | "reasoning.summary"
        | "subagent.status_changed"
        | "subagent_status_changed" => Class::RunStatus,
        kind => [Class::TurnCompleted, Class::TurnFailed, Class::TurnCanceled]
            .into_iter()
            .find(|ending| kind.eq_ignore_ascii_case(ending.name()))
            .unwrap_or_else(|| Class::named(kind)),
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::check_decoding;

    /// Each row is a type and a payload.
    #[track_caller]
    fn check(facts: &[(&str, &str)], expected: &[&str]) {
        let record = |(number, (kind, payload))| {
            format!(
                r#"{{"eventId": "{number}", "sequence": {number}, "type": "{kind}", "payload": {payload}}}"#
            )
        };
        check_decoding(
            &facts
                .iter()
                .copied()
                .enumerate()
                .map(record)
                .collect::<Vec<_>>(),
            expected,
        );
    }

    #[test]
    fn a_text_comes_from_its_best_source_and_ends_when_a_tool_starts() {
        check(
            &[
                ("message.delta", r#"{"text": "a"}"#),
                ("message", r#"{"text": "a"}"#),
                ("tool.started", r#"{"tool_id": "c"}"#),
            ],
            &[
                "appserver:0 model.delta `a`",
                "appserver:1 message",
                "appserver:2.1 model.completed",
                "appserver:2 tool.started c",
            ],
        );
        check(
            &[("message", r#"{"text": "a"}"#)],
            &["appserver:0 model.delta `a`"],
        );
    }
}
