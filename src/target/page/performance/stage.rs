//! The laws, applied at the moments of a play that they are about.

use super::{Performance, REFUSAL, reading};
use crate::{
    finding::{Finding, Rule},
    protocol::play::Opening,
    target::page::{
        browser::{Mishap, Rest, broke_down},
        hands::{MAX_UNASKED, PATIENCE},
        laws::{broken, requests, status::End, text},
        look::{Look, Signs},
    },
    text::{digest, quote},
    view::Fault,
};

impl Performance<'_> {
    /// Holds the page to the laws, once a response has ended.
    pub(super) fn check_end(&mut self, end: End, before: &Signs) -> Result<(), Fault> {
        if let End::Error(reason) = &end {
            self.player.said.add_reason(reason);
        }
        self.player.said.turn_mut().is_complete = end == End::Completed;
        self.check_extra_requests(&end)?;

        let (habits, player, of_failures) = (self.habits, &self.player, &self.of_failures);
        let (at_start, at_turn_start) = (&self.at_start, &self.at_turn_start);
        let known_tool = self.hands.settings.tool.as_deref();
        // What a page lacks it may yet show, so these are looked for more than once.
        let lacking = |look: &Look| {
            let reading = reading(look, habits, player, of_failures, at_start);
            let mut findings = Vec::from_iter(reading.failure_shown(&end, before));
            findings.extend(reading.not_busy(&end));
            if matches!(end, End::Completed | End::Waiting) {
                findings.extend(text::whole(&player.said, look, at_start));
                findings.extend(reading.outcomes_shown(at_turn_start, known_tool));
            }
            let is_own = |word: &str| habits.has_word(word);
            findings.extend(text::once(&player.said, look, at_start, &is_own));
            findings
        };
        let look = self
            .hands
            .look_for(|look| !lacking(look).iter().any(Finding::is_error))?;
        let mut findings = lacking(&look);
        findings.extend(text::inert(&player.said, &look, at_start));
        if end == End::Completed && findings.is_empty() {
            findings.extend(text::literal(player.said.turn(), &look));
        }
        if end.is_a_failure() || player.said.turn().has_unhappy_call() {
            let reading = reading(&look, habits, player, of_failures, at_start);
            let mut signs = reading.unusual_since(before);
            self.of_failures.append(&mut signs);
            self.has_failed = true;
        }
        for finding in findings {
            self.report(finding.note(look.reading()));
        }
        self.check_extra_requests(&end)?;
        self.last_end = Some(end);
        self.check_errors();
        self.check_rest()
    }

    /// A page may try again after a failure, and go on by itself after a tool.
    fn check_extra_requests(&mut self, end: &End) -> Result<(), Fault> {
        let next = self.player.playlist.responses.get(self.next);
        if next.is_some_and(|it| it.opening == Opening::ByItself) {
            return Ok(());
        }
        self.hands.glance()?;
        for _ in 0..MAX_UNASKED {
            let Some(held) = self.hands.tab.watch().traffic.held.pop_front() else {
                break;
            };
            let request = &held.request;
            let follows_a_tool = request.prompt().is_none()
                && request.answer.is_none()
                && !self.player.said.turn().calls.is_empty();
            self.requests.push(request.to_json());
            if end.is_a_failure() {
                self.hands.tab.refuse(&held, 500, REFUSAL)?;
                continue;
            }
            self.hands.tab.answer_emptily(&held)?;
            if request.answer.is_some() && *end == End::Waiting {
                return Err(requests::unasked(request).into());
            }
            if !follows_a_tool {
                self.report(requests::unasked(request));
            }
        }
        Ok(())
    }

    pub(super) fn check_errors(&mut self) {
        let has_gone_well = self
            .last_end
            .as_ref()
            .is_some_and(|end| !end.is_a_failure())
            && self.player.response().is_none()
            && !self.player.said.turn().has_unhappy_call();
        let new = self.hands.tab.watch().take_new_errors();
        if let Some(error) = new.thrown {
            let message = format!(
                "the page throws an error that nothing catches: {}",
                quote(&error)
            );
            // A baseline holds no address, and an error may.
            let words: Vec<_> = error
                .split(' ')
                .filter(|word| !word.contains("://"))
                .collect();
            let finding = broken(Rule::UncaughtError, &digest(&words.join(" ")), message);
            let finding = self.with_reading(finding);
            self.report(finding);
        }
        if has_gone_well && let Some(line) = new.logged {
            let message = format!(
                "the page logs an error, though all went well: {}",
                quote(&line)
            );
            self.report(broken(Rule::ErrorLogged, "", message));
        }
    }

    /// A clock may tick for ever. Words that change for ever, or a page with no idle moment, are a loop.
    fn check_rest(&mut self) -> Result<(), Fault> {
        let mut letters = None;
        for _ in 0..3 {
            let rest = self.hands.tab.settle(if letters.is_some() {
                PATIENCE
            } else {
                PATIENCE / 10
            })?;
            if self.habits.is_restless && rest != Rest::Saturated {
                return Ok(());
            }
            if rest == Rest::Quiet {
                if self.hands.keeps_writing(PATIENCE * 2)? {
                    break;
                }
                return Ok(());
            }
            let now = Some(self.hands.tab.look()?.letters());
            if rest == Rest::Restless && now == letters {
                return Ok(());
            }
            letters = now;
        }
        Err(broke_down(Mishap::new(
            "loop",
            "never settles: it keeps changing, though the response has ended",
        )))
    }
}
