//! Equality of values.

use std::cmp::Ordering;

use super::{Number, Value};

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

    /// Equality of JSON values, with numbers compared to the last digit.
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

    #[test]
    fn a_target_may_round_a_long_integer() {
        let sent = serde_json::json!([1_234_567_890_123_456_789_u64]);
        let rounded = serde_json::json!([1_234_567_890_123_456_800_u64]);
        let (sent, rounded) = (Value::from(&sent), Value::from(&rounded));
        assert!(sent.equals(&rounded) && !sent.is_exactly(&rounded));
        assert_eq!(sent.canonical(), rounded.canonical());
    }
}
