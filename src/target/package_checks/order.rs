//! For each order rule that Lime shares with auic, streams that break it and streams that nearly do.
//!
//! What a failed or canceled turn leaves open is not here: auic only warns of it.

use serde_json::{Value, json};

use super::partial_events::{PartialEvents, event, merged};
use crate::finding::Rule;

/// The id of whatever a stream opens first.
const ID: &str = "a";
const ENDINGS: [&str; 3] = ["turn.completed", "turn.failed", "turn.canceled"];

/// A stream whose last event breaks one rule.
pub(super) struct Illegal {
    pub rule: Rule,
    pub stream: PartialEvents,
    /// The call, request or piece of work that is to be named.
    pub scope: Option<&'static str>,
}

/// All the streams.
#[derive(Default)]
pub(super) struct Streams {
    pub illegal: Vec<Illegal>,
    pub legal: Vec<PartialEvents>,
}

/// Something that opens and closes within a turn.
struct Activity {
    opener: &'static str,
    /// Each with the rule that it breaks if nothing is open.
    closers: &'static [(&'static str, Rule)],
    /// Where its id may stand.
    ids: &'static [Id],
    opened_twice: Rule,
    left_open: Rule,
}

#[derive(Clone, Copy)]
enum Id {
    Field(&'static str),
    InPayload(&'static str),
}

const CALL_ID: Id = Id::Field("toolCallId");
const COMMAND_ID: Id = Id::InPayload("commandId");

const ACTIVITIES: [Activity; 5] = [
    Activity {
        opener: "tool.started",
        closers: &[
            ("tool.result", Rule::ToolResultWithoutStart),
            ("tool.failed", Rule::ToolFailedWithoutStart),
        ],
        ids: &[CALL_ID],
        opened_twice: Rule::ToolStartedAlreadyActive,
        left_open: Rule::ToolUnclosedAtTurnEnd,
    },
    Activity {
        opener: "action.required",
        closers: &[
            ("action.resolved", Rule::ActionResolvedWithoutRequest),
            ("action.canceled", Rule::ActionResolvedWithoutRequest),
            ("action.cancelled", Rule::ActionResolvedWithoutRequest),
            ("action.expired", Rule::ActionResolvedWithoutRequest),
        ],
        ids: &[Id::Field("actionId")],
        opened_twice: Rule::ActionRequiredAlreadyActive,
        left_open: Rule::ActionUnresolvedAtTurnEnd,
    },
    Activity {
        opener: "patch.started",
        closers: &[
            ("patch.applied", Rule::PatchTerminalWithoutStart),
            ("patch.failed", Rule::PatchTerminalWithoutStart),
        ],
        ids: &[Id::InPayload("patchId"), CALL_ID],
        opened_twice: Rule::PatchStartedAlreadyActive,
        left_open: Rule::PatchUnclosedAtTurnEnd,
    },
    Activity {
        opener: "command.started",
        closers: &[("command.exited", Rule::CommandExitedWithoutStart)],
        ids: &[COMMAND_ID, CALL_ID],
        opened_twice: Rule::CommandStartedAlreadyActive,
        left_open: Rule::CommandUnclosedAtTurnEnd,
    },
    Activity {
        opener: "test.started",
        closers: &[("test.completed", Rule::TestCompletedWithoutStart)],
        ids: &[Id::InPayload("testRunId"), CALL_ID],
        opened_twice: Rule::TestStartedAlreadyActive,
        left_open: Rule::TestUnclosedAtTurnEnd,
    },
];

impl Streams {
    pub(super) fn all() -> Self {
        let mut streams = Self::default();
        for activity in &ACTIVITIES {
            for &id in activity.ids {
                streams.add_activity(activity, id);
            }
        }
        streams.add_output();
        streams.add_endings();
        streams.add_what_follows_an_ending();

        let step = in_turn("run.status");
        let same_id = merged(step.clone(), &json!({"id": "e1"}));
        streams.refuse(Rule::DuplicateEventId, [&step, &same_id], None);
        streams.allow([&step, &step]);
        streams
    }

    /// The first illegal stream of each rule.
    pub(super) fn one_for_each_rule(&self) -> Vec<&Illegal> {
        let mut seen = foldhash::HashSet::default();
        let illegal = self.illegal.iter();
        illegal.filter(|it| seen.insert(it.rule)).collect()
    }

    fn add_activity(&mut self, activity: &Activity, id: Id) {
        let open = id.on(activity.opener, ID);
        let open_another = id.on(activity.opener, "b");
        let end = in_turn("turn.completed");
        self.refuse(activity.opened_twice, [&open, &open], Some(ID));
        self.allow([&open, &open_another]);
        self.refuse(activity.left_open, [&open, &end], Some(ID));
        self.allow([&open, &in_next_turn(&end)]);
        for &(class, rule) in activity.closers {
            let close = id.on(class, ID);
            self.refuse(rule, [&open_another, &close], Some(ID));
            self.refuse(rule, [&open, &close, &close], Some(ID));
            self.allow([&open, &close, &end]);
        }
        if let Id::InPayload(_) = id {
            // An empty id is none, so the call's id stands in for it.
            let unnamed = merged(id.on(activity.opener, ""), &json!({"toolCallId": ID}));
            let by_call = CALL_ID.on(activity.opener, ID);
            self.refuse(activity.opened_twice, [&unnamed, &by_call], Some(ID));
            // Two pieces of work may belong to one call.
            let call = json!({"toolCallId": "c"});
            self.allow([&merged(open, &call), &merged(open_another, &call)]);
        }
    }

    fn add_output(&mut self) {
        let [start, output, exit] = ["command.started", "command.output", "command.exited"]
            .map(|class| COMMAND_ID.on(class, ID));
        let rule = Rule::CommandOutputWithoutStart;
        self.refuse(rule, [&output], Some(ID));
        self.refuse(rule, [&start, &exit, &output], Some(ID));
        self.allow([&start, &output, &output, &exit]);
    }

    fn add_endings(&mut self) {
        let start = in_turn("turn.started");
        for ending in ENDINGS.map(in_turn) {
            self.refuse(Rule::TurnTerminalRepeated, [&start, &ending, &ending], None);
            self.allow([&start, &ending, &in_next_turn(&ending)]);
        }
        let [delta, answer, end] = ["model.delta", "model.completed", ENDINGS[0]].map(in_turn);
        self.allow([&start, &delta, &answer, &end]);

        // Events that name no turn are one turn of their own.
        let call = json!({"toolCallId": ID});
        let [open, close] = ["tool.started", "tool.result"].map(|class| event(class, &call));
        let open_in_turn = CALL_ID.on("tool.started", ID);
        let rule = Rule::ToolResultWithoutStart;
        self.refuse(rule, [&open_in_turn, &close], Some(ID));
        self.allow([&open, &close]);
    }

    fn add_what_follows_an_ending(&mut self) {
        let end = in_turn("turn.completed");
        let mut late = Vec::new();
        for activity in &ACTIVITIES {
            let id = activity.ids[0];
            let scope = matches!(id, Id::Field(_)).then_some(ID);
            late.push((id.on(activity.opener, ID), scope));
        }
        for class in [
            "model.delta",
            "reasoning.delta",
            "file.read",
            "context.resolved",
            "permission.evaluated",
            "sandbox.blocked",
        ] {
            late.push((in_turn(class), None));
        }
        for (step, scope) in late {
            self.refuse(Rule::ExecutionAfterTurnTerminal, [&end, &step], scope);
            self.allow([&end, &in_next_turn(&step)]);
        }
        self.allow([&end, &in_turn("snapshot.updated")]);
        self.allow([&end, &Id::Field("artifactId").on("artifact.changed", ID)]);
    }

    fn refuse<const N: usize>(
        &mut self,
        rule: Rule,
        events: [&Value; N],
        scope: Option<&'static str>,
    ) {
        let stream = PartialEvents::of(events);
        self.illegal.push(Illegal {
            rule,
            stream,
            scope,
        });
    }

    fn allow<const N: usize>(&mut self, events: [&Value; N]) {
        self.legal.push(PartialEvents::of(events));
    }
}

impl Id {
    /// An event of this class about the activity with this id.
    fn on(self, class: &str, id: &str) -> Value {
        let mut event = in_turn(class);
        match self {
            Self::Field(key) => event[key] = id.into(),
            Self::InPayload(key) => event["payload"][key] = id.into(),
        }
        event
    }
}

/// An event of the first turn, with the payload that its class must have.
fn in_turn(class: &str) -> Value {
    let mut event = event(class, &json!({"turnId": "t1"}));
    event["payload"] = match class {
        "patch.failed" => json!({"failureCategory": "conflict"}),
        "command.output" => json!({"outputRef": "log"}),
        "command.exited" => json!({"exitCode": 0}),
        "test.completed" => json!({"result": "passed"}),
        "file.read" => json!({"path": "a.md"}),
        "sandbox.blocked" => json!({"reasonCode": "network"}),
        _ => return event,
    };
    event
}

fn in_next_turn(event: &Value) -> Value {
    merged(event.clone(), &json!({"turnId": "t2"}))
}

#[cfg(test)]
mod tests {
    use super::{super::partial_events::broken_rules, *};

    #[test]
    fn auic_itself_judges_each_stream_as_it_asks_a_package_to() {
        let streams = Streams::all();
        for Illegal { rule, stream, .. } in &streams.illegal {
            let found = broken_rules(&stream.fixture(&[]));
            assert_eq!(found, [*rule], "{}", stream.lines());
        }
        for stream in &streams.legal {
            assert_eq!(broken_rules(&stream.fixture(&[])), [], "{}", stream.lines());
        }
        assert_eq!(streams.one_for_each_rule().len(), 20);
    }
}
