use serde_json::Value;

use super::document::{Document, location};
use crate::{
    runner::files::{folder_of, name_of, tidy_path},
    spec::inspect::{Link, link_at},
};

/// From an event id to the event, from a path to its file, and from anywhere else to the fixture.
pub(super) fn definition(document: &Document, params: &Value) -> Option<Value> {
    let link = link_at(document.text(), document.offset(&params["position"])?);
    if let Some(Link::File(name)) = &link {
        let path = tidy_path(&folder_of(&document.spec.path).join(name));
        if path.is_file() || !name.contains(['*', '?', '[']) {
            return location(&name_of(&path), 1, 0).filter(|_| path.is_file());
        }
    }
    document.with_stream(|stream| {
        let Some(Link::Event(id)) = link else {
            return location(&stream.sources.first()?.name, 1, 0);
        };
        let span = stream.event(&id)?.span();
        let (source, range) = stream
            .sources
            .iter()
            .find_map(|source| Some((source, source.range_of(span)?)))?;
        location(
            &source.name,
            source.position(range.start).0,
            source.utf16_column(range.start),
        )
    })
}
