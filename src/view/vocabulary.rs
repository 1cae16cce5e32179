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
    /// Each attribute with its usual values, if it has such.
    pub attributes: IndexMap<&'static str, Vec<&'static str>>,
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
            self.classes.extend(usual_values(modifier, shown));
        }
        for (name, source) in part.attributes {
            let known = self.attributes.entry(name).or_default();
            for value in usual_values(source, shown) {
                if !known.contains(&value) {
                    known.push(value);
                }
            }
        }
        for inner in part.parts() {
            self.collect(inner, shown);
        }
    }
}

/// The words that a text can be, if the state's types list them.
fn usual_values(source: &TextSource, shown: Type) -> Vec<&'static str> {
    match source {
        TextSource::Fixed(word) => vec![word],
        TextSource::Field(path) if let Type::Word(words) = type_at(shown, path) => words.to_vec(),
        _ => Vec::new(),
    }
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
        let values = |attribute: &str| &vocabulary.attributes[attribute];
        assert_eq!(values("data-ref-kind"), &["artifact", "evidence"]);
        assert!(values("data-tool-status").contains(&"failed"));
        assert!(values("data-tool-name").is_empty());
    }
}
