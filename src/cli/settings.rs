//! What flags and `auic.toml` can both set.

use std::{
    collections::BTreeMap,
    num::NonZero,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Refusal,
    config::{self, Config},
    invocation,
    target::{self, NamedTarget},
};
use crate::{
    contract::Part,
    finding::{Finding, Rule},
    protocol::InputFormat,
    report::{self, Format},
    runner::{Options, Shard},
    secret::Harmless,
    target::{Choice, Mock},
    transport::live::Endpoint,
};

/// In seconds. A far longer one could not be added to the clock.
const MAX_TIMEOUT: f64 = 1e7;

/// Each worker on a page has a browser, which takes much memory and several processors.
const MAX_BROWSERS: usize = 4;

/// A flag such as `--compare` also takes `=false`, to overrule `auic.toml`.
#[derive(Clone, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(
    title = "auic.toml",
    description = "The settings of `auic check`. Flags win over them."
)]
pub(super) struct Settings {
    /// Specs, folders of specs, fixtures, streams or URLs of agents; `-` is stdin [default: specs, or for a page the built-in page suite]
    pub paths: Vec<PathBuf>,

    /// What to print [default: pretty]
    #[arg(long, value_enum)]
    pub format: Option<Format>,

    /// Also write a report, such as html=report.html; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    pub report: Vec<Report>,

    /// Run only the specs, scenarios, fixture files and cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,

    /// Run only this share of the fixtures
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,

    /// The format of the input [default: found from its content]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub from: Option<InputFormat>,

    /// Who replays and renders: reference, node:DIR, exec:COMMAND, page:URL, or a name from auic.toml
    #[arg(long, help_heading = "Target")]
    pub target: Option<String>,

    /// What auic answers a page's app as [default: agent]
    #[arg(long, help_heading = "Target", value_enum, value_name = "WHAT")]
    #[serde(skip)]
    pub mock: Option<Mock>,

    /// A shell command that serves the page
    #[arg(long, help_heading = "Target", value_name = "COMMAND")]
    #[serde(skip)]
    pub start: Option<String>,

    /// Also hold the target's state against the reference's, after every event
    #[arg(long, help_heading = "Target", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub compare: Option<bool>,

    /// Show the browser's window while a page is played
    #[arg(long, help_heading = "Target", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub headed: Option<bool>,

    /// How long to wait for one reply [default: 30]
    #[arg(long, help_heading = "Target", value_name = "SECONDS")]
    pub timeout: Option<f64>,

    /// A file of known failures, which count as expected
    #[arg(long, help_heading = "Target", value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// A folder of snapshots, to hold the state and DOM against after every event
    #[arg(long, help_heading = "Target", value_name = "DIR")]
    pub snapshots: Option<PathBuf>,

    /// Start no further fixture after one has failed
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub fail_fast: Option<bool>,

    /// Show every failure of a cause, and not only its first
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub every_failure: Option<bool>,

    /// Count warnings as errors
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub deny_warnings: Option<bool>,

    /// How many fixtures to run at once [default: one for each processor, and at most 4 on a page]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,

    /// The `[targets.NAME]` tables of `auic.toml`.
    #[arg(skip)]
    pub targets: BTreeMap<String, NamedTarget>,

    /// The `[secrets]` table of `auic.toml`.
    #[arg(skip)]
    pub secrets: Harmless,

    /// Neither a flag nor `auic.toml` gave a path, so `paths` is the default.
    #[arg(skip)]
    #[serde(skip)]
    pub names_no_path: bool,

    /// The value of `--target`, as against that in `auic.toml`.
    #[arg(skip)]
    #[serde(skip)]
    pub target_flag: Option<String>,

    /// Where a path in `target` starts: at `auic.toml`, unless a flag gave it.
    #[arg(skip)]
    #[serde(skip)]
    pub target_folder: PathBuf,

    /// The folder of `auic.toml`.
    #[arg(skip)]
    #[serde(skip)]
    pub config_folder: PathBuf,
}

/// The URL of a live endpoint, if that is what a path is.
pub(super) fn url_in(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| Endpoint::is_address(text))
}

/// The paths of a command that reads only specs. Those in `auic.toml` may also name fixtures and URLs.
pub(super) fn spec_paths(given: &[PathBuf]) -> Result<Vec<PathBuf>, Refusal> {
    let settings = Settings {
        paths: given.to_vec(),
        ..Settings::default()
    };
    let mut paths = settings.with_config()?.paths;
    if given.is_empty() {
        paths.retain(|path| {
            url_in(path).is_none() && (crate::runner::is_spec(path) || !path.is_file())
        });
    }
    if paths.is_empty() {
        return Err(invalid("`paths` in auic.toml names no spec").into());
    }
    Ok(paths)
}

impl Settings {
    /// Fills in from `auic.toml` what the flags leave open.
    pub(super) fn with_config(self) -> Result<Self, Refusal> {
        let file = Self::from_config(config::find()?);
        let mut settings = self.over(file);
        if settings.paths.is_empty() {
            settings.paths.push(settings.config_folder.join("specs"));
            settings.names_no_path = true;
        }
        Ok(settings)
    }

    /// What the runner needs of these settings, with defaults for the rest.
    pub(super) fn options(&self) -> Result<Options, Box<Finding>> {
        let default = Options::default();
        let named = self.target.as_ref().and_then(|name| self.targets.get(name));
        let mut lacks = named.map(|target| target.lacks.clone()).unwrap_or_default();
        let target = target::choose(self)?;
        // A model neither chooses what a tool gives, nor asks for an approval.
        if matches!(&target, Choice::Page(page) if page.mock == Mock::Model) {
            lacks.extend([Part::PageTools, Part::PageApprovals]);
        }
        Ok(Options {
            from: self.from,
            harmless: self.secrets.clone(),
            filter: self.filter.clone(),
            shard: self.shard,
            tracer: if self.writes_html() {
                Some(report::trace)
            } else {
                None
            },
            target,
            lacks: lacks.into_iter().collect(),
            timeout: self.timeout.map_or(Ok(default.timeout), seconds)?,
            compares: self.compare.unwrap_or(false),
            baseline: self.baseline.clone(),
            fails_fast: self.fail_fast.unwrap_or(false),
            shows_every_failure: self.every_failure.unwrap_or(false),
            target_flag: self.target_flag.as_deref().map(invocation::shareable_word),
            finds_smallest_streams: self.writes_html()
                || matches!(self.format, None | Some(Format::Pretty)),
            denies_warnings: self.deny_warnings.unwrap_or(false),
            workers: self.workers(default.workers),
            ..default
        })
    }

    fn workers(&self, processors: usize) -> usize {
        match self.jobs {
            Some(jobs) => jobs.into(),
            None if self.is_for_a_page() => processors.min(MAX_BROWSERS),
            None => processors,
        }
    }

    pub(super) fn is_for_a_page(&self) -> bool {
        self.target
            .as_ref()
            .is_some_and(|name| match self.targets.get(name) {
                Some(named) => named.page.is_some(),
                None => name.starts_with("page:"),
            })
    }

    pub(super) fn writes_html(&self) -> bool {
        let reports = self.report.iter().map(|report| report.format);
        reports.chain(self.format).any(|it| it == Format::Html)
    }

    /// Where `auic.toml` is, or would be.
    pub(super) fn config_path(&self) -> PathBuf {
        self.config_folder.join(config::FILE_NAME)
    }

    /// The file's settings, with its paths as seen from the working folder.
    pub(super) fn from_config(config: Config) -> Self {
        let Config {
            mut settings,
            folder,
        } = config;
        for path in &mut settings.paths {
            if url_in(path).is_none() {
                *path = folder.join(&path);
            }
        }
        for report in &mut settings.report {
            report.path = folder.join(&report.path);
        }
        if let Some(baseline) = &mut settings.baseline {
            *baseline = folder.join(&baseline);
        }
        if let Some(snapshots) = &mut settings.snapshots {
            *snapshots = folder.join(&snapshots);
        }
        Self {
            target_folder: folder.clone(),
            config_folder: folder,
            ..settings
        }
    }

    /// Each of these settings that is given, and otherwise the file's.
    fn over(self, file: Self) -> Self {
        let target_flag = self.target.clone();
        let (target, target_folder) = match self.target {
            Some(target) => (Some(target), self.target_folder),
            None => (file.target, file.target_folder),
        };
        Self {
            paths: unless_empty(self.paths, file.paths),
            format: self.format.or(file.format),
            report: unless_empty(self.report, file.report),
            filter: self.filter.or(file.filter),
            shard: self.shard.or(file.shard),
            from: self.from.or(file.from),
            target,
            target_flag,
            names_no_path: false,
            compare: self.compare.or(file.compare),
            mock: self.mock,
            start: self.start,
            headed: self.headed.or(file.headed),
            timeout: self.timeout.or(file.timeout),
            baseline: self.baseline.or(file.baseline),
            snapshots: self.snapshots.or(file.snapshots),
            fail_fast: self.fail_fast.or(file.fail_fast),
            every_failure: self.every_failure.or(file.every_failure),
            deny_warnings: self.deny_warnings.or(file.deny_warnings),
            jobs: self.jobs.or(file.jobs),
            targets: file.targets,
            secrets: file.secrets,
            target_folder,
            config_folder: file.config_folder,
        }
    }
}

/// A report to write to a file: `FORMAT=FILE`.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(super) struct Report {
    pub format: Format,
    pub path: PathBuf,
}

impl FromStr for Report {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (format, path) = text
            .split_once('=')
            .filter(|(_, path)| !path.is_empty())
            .ok_or("a report is FORMAT=FILE")?;
        let format = clap::ValueEnum::from_str(format, true)
            .map_err(|_| "the formats are pretty, short, json, junit, sarif, github and html")?;
        Ok(Self {
            format,
            path: path.into(),
        })
    }
}

impl TryFrom<String> for Report {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The value of a `--timeout`.
pub(super) fn seconds(seconds: f64) -> Result<Duration, Box<Finding>> {
    if seconds > 0.0 && seconds <= MAX_TIMEOUT {
        Ok(Duration::from_secs_f64(seconds))
    } else {
        Err(invalid(format!("{seconds} s is not a usable timeout")))
    }
}

/// The error for a flag or setting that cannot be used.
pub(super) fn invalid(message: impl Into<String>) -> Box<Finding> {
    Box::new(Finding::error(Rule::InvalidSetting, message))
}

fn unless_empty<T>(list: Vec<T>, fallback: Vec<T>) -> Vec<T> {
    if list.is_empty() { fallback } else { list }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gets_at_most_four_browsers_unless_more_are_asked_for() {
        let workers = |file| toml::from_str::<Settings>(file).unwrap().workers(64);
        assert_eq!(workers(""), 64);
        assert_eq!(workers("target = 'page:http://localhost'"), 4);
        assert_eq!(workers("target = 'page:http://localhost'\njobs = 9"), 9);
    }
}
