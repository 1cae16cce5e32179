//! The differences of two states, at the depth to which the contract knows their fields.

use indexmap::{IndexMap, IndexSet};

use crate::{
    contract::{Type, state::STATE},
    json::{self, Diff, Pairing, Path, Step, Value},
};

/// The path from the whole state to a value in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Place(Path);

/// An item of one of the state's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Item<'p> {
    /// The name of its type.
    pub shape: &'static str,
    pub step: &'p Step,
}

/// How two states differ at one place.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Difference {
    Value {
        expected: Option<serde_json::Value>,
        found: Option<serde_json::Value>,
    },
    MissingItem,
    ExtraItem,
    Order,
}

/// By place, in the order of the state.
pub(super) type Differences = IndexMap<Place, Difference>;

impl Item<'_> {
    /// Whether an earlier item of its list has the same id.
    pub(super) fn is_repeat(self) -> bool {
        matches!(self.step, Step::Item { repeats: 1.., .. })
    }
}

impl Place {
    /// The path without its items and keys: `toolCalls.calls.status`.
    pub(super) fn field(&self) -> String {
        let names = typed_steps(&self.0).filter_map(|step| match step {
            (Type::Record(_), Step::Key(name)) => Some(name.as_str()),
            _ => None,
        });
        names.collect::<Vec<_>>().join(".")
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.0.0.len() == 1
    }

    /// The outermost item that this place is or lies in.
    pub(super) fn item(&self) -> Option<Item<'_>> {
        typed_steps(&self.0).find_map(|(owner, step)| match owner {
            Type::List(Type::Record(shape)) => Some(Item {
                shape: shape.name,
                step,
            }),
            _ => None,
        })
    }

    /// The place of [`Self::item`].
    pub(super) fn of_item(&self) -> Option<Self> {
        let depth = self.0.0.iter().position(|it| !matches!(it, Step::Key(_)))?;
        Some(Self(Path(self.0.0[..=depth].to_vec())))
    }

    /// Whether this place lies in the list of which `item` is an item.
    pub(super) fn shares_list_with(&self, item: &Self) -> bool {
        let list = item.0.0.split_last().map_or(&[][..], |(_, list)| list);
        self.0.0.starts_with(list)
    }

    pub(super) fn value_in(&self, state: &serde_json::Value) -> Option<serde_json::Value> {
        Some(self.0.get(state.into())?.to_json())
    }
}

/// Each step of a path into the state, after the type of the value that it starts from.
fn typed_steps(path: &Path) -> impl Iterator<Item = (Type, &Step)> {
    path.0.iter().scan(Type::Record(&STATE), |ty, step| {
        Some((std::mem::replace(ty, type_after(*ty, step)), step))
    })
}

fn type_after(ty: Type, step: &Step) -> Type {
    match step {
        Step::Key(key) => ty.part(key),
        Step::Index(_) | Step::Item { .. } => ty.part("0"),
    }
}

/// A state as plain JSON, with every field that a spec can read and no other.
pub(super) fn spell_out(state: &Value) -> serde_json::Value {
    spell_out_as(Type::Record(&STATE), state)
}

fn spell_out_as(ty: Type, value: &Value) -> serde_json::Value {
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

pub(super) fn between(expected: &serde_json::Value, found: &serde_json::Value) -> Differences {
    let diff = Diff {
        pairing: Pairing::ById,
        is_whole: &is_whole,
    };
    let mut differences = Differences::new();
    for (mut path, difference) in diff.all(Some(&expected.into()), Some(&found.into())) {
        let is_item = !matches!(path.0.last(), None | Some(Step::Key(_)));
        let difference = match difference {
            json::Difference::After(_) => {
                path.0.pop();
                Difference::Order
            }
            json::Difference::Values { expected: None, .. } if is_item => Difference::ExtraItem,
            json::Difference::Values { .. } if is_item => Difference::MissingItem,
            json::Difference::Values { expected, found } => Difference::Value {
                expected: expected.as_ref().map(Value::to_json),
                found: found.as_ref().map(Value::to_json),
            },
        };
        differences.insert(Place(path), difference);
    }
    differences
}

/// A user's data is one value. A message part of another `type` is another item, whatever its id.
fn is_whole(path: &Path, expected: &Value, found: &Value) -> bool {
    match path.0.iter().fold(Type::Record(&STATE), type_after) {
        Type::Record(_) if !matches!(path.0.last(), None | Some(Step::Key(_))) => {
            expected.string("type") != found.string("type")
        }
        Type::Record(_) | Type::Map(_) | Type::List(Type::Record(_)) => false,
        _ => true,
    }
}

/// The expected state, with what was found at the places of these differences.
pub(super) fn blend<'d>(
    expected: &serde_json::Value,
    found: &serde_json::Value,
    taken: impl Iterator<Item = (&'d Place, &'d Difference)>,
) -> serde_json::Value {
    let mut state = expected.clone();
    // Items that have no id, or a repeated one, are found by counting, so the last is removed first.
    let (missing, others): (Vec<_>, Vec<_>) =
        taken.partition(|it| *it.1 == Difference::MissingItem);
    for (place, difference) in missing.into_iter().rev().chain(others) {
        take(&mut state, found, &place.0.0, difference);
    }
    state
}

/// Copies one difference from `found` to `value`. `steps` lead to it from both.
fn take(
    value: &mut serde_json::Value,
    found: &serde_json::Value,
    steps: &[Step],
    difference: &Difference,
) -> Option<()> {
    let positions = |list: &serde_json::Value| match Value::from(list) {
        Value::List(list) => list.by_step().into_keys().collect(),
        _ => IndexSet::new(),
    };
    match (steps, difference) {
        ([], Difference::Order) => {
            let (own, order) = (positions(value), positions(found));
            let mut items: Vec<_> = own
                .iter()
                .zip(std::mem::take(value.as_array_mut()?))
                .collect();
            items.sort_by_key(|(step, _)| order.get_index_of(*step).or(own.get_index_of(*step)));
            *value = items.into_iter().map(|(_, item)| item).collect();
        }
        ([], _) => value.clone_from(found),
        ([Step::Key(key), rest @ ..], _) => match found.get(key) {
            Some(found) => {
                let member = value
                    .as_object_mut()?
                    .entry(key)
                    .or_insert(serde_json::Value::Null);
                take(member, found, rest, difference)?;
            }
            None => drop(value.as_object_mut()?.shift_remove(key)),
        },
        ([step, rest @ ..], _) => {
            let own = positions(value).get_index_of(step);
            let items = value.as_array_mut()?;
            match (own, positions(found).get_index_of(step)) {
                (Some(own), Some(index)) => take(&mut items[own], &found[index], rest, difference)?,
                (Some(own), None) => drop(items.remove(own)),
                (None, index) => items.insert(index?.min(items.len()), found[index?].clone()),
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn messages(parts: &[(&str, &str)]) -> serde_json::Value {
        let parts = parts.iter();
        let parts = parts.map(|(id, text)| json!({"partId": id, "text": text}));
        json!({"messages": parts.collect::<serde_json::Value>()})
    }

    #[test]
    fn a_missing_item_shifts_no_other() {
        let expected = messages(&[("a", "1"), ("b", "2"), ("c", "3")]);
        let found = messages(&[("b", "2"), ("c", "x"), ("d", "4")]);
        let differences: Vec<_> = between(&expected, &found)
            .into_iter()
            .map(|(place, it)| {
                (
                    place.field(),
                    place.item().unwrap().step.id().unwrap().to_owned(),
                    it,
                )
            })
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
            let blended = blend(&expected, &found, [(place, difference)].into_iter());
            let left: Vec<_> = between(&expected, &blended).into_iter().collect();
            assert!(left.contains(&(place.clone(), difference.clone())));
            assert_eq!(left.len(), 1, "{place:?}: {left:?}");
        }
        assert_eq!(blend(&expected, &found, differences.iter()), found);
    }
}
