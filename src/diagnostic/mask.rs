use std::{borrow::Cow, ops::Range};

use crate::{
    contract::{Secrets, secrets_in_source},
    text::range_within,
};

const WINDOW: usize = 8;
/// Shorter stumps would match too much that is harmless.
const STUMPS: Range<usize> = 3..WINDOW;

/// Turns secrets into asterisks, byte for byte, so that offsets stay valid.
///
/// Any eight bytes of a known secret are masked wherever they stand, and so is a shorter start or
/// end of one where text is cut. That covers previews, half-streamed text, escapes and line breaks.
#[derive(Default)]
pub(crate) struct Mask {
    windows: foldhash::HashSet<[u8; WINDOW]>,
    starts: foldhash::HashSet<String>,
    ends: foldhash::HashSet<String>,
    /// Short deltas that add up to a secret, with the part of each to hide.
    pieces: foldhash::HashMap<String, Range<usize>>,
}

impl Mask {
    pub(crate) fn new(secrets: &Secrets) -> Self {
        let mut mask = Self::default();
        secrets.values.iter().for_each(|secret| mask.add(secret));
        for (piece, hidden) in &secrets.pieces {
            let quoted = serde_json::Value::from(piece.as_str()).to_string();
            mask.pieces
                .insert(quoted[1..quoted.len() - 1].into(), 0..quoted.len() - 2);
            mask.pieces.insert(piece.clone(), hidden.clone());
        }
        mask
    }

    fn add(&mut self, secret: &str) {
        // Once its line breaks are escaped, each line of a key starts anew.
        let starts = secret
            .lines()
            .flat_map(|line| STUMPS.filter_map(|length| line.trim_start().get(..length)));
        self.starts.extend(starts.map(String::from));
        self.ends.extend(
            STUMPS
                .filter_map(|length| secret.get(secret.len().checked_sub(length)?..))
                .map(String::from),
        );
        // The indentation of a key's lines is no part of it.
        let windows = secret.as_bytes().array_windows::<WINDOW>();
        self.windows
            .extend(windows.filter(|window| !window.trim_ascii().is_empty()));
    }

    pub(crate) fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = secrets_in_source(text);
        if !self.windows.is_empty() {
            hidden.extend(self.known(text).chain(self.stumps(text)));
        }
        if !self.pieces.is_empty() {
            for string in std::iter::once(text).chain(text.split('"').skip(1)) {
                let place = range_within(text, string).zip(self.pieces.get(string));
                hidden.extend(
                    place.map(|(string, part)| string.start + part.start..string.start + part.end),
                );
            }
        }
        hide(text, hidden)
    }

    /// Only the secrets that were found in the stream, and nothing short that merely resembles a piece of one.
    pub(crate) fn apply_known<'t>(&self, text: &'t str) -> Cow<'t, str> {
        hide(text, self.known(text).collect())
    }

    fn known(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let windows = text.as_bytes().array_windows().enumerate();
        windows
            .filter(|(_, window)| self.windows.contains(*window))
            .map(|(at, _)| at..at + WINDOW)
    }

    fn stumps<'m>(&'m self, text: &'m str) -> impl Iterator<Item = Range<usize>> + 'm {
        let is_in = move |set: &foldhash::HashSet<String>, range: &Range<usize>| {
            text.get(range.clone())
                .is_some_and(|stump| set.contains(stump))
        };
        let cuts = text
            .match_indices(['…', '.', '"'])
            .map(|(at, _)| at)
            .chain([text.len()]);
        let before_cuts =
            cuts.flat_map(|cut| STUMPS.map(move |length| cut.saturating_sub(length)..cut));
        let after_cuts = text.match_indices('…').flat_map(|(at, mark)| {
            STUMPS.map(move |length| at + mark.len()..at + mark.len() + length)
        });
        before_cuts
            .filter(move |range| is_in(&self.starts, range))
            .chain(after_cuts.filter(move |range| is_in(&self.ends, range)))
    }
}

fn hide(text: &str, places: Vec<Range<usize>>) -> Cow<'_, str> {
    if places.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in places {
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        bytes[range]
            .iter_mut()
            .filter(|byte| !b"\r\n".contains(byte))
            .for_each(|byte| *byte = b'*');
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// One line that cannot steer a terminal, reorder what is around it, or break XML.
pub(crate) fn printable(text: &str) -> String {
    let visible = |c: char| match c {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(' '),
        '\x7f'..='\u{9f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{fffe}'
        | '\u{ffff}' => '\u{fffd}',
        _ => c,
    };
    text.chars().map(visible).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_a_secret_that_was_cut_or_split() {
        let pieces = vec![("is wal".into(), 3..6)];
        let mut secrets = Secrets::default();
        (secrets.values, secrets.pieces) =
            (["walrus-4471-潮汐".into()].into_iter().collect(), pieces);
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
