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

/// The id of the event that gave an item of the state, or one field of it.
///
/// It reads only what the state itself says, so it serves every target.
pub(crate) fn origin<'a>(item: &Value<'a>, field: Option<&str>) -> Option<Cow<'a, str>> {
    if let Some(ids) = item
        .at("sourceEventIds")
        .or_else(|| item.at("eventIds"))
        .and_then(Value::into_list)
    {
        let keeps_first_title = item
            .get("nodeId")
            .or_else(|| item.get("threadId"))
            .is_some();
        let is_first = field.is_some_and(|field| {
            FROM_FIRST.contains(&field) || (field == "title" && keeps_first_title)
        });
        return ids
            .get(if is_first {
                0
            } else {
                ids.len().checked_sub(1)?
            })?
            .into_string();
    }
    let decider = item.string(DECIDED_BY).filter(|_| field == Some("status"));
    let own = || item.get("runtimeId").and_then(|_| item.string("id"));
    let named = ["sourceEventId", "source.id", "eventId", "latestEventId"];
    decider
        .or_else(|| named.iter().find_map(|path| item.string(path)))
        .or_else(own)
}
