//! Excuses the errors whose every flaw is known, and says what is new about the others.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{
    entry::Entry,
    known::{Change, Known, MatchResult, NewFailure},
    occurrence::{Name, Occurrence},
    points::PointNames,
    stored,
};
use crate::{
    finding::{Finding, Flaw, Label, Rule, Severity, Subject},
    json::Mismatch,
    text::{clip, count, quote, without_indices},
};

/// How many of an error's new flaws get a note.
const MAX_NOTES: usize = 3;

/// Also adds warnings for the entries that can go, or that have shrunk.
pub(super) fn excuse(
    entries: &[Entry],
    occurrences: &[Occurrence],
    points: &PointNames,
    findings: &mut Vec<Finding>,
) {
    let mut known = Known::new(entries, points);
    let mut new_failure_by_finding = BTreeMap::<_, Vec<_>>::new();
    for new_failure in known.judge(occurrences) {
        new_failure_by_finding
            .entry(new_failure.occurrence.finding)
            .or_default()
            .push(new_failure);
    }
    for of_finding in occurrences.chunk_by(|a, b| a.finding == b.finding) {
        let index = of_finding[0].finding;
        let finding = &mut findings[index];
        let Some(mut new_failure) = new_failure_by_finding.remove(&index) else {
            finding.severity = Severity::Expected;
            continue;
        };
        // Of a failure that is wholly new, the message says all.
        if new_failure.len() < of_finding.len()
            || new_failure.iter().any(|it| known.has(&it.occurrence.name))
        {
            new_failure.sort_by_key(|it| it.point);
            let mut names = foldhash::HashSet::default();
            new_failure.retain(|it| names.insert(&it.occurrence.name));
            if finding.rule == Rule::ReferenceDiffers {
                move_to_first_new_difference(&new_failure[0], points, finding);
            }
            add_notes(&new_failure, points, finding);
        }
    }
    findings.extend(warnings(&known));
}

/// `--compare` reports a field's first difference. If that is known, the first new one takes its place.
fn move_to_first_new_difference(
    new_failure: &NewFailure,
    points: &PointNames,
    finding: &mut Finding,
) {
    let flaw = &new_failure.occurrence.flaw;
    let (Some(event), Some(wanted)) = (
        new_failure.point.and_then(|it| points.event_at(it)),
        &flaw.wanted,
    ) else {
        return;
    };
    let (found, expected) = match (flaw.found.as_str(), wanted.as_str()) {
        (Some(found), Some(wanted)) => {
            let difference = Mismatch::of_texts(wanted, found);
            (difference.found, difference.expected)
        }
        _ => (Flaw::show(&flaw.found), Flaw::show(wanted)),
    };
    let (id, path) = (quote(&event.id), clip(&flaw.place, 200));
    finding.message = format!("after {id}: `{path}` is {found}, but the reference has {expected}");
    finding.event = Some(event.id.to_string());
    finding.after = Some(event.id.as_str().into());
    finding.labels = vec![Label {
        span: event.span(),
        text: format!("from {}, event {id}", event.word()),
    }];
    if let Some(key) = &mut finding.key {
        key.subject = Subject::Difference {
            after: event.id.to_string(),
            path: flaw.place.clone(),
        };
    }
}

fn add_notes(all: &[NewFailure], points: &PointNames, finding: &mut Finding) {
    for new_failure in all.iter().take(MAX_NOTES) {
        let Occurrence { name, flaw, .. } = new_failure.occurrence;
        let mut place = String::new();
        if !name.at.is_empty() {
            place += &format!(" at `{}`", name.at);
        }
        match new_failure.point.map(|point| points.event_at(point)) {
            Some(Some(event)) => place += &format!(" after {}", quote(&event.id)),
            Some(None) => place += " at the end",
            None => {}
        }
        finding.notes.push(match new_failure.change {
            Change::WasValue(known) => format!(
                "The baseline has this failure, but what is found{place} has changed.\n{}",
                stored::describe_change(known, &flaw.found)
            ),
            Change::LostItem(item) => {
                format!("The baseline has this failure, but the list{place} has lost `{item}`.")
            }
            Change::NewPlace if place.is_empty() => {
                "The baseline has this failure, but not so often.".into()
            }
            Change::NewPlace => format!("The baseline has this failure, but not{place}."),
        });
    }
    if all.len() > MAX_NOTES {
        let more = count(all.len() - MAX_NOTES, "more place");
        finding.notes.push(format!("It is new in {more}."));
    }
}

/// One for the entries that differ only in which item they are about.
fn warnings(known: &Known) -> Vec<Finding> {
    let mut groups = IndexMap::<_, Vec<&Name>>::new();
    for (Entry { name, .. }, result) in known.results() {
        let what = match result {
            MatchResult::Gone => "no longer occurs",
            MatchResult::Smaller => "has shrunk",
            MatchResult::Same | MatchResult::Changed => continue,
        };
        let key = (what, &name.rule, &name.check, without_indices(&name.at));
        groups.entry(key).or_default().push(name);
    }
    let mut warnings = Vec::new();
    for ((what, ..), names) in groups {
        let Name { rule, check, at } = names[0];
        let mut message = format!("a known failure {what}: {rule}");
        if !check.is_empty() {
            message += &format!(" `{check}`");
        }
        if !at.is_empty() {
            message += &format!(" at `{at}`");
        }
        if names.len() > 1 {
            message += &format!(", and {} like it", names.len() - 1);
        }
        warnings.push(Finding::warning(Rule::BaselineEntryGone, message));
    }
    warnings
}
