//! Tells the protocol from the content alone.

use super::{
    framing::{Document, foreign},
    registry::CODECS,
};
use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    model::Protocol,
};

/// How many records of a file are looked at for one that tells.
const SAMPLE: usize = 50;

/// All parts of a conversation must agree, unless the user has `named` the protocol.
pub(crate) fn protocol_of(
    documents: &[Document],
    named: Option<Protocol>,
) -> Result<Protocol, Box<Finding>> {
    if let Some(finding) = documents.iter().find_map(as_foreign) {
        return Err(Box::new(finding));
    }
    if let Some(protocol) = named {
        return Ok(protocol);
    }
    let mut earlier: Option<Protocol> = None;
    for document in documents {
        let Some(first) = document.records.first() else {
            continue;
        };
        let refuse = |message: String| {
            let finding = Finding::error(Rule::UnknownFormat, message);
            Box::new(finding.at(first.span(), "its first record"))
        };
        let Some(own) = of_document(document) else {
            let message =
                "this is not a fixture, nor a stream of Lime, App Server, AG-UI or AI SDK events";
            return Err(refuse(message.into()));
        };
        if let Some(earlier) = earlier
            && earlier != own
        {
            return Err(refuse(format!(
                "this part is in the format `{}`, but an earlier one is in `{}`",
                own.name(),
                earlier.name()
            )));
        }
        earlier = Some(own);
    }
    Ok(earlier.unwrap_or(Protocol::Lime))
}

/// The finding for a document that is known to be something else. Every protocol has an `error`.
fn as_foreign(document: &Document) -> Option<Finding> {
    let first = document.records.first()?;
    let finding = foreign::of_record(first.json())?;
    let is_ours = |record: RawJson| {
        let is_error =
            record.string("type").as_deref() == Some("error") && record.get("errorText").is_none();
        match of_record(record) {
            Some(Protocol::AiSdk) => !is_error,
            protocol => protocol.is_some(),
        }
    };
    let mut sample = document.records.iter().take(SAMPLE);
    let is_foreign = !sample.any(|record| is_ours(record.json()))
        && of_document(document) != Some(Protocol::Lime);
    is_foreign.then(|| finding.at(first.span(), "its first record"))
}

pub(super) fn of_document(document: &Document) -> Option<Protocol> {
    let mut sample = document.records.iter().take(SAMPLE);
    if let Some(protocol) = sample.find_map(|record| of_record(record.json())) {
        return Some(protocol);
    }
    let first = document.records.first()?.json();
    let is_like_an_event = ["id", "kind", "status"]
        .iter()
        .all(|key| first.get(key).is_some());
    (document.envelope.is_some() || is_like_an_event).then_some(Protocol::Lime)
}

pub(super) fn of_record(record: RawJson) -> Option<Protocol> {
    let codec = CODECS.into_iter().find(|codec| codec.detect(record))?;
    Some(codec.protocol())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(record: &str, expected: Option<Protocol>) {
        assert_eq!(
            of_record(RawJson::parse(record).unwrap()),
            expected,
            "{record}"
        );
    }

    #[test]
    fn one_record_tells_its_protocol() {
        check(r#"{"eventClass": "turn.started"}"#, Some(Protocol::Lime));
        check(r#"{"type": "RUN_STARTED"}"#, Some(Protocol::AgUi));
        check(r#"{"type": "data-note"}"#, Some(Protocol::AiSdk));
        check(
            r#"{"type": "error", "eventId": "1"}"#,
            Some(Protocol::AppServer),
        );
        check(r#"{"id": 1, "result": {}}"#, Some(Protocol::AppServer));
        check(r#"{"choices": []}"#, None);
    }
}
