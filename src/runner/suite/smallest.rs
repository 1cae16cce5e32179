//! Finds, for each cause of a suite, the smallest stream that shows it.

use super::{options::Options, pool, stages::Stages};
use crate::{
    diagnostic::{CauseKind, Diagnostic},
    runner::{
        cause::Tracing,
        check::stream::Loaded,
        shrink::{Budget, smallest_stream},
        verdict::{
            causes::CauseGroup,
            outcome::{Run, Suite},
        },
        work::job::{Content, Job},
    },
};

/// A report is worth a few seconds of this, and no more. `auic shrink` has no such limits.
const MAX_CAUSES: usize = 30;
const MAX_EVENTS: usize = 500;
const BUDGET: Budget = Budget {
    trials: 40,
    events: 5_000,
};

/// `jobs` has the job of each run that checked a conversation, by the run's place.
pub(super) fn add_to(suite: &mut Suite, jobs: &foldhash::HashMap<usize, &Job>, stages: &Stages) {
    let options = Options {
        from: stages.options.from,
        harmless: stages.options.harmless.clone(),
        lacks: stages.options.lacks,
        denies_warnings: stages.options.denies_warnings,
        ..Options::default()
    };
    let plain = Stages {
        options: &options,
        target: stages.target,
        baseline: None,
    };
    let largest = &suite.causes[..suite.causes.len().min(MAX_CAUSES)];
    let streams = pool::map(largest, stages.options.workers, |cause: &CauseGroup| {
        let run = cause.runs()[0];
        let error = cause.errors(&suite.runs)[0];
        of_error(error, &suite.runs[run], jobs.get(&run)?, &plain)
    });
    for (cause, stream) in suite.causes.iter_mut().zip(streams) {
        cause.smallest_stream = stream;
    }
}

fn of_error(error: &Diagnostic, run: &Run, job: &Job, stages: &Stages) -> Option<Vec<String>> {
    let cause = error.cause.as_ref()?;
    // Each trial of a target that hangs would take the whole timeout.
    let is_too_costly = run.events > MAX_EVENTS || run.was_cut_short();
    if is_too_costly || cause.kind == CauseKind::Untraced || !can_be_read_again(job) {
        return None;
    }
    let bare = Job {
        spec: None,
        ..job.clone()
    };
    let mut shows = |loaded: &Loaded| {
        if cause.kind == CauseKind::Divergence {
            let (stream, findings) = loaded.validate(&stages.options.harmless);
            let tracing = Tracing::new(&stream, &[], stages.options.lacks);
            return tracing.diverges(stages.target, &findings, &cause.key);
        }
        stages.check(&bare, loaded).is_ok_and(|checked| {
            let mut causes = checked.run.unexpected().filter_map(|it| it.cause.as_ref());
            causes.any(|it| it.key == cause.key)
        })
    };
    let (from, event) = (stages.options.from, error.event.as_deref());
    let parts = job.read().ok()?;
    smallest_stream(
        parts,
        run.number,
        from,
        &stages.options.harmless,
        event,
        BUDGET,
        &mut shows,
    )
}

/// Stdin, a pipe and a live endpoint give their content once.
fn can_be_read_again(job: &Job) -> bool {
    match job.content {
        Content::Files => job.is_in_plain_files(),
        Content::Text(_) => true,
        Content::InPackage(_) | Content::Live(_) | Content::Scenario(_) => false,
    }
}
