//! Text that arrives in pieces. JavaScript cuts strings by UTF-16 unit, so a piece may end with
//! half of a character and the next may begin with the other half.

use std::borrow::Cow;

use crate::{
    json::{Composed, RawJson, SharedJson},
    text::Text,
};

/// How half of a character reads by itself.
const HALF: char = char::REPLACEMENT_CHARACTER;
/// The length of `\ud83d`.
const ESCAPE_LENGTH: usize = 6;

/// One piece of a text.
#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Whole(Text),
    /// It may begin or end in the middle of a character.
    Cut(Box<CutPiece>),
}

/// A Rust string cannot hold half of a character, so the JSON string is kept beside it.
#[derive(Clone, Debug)]
pub(crate) struct CutPiece {
    text: Text,
    sent: SharedJson,
}

impl Piece {
    /// `None` unless `string`, a part of `record`, is a JSON string.
    #[inline]
    pub(crate) fn read(record: &SharedJson, string: RawJson) -> Option<Self> {
        Some(match string.as_str()? {
            Cow::Owned(text) if text.starts_with(HALF) || text.ends_with(HALF) => {
                Self::Cut(Box::new(CutPiece {
                    text: text.into(),
                    sent: record.keep(string),
                }))
            }
            text => Self::Whole(text.into()),
        })
    }

    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Whole(text) => text,
            Self::Cut(cut) => &cut.text,
        }
    }

    /// The UTF-16 unit that it begins with, if that is half of a character.
    fn first_half(&self) -> Option<u16> {
        match self {
            Self::Cut(cut) if cut.text.starts_with(HALF) => {
                escaped_unit(cut.sent.json().text().get(1..=ESCAPE_LENGTH)?)
            }
            _ => None,
        }
    }

    /// The UTF-16 unit that it ends with, if that is half of a character.
    fn last_half(&self) -> Option<u16> {
        match self {
            Self::Cut(cut) if cut.text.ends_with(HALF) => {
                let sent = cut.sent.json().text().strip_suffix('"')?;
                escaped_unit(sent.get(sent.len().checked_sub(ESCAPE_LENGTH)?..)?)
            }
            _ => None,
        }
    }
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Self::Whole(text.into())
    }
}

impl<'p> From<&'p Piece> for Composed<'p> {
    fn from(piece: &'p Piece) -> Self {
        match piece {
            Piece::Whole(text) => text.as_str().into(),
            Piece::Cut(cut) => cut.sent.json().into(),
        }
    }
}

/// What pieces add up to.
#[derive(Clone, Debug, Default)]
pub(crate) struct JoinedText {
    text: String,
    open_half: Option<u16>,
}

impl JoinedText {
    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Adds the piece exactly as it was sent.
    pub(crate) fn append(&mut self, piece: &Piece) {
        let mut added = piece.as_str();
        if added.is_empty() {
            return;
        }
        if let Some(joined) = self.character_completed_by(piece) {
            self.text.pop();
            self.text.push(joined);
            added = &added[HALF.len_utf8()..];
        }
        self.text.push_str(added);
        self.open_half = piece.last_half();
    }

    pub(crate) fn replace(&mut self, whole: &str) {
        whole.clone_into(&mut self.text);
        self.open_half = None;
    }

    /// Gives back the room that it kept for further pieces.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
    }

    fn character_completed_by(&self, piece: &Piece) -> Option<char> {
        let halves = [self.open_half?, piece.first_half()?];
        let first = char::decode_utf16(halves).next()?.ok()?;
        (first.len_utf16() == 2).then_some(first)
    }
}

fn escaped_unit(escape: &str) -> Option<u16> {
    u16::from_str_radix(escape.strip_prefix("\\u")?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(pieces: &str, expected: &str) {
        let list = SharedJson::of(pieces);
        let mut joined = JoinedText::default();
        for string in list.json().items() {
            joined.append(&Piece::read(&list, string).unwrap());
        }
        assert_eq!(joined.as_str(), expected);
    }

    #[test]
    fn pieces_are_joined_exactly() {
        check(r#"["a", " ", "", "a\n"]"#, "a a\n");
    }

    #[test]
    fn only_the_two_halves_of_one_character_join() {
        check(r#"["a\ud83d", "\ude86b"]"#, "a🚆b");
        check(r#"["\ud83d", "", "\ude86\ud83d", "\ude86"]"#, "🚆🚆");
        check(r#"["\ud83d", "x", "\ude86"]"#, "\u{fffd}x\u{fffd}");
        check(r#"["\ufffd", "\ufffd"]"#, "\u{fffd}\u{fffd}");
    }
}
