//! The form of a `state.delta` event.

use super::Event;
use crate::{
    finding::{Finding, Rule},
    json::{Json, Operation, SharedJson},
    text::quote,
};

/// Where the shared state of other protocols is kept.
pub(crate) const SHARED_STATE: &str = "/ephemeralUi/shared";

/// A patch whose paths start at the root of the state.
#[derive(Clone)]
pub(crate) struct StateDelta {
    pub operations: Vec<Operation>,
}

impl StateDelta {
    pub(crate) fn read(event: &Event) -> Result<Self, Box<Finding>> {
        let malformed = |part: Json, problem: String| {
            let finding =
                Finding::error(Rule::MalformedPatch, format!("{} {problem}", event.word()));
            Box::new(finding.blame_part(event, part, "not a well-formed patch"))
        };
        let payload = event.json.get("payload").unwrap_or(event.json);
        let body = event
            .payload("stateDelta")
            .filter(|body| body.is_object())
            .unwrap_or(payload);
        let target = body
            .first_filled(&["target"])
            .ok_or_else(|| malformed(body, "has no `target`".into()))?;
        let steps: Vec<_> = target.trim().split('.').collect();
        let prefix = match steps[..] {
            ["projection", ..] => &steps[1..],
            ["readModel" | "runtime", ..] => &steps[..],
            _ => {
                let problem = format!(
                    "has the target {}, not `projection`, `readModel` or `runtime`",
                    quote(&target)
                );
                return Err(malformed(body, problem));
            }
        };
        let patch = body
            .get("patch")
            .or_else(|| body.get("ops"))
            .ok_or_else(|| malformed(body, "has no `patch`".into()))?;
        if !patch.is_list() {
            return Err(malformed(
                patch,
                format!("needs a list of operations, found {}", patch.kind()),
            ));
        }
        let operation = |json| {
            let mut operation =
                Operation::read(&SharedJson::standing_for(json, event.span_of(json))).map_err(
                    |problem| malformed(json, format!("has an operation that {problem}")),
                )?;
            for pointer in operation.pointers_mut() {
                let is_redundant =
                    |step: &String| step == "items" || steps.last() == Some(&&**step);
                let dropped = usize::from(pointer.first().is_some_and(is_redundant));
                pointer.splice(..dropped, prefix.iter().map(|step| step.to_string()));
            }
            Ok(operation)
        };
        Ok(Self {
            operations: patch
                .items()
                .map(operation)
                .collect::<Result<_, Box<Finding>>>()?,
        })
    }
}
