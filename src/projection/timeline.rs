//! The lists with one item for an event: `timeline` and `diagnostics`.

use super::{ui_surface::UiSurface, values::text};
use crate::{
    contract::state,
    json::{Number, Value},
    model::{Class, Event, Family},
};

pub(crate) fn entry(event: &Event) -> Value<'_> {
    let details = &event.details;
    state::ENTRY.value(move |field| match field {
        "entryId" | "sourceEventId" => text(event.id.as_str()),
        "sequence" => Some(Number::integer(event.sequence.into()).into()),
        "kind" => text(entry_kind(event)),
        "phase" => text(details.phase.as_deref()),
        "owner" => text(details.owner.as_deref()),
        "status" => text(event.status().name()),
        "title" => text(event.title()),
        "detail" => text(event.detail()),
        "refs" => Some(event.refs().collect()),
        "createdAt" => text(details.created_at.as_str()),
        "completedAt" => text(details.completed_at.as_deref()),
        _ => None,
    })
}

fn entry_kind(event: &Event) -> &'static str {
    match UiSurface::of(event) {
        UiSurface::RuntimeStatus | UiSurface::Context => "status",
        UiSurface::HumanAction | UiSurface::Permission => "action",
        UiSurface::Message if event.family() == Family::Reasoning => "reasoning",
        UiSurface::Message if event.scope.links().task.is_some() => "task",
        other => other.name(),
    }
}

/// The state's `diagnostics`: what went wrong in the conversation, as a UI tells it.
#[derive(Default)]
pub(crate) struct StateDiagnostics<'c>(Vec<DiagnosticSource<'c>>);

#[derive(Clone, Copy)]
enum DiagnosticSource<'c> {
    Event(&'c Event),
    FailedPatch(&'c Event),
}

impl<'c> StateDiagnostics<'c> {
    /// Gives whether the event is one of them.
    pub(crate) fn apply(&mut self, event: &'c Event) -> bool {
        let is_trouble = event.status().is_trouble() || *event.class() == Class::RuntimeError;
        if is_trouble {
            self.0.push(DiagnosticSource::Event(event));
        }
        is_trouble
    }

    pub(crate) fn add_failed_patch(&mut self, event: &'c Event) {
        self.0.push(DiagnosticSource::FailedPatch(event));
    }

    pub(crate) fn value(&'c self) -> Value<'c> {
        Value::each(&self.0, |trouble| trouble.value())
    }

    /// The entries whose event passes a test.
    pub(crate) fn only(&self, is_wanted: impl Fn(&Event) -> bool) -> Value<'c> {
        let wanted = self.0.iter().filter(|trouble| is_wanted(trouble.event()));
        wanted.map(|trouble| trouble.value()).collect()
    }
}

impl<'c> DiagnosticSource<'c> {
    fn event(self) -> &'c Event {
        match self {
            Self::Event(event) | Self::FailedPatch(event) => event,
        }
    }

    fn value(self) -> Value<'c> {
        state::DIAGNOSTIC.value(move |field| match (self, field) {
            (_, "sourceEventId") => text(self.event().id.as_str()),
            (Self::Event(event), "id") => {
                text(event.details.trace_id.as_deref().unwrap_or(&event.id))
            }
            (Self::Event(event), "title") => text(event.title()),
            (Self::Event(event), "detail") => text(event.detail()),
            (Self::Event(event), "status") => text(event.status().name()),
            (Self::FailedPatch(event), "id") => Some(format!("state-delta:{}", event.id).into()),
            (Self::FailedPatch(_), "title") => text("State patch failed"),
            (Self::FailedPatch(_), "status") => text("failed"),
            _ => None,
        })
    }
}
