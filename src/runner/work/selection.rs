//! `--filter` and `--shard`.

use std::{path::Path, str::FromStr, sync::Arc};

use super::{files::name_of, job::Job, job::Spec};
use crate::finding::{Finding, Rule};

/// One of several machines' shares of a suite: `I/N`.
#[derive(Clone, Copy, serde::Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    /// Jobs are dealt out in turn, so that a folder of slow ones is spread over the shards.
    pub(crate) fn keep<T>(self, jobs: Vec<T>) -> Vec<T> {
        jobs.into_iter()
            .skip(self.index)
            .step_by(self.count)
            .collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((number, count)) = text.split_once('/')
            && let Ok(number) = number.parse::<usize>()
            && let Ok(count) = count.parse()
            && (1..=count).contains(&number)
        {
            let index = number - 1;
            return Ok(Self { index, count });
        }
        Err("a shard is I/N, with I from 1 to N")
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
pub(crate) fn narrow(spec: &mut Arc<Spec>, filter: &str) -> bool {
    if path_matches(&spec.path, filter) {
        return true;
    }
    if !spec.compiled.plan.scenarios.is_empty() {
        return false;
    }
    let has_fixture = spec
        .jobs()
        .is_ok_and(|jobs| jobs.iter().any(|job| names_a_fixture(job, filter)));
    let Some(spec) = Arc::get_mut(spec) else {
        return true;
    };
    let plan = &mut spec.compiled.plan;
    let is_wanted = |case: &String| matches(case, filter);
    let has_case = plan.cases.iter().any(is_wanted);
    if has_case && !has_fixture {
        plan.cases.retain(is_wanted);
        plan.checks
            .retain(|check| check.case.as_ref().is_some_and(is_wanted));
        plan.needs
            .retain(|need| need.case.as_ref().is_none_or(is_wanted));
    }
    has_case
}

/// Whether the filter matches one of the job's fixture files, or its scenario or a case of that.
pub(crate) fn names_a_fixture(job: &Job, filter: &str) -> bool {
    if let Some(scenario) = job.scenario() {
        let mut names = scenario.plan.cases.iter().chain([&scenario.name]);
        return names.any(|name| matches(name, filter));
    }
    job.fixture_paths().any(|path| path_matches(path, filter))
}

/// The error for a filter that leaves nothing to run.
pub(crate) fn no_match(filter: &str) -> Finding {
    let message = format!("no spec, scenario, fixture or case matches `{filter}`");
    Finding::error(Rule::NothingToCheck, message)
        .help("`auic check --list` shows them all.".to_owned())
}

fn path_matches(path: &Path, filter: &str) -> bool {
    matches(&name_of(path), filter)
}

fn matches(text: &str, filter: &str) -> bool {
    text.to_lowercase().contains(&filter.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{runner::files, spec, text::Source};

    #[test]
    fn a_shard_takes_every_nth_job() {
        let cases = [
            ("1/1", Some(vec![1, 2, 3, 4, 5])),
            ("1/2", Some(vec![1, 3, 5])),
            ("2/2", Some(vec![2, 4])),
            ("9/9", Some(vec![])),
            ("0/2", None),
            ("3/2", None),
            ("1/0", None),
            ("1", None),
        ];
        for (text, expected) in cases {
            let kept = text
                .parse()
                .map(|shard: Shard| shard.keep(vec![1, 2, 3, 4, 5]));
            assert_eq!(kept.ok(), expected, "{text}");
        }
    }

    /// `expected` is the cases that are left, if the spec is wanted on every fixture.
    #[track_caller]
    fn check(filter: &str, expected: Option<&[&str]>) {
        let text = "fixture 'tools.json'
            case 'Approve' { expect true }
            case 'Tool' { expect true }";
        let path = Path::new("hitl.aui");
        let source = Source::new("hitl.aui", text.into());
        let mut spec = Arc::new(Spec {
            path: path.into(),
            compiled: spec::compile(path, source, &files::read_text, files::tidy_path),
        });
        let is_wanted = narrow(&mut spec, filter);
        let plan = &spec.compiled.plan;
        let cases: Vec<_> = plan.cases.iter().map(String::as_str).collect();
        assert_eq!(is_wanted.then_some(&cases[..]), expected);
        assert_eq!(plan.checks.len(), plan.cases.len());
    }

    #[test]
    fn a_filter_narrows_a_spec_only_if_it_matches_nothing_but_cases() {
        check("APPROVE", Some(&["Approve"]));
        check("hitl", Some(&["Approve", "Tool"]));
        check("tool", Some(&["Approve", "Tool"]));
        check("tools.json", None);
        check("unlike", None);
    }
}
