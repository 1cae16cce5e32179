//! What holds of any valid stream.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    contract_stage::EditedFrame,
    generator::{conversation, numbered},
};
use crate::{
    contract::{Type, state},
    protocol::decode,
    runner::{Loaded, Stream, draft},
    secret::Harmless,
    spec::compile_snippet,
    view::{self, Frame},
};

/// The state, and the rules of the errors.
fn project(fixture: &Value) -> (Value, Vec<&'static str>) {
    let loaded = Loaded::read(vec![decode("a", fixture.to_string().into())], None);
    let (stream, findings) = loaded.validate(&Harmless::default());

    (
        stream.end.state().to_json(),
        findings
            .iter()
            .filter(|it| it.is_error())
            .map(|it| it.rule.name())
            .collect(),
    )
}

proptest! {
    #![proptest_config(super::seeded(48))]

    #[test]
    fn the_state_is_valid_and_its_html_meets_the_contract(events in conversation()) {
        let (state, errors) = project(&json!(numbered(&events)));
        prop_assert!(errors.is_empty(), "{:?}", errors);
        let frame = EditedFrame::of(state, |html| html, |call| vec![call]);
        prop_assert_eq!(Type::Record(&state::STATE).type_error(&frame.state(), crate::contract::Events::Checked).map(|it| it.describe("state")), None);
        prop_assert_eq!(view::check(&frame).unwrap().into_iter().map(|it| it.message).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_conversation_written_as_a_scenario_gives_the_same_messages_calls_and_status(events in conversation()) {
        let harmless = Harmless::default();
        let recording = Loaded::read(vec![decode("a", json!(numbered(&events)).to_string().into())], None);
        let (recording, _) = recording.validate(&harmless);
        let spec = draft::scenario(&recording, &harmless).map_err(|it| TestCaseError::fail(it.message))?;
        let compiled = compile_snippet(spec);
        prop_assert!(!compiled.has_errors());
        let scenario = Loaded::of_scenario(&compiled.plan.scenarios[0], &compiled.sources);
        let (scenario, _) = scenario.validate(&harmless);
        let gist = |stream: &Stream| {
            let state = stream.end.state().to_json();
            let fields = |list: &Value, keys: [&str; 3]| list.as_array().unwrap().iter().map(|it| keys.map(|key| it[key].clone())).collect::<Vec<_>>();
            let mut messages = fields(&state["messages"], ["type", "role", "text"]);
            messages.retain(|it| it[0] == "text" || it[0] == "reasoning");
            (messages, fields(&state["toolCalls"]["calls"], ["toolName", "status", "family"]), state["runtime"]["status"].clone())
        };
        prop_assert_eq!(gist(&scenario), gist(&recording));
    }

    #[test]
    fn redelivery_changes_nothing(events in conversation(), from: prop::sample::Index, to: prop::sample::Index) {
        let events = numbered(&events);
        let to = to.index(events.len()) + 1;
        let again = [&events[..to], &events[from.index(to)..]].concat();
        prop_assert_eq!(project(&json!(again)), project(&json!(events)));
    }

    #[test]
    fn a_repaired_stream_has_the_text_of_the_whole(events in conversation(), is_lost in prop::collection::vec(any::<bool>(), 100)) {
        let whole = numbered(&[events, vec!["snapshot.updated".into()]].concat());
        let (state, _) = project(&json!(whole));
        let arrived = whole.iter().enumerate().filter(|(index, _)| *index == 0 || index + 1 == whole.len() || !is_lost[*index]);
        let arrived: Vec<_> = arrived.map(|(_, event)| event).collect();
        let (repaired, errors) = project(&json!({"id": "a", "events": arrived, "finalReadModel": state["readModel"]}));
        prop_assert_eq!(errors.is_empty(), arrived.len() == whole.len());
        prop_assert_eq!(repaired, state);
    }

    #[test]
    fn no_planted_secret_shows_in_any_report(events in conversation(), body in "[A-Z][0-9][A-Z]{22}", place in 0..5_usize, piece in 1..12_usize) {
        let key = format!("ghp_{body}");
        let delta = |chunk| format!(r#"model.delta "turnId": "last", "payload": {{"delta": "{}"}}"#, String::from_utf8_lossy(chunk));
        let planted = match place {
            0 => vec![format!(r#"tool.started "turnId": "last", "toolCallId": "c", "payload": {{"input": {{"for": "{} {key}"}}}}"#, "x".repeat(220))],
            1 => key.as_bytes().chunks(piece).map(delta).collect(),
            2 => vec![format!(r#"subagent.started "subagentId": "{key}""#)],
            3 => vec![format!(r#"action.required "turnId": "last", "actionId": "a", "detail": {}"#, json!(json!({"client_secret": body}).to_string()))],
            _ => vec![format!(r#"evidence.changed "evidenceId": "v", "payload": {{"preview": "https://app:{body}@db.example"}}"#)],
        };
        let stream = serde_json::to_vec_pretty(&numbered(&[events, planted].concat())).unwrap();
        let spec = "expect messages[-1].text == ''\nexpect events[-1] contains {id: ''}\nexpect graph[-1].nodeId == ''\ndom '.agent-ui-sidecar' text == ''";
        let reports = crate::fuzz::reports(spec, &stream, None);
        prop_assert!(reports[0].contains("secret_leak_risk"));
        let shown = (0..body.len() - 4).map(|at| &body[at..at + 5]).find(|part| reports.iter().any(|report| report.contains(part)));
        prop_assert_eq!(shown, None);
    }
}
