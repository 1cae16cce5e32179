//! Follows a target beside the reference, and notes the event at which each difference arose.

use std::cell::OnceCell;

use indexmap::IndexMap;

use super::{
    derived::Located,
    differences::{self, Difference, Differences, Item, Place},
};
use crate::{
    finding::{Divergence, Mistake, Values},
    fixture::Point,
    json::{self, Value},
    model::{Body, Event},
    runner::check::stream::Stream,
};

/// The two states at the latest point, and where their differences come from.
#[derive(Clone, Default)]
pub(super) struct Divergences {
    point: Option<Point>,
    expected: serde_json::Value,
    found: serde_json::Value,
    differences: Differences,
    /// `None` for a difference that arose at a point which was passed over.
    origins: IndexMap<Place, Option<Divergence>>,
    alone: OnceCell<Vec<IsolatedDivergence>>,
}

/// The reference's state, with only the differences that one divergence has led to.
#[derive(Clone)]
pub(super) struct IsolatedDivergence {
    pub divergence: Option<Divergence>,
    pub state: serde_json::Value,
}

impl Divergences {
    /// Moves on to a later point, which is just after `event`. `read_model` names the one that a target first needs there.
    pub(super) fn step(
        &mut self,
        point: Point,
        event: Option<&Event>,
        read_model: Option<&'static str>,
        expected: &Value,
        found: &Value,
    ) {
        let before = std::mem::take(self);
        self.point = Some(point);
        self.expected = differences::spell_out(expected);
        self.found = differences::spell_out(found);
        self.differences = differences::between(&self.expected, &self.found);

        let mut origins = IndexMap::new();
        let mut arisen = Vec::new();
        for (place, difference) in &self.differences {
            match before.differences.get(place) {
                Some(earlier) if goes_on(earlier, difference) => {
                    origins.insert(place.clone(), before.origins[place].clone());
                }
                _ => arisen.push(Located { place, difference }),
            }
        }
        arisen.sort_by_cached_key(|it| it.rank());

        let is_next = match (before.point, point) {
            (None | Some(Point::Start), Point::Arrival(number)) => number == 0,
            (Some(Point::Arrival(last)), Point::Arrival(number)) => number == last + 1,
            (Some(Point::Arrival(_)), Point::End) => true,
            _ => false,
        };
        let mut roots: Vec<Located> = Vec::new();
        for &new in &arisen {
            let origin = if let Some(source) = self.source_of(new, &roots, &origins) {
                origins[source].clone()
            } else {
                roots.push(new);
                match event {
                    Some(event) if is_next || new.place.is_top_level() => {
                        let mut divergence = self.divergence(new, event, &before, &arisen);
                        // An item of the history was there before, unlike that of the event itself.
                        let is_history = matches!(event.body, Body::Repair)
                            || new.place.value_in(&before.found).is_some();
                        if let (Some(name), Mistake::LacksItem, true) =
                            (read_model, &divergence.mistake, is_history)
                        {
                            divergence.mistake = Mistake::IgnoresReadModel(name);
                        }
                        Some(divergence)
                    }
                    _ => None,
                }
            };
            origins.insert(new.place.clone(), origin);
        }
        self.origins = origins;
    }

    /// The divergence behind a difference at just this field.
    pub(super) fn at(&self, field: &str) -> Option<Divergence> {
        let mut origins = self.origins.iter();
        origins.find(|(place, _)| place.field() == field)?.1.clone()
    }

    /// The divergence behind a difference at this field, or else at the nearest that holds it.
    pub(super) fn around(&self, field: &str) -> Option<Divergence> {
        let outer = || self.around(field.rsplit_once('.')?.0);
        self.at(field).or_else(outer)
    }

    pub(super) fn include(&self, key: &str) -> bool {
        self.origins.values().flatten().any(|it| it.key() == key)
    }

    pub(super) fn reference_state(&self) -> &serde_json::Value {
        &self.expected
    }

    /// One for each divergence.
    pub(super) fn each_alone(&self) -> &[IsolatedDivergence] {
        self.alone.get_or_init(|| {
            let key = |origin: &Option<Divergence>| origin.as_ref().map(Divergence::key);
            let mut firsts = IndexMap::new();
            for origin in self.origins.values() {
                firsts.entry(key(origin)).or_insert(origin);
            }
            let alone = |(wanted, divergence): (_, &Option<Divergence>)| {
                let is_taken = |(place, _): &(&Place, _)| {
                    self.origins.get(*place).map(key).as_ref() == Some(&wanted)
                };
                let taken = self.differences.iter().filter(is_taken);
                IsolatedDivergence {
                    divergence: divergence.clone(),
                    state: differences::blend(&self.expected, &self.found, taken),
                }
            };
            firsts.into_iter().map(alone).collect()
        })
    }

    /// The place of a difference whose origin is known, and of which this one is a consequence.
    fn source_of<'d>(
        &'d self,
        new: Located,
        roots: &[Located<'d>],
        known: &IndexMap<Place, Option<Divergence>>,
    ) -> Option<&'d Place> {
        if let Some(root) = roots.iter().find(|root| new.comes_with(**root)) {
            return Some(root.place);
        }
        if !new.is_derived() {
            return None;
        }
        let newest_first = known.keys().rev();
        let mut sources = newest_first.filter_map(|place| self.differences.get_key_value(place));
        let source = sources
            .find(|(place, difference)| new.is_derived_from(Located { place, difference }))?;
        Some(source.0)
    }

    fn divergence(
        &self,
        new: Located,
        event: &Event,
        before: &Self,
        arisen: &[Located],
    ) -> Divergence {
        let divergence = |place: &Place, mistake| Divergence {
            field: place.field(),
            event: event.class().name().into(),
            mistake,
        };
        let (expected, found) = match new.difference {
            Difference::MissingItem => return divergence(new.place, Mistake::LacksItem),
            Difference::ExtraItem if new.place.item().is_some_and(Item::is_repeat) => {
                return divergence(new.place, Mistake::RepeatsItem);
            }
            Difference::ExtraItem => return divergence(new.place, Mistake::AddsItem),
            Difference::Order => return divergence(new.place, Mistake::Reorders),
            Difference::Value { expected, found } => (expected.as_ref(), found.as_ref()),
        };
        if found.is_none() && new.place.is_top_level() {
            return divergence(new.place, Mistake::LeftOut);
        }
        if let Some(item) = new.place.of_item() {
            let is_in_item = |it: &&Located| it.place.of_item().as_ref() == Some(&item);
            let has_several = arisen.iter().filter(is_in_item).nth(1).is_some();
            if has_several && item.value_in(&self.found) == item.value_in(&before.found) {
                return divergence(&item, Mistake::KeepsItem);
            }
        }
        let values = shown(expected, found);
        let has_stayed = found.is_some() && found == new.place.value_in(&before.found).as_ref();
        let mistake = match found.and_then(|found| field_with(found, event)) {
            Some(source) => Mistake::Copies(source, values),
            None if has_stayed => Mistake::Keeps(values),
            None => Mistake::Becomes(values),
        };
        divergence(new.place, mistake)
    }
}

/// The name of the fixture's read model from which a target must take events at this point, and not before.
pub(super) fn read_model_at(point: Point, stream: &Stream) -> Option<&'static str> {
    let Point::Arrival(number) = point else {
        return None;
    };
    let arrival = stream.delivery.arrival(number);
    if matches!(arrival.event.body, Body::Repair) && stream.fixture.last.is_some() {
        return Some("finalReadModel");
    }
    let follows_the_history = number > 0 && stream.delivery.arrival(number - 1).arrived == 0;
    (follows_the_history && arrival.arrived > 0).then_some("initialReadModel")
}

/// Whether a difference is still the earlier one, though both sides may have grown.
fn goes_on(earlier: &Difference, now: &Difference) -> bool {
    let (
        Difference::Value {
            expected: Some(old_expected),
            found: Some(old_found),
        },
        Difference::Value {
            expected: Some(expected),
            found: Some(found),
        },
    ) = (earlier, now)
    else {
        let is_absent = |it: &Difference| matches!(it, Difference::Value { found: None, .. });
        return earlier == now || (is_absent(earlier) && is_absent(now));
    };
    let gap = |expected: &serde_json::Value, found: &serde_json::Value| {
        Some(expected.as_f64()? - found.as_f64()?)
    };
    if let Some(old_gap) = gap(old_expected, old_found) {
        return gap(expected, found) == Some(old_gap);
    }
    has_only_grown(old_expected, expected) && has_only_grown(old_found, found)
}

fn has_only_grown(old: &serde_json::Value, new: &serde_json::Value) -> bool {
    match (old, new) {
        (serde_json::Value::String(old), serde_json::Value::String(new)) => {
            new.starts_with(old.as_str())
        }
        (serde_json::Value::Array(old), serde_json::Value::Array(new)) => new.starts_with(old),
        _ => old == new,
    }
}

/// The name of the event's field that has this value. A mistake that copies one is the same
/// mistake on every kind of event.
fn field_with(value: &serde_json::Value, event: &Event) -> Option<&'static str> {
    let text = value.as_str()?;
    if text == event.status().name() {
        Some("status")
    } else if text == event.title() {
        Some("title")
    } else {
        None
    }
}

fn shown(expected: Option<&serde_json::Value>, found: Option<&serde_json::Value>) -> Values {
    let (expected, found) = (expected.map(Value::from), found.map(Value::from));
    if let (Some(Value::String(expected)), Some(Value::String(found))) = (&expected, &found) {
        let json::Mismatch {
            expected, found, ..
        } = json::Mismatch::of_texts(expected, found);
        return Values { found, expected };
    }
    let show = |value: Option<Value>| value.map_or("absent".into(), |it| it.preview());
    Values {
        found: show(found),
        expected: show(expected),
    }
}
