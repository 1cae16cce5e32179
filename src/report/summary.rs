//! Wording that several formats share.

use std::collections::BTreeMap;

use crate::{
    diagnostic::Diagnostic,
    finding::{Category, Severity},
    runner::Suite,
    text::count,
};

/// What stands under a diagnostic's excerpts.
pub(crate) fn footer(diagnostic: &Diagnostic) -> Vec<String> {
    let case = diagnostic.case.as_ref().map(|case| format!("case: {case}"));
    let help = diagnostic.help.as_ref().map(|help| format!("help: {help}"));
    let owner = diagnostic.owner().map(|owner| format!("owner: {owner}"));
    diagnostic
        .notes
        .iter()
        .cloned()
        .chain(case)
        .chain(help)
        .chain(owner)
        .collect()
}

/// How many errors there are in each category.
pub(crate) fn errors_by_category(suite: &Suite) -> BTreeMap<Category, usize> {
    let mut errors = BTreeMap::new();
    for diagnostic in suite
        .unexpected()
        .filter(|diagnostic| diagnostic.is_error())
    {
        diagnostic
            .rule
            .category()
            .into_iter()
            .for_each(|category| *errors.entry(category).or_default() += 1 + diagnostic.omitted);
    }
    errors
}

/// "6 passed, 1 failed, 2 warnings".
pub(crate) fn tally(suite: &Suite) -> String {
    let passed = suite.runs.iter().filter(|run| run.has_passed()).count();
    let warnings = suite
        .unexpected()
        .filter(|it| it.severity == Severity::Warning)
        .map(|it| 1 + it.omitted)
        .sum();
    let problems = suite
        .problems
        .iter()
        .filter(|problem| problem.is_error())
        .count();
    let mut parts = vec![
        format!("{passed} passed"),
        format!("{} failed", suite.runs.len() - passed),
    ];
    parts.extend((!suite.skipped.is_empty()).then(|| format!("{} not run", suite.skipped.len())));
    parts.extend((warnings > 0).then(|| count(warnings, "warning")));
    parts.extend(
        (problems > 0).then(|| format!("{} kept checks from running", count(problems, "error"))),
    );
    parts.join(", ")
}

/// The message, and under it the footer.
pub(crate) fn with_footer(diagnostic: &Diagnostic) -> String {
    std::iter::once(diagnostic.message.clone())
        .chain(footer(diagnostic))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The category and the rule.
pub(crate) fn title(diagnostic: &Diagnostic) -> String {
    let (code, rule) = (diagnostic.rule.code(), diagnostic.rule.name());
    if code == rule {
        code.into()
    } else {
        format!("{code} · {rule}")
    }
}
