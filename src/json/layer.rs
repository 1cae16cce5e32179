//! Changes to a value, kept apart from it.
//!
//! A patch changes the projected state, which is made on demand and goes on growing. So the patch is
//! applied to a [`Layer`], and a reader sees that layer over the state as it is by then.

use std::{borrow::Cow, collections::BTreeMap};

use indexmap::IndexMap;

use super::{Number, Value};

/// Changes laid over a value that is not ours to change, and may be too large to copy.
#[derive(Default)]
pub(crate) enum Layer {
    /// The value below shows through.
    #[default]
    Clear,
    /// A string, a boolean or `null`.
    Scalar(serde_json::Value),
    Number(Number),
    Object(Box<ObjectLayer>),
    List(Box<ListLayer>),
}

/// Members that are added to an object, changed or hidden.
#[derive(Default)]
pub(crate) struct ObjectLayer {
    /// Whether the keys of the object below show through.
    inherits: bool,
    /// `None` hides a key.
    members: IndexMap<String, Option<Layer>>,
}

/// The list reads: the first `kept` items below, then `tail`, then the items below from `resumes`.
///
/// Inserting `x` at 1 over `[a, b]` keeps `a`, makes the tail `[x, b]` and resumes at 2. When the list
/// below has grown to `[a, b, c]`, one sees `[a, x, b, c]`.
#[derive(Default)]
pub(crate) struct ListLayer {
    kept: usize,
    /// The layers over those of the kept items that were changed, by index.
    kept_changes: BTreeMap<usize, Layer>,
    tail: Vec<ListItem>,
    /// `None` for a list that owes nothing to the one below.
    resumes: Option<usize>,
}

/// An item in the tail of a [`ListLayer`].
pub(super) struct ListItem {
    /// Its index in the list below, unless it was added.
    below: Option<usize>,
    pub(super) layer: Layer,
}

impl Layer {
    /// A layer that hides what is below with a copy of `value`.
    pub(crate) fn copy_of(value: &Value) -> Self {
        match value {
            Value::Object(object) => {
                let members = object
                    .entries()
                    .into_iter()
                    .map(|(key, value)| (key.into(), Some(Self::copy_of(&value))));
                Self::Object(Box::new(ObjectLayer {
                    inherits: false,
                    members: members.collect(),
                }))
            }
            Value::List(list) => {
                let tail = list
                    .iter()
                    .map(|item| ListItem::new(Self::copy_of(&item)))
                    .collect();
                Self::List(Box::new(ListLayer {
                    tail,
                    ..ListLayer::default()
                }))
            }
            Value::Number(number) => Self::Number(number.clone()),
            scalar => Self::Scalar(scalar.to_json()),
        }
    }

    /// What one sees when this layer lies over `below`.
    pub(crate) fn over<'a>(&'a self, below: Option<Value<'a>>) -> Option<Value<'a>> {
        match self {
            Self::Clear => below,
            Self::Scalar(scalar) => Some(scalar.into()),
            Self::Number(number) => Some(number.clone().into()),
            Self::Object(object) => Some(object.over(below)),
            Self::List(list) => Some(list.over(below)),
        }
    }

    /// Whether anything at or under this path of keys has been changed.
    pub(crate) fn changes(&self, path: &[&str]) -> bool {
        match (self, path) {
            (Self::Object(object), [key, rest @ ..]) if object.inherits => object
                .members
                .get(*key)
                .is_some_and(|member| member.as_ref().is_none_or(|layer| layer.changes(rest))),
            _ => !matches!(self, Self::Clear),
        }
    }

    /// Drops the changes at and under this path of keys.
    pub(crate) fn forget(&mut self, path: &[&str]) {
        let Self::Object(object) = self else { return };
        let Some((key, rest)) = path.split_first() else {
            return;
        };
        if rest.is_empty() {
            object.members.swap_remove(*key);
        } else if let Some(Some(layer)) = object.members.get_mut(*key) {
            layer.forget(rest);
        }
    }

    /// Prepares to change the parts of the container below.
    pub(super) fn open(&mut self, below: Option<&Value>) {
        match (&mut *self, below) {
            (Self::Clear, Some(Value::Object(_))) => {
                *self = Self::Object(Box::new(ObjectLayer {
                    inherits: true,
                    ..ObjectLayer::default()
                }));
            }
            (Self::Clear, Some(Value::List(list))) => {
                *self = Self::List(Box::new(ListLayer {
                    kept: list.len(),
                    resumes: Some(list.len()),
                    ..ListLayer::default()
                }));
            }
            (Self::List(layer), Some(Value::List(list))) => layer.take_in_growth(list.len()),
            _ => {}
        }
    }
}

impl ObjectLayer {
    fn over<'a>(&'a self, below: Option<Value<'a>>) -> Value<'a> {
        let below = self.inherited(below);
        let inherited_keys = below.clone().unwrap_or(Value::Null).into_keys();
        let known = below.clone();
        let is_new = move |key: &&String| known.as_ref().and_then(|below| below.get(key)).is_none();
        let keys = inherited_keys.chain(self.members.keys().filter(is_new).map(Cow::from));
        Value::object(keys, move |key| {
            let below = below.as_ref().and_then(|below| below.get(key));
            match self.members.get(key) {
                Some(member) => member.as_ref()?.over(below),
                None => below,
            }
        })
    }

    /// The layer of a member that exists, and what is below it.
    pub(super) fn member<'a>(
        &mut self,
        key: &str,
        below: Option<Value<'a>>,
    ) -> Option<(&mut Layer, Option<Value<'a>>)> {
        let below = self.inherited(below).and_then(|below| below.get(key));
        if below.is_some() && !self.members.contains_key(key) {
            self.members.insert(key.into(), Some(Layer::Clear));
        }
        Some((self.members.get_mut(key)?.as_mut()?, below))
    }

    /// Sets or hides a member, and gives back the member that was there.
    pub(super) fn set(
        &mut self,
        key: &str,
        layer: Option<Layer>,
        below: Option<Value>,
    ) -> Option<Layer> {
        // A member that is only below gets a clear layer, which is then the one given back.
        self.member(key, below);
        self.members.insert(key.into(), layer).flatten()
    }

    /// The object below, if it shows through.
    fn inherited<'a>(&self, below: Option<Value<'a>>) -> Option<Value<'a>> {
        if self.inherits { below } else { None }
    }
}

impl ListLayer {
    fn over<'a>(&'a self, below: Option<Value<'a>>) -> Value<'a> {
        let below = below.and_then(Value::into_list);
        let grown = match (&below, self.resumes) {
            (Some(below), Some(resumes)) => below.len().saturating_sub(resumes),
            _ => 0,
        };
        Value::list(self.len() + grown, move |index| {
            let (layer, index_below) = self.locate(index);
            let item_below = index_below.and_then(|index| below.as_ref()?.get(index));
            layer.over(item_below).unwrap_or(Value::Null)
        })
    }

    /// The layer of the item that one sees at `index`, and its index in the list below.
    fn locate(&self, index: usize) -> (&Layer, Option<usize>) {
        if index < self.kept {
            let layer = self.kept_changes.get(&index).unwrap_or(&Layer::Clear);
            (layer, Some(index))
        } else if let Some(item) = self.tail.get(index - self.kept) {
            (&item.layer, item.below)
        } else {
            let past_tail = index - self.len();
            (
                &Layer::Clear,
                self.resumes.map(|resumes| resumes + past_tail),
            )
        }
    }

    /// The length, less what the list below has grown by since [`Layer::open`].
    pub(super) fn len(&self) -> usize {
        self.kept + self.tail.len()
    }

    /// The layer of an item that exists, and what is below it.
    pub(super) fn item<'a>(
        &mut self,
        index: usize,
        below: Option<Value<'a>>,
    ) -> Option<(&mut Layer, Option<Value<'a>>)> {
        let (layer, index_below) = if index < self.kept {
            (self.kept_changes.entry(index).or_default(), Some(index))
        } else {
            let item = self.tail.get_mut(index - self.kept)?;
            (&mut item.layer, item.below)
        };
        let item_below = index_below.and_then(|index| below?.into_list()?.get(index));
        Some((layer, item_below))
    }

    pub(super) fn insert(&mut self, index: usize, item: ListItem) {
        self.keep_only(index);
        self.tail.insert(index - self.kept, item);
    }

    pub(super) fn remove(&mut self, index: usize) -> ListItem {
        self.keep_only(index);
        self.tail.remove(index - self.kept)
    }

    /// Moves the kept items from index `kept` on into the tail, where items can change places.
    fn keep_only(&mut self, kept: usize) {
        let changes = &mut self.kept_changes;
        let moved = (kept..self.kept).map(|at| ListItem {
            below: Some(at),
            layer: changes.remove(&at).unwrap_or_default(),
        });
        self.tail.splice(0..0, moved);
        self.kept = self.kept.min(kept);
    }

    /// Adds to the tail what the list below has grown by, so that a change can reach those items.
    fn take_in_growth(&mut self, length_below: usize) {
        if let Some(resumes) = &mut self.resumes {
            self.tail
                .extend((*resumes..length_below).map(|at| ListItem {
                    below: Some(at),
                    layer: Layer::Clear,
                }));
            *resumes = length_below.max(*resumes);
        }
    }
}

impl ListItem {
    /// An item that was added, and so has nothing below it.
    pub(super) fn new(layer: Layer) -> Self {
        Self { below: None, layer }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(layer: &Layer, below: &str, expected: &str) {
        let below: serde_json::Value = below.parse().unwrap();
        assert_eq!(
            layer.over(Some((&below).into())).unwrap().to_string(),
            expected
        );
    }

    fn opened_over(below: &serde_json::Value) -> Layer {
        let mut layer = Layer::Clear;
        layer.open(Some(&below.into()));
        layer
    }

    #[test]
    fn a_copy_hides_all_that_is_below() {
        let layer = Layer::copy_of(&(&json!({"a": [1]})).into());
        check(&layer, r#"{"a": [7, 8], "b": 9}"#, r#"{"a":[1]}"#);
    }

    #[test]
    fn a_changed_list_follows_the_list_below() {
        let mut layer = opened_over(&json!([1, 2, 3]));
        let Layer::List(list) = &mut layer else {
            panic!("a list opens as a list")
        };
        list.insert(1, ListItem::new(Layer::Scalar(json!(0))));
        list.remove(3);
        check(&layer, "[1, 2, 3]", "[1,0,2]");
        check(&layer, "[5, 6, 7, 8]", "[5,0,6,8]");
    }

    #[test]
    fn a_member_is_changed_until_it_is_forgotten() {
        let mut layer = opened_over(&json!({}));
        let Layer::Object(object) = &mut layer else {
            panic!("an object opens as an object")
        };
        object.set("new", Some(Layer::Scalar(json!(0))), None);
        object.set("a", None, None);
        check(&layer, r#"{"a": 1, "b": 2}"#, r#"{"b":2,"new":0}"#);
        assert!(layer.changes(&["a", "inner"]));
        assert!(!layer.changes(&["b"]));

        layer.forget(&["a"]);
        check(&layer, r#"{"a": 1, "b": 2}"#, r#"{"a":1,"b":2,"new":0}"#);
    }
}
