//! CSS selectors, parsed by `scraper` and matched by its engine on our own tree.

use std::{ops::Range, sync::LazyLock};

use html5ever::Namespace;
use regex::Regex;
use scraper::selector::{CssLocalName, CssString, NonTSPseudoClass, Parser, PseudoElement, Simple};
use selectors::{
    OpaqueElement, SelectorList,
    attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint},
    bloom::BloomFilter,
    matching::{
        self, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags,
        QuirksMode,
    },
    parser::{Component, ParseRelative},
    visitor::SelectorVisitor,
};

use super::{Dom, Element, dom::Child};

/// Both bound the recursion of the selector engine.
const MAX_LENGTH: usize = 2000;
const MAX_NESTING: usize = 64;

pub(crate) struct Selector {
    pub text: String,
    list: SelectorList<Simple>,
}

pub(crate) struct SelectorError {
    pub problem: String,
    /// The selector as it was probably meant.
    pub fix: Option<String>,
}

/// A class, or an attribute with the value that it must equal.
pub(crate) enum Word<'s> {
    Class(&'s str),
    Attribute(&'s str, Option<&'s str>),
}

impl Selector {
    pub(crate) fn parse(text: &str) -> Result<Self, SelectorError> {
        check_form(text).map_err(|problem| SelectorError { problem, fix: None })?;
        parse_list(text)
            .map(|list| Self {
                text: text.into(),
                list,
            })
            .ok_or_else(|| explain(text))
    }

    pub(crate) fn select<'d>(&self, dom: &'d Dom) -> Vec<Element<'d>> {
        let mut caches = matching::SelectorCaches::default();
        let (quirks, flags, invalidation) = (
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut caches,
            quirks,
            flags,
            invalidation,
        );
        dom.elements()
            .filter(|element| matching::matches_selector_list(&self.list, element, &mut context))
            .collect()
    }

    /// The classes and attributes that it names, each with its place in the text.
    pub(crate) fn words(&self) -> impl Iterator<Item = (Word<'_>, Range<usize>)> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            let attribute = r#"\[ *([A-Za-z0-9_-]+) *(?:= *(?:"([^"]*)"|'([^']*)'|([^\] ]+))|[~|^$*]= *(?:"[^"]*"|'[^']*'))?[^\]]*\]"#;
            Regex::new(&format!(r"{attribute}|\.([A-Za-z0-9_-]+)"))
                .expect("the pattern is a constant")
        });
        WORD.captures_iter(&self.text).filter_map(|found| {
            let value = (2..5)
                .find_map(|group| found.get(group))
                .map(|value| value.as_str());
            let word = found
                .get(1)
                .map(|name| Word::Attribute(name.as_str(), value));
            Some((
                word.or(found.get(5).map(|class| Word::Class(class.as_str())))?,
                found.get(0)?.range(),
            ))
        })
    }
}

fn parse_list(text: &str) -> Option<SelectorList<Simple>> {
    /// CSS forgives a bad argument of `:is()` or `:where()` by never matching it, which would make `absent` pass.
    struct NothingForgiven;

    impl SelectorVisitor for NothingForgiven {
        type Impl = Simple;

        fn visit_simple_selector(&mut self, component: &Component<Simple>) -> bool {
            match component {
                Component::Invalid(_) => false,
                Component::Is(list) | Component::Where(list) => !list.slice().is_empty(),
                Component::Has(list) => list.iter().all(|relative| relative.selector.visit(self)),
                _ => true,
            }
        }
    }

    let list = SelectorList::parse(
        &Parser,
        &mut cssparser::Parser::new(text),
        ParseRelative::No,
    )
    .ok()?;
    list.slice()
        .iter()
        .all(|selector| selector.visit(&mut NothingForgiven))
        .then_some(list)
}

/// CSS closes open brackets and quotes by itself, which would hide a slip.
fn check_form(text: &str) -> Result<(), String> {
    let (mut open, mut chars) = (Vec::new(), text.chars());
    while let Some(c) = chars.next() {
        match (open.last(), c) {
            (_, '\\') => drop(chars.next()),
            (Some(&closer), _) if closer == c => drop(open.pop()),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') => open.push(c),
            (_, '(') => open.push(')'),
            (_, '[') => open.push(']'),
            _ => {}
        }
        if open.len() > MAX_NESTING {
            return Err(format!(
                "it is nested deeper than the limit of {MAX_NESTING}"
            ));
        }
    }
    match open.last() {
        _ if text.len() > MAX_LENGTH => {
            Err(format!("it is longer than the limit of {MAX_LENGTH} bytes"))
        }
        _ if text.trim().is_empty() => Err("it is empty".into()),
        Some(closer) => Err(format!("a closing `{closer}` is missing")),
        None => Ok(()),
    }
}

fn explain(text: &str) -> SelectorError {
    let pattern = |pattern| Regex::new(pattern).expect("the pattern is a constant");
    let quoted =
        pattern(r#"=\s*([^\]'"]*[^\]'"\s])\s*\]"#).replace_all(text, |found: &regex::Captures| {
            if parse_list(&format!("[a={}]", &found[1])).is_some() {
                found[0].into()
            } else {
                format!("='{}']", &found[1])
            }
        });
    if parse_list(&quoted).is_some() {
        return SelectorError {
            problem: "a value that is not a plain word needs quotes".into(),
            fix: Some(quoted.into()),
        };
    }
    let is_known = |name: &&str| {
        ["", "(a)", "(1)"]
            .iter()
            .any(|argument| parse_list(&format!("{name}{argument}")).is_some())
    };
    let problem = match pattern(r"::?[A-Za-z-]+")
        .find_iter(text)
        .map(|found| found.as_str())
        .find(|name| !is_known(name))
    {
        Some(":contains" | ":has-text") => {
            "CSS cannot select by text; follow the selector with `text contains \"…\"`".into()
        }
        Some(name @ (":disabled" | ":checked")) => {
            format!("`{name}` is not supported; write `[{}]`", &name[1..])
        }
        Some(name) => format!("`{name}` is not supported"),
        None => "it is not a CSS selector".into(),
    };
    SelectorError { problem, fix: None }
}

impl selectors::Element for Element<'_> {
    type Impl = Simple;

    fn opaque(&self) -> OpaqueElement {
        self.identity()
    }
    fn parent_element(&self) -> Option<Self> {
        self.parent()
    }
    fn prev_sibling_element(&self) -> Option<Self> {
        self.previous_sibling()
    }
    fn next_sibling_element(&self) -> Option<Self> {
        self.next_sibling()
    }
    fn first_element_child(&self) -> Option<Self> {
        self.children().find_map(Child::into_element)
    }
    fn has_local_name(&self, name: &CssLocalName) -> bool {
        self.tag() == &*name.0
    }
    fn is_same_type(&self, other: &Self) -> bool {
        self.tag() == other.tag()
    }
    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Namespace>,
        name: &CssLocalName,
        test: &AttrSelectorOperation<&CssString>,
    ) -> bool {
        self.attribute(&name.0)
            .is_some_and(|value| test.eval_str(value))
    }
    fn has_id(&self, id: &CssLocalName, _: CaseSensitivity) -> bool {
        self.attribute("id") == Some(&id.0)
    }
    fn has_class(&self, name: &CssLocalName, _: CaseSensitivity) -> bool {
        Element::has_class(*self, &name.0)
    }
    fn is_empty(&self) -> bool {
        self.descendants().is_empty()
    }
    fn is_root(&self) -> bool {
        self.parent().is_none()
    }
    fn is_html_element_in_html_document(&self) -> bool {
        true
    }
    fn has_namespace(&self, namespace: &Namespace) -> bool {
        *namespace == html5ever::ns!(html)
    }

    // The rest is about shadow trees, pseudo-elements and live state, none of which static HTML has.
    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }
    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }
    fn is_pseudo_element(&self) -> bool {
        false
    }
    fn match_non_ts_pseudo_class(
        &self,
        _: &NonTSPseudoClass,
        _: &mut MatchingContext<Simple>,
    ) -> bool {
        false
    }
    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<Simple>) -> bool {
        false
    }
    fn apply_selector_flags(&self, _: matching::ElementSelectorFlags) {}
    fn is_link(&self) -> bool {
        false
    }
    fn is_html_slot_element(&self) -> bool {
        false
    }
    fn has_custom_state(&self, _: &CssLocalName) -> bool {
        false
    }
    fn imported_part(&self, _: &CssLocalName) -> Option<CssLocalName> {
        None
    }
    fn is_part(&self, _: &CssLocalName) -> bool {
        false
    }
    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_what_scraper_matches() {
        let html = "<ul id=u>a<li class='x y' data-n=3>b</li>c<li><b></b></li><li class=x>d<i></i> <i></i></li></ul><p></p>";
        let (ours, theirs) = (
            Dom::parse(html).unwrap(),
            scraper::Html::parse_fragment(html),
        );
        let selectors = "li|.x.y|#u > .x|li + li|.y ~ li|li:has(b)|li:not(.x)|[data-n='3']|li:nth-child(2) b|i:last-child|\
                         p:empty|:is(b, i):first-of-type|ul + p|[class~=y]|LI:has(+ .x)|li:nth-last-child(3)";
        for text in selectors.split('|') {
            let found: Vec<_> = Selector::parse(text)
                .ok()
                .unwrap()
                .select(&ours)
                .iter()
                .map(|it| (it.tag(), it.text()))
                .collect();
            let selector = scraper::Selector::parse(text).unwrap();
            let wanted = theirs.select(&selector).map(|it| {
                (
                    it.value().name(),
                    it.text().collect::<String>().trim().to_owned(),
                )
            });
            assert!(!found.is_empty(), "{text}");
            assert_eq!(found, wanted.collect::<Vec<_>>(), "{text}");
        }
    }

    #[test]
    fn refuses_what_would_silently_match_nothing() {
        for text in [
            ":is([a=3])",
            ":where(:bogus, p)",
            ":not(:is(:x))",
            ":has(:is(:x))",
            ":is()",
            "[a='b",
            "p:not(b",
            " ",
        ] {
            assert!(Selector::parse(text).is_err(), "{text}");
        }
        assert_eq!(
            Selector::parse("[a=b][id=call:1]")
                .err()
                .unwrap()
                .fix
                .unwrap(),
            "[a=b][id='call:1']"
        );
    }
}
