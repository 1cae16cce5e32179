//! The second pass: ids are made unique, and the final texts are cut into deltas.

use serde_json::Value;

use super::{
    Audience, Call, CallOutcome, Hide, LeftOut, Message, OutputEvent, Response, Script,
    draft::{Draft, DraftCall, Mark},
    hidden_json,
};
use crate::{
    model::{Content, Role, Status, TextKind},
    protocol::ids::UniqueIds,
};

/// How far a text has been sent.
struct Progress {
    has_started: bool,
    sent: usize,
    marks_left: usize,
    /// The text is complete after its last mark.
    ends: bool,
}

/// The state of the second pass.
struct Cutter {
    script: Script,
    texts: Vec<Progress>,
    arguments: Vec<Progress>,
    outcome_marks_left: Vec<usize>,
}

pub(super) fn finish(mut draft: Draft, hide: Hide) -> Script {
    let mut cutter = Cutter::new(&draft, hide);
    for (number, marks) in draft.marks.into_iter().enumerate() {
        let mut output_events = Vec::new();
        let mut of_mark = Vec::new();
        for (place, mark) in marks {
            cutter.cut(mark, &mut of_mark);
            output_events.extend(of_mark.drain(..).map(|output_event| (place, output_event)));
        }
        cutter.script.responses.push(Response {
            events: draft.exchanges.events(number),
            id: draft.exchanges.id(number).map(|id| hide(id).into()),
            replies: draft.exchanges.replies(number, hide),
            output_events,
            close: draft.exchanges.close(number, hide),
            closed_by: draft.exchanges.closed_by(number),
            shortfall: draft.exchanges.shortfall(number),
            abandoned: draft.exchanges.abandoned(number, hide),
        });
    }
    if draft.exchanges.has_lost_questions {
        cutter.script.left_out.insert(LeftOut::Questions);
    }
    cutter.script
}

impl Cutter {
    fn new(draft: &Draft, hide: Hide) -> Self {
        let mut cutter = Self {
            script: Script {
                audience: Audience::File,
                thread: draft.exchanges.thread.map(|id| hide(id).into()),
                responses: Vec::new(),
                messages: Vec::new(),
                calls: Vec::new(),
                left_out: draft.left_out.clone(),
            },
            texts: Vec::new(),
            arguments: Vec::new(),
            outcome_marks_left: Vec::new(),
        };
        // AG-UI's client files a call under a message with the call's id, so the two share their ids.
        let mut ids = UniqueIds::default();
        for call in &draft.calls {
            cutter.add_call(call, ids.next(&hide(call.id)).into(), hide);
        }
        for message in &draft.messages {
            let scope = &message.first.scope;
            cutter.script.messages.push(Message {
                id: ids
                    .next(&hide(scope.filled_message().unwrap_or(&message.first.id)))
                    .into(),
                kind: message.kind,
                role: scope.speaker().clone(),
                text: hide(message.text.as_str()).into(),
            });
            let mut progress = Progress::new(message.marks);
            progress.ends = message.is_final;
            cutter.texts.push(progress);
        }
        cutter.drop_false_parents();
        cutter
    }

    fn add_call(&mut self, call: &DraftCall, id: String, hide: Hide) {
        let mut arguments = hide(call.arguments.as_str()).into_owned();
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&arguments).is_ok();
        let mut progress = Progress::new(call.argument_marks);
        progress.ends =
            is_json || arguments.is_empty() || call.facts.input.is_some() || call.has_ended();
        // Lime's input may be plain words, such as a command line.
        if progress.ends && !is_json && !arguments.is_empty() {
            arguments = Value::String(arguments).to_string();
        }
        let facts = &call.facts;
        let name = facts.name.as_deref().unwrap_or(call.newest.title());
        self.script.calls.push(Call {
            id,
            name: hide(name).into(),
            parent_message: facts.parent_message.as_deref().map(|id| hide(id).into()),
            arguments,
            outcome: outcome(call, hide),
        });
        self.arguments.push(progress);
        self.outcome_marks_left.push(call.outcome_marks);
    }

    /// Only what the assistant says can hold a call.
    fn drop_false_parents(&mut self) {
        let mut others = foldhash::HashSet::default();
        for message in &self.script.messages {
            if message.kind != TextKind::Speech || message.role != Role::Assistant {
                others.insert(&message.id);
            }
        }
        for call in &mut self.script.calls {
            call.parent_message.take_if(|id| others.contains(id));
        }
    }

    fn cut(&mut self, mark: Mark, output_events: &mut Vec<OutputEvent>) {
        match mark {
            Mark::Text { message, length } => {
                let progress = &mut self.texts[message];
                if !progress.has_started {
                    output_events.push(OutputEvent::TextStart(message));
                }
                if let Some(delta) = progress.advance(&self.script.messages[message].text, length) {
                    output_events.push(OutputEvent::TextDelta(message, delta));
                }
                if progress.has_ended() {
                    output_events.push(OutputEvent::TextEnd(message));
                }
            }
            Mark::Arguments { call, length } => {
                let progress = &mut self.arguments[call];
                if !progress.has_started {
                    output_events.push(OutputEvent::CallStart(call));
                }
                if let Some(delta) = progress.advance(&self.script.calls[call].arguments, length) {
                    output_events.push(OutputEvent::ArgumentsDelta(call, delta));
                }
                if progress.has_ended() {
                    output_events.push(OutputEvent::ArgumentsEnd(call));
                }
            }
            Mark::Outcome { call } => {
                self.outcome_marks_left[call] -= 1;
                if self.outcome_marks_left[call] == 0 {
                    output_events.push(OutputEvent::CallOutcome(call));
                }
            }
            Mark::Ready(output_event) => output_events.push(output_event),
        }
    }
}

impl Progress {
    fn new(marks: usize) -> Self {
        Self {
            has_started: false,
            sent: 0,
            marks_left: marks,
            ends: false,
        }
    }

    /// The next delta. A length that falls inside a character waits for the next mark.
    fn advance(&mut self, text: &str, length: usize) -> Option<String> {
        self.has_started = true;
        self.marks_left -= 1;
        let end = if self.marks_left == 0 {
            text.len()
        } else {
            length
        };
        let delta = text.get(self.sent..end)?;
        self.sent = end;
        (!delta.is_empty()).then(|| delta.into())
    }

    fn has_ended(&self) -> bool {
        self.marks_left == 0 && self.ends
    }
}

fn outcome(call: &DraftCall, hide: Hide) -> Option<CallOutcome> {
    let detail = call.newest.filled_detail().unwrap_or_default();
    let reason = || match call.facts.error.as_ref().or(call.facts.output.as_ref()) {
        Some(content) => hide(&content.text()).into_owned(),
        None => hide(detail).into_owned(),
    };
    // A Lime payload may have a preview of its output too, which is what `call.facts` then holds.
    let whole_output = call
        .newest
        .facts()
        .get("output")
        .and_then(|it| it.as_sent());
    match call.newest.status() {
        Status::Completed
            if let Some(output) =
                whole_output.filter(|it| !it.json().is_string() && !it.json().is_null()) =>
        {
            Some(CallOutcome::Output(hidden_json(output, hide)))
        }
        Status::Completed => Some(CallOutcome::Output(match &call.facts.output {
            Some(Content::Json(json) | Content::Hidden(json)) => hidden_json(json, hide),
            Some(Content::Text(text)) => hide(text).into(),
            None => hide(detail).into(),
        })),
        Status::Failed | Status::Blocked => Some(CallOutcome::Error(reason())),
        Status::Canceled => Some(CallOutcome::Denied(reason())),
        Status::Pending | Status::Running | Status::Other(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_only_between_characters_and_only_forward() {
        let mut progress = Progress::new(5);
        let deltas = [1, 4, 5, 2, 0].map(|length| progress.advance("a🚆b", length));
        let deltas = deltas.each_ref().map(Option::as_deref);
        assert_eq!(deltas, [Some("a"), None, Some("🚆"), None, Some("b")]);
    }
}
