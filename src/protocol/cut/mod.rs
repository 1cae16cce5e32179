//! A conversation's files, taken apart so that they can be written again with only some of their records.

mod numbering;
mod split;
mod write;

use std::collections::BTreeMap;

use self::numbering::Numbering;
use super::Capture;
use crate::{
    json::SharedJson,
    text::{Span, Text},
};

/// One conversation, as a list of pieces in the order of its files.
pub(crate) struct Cuttable {
    pub pieces: Vec<Piece>,
    /// The `expected` block of a fixture. It is no piece, since it has to fit those that are kept.
    pub expected: Option<SharedJson>,
    /// Its files are written in another form than they were read in, or without their headers.
    pub loses_wrapper: bool,
    /// Its parts are written as the entries of one HAR, since a plain stream cannot say all that they do.
    pub is_har: bool,
    /// The name of its first file.
    name: String,
    parts: Vec<Part>,
    numbering: Numbering,
}

/// Something that can be left out.
pub(crate) struct Piece {
    pub kind: PieceKind,
    /// Only `Filler` has none.
    pub json: Option<SharedJson>,
    /// The number of its part.
    part: usize,
    /// The text around the JSON, such as `data: ` and a blank line.
    before: Text,
    after: Text,
}

/// What a piece is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PieceKind {
    Record,
    /// Text that is no record: a comment, `[DONE]`, or what could not be read.
    Filler,
    /// A member of a fixture, such as a read model.
    Member,
    /// The body of the request that its part answers.
    Request,
}

/// One file, or one response in a capture.
struct Part {
    form: Form,
    connection_error: Option<String>,
}

/// What stands around the records of a part.
enum Form {
    /// Nothing: they are JSON Lines.
    Lines,
    Frames,
    List,
    /// With the members that it cannot do without, as they were written.
    Fixture(Vec<String>),
}

/// Some pieces of a conversation.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    /// Their numbers, from the lowest.
    pub pieces: Vec<usize>,
    /// The JSON to write in place of a piece's own.
    pub edits: BTreeMap<usize, String>,
}

impl Cuttable {
    pub(crate) fn of(capture: &Capture, file_name: &str) -> Self {
        let documents = &capture.documents;
        let is_har = documents.iter().any(split::needs_har);
        let mut cuttable = Self {
            pieces: Vec::new(),
            expected: None,
            loses_wrapper: is_har || capture.is_unwrapped,
            is_har,
            name: file_name.into(),
            parts: Vec::new(),
            numbering: Numbering::of(documents),
        };
        for document in documents {
            cuttable.add(document);
        }
        cuttable
    }

    /// The most files that it can be written as.
    pub(crate) fn most_files(&self) -> usize {
        if self.is_har { 1 } else { self.parts.len() }
    }

    pub(crate) fn whole(&self) -> Selection {
        Selection {
            pieces: (0..self.pieces.len()).collect(),
            ..Selection::default()
        }
    }

    /// The pieces that are records, among these.
    pub(crate) fn records_in(&self, selection: &Selection) -> impl Iterator<Item = usize> {
        let pieces = selection.pieces.iter().copied();
        pieces.filter(|&number| self.pieces[number].kind == PieceKind::Record)
    }

    /// The piece whose JSON holds this place.
    pub(crate) fn piece_at(&self, place: Span) -> Option<usize> {
        self.pieces.iter().position(|piece| piece.holds(place))
    }

    /// The JSON of a piece, as the selection has it.
    pub(crate) fn json_of<'s>(&'s self, piece: usize, selection: &'s Selection) -> Option<&'s str> {
        match selection.edits.get(&piece) {
            Some(edited) => Some(edited),
            None => Some(self.pieces[piece].json.as_ref()?.json().text()),
        }
    }
}

impl Piece {
    pub(crate) fn holds(&self, place: Span) -> bool {
        let json = self.json.as_ref();
        json.is_some_and(|json| json.span().contains(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::decode;

    #[track_caller]
    fn check(text: &str, pieces: &[usize], expected: &str) {
        let capture = Capture::all_in(vec![decode("a", text.into())]).remove(0);
        let selection = Selection {
            pieces: pieces.into(),
            ..Selection::default()
        };
        let files = Cuttable::of(&capture, "a").write(&selection, None, &|text| text.into());
        assert_eq!(files[0].source.text, expected);
    }

    #[test]
    fn each_framing_is_written_as_it_was_read() {
        check(
            "{\"a\": 1}\r\n{}\r\n{\"b\": 2}",
            &[0, 2],
            "{\"a\": 1}\r\n{\"b\": 2}\n",
        );
        check("[{}, {\"b\": 2}]", &[1], "[\n  {\"b\": 2}\n]\n");
        check(
            "id: 1\r\ndata: {}\r\n\r\n: ping\r\n\r\ndata: {\r\ndata: }\r\n\r\ndata: [DONE]\r\n\r\n",
            &[0, 2, 3],
            "id: 1\r\ndata: {}\r\n\r\ndata: {\ndata: }\n\ndata: [DONE]\r\n\r\n",
        );
        check(
            r#"{"id": "a", "title": "b", "events": [{}, []]}"#,
            &[1],
            "{\n  \"id\": \"a\",\n  \"events\": [\n    {}\n  ]\n}\n",
        );
    }

    #[test]
    fn a_line_that_cannot_be_read_is_a_piece() {
        check("{}\n{}\n{oops\n{}\n", &[0, 2], "{}\n{oops\n");
    }

    #[test]
    fn a_cut_makes_no_gap_and_mends_none() {
        let lines = |numbers: &[i64]| -> String {
            let line = |number| format!("{{\"eventClass\": \"a\", \"sequence\": {number}}}\n");
            numbers.iter().map(line).collect()
        };
        check(&lines(&[1, 2, 3, 4]), &[1, 3], &lines(&[1, 2]));
        check(&lines(&[1, 2, 3, 6]), &[0, 3], &lines(&[1, 4]));
        check(
            &lines(&[1, 2, 4, 3, 4]),
            &[0, 2, 3, 4],
            &lines(&[1, 3, 2, 3]),
        );
    }
}
