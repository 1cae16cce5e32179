//! A patch applies whole or not at all, and must leave a valid state.

use super::derived::with_derived_fields;
use crate::{
    contract::{Events, Type, state},
    json::{Action, Layer, Operation, PatchError, Undo, Value, pointer_text},
};

/// The operation at which a patch failed, and why.
type Refusal<'o> = (&'o Operation, PatchError);

/// How many bytes a patch may still add, and how many of those that it has added are copies.
pub(crate) struct Room {
    pub left: usize,
    pub copied: usize,
}

/// Gives the size of what the patch replaced.
pub(crate) fn apply_whole<'o>(
    layer: &mut Layer,
    operations: &'o [Operation],
    below: &Value,
    room: &mut Room,
) -> Result<usize, Refusal<'o>> {
    let mut undo = Vec::new();
    let outcome = apply_each(layer, operations, below, room, &mut undo)
        .and_then(|()| check_types(layer, operations, below));
    match outcome {
        Ok(()) => Ok(undo.iter().map(Undo::size).sum()),
        Err(refusal) => {
            layer.take_back(below, undo);
            Err(refusal)
        }
    }
}

fn apply_each<'o>(
    layer: &mut Layer,
    operations: &'o [Operation],
    below: &Value,
    room: &mut Room,
    undo: &mut Vec<Undo>,
) -> Result<(), Refusal<'o>> {
    for operation in operations {
        if operation
            .written()
            .into_iter()
            .any(|path| is_read_only(path))
        {
            let why = "the read model's events and pending actions cannot be patched";
            return Err((operation, PatchError::DoesNotApply(why.into())));
        }
        let before = room.left;
        let outcome = match operation.action {
            Action::Test(_) => test(layer, operation, below, undo),
            _ => check_words(layer, operation, below)
                .and_then(|()| layer.apply(below, operation, &mut room.left, undo)),
        };
        if operation.from().is_some() {
            room.copied += before - room.left;
        }
        outcome.map_err(|error| (operation, error))?;
    }
    Ok(())
}

/// A test sees the lists that earlier patches had derived again. A server may derive them only
/// when a patch is over, so after a change by this patch it may also see them as they were.
fn test(
    layer: &mut Layer,
    operation: &Operation,
    below: &Value,
    changes: &[Undo],
) -> Result<(), PatchError> {
    let test_on =
        |layer: &mut Layer, state: &Value| layer.apply(state, operation, &mut 0, &mut Vec::new());
    if !changes.is_empty() && test_on(layer, below).is_ok() {
        return Ok(());
    }
    let patched = layer.over(Some(below.clone().reborrow()));
    let state = with_derived_fields(patched.unwrap_or(Value::Null), layer);
    test_on(&mut Layer::Clear, &state)
}

/// An event may bring a status of its own, with a warning. So only what the operation writes is held to the words.
fn check_words(layer: &mut Layer, operation: &Operation, below: &Value) -> Result<(), PatchError> {
    let type_at = |path: &[String]| {
        path.iter()
            .fold(Type::Record(&state::STATE), |ty, step| ty.part(step))
    };
    let ty = type_at(&operation.path);
    let type_error = match (&operation.action, ty) {
        (_, Type::Any) => None,
        (Action::Add(value) | Action::Replace(value), _) => ty.impossible_word(&value.value()),
        (Action::Copy { from } | Action::Move { from }, _)
            if matches!(ty, Type::OneOf(_)) || matches!(type_at(from), Type::Any) =>
        {
            layer.inspect(below, from, |value| Ok(ty.impossible_word(value)))?
        }
        _ => None,
    };
    match type_error {
        Some(type_error) => Err(invalid_state(
            &type_error.describe(&pointer_text(&operation.path)),
        )),
        None => Ok(()),
    }
}

fn invalid_state(problem: &str) -> PatchError {
    PatchError::DoesNotApply(format!("it leaves an invalid state: {problem}"))
}

fn is_read_only(path: &[String]) -> bool {
    let steps: Vec<_> = path.iter().take(2).map(String::as_str).collect();
    matches!(
        steps[..],
        [] | ["readModel"] | ["readModel", "events" | "visibleEvents" | "pendingActions"]
    )
}

fn check_types<'o>(
    layer: &mut Layer,
    operations: &'o [Operation],
    below: &Value,
) -> Result<(), Refusal<'o>> {
    // What one operation wrote into a list, the others may have moved by this many places.
    let shifts = match operations {
        [_] => 0,
        _ => operations.iter().map(Operation::shifts).sum(),
    };
    for operation in operations {
        for path in operation.written() {
            if let Some(problem) = type_error_at(layer, below, path, shifts) {
                return Err((operation, invalid_state(&problem)));
            }
        }
    }
    Ok(())
}

/// Checks only what stands at the path, since the state may be huge. If items may have moved, it
/// checks those of the first list on the way that are within `shifts` of the one named.
fn type_error_at(
    layer: &mut Layer,
    below: &Value,
    path: &[String],
    shifts: usize,
) -> Option<String> {
    let mut container_type = Type::Record(&state::STATE);
    let mut depth = 0;
    while depth + 1 < path.len() && !(shifts > 0 && matches!(container_type, Type::List(_))) {
        container_type = container_type.part(&path[depth]);
        depth += 1;
    }
    let step = path[depth].as_str();
    let ty = container_type.part(step);
    let check = |container: &Value| {
        let Value::List(list) = container else {
            let place = pointer_text(&path[..=depth]);
            return match container.get(step) {
                Some(part) => Some(ty.type_error(&part, Events::Checked)?.describe(&place)),
                None => container_type
                    .requires(step)
                    .then(|| format!("`{place}` is missing")),
            };
        };
        let named = step.parse().unwrap_or(list.len().saturating_sub(1));
        (named.saturating_sub(shifts)..=named.saturating_add(shifts)).find_map(|index| {
            let type_error = ty.type_error(&list.get(index)?, Events::Checked)?;
            Some(type_error.describe(&format!("{}/{index}", pointer_text(&path[..depth]))))
        })
    };
    // A container that is gone was removed by a later operation, which has its own check.
    layer
        .inspect(below, &path[..depth], |container| Ok(check(container)))
        .ok()?
}
