//! Which of many findings are shown.

use super::Cause;
use crate::finding::Finding;

const SHOWN_PER_RULE: usize = 20;

/// A finding to show.
pub(super) struct Kept<'f> {
    pub finding: &'f Finding,
    /// How many more of its rule were left out after it.
    pub omitted: usize,
}

/// The findings so far of one rule and severity.
#[derive(Default)]
struct Shown {
    count: usize,
    /// Where the last of them is, among all that are kept.
    last_index: usize,
}

/// Each traced origin is counted by itself, so that no cause is lost.
/// A case's first error is always kept, so that no case seems to pass.
pub(super) fn of(findings: &[Finding]) -> Vec<Kept<'_>> {
    let mut kept: Vec<Kept> = Vec::new();
    let mut shown_by_rule = foldhash::HashMap::<_, Shown>::default();
    let mut failed_cases = foldhash::HashSet::default();
    for finding in findings {
        let key = (finding.rule, finding.severity, Cause::shared_key(finding));
        let shown = shown_by_rule.entry(key).or_default();
        let is_first_of_case = finding.is_error() && failed_cases.insert(&finding.case);
        if shown.count < SHOWN_PER_RULE || is_first_of_case {
            shown.count += 1;
            shown.last_index = kept.len();
            let omitted = finding.omitted;
            kept.push(Kept { finding, omitted });
        } else {
            kept[shown.last_index].omitted += 1 + finding.omitted;
        }
    }
    kept
}
