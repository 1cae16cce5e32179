//! Runs a spec or a scenario on the target of `auic.toml`, when a code lens asks for that.

use std::path::Path;

use foldhash::HashMap;
use lsp_types::{CodeLens, Command, MessageType, Url};
use serde_json::json;

use super::{
    buffers::path_of,
    diagnostics::{Found, Judge},
    document::Document,
};
use crate::{
    diagnostic::{Diagnostic, Mask},
    report::summary,
    runner::{self, Job, Options, Run, Suite, Verdict, files::folder_of},
    spec::{
        inspect::{ItemKind, outline},
        is_shared,
    },
};

/// Its arguments are the spec's URI, and perhaps the name of a scenario.
pub(super) const RUN_COMMAND: &str = "auic.run";

/// What the nearest `auic.toml` says. Reading it starts nothing.
pub(crate) struct Configured {
    /// As the file names it. `None` is the reference.
    pub target: Option<String>,
    pub options: Options,
}

/// Reads the settings that hold in a folder.
pub(crate) type Configure = fn(&Path) -> Result<Configured, Box<Diagnostic>>;

/// A run that has been asked for.
pub(super) struct PendingRun {
    document: Document,
    scenario: Option<String>,
    configured: Configured,
}

/// What came of a run. It stands for the reference's verdict until the buffer changes.
pub(super) struct FinishedRun {
    pub uri: Url,
    /// Of the buffer, when the run began.
    pub text: String,
    /// For each scenario that was judged, or under `None` for a spec that has none.
    pub found: HashMap<Option<String>, Vec<Found>>,
    pub verdict: (MessageType, String),
}

/// The settings for a buffer. One that was never saved has those of the working folder.
pub(super) fn settings_of(uri: &Url, configure: Configure) -> Result<Configured, Box<Diagnostic>> {
    let path = path_of(uri);
    configure(folder_of(&std::path::absolute(&path).unwrap_or(path)))
}

/// One lens for the spec, and one for each scenario.
pub(super) fn lenses(document: &Document, target: Option<&str>) -> Vec<CodeLens> {
    if is_shared(&document.path) {
        return Vec::new();
    }
    let target = target.unwrap_or("the reference");
    let lens = |offset: usize, what: &str, arguments| CodeLens {
        range: document.range(&(offset..offset)),
        command: Some(Command::new(
            format!("Run {what} on {target}"),
            RUN_COMMAND.into(),
            Some(arguments),
        )),
        data: None,
    };
    let mut lenses = vec![lens(0, "the spec", vec![json!(document.uri)])];
    for item in outline(document.text())
        .iter()
        .filter(|it| it.kind == ItemKind::Scenario)
    {
        lenses.push(lens(
            item.header.start,
            "this scenario",
            vec![json!(document.uri), json!(item.name)],
        ));
    }
    lenses
}

impl PendingRun {
    pub(super) fn new(
        document: Document,
        scenario: Option<String>,
        configured: Configured,
    ) -> Self {
        Self {
            document,
            scenario,
            configured,
        }
    }

    /// Starts the target, and stops it again.
    pub(super) fn finish(self) -> FinishedRun {
        let target = self
            .configured
            .target
            .clone()
            .unwrap_or("the reference".into());
        let mut suite = self.suite();
        suite.runs.retain(|run| run.spec.is_some());
        let mut found = HashMap::<_, Vec<_>>::default();
        for run in suite
            .runs
            .iter()
            .filter(|run| run.verdict() != Verdict::Skipped)
        {
            let scenario = self
                .document
                .has_scenarios()
                .then(|| run.fixture_id.clone());
            let judged = |it: &Diagnostic| Found {
                diagnostic: it.clone(),
                judge: Judge::Target(target.clone()),
                scenario: scenario.clone(),
            };
            found
                .entry(scenario.clone())
                .or_default()
                .extend(run.unexpected().map(judged));
        }
        let verdict = match suite.problems.iter().find(|it| it.is_error()) {
            Some(problem) => (
                MessageType::ERROR,
                format!(
                    "Could not run on {target}: {}",
                    summary::with_footer(problem)
                ),
            ),
            None if suite.runs.iter().any(Run::has_failed) => (
                MessageType::ERROR,
                format!("On {target}: {}", summary::tally(&suite)),
            ),
            None => (
                MessageType::INFO,
                format!("On {target}: {}", summary::tally(&suite)),
            ),
        };
        FinishedRun {
            uri: self.document.uri.clone(),
            text: self.document.text().into(),
            found,
            verdict,
        }
    }

    fn suite(&self) -> Suite {
        let spec = self.document.spec();
        let sources = &spec.compiled.sources;
        let mut problems = Diagnostic::of_all(&spec.compiled.findings, sources, &Mask::default());
        match spec.jobs() {
            _ if spec.compiled.has_errors() => {}
            Err(problem) => problems.push(Diagnostic::new(&problem, sources, &Mask::default())),
            Ok(mut jobs) => {
                let is_wanted = |job: &Job| {
                    self.scenario.is_none()
                        || job.scenario().map(|it| &it.name) == self.scenario.as_ref()
                };
                jobs.retain(is_wanted);
                return runner::check_jobs(jobs, &self.configured.options);
            }
        }
        Suite {
            problems,
            ..Suite::default()
        }
    }
}
