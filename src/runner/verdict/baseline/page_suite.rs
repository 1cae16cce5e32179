//! Migrates the entries of the built-in page suite from when its conversations were fixture files.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};

use super::{
    entry::Entry,
    name::{JobName, RunName},
};
use crate::{runner::work::files::BUILT_IN, text::pattern};

/// The ids that the specs' assertions named, and the step that each event now is.
const STEPS: [(&str, &str); 2] = [("answer-2", "step-2"), ("request", "step-2")];

/// Moves the entries of each such file to the scenario of its spec, if that is among the jobs.
pub(super) fn migrate(runs: &mut BTreeMap<RunName, Vec<Entry>>, planned: &[JobName]) {
    let is_gone = |file: &String| {
        file.starts_with(BUILT_IN) && file.contains("/fixtures/page/") && file.contains(".json")
    };
    for job in planned.iter().filter(|job| job.path.starts_with(BUILT_IN)) {
        let is_old =
            |run: &RunName, _: &mut _| run.spec == job.runs.spec && run.files.iter().any(is_gone);
        let entries: Vec<_> = runs
            .extract_if(.., is_old)
            .flat_map(|(_, entries)| entries)
            .collect();
        if !entries.is_empty() {
            runs.entry(job.runs.clone())
                .or_default()
                .extend(entries.into_iter().map(renamed));
        }
    }
}

/// The id of each event of a second turn began with `next-`.
fn renamed(mut entry: Entry) -> Entry {
    static EVENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[#(next-)?[a-z0-9-]+\]$"));
    let turn = |id: &Captures| {
        if id.get(1).is_some() {
            "[turn-2]"
        } else {
            "[turn-1]"
        }
    };
    entry.name.at = EVENT.replace(&entry.name.at, turn).into();
    for (id, step) in STEPS {
        if let Some(assertion) = entry.name.check.strip_prefix(&format!("after {id}:")) {
            entry.name.check = format!("after {step}:{assertion}");
        }
        if let Some(found) = entry.after.remove(id) {
            entry.after.insert(step.into(), found);
        }
    }
    entry
}
