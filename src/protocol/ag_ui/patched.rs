//! Tries patches out while the stream is read.

use crate::json::{Layer, Operation, PATCH_ROOM, PatchError, SharedJson};

/// A value, as its patches have left it.
pub(super) struct Patched {
    original: SharedJson,
    changes: Layer,
}

/// Applies patches, and holds all of them together to one limit.
#[derive(Default)]
pub(super) struct Patcher {
    /// Bytes that `copy` and `move` have made. Only these can outgrow the stream.
    copied: usize,
}

/// Why a patch was not applied.
pub(super) struct Miss<'o> {
    pub operation: &'o Operation,
    pub error: PatchError,
}

impl Patched {
    pub(super) fn new(original: SharedJson) -> Self {
        Self {
            original,
            changes: Layer::Clear,
        }
    }

    pub(super) fn to_json(&self) -> serde_json::Value {
        let value = self.changes.over(Some(self.original.value()));
        value.map(|it| it.to_json()).unwrap_or_default()
    }
}

impl Patcher {
    /// Applies all of the operations, or none.
    pub(super) fn apply<'o>(
        &mut self,
        operations: &'o [Operation],
        value: &mut Patched,
    ) -> Result<(), Miss<'o>> {
        let below = value.original.value();
        let mut undo = Vec::new();
        for operation in operations {
            let mut room = PATCH_ROOM - self.copied;
            let outcome = value.changes.apply(&below, operation, &mut room, &mut undo);
            if operation.from().is_some() {
                self.copied = PATCH_ROOM - room;
            }
            if let Err(error) = outcome {
                value.changes.take_back(&below, undo);
                return Err(Miss { operation, error });
            }
        }
        Ok(())
    }
}

/// The patch under this key of an event. The client drops an operation that it does not know.
pub(super) fn operations_in(event: &SharedJson, key: &str) -> Vec<Operation> {
    let written = event.list(key);
    written.filter_map(|it| Operation::read(&it).ok()).collect()
}
