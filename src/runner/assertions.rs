//! The stages that need a target: the state, the DOM and its contract, at each point that is asked about.

use std::collections::BTreeMap;

use super::{Counts, Stream, expectations, unknown_event};
use crate::{
    contract::{Finding, Point},
    spec::{Check, When},
    target::Session,
    text::quote,
    view::{self, Fault, Frame},
};

pub struct Assertions<'s, 'a> {
    stream: &'s Stream<'a>,
    /// The checks that are due at each point.
    due: BTreeMap<Point, Vec<&'s Check>>,
    /// The `always` checks that have held so far.
    invariants: Vec<&'s Check>,
    /// A fault that lasts is reported where it first shows.
    contract_misses: foldhash::HashSet<Option<(String, String)>>,
    pub findings: Vec<Finding>,
    pub counts: Counts,
}

impl<'s, 'a> Assertions<'s, 'a> {
    pub fn new(stream: &'s Stream<'a>, checks: &'s [Check]) -> Self {
        let (invariants, contract_misses, findings, counts) = Default::default();
        let mut this = Self {
            stream,
            due: BTreeMap::from([(Point::End, Vec::new())]),
            invariants,
            contract_misses,
            findings,
            counts,
        };
        let mut points = foldhash::HashMap::default();
        for check in checks {
            let point = match &check.when {
                When::End => Some(Point::End),
                When::After(id, span) => *points.entry(span).or_insert_with(|| {
                    let unknown =
                        || Finding { case: check.case.clone(), ..unknown_event(id, stream).at(*span, "no such event") };
                    let point = stream.delivery.point_after(id);
                    this.findings.extend(point.is_none().then(unknown));
                    point
                }),
                When::Always => {
                    this.invariants.push(check);
                    None
                }
            };
            point.into_iter().for_each(|point| this.due.entry(point).or_default().push(check));
        }
        this
    }

    /// Stops at the first fault of the target.
    pub fn run(&mut self, session: &mut dyn Session) -> Result<(), Fault> {
        let checks_contract = !session.draws_from_contract();
        let steps = (0..self.stream.delivery.steps.len()).map(Point::Step);
        let others: Vec<_> = self.due.range(Point::Recovered(0)..).map(|(point, _)| *point).collect();
        for point in steps.chain(others) {
            let due = self.due.remove(&point);
            let has_invariants = matches!(point, Point::Step(_)) && !self.invariants.is_empty();
            if due.is_some() || has_invariants {
                session.show(point, &mut |frame| {
                    if has_invariants {
                        self.check_invariants(frame, point)?;
                    }
                    due.as_ref().map_or(Ok(()), |checks| self.check_point(frame, point, checks, checks_contract))
                })?;
            }
        }
        Ok(())
    }

    fn check_invariants(&mut self, frame: &dyn Frame, point: Point) -> Result<(), Fault> {
        let mut index = 0;
        while let Some(check) = self.invariants.get(index) {
            let Some(mut finding) = check.run(frame)? else {
                index += 1;
                continue;
            };
            finding.event = self.stream.delivery.event_at(point).map(|event| event.id.into());
            self.report(finding, point);
            self.invariants.remove(index);
        }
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
        for check in [false, true]
            .into_iter()
            .flat_map(|is_dom| checks.iter().filter(move |check| check.is_about_dom() == is_dom))
        {
            check.run(frame)?.into_iter().for_each(|finding| self.report(finding, point));
        }
        if checks_contract {
            for finding in view::check(frame)? {
                if self.contract_misses.insert(finding.subject.clone()) {
                    self.report(finding, point);
                }
            }
        }
        Ok(())
    }

    fn report(&mut self, mut finding: Finding, point: Point) {
        if let Some(event) = self.stream.delivery.event_at(point).filter(|_| point != Point::End) {
            finding.message = format!("after {}: {}", quote(event.id), finding.message);
            finding.event.get_or_insert_with(|| event.id.into());
        }
        self.findings.push(self.stream.point_at_event(finding));
    }
}
