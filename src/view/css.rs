//! The CSS that selectors are written in: `scraper`'s, and `:has-text()`.

use std::fmt;

use cssparser::{CowRcStr, ParseError, ToCss};
use html5ever::Namespace;
use scraper::selector::{CssLocalName, CssString, PseudoElement};
use selectors::parser::{NonTSPseudoClass, SelectorImpl, SelectorParseErrorKind};

use super::text_search::{TextSearch, fold};

/// Names the types of a selector's pieces, and parses the ones that are ours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Css;

/// The argument of a `:has-text()`, [folded](fold) and never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HasText(pub String);

impl SelectorImpl for Css {
    type AttrValue = CssString;
    type Identifier = CssLocalName;
    type LocalName = CssLocalName;
    type NamespacePrefix = CssLocalName;
    type NamespaceUrl = Namespace;
    type BorrowedNamespaceUrl = Namespace;
    type BorrowedLocalName = CssLocalName;
    type NonTSPseudoClass = HasText;
    type PseudoElement = PseudoElement;
    type ExtraMatchingData<'a> = TextSearch;
}

impl<'i> selectors::Parser<'i> for Css {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: CowRcStr<'i>,
        argument: &mut cssparser::Parser<'i>,
        _: bool,
    ) -> Result<HasText, ParseError<Self::Error>> {
        let text = fold(argument.expect_string()?);
        // Every element has the empty text, so that would test nothing.
        if name.eq_ignore_ascii_case("has-text") && !text.is_empty() {
            return Ok(HasText(text));
        }
        Err(ParseError::custom(
            SelectorParseErrorKind::UnsupportedPseudoClassOrElement,
        ))
    }
}

impl NonTSPseudoClass for HasText {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl ToCss for HasText {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        out.write_str(":has-text(")?;
        cssparser::serialize_string(&self.0, out)?;
        out.write_char(')')
    }
}
