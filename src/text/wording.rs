use std::borrow::Cow;

/// "1 event", "2 events".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", with the given last joint.
pub(crate) fn code_list(words: impl IntoIterator<Item = impl AsRef<str>>, joint: &str) -> String {
    let mut words: Vec<_> = words
        .into_iter()
        .map(|word| format!("`{}`", word.as_ref()))
        .collect();
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} {joint} {last}", words.join(", ")),
        last => last.unwrap_or_default(),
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
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}
