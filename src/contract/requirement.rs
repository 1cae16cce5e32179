//! What the contract demands, in a sentence for each kind of cause.

/// By the start of a cause's key, after `state:`. The first that fits counts.
#[rustfmt::skip]
const OF_THE_STATE: &[(&str, &str)] = &[
    ("runtime.status", "The status is that of the turn: how it has ended, else whether it waits for a person or is blocked. A finished step does not finish it."),
    ("runtime", "`runtime` names the turn, run and task that are under way, and the newest event."),
    ("messages:turn.submitted", "The user's prompt is a message part, from the event that brings it."),
    ("messages:model.failed", "A message that fails keeps its text so far, and its own part becomes `failed`."),
    ("messages.text", "Deltas are joined exactly as they were sent, and a final text takes their place."),
    ("messages", "Events share one part if they have the same type, role, turn and `messageId`. A final part takes no more text."),
    ("timeline", "The timeline has one entry for each event, in their order, even if an event arrives twice."),
    ("toolCalls.calls.toolName", "A call keeps the name that a payload has given it, whatever the title of a later event."),
    ("toolCalls", "Each `toolCallId` is one call, which its later events update. An event without one is no call."),
    ("tools", "`tools` has one entry for each event of a tool."),
    ("mcp", "Each call named `mcp__SERVER__TOOL` is listed under its server."),
    ("actions", "A request is open, with its choices, until an event with its `actionId` ends it."),
    ("artifacts", "Each artifact id has one ref, which a later event with that id updates in place."),
    ("evidence", "Each evidence id has one ref, which a later event with that id updates in place."),
    ("diagnostics", "Each event that has failed or is blocked has a diagnostic."),
    ("graph", "Each subagent, call, request, task and turn is one node, which has the status of its newest event."),
    ("subagents", "Each subagent is one thread under its parent, which has the status of its newest event."),
    ("teamWorkbench", "`teamWorkbench` arranges the graph and the events for a team view. A target without one says so in `lacks`."),
    ("coding", "`coding` has each file, patch, command and test run once, as its newest event leaves it."),
    ("readModel", "The read model has all that a client needs to resume: the events, the open requests and the refs."),
    ("hydration", "A gap in `sequence` makes the state `stale`, until the missing events or a repair arrive."),
    ("ephemeralUi", "Only a state patch changes `ephemeralUi`."),
];

/// By the end of a cause's key.
#[rustfmt::skip]
const BY_THE_END: &[(&str, &str)] = &[
    (":initialReadModel", "The state starts from the events of the fixture's `initialReadModel`."),
    (":finalReadModel", "A repair brings the events that are missing, from the fixture's `finalReadModel`."),
];

/// By the last part of a key that starts with `view:`. Any other names an attribute or a field.
#[rustfmt::skip]
const OF_THE_VIEW: &[(&str, &str)] = &[
    ("presence", "Each item of the state has one element, and nothing else has."),
    ("order", "Elements stand in the order of the state."),
    ("text", "An element shows its item's text as it is, and no words that mislead."),
    ("label", "A label that the host passes shows in every place that it is for."),
    ("keyboard", "What a click can do, the keyboard can do too."),
    ("stale callback", "A click calls the callback that the newest render has passed."),
    ("no call", A_CLICK), ("extra call", A_CLICK), ("callback", A_CLICK), ("argument", A_CLICK),
];
const A_CLICK: &str = "A click on a button calls its callback once, with its own item, and no other click calls anything.";
const A_FACT: &str = "An element has its item's facts, in its attributes and in its text.";

/// `None` for a key that starts with the name of a rule, whose page says what it demands.
pub(crate) fn requirement_for(cause_key: &str) -> Option<&'static str> {
    let found = |table: &[(&str, &'static str)], fits: &dyn Fn(&str) -> bool| {
        table
            .iter()
            .find(|(key, _)| fits(key))
            .map(|(_, sentence)| *sentence)
    };
    match cause_key.split_once(':')? {
        ("state", rest) => {
            let starts_with = |key: &str| {
                rest.strip_prefix(key)
                    .is_some_and(|it| it.is_empty() || it.starts_with(['.', ':']))
            };
            found(BY_THE_END, &|key| rest.ends_with(key))
                .or_else(|| found(OF_THE_STATE, &starts_with))
        }
        ("view", rest) => {
            let aspect = rest
                .rsplit_once(':')?
                .1
                .trim_end_matches(|c: char| c.is_numeric() || c == ' ');
            found(OF_THE_VIEW, &|key| key == aspect).or(Some(A_FACT))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::state::STATE;

    #[test]
    fn each_field_of_the_state_has_a_sentence_and_a_misspelt_one_has_none() {
        for field in STATE.keys() {
            assert!(
                requirement_for(&format!("state:{field}:tool.result")).is_some(),
                "{field}"
            );
        }
        assert_eq!(requirement_for("state:toolsCalls"), None);
        assert_eq!(requirement_for("view:.a:argument 1"), Some(A_CLICK));
        assert_eq!(requirement_for("sequence_gap:a.json"), None);
    }
}
