//! PEM private keys. Their lines may be indented, numbered, quoted or marked as in a diff.

use std::{ops::Range, sync::LazyLock};

use regex::{Match, Regex};

use crate::text::pattern;

/// Room for the headers of an encrypted key, before its first line.
const MAX_LEAD: usize = 160;
/// Room for what stands between two lines.
const MAX_GAP: usize = 40;
/// Base64 of this length is a full line of a key, and no word.
const FULL_LINE: usize = 40;
/// How the base64 of a DER key and of an OpenSSH key start.
const KEY_STARTS: [&str; 2] = ["M", "b3BlbnNz"];

static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"));
/// A run of base64, or the dashes of the footer.
static LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"-----|[A-Za-z0-9+/][A-Za-z0-9+/=\\]{3,}"));

/// The body of each key, without its header and footer.
pub(super) fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut keys = Vec::new();
    for header in HEADER.find_iter(text) {
        if let Some(body) = body_in(&text[header.end()..], header.as_str()) {
            keys.push(header.end() + body.start..header.end() + body.end);
        }
    }
    keys
}

/// `rest` is all that follows the header.
fn body_in(rest: &str, header: &str) -> Option<Range<usize>> {
    let mut lines = LINE
        .find_iter(rest)
        .take_while(|line| line.as_str() != "-----");
    let mut body = lines
        .by_ref()
        .take_while(|line| line.start() < MAX_LEAD)
        .find(|line| is_first_line(line.as_str(), &rest[..line.start()], header))?
        .range();
    for line in lines {
        if !is_next_line(line, &rest[body.end..line.start()]) {
            break;
        }
        body.end = line.end();
    }
    Some(body)
}

/// A path or a URL after the header is made of the same characters as a key.
fn is_first_line(line: &str, before: &str, header: &str) -> bool {
    // An escaped line break leaves its letter in front of the line.
    let unescaped = line.trim_start_matches(['n', 'r', 't', '\\']);
    let starts_a_key = KEY_STARTS.iter().any(|start| unescaped.starts_with(start));
    let has_headers = before.contains("DEK-Info") || header.contains("BLOCK");
    if line.len() >= FULL_LINE && (starts_a_key || has_headers) {
        return true;
    }
    let follows_header = before
        .trim_matches([' ', '\t', '\r', '\n', '\\'])
        .is_empty();
    let is_word = !line.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    let is_path = line.matches('/').count() >= 3;
    follows_header && line.len() >= 8 && !is_word && !is_path
}

/// Source code joins quoted lines with `+`, and the key goes on. JSON goes on to its next member.
fn is_next_line(line: Match, gap: &str) -> bool {
    if gap.len() >= MAX_GAP {
        return false;
    }
    let has_left_string = gap.contains('"') && gap.contains([',', ':', ';', '}']);
    !has_left_string || line.len() >= FULL_LINE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(after_header: &str, expected: &[&str]) {
        let text = format!("-----BEGIN PRIVATE KEY-----{after_header}");
        let found: Vec<_> = private_keys(&text)
            .into_iter()
            .map(|key| &text[key])
            .collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_key_runs_to_its_footer_or_to_the_end_of_its_string() {
        check("\nMadeUp01\nMadeUp02\n-----END", &["MadeUp01\nMadeUp02"]);
        check("\nMadeUp01\" + \"MadeUp02\"", &["MadeUp01\" + \"MadeUp02"]);
        check("\nMadeUp01\", \"title\": 1", &["MadeUp01"]);
    }

    #[test]
    fn a_word_or_a_path_after_the_header_is_no_key() {
        check(" followed by base64", &[]);
        check("\nsrc/test/java/PemReader", &[]);
    }
}
