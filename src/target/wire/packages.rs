//! The requests that reach the validators, the runtime client and the entry for App Server facts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Request, StateReply};
use crate::finding::Rule;

/// Asks for functions of the contracts package to be called.
#[derive(Serialize)]
pub(crate) struct Validate<'a> {
    pub calls: Vec<ValidatorCall<'a>>,
}

/// A function, by the name under which it is exported, and its only argument.
#[derive(Serialize)]
pub(crate) struct ValidatorCall<'a> {
    pub function: &'a str,
    pub input: &'a Value,
}

/// One outcome for each call.
#[derive(Deserialize)]
pub(crate) struct ValidateReply {
    pub outcomes: Vec<Outcome>,
}

impl Request for Validate<'_> {
    const OPERATION: &'static str = "validate";
    const FAILURE: Rule = Rule::ValidatorFailed;
    type Reply = ValidateReply;
}

/// What came of calling one of the user's functions.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Outcome {
    pub result: Value,
    /// What it threw, or rejected with.
    pub error: Option<String>,
    /// Why it gave no answer of its own: it is absent, it hangs, or it has a slip such as a `TypeError`.
    pub broken: Option<String>,
}

/// Asks for the replay of a fixture of auic's own, which may be illegal.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReplayBuiltIn<'a> {
    pub fixture: &'a Value,
    pub validate: bool,
    /// To fail closed is then no error.
    pub may_refuse: bool,
}

impl Request for ReplayBuiltIn<'_> {
    const OPERATION: &'static str = "replay";
    const FAILURE: Rule = Rule::ReplayFailed;
    type Reply = StateReply;
}

/// Asks for the state that the projection makes of a v1 App Server's own facts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Facts {
    pub events: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_model: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_export: Option<Value>,
}

impl Request for Facts {
    const OPERATION: &'static str = "facts";
    const FAILURE: Rule = Rule::ReplayFailed;
    type Reply = StateReply;
}

/// Asks for each script to be carried out on a new runtime client.
#[derive(Serialize)]
pub(crate) struct Drive<'a> {
    pub scripts: Vec<DriveScript<'a>>,
}

/// How a client is made, and what is done with it.
#[derive(Serialize)]
pub(crate) struct DriveScript<'a> {
    pub over: Link,
    pub options: &'a Value,
    pub steps: Vec<&'a Action>,
}

/// What stands between a client and its server.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Link {
    Connection,
    /// A session gateway with every member but `drainEvents`.
    Gateway,
    /// One that has `drainEvents` in place of `nextEvent`.
    DrainingGateway,
    /// One with only the required members.
    BareGateway,
}

/// One call of a client's member.
#[derive(Serialize)]
pub(crate) struct Action {
    /// What the server sends before the call.
    pub arrives: Vec<Value>,
    pub call: &'static str,
    pub args: Vec<Value>,
    /// How the server answers a request: `{result}` or `{error}`.
    pub answer: Value,
}

/// For each script, what each of its steps did.
#[derive(Deserialize)]
pub(crate) struct DriveReply {
    pub scripts: Vec<Vec<Effects>>,
}

/// All that could be seen of one [`Action`].
#[derive(Default, Deserialize)]
pub(crate) struct Effects {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The first argument of each call of a listener.
    #[serde(default)]
    pub heard: Vec<Value>,
    /// The messages that a connection sent, or each `{member, args}` that a gateway was asked.
    #[serde(default)]
    pub sent: Vec<Value>,
}

impl Request for Drive<'_> {
    const OPERATION: &'static str = "drive";
    const FAILURE: Rule = Rule::ClientFailed;
    type Reply = DriveReply;
}
