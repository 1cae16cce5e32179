//! `--compare`: where each field of a target's state first parts from the reference's.

use std::collections::BTreeMap;

use crate::{
    contract::state,
    finding::{Finding, Rule},
    fixture::{Delivery, Point},
    json::{Difference, Value},
    projection::Replay,
    text::{digest, quote},
};

pub(super) struct Comparison<'a> {
    delivery: &'a Delivery<'a>,
    reference: Replay<'a>,
    /// By field: the finding, and a digest of every value that the target has given it since.
    partings: BTreeMap<&'static str, (Finding, String)>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(delivery: &'a Delivery<'a>) -> Self {
        Self {
            delivery,
            reference: Replay::new(delivery),
            partings: BTreeMap::new(),
        }
    }

    pub(super) fn look(&mut self, point: Point, target: &Value) {
        let reference = self.reference.seek(point).state();
        let id = self.delivery.event_at(point).map_or("", |event| &event.id);
        for field in state::STATE.fields {
            let Some(found) = target.at(field.name).map(|value| field.ty.restrict(value)) else {
                continue;
            };
            if let Some((_, history)) = self.partings.get_mut(field.name) {
                *history = digest(&format!("{history}{}", found.canonical()));
                continue;
            }
            let expected = reference
                .get(field.name)
                .map(|value| field.ty.restrict(value));
            if let Some(Difference {
                path,
                expected,
                found: shown,
            }) = Difference::of_parts(expected.as_ref(), Some(&found))
            {
                let path = format!("{}{path}", field.name);
                let message = format!(
                    "after {}: `{path}` is {shown}, but the reference has {expected}",
                    quote(id)
                );
                let finding = Finding {
                    event: Some(id.into()),
                    ..Finding::error(Rule::ReferenceDiffers, message)
                };
                self.partings.insert(
                    field.name,
                    (
                        finding.about(format!("after {id}: {path}"), shown),
                        digest(&found.canonical()),
                    ),
                );
            }
        }
    }

    /// The digest lets a baseline see a new fault in a field that had already parted.
    pub(super) fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.partings.into_values().map(|(mut finding, history)| {
            finding
                .subject
                .iter_mut()
                .for_each(|(_, found)| *found += &format!(", then #{history}"));
            finding
        })
    }
}
