//! What the fixture itself says about the end of the stream: `expected` and `finalReadModel`.

use std::collections::BTreeSet;

use super::{lacks::Lacks, stream::Stream};
use crate::{
    finding::{Code, Finding, Flaw, Key, Rule},
    fixture::{Bound, Expectation, Expected, Point},
    json::{SharedJson, Value},
    projection::origin,
    text::{did_you_mean, quote},
};

/// The lists of `finalReadModel` that the projected read model must agree with.
const READ_MODEL_LISTS: [&str; 3] = ["pendingActions", "artifactRefs", "evidenceRefs"];

/// The findings name their event, but do not point at it.
pub(crate) fn check(stream: &Stream, state: &Value) -> Vec<Finding> {
    let mut findings = super::recording::check_claims(stream, state);
    if let Some(expected) = &stream.fixture.expected {
        findings.extend(
            expected
                .values
                .iter()
                .filter_map(|it| unmet_value(it, state)),
        );
        findings.extend(unmet_classes(expected, stream, state));
    }
    if let Some(last) = &stream.fixture.last {
        findings.extend(
            READ_MODEL_LISTS
                .iter()
                .filter_map(|list| differing_list(&last.json, state, list)),
        );
    }
    findings
}

/// As [`check`], for a target that lacks some parts. Where the reference misses an expectation only
/// for want of them, the target has to do as well as that, and no better.
pub(crate) fn check_without(lacks: Lacks, stream: &Stream, state: Value) -> Vec<Finding> {
    let state = lacks.leave_out_of(state);
    let mut findings = check(stream, &state);
    if lacks.is_empty() || findings.is_empty() {
        return findings;
    }
    let unhydrated = lacks.fold_at(stream.fixture, &stream.delivery, Point::End);
    let lesser = lacks.leave_out_of(unhydrated.as_ref().unwrap_or(&stream.end).state());
    let keys_of = |state| -> foldhash::HashMap<_, _> {
        let keys = check(stream, state).into_iter().filter_map(|it| it.key);
        keys.map(|key| (key.subject, key.found.first)).collect()
    };
    let whole = stream.end.state();
    let missed_anyway = keys_of(&whole);
    let mut excused = keys_of(&lesser);
    excused.retain(|subject, _| !missed_anyway.contains_key(subject));
    let is_excused = |Key { subject, found }: &Key| {
        excused.get(subject).is_some_and(|of_lesser| {
            *of_lesser == found.first || counts_more(stream, &subject.to_string(), &state, &lesser)
        })
    };
    findings.retain(|it| !lacks.covers(it) && !it.key.as_ref().is_some_and(is_excused));
    findings
}

/// Whether this key of `expected` asks for a least count, and `state` has more than `other`.
fn counts_more(stream: &Stream, key: &str, state: &Value, other: &Value) -> bool {
    let expectations = stream.fixture.expected.iter().flat_map(|it| &it.values);
    let mut measures = expectations.map(|it| it.measure);
    let Some(measure) = measures.find(|it| it.key == key && it.bound == Bound::AtLeast) else {
        return false;
    };
    match (measure.take(state), measure.take(other)) {
        (Some(Value::Number(count)), Some(Value::Number(other))) => {
            count.rounded() > other.rounded()
        }
        _ => false,
    }
}

fn unmet_value(expectation: &Expectation, state: &Value) -> Option<Finding> {
    let Expectation { measure, value } = expectation;
    let wanted = value.value();
    let found = measure.take(state);
    let (holds, bound) = match (measure.bound, &wanted, &found) {
        (Bound::AtLeast, Value::Number(least), Some(Value::Number(count))) => {
            (count.rounded() >= least.rounded(), "at least ")
        }
        _ => (found.as_ref().is_some_and(|found| wanted.equals(found)), ""),
    };
    if holds {
        return None;
    }
    let flaws = Flaw::between(measure.key, Some(&wanted), found.as_ref());
    let found = match found {
        Some(found) => found.preview(),
        None => format!("no `{}` in the state", measure.path),
    };
    let message = format!(
        "`expected.{}` is {bound}{}, found {found}",
        measure.key,
        wanted.preview()
    );
    let mut finding = Finding::error(Rule::ExpectedNotMet, message)
        .at(value.span(), format!("found {found}"))
        .about(measure.key, found)
        .with_flaws(flaws);
    if measure.key == "status"
        && let Some(event) = state
            .get("runtime")
            .and_then(|runtime| origin(&runtime, Some("status")))
    {
        finding = finding.of_event(&event);
    }
    Some(finding)
}

/// An entry that names no finding names the class of an event that must have given a state diagnostic.
fn unmet_classes(expected: &Expected, stream: &Stream, state: &Value) -> Vec<Finding> {
    let entries: Vec<_> = expected
        .diagnostics
        .iter()
        .filter(|entry| Code::waivable(&entry.name).is_none())
        .collect();
    if entries.is_empty() {
        return Vec::new();
    }
    let class_of = |diagnostic: Value| {
        Some(
            stream
                .event(&diagnostic.string("sourceEventId")?)?
                .class()
                .name(),
        )
    };
    let classes: BTreeSet<_> = state.items("diagnostics").filter_map(class_of).collect();
    let mut findings = Vec::new();
    for entry in entries {
        if classes.contains(entry.name.as_str()) {
            continue;
        }
        let known = classes
            .iter()
            .copied()
            .chain(Code::all().map(|code| -> &str { code.name() }));
        let message = format!(
            "`expected.diagnostics` lists {}, which does not occur",
            quote(&entry.name)
        );
        let finding = Finding::error(Rule::ExpectedNotMet, message)
            .at(entry.span, "no finding or state diagnostic matches")
            .help(did_you_mean(&entry.name, known))
            .about(format!("diagnostics {}", entry.name), "");
        findings.push(finding);
    }
    findings
}

fn differing_list(model: &SharedJson, state: &Value, list: &str) -> Option<Finding> {
    let written = model.get(list).filter(|it| it.json().is_list())?;
    let wanted = ids_in(&model.value(), list);
    let found = ids_in(&state.get("readModel")?, list);
    let (id, how) = match wanted.difference(&found).next() {
        Some(id) => (id, "has"),
        None => (found.difference(&wanted).next()?, "lacks"),
    };
    let message = format!(
        "`finalReadModel.{list}` {how} {}, unlike the projected read model",
        quote(id)
    );
    let projected: Value = found.iter().map(String::as_str).collect();
    let listed: Value = wanted.iter().map(String::as_str).collect();
    let finding = Finding::error(Rule::FinalReadModelDiffers, message)
        .at(
            written.span(),
            format!("the events give {}", projected.preview()),
        )
        .about(list, projected.canonical())
        .with_flaws(Flaw::between(list, Some(&listed), Some(&projected)));
    Some(finding)
}

/// A ref is its own id, and a pending action has that of its event.
fn ids_in(read_model: &Value, list: &str) -> BTreeSet<String> {
    let id_of = |item: Value| {
        let id = if list == "pendingActions" {
            item.string("source.id")
        } else {
            item.into_string()
        };
        id.map(String::from)
    };
    read_model.items(list).filter_map(id_of).collect()
}
