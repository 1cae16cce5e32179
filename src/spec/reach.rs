//! What of a view an assertion looks at.

use super::plan::{Assertion, Check, Query};
use crate::{
    finding::Aspect,
    view::{Dom, Element, Selector, Word, vocabulary},
};

impl Check {
    /// Whether its selector names no class or attribute that the reference's view lacks, and no text.
    pub(crate) fn names_only_the_contract(&self) -> bool {
        let known = vocabulary();
        let is_known = |word: Word| match word {
            Word::Class(class) => known.classes.contains(&class),
            Word::Attribute(name, _) => known.attributes.contains_key(name),
        };
        self.words().into_iter().all(is_known) && !self.selector().is_some_and(Selector::reads_text)
    }

    /// Whether it could fail because that aspect of the `wrong` elements is wrong.
    pub(crate) fn depends_on(&self, aspect: &Aspect, wrong: &Selector, dom: &Dom) -> bool {
        let Some(selector) = self.selector() else {
            return false;
        };
        let matched = selector.select(dom);
        let wrong_elements = wrong.select(dom);
        let is_within = any_within(&matched, &wrong_elements);
        let reads_text = selector.reads_text()
            || matches!(
                self.assertion,
                Assertion::Dom {
                    query: Query::Text(_),
                    ..
                }
            );
        let reads_it = reads_text && (is_within || any_within(&wrong_elements, &matched));
        match aspect {
            Aspect::Presence | Aspect::Order => is_within || reads_it,
            // Text that was taken for markup makes elements of its own.
            Aspect::Text | Aspect::Fact(_) => reads_it || (is_within && self.wants_none()),
            Aspect::Attribute(name) => is_within && self.reads(name),
            Aspect::Click(_) => is_within && matches!(self.assertion, Assertion::Click { .. }),
            Aspect::Keyboard => false,
        }
    }

    fn wants_none(&self) -> bool {
        matches!(
            self.assertion,
            Assertion::Dom {
                query: Query::Absent,
                ..
            }
        )
    }

    fn reads(&self, attribute: &str) -> bool {
        self.words().iter().any(|word| match word {
            Word::Class(_) => attribute == "class",
            Word::Attribute(name, _) => attribute == *name,
        })
    }

    /// The classes and attributes that it names.
    fn words(&self) -> Vec<Word<'_>> {
        let in_selector = self.selector().into_iter().flat_map(Selector::words);
        let mut words: Vec<_> = in_selector.map(|(word, _)| word).collect();
        if let Assertion::Dom {
            query: Query::Attribute(name, _),
            ..
        } = &self.assertion
        {
            words.push(Word::Attribute(name, None));
        }
        words
    }

    fn selector(&self) -> Option<&Selector> {
        match &self.assertion {
            Assertion::Expect(_) => None,
            Assertion::Dom { locator, .. }
            | Assertion::Click { locator, .. }
            | Assertion::Sends { locator, .. } => Some(&locator.selector),
        }
    }
}

/// Whether one of `inner` is, or lies in, one of `outer`.
fn any_within(inner: &[Element], outer: &[Element]) -> bool {
    let outer: foldhash::HashSet<_> = outer.iter().map(|element| element.id).collect();
    let mut around = inner.iter().flat_map(|element| element.lineage());
    around.any(|element| outer.contains(&element.id))
}
