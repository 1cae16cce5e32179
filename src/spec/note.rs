//! What the type checker leaves behind for an editor.

use super::{
    names::{Meaning, Names},
    types::Ty,
};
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
    /// The spec's own names that could stand in its place.
    pub(super) names: Names,
}

/// How a name or string is tied to its owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// It stands alone, and the owner is implied.
    Bare,
    /// It is a later step of a path, or the key of an object.
    Member,
    /// It is a string that is compared with the owner.
    Word,
}

impl Note {
    pub(super) fn new(span: Span, access: Access, owner: Ty, ty: Ty) -> Self {
        Self {
            span,
            owner,
            ty,
            access,
            path: None,
            names: Names::default(),
        }
    }

    /// The type, and what else there is to say of it, in Markdown. `name` is the text at its span.
    pub(crate) fn describe(&self, name: &str) -> (String, &'static str) {
        let doc = match self.names.find(name).map(|given| &given.meaning) {
            Some(Meaning::Let(_)) => "Named by `let`, and evaluated wherever it is used.",
            Some(Meaning::Item { .. }) => "Each item of the list, in turn.",
            Some(Meaning::Event) => "The event that `after each` has matched.",
            None => self.owner.field(name).map_or("", |field| field.doc),
        };
        (self.ty.to_string(), doc)
    }

    /// Where the spec gave this name, if it did.
    pub(crate) fn given_at(&self, name: &str) -> Option<Span> {
        self.names.find(name).map(|given| given.span)
    }
}
