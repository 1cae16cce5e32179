//! The smallest wrong things that a finding stands for. A baseline knows each by itself, so that
//! mending one leaves the others known, and a new one shows beside them.

use std::ops::RangeInclusive;

use serde_json::json;

use crate::json::{Diff, Difference, Pairing, Value};

/// One wrong value. Baselines store it, so it holds names and data, and never a message's wording.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flaw {
    /// Where it is, within what was checked. An item is named by its id, which no other item can shift.
    pub place: String,
    /// `null` if nothing is there.
    pub found: serde_json::Value,
    /// What should be there, if that is known. A number that moves towards it is no new fault.
    pub wanted: Option<serde_json::Value>,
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

    pub(crate) fn new(place: impl Into<String>, found: impl Into<serde_json::Value>) -> Self {
        Self {
            place: place.into(),
            found: found.into(),
            wanted: None,
            points: None,
        }
    }

    /// One that has no value to tell.
    pub(crate) fn at(place: impl Into<String>) -> Self {
        Self::new(place, serde_json::Value::Null)
    }

    /// So many of something, where there should be none.
    pub(crate) fn counted(place: impl Into<String>, count: usize) -> Self {
        Self::new(place, count).wanting(0)
    }

    pub(crate) fn wanting(mut self, wanted: impl Into<serde_json::Value>) -> Self {
        self.wanted = Some(wanted.into());
        self
    }

    /// This flaw, seen from one `step` further out.
    pub(crate) fn under(mut self, step: &str) -> Self {
        self.place.insert_str(0, step);
        self
    }

    /// Every place at which two values differ. Either may be absent.
    pub(crate) fn between(place: &str, wanted: Option<&Value>, found: Option<&Value>) -> Vec<Self> {
        let flaw = |(path, difference)| match difference {
            Difference::Values { expected, found } => {
                Self::new(format!("{place}{path}"), Self::brief(found.as_ref()))
                    .wanting(Self::brief(expected.as_ref()))
            }
            Difference::After(step) => {
                let found = json!({"after": step.to_string()});
                Self::new(format!("{place}{path}.(order)"), found)
            }
        };
        let differences = Diff::new(Pairing::ById).all(wanted, found);
        differences.into_iter().map(flaw).collect()
    }

    /// A list or object as its brackets alone. What it holds can change for other reasons than this flaw.
    pub(crate) fn brief(value: Option<&Value>) -> serde_json::Value {
        match value {
            None => serde_json::Value::Null,
            Some(Value::List(list)) if list.len() == 0 => "[]".into(),
            Some(Value::List(_)) => Self::LIST.into(),
            Some(Value::Object(_)) => "{…}".into(),
            Some(value) => value.to_json(),
        }
    }

    /// One of its values, for a message.
    pub(crate) fn show(value: &serde_json::Value) -> String {
        match value.as_str() {
            _ if value.is_null() => "nothing".into(),
            Some(brackets @ ("[]" | "[…]" | "{…}")) => brackets.into(),
            _ => Value::from(value).preview(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn between(wanted: &serde_json::Value, found: &serde_json::Value) -> Vec<String> {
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

    fn any_json() -> impl Strategy<Value = serde_json::Value> {
        let leaves = [json!(null), json!(0), json!("0"), json!("a"), json!(true)];
        prop::sample::select(leaves.to_vec()).prop_recursive(3, 12, 3, |inner| {
            let key = prop::sample::select(vec!["id", "n"]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(serde_json::Value::from),
                prop::collection::vec((key, inner), 0..3).prop_map(serde_json::Value::from_iter),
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
