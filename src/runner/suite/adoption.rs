//! What the summary tells someone who checks their own packages: what was proved, and what to do about the failures.

use enumset::EnumSet;

use super::options::Options;
use crate::{
    contract::{Part, STANDARD_FIXTURES},
    diagnostic::Diagnostic,
    finding::Rule,
    runner::{
        verdict::outcome::{Run, Verdict},
        work::job::Job,
    },
};

/// A line for each standard fixture. It counts every run under that name: the package's own, and those of specs.
pub(super) fn standard_fixture_lines(runs: &[Run]) -> Vec<String> {
    let mut lines = vec!["The standard fixtures:".to_owned()];
    for fixture in STANDARD_FIXTURES {
        let own: Vec<_> = runs
            .iter()
            .filter(|it| it.fixture_id == fixture.name)
            .collect();
        lines.push(format!(
            "  {:<14} {:<17} {}",
            outcome_of(&own),
            fixture.name,
            fixture.claim
        ));
    }
    lines
}

fn outcome_of(runs: &[&Run]) -> &'static str {
    if runs.iter().any(|it| it.is_disproved && it.has_failed()) {
        "failed"
    } else if runs.iter().any(|it| it.is_disproved) {
        "failed, known"
    } else if runs.iter().all(|it| it.verdict() == Verdict::Skipped) {
        "skipped"
    } else if runs.iter().any(|it| !it.skips.is_empty()) {
        "partly skipped"
    } else {
        "proved"
    }
}

/// The parts for which every case has failed, and which the target may therefore have been built without.
pub(super) fn parts_that_seem_lacking<'r>(
    runs: impl Iterator<Item = (&'r Job, &'r Run)>,
) -> EnumSet<Part> {
    let (mut failed, mut passed) = (EnumSet::empty(), EnumSet::empty());
    for (job, run) in runs.filter(|(_, run)| !run.was_cut_short()) {
        let needs = job.plan().into_iter().flat_map(|plan| &plan.needs);
        for need in needs.filter(|it| !it.part.is_of_a_page()) {
            let fails_it = |it: &Diagnostic| {
                it.is_error()
                    && (it.case.is_some() || it.rule == Rule::ExpectFailed)
                    && (need.case.is_none() || need.case == it.case)
            };
            if run.diagnostics.iter().any(fails_it) {
                failed.insert(need.part);
            } else if run.skips.iter().all(|it| it.case() != need.case.as_deref()) {
                passed.insert(need.part);
            }
        }
    }
    failed - passed
}

/// For a run that has failures, and no baseline that knows any.
pub(super) fn next_steps(lacking: EnumSet<Part>, options: &Options) -> Vec<String> {
    let mut lines = Vec::new();
    if !lacking.is_empty() {
        let all = options.lacks.and(lacking).parts().iter();
        let names = toml::Value::from(all.map(Part::name).collect::<Vec<_>>());
        lines.push("Every case that needs one of these parts fails. If you have decided against them, say so under `[targets.NAME]` in auic.toml:".into());
        lines.push(format!("  lacks = {names}"));
    }
    let mut command = "auic check".to_owned();
    if let Some(target) = &options.target_flag {
        command += &super::commands::flag("--target", target);
    }
    if options.baseline.is_none() {
        command += " --baseline auic-baseline.json";
    }
    lines.push("To pass on today's failures, and fail only on new ones, record them:".into());
    lines.push(format!("  {command} --update-baseline"));
    lines
}
