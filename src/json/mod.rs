//! JSON without a tree: checked text that is read in place, and values that are made on demand.

mod difference;
mod layer;
mod patch;
mod raw;
mod scan;
mod value;

pub(crate) use difference::{Difference, path_step};
pub(crate) use layer::Layer;
pub(crate) use patch::{Operation, PATCH_ROOM, PatchError, pointer_text};
pub(crate) use raw::Json;
pub(crate) use scan::{MAX_DEPTH, Outline, Scanner, SyntaxError, SyntaxErrorKind};
pub(crate) use value::{List, Value};
