//! A finding's origin, made fit to show.

use super::{Mask, safe_line};
use crate::finding::{Finding, Origin, Severity};

/// What the failures with one origin have in common.
#[derive(Clone, Debug)]
pub(crate) struct Cause {
    /// The same in every run. It holds no event id or index.
    pub key: String,
    /// What is wrong, if the failure was traced.
    pub summary: Option<String>,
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
