//! Going to a definition, and to the uses of a name.

use std::sync::Arc;

use lsp_types::{Location, ReferenceParams, TextDocumentPositionParams};

use super::document::{Document, location};
use crate::{
    runner::files::{folder_of, name_of, tidy_path},
    spec::inspect::{Link, link_at, references},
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
        return location_in(&document.spec().compiled.sources, span);
    }
    match link_at(document.text(), offset) {
        Some(Link::Event(id)) => document.with_stream(offset, |stream| {
            location_in(stream.sources, stream.event(&id)?.span())
        }),
        Some(Link::File(name)) => file(document, &name),
        _ if document.has_scenarios() => None,
        _ => first_fixture(document),
    }
}

/// The uses of a name that `let` gives, in this spec and in the files that it uses.
pub(super) fn uses(document: &Document, params: &ReferenceParams) -> Option<Vec<Location>> {
    let offset = document.offset(params.text_document_position.position)?;
    let compiled = &document.spec().compiled;
    let places = references(compiled, document.source().span(offset..offset))?;
    let wanted = &places[usize::from(!params.context.include_declaration)..];
    let place = |span: &Span| match document.source().range_of(*span) {
        Some(range) => Some(Location::new(document.uri.clone(), document.range(&range))),
        None => location_in(&compiled.sources, *span),
    };
    Some(wanted.iter().filter_map(place).collect())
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
    let path = tidy_path(&folder_of(&document.path).join(name));
    if path.is_file() {
        location(&name_of(&path), 1, 0)
    } else if name.contains(['*', '?', '[']) {
        first_fixture(document)
    } else {
        None
    }
}

fn first_fixture(document: &Document) -> Option<Location> {
    document.with_stream(0, |stream| location(&stream.sources.first()?.name, 1, 0))
}
