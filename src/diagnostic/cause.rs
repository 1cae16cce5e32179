//! A finding's origin, made fit to show.

use super::{Mask, safe_line};
use crate::finding::{Finding, Origin, Severity};

/// What the failures with one origin have in common.
#[derive(Clone, Debug)]
pub(crate) struct Cause {
    /// Names the cause alike in every run. It holds no event id or index.
    pub key: String,
    /// What is wrong, if the failure was traced.
    pub summary: Option<String>,
    pub kind: CauseKind,
}

/// What it takes to see a cause again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CauseKind {
    /// The target's state, beside the reference's.
    Divergence,
    /// Any check of the stream, even without a spec.
    Rule,
    /// The very assertion that failed.
    Untraced,
}

impl Cause {
    /// `None` for a finding that was foreseen, which is no failure.
    pub(super) fn of(finding: &Finding, stream: &str, mask: &Mask) -> Option<Self> {
        if finding.severity == Severity::Expected {
            return None;
        }
        let origin = finding.origin.as_deref();
        let key = match origin {
            Some(origin) => origin.key(finding.rule, stream),
            None => format!("{}:{stream}", finding.rule.name()),
        };
        let summary = origin.and_then(Origin::summary);
        Some(Self {
            key: safe_line(&key, mask),
            summary: summary.map(|summary| safe_line(&summary, mask)),
            kind: match origin {
                Some(Origin::State(_)) => CauseKind::Divergence,
                Some(Origin::Untraced(_)) => CauseKind::Untraced,
                _ => CauseKind::Rule,
            },
        })
    }

    /// The key of a cause that other streams can have too.
    pub(super) fn shared_key(finding: &Finding) -> Option<String> {
        match finding.origin.as_deref()? {
            Origin::Untraced(_) => None,
            origin => Some(origin.key(finding.rule, "")),
        }
    }
}
