//! `runtime`: where the conversation stands.

use super::{read_model::EventLists, values::text};
use crate::{
    contract::state,
    json::{Number, Value},
    model::{
        Body, CallNumber, CallStep, Class, Ending, Event, Family, Placement, Status, TurnNumber,
    },
};

/// A key of `runtime` that is not listed: the id of the event that gave `status`, for diagnostics.
pub(crate) const DECIDED_BY: &str = "\0decidedBy";

/// What decides the status.
#[derive(Default)]
pub(crate) struct Runtime<'c> {
    newest: Option<&'c Event>,
    /// The newest event that is not of work beside the turn.
    active: Option<&'c Event>,
    turn: CurrentTurn<'c>,
    /// What the newest event that says anything of the status says.
    reading: Option<Reading<'c>>,
    /// The status by the newest event that is not about an action.
    other_reading: Option<Reading<'c>>,
}

#[derive(Default)]
struct CurrentTurn<'c> {
    number: TurnNumber,
    has_started: bool,
    ending: Option<Reading<'c>>,
    open_calls: foldhash::HashSet<CallNumber>,
}

/// A status, and the event that speaks for it.
#[derive(Clone, Copy)]
struct Reading<'c> {
    status: RuntimeStatus,
    event: &'c Event,
}

#[derive(Clone, Copy, PartialEq)]
enum RuntimeStatus {
    Running,
    Waiting,
    Blocked,
    Ended(Ending),
}

impl<'c> Runtime<'c> {
    pub(crate) fn apply(
        &mut self,
        event: &'c Event,
        placement: Placement,
        current_turn: TurnNumber,
    ) {
        self.newest = Some(event);
        // Neither a subagent's thread nor a command from an earlier turn says where this one stands.
        if event.is_from_app_server()
            && (placement.turn != current_turn || event.child_turn().is_some())
        {
            return;
        }
        self.active = Some(event);
        if let Some(status) = RuntimeStatus::said_by(event) {
            self.reading = Some(Reading { status, event });
            if event.family() != Family::Action {
                self.other_reading = self.reading;
            }
        }
        if self.turn.number != current_turn {
            self.turn = CurrentTurn {
                number: current_turn,
                ..CurrentTurn::default()
            };
        }
        if placement.turn == current_turn {
            self.turn.apply(event, placement.call);
        }
    }

    pub(crate) fn value(&'c self, lists: &'c EventLists<'c>) -> Value<'c> {
        state::RUNTIME.value(move |field| match field {
            "status" => text(
                self.status(lists)
                    .map_or("idle", |reading| reading.status.name()),
            ),
            "activeTurnId" => text(self.active?.scope.turn.as_deref()),
            "activeRunId" => text(self.active?.scope.links().run.as_deref()),
            "activeTaskId" => text(self.active?.scope.links().task.as_deref()),
            "latestEventId" => text(self.newest?.id.as_str()),
            "latestSequence" => Some(Number::integer(self.newest?.sequence.into()).into()),
            DECIDED_BY => text(self.status(lists)?.event.id.as_str()),
            _ => None,
        })
    }

    fn status(&self, lists: &EventLists<'c>) -> Option<Reading<'c>> {
        if self.turn.ending.is_some() {
            return self.turn.ending;
        }
        if let Some(request) = lists.newest_open_request(self.turn.number) {
            return match self.other_reading {
                Some(other) if other.status == RuntimeStatus::Blocked => Some(other),
                _ => Some(Reading {
                    status: RuntimeStatus::Waiting,
                    event: request,
                }),
            };
        }
        let reading = self.reading?;
        // One step that is over does not end a turn that is under way.
        let is_under_way = self.turn.has_started || !self.turn.open_calls.is_empty();
        match reading.status {
            RuntimeStatus::Ended(Ending::Completed | Ending::Canceled) if is_under_way => {
                Some(Reading {
                    status: RuntimeStatus::Running,
                    ..reading
                })
            }
            _ => Some(reading),
        }
    }
}

impl<'c> CurrentTurn<'c> {
    fn apply(&mut self, event: &'c Event, call: Option<CallNumber>) {
        match (&event.body, call) {
            (Body::TurnStarted, _) => self.has_started = true,
            (Body::TurnEnded(ending), _) => {
                self.ending.get_or_insert(Reading {
                    status: RuntimeStatus::Ended(*ending),
                    event,
                });
            }
            (Body::Call(change), Some(call)) => match change.step {
                CallStep::Started => {
                    self.open_calls.insert(call);
                }
                CallStep::Succeeded | CallStep::Failed => {
                    self.open_calls.remove(&call);
                }
                CallStep::Arguments | CallStep::Progress => {}
            },
            _ => {}
        }
    }
}

impl RuntimeStatus {
    /// From the event's status or its class. The first that applies wins.
    fn said_by(event: &Event) -> Option<Self> {
        let class = event.class();
        let status = event.status();
        let verb = class.last_word();
        let said = if matches!(event.body, Body::Answer(_)) {
            Self::Ended(Ending::Completed)
        } else if *status == Status::Canceled || *class == Class::TurnCanceled {
            Self::Ended(Ending::Canceled)
        } else if *status == Status::Failed || verb == "failed" || *class == Class::RuntimeError {
            Self::Ended(Ending::Failed)
        } else if *status == Status::Pending || *class == Class::ActionRequired {
            Self::Waiting
        } else if *status == Status::Blocked {
            Self::Blocked
        } else if *status == Status::Completed
            || *class == Class::SnapshotUpdated
            || matches!(verb, "completed" | "resolved" | "result" | "changed")
        {
            Self::Ended(Ending::Completed)
        } else if *status == Status::Running
            || matches!(class, Class::TurnStarted | Class::ModelDelta)
        {
            Self::Running
        } else {
            return None;
        };
        Some(said)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Blocked => "blocked",
            Self::Ended(ending) => ending.name(),
        }
    }
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(events: &[&str], status: &str) {
        crate::projection::check(events, "runtime.status", None, &format!("{status:?}"));
    }

    #[test]
    fn only_its_ending_ends_a_turn() {
        let result = r#"tool.result "toolCallId": "c""#;
        check(&[result], "completed");
        check(&["turn.started", result], "running");
        check(
            &["turn.started", "turn.canceled", "model.delta"],
            "canceled",
        );
        check(&["turn.started", "turn.failed", "turn.started"], "running");
    }

    #[test]
    fn only_the_current_turn_waits() {
        let request = r#"action.required "actionId": "a", "turnId": "t1""#;
        check(&[request, "model.delta"], "waiting");
        check(&[request, r#"turn.started "turnId": "t2""#], "running");
    }
}
