//! What flags and `auic.toml` can both set.

use std::{
    collections::BTreeMap,
    num::NonZero,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;

use super::config::{self, NamedTarget};
use crate::{
    finding::{Finding, Rule},
    input,
    report::Format,
    runner::{Options, Shard},
    target::{Choice, Packages},
    text::{code_list, did_you_mean},
};

/// A flag such as `--compare` also takes `=false`, to overrule `auic.toml`.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Settings {
    /// Specs, folders of specs, fixtures or streams; `-` is stdin [default: specs]
    pub paths: Vec<PathBuf>,

    /// What to print [default: pretty]
    #[arg(long, value_enum)]
    pub format: Option<Format>,

    /// Also write a report, such as html=report.html; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    pub report: Vec<Report>,

    /// Run only the specs, fixture files and cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,

    /// Run only this share of the fixtures
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,

    /// The format of the input [default: found from its content]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub from: Option<input::Format>,

    /// Who replays and renders: reference, node:DIR, exec:COMMAND, or a name from auic.toml
    #[arg(long, help_heading = "Target")]
    pub target: Option<String>,

    /// Also hold the target's state against the reference's, after every event
    #[arg(long, help_heading = "Target", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub compare: Option<bool>,

    /// How long to wait for one reply [default: 30]
    #[arg(long, help_heading = "Target", value_name = "SECONDS")]
    pub timeout: Option<f64>,

    /// A file of known failures, which count as expected
    #[arg(long, help_heading = "Target", value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Start no further fixture after one has failed
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub fail_fast: Option<bool>,

    /// Count warnings as errors
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub deny_warnings: Option<bool>,

    /// How many fixtures to run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,

    #[arg(skip)]
    pub targets: BTreeMap<String, NamedTarget>,

    /// Where the paths in `target` start, and where those in `targets` do.
    #[arg(skip)]
    #[serde(skip)]
    pub folders: (PathBuf, PathBuf),
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Report {
    pub format: Format,
    pub path: PathBuf,
}

impl std::str::FromStr for Report {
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

impl Settings {
    /// Fills in from `auic.toml` what the flags leave open.
    pub(super) fn with_config(self) -> Result<Self, super::Refusal> {
        let (file, folder) = config::find()?;
        let paths = if file.paths.is_empty() {
            vec!["specs".into()]
        } else {
            file.paths
        };
        Ok(Self {
            paths: if self.paths.is_empty() {
                paths.iter().map(|path| folder.join(path)).collect()
            } else {
                self.paths
            },
            format: self.format.or(file.format),
            report: if self.report.is_empty() {
                file.report
                    .into_iter()
                    .map(|it| Report {
                        path: folder.join(it.path),
                        ..it
                    })
                    .collect()
            } else {
                self.report
            },
            filter: self.filter.or(file.filter),
            shard: self.shard.or(file.shard),
            from: self.from.or(file.from),
            folders: (
                if self.target.is_some() {
                    PathBuf::new()
                } else {
                    folder.clone()
                },
                folder.clone(),
            ),
            target: self.target.or(file.target),
            compare: self.compare.or(file.compare),
            timeout: self.timeout.or(file.timeout),
            baseline: self
                .baseline
                .or(file.baseline.map(|path| folder.join(path))),
            fail_fast: self.fail_fast.or(file.fail_fast),
            deny_warnings: self.deny_warnings.or(file.deny_warnings),
            jobs: self.jobs.or(file.jobs),
            targets: file.targets,
        })
    }

    pub(super) fn options(&self) -> Result<Options, Box<Finding>> {
        let default = Options::default();
        Ok(Options {
            from: self.from,
            filter: self.filter.clone(),
            shard: self.shard,
            traces: self
                .report
                .iter()
                .map(|report| report.format)
                .chain(self.format)
                .any(|format| format == Format::Html),
            target: self.choice()?,
            timeout: self.timeout.map_or(Ok(default.timeout), seconds)?,
            compares: self.compare.unwrap_or(false),
            baseline: self.baseline.clone(),
            fails_fast: self.fail_fast.unwrap_or(false),
            denies_warnings: self.deny_warnings.unwrap_or(false),
            workers: self.jobs.map_or(default.workers, usize::from),
            ..default
        })
    }

    fn choice(&self) -> Result<Choice, Box<Finding>> {
        let name = self.target.as_deref().unwrap_or("reference");
        let inside = |base: &Path, folder: &str| {
            Some(base.join(folder))
                .filter(|path| path != "")
                .unwrap_or(".".into())
        };
        let exec =
            |base, command: &str| match shlex::split(command).filter(|words| !words.is_empty()) {
                Some(command) => Ok(Choice::Exec {
                    folder: inside(base, ""),
                    command,
                }),
                None => Err(invalid(format!(
                    "the command `{command}` is empty, or has an unclosed quote"
                ))),
            };
        let (own, config) = &self.folders;
        match (name.split_once(':'), self.targets.get(name)) {
            (
                _,
                Some(NamedTarget {
                    node: Some(folder),
                    exec: None,
                    packages,
                    view,
                }),
            ) => Ok(Choice::Node {
                folder: inside(config, folder),
                packages: packages.clone(),
                view: view.clone(),
            }),
            (
                _,
                Some(NamedTarget {
                    node: None,
                    exec: Some(command),
                    ..
                }),
            ) => exec(config, command),
            (_, Some(_)) => Err(invalid(format!(
                "`[targets.{name}]` needs one of `node` and `exec`"
            ))),
            (Some(("node", folder)), _) => Ok(Choice::Node {
                folder: inside(own, folder),
                packages: Packages::default(),
                view: None,
            }),
            (Some(("exec", command)), _) => exec(own, command),
            _ if name == "reference" => Ok(Choice::Reference),
            _ => {
                let known = || {
                    ["reference", "node:DIR", "exec:COMMAND"]
                        .into_iter()
                        .chain(self.targets.keys().map(String::as_str))
                };
                let listed = format!("A target is {}.", code_list(known(), "or"));
                Err(Box::new(
                    invalid(format!("there is no target `{name}`"))
                        .help(listed)
                        .help(did_you_mean(name, known())),
                ))
            }
        }
    }
}

pub(super) fn seconds(seconds: f64) -> Result<Duration, Box<Finding>> {
    let is_sensible = seconds > 0.0 && seconds <= 1e7;
    is_sensible
        .then(|| Duration::from_secs_f64(seconds))
        .ok_or_else(|| invalid(format!("{seconds} s is not a usable timeout")))
}

pub(super) fn invalid(message: impl Into<String>) -> Box<Finding> {
    Box::new(Finding::error(Rule::InvalidSetting, message))
}
