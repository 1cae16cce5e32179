//! A frame whose record has not yet been given the ids of a play.

use crate::{
    json::{RawJson, Value},
    protocol::script::{Hide, Record},
};

/// One record, and the bytes on either side of it.
pub(super) struct Frame {
    /// The place of its event.
    pub place: usize,
    pub before: String,
    pub record: String,
    pub behind: String,
    /// The fixture holds the record alone.
    pub has_default_framing: bool,
}

impl Frame {
    pub(super) fn plain(place: usize, record: String) -> Self {
        Self {
            place,
            before: "data: ".into(),
            record,
            behind: "\n\n".into(),
            has_default_framing: true,
        }
    }

    /// A record on a line of its own.
    pub(super) fn line(record: Record) -> Self {
        Self {
            before: String::new(),
            behind: "\n".into(),
            ..record.into()
        }
    }

    /// The frame's text, with this record in it.
    pub(super) fn around(&self, record: &str) -> String {
        let lines: Vec<_> = record.lines().collect();
        [&self.before, &lines.join("\ndata: "), self.behind.as_str()].concat()
    }

    pub(super) fn has_secret(&self, hide: Hide) -> bool {
        let text = self.around(&self.record);
        // An escape can keep a secret from showing in the text.
        let has_one_inside =
            |json: RawJson| !Value::from(json).map_texts(hide).equals(&json.into());
        hide(&text) != text || RawJson::parse(&self.record).is_some_and(has_one_inside)
    }
}

impl From<Record> for Frame {
    fn from(record: Record) -> Self {
        Self::plain(record.place, record.data)
    }
}
