//! The blocks that find their own points in a stream: `after each` and `eventually`.

use super::stream::Stream;
use crate::{
    finding::Finding,
    fixture::Point,
    model::Event,
    spec::{Check, Search, SearchStep, Trigger, When},
    target::{ReferenceSession, Session},
    view::{Fault, Frame},
};

/// The `after each` blocks of a spec, as they follow one stream.
#[derive(Default)]
pub(super) struct Triggers<'s>(Vec<Watched<'s>>);

/// One `after each`.
pub(crate) struct Watched<'s> {
    pub trigger: &'s Trigger,
    pub case: Option<&'s str>,
    /// Whether it matches the event at hand. `None` until the target has been asked.
    is_on: Option<bool>,
    has_matched: bool,
}

/// The `eventually` blocks of a spec that have not held yet.
#[derive(Default)]
pub(super) struct Searches<'s>(Vec<Unmet<'s>>);

struct Unmet<'s> {
    search: Search<'s>,
    nearest: Option<(Point, Finding)>,
}

impl<'s> Triggers<'s> {
    /// Gives the number of the block. The checks of one block come one after another.
    pub(super) fn add(&mut self, trigger: &'s Trigger, case: Option<&'s str>) -> usize {
        if !self
            .0
            .last()
            .is_some_and(|last| std::ptr::eq(last.trigger, trigger))
        {
            self.0.push(Watched {
                trigger,
                case,
                is_on: Some(false),
                has_matched: false,
            });
        }
        self.0.len() - 1
    }

    /// Moves on to an event, or to the end. Gives whether one of them may match it.
    pub(super) fn see(&mut self, event: Option<&Event>) -> bool {
        for watched in &mut self.0 {
            watched.is_on = event.map_or(Some(false), |it| watched.trigger.matches_alone(it));
        }
        self.0.iter().any(|watched| watched.is_on != Some(false))
    }

    /// Settles those that need the target. Gives whether one of them all matches.
    pub(super) fn ask(&mut self, frame: &dyn Frame, event: &Event) -> Result<bool, Fault> {
        for watched in &mut self.0 {
            if watched.is_on.is_none() {
                watched.is_on = Some(watched.trigger.matches(frame, event)?);
            }
            watched.has_matched |= watched.is_on == Some(true);
        }
        Ok((0..self.0.len()).any(|number| self.is_on(number)))
    }

    pub(super) fn is_on(&self, number: usize) -> bool {
        self.0[number].is_on == Some(true)
    }

    pub(super) fn into_unmatched(mut self) -> Vec<Watched<'s>> {
        self.0.retain(|watched| !watched.has_matched);
        self.0
    }
}

impl<'s> Searches<'s> {
    pub(super) fn add(&mut self, block: &'s Check) {
        self.0.push(Unmet {
            search: Search::new(block),
            nearest: None,
        });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives whether one of them holds here.
    pub(super) fn visit(&mut self, frame: &dyn Frame, point: Point) -> Result<bool, Fault> {
        let before = self.0.len();
        for mut unmet in std::mem::take(&mut self.0) {
            if point == Point::End {
                unmet.search.prefer_the_next();
            }
            match unmet.search.visit(frame)? {
                SearchStep::Holds => continue,
                SearchStep::Nearer(finding) => unmet.nearest = Some((point, *finding)),
                SearchStep::NoNearer => {}
            }
            self.0.push(unmet);
        }
        Ok(self.0.len() < before)
    }

    /// Their failures, once the stream has ended.
    pub(super) fn into_findings(self, stream: &Stream) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (point, miss) in self.0.into_iter().filter_map(|unmet| unmet.nearest) {
            let mut finding = stream.place_at(point, miss);
            let place = if point == Point::End {
                "at the end: "
            } else {
                ""
            };
            finding.message = format!(
                "`eventually` never holds; it comes nearest {place}{}",
                finding.message
            );
            findings.push(finding);
        }
        findings
    }
}

/// The first point after an event that the trigger matches.
pub(crate) fn first_match(
    stream: &Stream,
    trigger: &Trigger,
    session: &mut dyn Session,
) -> Result<Option<Point>, Fault> {
    for point in stream.delivery.points() {
        let Some(event) = stream.delivery.event_at(point) else {
            continue;
        };
        let matches = match trigger.matches_alone(event) {
            Some(matches) => matches,
            None => trigger.matches(&*session.advance(point)?, event)?,
        };
        if matches {
            return Ok(Some(point));
        }
    }
    Ok(None)
}

/// Where, on the reference, a check first runs, or an `eventually` first holds.
pub(crate) fn on_reference(stream: &Stream, check: &Check) -> Option<Point> {
    let mut session = ReferenceSession::new(&stream.delivery, &stream.end);
    match &check.when {
        When::Start => Some(Point::Start),
        When::End | When::Always => Some(Point::End),
        When::After(id, _) => stream.delivery.point_after(id),
        When::AfterEach(trigger) => first_match(stream, trigger, &mut session).ok()?,
        When::Eventually => {
            let mut search = Search::new(check);
            stream.points().find(|point| {
                let step = session.advance(*point).and_then(|it| search.visit(&*it));
                matches!(step, Ok(SearchStep::Holds))
            })
        }
    }
}
