//! What `--update-baseline` replaces, and what it leaves for other shards and later runs.

use std::path::Path;

use foldhash::HashSet;

use super::{
    Failures,
    file::Contents,
    name::{JobName, Plan, RunName},
};

/// Replaces the entries of the runs that were made. Those of other runs stay, while they can still be made.
pub(super) fn merge(
    contents: &mut Contents,
    made: Vec<Failures>,
    planned: &[JobName],
    folder: &Path,
) {
    let plan = Plan::of(planned);
    let whole_jobs = made.iter().filter(|it| !it.job.is_partial);
    let replaced: HashSet<_> = whole_jobs.map(|it| &it.job.runs).collect();
    contents.runs.retain(|run, _| {
        !replaced.contains(&run.of_job())
            && plan.spec_that_dropped(run).is_none()
            && run.missing_file(folder).is_none()
    });

    let mut jobs = Vec::new();
    for failures in made {
        contents.runs.insert(failures.run, failures.entries);
        jobs.push((failures.job, failures.id));
    }
    let recorded: HashSet<_> = contents.runs.keys().map(RunName::of_job).collect();
    let is_waiting = |job: &&JobName| !recorded.contains(&job.runs);
    let waiting = planned.iter().filter(is_waiting);
    contents.first_version.drop_migrated(&jobs, waiting, folder);

    // A run with no failure is written only to say that the first version's entries are not for it.
    let unmigrated = &contents.first_version;
    let migrated = jobs.iter().filter(|(job, _)| !unmigrated.has(&job.path));
    let migrated: HashSet<_> = migrated.map(|(job, _)| &job.runs).collect();
    contents.runs.retain(|run, entries| {
        !entries.is_empty() || (unmigrated.len() > 0 && !migrated.contains(&run.of_job()))
    });
}
