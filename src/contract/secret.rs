//! What counts as a secret in a piece of text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::Rule;

/// The secrets that one fixture holds, for masking.
#[derive(Default)]
pub struct Secrets {
    pub values: foldhash::HashSet<String>,
    /// Deltas that hold only a piece of a secret, with the place of that piece.
    pub pieces: Vec<(String, Range<usize>)>,
}

pub struct Hit {
    pub rule: Rule,
    /// "a JWT": for the message.
    pub what: String,
    pub range: Range<usize>,
}

/// A quick test that rules out most text. It has no false negatives, even on escaped JSON.
pub fn is_worth_scanning(text: &str) -> bool {
    static HINTS: LazyLock<Regex> = LazyLock::new(|| {
        let names = "oken|OKEN|ecret|ECRET|assw|ASSW|uthoriz|UTHORIZ|key|Key|KEY";
        pattern(&format!(r"{names}|sk-|ghp_|github_pat_|xox|AKIA|AIza|eyJ|earer|://|:\\/|\\u00"))
    });
    HINTS.is_match(text)
}

pub fn is_secret_name(key: &str) -> bool {
    if !is_worth_scanning(key) {
        return false;
    }
    let words = words(key);
    let words: Vec<_> = words.split_whitespace().collect();
    let names_a_secret = matches!(
        words[..],
        [.., "token" | "secret" | "password" | "passwd" | "authorization" | "apikey"]
            | [.., "api" | "secret" | "access" | "private", "key"]
    );
    names_a_secret && !words.iter().any(|word| matches!(*word, "page" | "next" | "cursor" | "continuation" | "sync"))
}

pub fn is_secret_value(value: &str) -> bool {
    value.chars().nth(7).is_some() && !is_mask(value)
}

/// The secrets in a decoded string that are known by their shape, or by `NAME=value`.
pub fn hits(text: &str) -> Vec<Hit> {
    static SHAPES: LazyLock<[(&str, Regex); 5]> = LazyLock::new(|| {
        // An escape such as `\n` also starts a word, since source text is scanned undecoded.
        let word = |shape: &str| pattern(&format!(r"(?:(?-u:\b)|\\[nrt]){shape}"));
        [
            ("a provider key", word(r"((?:sk-|ghp_|github_pat_|xox[a-z]-|AKIA|AIza)[A-Za-z0-9_-]{16,})")),
            ("a JWT", word(r"(eyJ[A-Za-z0-9_-]{5,}\.[A-Za-z0-9_-]{2,}\.[A-Za-z0-9_-]{5,})")),
            (BEARER, word(r"[Bb]earer +([A-Za-z0-9._~+/-]{8,}=*)")),
            (
                "a private key",
                pattern(r"PRIVATE KEY(?: BLOCK)?-----[ \r\n]*([A-Za-z0-9+/=:\\-]{8,}[A-Za-z0-9+/=\r\n\\]*)"),
            ),
            ("a password in a URL", pattern(r#":\\?/\\?/[^ \t\r\n/:@"]*:([^ \t\r\n/@"]+)@"#)),
        ]
    });
    static ASSIGNMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z][A-Za-z0-9_-]*)=(?:\\?["'])?([^ \t\r\n"'&;,=\\]+)"#));
    const BEARER: &str = "a bearer credential";

    let mut found: Vec<Hit> = Vec::new();
    for (what, shape) in SHAPES.iter() {
        for value in shape.captures_iter(text).filter_map(|captures| captures.get(1)) {
            if !is_mask(value.as_str()) && (*what != BEARER || is_credential(value.as_str())) {
                found.push(Hit { rule: Rule::SecretByShape, what: (*what).into(), range: value.range() });
            }
        }
    }
    for captures in ASSIGNMENT.captures_iter(text) {
        let named = captures.get(2).filter(|value| is_secret_value(value.as_str()) && is_secret_name(&captures[1]));
        let what = || format!("a value for `{}`", &captures[1]);
        found.extend(named.map(|value| Hit { rule: Rule::SecretInAssignment, what: what(), range: value.range() }));
    }
    found.sort_by_key(|hit| hit.range.start);
    found.dedup_by(|later, earlier| later.range.end <= earlier.range.end && later.rule >= earlier.rule);
    found
}

/// Where secrets stand in text of any kind, broken JSON included. For masking only: it errs on the safe side.
pub fn secrets_in_source(text: &str) -> Vec<Range<usize>> {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"([A-Za-z0-9_-]+)\\*["']?[ \t]*:[ \t\r\n]*(\[[^\]\[]*|\\+"[^"\r\n]*[^"\r\n\\]|"(?:[^"\r\n\\]|\\.)*|'[^'\r\n]*)"#,
        )
    });
    if !is_worth_scanning(text) {
        return Vec::new();
    }
    let mut ranges: Vec<_> = hits(text).into_iter().map(|hit| hit.range).collect();
    let mut from = 0;
    while let Some(captures) = MEMBER.captures_at(text, from) {
        let Some(value) = captures.get(2) else { break };
        // A value may itself hold members, so the search goes on inside it.
        from = value.start();
        if is_secret_name(&captures[1]) {
            from = value.end();
            let is_list = value.as_str().starts_with('[');
            let inside = value.as_str().trim_start_matches('\\').get(1..).unwrap_or_default();
            let strings = inside.split(|c| is_list && c == '"').skip(usize::from(is_list)).step_by(2);
            let strings = strings.filter(|string| is_secret_value(string));
            ranges.extend(strings.filter_map(|string| crate::text::Span::of(string).range_in(text)));
        }
    }
    ranges
}

fn is_mask(value: &str) -> bool {
    let is_placeholder = value.starts_with("${") || value.starts_with("{{");
    let bare = value.trim_matches(['[', ']', '<', '>']);
    value.contains("****")
        || value.bytes().all(|byte| byte == b'*')
        || bare.eq_ignore_ascii_case("redacted")
        || is_placeholder
}

/// Tells `Bearer 3f9a…` from "Bearer authentication" and `Bearer YOUR_ACCESS_TOKEN`.
fn is_credential(word: &str) -> bool {
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
    has(u8::is_ascii_digit) || (word.len() >= 16 && has(u8::is_ascii_lowercase))
}

/// A camel, snake or kebab case name as lower-case words with spaces between.
fn words(key: &str) -> String {
    let chars: Vec<_> = key.chars().collect();
    let mut words = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let follows_lower = at > 0 && !chars[at - 1].is_uppercase();
        if c.is_uppercase() && (follows_lower || chars.get(at + 1).is_some_and(|next| next.is_lowercase())) {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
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
        for name in ["apiKey", "OPENAI_API_KEY", "x-api-key", "APIKey", "accessToken", "Authorization", "db.passwd"] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["inputTokens", "max_tokens", "tokenUsage", "nextPageToken", "syncToken", "key", "monkey"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn prose_about_secrets_is_not_one() {
        let prose =
            "Use Bearer authentication: Bearer YOUR_ACCESS_TOKEN, task-0123456789abcdefgh, https://a.example:8080/x@y";
        assert!(hits(prose).is_empty());
        assert_eq!(hits("Bearer sk-0123456789abcdefgh").len(), 1);
    }

    #[test]
    fn broken_source_is_still_searched() {
        let text = r#"{"note": "{\"password\": \"walrus-4471\"}", "token": ["otter-99120"], "apiKey": "heron-55"#;
        let found: Vec<_> = secrets_in_source(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["walrus-4471", "otter-99120", "heron-55"]);
    }
}
