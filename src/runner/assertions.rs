//! The stages that need a target: the state, the DOM and its contract, at each point that is asked about.

use std::collections::{BTreeMap, hash_map::Entry};

use super::{Counts, Stream, compare::Comparison, expectations};
use crate::{
    finding::{Finding, Rule},
    fixture::Point,
    spec::{Check, When},
    target::Session,
    text::{digest, quote},
    view::{self, Fault, Frame},
};

/// Comes before the digest of an invariant's later failures.
const LATER: &str = ", then #";
/// Each failure costs as much as the value that it found.
const MAX_LATER: usize = 200;

pub(super) struct Assertions<'s, 'a> {
    stream: &'s Stream<'a>,
    /// The checks that are due at each point.
    due: BTreeMap<Point, Vec<&'s Check>>,
    invariants: Vec<Invariant<'s>>,
    /// Whether an `always` that has failed goes on, so that a baseline sees its later failures.
    pub follows_failures: bool,
    comparison: Option<Comparison<'s>>,
    /// Where in `findings` each miss of the contract or a law stands.
    lasting: foldhash::HashMap<(Rule, String), usize>,
    pub findings: Vec<Finding>,
    pub counts: Counts,
}

/// An `always` check.
struct Invariant<'s> {
    check: &'s Check,
    failures: usize,
    /// Where in `findings` its first failure stands.
    reported_at: Option<usize>,
}

impl<'s, 'a> Assertions<'s, 'a> {
    pub(super) fn new(stream: &'s Stream<'a>, checks: &'s [Check], compares: bool) -> Self {
        let (invariants, lasting, findings, counts) = Default::default();
        let comparison = compares.then(|| Comparison::new(&stream.delivery));
        let mut this = Self {
            stream,
            due: BTreeMap::from([(Point::End, Vec::new())]),
            invariants,
            follows_failures: false,
            comparison,
            lasting,
            findings,
            counts,
        };
        let mut points = foldhash::HashMap::default();
        for check in checks {
            let point = match &check.when {
                When::End => Some(Point::End),
                When::After(id, span) => *points.entry(span).or_insert_with(|| {
                    let unknown = || Finding {
                        case: check.case.clone(),
                        ..stream.unknown_event(id).at(*span, "no such event")
                    };
                    let point = stream.delivery.point_after(id);
                    this.findings.extend(point.is_none().then(unknown));
                    point
                }),
                When::Always => {
                    this.invariants.push(Invariant {
                        check,
                        failures: 0,
                        reported_at: None,
                    });
                    None
                }
            };
            point
                .into_iter()
                .for_each(|point| this.due.entry(point).or_default().push(check));
        }
        this
    }

    /// Stops at the first fault of the target.
    pub(super) fn run(&mut self, session: &mut dyn Session) -> Result<(), Fault> {
        let outcome = self
            .stream
            .delivery
            .points()
            .chain([Point::End])
            .try_for_each(|point| {
                let outcome = self.visit(session, point);
                session
                    .take_findings()
                    .into_iter()
                    .for_each(|finding| self.report_once(finding, point));
                outcome.map_err(|fault| Box::new(self.placed(*fault, point)))
            });
        let partings = self
            .comparison
            .take()
            .into_iter()
            .flat_map(Comparison::into_findings);
        self.findings
            .extend(partings.map(|finding| self.stream.point_at_event(finding)));
        outcome
    }

    fn visit(&mut self, session: &mut dyn Session, point: Point) -> Result<(), Fault> {
        let due = self.due.remove(&point);
        let is_compared = self.comparison.is_some() && matches!(point, Point::Arrival(_));
        let is_watched = is_compared || (point != Point::End && !self.invariants.is_empty());
        if due.is_none() && !is_watched {
            return Ok(());
        }
        let checks_contract = session.has_own_view();
        session.show(point, &mut |frame| {
            if is_watched {
                self.comparison
                    .iter_mut()
                    .filter(|_| is_compared)
                    .for_each(|comparison| comparison.look(point, &frame.state()));
                self.check_invariants(frame, point)?;
            }
            due.as_ref().map_or(Ok(()), |checks| {
                self.check_point(frame, point, checks, checks_contract)
            })
        })?;
        due.map_or(Ok(()), |_| session.check_laws(point))
    }

    fn check_invariants(&mut self, frame: &dyn Frame, point: Point) -> Result<(), Fault> {
        for index in 0..self.invariants.len() {
            let Invariant {
                check, reported_at, ..
            } = self.invariants[index];
            let Some(mut finding) = check.run(frame)? else {
                continue;
            };
            self.invariants[index].failures += 1;
            let id = self
                .stream
                .delivery
                .event_at(point)
                .map_or("", |event| &event.id);
            finding.event = Some(id.into());
            finding
                .subject
                .iter_mut()
                .for_each(|(_, found)| *found += &format!(" after {id}"));
            match (
                reported_at.and_then(|at| self.findings[at].subject.as_mut()),
                &finding.subject,
            ) {
                (Some((_, all)), Some((_, now))) => {
                    let first = all.rsplit_once(LATER).map_or(&**all, |(first, _)| first);
                    *all = format!("{first}{LATER}{}", digest(&format!("{all}{now}")));
                }
                _ => {
                    self.invariants[index].reported_at = Some(self.findings.len());
                    self.report(finding, point);
                }
            }
        }
        let followed = if self.follows_failures { MAX_LATER } else { 0 };
        self.invariants
            .retain(|invariant| invariant.failures <= followed);
        Ok(())
    }

    fn check_point(
        &mut self,
        frame: &dyn Frame,
        point: Point,
        checks: &[&Check],
        checks_contract: bool,
    ) -> Result<(), Fault> {
        if point == Point::End {
            self.counts = Counts::of(&frame.state());
            expectations::check(self.stream, &frame.state())
                .into_iter()
                .for_each(|finding| self.report(finding, point));
        }
        // The state comes first, so that its findings survive a view that throws.
        for check in [false, true].into_iter().flat_map(|is_dom| {
            checks
                .iter()
                .filter(move |check| check.is_about_dom() == is_dom)
        }) {
            check
                .run(frame)?
                .into_iter()
                .for_each(|finding| self.report(finding, point));
        }
        if checks_contract {
            view::check(frame)?
                .into_iter()
                .for_each(|finding| self.report_once(finding, point));
        }
        Ok(())
    }

    /// A fault that lasts is reported where it first shows. Its later values still count for a baseline.
    fn report_once(&mut self, finding: Finding, point: Point) {
        let (check, found) = finding.subject.clone().unwrap_or_default();
        match self.lasting.entry((finding.rule, check)) {
            Entry::Occupied(entry) => {
                let earlier = self.findings[*entry.get()]
                    .subject
                    .iter_mut()
                    .filter(|(_, earlier)| !earlier.ends_with(&found));
                earlier.for_each(|(_, earlier)| *earlier += &format!(", then {found}"));
            }
            Entry::Vacant(entry) => {
                entry.insert(self.findings.len());
                self.report(finding, point);
            }
        }
    }

    fn report(&mut self, finding: Finding, point: Point) {
        self.findings.push(self.placed(finding, point));
    }

    fn placed(&self, mut finding: Finding, point: Point) -> Finding {
        if let Some(event) = self
            .stream
            .delivery
            .event_at(point)
            .filter(|_| point != Point::End)
        {
            finding.message = format!("after {}: {}", quote(&event.id), finding.message);
            finding.event.get_or_insert_with(|| event.id.to_string());
        }
        self.stream.point_at_event(finding)
    }
}
