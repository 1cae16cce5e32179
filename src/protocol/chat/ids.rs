//! The ids of one play. A client mixes up two messages with one id, even if one is from a saved chat.

use foldhash::HashMap;
use serde_json::Value;

use super::AgentRequest;
use crate::{json::RawJson, text::range_within};

/// The name of a tool that takes whatever name the app knows.
pub(super) const ANY_TOOL: &str = "any_tool";

/// The ids in a fixture's responses.
#[derive(Default)]
pub(crate) struct StartedIds {
    /// For the id of each message, call and approval, the responses that start one with it.
    starts: HashMap<String, Vec<usize>>,
    /// The tool of each call.
    tools: HashMap<String, String>,
    /// The name that takes the place of [`ANY_TOOL`].
    any_tool: Option<String>,
}

/// Fits the records of one response to the request that they answer.
pub(crate) struct IdRewriter<'r> {
    pub(super) ids: &'r StartedIds,
    pub(super) response: usize,
    pub(super) salt: &'r str,
    pub request: &'r AgentRequest,
}

impl StartedIds {
    pub(super) fn new(any_tool: Option<String>) -> Self {
        Self {
            any_tool,
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, id: Option<RawJson>, response: usize) {
        if let Some(id) = id.and_then(RawJson::as_str) {
            let responses = self.starts.entry(id.into()).or_default();
            if responses.last() != Some(&response) {
                responses.push(response);
            }
        }
    }

    /// Notes the call that a record starts, if it has a `toolCallId` and a tool under `name_key`.
    pub(crate) fn add_call(&mut self, record: RawJson, name_key: &str, response: usize) {
        if let (Some(call), Some(tool)) = (record.string("toolCallId"), record.string(name_key)) {
            self.tools.insert(call.into(), self.tool(&tool).into());
            self.add(record.get("toolCallId"), response);
        }
    }

    /// An id that no other play has, and no other response that starts something with it.
    pub(super) fn fresh(&self, id: &str, response: usize, salt: &str) -> String {
        let start = self.start_of(id, response).unwrap_or_default();
        format!("{id}-{salt}-{}", start + 1)
    }

    fn tool<'n>(&'n self, name: &'n str) -> &'n str {
        match &self.any_tool {
            Some(known) if name == ANY_TOOL => known,
            _ => name,
        }
    }

    /// The last response, up to this one, that starts something with the id.
    fn start_of(&self, id: &str, response: usize) -> Option<usize> {
        let starts = self.starts.get(id)?;
        let so_far = starts.partition_point(|start| *start <= response);
        starts[..so_far].last().copied()
    }
}

impl IdRewriter<'_> {
    pub(crate) fn fresh(&self, id: &str) -> String {
        self.ids.fresh(id, self.response, self.salt)
    }

    /// The name under which a tool is played.
    pub(crate) fn tool<'n>(&'n self, name: &'n str) -> &'n str {
        self.ids.tool(name)
    }

    /// Whether an earlier response started what has this id.
    pub(crate) fn is_old(&self, id: &str) -> bool {
        let start = self.ids.start_of(id, self.response);
        start.is_some_and(|start| start < self.response)
    }

    /// Whether the page has the call's tool. It then asks the person, and ends the call, by itself.
    pub(crate) fn is_pages_call(&self, call: &str) -> bool {
        let tool = self.ids.tools.get(call);
        tool.is_some_and(|tool| self.request.tools.contains(tool))
    }

    /// The record's text with fresh `ids`, its `tool` renamed, and `others` replaced. Every other byte stays.
    pub(crate) fn splice<'j>(
        &self,
        record: RawJson<'j>,
        ids: impl IntoIterator<Item = RawJson<'j>>,
        tool: Option<RawJson<'j>>,
        others: Vec<(RawJson<'j>, Value)>,
    ) -> String {
        let mut edits = others;
        for id in ids {
            edits.extend(id.as_str().map(|text| (id, self.fresh(&text).into())));
        }
        if let Some(name) = tool.filter(|it| it.as_str().as_deref() == Some(ANY_TOOL)) {
            edits.push((name, self.tool(ANY_TOOL).into()));
        }
        let text = record.text();
        let placed = |(old, new): (RawJson, Value)| Some((range_within(text, old.text())?, new));
        let mut edits: Vec<_> = edits.into_iter().filter_map(placed).collect();
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut spliced = text.to_owned();
        for (range, new) in edits {
            spliced.replace_range(range, &new.to_string());
        }
        spliced
    }
}
