//! Known failures, so that a team can adopt the check before it has fixed them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    Job,
    files::{self, folder_of, name_of},
};
use crate::{
    diagnostic::Mask,
    finding::{Finding, Rule, Severity},
    text::{clip, count, digest},
};

const VERSION: u64 = 1;
const LONGEST_VALUE: usize = 160;

pub(crate) struct Baseline {
    path: PathBuf,
    /// Sorted.
    entries: Vec<Entry>,
    pub is_updating: bool,
}

/// It holds no wording of ours and no line number, so it outlives edits and releases.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The spec, or else the fixture's file, relative to the baseline.
    path: String,
    fixture: String,
    rule: String,
    check: String,
    found: String,
}

/// The failures of one run, under its path and fixture id.
pub(crate) struct Failures((String, String), Vec<Entry>);

impl Baseline {
    pub(crate) fn open(path: &Path, is_updating: bool) -> Result<Self, Box<Finding>> {
        let mut entries = if is_updating && !path.exists() {
            Vec::new()
        } else {
            read(path)?
        };
        entries.sort();
        Ok(Self {
            path: path.into(),
            entries,
            is_updating,
        })
    }

    /// Marks the known errors as expected, and adds a warning for each entry that no longer occurs.
    pub(crate) fn apply(
        &self,
        job: &Job,
        fixture: &str,
        mask: &Mask,
        findings: &mut Vec<Finding>,
    ) -> Failures {
        let owner = (
            files::relative(job.path(), folder_of(&self.path)),
            mask.apply(fixture).into_owned(),
        );
        let start = self
            .entries
            .partition_point(|entry| entry.owner() < (&owner.0, &owner.1));
        let mut known = std::collections::BTreeMap::<&Entry, usize>::new();
        let own = self.entries[start..]
            .iter()
            .take_while(|entry| entry.owner() == (&owner.0, &owner.1));
        own.for_each(|entry| *known.entry(entry).or_default() += 1);

        let (mut entries, mut new) = (Vec::new(), Vec::new());
        for finding in findings.iter_mut().filter(|finding| finding.is_error()) {
            let entry = Entry::of(&owner, finding, mask);
            let is_known = known
                .get_mut(&entry)
                .is_some_and(|left| left.checked_sub(1).map(|fewer| *left = fewer).is_some());
            if is_known || self.is_updating {
                finding.severity = Severity::Expected;
            } else {
                new.push((finding, entry.clone()));
            }
            entries.push(entry);
        }
        known.retain(|_, left| *left > 0 && !self.is_updating);
        for (finding, entry) in new {
            let first = Entry {
                found: String::new(),
                ..entry
            };
            if let Some((&old, _)) = known
                .range::<Entry, _>(&first..)
                .next()
                .filter(|(old, _)| (&old.rule, &old.check) == (&first.rule, &first.check))
            {
                finding.notes.push(format!(
                    "The baseline has this failure, but what is found has changed. It was: {}",
                    old.found
                ));
                known.remove(old);
            }
        }
        findings.extend(known.into_keys().map(|entry| {
            Finding::warning(
                Rule::BaselineEntryGone,
                format!(
                    "a known failure no longer occurs: {} `{}`",
                    entry.rule, entry.check
                ),
            )
        }));
        Failures(owner, entries)
    }

    /// Replaces the entries of the runs that were made. Those of other runs stay, while their file exists.
    pub(crate) fn save(&self, runs: Vec<Failures>) -> Result<usize, Box<Finding>> {
        let was_run: foldhash::HashSet<_> = runs
            .iter()
            .map(|Failures((path, fixture), _)| (path, fixture))
            .collect();
        let kept = self
            .entries
            .iter()
            .filter(|entry| !was_run.contains(&entry.owner()) && !self.is_orphan(entry));
        let mut entries: Vec<_> = kept.chain(runs.iter().flat_map(|run| &run.1)).collect();
        entries.sort();
        let lines: Vec<_> = entries
            .iter()
            .map(|entry| format!("\n    {}", serde_json::json!(entry)))
            .collect();
        files::write(
            &self.path,
            &format!(
                "{{\n  \"version\": {VERSION},\n  \"failures\": [{}\n  ]\n}}\n",
                lines.join(",")
            ),
        )?;
        Ok(entries.len())
    }

    /// A warning for each file that has entries and is gone.
    pub(crate) fn orphans(&self) -> impl Iterator<Item = Finding> {
        let by_file = self
            .entries
            .chunk_by(|a, b| a.path == b.path)
            .filter(|entries| self.is_orphan(&entries[0]));
        by_file.map(|entries| {
            let message = format!(
                "the baseline has {} of `{}`, which is gone",
                count(entries.len(), "failure"),
                entries[0].path
            );
            Finding::warning(Rule::BaselineEntryGone, message)
        })
    }

    fn is_orphan(&self, entry: &Entry) -> bool {
        let is_file = !entry.path.contains(':') && entry.path != "stdin";
        is_file && !folder_of(&self.path).join(&entry.path).exists()
    }
}

impl Entry {
    fn of((path, fixture): &(String, String), finding: &Finding, mask: &Mask) -> Self {
        let (check, found) = match &finding.key {
            Some(key) => (key.subject.to_string(), key.found.to_string()),
            None => (finding.event.clone().unwrap_or_default(), String::new()),
        };
        let short = |text: &str| match mask.apply(text) {
            long if long.chars().nth(LONGEST_VALUE).is_some() => {
                format!("{} #{}", clip(&long, LONGEST_VALUE), digest(&long))
            }
            short => short.into(),
        };
        Self {
            path: path.clone(),
            fixture: fixture.clone(),
            rule: finding.rule.name().into(),
            check: short(&check),
            found: short(&found),
        }
    }

    fn owner(&self) -> (&String, &String) {
        (&self.path, &self.fixture)
    }
}

fn read(path: &Path) -> Result<Vec<Entry>, Box<Finding>> {
    #[derive(Deserialize)]
    struct File<Failures> {
        version: u64,
        failures: Failures,
    }
    let advice = || "To start one, run again with `--update-baseline`.".to_owned();
    let source = files::read_input(path)
        .map_err(|finding| finding.help(advice()))?
        .source;
    let invalid = |why: String| {
        Finding::error(
            Rule::InvalidBaseline,
            format!("cannot read the baseline `{}`: {why}", name_of(path)),
        )
    };
    let File { version, .. } =
        serde_json::from_str::<File<Option<serde::de::IgnoredAny>>>(&source.text)
            .map_err(|error| invalid(error.to_string()))?;
    if version != VERSION {
        return Err(Box::new(
            invalid(format!(
                "it has version {version}, and this auic reads {VERSION}"
            ))
            .help("Upgrade auic.".to_owned()),
        ));
    }
    Ok(serde_json::from_str::<File<_>>(&source.text)
        .map_err(|error| invalid(error.to_string()))?
        .failures)
}
