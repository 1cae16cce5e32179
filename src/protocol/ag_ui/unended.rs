//! A call with no result is the browser's to run, or else it can never end.

use std::{borrow::Cow, cell::LazyCell, mem};

use foldhash::HashSet;
use indexmap::IndexMap;

use super::calls::KnownCalls;
use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    model::Ending,
    protocol::{call_findings::FinishedCalls, translator::Translator},
    text::quote,
};

/// The calls that runs have left with no result.
#[derive(Default)]
pub(super) struct UnendedCalls<'a> {
    /// The ids of the calls that the next request should end.
    left_to_browser: Vec<Cow<'a, str>>,
    /// Each with the warning that it gets, unless a later run ends it after all.
    suspects: IndexMap<Cow<'a, str>, Finding>,
}

impl<'a> UnendedCalls<'a> {
    /// `pending` is the run's `pendingToolCallIds`.
    pub(super) fn after_success(
        &mut self,
        pending: &HashSet<Cow<'a, str>>,
        request: Option<RawJson>,
        calls: &KnownCalls<'a>,
        out: &mut Translator,
    ) {
        let is_open = |id: &&Cow<str>| calls.is_running(id) && !pending.contains(&**id);
        for id in calls.undone.iter().filter(is_open) {
            self.suspect(id, "a snapshot has removed its result", calls, out);
        }
        let left_before = mem::take(&mut self.left_to_browser);
        for id in left_before.iter().filter(is_open) {
            if request.is_some() && !calls.streamed.contains(id) {
                self.suspect(
                    id,
                    "neither the next request nor its run has the result",
                    calls,
                    out,
                );
            }
        }
        let tools = request.and_then(|request| request.get("tools"));
        let is_for_server = tools.is_some_and(|tools| !calls_one_of(tools, calls));
        let finished = LazyCell::new(|| finished_in_run(calls));
        for id in calls.streamed.iter().filter(is_open) {
            if let Some(call) = calls.get(id)
                && let Some(why) = finished.explain(&call.invocation())
            {
                self.suspect(id, &why, calls, out);
            } else if !pending.is_empty() {
                self.suspect(
                    id,
                    "it has no result, and `pendingToolCallIds` does not name it",
                    calls,
                    out,
                );
            } else if is_for_server {
                let why =
                    "it has no result, and the request offers no such tool for the browser to run";
                self.suspect(id, why, calls, out);
            }
        }
        self.left_to_browser.extend(calls.streamed.iter().cloned());
    }

    /// The run has failed or was canceled, so the browser runs no tool and asks for no approval.
    pub(super) fn after_early_end<'t>(
        &mut self,
        ending: Ending,
        request: Option<RawJson>,
        asked_about: impl Iterator<Item = &'t str>,
        calls: &KnownCalls<'a>,
        out: &mut Translator,
    ) {
        let why = match ending {
            Ending::Canceled => "the run is canceled, and gives it no result",
            _ => "the run fails, and gives it no result",
        };
        let mut ids = mem::take(&mut self.left_to_browser);
        // Only the request would show that the browser has run those.
        if request.is_none() {
            ids.clear();
        }
        ids.extend(calls.streamed.iter().cloned());
        ids.extend(asked_about.map(|id| id.to_owned().into()));
        for id in ids.iter().filter(|id| calls.is_running(id)) {
            self.suspect(id, why, calls, out);
        }
    }

    /// The conversation is over.
    pub(super) fn report(self, calls: &KnownCalls, out: &mut Translator) {
        for (id, finding) in self.suspects {
            if calls.is_running(&id) {
                out.findings.push(finding);
            }
        }
    }

    fn suspect(&mut self, id: &str, why: &str, calls: &KnownCalls, out: &mut Translator) {
        let message = format!("the call {} can never end: {why}", quote(id));
        let mut finding = Finding::warning(Rule::AguiCallNeverEnds, message);
        out.ensure_event();
        if let Some(ending) = out.fixture.events().last() {
            finding = finding.blame(ending, "the run ends here");
        }
        if let Some(start) = calls.get(id).and_then(|call| call.streamed_at) {
            finding = finding.at(start, "the call started here");
        }
        self.suspects.entry(id.to_owned().into()).or_insert(finding);
    }
}

/// The calls that the run has streamed and given a result.
fn finished_in_run(calls: &KnownCalls) -> FinishedCalls {
    FinishedCalls::new(calls.streamed.iter().filter_map(|id| {
        let call = calls.get(id).filter(|call| !call.is_running())?;
        Some((call.invocation(), id.as_ref().into()))
    }))
}

/// Whether the run waits for one of the browser's tools. A server may put off its own until then.
fn calls_one_of(tools: RawJson, calls: &KnownCalls) -> bool {
    let tools: HashSet<_> = tools
        .items()
        .filter_map(|tool| tool.string("name"))
        .collect();
    let mut running = calls
        .streamed
        .iter()
        .filter_map(|id| calls.get(id))
        .filter(|call| call.is_running());
    running.any(|call| tools.contains(call.name.as_deref().unwrap_or_default()))
}
