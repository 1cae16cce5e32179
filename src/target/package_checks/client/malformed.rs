//! The scripts in which a v2 server leaves out what a notification must have.
//!
//! An item of an unknown type is not here: a newer server may send one, and a client may hand it on.

use serde_json::Value;

use super::{
    notifications::{WORK, delta, item, thread, turn},
    script::{Route, Script, ServerMessage},
};
use crate::target::wire::packages::Link;

pub(super) fn scripts() -> Vec<Script> {
    let answer = |status| item("agentMessage", status, 1);
    #[rustfmt::skip]
    let needs: [(Value, &[&str]); 6] = [
        (thread(), &["thread", "thread.id", "thread.createdAt", "thread.updatedAt"]),
        (turn("inProgress"), &["threadId", "turn", "turn.id", "turn.status"]),
        (turn("completed"), &["turn.id", "turn.status"]),
        (answer("inProgress"), &["threadId", "turnId", "item", "item.id", "item.type", "startedAtMs"]),
        (answer("completed"), &["item.id", "completedAtMs"]),
        (delta(), &["itemId", "delta"]),
    ];
    let mut scripts = Vec::new();
    for (message, paths) in needs {
        for path in paths {
            let about = format!("{} with no `{path}`", message["method"]).replace('"', "`");
            scripts.extend(lacking(&about, &message, path));
        }
    }
    for kind in WORK.into_iter().chain(["collabAgentToolCall"]) {
        let about = format!("a `{kind}` item with no `status`");
        scripts.extend(lacking(&about, &item(kind, "inProgress", 1), "item.status"));
    }
    scripts
}

/// Sends the message with `null` at this path of its params: to each factory, and by each way in.
fn lacking(about: &str, message: &Value, path: &str) -> [Script; 2] {
    let mut message = message.clone();
    let mut place = &mut message["params"];
    for key in path.split('.') {
        place = &mut place[key];
    }
    *place = Value::Null;
    let messages = [ServerMessage::Malformed(message)];
    [Route::Pull(Link::Connection), Route::Push(Link::Gateway)]
        .map(|route| Script::delivering(about, route, &messages))
}
