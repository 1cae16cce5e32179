//! From paths to a finished suite.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use super::{Job, Suite, compile_file, discover::is_spec, files::name_of, pool, spec_files, stages};
use crate::{
    contract::{Finding, Rule},
    diagnostic::{Diagnostic, Mask},
    spec::is_shared,
    text::code_list,
};

pub struct Options {
    pub jobs: usize,
}

pub fn check(paths: &[PathBuf], options: &Options) -> Suite {
    let started = Instant::now();
    let (files, problems) = spec_files(paths);
    let files: Vec<_> = files.into_iter().filter(|file| !(is_spec(file) && is_shared(file) && file.exists())).collect();
    let mut suite = Suite { problems: problems.iter().map(Diagnostic::unplaced).collect(), ..Suite::default() };
    suite.problems.extend(files.is_empty().then(|| nothing_to_check(paths)));

    let mut jobs = Vec::new();
    for (more, problems) in pool::map(&files, options.jobs, |(), file| jobs_for(file)) {
        jobs.extend(more);
        suite.problems.extend(problems);
    }
    for (job, outcome) in jobs.iter().zip(pool::map(&jobs, options.jobs, |(), job| stages::run(job, options))) {
        match outcome {
            Ok(run) => suite.runs.push(run),
            Err(problem) => suite.problems.push(Diagnostic::new(&problem, job.spec_sources(), &Mask::default())),
        }
    }
    drop_repeats(&mut suite.problems);
    Suite { duration: started.elapsed(), ..suite }
}

/// The compile step alone. Gives the number of specs, and their problems.
pub fn compile_all(paths: &[PathBuf], workers: usize) -> (usize, Vec<Diagnostic>) {
    let (files, problems) = spec_files(paths);
    let mut problems: Vec<_> = problems.iter().map(Diagnostic::unplaced).collect();
    problems.extend(files.is_empty().then(|| nothing_to_check(paths)));
    let compile = |(): &mut (), file: &PathBuf| match compile_file(file) {
        Ok(spec) => Diagnostic::of_all(&spec.compiled.findings, &spec.compiled.sources, &Mask::default()),
        Err(problem) => vec![Diagnostic::unplaced(&problem)],
    };
    problems.extend(pool::map(&files, workers, compile).into_iter().flatten());
    drop_repeats(&mut problems);
    (files.len(), problems)
}

fn jobs_for(file: &Path) -> (Vec<Job>, Vec<Diagnostic>) {
    if !is_spec(file) {
        return (vec![Job::bare([file.into()])], Vec::new());
    }
    let spec = match compile_file(file) {
        Ok(spec) => Arc::new(spec),
        Err(problem) => return (Vec::new(), vec![Diagnostic::unplaced(&problem)]),
    };
    let mut findings = spec.compiled.findings.clone();
    let jobs = if spec.compiled.has_errors() { Ok(Vec::new()) } else { spec.jobs() };
    let jobs = jobs.map_err(|problem| findings.push(*problem)).unwrap_or_default();
    (jobs, Diagnostic::of_all(&findings, &spec.compiled.sources, &Mask::default()))
}

fn nothing_to_check(paths: &[PathBuf]) -> Diagnostic {
    let message = format!("there is no spec to run in {}", code_list(paths.iter().map(|path| name_of(path)), "or"));
    Diagnostic::unplaced(&Finding::error(Rule::NothingToCheck, message))
}

/// A mistake in a shared file is found once for each spec that uses it.
fn drop_repeats(problems: &mut Vec<Diagnostic>) {
    let mut seen = foldhash::HashSet::default();
    problems.retain(|problem| {
        let place = problem.excerpts.first().map(|excerpt| (excerpt.file.clone(), excerpt.offsets.clone()));
        seen.insert((place, problem.message.clone()))
    });
}
