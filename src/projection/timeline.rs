//! The lists with one item for an event: `timeline` and `diagnostics`.

use super::{read_model::surface, text};
use crate::{
    contract::{Event, Key, state},
    json::Value,
};

pub(super) fn entry<'a>(event: &'a Event<'a>) -> Value<'a> {
    state::ENTRY.value(move |field| match field {
        "entryId" | "sourceEventId" => text(event.id),
        "sequence" => Some(Value::Number(event.sequence as f64)),
        "kind" => text(entry_kind(event)),
        "phase" => text(event.field(Key::Phase)),
        "owner" => text(event.field(Key::Owner)),
        "status" => text(event.status),
        "title" => text(event.title),
        "detail" => text(event.field(Key::Detail)),
        "refs" => Some(event.refs().collect()),
        "createdAt" => text(event.created_at),
        "completedAt" => text(event.field(Key::CompletedAt)),
        _ => None,
    })
}

fn entry_kind(event: &Event) -> &'static str {
    match surface(event) {
        "runtime-status" | "context" => "status",
        "human-action" | "permission" => "action",
        "message" if event.family() == "reasoning" => "reasoning",
        "message" if event.get(Key::TaskId).is_some() => "task",
        other => other,
    }
}

#[derive(Default)]
pub(super) struct Diagnostics<'a>(pub Vec<Diagnostic<'a>>);

pub(super) struct Diagnostic<'a> {
    pub event: &'a Event<'a>,
    is_failed_patch: bool,
}

impl<'a> Diagnostics<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>) -> bool {
        let is_trouble =
            matches!(event.status, "failed" | "blocked") || event.class == "runtime.error";
        self.0.extend(is_trouble.then_some(Diagnostic {
            event,
            is_failed_patch: false,
        }));
        is_trouble
    }

    pub(super) fn add_failed_patch(&mut self, event: &'a Event<'a>) {
        self.0.push(Diagnostic {
            event,
            is_failed_patch: true,
        });
    }

    pub(super) fn value(&'a self) -> Value<'a> {
        Value::each(&self.0, Diagnostic::value)
    }
}

impl<'a> Diagnostic<'a> {
    pub(super) fn value(&'a self) -> Value<'a> {
        let event = self.event;
        state::DIAGNOSTIC.value(move |field| match (field, self.is_failed_patch) {
            ("sourceEventId", _) => text(event.id),
            ("id", true) => Some(format!("state-delta:{}", event.id).into()),
            ("title", true) => text("State patch failed"),
            ("status", true) => text("failed"),
            ("id", false) => text(event.get(Key::TraceId).unwrap_or(event.id)),
            ("title", false) => text(event.title),
            ("detail", false) => text(event.field(Key::Detail)),
            ("status", false) => text(event.status),
            _ => None,
        })
    }
}
