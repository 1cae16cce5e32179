//! Equality of values, and where two unequal ones first differ.

use std::cmp::Ordering;

use indexmap::IndexMap;

use super::{List, Number, Value};
use crate::text::quote;

/// The first place at which two values differ. Key order is ignored.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    /// In the spec language's notation: `[2].status`. Empty if the values differ as a whole.
    pub path: String,
    pub expected: String,
    pub found: String,
}

impl Difference {
    /// `None` if the values are equal.
    pub(crate) fn between(expected: &Value, found: &Value) -> Option<Self> {
        if expected.equals(found) {
            return None;
        }
        match (expected, found) {
            (Value::List(expected), Value::List(found)) => Self::of_lists(expected, found),
            (Value::Object(_), Value::Object(_)) => Self::of_objects(expected, found),
            (Value::String(expected), Value::String(found)) => {
                Some(Self::of_texts(expected, found))
            }
            _ => Some(Self::whole(expected.preview(), found.preview())),
        }
    }

    /// Like `between`, for values that may be absent.
    pub(crate) fn of_parts(expected: Option<&Value>, found: Option<&Value>) -> Option<Self> {
        let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::preview);
        match (expected, found) {
            (Some(expected), Some(found)) => Self::between(expected, found),
            (None, None) => None,
            _ => Some(Self::whole(show(expected), show(found))),
        }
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
        Self::whole(show(expected), show(found))
    }

    /// The same difference, seen from the value one `step` further out.
    pub(crate) fn under(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }

    fn whole(expected: String, found: String) -> Self {
        Self {
            path: String::new(),
            expected,
            found,
        }
    }

    fn of_lists(expected: &List, found: &List) -> Option<Self> {
        (0..expected.len().max(found.len())).find_map(|index| {
            let inner = Self::of_parts(expected.get(index).as_ref(), found.get(index).as_ref())?;
            Some(inner.under(&format!("[{index}]")))
        })
    }

    fn of_objects(expected: &Value, found: &Value) -> Option<Self> {
        let expected: IndexMap<_, _> = expected.entries().into_iter().collect();
        let found: IndexMap<_, _> = found.entries().into_iter().collect();
        let expected_keys = expected.keys().map(|key| &**key);
        let found_keys = found.keys().map(|key| &**key);
        expected_keys.chain(found_keys).find_map(|key| {
            let inner = Self::of_parts(expected.get(key), found.get(key))?;
            Some(inner.under(&path_step(key)))
        })
    }
}

/// `.name`, or `["content-type"]` for a key that is not a name. `.len` would mean the length.
pub(crate) fn path_step(key: &str) -> String {
    let is_name = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name && key != "len" {
        format!(".{key}")
    } else {
        format!("[{}]", quote(key))
    }
}

impl Value<'_> {
    /// JSON with sorted keys and rounded numbers: equal values give equal text.
    pub(crate) fn canonical(&self) -> String {
        let mut json = self.to_json();
        json.sort_all_objects();
        round_numbers(&mut json);
        json.to_string()
    }

    /// Equality as JavaScript sees JSON: key order is ignored, `1` equals `1.0`, and long integers
    /// are rounded. A target is held to no more.
    pub(crate) fn equals(&self, other: &Value) -> bool {
        self.equals_by(other, |a, b| a.rounded() == b.rounded())
    }

    /// The same, but to the last digit.
    pub(crate) fn is_exactly(&self, other: &Value) -> bool {
        self.equals_by(other, |a, b| a.compare(b) == Some(Ordering::Equal))
    }

    fn equals_by(&self, other: &Value, same: fn(&Number, &Number) -> bool) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => same(a, b),
            (Value::String(a), Value::String(b)) => a == b,
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.equals_by(&b, same))
            }
            (Value::Object(a), Value::Object(b)) => {
                let mut a = a.entries();
                let mut b = b.entries();
                a.sort_by(|left, right| left.0.cmp(&right.0));
                b.sort_by(|left, right| left.0.cmp(&right.0));
                a.len() == b.len()
                    && a.iter()
                        .zip(&b)
                        .all(|(a, b)| a.0 == b.0 && a.1.equals_by(&b.1, same))
            }
            _ => false,
        }
    }
}

fn round_numbers(json: &mut serde_json::Value) {
    match json {
        serde_json::Value::Number(number) => {
            if let long @ Number::Long(_) = Number::from(&*number) {
                *json = Value::from(long.rounded()).to_json();
            }
        }
        serde_json::Value::Array(items) => {
            for item in items {
                round_numbers(item);
            }
        }
        serde_json::Value::Object(members) => {
            for member in members.values_mut() {
                round_numbers(member);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `difference` is its path, what was expected and what was found.
    #[track_caller]
    fn check(expected: &str, found: &str, difference: Option<[&str; 3]>) {
        let expected: serde_json::Value = expected.parse().unwrap();
        let found: serde_json::Value = found.parse().unwrap();
        let actual = Difference::between(&(&expected).into(), &(&found).into());
        let actual = actual
            .as_ref()
            .map(|it| [&*it.path, &it.expected, &it.found]);
        assert_eq!(actual, difference);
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
    fn a_target_may_round_a_long_integer() {
        let sent = serde_json::json!([1_234_567_890_123_456_789_u64]);
        let rounded = serde_json::json!([1_234_567_890_123_456_800_u64]);
        let (sent, rounded) = (Value::from(&sent), Value::from(&rounded));
        assert!(sent.equals(&rounded) && !sent.is_exactly(&rounded));
        assert_eq!(sent.canonical(), rounded.canonical());
    }

    #[test]
    fn a_long_shared_start_is_cut() {
        let shared = "x".repeat(81);
        let difference = Difference::of_texts(&format!("{shared}a"), &format!("{shared}b"));
        assert_eq!(difference.found, format!("\"…{}b\"", "x".repeat(30)));
    }
}
