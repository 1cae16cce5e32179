//! The classes and attributes that the layout uses, for typo warnings and completion.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::{
    layout,
    part::{Part, READINESS, Shown, TextSource},
};
use crate::contract::{Type, state};

/// The names that a selector can find in the reference view.
pub(crate) struct Vocabulary {
    /// In alphabetical order.
    pub classes: Vec<&'static str>,
    pub attributes: IndexMap<&'static str, AttributeValues>,
}

/// What the layout says of an attribute's values.
#[derive(Default)]
pub(crate) struct AttributeValues {
    pub usual: Vec<&'static str>,
    /// Whether it can have others too.
    pub is_open: bool,
}

pub(crate) fn vocabulary() -> &'static Vocabulary {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
        let mut vocabulary = Vocabulary {
            classes: READINESS.to_vec(),
            attributes: IndexMap::new(),
        };
        vocabulary.collect(&layout::PROJECTION, Type::Record(&state::STATE));
        vocabulary.classes.sort_unstable();
        vocabulary.classes.dedup();
        vocabulary
    });
    &VOCABULARY
}

impl Vocabulary {
    /// Adds the names of a part that lies in an element for a value of the type `parent`.
    fn collect(&mut self, part: &Part, parent: Type) {
        let shown = match part.shown {
            Shown::Section(field, _) => type_at(parent, field),
            Shown::Each(list) | Shown::Picked(list, _) => type_at(type_at(parent, list), "0"),
            _ => parent,
        };
        if !part.class.is_empty() {
            self.classes.push(part.class);
        }
        if let Some(modifier) = &part.modifier {
            self.classes.extend(values_of(modifier, shown).usual);
        }
        for (name, source) in part.attributes {
            let known = self.attributes.entry(name).or_default();
            let values = values_of(source, shown);
            known.is_open |= values.is_open;
            for value in values.usual {
                if !known.usual.contains(&value) {
                    known.usual.push(value);
                }
            }
        }
        for inner in part.parts() {
            self.collect(inner, shown);
        }
    }
}

/// The words that a text can be, if the state's types list them.
fn values_of(source: &TextSource, shown: Type) -> AttributeValues {
    let (usual, is_open) = match source {
        TextSource::Fixed(word) => (vec![*word], false),
        TextSource::Field(path) => match type_at(shown, path) {
            Type::OneOf(words) => (words.to_vec(), false),
            Type::Word(words) => (words.to_vec(), true),
            _ => (Vec::new(), true),
        },
        _ => (Vec::new(), true),
    };
    AttributeValues { usual, is_open }
}

fn type_at(start: Type, path: &str) -> Type {
    path.split('.').fold(start, Type::part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_the_names_of_the_layout_and_the_words_of_the_state() {
        let vocabulary = vocabulary();
        for class in ["agent-tool-call", "failed", "idle"] {
            assert!(vocabulary.classes.contains(&class), "{class}");
        }
        let values = |attribute: &str| &vocabulary.attributes[attribute].usual;
        assert_eq!(values("data-ref-kind"), &["artifact", "evidence"]);
        assert!(values("data-tool-status").contains(&"failed"));
        assert!(values("data-tool-name").is_empty());
        let is_open = |attribute: &str| vocabulary.attributes[attribute].is_open;
        assert!(is_open("data-event-class") && !is_open("data-tool-status"));
    }
}
