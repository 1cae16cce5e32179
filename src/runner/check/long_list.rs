//! The lists that have an item for each event. They are most of a long stream's state, and nearly
//! always only grow, so `--compare` looks at each of their items once.

use crate::{contract::state::LONG_LISTS, json::Value};

/// What is known of the items that such a list had after the event before.
pub(super) struct LongList {
    /// From the root of the state.
    pub path: &'static [&'static str],
    /// So many leading items are equal in the target and the reference.
    agreed: usize,
    /// The target's leading items in canonical form, with commas between.
    canonical: String,
    canonical_items: usize,
}

impl LongList {
    pub(super) fn all() -> [Self; 2] {
        LONG_LISTS.map(Self::at)
    }

    fn at(path: &'static [&'static str]) -> Self {
        Self {
            path,
            agreed: 0,
            canonical: String::new(),
            canonical_items: 0,
        }
    }

    /// The target has changed an old item.
    pub(super) fn forget(&mut self) {
        *self = Self::at(self.path);
    }

    /// The reference may have changed an old item.
    pub(super) fn forget_agreement(&mut self) {
        self.agreed = 0;
    }

    /// Whether two values of the field that holds the list are equal.
    pub(super) fn agrees(&mut self, expected: &Value, found: &Value) -> bool {
        let path = &self.path[1..];
        if !equal_from(self.agreed, path, expected, found) {
            return false;
        }
        let list = path
            .iter()
            .try_fold(found.clone(), |value, key| value.get(key));
        self.agreed = list.and_then(Value::into_list).map_or(0, |list| list.len());
        true
    }

    /// The same text as [`Value::canonical`] gives for the target's value of that field.
    pub(super) fn canonical(&mut self, field: &Value) -> String {
        self.canonical_along(&self.path[1..], field)
    }

    fn canonical_along(&mut self, path: &[&str], value: &Value) -> String {
        match (path, value) {
            ([], Value::List(list)) => {
                for item in (self.canonical_items..list.len()).filter_map(|index| list.get(index)) {
                    if !self.canonical.is_empty() {
                        self.canonical.push(',');
                    }
                    self.canonical += &item.canonical();
                }
                self.canonical_items = list.len();
                format!("[{}]", self.canonical)
            }
            ([step, rest @ ..], Value::Object(_)) => {
                let mut entries = value.entries();
                entries.sort_by(|left, right| left.0.cmp(&right.0));
                let mut members = Vec::new();
                for (key, member) in entries {
                    let text = if key == *step {
                        self.canonical_along(rest, &member)
                    } else {
                        member.canonical()
                    };
                    members.push(format!("{}:{text}", serde_json::Value::from(key)));
                }
                format!("{{{}}}", members.join(","))
            }
            _ => value.canonical(),
        }
    }
}

/// Equality, but for the items before `start` of the list at `path`.
fn equal_from(start: usize, path: &[&str], expected: &Value, found: &Value) -> bool {
    match (path, expected, found) {
        ([], Value::List(expected), Value::List(found)) => {
            let is_equal = |index| {
                expected
                    .get(index)
                    .zip(found.get(index))
                    .is_some_and(|(a, b)| a.equals(&b))
            };
            expected.len() == found.len() && (start..found.len()).all(is_equal)
        }
        ([step, rest @ ..], Value::Object(_), Value::Object(_)) => {
            let members = expected.entries();
            members.len() == found.entries().len()
                && members.iter().all(|(key, member)| match found.get(key) {
                    Some(other) if key == step => equal_from(start, rest, member, &other),
                    Some(other) => member.equals(&other),
                    None => false,
                })
        }
        _ => expected.equals(found),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_items_that_were_agreed_on_are_passed_over() {
        let [_, mut list] = LongList::all();
        let mut agrees =
            |a: serde_json::Value, b: serde_json::Value| list.agrees(&(&a).into(), &(&b).into());
        assert!(agrees(json!({"events": [1]}), json!({"events": [1]})));
        assert!(agrees(
            json!({"events": [1, 2]}),
            json!({"events": ["not read", 2]})
        ));
        assert!(!agrees(
            json!({"events": [1, 2, 3]}),
            json!({"events": [1, 2, 4]})
        ));
        assert!(!agrees(json!({"events": [1, 2]}), json!({"events": [1]})));
        assert!(!agrees(
            json!({"events": [1, 2]}),
            json!({"events": [1, 2], "more": 0})
        ));
    }

    #[test]
    fn its_canonical_form_is_the_usual_one() {
        let [_, mut list] = LongList::all();
        for events in [
            json!([]),
            json!([{"b": 1.0, "a": "\""}]),
            json!([{"b": 1.0, "a": "\""}, 2]),
        ] {
            let field = json!({"z": 1, "events": events, "a": {"y": 1, "x": 2}});
            let field = Value::from(&field);
            assert_eq!(list.canonical(&field), field.canonical());
        }
    }
}
