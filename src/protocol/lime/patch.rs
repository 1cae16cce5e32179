//! The form of a `state.delta` event.

use crate::{
    json::{Operation, SharedJson},
    model::{Body, MalformedPatch, PatchPurpose},
    text::quote,
};

/// The patch of a `state.delta`, with its paths moved to the root of the state.
pub(crate) fn read_patch(event: &SharedJson) -> Body {
    match operations(event) {
        Ok(operations) => Body::state_patch(operations, PatchPurpose::Sent),
        Err(malformed) => Body::MalformedPatch(Box::new(malformed)),
    }
}

fn operations(event: &SharedJson) -> Result<Vec<Operation>, MalformedPatch> {
    let malformed = |part: &SharedJson, problem: String| MalformedPatch {
        problem,
        span: part.span(),
    };
    let nested = event
        .get("payload.stateDelta")
        .filter(|it| it.json().is_object());
    let delta = nested
        .or_else(|| event.get("payload"))
        .unwrap_or_else(|| event.clone());
    let Some(target) = delta.json().first_filled(&["target"]) else {
        return Err(malformed(&delta, "has no `target`".into()));
    };
    let steps: Vec<_> = target.trim().split('.').collect();
    let prefix = match steps[..] {
        ["projection", ..] => &steps[1..],
        ["readModel" | "runtime", ..] => &steps[..],
        _ => {
            let target = quote(&target);
            let problem =
                format!("has the target {target}, not `projection`, `readModel` or `runtime`");
            return Err(malformed(&delta, problem));
        }
    };
    let Some(patch) = delta.get("patch").or_else(|| delta.get("ops")) else {
        return Err(malformed(&delta, "has no `patch`".into()));
    };
    if !patch.json().is_list() {
        let problem = format!("needs a list of operations, found {}", patch.json().kind());
        return Err(malformed(&patch, problem));
    }

    let mut operations = Vec::new();
    for written in patch.json().items().map(|item| patch.keep(item)) {
        let mut operation = Operation::read(&written)
            .map_err(|problem| malformed(&written, format!("has an operation that {problem}")))?;
        for pointer in operation.pointers_mut() {
            // Runtimes start a path with `items`, or with the last step of the target again.
            let first = pointer.first().map(String::as_str);
            if first == Some("items") || first == steps.last().copied() {
                pointer.remove(0);
            }
            pointer.splice(..0, prefix.iter().map(ToString::to_string));
        }
        operations.push(operation);
    }
    Ok(operations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::pointer_text;

    #[track_caller]
    fn check(target: &str, path: &str, expected: Result<&str, &str>) {
        let patch = format!(r#"[{{"op": "remove", "path": "{path}"}}]"#);
        let event = format!(r#"{{"payload": {{"target": "{target}", "patch": {patch}}}}}"#);
        match operations(&SharedJson::of(&event)) {
            Ok(operations) => assert_eq!(Ok(&*pointer_text(&operations[0].path)), expected),
            Err(malformed) => assert_eq!(Err(&*malformed.problem), expected),
        }
    }

    #[test]
    fn paths_start_at_the_root_of_the_state() {
        check("projection", "/messages/0", Ok("/messages/0"));
        check("projection.messages", "/items/0", Ok("/messages/0"));
        check("projection.messages", "/messages/0", Ok("/messages/0"));
        check("runtime", "/status", Ok("/runtime/status"));
        check(" ", "/a", Err("has no `target`"));
    }
}
