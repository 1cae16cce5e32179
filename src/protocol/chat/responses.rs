//! A fixture as the responses that a chat page asks for, one by one.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    AgentRequest, ChatCodec, IdRewriter, MockCodec, Opening, StartedIds, arrange,
    frame::Frame,
    ids::ANY_TOOL,
    model::{self, Reply},
    plan, recorded,
};
use crate::{
    fixture::Fixture,
    json::RawJson,
    model::{Conversation, Event, EventList},
    protocol::{
        encode_for_app_server,
        script::{CallOutcome, Encoded, Hide, OutputEvent, Record, Response, Script},
    },
};

/// A fixture, made ready to be played in one protocol.
pub(crate) struct MockResponses {
    /// It has one response for each request that the page will make. Their events cover the applied stream.
    pub script: Script,
    /// What makes the page ask for each response.
    pub openings: Vec<Opening>,
    /// What cannot be written in the protocol, in words.
    pub left_out: Vec<&'static str>,
    codec: MockCodec,
    /// The calls of `any_tool` for which the user has given no input. A model makes one from the tool's schema.
    calls_without_input: Vec<usize>,
    /// The frames of each response of an agent.
    frames: Vec<Vec<Frame>>,
    ids: StartedIds,
}

/// A tool that the app knows. Each call of `any_tool` in a fixture becomes a call of it.
#[derive(Clone, Default)]
pub(crate) struct MockTool {
    pub name: Option<String>,
    pub input: Option<Value>,
    /// The result of each such call that succeeds.
    pub output: Option<Value>,
}

/// One frame, as it goes on the wire.
#[derive(Debug)]
pub(crate) struct Chunk {
    /// The place of its event.
    pub after: usize,
    pub bytes: Vec<u8>,
}

impl MockResponses {
    /// Every text is put through `hide`. A fixture that has something to hide is encoded even in
    /// its own protocol, since a secret may lie across its frames.
    pub(crate) fn new(
        fixture: &Fixture,
        applied: &EventList,
        codec: MockCodec,
        tool: &MockTool,
        hide: Hide,
    ) -> Self {
        let conversation: Conversation = applied.iter().cloned().collect();
        let events = &conversation.events;
        let mut script = Script::of(&conversation, hide);
        let lacks_input =
            |call: &usize| script.calls[*call].name == ANY_TOOL && tool.input.is_none();
        let calls_without_input = (0..script.calls.len()).filter(lacks_input).collect();
        let has_new_values = tool.put_into(&mut script);
        let mut ids = StartedIds::new(tool.name.clone());
        let (openings, frames, left_out) = match codec {
            MockCodec::Model(_) => {
                let mut openings = arranged_for_page(&mut script, events);
                arrange::for_model(&mut script, &mut openings, tool.name.as_deref());
                let left_out = script.left_out.iter().map(|it| it.words()).collect();
                (openings, Vec::new(), left_out)
            }
            MockCodec::AppServer => {
                let openings = arranged_for_page(&mut script, events);
                framed(openings, encode_for_app_server(&script), Frame::line)
            }
            MockCodec::Agent(codec) => {
                let own_frames = (fixture.protocol == codec.protocol() && !has_new_values)
                    .then(|| recorded::frames(events))
                    .filter(|frames| !frames.iter().any(|frame| frame.has_secret(hide)));
                let planned = plan_agent_frames(&mut script, events, codec, own_frames);
                for (response, frames) in planned.1.iter().enumerate() {
                    let records = frames.iter().map(|it| RawJson::parse_deeper(&it.record));
                    for record in records.flatten() {
                        codec.note_ids(record, response, &mut ids);
                    }
                }
                planned
            }
        };
        Self {
            script,
            openings,
            left_out,
            codec,
            calls_without_input,
            frames,
            ids,
        }
    }

    /// The frames of one response, in order. `salt` makes the ids fresh: it is the same for all the
    /// responses of one play, and new for each play.
    pub(crate) fn chunks(&self, response: usize, request: &AgentRequest, salt: &str) -> Vec<Chunk> {
        if self.are_from_a_model() {
            let input_of = |number: usize| {
                let call = &self.script.calls[number];
                let example = model::example_of(&call.name, &request.body);
                let example = example.filter(|_| self.calls_without_input.contains(&number));
                example.map_or(call.arguments.clone(), |it| it.to_string())
            };
            let id = format!("{salt}{response}");
            return request.chunks_of(&Reply::of(&self.script, response, id, &input_of));
        }
        let rewriter = IdRewriter {
            ids: &self.ids,
            response,
            salt,
            request,
        };
        let chunk = |frame: &Frame| {
            let record = match (self.codec, RawJson::parse_deeper(&frame.record)) {
                (MockCodec::Agent(codec), Some(record)) => codec.rewrite(record, &rewriter)?,
                _ => frame.record.clone(),
            };
            Some(Chunk {
                after: frame.place,
                bytes: frame.around(&record).into(),
            })
        };
        self.frames[response].iter().filter_map(chunk).collect()
    }

    /// The messages of a response that a page need not show.
    pub(crate) fn optional_messages(&self, response: &Response) -> BTreeSet<usize> {
        match self.codec {
            MockCodec::AppServer => response.remarks(),
            _ => BTreeSet::new(),
        }
    }

    /// An App Server's messages come whole.
    pub(crate) fn can_split_frames(&self) -> bool {
        !matches!(self.codec, MockCodec::AppServer)
    }

    pub(crate) fn are_from_a_model(&self) -> bool {
        self.codec.is_model()
    }

    /// The id under which a response sends what has this id in the script.
    pub(crate) fn sent_id(&self, id: &str, response: usize, salt: &str) -> String {
        match self.codec {
            // Each play has an App Server of its own.
            MockCodec::AppServer => id.into(),
            _ => self.ids.fresh(id, response, salt),
        }
    }
}

/// The opening and the frames of each response, and what is left out.
type Planned = (Vec<Opening>, Vec<Vec<Frame>>, Vec<&'static str>);

/// A recording keeps its `own_frames`.
fn plan_agent_frames(
    script: &mut Script,
    events: &[Event],
    codec: &dyn ChatCodec,
    own_frames: Option<Vec<Frame>>,
) -> Planned {
    if let Some(frames) = own_frames {
        let openings = plan::follow_recording(script, events);
        let frames = recorded::by_response(frames, script, codec.end_marker());
        return (openings, frames, Vec::new());
    }
    let openings = arranged_for_page(script, events);
    codec.arrange_for_page(script);
    framed(openings, codec.encode(script), Frame::from)
}

/// Joins the script's responses into those that a page asks for, and arranges them for it.
fn arranged_for_page(script: &mut Script, events: &[Event]) -> Vec<Opening> {
    let openings = plan::join_responses(script, events);
    arrange::for_page(script, &openings);
    openings
}

fn framed(openings: Vec<Opening>, encoded: Encoded, frame: fn(Record) -> Frame) -> Planned {
    let left_out = encoded.left_out.iter().map(|it| it.words()).collect();
    let framed = |records: Vec<_>| records.into_iter().map(frame).collect();
    let frames = encoded.responses.into_iter().map(framed).collect();
    (openings, frames, left_out)
}

impl MockTool {
    /// Gives whether an input or an output has changed.
    fn put_into(&self, script: &mut Script) -> bool {
        let mut has_new_values = false;
        let mut unsent_inputs = foldhash::HashMap::default();
        for (number, call) in script.calls.iter_mut().enumerate() {
            if call.name != ANY_TOOL {
                continue;
            }
            has_new_values |= self.input.is_some() || self.output.is_some();
            if let Some(name) = &self.name {
                call.name.clone_from(name);
            }
            if let Some(input) = &self.input {
                call.arguments = input.to_string();
                unsent_inputs.insert(number, call.arguments.clone());
            }
            if let (Some(CallOutcome::Output(made_up)), Some(output)) =
                (&mut call.outcome, &self.output)
            {
                made_up.clone_from(output);
            }
        }
        for (_, output_event) in script
            .responses
            .iter_mut()
            .flat_map(|it| &mut it.output_events)
        {
            if let OutputEvent::ArgumentsDelta(call, delta) = output_event
                && let Some(unsent) = unsent_inputs.get_mut(call)
            {
                *delta = std::mem::take(unsent);
            }
        }
        for response in &mut script.responses {
            let is_empty = |output_event: &OutputEvent| matches!(output_event, OutputEvent::ArgumentsDelta(_, it) if it.is_empty());
            response
                .output_events
                .retain(|(_, output_event)| !is_empty(output_event));
        }
        has_new_values
    }
}
