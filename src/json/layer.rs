use std::{borrow::Cow, collections::BTreeMap};

use indexmap::IndexMap;

use super::Value;

/// Changes laid over a value that is not ours to change, and may be too large to copy.
#[derive(Default)]
pub(crate) enum Layer {
    /// The value below shows through.
    #[default]
    Clear,
    Scalar(serde_json::Value),
    Object(Box<ObjectLayer>),
    List(Box<ListLayer>),
}

#[derive(Default)]
pub(crate) struct ObjectLayer {
    /// Whether the keys of the object below show through.
    inherits: bool,
    /// `None` hides a key.
    members: IndexMap<String, Option<Layer>>,
}

/// The list reads: the first `kept` items below, then `tail`, then the items below from `resumes`.
#[derive(Default)]
pub(crate) struct ListLayer {
    kept: usize,
    kept_changes: BTreeMap<usize, Layer>,
    tail: Vec<Item>,
    /// `None` for a list that owes nothing to the one below.
    resumes: Option<usize>,
}

pub(super) struct Item {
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
                    .map(|item| Item::new(Self::copy_of(&item)))
                    .collect();
                Self::List(Box::new(ListLayer {
                    tail,
                    ..ListLayer::default()
                }))
            }
            scalar => Self::Scalar(scalar.to_json()),
        }
    }

    /// What one sees when this layer lies over `below`.
    pub(crate) fn over<'a>(&'a self, below: Option<Value<'a>>) -> Option<Value<'a>> {
        match self {
            Self::Clear => below,
            Self::Scalar(scalar) => Some(scalar.into()),
            Self::Object(object) => Some(object.over(below.filter(|_| object.inherits))),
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
        match path {
            [key] => drop(object.members.swap_remove(*key)),
            [key, rest @ ..] => object
                .members
                .get_mut(*key)
                .into_iter()
                .flatten()
                .for_each(|layer| layer.forget(rest)),
            [] => {}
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
                let (kept, resumes) = (list.len(), Some(list.len()));
                *self = Self::List(Box::new(ListLayer {
                    kept,
                    resumes,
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
        let inherited = below.clone();
        let inherited_keys = std::iter::once(()).flat_map(move |()| {
            inherited
                .iter()
                .flat_map(Value::entries)
                .map(|(key, _)| key)
                .collect::<Vec<_>>()
        });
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
        let below = below
            .filter(|_| self.inherits)
            .and_then(|below| below.get(key));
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
        self.member(key, below);
        self.members.insert(key.into(), layer).flatten()
    }
}

impl ListLayer {
    fn over<'a>(&'a self, below: Option<Value<'a>>) -> Value<'a> {
        let below = below.and_then(Value::into_list);
        let resumes = self.resumes.unwrap_or(usize::MAX);
        let grown = below
            .as_ref()
            .map_or(0, |below| below.len().saturating_sub(resumes));
        Value::list(self.len() + grown, move |index| {
            let (under, layer) = match index
                .checked_sub(self.kept)
                .map(|index| self.tail.get(index))
            {
                None => (Some(index), self.kept_changes.get(&index)),
                Some(Some(item)) => (item.below, Some(&item.layer)),
                Some(None) => (Some(resumes + (index - self.len())), None),
            };
            let under = under.and_then(|under| below.as_ref()?.get(under));
            layer
                .unwrap_or(&Layer::Clear)
                .over(under)
                .unwrap_or(Value::Null)
        })
    }

    pub(super) fn len(&self) -> usize {
        self.kept + self.tail.len()
    }

    pub(super) fn item<'a>(
        &mut self,
        index: usize,
        below: Option<Value<'a>>,
    ) -> Option<(&mut Layer, Option<Value<'a>>)> {
        let (under, layer) = match index.checked_sub(self.kept) {
            None => (Some(index), self.kept_changes.entry(index).or_default()),
            Some(index) => self
                .tail
                .get_mut(index)
                .map(|item| (item.below, &mut item.layer))?,
        };
        Some((
            layer,
            under.and_then(|under| below?.into_list()?.get(under)),
        ))
    }

    pub(super) fn insert(&mut self, index: usize, item: Item) {
        self.keep_only(index);
        self.tail.insert(index - self.kept, item);
    }

    pub(super) fn remove(&mut self, index: usize) -> Item {
        self.keep_only(index);
        self.tail.remove(index - self.kept)
    }

    fn keep_only(&mut self, kept: usize) {
        let changes = &mut self.kept_changes;
        let moved = (kept..self.kept).map(|at| Item {
            below: Some(at),
            layer: changes.remove(&at).unwrap_or_default(),
        });
        self.tail.splice(0..0, moved);
        self.kept = self.kept.min(kept);
    }

    fn take_in_growth(&mut self, length_below: usize) {
        if let Some(resumes) = &mut self.resumes {
            self.tail.extend((*resumes..length_below).map(|at| Item {
                below: Some(at),
                layer: Layer::Clear,
            }));
            *resumes = length_below.max(*resumes);
        }
    }
}

impl Item {
    pub(super) fn new(layer: Layer) -> Self {
        Self { below: None, layer }
    }
}
