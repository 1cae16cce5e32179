//! What changed in the state from one step of a trace to the next.

use indexmap::IndexMap;

use crate::{
    diagnostic::Mask,
    json::{Value, path_step},
    runner::StateChange,
};

const MAX_CHANGES: usize = 200;
/// Of one object.
const MAX_FIELDS: usize = 300;
const LONGEST_STRING: usize = 120;
/// These repeat what other fields show.
const LEFT_OUT: [&str; 8] = [
    "tools",
    "teamWorkbench",
    "events",
    "visibleEvents",
    "source",
    "sourceEventIds",
    "eventIds",
    "refs",
];

/// A state as paths, such as `.messages[0].text`, and the short JSON of the scalar at each.
#[derive(Default)]
pub(super) struct Leaves(IndexMap<String, String, foldhash::fast::RandomState>);

impl Leaves {
    /// Takes the last `window` items of each list.
    pub(super) fn of(state: &Value, window: usize, mask: &Mask) -> Self {
        let mut walk = Walk {
            window,
            mask,
            path: String::new(),
            leaves: Self::default(),
        };
        walk.visit(state);
        walk.leaves
    }

    /// The values that were added or changed.
    pub(super) fn new_since(&self, before: &Self) -> Vec<StateChange> {
        self.0
            .iter()
            .filter(|(path, value)| before.0.get(*path) != Some(value))
            .take(MAX_CHANGES)
            .map(|(path, _)| self.change_at(path, before))
            .collect()
    }

    /// The values that were added or changed, then those that were removed.
    pub(super) fn changes_since(&self, before: &Self) -> Vec<StateChange> {
        let mut changes = self.new_since(before);
        let removed = before.0.keys().filter(|path| !self.0.contains_key(*path));
        for path in removed.take(MAX_CHANGES - changes.len()) {
            changes.push(self.change_at(path, before));
        }
        changes
    }

    fn change_at(&self, path: &str, before: &Self) -> StateChange {
        StateChange {
            // Without the leading dot.
            path: path[1..].into(),
            before: before.0.get(path).cloned(),
            after: self.0.get(path).cloned(),
        }
    }
}

/// A walk through a state that collects its leaves.
struct Walk<'m> {
    window: usize,
    mask: &'m Mask,
    /// Of the value that is being visited.
    path: String,
    leaves: Leaves,
}

impl Walk<'_> {
    fn visit(&mut self, value: &Value) {
        match value {
            Value::List(list) => {
                for index in list.len().saturating_sub(self.window)..list.len() {
                    let item = list.get(index).unwrap_or(Value::Null);
                    self.descend(&format!("[{index}]"), &item);
                }
            }
            // A timeline entry only repeats its event, so one line is enough.
            Value::Object(_) if let Some(title) = value.get("entryId").and(value.get("title")) => {
                self.visit(&title);
            }
            Value::Object(object) => {
                let entries = object.entries().into_iter();
                let shown = entries.filter(|(key, _)| !LEFT_OUT.contains(&&**key));
                for (key, field) in shown.take(MAX_FIELDS) {
                    self.descend(&path_step(&self.mask.apply(&key)), &field);
                }
            }
            Value::String(text) => {
                let short = tail(&self.mask.apply(text), LONGEST_STRING);
                self.add_leaf(&Value::from(short));
            }
            scalar => self.add_leaf(scalar),
        }
    }

    fn descend(&mut self, step: &str, value: &Value) {
        let length = self.path.len();
        self.path.push_str(step);
        self.visit(value);
        self.path.truncate(length);
    }

    fn add_leaf(&mut self, scalar: &Value) {
        self.leaves.0.insert(self.path.clone(), scalar.to_string());
    }
}

/// The end of a long text, which is where a streamed one changes.
pub(super) fn tail(text: &str, limit: usize) -> String {
    match text.char_indices().nth_back(limit) {
        Some((at, _)) => format!("…{}", &text[at..]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_has_its_path_and_both_values() {
        let leaves = |state| Leaves::of(&Value::from(&state), 2, &Mask::default());
        for (after, expected) in [
            (json!({"a": 1}), json!([])),
            (json!({"a": 1, "refs": [1]}), json!([])),
            (json!({"a": "x"}), json!([["a", "1", "\"x\""]])),
            (json!({"b": 2}), json!([["b", null, "2"], ["a", "1", null]])),
            (
                json!({"a": 1, "b": [5, 6, 7]}),
                json!([["b[1]", null, "6"], ["b[2]", null, "7"]]),
            ),
        ] {
            let changes = leaves(after).changes_since(&leaves(json!({"a": 1})));
            assert_eq!(json!(changes), expected);
        }
    }
}
