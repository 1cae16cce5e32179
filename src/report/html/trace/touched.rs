//! In a long stream, the old items that an event may have changed. To look at all would be quadratic.

use foldhash::HashMap;

use super::items::{Change, Recorder, STATE_LISTS};
use crate::{
    fixture::Point,
    json::{Operation, Value},
    model::{Body, Event},
    runner::Stream,
};

/// The fields in which an item names the events that fed it.
const FED_BY: [&str; 4] = [
    "sourceEventIds",
    "eventIds",
    "sourceEventId",
    "latestEventId",
];
/// The fields by which an event may name an item.
const NAMED_BY: [&str; 4] = ["id", "actionId", "messageId", "toolCallId"];
/// An item with such a line may be ended by an event that does not name it.
const OPEN: [&str; 5] = [
    "\t\"streaming\"",
    "\t\"running\"",
    "\t\"pending\"",
    "\t\"blocked\"",
    ".action.",
];
/// So many of the newest items of a list are tried for being open.
const REACH: usize = 16;
/// A stream may give one name to any number of items. The newest count.
const MAX_PER_NAME: usize = 8;

/// An item's list and index.
type Item = (usize, usize);

/// Which items go with which ids, as the state at the end of the stream tells.
pub(super) struct Touched {
    by_event: HashMap<String, Vec<Item>>,
    by_name: HashMap<String, Vec<Item>>,
    /// A later event may undo a patch.
    patched: Vec<Item>,
}

impl Touched {
    pub(super) fn of(stream: &Stream) -> Self {
        let mut touched = Self {
            by_event: HashMap::default(),
            by_name: HashMap::default(),
            patched: Vec::new(),
        };
        let end = stream.end.state();
        // An entry of the timeline never changes by itself.
        for (state_list, path) in STATE_LISTS
            .iter()
            .enumerate()
            .filter(|(_, it)| **it != "timeline")
        {
            for (index, item) in end.items(path).enumerate() {
                for (ids, fields) in [
                    (&mut touched.by_event, FED_BY),
                    (&mut touched.by_name, NAMED_BY),
                ] {
                    for id in fields
                        .iter()
                        .flat_map(|field| item.items(field).chain(item.get(field)))
                    {
                        if let Value::String(id) = id {
                            ids.entry(id.into()).or_default().push((state_list, index));
                        }
                    }
                }
            }
        }
        touched
    }

    pub(super) fn record(
        &mut self,
        stream: &Stream,
        point: Point,
        state: &Value,
        recorder: &mut Recorder,
    ) -> Vec<Change> {
        let event = match point {
            Point::Arrival(number) if !stream.delivery.arrival(number).reorders => {
                stream.delivery.arrival(number).event
            }
            _ => return recorder.record_all(state),
        };
        let (items, shifted) = self.items_of(event);
        let mut changes = Vec::new();
        for (state_list, path) in STATE_LISTS.into_iter().enumerate() {
            if !may_change(path, event) {
                continue;
            }
            let mut old_ones = match (path, &event.body) {
                ("messages", Body::Text(_)) => recorder.newest_with(state_list, &OPEN[..1], 4),
                ("timeline", _) | (_, Body::Text(_)) => Vec::new(),
                _ => recorder.newest_with(state_list, &OPEN, REACH),
            };
            old_ones.extend(items.iter().filter(|it| it.0 == state_list).map(|it| it.1));
            // These lists are in the order of their newest events, so the end says nothing of their order now.
            if path.starts_with("coding.") {
                old_ones.extend(recorder.newest_with(state_list, &[""], REACH));
            }
            let old_ones = if shifted.contains(&state_list) {
                None
            } else {
                Some(old_ones)
            };
            recorder.record(state_list, state.at(path), old_ones, &mut changes);
        }
        changes
    }

    /// Also gives the lists in which a patch may have moved any item.
    fn items_of(&mut self, event: &Event) -> (Vec<Item>, Vec<usize>) {
        let mut shifted = Vec::new();
        if let Body::StatePatch(patch) = &event.body {
            for operation in &patch.operations {
                self.note_patched(operation, &mut shifted);
            }
        }
        let scope = &event.scope;
        let links = scope.links();
        let names = [
            &scope.action,
            &scope.message,
            &scope.call,
            &links.artifact,
            &links.evidence,
        ];
        let names = names.into_iter().filter_map(Option::as_deref);
        let mut items = self
            .by_event
            .get(event.id.as_str())
            .cloned()
            .unwrap_or_default();
        for named in names
            .chain(event.refs())
            .filter_map(|it| self.by_name.get(it))
        {
            items.extend(named.iter().rev().take(MAX_PER_NAME));
        }
        items.extend(self.patched.iter().rev().take(REACH));
        (items, shifted)
    }

    fn note_patched(&mut self, operation: &Operation, shifted: &mut Vec<usize>) {
        for pointer in operation.written() {
            for (state_list, path) in STATE_LISTS.iter().enumerate() {
                if !path
                    .split('.')
                    .zip(pointer)
                    .all(|(step, written)| step == written)
                {
                    continue;
                }
                let inside = pointer.get(path.split('.').count()..).unwrap_or_default();
                match inside {
                    [index] if index == "-" => {}
                    [index, _, ..] => self
                        .patched
                        .extend(index.parse().map(|it| (state_list, it))),
                    _ => shifted.push(state_list),
                }
            }
        }
    }
}

/// Most events are pieces of text, which can change few lists.
fn may_change(state_list: &str, event: &Event) -> bool {
    let is_plain_text = matches!(event.body, Body::Text(_))
        && event.scope.subagent.is_none()
        && event.scope.call.is_none()
        && event.scope.links.is_none()
        && event.refs().next().is_none();
    match state_list {
        "runtime" | "hydration" | "messages" | "diagnostics" | "graph" | "timeline" => true,
        "ephemeralUi" => matches!(event.body, Body::StatePatch(_)),
        _ => !is_plain_text,
    }
}
