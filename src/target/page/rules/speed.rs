//! A delta takes the page no longer as an answer or a conversation grows.

use std::time::Duration;

use super::{Context, finding};
use crate::{
    finding::{Finding, Rule},
    target::page::log::Entry,
};

/// How many deltas are compared, at the start of the play and at the end of a response.
const SAMPLES: usize = 4;
const RATIO: u32 = 8;
/// A model sends a delta about this often, so a page that takes longer falls behind.
const NOTICEABLE: Duration = Duration::from_millis(25);

impl Context<'_> {
    /// The second quickest of the first deltas is compared with the quickest of the last. The very first run code that is
    /// not compiled yet, and one slow or idle delta must decide nothing.
    pub(super) fn slowdown(&self) -> Option<Finding> {
        let mut first = *times(self.log.entries()).first_chunk::<SAMPLES>()?;
        first.sort();
        let first = first[1];
        let last = *times(self.log.since_request()).last_chunk::<SAMPLES>()?;
        let last = last.into_iter().min()?;
        if last < NOTICEABLE || last < first * RATIO {
            return None;
        }
        let said = |speech: &String| speech.len();
        let turns = &self.log.transcript.turns;
        let of_answer: usize = turns.last()?.speech.values().map(said).sum();
        let of_all: usize = turns
            .iter()
            .flat_map(|it| it.speech.values())
            .map(said)
            .sum();
        let (kind, bytes) = if of_answer * 2 > of_all {
            ("answer", of_answer)
        } else {
            ("conversation", of_all)
        };
        let message = format!(
            "once the {kind} has {} kB of text, each delta takes the page over {RATIO} times as long as at first",
            bytes / 1000
        );
        let note = format!(
            "That is {} ms of processor time, against {} ms.",
            last.as_millis(),
            first.as_millis()
        );
        Some(finding(Rule::PageSlowsDown, kind, message).note(note))
    }
}

fn times(entries: &[Entry]) -> Vec<Duration> {
    let time = |entry: &Entry| match entry {
        Entry::Worked(time) => Some(*time),
        _ => None,
    };
    entries.iter().filter_map(time).collect()
}
