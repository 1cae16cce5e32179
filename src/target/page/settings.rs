//! What a user can say about a page. All but its address is optional.

use std::{collections::BTreeMap, path::PathBuf};

use super::{Address, RequestPattern};
use crate::{
    protocol::{chat::MockTool, script::Decision},
    view::Selector,
};

/// What auic answers as.
#[derive(
    Clone, Copy, Default, PartialEq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mock {
    /// The agent that the page asks, so that nothing reaches the app's server
    #[default]
    Agent,
    /// The model that the app's server asks, whatever the page speaks
    Model,
}

/// A `page:` target.
pub(crate) struct PageSettings {
    pub url: Address,
    /// The folder in which `start` runs.
    pub folder: PathBuf,
    /// A shell command that serves the app.
    pub start: Option<String>,
    /// More variables for that command. `{url}` and `{key}` stand for the model's.
    pub env: BTreeMap<String, String>,
    pub mock: Mock,
    /// What to click first, where the chat is in a popup.
    pub open: Option<Selector>,
    pub prompt: Option<Selector>,
    pub approve: Option<Selector>,
    pub reject: Option<Selector>,
    pub stop: Option<Selector>,
    pub retry: Option<Selector>,
    pub edit: Option<Selector>,
    pub new_chat: Option<Selector>,
    pub tool: MockTool,
    /// The requests that may reach the back end although auic has caused them.
    pub allow: Vec<RequestPattern>,
    /// A storage-state file of Playwright's, with a login.
    pub storage: Option<PathBuf>,
    pub browser: Option<PathBuf>,
    pub accepts_any_certificate: bool,
    pub is_headed: bool,
    /// A report will show screenshots.
    pub takes_screenshots: bool,
}

impl PageSettings {
    #[cfg(test)]
    pub(super) fn for_tests() -> Self {
        Self {
            url: Address::parse("http://localhost").unwrap(),
            folder: ".".into(),
            start: None,
            env: BTreeMap::new(),
            mock: Mock::Agent,
            open: None,
            prompt: None,
            approve: None,
            reject: None,
            stop: None,
            retry: None,
            edit: None,
            new_chat: None,
            tool: MockTool::default(),
            allow: Vec::new(),
            storage: None,
            browser: None,
            accepts_any_certificate: false,
            is_headed: false,
            takes_screenshots: false,
        }
    }

    pub(super) fn button_for(&self, decision: Decision) -> Option<&Selector> {
        match decision {
            Decision::Approve => self.approve.as_ref(),
            Decision::Reject => self.reject.as_ref(),
        }
    }
}
