//! The type, documentation and value of the name under the cursor.

use std::ops::Range;

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::{document::Document, params::parse};
use crate::{
    diagnostic::{Mask, Page, printable},
    fixture::Point,
    json,
    projection::Replay,
    protocol::lime,
    runner::triggers,
    spec::inspect::{Link, Shown, check_at, link_at, value_at, word_at},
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
    let (markdown, range) = match (
        word_at(document.text(), offset),
        link_at(document.text(), offset),
    ) {
        (Some(word), _) => {
            let events = events_of_step(document, offset).unwrap_or_default();
            (
                format!("{}\n\n{}{events}", fenced("text", word.usage), word.meaning),
                Some(word.range),
            )
        }
        (_, Some(Link::Event(id))) => (of_event(document, offset, &id)?, None),
        (_, Some(Link::Rule(name))) => (of_rule(&name)?, None),
        _ => of_name(document, offset).map(|(text, range)| (text, Some(range)))?,
    };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: format.clone(),
            value: match format {
                MarkupKind::Markdown => markdown,
                MarkupKind::PlainText => without_fences(&markdown),
            },
        }),
        range: range.map(|it| document.range(&it)),
    })
}

fn of_event(document: &Document, offset: usize, id: &str) -> Option<String> {
    document.with_stream(offset, |stream| {
        let json = masked_json(&lime::value_of(stream.event(id)?).to_json(), &stream.mask);
        Some(fenced("json", &clip(&json, MAX_VALUE_LENGTH)))
    })
}

fn of_rule(name: &str) -> Option<String> {
    let page = Page::of(name)?;
    let advice = page
        .advice()
        .map(|it| format!("\n\nFix: {it}"))
        .unwrap_or_default();
    Some(format!(
        "{}\n\n{}{advice}",
        fenced("text", name),
        page.summary()
    ))
}

/// The ids and classes of the events that the step at an offset stands for.
fn events_of_step(document: &Document, offset: usize) -> Option<String> {
    if !document.has_scenarios() {
        return None;
    }
    let place = document.source().span(offset..offset + 1);
    document.with_stream(offset, |stream| {
        let own = stream
            .fixture
            .events()
            .iter()
            .filter(|it| it.span().contains(place));
        let lines: Vec<_> = own
            .map(|it| {
                format!(
                    "{}  {}",
                    printable(&it.id),
                    printable(it.details.class.name())
                )
            })
            .collect();
        let text = clip(&stream.mask.apply(&lines.join("\n")), MAX_VALUE_LENGTH).replace("```", "");
        (!lines.is_empty()).then(|| format!("\n\nIts events:\n\n{}", fenced("text", &text)))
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
    let value = note
        .path
        .and_then(|path| current_value(document, offset, path));
    Some((
        format!("{signature}\n\n{doc}{}", value.unwrap_or_default()),
        range,
    ))
}

/// The value of a path, at the first point that the block around it looks at.
fn current_value(document: &Document, offset: usize, path: Span) -> Option<String> {
    let job = document.job_at(offset)?;
    let plan = job.plan()?;
    document.with_stream(offset, |stream| {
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
            None if point == Point::Start => "At the start".into(),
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
        .map_texts(&|text| mask.apply(text))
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
