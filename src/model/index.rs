//! Which turn, message and call an event belongs to.
//!
//! The order rules, the secret scan, the projection and the encoders all ask here, so they cannot
//! disagree about it.

use foldhash::HashMap;

use super::{Body, Event, Role, TextChange, TextKind};

/// Turns are numbered as they begin. Events before the first are in turn 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TurnNumber(pub usize);

/// Messages are numbered from 0, as they begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MessageNumber(pub usize);

/// Calls are numbered from 0, as their ids are first named. One id is one call, in any turn,
/// until that call is taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CallNumber(pub usize);

/// What one event belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    /// An event that names no turn is in the one that began last.
    pub turn: TurnNumber,
    /// The turn for Lime's order rules. The one difference is that these, like Lime's own verifier,
    /// keep an event that names no turn apart from every turn that has a name.
    pub order_turn: TurnNumber,
    /// The message whose text or state the event changes.
    pub message: Option<MessageNumber>,
    pub call: Option<CallNumber>,
}

/// Whether a message can still grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MessageState {
    Streaming,
    Final,
    Failed,
}

/// Places events one after another, each in constant time.
#[derive(Default)]
pub(crate) struct Index<'c> {
    turns: Turns<'c>,
    messages: Messages<'c>,
    calls: Calls<'c>,
}

impl<'c> Index<'c> {
    /// Places the next event of a conversation.
    pub(crate) fn add(&mut self, event: &'c Event) -> Placement {
        let turn = self.turns.add(event);
        let order_turn = match event.scope.turn {
            Some(_) => turn,
            None => self.turns.newest_unnamed,
        };
        Placement {
            turn,
            order_turn,
            message: self.messages.add(event, turn),
            call: self.calls.add(event),
        }
    }

    /// The turn that began last.
    pub(crate) fn current_turn(&self) -> TurnNumber {
        self.turns.current
    }

    pub(crate) fn message_state(&self, message: MessageNumber) -> MessageState {
        self.messages.all[message.0].state
    }
}

#[derive(Default)]
struct Turns<'c> {
    by_id: HashMap<&'c str, TurnNumber>,
    current: TurnNumber,
    current_id: Option<&'c str>,
    newest_unnamed: TurnNumber,
}

impl<'c> Turns<'c> {
    /// A turn begins at the first event that names it, or at a start that names none.
    fn add(&mut self, event: &'c Event) -> TurnNumber {
        let id = event.scope.turn.as_deref();
        let next = TurnNumber(self.current.0 + 1);
        let turn = match id {
            Some(_) if id == self.current_id => self.current,
            Some(id) => *self.by_id.entry(id).or_insert(next),
            None if matches!(event.body, Body::TurnStarted) => {
                self.newest_unnamed = next;
                next
            }
            None => self.current,
        };
        if turn == next {
            self.current = next;
            self.current_id = id;
        }
        turn
    }
}

#[derive(Default)]
struct Calls<'c> {
    by_id: HashMap<&'c str, CallNumber>,
    taken_back: usize,
}

impl<'c> Calls<'c> {
    fn add(&mut self, event: &'c Event) -> Option<CallNumber> {
        if let Body::CallTakenBack(id) = &event.body {
            let call = self.by_id.remove(id.as_str())?;
            self.taken_back += 1;
            return Some(call);
        }
        let id = event.scope.call.as_deref()?;
        let next = CallNumber(self.by_id.len() + self.taken_back);
        Some(*self.by_id.entry(id).or_insert(next))
    }
}

#[derive(Default)]
struct Messages<'c> {
    all: Vec<IndexedMessage<'c>>,
    newest_by_key: HashMap<MessageKey<'c>, MessageNumber>,
    /// The key of the last text event, which the next nearly always has too.
    last: Option<(MessageKey<'c>, MessageNumber)>,
    /// For each turn that has not ended.
    newest_speech: HashMap<TurnNumber, MessageNumber>,
}

struct IndexedMessage<'c> {
    state: MessageState,
    subagent: Option<&'c str>,
}

/// Text events with the same key continue one another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MessageKey<'c> {
    kind: TextKind,
    turn: TurnNumber,
    role: &'c Role,
    id: Option<&'c str>,
    /// Tells messages apart only when they have no id.
    subagent: Option<&'c str>,
}

impl<'c> Messages<'c> {
    fn add(&mut self, event: &'c Event, turn: TurnNumber) -> Option<MessageNumber> {
        match &event.body {
            Body::Text(change) => self.change(event, change, turn),
            Body::TextFailed => self.fail(event, turn),
            Body::TextTakenBack(kind) => self.take_back(MessageKey::of(event, *kind, turn)),
            Body::TurnEnded(_) => {
                self.newest_speech.remove(&turn);
                None
            }
            _ => None,
        }
    }

    fn change(
        &mut self,
        event: &'c Event,
        change: &TextChange,
        turn: TurnNumber,
    ) -> Option<MessageNumber> {
        let key = MessageKey::of(event, change.kind, turn);
        let message = match self.open(key) {
            Some(message) => message,
            None if change.can_start_a_message() => self.start(event, key),
            None => return None,
        };
        self.last = Some((key, message));
        self.all[message.0].state = if change.is_final {
            MessageState::Final
        } else {
            MessageState::Streaming
        };
        Some(message)
    }

    /// The message that an event with this key goes on with. Only an id can reopen a final one.
    fn open(&self, key: MessageKey<'c>) -> Option<MessageNumber> {
        let message = match self.last {
            Some((last_key, message)) if last_key == key => message,
            _ => *self.newest_by_key.get(&key)?,
        };
        match self.all[message.0].state {
            MessageState::Streaming => Some(message),
            MessageState::Final if key.id.is_some() => Some(message),
            MessageState::Final | MessageState::Failed => None,
        }
    }

    fn start(&mut self, event: &'c Event, key: MessageKey<'c>) -> MessageNumber {
        let message = MessageNumber(self.all.len());
        self.all.push(IndexedMessage {
            state: MessageState::Streaming,
            subagent: event.scope.subagent.as_deref(),
        });
        self.newest_by_key.insert(key, message);
        if key.kind == TextKind::Speech {
            self.newest_speech.insert(key.turn, message);
        }
        message
    }

    fn take_back(&mut self, key: MessageKey<'c>) -> Option<MessageNumber> {
        let message = self.newest_by_key.remove(&key)?;
        self.last = None;
        self.all[message.0].state = MessageState::Final;
        Some(message)
    }

    /// Fails the text that the event names, or else the newest one, if its agent is writing it.
    fn fail(&mut self, event: &'c Event, turn: TurnNumber) -> Option<MessageNumber> {
        let key = MessageKey::of(event, TextKind::Speech, turn);
        let number = match self.open(key) {
            Some(number) => number,
            None if key.id.is_none() => *self.newest_speech.get(&turn)?,
            None => return None,
        };
        let message = &mut self.all[number.0];
        let is_by_this_agent = message.subagent == event.scope.subagent.as_deref();
        if message.state != MessageState::Streaming || !is_by_this_agent {
            return None;
        }
        message.state = MessageState::Failed;
        Some(number)
    }
}

impl<'c> MessageKey<'c> {
    fn of(event: &'c Event, kind: TextKind, turn: TurnNumber) -> Self {
        let scope = &event.scope;
        let id = scope.filled_message();
        Self {
            kind,
            turn,
            role: scope.speaker(),
            id,
            subagent: match id {
                Some(_) => None,
                None => scope.subagent.as_deref(),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::conversation_of;

    fn placements(events: &[&str]) -> Vec<Placement> {
        let conversation = conversation_of(events);
        let mut index = Index::default();
        conversation
            .events
            .iter()
            .map(|event| index.add(event))
            .collect()
    }

    /// Each event, with its turn and its turn for the order rules.
    #[track_caller]
    fn check_turns(table: &[(&str, usize, usize)]) {
        let events: Vec<_> = table.iter().map(|row| row.0).collect();
        for (placement, (event, turn, order_turn)) in placements(&events).iter().zip(table) {
            assert_eq!(
                (placement.turn.0, placement.order_turn.0),
                (*turn, *order_turn),
                "{event}"
            );
        }
    }

    /// Each event, with its message.
    #[track_caller]
    fn check_messages(table: &[(&str, Option<usize>)]) {
        let events: Vec<_> = table.iter().map(|row| row.0).collect();
        for (placement, (event, message)) in placements(&events).iter().zip(table) {
            assert_eq!(placement.message.map(|it| it.0), *message, "{event}");
        }
    }

    #[test]
    fn an_event_with_no_turn_is_in_the_one_that_began_last() {
        check_turns(&[
            ("run.status", 0, 0),
            (r#"turn.started "turnId": "a""#, 1, 1),
            (r#"turn.started "turnId": "b""#, 2, 2),
            (r#"run.status "turnId": "a""#, 1, 1),
            ("run.status", 2, 0),
            ("turn.started", 3, 3),
            (r#"run.status "turnId": "b""#, 2, 2),
            ("run.status", 3, 3),
        ]);
    }

    #[test]
    fn without_an_id_a_text_continues_its_agents_streaming_message() {
        check_messages(&[
            ("model.completed", None),
            (r#"model.delta "detail": "a""#, Some(0)),
            (r#"model.delta "detail": "a", "subagentId": "s""#, Some(1)),
            (r#"reasoning.delta "detail": "a""#, Some(2)),
            ("model.completed", Some(0)),
            (r#"model.delta "detail": "a""#, Some(3)),
            ("model.failed", Some(3)),
            ("model.failed", None),
        ]);
    }

    #[test]
    fn an_id_reopens_a_final_message_but_only_in_its_turn() {
        let text = r#"model.completed "payload": {"messageId": "m", "text": "a"}"#;
        check_messages(&[
            (text, Some(0)),
            (text, Some(0)),
            ("turn.started", None),
            (text, Some(1)),
        ]);
    }
}
