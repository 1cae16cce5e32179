use std::borrow::Cow;

use super::{
    Events, OrderedMap, OrderedSet, Progress, Tally, cut_preview, event_ids, mcp,
    read_model::is_about_a_tool, strings, text, update,
};
use crate::{
    contract::{Event, Key, RefKind, state},
    json::{Json, Value},
};

#[derive(Default)]
pub(super) struct ToolCalls<'a> {
    pub calls: OrderedMap<&'a str, Call<'a>>,
    tally: Tally,
}

#[derive(Default)]
pub(super) struct Call<'a> {
    pub id: &'a str,
    pub status: &'a str,
    pub title: &'a str,
    pub events: Events<'a>,
    pub detail: Option<Cow<'a, str>>,
    pub artifact_refs: OrderedSet<Cow<'a, str>>,
    pub evidence_refs: OrderedSet<Cow<'a, str>>,
    name: Option<Cow<'a, str>>,
    family: Option<Cow<'a, str>>,
    input: Option<Cow<'a, str>>,
    output: Option<Cow<'a, str>>,
    error: Option<Cow<'a, str>>,
    operation: Option<Cow<'a, str>>,
    server: Option<Cow<'a, str>>,
    skill: Option<Cow<'a, str>>,
    progress: Option<f64>,
    total: Option<f64>,
    phase: Option<&'a str>,
    completed_at: Option<&'a str>,
}

impl<'a> ToolCalls<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>) -> bool {
        let Some(id) = event
            .get(Key::ToolCallId)
            .filter(|_| is_about_a_tool(event))
        else {
            return false;
        };
        let call = self.calls.entry(id).or_insert_with(|| Call {
            id,
            ..Call::default()
        });
        let before = call.progress();
        call.apply(event);
        self.tally.shift(before, call.progress());
        true
    }

    pub(super) fn is_mcp(&self, event: &Event) -> bool {
        event
            .get(Key::ToolCallId)
            .and_then(|id| self.calls.get(id))
            .is_some_and(|call| mcp::Tool::of(call).is_some())
    }

    pub(super) fn value(&'a self) -> Value<'a> {
        let ids = |group| {
            self.tally.ids(
                group,
                self.calls.values().map(|call| (call.id, call.progress())),
            )
        };
        state::TOOL_CALLS.value(move |field| match field {
            "calls" => Some(Value::list(self.calls.len(), |index| {
                self.calls[index].value()
            })),
            "activeCallIds" => ids(Progress::Active),
            "failedCallIds" => ids(Progress::Failed),
            "completedCallIds" => ids(Progress::Completed),
            "byFamily" => {
                let mut counts = OrderedMap::<_, usize>::default();
                self.calls
                    .values()
                    .for_each(|call| *counts.entry(call.family()).or_default() += 1);
                Some(Value::from_entries(
                    counts
                        .into_iter()
                        .map(|(family, count)| (family.into(), count.into()))
                        .collect(),
                ))
            }
            _ => None,
        })
    }
}

impl<'a> Call<'a> {
    fn apply(&mut self, event: &'a Event<'a>) {
        let facts = LooseFacts::of(event);
        let preview = |text: Option<Cow<'a, str>>| text.map(|text| cut_preview(text, 240, 240));
        let detail = event.get(Key::Detail).map(Cow::from);
        let output = facts.text(&["output", "result", "summary", "message", "outputPreview"]);
        let output = preview(output.or(detail.clone().map(trimmed)));
        let error = preview(facts.text(&["error", "errorPreview", "failureCategory"]));

        (self.status, self.title) = (event.status, event.title);
        self.events.push(event);
        update(
            &mut self.detail,
            detail.or(output.clone()).or(error.clone()),
        );
        update(&mut self.output, output);
        update(&mut self.error, error);
        update(
            &mut self.input,
            preview(facts.text(&["input", "arguments", "args", "inputSummary"])),
        );
        update(
            &mut self.name,
            facts.text(&["toolName", "name", "tool", "functionName"]),
        );
        update(&mut self.family, facts.text(&["toolFamily"]));
        update(&mut self.operation, facts.text(&["operationKind"]));
        update(&mut self.server, facts.text(&["mcpServer", "serverId"]));
        update(&mut self.skill, facts.text(&["skillSlug"]));
        update(
            &mut self.progress,
            facts.values("progress").find_map(Json::as_number),
        );
        update(
            &mut self.total,
            facts.values("total").find_map(Json::as_number),
        );
        update(&mut self.phase, event.field(Key::Phase));
        update(&mut self.completed_at, event.field(Key::CompletedAt));
        self.artifact_refs.extend(
            event
                .refs_of(RefKind::Artifact)
                .map(Cow::from)
                .chain(facts.texts("artifactRefs")),
        );
        self.evidence_refs.extend(
            event
                .refs_of(RefKind::Evidence)
                .map(Cow::from)
                .chain(facts.texts("evidenceRefs")),
        );
    }

    pub(super) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.title)
    }

    pub(super) fn progress(&self) -> Option<Progress> {
        match self.status {
            "running" | "pending" => Some(Progress::Active),
            "completed" => Some(Progress::Completed),
            "failed" | "blocked" => Some(Progress::Failed),
            _ => None,
        }
    }

    fn family(&self) -> &str {
        const BY_WORD: [(&str, &[&str]); 6] = [
            ("webSearch", &["websearch", "web_search"]),
            ("webFetch", &["webfetch", "web_fetch"]),
            ("command", &["bash", "shell", "exec"]),
            ("browser", &["browser", "navigate", "click"]),
            ("file", &["read", "write", "edit", "file"]),
            ("skill", &["skill"]),
        ];
        let name = self.name().to_lowercase();
        match (self.operation.as_deref(), &self.family) {
            (Some("web_search"), _) => "webSearch",
            (Some("web_fetch"), _) => "webFetch",
            (_, Some(family)) => family,
            _ if name.starts_with("mcp__") => "mcp",
            _ => BY_WORD
                .iter()
                .find(|(_, words)| words.iter().any(|word| name.contains(word)))
                .map_or("tool", |it| it.0),
        }
    }

    fn value(&'a self) -> Value<'a> {
        state::CALL.value(move |field| match field {
            "id" | "toolCallId" => text(self.id),
            "toolName" | "displayName" => text(self.name()),
            "family" => text(self.family()),
            "status" => text(self.status),
            "phase" => text(self.phase),
            "title" => text(self.title),
            "detail" => text(self.detail.as_deref()),
            "inputPreview" => text(self.input.as_deref()),
            "outputPreview" => text(self.output.as_deref()),
            "errorPreview" => text(self.error.as_deref()),
            "operationKind" => text(
                self.operation
                    .as_deref()
                    .or_else(|| Some(mcp::Tool::of(self)?.operation())),
            ),
            "mcpServerId" => text(self.server.as_deref()),
            "skillSlug" => text(self.skill.as_deref()),
            "progress" => self.progress.map(Value::Number),
            "total" => self.total.map(Value::Number),
            "startedAt" => text(self.events.first()?.created_at),
            "completedAt" => text(self.completed_at),
            "artifactRefs" => strings(&self.artifact_refs),
            "evidenceRefs" => strings(&self.evidence_refs),
            "eventIds" => event_ids(&self.events),
            "events" => Some(Value::each(&self.events, |event| call_event(event))),
            "mcp" => mcp::Tool::of(self).map(mcp::Tool::value),
            _ => None,
        })
    }
}

fn call_event<'a>(event: &'a Event<'a>) -> Value<'a> {
    state::CALL_EVENT.value(move |field| match field {
        "id" | "eventId" => text(event.id),
        "eventClass" => text(Some(event.class).filter(|class| !class.is_empty())),
        "status" => text(event.status),
        "phase" => text(event.field(Key::Phase)),
        "title" => text(event.title),
        "detail" => text(event.field(Key::Detail)),
        "createdAt" => text(event.created_at),
        "completedAt" => text(event.field(Key::CompletedAt)),
        _ => None,
    })
}

/// A payload as tools write it: in camel or snake case, and also under `metadata` or `rawPayload`.
struct LooseFacts<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> LooseFacts<'a> {
    fn of(event: &Event<'a>) -> Self {
        let own = event
            .payload_members()
            .iter()
            .map(|(key, value)| (Cow::from(*key), *value));
        let nested = ["metadata", "rawPayload", "raw_payload"]
            .into_iter()
            .filter_map(|key| event.payload(key));
        let camel = |(key, value): (Cow<'a, str>, _)| {
            (
                if key.contains('_') {
                    camel_case(&key).into()
                } else {
                    key
                },
                value,
            )
        };
        Self(
            own.chain(nested.flat_map(Json::members))
                .map(camel)
                .collect(),
        )
    }

    fn values(&self, key: &str) -> impl Iterator<Item = Json<'a>> {
        self.0
            .iter()
            .filter(move |(name, _)| name == key)
            .map(|(_, value)| *value)
    }

    fn text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter()
            .find_map(|key| self.values(key).find_map(filled))
    }

    fn texts(&self, key: &str) -> impl Iterator<Item = Cow<'a, str>> {
        self.values(key).flat_map(Json::items).filter_map(filled)
    }
}

fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().chars();
    first
        .chain(words.flat_map(|word| {
            word.char_indices()
                .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
        }))
        .collect()
}

fn filled(json: Json<'_>) -> Option<Cow<'_, str>> {
    json.as_str().map(trimmed).filter(|text| !text.is_empty())
}

fn trimmed(text: Cow<str>) -> Cow<str> {
    match text {
        Cow::Borrowed(text) => text.trim().into(),
        Cow::Owned(text) => text.trim().to_owned().into(),
    }
}
