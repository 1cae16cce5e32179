//! Wording that several formats share.

use std::collections::BTreeMap;

use crate::{
    diagnostic::Diagnostic,
    finding::{Category, Rule, Severity},
    runner::{Skip, Skipped, Suite, Verdict},
    text::count,
};

/// The category and the rule.
pub(crate) fn title(diagnostic: &Diagnostic) -> String {
    let code = diagnostic.rule.code();
    let rule = diagnostic.rule.name();
    if code == rule {
        code.into()
    } else {
        format!("{code} · {rule}")
    }
}

/// What stands under a diagnostic's excerpts.
pub(crate) fn footer(diagnostic: &Diagnostic) -> Vec<String> {
    let mut lines = diagnostic.notes.clone();
    if let Some(case) = &diagnostic.case {
        lines.push(format!("case: {case}"));
    }
    if let Some(help) = &diagnostic.help {
        lines.push(format!("help: {help}"));
    }
    if let Some(owner) = diagnostic.owner {
        lines.push(format!("owner: {owner}"));
    }
    lines
}

/// The message, and under it the footer.
pub(crate) fn with_footer(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend(footer(diagnostic));
    lines.join("\n")
}

/// How many errors there are in each category, for each of its owners.
pub(crate) fn errors_by_category(suite: &Suite) -> BTreeMap<(Category, &'static str), usize> {
    let mut errors = BTreeMap::new();
    for error in suite.unexpected().filter(|it| it.is_error()) {
        if let (Some(category), Some(owner)) = (error.rule.category(), error.owner) {
            *errors.entry((category, owner)).or_default() += 1 + error.omitted;
        }
    }
    errors
}

pub(super) fn is_a_gone_entry(diagnostic: &Diagnostic) -> bool {
    diagnostic.rule == Rule::BaselineEntryGone && diagnostic.severity == Severity::Warning
}

/// How many warnings about the baseline's entries a person is shown as one. 0 if each is shown by itself.
pub(super) fn gone_entries(suite: &Suite) -> usize {
    match count_findings(
        suite.unexpected().filter(|it| is_a_gone_entry(it)),
        Severity::Warning,
    ) {
        number if number > 1 && !suite.shows_every_failure => number,
        _ => 0,
    }
}

/// "6 passed, 1 failed, 2 warnings".
pub(crate) fn tally(suite: &Suite) -> String {
    let runs_with = |verdict| {
        suite
            .runs
            .iter()
            .filter(move |run| run.verdict() == verdict)
    };
    let passed = runs_with(Verdict::Passed).count();
    let failed = runs_with(Verdict::Failed).count();
    let mut parts = vec![format!("{passed} passed"), format!("{failed} failed")];
    let skipped = runs_with(Verdict::Skipped).count();
    if skipped > 0 {
        parts.push(format!("{skipped} skipped"));
    }
    let others = runs_with(Verdict::Passed).chain(runs_with(Verdict::Failed));
    let skips = others.flat_map(|run| &run.skips);
    let cases = skips.clone().filter_map(Skip::case).count();
    let files = skips.filter(|skip| skip.what == Skipped::UsedFile).count();
    for (number, noun) in [(cases, "case"), (files, "used file")] {
        if number > 0 {
            parts.push(format!("{} skipped", count(number, noun)));
        }
    }
    if !suite.skipped.is_empty() {
        parts.push(format!("{} not run", suite.skipped.len()));
    }
    let warnings = count_findings(suite.unexpected(), Severity::Warning)
        - gone_entries(suite).saturating_sub(1);
    if warnings > 0 {
        parts.push(count(warnings, "warning"));
    }
    let problems = suite.problems.iter().filter(|it| it.is_error()).count();
    if problems > 0 {
        let errors = count(problems, "error");
        parts.push(format!("{errors} kept checks from running"));
    }
    parts.join(", ")
}

/// How many findings have this severity, including those that were left out as more of the same.
pub(super) fn count_findings<'d>(
    diagnostics: impl IntoIterator<Item = &'d Diagnostic>,
    severity: Severity,
) -> usize {
    diagnostics
        .into_iter()
        .filter(|it| it.severity == severity)
        .map(|it| 1 + it.omitted)
        .sum()
}
