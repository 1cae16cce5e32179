//! The path from a value to a value inside it. Baselines store a path as it is displayed.

use std::fmt;

use indexmap::IndexMap;

use super::{List, Value};
use crate::text::quote;

/// The members that can be the id of a list's item. The first that the item has counts.
const ID_KEYS: [&str; 13] = [
    "partId",
    "entryId",
    "nodeId",
    "activityId",
    "callId",
    "id",
    "patchId",
    "commandId",
    "testRunId",
    "threadId",
    "decision",
    "sourceEventId",
    "path",
];

/// Displayed as `.calls[#c1].status`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Path(pub Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
    /// An item that is found by what it is, so no other item can shift it.
    /// `repeats` counts the earlier items of its list that have the same name.
    Item {
        name: ItemName,
        repeats: usize,
    },
}

/// What an item of a list is found by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ItemName {
    /// The id of an object.
    Id(String),
    /// The item itself, which is a string.
    Text(String),
    /// The JSON of a number, a boolean or `null`.
    Scalar(String),
}

impl Step {
    /// The step to an item of a list: its id, or its own value, or else its index.
    pub(crate) fn to_item(item: &Value, index: usize) -> Self {
        let name = match item {
            Value::Object(_) | Value::List(_) => {
                match ID_KEYS.iter().find_map(|key| item.string(key)) {
                    Some(id) => ItemName::Id(id.into()),
                    None => return Self::Index(index),
                }
            }
            Value::String(text) => ItemName::Text(text.to_string()),
            scalar => ItemName::Scalar(scalar.to_string()),
        };
        Self::Item { name, repeats: 0 }
    }

    /// The id of the item that this step leads to.
    pub(crate) fn id(&self) -> Option<&str> {
        match self {
            Self::Item {
                name: ItemName::Id(id),
                ..
            } => Some(id),
            _ => None,
        }
    }

    /// The value that this step leads to from `value`.
    pub(crate) fn get<'v>(&self, value: &Value<'v>) -> Option<Value<'v>> {
        match (self, value) {
            (Self::Key(key), _) => value.get(key),
            (Self::Index(index), Value::List(list)) => list.get(*index),
            (Self::Item { .. }, Value::List(list)) => list.by_step().swap_remove(self),
            _ => None,
        }
    }
}

impl<'v> List<'v> {
    /// The items in order, each under a step that no other item has.
    pub(crate) fn by_step(&self) -> IndexMap<Step, Value<'v>> {
        let mut counts = foldhash::HashMap::<ItemName, usize>::default();
        let mut items = IndexMap::new();
        for (index, item) in self.iter().enumerate() {
            let mut step = Step::to_item(&item, index);
            if let Step::Item { name, repeats } = &mut step {
                let count = counts.entry(name.clone()).or_default();
                *repeats = *count;
                *count += 1;
            }
            items.insert(step, item);
        }
        items
    }
}

impl Path {
    /// The value at this path in `root`.
    pub(crate) fn get<'v>(&self, root: Value<'v>) -> Option<Value<'v>> {
        self.0.iter().try_fold(root, |value, step| step.get(&value))
    }
}

/// Takes the steps of a path or of a JSON pointer. Gives the path as a spec would write it, and the value there.
pub(crate) fn follow<'v, 's>(
    state: &Value<'v>,
    steps: impl Iterator<Item = &'s str>,
) -> (String, Option<Value<'v>>) {
    let mut path = String::new();
    let mut value = Some(state.clone());
    for step in steps {
        let index = if step == "-" {
            Ok(-1)
        } else {
            step.parse::<isize>()
        };
        value = match (value, index) {
            (Some(Value::List(list)), Ok(index)) => {
                let from = if index < 0 { list.len() } else { 0 };
                let index = from.checked_add_signed(index).unwrap_or(list.len());
                path += &format!("[{index}]");
                list.get(index)
            }
            (Some(Value::List(list)), _) if step == "len" => Some(list.len().into()),
            (value, _) => {
                path += &path_step(step);
                value.and_then(|it| it.get(step))
            }
        };
    }
    (path.trim_start_matches('.').into(), value)
}

/// The value at a path of names and indices, as a spec writes it: `messages[-1].text`.
pub(crate) fn value_at<'v>(state: &Value<'v>, path: &str) -> Option<Value<'v>> {
    let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
    follow(state, steps).1
}

/// `.name`, or `["content-type"]` for a key that is not a name. `.len` would mean the length.
pub(crate) fn path_step(key: &str) -> String {
    let is_name = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name && key != "len" {
        format!(".{key}")
    } else {
        format!("[{}]", quote(key))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) => formatter.write_str(&path_step(key)),
            Self::Index(index) => write!(formatter, "[{index}]"),
            Self::Item { name, repeats } => {
                match name {
                    ItemName::Id(id) => write!(formatter, "[#{id}]")?,
                    ItemName::Text(text) => write!(formatter, "[={text}]")?,
                    ItemName::Scalar(json) => write!(formatter, "[=={json}]")?,
                }
                if *repeats > 0 {
                    write!(formatter, "[~{}]", repeats + 1)?;
                }
                Ok(())
            }
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|step| step.fmt(formatter))
    }
}
