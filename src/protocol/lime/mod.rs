//! Lime's runtime events, and the fixture files that hold them.

mod body;
mod encode;
mod envelope;
mod fields;
mod patch;

pub(super) use body::read_body;
pub(crate) use encode::{encode, payload_length, value_of};
pub(super) use envelope::read_envelope;

use self::fields::EventReader;
use super::framing::Document;
use crate::{
    finding::{Finding, Thinning},
    fixture::Fixture,
};

pub(crate) const EVENT_SCHEMA: &str = "lime-runtime-event/v0.1";
pub(crate) const FIXTURE_SCHEMA: &str = "agent-ui-fixture/v0.1";

pub(super) fn decode(documents: &[Document], fixture: &mut Fixture, findings: &mut Vec<Finding>) {
    let mut reader = EventReader::default();
    let mut thinning = Thinning::default();
    for record in documents.iter().flat_map(|document| &document.records) {
        if let Some(event) = reader.read(record, fixture, findings) {
            fixture.conversation.events.push(event);
        }
        thinning.apply(findings);
    }
}
