//! The first version of the file. Its entries are matched as they always were, until an update replaces them.

use std::{collections::BTreeMap, path::Path};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{name::JobName, orphaned};
use crate::{
    diagnostic::Mask,
    finding::{Finding, Rule, Severity},
    text::{clip, digest},
};

/// A longer value is stored as its start and its digest.
const LONGEST_VALUE: usize = 160;

#[derive(Deserialize)]
pub(super) struct File {
    pub failures: Entries,
}

/// Sorted.
#[derive(Default, Deserialize)]
#[serde(from = "Vec<Entry>")]
pub(super) struct Entries(Vec<Entry>);

/// One known failure.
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

/// The entries of one run that no finding has matched yet, and how many there are of each.
struct Unmatched<'b>(BTreeMap<&'b Entry, usize>);

impl From<Vec<Entry>> for Entries {
    fn from(mut entries: Vec<Entry>) -> Self {
        entries.sort();
        Self(entries)
    }
}

impl Entries {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &impl Serialize> {
        self.0.iter()
    }

    /// The spec or file of each entry.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| entry.path.as_str())
    }

    /// Whether any entry is of this spec or file.
    pub(super) fn has(&self, path: &str) -> bool {
        self.0
            .binary_search_by(|it| it.path.as_str().cmp(path))
            .is_ok()
    }

    /// Marks the known errors as expected, and adds a warning for each entry that no longer occurs.
    pub(super) fn excuse(
        &self,
        path: &str,
        fixture: &str,
        mask: &Mask,
        findings: &mut Vec<Finding>,
    ) {
        let owner = Owner { path, fixture };
        let mut errors: Vec<_> = findings.iter_mut().filter(|it| it.is_error()).collect();
        let entries: Vec<_> = errors
            .iter()
            .map(|error| Entry::of(owner, error, mask))
            .collect();
        let mut gone = excuse(self.entries_of(owner), &mut errors, &entries);
        findings.append(&mut gone);
    }

    /// Drops what the runs that were `made`, each with its fixture's id, have replaced, and what is of a deleted file.
    /// An entry does not say which of a spec's fixtures it is of, so they all stay while any is `waiting` to be run.
    pub(super) fn drop_migrated<'j>(
        &mut self,
        made: &'j [(JobName, String)],
        waiting: impl Iterator<Item = &'j JobName>,
        folder: &Path,
    ) {
        let mut paths = HashSet::default();
        let mut owners = HashSet::default();
        for (
            JobName {
                path, is_partial, ..
            },
            fixture,
        ) in made
        {
            if *is_partial {
                owners.insert(Owner { path, fixture });
            } else {
                paths.insert(path);
            }
        }
        for job in waiting {
            paths.remove(&job.path);
        }
        self.0.retain(|entry| {
            !paths.contains(&entry.path)
                && !owners.contains(&entry.owner())
                && !entry.is_orphan(folder)
        });
    }

    /// A warning for each file that has entries and is gone.
    pub(super) fn orphans(&self, folder: &Path) -> Vec<Finding> {
        let mut warnings = Vec::new();
        for entries in self.0.chunk_by(|a, b| a.path == b.path) {
            if entries[0].is_orphan(folder) {
                warnings.push(orphaned(entries.len(), &entries[0].path, "is gone"));
            }
        }
        warnings
    }

    fn entries_of(&self, owner: Owner) -> &[Entry] {
        let start = self.0.partition_point(|entry| entry.owner() < owner);
        let end = self.0.partition_point(|entry| entry.owner() <= owner);
        &self.0[start..end]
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

    fn is_orphan(&self, folder: &Path) -> bool {
        // A package's fixture is named `package:ID`.
        let is_file = !self.path.contains(':') && self.path != "stdin";
        is_file && !folder.join(&self.path).exists()
    }

    /// The warning that this failure no longer occurs.
    fn gone(&self) -> Finding {
        let Self { rule, check, .. } = self;
        let message = format!("a known failure no longer occurs: {rule} `{check}`");
        Finding::warning(Rule::BaselineEntryGone, message)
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
