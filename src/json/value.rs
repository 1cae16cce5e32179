//! JSON values whose lists and objects are functions.

use std::{borrow::Cow, cell::LazyCell, fmt, rc::Rc};

use serde::{Serialize, Serializer};

use super::{Number, RawJson};
use crate::text::clip;

/// A JSON value whose parts are made only when they are asked for.
///
/// The projected state is such a value. Reading `timeline.len` after each of a million events
/// therefore copies nothing.
#[derive(Clone)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Number(Number),
    String(Cow<'a, str>),
    List(List<'a>),
    Object(Rc<dyn Object<'a> + 'a>),
}

/// A length, and a function that makes the item at an index.
#[derive(Clone)]
pub(crate) struct List<'a> {
    len: usize,
    item: Rc<dyn Fn(usize) -> Value<'a> + 'a>,
}

/// Whatever can pose as a JSON object.
pub(crate) trait Object<'a> {
    fn get(&self, key: &str) -> Option<Value<'a>>;
    fn entries(&self) -> Entries<'a>;
}

/// The members of an object, in order.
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
    /// A list that calls `item` each time an item is read.
    pub(crate) fn list(len: usize, item: impl Fn(usize) -> Self + 'a) -> Self {
        Self::List(List {
            len,
            item: Rc::new(item),
        })
    }

    /// A list with the `view` of each of `items`.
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

    /// The name of its type in JSON Schema, for a file that stores it.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::List(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// The member under one key, even if it is `null`.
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

    /// The string at a dotted path.
    pub(crate) fn string(&self, path: &str) -> Option<Cow<'a, str>> {
        self.at(path)?.into_string()
    }

    /// The items of the list at a dotted path.
    pub(crate) fn items(&self, path: &str) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.at(path).and_then(Self::into_list);
        list.into_iter().flat_map(|list| list.iter())
    }

    /// The length of the list at a dotted path.
    pub(crate) fn len(&self, path: &str) -> Option<usize> {
        Some(self.at(path)?.into_list()?.len())
    }

    /// The members of an object. Other values have none.
    pub(crate) fn entries(&self) -> Entries<'a> {
        match self {
            Self::Object(object) => object.entries(),
            _ => Vec::new(),
        }
    }

    /// The keys of an object. They are not listed until the first is asked for, which may be never.
    pub(super) fn into_keys(self) -> impl Iterator<Item = Cow<'a, str>> + Clone {
        std::iter::once(self)
            .flat_map(|object| object.entries())
            .map(|(key, _)| key)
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

    /// The type, for a message: "a list".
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

    /// This value with every key, string and long number passed through `change`. A number that changes becomes a string.
    pub(crate) fn map_texts(self, change: &'a dyn Fn(&str) -> Cow<str>) -> Self {
        match self {
            Self::String(text) => change(&text).into_owned().into(),
            // With fewer than eight digits, it is too short to be a secret.
            Self::Number(ref number) if number.rounded() >= 1e7 => {
                let digits = self.to_string();
                match change(&digits) {
                    changed if changed == digits => self,
                    changed => changed.into_owned().into(),
                }
            }
            Self::List(list) => {
                Self::list(list.len, move |index| (list.item)(index).map_texts(change))
            }
            Self::Object(object) => {
                let entry = |(key, value): (Cow<str>, Self)| {
                    (change(&key).into_owned().into(), value.map_texts(change))
                };
                Self::from_entries(object.entries().into_iter().map(entry).collect())
            }
            scalar => scalar,
        }
    }

    /// This value with only the last `count` items of each list in it.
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
        let keys = self.clone().into_keys();
        Self::object(keys, move |key| get(&self, key))
    }

    /// This value with a shorter lifetime. The compiler cannot do this by itself for closures.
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

    /// A copy of the whole value.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The start of the value as JSON, for a message. Costs no more than what it shows.
    pub(crate) fn preview(&self) -> String {
        const LENGTH: usize = 160;
        // Room for one character more than is shown, so that `clip` sees that there is more.
        let mut buffer = [0; (LENGTH + 1) * char::MAX_LEN_UTF8];
        let mut writer = std::io::Cursor::new(&mut buffer[..]);
        // The writer fails once it is full, which is how a long value is cut short.
        let _ = serde_json::to_writer(&mut writer, self);
        let written = writer.position() as usize;
        clip(&String::from_utf8_lossy(&buffer[..written]), LENGTH).into_owned()
    }
}

/// The object behind [`Value::object`].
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

/// The object behind [`Value::reborrow`].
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

impl<'a> Object<'a> for RawJson<'a> {
    fn get(&self, key: &str) -> Option<Value<'a>> {
        self.member(key).map(Value::from)
    }

    fn entries(&self) -> Entries<'a> {
        self.members()
            .map(|(key, value)| (key, value.into()))
            .collect()
    }
}

impl<'a> From<RawJson<'a>> for Value<'a> {
    fn from(json: RawJson<'a>) -> Self {
        if json.is_object() {
            Self::Object(Rc::new(json))
        } else if json.is_list() {
            let items: Vec<_> = json.items().collect();
            Self::list(items.len(), move |index| items[index].into())
        } else if let Some(text) = json.as_str() {
            Self::String(text)
        } else if let Some(flag) = json.as_bool() {
            Self::Bool(flag)
        } else {
            Number::parse(json.text()).map_or(Self::Null, Self::Number)
        }
    }
}

impl<'a> From<&'a serde_json::Value> for Value<'a> {
    fn from(json: &'a serde_json::Value) -> Self {
        match json {
            serde_json::Value::Null => Self::Null,
            serde_json::Value::Bool(flag) => Self::Bool(*flag),
            serde_json::Value::Number(number) => Self::Number(number.into()),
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
        Self::Number(Number::Float(number as f64))
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Number(Number::Float(number))
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        Self::Number(number)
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
            Self::Number(number) => number.serialize(serializer),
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_finds_all_but_null() {
        let json = json!({"a": {"b": 1.0, "c": null, "d": [0.5]}});
        let value = Value::from(&json);
        for (path, expected) in [
            ("a.b", Some("1")),
            ("a.d", Some("[0.5]")),
            ("a.c", None),
            ("a.b.c", None),
            ("b", None),
        ] {
            let found = value.at(path).map(|it| it.to_string());
            assert_eq!(found.as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn newest_cuts_lists_at_every_depth() {
        let json = json!({"a": [1, 2, {"b": [3, 4, 5]}], "c": [6]});
        let newest = Value::from(&json).newest(2);
        assert_eq!(newest.to_json(), json!({"a": [2, {"b": [4, 5]}], "c": [6]}));
    }

    #[test]
    fn map_texts_changes_keys_and_long_numbers_too() {
        let json = json!({"a1": ["b1", 1, 10_000_000, 20_000_000]});
        let changed = Value::from(&json).map_texts(&|text| text.replace('1', "*").into());
        let expected = json!({"a*": ["b*", 1, "*0000000", 20_000_000]});
        assert_eq!(changed.to_json(), expected);
    }

    #[test]
    fn a_preview_reads_only_what_it_shows() {
        let endless = Value::list(usize::MAX, |_| Value::from(7_usize));
        assert_eq!(endless.preview(), format!("[{}7…", "7,".repeat(79)));
    }
}
