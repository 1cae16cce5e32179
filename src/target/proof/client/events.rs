//! The scripts in which a server speaks to its client.

use serde_json::{Value as Json, json};

use super::script::{
    Ends, Route, Script,
    Sent::{Becomes, Ignored, Passes, Refused},
    Step,
};
use crate::{
    contract::Dialect,
    target::{
        proof::sketch::{fact, merged},
        wire::packages::Link,
    },
};

/// When the turn starts, in seconds since 1970.
const START: u64 = 1_777_883_400;

/// The types of item that have a status, and must start before they end.
const WORK: [&str; 5] = [
    "commandExecution",
    "fileChange",
    "mcpToolCall",
    "dynamicToolCall",
    "imageGeneration",
];
/// Those that must start before they end, but have no status.
const PLAIN_WORK: [&str; 2] = ["webSearch", "sleep"];
/// Those that only may not come after their turn.
const TEXTS: [&str; 5] = [
    "userMessage",
    "hookPrompt",
    "agentMessage",
    "plan",
    "reasoning",
];
const OTHER_ITEMS: [&str; 6] = [
    "collabAgentToolCall",
    "subAgentActivity",
    "imageView",
    "enteredReviewMode",
    "exitedReviewMode",
    "contextCompaction",
];

pub(super) fn scripts(dialect: Dialect) -> Vec<Script> {
    let mut scripts = Vec::new();
    for route in Route::ALL {
        match dialect {
            Dialect::V1 => scripts.push(session_turn(route)),
            Dialect::V2 => {
                scripts.push(plain_turn(route));
                scripts.extend(order_gate(route));
                scripts.extend(middlewares(route));
            }
        }
    }
    for link in [Link::Connection, Link::Gateway] {
        scripts.push(unsubscribing(dialect, link));
    }
    if dialect == Dialect::V2 {
        scripts.extend(items());
        scripts.extend(endings());
        scripts.extend(["startedAt", "completedAt"].map(ending_without));
    }
    scripts
}

fn session_turn(route: Route) -> Script {
    let messages = [
        Passes(session_event(1, "turn.started", &json!({}))),
        Ignored(notification("server/idle", &json!({}))),
        Passes(session_event(2, "message.delta", &json!({"text": "4"}))),
        Passes(session_event(3, "turn.completed", &json!({}))),
    ];
    Script::delivering("a plain turn", route, &messages)
}

/// Has every notification that a listener must hear, and two that it must not.
fn plain_turn(route: Route) -> Script {
    let thread = json!({
        "id": "h1", "preview": "", "status": {"type": "idle"}, "createdAt": START, "updatedAt": START,
    });
    let settings =
        json!({"threadSettings": {"model": "small", "modelProvider": "local", "cwd": "/"}});
    let summary = json!({"itemId": "i1", "summaryIndex": 0, "delta": "Look it up."});
    let thought = json!({"itemId": "i1", "contentIndex": 0, "delta": "The board says 4."});
    let messages = [
        Passes(json!({"method": "thread/started", "params": {"thread": thread}})),
        Passes(notification("thread/settings/updated", &settings)),
        Passes(turn("inProgress")),
        Ignored(notification("thread/tokenUsage/updated", &json!({}))),
        Passes(item("reasoning", "inProgress", 1)),
        Passes(notification("item/reasoning/summaryPartAdded", &summary)),
        Passes(notification("item/reasoning/summaryTextDelta", &summary)),
        Passes(notification("item/reasoning/textDelta", &thought)),
        Passes(item("reasoning", "completed", 2)),
        Ignored(session_event(1, "runtime.status", &json!({}))),
        Passes(media_chunk()),
        Passes(item("agentMessage", "inProgress", 3)),
        Passes(delta()),
        Passes(delta()),
        Passes(item("agentMessage", "completed", 4)),
        Passes(turn("completed")),
    ];
    Script::delivering("a plain turn", route, &messages)
}

/// The gate is shut unless an option opens it, and what is in order goes on after a refusal.
fn order_gate(route: Route) -> Vec<Script> {
    let stray = item("mcpToolCall", "completed", 1);
    let script = |about, middle| {
        let messages = [
            Passes(turn("inProgress")),
            middle,
            Passes(turn("completed")),
        ];
        Script::delivering(about, route, &messages)
    };
    let mut scripts = vec![script("an end with no start", Refused(stray.clone()))];
    for (mode, about, middle) in [
        (
            "fail-closed",
            "the mode `fail-closed`",
            Refused(stray.clone()),
        ),
        ("off", "the mode `off`", Passes(stray.clone())),
        (
            "collect-diagnostics",
            "the mode `collect-diagnostics`",
            Passes(stray),
        ),
    ] {
        scripts.push(script(about, middle).with_options(json!({"sequenceVerifierMode": mode})));
    }
    scripts
}

/// What a middleware drops or adds, listeners and callers both get in order.
fn middlewares(route: Route) -> Vec<Script> {
    let script = |option: &str, gives: Json| {
        let copies = gives.as_u64().unwrap_or_default() as usize;
        let messages = [
            Passes(turn("inProgress")),
            Becomes(copies, delta()),
            Passes(turn("completed")),
        ];
        let about = format!("one of `{option}` that gives {gives}");
        Script::delivering(&about, route, &messages).with_options(json!({option: gives}))
    };
    vec![
        script("adapters", json!(false)),
        script("adapters", json!(1)),
        script("middlewares", Json::Null),
        script("middlewares", json!(3)),
    ]
}

fn unsubscribing(dialect: Dialect, link: Link) -> Script {
    let messages = match dialect {
        Dialect::V1 => vec![Passes(session_event(1, "turn.started", &json!({})))],
        Dialect::V2 => vec![Passes(turn("inProgress")), Passes(media_chunk())],
    };
    let mut script = Script::delivering("events after `unsubscribe`", Route::Push(link), &messages);
    for step in &mut script.steps {
        step.heard.clear();
    }
    let unsubscribe = Step::call("unsubscribe", Vec::new(), Ends::Returning);
    script.steps.insert(0, unsubscribe);
    script
}

/// Each type of item has scripts of its own, so that a fault with one hides none with another.
/// The factories share their gate, so one route will do.
fn items() -> Vec<Script> {
    let mut scripts = Vec::new();
    let mut add = |about: String, messages: &[_]| {
        let messages = [&[Passes(turn("inProgress"))], messages].concat();
        let route = Route::Pull(Link::Gateway);
        scripts.push(Script::delivering(&about, route, &messages));
    };
    let end = || Passes(turn("completed"));
    for kind in [&WORK[..], &PLAIN_WORK, &TEXTS, &OTHER_ITEMS].concat() {
        let start = item(kind, "inProgress", 1);
        let statuses: &[_] = match kind {
            "commandExecution" | "fileChange" => &["completed", "failed", "declined"],
            "mcpToolCall" | "dynamicToolCall" | "collabAgentToolCall" => &["completed", "failed"],
            _ => &["completed"],
        };
        for status in statuses {
            let whole = [Passes(start.clone()), Passes(item(kind, status, 2)), end()];
            add(format!("a {status} `{kind}` item"), &whole);
        }
        if !OTHER_ITEMS.contains(&kind) {
            let about = format!("a `{kind}` item after its turn");
            add(about, &[end(), Refused(start.clone()), Passes(delta())]);
        }
        if WORK.contains(&kind) || PLAIN_WORK.contains(&kind) {
            let stray = item(kind, statuses[statuses.len() - 1], 2);
            let about = format!("a `{kind}` item that never started");
            add(about, &[Refused(stray), end()]);
            let again = Refused(item(kind, "inProgress", 2));
            let about = format!("a `{kind}` item that starts twice");
            add(about, &[Passes(start), again, Passes(delta())]);
        }
    }
    let open = Passes(item("mcpToolCall", "inProgress", 1));
    let messages = [open, Refused(turn("completed")), Passes(delta())];
    add("a turn that leaves a call open".into(), &messages);
    let answer = item("agentMessage", "completed", 1);
    let messages = [Passes(answer.clone()), Refused(answer), end()];
    add("a notification that comes twice".into(), &messages);
    scripts
}

fn endings() -> Vec<Script> {
    let script = |status| {
        let late = item("agentMessage", "inProgress", 1);
        let mut next_turn = turn("inProgress");
        next_turn["params"]["turn"]["id"] = "t2".into();
        let messages = [
            Passes(turn("inProgress")),
            Passes(turn(status)),
            Refused(late),
            Passes(next_turn),
        ];
        let about = format!("a turn that ends as `{status}`");
        Script::delivering(&about, Route::Pull(Link::Gateway), &messages)
    };
    ["completed", "failed", "interrupted"].map(script).into()
}

/// A server may give either time of a turn without the other.
fn ending_without(time: &str) -> Script {
    let mut ending = turn("completed");
    if let Some(turn) = ending["params"]["turn"].as_object_mut() {
        turn.remove(time);
    }
    let messages = [Passes(turn("inProgress")), Passes(ending)];
    let about = format!("a turn that ends with no `{time}`");
    Script::delivering(&about, Route::Pull(Link::Gateway), &messages)
}

fn notification(method: &str, params: &Json) -> Json {
    let params = merged(json!({"threadId": "h1", "turnId": "t1"}), params);
    json!({"method": method, "params": params})
}

fn turn(status: &str) -> Json {
    let mut turn = json!({"id": "t1", "status": status, "items": [], "startedAt": START});
    let mut method = "turn/started";
    if status != "inProgress" {
        turn["completedAt"] = (START + 9).into();
        method = "turn/completed";
    }
    json!({"method": method, "params": {"threadId": "h1", "turn": turn}})
}

/// The start or end of the one item of its type, some seconds into the turn.
fn item(kind: &str, status: &str, seconds: u64) -> Json {
    let mut item = json!({"id": format!("{kind}-1"), "type": kind});
    if WORK.contains(&kind) || kind == "collabAgentToolCall" {
        item["status"] = status.into();
    }
    let (method, time) = match status {
        "inProgress" => ("item/started", "startedAtMs"),
        _ => ("item/completed", "completedAtMs"),
    };
    notification(
        method,
        &json!({"item": item, time: (START + seconds) * 1000}),
    )
}

fn delta() -> Json {
    let params = json!({"itemId": "agentMessage-1", "delta": "4"});
    notification("item/agentMessage/delta", &params)
}

/// The only kind of session event that a v2 client hands on.
fn media_chunk() -> Json {
    let payload = json!({"streamId": "m1", "done": false, "chunk": {}});
    session_event(2, "media.read.chunk", &payload)
}

fn session_event(number: usize, kind: &str, payload: &Json) -> Json {
    let event = fact(number, kind, payload);
    json!({"method": "agentSession/event", "params": {"event": event}})
}
