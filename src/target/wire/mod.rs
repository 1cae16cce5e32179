//! The messages of the adapter protocol, which `docs/adapter-protocol.md` describes.

pub(super) mod hello;
pub(super) mod packages;
pub(super) mod view;

use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned};

use super::changes::Change;
use crate::{finding::Rule, json::RawJson, model::Event, protocol::lime};

/// The version of the protocol.
pub(super) const PROTOCOL: u64 = 1;

/// The fields of a request, other than `id` and `op`.
pub(super) trait Request: Serialize {
    /// The value of `op`.
    const OPERATION: &str;
    /// The rule that is broken if no sound reply comes.
    const FAILURE: Rule;
    type Reply: DeserializeOwned;
}

/// A request as it is sent: one line, with no line ending.
pub(super) fn to_line<R: Request>(id: i64, request: &R) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Envelope<'a, R> {
        id: i64,
        op: &'a str,
        #[serde(flatten)]
        request: &'a R,
    }
    let text = serde_json::to_string(&Envelope {
        id,
        op: R::OPERATION,
        request,
    })?;
    // Events are passed on as they were written, and JSON has line breaks only as white space.
    Ok(text.replace(['\n', '\r'], " "))
}

/// Asks for the state of a fixture, projected in one batch.
#[derive(Serialize)]
pub(super) struct Replay<'a> {
    pub fixture: &'a LimeFixture<'a>,
    /// Whether auic will read what the target's own validators find.
    pub validate: bool,
}

/// A fixture as Lime's packages read it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LimeFixture<'a> {
    pub schema_version: &'a str,
    pub id: &'a str,
    pub title: &'a str,
    pub expected: Expected<'a>,
    #[serde(serialize_with = "as_lime_events")]
    pub events: &'a [&'a Event],
    #[serde(flatten)]
    pub read_models: ReadModels<'a>,
}

/// What the target's own validator is told to expect.
#[derive(Serialize)]
pub(super) struct Expected<'a> {
    pub status: Option<&'a str>,
    /// The names of the order rules to let pass.
    pub diagnostics: Vec<&'a str>,
}

/// The snapshots for hydration and for repair.
#[derive(Default, Serialize)]
pub(super) struct ReadModels<'a> {
    #[serde(rename = "initialReadModel", skip_serializing_if = "Option::is_none")]
    pub initial: Option<RawJson<'a>>,
    #[serde(rename = "finalReadModel", skip_serializing_if = "Option::is_none")]
    pub last: Option<RawJson<'a>>,
}

/// The reply to a request for a state.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StateReply {
    pub state: serde_json::Map<String, serde_json::Value>,
    /// What the target's own validator found in the fixture, each as `{code, path, message}`.
    #[serde(default)]
    pub issues: Vec<serde_json::Value>,
    /// What it found in the state.
    #[serde(default)]
    pub state_issues: Vec<serde_json::Value>,
    #[serde(default)]
    pub failed_closed: bool,
}

impl Request for Replay<'_> {
    const OPERATION: &'static str = "replay";
    const FAILURE: Rule = Rule::ReplayFailed;
    type Reply = StateReply;
}

/// A replay that asks only how the state differs from that of the last step.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Step<'a> {
    pub fixture: &'a LimeFixture<'a>,
    pub step: StepKind,
    /// How many of the last step's events come before those of `fixture`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_events: Option<usize>,
}

/// Whether the child has sent a state for this fixture before.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum StepKind {
    First,
    Next,
}

/// There is no `change` if the state is the same.
#[derive(Deserialize)]
pub(super) struct StepReply {
    pub change: Option<Change>,
}

impl Request for Step<'_> {
    const OPERATION: &'static str = "replay";
    const FAILURE: Rule = Rule::ReplayFailed;
    type Reply = StepReply;
}

/// Asks for the state of a new incremental projector, after it is given the events one by one.
#[derive(Serialize)]
pub(super) struct Feed<'a> {
    #[serde(serialize_with = "as_lime_events")]
    pub events: &'a [&'a Event],
}

impl Request for Feed<'_> {
    const OPERATION: &'static str = "feed";
    const FAILURE: Rule = Rule::ReplayFailed;
    type Reply = StateReply;
}

/// Plays a recording to the runtime client.
#[derive(Serialize)]
pub(super) struct Client<'a> {
    pub dialect: &'a str,
    pub notifications: Vec<RawJson<'a>>,
    pub exchanges: Vec<RecordedExchange<'a>>,
}

/// A request to the server, with the answer that was recorded.
#[derive(Serialize)]
pub(super) struct RecordedExchange<'a> {
    pub method: &'a str,
    pub params: RawJson<'a>,
    pub result: RawJson<'a>,
}

/// What came out of the runtime client.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ClientReply {
    pub dialect: String,
    /// What its listener heard, each as `{method, params}`.
    pub heard: Vec<serde_json::Value>,
    pub errors: Vec<String>,
    /// For each exchange, `{result}` or `{error}`.
    pub answers: Vec<serde_json::Value>,
    pub invents_evidence: bool,
    /// The adapter serves `drive`.
    pub can_drive: bool,
}

impl Request for Client<'_> {
    const OPERATION: &'static str = "client";
    const FAILURE: Rule = Rule::ClientFailed;
    type Reply = ClientReply;
}

/// Asks for the fixtures that the contracts package ships.
#[derive(Serialize)]
pub(super) struct Fixtures;

/// The package's fixtures, not yet read or validated.
#[derive(Deserialize)]
pub(super) struct FixturesReply {
    pub fixtures: Vec<serde_json::Value>,
}

impl Request for Fixtures {
    const OPERATION: &'static str = "fixtures";
    const FAILURE: Rule = Rule::TargetUnavailable;
    type Reply = FixturesReply;
}

/// Encodes each event as it is written, so that a long stream is not held twice.
fn as_lime_events<S: Serializer>(events: &[&Event], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(events.iter().map(|event| lime::encode(event)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(request: &impl Request, expected: &str) {
        assert_eq!(to_line(7, request).unwrap(), expected);
    }

    #[test]
    fn a_request_starts_with_its_id_and_operation() {
        check(&Fixtures, r#"{"id":7,"op":"fixtures"}"#);
        check(&Feed { events: &[] }, r#"{"id":7,"op":"feed","events":[]}"#);
    }

    #[test]
    fn recorded_json_is_sent_as_it_was_written_but_on_one_line() {
        let fixture = LimeFixture {
            schema_version: "v",
            id: "a",
            title: "b\n",
            expected: Expected {
                status: None,
                diagnostics: vec!["gap"],
            },
            events: &[],
            read_models: ReadModels {
                initial: None,
                last: Some(RawJson::parse("[1.50,\r\n\"\\ud83d\"]").unwrap()),
            },
        };
        check(
            &Replay {
                fixture: &fixture,
                validate: false,
            },
            concat!(
                r#"{"id":7,"op":"replay","fixture":{"schemaVersion":"v","id":"a","title":"b\n","#,
                r#""expected":{"status":null,"diagnostics":["gap"]},"events":[],"#,
                r#""finalReadModel":[1.50,  "\ud83d"]},"validate":false}"#,
            ),
        );
    }
}
