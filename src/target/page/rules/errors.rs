//! A page throws no error that nothing catches, and logs none while all goes well.

use indexmap::IndexSet;

use super::{Context, finding};
use crate::{
    contract::PageAction,
    finding::{Finding, Origin, Rule},
    target::page::{
        log::{Ending, Entry},
        profile::has_lost_the_chat,
        snapshot::PageSnapshot,
    },
    text::{digest, quote},
    view::Fault,
};

impl Context<'_> {
    /// What is thrown at the load has nothing to do with the agent.
    pub(super) fn uncaught_error(&self, error: &str) -> Option<Finding> {
        // auic leaves a blocked request waiting, until the page's own timeout ends it.
        let is_a_timeout = error.starts_with("TimeoutError") || error.starts_with("AbortError");
        let mut at_load = self
            .log
            .entries()
            .iter()
            .take_while(|it| !matches!(it, Entry::Prompt(_) | Entry::Acted(_)));
        let has_reloaded = self
            .log
            .entries()
            .iter()
            .any(|it| matches!(it, Entry::Acted(PageAction::Reload | PageAction::NewChat)));
        if !self.log.transcript.has_begun
            || (has_reloaded && at_load.any(|it| matches!(it, Entry::Thrown(it) if it == error)))
            || (is_a_timeout && !self.log.transcript.blocked.is_empty())
        {
            return None;
        }
        let is_stopped = self.log.actions_since_request().next_back() == Some(&PageAction::Stop);
        if is_stopped && error.starts_with("AbortError") {
            let message = format!(
                "nothing catches the error with which Stop ends the request: {}",
                quote(error)
            );
            return Some(finding(Rule::ErrorLogged, "abort", message));
        }
        // A baseline holds no address, and an error may.
        let words: Vec<_> = error
            .split(' ')
            .filter(|word| !word.contains("://"))
            .collect();
        let message = format!(
            "the page throws an error that nothing catches: {}",
            quote(error)
        );
        // An error has one cause, whichever of the agent's words or ids it repeats.
        let said: Vec<_> = self.log.transcript.everything.split_whitespace().collect();
        let mut own_words = words.clone();
        own_words.retain(|word| {
            !word.contains(char::is_numeric) && !said.contains(&word.to_lowercase().as_str())
        });
        Some(
            finding(Rule::UncaughtError, &digest(&words.join(" ")), message)
                .traced_to(Origin::Named(digest(&own_words.join(" "))))
                .help(self.made_up_values_help()),
        )
    }

    /// An error that wipes the whole chat is one finding, and not one for each thing that is then missing.
    pub(super) fn crash(&self, page: &PageSnapshot) -> Result<(), Fault> {
        if !has_lost_the_chat(page, self.log) {
            return Ok(());
        }
        let entries = self.log.newest_turn();
        let thrown = entries.iter().find_map(|entry| match entry {
            Entry::Thrown(error) => self.uncaught_error(error),
            _ => None,
        });
        let logged = entries.iter().find_map(|entry| match entry {
            Entry::Logged(line) if is_an_exception(line) => {
                let message = format!("the page loses the whole chat, and logs {}", quote(line));
                Some(
                    finding(Rule::PageBrokeDown, "blank", message).help(self.made_up_values_help()),
                )
            }
            _ => None,
        });
        match thrown.or(logged) {
            Some(found) => Err(found.note(page.text_note()).into()),
            None => Ok(()),
        }
    }

    /// The lines that were logged during a response that went well.
    pub(super) fn logged_errors(&self) -> Vec<Finding> {
        let transcript = &self.log.transcript;
        if transcript
            .last_ending
            .as_ref()
            .is_some_and(|it| it.is_a_failure() || *it == Ending::Canceled)
            || transcript.turn().has_failed_call()
        {
            return Vec::new();
        }
        let mut lines = IndexSet::new();
        for entry in self.log.since_request() {
            if let Entry::Logged(line) = entry {
                lines.insert(line);
            }
        }
        let logged = |line: &String| {
            let message = format!(
                "the page logs an error, though all went well: {}",
                quote(line)
            );
            finding(Rule::ErrorLogged, "", message).help(self.made_up_values_help())
        };
        lines.into_iter().map(logged).collect()
    }

    /// Advice for an error that the card of a real tool may have had with auic's made-up values.
    fn made_up_values_help(&self) -> Option<String> {
        let tool = &self.settings.tool;
        let name = tool
            .name
            .as_ref()
            .filter(|_| tool.input.is_none() || tool.output.is_none())?;
        let mut calls = self.log.transcript.turns.last()?.calls.values();
        calls.any(|call| call.name == *name).then(|| {
            format!("auic made up the values of this call of `{name}`. Give real ones as `tool_input` and `tool_output`, under `[targets.NAME]` in auic.toml.")
        })
    }
}

/// Whether a logged line tells of something that was thrown, as an error boundary's does.
pub(crate) fn is_an_exception(line: &str) -> bool {
    line.contains("Error: ")
}
