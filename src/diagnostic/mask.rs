use std::{borrow::Cow, ops::Range};

use crate::{
    contract::{Secrets, secrets_in_source},
    text::Span,
};

const WINDOW: usize = 8;

/// Turns secrets into asterisks, byte for byte, so that offsets stay valid.
///
/// Any eight bytes of a known secret are masked wherever they stand. That also covers a secret
/// that a preview has cut, or that an escape or a line break has split.
#[derive(Default)]
pub struct Mask {
    windows: foldhash::HashSet<[u8; WINDOW]>,
    /// Short deltas that add up to a secret, with the part of each to hide.
    pieces: foldhash::HashMap<String, Range<usize>>,
}

impl Mask {
    pub fn new(secrets: &Secrets) -> Self {
        let mut mask = Self::default();
        secrets.values.iter().for_each(|secret| mask.add(secret));
        for (piece, hidden) in &secrets.pieces {
            let quoted = serde_json::Value::from(piece.as_str()).to_string();
            mask.pieces.insert(quoted[1..quoted.len() - 1].into(), 0..quoted.len() - 2);
            mask.pieces.insert(piece.clone(), hidden.clone());
        }
        mask
    }

    pub fn add(&mut self, secret: &str) {
        self.windows.extend(secret.as_bytes().array_windows::<WINDOW>());
    }

    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = secrets_in_source(text);
        if !self.windows.is_empty() {
            let known =
                text.as_bytes().array_windows().enumerate().filter(|(_, window)| self.windows.contains(*window));
            hidden.extend(known.map(|(at, _)| at..at + WINDOW));
        }
        if !self.pieces.is_empty() {
            for string in std::iter::once(text).chain(text.split('"').skip(1)) {
                let place = Span::of(string).range_in(text).zip(self.pieces.get(string));
                hidden.extend(place.map(|(string, part)| string.start + part.start..string.start + part.end));
            }
        }
        if hidden.is_empty() {
            return text.into();
        }
        let mut bytes = text.as_bytes().to_vec();
        for range in hidden {
            let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
            bytes[range].iter_mut().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b'*');
        }
        String::from_utf8_lossy(&bytes).into_owned().into()
    }
}

/// One line that cannot steer a terminal, reorder what is around it, or break XML.
pub fn printable(text: &str) -> String {
    let visible = |c: char| match c {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(' '),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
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
        let mask = Mask::new(&Secrets { values: ["walrus-4471-潮汐".into()].into_iter().collect(), pieces });
        assert_eq!(mask.apply("it is walrus-447..."), "it is **********...");
        assert_eq!(mask.apply(r#"{"delta": "is wal"}, 4471-潮汐"#), r#"{"delta": "is ***"}, ***********"#);
        assert_eq!(mask.apply("a walrus"), "a walrus");
    }
}
