//! The script that runs in the page, joined from its modules.

use serde_json::json;

use crate::protocol::play::copilotkit_info;

/// Each comes after those that it imports.
const MODULES: [&str; 6] = [
    include_str!("../script/tree.js"),
    include_str!("../script/settle.js"),
    include_str!("../script/agent.js"),
    include_str!("../script/controls.js"),
    include_str!("../script/look.js"),
    include_str!("../script/main.js"),
];

/// A module would run after the page's own scripts, so they share one function's scope instead.
pub(super) fn source() -> String {
    let mut source = "if (window === top) (() => {\n\"use strict\";\n".to_owned();
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if !line.starts_with("import ") {
            source += line.strip_prefix("export ").unwrap_or(line);
            source.push('\n');
        }
    }
    source + &format!("install({});\n}})();", json!(copilotkit_info()))
}

/// The expression that runs one of the script's actions.
pub(super) fn action(name: &str, inputs: &serde_json::Value) -> String {
    format!("auicDo({}, {inputs})", json!(name))
}
