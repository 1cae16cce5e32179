//! The type, documentation and value of the name under the cursor.

use std::ops::Range;

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::{document::Document, params::parse};
use crate::{
    diagnostic::Mask,
    fixture::Point,
    json,
    projection::Replay,
    runner::triggers,
    spec::inspect::{Shown, check_at, value_at, word_at},
    target::ReferenceFrame,
    text::{Span, clip, quote},
};

/// The most characters shown of a value.
const MAX_VALUE_LENGTH: usize = 1500;

/// The format that the editor likes best, by the params of its `initialize`.
pub(super) fn format_for(params: &serde_json::Value) -> MarkupKind {
    let formats = &params["capabilities"]["textDocument"]["hover"]["contentFormat"];
    let mut known = formats.as_array().into_iter().flatten().filter_map(parse);
    known.next().unwrap_or(MarkupKind::Markdown)
}

pub(super) fn at(
    document: &Document,
    params: &TextDocumentPositionParams,
    format: &MarkupKind,
) -> Option<Hover> {
    let offset = document.offset(params.position)?;
    let (markdown, range) = match word_at(document.text(), offset) {
        Some(word) => (
            format!("{}\n\n{}", fenced("text", word.usage), word.meaning),
            word.range,
        ),
        None => of_name(document, offset)?,
    };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: format.clone(),
            value: match format {
                MarkupKind::Markdown => markdown,
                MarkupKind::PlainText => without_fences(&markdown),
            },
        }),
        range: Some(document.range(&range)),
    })
}

fn of_name(document: &Document, offset: usize) -> Option<(String, Range<usize>)> {
    let source = document.source();
    let (note, range) = document.note_at(offset)?;
    let name = &source.text[range.clone()];
    let path_range = note.path.and_then(|path| source.range_of(path));
    let path = path_range.map(|range| &source.text[range]);

    let (ty, doc) = note.describe(name);
    let signature = fenced("text", &format!("{}: {ty}", path.unwrap_or(name)));
    let value = note.path.and_then(|path| current_value(document, path));
    Some((
        format!("{signature}\n\n{doc}{}", value.unwrap_or_default()),
        range,
    ))
}

/// The value of a path, at the first point that the block around it looks at.
fn current_value(document: &Document, path: Span) -> Option<String> {
    let plan = &document.spec.compiled.plan;
    document.with_stream(|stream| {
        let point = match check_at(plan, path) {
            Some(check) => triggers::on_reference(stream, check)?,
            None => Point::End,
        };
        let event = match point {
            Point::End => None,
            _ => stream.delivery.event_at(point),
        };
        let when = match event {
            Some(event) => format!("After {}", quote(&stream.mask.apply(&event.id))),
            None => "At the end".into(),
        };
        let mut replay = Replay::new(&stream.delivery);
        let frame = ReferenceFrame::new(replay.seek(point));
        let shown = match value_at(plan, path, &frame, event)? {
            Shown::Value(value) => masked_json(&value, &stream.mask),
            Shown::Absent => "absent".into(),
        };
        let block = fenced("json", &clip(&shown, MAX_VALUE_LENGTH));
        Some(format!("\n\n{when}:\n\n{block}"))
    })
}

fn masked_json(value: &serde_json::Value, mask: &Mask) -> String {
    let masked = json::Value::from(value)
        .map_strings(&|text| mask.apply(text))
        .to_json();
    format!("{masked:#}")
}

/// Indented JSON never has a line that starts with backticks, so the text cannot leave its fence.
fn fenced(language: &str, text: &str) -> String {
    format!("```{language}\n{text}\n```")
}

fn without_fences(markdown: &str) -> String {
    let lines = markdown.lines().filter(|line| !line.starts_with("```"));
    lines.collect::<Vec<_>>().join("\n")
}
