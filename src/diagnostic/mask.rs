//! Hiding secrets in text that is about to be shown.

use std::{borrow::Cow, ops::Range};

use crate::{
    secret::{Secrets, secrets_in_source},
    text::range_within,
};

/// So many bytes of a secret are masked wherever they stand.
const WINDOW: usize = 8;
/// The lengths of what may be left of a secret where text is cut. Less would match too much that is harmless.
const REMNANT_LENGTHS: Range<usize> = 3..WINDOW;

/// Turns secrets into asterisks, byte for byte, so that offsets stay valid.
///
/// Any eight bytes of a known secret are masked wherever they stand, and so is a shorter start or
/// end of one where text is cut. That covers previews, half-streamed text, escapes and line breaks.
/// The default mask knows no secrets, and hides only what looks like one.
#[derive(Default)]
pub(crate) struct Mask {
    windows: foldhash::HashSet<[u8; WINDOW]>,
    starts: foldhash::HashSet<String>,
    ends: foldhash::HashSet<String>,
    /// Short deltas that add up to a secret, with the part of each to hide.
    pieces: foldhash::HashMap<String, Range<usize>>,
    /// What is hidden only where it stands whole.
    private_values: Vec<String>,
}

impl Mask {
    pub(crate) fn new(secrets: &Secrets) -> Self {
        let mut mask = Self::default();
        mask.add(secrets);
        mask
    }

    pub(crate) fn add(&mut self, secrets: &Secrets) {
        for secret in &secrets.values {
            self.add_secret(secret);
        }
        for (piece, hidden) in &secrets.pieces {
            self.add_piece(piece, hidden.clone());
        }
        self.private_values.extend(secrets.private_values.clone());
    }

    pub(crate) fn knows_secrets(&self) -> bool {
        !(self.windows.is_empty()
            && self.starts.is_empty()
            && self.pieces.is_empty()
            && self.private_values.is_empty())
    }

    /// Hides the known secrets, whole or in part, and all that looks like a secret.
    pub(crate) fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = secrets_in_source(text);
        if !self.windows.is_empty() {
            hidden.extend(self.windows_in(text));
            hidden.extend(self.starts_in(text));
            hidden.extend(self.ends_in(text));
        }
        if !self.pieces.is_empty() {
            hidden.extend(self.pieces_in(text));
        }
        hidden.extend(self.private_values_in(text));
        hide(text, hidden)
    }

    /// Only the secrets that were found in the stream, and nothing short that merely resembles a piece of one.
    pub(crate) fn apply_known<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = self.windows_in(text);
        hidden.extend(self.private_values_in(text));
        hide(text, hidden)
    }

    fn add_secret(&mut self, secret: &str) {
        for length in REMNANT_LENGTHS {
            // Once its line breaks are escaped, each line of a key starts anew.
            for line in secret.lines() {
                if let Some(start) = line.trim_start().get(..length) {
                    self.starts.insert(start.into());
                }
            }
            if let Some(at) = secret.len().checked_sub(length)
                && let Some(end) = secret.get(at..)
            {
                self.ends.insert(end.into());
            }
        }
        for window in secret.as_bytes().array_windows::<WINDOW>() {
            // The indentation of a key's lines is no part of it.
            if !window.trim_ascii().is_empty() {
                self.windows.insert(*window);
            }
        }
    }

    fn add_piece(&mut self, piece: &str, hidden: Range<usize>) {
        // Escapes shift the part to hide, so an escaped piece is hidden whole.
        // In a HAR it is escaped twice.
        let mut escaped = piece.to_owned();
        for _ in 0..2 {
            let quoted = serde_json::Value::from(escaped).to_string();
            escaped = quoted[1..quoted.len() - 1].into();
            self.pieces.insert(escaped.clone(), 0..escaped.len());
        }
        self.pieces.insert(piece.into(), hidden);
    }

    fn private_values_in(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let values = self.private_values.iter();
        let found = values.flat_map(|value| text.match_indices(value));
        found.map(|(at, value)| at..at + value.len())
    }

    fn windows_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (at, window) in text.as_bytes().array_windows().enumerate() {
            if self.windows.contains(window) {
                found.push(at..at + WINDOW);
            }
        }
        found
    }

    /// The starts of secrets that stand just before an ellipsis, a closing quote or the end.
    fn starts_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let marks = text.match_indices(['…', '.', '"']).map(|(at, _)| at);
        for cut in marks.chain([text.len()]) {
            for length in REMNANT_LENGTHS {
                let range = cut.saturating_sub(length)..cut;
                if text
                    .get(range.clone())
                    .is_some_and(|part| self.starts.contains(part))
                {
                    found.push(range);
                }
            }
        }
        found
    }

    /// The ends of secrets that stand just after an ellipsis.
    fn ends_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (at, mark) in text.match_indices('…') {
            let cut = at + mark.len();
            for length in REMNANT_LENGTHS {
                let range = cut..cut + length;
                if text
                    .get(range.clone())
                    .is_some_and(|part| self.ends.contains(part))
                {
                    found.push(range);
                }
            }
        }
        found
    }

    /// A piece is too short to search for, so it counts only as the whole text, or as all that follows a quote up to the next.
    fn pieces_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for string in std::iter::once(text).chain(text.split('"').skip(1)) {
            let before_escaped_quote = || self.pieces.get(string.strip_suffix('\\')?);
            if let Some(hidden) = self.pieces.get(string).or_else(before_escaped_quote)
                && let Some(place) = range_within(text, string)
            {
                found.push(place.start + hidden.start..place.start + hidden.end);
            }
        }
        found
    }
}

/// Characters are hidden whole. Line breaks stay, so that lines keep their numbers.
fn hide(text: &str, ranges: Vec<Range<usize>>) -> Cow<'_, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end);
        for byte in &mut bytes[start..end] {
            if !matches!(byte, b'\r' | b'\n') {
                *byte = b'*';
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_a_secret_that_was_cut_or_split() {
        let mut secrets = Secrets::default();
        secrets.values.insert("walrus-4471-潮汐".into());
        secrets.pieces.push(("is wal".into(), 3..6));
        let mask = Mask::new(&secrets);
        assert_eq!(mask.apply("it is walrus-447..."), "it is **********...");
        assert_eq!(
            mask.apply(r#"{"delta": "is wal"}, 4471-潮汐"#),
            r#"{"delta": "is ***"}, ***********"#
        );
        assert_eq!(mask.apply("a walrus is"), "a walrus is");
        assert_eq!(mask.apply("so walr… and …潮汐"), "so ****… and …******");
    }
}
