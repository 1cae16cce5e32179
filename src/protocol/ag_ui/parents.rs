//! Which AG-UI message holds each call. That matters once a snapshot says that a call has failed.
//!
//! assistant-ui builds the assistant's newest message anew from the events of the run, and none of
//! those can tell of a failure. So a failure stays on the page only if a newer message follows.

use std::mem::take;

use foldhash::HashSet;

use crate::{
    model::TextKind,
    protocol::{
        chat::add_empty_message,
        script::{Message, OutputEvent, Script},
    },
};

/// The assistant's newest message.
#[derive(Default)]
struct Newest {
    id: Option<String>,
    calls: HashSet<usize>,
    /// How many of its calls are still getting their arguments.
    open_calls: usize,
}

/// Puts each call into the newest message. Without a parent, each client would choose one in its
/// own way, and a snapshot that chose another would show the call twice.
pub(super) fn add(script: &mut Script) {
    for response in &mut script.responses {
        let mut newest = Newest::default();
        let mut output_events = take(&mut response.output_events).into_iter().peekable();
        while let Some((place, output_event)) = output_events.next() {
            let mut holds_failure = false;
            if let Some(id) = started_speech(&output_event, &script.messages) {
                newest = Newest::named(id);
            }
            match output_event {
                OutputEvent::CallStart(number) => {
                    let call = &mut script.calls[number];
                    let id = newest
                        .id
                        .get_or_insert_with(|| format!("{}:message", call.id));
                    call.parent_message = Some(id.clone());
                    newest.calls.insert(number);
                    newest.open_calls += 1;
                }
                OutputEvent::ArgumentsEnd(call) if newest.calls.contains(&call) => {
                    newest.open_calls -= 1;
                }
                OutputEvent::CallOutcome(call) if newest.calls.contains(&call) => {
                    holds_failure = script.calls[call].has_failed();
                }
                _ => {}
            }
            response.output_events.push((place, output_event));

            let next_speech = output_events
                .peek()
                .and_then(|(_, it)| started_speech(it, &script.messages));
            if holds_failure && next_speech.is_none() && newest.open_calls == 0 {
                let empty = script.messages.len();
                add_empty_message(place, response, &mut script.messages);
                newest = Newest::named(&script.messages[empty].id);
            }
        }
    }
}

impl Newest {
    fn named(id: &str) -> Self {
        Self {
            id: Some(id.into()),
            ..Self::default()
        }
    }
}

/// The id of the message that an output event starts, unless that is reasoning.
fn started_speech<'m>(output_event: &OutputEvent, messages: &'m [Message]) -> Option<&'m str> {
    let OutputEvent::TextStart(message) = output_event else {
        return None;
    };
    let message = &messages[*message];
    (message.kind == TextKind::Speech).then_some(&message.id)
}
