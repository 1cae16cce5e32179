//! Traces the failures of one fixture to their origins, and finds who owns them.

mod derived;
mod differences;
mod divergences;
mod failure;
mod points;
mod state_view;

use std::{cell::OnceCell, collections::BTreeMap};

use self::{
    divergences::{Divergences, read_model_at},
    failure::TracedFailure,
};
use super::check::{lacks::Lacks, stream::Stream};
use crate::{
    finding::{Aspect, Category, Finding, Origin, Owner, Rule, Subject},
    fixture::Point,
    projection::Replay,
    spec::Check,
    target::{Ability, ReferenceFrame, Session, Target},
    text::without_indices,
    view::{Fault, Frame},
};

/// What the failures of one fixture are traced with.
pub(super) struct Tracing<'t> {
    stream: &'t Stream<'t>,
    checks: &'t [&'t Check],
    lacks: Lacks,
    /// Where in `checks` each is, by its subject and case.
    positions: OnceCell<foldhash::HashMap<(Subject, Option<String>), usize>>,
}

/// The target and the reference at one point.
struct Moment<'m> {
    target: &'m dyn Frame,
    reference: &'m dyn Frame,
    /// `None` if the stream is too long to compare whole states.
    divergences: Option<&'m Divergences>,
}

impl<'t> Tracing<'t> {
    pub(super) fn new(stream: &'t Stream<'t>, checks: &'t [&'t Check], lacks: Lacks) -> Self {
        Self {
            stream,
            checks,
            lacks,
            positions: OnceCell::new(),
        }
    }

    /// Where in `checks` the one is that gave the finding.
    fn position_of_check(&self, finding: &Finding) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let key = |(position, check): (usize, &&Check)| {
                ((check.subject(), check.case.clone()), position)
            };
            self.checks.iter().enumerate().rev().map(key).collect()
        });
        let subject = finding.key.as_ref()?.subject.clone();
        positions.get(&(subject, finding.case.clone())).copied()
    }

    /// Gives the errors their origins and owners. It replays the stream only if there is one to trace.
    pub(super) fn trace(&self, target: &dyn Target, findings: &mut [Finding]) {
        blame_spec(findings);
        blame_broken_state(findings);
        blame_wrong_order(findings);
        if target.has(Ability::LimeState) {
            let failures = self.failures_by_point(findings);
            if !failures.is_empty()
                && let Ok(mut session) = self.stream.open(target, findings)
            {
                let points = points::to_visit(&self.stream.delivery, &failures, findings);
                // What a target that breaks down now leaves untraced is still reported.
                let _ = self.walk(&mut *session, points, |point, moment| {
                    for failure in failures.get(&point).into_iter().flatten() {
                        failure.judge(self, moment, findings);
                    }
                });
            }
        } else if target.has(Ability::Page) {
            // A page has a DOM of its own, but the state is the reference's.
            blame_stream_or_spec(
                findings
                    .iter_mut()
                    .filter(|it| it.rule.category() == Some(Category::Projection)),
            );
        } else {
            blame_stream_or_spec(findings.iter_mut());
        }
        for finding in findings.iter_mut().filter(|it| it.origin.is_none()) {
            finding.origin = self.own_origin(finding).map(Box::new);
        }
    }

    fn failures_by_point(&self, findings: &[Finding]) -> BTreeMap<Point, Vec<TracedFailure<'_>>> {
        let mut failures = BTreeMap::<_, Vec<_>>::new();
        for index in 0..findings.len() {
            let Some(failure) = TracedFailure::of(findings, index, self) else {
                continue;
            };
            if let Some(point) = failure.point(self, &findings[index]) {
                failures.entry(point).or_default().push(failure);
            }
        }
        failures
    }

    /// Whether the target leaves the reference, anywhere in the stream, in the way that has this key.
    pub(super) fn diverges(&self, target: &dyn Target, findings: &[Finding], key: &str) -> bool {
        let mut has_diverged = false;
        if let Ok(mut session) = self.stream.open(target, findings) {
            let _ = self.walk(&mut *session, self.stream.delivery.points(), |_, moment| {
                has_diverged |= moment.divergences.is_some_and(|it| it.include(key));
            });
        }
        has_diverged
    }

    /// Replays the target beside the reference, and lets the caller look at each point.
    fn walk(
        &self,
        session: &mut dyn Session,
        points: impl IntoIterator<Item = Point>,
        mut look: impl FnMut(Point, &Moment),
    ) -> Result<(), Fault> {
        let Stream {
            fixture, delivery, ..
        } = self.stream;
        let mut replay = Replay::new(delivery);
        let mut divergences = points::can_compare(delivery).then(Divergences::default);
        for point in points {
            let target = session.advance(point)?;
            let projector = match point {
                Point::End => &self.stream.end,
                _ => replay.seek(point),
            };
            // What only a repair supplied is no step on the way to the next arrival.
            let mut aside;
            let divergences = if matches!(point, Point::Recovered(_)) {
                aside = divergences.clone();
                &mut aside
            } else {
                &mut divergences
            };
            if let Some(divergences) = divergences {
                let lesser = self.lacks.fold_at(fixture, delivery, point);
                let expected = lesser
                    .as_ref()
                    .unwrap_or(projector)
                    .state_to_compare(target.state().reborrow());
                divergences.step(
                    point,
                    delivery.event_at(point),
                    read_model_at(point, self.stream),
                    &self.lacks.leave_out_of(expected),
                    &self.lacks.leave_out_of(target.state()),
                );
            }
            let moment = Moment {
                target: &*target,
                reference: &ReferenceFrame::new(projector),
                divergences: divergences.as_ref(),
            };
            look(point, &moment);
        }
        Ok(())
    }

    /// For a finding that was not traced. `None` leaves it with the others of its rule in this stream.
    fn own_origin(&self, finding: &Finding) -> Option<Origin> {
        if finding.rule.is_breakdown() {
            return None;
        }
        let name = match &finding.key.as_ref()?.subject {
            Subject::Assertion { .. } => {
                format!("assertion {}", self.position_of_check(finding)? + 1)
            }
            Subject::Difference { path, .. } => without_indices(path),
            subject if failure::is_expectation(finding) => subject.to_string(),
            _ => return None,
        };
        Some(Origin::Untraced(name))
    }
}

/// A state that is not of its type is the projection's fault, and so is a view that it trips up.
fn blame_broken_state(findings: &mut [Finding]) {
    let is_broken = |finding: &Finding| finding.rule == Rule::InvalidState && finding.is_error();
    let Some(broken) = findings.iter().find(|it| is_broken(it)) else {
        return;
    };
    let origin = broken.origin.clone();
    for finding in findings {
        if finding.rule == Rule::InvalidState {
            finding.owner = Some(Owner::Projection);
        } else if finding.rule == Rule::RenderFailed {
            finding.owner = Some(Owner::Projection);
            finding.origin.clone_from(&origin);
            let note = "The view was given a state that is not of its type.";
            finding.notes.push(note.into());
        }
    }
}

/// No target has a part in what a spec says of the stream itself.
fn blame_spec(findings: &mut [Finding]) {
    for finding in findings {
        if matches!(
            finding.rule,
            Rule::UnknownEvent | Rule::UnknownKey | Rule::RejectUnmet | Rule::AllowUnused
        ) {
            finding.owner = Some(Owner::StreamOrSpec);
        }
    }
}

/// On the reference itself, no code of the user's has projected or rendered anything.
fn blame_stream_or_spec<'f>(findings: impl Iterator<Item = &'f mut Finding>) {
    for finding in findings {
        let subject = finding.key.as_ref().map(|key| &key.subject);
        if matches!(subject, Some(Subject::Assertion { .. })) || failure::is_expectation(finding) {
            finding.owner = Some(Owner::StreamOrSpec);
        }
    }
}

/// Elements in the wrong order are held against the wrong items, so all else about them seems wrong too.
fn blame_wrong_order(findings: &mut [Finding]) {
    let errors = findings.iter().filter(|finding| finding.is_error());
    let mut out_of_order = foldhash::HashSet::default();
    for origin in errors.filter_map(|finding| finding.origin.as_deref()) {
        if let Origin::View {
            selector,
            aspect: Aspect::Order,
        } = origin
        {
            out_of_order.insert(selector.clone());
        }
    }
    for origin in findings
        .iter_mut()
        .filter_map(|it| it.origin.as_deref_mut())
    {
        if let Origin::View { selector, aspect } = origin
            && out_of_order.contains(selector)
        {
            *aspect = Aspect::Order;
        }
    }
}
