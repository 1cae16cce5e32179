//! What the type checker leaves behind for an editor.

use super::types::Ty;
use crate::text::Span;

/// What the checker learned about one name or string.
pub(crate) struct Note {
    pub span: Span,
    /// The type that it is a field of, or for a string, that it is compared with.
    pub(super) owner: Ty,
    pub(super) ty: Ty,
    pub(super) access: Access,
    /// The path up to it, if that can be evaluated on its own.
    pub path: Option<Span>,
}

/// How a name or string is tied to its owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// It stands alone, and the owner is implied.
    Bare,
    /// It is a later step of a path, or the key of an object.
    Member,
}

impl Note {
    /// The type, and the field's documentation.
    pub(crate) fn describe(&self, name: &str) -> (String, &'static str) {
        let doc = self.owner.field(name).map_or("", |field| field.doc);
        (self.ty.to_string(), doc)
    }
}
