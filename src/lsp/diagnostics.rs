use serde_json::{Value, json};

use super::document::{Document, can_be_read, location};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::Severity,
    report::summary,
    runner::{Options, Stages},
    spec::is_shared,
    target::Target,
};

/// A spec for `fixture each` may match thousands of files.
const MAX_FIXTURES: usize = 20;

pub(super) fn all(document: &Document) -> Value {
    find(document)
        .iter()
        .map(|diagnostic| convert(document, diagnostic))
        .collect()
}

/// Compile errors, or if there are none, what fails on the reference.
pub(super) fn find(document: &Document) -> Vec<Diagnostic> {
    let compiled = &document.spec.compiled;
    let mut found = Diagnostic::of_all(&compiled.findings, &compiled.sources, &Mask::default());
    if compiled.has_errors() || is_shared(&document.spec.path) {
        return found;
    }
    let (options, target) = (Options::default(), Target::default());
    let stages = Stages {
        options: &options,
        target: &target,
        baseline: None,
    };
    let runs = document.spec.jobs().and_then(|jobs| {
        jobs.iter()
            .filter(|job| can_be_read(job))
            .take(MAX_FIXTURES)
            .map(|job| stages.run(job))
            .collect::<Result<Vec<_>, _>>()
    });
    match runs {
        Ok(runs) => found.extend(
            runs.into_iter()
                .flat_map(|(run, _)| run.diagnostics)
                .filter(|it| it.severity != Severity::Expected),
        ),
        Err(problem) => found.push(Diagnostic::new(
            &problem,
            &compiled.sources,
            &Mask::default(),
        )),
    }
    found
}

/// What is wrong in another file is shown on the first line, with a link to its place.
pub(super) fn convert(document: &Document, diagnostic: &Diagnostic) -> Value {
    let own = diagnostic
        .excerpts
        .first()
        .filter(|excerpt| document.holds(excerpt));
    let first_line = 0..document.text().lines().next().map_or(0, str::len);
    let related = diagnostic.excerpts.iter().skip(usize::from(own.is_some())).filter_map(|excerpt| {
        Some(
            json!({"location": location(&excerpt.file, excerpt.line, excerpt.utf16_column)?, "message": excerpt.label}),
        )
    });
    json!({
        "range": document.range(own.map_or(&first_line, |excerpt| &excerpt.offsets)),
        "severity": if diagnostic.is_error() { 1 } else { 2 },
        "source": "auic",
        "code": diagnostic.rule.name(),
        "message": summary::with_footer(diagnostic),
        "relatedInformation": Value::from_iter(related),
    })
}
