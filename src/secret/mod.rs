//! What counts as a secret in a piece of text.

mod assignment;
mod credential;
mod fingerprint;
mod harmless;
mod issued;
mod name;
mod private_key;
mod shape;
#[cfg(test)]
mod tests;
mod value;
mod wordiness;

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
pub(crate) use assignment::{in_member, in_number, in_pair};
pub(crate) use credential::{Credentials, is_credential_name};
pub(crate) use fingerprint::{fingerprint, word_around};
pub(crate) use harmless::Harmless;
pub(crate) use name::is_secret_name;
use regex::Regex;
pub(crate) use value::is_worth_masking;
pub(crate) use wordiness::{is_ordinary, is_random};

use crate::{
    finding::Rule,
    json::RawJson,
    text::{pattern, range_within},
};

/// The secrets that one fixture holds, for masking.
#[derive(Default)]
pub(crate) struct Secrets {
    /// They are masked wherever they stand, even in part.
    pub values: foldhash::HashSet<String>,
    /// Values such as a cookie's, which may be made of ordinary words.
    pub private_values: foldhash::HashSet<String>,
    pub guesses: foldhash::HashSet<Guess>,
    pub pieces: Vec<Piece>,
    /// How a text ends while a secret in it is half streamed, and how many of those bytes are of the secret.
    pub endings: Vec<(String, usize)>,
    pub harmless: Harmless,
}

/// What may be a secret, and may as well be a word. It is masked only where it stands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Guess {
    pub value: String,
    /// The word before it, such as its name.
    pub lead: String,
    /// It is the whole value of a JSON member, and so is also shown without its name.
    pub stands_alone: bool,
}

/// A delta that holds a secret, or a piece of one.
pub(crate) struct Piece {
    /// The id of its event.
    pub event: String,
    pub text: String,
    pub hidden: Range<usize>,
}

/// A sure finding is an error, and a guess is a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Guess,
    Sure,
}

/// A secret in a text.
pub(crate) struct Match {
    pub rule: Rule,
    /// "a JWT": for the message.
    pub what: String,
    /// What it is assigned to, if it is known by that.
    pub name: Option<String>,
    pub range: Range<usize>,
    pub certainty: Certainty,
}

/// A quick test that rules out most text. It has no false negatives, even on escaped JSON.
pub(crate) fn has_hint(text: &str) -> bool {
    // No regex, so that a clean stream never loads the code that compiles one.
    static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let names = "oken OKEN ecret ECRET pass Pass PASS pwd Pwd PWD auth Auth AUTH key Key KEY redential REDENTIAL 密码 密钥";
        let shapes = r"eyJ earer EARER :// :\/ \u00 \u5bc6 \u5BC6 curl";
        let hints = names
            .split(' ')
            .chain(shapes.split(' '))
            .chain(issued::starts());
        let mut builder = AhoCorasick::builder();
        let search = builder.kind(Some(AhoCorasickKind::DFA)).build(hints);
        search.expect("the hints are constants")
    });
    HINTS.is_match(text)
}

/// The secrets in a string that are known by their shape, or by a name before them, in order.
pub(crate) fn hits(text: &str, harmless: &Harmless) -> Vec<Match> {
    if !has_hint(text) {
        return Vec::new();
    }
    let mut hits = shape::hits(text);
    hits.extend(assignment::hits(text));
    hits.retain(|hit| {
        !harmless.has_value(&text[hit.range.clone()])
            && !hit.name.as_ref().is_some_and(|it| harmless.has_name(it))
    });
    hits.sort_by_key(|hit| hit.range.start);
    // A hit within another is kept only if it says more.
    hits.dedup_by(|later, earlier| {
        later.range.end <= earlier.range.end
            && later.certainty <= earlier.certainty
            && later.rule >= earlier.rule
    });
    hits
}

/// Where secrets stand in text of any kind, broken JSON included. For masking.
pub(crate) fn secrets_in_source(text: &str, harmless: &Harmless) -> Vec<Range<usize>> {
    let mut ranges = credential::in_har_text(text);
    ranges.extend(hits(text, harmless).into_iter().map(|hit| hit.range));
    ranges.extend(members_in(text, harmless).into_iter().map(|hit| hit.range));
    ranges
}

/// The values of the JSON members with a secret's name, in text that as a whole may not be JSON.
pub(crate) fn members_in(text: &str, harmless: &Harmless) -> Vec<Match> {
    /// Its value has the opening quote or bracket, and not the closing one.
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#""([A-Za-z0-9_.-]+)"[ \t]*:[ \t\r\n]*(\[[^\]\[]*|"(?:[^"\r\n\\]|\\.)*)"#)
    });
    let mut hits = Vec::new();
    let mut from = 0;
    if !has_hint(text) {
        return hits;
    }
    while let Some(found) = MEMBER.captures_at(text, from)
        && let Some(value) = found.get(2)
    {
        // A list may itself hold members, so the search goes on inside it.
        from = value.start();
        let name = &found[1];
        for string in value.as_str().split('"').skip(1).step_by(2) {
            if let Some((secret, certainty)) = in_member(name, string.trim_end_matches('\\'))
                && let Some(range) = range_within(text, secret)
                && !harmless.has_name(name)
                && !harmless.has_value(secret)
            {
                hits.push(Match {
                    rule: Rule::SecretByName,
                    what: "a secret".into(),
                    name: Some(name.into()),
                    range,
                    certainty,
                });
            }
        }
    }
    hits
}

/// A `value` has its name beside it: in the path of a patch, or as in `{"name": "API_KEY", "value": …}`.
pub(crate) fn name_of_member(object: RawJson, key: &str) -> Option<String> {
    if key != "value" {
        return None;
    }
    if object.get("op").is_some() {
        return Some(object.string("path")?.rsplit('/').next()?.into());
    }
    Some(object.first_filled(&["name", "key"])?.into())
}
