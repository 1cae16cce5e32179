//! Holds each event, and the objects inside it, to their fields.

use super::wire::{self, EventType, PartShape};
use crate::{
    finding::{Finding, Rule},
    json::{Json, Members, Operation},
    protocol::{
        shape::{Holder, ShapeChecker, Strictness},
        translator::Translator,
    },
    text::{did_you_mean, quote},
};

/// What the client makes of an event's shape.
pub(crate) enum ShapeVerdict {
    Sound(EventType),
    /// The client drops it.
    Unknown,
    /// With its type, if it has one.
    Broken(Option<EventType>),
}

/// Checks shapes, and remembers what it has reported.
pub(crate) struct Schema {
    pub events: ShapeChecker,
    parts: ShapeChecker,
}

impl Schema {
    pub(crate) fn new() -> Self {
        let rule = Rule::AguiInvalidEvent;
        Self {
            events: ShapeChecker::new(rule, Strictness::Strict(Rule::AguiUnknownField)),
            parts: ShapeChecker::new(rule, Strictness::Lenient),
        }
    }

    pub(crate) fn check(
        &mut self,
        name: Option<&str>,
        event: &Members,
        out: &mut Translator,
    ) -> ShapeVerdict {
        let Some(name) = name else {
            let message = "an AG-UI event must be an object with a string `type`";
            self.events.refuse(message.into(), event.object(), out);
            return ShapeVerdict::Broken(None);
        };
        let Some(ty) = EventType::named(name) else {
            let message = format!("AG-UI has no event {}, so the client drops it", quote(name));
            let help = did_you_mean(name, EventType::NAMES.iter().copied());
            self.events.once(
                Finding::warning(Rule::AguiUnknownEvent, message).help(help),
                out,
            );
            return ShapeVerdict::Unknown;
        };
        if ty.is_retired() {
            let message = "the `THINKING_*` events are retired, and read as `REASONING_*`";
            self.events
                .once(Finding::warning(Rule::AguiRetiredEvent, message), out);
        }
        if self.events.check(event, ty.shape(), Holder::Record, out)
            && self.check_inside(ty, event.object(), out)
        {
            ShapeVerdict::Sound(ty)
        } else {
            ShapeVerdict::Broken(Some(ty))
        }
    }

    /// Each of these gives whether all fits, and stops at the first thing that does not.
    fn check_inside(&mut self, ty: EventType, event: Json, out: &mut Translator) -> bool {
        match ty {
            EventType::RunFinished => event
                .get("outcome")
                .is_none_or(|outcome| self.run_outcome(outcome, out)),
            EventType::SubagentFinished => event
                .get("outcome")
                .is_none_or(|outcome| self.part(wire::SUBAGENT_OUTCOME, outcome, out)),
            EventType::MessagesSnapshot => event.list("messages").all(|it| self.message(it, out)),
            EventType::StateDelta => event.list("delta").all(|it| self.operation(it, out)),
            EventType::ActivityDelta => event.list("patch").all(|it| self.operation(it, out)),
            _ => true,
        }
    }

    fn run_outcome(&mut self, outcome: Json, out: &mut Translator) -> bool {
        if !self.part(wire::RUN_OUTCOME, outcome, out) {
            return false;
        }
        let is_interrupt = outcome
            .string("type")
            .is_some_and(|kind| kind == "interrupt");
        if is_interrupt && outcome.list("interrupts").next().is_none() {
            let message = "an `interrupt` outcome needs at least one of `interrupts`";
            self.parts.refuse(message.into(), outcome, out);
            return false;
        }
        outcome
            .list("interrupts")
            .all(|it| self.part(wire::INTERRUPT, it, out))
    }

    fn message(&mut self, message: Json, out: &mut Translator) -> bool {
        let role = message.string("role").unwrap_or_default();
        let by_role = wire::MESSAGES_BY_ROLE
            .into_iter()
            .find(|it| it.name == role);
        self.part(wire::ANY_MESSAGE, message, out)
            && by_role.is_none_or(|shape| self.part(shape, message, out))
            && message.list("toolCalls").all(|call| self.call(call, out))
    }

    fn call(&mut self, call: Json, out: &mut Translator) -> bool {
        self.part(wire::TOOL_CALL, call, out)
            && call
                .get("function")
                .is_some_and(|it| self.part(wire::FUNCTION, it, out))
    }

    fn part(&mut self, part: PartShape, json: Json, out: &mut Translator) -> bool {
        self.parts
            .check(&Members::of(json), part.shape, Holder::Part(part.name), out)
    }

    fn operation(&mut self, operation: Json, out: &mut Translator) -> bool {
        let kept = out.record().keep(operation);
        if let Some(op) = operation.string("op")
            && !Operation::NAMES.contains(&&*op)
        {
            let message = format!(
                "JSON Patch has no operation {}, so the client drops it",
                quote(&op)
            );
            let finding = Finding::warning(Rule::AguiUnknownField, message);
            self.events.once(finding.at(kept.span(), "dropped"), out);
            return true;
        }
        if let Err(problem) = Operation::read(&kept) {
            self.parts.refuse(
                format!("an operation in {} {problem}", out.word()),
                operation,
                out,
            );
            return false;
        }
        true
    }
}
