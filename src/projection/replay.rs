use std::ops::Range;

use super::{Projector, slots::Slots};
use crate::fixture::{Delivery, Point};

/// Moves through a stream, as a client lived it.
pub(crate) struct Replay<'d> {
    delivery: &'d Delivery<'d>,
    projector: Projector<'d>,
    at: Option<Point>,
}

impl<'d> Replay<'d> {
    pub(crate) fn new(delivery: &'d Delivery<'d>) -> Self {
        Self {
            delivery,
            projector: Projector::default(),
            at: None,
        }
    }

    /// A step forward is constant time. Going back, or past a late event or a repair, folds anew.
    pub(crate) fn seek(&mut self, point: Point) -> &Projector<'d> {
        self.projector.fed = (!self.projector.patches.has_changes()).then(Slots::new);
        if let Some(arrivals) = self.plain_arrivals_until(point) {
            for number in arrivals {
                let arrival = self.delivery.arrival(number);
                self.projector.apply(arrival.event);
                self.projector.surfaces.has_gap = arrival.is_stale;
            }
            self.projector.settle();
        } else if let (Some(Point::Recovered(from)), Point::Recovered(to)) = (self.at, point)
            && from < to
        {
            for place in from + 1..=to {
                self.projector.apply(self.delivery.applied.at(place));
            }
            self.projector.settle();
        } else {
            self.projector = Projector::of(&self.delivery.cut(point));
        }
        self.at = Some(point);
        &self.projector
    }

    /// The arrivals from here to a later point, if each only adds its event to the end.
    fn plain_arrivals_until(&self, point: Point) -> Option<Range<usize>> {
        let count_at = |point| match point {
            Point::Start => Some(0),
            Point::Arrival(number) => Some(number + 1),
            Point::End => Some(self.delivery.arrival_count()),
            Point::Recovered(_) => None,
        };
        let taken = self.at.map_or(Some(0), count_at)?;
        let ahead = taken..count_at(point)?;
        let is_plain = |number| !self.delivery.arrival(number).reorders;
        (ahead.start <= ahead.end && ahead.clone().all(is_plain)).then_some(ahead)
    }
}
