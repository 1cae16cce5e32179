//! The deltas that a secret was streamed in. They are too short to search for, so each counts only as a whole string.

use std::{collections::BTreeSet, ops::Range};

use foldhash::HashMap;

use crate::{secret::Secrets, text::range_within};

/// For the text of each delta, the parts of it to hide.
type Hidden = HashMap<String, Vec<Range<usize>>>;

/// The deltas of all secrets.
#[derive(Default)]
pub(super) struct Pieces {
    all: Hidden,
    by_event: HashMap<String, Hidden>,
    /// How a half-streamed text ends, and how many of those bytes to hide.
    endings: HashMap<String, usize>,
    ending_lengths: BTreeSet<usize>,
}

impl Pieces {
    pub(super) fn add(&mut self, secrets: &Secrets) {
        for piece in &secrets.pieces {
            let of_event = self.by_event.entry(piece.event.clone()).or_default();
            for hidden in [of_event, &mut self.all] {
                add_forms(hidden, &piece.text, &piece.hidden);
            }
        }
        for (ending, hidden) in &secrets.endings {
            self.endings.insert(ending.clone(), *hidden);
            self.ending_lengths.insert(ending.len());
        }
    }

    /// The id, if that event has a piece.
    pub(super) fn event_named(&self, id: &str) -> Option<&str> {
        Some(self.by_event.get_key_value(id)?.0)
    }

    pub(super) fn anywhere_in(&self, text: &str) -> Vec<Range<usize>> {
        found_in(&self.all, text)
    }

    pub(super) fn of_event_in(&self, event: &str, text: &str) -> Vec<Range<usize>> {
        self.by_event
            .get(event)
            .map_or(Vec::new(), |hidden| found_in(hidden, text))
    }

    pub(super) fn at_the_end_of(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for length in self.ending_lengths.range(..=text.len()) {
            if let Some(hidden) = text
                .get(text.len() - length..)
                .and_then(|it| self.endings.get(it))
            {
                found.push(text.len() - hidden..text.len());
            }
        }
        found
    }
}

/// Trimming and escapes shift the part to hide, so such a form is hidden whole. In a HAR it is escaped twice.
fn add_forms(hidden: &mut Hidden, piece: &str, part: &Range<usize>) {
    let mut add = |text: &str, part: Range<usize>| {
        let parts = hidden.entry(text.into()).or_default();
        if !parts.contains(&part) {
            parts.push(part);
        }
    };
    add(piece, part.clone());
    let escape = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    for form in [piece.trim().into(), escape(piece), escape(&escape(piece))] {
        if form != piece {
            add(&form, 0..form.len());
        }
    }
}

/// A piece counts as the whole text, or as all that stands between two quotes.
fn found_in(hidden: &Hidden, text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if hidden.is_empty() {
        return found;
    }
    for string in std::iter::once(text).chain(strings_in(text)) {
        if let Some(parts) = hidden.get(string)
            && let Some(place) = range_within(text, string)
        {
            found.extend(
                parts
                    .iter()
                    .map(|it| place.start + it.start..place.start + it.end),
            );
        }
    }
    found
}

/// What lies between each quote and the next few, since a piece may hold escaped quotes of its own.
fn strings_in(text: &str) -> Vec<&str> {
    const MOST_QUOTES: usize = 8;
    let mut quotes: Vec<_> = text.match_indices('"').map(|(at, _)| at).collect();
    quotes.push(text.len());
    let mut strings = Vec::new();
    for (number, open) in quotes.iter().enumerate() {
        for close in quotes.iter().skip(number + 1).take(MOST_QUOTES) {
            let string = &text[open + 1..*close];
            strings.push(string);
            strings.extend(string.strip_suffix('\\'));
        }
    }
    strings
}
