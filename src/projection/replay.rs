use super::Projector;
use crate::fixture::{Arrival, Delivery, Point};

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
        if let Some(arrivals) = self.plain_arrivals_until(point) {
            for arrival in arrivals {
                self.projector.apply(arrival.event);
                self.projector.surfaces.has_gap = arrival.is_stale;
            }
            self.projector.settle();
        } else if let (Some(Point::Recovered(from)), Point::Recovered(to)) = (self.at, point)
            && from < to
        {
            for event in &self.delivery.applied[from + 1..=to] {
                self.projector.apply(event);
            }
            self.projector.settle();
        } else {
            self.projector = Projector::of(&self.delivery.cut(point));
        }
        self.at = Some(point);
        &self.projector
    }

    /// The arrivals from here to a later point, if each only adds its event to the end.
    fn plain_arrivals_until(&self, point: Point) -> Option<&'d [Arrival<'d>]> {
        let arrivals = &self.delivery.arrivals;
        let count_at = |point| match point {
            Point::Arrival(number) => Some(number + 1),
            Point::End => Some(arrivals.len()),
            Point::Recovered(_) => None,
        };
        let taken = self.at.map_or(Some(0), count_at)?;
        let ahead = arrivals.get(taken..count_at(point)?)?;
        ahead
            .iter()
            .all(|arrival| !arrival.reorders)
            .then_some(ahead)
    }
}
