//! The steps of a scenario that only a page can take, and where they stand among the agent's events.

use super::{
    log::Moment,
    steps::{Action, Step, Steps},
};
use crate::{
    contract::{PageAction, PageStep, Play},
    model::EventList,
};

/// A stream, parted into the events of the conversation and the steps on the page.
pub(crate) struct Timeline<'t> {
    /// Without the events that stand for steps on the page.
    pub events: EventList<'t>,
    steps: Vec<PlacedStep<'t>>,
    /// The place of each of `events` in the whole stream.
    places: Vec<usize>,
    pub is_scenario: bool,
}

/// A step on the page, with its place in the stream.
struct PlacedStep<'t> {
    step: &'t PageStep,
    /// How many events of the conversation come before it.
    before: usize,
    /// The place of its own event in the whole stream.
    place: usize,
}

impl<'t> Timeline<'t> {
    pub(crate) fn of(applied: &EventList<'t>, plays: &'t [Play]) -> Self {
        let mut by_event = foldhash::HashMap::default();
        for play in plays {
            if let Play::Step(step) = play {
                by_event.insert(step.event.as_str(), step);
            }
        }
        let (mut events, mut steps, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (place, event) in applied.iter().enumerate() {
            if let Some(&step) = by_event.get(event.id.as_str()) {
                let before = events.len();
                steps.push(PlacedStep {
                    step,
                    before,
                    place,
                });
            } else {
                events.push(event);
                places.push(place);
            }
        }
        Self {
            events: events.into_iter().collect(),
            steps,
            places,
            is_scenario: false,
        }
    }

    /// What ends a response early, each with the place of the last event that the page gets.
    pub(crate) fn interruptions(&self) -> impl Iterator<Item = (&PageAction, usize)> {
        let interrupting = self.steps.iter().filter(|it| it.step.interrupts);
        interrupting.filter_map(|it| Some((&it.step.action, it.before.checked_sub(1)?)))
    }

    /// The last step on the page between the event at this place and the one before it.
    pub(super) fn action_before(&self, place: usize) -> Option<&PageAction> {
        let placed = self.steps.iter().rfind(|it| it.before == place)?;
        Some(&placed.step.action)
    }

    /// Gives the compiled steps their places in the whole stream, and puts the person's among them.
    pub(super) fn merge_into(&self, compiled: &mut Steps) {
        if self.steps.is_empty() {
            return;
        }
        for step in &mut compiled.list {
            step.event = self.places.get(step.event).copied().unwrap_or(step.event);
        }
        compiled.dropped = self.steps.iter().map(|it| it.place..it.place + 1).collect();
        if self.steps[0].before == 0 {
            let action = Action::Snapshot(Moment::BeforePrompt);
            compiled.list.insert(0, Step { event: 0, action });
        }
        for placed in &self.steps {
            if !matches!(placed.step.action, PageAction::Break(_)) {
                let index = compiled.list.partition_point(|it| it.event <= placed.place);
                let PageStep {
                    action, interrupts, ..
                } = placed.step;
                // After one that interrupts, the snapshot follows the end of the response.
                let is_judged =
                    matches!(action, PageAction::Reload | PageAction::NewChat) && !interrupts;
                let actions = [
                    Some(Action::Act(action.clone())),
                    is_judged.then_some(Action::Snapshot(Moment::AfterAction)),
                ];
                let steps = actions.into_iter().flatten().map(|action| Step {
                    event: placed.place,
                    action,
                });
                compiled.list.splice(index..index, steps);
            }
        }
    }
}
