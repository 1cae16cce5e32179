//! How a suite is to be run.

use std::{path::PathBuf, sync::Arc, time::Duration};

use crate::{
    finding::Finding,
    protocol::InputFormat,
    runner::{
        check::{lacks::Lacks, trace::Tracer},
        snapshot::Snapshots,
        work::{discover::is_spec, job::Job, selection::Shard},
    },
    secret::Harmless,
    target::Choice,
    transport::live::Chat,
};

/// How to run a suite. Most of these are flags of `auic check`.
#[derive(Clone)]
pub(crate) struct Options {
    /// Overrides the detection of the input format.
    pub from: Option<InputFormat>,
    pub harmless: Harmless,
    /// The live endpoints to check, besides the paths.
    pub chats: Vec<Chat>,
    pub target: Choice,
    /// The value of `--target`, for the commands in advice. One from `auic.toml` need not be repeated.
    pub target_flag: Option<String>,
    pub lacks: Lacks,
    pub timeout: Duration,
    pub compares: bool,
    pub baseline: Option<PathBuf>,
    pub updates_baseline: bool,
    pub snapshots: Option<Arc<Snapshots>>,
    /// They were asked for, so it is an error if there are none.
    pub runs_package_fixtures: bool,
    pub named: Named,
    /// The target is a page, and the paths come from `auic.toml`, which may have been written for Lime's view.
    pub replaces_standard_suite: bool,
    pub denies_warnings: bool,
    pub fails_fast: bool,
    pub shows_every_failure: bool,
    /// A person will read the causes, so each is worth its smallest stream.
    pub finds_smallest_streams: bool,
    pub filter: Option<String>,
    pub shard: Option<Shard>,
    /// Records each step, if there is to be an HTML report.
    pub tracer: Option<Tracer>,
    pub workers: usize,
}

/// What the command line names, which decides what runs beside it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Named {
    /// A folder, or nothing. The target's packages are checked too, and the fixtures that they ship.
    Suite,
    /// The target's packages are checked too.
    Files,
    OnlySpecFiles,
}

impl Named {
    pub(crate) fn by(paths: &[PathBuf]) -> Self {
        if paths.is_empty() || paths.iter().any(|path| path.is_dir()) {
            Self::Suite
        } else if paths.iter().all(|path| is_spec(path)) {
            Self::OnlySpecFiles
        } else {
            Self::Files
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            from: None,
            harmless: Harmless::default(),
            chats: Vec::new(),
            target: Choice::Reference,
            target_flag: None,
            lacks: Lacks::default(),
            timeout: Duration::from_secs(30),
            compares: false,
            baseline: None,
            updates_baseline: false,
            snapshots: None,
            runs_package_fixtures: false,
            named: Named::Files,
            replaces_standard_suite: false,
            denies_warnings: false,
            fails_fast: false,
            shows_every_failure: false,
            finds_smallest_streams: false,
            filter: None,
            shard: None,
            tracer: None,
            workers: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

impl Options {
    /// Makes each warning an error, if that was asked for.
    pub(super) fn deny_warnings(&self, findings: &mut [Finding]) {
        if self.denies_warnings {
            for finding in findings {
                finding.deny_warning();
            }
        }
    }

    /// The jobs of this shard, or all of them if there are no shards.
    pub(super) fn own_share(&self, jobs: Vec<Job>) -> Vec<Job> {
        if let Some(shard) = self.shard {
            shard.keep(jobs)
        } else {
            jobs
        }
    }
}
