//! Checks JSON text and names what is wrong with it.
//!
//! `serde_json` cannot do this job: it keeps the last of two equal keys, refuses the half of a
//! surrogate pair that a text delta may hold, and has no spans.

use std::borrow::Cow;

use super::RawJson;
use crate::text::clip;

pub(crate) const MAX_DEPTH: usize = 100;

#[derive(Debug)]
pub(crate) struct SyntaxError<'a> {
    pub kind: SyntaxErrorKind,
    pub message: String,
    pub at: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SyntaxErrorKind {
    Malformed,
    DuplicateKey,
    TooDeep,
}

/// A value with its largest parts already found, which saves reading a long file twice more.
pub(crate) struct Outline<'a> {
    pub root: RawJson<'a>,
    /// The members, if the value is an object.
    pub members: Vec<(Cow<'a, str>, RawJson<'a>)>,
    /// The items of the value if it is a list, or else of the member that was asked for.
    pub items: Vec<RawJson<'a>>,
}

/// Reads values one after another, as JSON Lines holds them.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    max_depth: usize,
    keys: Vec<RawJson<'a>>,
    escapes: usize,
}

type Scanned<'a, T = ()> = Result<T, Box<SyntaxError<'a>>>;

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, max_depth: usize) -> Self {
        Self {
            text,
            at: 0,
            max_depth,
            keys: Vec::new(),
            escapes: 0,
        }
    }

    /// The one value that the whole text holds.
    pub(crate) fn only_value(mut self) -> Scanned<'a, RawJson<'a>> {
        let value = self.next_value()?;
        if self.is_done() {
            Ok(value)
        } else {
            Err(self.unexpected("the end of the value"))
        }
    }

    pub(crate) fn is_done(&mut self) -> bool {
        self.peek().is_none()
    }

    pub(crate) fn next_value(&mut self) -> Scanned<'a, RawJson<'a>> {
        self.value(0)
    }

    pub(crate) fn next_outline(&mut self, list_key: &str) -> Scanned<'a, Outline<'a>> {
        let mut members = Vec::new();
        let mut items = Vec::new();
        let root = match self.peek() {
            Some(b'[') => self.list(0, |item| items.push(item))?,
            Some(b'{') => self.object(0, |scanner, key| {
                let key = key.as_str().unwrap_or_default();
                let value = match scanner.peek() {
                    Some(b'[') if key == list_key => scanner.list(1, |item| items.push(item))?,
                    _ => scanner.value(1)?,
                };
                members.push((key, value));
                Ok(())
            })?,
            _ => self.value(0)?,
        };
        Ok(Outline {
            root,
            members,
            items,
        })
    }

    #[inline]
    fn value(&mut self, depth: usize) -> Scanned<'a, RawJson<'a>> {
        match self.peek() {
            Some(b'"') => self.string(),
            _ => self.other_value(depth),
        }
    }

    fn other_value(&mut self, depth: usize) -> Scanned<'a, RawJson<'a>> {
        match self.peek() {
            Some(b'{') => self.object(depth, |scanner, _| scanner.value(depth + 1).map(drop)),
            Some(b'[') => self.list(depth, drop),
            _ => self.word(),
        }
    }

    fn list(
        &mut self,
        depth: usize,
        mut visit: impl FnMut(RawJson<'a>),
    ) -> Scanned<'a, RawJson<'a>> {
        let start = self.open(depth)?;
        let mut more = !self.eat(b']');
        while more {
            visit(self.value(depth + 1)?);
            more = self.separator(b']')?;
        }
        Ok(self.since(start))
    }

    fn object(
        &mut self,
        depth: usize,
        mut member: impl FnMut(&mut Self, RawJson<'a>) -> Scanned<'a>,
    ) -> Scanned<'a, RawJson<'a>> {
        let start = self.open(depth)?;
        let first_key = self.keys.len();
        let mut are_plain = true;
        let mut more = !self.eat(b'}');
        while more {
            if self.peek() != Some(b'"') {
                return Err(self.unexpected("a key in double quotes"));
            }
            let escapes = self.escapes;
            let key = self.string()?;
            are_plain &= self.escapes == escapes;
            if !self.eat(b':') {
                return Err(self.unexpected("`:`"));
            }
            member(self, key)?;
            self.keys.push(key);
            more = self.separator(b'}')?;
        }
        let keys = &self.keys[first_key..];
        let repeated = if are_plain && keys.len() <= 32 {
            repeated_plain_key(keys)
        } else {
            repeated_key(keys)
        };
        if let Some(key) = repeated {
            let message = format!("the key {} is in this object twice", clip(key.text(), 80));
            return Err(Box::new(SyntaxError {
                kind: SyntaxErrorKind::DuplicateKey,
                message,
                at: key.text(),
            }));
        }
        self.keys.truncate(first_key);
        Ok(self.since(start))
    }

    fn open(&mut self, depth: usize) -> Scanned<'a, usize> {
        if depth >= self.max_depth {
            let mut error = self.error(
                self.at,
                format!("JSON is nested deeper than the limit of {}", self.max_depth),
            );
            error.kind = SyntaxErrorKind::TooDeep;
            return Err(error);
        }
        self.at += 1;
        Ok(self.at - 1)
    }

    /// Whether another item follows.
    #[inline(always)]
    fn separator(&mut self, close: u8) -> Scanned<'a, bool> {
        if self.eat(b',') {
            let comma = self.at - 1;
            if self.peek() == Some(close) {
                return Err(self.trailing_comma(comma));
            }
            Ok(true)
        } else if self.eat(close) {
            Ok(false)
        } else if close == b']' {
            Err(self.unexpected("`,` or `]`"))
        } else {
            Err(self.unexpected("`,` or `}`"))
        }
    }

    #[cold]
    fn trailing_comma(&self, at: usize) -> Box<SyntaxError<'a>> {
        self.error(at, "JSON does not allow a trailing comma".into())
    }

    #[inline(always)]
    fn string(&mut self) -> Scanned<'a, RawJson<'a>> {
        let start = self.at;
        let bytes = self.text.as_bytes();
        self.at += 1;
        loop {
            self.at = end_of_plain_text(bytes, self.at);
            match bytes.get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => self.escape()?,
                _ => return Err(self.unclosed_string(start)),
            }
        }
        self.at += 1;
        Ok(self.since(start))
    }

    fn escape(&mut self) -> Scanned<'a> {
        self.escapes += 1;
        self.at += match &self.text.as_bytes()[self.at + 1..] {
            [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'u', a, b, c, d, ..]
                if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                6
            }
            [] => 1,
            _ => {
                return Err(self.error(
                    self.at,
                    r"this is not a JSON escape; a backslash is written `\\`".into(),
                ));
            }
        };
        Ok(())
    }

    fn word(&mut self) -> Scanned<'a, RawJson<'a>> {
        let rest = &self.text[self.at..];
        let length = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
            .count();
        let word = &rest[..length];
        if !(is_number(word) || matches!(word, "true" | "false" | "null")) {
            let is_cut = length == rest.len()
                && ["true", "false", "null"]
                    .iter()
                    .any(|whole| whole.starts_with(word));
            self.at += if is_cut { length } else { 0 };
            return Err(self.unexpected("a JSON value"));
        }
        self.at += length;
        Ok(RawJson::checked(word))
    }

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte @ b'!'.. => return Some(byte),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn since(&self, start: usize) -> RawJson<'a> {
        RawJson::checked(&self.text[start..self.at])
    }

    #[cold]
    fn unclosed_string(&self, start: usize) -> Box<SyntaxError<'a>> {
        let rest = &self.text[self.at..];
        if rest.trim().is_empty() {
            self.error(start, "the JSON is cut off inside this string".into())
        } else if rest.starts_with(['\n', '\r']) {
            self.error(
                start,
                r"this string is not closed on its line; a line break is written `\n`".into(),
            )
        } else {
            self.error(
                self.at,
                "a control character in a JSON string must be escaped".into(),
            )
        }
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Box<SyntaxError<'a>> {
        let rest = &self.text[self.at..];
        let Some(found) = rest.chars().next() else {
            let last = self
                .text
                .trim_end()
                .char_indices()
                .next_back()
                .map_or(0, |(at, _)| at);
            return self.error(
                last,
                format!("the JSON is cut off: {expected} should follow"),
            );
        };
        let word = rest
            .split(|c: char| !c.is_alphanumeric() && !"+-._".contains(c))
            .next()
            .unwrap_or_default();
        let message = match found {
            '#' => "JSON does not allow comments".into(),
            '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                "JSON does not allow comments".into()
            }
            '\'' | '“' | '”' => {
                format!("JSON strings take straight double quotes, not {found}")
            }
            _ if !word.is_empty() => format!("expected {expected}, found `{}`", clip(word, 7)),
            _ => format!(
                "expected {expected}, found `{}`",
                found.escape_debug().to_string().replace("\\\"", "\"")
            ),
        };
        self.error(self.at, message)
    }

    #[cold]
    fn error(&self, at: usize, message: String) -> Box<SyntaxError<'a>> {
        let rest = &self.text[at..];
        let at = &rest[..rest.chars().next().map_or(0, char::len_utf8)];
        Box::new(SyntaxError {
            kind: SyntaxErrorKind::Malformed,
            message,
            at,
        })
    }
}

/// The first quote, backslash or control byte from `at` on. Looks at eight bytes at a time.
#[inline]
pub(super) fn end_of_plain_text(bytes: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk::<8>) {
        let plain = plain_bytes_in(u64::from_le_bytes(*chunk));
        if plain < 8 {
            return at + plain;
        }
        at += 8;
    }
    // The last few bytes are followed by zeros, which count as control bytes.
    let left = bytes.len() - at;
    let word = match bytes.last_chunk::<8>() {
        Some(chunk) => u64::from_le_bytes(*chunk).unbounded_shr(8 * (8 - left as u32)),
        None => bytes[at..]
            .iter()
            .rfold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    at + plain_bytes_in(word)
}

/// How many of these eight bytes come before a quote, backslash or control byte.
#[inline]
fn plain_bytes_in(word: u64) -> usize {
    const EACH: u64 = u64::MAX / 255;
    // Sets the top bit of the first byte that is below the limit.
    let below = |word: u64, limit: u64| word.wrapping_sub(EACH * limit) & !word;
    // With bit 1 flipped, the quote is 0x20, just above the control bytes.
    let quote_or_control = below(word ^ (EACH * 0x02), 0x21);
    let backslash = below(word ^ (EACH * u64::from(b'\\')), 1);
    ((quote_or_control | backslash) & (EACH << 7)).trailing_zeros() as usize / 8
}

fn is_number(word: &str) -> bool {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_digit()) && (1..20).contains(&word.len());
    (is_plain && !word.starts_with('0'))
        || (word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            && serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok())
}

/// The first key that an earlier one equals, however each is escaped.
fn repeated_key<'a>(keys: &[RawJson<'a>]) -> Option<RawJson<'a>> {
    let mut seen = foldhash::HashSet::default();
    keys.iter().copied().find(|key| !seen.insert(key.as_str()))
}

/// The first repeated key among a few without escapes. Most differ in length or at an end, and need no comparing.
fn repeated_plain_key<'a>(keys: &[RawJson<'a>]) -> Option<RawJson<'a>> {
    let mut marks = 0_u64;
    for (index, key) in keys.iter().enumerate() {
        let text = key.text().as_bytes();
        let hash = text.len() * 5 + usize::from(text[1]) * 3 + usize::from(text[text.len() - 2]);
        let mark = 1 << (hash % 64);
        if marks & mark != 0 && keys[..index].iter().any(|it| it.text() == key.text()) {
            return Some(*key);
        }
        marks |= mark;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(text: &str) -> String {
        Scanner::new(text, 3).only_value().unwrap_err().message
    }

    #[test]
    fn plain_text_ends_at_the_first_special_byte_wherever_it_stands() {
        for byte in 0..=u8::MAX {
            let is_special = byte < 0x20 || byte == b'"' || byte == b'\\';
            for length in 1..20 {
                for place in 0..length {
                    let mut bytes = vec![b'a'; length];
                    bytes[place] = byte;
                    let end = if is_special { place } else { length };
                    assert_eq!(end_of_plain_text(&bytes, place / 2), end);
                    assert_eq!(end_of_plain_text(&bytes, length), length);
                }
            }
        }
    }

    #[test]
    fn names_the_cause() {
        assert_eq!(complaint("[1,]"), "JSON does not allow a trailing comma");
        assert_eq!(complaint("[1, // one\n2]"), "JSON does not allow comments");
        assert_eq!(
            complaint(r#"{"a": 1, "\u0061": 2}"#),
            r#"the key "\u0061" is in this object twice"#
        );
        assert_eq!(
            complaint(r#"{"a": tru"#),
            "the JSON is cut off: a JSON value should follow"
        );
        assert_eq!(
            complaint("{\"a\": \"b\n"),
            "the JSON is cut off inside this string"
        );
        assert_eq!(complaint("[NaN]"), "expected a JSON value, found `NaN`");
        assert_eq!(complaint("[01]"), "expected a JSON value, found `01`");
        assert_eq!(
            complaint("[[[[]]]]"),
            "JSON is nested deeper than the limit of 3"
        );
    }

    #[test]
    fn accepts_what_streams_really_hold() {
        for text in [
            r#""Hi \ud83d""#,
            "[[[-0, 1e3, 0.5]]]",
            r#"{"a": {"a": null}, "b": "渡轮 \" \\"}"#,
        ] {
            assert_eq!(Scanner::new(text, 3).only_value().unwrap().text(), text);
        }
    }
}
