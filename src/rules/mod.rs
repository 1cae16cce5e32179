//! What any conversation is held to, whichever protocol carried it.

mod empty_answer;
mod joined_text;
mod leaks;
mod order;
mod scope;
mod secrets;
mod size;
mod streamed;

use self::{
    empty_answer::AgentOutput, joined_text::JoinedTexts, order::OrderRules, secrets::SecretScan,
    streamed::StreamedTexts,
};
use crate::{
    finding::{Finding, Rule},
    fixture::{Delivery, Fixture},
    model::{Body, Event, Index},
    secret::{Harmless, Secrets},
};

/// What validation leaves for the later stages.
pub(crate) struct Validated<'f> {
    pub delivery: Delivery<'f>,
    pub secrets: Secrets,
}

/// Holds each event, and then the stream, to the contract.
pub(crate) fn validate<'f>(
    fixture: &'f Fixture,
    harmless: &Harmless,
    findings: &mut Vec<Finding>,
) -> Validated<'f> {
    let mut scan = SecretScan::knowing(&fixture.sent, harmless);
    for event in fixture.events().iter().chain(only_in_read_models(fixture)) {
        check_patch(event, findings);
        scope::check(event, findings);
        size::check(event, fixture.large_output, findings);
        scan.event(event, findings);
    }

    let mut about_the_stream = Vec::new();
    let delivery = Delivery::of(fixture, &mut about_the_stream);
    let mut index = Index::default();
    let mut order = OrderRules::default();
    let mut joined_texts = JoinedTexts::default();
    let mut output = AgentOutput::default();
    let mut texts = StreamedTexts::default();
    for event in delivery.applied.iter() {
        let placement = index.add(event);
        if fixture.has_lime_order() {
            order.check(event, placement, &mut about_the_stream);
        } else {
            joined_texts.check(event, placement, &mut about_the_stream);
        }
        output.check(event, &mut about_the_stream);
        texts.add(event, placement);
    }
    // With events missing, these would only repeat that.
    if !fixture.is_broken {
        findings.append(&mut about_the_stream);
    }

    for text in texts.joined() {
        scan.joined_text(&text, findings);
    }
    scan.lone_deltas(findings);
    for record in &fixture.unmapped {
        scan.record(record, findings);
    }
    for json in &fixture.unjudged {
        scan.remember(json.json());
    }
    scan.mask_repeats(&texts);
    Validated {
        delivery,
        secrets: scan.secrets,
    }
}

fn check_patch(event: &Event, findings: &mut Vec<Finding>) {
    if let Body::MalformedPatch(patch) = &event.body {
        let finding = Finding::error(
            Rule::MalformedPatch,
            format!("{} {}", event.word(), patch.problem),
        );
        findings.push(
            finding
                .of_event(&event.id)
                .at(patch.span, "not a well-formed patch"),
        );
    }
}

/// The events of the read models that are not copies of one already seen.
fn only_in_read_models(fixture: &Fixture) -> Vec<&Event> {
    let models = fixture.initial.iter().chain(&fixture.last);
    let mut sources: Vec<_> = models
        .flat_map(|model| model.events.iter().chain(&model.other_events))
        .collect();
    if !sources.is_empty() {
        let mut seen: foldhash::HashMap<_, _> = fixture
            .events()
            .iter()
            .map(|event| (&event.id, event))
            .collect();
        sources.retain(|event| {
            seen.insert(&event.id, event)
                .is_none_or(|earlier| !earlier.is_copy_of(event))
        });
    }
    sources
}

/// Holds a Lime stream to the rules, and compares the findings: `rule at ID`, with `?` before a warning.
#[cfg(test)]
#[track_caller]
fn check(events: &[&str], expected: &[&str]) {
    let mut findings = Vec::new();
    validate(
        &crate::tests::fixture_of(events),
        &Harmless::default(),
        &mut findings,
    );
    assert_eq!(crate::tests::summaries(&findings), expected);
}
