//! The server's own numbering of v1 events, checked before they are renumbered.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{log::LogEntry, v1::id_of};
use crate::{
    finding::{Finding, Rule},
    fixture::gap_message,
    json::{RawJson, SharedJson},
    protocol::translator::Translator,
    text::{Span, Text, quote},
};

/// Reports gaps and reused ids, drops repeats, and moves each late event into its gap.
pub(crate) fn check(entries: &mut Vec<LogEntry>, out: &mut Translator) {
    let mut numbering = Numbering::default();
    let mut placed = Vec::new();
    for (position, entry) in std::mem::take(entries).into_iter().enumerate() {
        let rank = match &entry {
            LogEntry::Event(event) => numbering.rank(event, position, out.findings),
            _ => Some(Rank::in_place(position)),
        };
        if let Some(rank) = rank {
            placed.push((rank, entry));
        }
    }
    placed.sort_by_key(|(rank, _)| *rank);
    entries.extend(placed.into_iter().map(|(_, entry)| entry));
}

/// Where an entry belongs. A late event goes before the entry that showed its gap, by its number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    position: usize,
    number: i64,
}

impl Rank {
    fn in_place(position: usize) -> Self {
        Self {
            position,
            number: i64::MAX,
        }
    }
}

#[derive(Default)]
struct Numbering {
    seen: HashMap<Text, SharedJson>,
    sessions: HashMap<Option<Text>, SessionNumbers>,
}

#[derive(Default)]
struct SessionNumbers {
    newest: Option<Numbered>,
    /// By their first missing number.
    gaps: BTreeMap<i64, MissingNumbers>,
}

#[derive(Clone, Copy)]
struct Numbered {
    number: i64,
    span: Span,
}

struct MissingNumbers {
    last: i64,
    shown_at: usize,
}

impl Numbering {
    /// `None` for an event whose id has been seen.
    fn rank(
        &mut self,
        event: &SharedJson,
        position: usize,
        findings: &mut Vec<Finding>,
    ) -> Option<Rank> {
        let json = event.json();
        let (Some(id), Some(number)) = (
            id_of(json),
            json.get("sequence").and_then(RawJson::as_integer),
        ) else {
            // The decoder says what is wrong with it.
            return Some(Rank::in_place(position));
        };
        let this = Numbered {
            number,
            span: event.span(),
        };
        let session = self
            .sessions
            .entry(json.string("sessionId").map(Text::from))
            .or_default();
        if let Some(first) = self.seen.get(&id) {
            findings.push(repeat(first, event).of_event(&id));
            // Its number did arrive, so the next event follows no gap.
            if session.newest.is_some_and(|newest| number > newest.number) {
                session.newest = Some(this);
            }
            return None;
        }
        self.seen.insert(id.clone(), event.clone());

        if let Some((_, gap)) = session.gaps.range(..=number).next_back()
            && number <= gap.last
        {
            return Some(Rank {
                position: gap.shown_at,
                number,
            });
        }
        if let Some(previous) = session.newest.replace(this)
            && number.checked_sub(previous.number) != Some(1)
        {
            if number > previous.number {
                session.gaps.insert(
                    previous.number + 1,
                    MissingNumbers {
                        last: number - 1,
                        shown_at: position,
                    },
                );
            }
            let finding = Finding::error(Rule::SequenceGap, gap_message(previous.number, number))
                .of_event(&id)
                .at(this.span, "the gap is before this")
                .at(previous.span, "the event before it");
            findings.push(finding);
        }
        Some(Rank::in_place(position))
    }
}

fn repeat(first: &SharedJson, again: &SharedJson) -> Finding {
    let id = quote(&again.json().string("eventId").unwrap_or_default());
    if first == again {
        let message = format!("the event {id} arrived twice and is applied once");
        return Finding::warning(Rule::EventRedelivered, message).at(again.span(), "the repeat");
    }
    let message = format!("the `eventId` {id} is used for two different events");
    Finding::error(Rule::DuplicateEventId, message)
        .at(again.span(), "used again here")
        .at(first.span(), "first used here")
}
