//! Plays one scenario, and says what it fails by.

use std::path::Path;

use super::{
    page_moves,
    step::{Draft, Step, blamed_step},
};
use crate::{
    diagnostic::Diagnostic,
    finding::{Finding, Rule},
    runner::{
        check::stream::Loaded,
        shrink::cause_of,
        suite::stages::Stages,
        verdict::outcome::Run,
        work::{files, job::Job},
    },
    target::Ability,
};

/// What the key of a cause calls a scenario that is in no file yet.
pub(super) const STREAM_NAME: &str = "explored.aui#1";

/// A scenario that has been played.
pub(super) struct Trial {
    pub job: Job,
    pub loaded: Loaded,
    pub run: Run,
    /// The first error of each cause.
    pub failures: Vec<Failure>,
    /// A failure or a missing control kept its last steps from being played.
    pub was_cut_short: bool,
}

pub(super) struct Failure {
    /// It is the same in every scenario that has this cause.
    pub cause: String,
    pub finding: Finding,
    pub diagnostic: Diagnostic,
}

/// What every scenario asserts on this target. On a page, the rules do that.
pub(super) fn usual_assertions(stages: &Stages) -> String {
    let target = stages.target;
    if target.has(Ability::Page) {
        return String::new();
    }
    let text = files::built_in(&Path::new(files::BUILT_IN).join("specs/_invariants.aui"));
    let text = String::from_utf8_lossy(text.unwrap_or_default());
    let has_view = target.has(Ability::LimeDom) || !target.has(Ability::LimeState);
    let lines: Vec<_> = text
        .lines()
        .filter(|line| has_view || !line.contains("dom"))
        .collect();
    lines.join("\n")
}

impl Trial {
    /// The error is a target that will not start.
    pub(super) fn of_steps(steps: &[Step], stages: &Stages) -> Result<Self, Box<Finding>> {
        let draft = Draft {
            path: Path::new(STREAM_NAME.trim_end_matches("#1")),
            comment: "",
            steps,
            assertions: &usual_assertions(stages),
        };
        let (job, loaded) = draft.compile().ok_or_else(|| {
            let message =
                "auic has made up a scenario that does not compile, which is a fault of its own";
            Finding::error(Rule::InvalidStep, message)
        })?;
        let mut trial = Self::of(job, loaded, stages)?;
        trial.failures.retain(|Failure { finding, .. }| {
            finding.rule != Rule::ControlNotFound
                || blamed_step(finding, steps)
                    .is_some_and(|at| page_moves::is_control_due(&steps[..=at]))
        });
        Ok(trial)
    }

    pub(super) fn of(job: Job, loaded: Loaded, stages: &Stages) -> Result<Self, Box<Finding>> {
        let (checked, findings) = stages.check_with_findings(&job, &loaded)?;
        let mut failures: Vec<Failure> = Vec::new();
        let shown = Diagnostic::shown_of(&findings).into_iter();
        for (finding, diagnostic) in shown.zip(&checked.run.diagnostics) {
            let cause = cause_of(finding);
            if finding.is_error() && failures.iter().all(|it| it.cause != cause) {
                failures.push(Failure {
                    cause,
                    finding: finding.clone(),
                    diagnostic: diagnostic.clone(),
                });
            }
        }
        Ok(Self {
            job,
            loaded,
            run: checked.run,
            failures,
            was_cut_short: checked.was_stopped,
        })
    }

    pub(super) fn failure(&self, cause: &str) -> Option<&Failure> {
        self.failures.iter().find(|it| it.cause == cause)
    }
}
