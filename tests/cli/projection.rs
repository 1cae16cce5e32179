use crate::harness::{Project, stream};

#[track_caller]
fn holds(events: &[&str], spec: &str) {
    Project::new()
        .file("a.json", stream(events))
        .file("a.aui", spec)
        .run("check a.aui")
        .exits(0);
}

fn patch(operations: &str) -> String {
    format!(r#"state.delta "payload": {{"target": "projection", "patch": [{operations}]}}"#)
}

#[test]
fn halves_of_a_character_join() {
    let events = [
        r#"model.delta "payload": {"delta": "a\ud83d"}"#,
        r#"model.delta "payload": {"delta": "\ude86 "}"#,
    ];
    holds(&events, "expect messages.map(text) == ['a🚆 ']");
}

#[test]
fn messages_are_kept_apart_by_id_agent_and_turn() {
    let events = [
        r#"model.delta "detail": "a", "turnId": "t1""#,
        r#"model.delta "detail": "x", "subagentId": "s1""#,
        r#"model.delta "detail": "b""#,
        r#"model.delta "detail": "c", "turnId": "t2""#,
        r#"model.completed "detail": "1<proposed_plan>2</proposed_plan>", "payload": {"messageId": "m"}"#,
        r#"model.delta "detail": "d""#,
    ];
    holds(
        &events,
        "expect messages.map(text) == ['ab', 'x', 'cd', '1', '2']",
    );
}

#[test]
fn a_late_event_takes_its_place() {
    let delta = |number: u32| format!(r#"model.delta "sequence": {number}, "detail": "{number}""#);
    let events = [1, 4, 3, 5, 2].map(delta);
    let spec = "reject sequence_gap at 'e2'
        after 'e3' { expect messages[0].text == '134' and hydration.status == 'stale' }
        always { expect messages.len == 1 and artifacts.all(false) }
        expect messages[0].text == '12345' and hydration.status == 'live'";
    holds(&events.each_ref().map(String::as_str), spec);
}

#[test]
fn an_event_that_only_the_repair_supplied_can_be_looked_at() {
    let state = Project::standard()
        .run("replay fixtures/stream-repair.json --after answer-2")
        .exits(0)
        .json();
    assert_eq!(state["messages"][1]["text"], "Take metro line 4");
}

#[test]
fn a_pending_request_waits_unless_something_else_blocks() {
    let events = [
        r#"action.required "actionId": "a1""#,
        r#"sandbox.blocked "payload": {"reasonCode": "network"}"#,
        r#"action.resolved "actionId": "other", "payload": {"resolvedFromEventId": "e1"}"#,
    ];
    let spec = "after 'e1' { expect runtime.status == 'waiting' }
        after 'e2' { expect runtime.status == 'blocked' }
        expect actions[0].resolved and runtime.status == 'completed'";
    holds(&events, spec);
}

#[test]
fn facts_win_over_a_whole_patch() {
    let both = patch(
        r#"{"op": "replace", "path": "/subagents/threads/0/status", "value": "failed"}, {"op": "add", "path": "/ephemeralUi/a", "value": 1}"#,
    );
    let other = patch(r#"{"op": "add", "path": "/ephemeralUi/b", "value": 2}"#);
    let events = [
        r#"subagent.started "subagentId": "s1""#,
        &both,
        &other,
        "run.status",
        r#"subagent.completed "subagentId": "s1""#,
    ];
    let spec =
        "after 'e4' { expect subagents.failedThreadIds == ['s1'] and ephemeralUi == {a: 1, b: 2} }
        after 'e4' { dom '.agent-subagent-thread.failed' exists }
        expect subagents.completedThreadIds == ['s1'] and ephemeralUi == {b: 2}";
    holds(&events, spec);
}

#[test]
fn a_patch_applies_whole_or_not_at_all() {
    let add = r#"{"op": "add", "path": "/ephemeralUi/a", "value": 1}"#;
    for breaker in [
        r#"{"op": "remove", "path": "/timeline/0/title"}"#,
        r#"{"op": "add", "path": "/messages/-", "value": {"type": "text"}}"#,
        r#"{"op": "add", "path": "/readModel/pendingActions/-", "value": 1}"#,
        r#"{"op": "test", "path": "/runtime/status", "value": "idle"}"#,
        r#"{"op": "replace", "path": "/runtime/status", "value": "done"}"#,
    ] {
        let spec = "reject patch_failed
            expect ephemeralUi == {} and hydration.status == 'stale' and diagnostics.map(id) == ['state-delta:e1']";
        holds(&[&patch(&format!("{add}, {breaker}"))], spec);
    }
}

#[test]
fn a_patch_cannot_hide_a_broken_item_by_shifting_it() {
    let copy = |to| format!(r#"{{"op": "copy", "from": "/timeline/4", "path": "/timeline/{to}"}}"#);
    for (first, to) in [
        (r#"{"op": "remove", "path": "/timeline/0/title"}"#, "0"),
        (r#"{"op": "add", "path": "/timeline/-", "value": {}}"#, "-"),
    ] {
        let shifting = [copy(to), copy(to), copy(to)].join(", ");
        let before = ["run.status"; 9];
        let (broken, sound) = (patch(&format!("{first}, {shifting}")), patch(&shifting));
        holds(
            &[&before[..], &[broken.as_str()]].concat(),
            "reject patch_failed",
        );
        holds(
            &[&before[..], &[sound.as_str()]].concat(),
            "expect timeline.len > 11",
        );
    }
}

#[test]
fn an_events_values_never_become_markup_or_classes() {
    let events = [
        r#"tool.started "toolCallId": "\"><script>", "status": "x agent-message-part", "title": "<b>\u001b[2J""#,
    ];
    holds(&events, "dom 'script, b, .agent-message-part' absent");
    let html = Project::new()
        .run_with(&["replay", "-", "--emit", "html"], &stream(&events))
        .stdout;
    assert!(
        html.contains("&lt;b&gt;&#27;[2J") && html.contains("=\"&quot;&gt;&lt;script&gt;\""),
        "{html}"
    );
}

#[test]
fn a_patch_whose_test_fails_after_a_later_event_is_reported() {
    let guarded = patch(
        r#"{"op": "add", "path": "/ephemeralUi/a", "value": 1}, {"op": "test", "path": "/messages/0/text", "value": "a"}"#,
    );
    let delta = r#"model.delta "detail": "a""#;
    holds(
        &[delta, &guarded, "run.status"],
        "expect ephemeralUi == {a: 1}",
    );
    holds(
        &[delta, &guarded, delta],
        "reject patch_failed at 'e2'\nexpect hydration.status == 'stale'",
    );
}

#[test]
fn always_sees_the_events_that_a_repair_supplied() {
    let spec =
        "fixture 'fixtures/stream-repair.json'\nalways { expect events[-1].id != 'answer-2' }";
    Project::standard()
        .file("a.aui", spec)
        .run("check a.aui")
        .exits(1)
        .says(r#"after "answer-2""#);
}

#[test]
fn a_repair_does_not_drop_an_event_whose_id_is_taken() {
    let project = Project::standard().edit(
        "fixtures/stream-repair.json",
        r#""id": "answer-1""#,
        r#""id": "answer-2""#,
    );
    project
        .run("check fixtures/stream-repair.json")
        .exits(1)
        .says("duplicate_event_id");
}

#[test]
fn a_late_event_opens_no_second_gap() {
    let events = [1, 3, 2, 4].map(|number| format!(r#"snapshot.updated "sequence": {number}"#));
    let output = Project::new().run_with(&["check", "-", "--format", "json"], &stream(&events));
    assert_eq!(output.found("error", "sourceEventId"), ["e2", "e3"]);
}

#[test]
fn a_refusal_stands_until_the_user_is_asked_again() {
    let ask = |id: &str| format!(r#"action.required "toolCallId": "c", "actionId": "{id}""#);
    let answer = |id: &str, decision: &str| {
        format!(r#"action.resolved "actionId": "{id}", "payload": {{"decision": "{decision}"}}"#)
    };
    let [start, failure, result] =
        ["started", "failed", "result"].map(|verb| format!(r#"tool.{verb} "toolCallId": "c""#));
    let (first, second, no, yes) = (
        ask("a"),
        ask("b"),
        answer("a", "deny"),
        answer("b", "approve"),
    );
    holds(
        &[&start, &first, &no, &second, &yes, &result],
        "expect true",
    );
    let refused = "reject tool_succeeded_without_approval";
    holds(&[&start, &first, &second, &no, &yes, &result], refused);
    holds(&[&start, &first, &no, "turn.canceled", &result], refused);
    holds(&[&start, &first, &no, &failure, &start, &result], refused);
}

#[test]
fn one_answer_may_close_two_requests() {
    let both = r#"action.resolved "actionId": "a", "payload": {"resolvedFromEventId": "e2"}"#;
    let events = [
        r#"action.required "actionId": "a""#,
        r#"action.required "actionId": "b""#,
        both,
        "turn.completed",
    ];
    holds(&events, "expect readModel.pendingActions == []");
}

#[test]
fn a_ref_that_a_patch_lists_gets_a_card() {
    let listed = patch(r#"{"op": "add", "path": "/readModel/evidenceRefs/-", "value": "b"}"#);
    let events = [r#"evidence.changed "evidenceRefs": ["a"]"#, &listed];
    holds(&events, "expect evidence.map(id) == ['a', 'b']");
}

#[test]
fn an_mcp_call_belongs_to_the_server_that_it_names() {
    let events = [
        r#"tool.started "toolCallId": "c", "payload": {"toolName": "mcp__a_b__get", "mcpServer": "a.b"}"#,
    ];
    holds(&events, "expect mcp.servers.map(id) == ['a.b']");
}

#[test]
fn an_extension_is_there_only_when_it_is_named() {
    let events = [r#"file.read "payload": {"path": "a", "contentRef": "c"}"#];
    let spec =
        "expect coding.files[0].contentRef == 'c' and coding.files[0] contains {contentRef: 'c'}
        expect coding.files[0] == {path: 'a', status: 'completed', artifactRefs: []}";
    holds(&events, spec);
}

/// Checks a call and a subagent that run, and then one patch for each list of operations.
fn after_patches(patches: &[&str]) -> crate::harness::Output {
    let mut events = vec![
        r#"tool.started "toolCallId": "c", "title": "Call""#.to_owned(),
        r#"subagent.started "subagentId": "s", "taskId": "k""#.to_owned(),
    ];
    events.extend(patches.iter().copied().map(patch));
    Project::new().run_with(&["check", "-"], &stream(&events))
}

#[test]
fn a_patch_cannot_write_an_impossible_word() {
    for path in [
        "/timeline/0/status",
        "/toolCalls/calls/0/status",
        "/subagents/threads/0/status",
        "/hydration/status",
    ] {
        let write = |word| format!(r#"{{"op": "replace", "path": "{path}", "value": "{word}"}}"#);
        after_patches(&[&write("bogus")])
            .exits(1)
            .says(r#"found "bogus""#);
        let possible = if path.contains('0') {
            "failed"
        } else {
            "repairing"
        };
        after_patches(&[&write(possible)]).exits(0);
    }
    let copy = r#"{"op": "copy", "from": "/timeline/0/title", "path": "/timeline/0/status"}"#;
    after_patches(&[copy]).exits(1).says(r#"found "Call""#);
    let whole =
        r#"{"op": "replace", "path": "/hydration", "value": {"status": "bogus", "eventCount": 1}}"#;
    after_patches(&[whole]).exits(1).says(r#"found "bogus""#);
    for op in ["copy", "move"] {
        let bring = format!(r#"{{"op": "{op}", "from": "/ephemeralUi/x", "path": "/hydration"}}"#);
        let aside = whole
            .replace("replace", "add")
            .replace("/hydration", "/ephemeralUi/x");
        after_patches(&[&aside, &bring])
            .exits(1)
            .says(r#"found "bogus""#);
        after_patches(&[&aside.replace("bogus", "repairing"), &bring]).exits(0);
    }
}

#[test]
fn a_test_sees_the_lists_that_an_earlier_patch_derived_again() {
    let fail = r#"{"op": "replace", "path": "/subagents/threads/0/status", "value": "failed"}"#;
    let test = |list| format!(r#"{{"op": "test", "path": "/subagents/{list}", "value": ["s"]}}"#);
    after_patches(&[fail, &test("failedThreadIds")]).exits(0);
    after_patches(&[fail, &test("activeThreadIds")])
        .exits(1)
        .says("the test fails");
}

#[test]
fn the_final_read_model_may_not_reuse_an_id() {
    let events = stream(&["turn.started", "turn.completed"]);
    let project = Project::new().file("a.jsonl", &events);
    let model = project.run("replay a.jsonl").json()["readModel"].take();
    let check = |model: &serde_json::Value| {
        let events: Vec<serde_json::Value> = events.lines().map(|it| it.parse().unwrap()).collect();
        let fixture = serde_json::json!({
            "id": "a", "events": events, "finalReadModel": model, "expected": {"status": "completed"},
        });
        project.run_with(&["check", "-"], &fixture.to_string())
    };
    check(&model).exits(0);
    let mut other_content = model.clone();
    other_content["events"][1]["source"]["title"] = "Another".into();
    let mut twice = model.clone();
    twice["events"][1] = model["events"][0].clone();
    for model in [other_content, twice] {
        check(&model).exits(1).says("duplicate_event_id");
    }
}

#[test]
fn two_events_with_one_id_differ_in_the_last_digit_of_a_long_number() {
    let event = |digit| {
        format!(
            r#"run.status "id": "e1", "sequence": 1, "payload": {{"order": 123456789012345678{digit}}}"#
        )
    };
    let check =
        |digits: [u8; 2]| Project::new().run_with(&["check", "-"], &stream(&digits.map(event)));
    check([1, 1]).exits(0).says("event_redelivered");
    check([1, 2]).exits(1).says("duplicate_event_id");
}

#[test]
#[ignore = "needs half a minute"]
fn slow_a_move_does_not_make_the_rest_of_its_patch_count_as_copied() {
    let text = "a".repeat(1 << 20);
    let operations = format!(
        r#"{{"op": "add", "path": "/ephemeralUi/text", "value": "{text}"}}, {{"op": "add", "path": "/ephemeralUi/a", "value": 1}}, {{"op": "move", "from": "/ephemeralUi/a", "path": "/ephemeralUi/b"}}"#
    );
    let output = after_patches(&[operations.as_str(); 66]);
    assert!(!output.all().contains("limit of 64 MiB"));
}
