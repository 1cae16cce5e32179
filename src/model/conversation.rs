use super::{Body, Event};

/// The events of one conversation, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conversation {
    pub events: Vec<Event>,
}

impl Conversation {
    /// The events, response by response. A response is what the agent sends without being asked
    /// again: a new one begins with a new turn, and when a turn that waited goes on.
    pub(crate) fn responses(&self) -> Vec<&[Event]> {
        let mut responses = Vec::new();
        let mut start = 0;
        let mut has_begun = false;
        let mut has_only_answers = false;
        for (position, event) in self.events.iter().enumerate() {
            let begins_another = match event.body {
                Body::TurnStarted => has_begun,
                Body::Answer(_) | Body::TurnContinued => has_begun && !has_only_answers,
                _ => false,
            };
            if begins_another {
                responses.push(&self.events[start..position]);
                start = position;
            }
            // What comes before the first start of a turn, such as the prompt, belongs to it.
            has_begun |= matches!(
                event.body,
                Body::TurnStarted | Body::TurnEnded(_) | Body::TurnWaiting | Body::Request(_)
            );
            has_only_answers = matches!(event.body, Body::Answer(_));
        }
        if start < self.events.len() {
            responses.push(&self.events[start..]);
        }
        responses
    }
}

impl FromIterator<Event> for Conversation {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Self {
        Self {
            events: events.into_iter().collect(),
        }
    }
}
