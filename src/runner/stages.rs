//! One fixture, through every stage.

use std::time::Instant;

use super::{
    Counts, Job, Loaded, Options, Run, Stream,
    assertions::Assertions,
    baseline::{Baseline, Failures},
    recording,
    trace::Trace,
    waivers,
};
use crate::{
    diagnostic::{Diagnostic, printable},
    finding::{Category, Finding, Rule},
    protocol::Decoded,
    spec::Check,
    target::Target,
    text::count,
};

pub(crate) struct Stages<'s> {
    pub options: &'s Options,
    pub target: &'s Target,
    pub baseline: Option<&'s Baseline>,
}

impl Stages<'_> {
    /// The error is what kept the fixture from being checked at all.
    pub(crate) fn run(&self, job: &Job) -> Result<(Run, Option<Failures>), Box<Finding>> {
        self.run_on(job, job.read()?)
    }

    /// With the job's parts already read.
    pub(crate) fn run_on(
        &self,
        job: &Job,
        parts: Vec<Decoded>,
    ) -> Result<(Run, Option<Failures>), Box<Finding>> {
        let started = Instant::now();
        let loaded = Loaded::read(parts, self.options.from);
        let (stream, mut findings) = loaded.validate();

        let counts = self.judge(job, &stream, &mut findings)?;
        self.options.deny_warnings(&mut findings);
        let had_errors = findings.iter().any(Finding::is_error);
        let failures = self
            .baseline
            .map(|baseline| baseline.apply(job, &stream.fixture.id, &stream.mask, &mut findings));
        // The cases that a filter left out may hold the entries that seem to be gone.
        findings.retain(|finding| {
            finding.rule != Rule::BaselineEntryGone || self.options.filter.is_none()
        });
        let is_whole = counts.is_some() && !findings.iter().any(|it| it.rule.is_breakdown());
        if !is_whole && had_errors && !findings.iter().any(Finding::is_error) {
            let message =
                "a known failure stops this fixture, so what comes after it is not checked";
            let finding = Finding::warning(Rule::AssertionsSkipped, message);
            findings
                .push(finding.help("Fix that failure first: it can hide any other.".to_owned()));
        }
        self.options.deny_warnings(&mut findings);
        let safe = |text: &str| printable(&stream.mask.apply(text));
        let run = Run {
            fixture_id: safe(&stream.fixture.id),
            spec: job.spec_name().as_deref().map(printable),
            files: stream
                .sources
                .iter()
                .map(|source| printable(&source.name))
                .collect(),
            cases: job
                .plan()
                .iter()
                .flat_map(|plan| &plan.cases)
                .map(|case| safe(case))
                .collect(),
            diagnostics: Diagnostic::of_all(
                &findings,
                &[job.spec_sources(), stream.sources].concat(),
                &stream.mask,
            ),
            counts: counts.unwrap_or_default(),
            events: stream.delivery.applied.len(),
            assertions: job.checks().len() + job.plan().map_or(0, |plan| plan.surfaces.len()),
            is_closed: counts.is_none(),
            is_recording: stream.fixture.server.is_some(),
            trace: self.options.tracer.map(|tracer| {
                Trace::of(
                    tracer,
                    &stream,
                    Some(self.target).filter(|_| is_whole),
                    &findings,
                )
            }),
            duration: started.elapsed(),
        };
        Ok((run, failures))
    }

    /// Adds to what validation found. Gives no counts if the fixture stops there.
    fn judge(
        &self,
        job: &Job,
        stream: &Stream,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Counts>, Box<Finding>> {
        if let Some(span) = stream.fixture.lacks_expected.filter(|_| job.spec.is_none()) {
            let finding = Finding::error(
                Rule::InvalidFixture,
                "the fixture has no `expected`, and no spec says what to expect",
            );
            findings.push(
                finding.at(span, "in this object").help(
                    r#"Add `"expected": {"status": "completed"}`, or write a spec."#.to_owned(),
                ),
            );
        }
        waivers::apply(job, stream, findings);
        let offers = job.plan().into_iter().flat_map(|plan| &plan.surfaces);
        let unoffered: Vec<_> = offers
            .filter_map(|(surface, span)| recording::check_offer(stream.fixture, *surface, *span))
            .collect();
        findings.extend(unoffered);
        if stream.fixture.is_broken || findings.iter().any(stops_the_replay) {
            let skipped = skipped_assertions(job.checks(), findings);
            findings.extend(skipped);
            return Ok(None);
        }
        let mut assertions = Assertions::new(
            stream,
            job.checks(),
            self.options.compares && !self.target.is_reference(),
        );
        assertions.follows_failures = self.baseline.is_some();
        let fault = stream
            .on_target(self.target, findings, |session| assertions.run(session))?
            .err();
        findings.extend(
            assertions
                .findings
                .into_iter()
                .chain(fault.map(|fault| *fault)),
        );
        Ok(Some(assertions.counts))
    }
}

/// A state folded from events in an illegal order means nothing. A gap only makes it stale.
fn stops_the_replay(finding: &Finding) -> bool {
    let is_order =
        finding.rule.category() == Some(Category::Sequence) && finding.rule != Rule::SequenceGap;
    finding.is_error() && (is_order || finding.rule == Rule::InputLimit)
}

/// If all that stopped the fixture was foreseen, its assertions would otherwise pass without running.
fn skipped_assertions(checks: &[Check], findings: &[Finding]) -> Option<Finding> {
    let first = checks
        .first()
        .filter(|_| !findings.iter().any(Finding::is_error))?;
    let message = format!(
        "{} cannot run, because the fixture stops after validation",
        count(checks.len(), "assertion")
    );
    Some(Finding::error(Rule::AssertionsSkipped, message).at(first.span, "never evaluated"))
}
