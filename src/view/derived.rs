//! What the layout shows that is no field of the state, and so is worked out from it.

use super::part::TextSource;
use crate::json::Value;

pub(super) fn readiness(count: &TextSource, model: &Value) -> Option<String> {
    match &*count.text(model)? {
        "0" => Some("idle".into()),
        _ => Some("ready".into()),
    }
}

/// The visible events, less the requests and the tools, which have lists of their own.
pub(super) fn other_events<'v>(state: &Value<'v>) -> Vec<Value<'v>> {
    let has_own_list = |event: &Value| {
        matches!(
            event.string("surface").as_deref(),
            Some("human-action" | "tool")
        )
    };
    state
        .items("readModel.visibleEvents")
        .filter(|event| !has_own_list(event))
        .collect()
}

/// Each open choice, with the event that its callback is also given.
pub(super) fn choices<'v>(event: &Value<'v>) -> Vec<Value<'v>> {
    let mut choices: Vec<_> = event.items("actions").collect();
    if choices.is_empty()
        && let Some(only) = event.at("action")
    {
        choices.push(only);
    }
    let with_source = |choice: Value<'v>| {
        let mut fields = Vec::new();
        if let Some(source) = event.get("source") {
            fields.push(("source".into(), source));
        }
        if let Some(decision) = choice.get("decision") {
            fields.push(("decision".into(), decision));
        }
        fields.push(("choice".into(), choice));
        Value::from_entries(fields)
    };
    choices.into_iter().map(with_source).collect()
}

/// The decision, with a capital letter.
pub(super) fn choice_label(choice: &Value) -> Option<String> {
    let mut label = choice.string("decision")?.into_owned();
    if let Some(first) = label.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    Some(label)
}

/// The artifacts and then the evidence of a call, each as its `kind` and `id`.
pub(super) fn tool_refs<'v>(call: &Value<'v>) -> Vec<Value<'v>> {
    let mut refs = Vec::new();
    for (kind, list) in [("artifact", "artifactRefs"), ("evidence", "evidenceRefs")] {
        for id in call.items(list) {
            let fields = vec![("kind".into(), kind.into()), ("id".into(), id)];
            refs.push(Value::from_entries(fields));
        }
    }
    refs
}
