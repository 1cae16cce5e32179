//! A conversation as a server would stream it. Every encoder writes from this.
//!
//! AG-UI and the AI SDK can say less than the model. A text only grows, and it ends in the response in
//! which it began. An id names one thing. A call has one outcome. A script keeps to these limits.

mod draft;
mod output_events;
mod responses;

use std::{borrow::Cow, collections::BTreeSet, mem::take, ops::Range};

use super::framing::sse;
use crate::{
    json::{SharedJson, Value},
    model::{Conversation, Role, SubagentStep, TextKind},
};

/// Hides the secrets in a text, and keeps its length.
pub(crate) type Hide<'h> = &'h dyn Fn(&str) -> Cow<str>;

/// The responses of a conversation. Every text in it has been through `Hide`.
pub(crate) struct Script {
    pub audience: Audience,
    pub thread: Option<String>,
    pub responses: Vec<Response>,
    pub messages: Vec<Message>,
    pub calls: Vec<Call>,
    pub left_out: BTreeSet<LeftOut>,
}

/// Whom a script is written for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// A reader of the whole conversation, who sees no requests.
    File,
    /// A chat that asks for each response, and is looked at after each event.
    Page,
}

/// What the agent sends without being asked again.
pub(crate) struct Response {
    /// The places of its events in the conversation.
    pub events: Range<usize>,
    /// The id that it had on the wire.
    pub id: Option<String>,
    /// What the person said to the questions of the response before.
    pub replies: Vec<Reply>,
    /// Each with the place of its event, which a later response may hold.
    pub output_events: Vec<(usize, OutputEvent)>,
    pub close: Close,
    /// The place of the event that brings the close, if one does.
    pub closed_by: Option<usize>,
    pub shortfall: Option<Shortfall>,
    /// The questions that were still open when the next turn began, though this one had not ended.
    pub abandoned: Vec<Question>,
}

/// Why a response that ends in good order is not a whole answer.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) enum Shortfall {
    Length,
    Filter,
    Empty,
}

/// One thing to send. A number is a place in the script's `messages` or `calls`.
pub(crate) enum OutputEvent {
    TextStart(usize),
    TextDelta(usize, String),
    TextEnd(usize),
    CallStart(usize),
    ArgumentsDelta(usize, String),
    ArgumentsEnd(usize),
    CallOutcome(usize),
    StepStart(Option<String>),
    StepFinish(Option<String>),
    Subagent(Subagent),
    SharedState(StateChange),
    Custom {
        name: String,
        value: serde_json::Value,
    },
    File {
        url: String,
        media_type: String,
    },
    Source {
        id: String,
        url: String,
    },
}

/// How a response ends.
pub(crate) enum Close {
    Completed,
    /// With the reason, which is empty if none was given.
    Failed(String),
    Canceled,
    /// For these answers, or with none for the browser to run a tool.
    Waiting(Vec<Question>),
    /// The stream stops in the middle.
    CutOff,
}

/// A message, with the text that it ends up with.
pub(crate) struct Message {
    pub id: String,
    pub kind: TextKind,
    pub role: Role,
    pub text: String,
}

/// A tool call, as it ends up.
pub(crate) struct Call {
    pub id: String,
    pub name: String,
    pub parent_message: Option<String>,
    /// JSON text, unless it is empty or was cut off.
    pub arguments: String,
    pub outcome: Option<CallOutcome>,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) enum CallOutcome {
    Output(serde_json::Value),
    Error(String),
    /// It was refused or canceled, perhaps with a reason.
    Denied(String),
}

/// A request for a person's decision.
#[derive(Clone)]
pub(crate) struct Question {
    pub id: String,
    /// The place of the event that asks it.
    pub place: usize,
    /// Yes or no answers it.
    pub is_approval: bool,
    pub call: Option<usize>,
    pub text: Option<String>,
}

/// The answer to a question.
pub(crate) struct Reply {
    pub question: String,
    pub kind: ReplyKind,
}

/// What a reply says.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReplyKind {
    Decided(Decision),
    Withdrawn,
    Unknown,
}

/// Yes or no to an approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Decision {
    Approve,
    Reject,
}

/// A step in the life of a subagent.
pub(crate) struct Subagent {
    pub id: String,
    pub step: SubagentStep,
    pub name: Option<String>,
    /// Its task when it starts, and its result or error when it ends.
    pub text: Option<String>,
}

/// A change to the state that the agent shares with the page.
pub(crate) struct StateChange {
    pub operations: Vec<PatchOperation>,
    /// Set if the change stores a `data-NAME` part, whose data is the last operation's value.
    pub part: Option<DataPart>,
}

/// The name and id of a data part of the AI SDK.
pub(crate) struct DataPart {
    pub name: String,
    pub id: Option<String>,
}

/// An operation of JSON Patch, as it is written.
#[derive(serde::Serialize)]
pub(crate) struct PatchOperation {
    pub op: &'static str,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<serde_json::Value>,
}

/// A sort of thing that an encoder may have no way to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LeftOut {
    MessagesOfOthers,
    Plans,
    Questions,
    Subagents,
    Work,
    Attachments,
    StatePatches,
    Calls,
}

impl LeftOut {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::MessagesOfOthers => "messages that are not the assistant's",
            Self::Plans => "plans",
            Self::Questions => "some requests to the user",
            Self::Subagents => "subagents",
            Self::Work => "commands, patches and test runs",
            Self::Attachments => "artifacts and evidence",
            Self::StatePatches => "state patches",
            Self::Calls => "calls of any tool but the one that `tool` names",
        }
    }
}

/// A conversation in one protocol, not yet framed.
pub(crate) struct Encoded {
    pub responses: Vec<Vec<Record>>,
    pub left_out: BTreeSet<LeftOut>,
}

/// What one frame of a response is to carry.
pub(crate) struct Record {
    /// The place of the event that brings it.
    pub place: usize,
    pub data: String,
}

impl Encoded {
    /// The body of each response, as server-sent events.
    pub(crate) fn to_sse(&self) -> Vec<String> {
        let body = |records: &Vec<Record>| records.iter().map(|it| sse::write(&it.data)).collect();
        self.responses.iter().map(body).collect()
    }

    /// All the records, one on each line.
    pub(crate) fn to_lines(&self) -> String {
        let records = self.responses.iter().flatten();
        records.flat_map(|it| [&it.data, "\n"]).collect()
    }
}

impl Decision {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Reject => "reject",
        }
    }
}

impl Script {
    pub(crate) fn of(conversation: &Conversation, hide: Hide) -> Self {
        output_events::finish(draft::Draft::of(conversation, hide), hide)
    }
}

impl Call {
    /// Its arguments as JSON. Those that were cut off are a text.
    pub(crate) fn input(&self) -> serde_json::Value {
        match serde_json::from_str(&self.arguments) {
            Ok(input) => input,
            Err(_) if self.arguments.is_empty() => serde_json::Map::new().into(),
            Err(_) => self.arguments.as_str().into(),
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(
            self.outcome,
            Some(CallOutcome::Error(_) | CallOutcome::Denied(_))
        )
    }
}

impl Response {
    /// Ends it before this place, to wait for the results of its calls, and gives the rest.
    pub(crate) fn split_for_results(&mut self, place: usize) -> Self {
        let end = std::mem::replace(&mut self.events.end, place);
        Self {
            events: place..end,
            id: None,
            replies: Vec::new(),
            output_events: Vec::new(),
            close: std::mem::replace(&mut self.close, Close::Waiting(Vec::new())),
            closed_by: self.closed_by.take(),
            shortfall: self.shortfall.take(),
            abandoned: std::mem::take(&mut self.abandoned),
        }
    }

    /// The messages that begin before its last call. An App Server marks them as commentary, which a page may fold away.
    pub(crate) fn remarks(&self) -> BTreeSet<usize> {
        let output_events = self.output_events.iter().map(|(_, it)| it).rev();
        let before_the_call =
            output_events.skip_while(|it| !matches!(it, OutputEvent::CallStart(_)));
        let message = |it: &OutputEvent| match it {
            OutputEvent::TextStart(message) => Some(*message),
            _ => None,
        };
        before_the_call.filter_map(message).collect()
    }

    /// The place of the event to which the frames that end it belong.
    pub(crate) fn last_place(&self) -> usize {
        let last = self.events.end - 1;
        let last_output_event = self.output_events.last().map(|(place, _)| *place);
        let closed_by = self.closed_by.unwrap_or(last);
        let place = closed_by.max(last_output_event.unwrap_or_default());
        place.clamp(self.events.start, last)
    }
}

/// The records of the responses, as an encoder writes them.
#[derive(Default)]
pub(crate) struct Records {
    /// The place of the event that brings the next records.
    pub place: usize,
    open: Vec<Record>,
    ended: Vec<Vec<Record>>,
}

impl Records {
    pub(crate) fn write(&mut self, record: &impl serde::Serialize) {
        self.write_data(serde_json::to_string(record).expect("wire types have only string keys"));
    }

    pub(crate) fn write_data(&mut self, data: String) {
        let place = self.place;
        self.open.push(Record { place, data });
    }

    pub(crate) fn is_between_responses(&self) -> bool {
        self.open.is_empty()
    }

    pub(crate) fn end_response(&mut self) {
        self.ended.push(take(&mut self.open));
    }

    pub(crate) fn finish(self, left_out: BTreeSet<LeftOut>) -> Encoded {
        Encoded {
            responses: self.ended,
            left_out,
        }
    }
}

fn hidden_json(json: &SharedJson, hide: Hide) -> serde_json::Value {
    Value::map_texts(json.value(), hide).to_json()
}
