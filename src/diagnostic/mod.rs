//! Findings made fit to show: placed in their files, clipped, and with secrets masked.

mod excerpt;
mod manual;
mod mask;

use std::sync::Arc;

pub(crate) use excerpt::Excerpt;
pub(crate) use manual::Page;
pub(crate) use mask::{Mask, printable};

use crate::{
    finding::{Finding, Rule, Severity},
    text::{Source, clip},
};

const SHOWN_PER_RULE: usize = 20;

/// The one type that every renderer takes. All of its text is safe to print.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub event: Option<String>,
    /// The first is the diagnostic's place.
    pub excerpts: Vec<Excerpt>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<String>,
    pub case: Option<String>,
    /// How many more of its rule were left out after it.
    pub omitted: usize,
}

impl Diagnostic {
    pub(crate) fn new(finding: &Finding, sources: &[Arc<Source>], mask: &Mask) -> Self {
        let lines = |text: &String| {
            mask.apply(&clip(text, 6000))
                .lines()
                .map(printable)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let line =
            |text: &String| clip(&printable(&mask.apply(&clip(text, 2000))), 700).into_owned();
        let excerpts = finding.labels.iter().filter_map(|label| {
            sources.iter().find_map(|source| {
                Some(Excerpt::new(
                    source,
                    source.range_of(label.span)?,
                    line(&label.text),
                    mask,
                ))
            })
        });
        Self {
            rule: finding.rule,
            severity: finding.severity,
            message: line(&finding.message),
            event: finding.event.as_ref().map(line),
            excerpts: excerpts.collect(),
            notes: finding.notes.iter().map(lines).collect(),
            help: finding
                .help
                .as_ref()
                .map(lines)
                .or_else(|| Page::of(finding.rule.name())?.advice()),
            fix: finding.fix.clone(),
            case: finding.case.as_ref().map(line),
            omitted: 0,
        }
    }

    /// For a finding that points into no file.
    pub(crate) fn unplaced(finding: &Finding) -> Self {
        Self::new(finding, &[], &Mask::default())
    }

    /// At most twenty of a rule. A case's first error is always kept, so that no case seems to pass.
    pub(crate) fn of_all(findings: &[Finding], sources: &[Arc<Source>], mask: &Mask) -> Vec<Self> {
        let mut diagnostics: Vec<Self> = Vec::new();
        let mut shown = foldhash::HashMap::<_, (usize, usize)>::default();
        let mut failed_cases = foldhash::HashSet::default();
        for finding in findings {
            let (count, last) = shown
                .entry((finding.rule, finding.severity as u8))
                .or_default();
            let is_first_of_case = finding.is_error() && failed_cases.insert(&finding.case);
            if *count < SHOWN_PER_RULE || is_first_of_case {
                (*count, *last) = (*count + 1, diagnostics.len());
                diagnostics.push(Self::new(finding, sources, mask));
            } else {
                diagnostics[*last].omitted += 1;
            }
        }
        for diagnostic in diagnostics
            .iter_mut()
            .filter(|diagnostic| diagnostic.omitted > 0)
        {
            diagnostic.message += &format!(" (and {} more of this rule)", diagnostic.omitted);
        }
        diagnostics
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn owner(&self) -> Option<&'static str> {
        self.rule.category().map(|category| category.owner())
    }
}
