use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::plain;
use crate::{
    diagnostic::Diagnostic,
    runner::{Run, Suite},
};

pub(super) fn suite(suite: &Suite) -> String {
    let mut report = Report::new("auic");
    report.set_time(suite.duration);
    report.add_test_suites(suite.runs.iter().map(|run| of_run(run, true)));
    report.add_test_suites(suite.skipped.iter().map(|run| of_run(run, false)));
    for problem in suite.problems.iter().filter(|problem| problem.is_error()) {
        let file = problem
            .excerpts
            .first()
            .map_or("auic", |excerpt| &excerpt.file);
        let mut test = TestCase::new(
            problem.rule.name(),
            failure(NonSuccessKind::Error, &[problem]),
        );
        test.set_classname(file);
        let mut tests = TestSuite::new(file);
        tests.add_test_case(test);
        report.add_test_suite(tests);
    }
    report.to_string().unwrap_or_default()
}

/// The test named after the fixture holds all that is in no `case`.
fn of_run(run: &Run, has_started: bool) -> TestSuite {
    let mut tests = TestSuite::new(format!("{} ({})", run.path(), run.fixture_id));
    tests.set_time(run.duration);
    for case in std::iter::once(None).chain(run.cases.iter().map(Some)) {
        let (errors, warnings): (Vec<_>, Vec<_>) = run
            .unexpected()
            .filter(|it| it.case.as_ref() == case)
            .partition(|it| it.is_error());
        let status = match errors[..] {
            [] if !has_started || (case.is_some() && run.was_cut_short()) => {
                TestCaseStatus::skipped()
            }
            [] => TestCaseStatus::success(),
            _ => failure(NonSuccessKind::Failure, &errors),
        };
        let mut test = TestCase::new(case.unwrap_or(&run.fixture_id), status);
        test.set_classname(format!("{}.{}", run.path(), run.fixture_id));
        if !warnings.is_empty() {
            test.set_system_out(
                warnings
                    .into_iter()
                    .map(plain::excerpts)
                    .collect::<String>(),
            );
        }
        tests.add_test_case(test);
    }
    tests
}

fn failure(kind: NonSuccessKind, errors: &[&Diagnostic]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(errors[0].rule.code())
        .set_message(&errors[0].message);
    status.set_description(
        errors
            .iter()
            .map(|error| plain::excerpts(error))
            .collect::<String>(),
    );
    status
}
