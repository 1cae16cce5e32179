//! The causes of the failures that a baseline knows. It stores failures alone, so its specs are run to learn them.

use super::trial::Trial;
use crate::{
    finding::{Finding, Rule},
    runner::{
        check::stream::{Conversations, Loaded},
        suite::{
            options::{Named, Options},
            package_fixtures, pool,
            run::find_jobs,
            stages::Stages,
        },
        verdict::baseline::{Baseline, Mode},
        work::job::Job,
    },
};

/// `given` are the user's own options.
pub(super) fn causes(
    stages: &Stages,
    given: &Options,
) -> Result<foldhash::HashSet<String>, Box<Finding>> {
    let Some(path) = &stages.options.baseline else {
        return Ok(foldhash::HashSet::default());
    };
    let mut baseline = Baseline::open(path, Mode::OnlyKnown)?;
    let options = Options {
        named: Named::Suite,
        // A failure is known only as it showed when the baseline was written.
        compares: given.compares || baseline.has(Rule::ReferenceDiffers),
        ..stages.options.clone()
    };
    // A spec that no longer compiles excuses nothing, and `auic check` reports it.
    let (jobs, mut problems) = find_jobs(&baseline.paths(), &options);
    let jobs = package_fixtures::add_to(jobs, stages.target, &options, &mut problems)?;
    baseline.plan(&jobs);
    let stages = Stages {
        options: &options,
        baseline: Some(&baseline),
        ..*stages
    };

    let mut causes = foldhash::HashSet::default();
    for of_job in pool::map(&jobs, options.workers, |job| causes_in(job, &stages)) {
        causes.extend(of_job?);
    }
    Ok(causes)
}

fn causes_in(job: &Job, stages: &Stages) -> Result<Vec<String>, Box<Finding>> {
    let conversations = match job.scenario() {
        Some(scenario) => vec![Loaded::of_scenario(scenario, job.spec_sources())],
        None => match job.read() {
            Ok(parts) => Conversations::in_parts(parts).load(stages.options.from),
            Err(_) => Vec::new(),
        },
    };
    let mut causes = Vec::new();
    for loaded in conversations {
        let trial = Trial::of(job.clone(), loaded, stages)?;
        causes.extend(trial.failures.into_iter().map(|it| it.cause));
    }
    Ok(causes)
}
