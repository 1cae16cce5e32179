//! From a scenario that fails to the short spec that shows one of its causes.

use std::path::{Path, PathBuf};

use super::{
    assertions,
    step::{Draft, Step, are_legal, blamed_step},
    trial::{Failure, Trial, usual_assertions},
};
use crate::{
    contract::requirement_for,
    finding::{Finding, Rule},
    protocol::Selection,
    runner::{
        check::stream::Loaded,
        shrink::{Container, Stopped, smallest_steps},
        suite::stages::Stages,
        verdict::outcome::Run,
        work::{discover::compile_file, files},
    },
    target::Ability,
};

/// How many scenarios are played to shrink one. It is not a time, so that a seed always gives the same spec.
const MAX_TRIALS: usize = 400;
/// The same, where each takes seconds: on a page, or on a target that hangs or crashes.
const MAX_SLOW_TRIALS: usize = 50;
/// In characters.
const LONGEST_FILE_NAME: usize = 60;

/// A cause, with the first scenario that has it.
pub(super) struct Found {
    pub steps: Vec<Step>,
    pub failure: Failure,
}

/// Writes the specs of one exploration.
pub(super) struct Saver<'s> {
    /// What scenarios are judged by.
    pub exploring: &'s Stages<'s>,
    /// What `auic check` will judge the specs by.
    pub checking: &'s Stages<'s>,
    pub folder: &'s Path,
    pub seed: u64,
}

impl Saver<'_> {
    /// The run of a spec that an earlier exploration has written for this cause.
    pub(super) fn earlier_spec(&self, failure: &Failure) -> Option<Run> {
        let mut written = self.paths_for(failure).take_while(|path| path.is_file());
        written.find_map(|path| {
            let spec = std::sync::Arc::new(compile_file(&path).ok()?);
            let job = spec
                .jobs()
                .ok()
                .filter(|_| !spec.compiled.has_errors())?
                .pop()?;
            let play =
                |stages| Trial::of(job.clone(), Loaded::of_job(&job, None).ok()?, stages).ok();
            play(self.exploring)?.failure(&failure.cause)?;
            Some(play(self.checking)?.run).filter(Run::has_failed)
        })
    }

    /// The fewest steps that still have the cause. `None` if the failure does not come again.
    pub(super) fn shrink(&self, found: &Found) -> Option<Vec<Step>> {
        let Found { steps, failure } = found;
        let is_slow =
            self.exploring.target.has(Ability::Page) || failure.finding.rule.is_breakdown();
        let mut trials = if is_slow { MAX_SLOW_TRIALS } else { MAX_TRIALS };
        let chosen = |selection: &Selection| -> Vec<Step> {
            let step = |number: &usize| Step {
                line: selection
                    .edits
                    .get(number)
                    .unwrap_or(&steps[*number].line)
                    .clone(),
                ..steps[*number].clone()
            };
            selection.pieces.iter().map(step).collect()
        };
        let mut fails = |selection: &Selection| {
            let steps = chosen(selection);
            if !are_legal(&steps) {
                return Ok(false);
            }
            trials = trials.checked_sub(1).ok_or(Stopped)?;
            let trial = Trial::of_steps(&steps, self.exploring).map_err(|_| Stopped)?;
            Ok(trial.failure(&failure.cause).is_some())
        };
        let describe = |step: &Step| {
            let (turn, task) = (step.turn.to_string().into(), step.task.to_string().into());
            (
                step.line.clone(),
                Container {
                    turn: Some(turn),
                    task: Some(task),
                },
            )
        };
        let lines = steps.iter().map(describe).collect();
        let best = smallest_steps(lines, blamed_step(&failure.finding, steps), &mut fails)?;
        Some(chosen(&best))
    }

    /// Writes the spec, and gives its run. `None` if these steps no longer fail.
    pub(super) fn save(&self, steps: &[Step], cause: &str) -> Result<Option<Run>, Box<Finding>> {
        let trial = Trial::of_steps(steps, self.exploring)?;
        let Some(failure) = trial.failure(cause) else {
            return Ok(None);
        };
        let mut free = self
            .paths_for(failure)
            .filter(|it| it.symlink_metadata().is_err());
        let path = free.next().expect("there are names without end");
        let comment = self.comment(failure);
        let mut candidates = assertions::for_failure(failure, &trial, self.exploring);
        candidates.push(usual_assertions(self.exploring));
        let mut attempts: Vec<_> = candidates
            .iter()
            .map(|it| (it, comment.clone(), self.checking))
            .collect();
        attempts.extend(
            candidates
                .last()
                .map(|it| (it, comment + "\nCheck it with `--compare`.", self.exploring)),
        );

        for (assertions, comment, stages) in attempts {
            let draft = Draft {
                path: &path,
                comment: &comment,
                steps,
                assertions,
            };
            let Some((job, loaded)) = draft.compile() else {
                continue;
            };
            let written = Trial::of(job, loaded, stages)?;
            let is_restated = failure.finding.rule == Rule::ReferenceDiffers
                && *assertions != usual_assertions(stages)
                && written
                    .failures
                    .iter()
                    .any(|it| it.finding.rule == Rule::ExpectFailed);
            if is_restated || written.failure(cause).is_some() {
                files::write_new(&path, &written.job.spec_sources()[0].text)?;
                return Ok(Some(written.run));
            }
        }
        Ok(None)
    }

    fn comment(&self, failure: &Failure) -> String {
        let diagnostic = &failure.diagnostic;
        let fault = diagnostic.cause_summary().unwrap_or(&diagnostic.message);
        let fault = fault.trim_end_matches('.');
        let mut lines = vec![format!(
            "Found by `auic explore --seed {}`: {fault}.",
            self.seed
        )];
        lines.extend(requirement_for(&failure.cause).map(String::from));
        lines.join("\n")
    }

    /// `stop-ignored-page.aui`, `stop-ignored-page-2.aui` and so on.
    fn paths_for(&self, failure: &Failure) -> impl Iterator<Item = PathBuf> {
        // The diagnostic's key is masked.
        let key = failure.diagnostic.cause.as_ref().map_or("", |it| &it.key);
        let key = key.replace(super::trial::STREAM_NAME, "");
        let words = key
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("-");
        stem.truncate(LONGEST_FILE_NAME);
        (1..=usize::MAX).map(move |number| match number {
            1 => self.folder.join(format!("{stem}.aui")),
            _ => self.folder.join(format!("{stem}-{number}.aui")),
        })
    }
}
