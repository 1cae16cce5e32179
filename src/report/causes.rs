//! What the reports say of each cause.

use crate::{
    diagnostic::Diagnostic,
    runner::{CauseGroup, Suite},
    text::count,
};

/// How many places of further failures are named.
const MAX_PLACES: usize = 4;

/// One cause, in words.
pub(super) struct CauseText<'s> {
    pub owner: &'static str,
    /// What is wrong: the traced origin, or else the message of the first failure.
    pub summary: &'s str,
    /// "9 failures in 4 fixtures".
    pub size: String,
    /// "`turn.started`, `tool.result`".
    pub smallest_stream: Option<String>,
    pub first: &'s Diagnostic,
    pub others: Vec<&'s Diagnostic>,
}

/// "43 failures have 17 causes."
pub(super) fn tally(suite: &Suite) -> String {
    let sizes = suite.causes.iter().map(|cause| cause.size(&suite.runs));
    let failures: usize = sizes.sum();
    let verb = if failures == 1 { "has" } else { "have" };
    let mut tally = format!(
        "{} {verb} {}.",
        count(failures, "failure"),
        count(suite.causes.len(), "cause")
    );
    let has_hidden = |cause: &CauseGroup| cause.errors(&suite.runs).len() > 1;
    if !suite.shows_every_failure && suite.causes.iter().any(has_hidden) {
        tally += " `--every-failure` shows more than the first of each.";
    }
    tally
}

impl<'s> CauseText<'s> {
    pub(super) fn of(cause: &CauseGroup, suite: &'s Suite) -> Self {
        let mut others = cause.errors(&suite.runs);
        let first = others.remove(0);
        let failures = count(cause.size(&suite.runs), "failure");
        Self {
            owner: first.owner.unwrap_or_default(),
            summary: first.cause_summary().unwrap_or(&first.message),
            size: match cause.runs().len() {
                1 => failures,
                runs if first.rule.is_of_a_page() => format!("{failures} in {runs} scenarios"),
                runs => format!("{failures} in {runs} fixtures"),
            },
            smallest_stream: cause.smallest_stream.as_ref().map(|it| it.join(", ")),
            first,
            others,
        }
    }

    /// "a.aui:3:1, b.aui:9:1 and 2 more". `None` if no other failure has a place.
    pub(super) fn other_places(&self) -> Option<String> {
        let excerpts = self.others.iter().filter_map(|it| it.excerpts.first());
        let places: Vec<_> = excerpts
            .take(MAX_PLACES)
            .map(|it| format!("{}:{}:{}", it.file, it.line, it.column))
            .collect();
        let others: usize = self.others.iter().map(|it| 1 + it.omitted).sum();
        match others - places.len() {
            _ if places.is_empty() => None,
            0 => Some(places.join(", ")),
            more => Some(format!("{} and {more} more", places.join(", "))),
        }
    }
}
