//! `--filter` and `--shard`.

use std::{path::Path, str::FromStr, sync::Arc};

use super::{Job, files::name_of, job::Spec};

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) fn keep(self, jobs: Vec<Job>) -> Vec<Job> {
        jobs.into_iter()
            .skip(self.index)
            .step_by(self.count)
            .collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| Some((number.parse::<usize>().ok()?, count.parse().ok()?)));
        let shard = numbers
            .filter(|(number, count)| (1..=*count).contains(number))
            .map(|(number, count)| Self {
                index: number - 1,
                count,
            });
        shard.ok_or("a shard is I/N, with I from 1 to N")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// Narrows a spec to the cases that match, unless its own path or a fixture's does.
/// Gives whether it is then wanted on every fixture.
pub(super) fn narrow(spec: &mut Arc<Spec>, filter: &str) -> bool {
    if is_named(&spec.path, filter) {
        return true;
    }
    let has_fixture = spec
        .jobs()
        .is_ok_and(|jobs| jobs.iter().any(|job| names_a_fixture(job, filter)));
    let Some(plan) = Arc::get_mut(spec).map(|spec| &mut spec.compiled.plan) else {
        return true;
    };
    let has_case = plan.cases.iter().any(|case| holds(case, filter));
    if has_case && !has_fixture {
        plan.cases.retain(|case| holds(case, filter));
        plan.checks
            .retain(|check| check.case.as_ref().is_some_and(|case| holds(case, filter)));
    }
    has_case
}

pub(super) fn names_a_fixture(job: &Job, filter: &str) -> bool {
    job.parts.iter().any(|(path, _)| is_named(path, filter))
}

fn is_named(path: &Path, filter: &str) -> bool {
    holds(&name_of(path), filter)
}

fn holds(text: &str, filter: &str) -> bool {
    text.to_lowercase().contains(&filter.to_lowercase())
}
