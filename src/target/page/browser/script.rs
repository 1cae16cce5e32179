//! The scripts that run in the page, joined from their modules.

use serde_json::json;

use crate::{protocol::play::copilotkit_info, text::join_modules};

/// The function by which a script tells auic something.
pub(super) const BINDING: &str = "auicTell";
/// The function by which auic answers the oldest question about a socket's message.
pub(super) const LET_SEND: &str = "auicLetSend";

/// Each comes after those that it imports.
const MODULES: [&str; 6] = [
    include_str!("../script/tree.js"),
    include_str!("../script/settle.js"),
    include_str!("../script/agent.js"),
    include_str!("../script/controls.js"),
    include_str!("../script/look.js"),
    include_str!("../script/main.js"),
];

/// For the page itself, and not its frames.
pub(super) fn of_the_page() -> String {
    let start = format!("install(tell, {})", json!(copilotkit_info()));
    joined("window === top", &MODULES, &start)
}

/// For the page, and each of its frames and workers.
pub(super) fn of_every_scope() -> String {
    let modules = [include_str!("../script/socket.js")];
    joined(
        &format!("!globalThis.{LET_SEND}"),
        &modules,
        "guardSockets(tell)",
    )
}

/// A module would run after the page's own scripts, so they share one function's scope instead.
fn joined(condition: &str, modules: &[&str], start: &str) -> String {
    let mut source = format!("if ({condition}) (() => {{\n\"use strict\";\n");
    source += &join_modules(modules);
    source += &format!("const tell = (message) => {BINDING}(JSON.stringify(message));\n");
    source + start + ";\n})();"
}

/// The expression that runs one of the page's actions.
pub(super) fn action(name: &str, inputs: &serde_json::Value) -> String {
    format!("auicDo({}, {inputs})", json!(name))
}
