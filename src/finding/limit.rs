//! Keeps the findings of a file that is wrong throughout from filling the memory.

use super::{Finding, Flaw, Rule, Severity};

/// Far more than are shown, so that `reject … at` and a baseline still see each one in any real stream.
const KEPT_PER_RULE: usize = 1000;

/// Follows one list of findings as it grows.
#[derive(Default)]
pub(crate) struct FindingLimit {
    /// How much of the list it has seen.
    seen: usize,
    kept: foldhash::HashMap<(Rule, Severity), Kept>,
}

#[derive(Default)]
struct Kept {
    count: usize,
    /// The place in the list of the finding that stands for all the rest.
    rest: Option<usize>,
}

impl FindingLimit {
    /// Counts, and drops, what has been added to the list past the limit.
    pub(crate) fn apply(&mut self, findings: &mut Vec<Finding>) {
        if findings.len() <= self.seen {
            return;
        }
        for mut finding in findings.split_off(self.seen) {
            let kept = self
                .kept
                .entry((finding.rule, finding.severity))
                .or_default();
            if let Some(index) = kept.rest {
                let rest = &mut findings[index];
                rest.omitted += 1;
                rest.flaws[0].found = (rest.omitted + 1).into();
                continue;
            }
            kept.count += 1;
            if kept.count > KEPT_PER_RULE {
                kept.rest = Some(findings.len());
                // So that a waiver for one event cannot cover them all.
                finding.event = None;
                finding.flaws = vec![Flaw::counted(Flaw::ANYWHERE, 1)];
            }
            findings.push(finding);
        }
        self.seen = findings.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_one_finding_counts_the_rest_of_its_rule() {
        let (mut limit, mut findings) = (FindingLimit::default(), Vec::new());
        for _ in 0..KEPT_PER_RULE + 5 {
            findings.push(Finding::error(Rule::MissingField, "").of_event("e"));
            limit.apply(&mut findings);
        }
        findings.push(Finding::error(Rule::InvalidField, ""));
        limit.apply(&mut findings);
        let [last_kept, rest, other] = &findings[KEPT_PER_RULE - 1..] else {
            panic!("{} are kept", findings.len());
        };
        assert_eq!((last_kept.omitted, last_kept.event.is_some()), (0, true));
        assert_eq!((rest.omitted, rest.event.is_some()), (4, false));
        assert_eq!(other.rule, Rule::InvalidField);
    }
}
