//! The files that some pieces would be written as, with an `expected` that fits them.

use std::{collections::BTreeSet, sync::Arc};

use super::{failure::KeptFailure, original::Original};
use crate::{
    diagnostic::Mask,
    finding::Rule,
    json::SharedJson,
    protocol::{Cuttable, PieceKind, Selection},
    runner::check::stream::{Conversations, Loaded},
    text::{Source, Span},
};

/// A cut conversation, written and read back.
pub(super) struct Draft {
    pub files: Vec<Arc<Source>>,
    pub cuttable: Cuttable,
    pub loaded: Loaded,
    /// The rules that it breaks and that the original's spec or fixture foresaw.
    pub foreseen: BTreeSet<Rule>,
    /// It breaks a rule of streams that the original kept, so no target need be asked.
    pub has_new_error: bool,
    /// The number that each record has in the original, and its place here.
    records: Vec<(usize, Span)>,
}

/// All that drafts are made with.
pub(super) struct Drafter<'d> {
    pub original: &'d Original,
    pub failure: &'d KeptFailure,
    /// The rules that the original's spec or fixture foresaw.
    pub foreseen: &'d BTreeSet<Rule>,
    /// For the text around the pieces. Their own is masked by the selection's edits.
    pub mask: Option<&'d Mask>,
}

impl Drafter<'_> {
    /// `None` if nothing is left of the conversation, or if it falls apart into several.
    pub(super) fn draft(&self, selection: &Selection) -> Option<Draft> {
        let mut draft = self.write(selection, None)?;
        let (stream, findings) = draft.loaded.validate(&self.original.harmless);
        let state = stream.end.state();
        let status = state
            .string("runtime.status")
            .unwrap_or_default()
            .into_owned();
        drop(state);
        drop(stream);

        let mut foreseen = BTreeSet::new();
        let mut has_new_error = false;
        for finding in &findings {
            if self.foreseen.contains(&finding.rule) {
                foreseen.insert(finding.rule);
            } else {
                has_new_error |= self.failure.is_new(finding, self.original);
            }
        }
        if let Some(block) = &self.original.cuttable.expected {
            let expected = self.expected(block, &status, &foreseen);
            draft = self.write(selection, Some(&expected))?;
        }
        Some(Draft {
            foreseen,
            has_new_error,
            ..draft
        })
    }

    fn write(&self, selection: &Selection, expected: Option<&str>) -> Option<Draft> {
        let whole = &self.original.cuttable;
        let parts = whole.write(selection, expected, &|text| match self.mask {
            Some(mask) => mask.apply(text),
            None => text.into(),
        });
        let files: Vec<_> = parts.iter().map(|part| part.source.clone()).collect();
        if files.is_empty() {
            return None;
        }
        let mut conversations = Conversations::in_parts(parts).load_to_cut(self.original.format);
        let (cuttable, loaded) = conversations.next()?;
        if conversations.next().is_some() {
            return None;
        }
        let places = places_of_records(&cuttable);
        Some(Draft {
            files,
            cuttable,
            loaded,
            foreseen: BTreeSet::new(),
            has_new_error: false,
            records: whole.records_in(selection).zip(places).collect(),
        })
    }

    /// Of the original's block only what fails is kept. The rest was about the whole stream.
    fn expected(&self, block: &SharedJson, status: &str, foreseen: &BTreeSet<Rule>) -> String {
        let place = self.failure.finding.labels.first().map(|label| label.span);
        if place == Some(block.span()) {
            return block.json().text().into();
        }
        let mut members = indexmap::IndexMap::new();
        members.insert("\"status\"", serde_json::Value::from(status).to_string());
        if !foreseen.is_empty() {
            let names: serde_json::Value = foreseen.iter().map(|rule| rule.name()).collect();
            members.insert("\"diagnostics\"", names.to_string());
        }
        for (key, value) in block.json().keyed_members() {
            let member = block.span_of(key).to(block.span_of(value));
            if place.is_some_and(|place| member.contains(place)) {
                members.insert(key.text(), value.text().into());
            }
        }
        let members = members.iter().map(|(key, value)| format!("{key}: {value}"));
        format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
    }
}

impl Draft {
    /// The place of the record that has this number in the original, if it is kept.
    pub(super) fn record(&self, number: usize) -> Option<Span> {
        let position = self.records.binary_search_by_key(&number, |(it, _)| *it);
        Some(self.records[position.ok()?].1)
    }

    pub(super) fn record_count(&self) -> usize {
        self.records.len()
    }

    /// The id that an event of the original has here, since `eN` counts records.
    pub(super) fn id_of(&self, id: &str, original: &Original) -> Option<String> {
        let pieces = &original.cuttable.pieces;
        let number = original.piece_of(id);
        let Some(number) = number.filter(|&it| pieces[it].kind == PieceKind::Record) else {
            return Some(id.into());
        };
        let (piece, place) = (&pieces[number], self.record(number)?);
        // A record may give several events, and its last has the record's own id.
        let events = original.loaded.fixture.events().iter().rev();
        let mut siblings = events.filter(|event| piece.holds(event.span()));
        let from_last = siblings.position(|event| event.id == id)?;
        let events = self.loaded.fixture.events().iter().rev();
        let mut here = events.filter(|event| place.contains(event.span()));
        Some(here.nth(from_last)?.id.to_string())
    }
}

fn places_of_records(cuttable: &Cuttable) -> Vec<Span> {
    let whole = cuttable.whole();
    let records = cuttable.records_in(&whole);
    let records = records.filter_map(|number| cuttable.pieces[number].json.as_ref());
    records.map(SharedJson::span).collect()
}
