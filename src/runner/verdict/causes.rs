//! The errors of a suite, gathered by cause.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::outcome::Run;
use crate::diagnostic::Diagnostic;

/// The errors that have one origin.
pub(crate) struct CauseGroup {
    pub key: String,
    /// There is at least one.
    members: Vec<Member>,
    /// The events of the smallest stream that shows it, each by its kind.
    pub smallest_stream: Option<Vec<String>>,
}

/// Where an error stands among the runs of a suite.
#[derive(Clone, Copy)]
struct Member {
    run: usize,
    diagnostic: usize,
}

impl CauseGroup {
    /// The largest comes first. Equals keep the order of the runs.
    pub(crate) fn all_in(runs: &[Run]) -> Vec<Self> {
        let mut by_key = IndexMap::<&str, Vec<Member>>::new();
        for (run, diagnostics) in runs.iter().map(|run| &run.diagnostics).enumerate() {
            for (diagnostic, error) in diagnostics.iter().enumerate() {
                if error.is_error()
                    && let Some(cause) = &error.cause
                {
                    let members = by_key.entry(&cause.key).or_default();
                    members.push(Member { run, diagnostic });
                }
            }
        }
        let group = |(key, members): (&str, _)| Self {
            key: key.into(),
            members,
            smallest_stream: None,
        };
        let mut groups: Vec<_> = by_key.into_iter().map(group).collect();
        groups.sort_by_cached_key(|group| Reverse(group.size(runs)));
        groups
    }

    pub(crate) fn errors<'r>(&self, runs: &'r [Run]) -> Vec<&'r Diagnostic> {
        let error = |member: &Member| &runs[member.run].diagnostics[member.diagnostic];
        self.members.iter().map(error).collect()
    }

    /// How many errors it has, with those that were left out as more of the same.
    pub(crate) fn size(&self, runs: &[Run]) -> usize {
        self.errors(runs).iter().map(|it| 1 + it.omitted).sum()
    }

    /// The place of each run that has one of its errors.
    pub(crate) fn runs(&self) -> Vec<usize> {
        let mut runs: Vec<_> = self.members.iter().map(|member| member.run).collect();
        runs.dedup();
        runs
    }
}
