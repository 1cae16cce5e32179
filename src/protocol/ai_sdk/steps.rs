//! The steps of an AI SDK server: one for each time that it asks the model. A chat looks at the
//! tools of the last step to decide whether to ask again by itself.

use std::mem::take;

use foldhash::HashSet;

use crate::protocol::{
    chat::add_empty_message,
    script::{Close, OutputEvent, Response, Script},
};

/// The last step of the assistant's message.
#[derive(Default)]
struct LastStep {
    /// It was started in this response.
    is_open: bool,
    has_calls: bool,
    running_calls: HashSet<usize>,
    open_parts: usize,
}

/// Replaces the steps of a script.
pub(super) fn add(script: &mut Script) {
    let mut step = LastStep::default();
    for response in &mut script.responses {
        for (place, output_event) in take(&mut response.output_events) {
            if matches!(
                output_event,
                OutputEvent::StepStart(_) | OutputEvent::StepFinish(_)
            ) {
                continue;
            }
            if matches!(
                output_event,
                OutputEvent::TextStart(_) | OutputEvent::CallStart(_)
            ) && step.is_over()
            {
                step.begin_next(place, response);
            }
            step.note(&output_event);
            response.output_events.push((place, output_event));
        }
        if matches!(response.close, Close::Completed | Close::Canceled) && step.has_calls {
            // The model has seen the results and said nothing. A chat sees only a step with a part.
            let place = response.last_place();
            step.begin_next(place, response);
            add_empty_message(place, response, &mut script.messages);
        }
        step = LastStep {
            has_calls: step.has_calls && matches!(response.close, Close::Waiting(_)),
            ..LastStep::default()
        };
    }
}

impl LastStep {
    /// The model is asked again when all the calls that it made have their results.
    fn is_over(&self) -> bool {
        !self.is_open || (self.has_calls && self.running_calls.is_empty() && self.open_parts == 0)
    }

    fn begin_next(&mut self, place: usize, response: &mut Response) {
        response
            .output_events
            .push((place, OutputEvent::StepFinish(None)));
        response
            .output_events
            .push((place, OutputEvent::StepStart(None)));
        *self = Self {
            is_open: true,
            ..Self::default()
        };
    }

    fn note(&mut self, output_event: &OutputEvent) {
        match output_event {
            OutputEvent::TextStart(_) => self.open_parts += 1,
            OutputEvent::TextEnd(_) | OutputEvent::ArgumentsEnd(_) => self.open_parts -= 1,
            OutputEvent::CallStart(call) => {
                self.open_parts += 1;
                self.has_calls = true;
                self.running_calls.insert(*call);
            }
            OutputEvent::CallOutcome(call) => {
                self.running_calls.remove(call);
            }
            _ => {}
        }
    }
}
