//! What happened on a page, in order. The driver writes it, and the rules read it.

use std::{sync::LazyLock, time::Duration};

use serde::Serialize;

use super::{
    guard::{BlockedRequest, SOCKET},
    measures::{Access, Layout},
    snapshot::{PageSnapshot, Usability},
    transcript::Transcript,
};
use crate::{
    contract::{Break, PageAction},
    protocol::{
        chat::{AgentRequest, Answer, AnswerTo},
        script::{CallOutcome, Decision, Shortfall},
    },
};

/// How many requests that nobody asked for are answered in a row. A page may follow each with another.
pub(super) const MAX_EXTRA_REQUESTS: usize = 8;

/// The log of one play.
#[derive(Default, Serialize)]
pub(super) struct Log {
    entries: Vec<Entry>,
    /// What the entries say of the conversation.
    #[serde(skip)]
    pub transcript: Transcript,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Entry {
    /// A turn begins, with a prompt that is about to be typed or that the page has sent by itself.
    Prompt(String),
    /// The prompt is in its box, and is about to be sent.
    Typed(String),
    CannotType {
        prompt_box: Usability,
        page: PageSnapshot,
    },
    /// The person is about to do this.
    Acted(PageAction),
    CannotAct {
        action: PageAction,
        missing: Missing,
        page: PageSnapshot,
    },
    /// A prompt has been typed and Enter pressed in mid-answer, and this is what the page sent at once.
    Interjected(String, Sent),
    /// Enter has ended the composition of an input method, and this is what the page sent at once.
    Composed(Sent),
    /// The page has tried a write that is not for the agent. It may have been blocked.
    Wrote(Write),
    Pressed(Press),
    NoButton {
        decision: Decision,
        page: PageSnapshot,
    },
    /// The agent request that the next response answers.
    Request(AgentRequest),
    /// The next request holds a prompt of another play.
    AnothersTurns,
    /// The model's key has reached the browser, in this place.
    KeyFound(String),
    /// No such request came. `stray` is an agent request that did, but without the prompt.
    NoRequest {
        stray: Option<AgentRequest>,
        page: PageSnapshot,
    },
    /// An agent request that came when no response was due.
    ExtraRequest(AgentRequest),
    /// The page has aborted its agent request with this number, counted from 0.
    Aborted {
        request: usize,
    },
    /// The browser would not have sent the agent request.
    Refused(Policy),
    Streamed(Streamed),
    /// What has gone out to the page, as it was sent. It is for the report, and no rule sees it.
    Frames(String),
    Ended(Ending),
    Shown(Moment, PageSnapshot),
    /// Where the newest turn stands, at its end or before the person scrolls.
    Placed(Layout),
    /// Where it stands once the person has scrolled up.
    Scrolled(Layout),
    Access(Access),
    /// The processor time that the page has taken over one short delta of text.
    Worked(Duration),
    /// The page's words still change long after the response has ended.
    KeptChanging,
    /// An error that nothing caught.
    Thrown(String),
    /// The first line of a `console.error`.
    Logged(String),
    Blocked(BlockedRequest),
    /// The app's server has answered an allowed write with the status of an error.
    ServerRefused {
        pattern: String,
        status: u16,
    },
    /// The page seemed to wait, so auic made up answers to the blocked requests. This is what the page did then.
    AnsweredBlocked(Reaction),
}

/// What a page sends after a key.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Sent {
    Nothing,
    AgentRequest,
}

/// A request or a socket's message that may change something on the server.
#[derive(Clone, Serialize)]
pub(super) struct Write {
    pub method: String,
    pub path: String,
    pub body: String,
}

/// What a page lacks for something that the person would do.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Missing {
    Control,
    /// It shows the control, but disabled.
    Enabled,
    /// A selector must match one element, and matches so many.
    OneOf(usize),
    /// The focus, in a box that takes text.
    Focus,
    /// The prompt that is to be edited.
    Message,
    /// A box in which to edit it.
    Field,
}

/// Something in a response that a page may show. Messages and calls are numbered through the whole play.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Streamed {
    Text {
        message: usize,
        delta: String,
    },
    /// Reasoning, or a remark that a page may likewise fold away.
    Reasoning(String),
    /// With all of its arguments, though they may still be on their way.
    Call {
        call: usize,
        name: String,
        arguments: String,
    },
    Outcome {
        call: usize,
        outcome: CallOutcome,
    },
}

/// How a response came to its end.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Ending {
    Completed,
    Canceled,
    /// The agent waits for a person, or for the page.
    Waiting,
    /// With the reason, which may be empty.
    Failed(String),
    Broken(Break),
    /// A model has ended in good order, but with no whole answer.
    CutShort(Shortfall),
}

/// When a snapshot was taken.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Moment {
    BeforePrompt,
    /// The prompt is in its box.
    Typed,
    /// The request has come, and nothing has been sent.
    ResponseStart,
    Streaming,
    /// All is sent but what makes the response fail.
    BeforeFailure,
    Ended,
    /// The button of an approval is about to be pressed.
    Asking,
    /// The person is about to do something other than send a prompt.
    BeforeAction,
    /// The page has been reloaded, or a new chat has been started.
    AfterAction,
    /// The play is over, and the timers of the next few seconds have run.
    Later,
}

/// An approval that the agent asks for, with the answer that the fixture gives.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Question {
    pub decision: Decision,
    /// The ids under which it and its call were sent.
    pub approval_id: String,
    pub call_id: Option<String>,
    /// What tells its call from the others that are asked about: the tool's name, or an argument.
    pub distinct_texts: Vec<String>,
}

/// A press on the button of an approval.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Press {
    pub question: Question,
    pub button: String,
    /// The text around the button shows that it belongs to this question and no other.
    pub is_paired: bool,
}

/// A rule of the browser's that refuses a request.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Policy {
    /// With the directive.
    Csp(String),
    /// With Chromium's name for the error.
    Cors(String),
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Reaction {
    WentOn,
    Threw,
}

impl Log {
    pub(super) fn push(&mut self, entry: Entry) {
        if matches!(entry, Entry::Frames(_)) {
            return;
        }
        self.transcript.add(&entry, self.entries.len());
        self.entries.push(entry);
    }

    pub(super) fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        entries.into_iter().for_each(|entry| self.push(entry));
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries of the turn with this number.
    pub(super) fn turn(&self, number: usize) -> &[Entry] {
        let start_of = |number: usize| {
            let turn = self.transcript.turns.get(number);
            turn.map_or(self.entries.len(), |it| it.first_entry)
        };
        &self.entries[start_of(number)..start_of(number + 1)]
    }

    pub(super) fn newest_turn(&self) -> &[Entry] {
        self.turn(self.transcript.turns.len().saturating_sub(1))
    }

    /// The entries after the newest request that got a response.
    pub(super) fn since_request(&self) -> &[Entry] {
        let mut parts = self
            .newest_turn()
            .rsplit(|it| matches!(it, Entry::Request(_)));
        parts.next().unwrap_or_default()
    }

    /// What the person has done since the newest request that got a response.
    pub(super) fn actions_since_request(&self) -> impl DoubleEndedIterator<Item = &PageAction> {
        let mut parts = self.entries.rsplit(|it| matches!(it, Entry::Request(_)));
        parts
            .next()
            .unwrap_or_default()
            .iter()
            .filter_map(|entry| match entry {
                Entry::Acted(action) => Some(action),
                _ => None,
            })
    }

    /// The entries after the person's newest action.
    pub(super) fn since_action(&self) -> &[Entry] {
        let mut parts = self.entries.rsplit(|it| matches!(it, Entry::Acted(_)));
        parts.next().unwrap_or_default()
    }

    /// The page just before the person's newest action.
    pub(super) fn before_action(&self) -> Option<&PageSnapshot> {
        snapshots(&self.entries, Moment::BeforeAction).next_back()
    }

    /// The first answer to an approval that the page has sent after a press.
    pub(super) fn first_answer(&self) -> Option<&Answer> {
        self.entries.iter().find_map(|entry| match entry {
            Entry::Request(request) => request.answers.first(),
            _ => None,
        })
    }

    /// The page before the first prompt. A history that the server keeps may show earlier plays there.
    pub(super) fn at_start(&self) -> &PageSnapshot {
        static EMPTY: LazyLock<PageSnapshot> = LazyLock::new(PageSnapshot::default);
        snapshots(&self.entries, Moment::BeforePrompt)
            .next()
            .unwrap_or(&EMPTY)
    }
}

/// The snapshots among these entries that were taken at such a moment.
pub(super) fn snapshots(
    entries: &[Entry],
    moment: Moment,
) -> impl DoubleEndedIterator<Item = &PageSnapshot> {
    entries.iter().filter_map(move |entry| match entry {
        Entry::Shown(at, page) if *at == moment => Some(page),
        _ => None,
    })
}

/// The writes among these entries.
pub(super) fn writes(entries: &[Entry]) -> impl Iterator<Item = &Write> {
    entries.iter().filter_map(|entry| match entry {
        Entry::Wrote(write) => Some(write),
        _ => None,
    })
}

impl Entry {
    pub(super) fn text_delta(&self) -> Option<&str> {
        match self {
            Self::Streamed(Streamed::Text { delta, .. }) => Some(delta),
            _ => None,
        }
    }

    /// Whether the conversation cannot go on after it.
    pub(super) fn is_a_dead_end(&self) -> bool {
        matches!(
            self,
            Self::CannotType { .. }
                | Self::CannotAct { .. }
                | Self::NoButton { .. }
                | Self::NoRequest { .. }
        )
    }
}

impl Write {
    /// Whether it may tell a server to stop the agent. A body that is sent to any other address than the
    /// agent's says nothing: analytics report a press on Stop in the same words.
    pub(super) fn may_stop_the_agent(&self, agents_path: &str) -> bool {
        let says_stop = |text: &str| {
            let text = text.to_lowercase();
            let words = ["stop", "cancel", "abort", "interrupt", "terminate"];
            words.iter().any(|word| text.contains(word))
        };
        let is_a_command = self.path == agents_path || self.method == SOCKET;
        self.method == "DELETE" || says_stop(&self.path) || (is_a_command && says_stop(&self.body))
    }
}

impl Ending {
    pub(super) fn is_a_failure(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Broken(_) | Self::CutShort(_))
    }

    /// The status that a request gets which tries again after it. `None` if that is answered.
    pub(super) fn status_for_retries(&self) -> Option<u16> {
        match self {
            Self::Broken(Break::Status(code)) => Some(*code),
            _ => self.is_a_failure().then_some(500),
        }
    }

    /// "a cut connection", to follow "after".
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Completed | Self::Waiting => "a finished turn".into(),
            Self::Canceled => "a canceled turn".into(),
            Self::Failed(_) => "a turn that ends in an error".into(),
            Self::CutShort(Shortfall::Length) => "an answer that the model's limit has cut".into(),
            Self::CutShort(Shortfall::Filter) => "an answer that a filter has cut".into(),
            Self::CutShort(Shortfall::Empty) => "an empty answer".into(),
            Self::Broken(Break::Cut) => "a cut connection".into(),
            Self::Broken(Break::Status(code)) => format!("a response with the status {code}"),
            Self::Broken(Break::Close) => "a stream that closes with no finish event".into(),
        }
    }
}

impl Question {
    pub(super) fn is_answered_by(&self, answer: &Answer) -> bool {
        match &answer.to {
            AnswerTo::Approval(id) => *id == self.approval_id,
            AnswerTo::Call(id) => Some(id) == self.call_id.as_ref(),
        }
    }
}
