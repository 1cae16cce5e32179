//! What a spec `needs`, held against what the target lacks.

use indexmap::IndexMap;

use crate::{
    contract::Part,
    diagnostic::{Mask, printable},
    runner::{check::lacks::Lacks, work::job::Job},
    spec::{Check, Need},
    text::{code_list, quote},
};

/// A spec or a case that was not run. Its text is masked and printable.
pub(crate) struct Skip {
    /// `None` for the whole spec.
    pub case: Option<String>,
    /// What it needs, and the target lacks.
    pub parts: Vec<Part>,
    /// Where the first of them is named. Lines and columns count from 1.
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// The needs of one job that the target does not meet, by their case.
pub(crate) struct UnmetNeeds<'j> {
    job: &'j Job,
    by_case: IndexMap<Option<&'j str>, Vec<&'j Need>>,
}

impl Skip {
    /// "needs `mcp`, which the target lacks".
    pub(crate) fn reason(&self) -> String {
        let parts = code_list(self.parts.iter().map(|part| part.name()), "and");
        format!("needs {parts}, which the target lacks")
    }

    /// The reason, after what it is about.
    pub(crate) fn message(&self) -> String {
        match &self.case {
            Some(case) => format!("the case {} {}", quote(case), self.reason()),
            None => format!("the spec {}", self.reason()),
        }
    }
}

impl<'j> UnmetNeeds<'j> {
    pub(crate) fn of(job: &'j Job, lacks: Lacks) -> Self {
        let mut by_case = IndexMap::<_, Vec<&Need>>::new();
        for need in job.plan().into_iter().flat_map(|plan| &plan.needs) {
            if lacks.contains(need.part) {
                let needs = by_case.entry(need.case.as_deref()).or_default();
                if needs.iter().all(|earlier| earlier.part != need.part) {
                    needs.push(need);
                }
            }
        }
        if by_case.contains_key(&None) {
            by_case.retain(|case, _| case.is_none());
        }
        Self { job, by_case }
    }

    pub(crate) fn skips_the_spec(&self) -> bool {
        self.by_case.contains_key(&None)
    }

    /// The checks of the job that can still run.
    pub(crate) fn checks_left(&self) -> Vec<&'j Check> {
        if self.skips_the_spec() {
            return Vec::new();
        }
        let checks = self.job.checks().iter();
        checks
            .filter(|check| !self.by_case.contains_key(&check.case.as_deref()))
            .collect()
    }

    /// Whether all that the spec asserts is skipped, as a whole or case by case.
    pub(crate) fn skips_everything(&self) -> bool {
        let asserts_of_the_stream = self.job.plan().is_some_and(|plan| {
            !plan.surfaces.is_empty() || plan.waivers.iter().any(|waiver| waiver.is_required)
        });
        let skips_every_check = !self.by_case.is_empty() && self.checks_left().is_empty();
        self.skips_the_spec() || (skips_every_check && !asserts_of_the_stream)
    }

    /// What the reports say of them.
    pub(crate) fn skips(&self, mask: &Mask) -> Vec<Skip> {
        let mut skips = Vec::new();
        for (case, needs) in &self.by_case {
            for source in self.job.spec_sources() {
                if let Some(range) = source.range_of(needs[0].span) {
                    let (line, column) = source.position(range.start);
                    skips.push(Skip {
                        case: case.map(|case| printable(&mask.apply(case))),
                        parts: needs.iter().map(|need| need.part).collect(),
                        file: printable(&source.name),
                        line,
                        column,
                    });
                }
            }
        }
        skips
    }
}
