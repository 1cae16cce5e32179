use std::borrow::Cow;

use super::runtime::DECIDED_BY;
use crate::json::Value;

/// The fields that an item takes from its first event and keeps.
const FROM_FIRST: [&str; 6] = [
    "nodeId",
    "nodeType",
    "createdAt",
    "startedAt",
    "inputPreview",
    "promptPreview",
];
/// Where an item of one event names it.
const EVENT_PATHS: [&str; 4] = ["sourceEventId", "source.id", "eventId", "latestEventId"];

/// The id of the event that gave an item of the state, or one field of it.
///
/// It reads only what the state itself says, so it serves every target.
pub(crate) fn origin<'a>(item: &Value<'a>, field: Option<&str>) -> Option<Cow<'a, str>> {
    if let Some(Value::List(ids)) = item.at("sourceEventIds").or_else(|| item.at("eventIds")) {
        let is_from_first = field.is_some_and(|field| is_from_first_event(item, field));
        let position = if is_from_first {
            0
        } else {
            ids.len().checked_sub(1)?
        };
        return ids.get(position)?.into_string();
    }
    if field == Some("status")
        && let Some(decider) = item.string(DECIDED_BY)
    {
        return Some(decider);
    }
    if let Some(named) = EVENT_PATHS.iter().find_map(|path| item.string(path)) {
        return Some(named);
    }
    let is_an_event = item.get("runtimeId").is_some();
    if is_an_event { item.string("id") } else { None }
}

fn is_from_first_event(item: &Value, field: &str) -> bool {
    let is_node_or_thread = || item.get("nodeId").is_some() || item.get("threadId").is_some();
    FROM_FIRST.contains(&field) || (field == "title" && is_node_or_thread())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::RawJson;

    #[track_caller]
    fn check(item: &str, field: &str, expected: Option<&str>) {
        assert_eq!(
            origin(&RawJson::parse(item).unwrap().into(), Some(field)).as_deref(),
            expected
        );
    }

    #[test]
    fn a_field_comes_from_the_first_event_or_from_the_newest() {
        let node = r#"{"nodeId": "n", "sourceEventIds": ["first", "newest"]}"#;
        check(node, "title", Some("first"));
        check(node, "status", Some("newest"));
        check(
            r#"{"eventIds": ["first", "newest"]}"#,
            "title",
            Some("newest"),
        );
        check(r#"{"id": "e", "runtimeId": "r"}"#, "title", Some("e"));
        check(r#"{"id": "not an event"}"#, "id", None);
    }
}
