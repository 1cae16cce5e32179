//! `--compare`: where each field of a target's state first differs from the reference's.

use std::collections::BTreeMap;

use super::{lacks::Lacks, stream::Stream};
use crate::{
    contract::state,
    finding::{Finding, Found, Rule, Subject},
    fixture::{Delivery, Fixture, Point},
    json::{Difference, Value},
    projection::Replay,
    text::{digest, quote},
};

/// Replays the reference beside a target.
pub(super) struct Comparison<'s> {
    fixture: &'s Fixture,
    delivery: &'s Delivery<'s>,
    lacks: Lacks,
    reference: Replay<'s>,
    /// By the name of the field.
    differing: BTreeMap<&'static str, DifferingField>,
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
        }
    }

    /// Compares the target's state at `point` with the reference's.
    pub(super) fn compare(&mut self, point: Point, target: Value) {
        let delivery = self.delivery;
        let unhydrated = self.lacks.fold_at(self.fixture, delivery, point);
        let projector = match &unhydrated {
            Some(projector) => projector,
            None => self.reference.seek(point),
        };
        let reference = self.lacks.leave_out_of(projector.state());
        let target = self.lacks.leave_out_of(target);
        let id = delivery.event_at(point).map_or("", |event| &event.id);
        for field in state::STATE.fields {
            if projector.has_taken_from(field.name) {
                continue;
            }
            let Some(found) = target.at(field.name) else {
                continue;
            };
            let found = field.ty.restrict(found);
            if let Some(known) = self.differing.get_mut(field.name) {
                known.history = digest(&format!("{}{}", known.history, found.canonical()));
                continue;
            }
            let expected = reference
                .get(field.name)
                .map(|value| field.ty.restrict(value));
            if let Some(first) = Difference::of_parts(expected.as_ref(), Some(&found)) {
                let differing = DifferingField {
                    after: id.into(),
                    first,
                    history: digest(&found.canonical()),
                };
                self.differing.insert(field.name, differing);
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
