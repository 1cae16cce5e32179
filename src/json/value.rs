use std::{borrow::Cow, cell::LazyCell, fmt, rc::Rc};

use serde::{Serialize, Serializer};

use super::Json;
use crate::text::clip;

/// A JSON value whose parts are made only when they are asked for.
///
/// The projected state is such a value. Reading `timeline.len` after each of a million events
/// therefore copies nothing.
#[derive(Clone)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Number(f64),
    String(Cow<'a, str>),
    List(List<'a>),
    Object(Rc<dyn Object<'a> + 'a>),
}

#[derive(Clone)]
pub(crate) struct List<'a> {
    len: usize,
    item: Rc<dyn Fn(usize) -> Value<'a> + 'a>,
}

pub(crate) trait Object<'a> {
    fn get(&self, key: &str) -> Option<Value<'a>>;
    fn entries(&self) -> Entries<'a>;
}

pub(super) type Entries<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

impl<'a> List<'a> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, index: usize) -> Option<Value<'a>> {
        (index < self.len).then(|| (self.item)(index))
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Value<'a>> + use<'a> {
        let item = self.item.clone();
        (0..self.len).map(move |index| item(index))
    }
}

impl<'a> Value<'a> {
    pub(crate) fn list(len: usize, item: impl Fn(usize) -> Self + 'a) -> Self {
        Self::List(List {
            len,
            item: Rc::new(item),
        })
    }

    pub(crate) fn each<T>(items: &'a [T], view: impl Fn(&'a T) -> Self + 'a) -> Self {
        Self::list(items.len(), move |index| view(&items[index]))
    }

    /// A list whose length is known, and whose items take a search to find.
    pub(crate) fn counted(len: usize, items: impl FnOnce() -> Vec<Self> + 'a) -> Self {
        let items = LazyCell::new(items);
        Self::list(len, move |index| {
            items.get(index).cloned().unwrap_or(Self::Null)
        })
    }

    /// An object with the given keys, less those for which `get` has nothing.
    pub(crate) fn object<Keys>(keys: Keys, get: impl Fn(&str) -> Option<Self> + 'a) -> Self
    where
        Keys: Iterator<Item: Into<Cow<'a, str>>> + Clone + 'a,
    {
        Self::Object(Rc::new(Computed { keys, get }))
    }

    pub(crate) fn from_entries(entries: Entries<'a>) -> Self {
        Self::Object(Rc::new(entries))
    }

    pub(crate) fn get(&self, key: &str) -> Option<Self> {
        match self {
            Self::Object(object) => object.get(key),
            _ => None,
        }
    }

    /// The value at a dotted path; `null` counts as absent.
    pub(crate) fn at(&self, path: &str) -> Option<Self> {
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.get(&path[..dot])?.at(&path[dot + 1..]),
            None => self.get(path).filter(|value| !matches!(value, Self::Null)),
        }
    }

    pub(crate) fn string(&self, path: &str) -> Option<Cow<'a, str>> {
        self.at(path)?.into_string()
    }

    /// The items of the list at a dotted path.
    pub(crate) fn items(&self, path: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.at(path)
            .and_then(Self::into_list)
            .into_iter()
            .flat_map(|list| list.iter())
    }

    /// The length of the list at a dotted path.
    pub(crate) fn len(&self, path: &str) -> Option<usize> {
        Some(self.at(path)?.into_list()?.len())
    }

    pub(crate) fn entries(&self) -> Entries<'a> {
        match self {
            Self::Object(object) => object.entries(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn into_string(self) -> Option<Cow<'a, str>> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn into_list(self) -> Option<List<'a>> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }

    /// The same value with every string and key passed through `change`.
    pub(crate) fn map_strings(self, change: &'a dyn Fn(&str) -> Cow<str>) -> Self {
        match self {
            Self::String(text) => change(&text).into_owned().into(),
            Self::List(list) => Self::list(list.len, move |index| {
                (list.item)(index).map_strings(change)
            }),
            Self::Object(object) => {
                let entry = |(key, value): (Cow<str>, Self)| {
                    (change(&key).into_owned().into(), value.map_strings(change))
                };
                Self::from_entries(object.entries().into_iter().map(entry).collect())
            }
            scalar => scalar,
        }
    }

    /// The same value with only the last `count` items of each list in it.
    pub(crate) fn newest(self, count: usize) -> Self {
        match self {
            Self::List(list) => {
                let skipped = list.len.saturating_sub(count);
                Self::list(list.len - skipped, move |index| {
                    (list.item)(skipped + index).newest(count)
                })
            }
            Self::Object(_) => {
                self.with_fields(move |object, key| Some(object.get(key)?.newest(count)))
            }
            scalar => scalar,
        }
    }

    /// An object with the same keys, whose values `get` makes from this one.
    pub(crate) fn with_fields(self, get: impl Fn(&Self, &str) -> Option<Self> + 'a) -> Self {
        let listed = self.clone();
        let keys = std::iter::once(()).flat_map(move |()| {
            listed
                .entries()
                .into_iter()
                .map(|(key, _)| key)
                .collect::<Vec<_>>()
        });
        Self::object(keys, move |key| get(&self, key))
    }

    /// The same value for a shorter time. The compiler cannot do this by itself for closures.
    pub(crate) fn reborrow<'b>(self) -> Value<'b>
    where
        'a: 'b,
    {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Number(number) => Value::Number(number),
            Self::String(text) => Value::String(text),
            Self::List(list) => Value::list(list.len, move |index| (list.item)(index).reborrow()),
            Self::Object(object) => Value::Object(Rc::new(Reborrowed(object))),
        }
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The start of the value as JSON, for a message. Costs no more than what it shows.
    pub(crate) fn preview(&self) -> String {
        const LENGTH: usize = 160;
        let mut buffer = [0; LENGTH * 4 + 4];
        let mut writer = std::io::Cursor::new(&mut buffer[..]);
        // The writer fails once it is full, which is how a long value is cut short.
        let _ = serde_json::to_writer(&mut writer, self);
        let written = writer.position() as usize;
        clip(&String::from_utf8_lossy(&buffer[..written]), LENGTH).into_owned()
    }
}

struct Computed<Keys, Get> {
    keys: Keys,
    get: Get,
}

impl<'a, Keys, Get> Object<'a> for Computed<Keys, Get>
where
    Keys: Iterator<Item: Into<Cow<'a, str>>> + Clone,
    Get: Fn(&str) -> Option<Value<'a>>,
{
    fn get(&self, key: &str) -> Option<Value<'a>> {
        (self.get)(key)
    }

    fn entries(&self) -> Entries<'a> {
        self.keys
            .clone()
            .map(Into::into)
            .filter_map(|key| self.get(&key).map(|value| (key, value)))
            .collect()
    }
}

struct Reborrowed<'a>(Rc<dyn Object<'a> + 'a>);

impl<'a: 'b, 'b> Object<'b> for Reborrowed<'a> {
    fn get(&self, key: &str) -> Option<Value<'b>> {
        self.0.get(key).map(Value::reborrow)
    }

    fn entries(&self) -> Entries<'b> {
        self.0
            .entries()
            .into_iter()
            .map(|(key, value)| (key, value.reborrow()))
            .collect()
    }
}

impl<'a> Object<'a> for Entries<'a> {
    fn get(&self, key: &str) -> Option<Value<'a>> {
        self.iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.clone())
    }

    fn entries(&self) -> Entries<'a> {
        self.clone()
    }
}

impl<'a> Object<'a> for Json<'a> {
    fn get(&self, key: &str) -> Option<Value<'a>> {
        self.member(key).map(Value::from)
    }

    fn entries(&self) -> Entries<'a> {
        self.members()
            .map(|(key, value)| (key, value.into()))
            .collect()
    }
}

impl<'a> From<Json<'a>> for Value<'a> {
    fn from(json: Json<'a>) -> Self {
        if json.is_object() {
            Self::Object(Rc::new(json))
        } else if json.is_list() {
            let items: Vec<_> = json.items().collect();
            Self::list(items.len(), move |index| items[index].into())
        } else {
            let scalar = json
                .as_str()
                .map(Self::String)
                .or_else(|| json.as_bool().map(Self::Bool));
            scalar
                .or_else(|| json.as_number().map(Self::Number))
                .unwrap_or(Self::Null)
        }
    }
}

impl<'a> From<&'a serde_json::Value> for Value<'a> {
    fn from(json: &'a serde_json::Value) -> Self {
        match json {
            serde_json::Value::Null => Self::Null,
            serde_json::Value::Bool(flag) => Self::Bool(*flag),
            serde_json::Value::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
            serde_json::Value::String(text) => text.as_str().into(),
            serde_json::Value::Array(items) => Self::each(items, Self::from),
            serde_json::Value::Object(map) => {
                Self::object(map.keys(), |key| map.get(key).map(Self::from))
            }
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for Value<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::String(text)
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<usize> for Value<'_> {
    fn from(number: usize) -> Self {
        Self::Number(number as f64)
    }
}

impl<'a, T: Into<Value<'a>>> FromIterator<T> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        Self::list(items.len(), move |index| items[index].clone())
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 9e18 => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::String(text) => serializer.serialize_str(text),
            Self::List(list) => serializer.collect_seq(list.iter()),
            Self::Object(object) => serializer.collect_map(object.entries()),
        }
    }
}

/// Compact JSON.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
