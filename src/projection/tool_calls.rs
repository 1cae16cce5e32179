//! `toolCalls`: one entry for each call.

use foldhash::HashMap;

use super::{
    mcp::McpCall,
    progress::{Progress, ProgressCounts},
    slots::{Slot, Slots},
    tally::Tally,
    values::{OrderedMap, OrderedSet, cut_preview, event_ids, keep_newest, strings, text},
};
use crate::{
    contract::state,
    json::Value,
    model::{Body, CallNumber, Content, Event, LooseFacts, Placement, RefKind, Status},
};

/// How many characters of a call's input, output and error are shown.
const PREVIEW_LENGTH: usize = 240;

/// The family of a tool whose name holds one of these words.
const FAMILIES: [(&str, &[&str]); 6] = [
    (
        "webSearch",
        &["websearch", "web_search", "web-search", "web.search"],
    ),
    (
        "webFetch",
        &["webfetch", "web_fetch", "web-fetch", "web.fetch"],
    ),
    ("command", &["bash", "shell", "exec"]),
    ("browser", &["browser", "navigate", "click"]),
    ("file", &["read", "write", "edit", "file"]),
    ("skill", &["skill"]),
];

/// The calls so far.
#[derive(Default)]
pub(crate) struct ToolCalls<'c> {
    calls: OrderedMap<CallNumber, ToolCall<'c>>,
    /// A call that was taken back keeps its place in `calls`, and counts for nothing here.
    shown: Tally,
    counts: ProgressCounts,
    /// The places in `calls` of those that go to an MCP server, in order.
    of_mcp: Vec<usize>,
}

/// One call. Each optional field has the newest value that an event gave.
pub(crate) struct ToolCall<'c> {
    pub id: &'c str,
    pub newest: &'c Event,
    pub events: Vec<&'c Event>,
    pub detail: Option<String>,
    pub artifact_refs: OrderedSet<String>,
    pub evidence_refs: OrderedSet<String>,
    name: Option<String>,
    input: Option<String>,
    output: Option<String>,
    error: Option<String>,
    phase: Option<&'c str>,
    completed_at: Option<&'c str>,
    /// Few calls have any.
    extras: Option<Box<CallExtras>>,
}

/// For each field that comes from a call's name, the title that stands in for it. `None` is the newest.
#[derive(Clone, Copy, Default)]
struct TakenTitles<'c> {
    tool_name: Option<&'c str>,
    display_name: Option<&'c str>,
    of_family: Option<&'c str>,
}

/// What only a Lime payload can say of a call.
#[derive(Default)]
struct CallExtras {
    family: Option<String>,
    operation: Option<String>,
    server: Option<String>,
    skill: Option<String>,
    progress: Option<f64>,
    total: Option<f64>,
}

impl<'c> ToolCalls<'c> {
    /// Gives the parts of the state that the event fed.
    pub(crate) fn apply(&mut self, event: &'c Event, placement: Placement) -> Slots {
        if let (Body::CallTakenBack(_), Some(number)) = (&event.body, placement.call) {
            return self.take_back(number);
        }
        let (Some(number), Some(id)) = (placement.call, &event.scope.call) else {
            return Slots::new();
        };
        if !event.is_about_a_tool() {
            return Slots::new();
        }
        let before = self.calls.get(&number).and_then(ToolCall::progress);
        let entry = self.calls.entry(number);
        let place = entry.index();
        let call = entry.or_insert_with(|| {
            self.shown.push();
            ToolCall::new(id, event)
        });
        call.apply(event);
        self.counts.shift(before, call.progress());
        match (self.of_mcp.binary_search(&place), McpCall::of(call)) {
            (Err(position), Some(_)) => self.of_mcp.insert(position, place),
            (Ok(position), None) => drop(self.of_mcp.remove(position)),
            _ => {}
        }
        call.slots()
    }

    /// The calls that have not been taken back.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &ToolCall<'c>> {
        (0..self.shown.total()).map(|position| self.at(position))
    }

    /// The calls that go to an MCP server.
    pub(crate) fn of_mcp(&'c self) -> impl Iterator<Item = McpCall<'c>> {
        let calls = self.of_mcp.iter().map(|place| &self.calls[*place]);
        calls.filter_map(McpCall::of)
    }

    fn at(&self, position: usize) -> &ToolCall<'c> {
        &self.calls[self.shown.find(position).entry]
    }

    fn take_back(&mut self, number: CallNumber) -> Slots {
        let Some((entry, _, call)) = self.calls.get_full(&number) else {
            return Slots::new();
        };
        self.shown.resize(entry, 1, 0);
        if let Ok(position) = self.of_mcp.binary_search(&entry) {
            self.of_mcp.remove(position);
        }
        self.counts.shift(call.progress(), None);
        call.slots()
    }

    pub(crate) fn value(&'c self) -> Value<'c> {
        let ids = |list| {
            self.counts
                .ids(list, self.iter().map(|call| (call.id, call.progress())))
        };
        state::TOOL_CALLS.value(move |field| {
            Some(match field {
                "calls" => Value::list(self.shown.total(), |position| {
                    self.at(position).value(TakenTitles::default())
                }),
                "activeCallIds" => ids(Progress::Active),
                "failedCallIds" => ids(Progress::Failed),
                "completedCallIds" => ids(Progress::Completed),
                "byFamily" => count_each(self.iter().map(|call| call.family(call.name()))),
                _ => return None,
            })
        })
    }

    /// As [`Self::value`], but a call that no event names goes by the title that it has in
    /// `found`, the `toolCalls` of a target.
    pub(crate) fn value_to_compare(&'c self, found: Option<Value>) -> Value<'c> {
        let Some(found) = found.filter(|_| self.iter().any(|call| call.name.is_none())) else {
            return self.value();
        };
        let found_calls = found.items("calls");
        let found: HashMap<_, _> = found_calls
            .filter_map(|call| Some((call.string("id")?, call)))
            .collect();
        let names = |call: &'c ToolCall<'c>| (call, call.titles_taken_by(found.get(call.id)));
        let calls: Vec<_> = self.iter().map(names).collect();
        self.value().with_fields(move |value, field| match field {
            "calls" => Some(calls.iter().map(|(call, it)| call.value(*it)).collect()),
            "byFamily" => {
                Some(count_each(calls.iter().map(|(call, names)| {
                    call.family(names.of_family.unwrap_or(call.name()))
                })))
            }
            _ => value.get(field),
        })
    }
}

/// An object with the number of times that each word comes.
fn count_each<'c>(words: impl Iterator<Item = &'c str>) -> Value<'c> {
    let mut counts = OrderedMap::<&str, usize>::default();
    for word in words {
        *counts.entry(word).or_default() += 1;
    }
    let entry = |(word, count): (&'c str, usize)| (word.into(), count.into());
    Value::from_entries(counts.into_iter().map(entry).collect())
}

impl<'c> ToolCall<'c> {
    fn new(id: &'c str, first: &'c Event) -> Self {
        Self {
            id,
            newest: first,
            events: Vec::new(),
            detail: None,
            artifact_refs: OrderedSet::default(),
            evidence_refs: OrderedSet::default(),
            name: None,
            input: None,
            output: None,
            error: None,
            phase: None,
            completed_at: None,
            extras: None,
        }
    }

    fn apply(&mut self, event: &'c Event) {
        self.newest = event;
        self.events.push(event);
        let facts = event.call_facts();
        let shown = |content: &Option<Content>| preview(&content.as_ref()?.shown()?);
        let detail = event.filled_detail();
        let output = shown(&facts.output).or_else(|| preview(detail?));
        let error = shown(&facts.error);
        let name = facts
            .name
            .as_deref()
            .map(str::trim)
            .filter(|name| !name.is_empty());

        keep_newest(
            &mut self.detail,
            detail
                .map(String::from)
                .or(output.clone())
                .or(error.clone()),
        );
        keep_newest(&mut self.output, output);
        keep_newest(&mut self.error, error);
        keep_newest(&mut self.input, shown(&facts.input));
        keep_newest(&mut self.name, name.map(String::from));
        keep_newest(&mut self.phase, event.details.phase.as_deref());
        keep_newest(
            &mut self.completed_at,
            event.details.completed_at.as_deref(),
        );
        self.artifact_refs
            .extend(event.refs_of(RefKind::Artifact).map(String::from));
        self.evidence_refs
            .extend(event.refs_of(RefKind::Evidence).map(String::from));
        if let Some(payload) = &event.details.payload {
            self.apply_payload(&LooseFacts::of(payload));
        }
    }

    fn apply_payload(&mut self, facts: &LooseFacts) {
        let extras = self.extras.get_or_insert_default();
        let described = |key| facts.text(&[key]).or_else(|| facts.process_text(key));
        keep_newest(&mut extras.family, described("toolFamily"));
        keep_newest(&mut extras.operation, described("operationKind"));
        keep_newest(&mut extras.server, facts.text(&["mcpServer", "serverId"]));
        keep_newest(&mut extras.skill, facts.text(&["skillSlug", "slug"]));
        keep_newest(&mut extras.progress, facts.number("progress"));
        keep_newest(&mut extras.total, facts.number("total"));
        self.artifact_refs.extend(facts.texts("artifactRefs"));
        self.artifact_refs
            .extend(facts.text(&["artifactRef", "artifactId"]));
        self.evidence_refs.extend(facts.texts("evidenceRefs"));
        self.evidence_refs
            .extend(facts.text(&["evidenceRef", "evidenceId"]));
    }

    /// The parts of the state that show it.
    fn slots(&self) -> Slots {
        match McpCall::of(self) {
            Some(_) => Slot::ToolCalls | Slot::Mcp,
            None => Slot::ToolCalls.into(),
        }
    }

    /// The newest name given; failing that, the newest title.
    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.newest.title())
    }

    /// The MCP server that a payload named.
    pub(crate) fn given_server(&self) -> Option<&str> {
        self.extras.as_ref()?.server.as_deref()
    }

    pub(crate) fn progress(&self) -> Option<Progress> {
        match self.newest.status() {
            Status::Running | Status::Pending => Some(Progress::Active),
            Status::Completed => Some(Progress::Completed),
            Status::Failed | Status::Blocked => Some(Progress::Failed),
            Status::Canceled | Status::Other(_) => None,
        }
    }

    /// The titles that a target's call has taken for names. None if an event names the call.
    fn titles_taken_by(&self, found: Option<&Value>) -> TakenTitles<'c> {
        let Some(found) = found.filter(|_| self.name.is_none()) else {
            return TakenTitles::default();
        };
        let titles = || self.events.iter().map(|event| event.title());
        let has = |field, text: &str| found.string(field).is_some_and(|it| it == text);
        TakenTitles {
            tool_name: titles().find(|title| has("toolName", title)),
            display_name: titles().find(|title| has("displayName", title)),
            of_family: titles().find(|title| has("family", self.family(title))),
        }
    }

    fn family(&self, name: &str) -> &str {
        if let Some(extras) = &self.extras {
            match (extras.operation.as_deref(), &extras.family) {
                (Some("web_search"), _) => return "webSearch",
                (Some("web_fetch"), _) => return "webFetch",
                (_, Some(family)) => return family,
                _ => {}
            }
        }
        let name = name.to_lowercase();
        if name.starts_with("mcp__") {
            return "mcp";
        }
        let by_word = FAMILIES
            .iter()
            .find(|(_, words)| words.iter().any(|word| name.contains(word)));
        by_word.map_or("tool", |(family, _)| family)
    }

    fn value(&'c self, titles: TakenTitles<'c>) -> Value<'c> {
        let extras = self.extras.as_deref();
        state::CALL.value(move |field| match field {
            "id" | "toolCallId" => text(self.id),
            "toolName" => text(titles.tool_name.unwrap_or(self.name())),
            "displayName" => text(titles.display_name.unwrap_or(self.name())),
            "family" => text(self.family(titles.of_family.unwrap_or(self.name()))),
            "status" => text(self.newest.status().name()),
            "phase" => text(self.phase),
            "title" => text(self.newest.title()),
            "detail" => text(self.detail.as_deref()),
            "inputPreview" => text(self.input.as_deref()),
            "outputPreview" => text(self.output.as_deref()),
            "errorPreview" => text(self.error.as_deref()),
            "operationKind" => {
                let given = extras.and_then(|extras| extras.operation.as_deref());
                text(given.or_else(|| Some(McpCall::of(self)?.operation())))
            }
            "mcpServerId" => text(self.given_server()),
            "skillSlug" => text(extras?.skill.as_deref()),
            "progress" => extras?.progress.map(Value::from),
            "total" => extras?.total.map(Value::from),
            "startedAt" => text(self.events.first()?.details.created_at.as_str()),
            "completedAt" => text(self.completed_at),
            "artifactRefs" => Some(strings(&self.artifact_refs)),
            "evidenceRefs" => Some(strings(&self.evidence_refs)),
            "eventIds" => Some(event_ids(&self.events)),
            "events" => Some(Value::each(&self.events, |event| call_event(event))),
            "mcp" => McpCall::of(self).map(McpCall::value),
            _ => None,
        })
    }
}

/// `None` for a blank text.
fn preview(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| cut_preview(text, PREVIEW_LENGTH, PREVIEW_LENGTH).into())
}

fn call_event(event: &Event) -> Value<'_> {
    let details = &event.details;
    state::CALL_EVENT.value(move |field| match field {
        "id" | "eventId" => text(event.id.as_str()),
        "eventClass" => text(Some(details.class.name()).filter(|name| !name.is_empty())),
        "status" => text(event.status().name()),
        "phase" => text(details.phase.as_deref()),
        "title" => text(event.title()),
        "detail" => text(event.detail()),
        "createdAt" => text(details.created_at.as_str()),
        "completedAt" => text(details.completed_at.as_deref()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(payloads: &[&str], field: &str, expected: &str) {
        let event = |payload| {
            format!(r#"tool.progress "toolCallId": "c", "title": "Title", "payload": {payload}"#)
        };
        let events: Vec<_> = payloads.iter().map(event).collect();
        let events: Vec<_> = events.iter().map(String::as_str).collect();
        crate::projection::check(
            &events,
            "toolCalls.calls",
            Some(field),
            &format!("[{expected}]"),
        );
    }

    #[test]
    fn a_later_event_keeps_what_it_does_not_repeat() {
        check(
            &[r#"{"tool_name": " grep "}"#, "{}"],
            "toolName",
            r#""grep""#,
        );
        check(&["{}"], "toolName", r#""Title""#);
        check(&[r#"{"metadata": {"progress": 2}}"#, "{}"], "progress", "2");
    }

    #[test]
    fn a_tool_may_describe_its_own_process() {
        let payload = r#"{"toolName": "ask", "metadata": {"tool_process_facts": {"operation_kind": "web_fetch"}}}"#;
        check(&[payload], "family", r#""webFetch""#);
    }

    #[test]
    fn a_payload_may_name_one_ref_in_place_of_a_list() {
        let payloads = [r#"{"artifactRefs": ["a"]}"#, r#"{"artifact_id": "b"}"#];
        check(&payloads, "artifactRefs", r#"["a", "b"]"#);
    }

    #[test]
    fn only_strings_are_previewed() {
        check(&[r#"{"input": {"a": 1}}"#], "inputPreview", "null");
        check(
            &[r#"{"input": {"a": 1}, "args": "a=1"}"#],
            "inputPreview",
            r#""a=1""#,
        );
    }

    #[test]
    fn the_family_is_given_or_guessed_from_the_name() {
        check(&[r#"{"toolName": "run_shell"}"#], "family", r#""command""#);
        check(
            &[r#"{"toolName": "run_shell", "toolFamily": "skill"}"#],
            "family",
            r#""skill""#,
        );
        check(
            &[r#"{"toolName": "mcp__files__read"}"#],
            "family",
            r#""mcp""#,
        );
    }
}
