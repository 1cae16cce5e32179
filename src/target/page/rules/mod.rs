//! What must hold of any chat page, whatever the spec says. Each rule is a pure function of the log and the profile.

mod access;
mod actions;
mod after_action;
mod approvals;
mod blocked;
mod browser_tool;
mod errors;
mod layout;
mod markdown;
mod model;
mod notes;
mod order;
mod requests;
mod speed;
mod status;
#[cfg(test)]
mod tests;
mod text;

use serde_json::{Value, json};

pub(super) use self::{
    access::{FAILED_TURN, GOOD_TURN, inaccessible},
    blocked::{allow_line, blocked},
    browser_tool::BrowserCall,
    errors::is_an_exception,
    model::{leaked, no_history},
    notes::{action_of, contents_of},
    requests::refused,
    text::has_caught_up,
};
use super::{
    log::{Ending, Entry, Log, Moment},
    profile::PageProfile,
    settings::PageSettings,
    snapshot::{PageSnapshot, Usability},
};
use crate::{
    finding::{Finding, Origin, Rule, Severity},
    view::Fault,
};

/// These do not fail a run: popular libraries break them, or nothing is lost when a page does.
const WARNINGS: &[Rule] = &[
    Rule::ModelLeftRunning,
    Rule::NoHistory,
    Rule::ErrorSentAsAnswer,
    Rule::WrongScroll,
    Rule::TextOverflows,
    Rule::FocusLost,
    Rule::NotAnnounced,
    Rule::ControlUnnamed,
    Rule::PageSlowsDown,
    Rule::RequestBlocked,
    Rule::ToolLeftRunning,
    Rule::CutLooksFinished,
    Rule::TextAltered,
    Rule::ErrorLogged,
    Rule::ApprovalSkipped,
];

/// All that a rule may read.
pub(super) struct Context<'c> {
    /// It does not have the entry that is judged yet.
    pub log: &'c Log,
    pub profile: &'c PageProfile,
    pub settings: &'c PageSettings,
}

impl Context<'_> {
    /// The rules that the next entry of the log breaks. The error is one after which the play cannot go on.
    pub(super) fn check(&self, entry: &Entry) -> Result<Vec<Finding>, Fault> {
        let with_notes = |finding| self.with_notes(finding, Some(entry));
        let mut findings = self
            .check_entry(entry)
            .map_err(|fault| Box::new(with_notes(*self.blame(fault))))?;
        if let Some(finding) = findings.iter().find(|it| self.may_follow_from_a_block(it)) {
            return Err(self.needs_allow(finding));
        }
        number_repeats(&mut findings);
        Ok(findings.into_iter().map(with_notes).collect())
    }

    /// Whether this snapshot would give no error. What a page lacks it may yet show.
    pub(super) fn finds_no_error(&self, moment: Moment, page: &PageSnapshot) -> bool {
        !self
            .check_snapshot(moment, page)
            .iter()
            .any(Finding::is_error)
    }

    /// What a spec sees as `page`.
    pub(super) fn facts(&self, page: &PageSnapshot, prompt_box: Usability) -> Result<Value, Fault> {
        self.crash(page).map_err(|fault| self.blame(fault))?;
        Ok(json!({
            "text": page.text,
            "busy": !self.busy_indicators(page).is_empty(),
            "showsFailure": self.shows_any_failure(page),
            "acceptsInput": prompt_box == Usability::Ready,
            "errors": self.log.transcript.thrown,
        }))
    }

    fn check_entry(&self, entry: &Entry) -> Result<Vec<Finding>, Fault> {
        match entry {
            Entry::CannotType { prompt_box, page } => {
                self.crash(page)?;
                self.asks_again(page)?;
                Err(self.cannot_type(*prompt_box).note(page.text_note()).into())
            }
            Entry::CannotAct {
                action,
                missing,
                page,
            } => {
                self.crash(page)?;
                Err(actions::cannot_act(action, *missing, page).into())
            }
            Entry::NoButton { decision, page } => Err(self.no_button(*decision, page).into()),
            Entry::NoRequest { stray, page } => {
                self.crash(page)?;
                self.decisions(None)?;
                self.asks_again(page)?;
                Err(self
                    .no_request(stray.as_ref())
                    .note(page.text_note())
                    .into())
            }
            Entry::Request(request) => {
                self.decisions(Some(request))?;
                self.anothers_turns(request)?;
                let mut findings = self.history(request);
                findings.extend(self.error_sent_as_answer(request));
                findings.extend(self.result_left_out(request));
                Ok(findings)
            }
            Entry::ExtraRequest(request) => self.extra_request(request),
            Entry::Shown(moment @ (Moment::Ended | Moment::Later), page) => {
                self.crash(page)?;
                let mut findings = self.check_snapshot(*moment, page);
                if *moment == Moment::Ended {
                    findings.extend(self.while_streaming(page));
                    if self.log.transcript.turn().is_complete && findings.is_empty() {
                        findings.extend(self.altered_text(page));
                    }
                    findings.extend(self.logged_errors());
                    findings.extend(self.slowdown());
                    findings.extend(self.answers_overlap(page));
                }
                Ok(findings)
            }
            Entry::Shown(moment, page) => Ok(self.check_snapshot(*moment, page)),
            Entry::Interjected(_, sent) => Ok(Vec::from_iter(self.overlapping_request(*sent))),
            Entry::Composed(sent) => Ok(Vec::from_iter(after_action::sent_while_composing(*sent))),
            Entry::KeyFound(place) => Ok(Vec::from_iter(self.key_leaked(place))),
            Entry::Placed(layout) => Ok(self.misplaced(layout)),
            Entry::KeptChanging => {
                let message =
                    "the page never settles: it keeps changing, though the response has ended";
                Err(finding(Rule::PageBrokeDown, "loop", message).into())
            }
            Entry::Thrown(message) => Ok(Vec::from_iter(self.uncaught_error(message))),
            _ => Ok(Vec::new()),
        }
    }

    /// The rules that a page may yet come to keep, if it is given time.
    fn check_snapshot(&self, moment: Moment, page: &PageSnapshot) -> Vec<Finding> {
        let mut findings = Vec::new();
        match (moment, &self.log.transcript.last_ending) {
            (Moment::Ended, Some(ending)) => {
                findings.extend(self.failure_not_shown(ending, page));
                let busy = self.still_busy(ending, page);
                findings.extend(busy.or_else(|| self.still_thinking(ending, page)));
                if matches!(ending, Ending::Completed | Ending::Waiting) {
                    findings.extend(self.missing_text(page));
                    findings.extend(self.outcomes_not_shown(page));
                    findings.extend(self.calls_out_of_order(page));
                    findings.extend(self.joined_texts(page));
                    findings.extend(self.stale_error(page));
                    findings.extend(self.old_chat_shown(page));
                } else {
                    findings.extend(self.prompt_not_shown(Some(ending), page));
                    findings.extend(self.after_stop(page));
                }
                findings.extend(self.prompt_doubled_by_retry(page));
                findings.extend(self.repeated_text(page));
                findings.extend(self.stray_text(page));
            }
            (Moment::Later, Some(ending)) => {
                findings.extend(self.changed_later(ending, page));
                findings.extend(self.lost_draft(page));
                findings.extend(self.stale_toast(page));
            }
            (Moment::ResponseStart, _) => findings.extend(self.prompt_not_shown(None, page)),
            (Moment::AfterAction, _) => {
                findings.extend(self.old_chat_shown(page));
                findings.extend(self.after_reload(page));
            }
            _ => {}
        }
        findings
            .into_iter()
            .map(|it| it.note(page.text_note()))
            .collect()
    }
}

/// `kind` tells the ways to break one rule apart, for causes and baselines.
pub(super) fn finding(rule: Rule, kind: &str, message: impl Into<String>) -> Finding {
    let severity = if WARNINGS.contains(&rule) {
        Severity::Warning
    } else {
        Severity::Error
    };
    let origin = if kind.is_empty() { "page" } else { kind };
    Finding::new(severity, rule, message)
        .about(kind, "")
        .traced_to(Origin::Named(origin.into()))
}

/// The `kind` that a finding was made with.
fn kind_of(finding: &Finding) -> &str {
    finding.flaws.first().map_or("", |flaw| &flaw.place)
}

/// Gives the second finding of a kind a name of its own, so that a baseline that knows one does not excuse two.
fn number_repeats(findings: &mut [Finding]) {
    let mut counts = foldhash::HashMap::<_, usize>::default();
    for finding in findings {
        let kind = kind_of(finding).to_owned();
        let count = counts.entry((finding.rule, kind.clone())).or_default();
        *count += 1;
        if *count > 1 {
            *finding = finding.clone().about(format!("{kind}[~{count}]"), "");
        }
    }
}
