//! Lime's runtime events, and the fixture files that hold them.

mod body;
mod encode;
mod envelope;
mod fields;
mod patch;
mod schema;

pub(super) use body::read_body;
pub(crate) use encode::{encode, payload_length, value_of};
pub(super) use envelope::read_envelope;

pub(crate) use self::{fields::EventReader, schema::fixture_schema};
use super::{InputFormat, codec::Codec, framing::Document, translator::Translator};
use crate::{json::RawJson, model::Protocol};

pub(crate) const EVENT_SCHEMA: &str = "lime-runtime-event/v0.1";
pub(crate) const FIXTURE_SCHEMA: &str = "agent-ui-fixture/v0.1";

/// Members that only Lime's events have.
const OWN_KEYS: [&str; 4] = ["eventClass", "runtimeId", "schemaVersion", "event_class"];

pub(super) struct Lime;

impl Codec for Lime {
    fn protocol(&self) -> Protocol {
        Protocol::Lime
    }

    fn detect(&self, record: RawJson) -> bool {
        OWN_KEYS.iter().any(|key| record.get(key).is_some())
    }

    fn decode(&self, documents: &[Document], _: Option<InputFormat>, out: &mut Translator) {
        let mut reader = EventReader::default();
        for record in documents.iter().flat_map(|document| &document.records) {
            if let Some(event) = reader.read(record, out.fixture, out.findings) {
                out.fixture.conversation.events.push(event);
            }
            out.thin_findings();
        }
    }
}
