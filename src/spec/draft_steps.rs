//! Writes a stream as the steps of a scenario. Every secret in them is masked.

use serde_json::Value;

use super::{literal, scenario::usual_status, value_literal};
use crate::{
    contract::state,
    diagnostic::Mask,
    model::{Event, EventList, Kind, Role, TextKind},
    protocol::{
        lime,
        script::{CallOutcome, Close, Decision, OutputEvent, Question, ReplyKind, Script},
    },
};

/// A step gets no more deltas once it has this many bytes.
const LINE_LENGTH: usize = 80;

/// The fields of an event that a scenario makes up.
const MADE_UP: [&str; 6] = [
    "id",
    "sequence",
    "runtimeId",
    "schemaVersion",
    "createdAt",
    "completedAt",
];

/// What happens at one event.
enum Happening {
    Prompt(String),
    /// With the number of its message.
    Delta(usize, TextKind, String),
    /// Any other step within a turn.
    Step(String),
    EndOfTurn(String),
}

/// Steps such as `agent says`. `None` if the stream has something that only an `event` can say.
pub(crate) fn plain_steps(events: &EventList, mask: &Mask) -> Option<Vec<String>> {
    let script = Script::of(&events.iter().cloned().collect(), &|text| mask.apply(text));
    if !script.left_out.is_empty() {
        return None;
    }
    let mut happenings = happenings(&script)?;
    happenings.sort_by_key(|(place, _)| *place);
    let mut steps: Vec<String> = Vec::new();
    let mut open_message = None;
    let mut is_between_turns = false;
    for (_, happening) in happenings {
        if is_between_turns && !matches!(happening, Happening::Prompt(_)) {
            steps.push("event turn.started".into());
        }
        is_between_turns = matches!(happening, Happening::EndOfTurn(_));
        let earlier = open_message.take();
        match happening {
            Happening::Prompt(text) => steps.push(format!("user says {}", literal(&text))),
            Happening::Step(step) | Happening::EndOfTurn(step) => steps.push(step),
            Happening::Delta(message, kind, text) => {
                open_message = Some((message, kind));
                let (verb, end) = match kind {
                    TextKind::Reasoning => ("thinks", "event reasoning.completed"),
                    _ => ("says", "event model.completed"),
                };
                match (earlier, steps.last_mut()) {
                    (Some((other, _)), Some(step))
                        if other == message && step.len() < LINE_LENGTH =>
                    {
                        *step += &format!(", {}", literal(&text));
                        continue;
                    }
                    (Some((other, its_kind)), _) if other != message && its_kind == kind => {
                        steps.push(end.into());
                    }
                    _ => {}
                }
                steps.push(format!("agent {verb} {}", literal(&text)));
            }
        }
    }
    Some(steps)
}

/// Each with the place of its event.
fn happenings(script: &Script) -> Option<Vec<(usize, Happening)>> {
    let mut asked: Vec<&Question> = Vec::new();
    for response in &script.responses {
        if let Close::Waiting(questions) = &response.close {
            asked.extend(questions);
        }
    }
    if asked.iter().any(|it| !it.is_approval || it.call.is_none()) {
        return None;
    }
    let mut refused = Vec::new();
    let mut all = Vec::new();
    for response in &script.responses {
        for reply in &response.replies {
            let call = asked.iter().find(|it| it.id == reply.question)?.call?;
            let is_denied = matches!(script.calls[call].outcome, Some(CallOutcome::Denied(_)));
            let verb = match reply.kind {
                ReplyKind::Decided(Decision::Reject) => "rejects",
                // A recording without its requests shows the answer only by what came of it.
                ReplyKind::Unknown if is_denied => "rejects",
                ReplyKind::Decided(Decision::Approve) | ReplyKind::Unknown => "approves",
                ReplyKind::Withdrawn => return None,
            };
            refused.extend((verb == "rejects").then_some(call));
            let step = format!("user {verb} {}", literal(&script.calls[call].name));
            all.push((response.events.start, Happening::Step(step)));
        }
        for (place, output_event) in &response.output_events {
            if is_beyond_steps(output_event) {
                return None;
            }
            let happening = happening_of(output_event, script, &asked, &refused);
            all.extend(happening.map(|it| (*place, it)));
        }
        let end = match &response.close {
            Close::Completed => "agent ends".into(),
            Close::Failed(reason) => format!("agent fails {}", literal(reason)),
            Close::Canceled => "event turn.canceled".into(),
            Close::Waiting(_) | Close::CutOff => continue,
        };
        all.extend(
            response
                .closed_by
                .map(|place| (place, Happening::EndOfTurn(end))),
        );
    }
    Some(all)
}

fn is_beyond_steps(output_event: &OutputEvent) -> bool {
    matches!(
        output_event,
        OutputEvent::Subagent(_)
            | OutputEvent::SharedState(_)
            | OutputEvent::Custom { .. }
            | OutputEvent::File { .. }
            | OutputEvent::Source { .. }
    )
}

/// `None` for what another step implies, as `user rejects` does the end of a call that is `refused`.
fn happening_of(
    output_event: &OutputEvent,
    script: &Script,
    asked: &[&Question],
    refused: &[usize],
) -> Option<Happening> {
    Some(match *output_event {
        OutputEvent::TextStart(message) if script.messages[message].role == Role::User => {
            Happening::Prompt(script.messages[message].text.clone())
        }
        OutputEvent::TextDelta(message, ref delta)
            if script.messages[message].role != Role::User =>
        {
            Happening::Delta(message, script.messages[message].kind, delta.clone())
        }
        OutputEvent::CallStart(call) => {
            let verb = if asked.iter().any(|it| it.call == Some(call)) {
                "asks"
            } else {
                "calls"
            };
            let call = &script.calls[call];
            let input = serde_json::from_str(&call.arguments).ok();
            let input = input
                .map(|it| format!(" {}", value_literal(&it)))
                .unwrap_or_default();
            Happening::Step(format!("agent {verb} {}{input}", literal(&call.name)))
        }
        OutputEvent::CallOutcome(call) => {
            let name = literal(&script.calls[call].name);
            Happening::Step(match script.calls[call].outcome.as_ref()? {
                CallOutcome::Output(output) => {
                    format!("tool {name} returns {}", value_literal(output))
                }
                CallOutcome::Error(error) => format!("tool {name} fails {}", literal(error)),
                CallOutcome::Denied(_) if refused.contains(&call) => return None,
                CallOutcome::Denied(_) => format!(
                    "event tool.failed {{status: \"canceled\", payload: {{toolName: {name}}}}}"
                ),
            })
        }
        _ => return None,
    })
}

/// One `event` step for each event, with the fields that its defaults would not give.
pub(crate) fn event_steps(events: &EventList, mask: &Mask) -> Vec<String> {
    let first_thread = events.iter().next().map(|it| &it.scope.thread);
    let has_one_thread = events
        .iter()
        .all(|it| Some(&it.scope.thread) == first_thread);
    let first_turn = events.iter().next().and_then(|it| it.scope.turn.as_ref());
    let has_one_turn =
        first_turn.is_some() && events.iter().all(|it| it.scope.turn.as_ref() == first_turn);
    let step = |event: &Event| {
        let class = &event.details.class;
        let json = mask.apply_to_value(lime::value_of(event)).to_json();
        let mut fields = json.as_object().cloned().unwrap_or_default();
        fields.retain(|key, value| match key.as_str() {
            "eventClass" => false,
            "threadId" => !has_one_thread,
            "turnId" => !has_one_turn,
            "kind" => value != Kind::usual_for(class.family()).name(),
            "status" => value != usual_status(class),
            "title" => value != class.name(),
            key => state::EVENT.has(key) && !MADE_UP.contains(&key),
        });
        if event.scope.turn.is_none() {
            fields.insert("turnId".into(), Value::Null);
        }
        let name = mask.apply(class.name());
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphabetic());
        let name = if name.is_empty() {
            fields.insert("eventClass".into(), Value::Null);
            "run.status".into()
        } else if name.split('.').all(is_word) {
            name.into_owned()
        } else {
            literal(&name)
        };
        format!("event {name} {}", value_literal(&fields.into()))
    };
    events.iter().map(step).collect()
}
