//! The requests that auic has kept from the back end. What follows from that is never the page's fault.

use std::collections::BTreeSet;

use super::{Context, finding, kind_of};
use crate::{
    contract::Part,
    finding::{Finding, Rule},
    target::page::{
        guard::{BlockedRequest, RequestPattern},
        log::{Entry, Reaction},
        profile::PageProfile,
        unavailable,
    },
    text::count,
    view::Fault,
};

/// How many blocked requests a finding names.
const MAX_NAMED: usize = 5;

impl Context<'_> {
    /// Gives the fault as it is, or the advice to allow a request if a block may have caused it.
    pub(crate) fn blame(&self, fault: Fault) -> Fault {
        if self.may_follow_from_a_block(&fault) {
            self.needs_allow(&fault)
        } else {
            self.refused_by_the_server(&fault).unwrap_or(fault)
        }
    }

    /// The server never sees auic's answers, so it may well refuse to change one.
    fn refused_by_the_server(&self, finding: &Finding) -> Option<Fault> {
        let mut since_request = self
            .log
            .entries()
            .rsplit(|it| matches!(it, Entry::Request(_)));
        let (pattern, status) = since_request.next()?.iter().find_map(|entry| match entry {
            Entry::ServerRefused { pattern, status } => Some((pattern, status)),
            _ => None,
        })?;
        let message = format!(
            "the page cannot be judged, since its server answers {pattern} with the status {status}"
        );
        let help = "The server never sees auic's answers. If the request is about one of them, take it out of `allow`, and auic answers it.";
        let found = unavailable(message, help).note(format!("After that, {}.", finding.message));
        (finding.rule == Rule::PromptNotSent).then(|| Box::new(found))
    }

    pub(super) fn may_follow_from_a_block(&self, finding: &Finding) -> bool {
        let is_unsent =
            matches!(kind_of(finding), "unsent" | "tool") && finding.rule.is_breakdown();
        let is_about_what_was_sent = finding.rule == Rule::WrongDecision && !is_unsent;
        let has_shown = |parts| !self.profile.controls.is_disjoint(parts);
        // The page has shown such a control at another moment, with the same requests blocked, or it waits for an approval.
        let is_a_choice = finding.rule == Rule::ControlNotFound
            && match kind_of(finding) {
                "stop" => has_shown(Part::PageStop | Part::PageEarlyStop),
                "retry" => has_shown(Part::PageRetry | Part::PageRegenerate),
                kind => kind == "prompt",
            };
        if !finding.is_error()
            || is_a_choice
            || is_about_what_was_sent
            || finding.rule == Rule::MarkupRuns
        {
            return false;
        }
        let reacted = |entries: &[Entry], how| {
            entries
                .iter()
                .any(|it| matches!(it, Entry::AnsweredBlocked(it) if *it == how))
        };
        let is_waiting = is_unsent || matches!(finding.rule, Rule::StillBusy | Rule::PromptNotSent);
        let mut since_input = self
            .log
            .entries()
            .rsplit(|it| matches!(it, Entry::Prompt(_) | Entry::Pressed(_) | Entry::Request(_)));
        let is_needed =
            |it: &Entry| matches!(it, Entry::Blocked(it) if !self.profile.dispensable.contains(it));

        // A page that has gone on with a made-up answer is no longer in a state of its own making.
        reacted(self.log.entries(), Reaction::WentOn)
            || (is_waiting && reacted(self.log.newest_turn(), Reaction::Threw))
            || (is_unsent && since_input.next().unwrap_or_default().iter().any(is_needed))
    }

    pub(super) fn needs_allow(&self, finding: &Finding) -> Fault {
        let blocked = &self.log.transcript.blocked | &self.profile.blocked;
        let help = format!(
            "Let the requests that the page needs through, under `[targets.NAME]` in auic.toml:\n{}",
            allow_line(&blocked, &self.settings.allow)
        );
        let message =
            "the page cannot be judged, since it seems to need a request that auic has blocked";
        Box::new(unavailable(message, &help).note(format!("Without it, {}.", finding.message)))
    }
}

/// One warning for these requests. Its advice also covers those that were blocked during calibration.
pub(crate) fn blocked(
    requests: &BTreeSet<BlockedRequest>,
    profile: &PageProfile,
    allowed: &[RequestPattern],
) -> Option<Finding> {
    let mut names: Vec<_> = requests
        .iter()
        .take(MAX_NAMED)
        .map(|it| it.pattern.as_str())
        .collect();
    names.extend((requests.len() > MAX_NAMED).then_some("…"));
    let message = format!(
        "auic kept {} from the back end: {}",
        count(requests.len(), "request"),
        names.join(", ")
    );
    let mut found = finding(Rule::RequestBlocked, "", message);
    if let Some(request) = requests.iter().find(|it| it.is_for_the_agent) {
        let note = format!(
            "{} is for the agent, but auic answers only the page's own `fetch`.",
            request.pattern
        );
        found.notes.push(note);
    }
    if requests.iter().any(|it| !it.is_for_the_agent) {
        found.help = Some(format!(
            "What auic types and presses reaches your server only if you allow it, under `[targets.NAME]` in auic.toml:\n{}",
            allow_line(&(requests | &profile.blocked), allowed)
        ));
    }
    (!requests.is_empty()).then_some(found)
}

/// The setting that keeps what is `allowed`, and lets these requests through too.
pub(crate) fn allow_line(
    requests: &BTreeSet<BlockedRequest>,
    allowed: &[RequestPattern],
) -> String {
    let new = requests
        .iter()
        .filter(|it| !it.is_for_the_agent)
        .map(|it| it.pattern.clone());
    let patterns: Vec<_> = allowed.iter().map(ToString::to_string).chain(new).collect();
    format!("allow = {}", toml::Value::from(patterns))
}
