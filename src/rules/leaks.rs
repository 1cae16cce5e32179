//! The secrets in one JSON value or text, at any depth of wrapping.

use std::ops::Range;

use crate::{
    finding::Rule,
    json::RawJson,
    secret::{
        Certainty, Harmless, Match, has_hint, hits, in_member, in_number, in_pair, members_in,
        name_of_member, word_around,
    },
    text::{clip, range_within},
};

/// How many times JSON may be wrapped in a string and still be looked into.
const MAX_WRAPPING: usize = 4;
/// How much of the word before a guess is kept.
const LEAD: usize = 16;

/// A value that seems to be a secret.
#[derive(Clone)]
pub(super) struct Leak {
    pub rule: Rule,
    pub certainty: Certainty,
    /// "a JWT": for the message.
    pub what: String,
    pub value: String,
    /// The word that it is part of, such as a URL, without the secret. Empty if it stands alone.
    pub word: String,
    /// The end of the word before it.
    pub lead: String,
    /// Where it is in the searched text. If it was escaped there, the string that holds it.
    pub range: Range<usize>,
}

/// A search that passes over what the user has listed as harmless.
#[derive(Clone, Copy)]
pub(super) struct Search<'h> {
    harmless: &'h Harmless,
    /// How many strings are around the JSON at hand.
    wrapping: usize,
}

impl<'h> Search<'h> {
    pub(super) fn new(harmless: &'h Harmless) -> Self {
        Self {
            harmless,
            wrapping: 0,
        }
    }

    /// Each leak, with the JSON string or number that holds it.
    pub(super) fn in_record(self, json: RawJson<'_>) -> Vec<(Leak, RawJson<'_>)> {
        let mut leaks = Vec::new();
        if has_hint(json.text()) {
            self.walk(json, "", &mut leaks);
        }
        leaks
    }

    /// The leaks in a decoded string, which may be prose or may hold JSON.
    pub(super) fn in_string(self, text: &str) -> Vec<Leak> {
        let start = text.trim_start();
        let opens_a_container = start.starts_with(['{', '[']);
        if opens_a_container
            && start
                .trim_start_matches(['[', '{', ' ', '\n'])
                .starts_with('"')
        {
            return self.in_broken_json(text);
        }
        self.in_json(text).unwrap_or_else(|| self.in_prose(text))
    }

    /// JSON that was cut off, sent twice or written as lines no longer parses, but its members can still be told.
    pub(super) fn in_broken_json(self, text: &str) -> Vec<Leak> {
        if let Some(leaks) = self.in_json(text) {
            return leaks;
        }
        leaks_of(
            text,
            members_in(text, self.harmless),
            hits(text, self.harmless),
        )
    }

    /// A member of JSON in prose may be an example, so by itself it is no more than a guess.
    fn in_prose(self, text: &str) -> Vec<Leak> {
        let mut members = members_in(text, self.harmless);
        for member in &mut members {
            member.certainty = Certainty::Guess;
        }
        leaks_of(text, hits(text, self.harmless), members)
    }

    /// `None` if the text is worth a search but is not JSON.
    fn in_json(self, text: &str) -> Option<Vec<Leak>> {
        if !has_hint(text) {
            return Some(Vec::new());
        }
        if self.wrapping >= MAX_WRAPPING || !text.trim_start().starts_with(['{', '[', '"']) {
            return None;
        }
        let inner = Self {
            wrapping: self.wrapping + 1,
            ..self
        };
        let mut leaks = Vec::new();
        for (mut leak, part) in inner.in_record(RawJson::parse(text)?) {
            let string = range_within(text, part.text()).unwrap_or(0..text.len());
            leak.range = match part.text().find(&leak.value) {
                Some(at) => string.start + at..string.start + at + leak.value.len(),
                None => string.start + 1..(string.end - 1).max(string.start + 1),
            };
            leaks.push(leak);
        }
        Some(leaks)
    }

    /// `name` is the key above `json`.
    fn walk<'a>(self, json: RawJson<'a>, name: &str, leaks: &mut Vec<(Leak, RawJson<'a>)>) {
        if let Some(text) = json.as_str() {
            let mut found = self.in_string(&text);
            let is_surer =
                |leak: &Leak| found.iter().all(|other| other.certainty <= leak.certainty);
            if let Some(leak) = self
                .under_name(name, &text, in_member(name, &text))
                .filter(is_surer)
            {
                found = vec![leak];
            }
            leaks.extend(found.into_iter().map(|leak| (leak, json)));
            return;
        }
        if let Some(leak) = self.under_name(name, json.text(), in_number(name, json.text())) {
            leaks.push((leak, json));
        }
        let mut previous = None;
        for item in json.items() {
            let found = leaks.len();
            self.walk(item, name, leaks);
            let text = item.as_str();
            if let Some(name) = previous.as_deref()
                && leaks.len() == found
            {
                let leak = match &text {
                    Some(text) => self.under_name(name, text, in_pair(name, text)),
                    None if name.starts_with("--") => {
                        self.under_name(name, item.text(), in_number(name, item.text()))
                    }
                    None => None,
                };
                leaks.extend(leak.map(|leak| (leak, item)));
            }
            previous = text;
        }
        for (key, value) in json.members() {
            leaks.extend(self.in_prose(&key).into_iter().map(|leak| (leak, value)));
            self.walk(
                value,
                &name_of_member(json, &key).unwrap_or(key.to_string()),
                leaks,
            );
        }
    }

    /// `secret` is the part of the text that has been judged one.
    fn under_name(self, name: &str, text: &str, secret: Option<(&str, Certainty)>) -> Option<Leak> {
        let (value, certainty) = secret?;
        if self.harmless.has_name(name) || self.harmless.has_value(value) {
            return None;
        }
        Some(Leak {
            rule: Rule::SecretByName,
            certainty,
            what: format!("a secret in `{}`", clip(name, 80)),
            value: value.into(),
            word: String::new(),
            lead: last_word_of(name),
            range: range_within(text, value)?,
        })
    }
}

/// The `first` hits, and those of the `others` that do not start in one that is as sure.
fn leaks_of(text: &str, mut first: Vec<Match>, others: Vec<Match>) -> Vec<Leak> {
    let known: foldhash::HashMap<_, _> = first
        .iter()
        .map(|it| (it.range.start, it.certainty))
        .collect();
    let is_new = |hit: &Match| {
        known
            .get(&hit.range.start)
            .is_none_or(|it| *it < hit.certainty)
    };
    first.extend(others.into_iter().filter(is_new));
    let leak = |hit: Match| Leak {
        rule: hit.rule,
        certainty: hit.certainty,
        what: hit.what,
        word: match hit.rule {
            Rule::SecretByName => String::new(),
            _ => word_around(text, &hit.range),
        },
        lead: last_word_of(&text[..hit.range.start]),
        value: text[hit.range.clone()].into(),
        range: hit.range,
    };
    first.into_iter().map(leak).collect()
}

fn last_word_of(text: &str) -> String {
    let text = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    let letters = text
        .chars()
        .rev()
        .take(LEAD)
        .take_while(|c| c.is_alphanumeric());
    let length: usize = letters.map(char::len_utf8).sum();
    text[text.len() - length..].into()
}
