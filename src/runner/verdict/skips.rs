//! What a spec `needs`, held against what the target lacks.

use foldhash::HashSet;
use indexmap::IndexMap;

use crate::{
    contract::Part,
    diagnostic::{Mask, printable},
    runner::{check::lacks::Lacks, work::job::Job},
    spec::{Check, Need},
    text::{Span, code_list, quote},
};

/// A spec, a case or a used file that was not run. Its text is masked and printable.
pub(crate) struct Skip {
    pub what: Skipped,
    /// What it needs, and the target lacks.
    pub parts: Vec<Part>,
    /// Where the first of them is named. Lines and columns count from 1.
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// What a [`Skip`] is about.
#[derive(PartialEq, Eq)]
pub(crate) enum Skipped {
    Spec,
    Case(String),
    /// The assertions of the file that has the `needs`.
    UsedFile,
}

/// The needs of one job that the target does not meet.
pub(crate) struct UnmetNeeds<'j> {
    job: &'j Job,
    /// Under `None`, those of the whole spec.
    by_case: IndexMap<Option<&'j str>, Vec<&'j Need>>,
    /// The needs of used files, unless all that they skip is in `by_case`.
    by_place: IndexMap<Span, &'j Need>,
    /// The checks of the job that can still run.
    pub checks_left: Vec<&'j Check>,
}

impl Skip {
    pub(crate) fn case(&self) -> Option<&str> {
        match &self.what {
            Skipped::Case(case) => Some(case),
            Skipped::Spec | Skipped::UsedFile => None,
        }
    }

    /// "needs `mcp`, which the target lacks".
    pub(crate) fn reason(&self) -> String {
        let parts = code_list(self.parts.iter().map(|part| part.name()), "and");
        format!("needs {parts}, which the target lacks")
    }

    /// The reason, after what it is about.
    pub(crate) fn message(&self) -> String {
        match &self.what {
            Skipped::Spec => format!("the spec {}", self.reason()),
            Skipped::Case(case) => format!("the case {} {}", quote(case), self.reason()),
            Skipped::UsedFile => format!("the file `{}` {}", self.file, self.reason()),
        }
    }
}

impl<'j> UnmetNeeds<'j> {
    pub(crate) fn of(job: &'j Job, lacks: Lacks) -> Self {
        let mut unmet = Self {
            job,
            by_case: IndexMap::new(),
            by_place: IndexMap::new(),
            checks_left: Vec::new(),
        };
        for need in job.plan().into_iter().flat_map(|plan| &plan.needs) {
            if lacks.contains(need.part) {
                unmet.add(need.case.as_deref(), need);
            }
        }
        if unmet.skips_the_spec() {
            unmet.by_case.retain(|case, _| case.is_none());
        } else {
            unmet.sort_out_checks(lacks);
        }
        unmet
    }

    fn add(&mut self, case: Option<&'j str>, need: &'j Need) {
        let needs = self.by_case.entry(case).or_default();
        if needs.iter().all(|earlier| earlier.part != need.part) {
            needs.push(need);
        }
    }

    /// A case whose checks all come from skipped files counts as skipped itself.
    fn sort_out_checks(&mut self, lacks: Lacks) {
        let mut in_skipped_files = Vec::new();
        for check in self.job.checks() {
            if self.by_case.contains_key(&check.case.as_deref()) {
                continue;
            }
            match check.file_needs.iter().find(|it| lacks.contains(it.part)) {
                Some(need) => in_skipped_files.push((check.case.as_deref(), need)),
                None => self.checks_left.push(check),
            }
        }
        let checks_left = self.checks_left.iter();
        let cases_left: HashSet<_> = checks_left.map(|it| it.case.as_deref()).collect();
        for (case, need) in in_skipped_files {
            if case.is_some() && !cases_left.contains(&case) {
                self.add(case, need);
            } else {
                self.by_place.insert(need.span, need);
            }
        }
    }

    pub(crate) fn skips_the_spec(&self) -> bool {
        self.by_case.contains_key(&None)
    }

    /// Whether all that is particular to the spec is skipped. A spec with no check of its own
    /// is judged by those of the files that it uses, and by what it asserts of the stream.
    pub(crate) fn skips_everything(&self) -> bool {
        let Some(plan) = self.job.plan() else {
            return false;
        };
        if self.skips_the_spec() {
            return true;
        }
        if plan.checks.iter().any(|check| !check.is_shared) {
            return self.checks_left.iter().all(|check| check.is_shared);
        }
        let asserts_of_the_stream =
            !plan.surfaces.is_empty() || plan.waivers.iter().any(|waiver| waiver.is_required);
        !plan.checks.is_empty() && self.checks_left.is_empty() && !asserts_of_the_stream
    }

    /// What the reports say of them.
    pub(crate) fn skips(&self, mask: &Mask) -> Vec<Skip> {
        let mut skips = Vec::new();
        for (case, needs) in &self.by_case {
            let what = match case {
                Some(case) => Skipped::Case(printable(&mask.apply(case))),
                None => Skipped::Spec,
            };
            skips.extend(self.skip(what, needs));
        }
        for need in self.by_place.values() {
            skips.extend(self.skip(Skipped::UsedFile, &[need]));
        }
        skips
    }

    fn skip(&self, what: Skipped, needs: &[&Need]) -> Option<Skip> {
        let mut sources = self.job.spec_sources().iter();
        let (source, range) = sources.find_map(|it| Some((it, it.range_of(needs[0].span)?)))?;
        let (line, column) = source.position(range.start);
        Some(Skip {
            what,
            parts: needs.iter().map(|need| need.part).collect(),
            file: printable(&source.name),
            line,
            column,
        })
    }
}
