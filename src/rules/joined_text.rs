//! A text that goes on after a call's result. A client adds it to the part above the call.

use foldhash::HashMap;

use crate::{
    finding::{Finding, Rule},
    model::{Body, CallNumber, CallStep, Event, MessageNumber, Placement, Role},
    text::quote,
};

/// Follows the texts and calls of the current turn.
#[derive(Default)]
pub(super) struct JoinedTexts<'c> {
    /// The first words of each message, until it has had its warning.
    beginnings: HashMap<MessageNumber, Option<&'c Event>>,
    starts: HashMap<CallNumber, &'c Event>,
    /// For each agent, the start of the newest call that has its result.
    finished: HashMap<Option<&'c str>, &'c Event>,
}

impl<'c> JoinedTexts<'c> {
    pub(super) fn check(
        &mut self,
        event: &'c Event,
        placement: Placement,
        findings: &mut Vec<Finding>,
    ) {
        match (&event.body, placement.message, placement.call) {
            (Body::TurnStarted, ..) => *self = Self::default(),
            (Body::Text(_), ..) if *event.scope.speaker() == Role::User => *self = Self::default(),
            (Body::Text(change), Some(message), _) => {
                if !change.has_words() {
                    return;
                }
                let beginning = self.beginnings.entry(message).or_insert(Some(event));
                if !change.is_final
                    && let Some(call) = self.finished.get(&event.scope.subagent.as_deref())
                    && let Some(first) = beginning.take_if(|it| it.sequence < call.sequence)
                {
                    findings.push(joined(first, call, event));
                }
            }
            (Body::Call(change), _, Some(call)) => match change.step {
                CallStep::Started => {
                    self.starts.entry(call).or_insert(event);
                }
                CallStep::Succeeded | CallStep::Failed => self.finish(call),
                CallStep::Arguments | CallStep::Progress => {}
            },
            _ => {}
        }
    }

    fn finish(&mut self, call: CallNumber) {
        let Some(start) = self.starts.remove(&call) else {
            return;
        };
        let agent = start.scope.subagent.as_deref();
        let newest = self.finished.entry(agent).or_insert(start);
        if newest.sequence < start.sequence {
            *newest = start;
        }
    }
}

fn joined(first: &Event, call: &Event, later: &Event) -> Finding {
    let message = format!(
        "the text {} goes on after the result of the call {}, so it is shown above that call",
        quote(later.scope.message.as_deref().unwrap_or_default()),
        quote(call.scope.call.as_deref().unwrap_or_default())
    );
    Finding::warning(Rule::TextJoinedAcrossCall, message)
        .blame(later, "this is added, with no space")
        .at(first.span(), "to the text that begins here")
}
