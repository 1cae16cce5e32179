//! From a failing conversation to the small, masked files that show one of its causes.

use std::{cell::Cell, collections::BTreeSet};

use super::{
    causes::{Failing, ListedCause},
    draft::{Draft, Drafter},
    failure::{KeptFailure, Likeness, is_of_check},
    masking,
    original::{Original, words_of},
    search::{Search, Stopped},
    spec::CutSpec,
};
use crate::{
    diagnostic::{Mask, printable},
    finding::{Category, Finding, Rule, Severity},
    protocol::{InputFormat, Selection},
    runner::{
        check::stream::Loaded,
        work::job::{Content, Job},
    },
    secret::Harmless,
};

/// Takes a conversation through every stage. The error is a target that will not start.
type Checker<'c> = &'c dyn Fn(&Job, &Loaded) -> Result<Vec<Finding>, Box<Finding>>;

/// What conversations are checked with, and who watches.
pub(crate) struct Shrinker<'s> {
    pub format: Option<InputFormat>,
    pub harmless: &'s Harmless,
    pub on_target: Checker<'s>,
    pub on_reference: Checker<'s>,
    pub is_interrupted: &'s dyn Fn() -> bool,
    /// Is told how many records are left, whenever a smaller stream has been found.
    pub progress: &'s dyn Fn(usize),
}

/// The result. All of its text is masked.
pub(crate) struct Shrunk {
    /// The consecutive parts of the conversation.
    pub files: Vec<String>,
    /// All of its spec but the `fixture` statement.
    pub spec: Option<String>,
    pub records_before: usize,
    pub records: usize,
    /// The word for each record that is an event.
    pub words: Vec<String>,
    pub loses_wrapper: bool,
    pub is_har: bool,
    pub ending: Ending,
}

/// How a search ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Smallest,
    /// The smallest stream was found, with a made-up key in place of the secret that leaked.
    StandIn,
    /// With its secrets masked, the stream no longer fails.
    LostByMasking,
    Interrupted,
    TargetGone,
}

/// The shrinking of one failure.
struct Run<'r> {
    shrinker: &'r Shrinker<'r>,
    job: Job,
    original: Original,
    failure: KeptFailure,
    spec: Option<CutSpec>,
    foreseen: BTreeSet<Rule>,
    mask: Mask,
    /// From now on, what is tried is masked.
    is_masked: bool,
    is_target_gone: Cell<bool>,
}

impl Shrinker<'_> {
    /// The error says why this failure cannot be shrunk.
    pub(crate) fn shrink(
        &self,
        failing: Failing,
        cause: &ListedCause,
    ) -> Result<Shrunk, Box<Finding>> {
        let Failing { job, findings, .. } = failing;
        let finding = findings[cause.index].clone();
        let original = Original::new(failing.cuttable, failing.loaded, self.format, self.harmless);
        refuse_absence(&finding, &original)?;

        let is_foreseen =
            |it: &&Finding| it.severity == Severity::Expected && it.rule != finding.rule;
        let foreseen = findings
            .iter()
            .filter(is_foreseen)
            .map(|it| it.rule)
            .collect();
        let spec = CutSpec::of(&job, &finding, &original);
        let on_reference = || (self.on_reference)(&job, &original.loaded);
        let failure = KeptFailure::new(finding, &findings, &job, &original, on_reference)?;
        let mut run = Run {
            shrinker: self,
            job,
            original,
            failure,
            spec,
            foreseen,
            mask: failing.mask,
            is_masked: false,
            is_target_gone: Cell::new(false),
        };
        let (best, ending) = run.search()?;
        run.finish(&best, ending).ok_or_else(|| run.not_repeated())
    }
}

impl Run<'_> {
    /// Masks before it shortens texts, since a secret that has been cut may no longer be known as one.
    fn search(&mut self) -> Result<(Selection, Ending), Box<Finding>> {
        let mut best = self.original.cuttable.whole();
        let suspects = self.suspects();
        let has_failed = self.improve(&mut best, |search| {
            let fails = search.begin(&suspects)?;
            if fails {
                search.cut()?;
            }
            Ok(fails)
        });
        if matches!(has_failed, Ok(false)) {
            return Err(self.not_repeated());
        }
        best = masking::masked(&self.original.cuttable, &best, &self.mask);
        self.is_masked = true;
        let ending = match has_failed.and_then(|_| self.polish(&mut best)) {
            Ok(ending) => ending,
            Err(Stopped) if self.is_target_gone.get() => Ending::TargetGone,
            Err(Stopped) => Ending::Interrupted,
        };
        Ok((best, ending))
    }

    /// Sees that the masked pieces still fail, and then shortens their texts.
    fn polish(&mut self, best: &mut Selection) -> Result<Ending, Stopped> {
        let mut ending = Ending::Smallest;
        if !self.fails(best)? {
            if self.failure.finding.rule.category() != Some(Category::Secret) {
                return Ok(Ending::LostByMasking);
            }
            self.failure.likeness = Likeness::Rule;
            let replaced = masking::with_stand_ins(best);
            if !self.fails(&replaced)? {
                return Ok(Ending::LostByMasking);
            }
            (*best, ending) = (replaced, Ending::StandIn);
        }
        self.improve(best, |search| {
            search.shorten_records(&self.original.cuttable)?;
            search.cut_pieces()
        })?;
        Ok(ending)
    }

    /// Leaves the best so far in `best`, also if the steps are stopped.
    fn improve<T>(&self, best: &mut Selection, steps: impl FnOnce(&mut Search) -> T) -> T {
        let mut test = |selection: &Selection| self.fails(selection);
        let mut search = Search::new(&self.original.groups, std::mem::take(best), &mut test);
        let outcome = steps(&mut search);
        *best = search.best;
        outcome
    }

    /// The pieces that the failure points at.
    fn suspects(&self) -> Vec<usize> {
        let finding = &self.failure.finding;
        let places = finding.labels.iter().map(|label| label.span);
        let ids = [finding.event.as_deref(), finding.after.as_deref()];
        let mut pieces: Vec<_> = places
            .map(|it| self.original.cuttable.piece_at(it))
            .collect();
        pieces.extend(ids.map(|id| self.original.piece_of(id?)));
        pieces.into_iter().flatten().collect()
    }

    /// Whether these pieces give the same failure, and no new one.
    fn fails(&self, selection: &Selection) -> Result<bool, Stopped> {
        let verdict = self.judge(selection);
        // A target that Ctrl-C has cut short seems to have broken down.
        if (self.shrinker.is_interrupted)() {
            return Err(Stopped);
        }
        self.is_target_gone.set(verdict.is_err());
        verdict.map_err(|_| Stopped)
    }

    fn judge(&self, selection: &Selection) -> Result<bool, Box<Finding>> {
        let failure = &self.failure;
        if let Likeness::Stream {
            record: Some(record),
            ..
        } = &failure.likeness
            && selection.pieces.binary_search(record).is_err()
        {
            return Ok(false);
        }
        let Some(draft) = self.draft(selection).filter(|draft| !draft.has_new_error) else {
            return Ok(false);
        };
        let mut job = self.job.clone();
        if let Some(spec) = &self.spec {
            let Some(text) = self.spec_text(spec, &draft) else {
                return Ok(false);
            };
            job.spec = Some(spec.compile(text));
            // A scenario would bring its own plan.
            job.content = Content::Files;
        }
        // The reference is the cheaper to ask.
        if matches!(failure.likeness, Likeness::TargetAlone(_)) {
            let findings = (self.shrinker.on_reference)(&job, &draft.loaded)?;
            if findings.iter().any(|it| is_of_check(it, &failure.finding)) {
                return Ok(false);
            }
        }
        let findings = (self.shrinker.on_target)(&job, &draft.loaded)?;
        let fails = findings.iter().any(|it| failure.is_same(it, &draft))
            && !findings.iter().any(|it| failure.is_new(it, &self.original));
        if fails {
            (self.shrinker.progress)(draft.record_count());
        }
        Ok(fails)
    }

    fn draft(&self, selection: &Selection) -> Option<Draft> {
        let drafter = Drafter {
            original: &self.original,
            failure: &self.failure,
            foreseen: &self.foreseen,
            mask: self.is_masked.then_some(&self.mask),
        };
        drafter.draft(selection)
    }

    fn spec_text(&self, spec: &CutSpec, draft: &Draft) -> Option<String> {
        let text = spec.text(draft, &self.original)?;
        Some(if self.is_masked {
            self.mask.apply(&text).into()
        } else {
            text
        })
    }

    fn finish(&self, best: &Selection, ending: Ending) -> Option<Shrunk> {
        let cuttable = &self.original.cuttable;
        let draft = self.draft(best)?;
        let spec = match &self.spec {
            Some(spec) => Some(self.spec_text(spec, &draft)?),
            None => None,
        };
        let words = words_of(&draft.cuttable, &draft.loaded);
        Some(Shrunk {
            files: draft.files.iter().map(|file| file.text.clone()).collect(),
            spec,
            records_before: cuttable.records_in(&cuttable.whole()).count(),
            records: draft.record_count(),
            words: words.iter().map(|word| printable(word)).collect(),
            loses_wrapper: cuttable.loses_wrapper,
            is_har: cuttable.is_har,
            ending,
        })
    }

    fn not_repeated(&self) -> Box<Finding> {
        let rule = self.failure.finding.rule.name();
        let message = format!("`{rule}` does not occur again when the events are written anew");
        let help = if self.original.cuttable.loses_wrapper {
            "It may lie in what the capture has around its events, such as a header. That is not shrunk."
        } else {
            "It may lie in the file's encoding, or the target may not do the same each time."
        };
        Box::new(Finding::error(Rule::NothingToCheck, message).help(help.to_owned()))
    }
}

/// Any stream that is small enough fails for want of something.
fn refuse_absence(finding: &Finding, original: &Original) -> Result<(), Box<Finding>> {
    let cuttable = &original.cuttable;
    let why = match finding.rule {
        Rule::RejectUnmet
        | Rule::AllowUnused
        | Rule::UnknownEvent
        | Rule::UnknownKey
        | Rule::AssertionsSkipped => "it is about what the stream lacks",
        _ if cuttable.records_in(&cuttable.whole()).next().is_none() => "no event could be read",
        _ => return Ok(()),
    };
    let message = format!("`{}` cannot be shrunk: {why}", finding.rule.name());
    let help = "`auic check` shows the failure. `--cause` chooses another.";
    let refusal = Finding::error(Rule::NothingToCheck, message).help(help.to_owned());
    Err(Box::new(refusal))
}
