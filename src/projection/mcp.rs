//! `mcp`: a view of the tool calls named `mcp__SERVER__TOOL`.

use super::{
    progress::Progress,
    tool_calls::{ToolCall, ToolCalls},
    values::{OrderedMap, event_ids, strings, text},
};
use crate::{contract::state, json::Value};

/// The operation of a tool whose name holds this text anywhere.
const OPERATIONS_BY_PART: [(&str, &str); 3] = [
    ("auth", "mcp_auth"),
    ("prompt", "prompt"),
    ("resource", "resource"),
];
/// The operation of a tool whose name has one of these words.
const OPERATIONS_BY_WORD: [(&str, &[&str]); 5] = [
    (
        "browser",
        &[
            "browser",
            "navigate",
            "click",
            "screenshot",
            "snapshot",
            "page",
        ],
    ),
    (
        "mutation",
        &[
            "create", "update", "delete", "write", "send", "post", "mutate", "execute", "run",
        ],
    ),
    ("search", &["search", "find", "lookup", "query"]),
    ("list", &["list"]),
    ("read", &["get", "read", "fetch", "open"]),
];

/// A call, with the two parts of its name.
#[derive(Clone, Copy)]
pub(crate) struct McpCall<'c> {
    call: &'c ToolCall<'c>,
    server: &'c str,
    tool: &'c str,
}

pub(crate) fn summary<'c>(calls: &'c ToolCalls<'c>) -> Value<'c> {
    let all = || calls.of_mcp();
    let ids = move |list| {
        all()
            .filter(|it| it.is_in(list))
            .map(|it| it.call.id)
            .collect()
    };
    state::MCP.value(move |field| {
        Some(match field {
            "hasMcp" => all().next().is_some().into(),
            "servers" => {
                let mut servers = OrderedMap::<_, Vec<_>>::default();
                for call in all() {
                    servers.entry(call.server).or_default().push(call);
                }
                servers
                    .into_iter()
                    .map(|(id, calls)| server(id, calls))
                    .collect()
            }
            "tools" => all().map(McpCall::value).collect(),
            "activeToolIds" => ids(Progress::Active),
            "failedToolIds" => ids(Progress::Failed),
            "completedToolIds" => ids(Progress::Completed),
            _ => return None,
        })
    })
}

fn server<'c>(id: &'c str, calls: Vec<McpCall<'c>>) -> Value<'c> {
    state::MCP_SERVER.value(move |field| {
        let those = |list| calls.iter().filter(move |call| call.is_in(list));
        match field {
            "id" | "label" => text(id),
            "status" => {
                let telling = those(Progress::Failed)
                    .chain(those(Progress::Active))
                    .chain(&calls)
                    .next()?;
                text(telling.call.newest.status().name())
            }
            "toolCount" => Some(calls.len().into()),
            "activeToolCount" => Some(those(Progress::Active).count().into()),
            "failedToolCount" => Some(those(Progress::Failed).count().into()),
            "eventIds" => {
                let events = calls.iter().flat_map(|it| &it.call.events);
                Some(events.map(|event| event.id.as_str()).collect())
            }
            _ => None,
        }
    })
}

impl<'c> McpCall<'c> {
    pub(crate) fn of(call: &'c ToolCall<'c>) -> Option<Self> {
        let (server, tool) = call.name().strip_prefix("mcp__")?.split_once("__")?;
        if server.is_empty() || tool.is_empty() {
            return None;
        }
        // A name cannot hold every character of a server's id.
        let server = call.given_server().unwrap_or(server);
        Some(Self { call, server, tool })
    }

    pub(crate) fn operation(self) -> &'static str {
        let name = self.tool.to_lowercase();
        for (operation, part) in OPERATIONS_BY_PART {
            if name.contains(part) {
                return operation;
            }
        }
        for (operation, words) in OPERATIONS_BY_WORD {
            if name.split('_').any(|word| words.contains(&word)) {
                return operation;
            }
        }
        "tool"
    }

    pub(crate) fn value(self) -> Value<'c> {
        let call = self.call;
        state::MCP_TOOL.value(move |field| match field {
            "id" => text(call.id),
            "serverId" => text(self.server),
            "fullName" => text(call.name()),
            "toolName" => text(self.tool),
            "operationKind" => text(self.operation()),
            "status" => text(call.newest.status().name()),
            "title" => text(call.newest.title()),
            "detail" => text(call.detail.as_deref()),
            "eventIds" => Some(event_ids(&call.events)),
            "artifactRefs" => Some(strings(&call.artifact_refs)),
            "evidenceRefs" => Some(strings(&call.evidence_refs)),
            _ => None,
        })
    }

    fn is_in(self, list: Progress) -> bool {
        self.call.progress() == Some(list)
    }
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(name: &str, operations: &str) {
        let event =
            format!(r#"tool.started "toolCallId": "c", "payload": {{"toolName": "{name}"}}"#);
        crate::projection::check(&[&event], "mcp.tools", Some("operationKind"), operations);
    }

    #[test]
    fn the_operation_is_guessed_from_whole_words() {
        check("mcp__rail__get_page", r#"["browser"]"#);
        check("mcp__rail__list_resources", r#"["resource"]"#);
        check("mcp__rail__budget", r#"["tool"]"#);
        check("mcp__rail", "[]");
    }
}
