//! `AgentUiConformanceReport`. Keys may be added, but never changed or removed.

use std::num::NonZeroUsize;

use serde::Serialize;

use crate::{
    diagnostic::{Diagnostic, Excerpt},
    runner::{Counts, Run, Skip, Skipped, Suite, Verdict},
};

pub(super) fn suite(suite: &Suite) -> String {
    let reports: Vec<_> = suite.runs.iter().map(FixtureReport::of).collect();
    serde_json::to_string_pretty(&reports).unwrap_or_default() + "\n"
}

/// The result for one fixture. The output is a list of these.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FixtureReport<'r> {
    fixture_id: &'r str,
    passed: bool,
    diagnostics: Vec<ReportedDiagnostic<'r>>,
    counts: Counts,
    failed_closed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec: Option<&'r str>,
    files: &'r [String],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skipped: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skips: Vec<ReportedSkip<'r>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    left_out: &'r [&'static str],
}

/// A case, a used file, or else the spec, that needs what the target lacks.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportedSkip<'r> {
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'r str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    used_file: bool,
    needs: Vec<&'static str>,
    #[serde(flatten)]
    position: FilePosition<'r>,
}

/// A diagnostic, with positions in place of its excerpts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportedDiagnostic<'r> {
    code: &'static str,
    message: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_event_id: Option<&'r str>,
    rule: &'static str,
    severity: &'static str,
    owner: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'r str>,
    #[serde(flatten)]
    position: FilePosition<'r>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<FilePosition<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'r str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<NonZeroUsize>,
}

/// Lines and columns count from 1.
#[derive(Serialize)]
struct FilePosition<'r> {
    file: &'r str,
    line: usize,
    column: usize,
}

impl<'r> FixtureReport<'r> {
    fn of(run: &'r Run) -> Self {
        Self {
            fixture_id: &run.fixture_id,
            passed: run.has_passed(),
            diagnostics: run
                .diagnostics
                .iter()
                .map(|diagnostic| ReportedDiagnostic::of(diagnostic, run))
                .collect(),
            counts: run.counts,
            failed_closed: run.stopped_after_validation,
            spec: run.spec.as_deref(),
            files: &run.files,
            skipped: run.verdict() == Verdict::Skipped,
            skips: run.skips.iter().map(ReportedSkip::of).collect(),
            left_out: &run.left_out,
        }
    }
}

impl<'r> ReportedSkip<'r> {
    fn of(skip: &'r Skip) -> Self {
        Self {
            case: skip.case(),
            used_file: skip.what == Skipped::UsedFile,
            needs: skip.parts.iter().map(|part| part.name()).collect(),
            position: FilePosition {
                file: &skip.file,
                line: skip.line,
                column: skip.column,
            },
        }
    }
}

impl<'r> ReportedDiagnostic<'r> {
    fn of(diagnostic: &'r Diagnostic, run: &'r Run) -> Self {
        let mut positions = diagnostic.excerpts.iter().map(FilePosition::of);
        let start_of_file = FilePosition {
            file: run.path(),
            line: 1,
            column: 1,
        };
        Self {
            code: diagnostic.rule.code(),
            message: &diagnostic.message,
            source_event_id: diagnostic.event.as_deref(),
            rule: diagnostic.rule.name(),
            severity: diagnostic.severity.name(),
            owner: diagnostic.owner,
            cause: diagnostic.cause.as_ref().map(|cause| cause.key.as_str()),
            position: positions.next().unwrap_or(start_of_file),
            related: positions.collect(),
            case: diagnostic.case.as_deref(),
            notes: &diagnostic.notes,
            help: diagnostic.help.as_deref(),
            omitted: NonZeroUsize::new(diagnostic.omitted),
        }
    }
}

impl<'r> FilePosition<'r> {
    fn of(excerpt: &'r Excerpt) -> Self {
        Self {
            file: &excerpt.file,
            line: excerpt.line,
            column: excerpt.column,
        }
    }
}
