use super::{read_model::ReadModel, text};
use crate::{
    contract::{Event, Key, state},
    json::Value,
};

/// A key of `runtime` that is not listed: the id of the event that gave `status`, for diagnostics.
pub(super) const DECIDED_BY: &str = "\0decidedBy";

/// Turns are numbered as they begin. Events before the first are in turn 0.
pub(super) type TurnNumber = u32;

#[derive(Default)]
pub(super) struct Runtime<'a> {
    newest: Option<&'a Event<'a>>,
    numbers: foldhash::HashMap<&'a str, TurnNumber>,
    current: Turn<'a>,
    reading: Option<(&'static str, &'a Event<'a>)>,
    /// The newest reading of an event that is not about an action.
    other_reading: Option<(&'static str, &'a Event<'a>)>,
}

#[derive(Default)]
struct Turn<'a> {
    number: TurnNumber,
    id: Option<&'a str>,
    has_started: bool,
    ending: Option<&'a Event<'a>>,
    open_calls: foldhash::HashSet<&'a str>,
}

impl<'a> Runtime<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>) -> TurnNumber {
        self.newest = Some(event);
        if let Some(reading) = reading(event) {
            self.reading = Some((reading, event));
            if event.family() != "action" {
                self.other_reading = self.reading;
            }
        }
        let number = self.turn_of(event);
        let turn = &mut self.current;
        match event.class {
            _ if number != turn.number => {}
            "turn.started" => turn.has_started = true,
            "tool.started" => turn.open_calls.extend(event.get(Key::ToolCallId)),
            "tool.result" | "tool.failed" => drop(
                event
                    .get(Key::ToolCallId)
                    .map(|id| turn.open_calls.remove(id)),
            ),
            _ => turn.ending = turn.ending.or(event.turn_ending().map(|_| event)),
        }
        number
    }

    fn turn_of(&mut self, event: &'a Event<'a>) -> TurnNumber {
        let (id, next) = (event.get(Key::TurnId), self.current.number + 1);
        let number = match id {
            Some(id) if self.current.id != Some(id) => *self.numbers.entry(id).or_insert(next),
            None if event.class == "turn.started" => next,
            _ => self.current.number,
        };
        if number == next {
            self.current = Turn {
                number,
                id,
                ..Turn::default()
            };
        }
        number
    }

    /// The status, and the event that decided it.
    fn status(&self, read_model: &ReadModel<'a>) -> Option<(&'a str, &'a Event<'a>)> {
        let turn = &self.current;
        if let Some(ending) = turn.ending {
            return Some((ending.turn_ending()?, ending));
        }
        if let Some(request) = read_model.pending_in(turn.number) {
            return self
                .other_reading
                .filter(|(reading, _)| *reading == "blocked")
                .or(Some(("waiting", request)));
        }
        match self.reading? {
            ("completed" | "canceled", event)
                if turn.has_started || !turn.open_calls.is_empty() =>
            {
                Some(("running", event))
            }
            reading => Some(reading),
        }
    }

    pub(super) fn value(&'a self, read_model: &'a ReadModel<'a>) -> Value<'a> {
        state::RUNTIME.value(move |field| match field {
            "status" => text(self.status(read_model).map_or("idle", |(status, _)| status)),
            "activeTurnId" => text(self.newest?.get(Key::TurnId)),
            "activeRunId" => text(self.newest?.get(Key::RunId)),
            "activeTaskId" => text(self.newest?.get(Key::TaskId)),
            "latestEventId" => text(self.newest?.id),
            "latestSequence" => Some(Value::Number(self.newest?.sequence as f64)),
            DECIDED_BY => text(self.status(read_model)?.1.id),
            _ => None,
        })
    }
}

fn reading(event: &Event) -> Option<&'static str> {
    let (class, status) = (event.class, event.status);
    let last_word = class
        .bytes()
        .rposition(|byte| byte == b'.')
        .map_or("", |dot| &class[dot + 1..]);
    Some(match () {
        () if event.closes_action() => "completed",
        () if status == "canceled" || class == "turn.canceled" => "canceled",
        () if status == "failed" || last_word == "failed" || class == "runtime.error" => "failed",
        () if status == "pending" || class == "action.required" => "waiting",
        () if status == "blocked" => "blocked",
        () if status == "completed" || class == "snapshot.updated" => "completed",
        () if matches!(last_word, "completed" | "resolved" | "result" | "changed") => "completed",
        () if status == "running" || matches!(class, "turn.started" | "model.delta") => "running",
        () => return None,
    })
}
