//! Where a page will ask again, and what makes it. A script has a response wherever the
//! conversation waited, but a page comes back only for a reason that it can see.

use std::{collections::VecDeque, mem::take};

use foldhash::{HashMap, HashSet};

use super::{Opening, PageProtocol, Verdict, is_from_request};
use crate::{
    model::{Body, Event, Role, TextKind},
    protocol::script::{CallOutcome, Close, Cue, Decision, LeftOut, Question, Response, Script},
    text::is_blank,
};

/// Joins the responses of a script that is to be encoded, and gives the opening of each that is left.
pub(super) fn plan(script: &mut Script, events: &[Event], protocol: PageProtocol) -> Vec<Opening> {
    let decisions = decisions(script);
    let lives = Lives::of(script);
    let mut unasked = questions_by_place(script);
    let mut planned: Vec<Response> = Vec::new();
    for mut response in take(&mut script.responses) {
        let Some(last) = planned.last_mut() else {
            planned.push(response);
            continue;
        };
        let border = response.events.start;
        let goes_on = match &last.close {
            Close::Waiting(answered) => {
                let is_for_tool = answered.is_empty() && lives.has_running_call(last);
                // They were put to the person with an earlier question.
                let is_settled =
                    |it: &Question| unasked.front().is_none_or(|next| it.place < next.place);
                let can_ask = |it: &Question| lives.can_ask(it, last, protocol);
                let has_question = answered.iter().any(|it| !is_settled(it) && can_ask(it));
                if has_question {
                    ask(&mut unasked, last, &lives, protocol, script);
                }
                !has_question && !is_for_tool
            }
            // A turn that starts inside another, as a subagent's does, is no new prompt.
            _ => last.closed_by.is_some_and(|place| place >= border),
        };
        if goes_on {
            join(last, response);
        } else {
            take_prompt_from(last, &mut response, events);
            planned.push(response);
        }
    }
    if let Some(last) = planned.last_mut()
        && matches!(last.close, Close::Waiting(_))
    {
        ask(&mut unasked, last, &lives, protocol, script);
        if matches!(&last.close, Close::Waiting(asked) if asked.is_empty())
            && (!lives.has_running_call(last) || script.left_out.contains(&LeftOut::Questions))
        {
            last.close = Close::CutOff;
        }
    }
    if !unasked.is_empty() {
        script.left_out.insert(LeftOut::Questions);
    }
    script.responses = planned;
    openings(script, &decisions)
}

/// The same for a recording, whose responses are those that the server sent.
pub(super) fn follow_recording(script: &mut Script, events: &[Event]) -> Vec<Opening> {
    let decisions = decisions(script);
    let mut recorded: Vec<Response> = Vec::new();
    let mut cues = Vec::new();
    for mut response in take(&mut script.responses) {
        cues.append(&mut response.cues);
        let mut own = events[response.events.clone()].iter();
        let is_requested = own.any(|event| {
            matches!(event.body, Body::TurnStarted | Body::TurnContinued)
                && event.details.wire_name != "RUN_ERROR"
        });
        match recorded.last_mut() {
            Some(last) if !is_requested => join(last, response),
            _ => recorded.push(response),
        }
    }
    cues.sort_by_key(|(place, _)| *place);
    for (place, cue) in cues {
        let holder = recorded.partition_point(|it| it.events.end <= place);
        recorded[holder].cues.push((place, cue));
    }
    script.responses = recorded;
    mend_closes(script, events);
    let openings = openings(script, &decisions);
    for response in &mut script.responses {
        let is_sent = |(place, _): &(usize, Cue)| !is_from_request(&events[*place]);
        response.cues.retain(is_sent);
    }
    openings
}

/// A script completes a response that was cut off, or whose tool the page ran, if another follows.
fn mend_closes(script: &mut Script, events: &[Event]) {
    for next in 1..script.responses.len() {
        let following = &script.responses[next];
        let brings_result = following.cues.iter().any(|(place, cue)| {
            matches!(cue, Cue::CallOutcome(_)) && is_from_request(&events[*place])
        });
        let goes_on = brings_result && prompt_of(following, script).is_none();
        let response = &mut script.responses[next - 1];
        match (&response.close, response.closed_by) {
            (Close::Completed, None) => response.close = Close::CutOff,
            (Close::Completed, Some(_)) if goes_on => response.close = Close::Waiting(Vec::new()),
            _ => {}
        }
    }
}

/// When each call runs, by the places of events.
struct Lives {
    starts: HashMap<usize, usize>,
    ends: HashMap<usize, usize>,
}

impl Lives {
    fn of(script: &Script) -> Self {
        let (mut starts, mut ends) = (HashMap::default(), HashMap::default());
        for (place, cue) in script.responses.iter().flat_map(|it| &it.cues) {
            match cue {
                Cue::CallStart(call) => starts.insert(*call, *place),
                Cue::CallOutcome(call) => ends.insert(*call, *place),
                _ => None,
            };
        }
        Self { starts, ends }
    }

    fn runs_after(&self, call: usize, response: &Response) -> bool {
        let border = response.events.end;
        self.starts.get(&call).is_some_and(|start| *start < border)
            && self.ends.get(&call).is_none_or(|end| *end >= border)
    }

    fn has_running_call(&self, response: &Response) -> bool {
        let mut cues = response.cues.iter();
        cues.any(|(_, cue)| matches!(cue, Cue::CallStart(call) if self.runs_after(*call, response)))
    }

    /// Buttons can answer only yes or no, and the AI SDK asks only whether a call may run.
    fn can_ask(&self, question: &Question, response: &Response, protocol: PageProtocol) -> bool {
        let is_about_call = question
            .call
            .is_some_and(|it| self.runs_after(it, response));
        question.is_approval && (is_about_call || protocol == PageProtocol::AgUi)
    }
}

/// Ends a response with all the questions that are open by then.
fn ask(
    unasked: &mut VecDeque<Asking>,
    response: &mut Response,
    lives: &Lives,
    protocol: PageProtocol,
    script: &mut Script,
) {
    let border = response.events.end;
    let mut asked = Vec::new();
    let mut calls = HashSet::default();
    while let Some(next) = unasked.pop_front_if(|it| it.place < border) {
        let mut question = next.question;
        let is_open = next.open_until >= border;
        question
            .call
            .take_if(|call| !lives.runs_after(*call, response));
        // A call has room for one approval.
        let is_second = question.call.is_some_and(|call| !calls.insert(call));
        if is_open && !is_second && lives.can_ask(&question, response, protocol) {
            asked.push(question);
        } else {
            script.left_out.insert(LeftOut::Questions);
        }
    }
    response.close = Close::Waiting(asked);
}

/// A question that has not been put to the page yet.
struct Asking {
    question: Question,
    place: usize,
    /// The place at which the answers begin that hold its own.
    open_until: usize,
}

fn questions_by_place(script: &Script) -> VecDeque<Asking> {
    let mut all = Vec::new();
    for response in &script.responses {
        if let Close::Waiting(questions) = &response.close {
            all.extend(questions.iter().map(|question| Asking {
                question: question.clone(),
                place: question.place,
                open_until: response.events.end,
            }));
        }
    }
    all.sort_by_key(|it| it.place);
    all.into()
}

/// What the person said to each question, by the place of the event that asks it.
fn decisions(script: &Script) -> HashMap<usize, Decision> {
    let mut decisions = HashMap::default();
    for [response, next] in script.responses.array_windows() {
        if let Close::Waiting(questions) = &response.close {
            let pairs = questions.iter().zip(&next.replies);
            decisions.extend(pairs.map(|(question, reply)| (question.place, reply.decision)));
        }
    }
    decisions
}

fn join(response: &mut Response, mut next: Response) {
    response.events.end = next.events.end;
    response.cues.append(&mut next.cues);
    let ends_later = response.closed_by > next.closed_by.max(Some(next.events.start));
    if !ends_later || matches!(next.close, Close::Waiting(_)) {
        response.close = next.close;
        response.closed_by = next.closed_by;
    }
}

/// A prompt comes before the start of its turn, where it seems to be part of the response before.
fn take_prompt_from(earlier: &mut Response, response: &mut Response, events: &[Event]) {
    let (Some(closed_by), false) = (
        earlier.closed_by,
        matches!(earlier.close, Close::Waiting(_)),
    ) else {
        return;
    };
    let is_prompt = |place: &usize| *events[*place].scope.speaker() == Role::User;
    if let Some(border) = (closed_by + 1..earlier.events.end).find(is_prompt) {
        earlier.events.end = border;
        response.events.start = border;
        let is_prompts = |(place, _): &mut (usize, Cue)| *place >= border && is_prompt(place);
        let moved: Vec<_> = earlier.cues.extract_if(.., is_prompts).collect();
        response.cues.splice(..0, moved);
    }
}

fn openings(script: &Script, decisions: &HashMap<usize, Decision>) -> Vec<Opening> {
    let verdict = |question: &Question| {
        let outcome = question
            .call
            .and_then(|it| script.calls[it].outcome.as_ref());
        match (decisions.get(&question.place), outcome) {
            (Some(Decision::Approved), _) => Verdict::Approve,
            (Some(Decision::Refused | Decision::Withdrawn), _) => Verdict::Reject,
            // A recording without its requests shows the answer only by what came of it.
            (_, Some(CallOutcome::Denied(_))) => Verdict::Reject,
            _ => Verdict::Approve,
        }
    };
    let mut openings = Vec::new();
    let mut close = &Close::Completed;
    for response in &script.responses {
        openings.push(match close {
            Close::Waiting(questions) if questions.is_empty() => Opening::ByItself,
            Close::Waiting(questions) => Opening::Answers(questions.iter().map(verdict).collect()),
            _ => Opening::Prompt(prompt_of(response, script)),
        });
        close = &response.close;
    }
    openings
}

/// The user's last words. A recorded request may hold earlier ones too.
fn prompt_of(response: &Response, script: &Script) -> Option<String> {
    let mut started = response.cues.iter().filter_map(|(_, cue)| match cue {
        Cue::TextStart(message) => Some(&script.messages[*message]),
        _ => None,
    });
    let prompt = started.rfind(|it| it.role == Role::User && it.kind == TextKind::Speech)?;
    Some(prompt.text.clone()).filter(|text| !is_blank(text))
}
