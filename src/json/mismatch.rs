//! The first difference of two values, as a message shows it.

use super::{Diff, Difference, Pairing, Path, Step, Value};
use crate::text::quote;

/// The first place at which two values differ, and both values there as short text.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Mismatch {
    /// In the spec language's notation: `[2].status`. Empty if the values differ as a whole.
    pub path: String,
    pub expected: String,
    pub found: String,
}

impl Mismatch {
    /// `None` if the values are equal.
    pub(crate) fn between(expected: &Value, found: &Value) -> Option<Self> {
        Self::of_parts(Some(expected), Some(found))
    }

    /// For values that may be absent. An item that is lost or added in the middle of a list is
    /// named by its id, since the item that has moved to its index is not what is wrong.
    pub(crate) fn of_parts(expected: Option<&Value>, found: Option<&Value>) -> Option<Self> {
        let (path, first) = Self::first(expected, found)?;
        let shifted = expected.zip(found);
        let shifted = shifted.and_then(|(expected, found)| Self::shifting(&path, expected, found));
        Some(shifted.unwrap_or(first))
    }

    /// Names each item by its index. Baselines of version 1 store this form.
    pub(crate) fn by_position(expected: Option<&Value>, found: Option<&Value>) -> Option<Self> {
        Some(Self::first(expected, found)?.1)
    }

    /// Long texts are shown from just before the first character that differs.
    pub(crate) fn of_texts(expected: &str, found: &str) -> Self {
        const LONGEST_SHARED_START: usize = 80;
        const CONTEXT: usize = 30;
        let shared = expected
            .chars()
            .zip(found.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let show = |text: &str| match text.char_indices().nth(shared.saturating_sub(CONTEXT)) {
            Some((start, _)) if shared > LONGEST_SHARED_START => {
                quote(&format!("…{}", &text[start..]))
            }
            _ => quote(text),
        };
        Self {
            path: String::new(),
            expected: show(expected),
            found: show(found),
        }
    }

    /// This mismatch, seen from the value one `step` further out.
    pub(crate) fn under(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }

    fn first(expected: Option<&Value>, found: Option<&Value>) -> Option<(Path, Self)> {
        let first = Diff::new(Pairing::ByPosition)
            .first(1, expected, found)
            .pop();
        let (path, Difference::Values { expected, found }) = first? else {
            return None;
        };
        let mismatch = Self::at(&path, expected.as_ref(), found.as_ref());
        Some((path, mismatch))
    }

    fn at(path: &Path, expected: Option<&Value>, found: Option<&Value>) -> Self {
        let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::preview);
        let mismatch = match (expected, found) {
            (Some(Value::String(expected)), Some(Value::String(found))) => {
                Self::of_texts(expected, found)
            }
            _ => Self {
                path: String::new(),
                expected: show(expected),
                found: show(found),
            },
        };
        mismatch.under(&path.to_string())
    }

    /// The item on the way along `path` that only one list has, and that shifts the later items.
    fn shifting(path: &Path, expected: &Value, found: &Value) -> Option<Self> {
        let (mut expected, mut found) = (expected.clone(), found.clone());
        for (depth, step) in path.0.iter().enumerate() {
            if let (Step::Index(index), Value::List(left), Value::List(right)) =
                (step, &expected, &found)
            {
                let (left, right) = (left.by_step(), right.by_step());
                let (left_step, left_item) = left.get_index(*index)?;
                let (right_step, right_item) = right.get_index(*index)?;
                let to =
                    |step: &Step| Path([&path.0[..depth], std::slice::from_ref(step)].concat());
                let has_ids = left_step.id().is_some() && right_step.id().is_some();
                match (right.contains_key(left_step), left.contains_key(right_step)) {
                    _ if !has_ids => {}
                    (false, true) => return Some(Self::at(&to(left_step), Some(left_item), None)),
                    (true, false) => {
                        return Some(Self::at(&to(right_step), None, Some(right_item)));
                    }
                    _ => {}
                }
            }
            (expected, found) = (step.get(&expected)?, step.get(&found)?);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `mismatch` is its path, what was expected and what was found.
    #[track_caller]
    fn check(expected: &str, found: &str, mismatch: Option<[&str; 3]>) {
        let expected: serde_json::Value = expected.parse().unwrap();
        let found: serde_json::Value = found.parse().unwrap();
        let actual = Mismatch::between(&(&expected).into(), &(&found).into());
        let actual = actual
            .as_ref()
            .map(|it| [&*it.path, &it.expected, &it.found]);
        assert_eq!(actual, mismatch);
    }

    #[test]
    fn key_order_and_the_form_of_a_number_are_no_difference() {
        check(r#"{"a": 1, "b": [2]}"#, r#"{"b": [2.0], "a": 1}"#, None);
    }

    #[test]
    fn names_the_first_path_that_differs() {
        check("1", "true", Some(["", "1", "true"]));
        check("[1, 2]", "[1]", Some(["[1]", "2", "nothing"]));
        check("{}", r#"{"a": null}"#, Some([".a", "nothing", "null"]));
        check(r#"{"len": 1}"#, "{}", Some([r#"["len"]"#, "1", "nothing"]));
        check(
            r#"[{"a": 1, "b-c": [1, 2]}]"#,
            r#"[{"b-c": [1.0, "2"], "a": 1}]"#,
            Some([r#"[0]["b-c"][1]"#, "2", r#""2""#]),
        );
    }

    #[test]
    fn an_item_that_shifts_others_is_named_by_its_id() {
        let (a, both) = (r#"{"id":"a"}"#, r#"[{"id":"a"},{"id":"b"}]"#);
        check(both, r#"[{"id":"b"}]"#, Some(["[#a]", a, "nothing"]));
        check(r#"[{"id":"b"}]"#, both, Some(["[#a]", "nothing", a]));
        let renamed = r#"[{"id":"x"},{"id":"b"}]"#;
        check(both, renamed, Some(["[0].id", r#""a""#, r#""x""#]));
    }

    #[test]
    fn a_long_shared_start_is_cut() {
        let shared = "x".repeat(81);
        let mismatch = Mismatch::of_texts(&format!("{shared}a"), &format!("{shared}b"));
        assert_eq!(mismatch.found, format!("\"…{}b\"", "x".repeat(30)));
    }
}
