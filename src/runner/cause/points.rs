//! Which points to replay. Each costs a whole state, so a long stream is looked at only near its failures.

use std::collections::{BTreeMap, BTreeSet};

use super::failure::TracedFailure;
use crate::{
    finding::Finding,
    fixture::{Delivery, Point},
};

/// The events of all the states that are replayed, taken together. It covers all of a stream of 100.
const BUDGET: usize = 10_000;

/// Whether a stream is short enough to hold two whole states side by side.
pub(super) fn can_compare(delivery: &Delivery) -> bool {
    delivery.arrival_count() <= 2 * BUDGET
}

/// The point of each failure and the arrivals that lead up to it, in the order of a session.
pub(super) fn to_visit(
    delivery: &Delivery,
    failures: &BTreeMap<Point, Vec<TracedFailure>>,
    findings: &[Finding],
) -> Vec<Point> {
    let arrivals = delivery.arrival_count();
    let mut wanted: BTreeSet<Point> = failures.keys().copied().collect();
    let steps_back = if arrivals * arrivals <= BUDGET {
        arrivals
    } else {
        (BUDGET / arrivals / failures.len()).max(1)
    };
    let mut want = |point: Point, steps_back: usize| {
        let last = match point {
            Point::Start => 0,
            Point::Arrival(number) => number,
            Point::Recovered(_) | Point::End => arrivals.saturating_sub(1),
        };
        let numbers = last.saturating_sub(steps_back)..=last;
        wanted.extend(numbers.map(Point::Arrival));
    };
    if can_compare(delivery) {
        for (point, failures) in failures {
            want(*point, steps_back);
            // The event that gave the wrong value is the likeliest origin.
            let blamed = failures
                .iter()
                .filter_map(|it| findings[it.index].event.as_ref());
            for point in blamed.filter_map(|id| delivery.point_after(id)) {
                want(point, 1);
            }
        }
    }
    let points = [Point::Start]
        .into_iter()
        .chain(delivery.points())
        .chain([Point::End]);
    points.filter(|point| wanted.contains(point)).collect()
}
