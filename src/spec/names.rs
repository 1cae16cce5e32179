//! The names that a spec has given, as seen from one place in it.

use std::{cmp::Reverse, sync::Arc};

use rpds::HashTrieMapSync;

use super::{term::Definition, types::Ty};
use crate::text::Span;

/// A map that shares most of itself with those of other places, so that a copy costs nothing.
#[derive(Clone, Default)]
pub(super) struct Names(HashTrieMapSync<String, Name>);

/// One name.
pub(super) struct Name {
    pub text: String,
    /// Where it was given.
    pub span: Span,
    pub meaning: Meaning,
    /// How many were given before it.
    number: usize,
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
        let name = Name {
            text: text.into(),
            span,
            meaning,
            number: self.len(),
        };
        Self(self.0.insert(text.into(), name))
    }

    pub(super) fn len(&self) -> usize {
        self.0.size()
    }

    /// The newest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Name> {
        let mut names: Vec<_> = self.0.values().collect();
        names.sort_by_key(|name| (Reverse(name.number), &name.text));
        names.into_iter()
    }

    pub(super) fn find(&self, text: &str) -> Option<&Name> {
        self.0.get(text)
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
