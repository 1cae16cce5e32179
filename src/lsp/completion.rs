//! The words that could be typed at the cursor.

use lsp_types::{CompletionItem, TextDocumentPositionParams, TextEdit};

use super::document::Document;
use crate::spec::inspect::{Completion, Completions, complete};

/// Of a longer stream, only the ids that start with what was typed are offered.
const MAX_EVENTS: usize = 2000;

pub(super) fn at(
    document: &Document,
    params: &TextDocumentPositionParams,
) -> Option<Vec<CompletionItem>> {
    let offset = document.offset(params.position)?;
    let before = &document.text()[..offset];
    let (typed, words) = match complete(before, &|text| document.compile_instead(text)) {
        Completions::Words { typed, words } => (typed, words),
        Completions::EventIds { typed } => {
            let ids = event_ids(document, &before[offset - typed..]);
            (typed, ids.unwrap_or_default())
        }
    };
    let range = document.range(&(offset - typed..offset));
    let mut items = Vec::new();
    for (index, Completion { word, detail }) in words.into_iter().enumerate() {
        items.push(CompletionItem {
            // Editors would otherwise sort by the alphabet.
            sort_text: Some(format!("{index:05}")),
            text_edit: Some(TextEdit::new(range, word.clone()).into()),
            ..CompletionItem::new_simple(word, detail)
        });
    }
    Some(items)
}

fn event_ids(document: &Document, typed: &str) -> Option<Vec<Completion>> {
    document.with_stream(|stream| {
        let events = &stream.delivery.applied;
        let prefix = if events.len() > MAX_EVENTS { typed } else { "" };
        let ids = events
            .iter()
            .filter(|event| event.id.starts_with(prefix))
            .take(MAX_EVENTS)
            .map(|event| Completion {
                word: stream.mask.apply(&event.id).into(),
                detail: stream.mask.apply(&event.word()).replace('`', ""),
            });
        Some(ids.collect())
    })
}
