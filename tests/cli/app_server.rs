//! Reading App Server facts, logs and recordings.

mod turns;

use serde_json::{Value, json};

use crate::harness::{Output, Project, read};

fn messages(fixture: &str) -> Vec<Value> {
    read(&format!("fixtures/{fixture}.jsonl"))
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["message"].take())
        .collect()
}

fn said(input: &Value) -> Vec<Value> {
    let state = Project::new()
        .run_with(&["replay", "-"], &input.to_string())
        .exits(0)
        .json();
    assert_eq!(state["runtime"]["status"], "completed");
    state["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|part| part["role"] == "assistant")
        .map(|part| part["text"].clone())
        .collect()
}

#[test]
fn v1_facts_read_the_same_in_every_wrapping() {
    let log = messages("app-server-v1");
    let notifications: Vec<_> = log
        .iter()
        .filter(|message| message["method"] == "agentSession/event")
        .collect();
    let facts: Vec<_> = notifications
        .iter()
        .map(|message| &message["params"]["event"])
        .collect();
    let export = json!({"session": {"sessionId": "s"}, "exportedAt": "2026-05-04T08:30:00Z", "events": facts});
    let fixture = json!({"id": "a", "events": facts, "expected": {"status": "completed"}});
    for input in [
        json!(log),
        json!(notifications),
        json!(facts),
        json!({"id": 9, "result": export}),
        export,
        fixture,
    ] {
        assert_eq!(said(&input), ["Saving it now.", "已保存，共三项。"]);
    }
    let without_deltas: Vec<_> = facts.iter().filter(|fact| fact["type"] != "message.delta").enumerate().map(|(index, fact)| {
        json!({"eventId": fact["eventId"], "sequence": index, "type": fact["type"], "payload": fact["payload"]})
    }).collect();
    assert_eq!(
        said(&json!(without_deltas)),
        ["Saving it now.", "已保存，共三项。"]
    );
}

#[test]
fn v2_reads_the_same_from_a_log_and_from_a_read_alone() {
    let log = messages("app-server-v2");
    assert_eq!(said(&json!(log)), ["It now says 20:40。"]);
    assert_eq!(
        said(
            &log.iter()
                .find(|message| message["result"]["thread"]["turns"].is_array())
                .unwrap()["result"]
        ),
        ["It now says 20:40。"]
    );
}

#[test]
fn a_transcript_names_its_senders() {
    let transcript = read("fixtures/app-server-v2.jsonl").replacen(r#""server""#, r#""Server""#, 1);
    Project::new()
        .run_with(&["check", "-"], &transcript)
        .exits(1)
        .says(r#"`from` must be "client" or "server""#);
}

#[test]
fn a_late_event_takes_its_place() {
    let fact = |number: u32, kind: &str| json!({"eventId": number.to_string(), "sequence": number, "type": kind, "payload": {"text": number.to_string()}});
    let facts = json!([
        fact(1, "message.delta"),
        fact(3, "message.delta"),
        fact(2, "message.delta"),
        fact(4, "turn.completed")
    ]);
    let output = Project::new()
        .run_with(&["replay", "-"], &facts.to_string())
        .exits(1)
        .says("jumps from 1 to 3");
    assert_eq!(output.json()["messages"][0]["text"], "123");
}

#[test]
fn findings_point_at_the_users_own_line_and_words() {
    let cases = [
        (
            "v2",
            r#"{"decision": "accept"}"#,
            r#"{"decision": "decline"}"#,
        ),
        (
            "v2",
            r#""text": "It now says 20:40。"}]}]"#,
            r#""text": "It says 20:30."}]}]"#,
        ),
        (
            "v1",
            r#""turns": [{"turnId": "turn-1", "status": "completed"}]"#,
            r#""turns": [{"turnId": "turn-1", "status": "failed"}]"#,
        ),
        ("v1", r#"{"artifactId": "doc-packing", "#, "{"),
        (
            "v1",
            r#""type": "turn.completed""#,
            r#""type": "turn.final_done""#,
        ),
    ];
    let outputs = cases.map(|(dialect, from, to)| {
        let file = format!("fixtures/app-server-{dialect}.jsonl");
        Project::standard()
            .edit(&file, from, to)
            .run(&format!("check {file} --format short"))
            .exits(1)
            .stdout
    });
    insta::assert_snapshot!(outputs.concat());
}

/// A v2 log: the client starts the turn `t1`, these notifications follow, and the turn completes.
fn v2_turn(notifications: &[(&str, Value)]) -> Vec<Value> {
    let ending = (
        "turn/completed",
        json!({"turn": {"id": "t1", "status": "completed"}}),
    );
    let notification = |(method, params): &(&str, Value)| {
        let mut all = json!({"threadId": "main", "turnId": "t1"});
        all.as_object_mut()
            .unwrap()
            .extend(params.as_object().unwrap().clone());
        json!({"method": method, "params": all})
    };
    let start = call("turn/start", json!({"result": {"turn": {"id": "t1"}}}));
    start
        .into_iter()
        .chain(notifications.iter().chain([&ending]).map(notification))
        .collect()
}

fn call(method: &str, mut reply: Value) -> [Value; 2] {
    reply["id"] = json!(1);
    [
        json!({"id": 1, "method": method, "params": {"threadId": "main", "includeTurns": true}}),
        reply,
    ]
}

fn says(text: &str) -> (&'static str, Value) {
    (
        "item/completed",
        json!({"item": {"id": "m", "type": "agentMessage", "text": text}}),
    )
}

fn check(log: &[Value], spec: &str) -> Output {
    Project::new()
        .file("a.json", json!(log).to_string())
        .file("a.aui", spec)
        .run("check a.aui --deny-warnings")
}

#[test]
fn a_secret_is_found_in_what_is_not_mapped() {
    let output = |text| v2_turn(&[("item/commandExecution/outputDelta", json!({"delta": text}))]);
    check(
        &output("sk-madeUp4471walrus99120"),
        "reject secret_by_shape",
    )
    .exits(0);
    check(&output("sk-short"), "expect true").exits(0);
    let export = call(
        "evidence/export",
        json!({"result": {"events": [{"payload": {"password": "walrus-4471"}}]}}),
    );
    check(
        &[v2_turn(&[]), export.into()].concat(),
        "reject secret_by_name",
    )
    .exits(0);
}

#[test]
fn a_read_must_hold_what_was_said() {
    let plan = "A <proposed_plan> B </proposed_plan>";
    let read = |said: &str, turns: Value| {
        let read = call(
            "thread/read",
            json!({"result": {"thread": {"turns": turns}}}),
        );
        check(
            &[v2_turn(&[says(said)]), read.into()].concat(),
            "expect true",
        )
    };
    let turn = |items: &[&str]| {
        let items: Vec<_> = items
            .iter()
            .map(|text| says(text).1["item"].take())
            .collect();
        json!([{"id": "t1", "status": "completed", "itemsView": "full", "items": items}])
    };
    read(plan, turn(&[plan])).exits(0);
    for turns in [json!([]), turn(&[]), turn(&[plan])] {
        read("Hello", turns).exits(1).says("snapshot_disagrees");
    }
}

#[test]
fn a_refused_call_does_not_show_a_surface() {
    for (reply, status) in [
        (json!({"result": {}}), 0),
        (json!({"error": {"code": -32602}}), 1),
        (json!({"result": null}), 1),
    ] {
        check(
            &[v2_turn(&[]), call("evidence/export", reply).into()].concat(),
            "transport offers evidence",
        )
        .exits(status);
    }
}

#[test]
fn work_that_is_not_over_is_no_success() {
    let item = |status| json!({"item": {"id": "c", "type": "commandExecution", "status": status}});
    for (status, exit) in [("completed", 0), ("inProgress", 1), ("error", 1)] {
        check(
            &v2_turn(&[
                ("item/started", item("inProgress")),
                ("item/completed", item(status)),
            ]),
            "expect true",
        )
        .exits(exit);
    }
}

#[test]
fn an_interrupted_turn_may_have_stored_more_than_it_sent() {
    let mut log = v2_turn(&["The", "kettle"].map(|text| {
        (
            "item/agentMessage/delta",
            json!({"itemId": "m", "delta": text}),
        )
    }));
    log.last_mut().unwrap()["params"]["turn"]["status"] = json!("interrupted");
    for (stored, status) in [("The kettle is on", 0), ("The oven", 1)] {
        let turn = json!({"id": "t1", "status": "interrupted", "items": [says(stored).1["item"]]});
        let read = call(
            "thread/read",
            json!({"result": {"thread": {"turns": [turn]}}}),
        );
        check(&[log.clone(), read.into()].concat(), "expect true").exits(status);
    }
}

#[test]
fn completed_reasoning_is_final_unless_it_leaves_text_out() {
    let delta = |text| {
        (
            "item/reasoning/textDelta",
            json!({"itemId": "r", "delta": text}),
        )
    };
    for (summary, shown) in [("Think hard", "Think hard"), ("Hm", "Thinkhard")] {
        let item = (
            "item/completed",
            json!({"item": {"id": "r", "type": "reasoning", "summary": [summary]}}),
        );
        check(
            &v2_turn(&[delta("Think"), delta("hard"), item]),
            &format!("expect messages[0].text == '{shown}'"),
        )
        .exits(0);
    }
}

fn facts(first: usize, events: &[(&str, Value)]) -> Vec<Value> {
    let fact = |((kind, payload), number): (&(&str, Value), usize)| json!({"eventId": number.to_string(), "sequence": number, "turnId": first.to_string(), "type": kind, "payload": payload});
    events
        .iter()
        .chain([&("turn.completed", json!({}))])
        .zip(first..)
        .map(fact)
        .collect()
}

#[test]
fn v1_text_shows_once_wherever_the_server_puts_it() {
    let item = (
        "item.completed",
        json!({"item": {"id": "i", "type": "agent_message", "text": "a"}}),
    );
    assert_eq!(
        said(&json!(facts(
            1,
            &[("message.completed", json!({"text": "a"})), item]
        ))),
        ["a"]
    );
    let deltas = [
        json!({"content": [{"text": "a"}]}),
        json!({"message": {"delta": "b"}}),
        json!({"message": {"id": "m", "text": "c"}}),
    ];
    assert_eq!(
        said(&json!(facts(
            1,
            &deltas.map(|payload| ("message.delta", payload))
        ))),
        ["ab", "c"]
    );
}

#[test]
fn every_export_is_read_and_held_to_its_own_events() {
    let export = |events: &[Value], status| json!({"session": {}, "exportedAt": "", "events": events, "turns": [{"turnId": "1", "status": status}]});
    let [first, second] = [(1, "a"), (3, "b")]
        .map(|(number, text)| facts(number, &[("message.delta", json!({"text": text}))]));
    let both = [first.clone(), second.clone()].concat();
    assert_eq!(
        said(&json!([
            export(&first, "completed"),
            export(&second, "completed"),
            export(&both, "completed")
        ])),
        ["a", "b"]
    );
    check(&[export(&first, "failed")], "expect true")
        .exits(1)
        .says("snapshot_disagrees");
}

#[test]
fn a_time_that_cannot_be_read_is_a_warning() {
    let at = |time: Value| {
        v2_turn(&[(
            "item/completed",
            json!({"item": says("a").1["item"], "completedAtMs": time}),
        )])
    };
    check(
        &at(json!(1_777_883_400_000_i64)),
        "expect messages[0].createdAt == '2026-05-04T08:30:00Z'",
    )
    .exits(0);
    check(&at(json!("n/a")), "expect true")
        .exits(1)
        .says("invalid_time");
}

#[test]
fn the_last_read_or_export_must_succeed() {
    let locked = json!({"error": {"code": -32000, "message": "the store is locked"}});
    for (method, rule) in [
        ("thread/read", "read_unavailable"),
        ("evidence/export", "evidence_unavailable"),
    ] {
        let after_a_turn = |calls: &[Value]| check(&[&v2_turn(&[]), calls].concat(), "expect true");
        let failed = call(method, locked.clone());
        let answered = call(method, json!({"result": {}}));
        after_a_turn(&failed).exits(1).says(rule).says("is locked");
        after_a_turn(&failed[..1]).exits(1).says("never answers");
        after_a_turn(&[answered.clone(), failed.clone()].concat()).exits(1);
        after_a_turn(&[failed.clone(), answered].concat()).exits(0);
        let probe = json!({"id": 1, "method": method, "params": {}});
        after_a_turn(&[probe, failed[1].clone()]).exits(0);
    }
}

#[test]
fn an_export_must_have_the_deltas_that_were_sent() {
    let sent = (
        "item/agentMessage/delta",
        json!({"itemId": "m", "delta": "Hi"}),
    );
    let delta = json!({"type": "message.delta", "turnId": "t1", "payload": {"text": "Hi"}});
    let (streamed, whole) = (v2_turn(&[sent, says("Hi")]), v2_turn(&[says("Hi")]));
    for (turn, includes_events, events, status) in [
        (&streamed, true, json!([delta]), 0),
        (&streamed, true, json!([]), 1),
        (&streamed, false, json!([]), 0),
        (&whole, true, json!([]), 0),
    ] {
        let turns = json!([{"turnId": "t1", "status": "completed"}]);
        let result =
            json!({"exportedAt": "2026-05-04T08:30:00Z", "turns": turns, "events": events});
        let mut export = call("evidence/export", json!({"result": result}));
        export[0]["params"]["includeEvents"] = includes_events.into();
        check(&[&turn[..], &export].concat(), "expect true").exits(status);
    }
}
