//! The buttons of an open request.

use indexmap::IndexSet;

use super::values::text;
use crate::{
    contract::state,
    json::Value,
    model::{Body, Event},
};

/// What a request offers if it names no controls.
struct DefaultChoice {
    action_kind: &'static str,
    label: &'static str,
    decision: &'static str,
}

const OPEN_MODEL_SETTINGS: DefaultChoice = DefaultChoice {
    action_kind: "",
    label: "configureTextModel",
    decision: "open-model-settings",
};
const OPEN_INPUT_SOURCE: DefaultChoice = DefaultChoice {
    action_kind: "add-input-source",
    label: "addInputSource",
    decision: "open-input-source",
};
const ACKNOWLEDGE: DefaultChoice = DefaultChoice {
    action_kind: "",
    label: "acknowledge",
    decision: "acknowledge",
};

/// One choice for each control, or else the default one.
pub(crate) fn choices(request: &Event) -> Value<'_> {
    let controls: IndexSet<&str> = match &request.body {
        Body::Request(request) => request
            .controls
            .iter()
            .map(crate::text::Text::as_str)
            .collect(),
        _ => IndexSet::default(),
    };
    if controls.is_empty() {
        return [choice(request, None)].into_iter().collect();
    }
    controls
        .into_iter()
        .map(|control| choice(request, Some(control)))
        .collect()
}

/// The choice for a control, or the default one.
pub(crate) fn choice<'e>(request: &'e Event, control: Option<&'e str>) -> Value<'e> {
    let default = match request.action_kind().as_deref() {
        Some("configure-text-model") => OPEN_MODEL_SETTINGS,
        _ if is_input_source(request) => OPEN_INPUT_SOURCE,
        _ => ACKNOWLEDGE,
    };
    state::CHOICE.value(move |field| match field {
        "actionKind" => Some(
            request
                .action_kind()
                .unwrap_or(default.action_kind.into())
                .into(),
        ),
        "targetModule" => Some(
            request
                .facts()
                .text(&["targetModule"])
                .unwrap_or_default()
                .into(),
        ),
        "labelKey" => Some(format!("agent.action.{}", control.unwrap_or(default.label)).into()),
        "decision" => text(control.unwrap_or(default.decision)),
        _ => None,
    })
}

/// Whether the event asks the user for something to work from.
pub(crate) fn is_input_source(event: &Event) -> bool {
    event
        .action_kind()
        .is_some_and(|kind| kind == "add-input-source")
        || event
            .facts()
            .text(&["targetModule"])
            .is_some_and(|module| module == "knowledge-inputs")
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(payload: &str, decisions: &str) {
        let request = format!(r#"action.required "actionId": "a", "payload": {payload}"#);
        let conversation = crate::tests::conversation_of(&[request]);
        let choices = super::choices(&conversation.events[0]).into_list().unwrap();
        let found: Vec<_> = choices
            .iter()
            .filter_map(|choice| choice.string("decision"))
            .collect();
        assert_eq!(found.join(" "), decisions);
    }

    #[test]
    fn a_request_always_has_a_button() {
        check(
            r#"{"controls": ["approve", " ", "reject", "approve"]}"#,
            "approve reject",
        );
        check(r#"{"controls": []}"#, "acknowledge");
        check(
            r#"{"targetModule": "knowledge-inputs"}"#,
            "open-input-source",
        );
    }
}
