//! Small pieces of messages: counts, lists and quotations.

use std::borrow::Cow;

/// "1 event", "2 events".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", with `conjunction` before the last.
pub(crate) fn code_list(
    words: impl IntoIterator<Item = impl AsRef<str>>,
    conjunction: &str,
) -> String {
    let mut words: Vec<_> = words
        .into_iter()
        .map(|word| format!("`{}`", word.as_ref()))
        .collect();
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} {conjunction} {last}", words.join(", ")),
        Some(only) => only,
        None => String::new(),
    }
}

/// At most `limit` characters, then an ellipsis.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// A user's string inside a message: clipped, and quoted as JSON.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(clip(text, 120)).to_string()
}

/// Text as a reader sees it: trimmed, each run of white space one space.
pub(crate) fn collapse_space(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A short stand-in for a long text. Baselines store it, so it must never change: it is FNV-1a.
pub(crate) fn digest(text: &str) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    let mut hash = OFFSET_BASIS;
    for byte in text.bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(PRIME);
    }
    format!("{hash:016x}")
}

/// A path in the state without what stands in brackets: `calls[0].status` as `calls.status`.
pub(crate) fn without_indices(path: &str) -> String {
    let outside = |piece| str::rsplit_once(piece, ']').map_or(piece, |(_, rest)| rest);
    path.split('[').map(outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_is_singular() {
        for (number, expected) in [(0, "0 events"), (1, "1 event"), (2, "2 events")] {
            assert_eq!(count(number, "event"), expected);
        }
    }

    #[test]
    fn a_list_has_its_conjunction_before_the_last_word() {
        let cases: [(&[&str], &str); 4] = [
            (&[], ""),
            (&["a"], "`a`"),
            (&["a", "b"], "`a` or `b`"),
            (&["a", "b", "c"], "`a`, `b` or `c`"),
        ];
        for (words, expected) in cases {
            assert_eq!(code_list(words, "or"), expected);
        }
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("渡轮", 2), "渡轮");
        assert_eq!(clip("渡轮九点", 2), "渡轮…");
    }

    #[test]
    fn the_digest_never_changes() {
        assert_eq!(digest(""), "cbf29ce484222325");
        assert_eq!(digest("a"), "af63dc4c8601ec8c");
    }
}
