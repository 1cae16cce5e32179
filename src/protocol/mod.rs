//! From text to a conversation and back: framing, finding the protocol, and one codec for each.

mod ag_ui;
mod ai_sdk;
mod app_server;
mod call_findings;
mod capture;
mod charset;
pub(crate) mod chat;
mod codec;
mod cut;
mod detect;
mod format;
mod framing;
mod ids;
pub(crate) mod lime;
mod registry;
pub(crate) mod script;
mod shape;
mod shared_state;
mod translator;
mod turns;

pub(crate) use app_server::encode as encode_for_app_server;
pub(crate) use capture::{Capture, note_of_refusal};
pub(crate) use charset::{Decoded, decode};
pub(crate) use cut::{Cuttable, PieceKind, Selection};
pub(crate) use format::InputFormat;
pub(crate) use registry::{chat_codec, chat_codecs, mock_codecs, read_request};

use self::{framing::Document, translator::Translator};
use crate::{
    finding::{Finding, Rule},
    fixture::Fixture,
    model::Protocol,
};

/// Room for more events is made only as they come, since the records may turn out to be none.
const MOST_RESERVED: usize = 1 << 21;

/// Reads the first conversation of some files.
#[cfg(test)]
pub(crate) fn read(
    id: &str,
    parts: &[std::sync::Arc<crate::text::Source>],
    format: Option<InputFormat>,
    findings: &mut Vec<Finding>,
) -> Fixture {
    let decoded = |part: &std::sync::Arc<crate::text::Source>| Decoded::new(part.clone(), None);
    let parts = parts.iter().map(decoded).collect();
    read_capture(id, Capture::all_in(parts).remove(0), format, findings)
}

/// Decodes one conversation. `id` serves if none of its parts has its own.
pub(crate) fn read_capture(
    id: &str,
    mut capture: Capture,
    format: Option<InputFormat>,
    findings: &mut Vec<Finding>,
) -> Fixture {
    let mut fixture = Fixture::new(id);
    fixture.sent = capture.sent;
    findings.append(&mut capture.findings);
    let documents = capture.documents;
    for (number, document) in documents.iter().enumerate() {
        fixture.is_broken |= document.is_broken;
        if let Some(envelope) = &document.envelope {
            lime::read_envelope(envelope, number, &mut fixture, findings);
        }
        if document.records.is_empty() && !fixture.is_broken {
            if let (Some(span), None) = (document.span, &document.connection_error) {
                let finding = Finding::error(Rule::EmptyStream, "the stream has no events");
                findings.push(finding.at(span.start(), ""));
            }
            fixture.is_broken = true;
        }
    }
    let named = format.map(InputFormat::protocol);
    match detect::protocol_of(&documents, named) {
        Ok(protocol) => {
            fixture.protocol = protocol;
            read_records(&documents, format, &mut fixture, findings);
        }
        Err(finding) => {
            findings.push(*finding);
            fixture.is_broken = true;
        }
    }
    for document in &documents {
        capture::report_lost_connection(document, findings);
    }
    fixture
}

fn read_records(
    documents: &[Document],
    format: Option<InputFormat>,
    fixture: &mut Fixture,
    findings: &mut Vec<Finding>,
) {
    let Some(first) = documents
        .iter()
        .find_map(|document| document.records.first())
    else {
        return;
    };
    // A few records give more than one event.
    let records: usize = documents.iter().map(|it| it.records.len()).sum();
    let expected = (records + records / 4).min(MOST_RESERVED);
    fixture.conversation.events.reserve(expected);

    let protocol = fixture.protocol;
    let mut out = Translator::new(first, fixture, findings);
    registry::codec(protocol).decode(documents, format, &mut out);
    if fixture.events().is_empty() && protocol != Protocol::Lime {
        if !findings.iter().any(Finding::is_error) {
            let finding = Finding::error(Rule::EmptyStream, "the recording holds no turn");
            findings.push(finding.at(first.span(), "nothing from here on is an event"));
        }
        fixture.is_broken = true;
    }
}
