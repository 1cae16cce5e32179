//! How each response begins and ends: the questions that it leaves, and the replies that it follows.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Close, Decision, Hide, Question, Reply, ReplyKind, Shortfall};
use crate::model::{Answer, AnswerKind, Body, Ending, Event, Protocol, TurnNumber};

/// How the words begin with which a person says yes.
const APPROVALS: [&str; 3] = ["approve", "accept", "allow"];

/// The back and forth between the agent and the person.
#[derive(Default)]
pub(super) struct Exchanges<'c> {
    responses: Vec<Exchange<'c>>,
    /// For each turn, the newest of its responses.
    last_responses: Vec<usize>,
    unanswered: IndexMap<&'c str, Asked<'c>>,
    endings: HashMap<TurnNumber, (usize, &'c Event)>,
    pub thread: Option<&'c str>,
    /// A question was answered in another turn, or not at all.
    pub has_lost_questions: bool,
}

/// One response.
#[derive(Default)]
struct Exchange<'c> {
    events: Range<usize>,
    id: Option<&'c str>,
    /// Its place in `last_responses`.
    turn_place: usize,
    /// The turn that it starts or goes on with, if any event says so.
    turn: Option<TurnNumber>,
    /// The questions that were answered just before it.
    answered: Vec<(Asked<'c>, ReplyKind)>,
    ends_waiting: bool,
    abandoned: Vec<Asked<'c>>,
    /// The place of its last event that asks or waits.
    last_wait: Option<usize>,
}

struct Asked<'c> {
    id: &'c str,
    event: &'c Event,
    place: usize,
    call: Option<usize>,
}

impl<'c> Exchanges<'c> {
    pub(super) fn begin_response(&mut self, events: &'c [Event], start: usize) {
        let goes_on = matches!(events[0].body, Body::Answer(_) | Body::TurnContinued);
        let mut exchange = Exchange {
            events: start..start + events.len(),
            id: events.iter().find_map(|it| it.scope.response.as_deref()),
            ..Exchange::default()
        };
        match self.responses.last() {
            Some(previous) if goes_on => {
                exchange.turn = previous.turn;
                exchange.turn_place = previous.turn_place;
                self.last_responses[previous.turn_place] = self.responses.len();
            }
            _ => {
                self.has_lost_questions |= !self.unanswered.is_empty();
                let unanswered = std::mem::take(&mut self.unanswered).into_values();
                if let Some(previous) = self.responses.last_mut()
                    && previous
                        .turn
                        .is_some_and(|it| !self.endings.contains_key(&it))
                {
                    previous.abandoned.extend(unanswered);
                }
                exchange.turn_place = self.last_responses.len();
                self.last_responses.push(self.responses.len());
            }
        }
        self.responses.push(exchange);
    }

    /// The newest response of the turn that this response is in.
    pub(super) fn last_of_turn(&self, response: usize) -> usize {
        self.last_responses[self.responses[response].turn_place]
    }

    /// `call` is the place of the call that the event names.
    pub(super) fn add(
        &mut self,
        event: &'c Event,
        place: usize,
        turn: TurnNumber,
        call: Option<usize>,
    ) {
        self.thread = self.thread.or(event.scope.thread.as_deref());
        let Some(exchange) = self.responses.last_mut() else {
            return;
        };
        match &event.body {
            Body::TurnStarted => exchange.turn = Some(turn),
            Body::TurnWaiting => {
                exchange.ends_waiting = true;
                exchange.last_wait = Some(place);
            }
            Body::TurnEnded(_) => {
                exchange.turn.get_or_insert(turn);
                self.endings.insert(turn, (place, event));
            }
            Body::Request(_) => {
                let id = event.scope.action.as_deref().unwrap_or(&event.id);
                self.unanswered.insert(
                    id,
                    Asked {
                        id,
                        event,
                        place,
                        call,
                    },
                );
                exchange.last_wait = Some(place);
            }
            Body::Answer(answer) => {
                let id = event.scope.action.as_deref().unwrap_or_default();
                if let Some(asked) = self.unanswered.shift_remove(id) {
                    exchange.answered.push((asked, reply_kind(answer)));
                }
            }
            _ => {}
        }
    }

    pub(super) fn events(&self, response: usize) -> Range<usize> {
        self.responses[response].events.clone()
    }

    pub(super) fn closed_by(&self, response: usize) -> Option<usize> {
        let exchange = &self.responses[response];
        match exchange.turn.and_then(|turn| self.endings.get(&turn)) {
            Some((place, _)) if self.last_of_turn(response) == response => Some(*place),
            _ => exchange.last_wait,
        }
    }

    /// What the `finishReason` of the turn's last event says.
    pub(super) fn shortfall(&self, response: usize) -> Option<Shortfall> {
        let turn = self.responses[response].turn;
        let (_, end) = self
            .endings
            .get(&turn.filter(|_| self.last_of_turn(response) == response)?)?;
        match &*end.facts().text(&["finishReason"])? {
            "length" => Some(Shortfall::Length),
            "content-filter" | "content_filter" => Some(Shortfall::Filter),
            _ => None,
        }
    }

    pub(super) fn id(&self, response: usize) -> Option<&'c str> {
        self.responses[response].id
    }

    pub(super) fn replies(&self, response: usize, hide: Hide) -> Vec<Reply> {
        let reply = |(asked, kind): &(Asked, ReplyKind)| Reply {
            question: hide(asked.id).into(),
            kind: *kind,
        };
        self.responses[response]
            .answered
            .iter()
            .map(reply)
            .collect()
    }

    pub(super) fn abandoned(&self, response: usize, hide: Hide) -> Vec<Question> {
        let abandoned = self.responses[response].abandoned.iter();
        abandoned.map(|asked| asked.question(hide)).collect()
    }

    pub(super) fn close(&mut self, response: usize, hide: Hide) -> Close {
        if self.last_of_turn(response) != response {
            let answered = self.responses[response + 1].answered.iter();
            return Close::Waiting(answered.map(|(asked, _)| asked.question(hide)).collect());
        }
        let exchange = &self.responses[response];
        let is_last = response + 1 == self.responses.len();
        if let Some((_, end)) = exchange.turn.and_then(|turn| self.endings.get(&turn)) {
            self.has_lost_questions |= is_last && !self.unanswered.is_empty();
            return close_of(end, hide);
        }
        if is_last && (exchange.ends_waiting || !self.unanswered.is_empty()) {
            let unanswered = self.unanswered.values();
            return Close::Waiting(unanswered.map(|asked| asked.question(hide)).collect());
        }
        // No response can begin while another is under way, so only the last can be cut off.
        if is_last && exchange.turn.is_some() {
            Close::CutOff
        } else {
            Close::Completed
        }
    }
}

impl Asked<'_> {
    fn is_approval(&self) -> bool {
        let Body::Request(request) = &self.event.body else {
            return false;
        };
        let controls = &request.controls;
        controls.iter().any(|it| is_yes(it)) || (controls.is_empty() && self.call.is_some())
    }

    fn question(&self, hide: Hide) -> Question {
        // In the other protocols, the title of a request may be a label of ours.
        let title = match self.event.details.protocol {
            Protocol::Lime | Protocol::AgUi => Some(self.event.title()),
            Protocol::AppServer | Protocol::AiSdk => None,
        };
        let text = self.event.filled_detail().or(title);
        Question {
            id: hide(self.id).into(),
            place: self.place,
            is_approval: self.is_approval(),
            call: self.call,
            text: text.map(|text| hide(text).into()),
        }
    }
}

fn close_of(end: &Event, hide: Hide) -> Close {
    match end.ending() {
        Some(Ending::Failed) => {
            let in_payload = end.facts().text(&["error", "message"]);
            let reason = end.filled_detail().or(in_payload.as_deref());
            Close::Failed(hide(reason.unwrap_or_default()).into())
        }
        Some(Ending::Canceled) => Close::Canceled,
        Some(Ending::Completed) | None => Close::Completed,
    }
}

fn is_yes(word: &str) -> bool {
    APPROVALS.iter().any(|it| word.starts_with(it))
}

fn reply_kind(answer: &Answer) -> ReplyKind {
    match answer.decision.as_deref() {
        _ if answer.kind == AnswerKind::Withdrawn => ReplyKind::Withdrawn,
        Some("cancel" | "canceled" | "cancelled") => ReplyKind::Withdrawn,
        _ if answer.is_refusal() => ReplyKind::Decided(Decision::Reject),
        Some(word) if is_yes(word) => ReplyKind::Decided(Decision::Approve),
        _ => ReplyKind::Unknown,
    }
}
