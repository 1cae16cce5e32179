//! `--compare`: where each field of a target's state first differs from the reference's.

use std::collections::{BTreeMap, btree_map::Entry};

use super::{
    failure_ranges::{FailureRanges, Tracking, Visit},
    history::FieldDigest,
    lacks::Lacks,
    long_list::LongList,
    stream::Stream,
};
use crate::{
    contract::state,
    finding::{Finding, Flaw, Found, Rule, Subject},
    fixture::{Arrival, Delivery, Fixture, Point},
    json::{Mismatch, Operation, Value},
    model::{Body, SHARED_STATE},
    projection::Replay,
    text::quote,
    view::Frame,
};

/// Replays the reference beside a target.
pub(super) struct Comparison<'s> {
    fixture: &'s Fixture,
    delivery: &'s Delivery<'s>,
    lacks: Lacks,
    tracking: Tracking,
    reference: Replay<'s>,
    /// By the name of the field.
    differing: BTreeMap<&'static str, DifferingField>,
    long_lists: [LongList; 2],
    /// Any of the reference's items may change from now on.
    is_unsettled: bool,
    /// The number of the point that was last compared.
    last_visit: usize,
}

/// A field of the state that has differed from the reference's.
struct DifferingField {
    /// The id of the event after which it first did.
    after: String,
    first: Mismatch,
    history: FieldDigest,
    failure_ranges: FailureRanges,
}

impl<'s> Comparison<'s> {
    pub(super) fn new(stream: &'s Stream, lacks: Lacks, tracking: Tracking) -> Self {
        Self {
            fixture: stream.fixture,
            delivery: &stream.delivery,
            lacks,
            tracking,
            reference: Replay::new(&stream.delivery),
            differing: BTreeMap::new(),
            long_lists: LongList::all(),
            is_unsettled: false,
            last_visit: 0,
        }
    }

    /// Takes each frame of the session in turn, with the number of its point, and compares those
    /// that follow an arrival.
    pub(super) fn compare(&mut self, point: Point, number: usize, frame: &dyn Frame) {
        for field in self.differing.values_mut() {
            field.history.notice(frame);
        }
        for list in &mut self.long_lists {
            if !frame.has_only_added_to(list.path) {
                list.forget();
            }
        }
        let Point::Arrival(arrival) = point else {
            return;
        };
        let visit = Visit {
            point: number,
            previous: std::mem::replace(&mut self.last_visit, number),
        };
        let delivery = self.delivery;
        let arrival = delivery.arrival(arrival);
        let unhydrated = self.lacks.fold_at(self.fixture, delivery, point);
        self.is_unsettled |= unhydrated.is_some() || unsettles(&arrival);
        if self.is_unsettled || is_about_a_request(&arrival) {
            self.long_lists = LongList::all();
        }
        let projector = match &unhydrated {
            Some(projector) => projector,
            None => self.reference.seek(point),
        };
        let reference = self
            .lacks
            .leave_out_of(projector.state_to_compare(frame.state().reborrow()));
        let target = self.lacks.leave_out_of(frame.state());
        for field in state::STATE.fields {
            let (name, ty) = (field.name, field.ty);
            if projector.has_taken_from(name) {
                continue;
            }
            let Some(found) = target.at(name) else {
                continue;
            };
            let mut values = FieldValues {
                name,
                expected: reference.get(name).map(|value| ty.restrict(value)),
                found: ty.restrict(found),
                tracking: self.tracking,
                long_list: self.long_lists.iter_mut().find(|it| it.path[0] == name),
            };
            let differing = match self.differing.entry(name) {
                Entry::Occupied(entry) => {
                    let differing = entry.into_mut();
                    if self.tracking == Tracking::History {
                        differing.history.add(&values.found);
                    }
                    differing
                }
                Entry::Vacant(entry) => match values.first_difference() {
                    Some(first) => entry.insert(DifferingField {
                        after: arrival.event.id.to_string(),
                        first,
                        history: FieldDigest::starting_with(name, &values.found),
                        failure_ranges: FailureRanges::default(),
                    }),
                    None => continue,
                },
            };
            if self.tracking == Tracking::Flaws {
                differing.failure_ranges.see(&values.flaws(), visit);
            }
        }
    }

    /// One finding for each field that differed.
    pub(super) fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.differing
            .into_iter()
            .map(|(name, field)| field.into_finding(name))
    }
}

/// Whether any of the reference's items may change from this arrival on: it reorders the events,
/// or is a patch that reaches into the reference's own fields.
fn unsettles(arrival: &Arrival) -> bool {
    let Body::StatePatch(patch) = &arrival.event.body else {
        return arrival.reorders;
    };
    let mut paths = patch.operations.iter().flat_map(Operation::pointers);
    arrival.reorders || paths.any(|path| path.first().is_none_or(|field| field != SHARED_STATE[0]))
}

/// Such an event changes the reference's item for an earlier request.
fn is_about_a_request(arrival: &Arrival) -> bool {
    matches!(arrival.event.body, Body::Request(_) | Body::Answer(_))
}

/// What the reference and the target have in one field of the state.
struct FieldValues<'e, 'f, 'l> {
    name: &'static str,
    expected: Option<Value<'e>>,
    found: Value<'f>,
    tracking: Tracking,
    long_list: Option<&'l mut LongList>,
}

impl<'e, 'f> FieldValues<'e, 'f, '_> {
    fn first_difference(&mut self) -> Option<Mismatch> {
        if let (Some(list), Some(expected)) = (&mut self.long_list, &self.expected)
            && list.agrees(expected, &self.found)
        {
            return None;
        }
        let (expected, found) = self.judged();
        if self.tracking == Tracking::History {
            return Mismatch::by_position(expected.as_ref(), Some(&found));
        }
        let first = Mismatch::of_parts(expected.as_ref(), Some(&found))?;
        if !may_be_blank(&first.path) {
            return Some(first);
        }
        let flaw = self.flaws().into_iter().next()?;
        Some(Mismatch {
            path: flaw.place[self.name.len()..].into(),
            expected: Flaw::show(&flaw.wanted.unwrap_or_default()),
            found: Flaw::show(&flaw.found),
        })
    }

    fn flaws(&mut self) -> Vec<Flaw> {
        let mut flaws = if let (Some(list), Some(expected)) = (&mut self.long_list, &self.expected)
        {
            list.flaws(expected, &self.found)
        } else {
            let (expected, found) = self.judged();
            Flaw::between(self.name, expected.as_ref(), Some(&found))
        };
        let is_free = |flaw: &Flaw| {
            let wanted = flaw.wanted.as_ref();
            wanted.is_some_and(|it| it == "") && may_be_blank(&flaw.place)
        };
        flaws.retain(|flaw| !is_free(flaw));
        flaws
    }

    fn judged(&self) -> (Option<Value<'e>>, Value<'f>) {
        let expected = self.expected.clone();
        (
            expected.map(|value| without_free_words(self.name, value)),
            without_free_words(self.name, self.found.clone()),
        )
    }
}

/// Where an event has none of these, the reference has an empty text, as Lime's projection does.
/// Lime's validator refuses that, so a target is free to put something else there.
fn may_be_blank(path: &str) -> bool {
    path.ends_with(".actionKind") || path.ends_with(".targetModule")
}

/// A projection words its own report of a failed patch as it likes.
pub(super) fn without_free_words<'a>(field: &str, value: Value<'a>) -> Value<'a> {
    let (Value::List(diagnostics), "diagnostics") = (&value, field) else {
        return value;
    };
    let shorten = |diagnostic: Value<'a>| {
        let is_of_a_patch = diagnostic
            .string("id")
            .is_some_and(|id| id.starts_with("state-delta:"));
        diagnostic.with_fields(move |diagnostic, key| match key {
            "title" | "detail" if is_of_a_patch => None,
            _ => diagnostic.get(key),
        })
    };
    diagnostics.iter().map(shorten).collect()
}

impl DifferingField {
    fn into_finding(self, name: &str) -> Finding {
        let path = format!("{name}{}", self.first.path);
        let message = format!(
            "after {}: `{path}` is {}, but the reference has {}",
            quote(&self.after),
            self.first.found,
            self.first.expected
        );
        let mut finding = Finding::error(Rule::ReferenceDiffers, message);
        finding.event = Some(self.after.clone());
        finding.after = Some(self.after.as_str().into());
        let subject = Subject::Difference {
            after: self.after,
            path,
        };
        let found = Found {
            history: Some(self.history.digest),
            ..Found::new(self.first.found)
        };
        finding
            .keyed(subject, found)
            .with_flaws(self.failure_ranges.into_flaws())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::secret::Harmless;
    use crate::{
        protocol::decode,
        runner::Loaded,
        tests::generator::{conversation, numbered},
    };

    /// The ids of the events on which an old item of a long list changes, although nothing foretold it.
    fn unforeseen_changes(text: String) -> Vec<String> {
        let loaded = Loaded::read(vec![decode("a", text.into())], None);
        let (stream, _) = loaded.validate(&Harmless::default());
        let mut reference = Replay::new(&stream.delivery);
        let mut before = state::LONG_LISTS.map(|_| Vec::new());
        let mut is_unsettled = false;
        let mut ids = Vec::new();
        for (number, arrival) in stream.delivery.arrivals().enumerate() {
            let state = reference.seek(Point::Arrival(number)).state();
            let now = state::LONG_LISTS.map(|path| -> Vec<serde_json::Value> {
                state
                    .items(&path.join("."))
                    .map(|it| it.to_json())
                    .collect()
            });
            is_unsettled |= unsettles(&arrival);
            let has_only_grown = now
                .iter()
                .zip(&before)
                .all(|(now, before)| now.starts_with(before));
            if !has_only_grown && !is_unsettled && !is_about_a_request(&arrival) {
                ids.push(arrival.event.id.to_string());
            }
            before = now;
        }
        ids
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(48))]

        #[test]
        fn old_items_change_only_on_a_request_an_answer_a_patch_or_a_reorder(
            events in conversation(),
            swapped: Option<prop::sample::Index>,
        ) {
            let mut events = numbered(&events);
            if let Some(index) = swapped {
                let index = index.index(events.len());
                events.swap(index, index.saturating_sub(1));
            }
            prop_assert_eq!(unforeseen_changes(json!(events).to_string()), [""; 0]);
        }
    }

    #[test]
    fn so_it_is_in_the_standard_fixtures_of_every_protocol() {
        let folder = include_dir::include_dir!("$CARGO_MANIFEST_DIR/fixtures");
        for file in folder.files() {
            let text = file.contents_utf8().unwrap();
            assert_eq!(
                unforeseen_changes(text.into()),
                [""; 0],
                "{}",
                file.path().display()
            );
        }
    }
}
