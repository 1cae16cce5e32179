//! What a recording says beside its events: the surfaces that it offers, and its reads and exports.

use foldhash::HashMap;

use super::Stream;
use crate::{
    contract::{Claim, Key, Offer, Surface},
    finding::{Finding, Rule},
    json::{Difference, Value},
    projection::PLAN_TAGS,
    text::{Span, quote},
};

/// The `transport offers …` statement. A surface that was never tried is not offered.
pub(super) fn check_offer(stream: &Stream, surface: Surface, span: Span) -> Option<Finding> {
    let offer = stream
        .fixture
        .server
        .as_ref()
        .map(|server| server.offers[surface as usize]);
    let why = match offer {
        Some(Offer::Offered) => return None,
        None if surface == Surface::Events && !stream.fixture.events.is_empty() => return None,
        Some(Offer::Missing) => "the recording shows it to be missing",
        Some(Offer::NotTried) => "the recording never shows it working",
        None => "the fixture is not an App Server recording",
    };
    let finding = Finding::error(
        Rule::SurfaceNotOffered,
        format!("expected the `{}` surface, but {why}", surface.name()),
    );
    Some(finding.at(span, "not offered").about(surface.name(), why))
}

/// Each turn's status and text in a read or export, against the projected state.
pub(super) fn check_claims(stream: &Stream, state: &Value) -> Vec<Finding> {
    let Some(server) = stream
        .fixture
        .server
        .as_ref()
        .filter(|server| !server.claims.is_empty())
    else {
        return Vec::new();
    };
    let endings: HashMap<_, _> = stream
        .delivery
        .applied
        .iter()
        .filter_map(|event| Some((event.get(Key::TurnId)?, (event.turn_ending()?, event.id))))
        .collect();
    let mut said = HashMap::<_, (String, _)>::default();
    for part in state
        .items("messages")
        .filter(|part| part.string("role").is_some_and(|role| role == "assistant"))
    {
        let event = part
            .string("sourceEventId")
            .and_then(|id| stream.event(&id))
            .filter(|event| event.family() == "model");
        if let Some((turn, event)) = event.and_then(|event| Some((event.get(Key::TurnId)?, event)))
        {
            let (text, newest) = said.entry(turn).or_default();
            text.extend(part.string("text"));
            *newest = Some(event.id);
        }
    }
    let disagreement = |claim: &Claim| {
        let (ending, ended_by) = endings.get(&*claim.turn).copied().unzip();
        let (text, said_by) = said
            .get(&*claim.turn)
            .map_or(("", None), |(text, event)| (text, *event));
        let is_unfinished = ending != Some("completed");
        let differs = |claimed: &&String| {
            let [claimed, text] = [claimed, text]
                .map(|it| comparable(it, is_unfinished || claimed.contains(PLAN_TAGS[0])));
            // A turn that broke off may have stored more or less than it sent.
            let is_cut =
                is_unfinished && (claimed.starts_with(&text) || text.starts_with(&claimed));
            claimed != text && !is_cut
        };
        let (what, claimed, projected, event) = if claim.ending != ending {
            (
                "status",
                claim.ending.unwrap_or("not ended").into(),
                ending.unwrap_or("not ended").into(),
                ended_by,
            )
        } else {
            let Difference {
                expected, found, ..
            } = Difference::of_texts(claim.text.as_ref().filter(differs)?, text);
            ("text", expected, found, said_by)
        };
        let message = format!(
            "{} gives the turn {} the {what} {claimed}, but its events give {projected}",
            claim.by,
            quote(&claim.turn)
        );
        let finding = Finding {
            event: event.map(String::from),
            ..Finding::error(Rule::SnapshotDisagrees, message)
        };
        Some(
            finding
                .at(claim.span, format!("in {}", claim.by))
                .about(format!("{} {} {what}", claim.by, claim.turn), projected),
        )
    };
    server.claims.iter().filter_map(disagreement).collect()
}

/// A server may drop a chunk of only line breaks. Lime trims deltas, and a proposed plan loses the space around it.
fn comparable(text: &str, ignores_space: bool) -> String {
    let text = PLAN_TAGS
        .iter()
        .fold(text.to_owned(), |text, tag| text.replace(tag, ""));
    text.replace(
        |c: char| c == '\n' || (ignores_space && c.is_whitespace()),
        "",
    )
}
