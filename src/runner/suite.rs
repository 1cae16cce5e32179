//! From paths to a finished suite.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use super::{
    Job, Run, Shard, Suite,
    baseline::Baseline,
    compile_file,
    discover::is_spec,
    files::name_of,
    pool,
    selection::{names_a_fixture, narrow},
    spec_files,
    stages::Stages,
    trace::Tracer,
};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Rule},
    model::Protocol,
    spec::is_shared,
    target::{Choice, Target},
    text::{code_list, count},
};

#[derive(Clone)]
pub(crate) struct Options {
    /// Overrides the detection of the input format.
    pub from: Option<Protocol>,
    pub target: Choice,
    pub timeout: Duration,
    pub compares: bool,
    pub baseline: Option<PathBuf>,
    pub updates_baseline: bool,
    pub runs_package_fixtures: bool,
    pub denies_warnings: bool,
    pub fails_fast: bool,
    pub filter: Option<String>,
    pub shard: Option<Shard>,
    /// Records each step, if there is to be an HTML report.
    pub tracer: Option<Tracer>,
    pub workers: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            from: None,
            target: Choice::Reference,
            timeout: Duration::from_secs(30),
            compares: false,
            baseline: None,
            updates_baseline: false,
            runs_package_fixtures: false,
            denies_warnings: false,
            fails_fast: false,
            filter: None,
            shard: None,
            tracer: None,
            workers: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

impl Options {
    pub(super) fn deny_warnings(&self, findings: &mut [Finding]) {
        if self.denies_warnings {
            findings.iter_mut().for_each(Finding::deny_warning);
        }
    }

    pub(crate) fn own_share(&self, jobs: Vec<Job>) -> Vec<Job> {
        if let Some(shard) = self.shard {
            shard.keep(jobs)
        } else {
            jobs
        }
    }
}

/// Is called after each fixture, with the number of them all.
type Progress<'p> = &'p (dyn Fn(usize) + Sync);

pub(crate) fn check(paths: &[PathBuf], options: &Options, progress: Progress) -> Suite {
    let started = Instant::now();
    let (jobs, problems) = find_jobs(paths, options);
    let mut suite = Suite {
        problems,
        ..Suite::default()
    };
    if let Err(problem) = run_jobs(jobs, options, progress, &mut suite) {
        suite.problems.push(Diagnostic::unplaced(&problem));
    }
    drop_repeats(&mut suite.problems);
    Suite {
        duration: started.elapsed(),
        ..suite
    }
}

pub(crate) fn find_jobs(paths: &[PathBuf], options: &Options) -> (Vec<Job>, Vec<Diagnostic>) {
    let (files, problems) = spec_files(paths);
    let files: Vec<_> = files
        .into_iter()
        .filter(|file| !(is_spec(file) && is_shared(file) && file.exists()))
        .collect();
    let mut problems: Vec<_> = problems.iter().map(Diagnostic::unplaced).collect();
    problems.extend((files.is_empty() && !paths.is_empty()).then(|| nothing_to_check(paths)));
    let mut jobs = Vec::new();
    for (more, found) in pool::map(&files, options.workers, |file| jobs_for(file, options)) {
        jobs.extend(more);
        problems.extend(found);
    }
    if let Some(filter) = options
        .filter
        .as_ref()
        .filter(|_| jobs.is_empty() && !files.is_empty())
    {
        let finding = Finding::error(
            Rule::NothingToCheck,
            format!("no spec, fixture or case matches `{filter}`"),
        );
        problems.push(Diagnostic::unplaced(
            &finding.help("`auic check --list` shows them all.".to_owned()),
        ));
    }
    drop_repeats(&mut problems);
    (jobs, problems)
}

fn run_jobs(
    mut jobs: Vec<Job>,
    options: &Options,
    progress: Progress,
    suite: &mut Suite,
) -> Result<(), Box<Finding>> {
    if jobs.is_empty() && !options.runs_package_fixtures {
        return Ok(());
    }
    let baseline = options
        .baseline
        .as_ref()
        .map(|path| Baseline::open(path, options.updates_baseline))
        .transpose()?;
    let target = Target::start(&options.target, options.timeout)?;
    if options.runs_package_fixtures {
        let fixtures = Some(target.package_fixtures()?).filter(|fixtures| !fixtures.is_empty());
        jobs.extend(
            fixtures
                .ok_or_else(|| {
                    Finding::error(Rule::NothingToCheck, "the package lists no fixtures")
                })?
                .iter()
                .map(Job::of_package),
        );
    }
    let jobs = options.own_share(jobs);
    if jobs.is_empty() {
        let finding = Finding::error(Rule::NothingToCheck, "this shard has no fixture");
        return Err(Box::new(
            finding.help("Use no more shards than there are fixtures.".to_owned()),
        ));
    }
    if options.compares && target.is_reference() {
        suite
            .remarks
            .push("`--compare` compared nothing: the target is the reference itself".into());
    }
    let stages = Stages {
        options,
        target: &target,
        baseline: baseline.as_ref(),
    };
    let has_failed = AtomicBool::new(false);
    let outcomes = pool::map(&jobs, options.workers, |job| {
        let outcome = (!(options.fails_fast && has_failed.load(Ordering::Relaxed)))
            .then(|| stages.run(job))?;
        has_failed.fetch_or(
            !outcome.as_ref().is_ok_and(|(run, _)| run.has_passed()),
            Ordering::Relaxed,
        );
        progress(jobs.len());
        Some(outcome)
    });

    let mut failures = Vec::new();
    for (job, outcome) in jobs.iter().zip(outcomes) {
        match outcome {
            Some(Ok((run, known))) => {
                suite.runs.push(run);
                failures.extend(known);
            }
            Some(Err(problem)) => suite.problems.push(Diagnostic::new(
                &problem,
                job.spec_sources(),
                &Mask::default(),
            )),
            None => suite.skipped.push(Run::named(job)),
        }
    }
    let mut orphans: Vec<_> = baseline
        .iter()
        .filter(|it| !it.is_updating)
        .flat_map(Baseline::orphans)
        .collect();
    options.deny_warnings(&mut orphans);
    suite
        .problems
        .extend(orphans.iter().map(Diagnostic::unplaced));
    if let Some((baseline, path)) = baseline
        .filter(|baseline| baseline.is_updating)
        .zip(options.baseline.as_ref())
    {
        suite.remarks.push(format!(
            "{} now holds {}",
            name_of(path),
            count(baseline.save(failures)?, "known failure")
        ));
    }
    Ok(())
}

/// The files that the paths name or hold. To find none is a problem.
pub(crate) fn specs_in(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (files, problems) = spec_files(paths);
    let problems = problems
        .iter()
        .map(Diagnostic::unplaced)
        .chain(files.is_empty().then(|| nothing_to_check(paths)))
        .collect();
    (files, problems)
}

/// The compile step alone. Gives the number of specs, and their problems.
pub(crate) fn compile_all(paths: &[PathBuf], workers: usize) -> (usize, Vec<Diagnostic>) {
    let (files, mut problems) = specs_in(paths);
    let compile = |file: &PathBuf| match compile_file(file) {
        Ok(spec) => Diagnostic::of_all(
            &spec.compiled.findings,
            &spec.compiled.sources,
            &Mask::default(),
        ),
        Err(problem) => vec![Diagnostic::unplaced(&problem)],
    };
    problems.extend(pool::map(&files, workers, compile).into_iter().flatten());
    drop_repeats(&mut problems);
    (files.len(), problems)
}

fn jobs_for(file: &Path, options: &Options) -> (Vec<Job>, Vec<Diagnostic>) {
    let filter = options.filter.as_deref().unwrap_or_default();
    if !is_spec(file) {
        let is_wanted = |job: &Job| names_a_fixture(job, filter) || (file != "-" && !file.exists());
        return (
            Vec::from_iter(Some(Job::bare([file.into()])).filter(is_wanted)),
            Vec::new(),
        );
    }
    let mut spec = match compile_file(file) {
        Ok(spec) => Arc::new(spec),
        Err(problem) => return (Vec::new(), vec![Diagnostic::unplaced(&problem)]),
    };
    let mut findings = spec.compiled.findings.clone();
    options.deny_warnings(&mut findings);
    let is_wanted = narrow(&mut spec, filter);
    let jobs = if findings.iter().any(Finding::is_error) {
        Ok(Vec::new())
    } else {
        spec.jobs()
    };
    let mut jobs = jobs
        .map_err(|problem| findings.push(*problem))
        .unwrap_or_default();
    jobs.retain(|job| is_wanted || names_a_fixture(job, filter));
    (
        jobs,
        Diagnostic::of_all(&findings, &spec.compiled.sources, &Mask::default()),
    )
}

fn nothing_to_check(paths: &[PathBuf]) -> Diagnostic {
    let message = format!(
        "there is no spec to run in {}",
        code_list(paths.iter().map(|path| name_of(path)), "or")
    );
    Diagnostic::unplaced(&Finding::error(Rule::NothingToCheck, message))
}

/// A mistake in a shared file is found once for each spec that uses it.
fn drop_repeats(problems: &mut Vec<Diagnostic>) {
    let mut seen = foldhash::HashSet::default();
    problems.retain(|problem| {
        let place = problem
            .excerpts
            .first()
            .map(|excerpt| (excerpt.file.clone(), excerpt.offsets.clone()));
        seen.insert((place, problem.message.clone()))
    });
}
