//! What the decoders of other protocols than Lime's share. They say what happened, and this gives
//! each event its id, number, time and labels.

use std::{fmt::Write, sync::Arc};

use super::lime::read_body;
use crate::{
    finding::{Finding, FindingLimit},
    fixture::Fixture,
    json::{RawJson, SharedJson},
    model::{Body, Class, Details, Event, File, Kind, Scope, Status},
    text::{Span, Text, clip, is_blank},
};

/// The time of an event whose stream gives none.
const NO_TIME: &str = "1970-01-01T00:00:00Z";
/// How many sorts of event can share their details at once.
const SHARED_DETAILS: usize = 40;

/// Turns the records of a stream into events, one record at a time.
pub(crate) struct Translator<'t> {
    pub fixture: &'t mut Fixture,
    pub findings: &'t mut Vec<Finding>,
    limit: FindingLimit,
    /// The current thread, turn and response.
    scope: Arc<Scope>,
    time: Text,
    record: SharedJson,
    /// The protocol's word for the current record.
    name: Text,
    id: Text,
    records_so_far: usize,
    events_of_record: usize,
    shared_details: Vec<Arc<Details>>,
    /// The details that a decoder has given a title or a status.
    relabelled_details: Vec<Arc<Details>>,
}

impl<'t> Translator<'t> {
    pub(crate) fn new(
        first: &SharedJson,
        fixture: &'t mut Fixture,
        findings: &'t mut Vec<Finding>,
    ) -> Self {
        Self {
            fixture,
            findings,
            limit: FindingLimit::default(),
            scope: Arc::default(),
            time: NO_TIME.into(),
            record: first.clone(),
            name: Text::new(),
            id: Text::new(),
            records_so_far: 0,
            events_of_record: 0,
            shared_details: Vec::new(),
            relabelled_details: Vec::new(),
        }
    }

    /// Starts on a record, which its protocol calls `name`. The nth record has the id `eN`.
    pub(crate) fn begin(&mut self, record: &SharedJson, name: &str) {
        let mut id = Text::from("e");
        id.push_str(itoa::Buffer::new().format(self.records_so_far + 1));
        self.begin_with_id(record, name, id);
    }

    pub(crate) fn begin_with_id(&mut self, record: &SharedJson, name: &str, id: Text) {
        self.thin_findings();
        self.records_so_far += 1;
        self.events_of_record = 0;
        if !Arc::ptr_eq(self.record.source(), record.source()) {
            self.shared_details.clear();
        }
        self.record = record.clone();
        self.id = id;
        if self.name != name {
            self.name = name.into();
        }
    }

    /// A record of the server's that becomes no event.
    pub(crate) fn pass_over(&mut self, record: &SharedJson, name: &str) {
        self.fixture.pass_over(record, name);
        self.thin_findings();
    }

    /// Drops the findings that exceed the limit. Call it between records.
    pub(crate) fn thin_findings(&mut self) {
        self.limit.apply(self.findings);
    }

    /// Takes the time from RFC 3339 text or from milliseconds. Gives whether it could be read;
    /// if not, the last good one stays in force.
    pub(crate) fn set_time(&mut self, time: RawJson) -> bool {
        let read = match (time.as_str(), time.as_integer()) {
            (Some(text), _) => text.parse::<jiff::Timestamp>().ok(),
            (None, Some(millis @ 0..)) => jiff::Timestamp::from_millisecond(millis).ok(),
            _ => None,
        };
        let Some(read) = read else { return false };
        let text = read.to_string();
        if self.time != text {
            self.time = text.into();
            self.shared_details.clear();
        }
        true
    }

    /// The current thread, turn and response.
    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }

    pub(crate) fn set_thread(&mut self, thread: Option<&str>) {
        if self.scope.thread.as_deref() != thread {
            Arc::make_mut(&mut self.scope).thread = thread.and_then(filled);
        }
    }

    pub(crate) fn set_turn(&mut self, turn: Option<&str>) {
        if self.scope.turn.as_deref() != turn {
            Arc::make_mut(&mut self.scope).turn = turn.and_then(filled);
        }
    }

    pub(crate) fn set_response(&mut self, response: Option<&str>) {
        Arc::make_mut(&mut self.scope).response = response.and_then(filled);
    }

    /// The current scope, with further ids that `add` sets.
    pub(crate) fn scope_with(&self, add: impl FnOnce(&mut Scope)) -> Arc<Scope> {
        let mut scope = Scope::clone(&self.scope);
        add(&mut scope);
        Arc::new(scope)
    }

    /// Adds an event in the current scope.
    pub(crate) fn emit(&mut self, body: Body) -> &mut Event {
        self.emit_in(self.scope.clone(), body)
    }

    pub(crate) fn emit_in(&mut self, scope: Arc<Scope>, body: Body) -> &mut Event {
        let (class, status) = body.usual_labels();
        let details = self.shared_details(class, status);
        self.push(scope, body, details)
    }

    /// Adds an event that came as a class and open facts, as Lime's own server sends them.
    pub(crate) fn emit_described(
        &mut self,
        mut scope: Scope,
        status: Status,
        details: Details,
    ) -> &mut Event {
        let details = Details {
            status,
            file: File(self.record.source().clone()),
            ..details
        };
        let body = read_body(&self.record, &details, &mut scope);
        self.push(Arc::new(scope), body, Arc::new(details))
    }

    /// The details that an event of this class has, if the current record says no more.
    pub(crate) fn details(&self, class: Class) -> Details {
        let title = if is_blank(&self.name) {
            class.name()
        } else {
            &self.name
        };
        Details {
            protocol: self.fixture.protocol,
            file: File(self.record.source().clone()),
            wire_name: self.name.clone(),
            kind: Kind::usual_for(class.family()),
            title: clip(title, Details::LONGEST_TITLE).into(),
            created_at: self.time.clone(),
            class,
            ..Details::default()
        }
    }

    /// Every record is searched for secrets through its events, so one that has none yet gets a note.
    pub(crate) fn ensure_event(&mut self) {
        if !self.has_event() {
            self.emit(Body::Note);
        }
    }

    /// Whether the current record has given an event.
    pub(crate) fn has_event(&self) -> bool {
        self.events_of_record > 0
    }

    /// The current record.
    pub(crate) fn record(&self) -> &SharedJson {
        &self.record
    }

    pub(crate) fn span(&self) -> Span {
        self.record.span()
    }

    /// The protocol's word for the current record, for a message.
    pub(crate) fn word(&self) -> String {
        format!("`{}`", clip(&self.name, 60))
    }

    /// Blames the current record. A finding with no place yet gets the record's.
    pub(crate) fn report(&mut self, mut finding: Finding) {
        if finding.labels.is_empty() {
            finding = finding.at(self.span(), "here");
        }
        self.findings.push(finding.of_event(&self.id));
    }

    fn shared_details(&mut self, class: Class, status: Status) -> Arc<Details> {
        let mut known = self.shared_details.iter();
        if let Some(details) =
            known.rfind(|it| it.class == class && it.status == status && it.wire_name == self.name)
        {
            return details.clone();
        }
        if self.shared_details.len() == SHARED_DETAILS {
            self.shared_details.clear();
        }
        let details = Arc::new(Details {
            status,
            ..self.details(class)
        });
        self.shared_details.push(details.clone());
        details
    }

    /// To give an event a title is to copy its details. Each call of one tool can share that copy.
    fn share_details_of_last_event(&mut self) {
        let Some(event) = self.fixture.conversation.events.last_mut() else {
            return;
        };
        if Arc::strong_count(&event.details) > 1 || !event.details.has_only_labels() {
            return;
        }
        let mut known = self.relabelled_details.iter();
        if let Some(details) = known.rfind(|it| it.has_labels_of(&event.details)) {
            event.details = details.clone();
            return;
        }
        if self.relabelled_details.len() == SHARED_DETAILS {
            self.relabelled_details.clear();
        }
        self.relabelled_details.push(event.details.clone());
    }

    /// A record's last event has the record's own id, so that `after` sees them all. Those before
    /// it are `ID.1`, `ID.2` and so on.
    fn push(&mut self, scope: Arc<Scope>, body: Body, details: Arc<Details>) -> &mut Event {
        self.share_details_of_last_event();
        let events = &mut self.fixture.conversation.events;
        if let Some(previous) = events.last_mut()
            && self.events_of_record > 0
        {
            let _ = write!(previous.id, ".{}", self.events_of_record);
        }
        self.events_of_record += 1;
        let sequence = events.len() as i64 + 1;
        events.push_mut(Event {
            id: self.id.clone(),
            sequence,
            scope,
            body,
            details,
            place: self.record.place(),
        })
    }
}

/// An id for a scope, in which a blank one is absent.
pub(crate) fn filled(id: &str) -> Option<Text> {
    (!is_blank(id)).then(|| id.into())
}

/// AG-UI and the AI SDK accept a blank id, which the contract would call missing.
pub(crate) fn never_blank(id: &str) -> Text {
    filled(id).unwrap_or_else(|| "(blank)".into())
}

/// The text of a string, or of a list of parts that are strings or have `text`.
pub(crate) fn text_of(content: RawJson) -> String {
    let text_of_part = |part: RawJson<'_>| {
        let text = part.as_str().or_else(|| part.string("text"))?;
        Some(text.into_owned())
    };
    text_of_part(content).unwrap_or_else(|| content.items().filter_map(text_of_part).collect())
}
