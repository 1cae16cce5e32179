//! Causes and owners, on targets that are the reference with a fault put in.

use std::sync::Arc;

use enumset::EnumSet;
use serde_json::{Value, json};

use super::{contract_stage::EditedFrame, lime_stream};
use crate::{
    finding::Finding,
    fixture::{Delivery, Point},
    projection::Replay,
    runner::{Job, Options, Stages, compile_file},
    target::{Ability, Input, Session, Target},
    view::{Fault, Frame},
};

const TURN: &[&str] = &[
    "turn.started",
    r#"tool.started "id": "call", "toolCallId": "c", "payload": {"toolName": "web_search"}"#,
    r#"tool.result "id": "result", "toolCallId": "c", "status": "completed", "title": "Found""#,
    r#"model.delta "id": "one", "payload": {"messageId": "m", "delta": "a"}"#,
    r#"model.delta "id": "two", "payload": {"messageId": "m", "delta": "b"}"#,
    r#"model.completed "id": "said", "status": "completed", "payload": {"messageId": "m"}"#,
    r#"turn.completed "status": "completed""#,
];

/// Changes the reference's state. It is told the ids of the events so far.
type StateFault = fn(&mut Value, &[&str]);

#[derive(Clone, Copy)]
struct Faulty {
    state: &'static [StateFault],
    view: fn(String) -> String,
}

struct FaultySession<'s> {
    faults: Faulty,
    delivery: &'s Delivery<'s>,
}

impl Target for Faulty {
    fn abilities(&self) -> EnumSet<Ability> {
        Ability::LimeState | Ability::LimeDom
    }

    fn open<'s>(&'s self, input: Input<'s>) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        Ok(Box::new(FaultySession {
            faults: *self,
            delivery: input.delivery,
        }))
    }
}

impl Session for FaultySession<'_> {
    fn has(&self, ability: Ability) -> bool {
        self.faults.has(ability)
    }

    fn advance(&mut self, point: Point) -> Result<Box<dyn Frame + '_>, Fault> {
        let mut state = Replay::new(self.delivery).seek(point).state().to_json();
        let events = self.delivery.cut(point).events.to_vec();
        let ids: Vec<_> = events.iter().map(|event| event.id.as_str()).collect();
        for fault in self.faults.state {
            fault(&mut state, &ids);
        }
        let frame = EditedFrame::of(state, self.faults.view, |call| vec![call]);
        Ok(Box::new(frame))
    }
}

/// The runtime's status follows that of the newest event.
fn status_follows(state: &mut Value, ids: &[&str]) {
    if matches!(ids.last(), Some(&"result" | &"said")) {
        state["runtime"]["status"] = "completed".into();
    }
}

/// The result's title becomes the tool's name, and its family follows.
fn name_overwritten(state: &mut Value, ids: &[&str]) {
    if ids.contains(&"result") {
        state["toolCalls"]["calls"][0]["toolName"] = "Found".into();
        state["toolCalls"]["calls"][0]["family"] = "tool".into();
        state["toolCalls"]["byFamily"] = json!({"tool": 1});
    }
}

/// It strikes the same item on the same event as the last.
fn output_made_up(state: &mut Value, ids: &[&str]) {
    if ids.contains(&"result") {
        state["toolCalls"]["calls"][0]["outputPreview"] = "?".into();
    }
}

fn space_between_deltas(state: &mut Value, ids: &[&str]) {
    if ids.contains(&"two") {
        let parts = state["messages"].as_array_mut().unwrap();
        parts.last_mut().unwrap()["text"] = "a b".into();
    }
}

fn of_state(state: &'static [StateFault]) -> Faulty {
    Faulty {
        state,
        view: |html| html,
    }
}

/// The owner and cause of each error.
fn causes(target: Faulty, events: &[impl AsRef<str>], spec: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.json"), lime_stream(events)).unwrap();
    let path = folder.path().join("a.aui");
    std::fs::write(&path, format!("fixture \"a.json\"\n{spec}")).unwrap();
    let spec = Arc::new(compile_file(&path).unwrap());
    let jobs: Vec<Job> = spec.jobs().unwrap();
    let stages = Stages {
        options: &Options::default(),
        target: &target,
        baseline: None,
    };
    let run = stages.run(&jobs[0]).unwrap().remove(0).run;
    let file = &run.files[0];
    let errors = run.diagnostics.iter().filter(|it| it.is_error());
    errors
        .map(|error| {
            let key = &error.cause.as_ref().unwrap().key;
            format!("{}: {}", error.owner.unwrap(), key.replace(file, "a.json"))
        })
        .collect()
}

#[test]
fn a_dom_failure_from_wrong_state_is_the_projections_and_shares_its_cause() {
    let spec = r#"expect messages[-1].text == "ab"
        dom "[data-role=assistant] p" text == "ab""#;
    assert_eq!(
        causes(of_state(&[space_between_deltas]), TURN, spec),
        ["projection: state:messages.text:model.delta"; 2]
    );
}

#[test]
fn faults_that_strike_on_one_event_stay_apart_and_what_is_derived_follows_its_source() {
    let spec = r#"after "result" { expect runtime.status == "running" }
        expect toolCalls.byFamily.webSearch == 1
        expect toolCalls.calls[0].outputPreview != "?" or not (toolCalls.calls[0].outputPreview exists)
        dom "[data-tool-name=web_search]" exists"#;
    let target = of_state(&[status_follows, name_overwritten, output_made_up]);
    assert_eq!(
        causes(target, TURN, spec),
        [
            "projection: state:runtime.status:event.status",
            "projection: state:toolCalls.calls.toolName:event.title",
            "projection: state:toolCalls.calls.outputPreview:tool.result",
            "projection: state:toolCalls.calls.toolName:event.title",
        ]
    );
}

#[test]
fn copying_the_events_status_is_one_cause_on_every_kind_of_event() {
    let spec = r#"after "result" { expect runtime.status == "running" }
        after "said" { expect runtime.status == "running" }"#;
    assert_eq!(
        causes(of_state(&[status_follows]), TURN, spec),
        ["projection: state:runtime.status:event.status"; 2]
    );
}

#[test]
fn what_the_reference_fails_too_is_not_the_targets() {
    let spec = r#"expect messages[-1].text == "abc"
        dom "[data-tool-status=failed]" exists
        dom ".my-own-badge" exists"#;
    assert_eq!(
        causes(of_state(&[space_between_deltas]), TURN, spec),
        [
            "stream / spec: expect_failed:a.json:assertion 1",
            "stream / spec: no_element_matches:a.json:assertion 2",
            "runtime-ui: no_element_matches:a.json:assertion 3",
        ]
    );
}

#[test]
fn an_assertion_joins_the_breach_of_the_dom_contract_that_makes_it_fail() {
    let target = Faulty {
        state: &[],
        view: |html| html.replace(r#"tool-status="completed""#, r#"tool-status="running""#),
    };
    let spec = r#"dom "[data-tool-status=completed]" exists"#;
    assert_eq!(
        causes(target, TURN, spec),
        ["runtime-ui: view:.agent-tool-call:data-tool-status"; 2]
    );
}

#[test]
fn a_long_stream_is_traced_only_where_the_origin_is_near_or_named() {
    let mut events: Vec<_> = TURN.iter().map(ToString::to_string).collect();
    let filler = (0..150).map(|_| "run.status".to_owned());
    events.splice(6..6, filler);
    let spec = r#"expect toolCalls.byFamily.webSearch == 1
        after "said" { expect runtime.status == "running" }"#;
    let found = causes(of_state(&[status_follows, name_overwritten]), &events, spec);
    assert_eq!(found[0], "projection: state:runtime.status:event.status");
    assert_eq!(found.len(), 2);

    let spec = "expect toolCalls.byFamily.webSearch == 1";
    assert_eq!(
        causes(of_state(&[name_overwritten]), &events, spec),
        ["projection: expect_failed:a.json:assertion 1"]
    );
}
