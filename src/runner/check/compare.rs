//! `--compare`: where each field of a target's state first differs from the reference's.

use std::collections::BTreeMap;

use super::{lacks::Lacks, long_list::LongList, stream::Stream};
use crate::{
    contract::state,
    finding::{Finding, Found, Rule, Subject},
    fixture::{Delivery, Fixture, Point},
    json::{Difference, Operation, Value},
    model::{Body, SHARED_STATE},
    projection::Replay,
    text::{digest, quote},
    view::Frame,
};

/// Replays the reference beside a target.
pub(super) struct Comparison<'s> {
    fixture: &'s Fixture,
    delivery: &'s Delivery<'s>,
    lacks: Lacks,
    reference: Replay<'s>,
    /// By the name of the field.
    differing: BTreeMap<&'static str, DifferingField>,
    long_lists: [LongList; 2],
    /// A patch has reached into the reference's own fields, or events have changed places, so any
    /// item may change from now on.
    is_unsettled: bool,
    /// Only a baseline needs the later values of a field that differs.
    pub follows_differences: bool,
}

/// A field of the state that has differed from the reference's.
struct DifferingField {
    /// The id of the event after which it first did.
    after: String,
    first: Difference,
    /// A digest of every value that the target has given it from then on.
    /// It lets a baseline see a new fault in a field that already differs.
    history: String,
}

impl<'s> Comparison<'s> {
    pub(super) fn new(stream: &'s Stream, lacks: Lacks) -> Self {
        Self {
            fixture: stream.fixture,
            delivery: &stream.delivery,
            lacks,
            reference: Replay::new(&stream.delivery),
            differing: BTreeMap::new(),
            long_lists: LongList::all(),
            is_unsettled: false,
            follows_differences: false,
        }
    }

    /// Takes each frame of the session in turn, and compares those that follow an arrival.
    pub(super) fn compare(&mut self, point: Point, frame: &dyn Frame) {
        for list in &mut self.long_lists {
            if !frame.has_only_added_to(list.path) {
                list.forget();
            }
        }
        let Point::Arrival(arrival) = point else {
            return;
        };
        let delivery = self.delivery;
        let unhydrated = self.lacks.fold_at(self.fixture, delivery, point);
        self.is_unsettled |= unhydrated.is_some();
        if self.may_change_old_items(arrival) {
            for list in &mut self.long_lists {
                list.forget_agreement();
            }
        }
        let projector = match &unhydrated {
            Some(projector) => projector,
            None => self.reference.seek(point),
        };
        let reference = self.lacks.leave_out_of(projector.state());
        let target = self.lacks.leave_out_of(frame.state());
        let id = delivery.event_at(point).map_or("", |event| &event.id);
        for field in state::STATE.fields {
            if projector.has_taken_from(field.name) {
                continue;
            }
            let Some(found) = target.at(field.name) else {
                continue;
            };
            let found = field.ty.restrict(found);
            let mut long_list = self
                .long_lists
                .iter_mut()
                .find(|list| list.path[0] == field.name);
            if let Some(known) = self.differing.get_mut(field.name) {
                if self.follows_differences {
                    let canonical =
                        long_list.map_or_else(|| found.canonical(), |list| list.canonical(&found));
                    known.history = digest(&format!("{}{canonical}", known.history));
                }
                continue;
            }
            let expected = reference
                .get(field.name)
                .map(|value| field.ty.restrict(value));
            if let (Some(list), Some(expected)) = (&mut long_list, &expected)
                && list.agrees(expected, &found)
            {
                continue;
            }
            let expected = expected.map(|value| without_free_words(field.name, value));
            let judged = without_free_words(field.name, found.clone());
            if let Some(first) = Difference::of_parts(expected.as_ref(), Some(&judged)) {
                let differing = DifferingField {
                    after: id.into(),
                    first,
                    history: digest(&found.canonical()),
                };
                self.differing.insert(field.name, differing);
            }
        }
    }

    /// Whether the reference's items for earlier events may differ after this arrival.
    fn may_change_old_items(&mut self, arrival: usize) -> bool {
        let arrival = self.delivery.arrival(arrival);
        if let Body::StatePatch(patch) = &arrival.event.body {
            let mut paths = patch.operations.iter().flat_map(Operation::pointers);
            self.is_unsettled |=
                paths.any(|path| path.first().is_none_or(|field| field != SHARED_STATE[0]));
        }
        let is_about_a_request = matches!(arrival.event.body, Body::Request(_) | Body::Answer(_));
        self.is_unsettled |= arrival.reorders;
        self.is_unsettled || is_about_a_request
    }

    /// One finding for each field that differed.
    pub(super) fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.differing
            .into_iter()
            .map(|(name, field)| field.into_finding(name))
    }
}

/// A projection words its own report of a failed patch as it likes.
fn without_free_words<'a>(field: &str, value: Value<'a>) -> Value<'a> {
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
            history: Some(self.history),
            ..Found::new(self.first.found)
        };
        finding.keyed(subject, found)
    }
}
