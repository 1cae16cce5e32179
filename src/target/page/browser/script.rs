//! The scripts that run in the page.

use serde_json::{Value, json};

use super::cdp::{Command, TargetFilter};
use crate::{protocol::chat::copilotkit_info, target::page::guard::Guard, text::join_modules};

/// The function by which a script tells auic something.
const BINDING: &str = "auicTell";
/// The function by which auic answers the oldest question about a socket's message.
pub(super) const LET_SEND: &str = "auicLetSend";

/// Each comes after those that it imports.
const MODULES: [(&str, &str); 10] = [
    ("tree.js", include_str!("../script/tree.js")),
    ("settle.js", include_str!("../script/settle.js")),
    ("requests.js", include_str!("../script/requests.js")),
    ("controls.js", include_str!("../script/controls.js")),
    ("snapshot.js", include_str!("../script/snapshot.js")),
    ("layout.js", include_str!("../script/layout.js")),
    ("access.js", include_str!("../script/access.js")),
    ("files.js", include_str!("../script/files.js")),
    ("tools.js", include_str!("../script/tools.js")),
    ("main.js", include_str!("../script/main.js")),
];

/// Where scripts run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// A tab, or a frame from another site.
    Window,
    Worker,
}

/// The script for the page itself, and not its frames.
pub(super) fn of_the_page() -> String {
    let start = format!("install(tell, {})", json!(copilotkit_info()));
    joined("window === top", &MODULES, &start)
}

/// The script that fills the page's storage. `origins` are those of a storage-state file.
pub(super) fn of_login(origins: &[Value]) -> String {
    let modules = [("login.js", include_str!("../script/login.js"))];
    let start = format!("restoreStorage({})", json!(origins));
    joined("window === top", &modules, &start)
}

/// The commands that guard the sockets of a tab, frame or worker, and of all that it starts, and then let it run.
pub(super) fn guard(scope: Scope, guard: &Guard) -> Vec<Command> {
    let modules = [("socket.js", include_str!("../script/socket.js"))];
    let source = joined(
        &format!("!globalThis.{LET_SEND}"),
        &modules,
        "guardSockets(tell)",
    );
    let mut commands = vec![
        Command::EnableRuntime {},
        Command::AddBinding { name: BINDING },
        wait_for_guard(&["iframe", "worker"]),
    ];
    commands.extend((scope == Scope::Window).then_some(Command::EnablePage {}));
    commands.push(run_in(scope, source));
    commands.extend(guard.is_on().then(|| keep_prompts(scope, guard)));
    commands.push(Command::Resume {});
    commands
}

/// The command that tells a scope which prompts no WebSocket may have in its address.
pub(super) fn keep_prompts(scope: Scope, guard: &Guard) -> Command {
    let prompts = json!(guard.kept_from_socket_addresses());
    run_in(scope, format!("globalThis.auicPrompts = {prompts}"))
}

/// In a window, the script runs in each of its frames, now and after each load.
fn run_in(scope: Scope, source: String) -> Command {
    match scope {
        Scope::Worker => Command::Evaluate {
            expression: source,
            await_promise: false,
        },
        Scope::Window => Command::AddScript {
            source,
            run_immediately: true,
        },
    }
}

/// Makes each new target of these kinds wait until it has been [guarded](guard).
pub(super) fn wait_for_guard(kinds: &[&'static str]) -> Command {
    Command::AutoAttach {
        auto_attach: true,
        wait_for_debugger_on_start: true,
        flatten: true,
        filter: kinds.iter().copied().map(TargetFilter::Type).collect(),
    }
}

/// The expression that runs one of the page's actions.
pub(super) fn action(name: &str, inputs: &Value) -> String {
    format!("auicDo({}, {inputs})", json!(name))
}

/// Joins modules into one plain script, since a real module would run after the page's own scripts.
fn joined(condition: &str, modules: &[(&str, &str)], start: &str) -> String {
    let mut source = format!("if ({condition}) (() => {{\n\"use strict\";\n");
    source += &join_modules(modules);
    source += &format!("const tell = (message) => {BINDING}(JSON.stringify(message));\n");
    source + start + ";\n})();"
}
