//! Holds each event, and the objects inside it, to their fields.

use super::wire::EventType;
use crate::{
    finding::{Finding, Rule},
    json::{Members, Operation, RawJson},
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
}

impl Schema {
    pub(crate) fn new() -> Self {
        let rule = Rule::AguiInvalidEvent;
        Self {
            events: ShapeChecker::new(rule, Strictness::Strict(Rule::AguiUnknownField)),
        }
    }

    pub(crate) fn check(
        &mut self,
        name: Option<&str>,
        event: &Members,
        out: &mut Translator,
    ) -> ShapeVerdict {
        let Some(name) = name.filter(|name| !name.is_empty()) else {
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
            && self.check_further(ty, event.object(), out)
        {
            ShapeVerdict::Sound(ty)
        } else {
            ShapeVerdict::Broken(Some(ty))
        }
    }

    /// What the tables cannot say. Gives whether all fits.
    fn check_further(&mut self, ty: EventType, event: RawJson, out: &mut Translator) -> bool {
        match ty {
            EventType::RunFinished => self.run_outcome(event, out),
            EventType::StateDelta => event.list("delta").all(|it| self.operation(it, out)),
            EventType::ActivityDelta => event.list("patch").all(|it| self.operation(it, out)),
            _ => true,
        }
    }

    fn run_outcome(&mut self, event: RawJson, out: &mut Translator) -> bool {
        if event.string("outcome.type").as_deref() == Some("interrupt")
            && let Some(interrupts) = event.get("outcome.interrupts")
            && interrupts.items().next().is_none()
        {
            let message = "an `interrupt` outcome needs at least one of `interrupts`";
            self.events.refuse(message.into(), interrupts, out);
            return false;
        }
        true
    }

    fn operation(&mut self, operation: RawJson, out: &mut Translator) -> bool {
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
            self.events.refuse(
                format!("an operation in {} {problem}", out.word()),
                operation,
                out,
            );
            return false;
        }
        true
    }
}
