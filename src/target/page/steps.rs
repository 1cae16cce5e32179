//! Compiles a fixture's responses, and what a spec asks of the page, into the steps that the driver takes.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use serde_json::Value;

use super::{
    breaks::{self, Interruption, PlannedBreak, unplayable},
    log::{Ending, Moment, Question, Streamed},
    user_steps::Timeline,
};
use crate::{
    contract::{Break, PageAction, Play},
    model::{Body, Role, TextKind},
    protocol::{
        chat::{MockResponses, Opening},
        script::{Close, Decision, OutputEvent, Response, Script, Shortfall},
    },
    view::Fault,
};

/// How many of a response's texts are looked at while they stream.
const MAX_STREAMING_SNAPSHOTS: usize = 4;
/// In bytes of text.
const LONG_CONVERSATION: usize = 10_000;

/// All that is to be done on a page in one play.
pub(super) struct Steps {
    pub list: Vec<Step>,
    pub responses: MockResponses,
    /// It makes the ids of this play new.
    pub salt: String,
    pub pieces: Pieces,
    /// It has so much text that a page may slow down.
    pub is_long: bool,
    /// The places of the events that a failure keeps from the page.
    pub dropped: Vec<Range<usize>>,
    pub purpose: Purpose,
}

/// What reaches the page at a time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pieces {
    Bytes,
    Frames,
    /// All the frames up to the next step that is not the agent's.
    Batches,
}

pub(super) struct Step {
    /// The place of the event that the step belongs to, and that its findings are blamed on.
    pub event: usize,
    pub action: Action,
}

pub(super) enum Action {
    Type(String),
    Submit,
    /// Presses the button for the first of these questions, which are all that are still open.
    Press(Vec<Question>),
    /// Waits for the request that gets the response with this number.
    AwaitRequest(usize),
    /// Sends the frames of the event at this place among those of the conversation, which say this.
    Send(usize, Vec<Streamed>),
    End(Ending),
    Act(PageAction),
    /// Begins a turn with the prompt that the page sends after what the person has done.
    AwaitPrompt,
    /// Sends no more of the response, which the person has stopped or left.
    Abandon,
    /// Answers the requests that nobody asked for: with nothing, or with the status of an error.
    AnswerExtraRequests(Option<u16>),
    Snapshot(Moment),
    AwaitRest,
    /// Measures where the turn stands on the screen.
    Measure,
    /// Runs the timers of the next few seconds.
    RunLateTimers,
    /// Looks for the model's key in all that the page has been sent.
    FindKey,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Check,
    /// The page is looked at after every event.
    Calibration,
}

impl Steps {
    /// The `event` of the steps that follow all that a spec looks at.
    pub(super) const AFTER_THE_END: usize = usize::MAX;

    /// A `play` that names no event of the stream is left out. The runner reports it.
    pub(super) fn compile(
        responses: MockResponses,
        plays: &[Play],
        timeline: &Timeline,
        purpose: Purpose,
    ) -> Result<Self, Fault> {
        let applied = &timeline.events;
        let mut breaks = breaks::by_response(plays, timeline, &responses.script)?;
        let texts = responses.script.messages.iter();
        let pieces = if plays.contains(&Play::Batched) {
            Pieces::Batches
        } else if plays.contains(&Play::Bytes) && responses.can_split_frames() {
            Pieces::Bytes
        } else {
            Pieces::Frames
        };
        let mut steps = Self {
            is_long: texts.map(|it| it.text.len()).sum::<usize>() > LONG_CONVERSATION,
            list: Vec::new(),
            responses,
            salt: format!("{:08x}", fastrand::u32(..)),
            pieces,
            dropped: Vec::new(),
            purpose,
        };
        let mut last_ending = None;
        for number in 0..steps.responses.openings.len() {
            let planned = breaks.remove(&number);
            let has_failed = last_ending.as_ref().is_some_and(Ending::is_a_failure);
            if has_failed && !matches!(steps.responses.openings[number], Opening::Prompt(_)) {
                // The rest of a turn that has failed is never asked for.
                if let Some(planned) = planned {
                    return Err(unplayable(
                        "an earlier failure ends the turn",
                        applied,
                        planned.after,
                    ));
                }
                steps
                    .dropped
                    .push(steps.responses.script.responses[number].events.clone());
                continue;
            }
            let asked_at = steps.add_opening(number, timeline);
            last_ending = steps.add_response(number, asked_at, planned);
        }
        if let (Some(ending), Purpose::Check) = (last_ending, purpose) {
            let extra = Action::AnswerExtraRequests(ending.status_for_retries());
            steps.add(
                Self::AFTER_THE_END,
                [
                    Action::RunLateTimers,
                    extra,
                    Action::Snapshot(Moment::Later),
                    Action::FindKey,
                ],
            );
        }
        timeline.merge_into(&mut steps);
        Ok(steps)
    }

    fn add(&mut self, event: usize, actions: impl IntoIterator<Item = Action>) {
        self.list
            .extend(actions.into_iter().map(|action| Step { event, action }));
    }

    /// Gives the place of the event at which the page asks for the response.
    fn add_opening(&mut self, number: usize, timeline: &Timeline) -> usize {
        let is_calibration = self.purpose == Purpose::Calibration;
        let mut place = self.responses.script.responses[number].events.start;
        match (
            self.responses.openings[number].clone(),
            timeline.action_before(place),
        ) {
            (Opening::Prompt(None), Some(action)) if action.may_send() => {
                self.add(place, [Action::AwaitPrompt]);
            }
            (Opening::Prompt(_), Some(PageAction::Edit { .. })) => {
                self.add(place, [Action::AwaitPrompt]);
            }
            (Opening::Prompt(prompt), action) => {
                // What a click has sent gets no answer from the scenario.
                self.add(place, action.map(|_| Action::AnswerExtraRequests(None)));
                let made_up = || format!("Zprompt{}", number + 1);
                self.add(place, [Action::Type(prompt.unwrap_or_else(made_up))]);
                self.add(
                    place,
                    is_calibration.then_some(Action::Snapshot(Moment::Typed)),
                );
                self.add(place, [Action::Submit]);
            }
            (Opening::Answers(decisions), _) => {
                let questions = self.questions(number - 1, &decisions);
                let places = self.answer_places(number, timeline);
                let mut presses: Vec<_> = questions
                    .into_iter()
                    .enumerate()
                    .map(|(index, question)| {
                        (places.as_ref().map_or(place, |it| it[index]), question)
                    })
                    .collect();
                presses.sort_by_key(|(place, _)| *place);
                for index in 0..presses.len() {
                    place = presses[index].0;
                    let open = presses[index..].iter().map(|(_, it)| it.clone()).collect();
                    self.add(place, [Action::Press(open)]);
                }
            }
            (Opening::ByItself, _) => {}
        }
        self.add(
            place,
            [
                Action::AwaitRequest(number),
                Action::Snapshot(Moment::ResponseStart),
            ],
        );
        place
    }

    /// Where a scenario answers each question of the response before, if it answers them all in a row.
    fn answer_places(&self, number: usize, timeline: &Timeline) -> Option<Vec<usize>> {
        let responses = &self.responses.script.responses;
        let (Close::Waiting(asked), true) = (&responses[number - 1].close, timeline.is_scenario)
        else {
            return None;
        };
        let is_answer = |place: &usize| matches!(timeline.events.at(*place).body, Body::Answer(_));
        let answers = responses[number].events.clone().take_while(is_answer);
        let place_of = |id: &str| {
            let mut answers = answers.clone();
            answers.find(|place| timeline.events.at(*place).scope.action.as_deref() == Some(id))
        };
        asked
            .iter()
            .map(|question| place_of(&question.id))
            .collect()
    }

    /// The questions with which a response ends, each with its answer.
    fn questions(&self, response: usize, decisions: &[Decision]) -> Vec<Question> {
        let script = &self.responses.script;
        let Close::Waiting(asked) = &script.responses[response].close else {
            return Vec::new();
        };
        let calls: Vec<_> = asked
            .iter()
            .map(|it| it.call.map(|call| &script.calls[call]))
            .collect();
        let mut texts = Vec::new();
        for call in &calls {
            let mut own = Vec::from_iter(call.map(|it| it.name.clone()));
            let arguments = call.and_then(|it| serde_json::from_str(&it.arguments).ok());
            add_values(&arguments.unwrap_or_default(), &mut own);
            texts.push(own);
        }
        let is_distinct = |text: &&String| {
            let holders = texts
                .iter()
                .filter(|own| own.iter().any(|it| it.contains(*text)));
            text.len() >= 3 && holders.count() == 1
        };
        let sent_id = |id: &str| self.responses.sent_id(id, response, &self.salt);
        let question = |(number, decision): (usize, &Decision)| Question {
            decision: *decision,
            approval_id: sent_id(&asked[number].id),
            call_id: calls[number].map(|it| sent_id(&it.id)),
            distinct_texts: texts[number].iter().filter(is_distinct).cloned().collect(),
        };
        decisions.iter().enumerate().map(question).collect()
    }

    fn ending_of(&self, number: usize, planned: Option<PlannedBreak>) -> Option<Ending> {
        let response = &self.responses.script.responses[number];
        let is_empty = response.output_events.is_empty() && self.purpose == Purpose::Check;
        let shortfall = response.shortfall.or(is_empty.then_some(Shortfall::Empty));
        let shortfall = shortfall.filter(|_| self.responses.are_from_a_model());
        match (planned.map(|it| it.how), &response.close) {
            (Some(Interruption::Break(how)), _) => Some(Ending::Broken(how)),
            (Some(_), _) | (None, Close::Canceled) => Some(Ending::Canceled),
            (None, Close::Completed) => Some(shortfall.map_or(Ending::Completed, Ending::CutShort)),
            (None, Close::Failed(reason)) => Some(Ending::Failed(reason.clone())),
            (None, Close::Waiting(_)) => Some(Ending::Waiting),
            (None, Close::CutOff) => {
                let has_next = number + 1 < self.responses.openings.len();
                has_next.then_some(Ending::Broken(Break::Close))
            }
        }
    }

    /// Gives how the response ends. `None` if the fixture stops in the middle of it.
    fn add_response(
        &mut self,
        number: usize,
        asked_at: usize,
        planned: Option<PlannedBreak>,
    ) -> Option<Ending> {
        let script = &self.responses.script;
        let response = &script.responses[number];
        let next_opening = self.responses.openings.get(number + 1).cloned();
        let ending = self.ending_of(number, planned);
        let last = planned.map_or(response.events.end - 1, |it| it.after);
        self.dropped.push(last + 1..response.events.end);
        let mut body = body_of(
            response,
            &self.responses,
            last,
            ending.as_ref(),
            self.purpose,
        );
        body.retain(|step| step.event >= asked_at || !matches!(step.action, Action::Send(..)));
        if self.pieces == Pieces::Batches {
            body.retain(|step| !matches!(step.action, Action::Snapshot(Moment::Streaming)));
        }
        for step in &mut body {
            step.event = step.event.max(asked_at);
        }
        self.list.append(&mut body);

        let ending = ending?;
        let ends_at = planned.map_or(last, |it| it.at).max(asked_at);
        let end = match planned.map(|it| it.how) {
            Some(Interruption::Leave) => {
                self.add(
                    ends_at,
                    [Action::Abandon, Action::Snapshot(Moment::AfterAction)],
                );
                return None;
            }
            Some(Interruption::Stop) => Action::Abandon,
            _ => Action::End(ending.clone()),
        };
        // An app may show nothing before its tool has run.
        if ending == Ending::Waiting && self.responses.are_from_a_model() {
            self.add(ends_at, [end]);
            return Some(ending);
        }
        // A page may try again after a failure, and is then refused again.
        let status = ending.status_for_retries();
        let may_go_on = next_opening == Some(Opening::ByItself) && status.is_none();
        let extra = || (!may_go_on).then_some(Action::AnswerExtraRequests(status));
        let rest = (self.purpose == Purpose::Check).then_some(Action::AwaitRest);
        let measure = (rest.is_some() && ending == Ending::Completed).then_some(Action::Measure);
        let snapshot = Action::Snapshot(Moment::Ended);
        self.add(
            ends_at,
            [Some(end), extra(), Some(snapshot), extra(), rest, measure]
                .into_iter()
                .flatten(),
        );
        Some(ending)
    }
}

/// The steps that send a response up to its `last` event.
fn body_of(
    response: &Response,
    responses: &MockResponses,
    last: usize,
    ending: Option<&Ending>,
    purpose: Purpose,
) -> Vec<Step> {
    let start = response.events.start;
    let mut streamed_at = BTreeMap::<usize, Vec<Streamed>>::new();
    let mut last_deltas = BTreeMap::new();
    let optional = responses.optional_messages(response);
    for (event, output_event) in response
        .output_events
        .iter()
        .filter(|(event, _)| *event <= last)
    {
        let streamed = streamed(output_event, &responses.script, &optional);
        if let Some(Streamed::Text { message, .. }) = streamed {
            last_deltas.insert(message, *event);
        }
        streamed_at.entry(*event).or_default().extend(streamed);
    }
    let snapshots: Vec<_> = match purpose {
        Purpose::Check => last_deltas
            .into_values()
            .take(MAX_STREAMING_SNAPSHOTS)
            .collect(),
        Purpose::Calibration => streamed_at.keys().copied().collect(),
    };
    let after_content = streamed_at
        .iter()
        .rfind(|(_, it)| !it.is_empty())
        .map_or(start, |(event, _)| event + 1);
    // The events from here on make the response fail.
    let failure_start = match ending {
        Some(Ending::Failed(_) | Ending::CutShort(_)) => Some(
            after_content
                .min(response.closed_by.unwrap_or(last))
                .max(start),
        ),
        Some(Ending::Broken(Break::Status(_))) => Some(start),
        Some(Ending::Broken(_)) => Some(last + 1),
        _ => None,
    };
    let has_stream = !matches!(ending, Some(Ending::Broken(Break::Status(_))));

    let mut steps = Vec::new();
    for event in start..=last + 1 {
        if failure_start == Some(event) {
            let action = Action::Snapshot(Moment::BeforeFailure);
            steps.push(Step {
                event: event.min(last),
                action,
            });
        }
        if event <= last && has_stream {
            let action = Action::Send(event, streamed_at.remove(&event).unwrap_or_default());
            steps.push(Step { event, action });
            if snapshots.contains(&event) && failure_start.is_none_or(|it| event < it) {
                let action = Action::Snapshot(Moment::Streaming);
                steps.push(Step { event, action });
            }
        }
    }
    steps
}

fn streamed(
    output_event: &OutputEvent,
    script: &Script,
    optional: &BTreeSet<usize>,
) -> Option<Streamed> {
    match *output_event {
        OutputEvent::TextDelta(message, ref delta) => {
            let delta = delta.clone();
            let said = &script.messages[message];
            match (said.kind, &said.role) {
                (TextKind::Reasoning, _) => Some(Streamed::Reasoning(delta)),
                _ if optional.contains(&message) => Some(Streamed::Reasoning(delta)),
                (_, Role::Assistant) => Some(Streamed::Text { message, delta }),
                _ => None,
            }
        }
        OutputEvent::CallStart(call) => Some(Streamed::Call {
            call,
            name: script.calls[call].name.clone(),
            arguments: script.calls[call].arguments.clone(),
        }),
        OutputEvent::CallOutcome(call) => Some(Streamed::Outcome {
            call,
            outcome: script.calls[call].outcome.clone()?,
        }),
        _ => None,
    }
}

/// Adds each string and number in some JSON.
fn add_values(json: &Value, texts: &mut Vec<String>) {
    match json {
        Value::String(text) => texts.push(text.clone()),
        Value::Number(number) => texts.push(number.to_string()),
        Value::Array(items) => items.iter().for_each(|it| add_values(it, texts)),
        Value::Object(members) => members.values().for_each(|it| add_values(it, texts)),
        Value::Null | Value::Bool(_) => {}
    }
}
