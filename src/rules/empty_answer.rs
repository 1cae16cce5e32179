//! A turn that completes with an empty message, and with nothing else for the user to see.

use crate::{
    finding::{Finding, Rule},
    model::{Body, Class, Ending, Event, PatchPurpose, Role, TextKind},
};

/// What the agent has given in the current response.
#[derive(Clone, Copy, Default)]
pub(super) enum AgentOutput<'c> {
    #[default]
    Nothing,
    /// Only a message with no words, which began with this event.
    EmptyMessage(&'c Event),
    Something,
}

impl<'c> AgentOutput<'c> {
    pub(super) fn check(&mut self, event: &'c Event, findings: &mut Vec<Finding>) {
        match (&event.body, *self) {
            (Body::TurnStarted | Body::TurnContinued, _) => *self = Self::Nothing,
            (_, Self::Something) => {}
            (Body::TurnEnded(Ending::Completed), Self::EmptyMessage(start)) => {
                let message = "the turn completes with an empty message and nothing else";
                let finding = Finding::warning(Rule::EmptyAnswer, message)
                    .blame(event, "the turn ends here")
                    .at(start.span(), "this message has no text");
                findings.push(finding);
                *self = Self::Something;
            }
            _ if event.is_from_request() || *event.scope.speaker() != Role::Assistant => {}
            _ if is_content(event) => *self = Self::Something,
            (Body::Text(change), Self::Nothing)
                if change.kind == TextKind::Speech && change.can_start_a_message() =>
            {
                *self = Self::EmptyMessage(event);
            }
            _ => {}
        }
    }
}

/// Whether a UI may show something for the event, beside the status of the turn.
fn is_content(event: &Event) -> bool {
    match &event.body {
        Body::Text(change) => change.has_words(),
        Body::StatePatch(patch) => !matches!(patch.purpose, PatchPurpose::Assumed),
        Body::Note => {
            *event.class() != Class::RunStatus || event.details.wire_name.starts_with("ACTIVITY_")
        }
        Body::StepStarted(_) | Body::StepFinished(_) | Body::Answer(_) => false,
        _ => true,
    }
}
