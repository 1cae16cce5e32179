//! What counts as a secret in a piece of text.

use std::{ops::Range, sync::LazyLock};

use crate::finding::Rule;
use regex::Regex;

/// The secrets that one fixture holds, for masking.
#[derive(Default)]
pub(crate) struct Secrets {
    pub values: foldhash::HashSet<String>,
    /// Deltas that hold only a piece of a secret, with the place of that piece.
    pub pieces: Vec<(String, Range<usize>)>,
    /// The values that have had a finding, each with the gravest rule.
    pub(super) reported: foldhash::HashMap<String, Rule>,
}

pub(super) struct Hit {
    pub rule: Rule,
    /// "a JWT": for the message.
    pub what: String,
    pub range: Range<usize>,
}

/// A quick test that rules out most text. It has no false negatives, even on escaped JSON.
pub(super) fn is_worth_scanning(text: &str) -> bool {
    static HINTS: LazyLock<Regex> = LazyLock::new(|| {
        let names = "oken|OKEN|ecret|ECRET|assw|ASSW|uthoriz|UTHORIZ|key|Key|KEY";
        pattern(&format!(
            r"{names}|sk-|ghp_|github_pat_|xox|AKIA|AIza|eyJ|earer|EARER|://|:\\/|\\u00"
        ))
    });
    HINTS.is_match(text)
}

pub(super) fn is_secret_name(key: &str) -> bool {
    if !is_worth_scanning(key) {
        return false;
    }
    let words = words(key);
    let words: Vec<_> = words.split_whitespace().collect();
    let names_a_secret = matches!(
        words[..],
        [
            ..,
            "token" | "secret" | "password" | "passwd" | "authorization" | "apikey"
        ] | [.., "api" | "secret" | "access" | "private", "key"]
    );
    names_a_secret
        && !words
            .iter()
            .any(|word| matches!(*word, "page" | "next" | "cursor" | "continuation" | "sync"))
}

pub(super) fn is_secret_value(value: &str) -> bool {
    value.chars().nth(7).is_some() && !is_mask(value)
}

/// The secrets in a decoded string that are known by their shape, or by `NAME=value`.
pub(super) fn hits(text: &str) -> Vec<Hit> {
    static SHAPES: LazyLock<[(&str, Regex); 4]> = LazyLock::new(|| {
        // A word also starts after a terminal's colour code, and after an escape, since source text is scanned undecoded.
        let word = |shape: &str| pattern(&format!(r"(?:(?-u:\b)|\\[nrt]|\[[0-9;]*m){shape}"));
        [
            (
                "a provider key",
                word(r"((?:sk-|ghp_|github_pat_|xox[a-z]-|AKIA|AIza)[A-Za-z0-9_-]{16,})"),
            ),
            (
                "a JWT",
                word(r"(eyJ[A-Za-z0-9_-]{5,}\.[A-Za-z0-9_-]{2,}\.[A-Za-z0-9_-]{5,})"),
            ),
            (
                BEARER,
                word(r"(?:[Bb]earer|BEARER) +([A-Za-z0-9._~+/-]{8,}=*)"),
            ),
            (
                "a password in a URL",
                pattern(r#":\\?/\\?/[^ \t\r\n/:@"?#]*:([^ \t\r\n/"]+)@"#),
            ),
        ]
    });
    static ASSIGNMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z][A-Za-z0-9_-]*)=(?:\\?["'])?([^ \t\r\n"'&;,=\\]+)"#));
    const BEARER: &str = "a bearer credential";

    let mut found: Vec<Hit> = Vec::new();
    for (what, shape) in SHAPES.iter() {
        for value in shape
            .captures_iter(text)
            .filter_map(|captures| captures.get(1))
        {
            let is_port = |text: &str| {
                text.split_once('?')
                    .is_some_and(|(port, _)| port.parse::<u16>().is_ok())
            };
            if !is_mask(value.as_str())
                && !is_port(value.as_str())
                && (*what != BEARER || is_credential(value.as_str()))
            {
                found.push(Hit {
                    rule: Rule::SecretByShape,
                    what: (*what).into(),
                    range: value.range(),
                });
            }
        }
    }
    let key = |range| Hit {
        rule: Rule::SecretByShape,
        what: "a private key".into(),
        range,
    };
    found.extend(private_keys(text).map(key));
    let mut from = 0;
    while let Some((name, value)) = ASSIGNMENT
        .captures_at(text, from)
        .and_then(|it| it.get(1).zip(it.get(2)))
    {
        // In `--env=TOKEN=…` the value is itself a name.
        from = value.start();
        if is_secret_value(value.as_str()) && is_secret_name(name.as_str()) {
            let what = format!("a value for `{}`", name.as_str());
            found.push(Hit {
                rule: Rule::SecretInAssignment,
                what,
                range: value.range(),
            });
            from = value.end();
        }
    }
    found.sort_by_key(|hit| hit.range.start);
    found.dedup_by(|later, earlier| {
        later.range.end <= earlier.range.end && later.rule >= earlier.rule
    });
    found
}

/// The body of each PEM key. Its lines may be indented, numbered or marked as in a diff.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    static HEADER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"));
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"-----|[A-Za-z0-9+/][A-Za-z0-9+/=\\]{3,}"));
    /// Room for the headers of an encrypted key, and for what stands between two lines.
    const GAPS: (usize, usize) = (160, 40);

    HEADER.find_iter(text).filter_map(|header| {
        let body = &text[header.end()..];
        let mut lines = LINE
            .find_iter(body)
            .take_while(|line| line.as_str() != "-----");
        // A path or a URL after the header is made of the same characters.
        let is_base64 = |line: &regex::Match| {
            let (before, text) = (&body[..line.start()], line.as_str());
            let is_first = before
                .trim_matches([' ', '\t', '\r', '\n', '\\'])
                .is_empty();
            let is_mixed = text.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
            let starts_a_key = ["M", "b3BlbnNz"].iter().any(|start| {
                text.trim_start_matches(['n', 'r', 't', '\\'])
                    .starts_with(start)
            });
            let has_headers = before.contains("DEK-Info") || header.as_str().contains("BLOCK");
            (text.len() >= 40 && (starts_a_key || has_headers))
                || (is_first && text.len() >= 8 && is_mixed && text.matches('/').count() < 3)
        };
        let mut key = lines
            .by_ref()
            .take_while(|line| line.start() < GAPS.0)
            .find(is_base64)?
            .range();
        while let Some(line) = lines.next().filter(|line| line.start() - key.end < GAPS.1) {
            // Source code joins quoted lines with `+`. JSON goes on to its next member.
            let between = &body[key.end..line.start()];
            if between.contains('"') && between.contains([',', ':', ';', '}']) && line.len() < 40 {
                break;
            }
            key.end = line.end();
        }
        Some(header.end() + key.start..header.end() + key.end)
    })
}

/// Where secrets stand in text of any kind, broken JSON included. For masking only: it errs on the safe side.
pub(crate) fn secrets_in_source(text: &str) -> Vec<Range<usize>> {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"([A-Za-z0-9_-]+)\\*["']?[ \t]*:[ \t\r\n]*(\[[^\]\[]*|\\+"[^"\r\n]*[^"\r\n\\]|"(?:[^"\r\n\\]|\\.)*|'[^'\r\n]*)"#,
        )
    });
    if !is_worth_scanning(text) {
        return Vec::new();
    }
    hits(text)
        .into_iter()
        .map(|hit| hit.range)
        .chain(secret_values(&MEMBER, text))
        .collect()
}

/// The values of the JSON members with a secret's name, in text that as a whole is not JSON.
pub(super) fn secret_members(text: &str) -> Vec<Range<usize>> {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"[{,][ \t\r\n]*"([A-Za-z0-9_.-]+)" *: *(\[[^\]\[]*|"(?:[^"\r\n\\]|\\.)*)"#)
    });
    secret_values(&MEMBER, text)
}

/// `member` captures a name and its value.
fn secret_values(member: &Regex, text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut from) = (Vec::new(), 0);
    while let Some(captures) = member.captures_at(text, from) {
        let Some(value) = captures.get(2) else { break };
        // A value may itself hold members, so the search goes on inside it.
        from = value.start();
        if is_secret_name(&captures[1]) {
            from = value.end();
            let is_list = value.as_str().starts_with('[');
            let inside = value
                .as_str()
                .trim_start_matches('\\')
                .get(1..)
                .unwrap_or_default();
            let strings = inside
                .split(|c| is_list && c == '"')
                .skip(usize::from(is_list))
                .step_by(2);
            let strings = strings.filter(|string| is_secret_value(string));
            ranges
                .extend(strings.filter_map(|string| crate::text::Span::of(string).range_in(text)));
        }
    }
    ranges
}

fn is_mask(value: &str) -> bool {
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
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
    has(u8::is_ascii_digit)
        || (word.len() >= 16
            && has(u8::is_ascii_lowercase)
            && word[1..].contains(char::is_uppercase))
}

/// A camel, snake or kebab case name as lower-case words with spaces between.
fn words(key: &str) -> String {
    let chars: Vec<_> = key.chars().collect();
    let mut words = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let follows_lower = at > 0 && !chars[at - 1].is_uppercase();
        if c.is_uppercase()
            && (follows_lower || chars.get(at + 1).is_some_and(|next| next.is_lowercase()))
        {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    words
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_into_words() {
        for name in [
            "apiKey",
            "OPENAI_API_KEY",
            "x-api-key",
            "APIKey",
            "accessToken",
            "Authorization",
            "db.passwd",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "inputTokens",
            "max_tokens",
            "tokenUsage",
            "nextPageToken",
            "syncToken",
            "key",
            "monkey",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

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
