//! RFC 6902 on a [`Layer`]. The `json-patch` crate needs the whole document as a tree and cannot
//! be given a size limit; the tests hold this module against it.

use std::fmt;

use super::{
    Action, Layer, MAX_DEPTH, Operation, Pointer, Value, layer::ListItem, operation::list_index,
    pointer_text,
};
use crate::text::quote;

/// How many bytes patches may add to a value.
pub(crate) const PATCH_ROOM: usize = 64 << 20;
/// What a value is taken to cost, beside its text.
const BYTES_PER_VALUE: usize = 32;

/// Why an operation was not applied.
pub(crate) enum PatchError {
    DoesNotApply(String),
    TooLarge,
    TooDeep,
}

impl fmt::Display for PatchError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DoesNotApply(why) => formatter.write_str(why),
            Self::TooLarge => {
                formatter.write_str("patches would add more than the limit of 64 MiB")
            }
            Self::TooDeep => write!(
                formatter,
                "the result would be nested deeper than the limit of {MAX_DEPTH}"
            ),
        }
    }
}

/// How to take back one change.
pub(crate) struct Undo {
    /// The value that was replaced, or the container whose part was changed.
    path: Pointer,
    change: UndoStep,
}

enum UndoStep {
    Whole(Layer),
    Member { key: String, old: Option<Layer> },
    Inserted { index: usize },
    Removed { index: usize, old: ListItem },
}

impl Undo {
    /// The size of the value that the change put aside.
    pub(crate) fn size(&self) -> usize {
        let old = match &self.change {
            UndoStep::Whole(old) | UndoStep::Member { old: Some(old), .. } => old,
            UndoStep::Removed { old, .. } => &old.layer,
            _ => return 0,
        };
        let mut room = usize::MAX;
        match old.over(None) {
            Some(value) if measure(&value, &mut room, 0).is_ok() => usize::MAX - room,
            _ => 0,
        }
    }
}

impl Layer {
    /// Applies one operation, noting in `undo` how to take it back. What it adds is taken off `room`.
    pub(crate) fn apply(
        &mut self,
        below: &Value,
        operation: &Operation,
        room: &mut usize,
        undo: &mut Vec<Undo>,
    ) -> Result<(), PatchError> {
        let path = &operation.path;
        let mut copy = |value: &Value| {
            measure(value, room, path.len())?;
            Ok(Self::copy_of(value))
        };
        match &operation.action {
            Action::Add(value) => undo.push(self.add(below, path, copy(&value.value())?)?),
            Action::Remove => undo.push(self.remove(below, path)?),
            Action::Replace(value) => {
                undo.push(self.replace(below, path, copy(&value.value())?)?);
            }
            Action::Test(value) => {
                self.inspect(below, path, |found| test(path, found, &value.value()))?;
            }
            Action::Copy { from } => {
                let layer = self.inspect(below, from, copy)?;
                undo.push(self.add(below, path, layer)?);
            }
            Action::Move { from } => {
                if path.len() > from.len() && path.starts_with(from) {
                    let why = "a value cannot move into itself";
                    return Err(PatchError::DoesNotApply(why.into()));
                }
                let layer = self.inspect(below, from, copy)?;
                if from != path {
                    undo.push(self.remove(below, from)?);
                    undo.push(self.add(below, path, layer)?);
                }
            }
        }
        Ok(())
    }

    /// Takes back the changes, the newest first.
    pub(crate) fn take_back(&mut self, below: &Value, undo: Vec<Undo>) {
        for Undo { path, change } in undo.into_iter().rev() {
            let Some((layer, below)) = self.descend(below, &path) else {
                continue;
            };
            match (layer, change) {
                (layer, UndoStep::Whole(old)) => *layer = old,
                (Self::Object(object), UndoStep::Member { key, old }) => {
                    object.set(&key, old, below);
                }
                (Self::List(list), UndoStep::Inserted { index }) => {
                    list.remove(index);
                }
                (Self::List(list), UndoStep::Removed { index, old }) => list.insert(index, old),
                _ => {}
            }
        }
    }

    /// Shows `look` the value at a path.
    pub(crate) fn inspect<T>(
        &mut self,
        below: &Value,
        path: &[String],
        look: impl FnOnce(&Value) -> Result<T, PatchError>,
    ) -> Result<T, PatchError> {
        let (layer, below) = self.descend(below, path).ok_or_else(|| missing(path))?;
        let value = layer.over(below.map(Value::reborrow));
        look(&value.ok_or_else(|| missing(path))?)
    }

    fn replace(&mut self, below: &Value, path: &[String], new: Self) -> Result<Undo, PatchError> {
        let (layer, _) = self.descend(below, path).ok_or_else(|| missing(path))?;
        Ok(Undo {
            path: path.to_vec(),
            change: UndoStep::Whole(std::mem::replace(layer, new)),
        })
    }

    fn add(&mut self, below: &Value, path: &[String], new: Self) -> Result<Undo, PatchError> {
        let Some((step, parent)) = path.split_last() else {
            return self.replace(below, path, new);
        };
        let change = match self.open_container(below, parent)? {
            (Self::Object(object), below) => UndoStep::Member {
                key: step.clone(),
                old: object.set(step, Some(new), below),
            },
            (Self::List(list), _) => {
                let index = match list_index(step) {
                    Some(index) if index <= list.len() => index,
                    None if step == "-" => list.len(),
                    _ => return Err(missing(path)),
                };
                list.insert(index, ListItem::new(new));
                UndoStep::Inserted { index }
            }
            _ => return Err(missing(path)),
        };
        Ok(Undo {
            path: parent.to_vec(),
            change,
        })
    }

    fn remove(&mut self, below: &Value, path: &[String]) -> Result<Undo, PatchError> {
        let Some((step, parent)) = path.split_last() else {
            let why = "the whole value cannot be removed";
            return Err(PatchError::DoesNotApply(why.into()));
        };
        let change = match self.open_container(below, parent)? {
            (Self::Object(object), below) => {
                let old = object.set(step, None, below).ok_or_else(|| missing(path))?;
                UndoStep::Member {
                    key: step.clone(),
                    old: Some(old),
                }
            }
            (Self::List(list), _) => match list_index(step) {
                Some(index) if index < list.len() => UndoStep::Removed {
                    index,
                    old: list.remove(index),
                },
                _ => return Err(missing(path)),
            },
            _ => return Err(missing(path)),
        };
        Ok(Undo {
            path: parent.to_vec(),
            change,
        })
    }

    /// The layer at a path, ready for changes to its parts, and what is below it.
    fn open_container<'v>(
        &mut self,
        below: &Value<'v>,
        path: &[String],
    ) -> Result<(&mut Self, Option<Value<'v>>), PatchError> {
        let (container, below) = self.descend(below, path).ok_or_else(|| missing(path))?;
        container.open(below.as_ref());
        Ok((container, below))
    }

    /// The layer at a path, and what is below it.
    fn descend<'v>(
        &mut self,
        below: &Value<'v>,
        path: &[String],
    ) -> Option<(&mut Self, Option<Value<'v>>)> {
        let mut layer = self;
        let mut below = Some(below.clone());
        for step in path {
            layer.open(below.as_ref());
            (layer, below) = match layer {
                Self::Object(object) => object.member(step, below)?,
                Self::List(list) => list.item(list_index(step)?, below)?,
                _ => return None,
            };
        }
        Some((layer, below))
    }
}

fn test(path: &[String], found: &Value, expected: &Value) -> Result<(), PatchError> {
    if found.equals(expected) {
        return Ok(());
    }
    Err(PatchError::DoesNotApply(format!(
        "{} is {}, so the test fails",
        quote(&pointer_text(path)),
        found.preview()
    )))
}

fn missing(path: &[String]) -> PatchError {
    PatchError::DoesNotApply(format!(
        "there is nothing at {}",
        quote(&pointer_text(path))
    ))
}

/// Takes about the memory that a copy of `value` needs off `room`.
fn measure(value: &Value, room: &mut usize, depth: usize) -> Result<(), PatchError> {
    take(room, BYTES_PER_VALUE)?;
    if depth > MAX_DEPTH {
        return Err(PatchError::TooDeep);
    }
    match value {
        Value::String(text) => take(room, text.len())?,
        Value::List(list) => {
            for item in list.iter() {
                measure(&item, room, depth + 1)?;
            }
        }
        Value::Object(object) => {
            for (key, member) in object.entries() {
                take(room, key.len())?;
                measure(&member, room, depth + 1)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn take(room: &mut usize, bytes: usize) -> Result<(), PatchError> {
    *room = room.checked_sub(bytes).ok_or(PatchError::TooLarge)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::json::SharedJson;

    fn operation() -> impl Strategy<Value = serde_json::Value> {
        let step = prop::sample::select(vec!["/a", "/b", "/0", "/1", "/-"]);
        let path = prop::collection::vec(step, 1..4).prop_map(|steps| steps.concat());
        let value = prop::sample::select(vec![json!(1), json!([1, [2]]), json!({"a": {"b": 1}})]);
        (prop::sample::select(&Operation::NAMES[..]), path.clone(), path, value)
            .prop_map(|(op, path, from, value)| json!({"op": op, "path": path, "from": from, "value": value}))
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(1500))]

        #[test]
        fn agrees_with_the_json_patch_crate(patches in prop::collection::vec(prop::collection::vec(operation(), 1..3), 1..12)) {
            let start = json!({"a": [1, {"a": 1}, [1, 2]], "b": {"a": [], "b": 1}});
            let below = Value::from(&start);
            let mut expected = start.clone();
            let mut layer = Layer::Clear;
            for patch in patches {
                let text = json!(patch).to_string();
                let theirs = json_patch::patch(&mut expected, &serde_json::from_str::<json_patch::Patch>(&text).unwrap());
                let mut undo = Vec::new();
                let mut room = usize::MAX;
                let mut operations = patch.iter().map(|it| Operation::read(&SharedJson::of(&it.to_string())).unwrap());
                let ours = operations.try_for_each(|operation| layer.apply(&below, &operation, &mut room, &mut undo));
                if ours.is_err() {
                    layer.take_back(&below, undo);
                }
                prop_assert_eq!(ours.is_ok(), theirs.is_ok(), "{}", text);
                prop_assert_eq!(&layer.over(Some((&start).into())).unwrap().to_json(), &expected, "{}", text);
            }
        }
    }
}
