//! `mcp`: a view of the tool calls named `mcp__SERVER__TOOL`.

use super::{
    OrderedMap, Progress, event_ids, strings, text,
    tool_calls::{Call, ToolCalls},
};
use crate::{contract::state, json::Value};

#[derive(Clone, Copy)]
pub(super) struct Tool<'a> {
    call: &'a Call<'a>,
    server: &'a str,
    name: &'a str,
}

pub(super) fn summary<'a>(calls: &'a ToolCalls<'a>) -> Value<'a> {
    let tools = || calls.calls.values().filter_map(Tool::of);
    let ids = move |group| {
        Some(
            tools()
                .filter(|tool| tool.is(group))
                .map(|tool| tool.call.id)
                .collect(),
        )
    };
    state::MCP.value(move |field| match field {
        "hasMcp" => Some(tools().next().is_some().into()),
        "servers" => {
            let mut servers = OrderedMap::<_, Vec<_>>::default();
            tools().for_each(|tool| servers.entry(tool.server).or_default().push(tool));
            Some(
                servers
                    .into_iter()
                    .map(|(id, tools)| server(id, tools))
                    .collect(),
            )
        }
        "tools" => Some(tools().map(Tool::value).collect()),
        "activeToolIds" => ids(Progress::Active),
        "failedToolIds" => ids(Progress::Failed),
        "completedToolIds" => ids(Progress::Completed),
        _ => None,
    })
}

fn server<'a>(id: &'a str, tools: Vec<Tool<'a>>) -> Value<'a> {
    state::MCP_SERVER.value(move |field| {
        let those = |group| tools.iter().filter(move |tool| tool.is(group));
        match field {
            "id" | "label" => text(id),
            "status" => text(
                those(Progress::Failed)
                    .chain(those(Progress::Active))
                    .chain(&tools)
                    .next()?
                    .call
                    .status,
            ),
            "toolCount" => Some(tools.len().into()),
            "activeToolCount" => Some(those(Progress::Active).count().into()),
            "failedToolCount" => Some(those(Progress::Failed).count().into()),
            "eventIds" => Some(
                tools
                    .iter()
                    .flat_map(|tool| &tool.call.events)
                    .map(|event| event.id)
                    .collect(),
            ),
            _ => None,
        }
    })
}

impl<'a> Tool<'a> {
    pub(super) fn of(call: &'a Call<'a>) -> Option<Self> {
        let (server, name) = call.name().strip_prefix("mcp__")?.split_once("__")?;
        (!server.is_empty() && !name.is_empty()).then_some(Self { call, server, name })
    }

    fn is(self, group: Progress) -> bool {
        self.call.progress() == Some(group)
    }

    pub(super) fn operation(self) -> &'static str {
        const BY_PART: [(&str, &str); 3] = [
            ("auth", "mcp_auth"),
            ("prompt", "prompt"),
            ("resource", "resource"),
        ];
        const BY_WORD: [(&str, &[&str]); 5] = [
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
                    "create", "update", "delete", "write", "send", "post", "mutate", "execute",
                    "run",
                ],
            ),
            ("search", &["search", "find", "lookup", "query"]),
            ("list", &["list"]),
            ("read", &["get", "read", "fetch", "open"]),
        ];
        let name = self.name.to_lowercase();
        let by_part = BY_PART
            .iter()
            .find(|(_, part)| name.contains(part))
            .map(|it| it.0);
        let by_word = || {
            BY_WORD
                .iter()
                .find(|(_, words)| name.split('_').any(|word| words.contains(&word)))
                .map(|it| it.0)
        };
        by_part.or_else(by_word).unwrap_or("tool")
    }

    pub(super) fn value(self) -> Value<'a> {
        let call = self.call;
        state::MCP_TOOL.value(move |field| match field {
            "id" => text(call.id),
            "serverId" => text(self.server),
            "fullName" => text(call.name()),
            "toolName" => text(self.name),
            "operationKind" => text(self.operation()),
            "status" => text(call.status),
            "title" => text(call.title),
            "detail" => text(call.detail.as_deref()),
            "eventIds" => event_ids(&call.events),
            "artifactRefs" => strings(&call.artifact_refs),
            "evidenceRefs" => strings(&call.evidence_refs),
            _ => None,
        })
    }
}
