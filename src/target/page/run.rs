//! One play on a freshly loaded page: the driver takes the steps, and the rules judge each new entry of the log.

use std::sync::Arc;

use serde_json::Value;

use super::{
    driver::Driver,
    log::{Entry, Log},
    model::Inbox,
    profile::PageProfile,
    reported_log::ReportedLog,
    rules::{self, Context},
    settings::PageSettings,
    steps::{Action, Steps},
};
use crate::{
    finding::{Finding, Rule},
    secret::{Harmless, secrets_in_source},
    view::Fault,
};

/// A play in progress. It only moves forward.
pub(super) struct PageRun<'r> {
    pub driver: Driver<'r>,
    pub steps: Steps,
    pub log: Log,
    settings: &'r PageSettings,
    profile: &'r PageProfile,
    /// How often the app had died when the play began.
    pub deaths: usize,
    next_step: usize,
    /// The place of the newest event that has been played.
    pub event: usize,
    /// Each with the place of the event after which it showed.
    pub findings: Vec<(usize, Finding)>,
    /// Only if a report will show it.
    pub reported_log: Option<ReportedLog>,
}

impl<'r> PageRun<'r> {
    pub(super) fn new(
        driver: Driver<'r>,
        steps: Steps,
        settings: &'r PageSettings,
        profile: &'r PageProfile,
        deaths: usize,
    ) -> Self {
        Self {
            driver,
            steps,
            log: Log::default(),
            settings,
            profile,
            deaths,
            next_step: 0,
            event: 0,
            findings: Vec::new(),
            reported_log: None,
        }
    }

    /// Takes the steps up to and with those of the event at this place. The error is what keeps the conversation from going on.
    pub(super) fn play_through(&mut self, event: usize) -> Result<(), Fault> {
        while let Some(step) = self
            .steps
            .list
            .get(self.next_step)
            .filter(|it| it.event <= event)
        {
            self.next_step += 1;
            if step.event != Steps::AFTER_THE_END {
                self.event = step.event;
            }
            let context = Context {
                log: &self.log,
                profile: self.profile,
                settings: self.settings,
            };
            let is_ready = |page: &_| match step.action {
                Action::Snapshot(moment) => context.finds_no_error(moment, page),
                _ => true,
            };
            let outcome = self.driver.take_step(step, &self.steps, &is_ready);
            self.judge_new_entries()?;
            outcome.map_err(|fault| self.context().blame(fault))?;
        }
        self.driver.flush(&self.steps)
    }

    /// What a spec sees as `page`, once the page has caught up with what was sent.
    pub(super) fn facts(&mut self) -> Result<Value, Fault> {
        let log = &self.log;
        let page = self
            .driver
            .snapshot_when(&|page| rules::has_caught_up(page, log))?;
        let prompt_box = self.driver.prompt_box_usability()?;
        self.driver.record_errors();
        self.judge_new_entries()?;
        self.context().facts(&page, prompt_box)
    }

    /// What a spec sees as `requests`. One that a click has sent may have no response yet.
    pub(super) fn requests(&mut self) -> Vec<Value> {
        let transcript = &self.log.transcript;
        let mut requests = transcript.requests.clone();
        if self.log.actions_since_request().next().is_some() {
            let held = self.driver.tab.traffic().held.iter();
            requests.extend(held.map(|it| it.request.to_json()));
        }
        for (number, request) in requests.iter_mut().enumerate() {
            request["aborted"] = transcript.aborted.contains(&number).into();
        }
        requests
    }

    /// `None` if no report wants one, or if it could show a secret. Behind a login, anything could be one.
    pub(super) fn screenshot(&mut self) -> Option<Arc<str>> {
        let tab = &mut self.driver.tab;
        if !self.settings.takes_screenshots || self.settings.storage.is_some() || tab.is_lost() {
            return None;
        }
        let page = tab.snapshot().ok()?;
        let shown = format!("{}\n{}", page.text, page.fields.join("\n"));
        let mut keys = tab.traffic().inbox.iter().flat_map(Inbox::keys);
        if keys.any(|key| shown.contains(&key))
            || !secrets_in_source(&shown, &Harmless::default()).is_empty()
        {
            return None;
        }
        tab.screenshot().map(Arc::from)
    }

    pub(super) fn judge_new_entries(&mut self) -> Result<(), Fault> {
        let mut entries = self.driver.take_entries().into_iter();
        let outcome = entries.try_for_each(|entry| self.judge(entry));
        self.log.extend(entries);
        outcome
    }

    fn judge(&mut self, entry: Entry) -> Result<(), Fault> {
        if let Some(mut reported) = self.reported_log.take() {
            reported.add(&entry, || self.screenshot());
            self.reported_log = Some(reported);
        }
        let outcome = self.context().check(&entry);
        self.log.push(entry);
        let findings = outcome.inspect_err(|fault| {
            // An uncaught error that has wiped the page is reported once, as what stops the play.
            self.findings
                .retain(|(_, it)| it.rule != Rule::UncaughtError || it.message != fault.message);
        })?;
        let screenshot = if findings.is_empty() {
            None
        } else {
            self.screenshot()
        };
        for mut finding in findings {
            finding.screenshot.clone_from(&screenshot);
            if let Some(reported) = &mut self.reported_log {
                reported.add_finding(&finding);
            }
            self.findings.push((self.event, finding));
        }
        Ok(())
    }

    pub(super) fn with_notes(&self, finding: Finding) -> Finding {
        self.context().with_notes(finding, None)
    }

    fn context(&self) -> Context<'_> {
        Context {
            log: &self.log,
            profile: self.profile,
            settings: self.settings,
        }
    }
}
