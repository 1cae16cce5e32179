//! The part of a long text that a message quotes.

use crate::text::{collapse_space, quote};

/// In characters. With its ellipses, it is within what [`quote`] keeps.
const LENGTH: usize = 110;
/// How much stands before the place of interest.
const LEAD: usize = 30;
/// A shorter likeness is mere chance.
const MIN_LIKENESS: usize = 3;

/// Quotes the part that is most like `wanted`, or else the end, where a conversation is newest.
pub(super) fn nearest_to(text: &str, wanted: &str) -> String {
    let text = collapse_space(text);
    let wanted = collapse_space(wanted).to_ascii_lowercase();
    let place = longest_end_of(&wanted, &text.to_ascii_lowercase());
    around(&text, place.unwrap_or(text.len()))
}

/// Quotes the text around a byte offset.
pub(super) fn around(text: &str, offset: usize) -> String {
    let start_of_last = |text: &str, characters| {
        let last = text.char_indices().rev().take(characters).last();
        last.map_or(0, |(start, _)| start)
    };
    let start = start_of_last(&text[..offset], LEAD).min(start_of_last(text, LENGTH));
    let part: String = text[start..].chars().take(LENGTH).collect();
    let before = if start > 0 { "…" } else { "" };
    let after = if start + part.len() < text.len() {
        "…"
    } else {
        ""
    };
    quote(&format!("{before}{}{after}", collapse_space(&part)))
}

/// Where the text has the longest start or end of `wanted`. Of a start, it is the place where the two part.
fn longest_end_of(wanted: &str, text: &str) -> Option<usize> {
    let cuts: Vec<_> = wanted
        .char_indices()
        .map(|(at, _)| at)
        .chain([wanted.len()])
        .collect();
    let start = &wanted[..cuts[cuts.partition_point(|&at| text.contains(&wanted[..at])) - 1]];
    let end = &wanted[cuts[cuts.partition_point(|&at| !text.contains(&wanted[at..]))]..];
    if start.len().max(end.len()) < MIN_LIKENESS {
        None
    } else if start.len() >= end.len() {
        Some(text.rfind(start)? + start.len())
    } else {
        text.rfind(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_is_quoted_whole() {
        assert_eq!(nearest_to("Hello,\n  渡轮", "bye"), "\"Hello, 渡轮\"");
        assert_eq!(nearest_to("Hello", ""), "\"Hello\"");
    }

    #[test]
    fn of_a_long_text_the_part_that_is_most_alike_is_quoted() {
        let filler = "渡".repeat(500);
        let text = format!("{filler} The ferry leaves at ten. {filler} Send");
        for wanted in ["the ferry leaves at nine", "A boat leaves at ten."] {
            let excerpt = nearest_to(&text, wanted);
            assert!(excerpt.contains("The ferry leaves at ten."), "{excerpt}");
            assert!(excerpt.starts_with("\"…") && excerpt.ends_with("…\""));
        }
        assert!(nearest_to(&text, "Zulu").ends_with("渡 Send\""));
    }
}
