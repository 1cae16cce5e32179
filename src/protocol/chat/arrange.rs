//! Makes the output events of each response those that a server would send to a page.

use std::mem::take;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::Opening;
use crate::{
    model::{Role, TextKind},
    protocol::script::{
        Audience, CallOutcome, Close, Decision, LeftOut, Message, OutputEvent, Response, Script,
    },
    text::is_blank,
};

pub(super) fn for_page(script: &mut Script, openings: &[Opening]) {
    script.audience = Audience::Page;
    word_failures(script, openings);
    move_texts_to_their_events(script);
    end_texts_at_failures(script);
    let mut responses = take(&mut script.responses);
    for (response, opening) in responses.iter_mut().zip(openings) {
        // The page knows what it answered.
        response.replies.clear();
        drop_words_of_others(response, opening, script);
        keep_texts_within(response, &mut script.messages);
    }
    script.responses = responses;
}

/// A model only asks for a call. The app really runs it, so only calls of the user's `tool` are left, and the
/// app comes back with their results. A model asks for no approval.
pub(super) fn for_model(script: &mut Script, openings: &mut Vec<Opening>, tool: Option<&str>) {
    let mut arranged: Vec<Response> = Vec::new();
    for (mut response, opening) in take(&mut script.responses).into_iter().zip(take(openings)) {
        let output_events = take(&mut response.output_events);
        if matches!(opening, Opening::Answers(_)) {
            script.left_out.insert(LeftOut::Questions);
        }
        match (arranged.last_mut(), opening) {
            (Some(last), Opening::Answers(_) | Opening::ByItself) => {
                last.events.end = response.events.end;
                (last.close, last.closed_by) = (response.close, response.closed_by);
                last.shortfall = response.shortfall;
            }
            (_, opening) => {
                arranged.push(response);
                openings.push(opening);
            }
        }
        for (place, output_event) in output_events {
            let last = arranged.last_mut().expect("one was just added");
            let is_call = |(_, it): &(usize, OutputEvent)| matches!(it, OutputEvent::CallStart(_));
            match output_event {
                OutputEvent::CallStart(call) if Some(&*script.calls[call].name) != tool => {
                    script.left_out.insert(LeftOut::Calls);
                }
                OutputEvent::CallOutcome(call) if Some(&*script.calls[call].name) == tool => {
                    if last.output_events.iter().any(is_call) && place > last.events.start {
                        let next = last.split_for_results(place);
                        arranged.push(next);
                        openings.push(Opening::ByItself);
                    }
                    let last = arranged.last_mut().expect("one was just added");
                    last.output_events.push((place, output_event));
                }
                OutputEvent::CallStart(_)
                | OutputEvent::TextStart(_)
                | OutputEvent::TextDelta(..) => {
                    last.output_events.push((place, output_event));
                }
                _ => {}
            }
        }
    }
    script.responses = arranged;
}

/// Adds a message in which the assistant says nothing.
pub(crate) fn add_empty_message(
    place: usize,
    response: &mut Response,
    messages: &mut Vec<Message>,
) {
    response
        .output_events
        .push((place, OutputEvent::TextStart(messages.len())));
    response
        .output_events
        .push((place, OutputEvent::TextEnd(messages.len())));
    messages.push(Message {
        id: format!("silence:{}", messages.len()),
        kind: TextKind::Speech,
        role: Role::Assistant,
        text: String::new(),
    });
}

/// A call is denied if, and only if, the person said no. A failure has words for a page to show.
fn word_failures(script: &mut Script, openings: &[Opening]) {
    let mut refused = HashSet::default();
    for (response, next) in script.responses.iter().zip(openings.iter().skip(1)) {
        if let (Close::Waiting(questions), Opening::Answers(decisions)) = (&response.close, next) {
            let answers = questions.iter().zip(decisions);
            let refusals = answers.filter(|(_, decision)| **decision == Decision::Reject);
            refused.extend(refusals.filter_map(|(question, _)| question.call));
        }
    }
    let or = |reason: String, usual: &str| {
        if is_blank(&reason) {
            usual.into()
        } else {
            reason
        }
    };
    for (number, call) in script.calls.iter_mut().enumerate() {
        call.outcome = call.outcome.take().map(|outcome| match outcome {
            CallOutcome::Error(reason) | CallOutcome::Denied(reason)
                if refused.contains(&number) =>
            {
                CallOutcome::Denied(or(reason, "The call was denied."))
            }
            CallOutcome::Error(reason) => CallOutcome::Error(or(reason, "The tool failed.")),
            CallOutcome::Denied(reason) => CallOutcome::Error(or(reason, "The call was canceled.")),
            output @ CallOutcome::Output(_) => output,
        });
    }
    for response in &mut script.responses {
        if let Close::Failed(reason) = &mut response.close {
            *reason = or(take(reason), "The run failed.");
        }
    }
}

/// A script ends a text in the response in which it began, which would show a page what is said
/// after an approval before it is given. The parts of a call do stay together.
fn move_texts_to_their_events(script: &mut Script) {
    let responses = &mut script.responses;
    for number in 0..responses.len() {
        let last = responses[number].events.end - 1;
        for (place, output_event) in take(&mut responses[number].output_events) {
            if place > last && message_of(&output_event).is_some() {
                let holder = responses.partition_point(|it| it.events.end <= place);
                responses[holder].output_events.push((place, output_event));
            } else {
                responses[number].output_events.push((place, output_event));
            }
        }
        let output_events = &mut responses[number].output_events;
        output_events.sort_by_key(|(place, _)| *place);
        for (place, _) in output_events {
            *place = last.min(*place);
        }
    }
}

/// What a text says after a call has failed becomes a new message, as it would from a model that has been told.
fn end_texts_at_failures(script: &mut Script) {
    for response in &mut script.responses {
        let mut open = IndexSet::new();
        for (place, output_event) in take(&mut response.output_events) {
            match output_event {
                OutputEvent::TextStart(message) | OutputEvent::TextDelta(message, _) => {
                    open.insert(message);
                }
                OutputEvent::CallOutcome(call) if script.calls[call].has_failed() => {
                    let ends = open.drain(..).map(|it| (place, OutputEvent::TextEnd(it)));
                    response.output_events.extend(ends);
                }
                _ => {}
            }
            response.output_events.push((place, output_event));
        }
    }
}

/// The page has the prompt already, and shows no other words that are not the assistant's.
fn drop_words_of_others(response: &mut Response, opening: &Opening, script: &mut Script) {
    response.output_events.retain(|(_, output_event)| {
        let Some(message) = message_of(output_event).map(|it| &script.messages[it]) else {
            return true;
        };
        let is_prompt = matches!(opening, Opening::Prompt(Some(text)) if *text == message.text);
        if message.role != Role::Assistant && !is_prompt {
            script.left_out.insert(LeftOut::MessagesOfOthers);
        }
        message.role == Role::Assistant
    });
}

/// A text that goes on after its end, or from an earlier response, becomes a new message. A
/// response that is not broken off ends its texts.
fn keep_texts_within(response: &mut Response, messages: &mut Vec<Message>) {
    let last_place = response.last_place();
    // For each open text, the message that it is sent as.
    let mut open = IndexMap::new();
    for (place, output_event) in take(&mut response.output_events) {
        let output_event = match output_event {
            OutputEvent::TextStart(message) => {
                open.insert(message, message);
                output_event
            }
            OutputEvent::TextDelta(message, delta) => {
                let sent_as = open.entry(message).or_insert_with(|| {
                    let rest = Message {
                        id: format!("{}:{}", messages[message].id, messages.len()),
                        kind: messages[message].kind,
                        role: Role::Assistant,
                        text: String::new(),
                    };
                    response
                        .output_events
                        .push((place, OutputEvent::TextStart(messages.len())));
                    messages.push(rest);
                    messages.len() - 1
                });
                OutputEvent::TextDelta(*sent_as, delta)
            }
            OutputEvent::TextEnd(message) => match open.swap_remove(&message) {
                Some(sent_as) => OutputEvent::TextEnd(sent_as),
                None => continue,
            },
            other => other,
        };
        response.output_events.push((place, output_event));
    }
    if matches!(response.close, Close::Completed | Close::Waiting(_)) {
        let ends = open
            .into_values()
            .map(|it| (last_place, OutputEvent::TextEnd(it)));
        response.output_events.extend(ends);
    }
}

fn message_of(output_event: &OutputEvent) -> Option<usize> {
    match output_event {
        OutputEvent::TextStart(message)
        | OutputEvent::TextDelta(message, _)
        | OutputEvent::TextEnd(message) => Some(*message),
        _ => None,
    }
}
