//! Plays the responses of one conversation to the page, and keeps what has been said.

use std::{
    collections::{BTreeMap, VecDeque},
    hash::{BuildHasher, RandomState},
};

use super::{browser::Held, hands::Hands};
use crate::{
    protocol::play::{CallOutcome, Chunk, Happening, Playlist, Response},
    view::Fault,
};

/// The page draws after each of a response's first events. Then only now and then, to save time.
const DRAWN_EVENTS: usize = 60;
const BATCH: usize = 200;

/// The agent's side of one play.
pub(super) struct Player {
    pub playlist: Playlist,
    /// Each chunk arrives one byte at a time.
    pub is_bytewise: bool,
    /// It makes the ids of this play new.
    salt: String,
    open: Option<OpenResponse>,
    pub said: Said,
}

/// A response that has yet to end.
struct OpenResponse {
    number: usize,
    held: Held,
    has_begun: bool,
    chunks: VecDeque<Chunk>,
    chunks_sent: usize,
    happenings_sent: usize,
}

/// What the person and the agent have said so far.
#[derive(Default)]
pub(super) struct Said {
    pub turns: Vec<Turn>,
    /// All of it in lower case, for telling the page's own words from these.
    pub everything: String,
    /// All but the assistant's speech, as it was sent.
    pub besides_speech: String,
    /// The tools that the page runs itself, and whose results are therefore its own.
    pub page_tools: Vec<String>,
}

/// One prompt, and all that followed it.
#[derive(Default)]
pub(super) struct Turn {
    pub prompt: String,
    /// The assistant's messages, by their number.
    pub speech: BTreeMap<usize, String>,
    pub calls: BTreeMap<usize, Call>,
    pub has_reasoning: bool,
    pub is_complete: bool,
}

pub(super) struct Call {
    pub name: String,
    pub outcome: Option<Outcome>,
}

/// How a call has ended.
#[derive(Clone, PartialEq)]
pub(super) enum Outcome {
    /// With its output, if that is plain text.
    Done(Option<String>),
    Failed(String),
    Denied,
}

impl Player {
    pub(super) fn new(playlist: Playlist) -> Self {
        Self {
            playlist,
            is_bytewise: false,
            salt: format!("{:08x}", RandomState::new().hash_one(()) as u32),
            open: None,
            said: Said::default(),
        }
    }

    /// The response that is under way.
    pub(super) fn response(&self) -> Option<&Response> {
        Some(&self.playlist.responses[self.open.as_ref()?.number])
    }

    /// Takes the request for a response, and sends nothing yet.
    pub(super) fn take(&mut self, number: usize, held: Held) {
        let chunks = self.playlist.chunks(number, &held.request, &self.salt);
        self.open = Some(OpenResponse {
            number,
            held,
            has_begun: false,
            chunks: chunks.into(),
            chunks_sent: 0,
            happenings_sent: 0,
        });
    }

    /// Sends what is left of the open response, up to and with the event at this place.
    pub(super) fn send_through(&mut self, place: usize, hands: &mut Hands) -> Result<(), Fault> {
        let Some(open) = &mut self.open else {
            return Ok(());
        };
        while open
            .chunks
            .front()
            .is_some_and(|chunk| chunk.after <= place)
        {
            if !std::mem::replace(&mut open.has_begun, true) {
                hands.tab.begin_response(&open.held)?;
            }
            let most = if open.chunks_sent < DRAWN_EVENTS {
                1
            } else {
                BATCH
            };
            let due = open
                .chunks
                .iter()
                .take(most)
                .filter(|it| it.after <= place)
                .count();
            let bytes: Vec<u8> = open.chunks.drain(..due).flat_map(|it| it.bytes).collect();
            open.chunks_sent += due;
            let size = if self.is_bytewise {
                1
            } else {
                bytes.len().max(1)
            };
            hands.tab.write(&open.held, &bytes, size)?;
            hands.glance()?;
        }
        let happenings = &self.playlist.responses[open.number].happenings;
        for (_, happening) in happenings[open.happenings_sent..]
            .iter()
            .take_while(|(at, _)| *at <= place)
        {
            open.happenings_sent += 1;
            self.said.add(happening);
        }
        Ok(())
    }

    /// Ends the open response where it stands, as a server does that has no more to say.
    pub(super) fn close(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        match self.take_begun(hands)? {
            Some(held) => hands.tab.close(&held),
            None => Ok(()),
        }
    }

    pub(super) fn cut(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        match self.take_begun(hands)? {
            Some(held) => hands.tab.cut(&held),
            None => Ok(()),
        }
    }

    /// Answers the open response's request with a status, and no stream.
    pub(super) fn refuse(
        &mut self,
        status: u16,
        words: &str,
        hands: &mut Hands,
    ) -> Result<(), Fault> {
        self.said.add_other(words);
        match self.open.take() {
            Some(open) => hands.tab.refuse(&open.held, status, words),
            None => Ok(()),
        }
    }

    /// Sends all the rest of the open response, and closes it.
    pub(super) fn finish(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        self.send_through(usize::MAX, hands)?;
        self.close(hands)
    }

    fn take_begun(&mut self, hands: &mut Hands) -> Result<Option<Held>, Fault> {
        let Some(open) = self.open.take() else {
            return Ok(None);
        };
        if !open.has_begun {
            hands.tab.begin_response(&open.held)?;
        }
        Ok(Some(open.held))
    }
}

impl Said {
    pub(super) fn begin_turn(&mut self, prompt: &str) {
        self.add_other(prompt);
        self.turns.push(Turn {
            prompt: prompt.into(),
            ..Turn::default()
        });
    }

    /// The newest turn. A fixture may begin without a prompt of its own, but never a play.
    pub(super) fn turn(&self) -> &Turn {
        self.turns.last().expect("a play begins with a prompt")
    }

    pub(super) fn turn_mut(&mut self) -> &mut Turn {
        self.turns.last_mut().expect("a play begins with a prompt")
    }

    pub(super) fn add_other(&mut self, text: &str) {
        self.everything += &format!("\n{}\n", text.to_lowercase());
        self.besides_speech += &format!("\n{text}\n");
    }

    /// A sentence about a failure is a sign of it, and may well use the page's own word for that.
    /// A single word tells a person nothing.
    pub(super) fn add_reason(&mut self, reason: &str) {
        if reason.trim().contains(char::is_whitespace) {
            self.besides_speech += &format!("\n{reason}\n");
        } else {
            self.add_other(reason);
        }
    }

    fn add(&mut self, happening: &Happening) {
        match happening {
            Happening::Speech { message, delta } => {
                self.everything += &delta.to_lowercase();
                *self.turn_mut().speech.entry(*message).or_default() += delta;
            }
            Happening::Reasoning(delta) => {
                self.everything += &delta.to_lowercase();
                self.besides_speech += delta;
                self.turn_mut().has_reasoning = true;
            }
            Happening::CallStarted {
                call,
                name,
                arguments,
            } => {
                self.add_other(&format!("{name} {arguments}"));
                let (name, outcome) = (name.clone(), None);
                self.turn_mut().calls.insert(*call, Call { name, outcome });
            }
            Happening::CallEnded { call, outcome } => {
                let (words, outcome) = match outcome {
                    CallOutcome::Output(json) => match json.as_str() {
                        Some(text) => (text.into(), Outcome::Done(Some(text.into()))),
                        None => (json.to_string(), Outcome::Done(None)),
                    },
                    CallOutcome::Error(text) => (text.clone(), Outcome::Failed(text.clone())),
                    CallOutcome::Denied(text) => (text.clone(), Outcome::Denied),
                };
                match outcome {
                    Outcome::Done(_) => self.add_other(&words),
                    Outcome::Failed(_) | Outcome::Denied => self.add_reason(&words),
                }
                let is_the_pages = |it: &Call| self.page_tools.contains(&it.name);
                let outcome = if self.turn().calls.get(call).is_some_and(is_the_pages) {
                    Outcome::Done(None)
                } else {
                    outcome
                };
                if let Some(call) = self.turn_mut().calls.get_mut(call) {
                    call.outcome = Some(outcome);
                }
            }
        }
    }
}

impl Turn {
    pub(super) fn has_unhappy_call(&self) -> bool {
        let is_unhappy = |it: &Outcome| !matches!(it, Outcome::Done(_));
        self.calls
            .values()
            .any(|call| call.outcome.as_ref().is_some_and(is_unhappy))
    }

    pub(super) fn has_open_call(&self) -> bool {
        self.calls.values().any(|call| call.outcome.is_none())
    }
}
