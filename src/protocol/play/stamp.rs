//! Fits a record to the request that it answers. Only the values that must change are rewritten.

use foldhash::HashMap;
use serde_json::Value as JsonValue;

use super::{ANY_TOOL, AgentRequest, PageProtocol, frame::Frame, request::items, snapshot};
use crate::{json::Json, text::range_within};

/// The ids and tools of a playlist.
pub(super) struct Names {
    protocol: PageProtocol,
    /// For the id of each message and call, the responses that start one with it.
    starts: HashMap<String, Vec<usize>>,
    /// The tool of each call.
    tools: HashMap<String, String>,
    any_tool: Option<String>,
}

/// What the records of one response are fitted to.
pub(super) struct Stamp<'s> {
    pub names: &'s Names,
    pub response: usize,
    pub request: &'s AgentRequest,
    pub salt: &'s str,
}

/// Values of a record, each with what is to stand in its place.
type Edits<'r> = Vec<(Json<'r>, JsonValue)>;

impl Names {
    pub(super) fn in_frames(
        responses: &[Vec<Frame>],
        protocol: PageProtocol,
        any_tool: Option<&str>,
    ) -> Self {
        let mut names = Self {
            protocol,
            starts: HashMap::default(),
            tools: HashMap::default(),
            any_tool: any_tool.map(String::from),
        };
        for (response, frames) in responses.iter().enumerate() {
            for record in frames
                .iter()
                .filter_map(|it| Json::parse_deeper(&it.record))
            {
                names.add(record, response);
            }
        }
        names
    }

    fn add(&mut self, record: Json, response: usize) {
        let kind = record.string("type").unwrap_or_default();
        let mut started = vec![record.string("parentMessageId")];
        if !matches!(&*kind, "ACTIVITY_DELTA" | "ACTIVITY_SNAPSHOT") {
            started.push(record.string("messageId"));
        }
        if kind == "tool-approval-request" {
            started.push(record.string("approvalId"));
        }
        started.extend(record.list("outcome.interrupts").map(|it| it.string("id")));
        if let Some(call) = record.string("toolCallId")
            && let Some(tool) = record.first_filled(&["toolCallName", "toolName"])
        {
            self.tools.insert(call.to_string(), self.tool(&tool).into());
            started.push(Some(call));
        }
        for id in started.into_iter().flatten() {
            let responses = self.starts.entry(id.into()).or_default();
            if responses.last() != Some(&response) {
                responses.push(response);
            }
        }
    }

    /// The name under which a tool is played.
    pub(super) fn tool<'n>(&'n self, name: &'n str) -> &'n str {
        match &self.any_tool {
            Some(known) if name == ANY_TOOL => known,
            _ => name,
        }
    }
}

impl Stamp<'_> {
    /// `None` if a server would not send the record to this page.
    pub(super) fn record(&self, text: &str) -> Option<String> {
        let Some(record) = Json::parse_deeper(text) else {
            return Some(text.into());
        };
        let mut edits = Edits::new();
        for key in ["toolCallName", "toolName"] {
            if let Some(name) = record.get(key)
                && name.as_str().is_some_and(|it| it == ANY_TOOL)
            {
                edits.push((name, self.names.tool(ANY_TOOL).into()));
            }
        }
        let kind = record.string("type").unwrap_or_default();
        let is_pages_call = record
            .string("toolCallId")
            .is_some_and(|it| self.is_pages_call(&it));
        match (self.names.protocol, &*kind) {
            (
                _,
                "TOOL_CALL_RESULT"
                | "tool-output-available"
                | "tool-output-error"
                | "tool-output-denied",
            ) if is_pages_call && self.is_old(&record.string("toolCallId")?) => {
                return None;
            }
            (_, "tool-approval-request" | "tool-approval-response") if is_pages_call => {
                return None;
            }
            (PageProtocol::AgUi, _) => self.edit_event(record, &kind, &mut edits),
            (PageProtocol::AiSdk, _) => self.edit_chunk(record, &kind, &mut edits),
        }
        let text = spliced(text, edits);
        Some(match &*kind {
            "RUN_FINISHED" => self.without_pages_interrupts(record, text),
            _ => text,
        })
    }

    /// An id that no other play has, and no other response that starts something with it.
    pub(super) fn fresh(&self, id: &str) -> String {
        let response = self.start_of(id).unwrap_or_default() + 1;
        format!("{id}-{}-{response}", self.salt)
    }

    /// Whether an earlier response started what has this id.
    pub(super) fn is_old(&self, id: &str) -> bool {
        self.start_of(id).is_some_and(|start| start < self.response)
    }

    /// Whether the page has the call's tool. It then asks the person, and ends the call, by itself.
    pub(super) fn is_pages_call(&self, call: &str) -> bool {
        let tool = self.names.tools.get(call);
        tool.is_some_and(|tool| self.request.tools.contains(tool))
    }

    fn start_of(&self, id: &str) -> Option<usize> {
        let starts = self.names.starts.get(id)?;
        let so_far = starts.partition_point(|start| *start <= self.response);
        starts[..so_far].last().copied()
    }

    fn edit_event<'r>(&self, event: Json<'r>, kind: &str, edits: &mut Edits<'r>) {
        let body = &self.request.body;
        let keys = [
            "messageId",
            "parentMessageId",
            "toolCallId",
            "parentToolCallId",
            "entityId",
        ];
        self.freshen(keys.into_iter().filter_map(|key| event.get(key)), edits);
        for key in ["threadId", "runId"] {
            edits.extend(event.get(key).map(|id| (id, body[key].clone())));
        }
        self.freshen(event.list("outcome.pendingToolCallIds"), edits);
        self.freshen(event.list("outcome.interruptIds"), edits);
        for interrupt in event.list("outcome.interrupts") {
            let ids = ["id", "toolCallId"].into_iter();
            self.freshen(ids.filter_map(|key| interrupt.get(key)), edits);
        }
        match (kind, event.get("input"), event.get("messages")) {
            ("RUN_STARTED", Some(input), _) => edits.push((input, body.clone())),
            ("MESSAGES_SNAPSHOT", _, Some(messages)) => {
                edits.push((messages, snapshot::for_page(messages, self).into()));
            }
            _ => {}
        }
    }

    fn edit_chunk<'r>(&self, chunk: Json<'r>, kind: &str, edits: &mut Edits<'r>) {
        let keys = ["toolCallId", "approvalId"].into_iter();
        self.freshen(keys.filter_map(|key| chunk.get(key)), edits);
        if let ("start", Some(id)) = (kind, chunk.get("messageId")) {
            match self.request.continued_message() {
                Some(continued) => edits.push((id, continued.into())),
                None => self.freshen([id], edits),
            }
        }
    }

    fn freshen<'r>(&self, ids: impl IntoIterator<Item = Json<'r>>, edits: &mut Edits<'r>) {
        for id in ids {
            edits.extend(id.as_str().map(|text| (id, self.fresh(&text).into())));
        }
    }

    /// A run that leaves only the page's own calls simply finishes.
    fn without_pages_interrupts(&self, recorded: Json, stamped: String) -> String {
        let is_pages = |it: Json| {
            it.string("toolCallId")
                .is_some_and(|id| self.is_pages_call(&id))
        };
        let are_pages: Vec<_> = recorded.list("outcome.interrupts").map(is_pages).collect();
        let parsed = serde_json::from_str::<serde_json::Map<_, _>>(&stamped);
        let (true, Ok(mut event)) = (are_pages.contains(&true), parsed) else {
            return stamped;
        };
        let interrupts = items(&event["outcome"]["interrupts"]).iter().zip(are_pages);
        let others = interrupts.filter(|(_, is_pages)| !is_pages);
        let others: Vec<_> = others.map(|(interrupt, _)| interrupt.clone()).collect();
        if others.is_empty() {
            event.shift_remove("outcome");
        } else {
            event["outcome"]["interrupts"] = others.into();
        }
        JsonValue::from(event).to_string()
    }
}

fn spliced(text: &str, edits: Edits) -> String {
    let placed = |(old, new): (Json, JsonValue)| Some((range_within(text, old.text())?, new));
    let mut edits: Vec<_> = edits.into_iter().filter_map(placed).collect();
    edits.sort_by_key(|(range, _)| range.start);
    let mut spliced = String::new();
    let mut copied = 0;
    for (range, new) in edits {
        spliced += &text[copied..range.start];
        spliced += &new.to_string();
        copied = range.end;
    }
    spliced + &text[copied..]
}
