//! What a value looks like, whatever its name.

use super::wordiness::{chunks, is_counting, is_number, is_random, segments};

/// Fewer characters than this are a flag or a word, not a credential.
const MIN_LENGTH: usize = 8;

/// They ask the reader to put a secret here, or say that this is none.
const PLACEHOLDER_WORDS: [&str; 24] = [
    "your",
    "yours",
    "here",
    "replace",
    "insert",
    "enter",
    "change",
    "changeme",
    "changeit",
    "placeholder",
    "dummy",
    "fake",
    "mock",
    "sample",
    "todo",
    "redacted",
    "hidden",
    "masked",
    "removed",
    "omitted",
    "invalid",
    "none",
    "null",
    "undefined",
];
/// What examples and defaults are made of.
const STOCK_WORDS: [&str; 46] = [
    "password",
    "passwd",
    "pass",
    "pwd",
    "pw",
    "word",
    "passphrase",
    "secret",
    "token",
    "key",
    "api",
    "apikey",
    "access",
    "refresh",
    "auth",
    "client",
    "bearer",
    "credentials",
    "my",
    "the",
    "a",
    "some",
    "super",
    "top",
    "very",
    "strong",
    "secure",
    "new",
    "old",
    "test",
    "testing",
    "demo",
    "default",
    "admin",
    "root",
    "user",
    "guest",
    "postgres",
    "foo",
    "bar",
    "baz",
    "abc",
    "xyz",
    "string",
    "required",
    "optional",
];

/// From the least to the most like a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Randomness {
    /// A mask, a placeholder, a template, a reference, or a sentence.
    StandIn,
    /// What examples use: `password123`, `abcdef123456`.
    Stock,
    Words,
    /// Words with digits or signs, as a person would choose.
    Chosen,
    Random,
}

pub(super) fn randomness_of(value: &str) -> Randomness {
    let is_a_time = value.parse::<jiff::Timestamp>().is_ok();
    if is_stand_in(value) || is_reference(value) || is_text(value) || is_a_time {
        return Randomness::StandIn;
    }
    if is_counting(value) || is_stock(value) {
        return Randomness::Stock;
    }
    if is_random(value) {
        return Randomness::Random;
    }
    if has_placeholder_word(value) {
        return Randomness::StandIn;
    }
    if value
        .chars()
        .all(|c| c.is_alphabetic() || "-_.".contains(c))
    {
        Randomness::Words
    } else {
        Randomness::Chosen
    }
}

/// Whether a value that the user gave as a credential is long enough to mask, and is not masked yet.
pub(crate) fn is_worth_masking(value: &str) -> bool {
    let is_json = value.contains('"');
    is_long_enough(value) && !is_masked(value) && (is_json || !is_template(value))
}

pub(super) fn is_long_enough(value: &str) -> bool {
    value.chars().nth(MIN_LENGTH - 1).is_some()
}

/// Whether it only stands where a secret would.
pub(super) fn is_stand_in(value: &str) -> bool {
    is_blanked(value) || value.to_ascii_lowercase().contains("example")
}

/// A mask, a template, or a few characters over and over.
pub(super) fn is_blanked(value: &str) -> bool {
    let symbols = value.chars().filter(|c| c.is_alphanumeric());
    let is_filler = symbols.collect::<foldhash::HashSet<_>>().len() <= 3;
    is_masked(value)
        || is_template(value)
        || is_filler
        || value.to_ascii_lowercase().contains("xxxxx")
}

pub(super) fn has_placeholder_word(value: &str) -> bool {
    let words = lower_words(value);
    let is_denied = words
        .array_windows()
        .any(|[first, second]| first == "not" && matches!(&**second, "a" | "real"));
    is_denied
        || words
            .iter()
            .any(|word| PLACEHOLDER_WORDS.contains(&&**word) || word.starts_with("your"))
}

/// Whether one of its words is itself the name of a secret, as in `db-password` or `accessToken2`.
pub(super) fn names_a_secret(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ["passw", "secret", "token", "key", "credential"]
        .iter()
        .any(|word| lower.contains(word))
}

/// Three or more words in one case, with hyphens or underscores between them.
pub(super) fn is_passphrase(value: &str) -> bool {
    chunks(value).count() >= 3
        && !value.contains(|c: char| c == '.' || c.is_uppercase())
        && !names_a_secret(value)
}

fn is_masked(value: &str) -> bool {
    let bare = value.trim_matches(['[', ']', '<', '>']);
    ["***", "•••", "...", "…"]
        .iter()
        .any(|mask| value.contains(mask))
        || bare.eq_ignore_ascii_case("redacted")
}

fn is_template(value: &str) -> bool {
    let is_within = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_variable = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_.:".contains(c))
            && !is_random(name)
    };
    ["${", "{{", "$(", "#{", "%(", "<%"]
        .iter()
        .any(|mark| value.contains(mark))
        || [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%')]
            .into_iter()
            .any(|(open, close)| is_within(open, close))
        || value.strip_prefix(['$', '@', ':']).is_some_and(is_variable)
}

/// Whether it says where a secret is kept: a path, an address, or a variable such as `process.env.KEY`.
fn is_reference(value: &str) -> bool {
    let is_short = |part: &str| part.len() < 12 || !is_random(part);
    let is_path = (value.starts_with(['/', '.', '~']) || is_resource_name(value))
        && value.contains('/')
        && chunks(value).all(is_short)
        && !value.contains(['+', '=']);
    let is_name = |part: &str| {
        part.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_$?!-/".contains(c))
            && is_short(part)
    };
    let is_dotted = value.contains('.')
        && value.split('.').all(is_name)
        && !value.ends_with('!')
        && !(is_random(value) && value.contains(char::is_numeric));
    let is_version = value.starts_with(['^', '~', '>', '=']) && value.contains('.');
    let is_wallet = value.len() == 42 && value.starts_with("0x");
    is_path
        || is_wallet
        || value.starts_with("env:")
        || is_dotted
        || is_version
        || ["://", "::", "->", "arn:", ":\\"]
            .iter()
            .any(|mark| value.contains(mark))
}

/// Such as `projects/7/secrets/db`.
fn is_resource_name(value: &str) -> bool {
    value.matches('/').count() >= 2 && !value.contains(char::is_uppercase)
}

/// A label or a sentence, in any script. A model's token starts with a space, a sign for one, or `_`.
fn is_text(value: &str) -> bool {
    let foreign = value.chars().filter(|c| !c.is_ascii()).count();
    value.contains(char::is_whitespace)
        || value.starts_with(['Ġ', '▁'])
        || (value.starts_with('_') && !is_random(value))
        || foreign * 2 > value.chars().count()
}

/// Stock words and counting digits alone, also if they are spelt as in `p@ssw0rd`.
fn is_stock(value: &str) -> bool {
    let is_plain = |text: &str| {
        let is_stock_word = |word: &String| {
            is_made_of_stock_words(word)
                || (is_number(word) && (word.len() == 1 || is_counting(word)))
        };
        lower_words(text).iter().all(is_stock_word)
    };
    let spelt_out = value
        .replace("%40", "a")
        .replace(['@', '4'], "a")
        .replace('0', "o")
        .replace('3', "e")
        .replace('$', "s");
    is_plain(value) || is_plain(&spelt_out)
}

fn is_made_of_stock_words(word: &str) -> bool {
    // The limit keeps the search short.
    word.is_empty()
        || (word.len() <= 32
            && STOCK_WORDS
                .iter()
                .filter_map(|stock| word.strip_prefix(stock))
                .any(is_made_of_stock_words))
}

fn lower_words(value: &str) -> Vec<String> {
    segments(value)
        .into_iter()
        .map(str::to_ascii_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_randomness_has_its_examples() {
        let examples = [
            (
                Randomness::StandIn,
                "${DB_PASS} $db_pass {{key}} <token> %TOKEN% your-key-here YOUR_KEY_1 sk-ab...9f xxxxxxxx",
            ),
            (
                Randomness::StandIn,
                "process.env.KEY ~/.ssh/id_ed25519 https://a.test/t0k3n ^9.0.2-rc.1 请输入您的登录密码 Ġapproximately",
            ),
            (
                Randomness::Stock,
                "password mysecretpassword P@ssw0rd admin123 abc123def456 12345678 test-api-key",
            ),
            (
                Randomness::Words,
                "swordfish brand-primary-hover Contraseña",
            ),
            (Randomness::Chosen, "walrus-4471 Summer2026! hunter2hunter2"),
            (
                Randomness::Random,
                "Zq7walrusKp93xw Tr0ub4dor&3 $2b$12$Kq8zX1vLm3Np /k9Xq2Lz8VbN4mT7+wY1c=",
            ),
        ];
        for (expected, values) in examples {
            for value in values.split(' ') {
                assert_eq!(randomness_of(value), expected, "{value}");
            }
        }
    }
}
