//! How things stand must show: a failure as a failure, and a turn that is over as over.

use super::{Context, finding};
use crate::{
    contract::Break,
    finding::{Finding, Rule},
    protocol::script::{CallOutcome, Shortfall},
    target::page::{
        log::{Ending, Entry, Moment, snapshots},
        snapshot::{IndicatorKind, Indicators, PageSnapshot, Slots, describe},
        transcript::{Call, Turn},
    },
    text::quote,
};

const THINKING: [&str; 3] = ["thinking", "思考中", "正在思考"];
const ON_RETRY: [&str; 6] = ["retry", "regenerate", "try", "again", "重试", "重新生成"];

impl Context<'_> {
    /// A failed turn must bring its reason, or one more indicator of failure than the page had just before.
    pub(super) fn failure_not_shown(
        &self,
        ending: &Ending,
        page: &PageSnapshot,
    ) -> Option<Finding> {
        let before = snapshots(self.log.since_request(), Moment::BeforeFailure).next()?;
        let shows_reason =
            matches!(ending, Ending::Failed(it) if page.copies_of(it) > before.copies_of(it));
        let gained = self.failure_gained(page, before);
        if shows_reason || !only_offers_to_retry(&gained) {
            return None;
        }
        let after = ending.describe();
        Some(if *ending == Ending::Broken(Break::Close) {
            finding(
                Rule::CutLooksFinished,
                "",
                format!("{after} looks like a finished answer"),
            )
        } else if let Ending::CutShort(shortfall) = ending {
            let (kind, looks) = match shortfall {
                Shortfall::Length => ("length", "looks whole"),
                Shortfall::Filter => ("filter", "looks whole"),
                Shortfall::Empty => ("empty", "gets no word of explanation"),
            };
            let help = "Look at the reason with which the model has finished, and tell the person unless that is a normal end.";
            finding(Rule::CutLooksFinished, kind, format!("{after} {looks}")).help(help.to_owned())
        } else {
            let message = format!("after {after}, nothing on the page says that anything failed");
            let mut finding = finding(Rule::FailureNotShown, "turn", message);
            if !gained.is_empty() {
                let note = "It offers to try again, but does not say why.";
                finding.notes.push(note.into());
            }
            finding
        })
    }

    /// Whether the page still shows something that a failure has brought, in this play or during calibration.
    pub(super) fn shows_any_failure(&self, page: &PageSnapshot) -> bool {
        let transcript = &self.log.transcript;
        let mut shown =
            &page.gained_since(self.log.at_start(), &Slots::new()) & &self.profile.failure;
        for (number, turn) in transcript.turns.iter().enumerate() {
            let entries = self.log.turn(number);
            let mut before = snapshots(entries, Moment::BeforeFailure).collect::<Vec<_>>();
            if turn.has_failed_call() {
                before.extend(before_calls(entries));
            }
            let end = snapshots(entries, Moment::Ended)
                .next_back()
                .unwrap_or(page);
            for before in before {
                shown.extend(
                    &self.failure_gained(end, before) & &page.gained_since(before, &Slots::new()),
                );
            }
        }
        let shows_reason =
            matches!(&transcript.last_ending, Some(Ending::Failed(it)) if page.copies_of(it) > 0);
        shows_reason || shown.iter().any(|it| !self.profile.is_usual(it))
    }

    pub(super) fn busy_indicators(&self, page: &PageSnapshot) -> Indicators {
        let mut busy = self.without_said(self.profile.busy_indicators(page, self.log.at_start()));
        // "Thinking" may now be the heading of what the model thought.
        if self
            .log
            .transcript
            .turns
            .iter()
            .any(|turn| turn.has_reasoning)
        {
            busy.retain(|it| {
                it.kind != IndicatorKind::Word || !self.profile.may_follow_reasoning(it)
            });
        }
        busy
    }

    pub(super) fn still_busy(&self, ending: &Ending, page: &PageSnapshot) -> Option<Finding> {
        let has_open_call = self.log.transcript.turns.iter().any(Turn::has_open_call);
        if *ending == Ending::Waiting || (has_open_call && !ending.is_a_failure()) {
            return None;
        }
        let mut shown = self.busy_indicators(page);
        // What an earlier turn has left was reported then.
        if let Some(before) = snapshots(self.log.newest_turn(), Moment::BeforePrompt).next() {
            shown = &shown & &page.gained_since(before, &Slots::new());
        }
        let after = ending.describe();
        let found = if has_open_call {
            shown.extend(
                self.without_said(self.profile.running_indicators(page, self.log.at_start())),
            );
            let message = format!(
                "after {after}, a tool call seems to run on: the page shows {}",
                describe(&shown)
            );
            finding(Rule::ToolLeftRunning, "", message)
        } else {
            let message = format!(
                "after {after}, the page still looks busy: it shows {}",
                describe(&shown)
            );
            finding(
                Rule::StillBusy,
                if ending.is_a_failure() {
                    "failed"
                } else {
                    "finished"
                },
                message,
            )
        };
        (!shown.is_empty()).then_some(found)
    }

    /// "Thinking" may be the heading of any reasoning, so it counts only if finished reasoning does not have it.
    pub(super) fn still_thinking(&self, ending: &Ending, page: &PageSnapshot) -> Option<Finding> {
        let turn = self.log.transcript.turn();
        if !turn.has_reasoning || turn.has_open_call() || *ending == Ending::Waiting {
            return None;
        }
        let before = before_calls(self.log.newest_turn()).next()?;
        let mut shown = self.without_said(page.gained_since(before, &Slots::new()));
        shown.retain(|it| {
            let says_thinking = THINKING.iter().any(|word| it.name.contains(word));
            let is_a_heading = self.profile.may_follow_reasoning(it);
            let waits = it.means_waiting() && !self.profile.failure.contains(it);
            (says_thinking && (waits || !is_a_heading)) || (waits && !is_a_heading)
        });
        let message = format!(
            "after {}, the reasoning seems to go on: the page shows {}",
            ending.describe(),
            describe(&shown)
        );
        let help = "Show reasoning as under way only while its response is. Reasoning that breaks off gets no event that ends it.";
        (!shown.is_empty())
            .then(|| finding(Rule::StillBusy, "reasoning", message).help(help.to_owned()))
    }

    /// Each call of the newest turn must show how it has ended, if the page can show its tool.
    pub(super) fn outcomes_not_shown(&self, page: &PageSnapshot) -> Vec<Finding> {
        let known_tool = self.settings.tool.name.as_ref();
        let can_show =
            |call: &&Call| self.profile.shows_tools && known_tool.is_none_or(|it| *it == call.name);
        let mut before = before_calls(self.log.newest_turn());
        let shows_failure = before.any(|it| !self.failure_gained(page, it).is_empty());
        let mut findings = Vec::new();
        for call in self.log.transcript.turn().calls.values().filter(can_show) {
            let name = quote(&call.name);
            match &call.outcome {
                // Where outputs are hidden, the words of an error show the failure by themselves.
                Some(CallOutcome::Error(error))
                    if !self.profile.shows_outputs && page.copies_of(error) > 0 => {}
                Some(CallOutcome::Error(_)) if !shows_failure => {
                    let message = format!(
                        "the call of {name} failed, but looks like one that went well or still runs"
                    );
                    findings.push(finding(Rule::FailureNotShown, "tool", message));
                }
                Some(CallOutcome::Denied(_)) if !shows_failure && self.profile.offers_approvals => {
                    let message = format!(
                        "the call of {name} was refused, but looks like one that was approved"
                    );
                    findings.push(finding(Rule::FailureNotShown, "denial", message));
                }
                _ if self.profile.shows_outputs
                    && call
                        .first_word_of_output()
                        .is_some_and(|it| !page.text.contains(it)) =>
                {
                    let output = quote(call.text_output().unwrap_or_default());
                    let message = format!(
                        "the page shows the results of tools, but not this one of {name}: {output}"
                    );
                    findings.push(finding(Rule::ResultNotShown, "", message));
                }
                _ => {}
            }
        }
        findings
    }

    pub(super) fn failure_gained(&self, page: &PageSnapshot, before: &PageSnapshot) -> Indicators {
        self.without_said(
            self.profile
                .failure_gained(page, before, self.log.at_start()),
        )
    }

    /// No word that was typed or streamed is an indicator of the page's own.
    fn without_said(&self, mut indicators: Indicators) -> Indicators {
        indicators.retain(|it| !it.is_a_word_of(&self.log.transcript.everything));
        indicators
    }
}

/// The page before a turn's calls. The error of the turn before may go only once the request is sent.
fn before_calls(turn: &[Entry]) -> impl Iterator<Item = &PageSnapshot> {
    snapshots(turn, Moment::BeforePrompt).chain(snapshots(turn, Moment::ResponseStart).take(1))
}

/// Whether these are at most the words of a button for another try, which a finished answer may have too.
fn only_offers_to_retry(indicators: &Indicators) -> bool {
    let is_on_retry = |name: &str| {
        let mut buttons = indicators
            .iter()
            .filter(|it| it.kind == IndicatorKind::Button);
        ON_RETRY.contains(&name) && buttons.any(|it| it.name == name)
    };
    indicators.iter().all(|it| is_on_retry(&it.name))
}
