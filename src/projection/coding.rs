use std::borrow::Cow;

use super::{Events, OrderedMap, OrderedSet, event_ids, strings, text, timeline::Diagnostics};
use crate::{
    contract::{Event, Key, RefKind, Shape, state},
    json::{Json, Value},
};

#[derive(Default)]
pub(super) struct Coding<'a> {
    files: Items<'a>,
    changes: Items<'a>,
    patches: Items<'a>,
    commands: Items<'a>,
    tests: Items<'a>,
    turns: foldhash::HashSet<Option<&'a str>>,
    events_seen: usize,
}

type Items<'a> = OrderedMap<Cow<'a, str>, Item<'a>>;

#[derive(Default)]
struct Item<'a> {
    events: Events<'a>,
    /// When its newest event came.
    touched: usize,
    /// The newest value given for each payload fact.
    facts: Vec<(&'static str, Json<'a>)>,
    artifact_refs: OrderedSet<&'a str>,
}

impl<'a> Coding<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>) -> bool {
        if !is_coding(event) {
            return event.class.starts_with("turn.")
                && self.turns.contains(&event.get(Key::TurnId));
        }
        self.turns.insert(event.get(Key::TurnId));
        self.events_seen += 1;
        let add = |items: &mut Items<'a>,
                   id: Option<Cow<'a, str>>,
                   shape: &'static Shape,
                   facts: &[&'static str]| {
            id.into_iter().for_each(|id| {
                items
                    .entry(id)
                    .or_default()
                    .apply(event, self.events_seen, shape, facts)
            });
        };
        match event.family() {
            "patch" => add(
                &mut self.patches,
                event.coding_id(),
                &state::PATCH,
                &["path", "failureCategory"],
            ),
            "command" => add(
                &mut self.commands,
                event.coding_id(),
                &state::COMMAND,
                &["command", "exitCode"],
            ),
            "test" => add(
                &mut self.tests,
                event.coding_id(),
                &state::TEST_RUN,
                &["result", "passed", "failed"],
            ),
            _ if matches!(event.class, "file.read" | "file.changed") => {
                let path = event.fact(&["path"]);
                add(&mut self.files, path.clone(), &state::FILE, &[]);
                add(
                    &mut self.changes,
                    path.filter(|_| event.class == "file.changed"),
                    &state::CHANGE,
                    &["changeKind", "diffRef"],
                );
            }
            _ => {}
        }
        true
    }

    pub(super) fn value(&'a self, diagnostics: &'a Diagnostics<'a>) -> Value<'a> {
        let is_ours = |event: &Event| {
            is_coding(event)
                || (event.family() == "turn" && self.turns.contains(&event.get(Key::TurnId)))
        };
        state::CODING.value(move |field| {
            Some(match field {
                "files" => Value::list(self.files.len(), |index| {
                    self.files
                        .get_index(index)
                        .map_or(Value::Null, |(path, file)| file.value(path, &state::FILE))
                }),
                "changes" => by_newest_event(&self.changes, &state::CHANGE),
                "patches" => by_newest_event(&self.patches, &state::PATCH),
                "commands" => by_newest_event(&self.commands, &state::COMMAND),
                "tests" => by_newest_event(&self.tests, &state::TEST_RUN),
                "diagnostics" => diagnostics
                    .0
                    .iter()
                    .filter(|it| is_ours(it.event))
                    .map(|it| it.value())
                    .collect(),
                _ => return None,
            })
        })
    }
}

impl<'a> Item<'a> {
    fn apply(&mut self, event: &'a Event<'a>, now: usize, shape: &Shape, facts: &[&'static str]) {
        self.events.push(event);
        self.touched = now;
        self.artifact_refs.extend(event.refs_of(RefKind::Artifact));
        for &name in facts {
            let is_blank = |given: &Json| given.is_string() && event.fact(&[name]).is_none();
            let fits = |given: &Json| {
                shape
                    .field(name)
                    .is_some_and(|field| field.ty.misfit(&(*given).into(), false).is_none())
            };
            if let Some(given) = event
                .payload(name)
                .filter(|given| fits(given) && !is_blank(given))
            {
                self.facts.retain(|(known, _)| *known != name);
                self.facts.push((name, given));
            }
        }
    }

    /// The first field of each of these shapes is its id.
    fn value(&'a self, id: &'a str, shape: &'static Shape) -> Value<'a> {
        shape.value(move |field| match field {
            _ if !shape.has(field) => None,
            _ if field == shape.fields[0].name => text(id),
            "status" => text(self.events.last()?.status),
            "title" => text(self.events.last()?.title),
            "sourceEventId" => text(self.events.last()?.id),
            "sourceEventIds" => event_ids(&self.events),
            "artifactRefs" => strings(&self.artifact_refs),
            _ => self
                .facts
                .iter()
                .find(|(name, _)| *name == field)
                .map(|(_, given)| (*given).into()),
        })
    }
}

fn is_coding(event: &Event) -> bool {
    matches!(event.family(), "file" | "patch" | "command" | "test")
        || event.class == "sandbox.blocked"
        || event
            .fact(&["profileId"])
            .is_some_and(|profile| profile == "coding")
}

fn by_newest_event<'a>(items: &'a Items<'a>, shape: &'static Shape) -> Value<'a> {
    Value::counted(items.len(), move || {
        let mut sorted: Vec<_> = items.iter().collect();
        sorted.sort_by_key(|(_, item)| item.touched);
        sorted
            .into_iter()
            .map(|(id, item)| item.value(id, shape))
            .collect()
    })
}
