//! Values as the file has them: with no secret, no URL, and no great length.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::{
    diagnostic::Mask,
    finding::Flaw,
    json::Mismatch,
    text::{clip, digest, quote},
};

/// A text with more characters is stored as its start and its digests.
const LONGEST: usize = 160;
/// How many characters that start has.
const START: usize = 60;
/// Into how many stretches a long text is cut, so that a change can be placed.
const STRETCHES: usize = 8;

/// The value without what a shared file must not hold. Only this is ever digested.
pub(super) fn hide(value: &Value, mask: &Mask) -> Value {
    match value {
        Value::String(text) => hide_text(text, mask).into(),
        Value::Array(_) | Value::Object(_) => {
            let text = value.to_string();
            let hidden = hide_text(&text, mask);
            if hidden == text && !is_long(&text) {
                value.clone()
            } else {
                hidden.into()
            }
        }
        _ => value.clone(),
    }
}

pub(super) fn hide_text(text: &str, mask: &Mask) -> String {
    without_urls(without_secrets(text, mask))
}

/// A mask keeps the length of a secret, and this does not.
fn without_secrets(text: &str, mask: &Mask) -> String {
    let masked = mask.apply(text);
    let mut hidden = String::new();
    let mut offset = 0;
    for run in masked
        .as_bytes()
        .chunk_by(|a, b| (*a == b'*') == (*b == b'*'))
    {
        let range = offset..offset + run.len();
        offset = range.end;
        let is_masked = text.as_bytes().get(range.clone()) != Some(run);
        hidden += if is_masked { "***" } else { &masked[range] };
    }
    hidden
}

/// Each URL becomes a digest. A local server's port is left out of it, since that may change with each run.
fn without_urls(text: String) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        let local = r"(localhost|127\.0\.0\.1|\[::1\])(?::[0-9]+)?";
        let url = format!(r#"([A-Za-z][A-Za-z0-9+]*://)(?:{local})?([^\s"'`<>\]\\]*)"#);
        crate::text::pattern(&url)
    });
    if !text.contains("://") {
        return text;
    }
    let stand_in = |url: &Captures| {
        let parts = url.iter().skip(1).flatten();
        let url: String = parts.map(|part| part.as_str()).collect();
        format!("<url#{}>", &digest(&url)[..8])
    };
    URL.replace_all(&text, stand_in).into_owned()
}

pub(super) fn shorten(value: &Value) -> Value {
    match value {
        Value::String(text) => shorten_text(text).into(),
        _ => value.clone(),
    }
}

/// A long text becomes `START… #LENGTH:DIGEST:MARKS`, with a mark of two digits for each stretch.
pub(super) fn shorten_text(text: &str) -> String {
    if !is_long(text) {
        return text.into();
    }
    let letters: Vec<_> = text.chars().collect();
    let stretches = letters.chunks(letters.len().div_ceil(STRETCHES));
    let marks: String = stretches.map(mark_of).collect();
    format!(
        "{} #{}:{}:{marks}",
        clip(text, START),
        letters.len(),
        digest(text)
    )
}

fn is_long(text: &str) -> bool {
    text.chars().nth(LONGEST).is_some()
}

fn mark_of(stretch: &[char]) -> String {
    digest(&String::from_iter(stretch))[14..].into()
}

/// Whether `found` is a number on the way from `known` to `wanted`, so that nothing new is wrong with it.
/// No text is: one that loses a single word can say the opposite.
pub(super) fn is_nearer(known: &Value, found: &Value, wanted: &Value) -> bool {
    match (known.as_f64(), found.as_f64(), wanted.as_f64()) {
        (Some(known), Some(found), Some(wanted)) => {
            (known.min(wanted)..=known.max(wanted)).contains(&found)
        }
        _ => false,
    }
}

/// Says where a value differs from the one that the file has. `found` is hidden, but whole.
pub(super) fn describe_change(known: &Value, found: &Value) -> String {
    let (was, now) = match (known, found) {
        (Value::String(known), Value::String(found)) => {
            if let Some(change) = change_past_the_start(known, found) {
                return change;
            }
            let difference = Mismatch::of_texts(known, found);
            (difference.expected, difference.found)
        }
        _ => (Flaw::show(known), Flaw::show(found)),
    };
    format!("It was: {was}\nIt is:  {now}")
}

/// `None` unless the known text is a long one, whose start `found` still has.
fn change_past_the_start(known: &str, found: &str) -> Option<String> {
    let (start, digests) = known.rsplit_once("… #")?;
    let [length, _, marks] = digests.split(':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let length = length.parse().ok().filter(|length| *length > LONGEST)?;
    if !found.starts_with(start) {
        return None;
    }
    let letters: Vec<_> = found.chars().collect();
    let size = usize::div_ceil(length, STRETCHES);
    let stretches = letters[..length.min(letters.len())].chunks(size);
    let pairs = stretches.zip(marks.as_bytes().chunks(2));
    let agreed = pairs.take_while(|(stretch, mark)| mark_of(stretch).as_bytes() == *mark);
    let from = (agreed.count() * size).min(length).min(letters.len());
    let rest = quote(&String::from_iter(&letters[from..]));
    let place = if from < length {
        let to = length.min(from + size);
        format!("They first differ between characters {} and {to}", from + 1)
    } else {
        "They differ after the old end".into()
    };
    Some(format!(
        "It had {length} characters, and has {}. {place}, where it now reads {rest}.",
        letters.len()
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn hidden(text: &str) -> String {
        hide_text(text, &Mask::default())
    }

    #[test]
    fn neither_a_secret_nor_its_length_is_kept() {
        assert_eq!(hidden("**é** PASSWORD=swordfish1"), "**é** PASSWORD=***");
        assert_eq!(
            hidden("pg://me:swordfish@db"),
            hidden("pg://me:a-longer-one@db")
        );
    }

    #[test]
    fn urls_stay_apart_but_for_a_local_port() {
        assert!(hidden("see https://a.test/x now").ends_with("> now"));
        assert!(!hidden("see https://a.test/x now").contains("a.test"));
        assert_ne!(hidden("https://a.test/x"), hidden("https://a.test/y"));
        assert_ne!(hidden("https://a.test:1/x"), hidden("https://a.test:2/x"));
        assert_eq!(
            hidden("http://localhost:1/x"),
            hidden("http://localhost:2/x")
        );
    }

    #[test]
    fn nearer_is_only_what_has_nothing_new_wrong() {
        for (known, found, wanted, expected) in [
            (json!(9), json!(7), json!(5), true),
            (json!(9), json!(10), json!(5), false),
            (json!(9), json!(4), json!(5), false),
            (json!("a b c"), json!("a bc"), json!("abc"), false),
            (json!("a"), json!("ab"), json!("abc"), false),
            (json!(null), json!(1), json!(2), false),
        ] {
            assert_eq!(
                is_nearer(&known, &found, &wanted),
                expected,
                "{known} {found}"
            );
        }
    }

    #[test]
    fn a_change_far_into_a_long_text_is_placed() {
        let old = "é".repeat(400);
        let known = shorten(&json!(old));
        let changed = format!("{}new{}", "é".repeat(352), "é".repeat(2));
        assert_eq!(
            describe_change(&known, &json!(changed)),
            r#"It had 400 characters, and has 357. They first differ between characters 351 and 400, where it now reads "éénewéé"."#
        );
        assert_eq!(
            describe_change(&known, &json!(old + "!")),
            r#"It had 400 characters, and has 401. They differ after the old end, where it now reads "!"."#
        );
    }
}
