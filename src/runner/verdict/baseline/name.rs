//! Which run an entry belongs to. It is told by its files, since two fixtures can have one id.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{
    runner::work::{
        files,
        job::{Content, FixtureFile, Job},
    },
    spec::PACKAGE_PREFIX,
    text::digest,
};

/// Comes before the digest of a live endpoint's URL.
const LIVE_PREFIX: &str = "live:";
/// Comes before the name of a scenario, which stands in the place of a file.
const SCENARIO_PREFIX: &str = "scenario:";

/// One conversation under one spec. Paths start at the baseline's folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct RunName {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    pub files: Vec<String>,
    /// Its number, if the files hold several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<usize>,
}

/// A job, which has a run for each of its conversations.
pub(super) struct JobName {
    /// What its runs have in common.
    pub runs: RunName,
    /// The spec, or else the fixture's file, as the first version names it.
    pub path: String,
    /// It is one conversation of a file, picked on the command line. The others may have runs too.
    pub is_partial: bool,
}

/// The fixtures that the specs of a suite name.
pub(super) struct Plan<'p> {
    specs: foldhash::HashSet<&'p str>,
    jobs: foldhash::HashSet<&'p RunName>,
}

impl JobName {
    pub(super) fn of(job: &Job, folder: &Path) -> Self {
        let name_of_part = |part: &FixtureFile| {
            let name = files::relative(&part.path, folder);
            match (&job.content, part.number) {
                (Content::Live(_), _) => format!("{LIVE_PREFIX}{}", &digest(&name)[..8]),
                (Content::Scenario(scenario), _) => format!("{SCENARIO_PREFIX}{}", scenario.name),
                (_, Some(number)) => format!("{name}#{number}"),
                (_, None) => name,
            }
        };
        let path = files::relative(job.path(), folder);
        Self {
            runs: RunName {
                spec: job.spec.is_some().then(|| path.clone()),
                files: job.parts.iter().map(name_of_part).collect(),
                conversation: None,
            },
            path,
            is_partial: job.spec.is_none() && job.conversation().is_some(),
        }
    }
}

impl RunName {
    /// What it has in common with the other runs of its job.
    pub(super) fn of_job(&self) -> Self {
        Self {
            conversation: None,
            ..self.clone()
        }
    }

    /// Its spec or one of its files, if that has been deleted.
    pub(super) fn missing_file(&self, folder: &Path) -> Option<&str> {
        let is_file = |name: &str| {
            let prefixes = [
                PACKAGE_PREFIX,
                "packages:",
                "page:",
                LIVE_PREFIX,
                SCENARIO_PREFIX,
                files::BUILT_IN,
            ];
            name != "stdin" && !prefixes.iter().any(|prefix| name.starts_with(prefix))
        };
        let mut names = self.spec.iter().chain(&self.files).map(String::as_str);
        names.find(|name| is_file(name) && !folder.join(name).exists())
    }
}

impl<'p> Plan<'p> {
    pub(super) fn of(jobs: &'p [JobName]) -> Self {
        let names = jobs.iter().map(|job| &job.runs);
        Self {
            specs: names.clone().filter_map(|it| it.spec.as_deref()).collect(),
            jobs: names.collect(),
        }
    }

    /// The run's spec, if it is in the suite and no longer names the run's files.
    pub(super) fn spec_that_dropped<'r>(&self, run: &'r RunName) -> Option<&'r str> {
        let spec = run.spec.as_deref()?;
        (self.specs.contains(spec) && !self.jobs.contains(&run.of_job())).then_some(spec)
    }
}
