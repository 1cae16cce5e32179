//! Giving a page the time that it needs.

use std::time::{Duration, Instant};

use super::{Driver, IsReady};
use crate::{
    target::page::{
        browser::{Settled, Tab},
        log::{Entry, Reaction},
        model::Inbox,
        snapshot::PageSnapshot,
    },
    view::Fault,
};

/// How long a page may stand still before it is said not to have done something.
pub(super) const TIMEOUT: Duration = Duration::from_millis(1500);
/// How long a page may go on changing without doing it. While its text grows, it has the user's timeout.
const LONGEST_WAIT: Duration = Duration::from_secs(18);
/// A page that stands still for so long may be waiting for a request that auic has blocked.
const BLOCKED_TIMEOUT: Duration = Duration::from_millis(600);
/// Of a longer time between two looks, the page has spent the rest on work, and not standing still.
const LONGEST_GAP: Duration = Duration::from_millis(250);
pub(crate) const POLL: Duration = Duration::from_millis(25);

/// What one look at the page has found.
pub(super) enum Attempt<T> {
    Done(T),
    /// It is not as wanted, but has more text than before.
    Growing,
    /// It is not as wanted, but still changes.
    Changing,
    Still,
}

impl Driver<'_> {
    /// Looks until the page is ready, or has stopped changing.
    pub(crate) fn snapshot_when(&mut self, is_ready: IsReady) -> Result<PageSnapshot, Fault> {
        self.snapshot_within(TIMEOUT, is_ready)
    }

    /// Looks until the page is ready, or has stood still for the timeout.
    pub(super) fn snapshot_within(
        &mut self,
        timeout: Duration,
        is_ready: IsReady,
    ) -> Result<PageSnapshot, Fault> {
        self.tab.settle()?;
        let mut newest = None::<PageSnapshot>;
        let mut longest = 0;
        self.wait_for(timeout, |driver| {
            let has_asked_again = driver.answer_retries()?;
            let page = driver.tab.snapshot()?;
            let attempt = match &newest {
                _ if has_asked_again => Attempt::Changing,
                _ if is_ready(&page) => Attempt::Done(()),
                Some(before) if before.letters() != page.letters() => {
                    if page.text.len() > longest {
                        Attempt::Growing
                    } else {
                        Attempt::Changing
                    }
                }
                _ => Attempt::Still,
            };
            longest = longest.max(page.text.len());
            newest = Some(page);
            Ok(attempt)
        })?;
        Ok(newest.expect("there was at least one attempt"))
    }

    /// Repeats the attempt until it is done, or the page has stood still for the timeout. Behind a server, a timeout that is long
    /// enough to lead to a finding is longer still.
    pub(super) fn wait_for<T>(
        &mut self,
        timeout: Duration,
        mut attempt: impl FnMut(&mut Self) -> Result<Attempt<T>, Fault>,
    ) -> Result<Option<T>, Fault> {
        let is_a_verdict = timeout >= TIMEOUT;
        let timeout = timeout + self.time_for_the_server(TIMEOUT * 2) * u32::from(is_a_verdict);
        let longest_wait = LONGEST_WAIT.max(timeout * 4);
        let started = Instant::now();
        let mut deadline = started + longest_wait;
        let mut last_look = started;
        let mut still_for = Duration::ZERO;
        let mut has_just_answered = false;
        loop {
            let outcome = attempt(self)?;
            still_for += last_look.elapsed().min(LONGEST_GAP);
            last_look = Instant::now();
            match outcome {
                Attempt::Done(value) => {
                    if has_just_answered {
                        self.record(Entry::AnsweredBlocked(Reaction::WentOn));
                    }
                    return Ok(Some(value));
                }
                Attempt::Growing => {
                    still_for = Duration::ZERO;
                    let latest = started + longest_wait.max(self.tab.timeout());
                    deadline = latest.min(last_look + longest_wait);
                }
                Attempt::Changing => still_for = Duration::ZERO,
                Attempt::Still => {
                    let has_blocked = !self.tab.traffic().waiting.is_empty();
                    if is_a_verdict
                        && (self.is_kept_waiting()
                            || (!has_blocked && self.tab.awaits_late_frame()?))
                    {
                        still_for = Duration::ZERO;
                    }
                }
            }
            has_just_answered =
                still_for > BLOCKED_TIMEOUT && !self.tab.traffic().waiting.is_empty();
            if last_look > deadline {
                return Ok(None);
            } else if has_just_answered {
                self.answer_blocked()?;
            } else if still_for >= timeout {
                return Ok(None);
            } else {
                self.tab.pause(POLL)?;
                self.tab.let_draw()?;
            }
        }
    }

    /// An app may answer one visitor at a time, so a prompt may wait while another play is answered.
    fn is_kept_waiting(&mut self) -> bool {
        let is_waiting_for_a_request = self.open.is_none() && self.last_ending.is_none();
        let inbox = self.tab.traffic().inbox.as_ref();
        is_waiting_for_a_request && inbox.is_some_and(Inbox::is_another_being_answered)
    }

    /// What the page throws at a made-up answer is not its fault, and is not recorded as an error.
    fn answer_blocked(&mut self) -> Result<(), Fault> {
        self.record_errors();
        self.tab.answer_blocked()?;
        self.tab.pause(POLL * 2)?;
        self.tab.settle()?;
        if !self.tab.state().take_errors().is_empty() {
            self.record(Entry::AnsweredBlocked(Reaction::Threw));
        }
        Ok(())
    }

    /// Runs at once the timers of the next few seconds, and waits for what they do.
    pub(crate) fn run_late_timers(&mut self) -> Result<(), Fault> {
        self.tab.run_late_timers()?;
        self.tab.settle().map(drop)
    }

    /// A clock may tick for ever. Words that change for ever, or a page with no idle moment, are a loop.
    pub(super) fn await_rest(&mut self) -> Result<(), Fault> {
        let mut letters = None;
        for limit in [TIMEOUT / 10, TIMEOUT, TIMEOUT] {
            let rest = self.tab.settle_within(limit)?;
            if self.tab.is_restless && rest != Settled::Saturated {
                return Ok(());
            }
            if rest == Settled::Quiet {
                if keeps_writing(&mut self.tab, TIMEOUT * 2)? {
                    break;
                }
                return Ok(());
            }
            let now = Some(self.tab.snapshot()?.letters());
            if rest == Settled::Restless && now == letters {
                return Ok(());
            }
            letters = now;
        }
        self.record(Entry::KeptChanging);
        Ok(())
    }
}

impl<T> From<Option<T>> for Attempt<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Still, Self::Done)
    }
}

/// Whether a loop of timers changes the page's words all through this time. No wait for the page sees such a loop.
pub(crate) fn keeps_writing(tab: &mut Tab, time: Duration) -> Result<bool, Fault> {
    let words = |page: PageSnapshot| page.text.replace(|c: char| !c.is_alphabetic(), "");
    let started = Instant::now();
    while let Some(period) = tab.loop_period()? {
        let before = words(tab.snapshot()?);
        tab.pause(period + POLL)?;
        if words(tab.snapshot()?) == before {
            break;
        }
        if started.elapsed() >= time {
            return Ok(true);
        }
    }
    Ok(false)
}
