//! The CSS that selectors are written in: `scraper`'s, with `:has-text()` and `:focus`.

use std::fmt;

use cssparser::{CowRcStr, ParseError, ToCss};
use html5ever::Namespace;
use scraper::selector::{CssLocalName, CssString, PseudoElement};
use selectors::{
    SelectorList,
    parser::{
        Component, NonTSPseudoClass, ParseRelative, Selector, SelectorImpl, SelectorParseErrorKind,
    },
};

use super::text_search::{TextSearch, fold};

/// Names the types of a selector's pieces, and parses the ones that are ours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Css;

/// The attribute that the element with the focus has, in the DOM that is read from a page.
pub(super) const FOCUS_ATTRIBUTE: &str = "data-auic-focus";

/// A pseudo-class that does not follow from the tree alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PseudoClass {
    /// With its argument, [folded](fold) and never empty.
    HasText(String),
    Focus,
}

impl SelectorImpl for Css {
    type AttrValue = CssString;
    type Identifier = CssLocalName;
    type LocalName = CssLocalName;
    type NamespacePrefix = CssLocalName;
    type NamespaceUrl = Namespace;
    type BorrowedNamespaceUrl = Namespace;
    type BorrowedLocalName = CssLocalName;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = PseudoElement;
    type ExtraMatchingData<'a> = TextSearch;
}

impl<'i> selectors::Parser<'i> for Css {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(
        &self,
        name: CowRcStr<'i>,
    ) -> Result<PseudoClass, ParseError<Self::Error>> {
        if name.eq_ignore_ascii_case("focus") {
            return Ok(PseudoClass::Focus);
        }
        Err(ParseError::custom(
            SelectorParseErrorKind::UnsupportedPseudoClassOrElement,
        ))
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: CowRcStr<'i>,
        argument: &mut cssparser::Parser<'i>,
        _: bool,
    ) -> Result<PseudoClass, ParseError<Self::Error>> {
        let text = fold(argument.expect_string()?);
        // Every element has the empty text, so that would test nothing.
        if name.eq_ignore_ascii_case("has-text") && !text.is_empty() {
            return Ok(PseudoClass::HasText(text));
        }
        Err(ParseError::custom(
            SelectorParseErrorKind::UnsupportedPseudoClassOrElement,
        ))
    }
}

impl NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl ToCss for PseudoClass {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        let Self::HasText(text) = self else {
            return out.write_str(":focus");
        };
        out.write_str(":has-text(")?;
        cssparser::serialize_string(text, out)?;
        out.write_char(')')
    }
}

/// `None` if the text is no list of selectors.
pub(super) fn parse_list(text: &str) -> Option<SelectorList<Css>> {
    let mut tokens = cssparser::Parser::new(text);
    let list = SelectorList::parse(&Css, &mut tokens, ParseRelative::No).ok()?;
    (!has_component(&list, is_forgiven)).then_some(list)
}

/// CSS forgives a bad argument of `:is()` or `:where()` by never matching it, which would make `absent` pass.
fn is_forgiven(component: &Component<Css>) -> bool {
    match component {
        Component::Invalid(_) => true,
        Component::Is(list) | Component::Where(list) => list.slice().is_empty(),
        _ => false,
    }
}

/// Whether a piece of the list, at any depth, passes the test.
pub(super) fn has_component(list: &SelectorList<Css>, test: fn(&Component<Css>) -> bool) -> bool {
    list.slice().iter().any(|it| has_component_in(it, test))
}

fn has_component_in(selector: &Selector<Css>, test: fn(&Component<Css>) -> bool) -> bool {
    selector.iter_raw_match_order().any(|component| {
        test(component)
            || match component {
                Component::Is(list) | Component::Where(list) | Component::Negation(list) => {
                    has_component(list, test)
                }
                Component::Has(list) => list.iter().any(|it| has_component_in(&it.selector, test)),
                Component::NthOf(nth) => {
                    nth.selectors().iter().any(|it| has_component_in(it, test))
                }
                _ => false,
            }
    })
}
