//! JSON without a tree: checked text that is read in place, and values that are made on demand.

mod composed;
mod diff;
mod equality;
mod layer;
mod members;
mod mismatch;
mod number;
mod operation;
mod patch;
mod path;
mod raw;
mod scan;
mod set;
mod shared;
mod value;

pub(crate) use composed::{Composed, ComposedObject};
pub(crate) use diff::{Diff, Difference, Pairing};
pub(crate) use layer::Layer;
pub(crate) use members::Members;
pub(crate) use mismatch::Mismatch;
pub(crate) use number::Number;
pub(crate) use operation::{Action, Operation, Pointer, pointer_text};
pub(crate) use patch::{PATCH_ROOM, PatchError, Undo};
pub(crate) use path::{Path, Step, follow, path_step, value_at};
pub(crate) use raw::{RawJson, is_same_json};
pub(crate) use scan::{MAX_DEPTH, Outline, Scanner, SyntaxError, SyntaxErrorKind};
pub(crate) use set::ValueSet;
pub(crate) use shared::{Place, SharedJson};
pub(crate) use value::{List, Value};

/// Reads JSON in which a text may hold half a surrogate pair, as a page's may. Anything else gives `null`.
pub(crate) fn parse_leniently(text: &str) -> serde_json::Value {
    let by_own_reader = || RawJson::parse(text).map(|json| Value::from(json).to_json());
    serde_json::from_str(text)
        .ok()
        .or_else(by_own_reader)
        .unwrap_or_default()
}
