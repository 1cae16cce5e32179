//! The XML that CI servers show as tests: a test suite for each fixture, and a test for each case.

use std::time::Duration;

use foldhash::HashMap;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{plain, repository::Repository};
use crate::{
    diagnostic::Diagnostic,
    runner::{Run, Skip, Suite, Verdict},
};

pub(super) fn suite(suite: &Suite) -> String {
    let repository = Repository::find();
    let mut report = quick_junit::Report::new("auic");
    report.set_time(suite.duration);
    let mut add = |mut tests: TestSuite, file: &str| {
        let file = repository.path_of(file);
        for test in &mut tests.test_cases {
            test.extra.insert("file".into(), file.as_str().into());
        }
        report.add_test_suite(tests);
    };
    for run in &suite.runs {
        add(of_run(run, RunState::Ran), run.path());
    }
    for run in &suite.skipped {
        add(of_run(run, RunState::NeverStarted), run.path());
    }
    for problem in suite.problems.iter().filter(|problem| problem.is_error()) {
        let file = problem.excerpts.first().map_or("auic", |it| &it.file);
        add(of_problem(problem, file), file);
    }
    report.to_string().unwrap_or_default()
}

/// Whether the suite got as far as a fixture. `--fail-fast` leaves some out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RunState {
    Ran,
    NeverStarted,
}

/// What a run has to say of one case, or of all that is in no case.
#[derive(Default)]
struct CaseResult<'r> {
    errors: Vec<&'r Diagnostic>,
    warnings: Vec<&'r Diagnostic>,
    skip: Option<&'r Skip>,
    was_not_run: bool,
}

fn of_run(run: &Run, state: RunState) -> TestSuite {
    let mut results = HashMap::<_, CaseResult>::default();
    let names: foldhash::HashSet<_> = run.cases.iter().map(String::as_str).collect();
    for diagnostic in run.unexpected() {
        // A diagnostic clips a long name, and must not be lost for that.
        let case = diagnostic.case.as_deref().filter(|it| names.contains(it));
        let result = results.entry(case).or_default();
        if diagnostic.is_error() {
            result.errors.push(diagnostic);
        } else {
            result.warnings.push(diagnostic);
        }
    }
    for skip in run.skips.iter().filter(|skip| skip.case().is_some()) {
        results.entry(skip.case()).or_default().skip = Some(skip);
    }
    let is_skipped = run.verdict() == Verdict::Skipped;
    if is_skipped {
        results.entry(None).or_default().skip = run.skips.first();
    }
    let (skip_of_spec, was_cut_short) = (run.skip_of_spec(), run.was_cut_short());

    let mut tests = TestSuite::new(format!("{} ({})", run.path(), run.fixture_id));
    tests.set_time(run.duration);
    let cases = run.cases.iter().map(|case| Some(case.as_str()));
    for case in [None].into_iter().chain(cases) {
        let mut result = results.remove(&case).unwrap_or_default();
        result.skip = result.skip.or(skip_of_spec);
        result.was_not_run = state == RunState::NeverStarted
            || if case.is_some() {
                was_cut_short
            } else {
                is_skipped
            };
        tests.add_test_case(of_case(run, case, &result));
    }
    tests
}

/// The test for no case is named after the fixture, and holds all that is in no case.
fn of_case(run: &Run, case: Option<&str>, result: &CaseResult) -> TestCase {
    let status = if !result.errors.is_empty() {
        non_success(NonSuccessKind::Failure, &result.errors)
    } else if let Some(skip) = result.skip {
        let mut status = TestCaseStatus::skipped();
        status.set_message(skip.message());
        status
    } else if result.was_not_run {
        TestCaseStatus::skipped()
    } else {
        TestCaseStatus::success()
    };
    let mut test = TestCase::new(case.unwrap_or(&run.fixture_id), status);
    test.set_classname(format!("{}.{}", run.path(), run.fixture_id));
    // One pass over the stream serves all the cases, so they share its time.
    test.set_time(run.duration / (run.cases.len() as u32 + 1));
    if !result.warnings.is_empty() {
        test.set_system_out(draw_all(&result.warnings));
    }
    test
}

/// What kept checks from running is an `error` in this format, not a `failure`.
fn of_problem(problem: &Diagnostic, file: &str) -> TestSuite {
    let status = non_success(NonSuccessKind::Error, &[problem]);
    let mut test = TestCase::new(problem.rule.name(), status);
    test.set_classname(file).set_time(Duration::ZERO);
    let mut tests = TestSuite::new(file);
    tests.add_test_case(test);
    tests
}

/// The first error gives the type and the message, and the description has them all.
fn non_success(kind: NonSuccessKind, errors: &[&Diagnostic]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(errors[0].rule.code())
        .set_message(&errors[0].message)
        .set_description(draw_all(errors));
    status
}

fn draw_all(diagnostics: &[&Diagnostic]) -> String {
    diagnostics.iter().copied().map(plain::excerpts).collect()
}
