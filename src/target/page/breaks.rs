//! Where a `play` statement or a step of a scenario ends a response early.

use std::collections::BTreeMap;

use super::user_steps::Timeline;
use crate::{
    contract::{Break, PageAction, Play},
    finding::{Finding, Rule},
    model::EventList,
    protocol::script::Script,
    view::Fault,
};

/// A `play` statement or a step that ends a response early.
#[derive(Clone, Copy)]
pub(super) struct PlannedBreak {
    pub how: Interruption,
    /// The place of the last event that is sent.
    pub after: usize,
    /// The place of the event at which the response ends.
    pub at: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interruption {
    Break(Break),
    Stop,
    /// The person goes on to something else, so there is no end of the turn to look at.
    Leave,
}

/// The break of each response that has one, by the number of that response.
pub(super) fn by_response(
    plays: &[Play],
    timeline: &Timeline,
    script: &Script,
) -> Result<BTreeMap<usize, PlannedBreak>, Fault> {
    let applied = &timeline.events;
    let mut breaks = BTreeMap::new();
    for play in plays {
        let place = match play.event() {
            Some(id) => applied.iter().position(|event| event.id == *id),
            None => Some(0),
        };
        let (Some(how), Some(place)) = (play.as_break(), place) else {
            continue;
        };
        let Some(number) = script
            .responses
            .iter()
            .position(|it| it.events.contains(&place))
        else {
            continue;
        };
        let after = match how {
            Break::Status(_) => script.responses[number].events.start,
            Break::Cut | Break::Close => place,
        };
        let (how, at) = (Interruption::Break(how), after);
        if breaks
            .insert(number, PlannedBreak { how, after, at })
            .is_some()
        {
            return Err(unplayable(
                "another `play` ends the same response",
                applied,
                place,
            ));
        }
    }
    breaks.extend(interruptions(timeline, script));
    Ok(breaks)
}

/// The steps of a scenario that end a response early, each with the number of that response.
fn interruptions<'t>(
    timeline: &'t Timeline,
    script: &'t Script,
) -> impl Iterator<Item = (usize, PlannedBreak)> + 't {
    timeline.interruptions().filter_map(|(action, after)| {
        let how = match *action {
            PageAction::Break(how) => Interruption::Break(how),
            PageAction::Stop => Interruption::Stop,
            _ => Interruption::Leave,
        };
        let at = after + 1;
        let number = script
            .responses
            .iter()
            .position(|it| it.events.contains(&after))?;
        Some((number, PlannedBreak { how, after, at }))
    })
}

pub(super) fn unplayable(why: &str, applied: &EventList, place: usize) -> Fault {
    let message = format!("the `play` at this event would never happen: {why}");
    let finding = Finding::error(Rule::MisplacedStatement, message).of_event(&applied.at(place).id);
    Box::new(finding.help("Give each `play` its own spec.".to_owned()))
}
