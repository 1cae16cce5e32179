//! JSON that can be kept, and that knows where the user wrote it.

use std::{fmt, sync::Arc};

use super::{Json, Value};
use crate::text::{Source, Span, range_within};

/// One JSON value, with a share in the file that holds it. A clone copies no text.
#[derive(Clone)]
pub(crate) struct SharedJson {
    source: Arc<Source>,
    start: u32,
    end: u32,
}

impl SharedJson {
    /// Keeps a value that was read from `source`.
    pub(crate) fn new(source: &Arc<Source>, json: Json) -> Self {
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
    pub(crate) fn standing_for(json: Json, span: Span) -> Self {
        Self {
            source: Source::standing_for(json.text().into(), span),
            start: 0,
            end: json.text().len() as u32,
        }
    }

    #[cfg(test)]
    pub(crate) fn of(text: &str) -> Self {
        let source = Source::new("test.json", text.into());
        Self::new(&source, Json::parse(&source.text).unwrap())
    }

    #[inline]
    pub(crate) fn json(&self) -> Json<'_> {
        Json::checked(&self.source.text[self.start as usize..self.end as usize])
    }

    pub(crate) fn span(&self) -> Span {
        self.source.span(self.start as usize..self.end as usize)
    }

    /// Where a part of this value stands. For what is no part of it, the whole stands in.
    pub(crate) fn span_of(&self, part: Json) -> Span {
        let start = self.start as usize;
        match range_within(self.json().text(), part.text()) {
            Some(range) => self.source.span(start + range.start..start + range.end),
            None => self.span(),
        }
    }

    /// Keeps a part of this value.
    #[inline]
    pub(crate) fn keep(&self, part: Json) -> Self {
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

    pub(crate) fn value(&self) -> Value<'_> {
        self.json().into()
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
        let whole = SharedJson::new(&source, Json::parse(&source.text).unwrap());
        let part = whole.list("a").last().unwrap();
        drop(whole);
        assert_eq!(part.json().text(), r#""two""#);
        assert_eq!(source.range_of(part.span()), Some(11..16));
    }

    #[test]
    fn the_parts_of_a_joined_value_are_placed_at_its_lines() {
        let source = Source::new("a.sse", "data: [\ndata: 1]".into());
        let lines = source.span(6..16);
        let joined = SharedJson::standing_for(Json::parse("[\n1]").unwrap(), lines);
        let item = joined.json().items().next().unwrap();
        assert_eq!(joined.span_of(item), lines);
        assert_eq!(joined.keep(item).span(), lines);
    }
}
