//! A frame whose record has not yet been given the ids of a play.

use crate::{
    json::{Json, Value},
    protocol::script::{Encoded, Hide},
};

/// What ends a response of the AI SDK.
pub(super) const DONE: &str = "data: [DONE]\n\n";

/// One record, and the bytes on either side of it.
pub(super) struct Frame {
    /// The place of its event.
    pub place: usize,
    pub before: String,
    pub record: String,
    pub behind: String,
    /// The fixture does not have its framing.
    pub is_of_our_making: bool,
}

impl Frame {
    pub(super) fn plain(place: usize, record: &str) -> Self {
        Self {
            place,
            before: "data: ".into(),
            record: record.into(),
            behind: "\n\n".into(),
            is_of_our_making: true,
        }
    }

    /// Those of each response.
    pub(super) fn all_in(encoded: &Encoded) -> Vec<Vec<Self>> {
        let of_response = |(body, places): (&String, &Vec<usize>)| {
            let frames = body.split_terminator("\n\n").zip(places);
            frames
                .map(|(frame, place)| Self::plain(*place, frame.trim_start_matches("data: ")))
                .collect()
        };
        let responses = encoded.responses.iter().zip(&encoded.places);
        responses.map(of_response).collect()
    }

    /// The frame's text, with this record in it.
    pub(super) fn around(&self, record: &str) -> String {
        let lines: Vec<_> = record.lines().collect();
        [&self.before, &lines.join("\ndata: "), self.behind.as_str()].concat()
    }

    pub(super) fn has_secret(&self, hide: Hide) -> bool {
        let text = self.around(&self.record);
        // An escape can keep a secret from showing in the text.
        let has_one_inside = |json: Json| !Value::from(json).map_strings(hide).equals(&json.into());
        hide(&text) != text || Json::parse(&self.record).is_some_and(has_one_inside)
    }
}
