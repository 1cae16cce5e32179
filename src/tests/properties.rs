//! What holds of any valid stream.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::contract_stage::Foreign;
use crate::{
    contract::{Type, state},
    protocol::decode,
    runner::Loaded,
    view::{self, Frame},
};

/// The events of one piece of work, in order. `id` is its own.
fn strand(kind: usize, id: &str, texts: &[String]) -> Vec<Json> {
    let text = texts.concat();
    let event = |class: &str, kind: &str, status: &str, mut more: Json| {
        (
            more["eventClass"],
            more["kind"],
            more["status"],
            more["title"],
        ) = (
            class.into(),
            kind.into(),
            status.into(),
            format!("{class} {text}").into(),
        );
        more
    };
    let call = |name: &str, ending: &str, status: &str| {
        let fields = json!({"toolCallId": id, "artifactRefs": [id], "payload": {"toolName": name, "output": text}});
        vec![
            event("tool.started", "tool", "running", fields.clone()),
            event(ending, "tool", status, fields),
        ]
    };
    match kind {
        0..=2 => {
            let deltas = texts.iter().map(|delta| {
                event(
                    "model.delta",
                    "model",
                    "running",
                    json!({"payload": {"messageId": id, "delta": delta}}),
                )
            });
            deltas
                .chain([event(
                    "model.completed",
                    "model",
                    "completed",
                    json!({"payload": {"messageId": id}}),
                )])
                .collect()
        }
        3 => call("mcp__rail__search", "tool.result", "completed"),
        4 => call(&text, "tool.failed", "failed"),
        5 => vec![event(
            "action.required",
            "action",
            "blocked",
            json!({"actionId": id, "detail": text, "payload": {"controls": texts}}),
        )],
        6 => {
            let fields = json!({"subagentId": id, "taskId": "task", "handoffId": id, "payload": {"summary": text}});
            [
                "subagent.started",
                "handoff.requested",
                "subagent.completed",
            ]
            .map(|class| event(class, "handoff", "running", fields.clone()))
            .into()
        }
        _ => vec![event(
            "evidence.changed",
            "evidence",
            "completed",
            json!({"evidenceId": id, "payload": {"path": text, "preview": text}}),
        )],
    }
}

fn numbered(events: Vec<Json>) -> Vec<Json> {
    let envelope = |(index, mut event): (usize, Json)| {
        let fields = json!({"id": format!("e{index}"), "sequence": index, "runtimeId": "test", "turnId": "t1",
            "schemaVersion": "lime-runtime-event/v0.1", "createdAt": "2026-05-04T08:30:00Z"});
        event
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        event
    };
    events.into_iter().enumerate().map(envelope).collect()
}

/// Strands of work, interleaved at random.
fn stream() -> impl Strategy<Value = Vec<Json>> {
    let pieces = [
        "夜车",
        " the",
        "\n\n",
        "🚆",
        " ",
        "<b a=\"",
        "&amp;",
        "1",
        "<proposed_plan>",
        "</proposed_plan>",
    ];
    let texts = prop::collection::vec(
        prop::sample::select(pieces.map(String::from).to_vec()),
        1..5,
    );
    (
        prop::collection::vec((0..8_usize, texts), 1..7),
        prop::collection::vec(any::<prop::sample::Index>(), 40),
    )
        .prop_map(|(work, picks)| {
            let mut strands: Vec<_> = work
                .iter()
                .enumerate()
                .map(|(index, (kind, texts))| strand(*kind, &format!("id-{index}"), texts))
                .collect();
            let next = |pick: &prop::sample::Index| {
                strands.retain(|strand| !strand.is_empty());
                let index = (!strands.is_empty()).then(|| pick.index(strands.len()))?;
                Some(strands[index].remove(0))
            };
            numbered(picks.iter().map_while(next).collect())
        })
}

/// The state, and the rules of the errors.
fn project(fixture: &Json) -> (Json, Vec<&'static str>) {
    let loaded = Loaded::read(vec![decode("a", fixture.to_string().into())], None);
    let (stream, findings) = loaded.validate();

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
    fn the_state_is_valid_and_its_html_meets_the_contract(events in stream()) {
        let (state, errors) = project(&json!(events));
        prop_assert!(errors.is_empty(), "{:?}", errors);
        let frame = Foreign::of(state, |html| html, |call| vec![call]);
        prop_assert_eq!(Type::Record(&state::STATE).misfit(&frame.state(), crate::contract::Events::Checked).map(|it| it.describe("state")), None);
        prop_assert_eq!(view::check(&frame).unwrap().into_iter().map(|it| it.message).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn redelivery_changes_nothing(events in stream(), from: prop::sample::Index, to: prop::sample::Index) {
        let to = to.index(events.len()) + 1;
        let again = [&events[..to], &events[from.index(to)..]].concat();
        prop_assert_eq!(project(&json!(again)), project(&json!(events)));
    }

    #[test]
    fn a_repaired_stream_has_the_text_of_the_whole(events in stream(), is_lost in prop::collection::vec(any::<bool>(), 42)) {
        let snapshot = json!({"eventClass": "snapshot.updated", "kind": "state", "status": "completed", "title": "Snapshot"});
        let whole = numbered([events, vec![snapshot]].concat());
        let (state, _) = project(&json!(whole));
        let arrived = whole.iter().enumerate().filter(|(index, _)| *index == 0 || index + 1 == whole.len() || !is_lost[*index]);
        let arrived: Vec<_> = arrived.map(|(_, event)| event).collect();
        let (repaired, errors) = project(&json!({"id": "a", "events": arrived, "finalReadModel": state["readModel"]}));
        prop_assert_eq!(errors.is_empty(), arrived.len() == whole.len());
        prop_assert_eq!(repaired, state);
    }

    #[test]
    fn no_planted_secret_shows_in_any_report(events in stream(), body in "[A-Z][0-9][A-Z]{22}", place in 0..5_usize, piece in 1..12_usize) {
        let key = format!("ghp_{body}");
        let planted = match place {
            0 => strand(3, "planted", &[format!("{} {key}", "x".repeat(220))]),
            1 => strand(0, "planted", &key.as_bytes().chunks(piece).map(|chunk| String::from_utf8_lossy(chunk).into()).collect::<Vec<_>>()),
            2 => strand(6, &key, &[]),
            3 => strand(5, "planted", &[json!({"client_secret": body}).to_string()]),
            _ => strand(7, "planted", &[format!("https://app:{body}@db.example")]),
        };
        // The helper copies a strand's whole text into each title, which would give a split secret away.
        let planted = planted.into_iter().map(|mut event| { event["title"] = "Planted".into(); event });
        let stream = serde_json::to_vec_pretty(&numbered(events.into_iter().chain(planted).collect())).unwrap();
        let spec = "expect messages[-1].text == ''\nexpect events[-1] contains {id: ''}\nexpect graph[-1].nodeId == ''\ndom '.agent-ui-sidecar' text == ''";
        let reports = crate::fuzz::reports(spec, &stream, None);
        prop_assert!(reports[0].contains("secret_leak_risk"));
        let shown = (0..body.len() - 4).map(|at| &body[at..at + 5]).find(|part| reports.iter().any(|report| report.contains(part)));
        prop_assert_eq!(shown, None);
    }
}
