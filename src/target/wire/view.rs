//! The requests that render and click.

use serde::{Deserialize, Serialize};

use super::Request;
use crate::{
    finding::Rule,
    view::{Call, Tree},
};

/// Asks for the view of the state that was last replayed.
#[derive(Serialize)]
pub(crate) struct Render<'a> {
    /// Whether to start on an empty page, as for a new fixture.
    pub first: bool,
    /// A status to give every item, for this rendering only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'a str>,
    /// The names of the labels to pass, for this rendering only.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub labels: &'a [&'a str],
    /// What the spec adds to the props of the view.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub props: &'a serde_json::Map<String, serde_json::Value>,
}

/// The view of a state.
#[derive(Deserialize)]
pub(crate) struct RenderReply {
    pub html: String,
    /// The DOM as the child really has it. Without this, `html` is parsed.
    pub tree: Option<Tree>,
    /// The callbacks that fired with no click.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// What React has logged about the view since the last reply.
    #[serde(default)]
    pub complaints: Vec<Complaint>,
    #[serde(default)]
    pub takes: OptionalKeys,
}

#[derive(Deserialize)]
pub(crate) struct Complaint {
    pub message: String,
    /// It is about something that a user can come to see, and not about style or an old API.
    #[serde(default)]
    pub serious: bool,
}

/// The optional keys of `render` and `click` that a child heeds. It is sent no others.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(crate) struct OptionalKeys {
    pub labels: bool,
    pub renew: bool,
    pub status: bool,
    pub keyboard: bool,
}

impl Request for Render<'_> {
    const OPERATION: &'static str = "render";
    const FAILURE: Rule = Rule::RenderFailed;
    type Reply = RenderReply;
}

/// Asks for each element to be clicked in turn.
#[derive(Serialize)]
pub(crate) struct Click<'a> {
    pub elements: Vec<ElementAddress<'a>>,
    /// Whether to use keys in place of the mouse.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keyboard: bool,
    /// Whether to render first, with new functions as the callbacks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub renew: bool,
}

/// Names an element by its tag and its place among those with that tag, which needs no selector engine.
#[derive(Serialize)]
pub(crate) struct ElementAddress<'a> {
    pub tag: &'a str,
    pub index: usize,
}

/// The calls that each click made, and the view and state after the last.
#[derive(Deserialize)]
pub(crate) struct ClickReply {
    pub calls: Vec<Vec<Call>>,
    pub html: String,
    pub state: serde_json::Value,
    /// A click has disabled or removed a button.
    #[serde(default)]
    pub disables: bool,
    #[serde(default)]
    pub complaints: Vec<Complaint>,
}

impl Request for Click<'_> {
    const OPERATION: &'static str = "click";
    const FAILURE: Rule = Rule::RenderFailed;
    type Reply = ClickReply;
}
