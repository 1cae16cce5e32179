//! `auic explore`.

use std::{num::NonZero, path::PathBuf};

use super::{
    Outcome, check, invocation, output,
    settings::{Report, Settings, invalid},
};
use crate::{
    report::Format,
    runner::{self, Exploration, Options, Progress, files},
    target::{Choice, Mock},
};

const RUNS: usize = 500;
const RUNS_ON_A_PAGE: usize = 50;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Decides which scenarios are made up [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How many scenarios to play [default: 500, and 50 on a page]
    #[arg(long, value_name = "N")]
    runs: Option<NonZero<usize>>,

    /// Where to write a spec for each cause
    #[arg(short, long, value_name = "FOLDER", default_value = "explored")]
    output: PathBuf,

    /// What to print [default: pretty]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Also write a report, such as html=report.html; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    report: Vec<Report>,

    /// Stop soon after the first cause is found
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    fail_fast: Option<bool>,

    /// Count warnings as errors, and so write specs for them too
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    deny_warnings: Option<bool>,

    /// How many scenarios to play at once [default: one for each processor, and at most 4 on a page]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,

    /// Who replays and renders: reference, node:DIR, exec:COMMAND, page:URL, or a name from auic.toml
    #[arg(long, help_heading = "Target")]
    target: Option<String>,

    /// What auic answers a page's app as [default: agent]
    #[arg(long, help_heading = "Target", value_enum, value_name = "WHAT")]
    mock: Option<Mock>,

    /// A shell command that serves the page
    #[arg(long, help_heading = "Target", value_name = "COMMAND")]
    start: Option<String>,

    /// Show the browser's window while a page is played
    #[arg(long, help_heading = "Target", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    headed: Option<bool>,

    /// How long to wait for one reply [default: 30]
    #[arg(long, help_heading = "Target", value_name = "SECONDS")]
    timeout: Option<f64>,

    /// A file of known failures, whose causes are ignored
    #[arg(long, help_heading = "Target", value_name = "FILE")]
    baseline: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let settings = arguments.settings().with_config()?;
    let options = Options {
        filter: None,
        shard: None,
        ..settings.options()?
    };
    let usual_runs = if settings.is_for_a_page() {
        RUNS_ON_A_PAGE
    } else {
        RUNS
    };
    let exploration = Exploration {
        seed: arguments.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        runs: arguments.runs.map_or(usual_runs, usize::from),
        folder: arguments.output.clone(),
    };
    if exploration.folder.exists() && !exploration.folder.is_dir() {
        let name = files::name_of(&exploration.folder);
        return Err(invalid(format!("the specs need a folder, and `{name}` is a file")).into());
    }
    check::prepare(&settings, &options)?;

    // A run that is stopped has still said how to repeat it.
    output::tell(&format!("Exploring with --seed {}\n", exploration.seed));
    let bar = check::progress_bar();
    bar.set_length(exploration.runs as u64);
    let invocation = invocation::describe(&settings, &options.target);
    let mut suite = runner::explore(&exploration, &options, &|progress| match progress {
        Progress::Played => bar.inc(1),
        Progress::Found(fault) => bar.suspend(|| output::tell(&format!("Shrinking: {fault}\n"))),
    });
    suite.invocation = invocation;
    if matches!(options.target, Choice::Reference) {
        suite.remarks.push("The target was the built-in reference. To explore your own page or packages, give `--target`.".into());
    }
    bar.finish_and_clear();
    output::tell("\n");
    check::report(&suite, &settings)
}

impl Arguments {
    fn settings(&self) -> Settings {
        Settings {
            format: self.format,
            report: self.report.clone(),
            fail_fast: self.fail_fast,
            deny_warnings: self.deny_warnings,
            jobs: self.jobs,
            target: self.target.clone(),
            mock: self.mock,
            start: self.start.clone(),
            headed: self.headed,
            timeout: self.timeout,
            baseline: self.baseline.clone(),
            ..Settings::default()
        }
    }
}
