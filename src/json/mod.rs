//! JSON without a tree: checked text that is read in place, and values that are made on demand.

mod difference;
mod layer;
mod patch;
mod raw;
mod scan;
mod value;

pub use difference::{Difference, path_step};
pub use layer::Layer;
pub use patch::{Operation, PATCH_ROOM, PatchError, pointer_text};
pub use raw::Json;
pub use scan::{MAX_DEPTH, Outline, Scanner, SyntaxError, SyntaxErrorKind};
pub use value::{List, Value};
