//! One fixture, through every stage.

use std::time::{Duration, Instant};

use super::{commands, options::Options, unmatched};
use crate::{
    contract::Play,
    diagnostic::{Diagnostic, printable},
    finding::{Category, Finding, Owner, Rule},
    protocol::Decoded,
    runner::{
        cause::Tracing,
        check::{
            assertions::Assertions,
            counts::Counts,
            failure_ranges::Tracking,
            recording,
            stream::{Conversations, Loaded, Stream},
        },
        snapshot::{SnapshotFile, SnapshotOutcome},
        verdict::{
            baseline::{Baseline, Failures, Tested},
            outcome::Run,
            skips::UnmetNeeds,
            waivers,
        },
        work::job::{Content, Job},
    },
    spec::Check,
    target::{Ability, LogLine, Target},
    text::count,
};

/// What every fixture of a run is checked with.
#[derive(Clone, Copy)]
pub(crate) struct Stages<'s> {
    pub options: &'s Options,
    pub target: &'s dyn Target,
    pub baseline: Option<&'s Baseline>,
}

/// One conversation that has been checked.
pub(crate) struct Checked {
    pub run: Run,
    /// Its failures, if a baseline is being updated.
    pub failures: Option<Failures>,
    /// A failure kept the rest of it from being checked.
    pub was_stopped: bool,
}

/// What came of a conversation on the target, besides findings.
struct Replayed {
    counts: Counts,
    left_out: Vec<&'static str>,
    log: Vec<LogLine>,
    /// A failure kept the rest of it from being checked.
    was_stopped: bool,
}

impl Stages<'_> {
    /// Checks each conversation of a job. The error is what kept them from being checked at all.
    pub(crate) fn run(&self, job: &Job) -> Result<Vec<Checked>, Box<Finding>> {
        let started = Instant::now();
        let loaded = match &job.content {
            Content::Live(chat) => Loaded::of_exchange(chat, &chat.run(), self.options.from),
            Content::Scenario(scenario) => Loaded::of_scenario(scenario, job.spec_sources()),
            _ => return self.run_on(job, job.read()?),
        };
        let mut checked = self.check(job, &loaded)?;
        checked.run.duration = started.elapsed();
        Ok(vec![checked])
    }

    /// As [`Self::run`], with the job's parts already read.
    pub(crate) fn run_on(
        &self,
        job: &Job,
        parts: Vec<Decoded>,
    ) -> Result<Vec<Checked>, Box<Finding>> {
        let mut started = Instant::now();
        let conversations = Conversations::in_parts(parts).choose(job.conversation())?;
        let mut runs = Vec::new();
        for loaded in conversations.load(self.options.from) {
            let mut checked = self.check(job, &loaded)?;
            checked.run.duration = started.elapsed();
            started = Instant::now();
            runs.push(checked);
        }
        Ok(runs)
    }

    /// All that is found in one conversation, unmasked, and with none left out.
    pub(crate) fn findings(
        &self,
        job: &Job,
        loaded: &Loaded,
    ) -> Result<Vec<Finding>, Box<Finding>> {
        let (_, findings) = self.check_with_findings(job, loaded)?;
        Ok(findings)
    }

    pub(super) fn check(&self, job: &Job, loaded: &Loaded) -> Result<Checked, Box<Finding>> {
        let (checked, _) = self.check_with_findings(job, loaded)?;
        Ok(checked)
    }

    fn mask_the_targets_secrets(&self, stream: &mut Stream) {
        if let Some(secrets) = self.target.secrets() {
            stream.mask.add(&secrets);
        }
    }

    /// Takes one conversation through every stage after reading.
    pub(crate) fn check_with_findings(
        &self,
        job: &Job,
        loaded: &Loaded,
    ) -> Result<(Checked, Vec<Finding>), Box<Finding>> {
        let (mut stream, mut findings) = loaded.validate(&self.options.harmless);
        self.mask_the_targets_secrets(&mut stream);
        if let Some(plan) = job.plan() {
            stream.props.clone_from(&plan.props);
        }
        let snapshots = self.options.snapshots.as_ref();
        let snapshot = snapshots.and_then(|all| all.file_of(job, loaded));
        let unmet = UnmetNeeds::of(job, self.options.lacks.and(self.target.lacks()));
        if unmet.skips_the_spec() {
            return Ok((self.skip(job, &stream, &unmet), Vec::new()));
        }
        let checks = &unmet.checks_left;

        check_without_target(job, &stream, &mut findings);
        let (mut left_out, mut log) = (Vec::new(), Vec::new());
        let mut was_stopped = true;
        let counts = if stream.fixture.is_broken || findings.iter().any(stops_the_replay) {
            report_skipped_assertions(checks, &mut findings);
            None
        } else {
            let replayed = self.check_on_target(job, checks, &stream, &mut findings)?;
            (left_out, log, was_stopped) = (replayed.left_out, replayed.log, replayed.was_stopped);
            // A key may have come only during this play.
            self.mask_the_targets_secrets(&mut stream);
            Some(replayed.counts)
        };

        let mut differences = Vec::new();
        if let Some(snapshot) = snapshot
            && counts.is_some()
        {
            differences = self.take_snapshot(job, &snapshot, &mut stream, &mut findings)?;
        }

        // Before the baseline, so that it can excuse a warning that was denied.
        self.options.deny_warnings(&mut findings);
        let had_errors = has_errors(&findings);
        let is_disproved = findings
            .iter()
            .any(|it| it.is_error() && it.rule != Rule::ReferenceDiffers);
        let failures = self.apply_baseline(job, &stream, &mut findings);
        let broke_down = findings.iter().any(|finding| finding.rule.is_breakdown());
        let reached_the_end = !was_stopped && !broke_down;
        if !reached_the_end && had_errors && !has_errors(&findings) {
            findings.push(stopped_by_known_failure());
        }
        // Again, for the warnings that the baseline gave rise to.
        self.options.deny_warnings(&mut findings);
        // The snapshot alone says what is known of these, so a baseline neither holds nor excuses them.
        findings.append(&mut differences);
        Tracing::new(&stream, checks, self.options.lacks).trace(self.target, &mut findings);
        note_unused_props(&stream, self.target, &mut findings);
        commands::fill_in(job, &stream, self.options, &mut findings);

        let mut run = describe(job, &stream, &unmet, &findings, counts);
        run.left_out = left_out;
        run.is_disproved = is_disproved;
        run.keep_log(log, &stream.mask);
        if let Some(tracer) = self.options.tracer
            && !self.target.has(Ability::Page)
        {
            let mut session = None;
            if reached_the_end && self.target.has(Ability::LimeState) {
                session = stream.open(self.target, &findings).ok();
            }
            run.trace = Some(tracer(&stream, session, &Diagnostic::shown_of(&findings)));
        }
        Ok((
            Checked {
                run,
                failures,
                was_stopped,
            },
            findings,
        ))
    }

    /// For a spec that needs what the target lacks. Its known failures no longer occur.
    fn skip(&self, job: &Job, stream: &Stream, unmet: &UnmetNeeds) -> Checked {
        let mut findings = Vec::new();
        let failures = self.apply_baseline(job, stream, &mut findings);
        self.options.deny_warnings(&mut findings);
        let run = describe(job, stream, unmet, &findings, Some(Counts::default()));
        Checked {
            run,
            failures,
            was_stopped: false,
        }
    }

    /// Runs the assertions, the DOM contract and the invariants. A target that breaks down on this
    /// fixture is one more finding; the error is a target that will not start.
    fn check_on_target(
        &self,
        job: &Job,
        checks: &[&Check],
        stream: &Stream,
        findings: &mut Vec<Finding>,
    ) -> Result<Replayed, Box<Finding>> {
        let tracking = match self.baseline {
            Some(baseline) => baseline.tracking(Tested::stream(job, stream)),
            None => Tracking::Nothing,
        };
        let mut assertions = Assertions::new(stream, checks, self.options.lacks, tracking);
        if self.options.compares && self.target.has(Ability::LimeState) {
            assertions.compare_with_reference();
        }

        let plays = plays_of(job, stream, findings);
        assertions.is_broken_off = plays.iter().any(|play| !play.sets_chunk_size());
        let mut session = stream.open_to_play(self.target, findings, &plays)?;
        if self.options.tracer.is_some() {
            session.keep_log();
        }
        let outcome = assertions.run(&mut *session);
        findings.append(&mut assertions.findings);
        let was_stopped = outcome.is_err();
        match outcome {
            Ok(()) => {}
            Err(fault) if fault.rule == Rule::TargetUnavailable => return Err(fault),
            Err(fault) => {
                findings.push(*fault);
                report_unplayed_assertions(checks, findings);
            }
        }
        let (left_out, log) = (session.left_out(), session.take_log());
        drop(session);
        findings.extend(unmatched::findings(
            self,
            job,
            stream,
            &assertions.unmatched,
        )?);
        Ok(Replayed {
            counts: assertions.counts,
            left_out,
            log,
            was_stopped,
        })
    }

    /// Gives how the target differs from the snapshot. A breakdown that is new joins the `findings`.
    fn take_snapshot(
        &self,
        job: &Job,
        snapshot: &SnapshotFile,
        stream: &mut Stream,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Finding>, Box<Finding>> {
        let props = stream.props.clone();
        // Specs with different props may share a fixture, which has one snapshot.
        if job.scenario().is_none() {
            stream.props.clear();
        }
        let SnapshotOutcome { fault, differences } =
            snapshot.take(stream, &mut *stream.open(self.target, findings)?)?;
        stream.props = props;
        if !findings.iter().any(|finding| finding.rule.is_breakdown()) {
            findings.extend(fault);
        }
        Ok(differences)
    }

    /// Excuses the failures that the baseline knows, if there is one.
    fn apply_baseline(
        &self,
        job: &Job,
        stream: &Stream,
        findings: &mut Vec<Finding>,
    ) -> Option<Failures> {
        let failures = self.baseline?.apply(Tested::stream(job, stream), findings);
        if self.options.filter.is_some() {
            // The cases that the filter left out may hold the entries that seem to be gone.
            findings.retain(|finding| finding.rule != Rule::BaselineEntryGone);
        }
        failures
    }
}

/// Adds to what validation found, and applies the job's waivers.
fn check_without_target(job: &Job, stream: &Stream, findings: &mut Vec<Finding>) {
    if job.spec.is_none()
        && let Some(span) = stream.fixture.lacks_expected
    {
        let message = "the fixture has no `expected`, and no spec says what to expect";
        let help = r#"Add `"expected": {"status": "completed"}`, or write a spec."#;
        let finding = Finding::error(Rule::InvalidFixture, message)
            .at(span, "in this object")
            .help(help.to_owned());
        findings.push(finding);
    }
    waivers::apply(job, stream, findings);
    if let Some(plan) = job.plan() {
        for (surface, span) in &plan.surfaces {
            findings.extend(recording::check_offer(stream.fixture, *surface, *span));
        }
    }
}

/// The run as reports get it, with every text masked, but with no trace or duration yet.
/// There are no `counts` for a fixture that stopped after validation.
fn describe(
    job: &Job,
    stream: &Stream,
    unmet: &UnmetNeeds,
    findings: &[Finding],
    counts: Option<Counts>,
) -> Run {
    let safe = |text: &str| printable(&stream.mask.apply(text));
    let mut cases = Vec::new();
    let mut assertions = unmet.checks_left.len();
    if let Some(plan) = job.plan() {
        cases.extend(plan.cases.iter().map(|case| safe(case)));
        assertions += plan.surfaces.len();
    }
    // The sources after the files are the bodies that were taken out of them.
    let files = stream.sources.iter().take(job.parts.len().max(1));
    let files = files.map(|source| printable(&source.name));
    let sources = [job.spec_sources(), stream.sources].concat();
    Run {
        fixture_id: safe(&stream.fixture.id),
        spec: job.spec_name().as_deref().map(printable),
        files: files.collect(),
        number: stream.number,
        cases,
        skips: unmet.skips(&stream.mask),
        skips_everything: unmet.skips_everything(),
        diagnostics: Diagnostic::of_run(findings, &stream.name(), &sources, &stream.mask),
        counts: counts.unwrap_or_default(),
        events: stream.delivery.applied.len(),
        assertions,
        stopped_after_validation: counts.is_none(),
        is_recording: stream.fixture.server.is_some(),
        left_out: Vec::new(),
        is_disproved: false,
        trace: None,
        log: Vec::new(),
        duration: Duration::ZERO,
    }
}

/// The reference renders without the spec's props, so that it fails too says nothing of who is to blame.
fn note_unused_props(stream: &Stream, target: &dyn Target, findings: &mut [Finding]) {
    if stream.props.is_empty() {
        return;
    }
    let is_about_the_view = |it: &&mut Finding| it.rule.category() == Some(Category::React);
    for finding in findings.iter_mut().filter(is_about_the_view) {
        if !target.has(Ability::LimeDom) {
            finding
                .notes
                .push("This target takes no `props`. A `node:` target does.".into());
        } else if finding.owner == Some(Owner::StreamOrSpec) {
            finding.owner = None;
        }
    }
}

fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}

/// A state folded from events in an illegal order means nothing. A gap only makes it stale.
fn stops_the_replay(finding: &Finding) -> bool {
    let is_order =
        finding.rule.category() == Some(Category::Sequence) && finding.rule != Rule::SequenceGap;
    finding.is_error() && (is_order || finding.rule == Rule::InputLimit)
}

/// If all that stopped the fixture was foreseen, its assertions would otherwise pass without running.
fn report_skipped_assertions(checks: &[&Check], findings: &mut Vec<Finding>) {
    if let Some(first) = checks.first()
        && !has_errors(findings)
    {
        let message = format!(
            "{} cannot run, because the fixture stops after validation",
            count(checks.len(), "assertion")
        );
        let finding = Finding::error(Rule::AssertionsSkipped, message);
        findings.push(finding.at(first.span, "never evaluated"));
    }
}

/// The spec's `play` statements. One that names an event which is not there is a finding.
fn plays_of(job: &Job, stream: &Stream, findings: &mut Vec<Finding>) -> Vec<Play> {
    let mut plays = Vec::new();
    for (play, span) in job.plan().into_iter().flat_map(|plan| &plan.plays) {
        if let Play::Cut(id) | Play::Close(id) | Play::Status { at: Some(id), .. } = play
            && stream.event(id).is_none()
        {
            findings.push(stream.unknown_event(id).at(*span, "no such event"));
        }
        plays.push(play.clone());
    }
    plays
}

/// A play that stops with only a warning would let the assertions after it pass without running.
fn report_unplayed_assertions(checks: &[&Check], findings: &mut Vec<Finding>) {
    if let Some(last) = checks.last()
        && !has_errors(findings)
    {
        let message = "the play stops before the end, so some assertions cannot run";
        let finding = Finding::error(Rule::AssertionsSkipped, message).at(last.span, "");
        findings.push(finding.help("Add `needs pageApprovals` to the spec.".to_owned()));
    }
}

/// For a fixture that passes only because the baseline excuses what stopped it.
fn stopped_by_known_failure() -> Finding {
    let message = "a known failure stops this fixture, so what comes after it is not checked";
    Finding::warning(Rule::AssertionsSkipped, message)
        .help("Fix that failure first: it can hide any other.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_stops_the_replay_and_a_gap_does_not() {
        for (finding, expected) in [
            (Finding::error(Rule::InputLimit, ""), true),
            (Finding::warning(Rule::InputLimit, ""), false),
            (Finding::error(Rule::SequenceGap, ""), false),
            (Finding::error(Rule::InvalidFixture, ""), false),
        ] {
            assert_eq!(
                stops_the_replay(&finding),
                expected,
                "{}",
                finding.rule.name()
            );
        }
    }
}
