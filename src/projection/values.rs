//! Small pieces that the surfaces make their values of.

use std::borrow::Cow;

pub(crate) use super::ordered_set::{OrderedSet, strings};
use crate::{
    contract::{Events, Type},
    json::Value,
    model::{Event, EventList},
    text::is_blank,
};

pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// A string field of the state.
pub(crate) fn text<'a>(text: impl Into<Option<&'a str>>) -> Option<Value<'a>> {
    text.into().map(Value::from)
}

pub(crate) fn event_ids<'a>(events: &'a [&'a Event]) -> Value<'a> {
    Value::each(events, |event| event.id.as_str().into())
}

/// A list with one item for each event.
pub(crate) fn each_event<'a>(
    events: &'a EventList<'a>,
    item: impl Fn(&'a Event) -> Value<'a> + 'a,
) -> Value<'a> {
    Value::list(events.len(), move |position| item(events.at(position)))
}

/// A list with one item for each entry of a map.
pub(crate) fn list_of<'a, K, V>(
    map: &'a OrderedMap<K, V>,
    item: impl Fn(&'a K, &'a V) -> Value<'a> + 'a,
) -> Value<'a> {
    Value::list(map.len(), move |index| match map.get_index(index) {
        Some((key, value)) => item(key, value),
        None => Value::Null,
    })
}

/// Whether a value from a payload can stand in a field of this type. A blank string cannot.
pub(crate) fn fits(value: &Value, ty: Type) -> bool {
    match value {
        Value::String(text) if is_blank(text) => false,
        _ => ty.type_error(value, Events::Checked).is_none(),
    }
}

/// Keeps the newest value that was given.
pub(crate) fn keep_newest<T>(slot: &mut Option<T>, given: Option<T>) {
    if given.is_some() {
        *slot = given;
    }
}

/// Keeps the first value that was given.
pub(crate) fn keep_first<T>(slot: &mut Option<T>, given: impl FnOnce() -> Option<T>) {
    if slot.is_none() {
        *slot = given();
    }
}

/// A copy to keep, unless the text is absent or blank.
pub(crate) fn filled(text: Option<impl AsRef<str>>) -> Option<String> {
    text.filter(|text| !is_blank(text.as_ref()))
        .map(|text| text.as_ref().into())
}

/// Text longer than `limit` characters becomes its first `kept`, and `...`.
pub(crate) fn cut_preview(text: &str, limit: usize, kept: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(kept).chain("...".chars()).collect()
}

/// The preview of a ref, or of a subagent's prompt.
pub(crate) fn long_preview(text: &str) -> String {
    cut_preview(text, 280, 277).into()
}
