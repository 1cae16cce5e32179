//! Finds a tool that the page runs itself, and has the rules judge what the page does with its result.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{Calibration, sample::BROWSER_TOOL};
use crate::{
    model::Protocol,
    protocol::chat::MockTool,
    target::page::{
        pool::Pool,
        rules::{BrowserCall, Context},
    },
};

/// Each costs a load of the page.
const MAX_TRIED_TOOLS: usize = 3;

impl Calibration {
    /// An AG-UI client sends the result unless it is told not to, so only the AI SDK is tried. A tool really runs,
    /// so where any write may reach the server, only the one that the user has named is called.
    pub(super) fn try_browser_tools(&mut self, pool: &Pool) {
        let settings = &*pool.settings;
        let endpoint = self.profile.endpoint.as_ref();
        if endpoint.is_none_or(|it| it.codec.protocol() != Some(Protocol::AiSdk)) {
            return;
        }
        let named = settings.tool.name.as_ref();
        let mut names: IndexSet<_> = std::mem::take(&mut self.browser_tools)
            .into_iter()
            .collect();
        names.retain(|name| settings.allow.is_empty() || Some(name) == named);
        for name in names.into_iter().take(MAX_TRIED_TOOLS) {
            let tool = MockTool {
                input: settings.tool.input.clone().filter(|_| Some(&name) == named),
                name: Some(name.clone()),
                output: None,
            };
            let played = self.play_once(BROWSER_TOOL, &tool, pool, BTreeMap::new());
            let context = Context {
                log: &played.log,
                profile: &self.profile,
                settings,
            };
            match context.browser_call(&name) {
                BrowserCall::NotRun => {}
                BrowserCall::Sent => return,
                BrowserCall::Faulty(finding) => return self.findings.push(*finding),
            }
        }
    }
}
