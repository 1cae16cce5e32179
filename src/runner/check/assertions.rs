//! The stages that need a target: the state, the DOM and its contract, at each point that is asked about.

use std::collections::{BTreeMap, hash_map::Entry};

use super::{
    compare::Comparison,
    counts::Counts,
    expectations,
    failure_ranges::{FailureRanges, Tracking, Visit},
    lacks::Lacks,
    stream::Stream,
    triggers::{Searches, Triggers, Watched},
};
use crate::{
    finding::{Finding, Flaw, Key, Rule, Severity, Subject},
    fixture::Point,
    model::Event,
    spec::{Check, When, misspelt_keys},
    target::{Ability, Session},
    view::{self, Fault, Frame},
};

/// Of how many later failures of an `always` a baseline sees the value, which may be long.
const MAX_LATER_FAILURES: usize = 200;

/// One pass over a stream, which runs each check at the point where it is due.
pub(crate) struct Assertions<'s, 'a> {
    stream: &'s Stream<'a>,
    checks: &'s [&'s Check],
    lacks: Lacks,
    /// The checks that are due at each point. The end is always here, for the fixture's `expected`.
    due: BTreeMap<Point, Vec<&'s Check>>,
    invariants: Vec<Invariant<'s>>,
    triggers: Triggers<'s>,
    searches: Searches<'s>,
    tracking: Tracking,
    /// The visit that is being made.
    visit: Visit,
    /// The number of the last point at which a check was due.
    last_due: usize,
    /// For each finding that can last, by its place in `findings`.
    failure_ranges: foldhash::HashMap<usize, FailureRanges>,
    /// The stream is not played to its end, so what its fixture expects of the end does not apply.
    pub is_broken_off: bool,
    comparison: Option<Comparison<'s>>,
    /// Where in `findings` each breach of the contract or of an invariant stands.
    reported: foldhash::HashMap<Breach, usize>,
    pub findings: Vec<Finding>,
    pub counts: Counts,
    /// The `after each` blocks that matched no event. Whether that is a failure depends on the other fixtures.
    pub unmatched: Vec<Watched<'s>>,
}

/// A check of an `always` or an `after each`.
struct Invariant<'s> {
    check: &'s Check,
    /// The number of its `after each`.
    trigger: Option<usize>,
    failures: usize,
    /// Where in `findings` its first failure stands.
    reported_at: Option<usize>,
}

/// What stays the same about a fault that shows at several points.
#[derive(PartialEq, Eq, Hash)]
struct Breach {
    rule: Rule,
    /// A warning must not stand for a later error.
    severity: Severity,
    subject: Subject,
}

impl<'s, 'a> Assertions<'s, 'a> {
    pub(crate) fn new(
        stream: &'s Stream<'a>,
        checks: &'s [&'s Check],
        lacks: Lacks,
        tracking: Tracking,
    ) -> Self {
        let mut assertions = Self {
            stream,
            checks,
            lacks,
            due: BTreeMap::from([(Point::End, Vec::new())]),
            invariants: Vec::new(),
            triggers: Triggers::default(),
            searches: Searches::default(),
            unmatched: Vec::new(),
            tracking,
            visit: Visit::at(0),
            last_due: 0,
            failure_ranges: foldhash::HashMap::default(),
            is_broken_off: false,
            comparison: None,
            reported: foldhash::HashMap::default(),
            findings: Vec::new(),
            counts: Counts::default(),
        };
        assertions.schedule(checks);
        assertions
    }

    /// Files each check under the point where it is due.
    fn schedule(&mut self, checks: &[&'s Check]) {
        let ids = checks.iter().filter_map(|check| match &check.when {
            When::After(id, _) => Some(id.as_str()),
            _ => None,
        });
        let points = self.stream.delivery.points_after(&ids.collect());
        // The checks of one `after` block share its span, so an unknown event is reported once.
        let mut unknown = foldhash::HashSet::default();
        for &check in checks {
            match &check.when {
                When::Start => self.due.entry(Point::Start).or_default().push(check),
                When::End => self.due.entry(Point::End).or_default().push(check),
                When::After(id, span) => {
                    if let Some(point) = points.get(id.as_str()) {
                        self.due.entry(*point).or_default().push(check);
                    } else if unknown.insert(span) {
                        let mut finding = self.stream.unknown_event(id).at(*span, "no such event");
                        finding.case.clone_from(&check.case);
                        self.findings.push(finding);
                    }
                }
                When::AfterEach(trigger) => {
                    let number = self.triggers.add(trigger, check.case.as_deref());
                    self.add_invariant(check, Some(number));
                }
                When::Always => self.add_invariant(check, None),
                When::Eventually => self.searches.add(check),
            }
        }
    }

    fn add_invariant(&mut self, check: &'s Check, trigger: Option<usize>) {
        self.invariants.push(Invariant {
            check,
            trigger,
            failures: 0,
            reported_at: None,
        });
    }

    /// Also holds the target's state against the reference's, after each event.
    pub(crate) fn compare_with_reference(&mut self) {
        self.comparison = Some(Comparison::new(self.stream, self.lacks, self.tracking));
    }

    /// Stops at the first fault of the target, and keeps what was found until then.
    pub(crate) fn run(&mut self, session: &mut dyn Session) -> Result<(), Fault> {
        let outcome = self.visit_all(session);
        if outcome.is_ok() {
            let unmet = std::mem::take(&mut self.searches).into_findings(self.stream);
            self.findings.extend(unmet);
            self.unmatched = std::mem::take(&mut self.triggers).into_unmatched();
        }
        for (index, failure_ranges) in self.failure_ranges.drain() {
            self.findings[index].flaws = failure_ranges.into_flaws();
        }
        if let Some(comparison) = self.comparison.take() {
            for finding in comparison.into_findings() {
                self.findings.push(self.stream.point_at_event(finding));
            }
        }
        outcome
    }

    fn visit_all(&mut self, session: &mut dyn Session) -> Result<(), Fault> {
        let start = self
            .due
            .contains_key(&Point::Start)
            .then_some((0, Point::Start));
        for (number, point) in start.into_iter().chain(self.stream.points().enumerate()) {
            self.visit = Visit::at(number);
            let earlier = self.findings.len();
            let mut outcome = self.visit(session, point);
            if self.findings.len() > earlier {
                let screenshot = session.screenshot();
                for finding in &mut self.findings[earlier..] {
                    finding.screenshot.clone_from(&screenshot);
                }
            }
            if point == Point::End && outcome.is_ok() {
                outcome = session.finish();
            }
            for finding in session.take_findings() {
                self.report_once(finding, point);
            }
            if let Err(fault) = outcome {
                return Err(Box::new(self.stream.place_at(point, *fault)));
            }
        }
        Ok(())
    }

    /// Asks the target for this point only if something looks at it.
    fn visit(&mut self, session: &mut dyn Session, point: Point) -> Result<(), Fault> {
        let due = self.due.remove(&point);
        let event = match point {
            Point::End => None,
            _ => self.stream.delivery.event_at(point),
        };
        let is_compared = self.comparison.is_some() && matches!(point, Point::Arrival(_));
        let may_match = self.triggers.see(event);
        let has_always = event.is_some() && self.invariants.iter().any(|it| it.trigger.is_none());
        if due.is_none() && !is_compared && !may_match && !has_always && self.searches.is_empty() {
            return Ok(());
        }
        let checks_contract = session.has(Ability::LimeDom);
        let frame = session.advance(point)?;
        if let Some(comparison) = &mut self.comparison {
            comparison.compare(point, self.visit.point, &*frame);
        }
        // The contract and the invariants are checked only at the points that a spec singles out.
        let mut is_singled_out = due.is_some();
        if let Some(event) = event {
            is_singled_out |= self.triggers.ask(&*frame, event)?;
            self.check_invariants(&*frame, point, event)?;
        }
        if let Some(checks) = due {
            self.check_due(&*frame, point, &checks)?;
        }
        if point != Point::Start {
            is_singled_out |= self.searches.visit(&*frame, point)?;
        }
        if point == Point::End {
            self.check_keys(&*frame);
        }
        if !is_singled_out {
            return Ok(());
        }
        self.visit.previous = std::mem::replace(&mut self.last_due, self.visit.point);
        if checks_contract {
            self.check_contract(&*frame, point)?;
        }
        drop(frame);
        if session.has(Ability::LimeState) {
            session.check_invariants(point, &self.lacks.fields())?;
        }
        Ok(())
    }

    fn check_invariants(
        &mut self,
        frame: &dyn Frame,
        point: Point,
        event: &Event,
    ) -> Result<(), Fault> {
        for index in 0..self.invariants.len() {
            let Invariant {
                check,
                trigger,
                failures,
                reported_at,
            } = self.invariants[index];
            if trigger.is_some_and(|number| !self.triggers.is_on(number)) {
                continue;
            }
            if let Some(first) = reported_at
                && failures > MAX_LATER_FAILURES
            {
                if check.fails(frame, Some(event))? {
                    self.follow(
                        first,
                        &[Flaw::at(Flaw::ANYWHERE)],
                        Visit::at(self.visit.point),
                    );
                }
            } else if let Some(finding) = check.run(frame, Some(event))? {
                self.report_invariant(index, finding, point, &event.id);
            }
        }
        let followed = match self.tracking {
            Tracking::Nothing => 0,
            Tracking::History => MAX_LATER_FAILURES,
            Tracking::Flaws => usize::MAX,
        };
        self.invariants
            .retain(|invariant| invariant.failures <= followed);
        Ok(())
    }

    /// Reports an invariant's first failure. A later one only adds to what a baseline knows of the first.
    fn report_invariant(&mut self, index: usize, mut finding: Finding, point: Point, id: &str) {
        finding.event = Some(id.into());
        let first = self.invariants[index]
            .reported_at
            .unwrap_or(self.findings.len());
        self.follow(first, &finding.flaws, Visit::at(self.visit.point));
        let found = &mut finding.key.get_or_insert_default().found;
        found.after = Some(id.into());

        let invariant = &mut self.invariants[index];
        invariant.failures += 1;
        if invariant.reported_at.is_some() {
            let key = self.findings[first].key.get_or_insert_default();
            key.found.digest_later(found);
        } else {
            invariant.reported_at = Some(first);
            self.report(finding, point);
        }
    }

    fn check_due(
        &mut self,
        frame: &dyn Frame,
        point: Point,
        checks: &[&Check],
    ) -> Result<(), Fault> {
        if point == Point::End {
            let state = frame.state();
            self.counts = Counts::of(&state);
            if !self.is_broken_off {
                for finding in expectations::check_without(self.lacks, self.stream, state) {
                    self.report(finding, point);
                }
            }
        }
        // The state comes first, so that its findings survive a view that throws.
        let of_state = checks.iter().filter(|check| !check.is_about_dom());
        let of_dom = checks.iter().filter(|check| check.is_about_dom());
        for check in of_state.chain(of_dom) {
            if let Some(finding) = check.run(frame, None)? {
                self.report(finding, point);
            }
        }
        Ok(())
    }

    /// The failure of an assertion already says if a key of it is misspelt.
    fn check_keys(&mut self, end: &dyn Frame) {
        let labels = self.findings.iter().flat_map(|finding| &finding.labels);
        let blamed: Vec<_> = labels.map(|label| label.span).collect();
        for finding in misspelt_keys(self.checks, end) {
            let key = finding.labels[0].span;
            if !blamed.iter().any(|span| span.contains(key)) {
                self.findings.push(finding);
            }
        }
    }

    fn check_contract(&mut self, frame: &dyn Frame, point: Point) -> Result<(), Fault> {
        for finding in view::check(frame)? {
            self.report_once(finding, point);
        }
        Ok(())
    }

    /// A fault that lasts is reported where it first shows. Its later values still count for a baseline.
    fn report_once(&mut self, finding: Finding, point: Point) {
        if self.lacks.covers(&finding) {
            return;
        }
        let Key { subject, found } = finding.key.clone().unwrap_or_default();
        let breach = Breach {
            rule: finding.rule,
            severity: finding.severity,
            subject,
        };
        let first = self
            .reported
            .get(&breach)
            .copied()
            .unwrap_or(self.findings.len());
        self.follow(first, &finding.flaws, self.visit);
        match self.reported.entry(breach) {
            Entry::Occupied(entry) => {
                if let Some(earlier) = &mut self.findings[*entry.get()].key {
                    earlier.found.list_later(&found.first);
                }
            }
            Entry::Vacant(entry) => {
                entry.insert(self.findings.len());
                self.report(finding, point);
            }
        }
    }

    /// Notes that this visit shows these flaws of the finding at `index`.
    fn follow(&mut self, index: usize, flaws: &[Flaw], visit: Visit) {
        if self.tracking == Tracking::Flaws {
            self.failure_ranges
                .entry(index)
                .or_default()
                .see(flaws, visit);
        }
    }

    fn report(&mut self, finding: Finding, point: Point) {
        self.findings.push(self.stream.place_at(point, finding));
    }
}
