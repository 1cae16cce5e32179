//! What of a target an assertion looks at.

use super::{
    ast::Sent,
    plan::{Assertion, Check, Query},
    term::{Locator, PathStepKind, Root, Term, TermKind},
};
use crate::{
    finding::Aspect,
    view::{Dom, Element, Selector, Word, vocabulary},
};

/// What a check or a trigger reads, with all that its names stand for.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// The state, or `events`.
    pub state: bool,
    /// What only a page can answer.
    pub page: bool,
    pub selectors: usize,
}

impl Reach {
    /// `terms` include those inside them.
    pub(super) fn of_terms(terms: &[&Term]) -> Self {
        let mut reach = Self::default();
        for term in terms {
            match term.kind {
                TermKind::Root(Root::State | Root::Events) => reach.state = true,
                TermKind::Root(root) if root.is_of_a_page() => reach.page = true,
                TermKind::Dom(ref locator) => {
                    reach.selectors += 1;
                    reach.page |= locator.selector.reads_the_focus();
                }
                _ => {}
            }
        }
        reach
    }

    pub(super) fn is_only_state(self) -> bool {
        !self.page && self.selectors == 0
    }
}

impl Assertion {
    pub(super) fn reach(&self) -> Reach {
        let mut reach = Reach::of_terms(&self.terms());
        reach.page |= self.parts().any(|it| matches!(it, Self::Sends { .. }));
        let locators = self.locators();
        reach.page |= locators.iter().any(|it| it.selector.reads_the_focus());
        reach.selectors = locators.len();
        reach
    }

    /// Every term in it, each after those inside that one.
    pub(super) fn terms(&self) -> Vec<&Term> {
        let mut terms = Vec::new();
        for term in self.parts().filter_map(Self::own_term) {
            term.gather(&mut terms);
        }
        terms
    }

    pub(super) fn locators(&self) -> Vec<&Locator> {
        let mut locators = Vec::new();
        for part in self.parts() {
            if let Self::Dom { locator, .. }
            | Self::Click { locator, .. }
            | Self::Sends { locator, .. } = part
            {
                locators.push(locator);
            }
        }
        for term in self.terms() {
            if let TermKind::Dom(locator) = &term.kind {
                locators.push(locator);
            }
        }
        locators
    }

    pub(super) fn clicks(&self) -> bool {
        self.parts()
            .any(|it| matches!(it, Self::Click { .. } | Self::Sends { .. }))
    }

    /// Itself, and what it holds if it is an `eventually`.
    fn parts(&self) -> impl Iterator<Item = &Self> {
        let members = match self {
            Self::Eventually(members) => &members[..],
            _ => &[],
        };
        [self]
            .into_iter()
            .chain(members.iter().map(|it| &it.assertion))
    }

    fn own_term(&self) -> Option<&Term> {
        match self {
            Self::Expect(condition) => Some(condition),
            Self::Dom { query, .. } => match query {
                Query::Exists | Query::Absent => None,
                Query::Count(test) | Query::Text(test) | Query::Attribute(_, test) => {
                    test.operand()
                }
            },
            Self::Click { condition, .. }
            | Self::Sends {
                sent: Sent::OneRequest(condition),
                ..
            } => condition.as_ref(),
            Self::Sends {
                sent: Sent::Nothing,
                ..
            }
            | Self::Eventually(_) => None,
        }
    }

    fn queries(&self) -> impl Iterator<Item = &Query> {
        self.parts().filter_map(|part| match part {
            Self::Dom { query, .. } => Some(query),
            _ => None,
        })
    }

    fn steps(&self) -> Vec<&PathStepKind> {
        let mut kinds = Vec::new();
        for term in self.terms() {
            if let TermKind::Path(_, steps) = &term.kind {
                kinds.extend(steps.iter().map(|step| &step.kind));
            }
        }
        kinds
    }

    /// The classes and attributes that it names.
    fn words(&self) -> Vec<Word<'_>> {
        let mut words = Vec::new();
        for locator in self.locators() {
            words.extend(locator.selector.words().map(|(word, _)| word));
        }
        for query in self.queries() {
            if let Query::Attribute(name, _) = query {
                words.push(Word::Attribute(name, None));
            }
        }
        for step in self.steps() {
            if let PathStepKind::Attribute(name) = step {
                words.push(Word::Attribute(name, None));
            }
        }
        words
    }

    /// A `text` of the state counts too, if the assertion also has a `dom(…)`.
    fn may_read_text(&self) -> bool {
        let is_text =
            |step: &&PathStepKind| matches!(step, PathStepKind::Field(name) if name == "text");
        let has_elements = Reach::of_terms(&self.terms()).selectors > 0;
        self.queries().any(|query| matches!(query, Query::Text(_)))
            || (has_elements && self.steps().iter().any(is_text))
    }

    fn reads(&self, attribute: &str) -> bool {
        self.words().iter().any(|word| match word {
            Word::Class(_) => attribute == "class",
            Word::Attribute(name, _) => attribute == *name,
        })
    }
}

impl Check {
    pub(crate) fn is_about_dom(&self) -> bool {
        self.reach.selectors > 0
    }

    /// Whether only a page can answer it.
    pub(crate) fn is_about_page(&self) -> bool {
        self.reach.page
    }

    /// Whether its selectors name no class or attribute that the reference's view lacks, and no text.
    pub(crate) fn names_only_the_contract(&self) -> bool {
        let known = vocabulary();
        let is_known = |word: Word| match word {
            Word::Class(class) => known.classes.contains(&class),
            Word::Attribute(name, _) => known.attributes.contains_key(name),
        };
        let locators = self.assertion.locators();
        self.assertion.words().into_iter().all(is_known)
            && !locators.iter().any(|it| it.selector.reads_text())
    }

    /// Whether it could fail because that aspect of the `wrong` elements is wrong.
    pub(crate) fn depends_on(&self, aspect: &Aspect, wrong: &Selector, dom: &Dom) -> bool {
        let assertion = &self.assertion;
        let wrong_elements = wrong.select(dom);
        assertion.locators().iter().any(|locator| {
            let matched = locator.selector.select(dom);
            let is_within = any_within(&matched, &wrong_elements);
            let reads_text = locator.selector.reads_text() || assertion.may_read_text();
            let reads_it = reads_text && (is_within || any_within(&wrong_elements, &matched));
            let wants_none = assertion.queries().any(|it| matches!(it, Query::Absent));
            match aspect {
                Aspect::Presence | Aspect::Order => is_within || reads_it,
                // Text that was taken for markup makes elements of its own.
                Aspect::Text | Aspect::Fact(_) => reads_it || (is_within && wants_none),
                Aspect::Attribute(name) => is_within && assertion.reads(name),
                Aspect::Click(_) => is_within && assertion.clicks(),
                Aspect::Keyboard | Aspect::Label => false,
            }
        })
    }
}

/// Whether one of `inner` is, or lies in, one of `outer`.
fn any_within(inner: &[Element], outer: &[Element]) -> bool {
    let outer: foldhash::HashSet<_> = outer.iter().map(|element| element.id).collect();
    let mut around = inner.iter().flat_map(|element| element.lineage());
    around.any(|element| outer.contains(&element.id))
}
