use super::{Delivery, Event, Fixture, Secrets, StateDelta, delivery::is_same, order, scope, size};
use crate::finding::Finding;

pub(crate) struct Validated<'a> {
    pub delivery: Delivery<'a>,
    pub secrets: Secrets,
}

/// Holds each event, and then the stream, to the contract.
pub(crate) fn validate<'a>(fixture: &'a Fixture<'a>, findings: &mut Vec<Finding>) -> Validated<'a> {
    let mut secrets = Secrets::default();
    let mut scanned_wire = None;
    for event in fixture.events.iter().chain(only_in_read_models(fixture)) {
        findings.extend(scope::check_retired(event));
        if event.class == "state.delta" {
            findings.extend(StateDelta::read(event).err().map(|finding| *finding));
        }
        scope::check(event, findings);
        size::check(event, fixture.habits.has_refs, findings);
        // One wire event may have become several runtime events.
        let wire = event.wire.map(|wire| wire.span);
        if wire.is_none() || wire != std::mem::replace(&mut scanned_wire, wire) {
            secrets.scan_event(event, findings);
        }
    }

    let mut stream_findings = Vec::new();
    let delivery = Delivery::of(fixture, &mut stream_findings);
    if fixture.habits.has_contract_order {
        order::check(&delivery.applied, &mut stream_findings);
    }
    if !fixture.is_broken {
        findings.append(&mut stream_findings);
    }
    secrets.scan_joined_deltas(&delivery.applied, findings);
    fixture
        .unmapped
        .iter()
        .for_each(|record| secrets.scan_record(record, findings));
    fixture
        .unjudged
        .iter()
        .for_each(|json| secrets.remember(*json));
    Validated { delivery, secrets }
}

/// The events of the read models that are not copies of one already seen.
fn only_in_read_models<'a>(fixture: &'a Fixture<'a>) -> Vec<&'a Event<'a>> {
    let models = fixture.initial.iter().chain(&fixture.last);
    let mut sources: Vec<_> = models
        .flat_map(|model| model.events.iter().chain(&model.other_events))
        .collect();
    if !sources.is_empty() {
        let mut seen: foldhash::HashMap<_, _> = fixture
            .events
            .iter()
            .map(|event| (event.id, event))
            .collect();
        sources.retain(|event| {
            seen.insert(event.id, event)
                .is_none_or(|earlier| !is_same(earlier, event))
        });
    }
    sources
}
