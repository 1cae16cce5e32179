//! What a recording says beside its events: the surfaces that it offers, and its reads and exports.

use foldhash::HashMap;

use super::stream::Stream;
use crate::{
    contract::{Offer, Surface},
    finding::{Finding, Flaw, Rule},
    fixture::{Claim, Fixture, Snapshot},
    json::{Mismatch, Value},
    model::{Ending, Event, Family},
    projection::PLAN_TAGS,
    text::{Span, quote},
};

/// The `transport offers …` statement. A surface that was never tried is not offered.
pub(crate) fn check_offer(fixture: &Fixture, surface: Surface, span: Span) -> Option<Finding> {
    let why = match fixture.server.as_ref().map(|server| server.offer(surface)) {
        Some(Offer::Offered) => return None,
        None if surface == Surface::Events && !fixture.events().is_empty() => return None,
        Some(Offer::Missing) => "the recording shows it to be missing",
        Some(Offer::NotTried) => "the recording never shows it working",
        None => "the fixture is not an App Server recording",
    };
    let message = format!("expected the `{}` surface, but {why}", surface.name());
    Some(
        Finding::error(Rule::SurfaceNotOffered, message)
            .at(span, "not offered")
            .about(surface.name(), why)
            .with_flaws([Flaw::at(surface.name())]),
    )
}

/// Each turn's status and text in a read or export, against the projected state.
pub(crate) fn check_claims(stream: &Stream, state: &Value) -> Vec<Finding> {
    let claims = stream
        .fixture
        .server
        .as_ref()
        .map_or(&[][..], |server| &server.claims);
    if claims.is_empty() {
        return Vec::new();
    }
    let turns = projected_turns(stream, state);
    let unknown = ProjectedTurn::default();
    let check = |claim: &Claim| {
        turns
            .get(claim.turn.as_str())
            .unwrap_or(&unknown)
            .disagreement(claim)
    };
    claims.iter().filter_map(check).collect()
}

/// What the events and the state say of one turn.
#[derive(Default)]
struct ProjectedTurn<'s> {
    ended_by: Option<&'s Event>,
    /// All that the assistant says, and the newest event of it.
    text: String,
    said_by: Option<&'s Event>,
}

/// By their ids.
fn projected_turns<'s>(stream: &Stream<'s>, state: &Value) -> HashMap<&'s str, ProjectedTurn<'s>> {
    let mut turns = HashMap::<_, ProjectedTurn>::default();
    for event in stream.delivery.applied.iter() {
        if let (Some(id), Some(_)) = (event.scope.turn.as_deref(), event.ending()) {
            turns.entry(id).or_default().ended_by = Some(event);
        }
    }
    for part in state.items("messages") {
        if part.string("role").is_some_and(|role| role == "assistant")
            && let Some(event) = part
                .string("sourceEventId")
                .and_then(|id| stream.event(&id))
            && event.family() == Family::Model
            && let Some(id) = event.scope.turn.as_deref()
        {
            let turn = turns.entry(id).or_default();
            turn.text += &part.string("text").unwrap_or_default();
            turn.said_by = Some(event);
        }
    }
    turns
}

impl ProjectedTurn<'_> {
    fn disagreement(&self, claim: &Claim) -> Option<Finding> {
        let surface = match claim.by {
            Snapshot::Read => Surface::Read,
            Snapshot::Export => Surface::Evidence,
        };
        let place = |aspect| format!("{}[#{}].{aspect}", surface.name(), claim.turn);
        let finding = |aspect, claimed: &str, projected: &str, event: Option<&Event>| {
            let (by, turn) = (claim.by.name(), quote(&claim.turn));
            let message = format!(
                "{by} gives the turn {turn} the {aspect} {claimed}, but its events give {projected}"
            );
            Finding::error(Rule::SnapshotDisagrees, message)
                .of_event(event.map_or("", |event| &event.id))
                .at(claim.span, format!("in {by}"))
                .about(format!("{by} {} {aspect}", claim.turn), projected)
        };
        let ending = self.ended_by.and_then(Event::ending);
        if claim.ending != ending {
            let name = |ending: Option<Ending>| ending.map_or("not ended", Ending::name);
            let flaw = Flaw::new(place("status"), ending.map(Ending::name));
            let finding = finding("status", name(claim.ending), name(ending), self.ended_by);
            return Some(finding.with_flaws([flaw]));
        }
        let claimed = claim.text.as_deref()?;
        if is_same_text(claimed, &self.text, ending) {
            return None;
        }
        let Mismatch {
            expected, found, ..
        } = Mismatch::of_texts(claimed, &self.text);
        let flaw = Flaw::new(place("text"), self.text.as_str());
        Some(finding("text", &expected, &found, self.said_by).with_flaws([flaw]))
    }
}

/// A server may drop a chunk of only line breaks. Lime trims deltas, and a proposed plan loses the
/// space around it. A turn that broke off may have stored more or less than it sent.
fn is_same_text(claimed: &str, projected: &str, ending: Option<Ending>) -> bool {
    let broke_off = ending != Some(Ending::Completed);
    let ignores_space = broke_off || claimed.contains(PLAN_TAGS[0]);
    let comparable = |text: &str| {
        let mut text = text.to_owned();
        for tag in PLAN_TAGS {
            text = text.replace(tag, "");
        }
        text.replace(
            |letter: char| letter == '\n' || (ignores_space && letter.is_whitespace()),
            "",
        )
    };
    let claimed = comparable(claimed);
    let projected = comparable(projected);
    claimed == projected
        || (broke_off && (claimed.starts_with(&projected) || projected.starts_with(&claimed)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_turn_that_broke_off_may_differ_in_length_or_spaces() {
        for (claimed, projected, ending, is_same) in [
            ("a\n\nb", "ab", Ending::Completed, true),
            ("a b", "ab", Ending::Completed, false),
            (
                "a <proposed_plan>b</proposed_plan>",
                "ab",
                Ending::Completed,
                true,
            ),
            ("a", "ab", Ending::Completed, false),
            ("a", "a b", Ending::Canceled, true),
            ("ax", "a b", Ending::Canceled, false),
        ] {
            assert_eq!(
                is_same_text(claimed, projected, Some(ending)),
                is_same,
                "{claimed} / {projected}"
            );
        }
    }
}
