//! Going to a definition.

use std::sync::Arc;

use lsp_types::{Location, TextDocumentPositionParams};

use super::document::{Document, location};
use crate::{
    runner::files::{folder_of, name_of, tidy_path},
    spec::inspect::{Link, link_at},
    text::{Source, Span},
};

/// From a name to where it is given, from an event id to the event, from a path to its file, and from anywhere else to the fixture.
pub(super) fn definition(
    document: &Document,
    params: &TextDocumentPositionParams,
) -> Option<Location> {
    let offset = document.offset(params.position)?;
    if let Some((note, range)) = document.note_at(offset)
        && let Some(span) = note.given_at(&document.text()[range])
    {
        return location_in(&document.spec.compiled.sources, span);
    }
    match link_at(document.text(), offset) {
        Some(Link::Event(id)) => event(document, &id),
        Some(Link::File(name)) => file(document, &name),
        None => first_fixture(document),
    }
}

fn event(document: &Document, id: &str) -> Option<Location> {
    document.with_stream(|stream| location_in(stream.sources, stream.event(id)?.span()))
}

fn location_in(sources: &[Arc<Source>], span: Span) -> Option<Location> {
    for source in sources {
        if let Some(range) = source.range_of(span) {
            let (line, _) = source.position(range.start);
            return location(&source.name, line, source.utf16_column(range.start));
        }
    }
    None
}

/// A pattern leads to its first match.
fn file(document: &Document, name: &str) -> Option<Location> {
    let path = tidy_path(&folder_of(&document.spec.path).join(name));
    if path.is_file() {
        location(&name_of(&path), 1, 0)
    } else if name.contains(['*', '?', '[']) {
        first_fixture(document)
    } else {
        None
    }
}

fn first_fixture(document: &Document) -> Option<Location> {
    document.with_stream(|stream| location(&stream.sources.first()?.name, 1, 0))
}
