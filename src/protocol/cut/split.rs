//! From a document to its pieces.

use super::{Cuttable, Form, Part, Piece, PieceKind};
use crate::{
    json::SharedJson,
    model::Protocol,
    protocol::{
        detect,
        framing::{Document, Envelope, MarkKind, is_sse},
    },
    text::{Source, is_blank, range_within},
};

/// Whether it says something that a file of its own cannot.
pub(super) fn needs_har(document: &Document) -> bool {
    let mut marks = document.marks.iter();
    document.request.is_some()
        || document.connection_error.is_some()
        || marks.any(|mark| mark.kind == MarkKind::NoFinalBlankLine)
}

impl Cuttable {
    pub(super) fn add(&mut self, document: &Document) {
        if let Some(request) = &document.request {
            self.push(PieceKind::Request, "", Some(request), "");
        }
        let form = match (&document.envelope, &document.text) {
            (Some(envelope), _) => self.add_fixture(envelope, &document.records),
            (None, Some(text)) if is_sse(&text.text) => self.add_frames(text, &document.records),
            (None, Some(text)) if text.text.trim_start().starts_with('[') => {
                self.add_records("", &document.records, "");
                Form::List
            }
            (None, Some(text)) => self.add_lines(text, document),
            (None, None) => self.add_plainly(document),
        };
        self.parts.push(Part {
            form,
            connection_error: document.connection_error.clone(),
        });
    }

    fn add_fixture(&mut self, envelope: &Envelope, records: &[SharedJson]) -> Form {
        let mut needed = Vec::new();
        for (key, value) in &envelope.members {
            let label = format!("{}: ", serde_json::Value::from(key.as_str()));
            match key.as_str() {
                "events" => {}
                "expected" => self.expected = Some(value.clone()),
                "id" | "schemaVersion" => needed.push(label + value.json().text()),
                _ => self.push(PieceKind::Member, &label, Some(value), ""),
            }
        }
        self.add_records("", records, "");
        Form::Fixture(needed)
    }

    fn add_frames(&mut self, source: &Source, records: &[SharedJson]) -> Form {
        let mut records = records.iter().peekable();
        for frame in frames(&source.text) {
            let place = source.span_of(frame);
            let Some(record) = records.next_if(|record| place.contains(record.span())) else {
                self.push(PieceKind::Filler, frame, None, "");
                continue;
            };
            // The data of several lines has been joined, and so is no slice of the frame.
            let (before, after) = match range_within(frame, record.json().text()) {
                Some(range) => (&frame[..range.start], &frame[range.end..]),
                None => ("data: ", "\n\n"),
            };
            self.push(PieceKind::Record, before, Some(record), after);
        }
        Form::Frames
    }

    fn add_lines(&mut self, source: &Source, document: &Document) -> Form {
        let text = &source.text;
        let mut rest = text.as_str();
        for record in &document.records {
            if let Some(range) = range_within(text, record.json().text()) {
                rest = &text[range.end..];
            }
            let line_end = if rest.starts_with("\r\n") {
                "\r\n"
            } else {
                "\n"
            };
            self.push(PieceKind::Record, "", Some(record), line_end);
        }
        for line in rest.split_inclusive('\n').filter(|line| !is_blank(line)) {
            self.push(PieceKind::Filler, line, None, "");
        }
        Form::Lines
    }

    /// For records that were picked out of a log or a table.
    fn add_plainly(&mut self, document: &Document) -> Form {
        self.loses_wrapper = true;
        let protocol = detect::of_document(document);
        if !self.is_har && !matches!(protocol, Some(Protocol::AgUi | Protocol::AiSdk)) {
            self.add_records("", &document.records, "\n");
            return Form::Lines;
        }
        let mut added = 0;
        for mark in &document.marks {
            let frame = match mark.kind {
                MarkKind::Done => "data: [DONE]\n\n",
                MarkKind::EmptyData => "data:\n\n",
                MarkKind::CarriageReturn | MarkKind::NoFinalBlankLine => continue,
            };
            let records = &document.records[added..mark.records_before];
            self.add_records("data: ", records, "\n\n");
            self.push(PieceKind::Filler, frame, None, "");
            added = mark.records_before;
        }
        self.add_records("data: ", &document.records[added..], "\n\n");
        Form::Frames
    }

    fn add_records(&mut self, before: &str, records: &[SharedJson], after: &str) {
        for record in records {
            self.push(PieceKind::Record, before, Some(record), after);
        }
    }

    fn push(&mut self, kind: PieceKind, before: &str, json: Option<&SharedJson>, after: &str) {
        self.pieces.push(Piece {
            kind,
            json: json.cloned(),
            part: self.parts.len(),
            before: before.into(),
            after: after.into(),
        });
    }
}

/// The text, cut after each blank line. Lines end in LF, CRLF or CR.
fn frames(text: &str) -> Vec<&str> {
    let bytes = text.as_bytes();
    let mut frames = Vec::new();
    let mut frame_start = 0;
    let mut line_start = 0;
    for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
        if bytes[at..].starts_with(b"\r\n") {
            continue;
        }
        if matches!(&bytes[line_start..at], b"" | b"\r") {
            frames.push(&text[frame_start..=at]);
            frame_start = at + 1;
        }
        line_start = at + 1;
    }
    if frame_start < text.len() {
        frames.push(&text[frame_start..]);
    }
    frames
}
