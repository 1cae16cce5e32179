//! The changes that turn one JSON value into another, chosen to be few and easy to read.

use std::collections::BTreeSet;

use serde_json::Map;

use super::{
    change::{Change, Edit, PathStep},
    dom,
};

/// How many new or lost items in a row are still told from changed ones.
const MAX_LOOK_AHEAD: usize = 16;
/// A list or object inside a new value gets a line of its own if its text is longer.
const LONGEST_INNER_VALUE: usize = 80;

/// Each index counts the items as they are once the earlier changes are applied.
/// In `new`, a [`dom::unchanged`] may stand for some items of `old`.
pub(super) fn changes(old: &serde_json::Value, new: &serde_json::Value) -> Vec<Change> {
    let mut differ = Differ::default();
    differ.values(old, new);
    differ.changes
}

#[derive(Default)]
struct Differ {
    path: Vec<PathStep>,
    changes: Vec<Change>,
}

/// What to do with the first items of two lists.
enum Move {
    Pair,
    Insert,
    Remove,
}

impl Differ {
    fn values(&mut self, old: &serde_json::Value, new: &serde_json::Value) {
        match (old, new) {
            (serde_json::Value::Object(old), serde_json::Value::Object(new)) => {
                self.objects(old, new);
            }
            (serde_json::Value::Array(old), serde_json::Value::Array(new)) => self.lists(old, new),
            _ if old == new => {}
            (serde_json::Value::String(old), serde_json::Value::String(new))
                if !old.is_empty() && new.starts_with(old) =>
            {
                self.push(Edit::Append(new[old.len()..].into()));
            }
            _ => self.add(Edit::Set, new),
        }
    }

    fn objects(
        &mut self,
        old: &Map<String, serde_json::Value>,
        new: &Map<String, serde_json::Value>,
    ) {
        for (key, value) in new {
            self.at(PathStep::Key(key.clone()), |differ| match old.get(key) {
                Some(old) => differ.values(old, value),
                None => differ.add(Edit::Set, value),
            });
        }
        let removed: BTreeSet<_> = old.keys().filter(|key| !new.contains_key(*key)).collect();
        for key in removed {
            self.at(PathStep::Key(key.clone()), |differ| {
                differ.push(Edit::Remove);
            });
        }
    }

    fn lists(&mut self, mut old: &[serde_json::Value], mut new: &[serde_json::Value]) {
        let mut index = 0;
        while !old.is_empty() || !new.is_empty() {
            if let Some(count) = new.first().and_then(dom::unchanged_count) {
                (old, new) = (old.get(count..).unwrap_or_default(), &new[1..]);
                index += count;
                continue;
            }
            let step = PathStep::Index(index);
            match Move::between(old, new) {
                Move::Pair => {
                    self.at(step, |differ| differ.values(&old[0], &new[0]));
                    (old, new) = (&old[1..], &new[1..]);
                    index += 1;
                }
                Move::Insert => {
                    self.at(step, |differ| differ.add(Edit::Insert, &new[0]));
                    new = &new[1..];
                    index += 1;
                }
                Move::Remove => {
                    self.at(step, |differ| differ.push(Edit::Remove));
                    old = &old[1..];
                }
            }
        }
    }

    /// A new value starts with its short members. The others follow, each on its own lines.
    fn add(&mut self, edit: fn(serde_json::Value) -> Edit, value: &serde_json::Value) {
        let start = match value {
            serde_json::Value::Object(object) => {
                let short = object.iter().filter(|(_, member)| is_short(member));
                short.map(|(key, it)| (key.clone(), it.clone())).collect()
            }
            serde_json::Value::Array(list) => {
                let head = dom::head_length(value);
                let short = list[head..].iter().take_while(|item| is_short(item));
                list[..head].iter().chain(short).cloned().collect()
            }
            scalar => scalar.clone(),
        };
        self.push(edit(start.clone()));
        self.values(&start, value);
    }

    fn at(&mut self, step: PathStep, work: impl FnOnce(&mut Self)) {
        self.path.push(step);
        work(self);
        self.path.pop();
    }

    fn push(&mut self, edit: Edit) {
        let path = self.path.clone();
        self.changes.push(Change { path, edit });
    }
}

impl Move {
    /// Looks a little ahead for an equal item, and failing that for one of the same kind.
    fn between(old: &[serde_json::Value], new: &[serde_json::Value]) -> Self {
        match (old, new) {
            ([], _) => Self::Insert,
            (_, []) => Self::Remove,
            _ => Self::by(serde_json::Value::eq, old, new)
                .or_else(|| Self::by(is_same_kind, old, new))
                .unwrap_or(Self::Pair),
        }
    }

    fn by(
        fits: fn(&serde_json::Value, &serde_json::Value) -> bool,
        old: &[serde_json::Value],
        new: &[serde_json::Value],
    ) -> Option<Self> {
        let distance = |item, list: &[serde_json::Value]| {
            let mut near = list.iter().take(MAX_LOOK_AHEAD);
            near.position(|other| fits(item, other))
        };
        if fits(&old[0], &new[0]) {
            return Some(Self::Pair);
        }
        match (distance(&old[0], new), distance(&new[0], old)) {
            (Some(inserted), Some(removed)) if removed < inserted => Some(Self::Remove),
            (Some(_), _) => Some(Self::Insert),
            (None, Some(_)) => Some(Self::Remove),
            (None, None) => None,
        }
    }
}

/// Items of the state with one id, or elements with one tag and first class.
fn is_same_kind(a: &serde_json::Value, b: &serde_json::Value) -> bool {
    match (a.get("id"), b.get("id")) {
        (Some(a), Some(b)) => a == b,
        _ => dom::label(a).is_some_and(|label| Some(label) == dom::label(b)),
    }
}

fn is_short(value: &serde_json::Value) -> bool {
    !(value.is_object() || value.is_array()) || value.to_string().len() <= LONGEST_INNER_VALUE
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(old: &serde_json::Value, new: &serde_json::Value, expected: &[&str]) {
        let changes = changes(&json!({"a": old}), &json!({"a": new}));
        let lines: Vec<_> = changes.iter().map(Change::to_string).collect();
        assert_eq!(lines, expected);
    }

    #[test]
    fn only_what_changed_is_named() {
        check(&json!("ab"), &json!("abc"), &[r#"a += "c""#]);
        check(
            &json!([1, 2, 3]),
            &json!([2, 3, 4]),
            &["a[0] -", "a[2] + 4"],
        );
        check(&json!({"b-c": null}), &json!({}), &[r#"a["b-c"] -"#]);
        check(
            &json!([["p", {}, "x"]]),
            &json!([["hr", {}], ["p", {}, "y"]]),
            &[r#"a[0] + ["hr",{}]"#, r#"a[1][2] = "y""#],
        );
    }

    fn any_json() -> impl Strategy<Value = serde_json::Value> {
        let text = "(|a|ab|id|#|\n\"|x{70})";
        let scalar = prop_oneof![
            Just(serde_json::Value::Null),
            (-1..2).prop_map(serde_json::Value::from),
            text.prop_map(serde_json::Value::from)
        ];
        scalar.prop_recursive(4, 40, 5, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(serde_json::Value::from),
                prop::collection::vec((text, inner), 0..4).prop_map(serde_json::Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(500))]

        #[test]
        fn the_written_changes_lead_to_the_new_value(old in any_json(), new in any_json()) {
            let mut value = json!({"a": old});
            let new = json!({"a": new});
            for change in changes(&value, &new) {
                Change::parse(&change.to_string()).unwrap().apply(&mut value).unwrap();
            }
            prop_assert_eq!(value, new);
        }
    }
}
