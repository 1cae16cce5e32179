//! What is wrong with a spec, as the editor underlines it.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};

use super::document::{Document, can_be_read, location};
use crate::{
    contract::Part,
    diagnostic::{Diagnostic, Excerpt, Mask},
    finding::{Finding, Severity},
    report::summary,
    runner::{Options, Stages},
    spec::{When, is_shared},
    target::Reference,
};

/// A spec for `fixture each` may match thousands of files.
const MAX_FIXTURES: usize = 20;

/// The document's diagnostics, in the protocol's form.
pub(super) fn all(document: &Document) -> Vec<lsp_types::Diagnostic> {
    find(document)
        .iter()
        .map(|diagnostic| convert(document, diagnostic))
        .collect()
}

/// Compile errors, or if there are none, what fails on the reference.
pub(super) fn find(document: &Document) -> Vec<Diagnostic> {
    let compiled = &document.spec.compiled;
    let mask = Mask::default();
    let mut found = Diagnostic::of_all(&compiled.findings, &compiled.sources, &mask);
    if compiled.has_errors() || is_shared(&document.spec.path) {
        return found;
    }
    match run_on_reference(document) {
        Ok(failures) => {
            found.extend(failures);
            found.extend(unknown_events_for_a_page(document).unwrap_or_default());
        }
        Err(problem) => found.push(Diagnostic::new(&problem, &compiled.sources, &mask)),
    }
    found
}

/// What is wrong in another file is shown on the first line, with a link to its place.
pub(super) fn convert(document: &Document, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let (offsets, related) = match &diagnostic.excerpts[..] {
        [first, rest @ ..] if document.holds(first) => (first.offsets.clone(), rest),
        all => (0..document.text().lines().next().map_or(0, str::len), all),
    };
    let severity = if diagnostic.is_error() {
        DiagnosticSeverity::ERROR
    } else {
        DiagnosticSeverity::WARNING
    };
    lsp_types::Diagnostic {
        range: document.range(&offsets),
        severity: Some(severity),
        source: Some("auic".into()),
        code: Some(NumberOrString::String(diagnostic.rule.name().into())),
        message: summary::with_footer(diagnostic),
        related_information: Some(related.iter().filter_map(link).collect()),
        ..Default::default()
    }
}

/// What the spec did not foresee in its fixtures. The error says why it could not be run.
fn run_on_reference(document: &Document) -> Result<Vec<Diagnostic>, Box<Finding>> {
    let of_a_page = Part::ALL.into_iter().filter(|part| part.is_of_a_page());
    let stages = Stages {
        options: &Options {
            harmless: document.harmless.clone(),
            lacks: of_a_page.collect(),
            ..Options::default()
        },
        target: &Reference,
        baseline: None,
    };
    let jobs = document.spec.jobs()?;
    let mut found = Vec::new();
    for job in jobs.into_iter().filter(can_be_read).take(MAX_FIXTURES) {
        for checked in stages.run(&job)? {
            found.extend(checked.run.diagnostics);
        }
    }
    found.retain(|diagnostic| diagnostic.severity != Severity::Expected);
    Ok(found)
}

/// What needs a page is not run here, but the events that it names can still be looked for.
fn unknown_events_for_a_page(document: &Document) -> Option<Vec<Diagnostic>> {
    let compiled = &document.spec.compiled;
    let plan = &compiled.plan;
    let mut named = indexmap::IndexMap::new();
    for (play, span) in &plan.plays {
        named.extend(play.event().map(|id| (*span, id)));
    }
    let on_a_page = plan.on_a_page();
    for check in &plan.checks {
        let is_in_page_file = check.file_needs.iter().any(|it| it.part.is_of_a_page());
        if let When::After(id, span) = &check.when
            && (is_in_page_file || on_a_page(check.case.as_deref()))
        {
            named.insert(*span, id.as_str());
        }
    }
    if named.is_empty() {
        return None;
    }
    document.with_stream(|stream| {
        let mut found = Vec::new();
        for (span, id) in &named {
            if stream.delivery.point_after(id).is_none() {
                let finding = stream.unknown_event(id).at(*span, "no such event");
                found.push(Diagnostic::new(&finding, &compiled.sources, &stream.mask));
            }
        }
        Some(found)
    })
}

fn link(excerpt: &Excerpt) -> Option<DiagnosticRelatedInformation> {
    Some(DiagnosticRelatedInformation {
        location: location(&excerpt.file, excerpt.line, excerpt.utf16_column)?,
        message: excerpt.label.clone(),
    })
}
