//! The page stage: what must hold of any chat page, whatever the spec says.

mod markdown;
pub(super) mod requests;
pub(super) mod status;
pub(super) mod text;

use crate::finding::{Finding, Origin, Rule, Severity};

/// Popular libraries break these, so they do not fail a run.
const WARNINGS: [Rule; 6] = [
    Rule::RequestBlocked,
    Rule::ToolLeftRunning,
    Rule::CutLooksFinished,
    Rule::TextAltered,
    Rule::ErrorLogged,
    Rule::ApprovalSkipped,
];

/// `kind` tells the ways to break one rule apart, for causes and baselines.
pub(super) fn broken(rule: Rule, kind: &str, message: String) -> Finding {
    let severity = if WARNINGS.contains(&rule) {
        Severity::Warning
    } else {
        Severity::Error
    };
    let origin = if kind.is_empty() { "page" } else { kind };
    Finding::new(severity, rule, message)
        .about(kind, "")
        .traced_to(Origin::Named(origin.into()))
}

/// What is left of a tool's output however a page cuts it short or escapes it. It may be empty.
fn first_word(output: &str) -> &str {
    let mut words = output.split(|c: char| !c.is_alphanumeric());
    let word = words.find(|word| !word.is_empty()).unwrap_or_default();
    &word[..word.floor_char_boundary(12)]
}
