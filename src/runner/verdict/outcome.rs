//! What a check leaves for the reports. All text in it is masked and printable.

use std::time::Duration;

use super::{
    causes::CauseGroup,
    skips::{Skip, Skipped},
};
use crate::{
    diagnostic::{Diagnostic, Mask, printable},
    finding::{Rule, Severity},
    runner::{
        check::{counts::Counts, trace::Trace},
        work::{files::name_of, job::Job},
    },
    target::LogLine,
};

/// The result of one `auic check`.
#[derive(Default)]
pub(crate) struct Suite {
    pub invocation: Invocation,
    /// What the target loaded, a line for each package.
    pub preface: Vec<String>,
    /// In path order.
    pub runs: Vec<Run>,
    /// The errors of the runs by their origin, the largest first.
    pub causes: Vec<CauseGroup>,
    /// A person is to see all the failures of a cause, and not only its first.
    pub shows_every_failure: bool,
    /// What is no conformance result: a spec that does not compile, a missing file.
    pub problems: Vec<Diagnostic>,
    /// Fixtures that `--fail-fast` kept from starting.
    pub skipped: Vec<Run>,
    /// What else the run did, such as writing a baseline.
    pub remarks: Vec<String>,
    pub duration: Duration,
}

/// How a check was started, for a reader who was not there.
#[derive(Default)]
pub(crate) struct Invocation {
    pub command: String,
    pub target: String,
    pub is_on_a_page: bool,
    /// In RFC 3339.
    pub time: String,
    /// Where `auic.toml` is, or would be. `None` for a command that does not say.
    pub settings_file: Option<String>,
}

/// One fixture, with or without a spec.
#[derive(Default)]
pub(crate) struct Run {
    pub fixture_id: String,
    pub spec: Option<String>,
    pub files: Vec<String>,
    /// Which conversation of its files it is, from 1, if they hold several.
    pub number: Option<usize>,
    pub cases: Vec<String>,
    /// What needs a part that the target lacks.
    pub skips: Vec<Skip>,
    /// They hold all that is particular to the spec.
    pub skips_everything: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub counts: Counts,
    /// How many events were applied.
    pub events: usize,
    pub assertions: usize,
    /// It stopped after validation, so no assertion was evaluated.
    pub stopped_after_validation: bool,
    /// The fixture is an App Server recording, so its transport was checked.
    pub is_recording: bool,
    /// It has an error that `--compare` did not bring. The baseline may know it.
    pub is_disproved: bool,
    /// What the protocol of a page could not say of the fixture, in words.
    pub left_out: Vec<&'static str>,
    /// Only if there is to be an HTML report.
    pub trace: Option<Trace>,
    /// What takes the place of the trace on a page.
    pub log: Vec<LogLine>,
    pub duration: Duration,
}

/// What a run comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    Failed,
    /// Nothing failed, but its spec needs what the target lacks, or a known failure stopped it.
    Skipped,
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed = 0,
    Failed = 1,
    CouldNotRun = 2,
}

impl Suite {
    /// A check that could not run outweighs one that failed.
    pub(crate) fn status(&self) -> Status {
        if self.problems.iter().any(Diagnostic::is_error) {
            Status::CouldNotRun
        } else if self.runs.iter().any(Run::has_failed) {
            Status::Failed
        } else {
            Status::Passed
        }
    }

    /// Whether the causes say more than the failures do, each by itself.
    pub(crate) fn has_telling_causes(&self) -> bool {
        self.causes.iter().any(|cause| {
            let errors = cause.errors(&self.runs);
            errors.len() > 1 || errors[0].cause_summary().is_some()
        })
    }

    /// The problems, then each run's errors and warnings.
    pub(crate) fn unexpected(&self) -> impl Iterator<Item = &Diagnostic> {
        self.problems
            .iter()
            .chain(self.runs.iter().flat_map(Run::unexpected))
    }
}

impl Run {
    /// What is known of a job that never starts.
    pub(crate) fn named(job: &Job) -> Self {
        let stem = job.parts[0].path.file_stem().unwrap_or_default();
        let files = job.fixture_paths().map(|path| printable(&name_of(path)));
        let cases = job.plan().into_iter().flat_map(|plan| &plan.cases);
        Self {
            fixture_id: match job.scenario() {
                Some(scenario) => printable(&scenario.name),
                None => printable(&stem.to_string_lossy()),
            },
            spec: job.spec_name().as_deref().map(printable),
            files: files.collect(),
            cases: cases.map(|case| printable(case)).collect(),
            ..Self::default()
        }
    }

    /// Screenshots are large, so a run with nothing to show keeps none.
    pub(crate) fn keep_log(&mut self, log: Vec<LogLine>, mask: &Mask) {
        self.log = log.into_iter().map(|line| line.masked(mask)).collect();
        if self.unexpected().next().is_none() {
            for line in &mut self.log {
                line.screenshot = None;
            }
        }
    }

    pub(crate) fn verdict(&self) -> Verdict {
        let stops_it = |diagnostic: &Diagnostic| diagnostic.rule == Rule::AssertionsSkipped;
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            Verdict::Failed
        } else if self.skips_everything || self.diagnostics.iter().any(stops_it) {
            Verdict::Skipped
        } else {
            Verdict::Passed
        }
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.verdict() == Verdict::Passed
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.verdict() == Verdict::Failed
    }

    /// Why the whole spec was not run, if it was not.
    pub(crate) fn skip_of_spec(&self) -> Option<&Skip> {
        self.skips.iter().find(|skip| skip.what == Skipped::Spec)
    }

    /// The errors and warnings.
    pub(crate) fn unexpected(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity != Severity::Expected)
    }

    /// Some assertions were never evaluated.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.stopped_after_validation || self.diagnostics.iter().any(|it| it.rule.is_breakdown())
    }

    /// The spec, or else the fixture.
    pub(crate) fn path(&self) -> &str {
        match &self.spec {
            Some(spec) => spec,
            None => self.files.first().map_or("", String::as_str),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Finding;

    #[test]
    fn only_errors_decide_the_status() {
        use Severity::{Error, Expected, Warning};

        let one = |severity| {
            let finding = Finding::new(severity, Rule::ExpectFailed, "");
            vec![Diagnostic::unplaced(&finding)]
        };
        for (problem, in_run, expected) in [
            (Warning, Warning, Status::Passed),
            (Warning, Expected, Status::Passed),
            (Warning, Error, Status::Failed),
            (Error, Warning, Status::CouldNotRun),
            (Error, Error, Status::CouldNotRun),
        ] {
            let run = Run {
                diagnostics: one(in_run),
                ..Run::default()
            };
            let suite = Suite {
                runs: vec![run],
                problems: one(problem),
                ..Suite::default()
            };
            assert_eq!(suite.status(), expected, "{problem:?} {in_run:?}");
        }
    }
}
