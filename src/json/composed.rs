//! JSON that we put together, around parts of the input that must stay exactly as they were sent.

use std::borrow::Cow;

use serde::{Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use super::{Number, RawJson, Value};

/// Unlike `serde_json::Value`, this can hold half of a surrogate pair or a number of any length.
pub(crate) enum Composed<'a> {
    String(Cow<'a, str>),
    Integer(i64),
    AsSent(RawJson<'a>),
    List(Vec<Self>),
    Object(ComposedObject<'a>),
}

/// The members of an object, in the order in which they were added.
#[derive(Default)]
pub(crate) struct ComposedObject<'a>(Vec<(&'a str, Composed<'a>)>);

impl<'a> ComposedObject<'a> {
    pub(crate) fn add(&mut self, key: &'a str, value: impl Into<Composed<'a>>) {
        self.0.push((key, value.into()));
    }

    pub(crate) fn add_if_given(&mut self, key: &'a str, value: Option<impl Into<Composed<'a>>>) {
        if let Some(value) = value {
            self.add(key, value);
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(known, _)| *known == key)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> From<&'a str> for Composed<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for Composed<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::String(text)
    }
}

impl<'a> From<RawJson<'a>> for Composed<'a> {
    fn from(json: RawJson<'a>) -> Self {
        Self::AsSent(json)
    }
}

impl<'a> From<ComposedObject<'a>> for Composed<'a> {
    fn from(object: ComposedObject<'a>) -> Self {
        Self::Object(object)
    }
}

impl<'a, T: Into<Composed<'a>>> FromIterator<T> for Composed<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<'a> From<Composed<'a>> for Value<'a> {
    fn from(composed: Composed<'a>) -> Self {
        match composed {
            Composed::String(text) => text.into(),
            Composed::Integer(number) => Number::integer(number.into()).into(),
            Composed::AsSent(json) => json.into(),
            Composed::List(items) => items.into_iter().collect(),
            Composed::Object(ComposedObject(members)) => {
                let entries = members
                    .into_iter()
                    .map(|(key, value)| (key.into(), value.into()));
                Self::from_entries(entries.collect())
            }
        }
    }
}

impl Serialize for Composed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::String(text) => serializer.serialize_str(text),
            Self::Integer(number) => serializer.serialize_i64(*number),
            Self::AsSent(json) => json.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(ComposedObject(members)) => {
                serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// Writes the text as it was sent, line breaks included.
impl Serialize for RawJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(self.text()).map_err(S::Error::custom)?;
        raw.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_sent_is_written_unchanged() {
        let sent = r#"["\ud83d", 12345678901234567890123]"#;
        let mut object = ComposedObject::default();
        object.add("ours", "a\"b");
        object.add_if_given("absent", None::<&str>);
        object.add("theirs", RawJson::parse(sent).unwrap());
        assert_eq!(
            serde_json::to_string(&Composed::from(object)).unwrap(),
            format!(r#"{{"ours":"a\"b","theirs":{sent}}}"#)
        );
    }
}
