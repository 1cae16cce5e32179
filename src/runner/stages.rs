//! One fixture, through every stage.

use std::time::Instant;

use super::{Counts, Job, Options, Run, Stream, assertions::Assertions, waivers, with_stream};
use crate::{
    contract::{Category, Finding, Rule},
    diagnostic::{Diagnostic, printable},
    spec::Check,
    target::Reference,
    text::count,
};

/// The error is what kept the fixture from being checked at all.
pub fn run(job: &Job, options: &Options) -> Result<Run, Box<Finding>> {
    let started = Instant::now();
    let checks = job.plan().map_or(&[][..], |plan| &plan.checks);
    with_stream(job.read()?, |stream, mut findings| {
        if let Some(span) = stream.fixture.lacks_expected.filter(|_| job.spec.is_none()) {
            let finding =
                Finding::error(Rule::InvalidFixture, "the fixture has no `expected`, and no spec says what to expect");
            findings.push(
                finding
                    .at(span, "in this object")
                    .help(r#"Add `"expected": {"status": "completed"}`, or write a spec."#.to_owned()),
            );
        }
        stream.waive(job, &mut findings);

        let is_closed = stream.fixture.is_broken || findings.iter().any(stops_the_replay);
        let mut counts = Counts::default();
        if is_closed {
            let skipped = skipped_assertions(checks, &findings);
            findings.extend(skipped);
        } else {
            let mut assertions = Assertions::new(stream, checks);
            let fault = assertions.run(&mut Reference::new(stream.delivery, stream.end)).err();
            findings.extend(assertions.findings.into_iter().chain(fault.map(|fault| *fault)));
            counts = assertions.counts;
        }
        let _ = options;

        let sources = [job.spec_sources(), stream.sources].concat();
        let safe = |text: &str| printable(&stream.mask.apply(text));
        Ok(Run {
            fixture_id: safe(&stream.fixture.id),
            spec: job.spec_name().as_deref().map(printable),
            files: stream.sources.iter().map(|source| printable(&source.name)).collect(),
            cases: job.plan().iter().flat_map(|plan| &plan.cases).map(|case| safe(case)).collect(),
            diagnostics: Diagnostic::of_all(&findings, &sources, stream.mask),
            counts,
            events: stream.delivery.applied.len(),
            assertions: checks.len(),
            is_closed,
            duration: started.elapsed(),
        })
    })
}

impl Stream<'_> {
    pub fn waive(&self, job: &Job, findings: &mut Vec<Finding>) {
        let own = waivers::of_fixture(self);
        let all: Vec<_> = job.plan().iter().flat_map(|plan| &plan.waivers).chain(&own).collect();
        waivers::apply(&all, self, findings);
    }
}

/// A state folded from events in an illegal order means nothing. A gap only makes it stale.
fn stops_the_replay(finding: &Finding) -> bool {
    let is_order = finding.rule.category() == Some(Category::Sequence) && finding.rule != Rule::SequenceGap;
    finding.is_error() && (is_order || finding.rule == Rule::InputLimit)
}

/// If all that stopped the fixture was foreseen, its assertions would otherwise pass without running.
fn skipped_assertions(checks: &[Check], findings: &[Finding]) -> Option<Finding> {
    let first = checks.first().filter(|_| !findings.iter().any(Finding::is_error))?;
    let message =
        format!("{} cannot run, because the fixture stops after validation", count(checks.len(), "assertion"));
    Some(Finding::error(Rule::AssertionsSkipped, message).at(first.span, "never evaluated"))
}
