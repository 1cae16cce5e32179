//! RFC 6902 on a [`Layer`]. The `json-patch` crate needs the whole document as a tree and cannot
//! be given a size limit; the tests hold this module against it.

use std::borrow::Cow;

use super::{Json, Layer, MAX_DEPTH, Value, layer::Item};
use crate::text::quote;

/// What patches may add to a value.
pub(crate) const PATCH_ROOM: usize = 64 << 20;

#[derive(Clone)]
pub(crate) struct Operation<'a> {
    pub json: Json<'a>,
    pub path: Pointer<'a>,
    pub action: Action<'a>,
}

pub(super) type Pointer<'a> = Vec<Cow<'a, str>>;

#[derive(Clone)]
pub(crate) enum Action<'a> {
    Add(Json<'a>),
    Replace(Json<'a>),
    Test(Json<'a>),
    Remove,
    Move(Pointer<'a>),
    Copy(Pointer<'a>),
}

pub(crate) enum PatchError {
    DoesNotApply(String),
    TooLarge,
    TooDeep,
}

impl std::fmt::Display for PatchError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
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
pub(crate) struct Undo<'a> {
    path: Pointer<'a>,
    change: Reversal,
}

enum Reversal {
    Whole(Layer),
    Member(Option<Layer>),
    Inserted(usize),
    Removed(usize, Item),
}

impl Undo<'_> {
    /// The size of the value that the change put aside.
    pub(crate) fn size(&self) -> usize {
        let old = match &self.change {
            Reversal::Whole(old) | Reversal::Member(Some(old)) => old,
            Reversal::Removed(_, item) => &item.layer,
            _ => return 0,
        };
        let mut room = usize::MAX;
        old.over(None).map_or(0, |value| {
            measure(&value, &mut room, 0).map_or(0, |()| usize::MAX - room)
        })
    }
}

impl<'a> Operation<'a> {
    pub(crate) const NAMES: [&'static str; 6] =
        ["add", "remove", "replace", "move", "copy", "test"];

    /// The error says what is wrong with the operation's form.
    pub(crate) fn read(json: Json<'a>) -> Result<Self, String> {
        let value = || json.member("value").ok_or("has no `value`");
        let action = match json.string("op").as_deref() {
            _ if !json.is_object() => return Err(format!("is {}, not an object", json.kind())),
            Some("add") => Action::Add(value()?),
            Some("replace") => Action::Replace(value()?),
            Some("test") => Action::Test(value()?),
            Some("remove") => Action::Remove,
            Some("move") => Action::Move(pointer(json, "from")?),
            Some("copy") => Action::Copy(pointer(json, "from")?),
            Some(other) => return Err(format!("has the unknown `op` {}", quote(other))),
            None => return Err("has no `op`".into()),
        };
        Ok(Self {
            json,
            path: pointer(json, "path")?,
            action,
        })
    }

    pub(crate) fn pointers_mut(&mut self) -> impl Iterator<Item = &mut Pointer<'a>> {
        let from = match &mut self.action {
            Action::Move(from) | Action::Copy(from) => Some(from),
            _ => None,
        };
        std::iter::once(&mut self.path).chain(from)
    }

    pub(crate) fn copies(&self) -> bool {
        matches!(self.action, Action::Copy(_) | Action::Move(_))
    }

    /// How many items it may add to lists, or take out of them.
    pub(crate) fn shifts(&self) -> usize {
        let names_an_item = |path: &&Pointer| {
            path.last()
                .is_some_and(|step| step == "-" || index(step).is_some())
        };
        if matches!(self.action, Action::Replace(_)) {
            0
        } else {
            self.written().filter(names_an_item).count()
        }
    }

    /// The places that the operation changes.
    pub(crate) fn written(&self) -> impl Iterator<Item = &Pointer<'a>> {
        let (path, from) = match &self.action {
            Action::Test(_) => (None, None),
            Action::Move(from) => (Some(&self.path), Some(from)),
            _ => (Some(&self.path), None),
        };
        path.into_iter().chain(from)
    }
}

fn pointer<'a>(operation: Json<'a>, key: &str) -> Result<Pointer<'a>, String> {
    let text = operation
        .string(key)
        .ok_or_else(|| format!("has no `{key}`"))?;
    let has_bad_escape = text
        .split('~')
        .skip(1)
        .any(|rest| !rest.starts_with(['0', '1']));
    if has_bad_escape || !(text.is_empty() || text.starts_with('/')) {
        return Err(format!(
            "has the `{key}` {}, which is not a JSON Pointer such as \"/a/0\"",
            quote(&text)
        ));
    }
    Ok(text
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~").into())
        .collect())
}

pub(crate) fn pointer_text(path: &[Cow<str>]) -> String {
    path.iter()
        .map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1")))
        .collect()
}

impl Layer {
    /// Applies one operation, noting in `undo` how to take it back. What it adds is taken off `room`.
    pub(crate) fn apply<'a>(
        &mut self,
        below: &Value,
        operation: &Operation<'a>,
        room: &mut usize,
        undo: &mut Vec<Undo<'a>>,
    ) -> Result<(), PatchError> {
        let path = &operation.path;
        let mut copy =
            |value: &Value| measure(value, room, path.len()).map(|()| Self::copy_of(value));
        match &operation.action {
            Action::Add(value) => self.change(below, path, Some(copy(&(*value).into())?), undo),
            Action::Remove => self.change(below, path, None, undo),
            Action::Replace(value) => {
                let layer = copy(&(*value).into())?;
                let (slot, _) = self.descend(below, path).ok_or_else(|| missing(path))?;
                undo.push(Undo {
                    path: path.clone(),
                    change: Reversal::Whole(std::mem::replace(slot, layer)),
                });
                Ok(())
            }
            Action::Test(value) => self.inspect(below, path, |found| {
                let problem = || {
                    format!(
                        "{} is {}, so the test fails",
                        quote(&pointer_text(path)),
                        found.preview()
                    )
                };
                if found.equals(&(*value).into()) {
                    Ok(())
                } else {
                    Err(PatchError::DoesNotApply(problem()))
                }
            }),
            Action::Copy(from) => {
                let layer = self.inspect(below, from, copy)?;
                self.change(below, path, Some(layer), undo)
            }
            Action::Move(from) if path.len() > from.len() && path.starts_with(from) => Err(
                PatchError::DoesNotApply("a value cannot move into itself".into()),
            ),
            Action::Move(from) => {
                let layer = self.inspect(below, from, copy)?;
                if from != path {
                    self.change(below, from, None, undo)?;
                    self.change(below, path, Some(layer), undo)?;
                }
                Ok(())
            }
        }
    }

    pub(crate) fn take_back(&mut self, below: &Value, undo: Vec<Undo>) {
        for Undo { path, change } in undo.into_iter().rev() {
            let container = if matches!(change, Reversal::Whole(_)) {
                &path[..]
            } else {
                &path[..path.len() - 1]
            };
            match (self.descend(below, container), change) {
                (Some((slot, _)), Reversal::Whole(old)) => *slot = old,
                (Some((Self::Object(object), below)), Reversal::Member(old)) => {
                    object.set(&path[container.len()], old, below);
                }
                (Some((Self::List(list), _)), Reversal::Inserted(index)) => {
                    drop(list.remove(index))
                }
                (Some((Self::List(list), _)), Reversal::Removed(index, item)) => {
                    list.insert(index, item)
                }
                _ => {}
            }
        }
    }

    /// Shows `look` the value at a path.
    pub(crate) fn inspect<T>(
        &mut self,
        below: &Value,
        path: &[Cow<str>],
        look: impl FnOnce(&Value) -> Result<T, PatchError>,
    ) -> Result<T, PatchError> {
        let (layer, below) = self.descend(below, path).ok_or_else(|| missing(path))?;
        look(
            &layer
                .over(below.map(Value::reborrow))
                .ok_or_else(|| missing(path))?,
        )
    }

    /// Adds `layer` at the path, or removes what is there.
    fn change<'a>(
        &mut self,
        below: &Value,
        path: &Pointer<'a>,
        layer: Option<Self>,
        undo: &mut Vec<Undo<'a>>,
    ) -> Result<(), PatchError> {
        let Some((step, parent)) = path.split_last() else {
            let whole = layer.ok_or_else(|| {
                PatchError::DoesNotApply("the whole value cannot be removed".into())
            })?;
            undo.push(Undo {
                path: Vec::new(),
                change: Reversal::Whole(std::mem::replace(self, whole)),
            });
            return Ok(());
        };
        let (container, below) = self.descend(below, parent).ok_or_else(|| missing(parent))?;
        container.open(below.as_ref());
        let change = match (container, layer) {
            (Self::Object(object), None) => Reversal::Member(Some(
                object.set(step, None, below).ok_or_else(|| missing(path))?,
            )),
            (Self::Object(object), layer) => Reversal::Member(object.set(step, layer, below)),
            (Self::List(list), Some(layer)) => {
                let index = if step == "-" {
                    Some(list.len())
                } else {
                    index(step)
                };
                let index = index
                    .filter(|index| *index <= list.len())
                    .ok_or_else(|| missing(path))?;
                list.insert(index, Item::new(layer));
                Reversal::Inserted(index)
            }
            (Self::List(list), None) => {
                let index = index(step)
                    .filter(|index| *index < list.len())
                    .ok_or_else(|| missing(path))?;
                Reversal::Removed(index, list.remove(index))
            }
            _ => return Err(missing(path)),
        };
        undo.push(Undo {
            path: path.clone(),
            change,
        });
        Ok(())
    }

    fn descend<'v>(
        &mut self,
        below: &Value<'v>,
        path: &[Cow<str>],
    ) -> Option<(&mut Self, Option<Value<'v>>)> {
        path.iter()
            .try_fold((self, Some(below.clone())), |(layer, below), step| {
                layer.open(below.as_ref());
                match layer {
                    Self::Object(object) => object.member(step, below),
                    Self::List(list) => list.item(index(step)?, below),
                    _ => None,
                }
            })
    }
}

fn index(step: &str) -> Option<usize> {
    step.parse()
        .ok()
        .filter(|index: &usize| index.to_string() == step)
}

fn missing(path: &[Cow<str>]) -> PatchError {
    PatchError::DoesNotApply(format!(
        "there is nothing at {}",
        quote(&pointer_text(path))
    ))
}

/// Takes about the memory that a copy of `value` needs off `room`.
fn measure(value: &Value, room: &mut usize, depth: usize) -> Result<(), PatchError> {
    const PER_VALUE: usize = 32;
    let mut take = |bytes: usize| {
        room.checked_sub(bytes)
            .map(|left| *room = left)
            .ok_or(PatchError::TooLarge)
    };
    take(PER_VALUE)?;
    match value {
        _ if depth > MAX_DEPTH => Err(PatchError::TooDeep),
        Value::String(text) => take(text.len()),
        Value::List(list) => list
            .iter()
            .try_for_each(|item| measure(&item, room, depth + 1)),
        Value::Object(object) => {
            let entries = object.entries();
            take(entries.iter().map(|(key, _)| key.len()).sum())?;
            entries
                .iter()
                .try_for_each(|(_, value)| measure(value, room, depth + 1))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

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
            let (mut expected, mut layer, below) = (start.clone(), Layer::Clear, Value::from(&start));
            for patch in patches {
                let text = json!(patch).to_string();
                let theirs = json_patch::patch(&mut expected, &serde_json::from_str::<json_patch::Patch>(&text).unwrap());
                let (mut undo, mut room) = (Vec::new(), usize::MAX);
                let mut operations = Json::parse(&text).unwrap().items().map(|json| Operation::read(json).unwrap());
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
