//! The field table of an event.

mod slips;

use std::{borrow::Cow, sync::Arc};

use super::{EVENT_SCHEMA, read_body};
use crate::{
    contract::state,
    finding::{Finding, Flaw, Rule},
    fixture::Fixture,
    json::{RawJson, SharedJson, path_step},
    model::{Class, Details, Event, Facts, File, Kind, Ref, RefKind, Scope, Status},
    text::{Text, clip, code_list, is_blank, nearest, quote},
};

const REQUIRED: [&str; 8] = [
    "id",
    "runtimeId",
    "kind",
    "status",
    "title",
    "createdAt",
    "schemaVersion",
    "sequence",
];

/// Reads events one by one. What an event has in common with the one before it is shared.
#[derive(Default)]
pub(crate) struct EventReader {
    last_scope: Arc<Scope>,
    last_good: LastGood,
}

/// The newest values that were found sound, which need no second look.
#[derive(Default)]
struct LastGood {
    time: Text,
    /// Classes and keys that are a runtime's own.
    names: foldhash::HashSet<Text>,
}

impl EventReader {
    /// `None` if the record breaks the field table, which breaks the fixture.
    pub(crate) fn read(
        &mut self,
        record: &SharedJson,
        fixture: &mut Fixture,
        findings: &mut Vec<Finding>,
    ) -> Option<Event> {
        let mut fields = EventFields::new(record, &mut self.last_good);
        fields.read_all();
        let is_sound = !fields.problems.iter().any(Finding::is_error);
        for problem in fields.problems.drain(..) {
            findings.push(problem.of_event(&fields.id));
        }
        if !is_sound {
            fixture.is_broken = true;
            fixture.pass_over(record, "");
            return None;
        }
        let body = read_body(record, &fields.details, &mut fields.scope);
        if *self.last_scope != fields.scope {
            self.last_scope = Arc::new(fields.scope);
        }
        Some(Event {
            id: fields.id,
            sequence: fields.sequence,
            scope: self.last_scope.clone(),
            body,
            details: Arc::new(fields.details),
            place: record.place(),
        })
    }
}

/// The fields of one record, as far as they have been read.
struct EventFields<'r> {
    record: &'r SharedJson,
    id: Text,
    sequence: i64,
    scope: Scope,
    details: Details,
    /// How many of `REQUIRED` it has. No key can come twice.
    required: usize,
    nulls: Vec<(Cow<'r, str>, RawJson<'r>)>,
    problems: Vec<Finding>,
    last_good: &'r mut LastGood,
}

impl<'r> EventFields<'r> {
    fn new(record: &'r SharedJson, last_good: &'r mut LastGood) -> Self {
        Self {
            record,
            id: Text::new(),
            sequence: 0,
            scope: Scope::default(),
            details: Details {
                file: File(record.source().clone()),
                ..Details::default()
            },
            required: 0,
            nulls: Vec::new(),
            problems: Vec::new(),
            last_good,
        }
    }

    fn read_all(&mut self) {
        let json = self.record.json();
        if !json.is_object() {
            let message = format!("an event must be an object, but this is {}", json.kind());
            self.report(
                Finding::error(Rule::InvalidField, message),
                json,
                "not an event",
            );
            return;
        }
        for (key, value) in json.members() {
            if REQUIRED.contains(&&*key) {
                self.required += 1;
                self.read_required(&key, value);
            } else if value.is_null() && state::EVENT.has(&key) {
                self.nulls.push((key, value));
            } else {
                self.read_optional(&key, value);
            }
        }
        self.details.refs.sort_by_key(|it| it.kind);
        self.check_status();
        if self.required < REQUIRED.len() {
            let missing = REQUIRED.iter().filter(|key| json.member(key).is_none());
            let flaws = missing.clone().map(|key| Flaw::at(path_step(key)));
            let missing = code_list(missing, "or");
            let finding = Finding::error(Rule::MissingField, format!("the event has no {missing}"));
            self.report(finding.with_flaws(flaws), json, format!("no {missing}"));
        }
        if let Some(&(_, first)) = self.nulls.first() {
            let names = code_list(self.nulls.iter().map(|(key, _)| key), "and");
            let message = format!("`null` in {names} is read as absent");
            let flaws = self.nulls.iter().map(|(key, _)| Flaw::at(path_step(key)));
            self.report(
                Finding::warning(Rule::NullField, message).with_flaws(flaws),
                first,
                "read as absent",
            );
        }
    }

    fn read_required(&mut self, key: &str, value: RawJson) {
        if key == "sequence" {
            match value.as_integer() {
                Some(number) if number >= 0 => self.sequence = number,
                _ => self.refuse(key, value, "an integer from 0"),
            }
            return;
        }
        let Some(text) = value.as_str().filter(|text| !is_blank(text)) else {
            self.refuse(key, value, "a string that is not empty");
            return;
        };
        match key {
            "id" => self.id = text.into(),
            "kind" => self.details.kind = Kind::named(&text),
            "status" => self.read_status(&text, value),
            "title" => self.details.title = text.into(),
            "createdAt" => self.details.created_at = self.time(key, &text, value),
            "schemaVersion" if text != EVENT_SCHEMA => {
                self.refuse(key, value, &quote(EVENT_SCHEMA));
            }
            _ => {}
        }
    }

    fn read_optional(&mut self, key: &str, value: RawJson<'r>) {
        match key {
            "eventClass" => {
                let name = self.string(key, value).unwrap_or_default();
                self.details.class = Class::named(&name);
                if matches!(self.details.class, Class::Other(_)) {
                    self.check_class(&name, value);
                }
                self.details.wire_name = name;
            }
            "payload" if value.is_object() => {
                let mut facts = Facts::new();
                facts.add_members(&self.record.keep(value), &[]);
                self.details.payload = Some(facts);
            }
            "payload" => self.refuse(key, value, "an object"),
            "refIds" => self.read_refs(key, value, RefKind::Other),
            "artifactRefs" => self.read_refs(key, value, RefKind::Artifact),
            "evidenceRefs" => self.read_refs(key, value, RefKind::Evidence),
            "owner" => self.details.owner = self.string(key, value),
            "phase" => self.details.phase = self.string(key, value),
            "detail" => self.details.detail = self.string(key, value),
            "traceId" => self.details.trace_id = self.string(key, value).filter(|id| !is_blank(id)),
            "completedAt" => {
                if let Some(text) = self.string(key, value) {
                    self.details.completed_at = Some(self.time(key, &text, value));
                }
            }
            // Nothing reads these two, but they must be strings.
            "model" | "spanId" => {
                self.string(key, value);
            }
            _ => match (id_field(&mut self.scope, key), value.as_str()) {
                (Some(_), Some(id)) if is_blank(&id) => {}
                (Some(field), Some(id)) => *field = Some(id.into()),
                (Some(_), None) => self.refuse(key, value, "a string"),
                (None, _) => self.check_spelling(key, value),
            },
        }
    }

    fn read_status(&mut self, name: &str, value: RawJson) {
        self.details.status = Status::named(name);
        if matches!(self.details.status, Status::Other(_)) {
            let message = format!("{} is not a known status", quote(name));
            let finding = Finding::warning(Rule::UnknownStatus, message)
                .note(format!(
                    "The statuses are {}.",
                    code_list(state::STATUSES, "and")
                ))
                .suggest(nearest(name, state::STATUSES.iter().copied()));
            self.report(finding, value, "unknown status");
        }
    }

    fn read_refs(&mut self, key: &str, list: RawJson, kind: RefKind) {
        if !list.is_list() {
            self.refuse(key, list, "a list of strings");
        }
        for item in list.items() {
            let Some(id) = item.as_str() else {
                self.refuse(key, item, "a list of strings");
                return;
            };
            self.details.refs.push(Ref {
                kind,
                id: id.into(),
            });
        }
    }

    fn time(&mut self, key: &str, text: &str, value: RawJson) -> Text {
        if text.is_empty() || text != self.last_good.time.as_str() {
            if !is_rfc_3339(text) {
                let message = format!("`{key}` is {}, which is not an RFC 3339 time", quote(text));
                self.report(
                    Finding::warning(Rule::InvalidTime, message),
                    value,
                    "not RFC 3339",
                );
                return text.into();
            }
            self.last_good.time = text.into();
        }
        self.last_good.time.clone()
    }

    fn string(&mut self, key: &str, value: RawJson) -> Option<Text> {
        let text = value.as_str().map(Text::from);
        if text.is_none() {
            self.refuse(key, value, "a string");
        }
        text
    }

    #[cold]
    fn refuse(&mut self, key: &str, value: RawJson, wanted: &str) {
        let found = if value.is_list() || value.is_object() {
            value.kind().into()
        } else {
            clip(value.text(), 60)
        };
        let message = format!("`{key}` must be {wanted}, found {found}");
        self.report(
            Finding::error(Rule::InvalidField, message),
            value,
            format!("expected {wanted}"),
        );
    }

    fn report(&mut self, finding: Finding, part: RawJson, label: impl Into<String>) {
        self.problems
            .push(finding.at(self.record.span_of(part), label));
    }
}

macro_rules! id_fields {
    ($($field:ident $key:literal,)* ; $($link:ident $link_key:literal,)*) => {
        /// The field of a scope that a key of a Lime event sets.
        fn id_field<'s>(scope: &'s mut Scope, key: &str) -> Option<&'s mut Option<Text>> {
            match key {
                $($key => Some(&mut scope.$field),)*
                $($link_key => Some(&mut scope.links_mut().$link),)*
                _ => None,
            }
        }

        /// The ids of a scope, under their keys in a Lime event.
        pub(super) fn ids_of(scope: &Scope) -> impl Iterator<Item = (&'static str, Option<&str>)> {
            let own = [$(($key, scope.$field.as_deref()),)*];
            own.into_iter().chain([$(($link_key, scope.links().$link.as_deref()),)*])
        }
    };
}

id_fields! {
    turn "turnId",
    thread "threadId",
    call "toolCallId",
    action "actionId",
    subagent "subagentId",
    ;
    task "taskId",
    worker "workerId",
    run "runId",
    step "stepId",
    attempt "attemptId",
    handoff "handoffId",
    review "reviewId",
    channel "channelId",
    artifact "artifactId",
    evidence "evidenceId",
}

/// `jiff` also reads other ISO 8601 forms, which the separators and the offset rule out.
fn is_rfc_3339(text: &str) -> bool {
    let bytes = text.as_bytes();
    let has_offset = matches!(
        bytes,
        [.., b'Z' | b'z'] | [.., b'+' | b'-', _, _, b':', _, _]
    );
    let has_seconds = matches!(bytes.get(13..17), Some([b':', _, _, b':']));
    has_offset && has_seconds && text.parse::<jiff::Timestamp>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::lime_stream;

    #[track_caller]
    fn check(fields: &str, expected: &[&str]) {
        check_event(&format!("run.status {fields}"), expected);
    }

    #[track_caller]
    fn check_event(shorthand: &str, expected: &[&str]) {
        let record = SharedJson::of(&lime_stream(&[shorthand]));
        let mut findings = Vec::new();
        let event = EventReader::default().read(&record, &mut Fixture::new("a"), &mut findings);
        assert_eq!(
            findings.iter().map(|it| &it.message).collect::<Vec<_>>(),
            expected
        );
        assert_eq!(event.is_none(), findings.iter().any(Finding::is_error));
    }

    #[test]
    fn each_field_is_held_to_its_type() {
        check(
            r#""turnId": " ", "other": 1, "completedAt": "2026-05-04T08:30:00+02:00""#,
            &[],
        );
        check(r#""turnId": 1"#, &["`turnId` must be a string, found 1"]);
        check(
            r#""title": """#,
            &[r#"`title` must be a string that is not empty, found """#],
        );
        check(
            r#""refIds": ["a", 2]"#,
            &["`refIds` must be a list of strings, found 2"],
        );
        check(
            r#""turnId": null, "phase": null"#,
            &["`null` in `turnId` and `phase` is read as absent"],
        );
        check(r#""turn_id": "t""#, &["the field `turn_id` is ignored"]);
        check(
            r#""completedAt": "2026-05-04""#,
            &[r#"`completedAt` is "2026-05-04", which is not an RFC 3339 time"#],
        );
    }

    #[test]
    fn a_slip_is_named_and_what_a_runtime_adds_is_not() {
        check(r#""paylaod": {}"#, &["the field `paylaod` is ignored"]);
        check(r#""text": "a""#, &["the field `text` is ignored"]);
        check(
            r#""text": "a", "payload": {"text": "a"}, "mode": 1, "tenant": 2"#,
            &[],
        );
        check_event(
            "model.detla",
            &[r#"the class "model.detla" is not the contract's, so a UI ignores it"#],
        );
        check_event("model.usage", &[]);
    }

    #[test]
    fn a_status_may_not_say_the_opposite_of_its_class() {
        check_event(
            r#"tool.failed "status": "completed""#,
            &["a `tool.failed` event has the status `completed`"],
        );
        check_event(r#"tool.failed "status": "canceled""#, &[]);
        check_event(r#"test.completed "status": "failed""#, &[]);
    }

    #[test]
    fn every_field_that_specs_can_name_is_read() {
        for key in state::EVENT
            .keys()
            .filter(|key| !["payload", "sequence"].contains(key))
        {
            let record = SharedJson::of(&format!(r#"{{"{key}": {{}}}}"#));
            let mut findings = Vec::new();
            EventReader::default().read(&record, &mut Fixture::new("a"), &mut findings);
            assert_eq!(findings[0].rule, Rule::InvalidField, "{key}");
        }
    }
}
