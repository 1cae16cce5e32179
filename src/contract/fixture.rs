use bumpalo::Bump;

use super::{Event, Expected, ServerFacts, Wire, fields::EventReader};
use crate::{
    finding::{Finding, Rule},
    json::{Json, Outline, Value},
    text::{Span, nearest},
};

pub(crate) const FIXTURE_SCHEMA: &str = "agent-ui-fixture/v0.1";

const KEYS: [&str; 7] = [
    "id",
    "events",
    "expected",
    "initialReadModel",
    "finalReadModel",
    "schemaVersion",
    "title",
];

/// One conversation, from whichever format it was read.
pub(crate) struct Fixture<'a> {
    pub id: String,
    pub title: Option<String>,
    /// The stream as it arrived, less the events that break the field table.
    pub events: Vec<Event<'a>>,
    pub initial: Option<ReadModel<'a>>,
    pub last: Option<ReadModel<'a>>,
    pub expected: Option<Expected<'a>>,
    /// Where a fixture file, unlike a bare stream, should have had `expected`.
    pub lacks_expected: Option<Span>,
    /// Something could not be read, so nothing can be said about the stream as a whole.
    pub is_broken: bool,
    pub habits: Habits,
    pub server: Option<ServerFacts<'a>>,
    /// The records that became no event, and can still leak a secret.
    pub unmapped: Vec<Wire<'a>>,
    /// What is not held to the contract, but whose secrets must still be masked.
    pub unjudged: Vec<Json<'a>>,
    arena: &'a Bump,
    reader: EventReader<'a>,
}

/// The rules of the contract that the input's own protocol can be held to.
#[derive(Clone, Copy)]
pub(crate) struct Habits {
    pub has_contract_order: bool,
    pub has_refs: bool,
}

/// A snapshot for hydration or repair.
pub(crate) struct ReadModel<'a> {
    pub json: Json<'a>,
    pub events: Vec<Event<'a>>,
    /// The sources in `visibleEvents` and `pendingActions`.
    pub other_events: Vec<Event<'a>>,
}

impl<'a> Fixture<'a> {
    pub(crate) fn new(id: &str, arena: &'a Bump) -> Self {
        Self {
            id: id.into(),
            title: None,
            events: Vec::new(),
            initial: None,
            last: None,
            expected: None,
            lacks_expected: None,
            is_broken: false,
            habits: Habits {
                has_contract_order: true,
                has_refs: true,
            },
            server: None,
            unmapped: Vec::new(),
            unjudged: Vec::new(),
            arena,
            reader: EventReader::new(arena),
        }
    }

    /// A runtime event that the user wrote at `span`, which is elsewhere if it was joined from several lines.
    pub(crate) fn add_record(&mut self, json: Json<'a>, span: Span, findings: &mut Vec<Finding>) {
        let wire = || {
            &*self.arena.alloc(Wire {
                json,
                span,
                name: self
                    .arena
                    .alloc_str(&json.string("eventClass").unwrap_or_default()),
            })
        };
        self.add_event(json, (!span.contains(json.span())).then(wire), findings);
    }

    pub(crate) fn add_event(
        &mut self,
        json: Json<'a>,
        wire: Option<&'a Wire<'a>>,
        findings: &mut Vec<Finding>,
    ) {
        let event = self.read_event(json, wire, findings);
        self.events.extend(event);
    }

    /// Reads all of a fixture file but its `events`. Of several parts, the first gives the id and
    /// the hydration snapshot, and the last says how the conversation ends.
    pub(crate) fn read_envelope(
        &mut self,
        file: &Outline<'a>,
        is_first: bool,
        findings: &mut Vec<Finding>,
    ) {
        let member = |name: &str| {
            file.members
                .iter()
                .find(|(key, value)| key == name && !value.is_null())
                .map(|it| it.1)
        };
        let opening = Span::of(&file.root.text()[..1]);
        let mut invalid = |name: &str, wanted: &str| {
            findings.push(match member(name) {
                Some(value) => {
                    let message = format!(
                        "the fixture's `{name}` must be {wanted}, found {}",
                        Value::from(value).preview()
                    );
                    Finding::error(Rule::InvalidFixture, message)
                        .at(value.span(), format!("expected {wanted}"))
                }
                None => {
                    Finding::error(Rule::InvalidFixture, format!("the fixture has no `{name}`"))
                        .at(opening, "in this object")
                }
            });
        };
        match member("id")
            .and_then(Json::as_str)
            .filter(|id| !id.trim().is_empty())
        {
            Some(id) if is_first => self.id = id.into(),
            Some(_) => {}
            None => invalid("id", "a string that is not empty"),
        }
        for name in ["schemaVersion", "title"]
            .into_iter()
            .filter(|name| member(name).is_some_and(|it| !it.is_string()))
        {
            invalid(name, "a string");
        }
        if !member("events").is_some_and(Json::is_list) {
            invalid("events", "a list");
            self.is_broken = true;
        }
        for (key, value) in file
            .members
            .iter()
            .filter(|(key, _)| !KEYS.contains(&&**key))
        {
            if let Some(meant) =
                nearest(key, KEYS[1..5].iter().copied()).filter(|meant| member(meant).is_none())
            {
                let finding = Finding::warning(
                    Rule::MisspelledField,
                    format!("the field `{key}` is ignored"),
                );
                findings.push(
                    finding
                        .at(file.root.key_of(*value).span(), "not a fixture field")
                        .suggest(Some(meant)),
                );
            }
        }
        self.title = self
            .title
            .take()
            .or(member("title").and_then(Json::as_str).map(String::from));
        self.expected = member("expected").map(|json| Expected::read(json, findings));
        self.lacks_expected = self.expected.is_none().then_some(opening);
        let initial = member("initialReadModel")
            .map(|json| self.read_model("initialReadModel", json, findings));
        self.initial = if is_first {
            initial
        } else {
            self.initial.take()
        };
        self.last =
            member("finalReadModel").map(|json| self.read_model("finalReadModel", json, findings));
    }

    fn read_event(
        &mut self,
        json: Json<'a>,
        wire: Option<&'a Wire<'a>>,
        findings: &mut Vec<Finding>,
    ) -> Option<Event<'a>> {
        let event = self.reader.read(json, wire, findings);
        if event.is_none() {
            self.is_broken = true;
            self.unmapped.push(wire.copied().unwrap_or(Wire {
                json,
                span: json.span(),
                name: "",
            }));
        }
        event
    }

    fn read_model(
        &mut self,
        name: &str,
        json: Json<'a>,
        findings: &mut Vec<Finding>,
    ) -> ReadModel<'a> {
        if let Some(misfit) =
            super::Type::Record(&super::state::READ_MODEL).misfit(&json.into(), true)
        {
            let place = misfit.steps.iter().fold(json, |parent, step| {
                let item = || parent.items().nth(step.parse().ok()?);
                parent.member(step).or_else(item).unwrap_or(parent)
            });
            findings.push(
                Finding::error(Rule::InvalidReadModel, misfit.describe(name))
                    .at(place.span(), misfit.problem),
            );
        }
        // The same event often stands in several lists, and its warnings are wanted once.
        let mut sources = |lists: &[&str], keeps_warnings: bool| {
            let sources = lists
                .iter()
                .flat_map(|list| json.list(list))
                .filter_map(|item| item.get("source"));
            let mut found = Vec::new();
            let events = sources
                .filter_map(|source| self.read_event(source, None, &mut found))
                .collect();
            findings.extend(
                found
                    .into_iter()
                    .filter(|finding| keeps_warnings || finding.is_error()),
            );
            events
        };
        ReadModel {
            json,
            events: sources(&["events"], true),
            other_events: sources(&["visibleEvents", "pendingActions"], false),
        }
    }
}
