//! The names that a spec has given, as seen from one place in it.

use std::sync::Arc;

use super::{term::Definition, types::Ty};
use crate::text::Span;

/// A list that shares its older part with those of other places, so that a copy costs nothing.
#[derive(Clone, Default)]
pub(super) struct Names(Option<Arc<Name>>);

/// One name, and those that were given before it.
pub(super) struct Name {
    pub text: String,
    /// Where it was given.
    pub span: Span,
    pub meaning: Meaning,
    earlier: Names,
}

/// What a [`Name`] stands for.
pub(super) enum Meaning {
    Let(Arc<Definition>),
    /// The item of a helper that has so many others around it.
    Item {
        level: usize,
        ty: Ty,
    },
    /// The `event` of an `after each`.
    Event,
}

impl Names {
    pub(super) fn with(&self, text: &str, span: Span, meaning: Meaning) -> Self {
        Self(Some(Arc::new(Name {
            text: text.into(),
            span,
            meaning,
            earlier: self.clone(),
        })))
    }

    /// The newest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Name> {
        std::iter::successors(self.0.as_deref(), |name| name.earlier.0.as_deref())
    }

    pub(super) fn find(&self, text: &str) -> Option<&Name> {
        self.iter().find(|name| name.text == text)
    }
}

impl Name {
    pub(super) fn ty(&self) -> Ty {
        match &self.meaning {
            Meaning::Let(definition) => definition.term.ty.clone(),
            Meaning::Item { ty, .. } => ty.clone(),
            Meaning::Event => Ty::EVENT,
        }
    }
}
