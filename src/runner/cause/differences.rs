//! Every place at which two states differ. Items are paired by id, so a missing one shifts no other.

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::{
    contract::{Type, state::STATE},
    json::Value,
};

/// The way from the whole state to a value in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Place(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Field(&'static str),
    /// A key of an object that may have any.
    Key(String),
    Item(ItemId),
}

/// Tells an item from the others of its list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ItemId {
    /// The name of its type.
    pub shape: &'static str,
    /// Empty if its type has no id.
    pub id: String,
    /// A message part of another `type` is another item, whatever its id.
    kind: String,
    /// How many items before it have the same id.
    repeats: usize,
}

/// How two states differ at one place.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Difference {
    Value {
        expected: Option<Json>,
        found: Option<Json>,
    },
    MissingItem,
    ExtraItem,
    Order,
}

/// By place, in the order of the state.
pub(super) type Differences = IndexMap<Place, Difference>;

impl ItemId {
    /// Whether an earlier item of its list has the same id.
    pub(super) fn is_repeat(&self) -> bool {
        !self.id.is_empty() && self.repeats > 0
    }
}

impl Place {
    /// The path without its items and keys: `toolCalls.calls.status`.
    pub(super) fn field(&self) -> String {
        let names = self.0.iter().filter_map(|step| match step {
            Step::Field(name) => Some(*name),
            Step::Key(_) | Step::Item(_) => None,
        });
        names.collect::<Vec<_>>().join(".")
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.0.len() == 1
    }

    /// The outermost item that this place is or lies in.
    pub(super) fn item(&self) -> Option<&ItemId> {
        self.0.iter().find_map(|step| match step {
            Step::Item(item) => Some(item),
            _ => None,
        })
    }

    /// The place of [`Self::item`].
    pub(super) fn of_item(&self) -> Option<Self> {
        let depth = self.0.iter().position(|it| matches!(it, Step::Item(_)))?;
        Some(Self(self.0[..=depth].to_vec()))
    }

    /// Whether this place lies in the list of which `item` is an item.
    pub(super) fn shares_list_with(&self, item: &Self) -> bool {
        let list = &item.0[..item.0.len().saturating_sub(1)];
        self.0.starts_with(list)
    }

    pub(super) fn value_in<'j>(&self, state: &'j Json) -> Option<&'j Json> {
        let mut ty = Type::Record(&STATE);
        let mut value = state;
        for step in &self.0 {
            (ty, value) = match step {
                Step::Field(name) => (ty.part(name), value.get(name)?),
                Step::Key(key) => (ty.part(key), value.get(key)?),
                Step::Item(id) => (ty.part("0"), *items(ty, value)?.get(id)?),
            };
        }
        Some(value)
    }

    fn then(&self, step: Step) -> Self {
        let mut steps = self.0.clone();
        steps.push(step);
        Self(steps)
    }
}

/// A state as plain JSON, with every field that a spec can read and no other.
pub(super) fn spell_out(state: &Value) -> Json {
    spell_out_as(Type::Record(&STATE), state)
}

fn spell_out_as(ty: Type, value: &Value) -> Json {
    match (ty, value) {
        (Type::List(item), Value::List(list)) => {
            list.iter().map(|it| spell_out_as(*item, &it)).collect()
        }
        (Type::Record(shape), Value::Object(_)) => {
            let members = shape.fields.iter().filter_map(|field| {
                Some((field.name, spell_out_as(field.ty, &value.at(field.name)?)))
            });
            members.collect()
        }
        _ => value.to_json(),
    }
}

pub(super) fn between(expected: &Json, found: &Json) -> Differences {
    let mut differences = Differences::new();
    let pair = Pair {
        ty: Type::Record(&STATE),
        place: Place::default(),
        expected: Some(expected),
        found: Some(found),
    };
    pair.collect(&mut differences);
    differences
}

/// The expected state, with what was found at the places that are `taken`.
pub(super) fn blend(expected: &Json, found: &Json, taken: &dyn Fn(&Place) -> bool) -> Json {
    let pair = Pair {
        ty: Type::Record(&STATE),
        place: Place::default(),
        expected: Some(expected),
        found: Some(found),
    };
    pair.blend(taken).unwrap_or_default()
}

/// What two states have at one place.
struct Pair<'j> {
    ty: Type,
    place: Place,
    expected: Option<&'j Json>,
    found: Option<&'j Json>,
}

/// What lies one step inside a [`Pair`].
enum Inside<'j> {
    Members(Vec<(String, Pair<'j>)>),
    Items {
        expected: IndexMap<ItemId, &'j Json>,
        found: IndexMap<ItemId, &'j Json>,
    },
    /// The two are compared as wholes.
    Nothing,
}

impl<'j> Pair<'j> {
    fn is_equal(&self) -> bool {
        match (self.expected, self.found) {
            (Some(expected), Some(found)) => {
                expected == found || Value::from(expected).equals(&found.into())
            }
            (expected, found) => expected == found,
        }
    }

    fn collect(&self, differences: &mut Differences) {
        if self.is_equal() {
            return;
        }
        match self.inside() {
            Inside::Members(members) => {
                for (_, member) in members {
                    member.collect(differences);
                }
            }
            Inside::Items { expected, found } => {
                let shared = |of: &IndexMap<ItemId, &Json>, with: &IndexMap<ItemId, &Json>| {
                    let ids = of.keys().filter(|id| with.contains_key(*id));
                    ids.cloned().collect::<Vec<_>>()
                };
                if shared(&expected, &found) != shared(&found, &expected) {
                    differences.insert(self.place.clone(), Difference::Order);
                }
                for (id, item) in &expected {
                    let pair = self.item(id, Some(item), found.get(id).copied());
                    if pair.found.is_some() {
                        pair.collect(differences);
                    } else {
                        differences.insert(pair.place, Difference::MissingItem);
                    }
                }
                for id in found.keys().filter(|id| !expected.contains_key(*id)) {
                    let place = self.place.then(Step::Item(id.clone()));
                    differences.insert(place, Difference::ExtraItem);
                }
            }
            Inside::Nothing => {
                let difference = Difference::Value {
                    expected: self.expected.cloned(),
                    found: self.found.cloned(),
                };
                differences.insert(self.place.clone(), difference);
            }
        }
    }

    fn blend(&self, taken: &dyn Fn(&Place) -> bool) -> Option<Json> {
        if self.is_equal() {
            return self.expected.cloned();
        }
        match self.inside() {
            Inside::Members(members) => {
                let members = members.into_iter();
                let blended = members.filter_map(|(key, it)| Some((key, it.blend(taken)?)));
                Some(blended.collect())
            }
            Inside::Items { expected, found } => {
                let (leading, other) = if taken(&self.place) {
                    (&found, &expected)
                } else {
                    (&expected, &found)
                };
                let mut ids: Vec<_> = leading.keys().collect();
                for (index, id) in other.keys().enumerate() {
                    if !leading.contains_key(id) {
                        ids.insert(index.min(ids.len()), id);
                    }
                }
                let pair = |id| self.item(id, expected.get(id).copied(), found.get(id).copied());
                Some(
                    ids.into_iter()
                        .filter_map(|id| pair(id).blend(taken))
                        .collect(),
                )
            }
            Inside::Nothing if taken(&self.place) => self.found.cloned(),
            Inside::Nothing => self.expected.cloned(),
        }
    }

    fn inside(&self) -> Inside<'j> {
        let (Some(expected), Some(found)) = (self.expected, self.found) else {
            return Inside::Nothing;
        };
        let member = |key: &str, step| {
            let pair = Pair {
                ty: self.ty.part(key),
                place: self.place.then(step),
                expected: expected.get(key),
                found: found.get(key),
            };
            (key.to_owned(), pair)
        };
        match (self.ty, expected, found) {
            (Type::Record(shape), Json::Object(_), Json::Object(_)) => {
                let members = shape.keys().map(|name| member(name, Step::Field(name)));
                Inside::Members(members.collect())
            }
            (Type::Map(_), Json::Object(expected), Json::Object(found)) => {
                let only_found = found.keys().filter(|key| !expected.contains_key(*key));
                let keys = expected.keys().chain(only_found);
                Inside::Members(
                    keys.map(|key| member(key, Step::Key(key.clone())))
                        .collect(),
                )
            }
            _ => match (items(self.ty, expected), items(self.ty, found)) {
                (Some(expected), Some(found)) => Inside::Items { expected, found },
                _ => Inside::Nothing,
            },
        }
    }

    fn item(&self, id: &ItemId, expected: Option<&'j Json>, found: Option<&'j Json>) -> Self {
        Self {
            ty: self.ty.part("0"),
            place: self.place.then(Step::Item(id.clone())),
            expected,
            found,
        }
    }
}

/// The items of a list of records. The first text that a record must have is its id.
fn items(ty: Type, list: &Json) -> Option<IndexMap<ItemId, &Json>> {
    let Type::List(Type::Record(shape)) = ty else {
        return None;
    };
    let mut fields = shape.fields.iter();
    let id_field = fields.find(|field| field.is_required && matches!(field.ty, Type::String));
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    let mut items = IndexMap::new();
    for item in list.as_array()? {
        let id = id_field.and_then(|field| item.get(field.name)?.as_str());
        let count = counts.entry(id.unwrap_or_default()).or_default();
        let id = ItemId {
            shape: shape.name,
            id: id.unwrap_or_default().into(),
            kind: item["type"].as_str().unwrap_or_default().into(),
            repeats: *count,
        };
        *count += 1;
        items.insert(id, item);
    }
    Some(items)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn messages(parts: &[(&str, &str)]) -> Json {
        let parts = parts.iter();
        let parts = parts.map(|(id, text)| json!({"partId": id, "text": text}));
        json!({"messages": parts.collect::<Json>()})
    }

    #[test]
    fn a_missing_item_shifts_no_other() {
        let expected = messages(&[("a", "1"), ("b", "2"), ("c", "3")]);
        let found = messages(&[("b", "2"), ("c", "x"), ("d", "4")]);
        let differences: Vec<_> = between(&expected, &found)
            .into_iter()
            .map(|(place, it)| (place.field(), place.item().unwrap().id.clone(), it))
            .collect();
        let wrong_text = Difference::Value {
            expected: Some("3".into()),
            found: Some("x".into()),
        };
        assert_eq!(
            differences,
            [
                ("messages".into(), "a".into(), Difference::MissingItem),
                ("messages.text".into(), "c".into(), wrong_text),
                ("messages".into(), "d".into(), Difference::ExtraItem),
            ]
        );
    }

    #[test]
    fn a_blend_has_only_the_differences_that_are_taken() {
        let expected = messages(&[("a", "1"), ("b", "2"), ("c", "3")]);
        let found = messages(&[("c", "x"), ("b", "2"), ("d", "4")]);
        let differences = between(&expected, &found);
        assert_eq!(differences.len(), 4);
        for (place, difference) in &differences {
            let blended = blend(&expected, &found, &|it| it == place);
            let left: Vec<_> = between(&expected, &blended).into_iter().collect();
            assert!(left.contains(&(place.clone(), difference.clone())));
            assert_eq!(left.len(), 1, "{place:?}: {left:?}");
        }
        assert_eq!(blend(&expected, &found, &|_| true), found);
        assert_eq!(blend(&expected, &found, &|_| false), expected);
    }
}
