//! A page that runs a tool itself sends the result to the agent, which waits for it.

use super::{Context, finding};
use crate::{
    finding::{Finding, Rule},
    target::page::{
        log::{Entry, Moment, snapshots},
        snapshot::IndicatorKind,
    },
    text::quote,
};

/// What a page has done with a call that the agent left to it.
pub(crate) enum BrowserCall {
    /// The tool is the server's, waits for a person, or has refused the made-up input.
    NotRun,
    Sent,
    Faulty(Box<Finding>),
}

impl Context<'_> {
    /// The log is that of a response with one call and no result, and of a second prompt.
    pub(crate) fn browser_call(&self, tool: &str) -> BrowserCall {
        let (first, second) = (self.log.turn(0), self.log.turn(1));
        let next_request = second.iter().find_map(|entry| match entry {
            Entry::Request(request) => Some(request),
            _ => None,
        });
        let Some(page) = snapshots(first, Moment::Ended).next() else {
            return BrowserCall::NotRun;
        };
        if first.iter().any(|it| matches!(it, Entry::ExtraRequest(_)))
            || next_request.is_some_and(|it| it.prompt().is_none())
        {
            return BrowserCall::Sent;
        }
        let answer = next_request.and_then(|it| it.messages.iter().nth_back(1));
        let busy = self.busy_indicators(page);
        let shows_stop = busy
            .iter()
            .any(|it| it.kind == IndicatorKind::Button && it.means_waiting());
        let tool = quote(tool);
        let (kind, message) = if answer.is_some_and(|it| it.has_output) {
            (
                "late",
                format!(
                    "the page runs the tool {tool}, but sends the result only with the next prompt, so the agent does not go on"
                ),
            )
        } else if shows_stop && next_request.is_none() {
            (
                "stuck",
                format!(
                    "after a call of its own tool {tool}, the page sends no result and stays busy"
                ),
            )
        } else {
            return BrowserCall::NotRun;
        };
        let found = finding(Rule::ResultNotSent, kind, message).note(page.text_note());
        BrowserCall::Faulty(Box::new(self.with_notes(found, None)))
    }
}
