//! The first request, and its reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Request;
use crate::{
    finding::Rule,
    target::{LoadedCode, Packages},
};

/// The first request to each child.
#[derive(Serialize)]
pub(crate) struct Hello<'a> {
    pub protocol: u64,
    pub options: HelloOptions<'a>,
}

/// What `auic.toml` says of the target.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum HelloOptions<'a> {
    Node {
        packages: &'a Packages,
        view: Option<&'a str>,
        props: Option<&'a serde_json::Value>,
        aliases: &'a BTreeMap<String, String>,
    },
    Empty {},
}

/// What a child says of itself.
#[derive(Deserialize)]
pub(crate) struct HelloReply {
    pub protocol: u64,
    /// The optional operations that it serves.
    #[serde(default)]
    pub can: Vec<String>,
    #[serde(default)]
    pub loaded: LoadedCode,
}

impl Request for Hello<'_> {
    const OPERATION: &'static str = "hello";
    const FAILURE: Rule = Rule::TargetUnavailable;
    type Reply = HelloReply;
}
