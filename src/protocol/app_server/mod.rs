//! App Server facts in both dialects: events, reads, exports, JSON-RPC logs and transcripts.

mod cut_off;
mod encode;
mod known;
mod log;
mod offers;
mod sequence;
mod snapshots;
mod v1;
mod v2;

pub(crate) use self::{encode::encode, v2::is_approval};
use self::{
    known::Known,
    log::{Log, LogEntry, ServerReply},
};
use super::{InputFormat, codec::Codec, framing::Document, translator::Translator};
use crate::{
    contract::{Dialect, Surface},
    finding::Severity,
    fixture::{Exchange, ServerFacts},
    json::{RawJson, SharedJson},
    model::Protocol,
};

/// Members that only an App Server's events, messages, reads and exports have.
const OWN_KEYS: [&str; 7] = [
    "eventId",
    "event.eventId",
    "method",
    "from",
    "session.sessionId",
    "thread.id",
    "exportedAt",
];

pub(super) struct AppServer;

impl Codec for AppServer {
    fn protocol(&self) -> Protocol {
        Protocol::AppServer
    }

    fn detect(&self, record: RawJson) -> bool {
        let has = |key: &str| record.get(key).is_some();
        let is_reply = has("id") && !has("type") && (has("result") || has("error.code"));
        OWN_KEYS.into_iter().any(has) || is_reply
    }

    fn decode(&self, documents: &[Document], _: Option<InputFormat>, out: &mut Translator) {
        decode(documents, out);
    }
}

fn decode(documents: &[Document], out: &mut Translator) {
    let mut log = Log::read(documents.iter().flat_map(|document| &document.records), out);
    let dialect = log.dialect();
    match dialect {
        Dialect::V1 => sequence::check(&mut log.entries, out),
        // Items have no refs to put their output behind.
        Dialect::V2 => out.fixture.large_output = Severity::Warning,
    }
    let mut facts = ServerFacts {
        dialect,
        offers: Default::default(),
        claims: Vec::new(),
        notifications: std::mem::take(&mut log.notifications),
        exchanges: Vec::new(),
    };
    let mut known = Known::default();
    let is_live = log.has_live_events();
    if !is_live {
        snapshots::replay(&log, &mut known, out);
    }

    let mut v1 = match dialect {
        Dialect::V1 => v1::V1Decoder::new(log.events()),
        Dialect::V2 => v1::V1Decoder::default(),
    };
    let mut v2 = v2::V2Decoder::new(&log);
    for entry in &log.entries {
        match entry {
            LogEntry::Event(event) if dialect == Dialect::V2 => {
                v2.side_event(event, &mut known, out);
            }
            LogEntry::Event(event) => v1.event(event, &mut known, out),
            LogEntry::Notification(message) => v2.notification(message, &mut known, out),
            LogEntry::ServerRequest(message) => v2.request(message, &mut known, out),
            LogEntry::ClientReply(message) => v2.reply(message, out),
            LogEntry::ServerReply(reply) => {
                if let Some(snapshot) = reply.snapshot() {
                    let claims = snapshots::claims(reply, snapshot, &log, &known);
                    facts.claims.extend(claims);
                    take_snapshot(reply, snapshot, &mut facts, &mut known, out);
                }
            }
        }
    }
    v2.finish(&known, out);
    // A fixture says itself what state it ends in, and bare v1 facts may be any stretch of a session.
    let is_recording = documents.iter().all(|document| document.envelope.is_none())
        && (dialect == Dialect::V2 || log.has_turn_request());
    if is_live && is_recording && !out.fixture.is_broken {
        out.findings
            .extend(cut_off::check(&log, out.fixture.events()));
    }
    if !is_live {
        // There is no telling whether a snapshot was taken before its turn ended.
        facts.claims.retain(|claim| claim.ending.is_some());
    }
    facts.offers = Surface::ALL.map(|surface| offers::offer(surface, &log, &known, out.findings));
    out.fixture.server = Some(facts);
}

/// Notes a read or an export, and adds the refs that only it has.
fn take_snapshot(
    reply: &ServerReply,
    snapshot: &SharedJson,
    facts: &mut ServerFacts,
    known: &mut Known,
    out: &mut Translator,
) {
    if let Some(finding) = snapshots::lost_turn(reply, snapshot.json(), known) {
        out.findings.push(finding);
    }
    if let Some(events) = snapshot.get("events") {
        out.pass_over(&events, &reply.method);
    }
    snapshots::add_refs(snapshot, known, out);
    if let Some(params) = &reply.params {
        facts.exchanges.push(Exchange {
            method: reply.method.clone(),
            params: params.clone(),
            result: snapshot.clone(),
            span: reply.span,
        });
    }
}
