//! The shared state of AG-UI and the AI SDK, as patches to the projected state.

use crate::{
    json::{Action, Operation, RawJson, SharedJson},
    model::SHARED_STATE,
    text::Span,
};

/// An operation on the shared state. `path` starts there.
pub(crate) fn operation(action: Action, path: &[&str], span: Span) -> Operation {
    let path = SHARED_STATE
        .iter()
        .chain(path)
        .map(ToString::to_string)
        .collect();
    Operation { path, action, span }
}

/// Adds an empty object or list, which nobody sent, at a path.
pub(crate) fn add_empty(empty: RawJson, path: &[&str], span: Span) -> Operation {
    operation(
        Action::Add(SharedJson::standing_for(empty, span)),
        path,
        span,
    )
}

/// An operation whose paths start at the shared state, as one whose paths start at the root.
pub(crate) fn from_root(mut operation: Operation) -> Operation {
    for pointer in operation.pointers_mut() {
        pointer.splice(..0, SHARED_STATE.map(String::from));
    }
    operation
}

/// The other way round. `None` if it reaches outside the shared state.
pub(crate) fn from_shared_state(operation: &Operation) -> Option<Operation> {
    let mut operation = operation.clone();
    for pointer in operation.pointers_mut() {
        if pointer.get(..SHARED_STATE.len())? != SHARED_STATE {
            return None;
        }
        pointer.drain(..SHARED_STATE.len());
    }
    Some(operation)
}
