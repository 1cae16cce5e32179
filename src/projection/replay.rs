use super::Projector;
use crate::contract::{Delivery, Point};

/// Moves through a stream, as a client lived it.
pub(crate) struct Replay<'a> {
    delivery: &'a Delivery<'a>,
    projector: Projector<'a>,
    at: Option<Point>,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(delivery: &'a Delivery<'a>) -> Self {
        Self {
            delivery,
            projector: Projector::default(),
            at: None,
        }
    }

    /// A step forward is constant time. Going back, or past a late event or a repair, folds anew.
    pub(crate) fn seek(&mut self, point: Point) -> &Projector<'a> {
        let steps_to = |point| match point {
            Point::Step(step) => Some(step + 1),
            Point::End => Some(self.delivery.steps.len()),
            Point::Recovered(_) => None,
        };
        let range = self.at.map_or(Some(0), steps_to).zip(steps_to(point));
        let ahead = range.and_then(|(taken, wanted)| self.delivery.steps.get(taken..wanted));
        match (
            ahead.filter(|steps| !steps.iter().any(|step| step.reorders)),
            self.at.replace(point),
            point,
        ) {
            (Some(steps), ..) => {
                steps
                    .iter()
                    .for_each(|step| self.projector.apply(step.event));
                steps
                    .last()
                    .into_iter()
                    .for_each(|step| self.projector.settle(step.is_stale));
            }
            (None, Some(Point::Recovered(from)), Point::Recovered(to)) if from < to => {
                self.delivery.applied[from + 1..=to]
                    .iter()
                    .for_each(|event| self.projector.apply(event));
                self.projector.settle(false);
            }
            _ => self.projector = Projector::of(&self.delivery.cut(point)),
        }
        &self.projector
    }
}
