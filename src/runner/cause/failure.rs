//! One failure, tried again on other states to learn what it comes from.

use super::{Moment, Tracing, state_view::StateView};
use crate::{
    finding::{Divergence, Finding, Origin, Owner, Rule, Subject},
    fixture::Point,
    runner::check::{expectations, triggers},
    spec::{Check, When},
    text::without_indices,
    view::{Dom, Frame, Selector},
};

/// An error that may come from the target's state.
pub(super) struct TracedFailure<'c> {
    /// Its place among the findings.
    pub index: usize,
    test: Test<'c>,
}

/// What failed.
enum Test<'c> {
    Assertion(&'c Check),
    /// Something that the fixture itself says of its end.
    Expectation,
    /// `--compare`, at this field.
    Comparison(String),
    /// The invariant that one batch gives what single events give, at this field.
    Invariant(String),
    /// React has met this key on two children of one element.
    RepeatedKey(String),
}

pub(super) fn is_expectation(finding: &Finding) -> bool {
    matches!(
        finding.rule,
        Rule::ExpectedNotMet | Rule::FinalReadModelDiffers | Rule::SnapshotDisagrees
    )
}

impl<'c> TracedFailure<'c> {
    /// `None` for a finding that is no error, or that owes nothing to the state.
    pub(super) fn of(findings: &[Finding], index: usize, tracing: &Tracing<'c>) -> Option<Self> {
        let finding = &findings[index];
        if !finding.is_error() {
            return None;
        }
        let test = match (&finding.key.as_ref()?.subject, finding.origin.as_deref()) {
            (Subject::Assertion { .. }, _) => {
                let check = tracing.checks[tracing.position_of_check(finding)?];
                // The reference is no page, so it would fail whatever the cause.
                if check.is_about_page() {
                    return None;
                }
                Test::Assertion(check)
            }
            (Subject::Difference { path, .. }, _) => Test::Comparison(without_indices(path)),
            (_, Some(Origin::Field(field))) if finding.rule == Rule::IncrementalDiffers => {
                Test::Invariant(field.clone())
            }
            _ if is_expectation(finding) => Test::Expectation,
            _ if finding.rule == Rule::ReactComplains => {
                let (_, rest) = finding.message.split_once("the same key, `")?;
                Test::RepeatedKey(rest.split_once('`')?.0.into())
            }
            _ => return None,
        };
        Some(Self { index, test })
    }

    /// Where to compare the target with the reference. For an `eventually`, that is where it should have held.
    pub(super) fn point(&self, tracing: &Tracing, finding: &Finding) -> Option<Point> {
        if let Test::Assertion(check) = self.test
            && let When::Start | When::Eventually = check.when
            && let Some(point) = triggers::on_reference(tracing.stream, check)
        {
            return Some(point);
        }
        match &finding.after {
            Some(id) => tracing.stream.delivery.point_after(id),
            None => Some(Point::End),
        }
    }

    /// Gives the finding its owner and origin, as far as they can be told.
    pub(super) fn judge(&self, tracing: &Tracing, moment: &Moment, findings: &mut [Finding]) {
        let finding = &findings[self.index];
        let verdict = match &self.test {
            Test::Assertion(check) if check.is_about_dom() => {
                self.judge_dom(check, tracing, moment, findings)
            }
            Test::Assertion(_) | Test::Expectation => self.judge_state(tracing, moment, finding),
            Test::Comparison(field) => {
                Blame::State(moment.divergences.and_then(|it| it.around(field)))
            }
            Test::Invariant(field) => Blame::State(moment.divergences.and_then(|it| it.at(field))),
            Test::RepeatedKey(_) => {
                let faithful = StateView::new(moment.target.state(), moment.target.events());
                let fails_on = |frame| self.retry(tracing, frame, finding).is_some();
                if !fails_on(&faithful) || fails_on(moment.reference) {
                    return;
                }
                Blame::State(self.divergence_behind(tracing, moment, finding, finding))
            }
        };

        let finding = &mut findings[self.index];
        match verdict {
            Blame::Shared => {
                finding.owner = Some(Owner::StreamOrSpec);
                let note = "The reference fails this too, so look at the stream or the spec, not at the target.";
                finding.notes.push(note.into());
            }
            Blame::State(divergence) => {
                if matches!(self.test, Test::Assertion(check) if check.is_about_dom())
                    || matches!(self.test, Test::RepeatedKey(_))
                {
                    finding.owner = Some(Owner::Projection);
                    let note = "The state is to blame: the reference's view of it fails this too.";
                    finding.notes.push(note.into());
                }
                if let Some(divergence) = divergence {
                    finding.origin = Some(Box::new(Origin::State(divergence)));
                }
            }
            Blame::View(origin) => finding.origin = origin.map(Box::new),
        }
    }

    fn judge_state(&self, tracing: &Tracing, moment: &Moment, finding: &Finding) -> Blame {
        if self.retry(tracing, moment.reference, finding).is_some() {
            return Blame::Shared;
        }
        Blame::State(self.divergence_behind(tracing, moment, finding, finding))
    }

    fn judge_dom(
        &self,
        check: &Check,
        tracing: &Tracing,
        moment: &Moment,
        findings: &[Finding],
    ) -> Blame {
        let finding = &findings[self.index];
        let faithful = StateView::new(moment.target.state(), moment.target.events());
        let breach = breach_behind(check, [&faithful, moment.target], findings);
        let Some(on_faithful) = self.retry(tracing, &faithful, finding) else {
            return Blame::View(breach);
        };
        let fails_alike = found(&on_faithful) == found(finding);
        // The view has added a fault of its own to that of the state.
        if !fails_alike && breach.is_some() {
            return Blame::View(breach);
        }
        if self.retry(tracing, moment.reference, finding).is_none() {
            return Blame::State(self.divergence_behind(tracing, moment, finding, &on_faithful));
        }
        // The reference cannot speak for classes and words that are the view's own.
        if check.names_only_the_contract() && fails_alike {
            Blame::Shared
        } else {
            Blame::View(None)
        }
    }

    /// Puts each divergence by itself into the reference's state, and sees which makes the test fail.
    /// Of several, it prefers one that makes it fail as `like` does.
    fn divergence_behind(
        &self,
        tracing: &Tracing,
        moment: &Moment,
        finding: &Finding,
        like: &Finding,
    ) -> Option<Divergence> {
        let divergences = moment.divergences?;
        let retry_on = |state: &serde_json::Value| {
            let frame = StateView::new(state.into(), moment.reference.events());
            self.retry(tracing, &frame, finding)
        };
        // Without the parts that the target lacks, the reference may fail whatever departs.
        if retry_on(divergences.reference_state()).is_some() {
            return None;
        }
        let mut first = None;
        for alone in divergences.each_alone() {
            match retry_on(&alone.state) {
                Some(again) if found(&again) == found(like) => return alone.divergence.clone(),
                Some(_) if first.is_none() => first = Some(alone),
                _ => {}
            }
        }
        first?.divergence.clone()
    }

    /// Repeats the check on another frame, and gives its finding if it fails there.
    fn retry(&self, tracing: &Tracing, frame: &dyn Frame, finding: &Finding) -> Option<Finding> {
        if let Test::Assertion(check) = self.test {
            let event = finding
                .after
                .as_deref()
                .and_then(|id| tracing.stream.event(id));
            if let When::AfterEach(trigger) = &check.when
                && !trigger.matches(frame, event?).ok()?
            {
                return None;
            }
            return check.run(frame, event).ok().flatten();
        }
        if let Test::RepeatedKey(key) = &self.test {
            return repeats_an_item(frame.dom().ok()?, key).then(|| finding.clone());
        }
        let subject_of = |finding: &Finding| Some(finding.key.as_ref()?.subject.clone());
        let unmet = expectations::check_without(tracing.lacks, tracing.stream, frame.state());
        unmet
            .into_iter()
            .find(|it| it.rule == finding.rule && subject_of(it) == subject_of(finding))
    }
}

/// Where the fault lies.
enum Blame {
    /// The reference fails too.
    Shared,
    State(Option<Divergence>),
    View(Option<Origin>),
}

/// Whether two siblings have the same `data-` attributes, and a React key has the value of one of those in it.
fn repeats_an_item(dom: &Dom, key: &str) -> bool {
    let mut seen = foldhash::HashSet::default();
    dom.elements().any(|element| {
        let data: Vec<_> = element
            .attributes()
            .filter(|(name, value)| name.starts_with("data-") && !value.is_empty())
            .collect();
        data.iter().any(|(_, value)| key.contains(value))
            && !seen.insert((element.parent().map(|it| it.id), data))
    })
}

/// What a failure says that it found.
fn found(finding: &Finding) -> Option<&str> {
    finding.labels.first().map(|label| label.text.as_str())
}

/// The breach of the DOM contract that makes a check fail, if just one in this fixture could.
/// What the check selects may be in only one of the two views.
fn breach_behind(check: &Check, views: [&dyn Frame; 2], findings: &[Finding]) -> Option<Origin> {
    let doms = [views[0].dom().ok()?, views[1].dom().ok()?];
    let errors = findings.iter().filter(|finding| finding.is_error());
    let mut suspect = None;
    for origin in errors.filter_map(|finding| finding.origin.as_deref()) {
        if let Origin::View { selector, aspect } = origin
            && suspect != Some(origin)
            && let Ok(selector) = Selector::parse(selector)
            && doms
                .iter()
                .any(|dom| check.depends_on(aspect, &selector, dom))
        {
            if suspect.is_some() {
                return None;
            }
            suspect = Some(origin);
        }
    }
    suspect.cloned()
}
