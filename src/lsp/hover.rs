use serde_json::{Value, json};

use super::document::Document;
use crate::{
    contract::Point,
    json,
    projection::Replay,
    spec::{When, inspect::value_of},
    target::ReferenceFrame,
    text::{Span, clip, quote},
};

pub(super) fn at(document: &Document, params: &Value) -> Option<Value> {
    let (text, offset) = (document.text(), document.offset(&params["position"])?);
    let mut notes = document
        .spec
        .compiled
        .notes
        .iter()
        .filter_map(|note| Some((note, note.span.range_in(text)?)));
    let (note, range) = notes.find(|(_, range)| range.contains(&offset))?;
    let path = note.path.and_then(|path| text.get(path.range_in(text)?));
    let (ty, doc) = note.describe(&text[range.clone()]);
    let value = path
        .and_then(|path| current_value(document, path, note.span))
        .unwrap_or_default();
    let contents = format!(
        "{}\n\n{doc}{value}",
        fenced(
            "text",
            &format!("{}: {ty}", path.unwrap_or(&text[range.clone()]))
        )
    );
    Some(
        json!({"contents": {"kind": "markdown", "value": contents}, "range": document.range(&range)}),
    )
}

/// The value at the point that the enclosing block looks at.
fn current_value(document: &Document, path: &str, place: Span) -> Option<String> {
    let check = document
        .spec
        .compiled
        .plan
        .checks
        .iter()
        .find(|check| check.span.contains(place));
    document.with_stream(|stream| {
        let (point, when) = match check.map(|check| &check.when) {
            Some(When::After(id, _)) => (
                stream.delivery.point_after(id)?,
                format!("After {}", quote(id)),
            ),
            _ => (Point::End, "At the end".into()),
        };
        let value = value_of(
            path,
            &ReferenceFrame::new(Replay::new(stream.delivery).seek(point)),
        );
        let masked = value.map(|value| {
            format!(
                "{:#}",
                json::Value::from(&value)
                    .map_strings(&|text| stream.mask.apply(text))
                    .to_json()
            )
        });
        Some(format!(
            "\n\n{when}:\n\n{}",
            fenced("json", &clip(&masked.unwrap_or("absent".into()), 1500))
        ))
    })
}

/// Indented JSON never has a line that starts with backticks, so the text cannot leave its fence.
fn fenced(language: &str, text: &str) -> String {
    format!("```{language}\n{text}\n```")
}
