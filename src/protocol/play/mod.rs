//! Being the agent of a chat page: what the page's requests say, and the bytes that answer them.

mod answer;
mod arrange;
mod course;
mod frame;
mod parents;
mod recorded;
mod request;
mod snapshot;
mod stamp;
mod steps;
mod waits;

use std::ops::Range;

pub(crate) use self::{
    answer::{Answer, Verdict},
    request::{AgentRequest, Likeness, SentMessage, copilotkit_info},
};
use self::{
    frame::Frame,
    stamp::{Names, Stamp},
};
pub(crate) use super::script::CallOutcome;
use super::script::{Close, Cue, Hide, Script};
use crate::{
    fixture::Fixture,
    model::{Conversation, EventList, Protocol, Role, TextKind},
};

/// The name of a tool that takes whatever name the app knows.
const ANY_TOOL: &str = "any_tool";

/// A protocol that chat pages speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PageProtocol {
    AgUi,
    AiSdk,
}

/// A fixture, made ready to be played in one protocol.
pub(crate) struct Playlist {
    /// One for each request that the page will make.
    pub responses: Vec<Response>,
    /// What the protocol cannot say, in words.
    pub left_out: Vec<&'static str>,
    /// For each response.
    frames: Vec<Vec<Frame>>,
    names: Names,
}

/// One HTTP response.
#[derive(Debug)]
pub(crate) struct Response {
    pub opening: Opening,
    /// Places in the applied stream. The ranges are consecutive, and cover it.
    pub events: Range<usize>,
    /// Each with the place of the event that brings it.
    pub happenings: Vec<(usize, Happening)>,
    pub ending: Ending,
}

/// What makes the page ask for a response.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Opening {
    /// With the user's text, if the fixture has it.
    Prompt(Option<String>),
    /// The buttons to press, in the order of the questions.
    Answers(Vec<Verdict>),
    /// The page has run a tool, and goes on unasked.
    ByItself,
}

/// Something on the wire that a page may show. Numbers count through the whole playlist.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Happening {
    /// A piece of what the assistant says.
    Speech {
        message: usize,
        delta: String,
    },
    Reasoning(String),
    /// With all of its arguments, though they may still be on their way.
    CallStarted {
        call: usize,
        name: String,
        arguments: String,
    },
    CallEnded {
        call: usize,
        outcome: CallOutcome,
    },
}

/// How a response ends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Completed,
    Failed(String),
    Canceled,
    AsksApproval,
    /// For the page to run a tool.
    Waits,
    /// The fixture stops in the middle.
    Open,
}

/// One frame, as it goes on the wire.
#[derive(Debug)]
pub(crate) struct Chunk {
    /// The place of its event.
    pub after: usize,
    pub bytes: Vec<u8>,
}

impl Playlist {
    /// `tool` is the name that each call named `any_tool` is to take.
    pub(crate) fn of(
        fixture: &Fixture,
        applied: &EventList,
        protocol: PageProtocol,
        tool: Option<&str>,
    ) -> Self {
        Self::masked(fixture, applied, protocol, tool, &|text| text.into())
    }

    /// The same, with every text put through `hide`. A fixture that has something to hide is
    /// encoded even in its own protocol, since a secret may lie across its frames.
    pub(crate) fn masked(
        fixture: &Fixture,
        applied: &EventList,
        protocol: PageProtocol,
        tool: Option<&str>,
        hide: Hide,
    ) -> Self {
        let conversation: Conversation = applied.iter().cloned().collect();
        let events = &conversation.events;
        let mut script = Script::of(&conversation, hide);
        for call in &mut script.calls {
            if let (ANY_TOOL, Some(tool)) = (call.name.as_str(), tool) {
                call.name = tool.into();
            }
        }
        let own_frames = (fixture.protocol == protocol.into())
            .then(|| recorded::frames(events))
            .filter(|frames| !frames.iter().any(|frame| frame.has_secret(hide)));

        let (openings, frames, left_out) = if let Some(frames) = own_frames {
            let openings = course::follow_recording(&mut script, events);
            let frames = recorded::by_response(frames, &script, protocol);
            (openings, frames, Vec::new())
        } else {
            let openings = course::plan(&mut script, events);
            arrange::for_page(&mut script, &openings, protocol);
            let encoded = match protocol {
                PageProtocol::AgUi => super::encode_ag_ui(&script),
                PageProtocol::AiSdk => super::encode_ai_sdk(&script),
            };
            let left_out = encoded.left_out.iter().map(|it| it.words()).collect();
            (openings, Frame::all_in(&encoded), left_out)
        };
        let responses = script.responses.iter().zip(openings);
        Self {
            responses: responses
                .map(|(response, opening)| Response {
                    opening,
                    events: response.events.clone(),
                    happenings: happenings(&response.cues, &script),
                    ending: Ending::from(&response.close),
                })
                .collect(),
            left_out,
            names: Names::in_frames(&frames, protocol, tool),
            frames,
        }
    }

    /// The frames of one response, in order. `salt` makes the ids fresh: it is the same for all the
    /// responses of one play, and new for each play.
    pub(crate) fn chunks(&self, response: usize, request: &AgentRequest, salt: &str) -> Vec<Chunk> {
        let stamp = Stamp {
            names: &self.names,
            response,
            request,
            salt,
        };
        let chunk = |frame: &Frame| {
            Some(Chunk {
                after: frame.place,
                bytes: frame.around(&stamp.record(&frame.record)?).into(),
            })
        };
        self.frames[response].iter().filter_map(chunk).collect()
    }
}

impl From<PageProtocol> for Protocol {
    fn from(protocol: PageProtocol) -> Self {
        match protocol {
            PageProtocol::AgUi => Self::AgUi,
            PageProtocol::AiSdk => Self::AiSdk,
        }
    }
}

impl From<&Close> for Ending {
    fn from(close: &Close) -> Self {
        match close {
            Close::Completed => Self::Completed,
            Close::Failed(reason) => Self::Failed(reason.clone()),
            Close::Canceled => Self::Canceled,
            Close::Waiting(questions) if questions.is_empty() => Self::Waits,
            Close::Waiting(_) => Self::AsksApproval,
            Close::CutOff => Self::Open,
        }
    }
}

fn happenings(cues: &[(usize, Cue)], script: &Script) -> Vec<(usize, Happening)> {
    let placed = |(place, cue): &(usize, Cue)| Some((*place, happening(cue, script)?));
    cues.iter().filter_map(placed).collect()
}

fn happening(cue: &Cue, script: &Script) -> Option<Happening> {
    match *cue {
        Cue::TextDelta(message, ref delta) => {
            let delta = delta.clone();
            let said = &script.messages[message];
            match (said.kind, &said.role) {
                (TextKind::Reasoning, _) => Some(Happening::Reasoning(delta)),
                (_, Role::Assistant) => Some(Happening::Speech { message, delta }),
                _ => None,
            }
        }
        Cue::CallStart(call) => Some(Happening::CallStarted {
            call,
            name: script.calls[call].name.clone(),
            arguments: script.calls[call].arguments.clone(),
        }),
        Cue::CallOutcome(call) => Some(Happening::CallEnded {
            call,
            outcome: script.calls[call].outcome.clone()?,
        }),
        _ => None,
    }
}
