//! `coding`: files, patches, commands and test runs.

use std::borrow::Cow;

use super::{
    timeline::StateDiagnostics,
    values::{OrderedMap, OrderedSet, event_ids, list_of, strings, text},
};
use crate::{
    contract::{Events, Shape, state},
    json::Value,
    model::{Class, Event, Fact, Family, RefKind, WorkKind},
    text::is_blank,
};

/// The coding workbench so far.
pub(crate) struct Coding<'c> {
    files: CodingList<'c>,
    changes: CodingList<'c>,
    patches: CodingList<'c>,
    commands: CodingList<'c>,
    tests: CodingList<'c>,
    /// The `turnId` of each coding event. As in Lime, a failure of such a turn is a coding diagnostic.
    turn_ids: foldhash::HashSet<Option<&'c str>>,
}

/// The items of one shape, by id.
struct CodingList<'c> {
    /// Its first field is the id.
    shape: &'static Shape,
    /// The fields that come from the payload.
    fact_names: &'static [&'static str],
    items: OrderedMap<Cow<'c, str>, CodingItem<'c>>,
    events_seen: usize,
}

#[derive(Default)]
struct CodingItem<'c> {
    events: Vec<&'c Event>,
    /// How many events its list had seen when its newest came.
    touched: usize,
    /// The newest value given for each.
    facts: Vec<(&'static str, &'c Fact)>,
    artifact_refs: OrderedSet<&'c str>,
}

impl Default for Coding<'_> {
    fn default() -> Self {
        Self {
            files: CodingList::new(&state::FILE, &[]),
            changes: CodingList::new(&state::CHANGE, &["changeKind", "diffRef"]),
            patches: CodingList::new(&state::PATCH, &["path", "failureCategory"]),
            commands: CodingList::new(&state::COMMAND, &["command", "exitCode"]),
            tests: CodingList::new(&state::TEST_RUN, &["result", "passed", "failed"]),
            turn_ids: foldhash::HashSet::default(),
        }
    }
}

impl<'c> Coding<'c> {
    /// Gives whether the event bears on the workbench.
    pub(crate) fn apply(&mut self, event: &'c Event) -> bool {
        if !is_coding(event) {
            return self.is_about_a_coding_turn(event);
        }
        self.turn_ids.insert(event.scope.turn.as_deref());
        if let Some(kind) = WorkKind::of(event.family())
            && let Some(id) = kind.id_in(event.facts(), &event.scope)
        {
            match kind {
                WorkKind::Patch => self.patches.apply(id, event),
                WorkKind::Command => self.commands.apply(id, event),
                WorkKind::Test => self.tests.apply(id, event),
            }
        } else if let Some(path) = event.facts().text(&["path"]) {
            if matches!(event.class(), Class::FileRead | Class::FileChanged) {
                self.files.apply(path.clone(), event);
            }
            if *event.class() == Class::FileChanged {
                self.changes.apply(path, event);
            }
        }
        true
    }

    pub(crate) fn value(&'c self, diagnostics: &'c StateDiagnostics<'c>) -> Value<'c> {
        state::CODING.value(move |field| {
            Some(match field {
                "files" => self.files.by_first_event(),
                "changes" => self.changes.by_newest_event(),
                "patches" => self.patches.by_newest_event(),
                "commands" => self.commands.by_newest_event(),
                "tests" => self.tests.by_newest_event(),
                "diagnostics" => {
                    diagnostics.only(|event| is_coding(event) || self.is_about_a_coding_turn(event))
                }
                _ => return None,
            })
        })
    }

    fn is_about_a_coding_turn(&self, event: &Event) -> bool {
        event.family() == Family::Turn && self.turn_ids.contains(&event.scope.turn.as_deref())
    }
}

impl<'c> CodingList<'c> {
    fn new(shape: &'static Shape, fact_names: &'static [&'static str]) -> Self {
        Self {
            shape,
            fact_names,
            items: OrderedMap::default(),
            events_seen: 0,
        }
    }

    fn apply(&mut self, id: Cow<'c, str>, event: &'c Event) {
        self.events_seen += 1;
        let item = self.items.entry(id).or_default();
        item.events.push(event);
        item.touched = self.events_seen;
        item.artifact_refs.extend(event.refs_of(RefKind::Artifact));
        for &name in self.fact_names {
            if let Some(fact) = event.facts().get(name)
                && let Some(field) = self.shape.field(name)
                && field.ty.misfit(&fact.value(), Events::Checked).is_none()
                && !fact.as_str().is_some_and(|text| is_blank(&text))
            {
                item.facts.retain(|(known, _)| *known != name);
                item.facts.push((name, fact));
            }
        }
    }

    fn by_first_event(&'c self) -> Value<'c> {
        list_of(&self.items, |id, item| item.value(id, self.shape))
    }

    fn by_newest_event(&'c self) -> Value<'c> {
        Value::counted(self.items.len(), move || {
            let mut sorted: Vec<_> = self.items.iter().collect();
            sorted.sort_by_key(|(_, item)| item.touched);
            sorted
                .into_iter()
                .map(|(id, item)| item.value(id, self.shape))
                .collect()
        })
    }
}

impl<'c> CodingItem<'c> {
    fn value(&'c self, id: &'c str, shape: &'static Shape) -> Value<'c> {
        shape.value(move |field| match field {
            _ if !shape.has(field) => None,
            _ if field == shape.fields[0].name => text(id),
            "status" => text(self.events.last()?.status().name()),
            "title" => text(self.events.last()?.title()),
            "sourceEventId" => text(self.events.last()?.id.as_str()),
            "sourceEventIds" => Some(event_ids(&self.events)),
            "artifactRefs" => Some(strings(&self.artifact_refs)),
            _ => self
                .facts
                .iter()
                .find(|(name, _)| *name == field)
                .map(|(_, fact)| fact.value()),
        })
    }
}

fn is_coding(event: &Event) -> bool {
    matches!(
        event.family(),
        Family::File | Family::Patch | Family::Command | Family::Test
    ) || *event.class() == Class::SandboxBlocked
        || event
            .facts()
            .text(&["profileId"])
            .is_some_and(|profile| profile == "coding")
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    #[test]
    fn work_is_ordered_by_its_newest_event_and_keeps_facts_of_the_right_type() {
        let events = [
            r#"command.started "payload": {"commandId": "a", "command": "ls"}"#,
            r#"command.started "toolCallId": "b""#,
            r#"command.exited "payload": {"commandId": "a", "command": 3, "exitCode": 0}"#,
        ];
        check(
            &events,
            "coding.commands",
            Some("commandId"),
            r#"["b", "a"]"#,
        );
        check(
            &events,
            "coding.commands",
            Some("command"),
            r#"[null, "ls"]"#,
        );
    }
}
