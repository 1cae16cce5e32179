//! The open part of a Lime event: its payload, whose members the contract leaves to the runtime.

use std::borrow::Cow;

use super::{Family, Piece};
use crate::{
    json::{RawJson, SharedJson, Value},
    text::{Text, is_blank},
};

/// The members of a payload, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts(Vec<(Text, Fact)>);

/// The value of one member.
#[derive(Clone, Debug)]
pub(crate) enum Fact {
    AsSent(SharedJson),
    /// A string that a decoder worked out.
    Text(Text),
}

impl Facts {
    pub(crate) const fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds a string, if there is one.
    pub(crate) fn add_text(&mut self, key: &str, text: Option<&str>) {
        if let Some(text) = text {
            self.0.push((key.into(), Fact::Text(text.into())));
        }
    }

    /// Adds a value as it was sent, if there is one.
    pub(crate) fn add_json(&mut self, key: &str, value: Option<SharedJson>) {
        if let Some(value) = value {
            self.0.push((key.into(), Fact::AsSent(value)));
        }
    }

    /// Adds the members of an object, but for those that are skipped or already there.
    pub(crate) fn add_members(&mut self, object: &SharedJson, skipped: &[&str]) {
        let own = self.0.len();
        // The payload of a delta has two members, and most events are deltas.
        self.0.reserve_exact(2);
        for (key, value) in object.json().members() {
            let is_there = self.0[..own].iter().any(|(known, _)| *known == key);
            if !is_there && !skipped.contains(&&*key) {
                self.0.push((key.into(), Fact::AsSent(object.keep(value))));
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Fact)> {
        self.0.iter().map(|(key, fact)| (key.as_str(), fact))
    }

    /// A member; `null` counts as absent.
    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&Fact> {
        let (_, fact) = self.0.iter().find(|(name, _)| name == key)?;
        match fact {
            Fact::AsSent(value) if value.json().is_null() => None,
            _ => Some(fact),
        }
    }

    /// A member that is there as it was sent.
    pub(crate) fn json(&self, key: &str) -> Option<RawJson<'_>> {
        self.get(key)?.as_sent().map(SharedJson::json)
    }

    /// The first of these members that is a string and not blank.
    #[inline]
    pub(crate) fn text(&self, keys: &[&str]) -> Option<Cow<'_, str>> {
        keys.iter()
            .filter_map(|key| self.get(key)?.as_str())
            .find(|text| !is_blank(text))
    }

    /// An owned copy of the first of these members that is a string and not blank.
    pub(crate) fn kept_text(&self, keys: &[&str]) -> Option<Text> {
        self.text(keys).map(Text::from)
    }

    /// A member whose key may also be written in snake case.
    pub(crate) fn in_either_case(&self, key: &str) -> Option<&Fact> {
        self.get(key).or_else(|| {
            let mut names = self.0.iter().map(|(name, _)| name);
            self.get(names.find(|name| name.contains('_') && camel_case(name) == key)?)
        })
    }

    /// Like [`Self::text`], for keys that may also be written in snake case.
    pub(crate) fn text_in_either_case(&self, keys: &[&str]) -> Option<Cow<'_, str>> {
        keys.iter()
            .filter_map(|key| self.in_either_case(key)?.as_str())
            .find(|text| !is_blank(text))
    }

    /// The members of the object under a key in either case.
    pub(crate) fn nested(&self, key: &str) -> Option<Self> {
        let object = self.in_either_case(key)?.as_sent()?;
        let mut nested = Self::new();
        nested.add_members(object, &[]);
        Some(nested)
    }

    /// The member that holds the text of an event of this family.
    pub(crate) fn key_of_text(&self, family: Family) -> Option<&'static str> {
        let keys: &[&str] = match family {
            Family::Reasoning => &["text", "delta", "message", "content", "summary"],
            _ => &["text", "delta", "message", "content"],
        };
        let is_string = |key: &&str| self.get(key).is_some_and(Fact::is_string);
        keys.iter().copied().find(is_string)
    }
}

impl Fact {
    pub(crate) fn as_sent(&self) -> Option<&SharedJson> {
        match self {
            Self::AsSent(value) => Some(value),
            Self::Text(_) => None,
        }
    }

    pub(crate) fn is_string(&self) -> bool {
        self.as_sent().is_none_or(|value| value.json().is_string())
    }

    pub(crate) fn as_str(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::AsSent(value) => value.json().as_str(),
            Self::Text(text) => Some(text.as_str().into()),
        }
    }

    pub(crate) fn to_piece(&self) -> Option<Piece> {
        match self {
            Self::AsSent(value) => Piece::read(value, value.json()),
            Self::Text(text) => Some(text.as_str().into()),
        }
    }

    pub(crate) fn value(&self) -> Value<'_> {
        match self {
            Self::AsSent(value) => value.value(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

/// Facts as tools write them: in camel or snake case, and also under `metadata` or `rawPayload`.
pub(crate) struct LooseFacts(Vec<(Text, Fact)>);

impl LooseFacts {
    pub(crate) fn of(facts: &Facts) -> Self {
        let mut all = Vec::new();
        for (key, fact) in facts.iter() {
            all.push((camel_case(key), fact.clone()));
        }
        for holder in ["metadata", "rawPayload", "raw_payload"] {
            let Some(nested) = facts.get(holder).and_then(Fact::as_sent) else {
                continue;
            };
            for (key, value) in nested.json().members() {
                all.push((camel_case(&key), Fact::AsSent(nested.keep(value))));
            }
        }
        Self(all)
    }

    /// The first string under any of these keys that is not blank, trimmed.
    pub(crate) fn text(&self, keys: &[&str]) -> Option<String> {
        let text = self
            .under(keys)
            .filter_map(Fact::as_str)
            .find(|text| !is_blank(text))?;
        Some(text.trim().into())
    }

    pub(crate) fn number(&self, key: &str) -> Option<f64> {
        self.under(&[key])
            .find_map(|fact| fact.as_sent()?.json().as_number())
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.under(&[key]).find_map(|fact| match fact.value() {
            Value::Bool(flag) => Some(flag),
            _ => None,
        })
    }

    /// A string under this key in the object in which a tool describes its own process.
    pub(crate) fn process_text(&self, key: &str) -> Option<String> {
        self.under(&["toolProcessFacts"]).find_map(|fact| {
            let mut facts = Facts::new();
            facts.add_members(fact.as_sent()?, &[]);
            Some(facts.text_in_either_case(&[key])?.trim().into())
        })
    }

    /// The strings in the lists under this key that are not blank, trimmed.
    pub(crate) fn texts(&self, key: &str) -> Vec<String> {
        let mut texts = Vec::new();
        for list in self.under(&[key]).filter_map(Fact::as_sent) {
            for text in list.json().items().filter_map(RawJson::as_str) {
                if !is_blank(&text) {
                    texts.push(text.trim().into());
                }
            }
        }
        texts
    }

    /// The first value under any of these keys that is neither a string nor `null`.
    pub(crate) fn structure(&self, keys: &[&str]) -> Option<SharedJson> {
        self.under(keys)
            .filter_map(Fact::as_sent)
            .find(|value| !value.json().is_string() && !value.json().is_null())
            .cloned()
    }

    /// The values under the first key, then those under the second, and so on.
    fn under<'f>(&'f self, keys: &[&str]) -> impl Iterator<Item = &'f Fact> {
        keys.iter().flat_map(|key| {
            let members = self.0.iter().filter(move |(name, _)| name == key);
            members.map(|(_, fact)| fact)
        })
    }
}

fn camel_case(key: &str) -> Text {
    let mut words = key.split('_');
    let mut camel = Text::from(words.next().unwrap_or_default());
    for word in words {
        let mut letters = word.chars();
        if let Some(first) = letters.next() {
            camel.push(first.to_ascii_uppercase());
            camel.push_str(letters.as_str());
        }
    }
    camel
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(payload: &str) -> Facts {
        let mut facts = Facts::new();
        facts.add_members(&SharedJson::of(payload), &[]);
        facts
    }

    #[test]
    fn blank_and_null_are_passed_over() {
        let facts = facts(r#"{"a": " ", "b": null, "c": 1, "d": "x"}"#);
        assert_eq!(facts.text(&["a", "b", "c", "d"]).as_deref(), Some("x"));
        assert!(facts.get("b").is_none());
    }

    #[test]
    fn what_is_already_there_is_not_added_again() {
        let mut facts = Facts::new();
        facts.add_text("a", Some("ours"));
        facts.add_members(
            &SharedJson::of(r#"{"a": "theirs", "b": 1, "c": 2}"#),
            &["b"],
        );
        assert_eq!(
            facts.iter().map(|(key, _)| key).collect::<Vec<_>>(),
            ["a", "c"]
        );
        assert_eq!(facts.text(&["a"]).as_deref(), Some("ours"));
    }

    #[test]
    fn loose_facts_are_found_in_either_case_and_under_metadata() {
        let loose = LooseFacts::of(&facts(
            r#"{"tool_name": " grep ", "metadata": {"total": 3, "artifact_refs": ["a", " "]}}"#,
        ));
        assert_eq!(loose.text(&["toolName"]).as_deref(), Some("grep"));
        assert_eq!(loose.number("total"), Some(3.0));
        assert_eq!(loose.texts("artifactRefs"), ["a"]);
    }
}
