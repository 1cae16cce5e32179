//! `auic check`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Outcome, Refusal, invocation, live, output,
    settings::{Settings, invalid, url_in},
    watch,
};
use crate::{
    diagnostic::{printable, without_commands},
    finding::Finding,
    report::Format,
    runner::{self, Job, Named, Options, Snapshots, Suite, files},
    target::Choice,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    settings: Settings,

    /// Write the current failures to the baseline
    #[arg(long, help_heading = "Target")]
    update_baseline: bool,

    /// Write the snapshots anew, and remove those whose fixture is gone
    #[arg(long, help_heading = "Target", conflicts_with_all = ["list", "watch"])]
    update_snapshots: bool,

    /// Leave out the snapshots that auic.toml asks for
    #[arg(long, help_heading = "Target", conflicts_with_all = ["snapshots", "update_snapshots"])]
    no_snapshots: bool,

    /// Run the fixtures that the target's contracts package lists, in place of the default paths
    #[arg(long, help_heading = "Target")]
    package_fixtures: bool,

    /// Print what would run, and run nothing
    #[arg(long, conflicts_with_all = ["watch", "update_baseline"])]
    list: bool,

    /// Run again whenever a spec, a fixture or the target's code changes
    #[arg(long, conflicts_with = "update_baseline")]
    watch: bool,

    #[command(flatten)]
    request: live::Request,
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
    /// Joins the flags with `auic.toml`, and refuses what does not go together.
    fn resolve(&self) -> Result<(Settings, Options), Refusal> {
        let mut settings = self.settings.clone().with_config()?;
        if settings.names_no_path && settings.is_for_a_page() {
            settings.paths = files::BuiltInSuite::Page.specs();
        }
        // The package's fixtures take the place of the default paths, but not of named ones.
        if self.package_fixtures && self.settings.paths.is_empty() {
            settings.paths.clear();
        }
        let mut options = Options {
            updates_baseline: self.update_baseline,
            snapshots: self.snapshots(&settings)?.map(Arc::new),
            runs_package_fixtures: self.package_fixtures,
            named: Named::by(&self.settings.paths),
            replaces_standard_suite: self.settings.paths.is_empty() && settings.is_for_a_page(),
            ..settings.options()?
        };
        if let Choice::Node {
            has_fixed_locale, ..
        } = &mut options.target
        {
            *has_fixed_locale = options.snapshots.is_some();
        }
        for url in settings.paths.iter().filter_map(|path| url_in(path)) {
            options
                .chats
                .push(self.request.chat_with(url, options.from, options.timeout)?);
        }
        self.check_conflicts(&settings)?;
        settings.paths.retain(|path| url_in(path).is_none());
        prepare(&settings, &options)?;
        Ok((settings, options))
    }

    fn snapshots(&self, settings: &Settings) -> Result<Option<Snapshots>, Box<Finding>> {
        match &settings.snapshots {
            _ if self.no_snapshots => Ok(None),
            Some(folder) if folder.exists() && !folder.is_dir() => Err(invalid(format!(
                "the snapshots need a folder, and `{}` is a file",
                files::name_of(folder)
            ))),
            Some(folder) if self.update_snapshots => Ok(Some(Snapshots::to_update(folder))),
            Some(folder) => Ok(Some(Snapshots::to_check(folder))),
            None if self.update_snapshots => {
                Err(invalid("`--update-snapshots` needs `--snapshots DIR`"))
            }
            None => Ok(None),
        }
    }

    /// clap cannot find these, since one side of each may come from `auic.toml`.
    fn check_conflicts(&self, settings: &Settings) -> Result<(), Box<Finding>> {
        if self.update_baseline && settings.baseline.is_none() {
            return Err(invalid("`--update-baseline` needs `--baseline FILE`"));
        }
        if self.update_baseline && settings.filter.is_some() {
            return Err(invalid(
                "`--update-baseline` would lose the failures that `--filter` leaves out",
            ));
        }
        if self.watch && settings.paths.iter().any(|path| path == "-") {
            return Err(invalid("stdin cannot be watched"));
        }
        let has_url = settings.paths.iter().any(|path| url_in(path).is_some());
        if self.watch && has_url {
            return Err(invalid("a URL cannot be watched"));
        }
        if let Some(flag) = self.request.any_flag()
            && !has_url
        {
            return Err(invalid(format!(
                "`{flag}` needs the URL of an agent, such as `http://localhost:3000/api/chat`"
            )));
        }
        Ok(())
    }
}

/// Refuses a report that would replace a file, and says what a run on a page is about to do.
pub(super) fn prepare(settings: &Settings, options: &Options) -> Result<(), Box<Finding>> {
    check_reports(settings, options)?;
    if let Choice::Page(page) = &options.target
        && let Some(notice) = crate::target::notice(page)
    {
        output::tell(&format!("{notice}\n\n"));
    }
    Ok(())
}

/// A report must not replace an input, or another report.
fn check_reports(settings: &Settings, options: &Options) -> Result<(), Box<Finding>> {
    let mut taken = foldhash::HashSet::default();
    taken.insert(files::real(&settings.config_path()));
    if let Some(baseline) = &options.baseline {
        taken.insert(files::real(baseline));
    }
    // Finding the inputs compiles every spec, and a report that does not exist yet is none of them.
    if settings.report.iter().any(|report| report.path.is_file()) {
        let (jobs, _) = runner::find_jobs(&settings.paths, options);
        taken.extend(jobs.iter().flat_map(files_read_by).map(files::real));
    }
    for report in &settings.report {
        if report.path == *"-" {
            return Err(invalid(
                "a report needs a file; to print one, use `--format`",
            ));
        }
        if !taken.insert(files::real(&report.path)) {
            return Err(invalid(format!(
                "the report `{}` would replace a file that this run reads or writes",
                files::name_of(&report.path)
            )));
        }
    }
    Ok(())
}

/// A job's fixture files, its spec, and the specs that its spec uses.
pub(super) fn files_read_by(job: &Job) -> impl Iterator<Item = &Path> {
    let fixtures = job.fixture_paths();
    let specs = job.spec_sources().iter();
    fixtures.chain(specs.map(|source| Path::new(&source.name)))
}

fn check(settings: &Settings, options: &Options) -> Outcome {
    let bar = progress_bar();
    let invocation = invocation::describe(settings, &options.target);
    let mut suite = runner::check(&settings.paths, options, &|total| {
        bar.set_length(total as u64);
        bar.inc(1);
    });
    suite.invocation = invocation;
    bar.finish_and_clear();
    report(&suite, settings)
}

/// Prints the suite, and writes its reports.
pub(super) fn report(suite: &Suite, settings: &Settings) -> Outcome {
    // An output that fails does not keep the others from being written.
    let printed = output::report(suite, settings.format.unwrap_or(Format::Pretty));
    let mut written = Ok(());
    for report in &settings.report {
        let text = report.format.render(suite, crate::report::Colors::Off);
        written = written.and(files::write(&report.path, &text));
    }
    written?;
    printed?;
    Ok(suite.status())
}

/// It is drawn only on a terminal.
pub(super) fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}");
    ProgressBar::no_length().with_style(style.expect("the template is a constant"))
}

fn list(paths: &[PathBuf], options: &Options) -> Outcome {
    let (jobs, problems) = runner::list(paths, options)?;
    for job in jobs {
        output::print(&without_commands(&listing(&job)))?;
    }
    output::show(&problems);
    let suite = Suite {
        problems,
        ..Suite::default()
    };
    Ok(suite.status())
}

/// A line with the job's files, and one for each of its cases.
fn listing(job: &Job) -> String {
    let mut names = Vec::from_iter(job.spec_name());
    match job.scenario() {
        Some(scenario) => names.push(scenario.name.clone()),
        None => names.extend(job.fixture_paths().map(files::name_of)),
    }
    let mut text = format!("{}\n", printable(&names.join("  ")));
    if let Some(plan) = job.plan() {
        for case in &plan.cases {
            text += &format!("  {}\n", printable(case));
        }
    }
    text
}
