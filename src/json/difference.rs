use indexmap::IndexMap;

use super::Value;
use crate::text::quote;

/// The first place at which two values part. Key order is ignored.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    /// In the spec language's notation: `[2].status`. Empty if the values differ as a whole.
    pub path: String,
    pub expected: String,
    pub found: String,
}

impl Difference {
    pub(crate) fn between(expected: &Value, found: &Value) -> Option<Self> {
        match (expected, found) {
            _ if expected.equals(found) => None,
            (Value::List(want), Value::List(got)) => {
                (0..want.len().max(got.len())).find_map(|index| {
                    Some(
                        Self::of_parts(want.get(index).as_ref(), got.get(index).as_ref())?
                            .under(&format!("[{index}]")),
                    )
                })
            }
            (Value::Object(want), Value::Object(got)) => {
                let want: IndexMap<_, _> = want.entries().into_iter().collect();
                let got: IndexMap<_, _> = got.entries().into_iter().collect();
                want.keys()
                    .map(|key| &**key)
                    .chain(got.keys().map(|key| &**key))
                    .find_map(|key| {
                        Some(Self::of_parts(want.get(key), got.get(key))?.under(&path_step(key)))
                    })
            }
            (Value::String(want), Value::String(got)) => Some(Self::of_texts(want, got)),
            _ => Some(Self {
                path: String::new(),
                expected: expected.preview(),
                found: found.preview(),
            }),
        }
    }

    /// Like `between`, for values that may be absent.
    pub(crate) fn of_parts(expected: Option<&Value>, found: Option<&Value>) -> Option<Self> {
        let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::preview);
        match (expected, found) {
            (Some(expected), Some(found)) => Self::between(expected, found),
            (None, None) => None,
            _ => Some(Self {
                path: String::new(),
                expected: show(expected),
                found: show(found),
            }),
        }
    }

    /// Long texts are shown from just before the first character that differs.
    pub(crate) fn of_texts(expected: &str, found: &str) -> Self {
        let shared = expected
            .chars()
            .zip(found.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let show = |text: &str| match text.char_indices().nth(shared.saturating_sub(30)) {
            Some((start, _)) if shared > 80 => quote(&format!("…{}", &text[start..])),
            _ => quote(text),
        };
        Self {
            path: String::new(),
            expected: show(expected),
            found: show(found),
        }
    }

    pub(crate) fn under(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }
}

/// `.name`, or `["content-type"]` for a key that is not a name.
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
    /// JSON with sorted keys: equal values give equal text.
    pub(crate) fn canonical(&self) -> String {
        let mut json = self.to_json();
        json.sort_all_objects();
        json.to_string()
    }

    pub(crate) fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::String(a), Value::String(b)) => a == b,
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.equals(&b))
            }
            (Value::Object(a), Value::Object(b)) => {
                let (mut a, mut b) = (a.entries(), b.entries());
                a.sort_by(|left, right| left.0.cmp(&right.0));
                b.sort_by(|left, right| left.0.cmp(&right.0));
                a.len() == b.len()
                    && a.iter()
                        .zip(&b)
                        .all(|(a, b)| a.0 == b.0 && a.1.equals(&b.1))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_the_first_path_that_differs() {
        let (want, got) = (
            json!([{"a": 1, "b-c": [1, 2]}]),
            json!([{"b-c": [1.0, "2"], "a": 1}]),
        );
        let difference = Difference::between(&(&want).into(), &(&got).into()).unwrap();
        assert_eq!(
            [difference.path, difference.expected, difference.found],
            [r#"[0]["b-c"][1]"#, "2", r#""2""#]
        );
    }
}
