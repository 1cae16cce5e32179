//! `AgentUiConformanceReport`. Keys may be added, but never changed or removed.

use serde::Serialize;

use crate::{
    diagnostic::{Diagnostic, Excerpt},
    runner::{Counts, Run, Suite},
};

pub(super) fn suite(suite: &Suite) -> String {
    let reports: Vec<_> = suite.runs.iter().map(Report::of).collect();
    serde_json::to_string_pretty(&reports).unwrap_or_default() + "\n"
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'r> {
    fixture_id: &'r str,
    passed: bool,
    diagnostics: Vec<Entry<'r>>,
    counts: Counts,
    failed_closed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec: Option<&'r str>,
    files: &'r [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'r> {
    code: &'static str,
    message: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_event_id: Option<&'r str>,
    rule: &'static str,
    severity: &'static str,
    owner: Option<&'static str>,
    #[serde(flatten)]
    place: Place<'r>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Place<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'r str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
}

#[derive(Serialize)]
struct Place<'r> {
    file: &'r str,
    line: usize,
    column: usize,
}

impl<'r> Report<'r> {
    fn of(run: &'r Run) -> Self {
        Self {
            fixture_id: &run.fixture_id,
            passed: run.has_passed(),
            diagnostics: run
                .diagnostics
                .iter()
                .map(|diagnostic| Entry::of(diagnostic, run))
                .collect(),
            counts: run.counts,
            failed_closed: run.is_closed,
            spec: run.spec.as_deref(),
            files: &run.files,
        }
    }
}

impl<'r> Entry<'r> {
    fn of(diagnostic: &'r Diagnostic, run: &'r Run) -> Self {
        let mut places = diagnostic.excerpts.iter().map(
            |Excerpt {
                 file, line, column, ..
             }| Place {
                file,
                line: *line,
                column: *column,
            },
        );
        Self {
            code: diagnostic.rule.code(),
            message: &diagnostic.message,
            source_event_id: diagnostic.event.as_deref(),
            rule: diagnostic.rule.name(),
            severity: diagnostic.severity.name(),
            owner: diagnostic.owner(),
            place: places.next().unwrap_or(Place {
                file: run.path(),
                line: 1,
                column: 1,
            }),
            related: places.collect(),
            case: diagnostic.case.as_deref(),
            notes: &diagnostic.notes,
            help: diagnostic.help.as_deref(),
            omitted: (diagnostic.omitted > 0).then_some(diagnostic.omitted),
        }
    }
}
