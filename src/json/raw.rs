use std::borrow::Cow;

use serde::Deserializer;

use super::{
    Value,
    scan::{MAX_DEPTH, Scanner, end_of_plain_text},
};

/// One JSON value as it stands in its file. The text has been checked, so reading cannot fail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawJson<'a>(&'a str);

impl<'a> RawJson<'a> {
    pub(crate) const EMPTY_OBJECT: RawJson<'static> = RawJson("{}");
    pub(crate) const EMPTY_LIST: RawJson<'static> = RawJson("[]");
    pub(crate) const NULL: RawJson<'static> = RawJson("null");

    pub(super) fn checked(text: &'a str) -> Self {
        Self(text)
    }

    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        Scanner::new(text, MAX_DEPTH).only_value().ok()
    }

    /// For JSON of our own, which holds values from the input a few levels down.
    pub(crate) fn parse_deeper(text: &'a str) -> Option<Self> {
        Scanner::new(text, 2 * MAX_DEPTH).only_value().ok()
    }

    pub(crate) fn text(self) -> &'a str {
        self.0
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub(crate) fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub(crate) fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub(crate) fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub(crate) fn as_bool(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub(crate) fn as_number(self) -> Option<f64> {
        self.0.parse().ok()
    }

    /// `3.0` and `1e3` are integers, as they are in JavaScript.
    pub(crate) fn as_integer(self) -> Option<i64> {
        let whole = || {
            self.as_number()
                .filter(|number| number.fract() == 0.0 && number.abs() < 9e18)
        };
        self.0
            .parse()
            .ok()
            .or_else(|| whole().map(|number| number as i64))
    }

    /// Half of a surrogate pair reads as U+FFFD.
    #[inline]
    pub(crate) fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        let is_plain = end_of_plain_text(self.0.as_bytes(), 1) > inner.len();
        Some(if is_plain {
            inner.into()
        } else {
            unescape(self.0).into()
        })
    }

    /// The members of an object as key and value; none for any other value.
    pub(crate) fn members(self) -> impl Iterator<Item = (Cow<'a, str>, RawJson<'a>)> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || Some((children.key()?, children.next()?)))
    }

    /// The members of an object, with each key as it was written.
    pub(crate) fn keyed_members(self) -> impl Iterator<Item = (RawJson<'a>, RawJson<'a>)> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    /// The items of a list; none for any other value.
    pub(crate) fn items(self) -> impl Iterator<Item = RawJson<'a>> {
        self.children(b'[')
    }

    /// A member, even a `null` one.
    pub(crate) fn member(self, key: &str) -> Option<RawJson<'a>> {
        self.members()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// The value at a dotted path; `null` counts as absent.
    pub(crate) fn get(self, path: &str) -> Option<RawJson<'a>> {
        path.split('.')
            .try_fold(self, Self::member)
            .filter(|value| !value.is_null())
    }

    pub(crate) fn string(self, path: &str) -> Option<Cow<'a, str>> {
        self.get(path)?.as_str()
    }

    /// The first of these paths that holds a string that is not blank.
    pub(crate) fn first_filled(self, paths: &[&str]) -> Option<Cow<'a, str>> {
        paths
            .iter()
            .find_map(|path| self.string(path).filter(|text| !text.trim().is_empty()))
    }

    /// The items of the list at a dotted path.
    pub(crate) fn list(self, path: &str) -> impl Iterator<Item = RawJson<'a>> + use<'a> {
        self.get(path).unwrap_or(RawJson::EMPTY_OBJECT).items()
    }

    /// The key of a member of this object, with its quotes.
    pub(crate) fn key_of(self, value: RawJson<'a>) -> RawJson<'a> {
        self.children(b'{')
            .take_while(|child| !std::ptr::eq(child.0, value.0))
            .last()
            .unwrap_or(value)
    }

    /// "a string", "a list": for messages.
    pub(crate) fn kind(self) -> &'static str {
        match self.0.as_bytes().first() {
            Some(b'"') => "a string",
            Some(b'[') => "a list",
            Some(b'{') => "an object",
            Some(b't' | b'f') => "a boolean",
            Some(b'n') => "null",
            _ => "a number",
        }
    }

    /// There are none unless the value opens with this bracket.
    fn children(self, bracket: u8) -> Children<'a> {
        let is_container = self.0.as_bytes().first() == Some(&bracket);
        Children {
            text: self.0,
            at: if is_container { 1 } else { self.0.len() },
        }
    }
}

/// Whether two texts are equal, or are the same JSON with other spacing.
pub(crate) fn is_same_json(first: &str, second: &str) -> bool {
    if first == second {
        return true;
    }
    match (RawJson::parse(first), RawJson::parse(second)) {
        (Some(first), Some(second)) => Value::from(first).equals(&second.into()),
        _ => false,
    }
}

/// The keys and values directly inside a container.
struct Children<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Children<'a> {
    /// The next child as a key, in one pass if it has no escapes.
    #[inline(always)]
    fn key(&mut self) -> Option<Cow<'a, str>> {
        let bytes = self.text.as_bytes();
        while *bytes.get(self.at)? != b'"' {
            self.at += 1;
        }
        let start = self.at + 1;
        let end = end_of_plain_text(bytes, start);
        if bytes[end] != b'"' {
            return self.next()?.as_str();
        }
        // What follows a key is a colon or white space, and neither needs a look.
        self.at = end + 2;
        Some(self.text[start..end].into())
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = RawJson<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<RawJson<'a>> {
        let bytes = self.text.as_bytes();
        let mut start = self.at;
        self.at = loop {
            match *bytes.get(start)? {
                b'"' => break end_of_string(bytes, start),
                b' ' | b',' | b':' | b'\n' | b'\r' | b'\t' => start += 1,
                b'}' | b']' => return None,
                b'{' | b'[' => break end_of_container(bytes, start),
                _ => {
                    break start
                        + bytes[start..]
                            .iter()
                            .take_while(|byte| !b" ,]}\n\r\t".contains(byte))
                            .count();
                }
            }
        };
        Some(RawJson(&self.text[start..self.at]))
    }
}

#[inline]
fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = end_of_plain_text(bytes, start + 1);
    while bytes[at] == b'\\' {
        at = end_of_plain_text(bytes, at + 2);
    }
    at + 1
}

fn end_of_container(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0_usize;
    loop {
        match bytes[at] {
            b'"' => at = end_of_string(bytes, at) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// Asking for bytes is the one way in which `serde_json` accepts a lone surrogate.
fn unescape(quoted: &str) -> String {
    struct Lossy;

    impl serde::de::Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                // A surrogate is three invalid bytes, of which only the first is 0xED.
                if chunk.invalid().first() == Some(&0xED) {
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            Ok(text)
        }
    }

    serde_json::Deserializer::from_str(quoted)
        .deserialize_bytes(Lossy)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_in_place() {
        let json = RawJson::parse(
            r#"{"a": {"b": [1, "]\"", {"c": null}]}, "n": 3.0, "s": "x\ud83d\ud83d\ude00"}"#,
        )
        .unwrap();
        assert_eq!(
            json.list("a.b").map(RawJson::text).collect::<Vec<_>>(),
            ["1", r#""]\"""#, r#"{"c": null}"#]
        );
        assert_eq!(json.get("n").and_then(RawJson::as_integer), Some(3));
        assert_eq!(json.string("s").unwrap(), "x\u{fffd}😀");
        assert_eq!(json.key_of(json.get("n").unwrap()).text(), r#""n""#);
        assert!(json.get("a.c").is_none());
    }
}
