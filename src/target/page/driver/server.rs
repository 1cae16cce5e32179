//! What differs where the app's server stands between auic and the page: all takes longer, and the page's timers do not tell how long.

use std::time::{Duration, Instant};

use super::{
    Driver,
    response::{OpenResponse, frames_entry},
    wait::{POLL, TIMEOUT},
};
use crate::{
    contract::PageAction,
    protocol::chat::{LAST_WORD_AFTER_STOP, WORD_AFTER_STOP},
    target::page::{
        browser::{HeldRequest, Scripts},
        log::{Ending, Entry, Moment, Streamed},
        steps::{Purpose, Steps},
    },
    view::Fault,
};

/// The time between two deltas after Stop. After any other step, it is a quarter of this.
const PACE: Duration = Duration::from_millis(200);
/// How long a model that is not stopped takes to send an answer that is not streamed.
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);

impl Driver<'_> {
    /// This time, or none where auic answers in the page.
    pub(super) fn time_for_the_server(&self, time: Duration) -> Duration {
        if self.tab.is_answered_late() {
            time
        } else {
            Duration::ZERO
        }
    }

    /// For how long a page must stay right, once it shows all that was sent.
    pub(super) fn time_to_stay_right(&self, moment: Moment, purpose: Purpose) -> Duration {
        let has_ended_well = self.last_ending == Some(Ending::Completed);
        self.time_for_the_server(Duration::from_millis(match (purpose, moment) {
            (Purpose::Check, Moment::Ended) if has_ended_well => 150,
            (Purpose::Check, Moment::Later) => 150,
            _ => 400,
        }))
    }

    /// Waits until the page shows the newest delta. A server may hold back a word until a space ends it.
    pub(super) fn await_delta(&mut self) -> Result<(), Fault> {
        if !self.tab.is_answered_late()
            || !self.open.as_ref().is_some_and(OpenResponse::is_in_a_text)
        {
            return Ok(());
        }
        let said = self.last_words.clone();
        let whole_words = said.trim_end_matches(|c: char| !c.is_whitespace());
        let mut words = whole_words.rsplit(|c: char| !c.is_alphanumeric());
        let (Some(word), false) = (words.find(|it| !it.is_empty()), self.has_waited_in_vain) else {
            return self.tab.pause(PACE / 2);
        };
        let shown = self.wait_for(TIMEOUT, |it| {
            Ok(it.tab.snapshot()?.text.contains(word).then_some(()).into())
        })?;
        self.has_waited_in_vain = shown.is_none();
        Ok(())
    }

    /// A model goes on until the app hangs up. A server that waits for it notices Stop only with the next delta.
    pub(super) fn go_on_until_aborted(&mut self, steps: &Steps) -> Result<(), Fault> {
        let mut open = self.open.take().expect("a request has come");
        let is_streamed = open.held.request.is_streamed();
        let pace = match (&self.last_action, is_streamed) {
            (_, false) => TIME_TO_ANSWER,
            (Some(PageAction::Stop), _) => PACE,
            _ => PACE / 4,
        };
        let mut has_begun = open.has_begun();
        let mut is_over = false;
        for chunk in open.take_chunks(steps) {
            if !is_over && self.is_aborted_within(&open.held, pace)? {
                break;
            }
            let frame = String::from_utf8_lossy(&chunk.bytes).into_owned();
            for word in [WORD_AFTER_STOP, LAST_WORD_AFTER_STOP] {
                let (message, delta) = (usize::MAX, word.repeat(frame.matches(word).count()));
                self.entries
                    .push(Entry::Streamed(Streamed::Text { message, delta }));
            }
            is_over |= frame.contains(LAST_WORD_AFTER_STOP);
            if is_over {
                self.tab.traffic().note_whole_response(&open.held);
            }
            if !is_streamed {
                self.tab.answer(&open.held, frame)?;
                continue;
            }
            if !std::mem::replace(&mut has_begun, true) {
                self.tab.begin_response(&open.held)?;
            }
            self.entries.push(frames_entry(&chunk.bytes));
            self.tab.write(&open.held, &[&chunk.bytes])?;
        }
        self.tab.close(&open.held)?;
        self.tab.let_draw()?;
        self.note_ending(Ending::Canceled);
        Ok(())
    }

    pub(super) fn is_aborted_within(
        &mut self,
        held: &HeldRequest,
        time: Duration,
    ) -> Result<bool, Fault> {
        let started = Instant::now();
        while !held.is_aborted() && started.elapsed() < time {
            self.tab.pause(POLL)?;
        }
        Ok(held.is_aborted())
    }

    pub(crate) fn find_key(&mut self, scripts: Scripts) -> Result<(), Fault> {
        let place = self.tab.find_key(scripts)?;
        self.entries.extend(place.map(Entry::KeyFound));
        Ok(())
    }
}
