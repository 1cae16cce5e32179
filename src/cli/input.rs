//! The one conversation that the arguments of `replay`, `serve`, `shrink` or `new` name.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Refusal, output, settings::invalid};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Rule},
    runner::{Job, Options, Spec, compile_file, files::name_of, is_spec, package_fixtures},
    target,
    text::{count, quote},
};

/// How many scenarios an error lists.
const MAX_LISTED: usize = 20;

/// The paths are the parts of a stream, or one `package:ID`, or one spec. The target is started only for a package's fixture.
pub(super) fn job(paths: &[PathBuf], options: &Options) -> Result<Job, Refusal> {
    let mut jobs = jobs(paths)?;
    if jobs.len() > 1 {
        return Err(ask_which(&jobs, &format!("has {}", count(jobs.len(), "conversation"))).into());
    }
    if jobs[0].is_of_package() {
        let target = target::start(&options.target, options.timeout)?;
        let mut problems = Vec::new();
        jobs = package_fixtures::add_to(jobs, &*target, options, &mut problems)?;
        if let Some(problem) = problems.pop() {
            return Err(Refusal(Box::new(problem)));
        }
    }
    Ok(jobs.swap_remove(0))
}

/// At least one. `chat.aui#2` and `chat.aui#NAME` choose a scenario.
pub(super) fn jobs(paths: &[PathBuf]) -> Result<Vec<Job>, Refusal> {
    let named = Job::named_by(paths);
    if !named.fixture_paths().any(is_spec) {
        return Ok(vec![named]);
    }
    if paths.len() > 1 {
        return Err(
            invalid("a spec names its own conversation, so give no other file with it").into(),
        );
    }
    let spec = compiled(named.path())?;
    let mut jobs = spec.jobs().map_err(|problem| placed(&problem, &spec))?;
    let Some(choice) = named.conversation() else {
        return Ok(jobs);
    };
    let has_name = |job: &Job| job.scenario().is_some_and(|it| it.name == choice);
    let by_number = || (1..=jobs.len()).position(|number| number.to_string() == choice);
    match jobs.iter().position(has_name).or_else(by_number) {
        Some(index) => Ok(vec![jobs.swap_remove(index)]),
        None => Err(ask_which(&jobs, &format!("has no scenario {}", quote(choice))).into()),
    }
}

/// Shows each of the spec's problems but the last error, which is the refusal.
fn compiled(path: &Path) -> Result<Arc<Spec>, Refusal> {
    let spec = compile_file(path)?;
    let compiled = &spec.compiled;
    let mut problems = Diagnostic::of_all(&compiled.findings, &compiled.sources, &Mask::default());
    let last_error = problems.iter().rposition(Diagnostic::is_error);
    let refusal = last_error.map(|index| Refusal(Box::new(problems.remove(index))));
    output::show(&problems);
    refusal.map_or_else(|| Ok(Arc::new(spec)), Err)
}

fn placed(problem: &Finding, spec: &Spec) -> Refusal {
    let sources = &spec.compiled.sources;
    Refusal(Box::new(Diagnostic::new(
        problem,
        sources,
        &Mask::default(),
    )))
}

fn ask_which(jobs: &[Job], problem: &str) -> Box<Finding> {
    let file = name_of(jobs[0].path());
    let mut help = "Name one by its number:".to_owned();
    for (number, job) in (1..).zip(jobs).take(MAX_LISTED) {
        let name = match job.scenario() {
            Some(scenario) => scenario.name.clone(),
            None => name_of(&job.parts[0].path),
        };
        help += &format!("\n`{file}#{number}` is {}", quote(&name));
    }
    Box::new(Finding::error(Rule::UnreadableFile, format!("`{file}` {problem}")).help(help))
}
