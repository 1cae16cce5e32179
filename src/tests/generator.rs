//! The scenarios of `auic explore`, as a strategy for property tests.

use proptest::prelude::*;

use super::lime_stream;
use crate::runner::events_of_seed;

/// A legal conversation in shorthand. Its events have no id or number yet, so a test can rearrange them.
pub(crate) fn conversation() -> impl Strategy<Value = Vec<String>> {
    let shorthand = |mut event: serde_json::Value| {
        let fields = event.as_object_mut().unwrap();
        let class = fields.shift_remove("eventClass").unwrap();
        fields.retain(|key, _| key != "id" && key != "sequence");
        // The shorthand sees only the fields that come before a list or the payload.
        let mut members: Vec<_> = fields.iter().collect();
        members.sort_by_key(|(_, value)| !value.is_string());
        let members: Vec<_> = members
            .iter()
            .map(|(key, value)| format!("\"{key}\": {value}"))
            .collect();
        format!("{} {}", class.as_str().unwrap(), members.join(", "))
    };
    any::<u64>().prop_map(move |seed| events_of_seed(seed).into_iter().map(shorthand).collect())
}

/// Completes and numbers events in shorthand.
pub(crate) fn numbered(events: &[String]) -> Vec<serde_json::Value> {
    let read = |line| serde_json::from_str(line).unwrap();
    lime_stream(events).lines().map(read).collect()
}
