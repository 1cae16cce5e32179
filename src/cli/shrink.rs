//! `auic shrink`.

mod destination;
mod summary;

use std::{cmp::Reverse, path::PathBuf, time::Duration};

use indicatif::ProgressBar;

use self::destination::Destination;
use super::{
    Outcome, Refusal, input, output,
    settings::{Settings, invalid, url_in},
};
use crate::{
    diagnostic::{Diagnostic, Mask, without_commands},
    finding::{Finding, Rule},
    protocol::InputFormat,
    runner::{self, Failing, Job, ListedCause, Options, Shrinker, Stages, Status, files},
    target::{self, Choice, Target, process},
    text::{count, did_you_mean},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A spec; or a fixture or stream, or the consecutive parts of one; `-` is stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Where to write the stream. A spec is written beside it, ending in .aui
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The failure to keep: the key of its cause, or the name of a rule [default: the first]
    #[arg(long, value_name = "NAME")]
    cause: Option<String>,

    /// Overwrite files that exist already
    #[arg(long)]
    force: bool,

    /// The format of the input [default: found from its content]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<InputFormat>,

    /// Who replays and renders: reference, node:DIR, exec:COMMAND, or a name from auic.toml
    #[arg(long, help_heading = "Target")]
    target: Option<String>,

    /// Also hold the target's state against the reference's, after every event
    #[arg(long, help_heading = "Target", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    compare: Option<bool>,

    /// How long to wait for one reply [default: 30]
    #[arg(long, help_heading = "Target", value_name = "SECONDS")]
    timeout: Option<f64>,
}

/// A cause, and the conversation that has it.
struct Candidate {
    cause: ListedCause,
    conversation: usize,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let options = arguments.options()?;
    let jobs = arguments.jobs()?;
    if jobs
        .iter()
        .filter_map(Job::plan)
        .any(|plan| !plan.plays.is_empty())
    {
        return Err(invalid(
            "a spec with a `play` or a step on a page cannot be shrunk, since its events must stay",
        )
        .into());
    }
    let target = target::start(&options.target, options.timeout)?;
    let reference = target::start(&Choice::Reference, options.timeout)?;
    let mut problems = Vec::new();
    let jobs = runner::package_fixtures::add_to(jobs, &*target, &options, &mut problems)?;
    if let Some(problem) = problems.pop() {
        return Err(Refusal(Box::new(problem)));
    }

    let spinner = ProgressBar::new_spinner().with_message("checking");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let stages = |target| stages_on(target, &options);
    let shrinker = Shrinker {
        harmless: &options.harmless,
        format: options
            .from
            .filter(|_| jobs.iter().all(|it| it.scenario().is_none())),
        on_target: &|job, loaded| stages(&*target).findings(job, loaded),
        on_reference: &|job, loaded| stages(&*reference).findings(job, loaded),
        is_interrupted: &process::was_interrupted,
        progress: &|records| {
            let left = count(records, "event");
            spinner.set_message(format!("{left} left; Ctrl-C keeps the best so far"));
        },
    };
    let summary = shrink(arguments, &jobs, &shrinker);
    spinner.finish_and_clear();
    output::print(&without_commands(&summary?))?;
    Ok(Status::Passed)
}

/// Writes the files, and gives what is to be said of them.
fn shrink(arguments: &Arguments, jobs: &[Job], shrinker: &Shrinker) -> Result<String, Refusal> {
    let mut conversations = Vec::new();
    for job in jobs {
        let place = |problem: Box<Finding>| {
            let problem = Diagnostic::new(&problem, job.spec_sources(), &Mask::default());
            Refusal(Box::new(problem))
        };
        conversations.extend(Failing::all_of(job, shrinker).map_err(place)?);
    }
    let mut candidates = candidates(&conversations);
    let chosen = candidates.remove(arguments.choose(&candidates)?);
    let failing = conversations.swap_remove(chosen.conversation);
    let destination = Destination::new(&arguments.output, &failing.job)?;
    if !arguments.force {
        destination.refuse_to_replace(failing.most_files())?;
    }

    process::end_gently_on_interrupt();
    let shrunk = shrinker.shrink(failing, &chosen.cause)?;
    let written = destination.write(&shrunk)?;
    let others = candidates.iter().map(|other| &other.cause);
    let others = others.filter(|other| other.key != chosen.cause.key && other.first.is_error());
    Ok(summary::of(&shrunk, &chosen.cause, &written, arguments) + &summary::of_others(others))
}

/// A baseline has no say: a known failure can be shrunk like any other.
fn stages_on<'s>(target: &'s dyn Target, options: &'s Options) -> Stages<'s> {
    Stages {
        options,
        target,
        baseline: None,
    }
}

/// In the order of a report: errors first, and the cause with the most failures first.
fn candidates(conversations: &[Failing]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let mut failures = foldhash::HashMap::<_, usize>::default();
    for (conversation, failing) in conversations.iter().enumerate() {
        for cause in &failing.causes {
            *failures.entry(&cause.key).or_default() += cause.failures;
            candidates.push(Candidate {
                cause: cause.clone(),
                conversation,
            });
        }
    }
    candidates.sort_by_key(|it| (it.cause.first.severity, Reverse(failures[&it.cause.key])));
    candidates
}

impl Arguments {
    fn options(&self) -> Result<Options, Refusal> {
        let settings = Settings {
            target: self.target.clone(),
            from: self.from,
            compare: self.compare,
            timeout: self.timeout,
            ..Settings::default()
        };
        Ok(Options {
            filter: None,
            tracer: None,
            ..settings.with_config()?.options()?
        })
    }

    fn jobs(&self) -> Result<Vec<Job>, Refusal> {
        if self.files.iter().any(|path| url_in(path).is_some()) {
            let message = "a live agent cannot be shrunk; save its stream with `auic record --url`";
            return Err(invalid(message).into());
        }
        if let Some(folder) = self.files.iter().find(|path| path.is_dir()) {
            let name = files::name_of(folder);
            return Err(invalid(format!("`{name}` is a folder; name one spec or stream")).into());
        }
        input::jobs(&self.files)
    }

    /// The position of the cause that is to be kept. A warning is kept only if it is named.
    fn choose(&self, candidates: &[Candidate]) -> Result<usize, Box<Finding>> {
        let causes = || candidates.iter().map(|candidate| &candidate.cause);
        let names = |cause: &'_ ListedCause| [cause.key.clone(), cause.first.rule.name().into()];
        let position = match &self.cause {
            Some(name) => causes().position(|cause| names(cause).contains(name)),
            None => causes().position(|cause| cause.first.is_error()),
        };
        if let Some(position) = position {
            return Ok(position);
        }
        let input = files::name_of(&self.files[0]);
        let finding = match &self.cause {
            Some(name) if !candidates.is_empty() => {
                let known: Vec<_> = causes().flat_map(names).collect();
                invalid(format!("`{input}` has no failure with the cause `{name}`"))
                    .note(format!("It has these:\n{}", summary::list(causes())))
                    .help(did_you_mean(name, known.iter().map(String::as_str)))
            }
            _ => {
                let help = match causes().next() {
                    Some(warning) => {
                        let rule = warning.first.rule.name();
                        format!("To keep a warning, name it: `--cause {rule}`.")
                    }
                    None => {
                        "If it fails on a target, give the same `--target` and `--compare`.".into()
                    }
                };
                let message = format!("nothing fails in `{input}`, so there is nothing to shrink");
                Finding::error(Rule::NothingToCheck, message).help(help)
            }
        };
        Err(Box::new(finding))
    }
}
