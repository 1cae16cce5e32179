//! A value under a secret's name: a member of JSON, or an assignment in code, settings or prose.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Certainty, Match,
    name::{NameKind, kind_of},
    value::{Randomness, is_long_enough, is_passphrase, names_a_secret, randomness_of},
    wordiness::segments,
};
use crate::{
    finding::Rule,
    text::{pattern, range_within},
};

/// In running text, a shorter random value may be the name of a variable.
const MIN_SURE: usize = 12;
/// Under a vague name, a shorter one is an id.
const MIN_VAGUE: usize = 20;
/// No value is read further. It keeps the search linear.
const MAX_LENGTH: usize = 2048;
/// They may stand before the credential in a header.
const SCHEMES: [&str; 5] = ["bearer ", "basic ", "token ", "bot ", "apikey "];

/// With one of these words in its name, as in `lastChangedPassword`, a number may be a time.
const TIME_WORDS: [&str; 8] = [
    "last", "changed", "updated", "expires", "since", "age", "time", "date",
];

/// They take a name and a value with only a space between.
const SETTERS: [&str; 3] = ["ENV ", "setx ", "setenv "];

/// How firmly a value is tied to its name, and set off from code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    /// It is a string of the event's own JSON.
    Member,
    Quoted,
    /// `NAME=value`, as an environment, a query or a flag has it.
    Closed,
    /// `name: value` or `name = value`, where the value may be an expression.
    Loose,
    /// "The password is value".
    Sentence,
    /// `("NAME", "value")` or `ENV NAME value`, which may as well be two things in a list.
    Beside,
}

/// The part of a JSON member's value that is a secret, if there is one.
pub(crate) fn in_member<'v>(name: &str, value: &'v str) -> Option<(&'v str, Certainty)> {
    let value = without_scheme(value.trim_end());
    Some((value, judge(name, value, Binding::Member)?))
}

/// The digits of a member's value, if it is a whole number and a secret. Under any name but a password's, a number is a count or an id.
pub(crate) fn in_number<'v>(name: &str, json: &'v str) -> Option<(&'v str, Certainty)> {
    // Python writes a whole float with `.0`.
    let json = json.strip_suffix(".0").unwrap_or(json);
    let is_digits = json.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits || !is_long_enough(json) || kind_of(name)? != NameKind::Password {
        return None;
    }
    let is_of_time = |word: &str| TIME_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it));
    // A day such as 20260412, or seconds or milliseconds since 1970.
    let fits_a_time = json.starts_with(['1', '2']) && matches!(json.len(), 8 | 10 | 13);
    if fits_a_time && segments(name).into_iter().any(is_of_time) {
        return None;
    }
    Some((json, judge(name, json, Binding::Member)?))
}

/// The secret, if any, in two strings that follow each other in a list, as a flag and its value do.
pub(crate) fn in_pair<'v>(name: &str, value: &'v str) -> Option<(&'v str, Certainty)> {
    if name.contains(char::is_whitespace) {
        return None;
    }
    let value = without_scheme(value);
    Some((value, judge(name, value, Binding::Beside)?))
}

pub(super) fn hits(text: &str) -> Vec<Match> {
    /// A name that has a hint in it, and all up to its value. Quotes may be escaped, since source text is searched undecoded.
    static NAME_AND_SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(?:(?i-u:api|secret|access|private) )?[A-Za-z0-9_.-]{0,64}(?i-u:token|secret|pass|pwd|key|auth|credential)[A-Za-z0-9_-]{0,24}";
        let closers = r#"(?:\\*["'`*\]]){0,3}"#;
        let line_break = r"(?:\r?\n|\\n)";
        let elsewhere = format!(r"{line_break}?[ \t]+value[:=]|: [|>]-?{line_break}");
        let sign =
            format!(r"{elsewhere}|[ \t]*(?::[ \t]*[A-Za-z&]+[ \t]*=|:=|=>|=|:|：)|>| is:?|,| ");
        pattern(&format!(
            r#"(?<name>{name}|密码|密钥){closers}(?<sign>{sign})(?:\*\* )?(?<space>[ \t]*)(?:\*\*)?(?:\[?[ \t]*(?<quote>\\*["'`]))?"#
        ))
    });
    let mut hits = Vec::new();
    let mut from = 0;
    while let Some(found) = NAME_AND_SIGN.captures_at(text, from)
        && let Some(name) = found.name("name")
    {
        // In `--env=TOKEN=…` the value is itself a name.
        from = name.end();
        let (before, rest) = (&text[..name.start()], &text[found.get_match().end()..]);
        let quote = found
            .name("quote")
            .and_then(|it| it.as_str().chars().next_back());
        let binding = match (&found["sign"], quote) {
            (",", Some(_)) if before.ends_with(['"', '\'']) => Binding::Beside,
            (",", _) => continue,
            (" ", _) if SETTERS.iter().any(|setter| before.ends_with(setter)) => Binding::Beside,
            (" ", _) if !name.as_str().starts_with("--") => continue,
            (">", _) if !before.ends_with('<') => continue,
            (" is" | " is:", _) => Binding::Sentence,
            (">", _) | (_, Some(_)) => Binding::Quoted,
            ("=", None) if found["space"].is_empty() => Binding::Closed,
            _ => Binding::Loose,
        };
        let value = match quote {
            Some(quote) => quoted_value(without_scheme(rest), quote),
            None => bare_value(without_scheme(rest)),
        };
        let name = unescaped(name.as_str(), before);
        let is_of_query = name == "key" && before.ends_with(['?', '&']);
        let certainty = judge(if is_of_query { "URL_KEY" } else { name }, value, binding);
        if let (Some(certainty), Some(range)) = (certainty, range_within(text, value)) {
            from = range.end;
            hits.push(Match {
                rule: Rule::SecretInAssignment,
                what: format!("a value for `{name}`"),
                name: Some(name.into()),
                range,
                certainty,
            });
        }
    }
    hits
}

fn judge(name: &str, value: &str, binding: Binding) -> Option<Certainty> {
    if !is_long_enough(value) {
        return None;
    }
    let kind = kind_of(name)?;
    let randomness = randomness_of(value);
    let is_password = kind == NameKind::Password;
    let is_variable = !name.contains(char::is_lowercase);
    let is_lower_word = value.chars().all(char::is_lowercase);
    let sure_if = |is_sure| {
        Some(if is_sure {
            Certainty::Sure
        } else {
            Certainty::Guess
        })
    };
    match (randomness, binding) {
        (Randomness::Random, _) if kind == NameKind::Vague && value.len() >= MIN_VAGUE => {
            Some(Certainty::Guess)
        }
        _ if kind == NameKind::Vague => None,
        (Randomness::Random, Binding::Member) => Some(Certainty::Sure),
        (Randomness::Random, Binding::Loose | Binding::Sentence | Binding::Beside)
            if is_identifier(value) =>
        {
            None
        }
        (_, Binding::Beside) => is_long_and_random(value).then_some(Certainty::Sure),
        (Randomness::Random, _) => sure_if(value.len() >= MIN_SURE),
        (Randomness::Chosen, Binding::Member) => sure_if(!names_a_secret(value)),
        (Randomness::Stock, Binding::Member) if value.contains(char::is_numeric) => {
            Some(Certainty::Guess)
        }
        _ if names_a_secret(value) => None,
        (Randomness::Chosen, Binding::Quoted | Binding::Closed) => Some(Certainty::Guess),
        (Randomness::Chosen, _) if is_password => Some(Certainty::Guess),
        (Randomness::Words, Binding::Member) if is_password && is_passphrase(value) => {
            Some(Certainty::Sure)
        }
        (Randomness::Words, Binding::Member) if is_password && is_lower_word => {
            Some(Certainty::Guess)
        }
        (Randomness::Words, Binding::Quoted | Binding::Closed)
            if is_password && is_variable && (is_lower_word || is_passphrase(value)) =>
        {
            Some(Certainty::Guess)
        }
        _ => None,
    }
}

/// Long and random, with both digits and letters.
fn is_long_and_random(value: &str) -> bool {
    value.len() >= MIN_SURE
        && randomness_of(value) == Randomness::Random
        && value.contains(char::is_numeric)
        && value.contains(char::is_alphabetic)
        && !value.trim_end_matches('=').contains('=')
}

fn without_scheme(value: &str) -> &str {
    let after = |scheme: &&str| {
        let (start, rest) = value.split_at_checked(scheme.len())?;
        start.eq_ignore_ascii_case(scheme).then_some(rest)
    };
    SCHEMES.iter().find_map(after).unwrap_or(value)
}

/// An escaped line break leaves its letter in front of the name, and a flag has dashes there.
fn unescaped<'n>(name: &'n str, before: &str) -> &'n str {
    let mut name = name;
    if before.ends_with('\\') {
        name = name.strip_prefix(['n', 'r', 't']).unwrap_or(name);
    }
    name.trim_start_matches(['-', '.'])
}

/// Up to the closing quote, escaped or not, or to the end of the line.
fn quoted_value(rest: &str, quote: char) -> &str {
    let rest = &rest[..rest.floor_char_boundary(MAX_LENGTH)];
    let value = rest
        .split([quote, '"', '\r', '\n'])
        .next()
        .unwrap_or_default();
    let value = value.split("\\n").next().unwrap_or_default();
    value.trim_end_matches('\\')
}

/// Empty if it is the start of an expression.
fn bare_value(rest: &str) -> &str {
    let rest = &rest[..rest.floor_char_boundary(MAX_LENGTH)];
    let is_end = |c: char| !c.is_ascii_graphic() || "\"'`\\&;,<>()[]{}|".contains(c);
    let (value, after) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
    let is_followed_by_code = after.starts_with(['(', '[', '{', '…'])
        || (after.starts_with('<') && !after.starts_with("</"));
    if is_followed_by_code || value.starts_with(['=', ':', '!', '*']) {
        return "";
    }
    match value.strip_suffix(['.', ':']) {
        Some(before_full_stop) if !before_full_stop.ends_with('.') => before_full_stop,
        _ => value,
    }
}

/// A short name from code, with no digit or with a secret's word in it. Abbreviations make it look random.
fn is_identifier(value: &str) -> bool {
    let is_plain = value
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    let is_short_and_lettered = value.len() < MIN_VAGUE && !value.contains(char::is_numeric);
    is_plain && (is_short_and_lettered || names_a_secret(value))
}
