//! Matches a selector in whole passes over the DOM, one for each of its pieces.
//!
//! The engine tries each element by itself, so that `a ~ b` walks the same siblings again and again.

use cssparser::ToCss;
use selectors::{
    SelectorList,
    parser::{Combinator, Component, NthSelectorData, Selector},
};

use super::{
    Dom, Element,
    css::{Css, parse_list},
    matching,
    text_search::TextSearch,
};

/// A list of selectors, taken apart.
pub(super) struct Sweep(Vec<Chain>);

/// One selector. Its subject comes first, and each further compound with the way to it.
struct Chain {
    subject: Vec<Condition>,
    earlier: Vec<(Combinator, Vec<Condition>)>,
}

/// One condition on an element.
enum Condition {
    /// It holds no selector, so the engine matches it.
    Plain(SelectorList<Css>),
    Is(Sweep),
    Not(Sweep),
    Has(Sweep),
    NthOf(NthSelectorData, Sweep),
}

/// For each node, whether it is in the set.
type Nodes = Vec<bool>;

impl Sweep {
    /// `None` if a piece cannot stand alone, as a namespace cannot.
    pub(super) fn of<'s>(list: impl IntoIterator<Item = &'s Selector<Css>>) -> Option<Self> {
        let chains = list.into_iter().map(Chain::of);
        Some(Self(chains.collect::<Option<_>>()?))
    }

    pub(super) fn select<'d>(&self, dom: &'d Dom, search: &mut TextSearch) -> Vec<Element<'d>> {
        let matched = Passes { dom, search }.any_of(self, Passes::subjects);
        let elements = dom.elements();
        elements.filter(|it| matched[it.id as usize]).collect()
    }
}

impl Chain {
    fn of(selector: &Selector<Css>) -> Option<Self> {
        let mut chain = Self {
            subject: Vec::new(),
            earlier: Vec::new(),
        };
        for component in selector.iter_raw_match_order() {
            let piece = match component {
                Component::Combinator(combinator) => {
                    chain.earlier.push((*combinator, Vec::new()));
                    continue;
                }
                Component::RelativeSelectorAnchor => continue,
                Component::Is(list) | Component::Where(list) => {
                    Condition::Is(Sweep::of(list.slice())?)
                }
                Component::Negation(list) => Condition::Not(Sweep::of(list.slice())?),
                Component::Has(list) => {
                    Condition::Has(Sweep::of(list.iter().map(|it| &it.selector))?)
                }
                Component::NthOf(nth) => {
                    Condition::NthOf(*nth.nth_data(), Sweep::of(nth.selectors())?)
                }
                plain => Condition::Plain(parse_list(&plain.to_css_string())?),
            };
            match chain.earlier.last_mut() {
                Some((_, pieces)) => pieces.push(piece),
                None => chain.subject.push(piece),
            }
        }
        Some(chain)
    }
}

/// The work on one DOM.
struct Passes<'p> {
    dom: &'p Dom,
    search: &'p mut TextSearch,
}

impl Passes<'_> {
    fn any_of(&mut self, sweep: &Sweep, find: fn(&mut Self, &Chain) -> Nodes) -> Nodes {
        let mut all = self.no_nodes();
        for chain in &sweep.0 {
            for (is_in_any, is_in_this) in all.iter_mut().zip(find(self, chain)) {
                *is_in_any |= is_in_this;
            }
        }
        all
    }

    /// From the first compound, as it is written, to the last.
    fn subjects(&mut self, chain: &Chain) -> Nodes {
        let mut reached = vec![true; self.dom.len()];
        for (combinator, pieces) in chain.earlier.iter().rev() {
            let matched = self.narrow(reached, pieces);
            reached = self.after(&matched, *combinator);
        }
        self.narrow(reached, &chain.subject)
    }

    /// The elements from which the argument of a `:has()` leads somewhere.
    fn anchors(&mut self, chain: &Chain) -> Nodes {
        let mut matched = self.narrow(vec![true; self.dom.len()], &chain.subject);
        for (combinator, pieces) in &chain.earlier {
            let reached = self.before(&matched, *combinator);
            matched = self.narrow(reached, pieces);
        }
        matched
    }

    /// Keeps the nodes that meet all the pieces.
    fn narrow(&mut self, mut nodes: Nodes, pieces: &[Condition]) -> Nodes {
        for piece in pieces {
            let meeting = match piece {
                Condition::Plain(list) => self.plain(list, &nodes),
                Condition::Is(sweep) => self.any_of(sweep, Self::subjects),
                Condition::Not(sweep) => {
                    let matched = self.any_of(sweep, Self::subjects);
                    matched.into_iter().map(|is_in| !is_in).collect()
                }
                Condition::Has(sweep) => self.any_of(sweep, Self::anchors),
                Condition::NthOf(nth, sweep) => {
                    let counted = self.any_of(sweep, Self::subjects);
                    self.nth(*nth, &counted)
                }
            };
            for (is_kept, meets_it) in nodes.iter_mut().zip(meeting) {
                *is_kept &= meets_it;
            }
        }
        nodes
    }

    fn plain(&mut self, list: &SelectorList<Css>, among: &Nodes) -> Nodes {
        let candidates = self.dom.elements().filter(|it| among[it.id as usize]);
        let mut nodes = self.no_nodes();
        for element in matching::select(list, candidates, self.search) {
            nodes[element.id as usize] = true;
        }
        nodes
    }

    fn nth(&self, nth: NthSelectorData, counted: &Nodes) -> Nodes {
        let elements = self.dom.elements().filter(|it| counted[it.id as usize]);
        let mut elements: Vec<_> = elements.collect();
        if nth.ty.is_from_end() {
            elements.reverse();
        }
        let mut counts = foldhash::HashMap::<_, i32>::default();
        let mut nodes = self.no_nodes();
        for element in elements {
            let count = counts.entry(element.parent().map(|it| it.id)).or_default();
            *count += 1;
            nodes[element.id as usize] = nth.an_plus_b.matches_index(*count);
        }
        nodes
    }

    /// The elements that stand to the right of the combinator, if one of `left` stands to its left.
    fn after(&self, left: &Nodes, combinator: Combinator) -> Nodes {
        let mut right = self.no_nodes();
        for element in self.dom.elements() {
            if let Some(near) = step_left(element, combinator) {
                right[element.id as usize] = left[near] || (reaches_far(combinator) && right[near]);
            }
        }
        right
    }

    /// The other way round.
    fn before(&self, right: &Nodes, combinator: Combinator) -> Nodes {
        let mut left = self.no_nodes();
        for element in self.dom.elements().rev() {
            let own = element.id as usize;
            if let Some(near) = step_left(element, combinator) {
                left[near] |= right[own] || (reaches_far(combinator) && left[own]);
            }
        }
        left
    }

    fn no_nodes(&self) -> Nodes {
        vec![false; self.dom.len()]
    }
}

/// The nearest element that can stand to the left of the combinator.
fn step_left(element: Element, combinator: Combinator) -> Option<usize> {
    let near = if combinator.is_sibling() {
        element.previous_sibling()
    } else {
        element.parent()
    };
    Some(near?.id as usize)
}

fn reaches_far(combinator: Combinator) -> bool {
    matches!(
        combinator,
        Combinator::Descendant | Combinator::LaterSibling
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_selector() -> impl Strategy<Value = String> {
        let plain = "b|i|\\*|\\.k|b\\.k|\\[n='1'\\]|\\[n\\^=\"1\" i\\]|:first-child|:empty|:has-text\\('a'\\)";
        plain.prop_recursive(3, 10, 2, |inner| {
            (inner.clone(), inner, 0..12_usize).prop_map(|(a, b, form)| match form {
                0..4 => format!("{a} {} {b}", ["", ">", "+", "~"][form]),
                4..8 => format!("{a}:has({} {b})", ["", ">", "+", "~"][form - 4]),
                8 => format!("{a}:not({b})"),
                9 => format!(":is({a}, {b})"),
                10 => format!("{a}:nth-child(2n of {b})"),
                _ => format!(":nth-last-child(1 of {a}, {b})"),
            })
        })
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(1500))]

        #[test]
        fn it_agrees_with_the_engine(
            html in "(<b>a</b>|<i class=k></i>|<b class=k n=1></b>|<p>|</p>|<span class=k>|</span>){0,20}",
            selector in any_selector(),
        ) {
            // One `:has()` inside another is no selector.
            let Some(list) = parse_list(&selector) else {
                return Ok(());
            };
            let dom = Dom::parse(&html).unwrap();
            let ids = |found: Vec<Element>| found.iter().map(|it| it.id).collect::<Vec<_>>();
            let swept = Sweep::of(list.slice()).unwrap().select(&dom, &mut TextSearch::default());
            let tried = matching::select(&list, dom.elements(), &mut TextSearch::default());
            prop_assert_eq!(ids(swept), ids(tried));
        }
    }
}
