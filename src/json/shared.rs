//! JSON that can be kept, and that knows where the user wrote it.

use std::{fmt, sync::Arc};

use super::{RawJson, Value};
use crate::text::{Source, Span, Splice, range_within};

/// One JSON value, with a share in the file that holds it. A clone copies no text.
#[derive(Clone)]
pub(crate) struct SharedJson {
    source: Arc<Source>,
    start: u32,
    end: u32,
}

/// Where a value stands in a file that is known by other means.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    start: u32,
    end: u32,
}

impl Place {
    #[inline]
    pub(crate) fn json_in(self, source: &Source) -> RawJson<'_> {
        RawJson::checked(&source.text[self.start as usize..self.end as usize])
    }

    pub(crate) fn span_in(self, source: &Source) -> Span {
        source.span(self.start as usize..self.end as usize)
    }

    pub(crate) fn shared_in(self, source: &Arc<Source>) -> SharedJson {
        SharedJson {
            source: source.clone(),
            start: self.start,
            end: self.end,
        }
    }
}

impl SharedJson {
    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub(crate) fn place(&self) -> Place {
        Place {
            start: self.start,
            end: self.end,
        }
    }

    /// Keeps a value that was read from `source`.
    pub(crate) fn new(source: &Arc<Source>, json: RawJson) -> Self {
        match range_within(&source.text, json.text()) {
            Some(range) => Self {
                source: source.clone(),
                start: range.start as u32,
                end: range.end as u32,
            },
            None => Self::standing_for(json, source.span(0..0)),
        }
    }

    /// A copy of a value that is not in any file as it is, such as one joined from several lines.
    /// It and all of its parts are placed at `span`.
    pub(crate) fn standing_for(json: RawJson, span: Span) -> Self {
        Self {
            source: Source::standing_for(json.text().into(), span),
            start: 0,
            end: json.text().len() as u32,
        }
    }

    #[cfg(test)]
    pub(crate) fn of(text: &str) -> Self {
        let source = Source::new("test.json", text.into());
        Self::new(&source, RawJson::parse(&source.text).unwrap())
    }

    #[inline]
    pub(crate) fn json(&self) -> RawJson<'_> {
        self.place().json_in(&self.source)
    }

    pub(crate) fn span(&self) -> Span {
        self.place().span_in(&self.source)
    }

    /// Where a part of this value stands. For what is no part of it, the whole stands in.
    pub(crate) fn span_of(&self, part: RawJson) -> Span {
        let start = self.start as usize;
        match range_within(self.json().text(), part.text()) {
            Some(range) => self.source.span(start + range.start..start + range.end),
            None => self.span(),
        }
    }

    /// Keeps a part of this value.
    #[inline]
    pub(crate) fn keep(&self, part: RawJson) -> Self {
        match range_within(self.json().text(), part.text()) {
            Some(range) => Self {
                source: self.source.clone(),
                start: self.start + range.start as u32,
                end: self.start + range.end as u32,
            },
            None => Self::standing_for(part, self.span()),
        }
    }

    /// Keeps the value at a dotted path; `null` counts as absent.
    pub(crate) fn get(&self, path: &str) -> Option<Self> {
        Some(self.keep(self.json().get(path)?))
    }

    /// Keeps each item of the list at a dotted path.
    pub(crate) fn list(&self, path: &str) -> impl Iterator<Item = Self> + use<'_> {
        self.json().list(path).map(|item| self.keep(item))
    }

    /// The text of a string, whose every place is the right one between its quotes.
    pub(crate) fn unescaped(&self) -> Option<Arc<Source>> {
        let mut rest = self.json().text().strip_prefix('"')?.strip_suffix('"')?;
        let mut splice = Splice::of(&self.source);
        while let Some(at) = rest.find('\\') {
            splice.copy(&rest[..at]);
            let (character, length) = first_escape(&rest[at..]);
            splice.replace(&rest[at..at + length], character.encode_utf8(&mut [0; 4]));
            rest = &rest[at + length..];
        }
        // Even an empty text gets a place.
        splice.copy(rest);
        splice.replace(&rest[rest.len()..], "");
        Some(splice.finish())
    }

    pub(crate) fn value(&self) -> Value<'_> {
        self.json().into()
    }
}

/// The character and the length of the escape that checked text starts with.
fn first_escape(text: &str) -> (char, usize) {
    let character = match text.as_bytes()[1] {
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => {
            let units = [0, 6].into_iter().map_while(|at| {
                u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
            });
            let character = char::decode_utf16(units).next().and_then(Result::ok);
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            return (character, 6 * character.len_utf16());
        }
        other => other.into(),
    };
    (character, 2)
}

impl From<&serde_json::Value> for SharedJson {
    fn from(value: &serde_json::Value) -> Self {
        let source = Source::new("", value.to_string());
        Self::new(&source, RawJson::checked(&source.text))
    }
}

/// Equal as JSON, wherever and however it was written.
impl PartialEq for SharedJson {
    fn eq(&self, other: &Self) -> bool {
        self.json().text() == other.json().text() || self.value().equals(&other.value())
    }
}

impl fmt::Debug for SharedJson {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.json().text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_outlives_its_whole_and_keeps_its_place() {
        let source = Source::new("a.json", r#" {"a": [1, "two"]}"#.into());
        let whole = SharedJson::new(&source, RawJson::parse(&source.text).unwrap());
        let part = whole.list("a").last().unwrap();
        drop(whole);
        assert_eq!(part.json().text(), r#""two""#);
        assert_eq!(source.range_of(part.span()), Some(11..16));
    }

    #[test]
    fn a_place_in_an_unescaped_string_is_between_its_quotes() {
        let string = SharedJson::of(r#""a\n\"\ud83d\ude00\ud83d\u00e9\\ z""#);
        let text = string.unescaped().unwrap();
        assert_eq!(text.text, string.json().as_str().unwrap());
        let place = string.source.range_of(text.span(2..7)).unwrap();
        assert_eq!(&string.source.text[place], r#"\"\ud83d\ude00"#);
    }

    #[test]
    fn the_parts_of_a_joined_value_are_placed_at_its_lines() {
        let source = Source::new("a.sse", "data: [\ndata: 1]".into());
        let lines = source.span(6..16);
        let joined = SharedJson::standing_for(RawJson::parse("[\n1]").unwrap(), lines);
        let item = joined.json().items().next().unwrap();
        assert_eq!(joined.span_of(item), lines);
        assert_eq!(joined.keep(item).span(), lines);
    }
}
