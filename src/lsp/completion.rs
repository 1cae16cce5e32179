//! The words that could be typed at the cursor.

use std::path::Path;

use lsp_types::{CompletionItem, TextDocumentPositionParams, TextEdit};

use super::document::Document;
use crate::{
    runner::{files::folder_of, is_spec},
    spec::inspect::{Completion, Completions, FileKind, complete},
};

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
            let ids = event_ids(document, offset, &before[offset - typed..]);
            (typed, ids.unwrap_or_default())
        }
        Completions::Paths { typed, of } => {
            let path = &before[offset - typed..];
            let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
            (
                name.len(),
                files_in(&folder_of(&document.path).join(folder), of),
            )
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

/// The folders in a folder, and its files of one kind.
fn files_in(folder: &Path, kind: FileKind) -> Vec<Completion> {
    let mut words = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, mut word) = (
            entry.path(),
            entry.file_name().to_string_lossy().into_owned(),
        );
        if path.is_dir() {
            word.push('/');
        }
        if !word.starts_with('.') && (path.is_dir() || is_spec(&path) == (kind == FileKind::Spec)) {
            words.push(word);
        }
    }
    words.sort();
    words
        .into_iter()
        .map(|word| Completion {
            word,
            detail: String::new(),
        })
        .collect()
}

fn event_ids(document: &Document, offset: usize, typed: &str) -> Option<Vec<Completion>> {
    document.with_stream(offset, |stream| {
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
