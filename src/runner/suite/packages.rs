//! The runs that check a target's packages by themselves, once for the whole suite.

use std::time::Instant;

use super::{
    options::{Named, Options},
    stages::Stages,
};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Origin},
    runner::{
        verdict::{
            baseline::{Failures, Tested},
            outcome::{Run, Suite},
        },
        work::{job::Job, selection::names_a_fixture},
    },
    target::Package,
    text::without_indices,
};

/// Adds a run for each package that the target has. Gives their failures, for the baseline.
pub(crate) fn check(stages: &Stages, suite: &mut Suite) -> Vec<Failures> {
    let options = stages.options;
    let mut failures = Vec::new();
    let mut has_failed = false;
    for package in selected(stages) {
        let job = job_of(package);
        let mut run = Run {
            fixture_id: package.name().into(),
            ..Run::named(&job)
        };
        if options.fails_fast && has_failed {
            suite.skipped.push(run);
            continue;
        }
        let started = Instant::now();
        let mut report = stages.target.check(package);
        if report.is_empty() {
            continue;
        }
        let mask = Mask::new(&stages.target.secrets().unwrap_or_default());
        // Before the baseline, so that it can excuse a warning that was denied.
        options.deny_warnings(&mut report.findings);
        if let Some(baseline) = stages.baseline {
            let tested = Tested::package(&job, package.name(), &mask);
            failures.extend(baseline.apply(tested, &mut report.findings));
        }
        options.deny_warnings(&mut report.findings);
        has_failed |= report.findings.iter().any(Finding::is_error);
        for finding in &mut report.findings {
            // Each thing that is tried on a package can fail for a reason of its own.
            if let (None, Some(key)) = (&finding.origin, &finding.key) {
                let name = without_indices(&key.subject.to_string());
                finding.origin = Some(Box::new(Origin::Untraced(name)));
            }
        }

        run.diagnostics = Diagnostic::of_run(&report.findings, package.name(), &[], &mask);
        run.events = report.events;
        run.assertions = report.checks;
        run.duration = started.elapsed();
        suite.runs.push(run);
    }
    failures
}

/// Whether the filter asks for the run of a package, so that it need match nothing else.
pub(super) fn is_named(options: &Options) -> bool {
    let is_match = |filter| {
        Package::ALL
            .iter()
            .any(|it| names_a_fixture(&job_of(*it), filter))
    };
    options.filter.as_deref().is_some_and(is_match)
}

/// The packages that the target has, that the filter matches, and that fall to this shard.
fn selected(stages: &Stages) -> Vec<Package> {
    let filter = stages.options.filter.as_deref().unwrap_or_default();
    let mut packages = Package::ALL.to_vec();
    packages.retain(|it| it.is_in(stages.target) && names_a_fixture(&job_of(*it), filter));
    if stages.options.named == Named::OnlySpecFiles && !is_named(stages.options) {
        packages.clear();
    }
    if let Some(shard) = stages.options.shard {
        packages = shard.keep(packages);
    }
    // They have been played whatever is selected, and a page that broke down on them must not pass.
    packages.extend(Some(Package::Samples).filter(|it| it.is_in(stages.target)));
    packages
}

/// It is never read: it only gives the run its name in reports and baselines.
fn job_of(package: Package) -> Job {
    let group = match package {
        Package::Samples => "page",
        _ => "packages",
    };
    Job::bare([format!("{group}:{}", package.name()).into()])
}
