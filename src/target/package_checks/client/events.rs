//! The scripts in which a server speaks to its client.

use serde_json::{Value, json};

use super::{
    notifications::{WORK, delta, item, media_chunk, notification, session_event, thread, turn},
    script::{
        ClientStep, ExpectedEnd, Route, Script,
        ServerMessage::{Becomes, Ignored, Passes, Refused},
    },
};
use crate::{contract::Dialect, finding::Rule, target::wire::packages::Link};

/// The types of item that must start before they end, but have no status.
const PLAIN_WORK: [&str; 2] = ["webSearch", "sleep"];
/// The types of item whose only rule is that they may not come after their turn.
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
                scripts.push(own_verifier(route));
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
    let settings =
        json!({"threadSettings": {"model": "small", "modelProvider": "local", "cwd": "/"}});
    let summary = json!({"itemId": "i1", "summaryIndex": 0, "delta": "Look it up."});
    let thought = json!({"itemId": "i1", "contentIndex": 0, "delta": "The board says 4."});
    let messages = [
        Passes(thread()),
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
    let refused = Refused(Rule::ToolResultWithoutStart, stray.clone());
    let mut scripts = vec![script("an end with no start", refused.clone())];
    for (mode, about, middle) in [
        ("fail-closed", "the mode `fail-closed`", refused),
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

/// A verifier that is given as an option takes the place of the contracts' own.
fn own_verifier(route: Route) -> Script {
    let rule = Rule::TurnTerminalRepeated;
    let messages = [
        Passes(turn("inProgress")),
        Passes(item("mcpToolCall", "completed", 1)),
        Refused(rule, turn("completed")),
        Passes(delta()),
    ];
    let options = json!({"sequenceVerifier": {"turn.completed": rule.name()}});
    Script::delivering("the option `sequenceVerifier`", route, &messages).with_options(options)
}

/// What a middleware drops or adds, listeners and callers both get in order.
fn middlewares(route: Route) -> Vec<Script> {
    let script = |option: &str, gives: Value| {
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
        script("middlewares", Value::Null),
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
    let unsubscribe = ClientStep::call("unsubscribe", Vec::new(), ExpectedEnd::Returning);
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
            let late = Refused(Rule::ExecutionAfterTurnTerminal, start.clone());
            add(about, &[end(), late, Passes(delta())]);
        }
        if WORK.contains(&kind) || PLAIN_WORK.contains(&kind) {
            let (if_never_started, if_started_twice) = order_rules_of(kind);
            let stray = item(kind, statuses[statuses.len() - 1], 2);
            let about = format!("a `{kind}` item that never started");
            add(about, &[Refused(if_never_started, stray), end()]);
            let again = Refused(if_started_twice, item(kind, "inProgress", 2));
            let about = format!("a `{kind}` item that starts twice");
            add(about, &[Passes(start), again, Passes(delta())]);
        }
    }
    let open = Passes(item("mcpToolCall", "inProgress", 1));
    let messages = [
        open,
        Refused(Rule::ToolUnclosedAtTurnEnd, turn("completed")),
        Passes(delta()),
    ];
    add("a turn that leaves a call open".into(), &messages);
    let answer = item("agentMessage", "completed", 1);
    let messages = [
        Passes(answer.clone()),
        Refused(Rule::DuplicateEventId, answer),
        end(),
    ];
    add("a notification that comes twice".into(), &messages);
    scripts
}

/// The rules that a piece of work breaks if it ends, as badly as it can, with no start, and if it starts twice.
fn order_rules_of(kind: &str) -> (Rule, Rule) {
    match kind {
        "commandExecution" => (
            Rule::CommandExitedWithoutStart,
            Rule::CommandStartedAlreadyActive,
        ),
        "fileChange" => (
            Rule::PatchTerminalWithoutStart,
            Rule::PatchStartedAlreadyActive,
        ),
        "mcpToolCall" | "dynamicToolCall" => {
            (Rule::ToolFailedWithoutStart, Rule::ToolStartedAlreadyActive)
        }
        _ => (Rule::ToolResultWithoutStart, Rule::ToolStartedAlreadyActive),
    }
}

fn endings() -> Vec<Script> {
    let script = |status| {
        let late = item("agentMessage", "inProgress", 1);
        let mut next_turn = turn("inProgress");
        next_turn["params"]["turn"]["id"] = "t2".into();
        let messages = [
            Passes(turn("inProgress")),
            Passes(turn(status)),
            Refused(Rule::ExecutionAfterTurnTerminal, late),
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
