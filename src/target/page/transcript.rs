//! What the person and the agent have said so far, and what the page has sent.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    guard::BlockedRequest,
    log::{Ending, Entry, Streamed},
};
use crate::{
    contract::{Break, PageAction},
    protocol::script::CallOutcome,
};

/// The body of a response that has the status of an error.
pub(super) const REFUSAL: &str = "Zrefusal";

/// The entries of a log, folded.
#[derive(Default)]
pub(super) struct Transcript {
    pub turns: Vec<Turn>,
    /// All that was said, in lower case, for telling the page's own words from these.
    pub everything: String,
    /// All but the assistant's speech, as it was sent.
    pub besides_speech: String,
    /// How the newest response that is over ended.
    pub last_ending: Option<Ending>,
    pub is_streaming: bool,
    /// Each agent request, as a spec sees it.
    pub requests: Vec<Value>,
    /// The numbers of the requests that the page has aborted.
    pub aborted: BTreeSet<usize>,
    /// The person has typed or done something.
    pub has_begun: bool,
    /// What was thrown since then.
    pub thrown: Vec<String>,
    pub blocked: BTreeSet<BlockedRequest>,
    /// The tools that the page runs itself, and whose results are therefore its own.
    pub page_tools: Vec<String>,
    /// The requests are in a model's API.
    pub is_for_a_model: bool,
    /// What the person has done since the newest request.
    last_action: Option<PageAction>,
}

/// One prompt, and all that followed it.
#[derive(Default)]
pub(super) struct Turn {
    /// Where its entries begin in the log.
    pub first_entry: usize,
    pub prompt: String,
    /// The assistant's messages, by their number.
    pub speech: BTreeMap<usize, String>,
    pub calls: BTreeMap<usize, Call>,
    pub has_reasoning: bool,
    /// It has ended well, and the person has done nothing since that may take it off the page.
    pub is_complete: bool,
    /// It has ended well, whatever the person has done since.
    pub has_ended_well: bool,
    /// It is another try at the turn before it.
    pub is_retry: bool,
    /// Why it is no longer part of the conversation.
    pub removal: Option<Removal>,
    /// Its messages and calls, as each began.
    pub order: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Removal {
    Retry,
    /// Its own prompt or an earlier one has been edited.
    Edit,
    NewChat,
    /// One of these, and then a reload before any answer was whole. The page need not have saved the change.
    Unsaved,
}

/// A message or a call, by its number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Item {
    Message(usize),
    Call(usize),
}

pub(super) struct Call {
    pub name: String,
    pub arguments: String,
    pub outcome: Option<CallOutcome>,
}

impl Transcript {
    /// `place` is that of the entry in its log.
    pub(super) fn add(&mut self, entry: &Entry, place: usize) {
        match entry {
            Entry::Prompt(prompt) => {
                self.has_begun = true;
                self.add_other(prompt);
                self.turns.push(Turn {
                    first_entry: place,
                    prompt: prompt.clone(),
                    is_retry: self.last_action == Some(PageAction::Retry),
                    ..Turn::default()
                });
            }
            Entry::Request(request) => {
                self.is_streaming = true;
                self.last_action = None;
                self.page_tools.clone_from(&request.tools);
                self.is_for_a_model = request.codec.is_model();
                self.requests.push(request.to_json());
            }
            Entry::ExtraRequest(request) => {
                self.last_action = None;
                self.requests.push(request.to_json());
            }
            Entry::Streamed(streamed) => self.add_streamed(streamed),
            Entry::Ended(ending) => self.add_ending(ending),
            Entry::Acted(action) => self.add_action(action),
            Entry::Aborted { request } => {
                self.aborted.insert(*request);
            }
            Entry::Thrown(message) if self.has_begun => self.thrown.push(message.clone()),
            Entry::Blocked(request) => {
                self.blocked.insert(request.clone());
            }
            _ => {}
        }
    }

    /// The newest turn. A fixture may begin without a prompt of its own, but never a play.
    pub(super) fn turn(&self) -> &Turn {
        self.turns.last().expect("a play begins with a prompt")
    }

    /// The last turn before the newest that is still part of the conversation.
    pub(super) fn previous_turn(&self) -> Option<&Turn> {
        self.turns
            .iter()
            .rev()
            .skip(1)
            .find(|it| it.removal.is_none())
    }

    /// Whether the page has aborted the newest request that the log has.
    pub(super) fn is_newest_aborted(&self) -> bool {
        self.aborted.contains(&self.requests.len().wrapping_sub(1))
    }

    /// A page that steers aborts the response, and so gets no more of it. A model's client may only stop reading.
    fn add_ending(&mut self, ending: &Ending) {
        let is_steered = matches!(self.last_action, Some(PageAction::Interject(_)))
            && (self.is_newest_aborted() || self.is_for_a_model);
        let ending = if is_steered {
            &Ending::Canceled
        } else {
            ending
        };
        match ending {
            Ending::Failed(reason) => self.add_reason(reason),
            Ending::Broken(Break::Status(_)) => self.add_other(REFUSAL),
            _ => {}
        }
        let turn = self.turn_mut();
        turn.has_ended_well = *ending == Ending::Completed;
        turn.is_complete = turn.has_ended_well;
        self.last_ending = Some(ending.clone());
        self.is_streaming = false;
    }

    fn turn_mut(&mut self) -> &mut Turn {
        self.turns.last_mut().expect("a play begins with a prompt")
    }

    fn add_action(&mut self, action: &PageAction) {
        self.has_begun = true;
        self.last_action = Some(action.clone());
        let last_kept = |is_it: &dyn Fn(&Turn) -> bool| {
            self.turns
                .iter()
                .rposition(|it| it.removal.is_none() && is_it(it))
        };
        let (first, removal) = match action {
            PageAction::Type(text) | PageAction::Interject(text) | PageAction::Compose(text) => {
                return self.add_other(text);
            }
            PageAction::Attach(name) => return self.add_other(name),
            PageAction::Stop | PageAction::Break(_) | PageAction::ScrollUp => return,
            PageAction::Retry => (last_kept(&|_| true), Some(Removal::Retry)),
            PageAction::Edit { old, .. } => {
                (last_kept(&|it| it.prompt == *old), Some(Removal::Edit))
            }
            PageAction::NewChat => (Some(0), Some(Removal::NewChat)),
            PageAction::Reload | PageAction::Click(_) | PageAction::Press(_) => (Some(0), None),
        };
        if *action == PageAction::Reload && self.is_streaming {
            self.aborted.extend(self.requests.len().checked_sub(1));
        }
        if *action == PageAction::Reload {
            let is_saved = |it: &Turn| it.has_ended_well && it.removal.is_none();
            for turn in self.turns.iter_mut().rev().take_while(|it| !is_saved(it)) {
                turn.removal = turn.removal.and(Some(Removal::Unsaved));
            }
        }
        for turn in &mut self.turns[first.unwrap_or_default()..] {
            turn.is_complete = false;
            turn.removal = removal.or(turn.removal);
        }
    }

    fn add_other(&mut self, text: &str) {
        self.everything += &format!("\n{}\n", text.to_lowercase());
        self.besides_speech += &format!("\n{text}\n");
    }

    /// A sentence about a failure shows it, and may well use the page's own word for that.
    /// A single word tells a person nothing.
    fn add_reason(&mut self, reason: &str) {
        if reason.trim().contains(char::is_whitespace) {
            self.besides_speech += &format!("\n{reason}\n");
        } else {
            self.add_other(reason);
        }
    }

    fn add_streamed(&mut self, streamed: &Streamed) {
        match streamed {
            Streamed::Text { message, delta } => {
                self.everything += &delta.to_lowercase();
                let turn = self.turn_mut();
                if !turn.speech.contains_key(message) {
                    turn.order.push(Item::Message(*message));
                }
                *turn.speech.entry(*message).or_default() += delta;
            }
            Streamed::Reasoning(delta) => {
                self.everything += &delta.to_lowercase();
                self.besides_speech += delta;
                self.turn_mut().has_reasoning = true;
            }
            Streamed::Call {
                call,
                name,
                arguments,
            } => {
                self.add_other(&format!("{name} {arguments}"));
                let (name, arguments) = (name.clone(), arguments.clone());
                self.turn_mut().order.push(Item::Call(*call));
                self.turn_mut().calls.insert(
                    *call,
                    Call {
                        name,
                        arguments,
                        outcome: None,
                    },
                );
            }
            Streamed::Outcome { call, outcome } => {
                match outcome {
                    CallOutcome::Output(Value::String(text)) => self.add_other(text),
                    CallOutcome::Output(json) => self.add_other(&json.to_string()),
                    CallOutcome::Error(reason) | CallOutcome::Denied(reason) => {
                        self.add_reason(reason);
                    }
                }
                let turn = self.turns.last_mut().expect("a play begins with a prompt");
                if let Some(call) = turn.calls.get_mut(call) {
                    call.outcome = Some(if self.page_tools.contains(&call.name) {
                        CallOutcome::Output(Value::Null)
                    } else {
                        outcome.clone()
                    });
                }
            }
        }
    }
}

impl Turn {
    /// Whether a call has failed or was refused.
    pub(super) fn has_failed_call(&self) -> bool {
        let has_failed = |it: &Call| {
            matches!(
                it.outcome,
                Some(CallOutcome::Error(_) | CallOutcome::Denied(_))
            )
        };
        self.calls.values().any(has_failed)
    }

    pub(super) fn has_open_call(&self) -> bool {
        self.calls.values().any(|call| call.outcome.is_none())
    }
}

impl Call {
    /// Its output, if that is plain text.
    pub(super) fn text_output(&self) -> Option<&str> {
        match &self.outcome {
            Some(CallOutcome::Output(output)) => output.as_str(),
            _ => None,
        }
    }

    /// What is left of a text output however a page cuts it short or escapes it.
    pub(super) fn first_word_of_output(&self) -> Option<&str> {
        let mut words = self.text_output()?.split(|c: char| !c.is_alphanumeric());
        let word = words.find(|word| !word.is_empty())?;
        Some(&word[..word.floor_char_boundary(12)])
    }
}
