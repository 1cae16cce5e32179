//! From the events as they arrived to the stream that is applied: hydration, redelivery, gaps and repair.

use std::collections::{BTreeMap, hash_map::Entry};

use super::{Event, Fixture};
use crate::{
    finding::{Finding, Rule},
    json::Value,
    text::quote,
};

pub(crate) struct Delivery<'a> {
    /// The applied stream, in its final order.
    pub applied: Vec<&'a Event<'a>>,
    /// For each applied event, the step at which a client first had it.
    known_from: Vec<u32>,
    /// One for each event that arrived and was not a repeat, hydration first.
    pub steps: Vec<Step<'a>>,
}

pub(crate) struct Step<'a> {
    pub event: &'a Event<'a>,
    pub is_stale: bool,
    /// It put events in the middle of the stream, or more than one at the end.
    pub reorders: bool,
    /// How many of the fixture's `events` have arrived with it.
    pub arrived: u32,
}

/// A moment at which the state can be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Point {
    Step(usize),
    /// Just after the event at this place in the applied stream, which only a repair supplied.
    Recovered(usize),
    End,
}

/// The applied stream at some point.
pub(crate) struct Cut<'a> {
    pub events: Vec<&'a Event<'a>>,
    pub is_stale: bool,
}

impl<'a> Delivery<'a> {
    pub(crate) fn of(fixture: &'a Fixture<'a>, findings: &mut Vec<Finding>) -> Self {
        let mut snapshot: Vec<_> = fixture
            .last
            .iter()
            .flat_map(|model| &model.events)
            .collect();
        snapshot.sort_by_key(|event| event.sequence);
        snapshot.dedup_by_key(|event| event.sequence);
        let mut courier = Courier {
            snapshot,
            ..Courier::default()
        };
        courier.seen.reserve(fixture.events.len());
        for event in fixture.initial.iter().flat_map(|model| &model.events) {
            if courier.is_new(event, Origin::ReadModel, findings) {
                courier.append(event);
                courier.end_step(event, false, 0);
            }
        }
        for (index, event) in fixture.events.iter().enumerate() {
            if courier.is_new(event, Origin::Stream, findings) {
                let reorders = courier.receive(event, findings);
                courier.end_step(event, reorders, index + 1);
            }
        }
        let Courier {
            mut placed, steps, ..
        } = courier;
        if steps.iter().any(|step| step.reorders) {
            placed.sort_by_key(|placed| (placed.before, placed.event.sequence));
        }
        let (applied, known_from) = placed
            .into_iter()
            .map(|placed| (placed.event, placed.step))
            .unzip();
        Self {
            applied,
            known_from,
            steps,
        }
    }

    pub(crate) fn point_after(&self, id: &str) -> Option<Point> {
        let arrived = self
            .steps
            .iter()
            .position(|step| step.event.id == id)
            .map(Point::Step);
        arrived.or_else(|| {
            self.applied
                .iter()
                .position(|event| event.id == id)
                .map(Point::Recovered)
        })
    }

    /// A point after each event. Those that a repair supplied come before the step of that repair.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let known = self.applied.iter().zip(&self.known_from).enumerate();
        let recovered = known
            .filter(|(_, (event, step))| !std::ptr::eq(self.steps[**step as usize].event, **event));
        let mut by_step = BTreeMap::<_, Vec<_>>::new();
        recovered.for_each(|(place, (_, step))| {
            by_step
                .entry(*step as usize)
                .or_default()
                .push(Point::Recovered(place))
        });
        (0..self.steps.len()).flat_map(move |step| {
            by_step
                .remove(&step)
                .unwrap_or_default()
                .into_iter()
                .chain([Point::Step(step)])
        })
    }

    /// The event that a point comes just after.
    pub(crate) fn event_at(&self, point: Point) -> Option<&'a Event<'a>> {
        match point {
            Point::Step(step) => Some(self.steps[step].event),
            Point::Recovered(place) => Some(self.applied[place]),
            Point::End => self.steps.last().map(|step| step.event),
        }
    }

    pub(crate) fn cut(&self, point: Point) -> Cut<'a> {
        match point {
            Point::Step(step) => {
                let known = self
                    .applied
                    .iter()
                    .zip(&self.known_from)
                    .filter(|(_, from)| **from as usize <= step);
                Cut {
                    events: known.map(|(event, _)| *event).collect(),
                    is_stale: self.steps[step].is_stale,
                }
            }
            Point::Recovered(place) => Cut {
                events: self.applied[..=place].to_vec(),
                is_stale: false,
            },
            Point::End => Cut {
                events: self.applied.clone(),
                is_stale: self.steps.last().is_some_and(|step| step.is_stale),
            },
        }
    }
}

#[derive(Default)]
struct Courier<'a> {
    placed: Vec<Placed<'a>>,
    steps: Vec<Step<'a>>,
    seen: foldhash::HashMap<&'a str, (&'a Event<'a>, Origin)>,
    newest: Option<&'a Event<'a>>,
    /// A stream goes on from here after a straggler.
    highest: i64,
    /// Missing numbers: from the key to `last`.
    gaps: BTreeMap<i64, Gap>,
    /// The numbers went back, which no late event can mend.
    has_jumped_back: bool,
    snapshot: Vec<&'a Event<'a>>,
}

struct Placed<'a> {
    event: &'a Event<'a>,
    step: u32,
    /// The step whose event showed the gap that this one fills; else its own.
    before: u32,
}

#[derive(Clone, Copy)]
struct Gap {
    last: i64,
    before: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Stream,
    ReadModel,
}

impl<'a> Courier<'a> {
    fn is_new(
        &mut self,
        event: &'a Event<'a>,
        origin: Origin,
        findings: &mut Vec<Finding>,
    ) -> bool {
        let (first, first_origin) = match self.seen.entry(event.id) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                entry.insert((event, origin));
                return true;
            }
        };
        let id = quote(event.id);
        if !is_same(first, event) {
            let finding = Finding::error(
                Rule::DuplicateEventId,
                format!("the id {id} is used for two different events"),
            );
            findings.push(
                finding
                    .blame(event, "used again here")
                    .at(first.span(), "first used here"),
            );
            // Its number did arrive, so the next event follows no gap.
            self.newest = self.newest.map(|newest| {
                if event.sequence > newest.sequence {
                    event
                } else {
                    newest
                }
            });
        } else if first_origin == Origin::Stream {
            let finding = Finding::warning(
                Rule::EventRedelivered,
                format!("the event {id} arrived twice and is applied once"),
            );
            findings.push(finding.blame(event, "the repeat"));
        }
        false
    }

    /// Whether the event did more than add itself to the end.
    fn receive(&mut self, event: &'a Event<'a>, findings: &mut Vec<Finding>) -> bool {
        let was_late = self.fill_gap(event);
        if !was_late {
            let follows = |previous: &&Event| {
                [previous.sequence, self.highest].contains(&(event.sequence - 1))
            };
            if let Some(previous) = self.newest.filter(|previous| !follows(previous)) {
                findings.push(gap_finding(previous, event));
                if event.sequence > previous.sequence {
                    self.gaps.insert(
                        previous.sequence + 1,
                        Gap {
                            last: event.sequence - 1,
                            before: self.steps.len() as u32,
                        },
                    );
                } else {
                    self.has_jumped_back = true;
                }
            }
            self.append(event);
        }
        let placed = self.placed.len();
        if event.repairs() {
            self.repair(event.sequence, was_late, findings);
        }
        was_late || self.placed.len() > placed
    }

    fn fill_gap(&mut self, event: &'a Event<'a>) -> bool {
        let number = event.sequence;
        let is_next = self
            .newest
            .is_some_and(|newest| number - 1 == newest.sequence);
        let Some((&first, &gap)) = self
            .gaps
            .range(..=number)
            .next_back()
            .filter(|(_, gap)| !is_next && number <= gap.last)
        else {
            return false;
        };
        self.gaps.remove(&first);
        self.gaps.extend((first < number).then_some((
            first,
            Gap {
                last: number - 1,
                ..gap
            },
        )));
        self.gaps
            .extend((number < gap.last).then_some((number + 1, gap)));
        self.placed.push(Placed {
            event,
            step: self.steps.len() as u32,
            before: gap.before,
        });
        true
    }

    fn repair(&mut self, up_to: i64, is_late: bool, findings: &mut Vec<Finding>) {
        let later = if is_late {
            self.gaps.split_off(&up_to)
        } else {
            BTreeMap::new()
        };
        for (first, gap) in std::mem::replace(&mut self.gaps, later) {
            let from = self
                .snapshot
                .partition_point(|event| event.sequence < first);
            let to = self
                .snapshot
                .partition_point(|event| event.sequence <= gap.last.min(up_to));
            for index in from..to {
                let event = self.snapshot[index];
                if self.is_new(event, Origin::ReadModel, findings) {
                    self.placed.push(Placed {
                        event,
                        step: self.steps.len() as u32,
                        before: gap.before,
                    });
                }
            }
        }
        self.has_jumped_back = false;
    }

    fn append(&mut self, event: &'a Event<'a>) {
        let step = self.steps.len() as u32;
        self.placed.push(Placed {
            event,
            step,
            before: step,
        });
        (self.newest, self.highest) = (Some(event), self.highest.max(event.sequence));
    }

    fn end_step(&mut self, event: &'a Event<'a>, reorders: bool, arrived: usize) {
        let is_stale = self.has_jumped_back || !self.gaps.is_empty();
        self.steps.push(Step {
            event,
            is_stale,
            reorders,
            arrived: arrived as u32,
        });
    }
}

pub(super) fn is_same(first: &Event, second: &Event) -> bool {
    first.json.text() == second.json.text() || Value::equals(&first.value(), &second.value())
}

pub(crate) fn gap_message(previous: i64, next: i64) -> String {
    match next.saturating_sub(previous) {
        ..=0 => format!("`sequence` goes from {previous} back to {next}"),
        2 => format!(
            "`sequence` jumps from {previous} to {next}: event {} is missing",
            previous + 1
        ),
        _ => format!(
            "`sequence` jumps from {previous} to {next}: events {} to {} are missing",
            previous + 1,
            next - 1
        ),
    }
}

fn gap_finding(previous: &Event, event: &Event) -> Finding {
    let number = |event: &Event<'_>| {
        event
            .json
            .member("sequence")
            .map_or(event.span(), |part| event.span_of(part))
    };
    let finding = Finding::error(
        Rule::SequenceGap,
        gap_message(previous.sequence, event.sequence),
    );
    Finding {
        event: Some(event.id.into()),
        ..finding
    }
    .at(
        number(event),
        format!("expected {}", previous.sequence.saturating_add(1)),
    )
    .at(number(previous), "the event before it")
}
