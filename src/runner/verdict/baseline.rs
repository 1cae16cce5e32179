//! Known failures, so that a team can adopt the check before it has fixed them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    diagnostic::Mask,
    finding::{Finding, Rule, Severity},
    runner::work::{
        files::{self, folder_of, name_of},
        job::Job,
    },
    text::{clip, count, digest},
};

const VERSION: u64 = 1;
/// A longer value is stored as its start and its digest.
const LONGEST_VALUE: usize = 160;

/// A baseline file, as it was when the suite started.
pub(crate) struct Baseline {
    pub path: PathBuf,
    pub mode: Mode,
    /// Sorted.
    entries: Vec<Entry>,
}

/// What a suite does with its baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Only the failures that it holds are expected.
    Check,
    /// Every failure is expected, and is written to it.
    Update,
}

/// One known failure. It holds no wording of ours and no line number, so it outlives edits and releases.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    /// The spec, or else the fixture's file, relative to the baseline.
    path: String,
    fixture: String,
    rule: String,
    check: String,
    found: String,
}

/// The run that an entry belongs to. It sorts as entries do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Owner<'o> {
    path: &'o str,
    fixture: &'o str,
}

/// The failures of one run, under its path and fixture id.
pub(crate) struct Failures {
    path: String,
    fixture: String,
    entries: Vec<Entry>,
}

/// The entries of one run that no finding has matched yet, and how many there are of each.
struct Unmatched<'b>(BTreeMap<&'b Entry, usize>);

impl Baseline {
    /// The file must exist, unless it is to be updated.
    pub(crate) fn open(path: &Path, mode: Mode) -> Result<Self, Box<Finding>> {
        let mut entries = if mode == Mode::Update && !path.exists() {
            Vec::new()
        } else {
            read(path)?
        };
        entries.sort();
        Ok(Self {
            path: path.into(),
            mode,
            entries,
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
        let path = files::relative(job.path(), folder_of(&self.path));
        let fixture = mask.apply(fixture).into_owned();
        let owner = Owner {
            path: &path,
            fixture: &fixture,
        };
        let mut errors: Vec<_> = findings.iter_mut().filter(|it| it.is_error()).collect();
        let entries: Vec<_> = errors
            .iter()
            .map(|error| Entry::of(owner, error, mask))
            .collect();
        match self.mode {
            Mode::Check => {
                let mut gone = excuse(self.entries_of(owner), &mut errors, &entries);
                findings.append(&mut gone);
            }
            Mode::Update => {
                for error in errors {
                    error.severity = Severity::Expected;
                }
            }
        }
        Failures {
            path,
            fixture,
            entries,
        }
    }

    /// Replaces the entries of the runs that were made. Those of other runs stay, while their file exists.
    /// Gives the number of entries that the file now holds.
    pub(crate) fn save(&self, runs: &[Failures]) -> Result<usize, Box<Finding>> {
        let was_run: foldhash::HashSet<_> = runs.iter().map(Failures::owner).collect();
        let kept = self
            .entries
            .iter()
            .filter(|entry| !was_run.contains(&entry.owner()) && !self.is_orphan(entry));
        let new = runs.iter().flat_map(|run| &run.entries);
        let mut entries: Vec<_> = kept.chain(new).collect();
        entries.sort();
        files::write(&self.path, &file_text(&entries))?;
        Ok(entries.len())
    }

    /// A warning for each file that has entries and is gone.
    pub(crate) fn orphans(&self) -> Vec<Finding> {
        let mut warnings = Vec::new();
        for entries in self.entries.chunk_by(|a, b| a.path == b.path) {
            if self.is_orphan(&entries[0]) {
                let message = format!(
                    "the baseline has {} of `{}`, which is gone",
                    count(entries.len(), "failure"),
                    entries[0].path
                );
                warnings.push(Finding::warning(Rule::BaselineEntryGone, message));
            }
        }
        warnings
    }

    fn entries_of(&self, owner: Owner) -> &[Entry] {
        let start = self.entries.partition_point(|entry| entry.owner() < owner);
        let end = self.entries.partition_point(|entry| entry.owner() <= owner);
        &self.entries[start..end]
    }

    fn is_orphan(&self, entry: &Entry) -> bool {
        // A package's fixture is named `package:ID`.
        let is_file = !entry.path.contains(':') && entry.path != "stdin";
        is_file && !folder_of(&self.path).join(&entry.path).exists()
    }
}

/// Marks each error whose entry is `known` as expected. `entries` has one for each of `errors`.
/// Gives a warning for each known entry that is left over.
fn excuse(known: &[Entry], errors: &mut [&mut Finding], entries: &[Entry]) -> Vec<Finding> {
    let mut unmatched = Unmatched::new(known);
    // Exact matches come first, so that a changed failure cannot take another's entry.
    for (error, entry) in errors.iter_mut().zip(entries) {
        if unmatched.take(entry) {
            error.severity = Severity::Expected;
        }
    }
    for (error, entry) in errors.iter_mut().zip(entries) {
        if error.is_error()
            && let Some(old) = unmatched.take_same_check(entry)
        {
            error.notes.push(format!(
                "The baseline has this failure, but what is found has changed. It was: {}",
                old.found
            ));
        }
    }
    unmatched.0.into_keys().map(Entry::gone).collect()
}

impl<'b> Unmatched<'b> {
    fn new(entries: &'b [Entry]) -> Self {
        let mut counts = BTreeMap::new();
        for entry in entries {
            *counts.entry(entry).or_default() += 1;
        }
        Self(counts)
    }

    /// Uses up one copy of the entry, and says whether there was one.
    fn take(&mut self, entry: &Entry) -> bool {
        let Some(left) = self.0.get_mut(entry) else {
            return false;
        };
        *left -= 1;
        if *left == 0 {
            self.0.remove(entry);
        }
        true
    }

    /// Uses up the first entry with the same rule and check, whatever it found, and all its copies.
    fn take_same_check(&mut self, entry: &Entry) -> Option<&'b Entry> {
        let lowest = Entry {
            found: String::new(),
            ..entry.clone()
        };
        let (&next, _) = self.0.range::<Entry, _>(&lowest..).next()?;
        if next.rule != entry.rule || next.check != entry.check {
            return None;
        }
        self.0.remove(next);
        Some(next)
    }
}

impl Entry {
    fn of(owner: Owner, finding: &Finding, mask: &Mask) -> Self {
        let (check, found) = match &finding.key {
            Some(key) => (key.subject.to_string(), key.found.to_string()),
            None => (finding.event.clone().unwrap_or_default(), String::new()),
        };
        Self {
            path: owner.path.into(),
            fixture: owner.fixture.into(),
            rule: finding.rule.name().into(),
            check: shorten(&mask.apply(&check)),
            found: shorten(&mask.apply(&found)),
        }
    }

    fn owner(&self) -> Owner<'_> {
        Owner {
            path: &self.path,
            fixture: &self.fixture,
        }
    }

    /// The warning that this failure no longer occurs.
    fn gone(&self) -> Finding {
        let Self { rule, check, .. } = self;
        let message = format!("a known failure no longer occurs: {rule} `{check}`");
        Finding::warning(Rule::BaselineEntryGone, message)
    }
}

impl Failures {
    fn owner(&self) -> Owner<'_> {
        Owner {
            path: &self.path,
            fixture: &self.fixture,
        }
    }
}

/// The digest keeps apart long values that start alike.
fn shorten(text: &str) -> String {
    if text.chars().nth(LONGEST_VALUE).is_some() {
        format!("{} #{}", clip(text, LONGEST_VALUE), digest(text))
    } else {
        text.into()
    }
}

/// One entry a line, so that a diff of the file shows which failures came and went.
fn file_text(entries: &[&Entry]) -> String {
    let lines: Vec<_> = entries
        .iter()
        .map(|entry| format!("\n    {}", serde_json::json!(entry)))
        .collect();
    let failures = lines.join(",");
    format!("{{\n  \"version\": {VERSION},\n  \"failures\": [{failures}\n  ]\n}}\n")
}

fn read(path: &Path) -> Result<Vec<Entry>, Box<Finding>> {
    #[derive(Deserialize)]
    struct File<Failures> {
        version: u64,
        failures: Failures,
    }

    let advice = "To start one, run again with `--update-baseline`.";
    let input = files::read_input(path).map_err(|finding| finding.help(advice.to_owned()))?;
    let text = &input.source.text;
    let invalid = |why: String| {
        let message = format!("cannot read the baseline `{}`: {why}", name_of(path));
        Finding::error(Rule::InvalidBaseline, message)
    };

    // The version is read first, since another version may have other entries.
    let header: File<Option<serde::de::IgnoredAny>> =
        serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
    let version = header.version;
    if version != VERSION {
        let why = format!("it has version {version}, and this auic reads {VERSION}");
        return Err(Box::new(invalid(why).help("Upgrade auic.".to_owned())));
    }
    let file: File<Vec<Entry>> =
        serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
    Ok(file.failures)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A failure is written `check=found`. The result has a word for each one that occurs now,
    /// then `gone` for each warning.
    fn check(known: &str, now: &str, expected: &str) {
        let owner = Owner {
            path: "a.aui",
            fixture: "a",
        };
        let finding = |failure: &str| {
            let (check, found) = failure.split_once('=').unwrap();
            Finding::error(Rule::ExpectFailed, "").about(check, found)
        };
        let entry = |failure| Entry::of(owner, &finding(failure), &Mask::default());
        let known: Vec<_> = known.split_whitespace().map(entry).collect();
        let entries: Vec<_> = now.split_whitespace().map(entry).collect();
        let mut findings: Vec<_> = now.split_whitespace().map(finding).collect();
        let mut errors: Vec<_> = findings.iter_mut().collect();
        let gone = excuse(&known, &mut errors, &entries);

        let verdict = |finding: &Finding| match finding.severity {
            Severity::Expected => "known",
            Severity::Warning => "gone",
            Severity::Error if finding.notes.is_empty() => "new",
            Severity::Error => "changed",
        };
        let verdicts: Vec<_> = findings.iter().chain(&gone).map(verdict).collect();
        assert_eq!(verdicts.join(" "), expected, "{now}");
    }

    #[test]
    fn each_entry_excuses_one_failure() {
        check("a=1", "a=1", "known");
        check("a=1", "a=1 a=1", "known new");
        check("a=1 a=1", "a=1", "known gone");
        check("a=1", "a=2", "changed");
        check("a=1", "a=2 a=1", "new known");
        check("b=1", "a=1", "new gone");
    }

    #[test]
    fn long_values_that_start_alike_stay_apart() {
        let start = "é".repeat(LONGEST_VALUE);
        assert_eq!(shorten(&start), start);
        assert_ne!(shorten(&format!("{start}a")), shorten(&format!("{start}b")));
    }
}
