use serde_json::{Value, json};

use super::document::Document;
use crate::spec::inspect::{Completion, Completions, complete};

const MAX_EVENTS: usize = 2000;

pub(super) fn at(document: &Document, params: &Value) -> Option<Value> {
    let offset = document.offset(&params["position"])?;
    let (typed, words) = match complete(&document.text()[..offset]) {
        Completions::Words(typed, words) => (typed, words),
        Completions::EventIds(typed) => (
            typed,
            event_ids(document, &document.text()[offset - typed..offset]).unwrap_or_default(),
        ),
    };
    let range = document.range(&(offset - typed..offset));
    let item = |(index, Completion { word, detail })| json!({"label": word, "detail": detail, "sortText": format!("{index:05}"), "textEdit": {"range": range, "newText": word}});
    Some(words.into_iter().enumerate().map(item).collect())
}

fn event_ids(document: &Document, typed: &str) -> Option<Vec<Completion>> {
    document.with_stream(|stream| {
        let is_long = stream.delivery.applied.len() > MAX_EVENTS;
        let events = stream
            .delivery
            .applied
            .iter()
            .filter(|event| !is_long || event.id.starts_with(typed))
            .take(MAX_EVENTS);
        Some(
            events
                .map(|event| Completion {
                    word: stream.mask.apply(event.id).into(),
                    detail: stream.mask.apply(&event.word()).replace('`', ""),
                })
                .collect(),
        )
    })
}
