//! The lists that have an item for each event. They are most of a long stream's state, and nearly
//! always only grow, so `--compare` looks at each of their items once.

use crate::{
    contract::state::LONG_LISTS,
    finding::Flaw,
    json::{List, Step, Value},
};

/// What is known of the items that such a list had after the event before.
pub(super) struct LongList {
    /// From the root of the state.
    pub path: &'static [&'static str],
    /// So many leading items are equal in the target and the reference.
    agreed: usize,
    /// So many leading items have the same ids in both.
    paired: usize,
    /// What is wrong with those.
    flaws: Vec<Flaw>,
}

impl LongList {
    pub(super) fn all() -> [Self; 2] {
        LONG_LISTS.map(Self::at)
    }

    fn at(path: &'static [&'static str]) -> Self {
        Self {
            path,
            agreed: 0,
            paired: 0,
            flaws: Vec::new(),
        }
    }

    /// The target or the reference may have changed an old item.
    pub(super) fn forget(&mut self) {
        *self = Self::at(self.path);
    }

    /// Whether two values of the field that holds the list are equal.
    pub(super) fn agrees(&mut self, expected: &Value, found: &Value) -> bool {
        let path = &self.path[1..];
        let expected_count = list_at(path, expected).map_or(0, |list| list.len());
        let count = list_at(path, found).map_or(0, |list| list.len());
        let rest_of_expected = without_first(self.agreed, path, expected.clone());
        let rest_of_found = without_first(self.agreed, path, found.clone());
        if expected_count != count || !rest_of_expected.equals(&rest_of_found) {
            return false;
        }
        self.agreed = count;
        true
    }

    /// Every place at which two values of the field that holds the list differ.
    pub(super) fn flaws(&mut self, expected: &Value, found: &Value) -> Vec<Flaw> {
        let (field, path) = (self.path[0], &self.path[1..]);
        let lists = (list_at(path, expected), list_at(path, found));
        let (Some(expected_items), Some(found_items)) = lists else {
            self.forget();
            return Flaw::between(field, Some(expected), Some(found));
        };
        self.pair_up(&expected_items, &found_items);
        let expected = without_first(self.paired, path, expected.clone());
        let found = without_first(self.paired, path, found.clone());
        let mut flaws = self.flaws.clone();
        flaws.extend(Flaw::between(field, Some(&expected), Some(&found)));
        flaws
    }

    /// Takes further items for as long as their ids are the same.
    fn pair_up(&mut self, expected: &List, found: &List) {
        while let Some(expected) = expected.get(self.paired)
            && let Some(found) = found.get(self.paired)
            && let step = Step::to_item(&expected, self.paired)
            && step == Step::to_item(&found, self.paired)
        {
            let place = format!("{}{step}", self.path.join("."));
            self.flaws
                .extend(Flaw::between(&place, Some(&expected), Some(&found)));
            self.paired += 1;
        }
    }
}

fn list_at<'v>(path: &[&str], value: &Value<'v>) -> Option<List<'v>> {
    let list = path.iter().try_fold(value.clone(), |it, key| it.get(key));
    list?.into_list()
}

/// The value, without the first `count` items of the list at `path`.
fn without_first<'v>(count: usize, path: &'static [&'static str], value: Value<'v>) -> Value<'v> {
    match (path, value) {
        ([], Value::List(list)) => (count..list.len()).filter_map(|it| list.get(it)).collect(),
        ([step, rest @ ..], value) => value.with_fields(move |value, key| {
            let member = value.get(key)?;
            Some(if key == *step {
                without_first(count, rest, member)
            } else {
                member
            })
        }),
        (_, value) => value,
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
    fn its_flaws_are_those_of_the_whole_field() {
        let [_, mut list] = LongList::all();
        let item = |id, n| json!({"id": id, "n": n});
        let (a, b, c) = (item("a", 1), item("b", 1), item("c", 1));
        let wrong = item("a", 2);
        for (expected, found) in [
            (json!([a]), json!([wrong])),
            (json!([a, b]), json!([wrong])),
            (json!([a, b, c]), json!([wrong, c, b])),
        ] {
            let expected = json!({"events": expected, "more": 1});
            let found = json!({"events": found, "more": 2});
            let (expected, found) = (Value::from(&expected), Value::from(&found));
            assert_eq!(
                list.flaws(&expected, &found),
                Flaw::between("readModel", Some(&expected), Some(&found))
            );
        }
        assert_eq!(list.paired, 1);
    }
}
