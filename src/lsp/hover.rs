//! The type, documentation and value of the name under the cursor.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::document::Document;
use crate::{
    diagnostic::Mask,
    fixture::Point,
    json,
    projection::Replay,
    spec::{When, inspect::value_of},
    target::ReferenceFrame,
    text::{Span, clip, quote},
};

/// The most characters shown of a value.
const MAX_VALUE_LENGTH: usize = 1500;

pub(super) fn at(document: &Document, params: &TextDocumentPositionParams) -> Option<Hover> {
    let source = document.source();
    let offset = document.offset(params.position)?;
    let (note, range) = document.spec.compiled.notes.iter().find_map(|note| {
        let range = source.range_of(note.span)?;
        range.contains(&offset).then_some((note, range))
    })?;
    let name = &source.text[range.clone()];
    let path_range = note.path.and_then(|path| source.range_of(path));
    let path = path_range.map(|range| &source.text[range]);

    let (ty, doc) = note.describe(name);
    let signature = fenced("text", &format!("{}: {ty}", path.unwrap_or(name)));
    let mut markdown = format!("{signature}\n\n{doc}");
    if let Some(path) = path
        && let Some(value) = current_value(document, path, note.span)
    {
        markdown += &value;
    }
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value: markdown,
        }),
        range: Some(document.range(&range)),
    })
}

/// The value of a path, at the point that the block around `span` looks at.
fn current_value(document: &Document, path: &str, span: Span) -> Option<String> {
    let checks = &document.spec.compiled.plan.checks;
    let check = checks.iter().find(|check| check.span.contains(span));
    document.with_stream(|stream| {
        let (point, when) = match check.map(|check| &check.when) {
            Some(When::After(id, _)) => (
                stream.delivery.point_after(id)?,
                format!("After {}", quote(id)),
            ),
            _ => (Point::End, "At the end".into()),
        };
        let mut replay = Replay::new(&stream.delivery);
        let frame = ReferenceFrame::new(replay.seek(point));
        let shown = match value_of(path, &frame) {
            Some(value) => masked_json(&value, &stream.mask),
            None => "absent".into(),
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
