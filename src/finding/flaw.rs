//! The smallest wrong things that a finding stands for. A baseline knows each by itself, so that
//! mending one leaves the others known, and a new one shows beside them.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::json::{List, Value, path_step};

/// The members by which an item of a list is known. The first that it has counts.
const ID_KEYS: [&str; 13] = [
    "partId",
    "entryId",
    "nodeId",
    "activityId",
    "callId",
    "id",
    "patchId",
    "commandId",
    "testRunId",
    "threadId",
    "decision",
    "sourceEventId",
    "path",
];

/// One wrong value. Baselines store it, so it holds names and data, and never a message's wording.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flaw {
    /// Where it is, within what was checked. An item is named by its id, which no other item can shift.
    pub place: String,
    /// `null` if nothing is there.
    pub found: Json,
    /// What should be there, if that is known. A number that moves towards it is no new fault.
    pub wanted: Option<Json>,
    /// The points of the stream that show it, counted from 0, for a check that is made at several.
    pub points: Option<RangeInclusive<usize>>,
}

impl Flaw {
    /// At the end of a place, this stands for every place that starts like it.
    pub(crate) const ANYWHERE: &str = "*";
    /// Stands for a list as a value. Its items may have flaws of their own.
    pub(crate) const LIST: &str = "[…]";
    /// An assertion that fails in more places than this only counts them.
    pub(crate) const MAX_LISTED: usize = 200;

    pub(crate) fn new(place: impl Into<String>, found: impl Into<Json>) -> Self {
        Self {
            place: place.into(),
            found: found.into(),
            wanted: None,
            points: None,
        }
    }

    /// One that has no value to tell.
    pub(crate) fn at(place: impl Into<String>) -> Self {
        Self::new(place, Json::Null)
    }

    /// So many of something, where there should be none.
    pub(crate) fn counted(place: impl Into<String>, count: usize) -> Self {
        Self::new(place, count).wanting(0)
    }

    pub(crate) fn wanting(mut self, wanted: impl Into<Json>) -> Self {
        self.wanted = Some(wanted.into());
        self
    }

    /// The same flaw, seen from one `step` further out.
    pub(crate) fn under(mut self, step: &str) -> Self {
        self.place.insert_str(0, step);
        self
    }

    /// Every place at which two values differ. Either may be absent.
    pub(crate) fn between(place: &str, wanted: Option<&Value>, found: Option<&Value>) -> Vec<Self> {
        match (wanted, found) {
            (None, None) => Vec::new(),
            (Some(wanted), Some(found)) if wanted.equals(found) => Vec::new(),
            (Some(Value::List(wanted)), Some(Value::List(found))) => {
                Self::between_lists(place, wanted, found)
            }
            (Some(wanted @ Value::Object(_)), Some(found @ Value::Object(_))) => {
                Self::between_objects(place, wanted, found)
            }
            _ => vec![Self::new(place, Self::brief(found)).wanting(Self::brief(wanted))],
        }
    }

    /// A list or object as its brackets alone. What it holds can change for other reasons than this flaw.
    pub(crate) fn brief(value: Option<&Value>) -> Json {
        match value {
            None => Json::Null,
            Some(Value::List(list)) if list.len() == 0 => "[]".into(),
            Some(Value::List(_)) => Self::LIST.into(),
            Some(Value::Object(_)) => "{…}".into(),
            Some(value) => value.to_json(),
        }
    }

    /// One of its values, for a message.
    pub(crate) fn show(value: &Json) -> String {
        match value.as_str() {
            _ if value.is_null() => "nothing".into(),
            Some(brackets @ ("[]" | "[…]" | "{…}")) => brackets.into(),
            _ => Value::from(value).preview(),
        }
    }

    /// The step to an item of a list: its id, or its own value, or else its index.
    pub(crate) fn step_to(item: &Value, index: usize) -> String {
        match item {
            Value::Object(_) | Value::List(_) => {
                match ID_KEYS.iter().find_map(|key| item.string(key)) {
                    Some(id) => format!("[#{id}]"),
                    None => format!("[{index}]"),
                }
            }
            Value::String(text) => format!("[={text}]"),
            value => format!("[=={value}]"),
        }
    }

    fn between_objects(place: &str, wanted: &Value, found: &Value) -> Vec<Self> {
        let wanted: IndexMap<_, _> = wanted.entries().into_iter().collect();
        let found: IndexMap<_, _> = found.entries().into_iter().collect();
        let only_found = found.keys().filter(|key| !wanted.contains_key(*key));
        let mut flaws = Vec::new();
        for key in wanted.keys().chain(only_found) {
            let place = format!("{place}{}", path_step(key));
            flaws.extend(Self::between(&place, wanted.get(key), found.get(key)));
        }
        flaws
    }

    fn between_lists(place: &str, wanted: &List, found: &List) -> Vec<Self> {
        let wanted = by_step(wanted);
        let found = by_step(found);
        let mut flaws = Vec::new();
        for (step, item) in &wanted {
            let place = format!("{place}{step}");
            flaws.extend(Self::between(&place, Some(item), found.get(step)));
        }
        let mut previous: Option<(usize, &str)> = None;
        for (step, item) in &found {
            let Some(position) = wanted.get_index_of(step) else {
                flaws.extend(Self::between(&format!("{place}{step}"), None, Some(item)));
                continue;
            };
            if let Some((previous_position, previous_step)) = previous
                && previous_position > position
            {
                let found = json!({"after": previous_step});
                flaws.push(Self::new(format!("{place}{step}.(order)"), found));
            }
            previous = Some((position, step));
        }
        flaws
    }
}

/// The items of a list, each under a step of its own. Repeats are numbered.
fn by_step<'v>(list: &List<'v>) -> IndexMap<String, Value<'v>> {
    let mut counts = foldhash::HashMap::<String, usize>::default();
    let mut items = IndexMap::new();
    for (index, item) in list.iter().enumerate() {
        let mut step = Flaw::step_to(&item, index);
        let count = counts.entry(step.clone()).or_default();
        *count += 1;
        if *count > 1 {
            step += &format!("[~{count}]");
        }
        items.insert(step, item);
    }
    items
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn between(wanted: &Json, found: &Json) -> Vec<String> {
        let flaws = Flaw::between("$", Some(&wanted.into()), Some(&found.into()));
        let line = |flaw: &Flaw| format!("{} {}", flaw.place, flaw.found);
        flaws.iter().map(line).collect()
    }

    #[test]
    fn every_member_that_differs_is_a_flaw() {
        let wanted = json!({"a": 1, "b": {"c": "x", "d": 2}, "e": [1]});
        let found = json!({"a": 2, "b": {"d": 2.0}, "e": {}, "f-g": true});
        assert_eq!(
            between(&wanted, &found),
            ["$.a 2", "$.b.c null", "$.e \"{…}\"", "$[\"f-g\"] true"]
        );
    }

    #[test]
    fn a_missing_item_shifts_no_other() {
        let wanted = json!([{"id": "a", "n": 1}, {"id": "b", "n": 2}, {"id": "c", "n": 3}]);
        let found = json!([{"id": "b", "n": 2}, {"id": "x", "n": 0}, {"id": "c", "n": 4}]);
        assert_eq!(
            between(&wanted, &found),
            ["$[#a] null", "$[#c].n 4", "$[#x] \"{…}\""]
        );
    }

    #[test]
    fn order_and_repeats_count() {
        assert_eq!(
            between(&json!(["a", "b"]), &json!(["b", "a", "a"])),
            [r#"$[=a].(order) {"after":"[=b]"}"#, r#"$[=a][~2] "a""#]
        );
    }

    fn any_json() -> impl Strategy<Value = Json> {
        let leaves = [json!(null), json!(0), json!("0"), json!("a"), json!(true)];
        prop::sample::select(leaves.to_vec()).prop_recursive(3, 12, 3, |inner| {
            let key = prop::sample::select(vec!["id", "n"]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
                prop::collection::vec((key, inner), 0..3).prop_map(Json::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(2000))]

        #[test]
        fn only_equal_values_have_no_flaw(wanted in any_json(), found in any_json()) {
            prop_assert_eq!(between(&wanted, &found).is_empty(), wanted == found);
        }
    }
}
