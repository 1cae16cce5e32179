use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Outcome, Refusal, config, output,
    settings::{Settings, invalid},
    watch,
};
use crate::{
    diagnostic::printable,
    report::Format,
    runner::{self, Options, Suite, files},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    settings: Settings,

    /// Write the current failures to the baseline
    #[arg(long, help_heading = "Target")]
    update_baseline: bool,

    /// Run the fixtures that the target's contracts package lists
    #[arg(long, help_heading = "Target")]
    package_fixtures: bool,

    /// Print what would run, and run nothing
    #[arg(long, conflicts_with_all = ["watch", "update_baseline", "package_fixtures"])]
    list: bool,

    /// Run again whenever a spec or fixture changes
    #[arg(long, conflicts_with = "update_baseline")]
    watch: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let (settings, options) = arguments.resolve()?;
    if arguments.list {
        list(&settings.paths, &options)
    } else if arguments.watch {
        watch::repeat(|| arguments.resolve(), check)
    } else {
        check(&settings, &options)
    }
}

impl Arguments {
    fn resolve(&self) -> Result<(Settings, Options), Refusal> {
        let mut settings = self.settings.clone().with_config()?;
        if self.package_fixtures && self.settings.paths.is_empty() {
            settings.paths.clear();
        }
        let options = Options {
            updates_baseline: self.update_baseline,
            runs_package_fixtures: self.package_fixtures,
            ..settings.options()?
        };
        let problem = match (self.update_baseline, &options.baseline, &options.filter) {
            (true, None, _) => "`--update-baseline` needs `--baseline FILE`",
            (true, _, Some(_)) => {
                "`--update-baseline` would lose the failures that `--filter` leaves out"
            }
            _ if self.watch && settings.paths.iter().any(|path| path == "-") => {
                "stdin cannot be watched"
            }
            _ => return check_reports(&settings, &options).map(|()| (settings, options)),
        };
        Err(invalid(problem).into())
    }
}

/// A report must not replace an input, or another report.
fn check_reports(settings: &Settings, options: &Options) -> Result<(), Refusal> {
    let is_replacing = settings.report.iter().any(|report| report.path.is_file());
    let jobs = if is_replacing {
        runner::find_jobs(&settings.paths, options).0
    } else {
        Vec::new()
    };
    let inputs = jobs.iter().flat_map(|job| {
        job.parts.iter().map(|(path, _)| &**path).chain(
            job.spec_sources()
                .iter()
                .map(|source| Path::new(&source.name)),
        )
    });
    let config = settings.folders.1.join(config::FILE_NAME);
    let mut taken: foldhash::HashSet<_> = inputs
        .chain(options.baseline.as_deref())
        .chain([&*config])
        .map(files::real)
        .collect();
    for path in settings.report.iter().map(|report| &report.path) {
        if path == "-" {
            return Err(invalid("a report needs a file; to print one, use `--format`").into());
        } else if !taken.insert(files::real(path)) {
            let message = format!(
                "the report `{}` would replace a file that this run reads or writes",
                files::name_of(path)
            );
            return Err(invalid(message).into());
        }
    }
    Ok(())
}

fn check(settings: &Settings, options: &Options) -> Outcome {
    // It draws only on a terminal.
    let bar = ProgressBar::no_length().with_style(
        ProgressStyle::with_template("{bar:30} {pos}/{len}")
            .unwrap_or(ProgressStyle::default_bar()),
    );
    let suite = runner::check(&settings.paths, options, &|total| {
        bar.set_length(total as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    let printed = output::report(&suite, settings.format.unwrap_or(Format::Pretty));
    let written: Vec<_> = settings
        .report
        .iter()
        .map(|report| files::write(&report.path, &report.format.render(&suite, false)))
        .collect();
    written
        .into_iter()
        .chain([printed])
        .collect::<Result<(), _>>()?;
    Ok(suite.status())
}

fn list(paths: &[PathBuf], options: &Options) -> Outcome {
    let (jobs, problems) = runner::find_jobs(paths, options);
    for job in options.own_share(jobs) {
        let names: Vec<_> = job
            .spec_name()
            .into_iter()
            .chain(job.parts.iter().map(|(path, _)| files::name_of(path)))
            .collect();
        let cases = job
            .plan()
            .into_iter()
            .flat_map(|plan| &plan.cases)
            .map(|case| format!("  {case}"));
        output::print(
            &std::iter::once(names.join("  "))
                .chain(cases)
                .map(|line| printable(&line) + "\n")
                .collect::<String>(),
        )?;
    }
    output::show(&problems);
    Ok(Suite {
        problems,
        ..Suite::default()
    }
    .status())
}
