//! All of a fixture file but its `events`.

use super::EventReader;
use crate::{
    contract::{Events, Type, state},
    finding::{Finding, Flaw, Rule},
    fixture::{Expected, Fixture, ReadModel},
    json::{RawJson, SharedJson},
    model::Event,
    protocol::framing::Envelope,
    text::{is_blank, nearest},
};

/// The keys whose misspelling would silently lose something.
const CONTENT_KEYS: [&str; 4] = ["events", "expected", "initialReadModel", "finalReadModel"];
const OTHER_KEYS: [&str; 3] = ["id", "schemaVersion", "title"];

/// Of several parts, the first gives the id and the hydration snapshot, and the last says how the
/// conversation ends.
pub(crate) fn read_envelope(
    envelope: &Envelope,
    part_number: usize,
    fixture: &mut Fixture,
    findings: &mut Vec<Finding>,
) {
    let string = |key| member(envelope, key)?.json().as_str();
    match string("id").filter(|id| !is_blank(id)) {
        Some(id) if part_number == 0 => fixture.id = id.into(),
        Some(_) => {}
        None => findings.push(invalid(envelope, "id", "a string that is not empty")),
    }
    for key in ["schemaVersion", "title"] {
        if member(envelope, key).is_some() && string(key).is_none() {
            findings.push(invalid(envelope, key, "a string"));
        }
    }
    if !member(envelope, "events").is_some_and(|events| events.json().is_list()) {
        findings.push(invalid(envelope, "events", "a list"));
        fixture.is_broken = true;
    }
    check_spelling(envelope, findings);

    if fixture.title.is_none() {
        fixture.title = string("title").map(String::from);
    }
    fixture.expected = member(envelope, "expected").map(|block| Expected::read(block, findings));
    fixture.lacks_expected = fixture.expected.is_none().then_some(envelope.opening);
    let initial = read_model(envelope, "initialReadModel", fixture, findings);
    if part_number == 0 {
        fixture.initial = initial;
    }
    fixture.last = read_model(envelope, "finalReadModel", fixture, findings);
}

/// `null` counts as absent.
fn member<'e>(envelope: &'e Envelope, key: &str) -> Option<&'e SharedJson> {
    let (_, value) = envelope.members.iter().find(|(name, _)| name == key)?;
    (!value.json().is_null()).then_some(value)
}

fn invalid(envelope: &Envelope, key: &str, wanted: &str) -> Finding {
    let Some(value) = member(envelope, key) else {
        return Finding::error(Rule::InvalidFixture, format!("the fixture has no `{key}`"))
            .at(envelope.opening, "in this object")
            .with_flaws([Flaw::at(key)]);
    };
    let found = value.value().preview();
    let message = format!("the fixture's `{key}` must be {wanted}, found {found}");
    Finding::error(Rule::InvalidFixture, message).at(value.span(), format!("expected {wanted}"))
}

fn check_spelling(envelope: &Envelope, findings: &mut Vec<Finding>) {
    for (key, value) in &envelope.members {
        if CONTENT_KEYS.contains(&key.as_str()) || OTHER_KEYS.contains(&key.as_str()) {
            continue;
        }
        if let Some(meant) = nearest(key, CONTENT_KEYS)
            && member(envelope, meant).is_none()
        {
            let root = &envelope.root;
            let finding = Finding::warning(
                Rule::MisspelledField,
                format!("the field `{key}` is ignored"),
            )
            .at(
                root.span_of(root.json().key_of(value.json())),
                "not a fixture field",
            )
            .suggest(Some(meant));
            findings.push(finding);
        }
    }
}

fn read_model(
    envelope: &Envelope,
    key: &str,
    fixture: &mut Fixture,
    findings: &mut Vec<Finding>,
) -> Option<ReadModel> {
    let json = member(envelope, key)?;
    if let Some(type_error) =
        Type::Record(&state::READ_MODEL).type_error(&json.value(), Events::Skipped)
    {
        let span = json.span_of(nearest_part(json.json(), &type_error.steps));
        let finding = Finding::error(Rule::InvalidReadModel, type_error.describe(key));
        findings.push(finding.at(span, type_error.problem));
    }
    let events = sources(json, "events", fixture, findings);
    // The same event often stands in several lists, and its warnings are wanted once.
    let mut repeated = Vec::new();
    let mut other_events = sources(json, "visibleEvents", fixture, &mut repeated);
    other_events.extend(sources(json, "pendingActions", fixture, &mut repeated));
    findings.extend(repeated.into_iter().filter(Finding::is_error));
    Some(ReadModel {
        json: json.clone(),
        events,
        other_events,
    })
}

/// The events behind one list of a read model.
fn sources(
    model: &SharedJson,
    list: &str,
    fixture: &mut Fixture,
    findings: &mut Vec<Finding>,
) -> Vec<Event> {
    let mut reader = EventReader::default();
    model
        .list(list)
        .filter_map(|item| reader.read(&item.get("source")?, fixture, findings))
        .collect()
}

/// The part that the steps lead to, or the last one on the way that exists.
fn nearest_part<'a>(mut part: RawJson<'a>, steps: &[String]) -> RawJson<'a> {
    for step in steps {
        let item = || part.items().nth(step.parse().ok()?);
        part = part.member(step).or_else(item).unwrap_or(part);
    }
    part
}
