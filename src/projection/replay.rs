use super::Projector;
use crate::contract::{Delivery, Point};

/// Moves through a stream, as a client lived it.
pub struct Replay<'a> {
    delivery: &'a Delivery<'a>,
    projector: Projector<'a>,
    /// How many steps the projector has taken, unless it stands off the path of steps.
    steps_taken: Option<usize>,
}

impl<'a> Replay<'a> {
    pub fn new(delivery: &'a Delivery<'a>) -> Self {
        Self { delivery, projector: Projector::default(), steps_taken: Some(0) }
    }

    /// A step forward is constant time. Going back, or past a late event or a repair, folds anew.
    pub fn seek(&mut self, point: Point) -> &Projector<'a> {
        let wanted = match point {
            Point::Step(step) => Some(step + 1),
            Point::End => Some(self.delivery.steps.len()),
            Point::Recovered(_) => None,
        };
        let ahead = self.steps_taken.zip(wanted).and_then(|(taken, wanted)| self.delivery.steps.get(taken..wanted));
        match ahead.filter(|steps| !steps.iter().any(|step| step.reorders)) {
            Some(steps) => {
                steps.iter().for_each(|step| self.projector.apply(step.event));
                steps.last().into_iter().for_each(|step| self.projector.settle(step.is_stale));
            }
            None => self.projector = Projector::of(&self.delivery.cut(point)),
        }
        self.steps_taken = wanted;
        &self.projector
    }
}
