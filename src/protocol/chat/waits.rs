//! Which of a conversation's waits a page can be made to share.
//!
//! A page can be asked only whether a call may run. The AI SDK has no other question, and an AG-UI
//! page may have no buttons for one, and would then wait for ever.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::protocol::script::{Close, OutputEvent, Question, Response, Script};

/// Every number but a call's is the place of an event.
pub(super) struct Waits {
    /// In the order of their events, each with the end of the last response that it is open in.
    unasked: VecDeque<(Question, usize)>,
    call_starts: HashMap<usize, usize>,
    call_ends: HashMap<usize, usize>,
    has_passed_over: bool,
}

impl Waits {
    pub(super) fn of(script: &Script) -> Self {
        let mut unasked = Vec::new();
        let (mut call_starts, mut call_ends) = (HashMap::default(), HashMap::default());
        for response in &script.responses {
            if let Close::Waiting(questions) = &response.close {
                unasked.extend(questions.iter().map(|it| (it.clone(), response.events.end)));
            }
            for (place, output_event) in &response.output_events {
                match output_event {
                    OutputEvent::CallStart(call) => call_starts.insert(*call, *place),
                    OutputEvent::CallOutcome(call) => call_ends.insert(*call, *place),
                    _ => None,
                };
            }
        }
        unasked.sort_by_key(|(question, _)| question.place);
        Self {
            unasked: unasked.into(),
            call_starts,
            call_ends,
            has_passed_over: false,
        }
    }

    /// Gives whether the page waits where this response does. If a person is to answer, the
    /// response gets all the questions that are open by then.
    pub(super) fn settle(&mut self, response: &mut Response) -> bool {
        let border = response.events.end;
        let Close::Waiting(answered_next) = &mut response.close else {
            return false;
        };
        if answered_next.is_empty() {
            let mut output_events = response.output_events.iter().rev();
            return output_events.any(
                |(_, it)| matches!(it, OutputEvent::CallStart(call) if self.runs_at(*call, border)),
            );
        }
        // Any before it were put to the person together with an earlier one.
        let first_unasked = self.unasked.front().map_or(border, |(it, _)| it.place);
        let is_due = |it: &Question| it.place >= first_unasked && self.can_ask(it, border);
        if !answered_next.iter().any(is_due) {
            return false;
        }
        *answered_next = self.take_open_at(border);
        true
    }

    pub(super) fn has_lost_questions(&self) -> bool {
        self.has_passed_over || !self.unasked.is_empty()
    }

    fn take_open_at(&mut self, border: usize) -> Vec<Question> {
        let mut open = Vec::new();
        let mut calls = HashSet::default();
        while let Some((question, open_until)) =
            self.unasked.pop_front_if(|(it, _)| it.place < border)
        {
            // A call has room for one approval.
            if open_until >= border
                && self.can_ask(&question, border)
                && calls.insert(question.call)
            {
                open.push(question);
            } else {
                self.has_passed_over = true;
            }
        }
        open
    }

    fn can_ask(&self, question: &Question, border: usize) -> bool {
        question.is_approval && question.call.is_some_and(|call| self.runs_at(call, border))
    }

    fn runs_at(&self, call: usize, border: usize) -> bool {
        self.call_starts
            .get(&call)
            .is_some_and(|start| *start < border)
            && self.call_ends.get(&call).is_none_or(|end| *end >= border)
    }
}
