//! An answer can be read: the view shows it, stays where the reader has put it, and no text runs out of its box.

use super::{Context, finding};
use crate::{
    contract::PageAction,
    diagnostic::clip_masked,
    finding::{Finding, Rule},
    target::page::{
        log::{Entry, Streamed},
        measures::Layout,
    },
    text::quote,
};

/// A page may mistake the jump from a longer delta, or from a batch of deltas, for the reader's own scrolling.
const LONGEST_DELTA: usize = 200;
const MAX_DELTAS: usize = 50;
/// The view has moved if the prompt has by more pixels than this.
const SMALLEST_MOVE: f64 = 100.0;

impl Context<'_> {
    pub(super) fn misplaced(&self, layout: &Layout) -> Vec<Finding> {
        let mut findings = Vec::new();
        let turn = self.log.newest_turn();
        let scrolled = turn.iter().rev().find_map(|entry| match entry {
            Entry::Scrolled(scrolled) => Some(scrolled),
            _ => None,
        });
        match scrolled {
            Some(scrolled) if self.is_pulled_down(scrolled, layout) => {
                let message =
                    "the reader has scrolled up, and the answer pulls the view down again";
                findings.push(finding(Rule::WrongScroll, "pulled", message));
            }
            None if !layout.shows_the_answer() && self.has_grown_gradually() => {
                let message = "the view does not follow a long answer, which ends out of sight";
                findings.push(finding(Rule::WrongScroll, "behind", message));
            }
            _ => {}
        }
        if let Some(text) = &layout.too_wide {
            let message = format!(
                "this text runs out of its box: {}",
                quote(&clip_masked(text, 40))
            );
            findings.push(finding(Rule::TextOverflows, "", message));
        }
        findings
    }

    /// A reader who is still at the end after scrolling has not left it.
    fn is_pulled_down(&self, scrolled: &Layout, now: &Layout) -> bool {
        let before = self
            .log
            .since_action()
            .iter()
            .find_map(|entry| match entry {
                Entry::Placed(before) => Some(before),
                _ => None,
            });
        self.log.actions_since_request().next_back() == Some(&PageAction::ScrollUp)
            && before.is_some_and(|it| scrolled.prompt > it.prompt + SMALLEST_MOVE)
            && now.prompt < scrolled.prompt - SMALLEST_MOVE
    }

    /// Whether nothing but short deltas has made the conversation longer, and nobody has scrolled or clicked.
    fn has_grown_gradually(&self) -> bool {
        let mut deltas = 0;
        for entry in self.log.entries() {
            match entry {
                Entry::Request(_) => deltas = 0,
                Entry::Streamed(Streamed::Text { delta, .. })
                    if delta.len() <= LONGEST_DELTA
                        && delta.lines().count() <= 2
                        && deltas < MAX_DELTAS =>
                {
                    deltas += 1;
                }
                Entry::Acted(PageAction::ScrollUp) => {}
                Entry::Streamed(_) | Entry::Acted(_) | Entry::Scrolled(_) => return false,
                _ => {}
            }
        }
        true
    }
}
