//! From some pieces to the files that hold them.

use std::borrow::Cow;

use serde_json::json;

use super::{Cuttable, Form, Part, PieceKind, Selection};
use crate::{
    json::RawJson,
    protocol::{Decoded, lime::FIXTURE_SCHEMA, script::Hide},
    text::Source,
};

/// A piece as it is to be written.
struct Written {
    kind: PieceKind,
    part: usize,
    text: String,
}

impl Cuttable {
    /// The files, each under the name of the original. A part that is left with no record has none.
    /// `expected` is the block that a fixture is to have.
    pub(crate) fn write(
        &self,
        selection: &Selection,
        expected: Option<&str>,
        hide: Hide,
    ) -> Vec<Decoded> {
        let pieces = self.written(selection, hide);
        let mut files = Vec::new();
        let mut entries = Vec::new();
        for pieces in pieces.chunk_by(|a, b| a.part == b.part) {
            let is_content =
                |it: &Written| matches!(it.kind, PieceKind::Record | PieceKind::Filler);
            if !pieces.iter().any(is_content) {
                continue;
            }
            let part = &self.parts[pieces[0].part];
            let text = part.text(pieces, expected, hide);
            if self.is_har {
                entries.push(part.har_entry(pieces, &text, hide));
            } else {
                files.push(self.file(text));
            }
        }
        if !entries.is_empty() {
            let creator = json!({"name": "auic", "version": env!("CARGO_PKG_VERSION")});
            let har = json!({"log": {"version": "1.2", "creator": creator, "entries": entries}});
            files.push(self.file(format!("{har:#}\n")));
        }
        files
    }

    fn file(&self, text: String) -> Decoded {
        Decoded::new(Source::new(&self.name, text), None)
    }

    fn written(&self, selection: &Selection, hide: Hide) -> Vec<Written> {
        let json_of = |number: usize| match selection.edits.get(&number) {
            Some(edited) => RawJson::parse(edited),
            None => Some(self.pieces[number].json.as_ref()?.json()),
        };
        let of_kind = |kind| {
            let numbers = selection.pieces.iter().copied();
            let numbers = numbers.filter(move |&number| self.pieces[number].kind == kind);
            numbers.filter_map(json_of)
        };
        let renumbering = self
            .numbering
            .keeping(of_kind(PieceKind::Record), of_kind(PieceKind::Member));

        let mut written = Vec::new();
        for &number in &selection.pieces {
            let piece = &self.pieces[number];
            let mut json = Cow::from(self.json_of(number, selection).unwrap_or_default());
            if piece.kind == PieceKind::Record {
                if let Some(renumbered) = json_of(number).and_then(|it| renumbering.apply(it)) {
                    json = renumbered.into();
                }
                if matches!(self.parts[piece.part].form, Form::Frames) && json.contains('\n') {
                    json = json.replace('\n', "\ndata: ").into();
                }
            }
            written.push(Written {
                kind: piece.kind,
                part: piece.part,
                text: [hide(&piece.before), json, hide(&piece.after)].concat(),
            });
        }
        written
    }
}

impl Part {
    fn text(&self, pieces: &[Written], expected: Option<&str>, hide: Hide) -> String {
        let records = || texts(pieces, PieceKind::Record);
        match &self.form {
            Form::Lines | Form::Frames => {
                let content = pieces.iter().filter(|it| it.kind != PieceKind::Request);
                content.map(|piece| piece.text.as_str()).collect()
            }
            Form::List => format!("[\n  {}\n]\n", records().join(",\n  ")),
            Form::Fixture(needed) => {
                // The name of the schema is our own word, even if a secret shares letters with it.
                let schema = format!("\"schemaVersion\": \"{FIXTURE_SCHEMA}\"");
                let mut members = Vec::new();
                for member in needed {
                    members.push(if *member == schema {
                        member.into()
                    } else {
                        hide(member)
                    });
                }
                members.extend(texts(pieces, PieceKind::Member).into_iter().map(Cow::from));
                if let Some(expected) = expected {
                    members.push(format!("\"expected\": {}", hide(expected)).into());
                }
                let events = records().join(",\n    ");
                members.push(format!("\"events\": [\n    {events}\n  ]").into());
                format!("{{\n  {}\n}}\n", members.join(",\n  "))
            }
        }
    }

    /// The address and the headers are made up, since the real ones may tell who sent it.
    fn har_entry(&self, pieces: &[Written], body: &str, hide: Hide) -> serde_json::Value {
        let mut request = json!({"method": "POST", "url": "http://localhost/agent", "headers": []});
        if let Some(text) = texts(pieces, PieceKind::Request).first() {
            request["postData"] = json!({"mimeType": "application/json", "text": text});
        }
        let mut response = json!({
            "status": 200,
            "headers": [{"name": "content-type", "value": "text/event-stream"}],
            "content": {"mimeType": "text/event-stream", "text": body},
        });
        if let Some(error) = &self.connection_error {
            response["_error"] = hide(error).into();
        }
        json!({"request": request, "response": response})
    }
}

fn texts(pieces: &[Written], kind: PieceKind) -> Vec<&str> {
    let of_kind = pieces.iter().filter(|piece| piece.kind == kind);
    of_kind.map(|piece| piece.text.as_str()).collect()
}
