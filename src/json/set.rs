//! A set of values, which tells them apart to the last digit.

use super::Value;

/// Values under their canonical text, which only long integers can share.
#[derive(Default)]
pub(crate) struct ValueSet<'v>(foldhash::HashMap<String, Vec<Value<'v>>>);

impl<'v> ValueSet<'v> {
    /// Gives whether the value is new.
    pub(crate) fn insert(&mut self, value: Value<'v>) -> bool {
        let alike = self.0.entry(value.canonical()).or_default();
        let is_new = !alike.iter().any(|other| other.is_exactly(&value));
        if is_new {
            alike.push(value);
        }
        is_new
    }

    pub(crate) fn contains(&self, value: &Value) -> bool {
        let alike = self.0.get(&value.canonical());
        alike.is_some_and(|alike| alike.iter().any(|other| other.is_exactly(value)))
    }
}
