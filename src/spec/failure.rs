//! The finding of an assertion that failed.

use super::evidence::Evidence;
use crate::{
    finding::{Finding, Rule},
    text::Span,
};

/// The error is a failed assertion, not a [`Fault`](crate::view::Fault) of the target.
pub(super) type Verdict<T = ()> = Result<T, Box<Finding>>;

pub(super) fn failure_from(rule: Rule, evidence: Evidence) -> Box<Finding> {
    let Evidence {
        message,
        span,
        label,
        found,
        flaws,
        event,
        help,
        accepted,
        element: _,
    } = evidence;
    let mut finding = failure(rule, message, span, label, found);
    finding.flaws = flaws;
    finding.event = event;
    finding.help = help;
    finding.accepted = accepted.map(Box::new);
    finding
}

/// What was checked is left empty, for the check to fill in.
pub(super) fn failure(
    rule: Rule,
    message: String,
    span: Span,
    label: String,
    found: String,
) -> Box<Finding> {
    Box::new(
        Finding::error(rule, message)
            .at(span, label)
            .about("", found),
    )
}
