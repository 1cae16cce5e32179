//! The `data-NAME` parts of the assistant's message, as shared state.

use foldhash::HashMap;

use super::wire::DATA_PREFIX;
use crate::{
    json::{Action, Members, RawJson},
    model::{Body, PatchPurpose},
    protocol::{shared_state, translator::Translator},
    text::Text,
};

/// The shared state holds a list for each name.
#[derive(Default)]
pub(super) struct DataParts {
    /// How many parts there are of each name.
    counts: HashMap<Text, usize>,
    /// Where each part with an id stands among those of its name.
    places: HashMap<(Text, Text), usize>,
    /// What a `reset-step` would take back.
    of_step: Vec<DataPart>,
}

struct DataPart {
    name: Text,
    id: Option<Text>,
}

impl DataParts {
    /// A part with a known id replaces the earlier one.
    pub(super) fn store(&mut self, chunk: &Members, out: &mut Translator) {
        let span = out.span();
        let ty = chunk.string("type").unwrap_or_default();
        let name = Text::from(&ty[DATA_PREFIX.len()..]);
        let id = chunk.string("id").map(Text::from);
        let mut operations = Vec::new();
        if self.counts.is_empty() {
            operations.push(shared_state::add_empty(RawJson::EMPTY_OBJECT, &[], span));
        }
        let count = self.counts.entry(name.clone()).or_default();
        if *count == 0 {
            operations.push(shared_state::add_empty(RawJson::EMPTY_LIST, &[&name], span));
        }
        let place = match &id {
            Some(id) => *self
                .places
                .entry((name.clone(), id.clone()))
                .or_insert(*count),
            None => *count,
        };
        let data = out
            .record()
            .keep(chunk.member("data").unwrap_or(RawJson::NULL));
        let action = if place == *count {
            *count += 1;
            self.of_step.push(DataPart {
                name: name.clone(),
                id: id.clone(),
            });
            Action::Add(data)
        } else {
            Action::Replace(data)
        };
        operations.push(shared_state::operation(
            action,
            &[&name, &place.to_string()],
            span,
        ));
        out.emit(Body::state_patch(
            operations,
            PatchPurpose::DataPart { name, id },
        ));
    }

    pub(super) fn begin_step(&mut self) {
        self.of_step.clear();
    }

    /// The parts that the step added are the last of their lists.
    pub(super) fn reset_step(&mut self, out: &mut Translator) {
        let mut operations = Vec::new();
        for DataPart { name, id } in self.of_step.drain(..).rev() {
            let count = self.counts.entry(name.clone()).or_default();
            *count -= 1;
            let path: &[&str] = match count {
                0 => &[&name],
                _ => &[&name, &count.to_string()],
            };
            operations.push(shared_state::operation(Action::Remove, path, out.span()));
            if let Some(id) = id {
                self.places.remove(&(name, id));
            }
        }
        if !operations.is_empty() {
            out.emit(Body::state_patch(operations, PatchPurpose::Sent));
        }
    }

    /// No chunk can replace a part of an earlier message.
    pub(super) fn forget(&mut self) {
        self.places.clear();
        self.of_step.clear();
    }
}
