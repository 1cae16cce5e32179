//! The lists of the coding workbench, and their items.

use std::borrow::Cow;

use crate::{
    contract::{Field, Shape, state},
    json::Value,
    model::{Class, Event, Fact, LooseFacts, RefKind, Status},
    projection::{
        refs::is_safe_to_show,
        values::{OrderedMap, OrderedSet, cut_preview, event_ids, fits, list_of, strings, text},
    },
};

/// The items of one sort, by id.
pub(super) struct CodingList<'c> {
    sort: Sort,
    items: OrderedMap<Cow<'c, str>, CodingItem<'c>>,
    events_seen: usize,
}

/// What a list holds.
#[derive(Clone, Copy)]
pub(super) enum Sort {
    File,
    Change,
    Patch,
    Command,
    Test,
}

#[derive(Default)]
struct CodingItem<'c> {
    events: Vec<&'c Event>,
    /// How many events its list had seen when its newest came.
    touched: usize,
    /// The newest value given for each of [`Sort::kept_facts`].
    facts: Vec<(&'static str, &'c Fact)>,
    artifact_refs: OrderedSet<&'c str>,
}

impl Sort {
    /// Its first field is the id.
    fn shape(self) -> &'static Shape {
        match self {
            Self::File => &state::FILE,
            Self::Change => &state::CHANGE,
            Self::Patch => &state::PATCH,
            Self::Command => &state::COMMAND,
            Self::Test => &state::TEST_RUN,
        }
    }

    /// The fields that are taken from each payload as it comes. Extensions are looked for when read.
    fn kept_facts(self) -> &'static [&'static str] {
        match self {
            Self::File => &[],
            Self::Change => &["changeKind", "diffRef"],
            Self::Patch => &["path", "failureCategory"],
            Self::Command => &["command", "exitCode"],
            Self::Test => &["result", "passed", "failed"],
        }
    }
}

impl<'c> CodingList<'c> {
    pub(super) fn new(sort: Sort) -> Self {
        Self {
            sort,
            items: OrderedMap::default(),
            events_seen: 0,
        }
    }

    pub(super) fn apply(&mut self, id: Cow<'c, str>, event: &'c Event) {
        self.events_seen += 1;
        let item = self.items.entry(id).or_default();
        item.events.push(event);
        item.touched = self.events_seen;
        item.artifact_refs.extend(event.refs_of(RefKind::Artifact));
        for &name in self.sort.kept_facts() {
            if let Some(field) = self.sort.shape().field(name)
                && let Some(fact) = fact_for(field, event)
            {
                item.facts.retain(|(known, _)| *known != name);
                item.facts.push((name, fact));
            }
        }
    }

    pub(super) fn by_first_event(&'c self) -> Value<'c> {
        list_of(&self.items, |id, item| item.value(id, self.sort))
    }

    pub(super) fn by_newest_event(&'c self) -> Value<'c> {
        Value::counted(self.items.len(), move || {
            let mut sorted: Vec<_> = self.items.iter().collect();
            sorted.sort_by_key(|(_, item)| item.touched);
            sorted
                .into_iter()
                .map(|(id, item)| item.value(id, self.sort))
                .collect()
        })
    }

    /// The id of the item that began last.
    pub(super) fn last(&self) -> Option<&str> {
        self.items.last().map(|(id, _)| &**id)
    }

    /// The id of the item that came to have this status last, of those that have it now.
    pub(super) fn newest_with(&self, status: &Status) -> Option<&str> {
        let items = self.items.iter();
        items
            .filter(|(_, item)| item.events.last().is_some_and(|it| it.status() == status))
            .max_by_key(|(_, item)| item.touched)
            .map(|(id, _)| &**id)
    }
}

impl<'c> CodingItem<'c> {
    fn value(&'c self, id: &'c str, sort: Sort) -> Value<'c> {
        let shape = sort.shape();
        shape.value(move |name| {
            let field = shape.field(name)?;
            let newest = self.events.last()?;
            match (sort, name) {
                _ if name == shape.fields[0].name => text(id),
                (_, "status") => text(newest.status().name()),
                (Sort::File, "artifactRefs") => Some(strings(&self.artifact_refs)),
                (Sort::File, _) => self.file_extension(id, field),
                (_, "title") => text(newest.title()),
                (_, "id" | "sourceEventId") => text(newest.id.as_str()),
                (_, "sourceEventIds") => Some(event_ids(&self.events)),
                (_, "artifactRefs") => Some(newest.refs_of(RefKind::Artifact).collect()),
                (_, "outputRefs") => Some(self.output_refs()),
                (_, "commandArgv") => self
                    .newest_given(field)
                    .or_else(|| Some(Value::list(0, |_| Value::Null))),
                (Sort::Change, _) if field.is_extension => extension_in(field, newest),
                _ if field.is_extension => self.newest_given(field),
                _ => {
                    let (_, fact) = self.facts.iter().find(|(known, _)| *known == name)?;
                    Some(fact.value())
                }
            }
        })
    }

    /// A change outdates what was read before it.
    fn file_extension(&self, path: &'c str, field: &Field) -> Option<Value<'c>> {
        let mut events = self.events.iter().copied();
        let change = events.rfind(|event| *event.class() == Class::FileChanged);
        let event = change.or(self.events.last().copied())?;
        match field.name {
            "id" => text(path),
            "title" if change.is_some() => text(path),
            "title" => text(event.title()),
            "latestEventId" => text(event.id.as_str()),
            "contentRef" if change.is_some() => None,
            _ => extension_in(field, event),
        }
    }

    fn newest_given(&self, field: &Field) -> Option<Value<'c>> {
        let mut newest_first = self.events.iter().rev();
        newest_first.find_map(|event| extension_in(field, event))
    }

    fn output_refs(&self) -> Value<'c> {
        let mut ids = indexmap::IndexSet::new();
        for &event in &self.events {
            ids.extend(event.refs().map(Cow::from));
            for key in ["outputRef", "contentRef", "diffRef"] {
                ids.extend(event.facts().text(&[key]));
            }
        }
        ids.into_iter().collect()
    }
}

/// The member of the event's payload that gives this field, if it is of the right type.
fn fact_for<'e>(field: &Field, event: &'e Event) -> Option<&'e Fact> {
    let facts = event.facts();
    let own = if field.is_extension {
        facts.in_either_case(field.name)
    } else {
        facts.get(field.name)
    };
    let other = other_key_of(field.name).and_then(|key| facts.get(key));
    let mut candidates = own.into_iter().chain(other);
    candidates.find(|fact| fits(&fact.value(), field.ty))
}

/// The other name that runtimes have for a fact.
fn other_key_of(field: &str) -> Option<&'static str> {
    match field {
        "path" => Some("relativePath"),
        "changeKind" => Some("operation"),
        "checkpointRef" => Some("checkpointId"),
        "cwd" => Some("workingDirectory"),
        "preview" => Some("summary"),
        "result" => Some("status"),
        _ => None,
    }
}

/// What one event says of an extension.
fn extension_in<'e>(field: &Field, event: &'e Event) -> Option<Value<'e>> {
    let given = || Some(fact_for(field, event)?.value());
    match field.name {
        "toolCallId" => text(event.scope.call.as_deref()),
        "cwd" => {
            let path = given()?.into_string()?;
            is_safe_to_show(&path).then(|| path.into())
        }
        "preview" | "command" | "canonicalCommand" | "commandSummary" => {
            let whole = given()?.into_string()?;
            Some(cut_preview(&whole, 320, 317).into_owned().into())
        }
        // A runtime may keep what it knows of the process under `metadata`.
        "processId"
        | "executionProcessStatus"
        | "executionProcessControlStatus"
        | "executionSurface" => LooseFacts::of(event.facts())
            .text(&[field.name])
            .map(Value::from),
        "outputBytes" | "outputOmittedBytes" | "stdoutBytes" | "stderrBytes" => {
            LooseFacts::of(event.facts())
                .number(field.name)
                .map(Value::from)
        }
        "stdinWritable" | "outputTruncated" => LooseFacts::of(event.facts())
            .flag(field.name)
            .map(Value::from),
        _ => given(),
    }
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

    #[test]
    fn a_command_keeps_every_argument_and_shows_no_absolute_folder() {
        let events = [
            r#"command.started "toolCallId": "a", "payload": {"command_argv": ["-p", "x", "-p"], "cwd": "/home"}"#,
            r#"command.exited "toolCallId": "a", "payload": {"exitCode": 0, "metadata": {"output_truncated": true}}"#,
        ];
        check(
            &events,
            "coding.commands",
            Some("commandArgv"),
            r#"[["-p", "x", "-p"]]"#,
        );
        check(
            &events,
            "coding.commands",
            Some("outputTruncated"),
            "[true]",
        );
        check(&events, "coding.commands", Some("cwd"), "[null]");
    }

    #[test]
    fn a_change_outdates_the_content_that_was_read() {
        let events = [
            r#"file.read "payload": {"path": "a", "contentRef": "c"}"#,
            r#"file.changed "artifactId": "a", "payload": {"path": "a"}"#,
        ];
        check(&events[..1], "coding.files", Some("contentRef"), r#"["c"]"#);
        check(&events, "coding.files", Some("contentRef"), "[null]");
    }
}
