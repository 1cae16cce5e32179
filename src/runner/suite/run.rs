//! From paths to a finished suite.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use super::{
    adoption,
    options::{Named, Options},
    package_fixtures, packages, page, pool, smallest,
    stages::{Checked, Stages},
};
use crate::{
    diagnostic::{Diagnostic, Mask, printable},
    finding::{Finding, Rule},
    runner::{
        verdict::{
            baseline::{Baseline, Failures, Mode},
            causes::CauseGroup,
            outcome::{Run, Status, Suite},
        },
        work::{
            discover::compile_file,
            discover::is_spec,
            discover::spec_files,
            files::name_of,
            job::Job,
            job::Spec,
            selection::{names_a_fixture, narrow, no_match},
        },
    },
    spec::is_shared,
    target::{self, Ability, Target},
    text::code_list,
};

/// Is called after each fixture, with the number of them all.
type Progress<'p> = &'p (dyn Fn(usize) + Sync);

/// Finds the jobs under the paths, and runs them.
pub(crate) fn check(paths: &[PathBuf], options: &Options, progress: Progress) -> Suite {
    let started = Instant::now();
    let (jobs, problems) = find_jobs(paths, options);
    let mut suite = Suite {
        problems,
        shows_every_failure: options.shows_every_failure,
        ..Suite::default()
    };
    if let Err(problem) = run_jobs(jobs, options, progress, &mut suite) {
        suite.problems.push(Diagnostic::unplaced(&problem));
    }
    drop_repeats(&mut suite.problems);
    suite.duration = started.elapsed();
    suite
}

/// As [`check`], for jobs that are at hand.
pub(crate) fn check_jobs(jobs: Vec<Job>, options: &Options) -> Suite {
    let mut suite = Suite::default();
    if let Err(problem) = run_jobs(jobs, options, &|_| {}, &mut suite) {
        suite.problems.push(Diagnostic::unplaced(&problem));
    }
    suite
}

/// What [`check`] would run. The target is started only for `--package-fixtures`.
pub(crate) fn list(
    paths: &[PathBuf],
    options: &Options,
) -> Result<(Vec<Job>, Vec<Diagnostic>), Box<Finding>> {
    let (mut jobs, mut problems) = find_jobs(paths, options);
    if options.runs_package_fixtures {
        let target = target::start(&options.target, options.timeout)?;
        jobs = package_fixtures::add_to(jobs, &*target, options, &mut problems)?;
    }
    Ok((options.own_share(jobs), problems))
}

/// The jobs that the paths and the filter select, and the problems of their specs.
pub(crate) fn find_jobs(paths: &[PathBuf], options: &Options) -> (Vec<Job>, Vec<Diagnostic>) {
    let (mut files, problems) = spec_files(paths);
    if options.replaces_standard_suite {
        page::replace_standard_suite(&mut files);
    }
    // A shared file runs only through the specs that use it. One that is missing stays, to be reported.
    files.retain(|file| !(is_spec(file) && is_shared(file) && file.exists()));
    let mut problems: Vec<_> = problems.iter().map(Diagnostic::unplaced).collect();
    if files.is_empty() && !paths.is_empty() {
        problems.push(nothing_to_check(paths));
    } else if paths.len() > 1 {
        let is_empty = |path: &&PathBuf| path.is_dir() && spec_files(&[path.into()]).0.is_empty();
        problems.extend(
            paths
                .iter()
                .filter(is_empty)
                .map(|it| nothing_to_check(&[it.into()])),
        );
    }
    let mut jobs = Vec::new();
    for mut work in pool::map(&files, options.workers, |file| work_in(file, options)) {
        jobs.append(&mut work.jobs);
        problems.append(&mut work.problems);
    }
    jobs.extend(options.chats.iter().map(Job::of_chat));
    if let Some(filter) = &options.filter
        && jobs.is_empty()
        && !files.is_empty()
        && !options.runs_package_fixtures
        && !packages::is_named(options)
    {
        problems.push(Diagnostic::unplaced(&no_match(filter)));
    }
    drop_repeats(&mut problems);
    (jobs, problems)
}

/// The error is what stopped the whole suite.
fn run_jobs(
    jobs: Vec<Job>,
    options: &Options,
    progress: Progress,
    suite: &mut Suite,
) -> Result<(), Box<Finding>> {
    let wants_packages = packages::is_named(options);
    if jobs.is_empty() && !options.runs_package_fixtures && !wants_packages {
        return Ok(());
    }
    let mut baseline = open_baseline(options)?;
    let target = start_target(options, suite)?;
    let mut jobs = package_fixtures::add_to(jobs, &*target, options, &mut suite.problems)?;
    if options.replaces_standard_suite && target.has(Ability::LimesChat) {
        jobs.extend(page::standard_fixture_jobs(options));
    }
    if jobs.is_empty() && !wants_packages {
        return Ok(());
    }
    if let Some(baseline) = &mut baseline {
        baseline.plan(&jobs);
    }
    let jobs = options.own_share(jobs);
    if jobs.is_empty() && !wants_packages {
        let finding = Finding::error(Rule::NothingToCheck, "this shard has no fixture");
        return Err(Box::new(
            finding.help("Use no more shards than there are fixtures.".to_owned()),
        ));
    }
    if options.compares && !target.has(Ability::LimeState) {
        let why = if target.has(Ability::Page) {
            "a page has no state to compare"
        } else {
            "the target is the reference itself"
        };
        suite
            .remarks
            .push(format!("`--compare` compared nothing: {why}"));
    }
    let stages = Stages {
        options,
        target: &*target,
        baseline: baseline.as_ref(),
    };
    let mut failures = packages::check(&stages, suite);
    if let Some(filter) = &options.filter
        && jobs.is_empty()
        && suite.runs.is_empty()
    {
        return Err(Box::new(no_match(filter)));
    }
    failures.extend(run_in_parallel(&jobs, &stages, progress, suite));
    if target.has(Ability::Page) {
        page::add_advice(&jobs, options, suite);
    }
    if let Some(baseline) = &baseline {
        close_baseline(baseline, failures, options, suite)?;
    }
    // After a problem, a conversation that was never reached would seem to be gone.
    if let Some(snapshots) = &options.snapshots
        && suite.status() != Status::CouldNotRun
    {
        let mut stale = snapshots.close(&mut suite.remarks)?;
        options.deny_warnings(&mut stale);
        suite
            .problems
            .extend(stale.iter().map(Diagnostic::unplaced));
    }
    Ok(())
}

/// The suite's preface then says what the target has loaded.
pub(crate) fn start_target(
    options: &Options,
    suite: &mut Suite,
) -> Result<Box<dyn Target>, Box<Finding>> {
    let target = target::start(&options.target, options.timeout)?;
    for line in target.loaded().lines() {
        suite.preface.push(printable(&Mask::default().apply(&line)));
    }
    Ok(target)
}

/// Adds each job's outcome to the suite, in the order of the jobs. Gives their failures, for the baseline.
fn run_in_parallel(
    jobs: &[Job],
    stages: &Stages,
    progress: Progress,
    suite: &mut Suite,
) -> Vec<Failures> {
    let options = stages.options;
    let has_failed = AtomicBool::new(suite.runs.iter().any(Run::has_failed));
    let outcomes = pool::map(jobs, options.workers, |job| {
        if options.fails_fast && has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let outcome = stages.run(job);
        let none_failed = |runs: &Vec<Checked>| !runs.iter().any(|it| it.run.has_failed());
        if !outcome.as_ref().is_ok_and(none_failed) {
            has_failed.store(true, Ordering::Relaxed);
        }
        progress(jobs.len());
        Some(outcome)
    });

    let mut failures = Vec::new();
    let mut jobs_by_run = foldhash::HashMap::default();
    for (job, outcome) in jobs.iter().zip(outcomes) {
        match outcome {
            Some(Ok(runs)) => {
                for checked in runs {
                    jobs_by_run.insert(suite.runs.len(), job);
                    suite.runs.push(checked.run);
                    failures.extend(checked.failures);
                }
            }
            Some(Err(problem)) => {
                let problem = Diagnostic::new(&problem, job.spec_sources(), &Mask::default());
                suite.problems.push(problem);
            }
            None => suite.skipped.push(Run::named(job)),
        }
    }
    // The package's fixtures come with any folder, and do not make up for its specs.
    let asked_for: Vec<_> = jobs_by_run
        .iter()
        .filter(|(_, job)| options.runs_package_fixtures || !job.is_bare_package_fixture())
        .map(|(index, _)| &suite.runs[*index])
        .collect();
    let is_skipped = |run: &&Run| run.skips_everything && !run.has_failed();
    if !asked_for.is_empty() && asked_for.iter().all(is_skipped) {
        suite.problems.push(all_skipped(&asked_for, stages.target));
    }
    suite.causes = CauseGroup::all_in(&suite.runs);
    if jobs.iter().any(Job::is_bare_package_fixture) {
        suite
            .remarks
            .extend(adoption::standard_fixture_lines(&suite.runs));
    }
    if options.named == Named::Suite
        && stages.target.has(Ability::LimeState)
        && stages.baseline.is_none_or(Baseline::is_empty)
        && suite.status() == Status::Failed
    {
        let runs = jobs_by_run
            .iter()
            .map(|(index, job)| (*job, &suite.runs[*index]));
        let lacking = adoption::parts_that_seem_lacking(runs);
        suite.remarks.extend(adoption::next_steps(lacking, options));
    }
    // Each trial on a page would take a load and a whole play.
    if options.finds_smallest_streams
        && !stages.target.has(Ability::Page)
        && suite.has_telling_causes()
    {
        smallest::add_to(suite, &jobs_by_run, stages);
    }
    failures
}

fn all_skipped(runs: &[&Run], target: &dyn Target) -> Diagnostic {
    let mut needs = runs
        .iter()
        .flat_map(|it| &it.skips)
        .flat_map(|it| &it.parts);
    let message = "every spec was skipped: each needs what the target lacks";
    let help = if !target.has(Ability::Page) && needs.any(|it| it.is_of_a_page()) {
        "Add `--target page:URL`, with the address at which the app shows its chat."
    } else {
        "Run other specs too, or take a part out of the target's `lacks`."
    };
    Diagnostic::unplaced(&Finding::error(Rule::NothingToCheck, message).help(help.to_owned()))
}

fn open_baseline(options: &Options) -> Result<Option<Baseline>, Box<Finding>> {
    let Some(path) = &options.baseline else {
        return Ok(None);
    };
    let mode = if options.updates_baseline {
        Mode::Update
    } else {
        Mode::Check
    };
    Baseline::open(path, mode).map(Some)
}

/// Writes a baseline that is being updated. Of any other, reports the entries whose file is gone.
fn close_baseline(
    baseline: &Baseline,
    failures: Vec<Failures>,
    options: &Options,
    suite: &mut Suite,
) -> Result<(), Box<Finding>> {
    match baseline.mode {
        Mode::Check | Mode::OnlyKnown => {
            let mut orphans = baseline.orphans();
            // A filter leaves out fixtures that their specs still name.
            if options.filter.is_none() {
                orphans.extend(baseline.no_longer_named());
            }
            options.deny_warnings(&mut orphans);
            suite
                .problems
                .extend(orphans.iter().map(Diagnostic::unplaced));
        }
        Mode::Update => suite.remarks.push(baseline.save(failures)?),
    }
    Ok(())
}

/// The files that the paths name or hold. To find none is a problem.
pub(crate) fn specs_in(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (files, problems) = spec_files(paths);
    let mut problems: Vec<_> = problems.iter().map(Diagnostic::unplaced).collect();
    if files.is_empty() {
        problems.push(nothing_to_check(paths));
    }
    (files, problems)
}

/// The compile step alone. Gives the number of specs, and their problems.
pub(crate) fn compile_all(paths: &[PathBuf], workers: usize) -> (usize, Vec<Diagnostic>) {
    let (files, mut problems) = specs_in(paths);
    let specs = pool::map(&files, workers, |file| compile_file(file));
    let used = specs
        .iter()
        .flatten()
        .flat_map(|it| &it.compiled.sources[1..]);
    let used: foldhash::HashSet<_> = used.map(|source| source.name.as_str()).collect();
    for spec in &specs {
        match spec {
            // It may need a name from the spec that uses it, and has been compiled with that one.
            Ok(spec) if is_shared(&spec.path) && used.contains(&*spec.compiled.sources[0].name) => {
            }
            Ok(Spec { compiled, .. }) => {
                let mask = Mask::default();
                problems.extend(Diagnostic::of_all(
                    &compiled.findings,
                    &compiled.sources,
                    &mask,
                ));
            }
            Err(problem) => problems.push(Diagnostic::unplaced(problem)),
        }
    }
    drop_repeats(&mut problems);
    (files.len(), problems)
}

/// What one file adds to a suite.
#[derive(Default)]
struct Work {
    jobs: Vec<Job>,
    problems: Vec<Diagnostic>,
}

fn work_in(file: &Path, options: &Options) -> Work {
    let filter = options.filter.as_deref().unwrap_or_default();
    let mut work = Work::default();
    if is_spec(file) {
        match compile_file(file) {
            Ok(spec) => return work_in_spec(spec, filter, options),
            Err(problem) => work.problems.push(Diagnostic::unplaced(&problem)),
        }
    } else {
        let job = Job::bare([file.into()]);
        // A filter must not hide that a file is missing.
        let is_missing = file != "-" && !job.path().exists();
        if is_spec(job.path()) {
            let message = "`check` runs a whole spec, and not one scenario by its number";
            let help = "To run one scenario, add `--filter` and a part of its name.";
            let problem = Finding::error(Rule::InvalidSetting, message).help(help.to_owned());
            work.problems.push(Diagnostic::unplaced(&problem));
        } else if is_missing || names_a_fixture(&job, filter) {
            work.jobs.push(job);
        }
    }
    work
}

/// A spec with an error has no jobs.
fn work_in_spec(spec: Spec, filter: &str, options: &Options) -> Work {
    let mut spec = Arc::new(spec);
    let mut findings = spec.compiled.findings.clone();
    options.deny_warnings(&mut findings);
    let is_wanted = narrow(&mut spec, filter);
    let mut jobs = Vec::new();
    if !findings.iter().any(Finding::is_error) {
        match spec.jobs() {
            Ok(all) => jobs = all,
            Err(problem) => findings.push(*problem),
        }
    }
    jobs.retain(|job| is_wanted || names_a_fixture(job, filter));
    if let Some(first) = jobs.first_mut() {
        first.follows_another = false;
    }
    let problems = Diagnostic::of_all(&findings, &spec.compiled.sources, &Mask::default());
    Work { jobs, problems }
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
