//! Plays type the same words, so each puts a tag of invisible characters after its prompts. No rule or spec sees a tag.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

/// The invisible operators of mathematics, which editors and `trim` leave alone.
const DIGITS: [char; 4] = ['\u{2061}', '\u{2062}', '\u{2063}', '\u{2064}'];
const LENGTH: usize = 12;

static TAG: LazyLock<Regex> =
    LazyLock::new(|| crate::text::pattern(&format!("[{}]{{{LENGTH}}}", String::from_iter(DIGITS))));

pub(super) fn new() -> String {
    (0..LENGTH)
        .map(|_| DIGITS[fastrand::usize(..DIGITS.len())])
        .collect()
}

pub(super) fn all_in(text: &str) -> Vec<&str> {
    TAG.find_iter(text).map(|it| it.as_str()).collect()
}

pub(crate) fn without_tags(text: &str) -> Cow<'_, str> {
    TAG.replace_all(text, "")
}
