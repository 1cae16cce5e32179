//! What counts as a secret in a piece of text.

mod credential;
mod fingerprint;
mod name;
mod private_key;

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};
pub(crate) use credential::{Credentials, is_credential_name};
pub(crate) use fingerprint::{fingerprint, word_around};
pub(crate) use name::is_secret_name;
use private_key::private_keys;
use regex::Regex;

use crate::{finding::Rule, text::range_within};

/// Fewer characters than this are a flag or a word, not a credential.
const MIN_SECRET_LENGTH: usize = 8;

/// The secrets that one fixture holds, for masking.
#[derive(Default)]
pub(crate) struct Secrets {
    pub values: foldhash::HashSet<String>,
    /// Values such as a cookie's, which may be made of ordinary words.
    pub private_values: foldhash::HashSet<String>,
    /// Deltas that hold only a piece of a secret, with the place of that piece.
    pub pieces: Vec<(String, Range<usize>)>,
}

/// A secret in a text.
pub(crate) struct Hit {
    pub rule: Rule,
    /// "a JWT": for the message.
    pub what: String,
    pub range: Range<usize>,
}

/// A kind of secret that is known by how it is written.
struct SecretShape {
    what: &'static str,
    /// Its first group is the secret.
    pattern: Regex,
    /// Rules out what the pattern cannot.
    is_plausible: fn(&str) -> bool,
}

static SHAPES: LazyLock<[SecretShape; 4]> = LazyLock::new(|| {
    // A word also starts after a terminal's colour code, and after an escape, since source text is scanned undecoded.
    let word = |shape: &str| pattern(&format!(r"(?:(?-u:\b)|\\[nrt]|\[[0-9;]*m){shape}"));
    [
        SecretShape {
            what: "a provider key",
            pattern: word(r"((?:sk-|ghp_|github_pat_|xox[a-z]-|AKIA|AIza)[A-Za-z0-9_-]{16,})"),
            is_plausible: |_| true,
        },
        SecretShape {
            what: "a JWT",
            pattern: word(r"(eyJ[A-Za-z0-9_-]{5,}\.[A-Za-z0-9_-]{2,}\.[A-Za-z0-9_-]{5,})"),
            is_plausible: |_| true,
        },
        SecretShape {
            what: "a bearer credential",
            pattern: word(r"(?:[Bb]earer|BEARER) +([A-Za-z0-9._~+/-]{8,}=*)"),
            is_plausible: is_credential,
        },
        SecretShape {
            what: "a password in a URL",
            pattern: pattern(r#":\\?/\\?/[^ \t\r\n/:@"?#]*:([^ \t\r\n/"]+)@"#),
            is_plausible: |password| !is_port_and_query(password),
        },
    ]
});

/// A quick test that rules out most text. It has no false negatives, even on escaped JSON.
pub(crate) fn is_worth_scanning(text: &str) -> bool {
    // No regex, so that a clean stream never loads the code that compiles one.
    static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let names = "oken OKEN ecret ECRET assw ASSW uthoriz UTHORIZ key Key KEY";
        let shapes = r"sk- ghp_ github_pat_ xox AKIA AIza eyJ earer EARER :// :\/ \u00";
        let hints = names.split(' ').chain(shapes.split(' '));
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(hints)
            .expect("the hints are constants")
    });
    HINTS.is_match(text)
}

/// Whether a value that stands under a secret's name may be a real one.
pub(crate) fn is_secret_value(value: &str) -> bool {
    value.chars().nth(MIN_SECRET_LENGTH - 1).is_some() && !is_stand_in(value)
}

/// The secrets in a decoded string that are known by their shape, or by `NAME=value`, in order.
pub(crate) fn hits(text: &str) -> Vec<Hit> {
    let mut hits = hits_by_shape(text);
    hits.extend(hits_in_assignments(text));
    hits.sort_by_key(|hit| hit.range.start);
    // A hit within another is kept only if its rule is graver.
    hits.dedup_by(|later, earlier| {
        later.range.end <= earlier.range.end && later.rule >= earlier.rule
    });
    hits
}

/// Where secrets stand in text of any kind, broken JSON included. For masking only: it errs on the safe side.
pub(crate) fn secrets_in_source(text: &str) -> Vec<Range<usize>> {
    /// The name may be bare or in any quotes. The value is a list, or a string in escaped, double or single quotes.
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"([A-Za-z0-9_-]+)\\*["']?[ \t]*:[ \t\r\n]*(\[[^\]\[]*|\\+"[^"\r\n]*[^"\r\n\\]|"(?:[^"\r\n\\]|\\.)*|'[^'\r\n]*)"#,
        )
    });
    let mut ranges = credential::in_har_text(text);
    if is_worth_scanning(text) {
        ranges.extend(hits(text).into_iter().map(|hit| hit.range));
        ranges.extend(secret_values(&MEMBER, text));
    }
    ranges
}

/// The values of the JSON members with a secret's name, in text that as a whole is not JSON.
pub(crate) fn secret_members(text: &str) -> Vec<Range<usize>> {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"[{,][ \t\r\n]*"([A-Za-z0-9_.-]+)" *: *(\[[^\]\[]*|"(?:[^"\r\n\\]|\\.)*)"#)
    });
    secret_values(&MEMBER, text)
}

fn hits_by_shape(text: &str) -> Vec<Hit> {
    let hit = |what: &str, range| Hit {
        rule: Rule::SecretByShape,
        what: what.into(),
        range,
    };
    let mut hits = Vec::new();
    for shape in SHAPES.iter() {
        for captures in shape.pattern.captures_iter(text) {
            if let Some(value) = captures.get(1)
                && !is_stand_in(value.as_str())
                && (shape.is_plausible)(value.as_str())
            {
                hits.push(hit(shape.what, value.range()));
            }
        }
    }
    for range in private_keys(text) {
        hits.push(hit("a private key", range));
    }
    hits
}

fn hits_in_assignments(text: &str) -> Vec<Hit> {
    static ASSIGNMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z][A-Za-z0-9_-]*)=(?:\\?["'])?([^ \t\r\n"'&;,=\\]+)"#));
    let mut hits = Vec::new();
    let mut from = 0;
    while let Some(captures) = ASSIGNMENT.captures_at(text, from)
        && let Some(value) = captures.get(2)
    {
        let name = &captures[1];
        if is_secret_value(value.as_str()) && is_secret_name(name) {
            hits.push(Hit {
                rule: Rule::SecretInAssignment,
                what: format!("a value for `{name}`"),
                range: value.range(),
            });
            from = value.end();
        } else {
            // In `--env=TOKEN=…` the value is itself a name.
            from = value.start();
        }
    }
    hits
}

/// `member` captures a name, and a value with its opening quote or bracket but not its closing one.
fn secret_values(member: &Regex, text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut from = 0;
    while let Some(captures) = member.captures_at(text, from)
        && let Some(value) = captures.get(2)
    {
        if !is_secret_name(&captures[1]) {
            // A value may itself hold members, so the search goes on inside it.
            from = value.start();
            continue;
        }
        for string in strings_in(value.as_str()) {
            if is_secret_value(string)
                && let Some(range) = range_within(text, string)
            {
                ranges.push(range);
            }
        }
        from = value.end();
    }
    ranges
}

/// The text of a string, or of each string in a list, without the quotes.
fn strings_in(value: &str) -> Vec<&str> {
    match value.strip_prefix('[') {
        Some(items) => items.split('"').skip(1).step_by(2).collect(),
        None => vec![value.trim_start_matches('\\').get(1..).unwrap_or_default()],
    }
}

/// Whether a value is masked already, or is a placeholder such as `${TOKEN}`.
fn is_stand_in(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    };
    let is_placeholder = value.starts_with("${")
        || value.starts_with("{{")
        || (value.starts_with('<') && value.ends_with('>'))
        || value.strip_prefix('$').is_some_and(is_variable);
    let bare = value.trim_matches(['[', ']', '<', '>']);
    value.contains("****")
        || value.bytes().all(|byte| byte == b'*')
        || bare.eq_ignore_ascii_case("redacted")
        || is_placeholder
}

/// Tells `Bearer 3f9a…` from "Bearer authentication" and `Bearer YOUR_ACCESS_TOKEN`.
fn is_credential(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_mixed_case =
        word.contains(|c: char| c.is_ascii_lowercase()) && word[1..].contains(char::is_uppercase);
    has_digit || (word.len() >= 16 && is_mixed_case)
}

/// In `http://localhost:3000?to=bob@a.example`, what stands between the colon and the `@` is no password.
fn is_port_and_query(text: &str) -> bool {
    text.split_once('?')
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok())
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_about_secrets_is_not_one() {
        let prose = "Use Bearer authentication: Bearer YOUR_ACCESS_TOKEN, task-0123456789abcdefgh, https://a.example:8080/x@y";
        let more = "Bearer token-authentication http://localhost:3000?to=bob@a.example pg://u:<password>@h pg://u:$DB_PASS@h";
        let headers = "from -----BEGIN PRIVATE KEY----- followed by base64 to -----END PRIVATE KEY----- in file2026name";
        let search = "HEAD = \"-----BEGIN PRIVATE KEY-----\";\nsrc/test/java/com/example/security/PemReaderTest.java";
        assert!(secret_members(r#"{"msg": "invalid token: 'undefined' was sent"}{"#).is_empty());
        assert!(
            [prose, more, headers, search]
                .iter()
                .all(|text| hits(text).is_empty())
        );
        assert_eq!(hits("Bearer sk-0123456789abcdefgh").len(), 1);
    }

    #[test]
    fn broken_source_is_still_searched() {
        let text = r#"{"note": "{\"password\": \"walrus-4471\"}", "token": ["otter-99120"], "apiKey": "heron-55"#;
        let found: Vec<_> = secrets_in_source(text)
            .into_iter()
            .map(|range| &text[range])
            .collect();
        assert_eq!(found, ["walrus-4471", "otter-99120", "heron-55"]);
    }
}
