//! What is wrong with a spec, as the editor underlines it.

use foldhash::HashSet;
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};

use super::document::{Document, can_be_read, location};
use crate::{
    contract::Part,
    diagnostic::{Diagnostic, Excerpt, Mask},
    finding::{Finding, Rule, Severity},
    report::summary,
    runner::{Job, Options, Stages},
    spec::{Fixtures, When, is_shared},
    target::Reference,
    text::Span,
};

/// A spec for `fixture each` may match thousands of files.
const MAX_FIXTURES: usize = 20;

/// A diagnostic, and where it comes from.
#[derive(Clone)]
pub(super) struct Found {
    pub diagnostic: Diagnostic,
    pub judge: Judge,
    /// The scenario whose run has found it.
    pub scenario: Option<String>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Judge {
    Compiler,
    Reference,
    /// The target that `auic.toml` names, with that name.
    Target(String),
    /// The diagnostic says what was not run.
    Nobody,
}

/// What a check of a buffer gives.
#[derive(Default)]
pub(super) struct Findings {
    pub found: Vec<Found>,
    /// The scenarios that were run and have nothing to report.
    pub quiet: HashSet<String>,
}

/// Compile errors, or if there are none, what fails on the reference.
pub(super) fn find(document: &Document) -> Findings {
    let compiled = &document.spec().compiled;
    let mut findings = Findings::default();
    let problems = Diagnostic::of_all(&compiled.findings, &compiled.sources, &Mask::default());
    findings.add(problems, &Judge::Compiler, None);
    if compiled.has_errors() || is_shared(&document.path) {
        return findings;
    }
    if let Err(problem) = run_on_reference(document, &mut findings) {
        let problem = Diagnostic::new(&problem, &compiled.sources, &Mask::default());
        findings.add([problem], &Judge::Compiler, None);
    }
    // A warning of the compiler's may be about any scenario.
    if !compiled.findings.is_empty() {
        findings.quiet.clear();
    }
    findings
}

impl Findings {
    fn add(
        &mut self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
        judge: &Judge,
        scenario: Option<&String>,
    ) {
        self.found
            .extend(diagnostics.into_iter().map(|diagnostic| Found {
                diagnostic,
                judge: judge.clone(),
                scenario: scenario.cloned(),
            }));
    }
}

/// What is wrong in another file is shown on the first line, with a link to its place.
/// `target` is the name of the one in `auic.toml`, unless that is the reference.
pub(super) fn convert(
    document: &Document,
    found: &Found,
    target: Option<&str>,
) -> lsp_types::Diagnostic {
    let diagnostic = &found.diagnostic;
    let (offsets, related) = match &diagnostic.excerpts[..] {
        [first, rest @ ..] if document.holds(first) => (first.offsets.clone(), rest),
        all => (0..document.text().lines().next().map_or(0, str::len), all),
    };
    let severity = match found.judge {
        Judge::Nobody => DiagnosticSeverity::INFORMATION,
        _ if diagnostic.is_error() => DiagnosticSeverity::ERROR,
        _ => DiagnosticSeverity::WARNING,
    };
    let mut message = summary::with_footer(diagnostic);
    if let (Judge::Reference, Some(target)) = (&found.judge, target) {
        message += &format!(
            "\nThe built-in reference judged this, and not {target}. The code lens runs it there."
        );
    }
    lsp_types::Diagnostic {
        range: document.range(&offsets),
        severity: Some(severity),
        source: Some(match &found.judge {
            Judge::Compiler | Judge::Nobody => "auic".into(),
            Judge::Reference => "auic on the reference".into(),
            Judge::Target(name) => format!("auic on {name}"),
        }),
        code: Some(NumberOrString::String(diagnostic.rule.name().into())),
        message,
        related_information: Some(related.iter().filter_map(link).collect()),
        ..Default::default()
    }
}

/// Adds what the spec did not foresee in its conversations. The error says why it could not be run.
fn run_on_reference(document: &Document, findings: &mut Findings) -> Result<(), Box<Finding>> {
    let stages = Stages {
        options: &Options {
            harmless: document.harmless.clone(),
            lacks: Part::OF_A_PAGE.into_iter().collect(),
            ..Options::default()
        },
        target: &Reference,
        baseline: None,
    };
    let mut jobs = document.spec().jobs()?;
    findings.add(not_run_of_spec(document, jobs.len()), &Judge::Nobody, None);
    if !document.has_scenarios() {
        jobs.truncate(MAX_FIXTURES);
        findings.add(
            unknown_events_for_a_page(document).unwrap_or_default(),
            &Judge::Compiler,
            None,
        );
    }
    for job in jobs.into_iter().filter(can_be_read) {
        let before = findings.found.len();
        let scenario = job.scenario().map(|it| &it.name);
        findings.add(
            not_run_of_scenario(document, &job),
            &Judge::Nobody,
            scenario,
        );
        for checked in stages.run(&job)? {
            let diagnostics = checked.run.diagnostics.into_iter();
            findings.add(
                diagnostics.filter(|it| it.severity != Severity::Expected),
                &Judge::Reference,
                scenario,
            );
        }
        if findings.found.len() == before {
            findings.quiet.extend(scenario.cloned());
        }
    }
    Ok(())
}

/// What the top level of the spec keeps from being run while the user types.
fn not_run_of_spec(document: &Document, jobs: usize) -> Vec<Diagnostic> {
    let plan = &document.spec().compiled.plan;
    let mut notes = Vec::new();
    match &plan.fixtures {
        Some(Fixtures::Package { file, span, .. }) if !file.is_file() => {
            notes.push(not_run(
                document,
                *span,
                "only the target's package has this fixture",
            ));
        }
        Some(Fixtures::Each(.., span)) if jobs > MAX_FIXTURES => {
            let why = format!("all but the first {MAX_FIXTURES} of these {jobs} files");
            notes.push(not_run(document, *span, &why));
        }
        _ => {}
    }
    let mut needs: Vec<_> = plan
        .all_needs()
        .filter(|it| it.part.is_of_a_page())
        .collect();
    needs.dedup_by_key(|need| need.case.clone());
    notes.extend(
        needs
            .iter()
            .map(|need| not_run(document, need.span, "this needs a page")),
    );
    notes
}

/// A note if the scenario needs a page, and the whole spec does not.
fn not_run_of_scenario(document: &Document, job: &Job) -> Option<Diagnostic> {
    let of_spec = &document.spec().compiled.plan;
    let scenario = job.scenario().filter(|_| !of_spec.on_a_page()(None))?;
    let mut own = scenario.plan.needs[of_spec.needs.len()..].iter();
    let need = own.find(|need| need.part.is_of_a_page())?;
    Some(not_run(document, need.span, "this needs a page"))
}

fn not_run(document: &Document, span: Span, why: &str) -> Diagnostic {
    let finding = Finding::warning(
        Rule::AssertionsSkipped,
        format!("not run while you type: {why}"),
    )
    .at(span, "here")
    .help("The code lens runs it on the target of auic.toml.".to_owned());
    Diagnostic::new(
        &finding,
        &document.spec().compiled.sources,
        &Mask::default(),
    )
}

/// What needs a page is not run here, but the events that it names can still be looked for.
fn unknown_events_for_a_page(document: &Document) -> Option<Vec<Diagnostic>> {
    let compiled = &document.spec().compiled;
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
    document.with_stream(0, |stream| {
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
