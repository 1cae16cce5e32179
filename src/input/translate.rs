//! What the readers of other protocols share: they say what happened, and this supplies the envelope.

use std::fmt::Write;

use bumpalo::Bump;

use super::{Format, document::Record};
use crate::{
    contract::{EVENT_SCHEMA, Fixture, Wire},
    finding::{Finding, Rule},
    json::Json,
    text::{Span, clip},
};

pub(super) struct Translator<'a, 't> {
    pub fixture: &'t mut Fixture<'a>,
    pub findings: &'t mut Vec<Finding>,
    arena: &'a Bump,
    format: Format,
    wire: Option<&'a Wire<'a>>,
    id: String,
    /// The events of the current record. The last takes the record's own id, so `after` sees them all.
    drafts: Vec<Draft>,
    records: usize,
    pub turn: Option<String>,
    pub thread: Option<String>,
    time: String,
}

/// A runtime event in the making, as JSON text.
pub(super) struct Draft {
    class: String,
    status: &'static str,
    title: Option<String>,
    turn: Option<String>,
    fields: String,
    payload: String,
}

impl<'a, 't> Translator<'a, 't> {
    pub(super) fn new(
        format: Format,
        fixture: &'t mut Fixture<'a>,
        arena: &'a Bump,
        findings: &'t mut Vec<Finding>,
    ) -> Self {
        let (wire, id, drafts, records, turn, thread) = Default::default();
        Self {
            fixture,
            findings,
            arena,
            format,
            wire,
            id,
            drafts,
            records,
            turn,
            thread,
            time: "1970-01-01T00:00:00Z".into(),
        }
    }

    /// Starts on a record, which its protocol calls `name`. Without an id, the nth record is `eN`.
    pub(super) fn begin(&mut self, record: Record<'a>, name: &str, id: Option<String>) {
        self.flush();
        self.records += 1;
        self.id = id.unwrap_or_else(|| format!("e{}", self.records));
        self.wire = Some(self.arena.alloc(Wire {
            json: record.json,
            span: record.span,
            name: self.arena.alloc_str(name),
        }));
    }

    /// A record of the server's that becomes no event.
    pub(super) fn pass_over(&mut self, record: Record<'a>, name: &str) {
        self.fixture.unmapped.push(Wire {
            json: record.json,
            span: record.span,
            name: self.arena.alloc_str(name),
        });
    }

    /// A time that cannot be read leaves the last good one in force.
    pub(super) fn set_time(&mut self, time: Option<Json>) {
        let from_text = || time?.as_str()?.parse::<jiff::Timestamp>().ok();
        let from_number = || {
            jiff::Timestamp::from_millisecond(time?.as_integer().filter(|millis| *millis >= 0)?)
                .ok()
        };
        match (from_text().or_else(from_number), time) {
            (Some(read), _) => self.time = read.to_string(),
            // AG-UI's own field table already covers its times.
            (None, Some(time)) if self.format == Format::AppServer => {
                let message = format!(
                    "{} has the time {}, which cannot be read",
                    self.word(),
                    clip(time.text(), 60)
                );
                self.report(
                    Finding::warning(Rule::InvalidTime, message).at(self.span_of(time), "ignored"),
                );
            }
            (None, _) => {}
        }
    }

    pub(super) fn emit(&mut self, mut draft: Draft) {
        draft.turn = draft.turn.or_else(|| self.turn.clone());
        self.drafts
            .push(draft.field("threadId", self.thread.as_deref()));
    }

    /// Where the user wrote a part of the current record, or failing that, the record.
    pub(super) fn span_of(&self, part: Json) -> Span {
        self.wire
            .map_or(part.span(), |wire| wire.span.narrow_to(part.span()))
    }

    pub(super) fn span(&self) -> Span {
        self.wire.map_or(Span::of(""), |wire| wire.span)
    }

    /// The protocol's word for the current record, for a message.
    pub(super) fn word(&self) -> String {
        format!("`{}`", clip(self.wire.map_or("", |wire| wire.name), 60))
    }

    /// Blames the current record. A finding with no place yet gets the record's.
    pub(super) fn report(&mut self, finding: Finding) {
        let finding = if finding.labels.is_empty() {
            finding.at(self.span(), "here")
        } else {
            finding
        };
        self.findings.push(Finding {
            event: Some(self.id.clone()).filter(|id| !id.is_empty()),
            ..finding
        });
    }

    /// Every record is searched for secrets through its events, so one that has none yet gets a timeline entry.
    pub(super) fn ensure_event(&mut self) {
        if self.drafts.is_empty() {
            self.emit(Draft::note());
        }
    }

    pub(super) fn flush(&mut self) {
        let last = self.drafts.len().saturating_sub(1);
        let name = self.wire.map_or("", |wire| wire.name);
        for (index, draft) in std::mem::take(&mut self.drafts).into_iter().enumerate() {
            let id = if index == last {
                self.id.clone()
            } else {
                format!("{}.{}", self.id, index + 1)
            };
            let title = [
                draft.title.as_deref().unwrap_or_default(),
                name,
                &draft.class,
            ]
            .into_iter()
            .find(|text| !text.trim().is_empty());
            let mut text = format!(
                r#"{{"id":{},"sequence":{}"#,
                quoted(&id),
                self.fixture.events.len() + 1
            );
            let envelope = [
                ("eventClass", Some(draft.class.as_str())),
                ("kind", Some(kind_of(&draft.class))),
                ("status", Some(draft.status)),
                ("title", Some(&clip(title.unwrap_or("event"), 200))),
                ("turnId", draft.turn.as_deref()),
                ("runtimeId", Some(self.format.name())),
                ("schemaVersion", Some(EVENT_SCHEMA)),
                ("createdAt", Some(&self.time)),
            ];
            envelope
                .iter()
                .for_each(|(key, value)| push_member(&mut text, key, value.map(quoted).as_deref()));
            text += &draft.fields;
            push_member(
                &mut text,
                "payload",
                draft
                    .payload
                    .get(1..)
                    .map(|members| format!("{{{members}}}"))
                    .as_deref(),
            );
            let text = self.arena.alloc_str(&(text + "}"));
            match Json::parse_deeper(text) {
                Some(json) => self.fixture.add_event(json, self.wire, self.findings),
                None => self.fixture.is_broken = true,
            }
        }
    }
}

impl Draft {
    pub(super) fn new(class: impl Into<String>, status: &'static str) -> Self {
        Self {
            class: class.into(),
            status,
            title: None,
            turn: None,
            fields: String::new(),
            payload: String::new(),
        }
    }

    /// Something with nothing to show but its place in the timeline.
    pub(super) fn note() -> Self {
        Self::new("run.status", "running")
    }

    pub(super) fn title<'s>(self, title: impl Into<Option<&'s str>>) -> Self {
        Self {
            title: title.into().map(String::from),
            ..self
        }
    }

    /// For an event that belongs to another turn than the current one.
    pub(super) fn in_turn(self, turn: Option<String>) -> Self {
        Self { turn, ..self }
    }

    pub(super) fn field<'s>(mut self, key: &str, value: impl Into<Option<&'s str>>) -> Self {
        push_member(&mut self.fields, key, value.into().map(quoted).as_deref());
        self
    }

    pub(super) fn refs(mut self, key: &str, ids: &[impl AsRef<str>]) -> Self {
        let list = serde_json::Value::from_iter(ids.iter().map(AsRef::as_ref));
        push_member(
            &mut self.fields,
            key,
            (!ids.is_empty()).then(|| list.to_string()).as_deref(),
        );
        self
    }

    /// A string in the payload.
    pub(super) fn fact<'s>(self, key: &str, value: impl Into<Option<&'s str>>) -> Self {
        self.raw(key, value.into().map(quoted).as_deref())
    }

    /// A value of the wire in the payload, exactly as it was sent.
    pub(super) fn copy(self, key: &str, value: Option<Json>) -> Self {
        self.raw(key, value.map(Json::text))
    }

    /// A string as it is, and any other value as its JSON text: previews are strings.
    pub(super) fn preview(self, key: &str, value: Option<Json>) -> Self {
        match value.filter(|value| !value.is_string()) {
            Some(other) => self.fact(key, crate::json::Value::from(other).to_string().as_str()),
            None => self.copy(key, value),
        }
    }

    /// JSON text in the payload.
    pub(super) fn raw<'s>(mut self, key: &str, json: impl Into<Option<&'s str>>) -> Self {
        push_member(&mut self.payload, key, json.into());
        self
    }

    /// Adds the members of an object that the payload does not have yet.
    pub(super) fn copy_rest(self, object: Json, skipped: &[&str]) -> Self {
        let own = format!("{{{}}}", self.payload.get(1..).unwrap_or_default());
        let own: Vec<_> = Json::parse_deeper(&own)
            .into_iter()
            .flat_map(Json::members)
            .map(|(key, _)| key)
            .collect();
        let rest = object
            .members()
            .filter(|(key, _)| !skipped.contains(&&**key) && !own.contains(key));
        rest.fold(self, |draft, (key, value)| draft.copy(&key, Some(value)))
    }
}

pub(super) const APPROVAL_CONTROLS: &str = r#"["approve","reject"]"#;
pub(super) const ANSWER_CONTROLS: &str = r#"["answer"]"#;

pub(super) fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

fn push_member(text: &mut String, key: &str, json: Option<&str>) {
    if let Some(json) = json {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let _ = if is_plain {
            write!(text, ",\"{key}\":{json}")
        } else {
            write!(text, ",{}:{json}", quoted(key))
        };
    }
}

fn kind_of(class: &str) -> &'static str {
    match class.split('.').next().unwrap_or_default() {
        "model" | "plan" => "model",
        "reasoning" => "note",
        "tool" | "command" | "patch" | "test" => "tool",
        "action" => "action",
        "artifact" => "draft",
        "evidence" => "evidence",
        "subagent" | "handoff" | "review" | "task" => "handoff",
        _ => "state",
    }
}

/// The text of a string, or of a list of parts that are strings or have `text`.
pub(super) fn text_of(content: Json) -> String {
    let part = |part: Json<'_>| Some(part.as_str().or_else(|| part.string("text"))?.into_owned());
    part(content).unwrap_or_else(|| content.items().filter_map(part).collect())
}

/// AG-UI and the AI SDK accept a blank id, which the contract would call missing.
pub(super) fn filled(id: &str) -> &str {
    if id.trim().is_empty() { "(blank)" } else { id }
}
