//! Where a page will ask again, and what makes it. A script has a response wherever the
//! conversation waited, but a page comes back only for a reason that it can see.

use std::mem::take;

use foldhash::HashMap;

use super::waits::Waits;
use crate::{
    model::{Body, Event, Role, TextKind},
    protocol::script::{
        CallOutcome, Close, Decision, LeftOut, OutputEvent, Question, ReplyKind, Response, Script,
    },
    text::is_blank,
};

/// What makes the page ask for a response.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Opening {
    /// With the user's text, if the fixture has it.
    Prompt(Option<String>),
    /// The decision on each question that the response before left open.
    Answers(Vec<Decision>),
    /// The page has run a tool, and goes on unasked.
    ByItself,
}

/// Joins the responses of a script that is to be encoded, and gives the opening of each that is left.
pub(super) fn join_responses(script: &mut Script, events: &[Event]) -> Vec<Opening> {
    let decisions = decisions(script);
    let mut waits = Waits::of(script);
    let mut planned: Vec<Response> = Vec::new();
    for mut response in take(&mut script.responses) {
        let Some(last) = planned.last_mut() else {
            planned.push(response);
            continue;
        };
        let stops = match last.close {
            Close::Waiting(_) => waits.settle(last),
            // A turn that starts inside another, as a subagent's does, is no new prompt.
            _ => last.closed_by < Some(response.events.start),
        };
        if stops {
            take_prompt_from(last, &mut response, events);
            planned.push(response);
        } else {
            join(last, response);
        }
    }
    if let Some(last) = planned.last_mut()
        && matches!(last.close, Close::Waiting(_))
        && !waits.settle(last)
    {
        last.close = Close::CutOff;
    }
    script.responses = planned;
    let openings = openings(script, &decisions);
    ask_abandoned_approvals(script);
    if waits.has_lost_questions() {
        script.left_out.insert(LeftOut::Questions);
    }
    openings
}

/// The page is asked for these too, though the person then stops or leaves, and a prompt opens the next response.
fn ask_abandoned_approvals(script: &mut Script) {
    for response in &mut script.responses {
        let questions = take(&mut response.abandoned);
        if !questions.is_empty()
            && questions
                .iter()
                .all(|it| it.is_approval && it.call.is_some())
        {
            response.close = Close::Waiting(questions);
            script.left_out.remove(&LeftOut::Questions);
        }
    }
}

/// Gives the opening of each response of a recording, whose responses stay those that the server sent.
pub(super) fn follow_recording(script: &mut Script, events: &[Event]) -> Vec<Opening> {
    let decisions = decisions(script);
    let mut recorded: Vec<Response> = Vec::new();
    let mut output_events = Vec::new();
    for mut response in take(&mut script.responses) {
        output_events.append(&mut response.output_events);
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
    output_events.sort_by_key(|(place, _)| *place);
    for (place, output_event) in output_events {
        let holder = recorded.partition_point(|it| it.events.end <= place);
        recorded[holder].output_events.push((place, output_event));
    }
    script.responses = recorded;
    mend_closes(script, events);
    let openings = openings(script, &decisions);
    for response in &mut script.responses {
        let is_sent = |(place, _): &(usize, OutputEvent)| !events[*place].is_from_request();
        response.output_events.retain(is_sent);
    }
    openings
}

/// A script completes a response that was cut off, or whose tool the page ran, if another follows.
fn mend_closes(script: &mut Script, events: &[Event]) {
    for next in 1..script.responses.len() {
        let following = &script.responses[next];
        let brings_result = following.output_events.iter().any(|(place, output_event)| {
            matches!(output_event, OutputEvent::CallOutcome(_)) && events[*place].is_from_request()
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

/// What the person said to each question, by the place of the event that asks it.
fn decisions(script: &Script) -> HashMap<usize, ReplyKind> {
    let mut decisions = HashMap::default();
    for [response, next] in script.responses.array_windows() {
        if let Close::Waiting(questions) = &response.close {
            let pairs = questions.iter().zip(&next.replies);
            decisions.extend(pairs.map(|(question, reply)| (question.place, reply.kind)));
        }
    }
    decisions
}

fn join(response: &mut Response, mut next: Response) {
    response.events.end = next.events.end;
    response.output_events.append(&mut next.output_events);
    let ends_later = response.closed_by > next.closed_by.max(Some(next.events.start));
    if !ends_later || matches!(next.close, Close::Waiting(_)) {
        response.close = next.close;
        response.closed_by = next.closed_by;
        response.shortfall = next.shortfall;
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
        let is_prompts =
            |(place, _): &mut (usize, OutputEvent)| *place >= border && is_prompt(place);
        let moved: Vec<_> = earlier.output_events.extract_if(.., is_prompts).collect();
        response.output_events.splice(..0, moved);
    }
}

fn openings(script: &Script, decisions: &HashMap<usize, ReplyKind>) -> Vec<Opening> {
    let decision = |question: &Question| {
        let outcome = question
            .call
            .and_then(|it| script.calls[it].outcome.as_ref());
        match (decisions.get(&question.place), outcome) {
            (Some(ReplyKind::Decided(decision)), _) => *decision,
            (Some(ReplyKind::Withdrawn), _) => Decision::Reject,
            // A recording without its requests shows the answer only by what came of it.
            (_, Some(CallOutcome::Denied(_))) => Decision::Reject,
            _ => Decision::Approve,
        }
    };
    let mut openings = Vec::new();
    let mut close = &Close::Completed;
    for response in &script.responses {
        openings.push(match close {
            Close::Waiting(questions) if questions.is_empty() => Opening::ByItself,
            Close::Waiting(questions) => Opening::Answers(questions.iter().map(decision).collect()),
            _ => Opening::Prompt(prompt_of(response, script)),
        });
        close = &response.close;
    }
    openings
}

/// The user's last words. A recorded request may hold earlier ones too.
fn prompt_of(response: &Response, script: &Script) -> Option<String> {
    let mut started = response
        .output_events
        .iter()
        .filter_map(|(_, output_event)| match output_event {
            OutputEvent::TextStart(message) => Some(&script.messages[*message]),
            _ => None,
        });
    let prompt = started.rfind(|it| it.role == Role::User && it.kind == TextKind::Speech)?;
    Some(prompt.text.clone()).filter(|text| !is_blank(text))
}
