//! Tells one secret from another in a file that is shared, without helping anyone to guess either.

use std::ops::Range;

use crate::text::digest;

/// Stands for a secret of any length.
const HIDDEN: &str = "***";
/// A provider draws what follows one of these at random.
const ISSUED: [&str; 4] = ["AKIA", "AIza", "ghp_", "github_pat_"];
/// How many bytes to each side of a secret may belong to its word.
const MAX_REACH: usize = 200;

/// The `word` around a secret, with 24 bits of a digest if the secret is far too random to guess.
/// Of any other secret it tells nothing, since even a few bits would let guesses be sifted offline.
pub(crate) fn fingerprint(secret: &str, word: &str) -> String {
    let word = if word.is_empty() { HIDDEN } else { word };
    if is_random(secret) {
        format!("{word} #{}", &digest(secret)[..6])
    } else {
        word.into()
    }
}

/// What stands with a secret between spaces or quotes, such as the rest of a URL.
pub(crate) fn word_around(text: &str, secret: &Range<usize>) -> String {
    let is_edge = |letter: char| letter.is_whitespace() || "\"'`".contains(letter);
    let start = text.ceil_char_boundary(secret.start.saturating_sub(MAX_REACH));
    let end = text.floor_char_boundary(secret.end + MAX_REACH);
    let before = text[start..secret.start].rsplit(is_edge).next();
    let after = text[secret.end..end].split(is_edge).next();
    [before, Some(HIDDEN), after]
        .into_iter()
        .flatten()
        .collect()
}

/// People write words, with a few digits and capitals. A machine mixes them all along.
fn is_random(secret: &str) -> bool {
    let symbols: Vec<_> = secret.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let distinct = symbols.iter().collect::<foldhash::HashSet<_>>().len();
    if ISSUED.iter().any(|start| secret.starts_with(start)) {
        return distinct >= 10;
    }
    // A capital before a small letter is only the start of a word.
    let is_break = |[first, second]: &&[u8; 2]| {
        first.is_ascii_digit() != second.is_ascii_digit()
            || (first.is_ascii_lowercase() && second.is_ascii_uppercase())
    };
    let breaks = symbols.array_windows().filter(is_break).count();
    symbols.len() >= 24 && distinct >= 12 && breaks >= 10
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_machine_drew_has_a_digest() {
        for (secret, has_digest) in [
            ("hunter2hunter2", false),
            ("Tr0ub4dor&3", false),
            ("CorrectHorseBatteryStaple2026", false),
            ("sk-my-own-gateway-key-2026-01", false),
            ("a1a1a1a1a1a1a1a1a1a1a1a1a1a1", false),
            ("AKIAXXXXXXXXXXXXXXXX", false),
            ("AKIAQWJZNDKRTPLMVB7H", true),
            ("sk-q7Zr2LmX9vB4nT6yK1pW8dF3hJ5s", true),
            ("3f2b8c1e-9a47-4d60-b5e3-7c0a1d92f6e8", true),
        ] {
            assert_eq!(fingerprint(secret, "") != HIDDEN, has_digest, "{secret}");
        }
    }

    #[test]
    fn the_word_has_neither_the_secret_nor_its_length() {
        let text = "é use \"pg://me:swordfish@db/x\" now";
        let start = text.find("swordfish").unwrap();
        assert_eq!(word_around(text, &(start..start + 9)), "pg://me:***@db/x");
    }
}
