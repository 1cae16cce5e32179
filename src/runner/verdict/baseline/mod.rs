//! Known failures, so that a team can adopt the check before it has fixed them.

mod entry;
mod excuse;
mod file;
mod first_version;
mod known;
mod name;
mod occurrence;
mod page_suite;
mod points;
mod stored;
mod update;

use std::path::{Path, PathBuf};

use self::{
    entry::Entry,
    file::Contents,
    name::{JobName, RunName},
    occurrence::Occurrence,
    points::PointNames,
};
use crate::{
    diagnostic::Mask,
    finding::{Finding, Rule, Severity},
    runner::{
        check::{failure_ranges::Tracking, stream::Stream},
        work::{
            files::{BUILT_IN, folder_of, name_of},
            job::{Content, Job},
        },
    },
    text::count,
};

/// A baseline file, as it was when the suite started.
pub(crate) struct Baseline {
    path: PathBuf,
    pub mode: Mode,
    contents: Contents,
    /// The jobs of all the shards.
    planned: Vec<JobName>,
}

/// What a suite does with its baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Only the failures that it holds are expected.
    Check,
    /// Every failure is expected, and is written to it.
    Update,
    /// The failures that it holds are the only errors, so that they are traced to their causes.
    OnlyKnown,
}

/// One conversation that has been checked, or one package.
#[derive(Clone, Copy)]
pub(crate) struct Tested<'t, 'f> {
    job: &'t Job,
    id: &'t str,
    mask: &'t Mask,
    stream: Option<&'t Stream<'f>>,
}

/// What an update writes for one run.
pub(crate) struct Failures {
    job: JobName,
    run: RunName,
    /// The fixture's id, masked.
    id: String,
    entries: Vec<Entry>,
}

impl<'t, 'f> Tested<'t, 'f> {
    pub(crate) fn stream(job: &'t Job, stream: &'t Stream<'f>) -> Self {
        Self {
            job,
            id: &stream.fixture.id,
            mask: &stream.mask,
            stream: Some(stream),
        }
    }

    pub(crate) fn package(job: &'t Job, name: &'t str, mask: &'t Mask) -> Self {
        Self {
            job,
            id: name,
            mask,
            stream: None,
        }
    }

    /// Then its ids and times are new in each run.
    fn is_live(self) -> bool {
        matches!(self.job.content, Content::Live(_))
    }
}

impl Baseline {
    /// The file must exist, unless it is to be updated.
    pub(crate) fn open(path: &Path, mode: Mode) -> Result<Self, Box<Finding>> {
        let contents = match mode {
            Mode::Check | Mode::OnlyKnown => Contents::read(path)?,
            Mode::Update => Contents::read_if_there(path)?,
        };
        Ok(Self {
            path: path.into(),
            mode,
            contents,
            planned: Vec::new(),
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.contents.first_version.len() == 0 && self.contents.runs.values().all(Vec::is_empty)
    }

    pub(crate) fn has(&self, rule: Rule) -> bool {
        let mut entries = self.contents.runs.values().flatten();
        entries.any(|entry| entry.name.rule == rule.name())
    }

    /// The specs and bare fixtures that have known failures, and that are still there.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let runs = self
            .contents
            .runs
            .iter()
            .filter(|(_, entries)| !entries.is_empty());
        let names = runs.filter_map(|(run, _)| run.spec.as_deref().or(Some(run.files.first()?)));
        let mut paths = Vec::new();
        for name in names.chain(self.contents.first_version.paths()) {
            let path = folder_of(&self.path).join(name);
            if name.starts_with(BUILT_IN) {
                paths.push(name.into());
            } else if path.is_file() {
                paths.push(path);
            }
        }
        paths
    }

    /// Takes the jobs before they are shared out, to learn which fixtures each spec now names.
    pub(crate) fn plan(&mut self, jobs: &[Job]) {
        let folder = folder_of(&self.path);
        self.planned = jobs.iter().map(|job| JobName::of(job, folder)).collect();
        page_suite::migrate(&mut self.contents.runs, &self.planned);
    }

    /// What the check of this conversation has to keep of a failure that lasts.
    pub(crate) fn tracking(&self, tested: Tested) -> Tracking {
        let (job, run) = self.names_of(tested);
        if self.mode != Mode::Update && self.contents.is_yet_to_migrate(&job, &run) {
            Tracking::History
        } else {
            Tracking::Flaws
        }
    }

    /// Marks the known errors as expected, and adds a warning for each entry that can go.
    /// In an update it marks them all, and gives what is to be written.
    pub(crate) fn apply(&self, tested: Tested, findings: &mut Vec<Finding>) -> Option<Failures> {
        let were_errors: Vec<_> = findings.iter().map(Finding::is_error).collect();
        let failures = self.excuse(tested, findings);
        if self.mode == Mode::OnlyKnown {
            findings.truncate(were_errors.len());
            for (finding, was_error) in findings.iter_mut().zip(were_errors) {
                let is_known = was_error && !finding.is_error();
                finding.severity = if is_known {
                    Severity::Error
                } else {
                    Severity::Expected
                };
            }
        }
        failures
    }

    fn excuse(&self, tested: Tested, findings: &mut Vec<Finding>) -> Option<Failures> {
        let (job, run) = self.names_of(tested);
        let id = tested.mask.apply(tested.id).into_owned();
        if self.mode != Mode::Update && self.contents.is_yet_to_migrate(&job, &run) {
            let known = &self.contents.first_version;
            known.excuse(&job.path, &id, tested.mask, findings);
            return None;
        }
        let points = PointNames::of(tested);
        let occurrences = Occurrence::all_in(findings, tested);
        if self.mode != Mode::Update {
            let known = self.contents.runs.get(&run).map_or(&[][..], Vec::as_slice);
            excuse::excuse(known, &occurrences, &points, findings);
            return None;
        }
        for finding in findings.iter_mut().filter(|it| it.is_error()) {
            finding.severity = Severity::Expected;
        }
        Some(Failures {
            job,
            run,
            id,
            entries: Entry::all_of(&occurrences, &points),
        })
    }

    /// Writes the runs that were made into the file as it is now, and says what it then holds.
    pub(crate) fn save(&self, runs: Vec<Failures>) -> Result<String, Box<Finding>> {
        let _lock = file::lock(&self.path)?;
        let mut contents = Contents::read_if_there(&self.path)?;
        page_suite::migrate(&mut contents.runs, &self.planned);
        update::merge(&mut contents, runs, &self.planned, folder_of(&self.path));
        contents.write(&self.path)?;

        let unmigrated = contents.first_version.len();
        let total = unmigrated + contents.runs.values().map(Vec::len).sum::<usize>();
        let name = name_of(&self.path);
        let mut remark = format!("{name} now holds {}", count(total, "known failure"));
        if unmigrated > 0 {
            remark += &format!(", {unmigrated} of them in version 1 until their specs are updated");
        }
        Ok(remark)
    }

    /// A warning for each file that has entries and is gone.
    pub(crate) fn orphans(&self) -> Vec<Finding> {
        let folder = folder_of(&self.path);
        let mut warnings = self.contents.first_version.orphans(folder);
        for (run, entries) in &self.contents.runs {
            if let Some(file) = run.missing_file(folder)
                && !entries.is_empty()
            {
                warnings.push(orphaned(entries.len(), file, "is gone"));
            }
        }
        warnings
    }

    /// A warning for each fixture that has entries under a spec which now names others.
    pub(crate) fn no_longer_named(&self) -> Vec<Finding> {
        let plan = name::Plan::of(&self.planned);
        let mut warnings = Vec::new();
        for (run, entries) in &self.contents.runs {
            if let Some(spec) = plan.spec_that_dropped(run)
                && run.missing_file(folder_of(&self.path)).is_none()
                && !entries.is_empty()
            {
                let result = format!("`{spec}` no longer names");
                warnings.push(orphaned(entries.len(), &run.files.join(" "), &result));
            }
        }
        warnings
    }

    fn names_of(&self, tested: Tested) -> (JobName, RunName) {
        let job = JobName::of(tested.job, folder_of(&self.path));
        let run = RunName {
            conversation: tested.stream.and_then(|stream| stream.number),
            ..job.runs.clone()
        };
        (job, run)
    }
}

/// The warning for the entries of a file that no run will meet. `result` follows "which".
fn orphaned(entries: usize, file: &str, result: &str) -> Finding {
    let entries = count(entries, "failure");
    let message = format!("the baseline has {entries} of `{file}`, which {result}");
    Finding::warning(Rule::BaselineEntryGone, message)
}
