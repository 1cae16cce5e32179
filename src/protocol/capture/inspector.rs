//! The events that the Inspector of `CopilotKit` exports: each in a wrapper, the newest first.

use indexmap::IndexMap;

use crate::{
    finding::{Finding, Rule},
    json::SharedJson,
    protocol::{ag_ui::AgUi, codec::Codec, framing::Document},
};

/// The Inspector forgets an agent's oldest events beyond so many.
const MOST_EVENTS: usize = 200;
/// What it writes in place of a list or an object four levels down.
const LEFT_OUT: &str = "\"[Truncated depth]\"";
const ADVICE: &str = "Export a HAR from the browser's Network tab, which has all that was sent.";

/// Whether the records of a file are such wrappers.
pub(super) fn is_export(document: &Document) -> bool {
    document.records.first().is_some_and(|record| {
        let is_event = |event: SharedJson| AgUi.detect(event.json());
        record.json().get("agentId").is_some() && event_in(record).is_some_and(is_event)
    })
}

/// The events of each agent, the oldest first.
pub(super) fn by_agent(export: Document) -> IndexMap<String, Vec<SharedJson>> {
    let mut wrappers = export.records;
    wrappers.reverse();
    // The ids end in a count, which holds even if the file has been sorted since.
    if wrappers.iter().all(|wrapper| number(wrapper).is_some()) {
        wrappers.sort_by_cached_key(number);
    }
    let mut agents = IndexMap::<_, Vec<_>>::new();
    for wrapper in wrappers {
        let agent = wrapper.json().string("agentId").unwrap_or_default();
        let events = agents.entry(agent.into_owned()).or_default();
        events.push(event_in(&wrapper).unwrap_or(wrapper));
    }
    agents
}

/// What the Inspector has lost is named, so that it is not taken for a fault of the agent.
pub(super) fn document(mut events: Vec<SharedJson>, findings: &mut Vec<Finding>) -> Document {
    let mut document = Document::default();
    let starts_run =
        |event: &SharedJson| event.json().string("type").as_deref() == Some("RUN_STARTED");
    if events.len() >= MOST_EVENTS && !starts_run(&events[0]) {
        let message = format!(
            "the Inspector keeps only {MOST_EVENTS} events, and has lost the start of a run"
        );
        let mut finding = Finding::warning(Rule::UnknownFormat, message)
            .at(events[0].span(), "this run is not checked")
            .help(ADVICE.to_owned());
        let Some(first_whole_run) = events.iter().position(starts_run) else {
            finding.deny_warning();
            document.stop(finding, findings);
            return document;
        };
        events.drain(..first_whole_run);
        findings.push(finding);
    }

    let is_partial = |event: &SharedJson| event.json().text().contains(LEFT_OUT);
    let lacks_calls =
        |event: &SharedJson| is_partial(event) && event.json().text().contains("\"toolCalls\"");
    let left_out = |event: &SharedJson| {
        let message = "the Inspector has left out the deeper values of this event";
        Finding::warning(Rule::UnknownFormat, message)
            .at(event.span(), "it has `[Truncated depth]` in their place")
            .help(ADVICE.to_owned())
    };
    if let Some(unreadable) = events.iter().position(lacks_calls) {
        let mut finding = left_out(&events[unreadable]);
        finding.deny_warning();
        document.stop(finding, findings);
        events.truncate(unreadable);
    } else {
        findings.extend(events.iter().find(|event| is_partial(event)).map(left_out));
    }
    document.records = events;
    document
}

/// The payload is the event, or has it beside what the client had gathered by then.
fn event_in(wrapper: &SharedJson) -> Option<SharedJson> {
    let payload = wrapper.get("payload")?;
    match payload.json().get("type") {
        Some(_) => Some(payload),
        None => payload.get("event"),
    }
}

fn number(wrapper: &SharedJson) -> Option<u64> {
    let id = wrapper.json().string("id")?;
    id.rsplit_once(':')?.1.parse().ok()
}
