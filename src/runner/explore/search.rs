//! One exploration, from its seed to a finished suite.

use std::{path::PathBuf, time::Instant};

use indexmap::IndexMap;

use super::{
    generator::Generator,
    known,
    save::{Found, Saver},
    step::{Step, lines_of},
    trial::{Failure, Trial},
};
use crate::{
    diagnostic::Diagnostic,
    finding::{Finding, Rule},
    runner::{
        suite::{
            commands,
            options::{Named, Options},
            packages, pool,
            run::start_target,
            stages::Stages,
        },
        verdict::{
            baseline::{Baseline, Mode},
            causes::CauseGroup,
            outcome::{Run, Suite},
        },
        work::files::name_of,
    },
    text::count,
};

/// So many scenarios for each worker are drawn and kept at a time.
const BATCH: usize = 16;

/// What is asked of `auic explore`.
pub(crate) struct Exploration {
    pub seed: u64,
    pub runs: usize,
    /// Where the specs go.
    pub folder: PathBuf,
}

/// What an exploration tells whoever watches it.
pub(crate) enum Progress<'p> {
    Played,
    /// With what is wrong. It is about to be shrunk.
    Found(&'p str),
}

/// An exploration under way.
struct Search<'s> {
    saver: Saver<'s>,
    progress: &'s (dyn Fn(Progress) + Sync),
    known: foldhash::HashSet<String>,
    /// The run of each cause's spec.
    saved: IndexMap<String, Run>,
    /// Each cause that has not come again, with its warning.
    flaky: IndexMap<String, Finding>,
    totals: Totals,
}

/// Counts of scenarios, but for `events`.
#[derive(Default)]
struct Totals {
    played: usize,
    /// They have no cause but those that the baseline knows.
    passed: usize,
    with_known_causes: usize,
    cut_short: usize,
    /// Of those that passed.
    events: usize,
}

/// The suite has a run for each spec that shows a cause, and one for all the scenarios that passed.
pub(crate) fn explore(
    exploration: &Exploration,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Suite {
    let started = Instant::now();
    let mut suite = Suite::default();
    if let Err(problem) = fill(&mut suite, exploration, options, progress) {
        suite.problems.push(Diagnostic::unplaced(&problem));
    }
    suite.causes = CauseGroup::all_in(&suite.runs);
    suite.duration = started.elapsed();
    suite
}

fn fill(
    suite: &mut Suite,
    exploration: &Exploration,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(), Box<Finding>> {
    let baseline = options
        .baseline
        .as_ref()
        .map(|path| Baseline::open(path, Mode::Check))
        .transpose()?;
    let target = start_target(options, suite)?;
    let for_check = Options {
        compares: false,
        named: Named::OnlySpecFiles,
        ..options.clone()
    };
    let for_exploring = Options {
        compares: true,
        tracer: None,
        ..for_check.clone()
    };
    let checking = Stages {
        options: &for_check,
        target: &*target,
        baseline: None,
    };
    let exploring = Stages {
        options: &for_exploring,
        ..checking
    };
    // What a page did wrong while it was calibrated counts as it does for `check`.
    packages::check(
        &Stages {
            baseline: baseline.as_ref(),
            ..checking
        },
        suite,
    );

    let mut search = Search {
        saver: Saver {
            exploring: &exploring,
            checking: &checking,
            folder: &exploration.folder,
            seed: exploration.seed,
        },
        progress,
        known: known::causes(&exploring, options)?,
        saved: IndexMap::new(),
        flaky: IndexMap::new(),
        totals: Totals::default(),
    };
    let lacks = options.lacks.and(target.lacks());
    let mut generator = Generator::new(exploration.seed, lacks.parts());
    let outcome = search.run(&mut generator, exploration.runs);
    search.report(exploration, generator.pairs_reached(), suite);
    outcome
}

impl Search<'_> {
    fn run(&mut self, generator: &mut Generator, runs: usize) -> Result<(), Box<Finding>> {
        let stages = self.saver.exploring;
        let workers = stages.options.workers;
        while self.totals.played < runs && (!stages.options.fails_fast || self.saved.is_empty()) {
            let size = (runs - self.totals.played).min(BATCH.saturating_mul(workers));
            let batch: Vec<_> = (0..size).map(|_| generator.draw()).collect();
            let progress = self.progress;
            let trials = pool::map(&batch, workers, |steps| {
                let trial = Trial::of_steps(steps, stages)?;
                progress(Progress::Played);
                Ok::<_, Box<Finding>>((trial.failures, trial.run.events, trial.was_cut_short))
            });
            let mut found = Vec::new();
            for (steps, trial) in batch.iter().zip(trials) {
                let (failures, events, was_cut_short) =
                    trial.map_err(|it| it.note(with_steps("It came of these steps:", steps)))?;
                self.totals.cut_short += usize::from(was_cut_short);
                self.note(steps, failures, events, &mut found);
            }
            self.save_each_cause(found)?;
        }
        Ok(())
    }

    /// Counts a scenario, and adds its new failures to those that are `found`.
    fn note(
        &mut self,
        steps: &[Step],
        mut failures: Vec<Failure>,
        events: usize,
        found: &mut Vec<Found>,
    ) {
        let before = failures.len();
        failures.retain(|it| !self.known.contains(&it.cause));
        self.totals.played += 1;
        self.totals.with_known_causes += usize::from(failures.len() < before);
        if failures.is_empty() {
            self.totals.passed += 1;
            self.totals.events += events;
        }
        failures.retain(|it| !self.saved.contains_key(&it.cause));
        found.extend(failures.into_iter().map(|failure| Found {
            steps: steps.into(),
            failure,
        }));
    }

    /// Tries the scenarios of each cause in order, until the failure of one comes again.
    fn save_each_cause(&mut self, mut found: Vec<Found>) -> Result<(), Box<Finding>> {
        while !found.is_empty() {
            let mut causes = foldhash::HashSet::default();
            let is_first = |it: &mut Found| causes.insert(it.failure.cause.clone());
            self.save_all(&found.extract_if(.., is_first).collect::<Vec<_>>())?;
            found.retain(|it| !self.saved.contains_key(&it.failure.cause));
        }
        Ok(())
    }

    /// Shrinks on all the workers, and then writes in order, so that the names of the files are the same in every run.
    fn save_all(&mut self, found: &[Found]) -> Result<(), Box<Finding>> {
        let (saver, progress) = (&self.saver, self.progress);
        let outcomes = pool::map(found, saver.exploring.options.workers, |found| {
            let diagnostic = &found.failure.diagnostic;
            progress(Progress::Found(
                diagnostic.cause_summary().unwrap_or(&diagnostic.message),
            ));
            match saver.earlier_spec(&found.failure) {
                Some(run) => (Some(run), None),
                None => (None, saver.shrink(found)),
            }
        });
        for (Found { steps, failure }, (mut run, shrunk)) in found.iter().zip(outcomes) {
            if let Some(shrunk) = shrunk {
                run = saver.save(&shrunk, &failure.cause)?;
            }
            // A trial may have failed by chance, or the target may have gone while the steps were shrunk.
            if run.is_none() {
                run = saver.save(steps, &failure.cause)?;
            }
            let cause = failure.cause.clone();
            if let Some(run) = run {
                self.flaky.shift_remove(&cause);
                self.saved.insert(cause, run);
            } else {
                self.flaky.entry(cause).or_insert(flaky(steps, failure));
            }
        }
        Ok(())
    }

    fn report(self, exploration: &Exploration, pairs: usize, suite: &mut Suite) {
        let Totals {
            played,
            passed,
            with_known_causes,
            cut_short,
            events,
        } = self.totals;
        let seed = exploration.seed;
        if passed > 0 {
            suite.runs.push(Run {
                fixture_id: format!("{passed} of {}", count(played, "scenario")),
                files: vec![format!("seed:{seed}")],
                events,
                ..Run::default()
            });
        }
        let mut remark = format!(
            "Seed {seed} gave {}, with {pairs} different pairs of steps.",
            count(played, "scenario")
        );
        if with_known_causes > 0 {
            remark +=
                &format!(" In {with_known_causes}, a cause that the baseline knows was ignored.");
        }
        if cut_short > 0 {
            remark += &format!(" {cut_short} ended early, at a failure or a missing control.");
        }
        suite.remarks.extend((played > 0).then_some(remark));
        if !self.saved.is_empty() {
            let folder = name_of(&exploration.folder);
            let flag = self.saver.checking.options.target_flag.as_deref();
            let flag = flag.map(|it| commands::flag("--target", it));
            suite.remarks.push(format!(
                "`{folder}` has a spec for each cause. To see them fail: auic check {folder}{}",
                flag.unwrap_or_default()
            ));
        } else if played > 0 && cut_short == played {
            let finding = Finding::error(
                Rule::NothingToCheck,
                "no scenario could be played to its end",
            );
            suite.problems.push(Diagnostic::unplaced(&finding.help(
                "Fix the failures that stop them, also those that the baseline knows.".to_owned(),
            )));
        }
        suite.runs.extend(self.saved.into_values());
        let warnings = self.flaky.into_values();
        suite
            .problems
            .extend(warnings.map(|it| Diagnostic::unplaced(&it)));
    }
}

fn flaky(steps: &[Step], failure: &Failure) -> Finding {
    let Diagnostic { message, rule, .. } = &failure.diagnostic;
    let message = format!("a failure did not come again when it was replayed: {message}");
    let note = format!("It broke `{}` once, in these steps:", rule.name());
    Finding::warning(Rule::FlakyFailure, message).note(with_steps(&note, steps))
}

fn with_steps(text: &str, steps: &[Step]) -> String {
    format!(
        "{text}\n  {}",
        lines_of(steps).join("\n  ").replace("\n  \n", "\n")
    )
}
