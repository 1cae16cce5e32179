//! From bytes to a fixture: decoding, framing, finding the format, and one reader for each.

mod ag_ui;
mod ai_sdk;
mod app_server;
mod decode;
mod document;
mod format;
mod shape;
mod sse;
mod translate;
mod turns;

use std::sync::Arc;

use bumpalo::Bump;
pub(crate) use decode::{Decoded, decode};
pub(crate) use format::Format;

use self::{document::Document, translate::Translator};
use crate::{
    contract::{Fixture, Habits},
    finding::{Finding, Rule},
    text::{Source, Span},
};

/// Reads the consecutive parts of one conversation. `id` serves if none of them has its own.
pub(crate) fn read<'a>(
    id: &str,
    parts: &'a [Arc<Source>],
    format: Option<Format>,
    arena: &'a Bump,
    findings: &mut Vec<Finding>,
) -> Fixture<'a> {
    let mut fixture = Fixture::new(id, arena);
    let documents: Vec<_> = parts
        .iter()
        .map(|part| Document::read(&part.text, arena, findings))
        .collect();
    for (index, (document, part)) in documents.iter().zip(parts).enumerate() {
        fixture.is_broken |= document.is_broken;
        if let Some(envelope) = &document.envelope {
            fixture.read_envelope(envelope, index == 0, findings);
        }
        if document.records.is_empty() && !fixture.is_broken {
            findings.push(
                Finding::error(Rule::EmptyStream, "the stream has no events")
                    .at(Span::of(&part.text[..0]), ""),
            );
            fixture.is_broken = true;
        }
    }
    match format.map_or_else(|| Format::detect(&documents), Ok) {
        Ok(Format::Lime) => {
            fixture.events.reserve(
                documents
                    .iter()
                    .map(|document| document.records.len())
                    .sum(),
            );
            documents
                .iter()
                .flat_map(|document| &document.records)
                .for_each(|record| fixture.add_record(record.json, record.span, findings));
        }
        Ok(format) => translate(
            format,
            &documents,
            Translator::new(format, &mut fixture, arena, findings),
        ),
        Err(finding) => {
            findings.push(*finding);
            fixture.is_broken = true;
        }
    }
    fixture
}

fn translate<'a>(format: Format, documents: &[Document<'a>], mut out: Translator<'a, '_>) {
    if format == Format::AppServer {
        app_server::read(documents, &mut out);
    } else {
        out.fixture.habits = Habits {
            has_contract_order: false,
            has_refs: false,
        };
        if format == Format::AgUi {
            ag_ui::read(documents, &mut out)
        } else {
            ai_sdk::read(documents, &mut out)
        }
    }
    out.flush();
    if let Some(first) = documents
        .iter()
        .find_map(|document| document.records.first())
        .filter(|_| out.fixture.events.is_empty())
    {
        let is_explained = out.findings.iter().any(Finding::is_error);
        let finding = Finding::error(Rule::EmptyStream, "the recording holds no turn")
            .at(first.span, "nothing from here on is an event");
        out.findings.extend((!is_explained).then_some(finding));
        out.fixture.is_broken = true;
    }
}
