//! Runs `scraper`'s selector engine on our own tree.

use html5ever::Namespace;
use scraper::selector::{CssLocalName, CssString, PseudoElement};
use selectors::{
    OpaqueElement, SelectorList,
    attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint},
    bloom::BloomFilter,
    matching::{
        self, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags,
        QuirksMode,
    },
};

use super::{
    Element,
    css::{Css, FOCUS_ATTRIBUTE, PseudoClass},
    dom::Child,
    text_search::TextSearch,
};

/// The candidates that match any selector of the list.
pub(super) fn select<'d>(
    list: &SelectorList<Css>,
    candidates: impl IntoIterator<Item = Element<'d>>,
    search: &mut TextSearch,
) -> Vec<Element<'d>> {
    let mut caches = matching::SelectorCaches::default();
    let mut context = MatchingContext::new(
        MatchingMode::Normal,
        None,
        &mut caches,
        QuirksMode::NoQuirks,
        NeedsSelectorFlags::No,
        MatchingForInvalidation::No,
    );
    context.extra_data = std::mem::take(search);
    let matched = candidates
        .into_iter()
        .filter(|element| matching::matches_selector_list(list, element, &mut context))
        .collect();
    *search = context.extra_data;
    matched
}

impl selectors::Element for Element<'_> {
    type Impl = Css;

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

    /// Decides whether names match in any case. Only foreign elements, such as SVG's, have names with capitals.
    fn is_html_element_in_html_document(&self) -> bool {
        let mut names = self.attributes().map(|(name, _)| name).chain([self.tag()]);
        !names.any(|name| name.contains(|c: char| c.is_ascii_uppercase()))
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        *namespace == html5ever::ns!(html)
    }

    fn match_non_ts_pseudo_class(
        &self,
        wanted: &PseudoClass,
        context: &mut MatchingContext<Css>,
    ) -> bool {
        match wanted {
            PseudoClass::HasText(text) => context.extra_data.holds(*self, text),
            PseudoClass::Focus => self.attribute(FOCUS_ATTRIBUTE).is_some(),
        }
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

    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<Css>) -> bool {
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
    use crate::view::{Dom, Selector};

    const HTML: &str = "<ul id=u>a<li class='x y' data-n=3>b</li>c<li><b></b></li>\
                        <li class=x>d<i></i> <i></i></li></ul><p></p>";

    /// The tag and the text of each match in our tree.
    fn ours(selector: &str) -> Vec<(String, String)> {
        let dom = Dom::parse(HTML).unwrap();
        let found = Selector::parse(selector).ok().unwrap().select(&dom);
        found
            .iter()
            .map(|it| (it.tag().into(), it.text()))
            .collect()
    }

    /// The matches in `scraper`'s tree.
    fn theirs(selector: &str) -> Vec<(String, String)> {
        let selector = scraper::Selector::parse(selector).unwrap();
        let mut found = Vec::new();
        for element in scraper::Html::parse_fragment(HTML).select(&selector) {
            let text: String = element.text().collect();
            found.push((element.value().name().into(), text.trim().into()));
        }
        found
    }

    #[test]
    fn the_names_of_svg_keep_their_case() {
        let dom = Dom::parse("<svg viewBox='0 0 1 1'><foreignObject><p id=a>").unwrap();
        for (selector, count) in [
            ("foreignObject", 1),
            ("svg[viewBox] P[ID]", 1),
            ("foreignobject", 0),
        ] {
            let found = Selector::parse(selector).ok().unwrap().select(&dom);
            assert_eq!(found.len(), count, "{selector}");
        }
    }

    #[test]
    fn nth_child_can_count_only_some_siblings() {
        assert_eq!(ours(":nth-child(2 of .x)"), [("li".into(), "d".into())]);
        assert_eq!(
            ours(":nth-last-child(2 of .x)"),
            [("li".into(), "b".into())]
        );
        assert_eq!(ours(":nth-child(3 of .x)"), []);
    }

    #[test]
    fn matches_what_scraper_matches() {
        for selector in [
            "li",
            ".x.y",
            "#u > .x",
            "li + li",
            ".y ~ li",
            "li:has(b)",
            "li:not(.x)",
            "[data-n='3']",
            "li:nth-child(2) b",
            "i:last-child",
            "p:empty",
            ":is(b, i):first-of-type",
            "ul + p",
            "[class~=y]",
            "LI:has(+ .x)",
            "li:nth-last-child(3)",
        ] {
            let found = ours(selector);
            assert!(!found.is_empty(), "{selector}");
            assert_eq!(found, theirs(selector), "{selector}");
        }
    }
}
