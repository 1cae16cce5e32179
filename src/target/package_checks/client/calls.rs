//! The scripts in which a client speaks to its server.

use serde_json::{Value, json};

use super::script::{ClientStep, ExpectedEnd, Script};
use crate::{
    contract::{Dialect, EXPORT_METHOD},
    target::wire::packages::Link,
};

/// The members that a gateway need not have, and for which a client must then throw.
const OPTIONAL: [&str; 5] = [
    "exportEvidence",
    "nextEvent",
    "readToolInventory",
    "respondServerRequest",
    "rejectServerRequest",
];

/// A member of the client that makes a request.
struct ClientMethod {
    name: &'static str,
    method: &'static str,
    params: Value,
}

pub(super) fn scripts(dialect: Dialect) -> Vec<Script> {
    let mut scripts = Vec::new();
    for link in [Link::Connection, Link::Gateway] {
        for call in calls(dialect) {
            scripts.push(request(&call, dialect, link));
        }
        if dialect == Dialect::V2 {
            let decision = json!({"decision": "accept"});
            let error = json!({"code": -32000, "message": "nobody is there to ask"});
            scripts.push(approval("respondServerRequest", "result", &decision, link));
            scripts.push(approval("rejectServerRequest", "error", &error, link));
        }
    }
    let optional = match dialect {
        Dialect::V1 => &OPTIONAL[..2],
        Dialect::V2 => &OPTIONAL,
    };
    for name in optional {
        let step = ClientStep::call(name, vec![json!({})], ExpectedEnd::Refusing);
        let about = format!("a call of `{name}`");
        scripts.push(Script::new(about, Link::BareGateway, vec![step]));
    }
    scripts
}

#[rustfmt::skip]
fn calls(dialect: Dialect) -> Vec<ClientMethod> {
    let call = |name, method, params| ClientMethod { name, method, params };
    let answer = json!({"sessionId": "s1", "requestId": "r1", "actionType": "tool_confirmation", "confirmed": true});
    let input = json!([{"type": "text", "text": "Which platform?"}]);
    let mut calls = vec![
        call("respondAction", "agentSession/action/respond", answer),
        call("exportEvidence", EXPORT_METHOD, json!({"sessionId": "s1", "includeEvents": true})),
    ];
    calls.extend(match dialect {
        Dialect::V1 => vec![
            call("startTurn", dialect.turn_method(), json!({"sessionId": "s1", "input": {"text": "Which platform?"}})),
            call("cancelTurn", "agentSession/turn/cancel", json!({"sessionId": "s1", "turnId": "t1"})),
            call("readThread", dialect.read_method(), json!({"sessionId": "s1"})),
        ],
        Dialect::V2 => vec![
            call("startTurn", dialect.turn_method(), json!({"threadId": "h1", "input": input})),
            call("steerTurn", "turn/steer", json!({"threadId": "h1", "expectedTurnId": "t1", "input": input})),
            call("cancelTurn", "turn/interrupt", json!({"threadId": "h1", "turnId": "t1"})),
            call("readThread", dialect.read_method(), json!({"threadId": "h1", "includeTurns": true})),
            call("updateThreadSettings", "thread/settings/update", json!({"threadId": "h1", "model": "small"})),
            call("setThreadMemoryMode", "thread/memoryMode/set", json!({"threadId": "h1", "mode": "disabled"})),
            call("readToolInventory", "agentSession/toolInventory/read", json!({"caller": "assistant"})),
        ],
    });
    calls
}

/// The call is made twice: the server answers the first, and refuses the second, which has options.
fn request(call: &ClientMethod, dialect: Dialect, link: Link) -> Script {
    let member = match (call.name, dialect) {
        ("readThread", Dialect::V1) => "readSession",
        (name, _) => name,
    };
    let step = |args: Vec<Value>, answer, ends| {
        let sent = match link {
            Link::Connection => json!({"method": call.method, "params": call.params}),
            _ => json!({"member": member, "args": args}),
        };
        let mut step = ClientStep::call(call.name, args, ends).sending(sent);
        step.action.answer = answer;
        step
    };
    let result = json!({"answers": call.method});
    let answered = step(
        vec![call.params.clone()],
        json!({"result": result}),
        ExpectedEnd::WithResult(result),
    );
    let refused = step(
        vec![call.params.clone(), json!({"timeoutMs": 60_000})],
        json!({"error": {"code": -32602, "message": "no such thread"}}),
        ExpectedEnd::Refusing,
    );
    let about = format!("a call of `{}`", call.name);
    Script::new(about, link, vec![answered, refused])
}

/// The server asks for an approval, and the client answers with `value` under `key`.
fn approval(name: &'static str, key: &str, value: &Value, link: Link) -> Script {
    let id = json!("ask-1");
    let args = vec![id.clone(), value.clone()];
    let mut steps = Vec::new();
    let sent = if link == Link::Connection {
        // A connection takes no answer to a request that it has not read.
        let mut read = ClientStep::call("nextServerMessage", Vec::new(), ExpectedEnd::Returning);
        read.action.arrives.push(json!({
            "id": id,
            "method": "item/commandExecution/requestApproval",
            "params": {"threadId": "h1", "turnId": "t1", "itemId": "i1", "command": "ls"},
        }));
        steps.push(read);
        json!({"id": id, key: value})
    } else {
        json!({"member": name, "args": args})
    };
    steps.push(ClientStep::call(name, args, ExpectedEnd::Returning).sending(sent));
    Script::new("the answer to an approval", link, steps)
}
