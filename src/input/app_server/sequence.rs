//! The server's own numbering of v1 events, checked before they are renumbered.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{log::Entry, v1::id_of};
use crate::{
    contract::gap_message,
    finding::{Finding, Rule},
    input::{document::Record, translate::Translator},
    json::{Json, Value},
    text::quote,
};

/// The newest number, and the gaps as first number to last and the entry that showed it.
type Session<'a> = (Option<(i64, Record<'a>)>, BTreeMap<i64, (i64, usize)>);

/// Reports gaps and reused ids, drops repeats, and moves each late event into its gap.
pub(super) fn check(entries: &mut Vec<Entry>, out: &mut Translator) {
    let mut seen: HashMap<String, Record> = HashMap::default();
    let mut sessions: HashMap<_, Session> = HashMap::default();
    let mut placed = Vec::new();
    for (index, entry) in std::mem::take(entries).into_iter().enumerate() {
        let mut place = (index, i64::MAX);
        if let Entry::Event(event) = entry
            && let Some((id, number)) =
                id_of(event.json).zip(event.json.get("sequence").and_then(Json::as_integer))
        {
            let (newest, gaps) = sessions.entry(event.json.string("sessionId")).or_default();
            let mut report = |finding: Finding| {
                out.findings.push(Finding {
                    event: Some(id.clone()),
                    ..finding
                })
            };
            if let Some(first) = seen.get(&id) {
                report(repeat(*first, event));
                *newest = newest.map(|newest| {
                    if number > newest.0 {
                        (number, event)
                    } else {
                        newest
                    }
                });
                continue;
            }
            seen.insert(id.clone(), event);
            match gaps
                .range(..=number)
                .next_back()
                .filter(|(_, (last, _))| number <= *last)
            {
                Some((_, (_, shown_at))) => place = (*shown_at, number),
                None => {
                    if let Some((previous, before)) = newest
                        .replace((number, event))
                        .filter(|(previous, _)| number.checked_sub(*previous) != Some(1))
                    {
                        gaps.extend(
                            (number > previous).then(|| (previous + 1, (number - 1, index))),
                        );
                        report(
                            Finding::error(Rule::SequenceGap, gap_message(previous, number))
                                .at(event.span, "the gap is before this")
                                .at(before.span, "the event before it"),
                        );
                    }
                }
            }
        }
        placed.push((place, entry));
    }
    placed.sort_by_key(|(place, _)| *place);
    entries.extend(placed.into_iter().map(|(_, entry)| entry));
}

fn repeat(first: Record, again: Record) -> Finding {
    let id = quote(&again.json.string("eventId").unwrap_or_default());
    if Value::from(first.json).equals(&again.json.into()) {
        return Finding::warning(
            Rule::EventRedelivered,
            format!("the event {id} arrived twice and is applied once"),
        )
        .at(again.span, "the repeat");
    }
    let finding = Finding::error(
        Rule::DuplicateEventId,
        format!("the `eventId` {id} is used for two different events"),
    );
    finding
        .at(again.span, "used again here")
        .at(first.span, "first used here")
}
