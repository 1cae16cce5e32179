//! From bytes to a fixture: decoding, framing, finding the format, and one reader for each.

mod decode;
mod document;
mod sse;

use std::sync::Arc;

use bumpalo::Bump;
pub use decode::{Decoded, decode};

use self::document::Document;
use crate::{
    contract::{Finding, Fixture, Rule},
    diagnostic::Source,
    text::Span,
};

/// Reads the consecutive parts of one conversation. `id` serves if none of them has its own.
pub fn read<'a>(id: &str, parts: &'a [Arc<Source>], arena: &'a Bump, findings: &mut Vec<Finding>) -> Fixture<'a> {
    let mut fixture = Fixture::new(id, arena);
    for (index, part) in parts.iter().enumerate() {
        let document = Document::read(&part.text, arena, findings);
        fixture.is_broken |= document.is_broken;
        if let Some(envelope) = &document.envelope {
            fixture.read_envelope(envelope, index == 0, findings);
        }
        fixture.events.reserve(document.records.len());
        document.records.iter().for_each(|record| fixture.add_event(record.json, None, findings));
        if document.records.is_empty() && !fixture.is_broken {
            findings
                .push(Finding::error(Rule::EmptyStream, "the stream has no events").at(Span::of(&part.text[..0]), ""));
            fixture.is_broken = true;
        }
    }
    fixture
}
