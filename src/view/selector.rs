//! CSS selectors, read more strictly than CSS does, and with advice for the ones that are refused.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::{Captures, Regex};
use selectors::{
    SelectorList,
    parser::{Combinator, Component},
};

use super::{
    Dom, Element,
    css::{Css, PseudoClass, has_component, parse_list},
    marks::Marks,
    matching,
    sweep::Sweep,
    text_search::TextSearch,
};
use crate::text::pattern;

// Both bound the recursion of the selector engine.
const MAX_LENGTH: usize = 2000;
const MAX_NESTING: usize = 64;

/// The pattern of a string, in which nothing is what it looks like.
const STRING: &str = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#;

/// A selector that has been checked, with the text that it was read from.
pub(crate) struct Selector {
    pub text: String,
    list: SelectorList<Css>,
    pub(super) marks: Marks,
    /// Only for a selector with a `~`.
    sweep: Option<Sweep>,
}

/// Why a text is no selector.
pub(crate) struct SelectorError {
    pub problem: String,
    /// The selector as it was probably meant.
    pub fix: Option<String>,
}

/// A class, or an attribute with the value that it must equal.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Word<'s> {
    Class(&'s str),
    Attribute(&'s str, Option<&'s str>),
}

impl Selector {
    pub(crate) fn parse(text: &str) -> Result<Self, SelectorError> {
        check_form(text).map_err(|problem| SelectorError { problem, fix: None })?;
        let list = parse_list(text).ok_or_else(|| explain(text))?;
        let mut sweep = None;
        if has_component(&list, |it| {
            matches!(it, Component::Combinator(Combinator::LaterSibling))
        }) {
            sweep = Sweep::of(list.slice());
        }
        Ok(Self {
            text: text.into(),
            marks: Marks::of(&list),
            sweep,
            list,
        })
    }

    /// The elements that match, in document order.
    pub(crate) fn select<'d>(&self, dom: &'d Dom) -> Vec<Element<'d>> {
        self.select_with(dom, &mut TextSearch::default())
    }

    /// The elements that would match if each had every text.
    pub(super) fn select_whatever_the_text<'d>(&self, dom: &'d Dom) -> Vec<Element<'d>> {
        self.select_with(dom, &mut TextSearch::accepting_all())
    }

    fn select_with<'d>(&self, dom: &'d Dom, search: &mut TextSearch) -> Vec<Element<'d>> {
        if let Some(sweep) = &self.sweep {
            return sweep.select(dom, search);
        }
        match self.marks.candidates(dom) {
            Some(candidates) => matching::select(&self.list, candidates, search),
            None => matching::select(&self.list, dom.elements(), search),
        }
    }

    /// Whether, in the reference's view, only the buttons of a request can match.
    pub(crate) fn is_of_a_choice(&self) -> bool {
        self.marks.are_of_a_choice()
    }

    /// Whether it has a `:has-text()`.
    pub(crate) fn reads_text(&self) -> bool {
        has_component(&self.list, |it| {
            matches!(it, Component::NonTSPseudoClass(PseudoClass::HasText(_)))
        })
    }

    /// Whether it has a `:focus`, which only a page can answer.
    pub(crate) fn reads_the_focus(&self) -> bool {
        has_component(&self.list, |it| {
            matches!(it, Component::NonTSPseudoClass(PseudoClass::Focus))
        })
    }

    /// The classes and attributes that it names, each with its place in the text.
    pub(crate) fn words(&self) -> impl Iterator<Item = (Word<'_>, Range<usize>)> {
        // The parsed selector has no positions, so the text is searched.
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            let name = "[A-Za-z0-9_-]+";
            let equals = r#"= *(?:"(?<double>[^"]*)"|'(?<single>[^']*)'|(?<bare>[^\] ]+))"#;
            let other_test = r#"[~|^$*]= *(?:"[^"]*"|'[^']*')"#;
            let attribute =
                format!(r"\[ *(?<attribute>{name}) *(?:{equals}|{other_test})?[^\]]*\]");
            pattern(&format!(r"{attribute}|\.(?<class>{name})|{STRING}"))
        });
        WORD.captures_iter(&self.text).filter_map(|found| {
            let group = |name| Some(found.name(name)?.as_str());
            let word = match group("attribute") {
                Some(name) => {
                    let value = group("double").or(group("single")).or(group("bare"));
                    Word::Attribute(name, value)
                }
                None => Word::Class(group("class")?),
            };
            Some((word, found.get(0)?.range()))
        })
    }
}

/// CSS closes open brackets and quotes by itself, which would hide a slip.
fn check_form(text: &str) -> Result<(), String> {
    let mut closers = Vec::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (closers.last(), c) {
            (_, '\\') => {
                chars.next();
            }
            (Some(&closer), _) if closer == c => {
                closers.pop();
            }
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') => closers.push(c),
            (_, '(') => closers.push(')'),
            (_, '[') => closers.push(']'),
            _ => {}
        }
        if closers.len() > MAX_NESTING {
            return Err(format!(
                "it is nested deeper than the limit of {MAX_NESTING}"
            ));
        }
    }
    if text.len() > MAX_LENGTH {
        return Err(format!("it is longer than the limit of {MAX_LENGTH} bytes"));
    }
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    match closers.last() {
        Some(closer) => Err(format!("a closing `{closer}` is missing")),
        None => Ok(()),
    }
}

/// Looks for the usual slips in a text that does not parse.
fn explain(text: &str) -> SelectorError {
    let quoted = with_values_quoted(text);
    if parse_list(&quoted).is_some() {
        return SelectorError {
            problem: "a value that is not a plain word needs quotes".into(),
            fix: Some(quoted.into()),
        };
    }
    let problem = match unknown_pseudo_class(text) {
        Some(name @ (":contains" | ":text" | ":text-is")) => {
            format!("`{name}` is not supported; write `:has-text('…')`")
        }
        Some(name @ (":disabled" | ":checked")) => {
            format!("`{name}` is not supported; write `[{}]`", &name[1..])
        }
        Some(name) => format!("`{name}` is not supported"),
        None if has_bad_text(text) => {
            "`:has-text` takes some text in quotes, as in `:has-text('Send')`".into()
        }
        None => "it is not a CSS selector".into(),
    };
    SelectorError { problem, fix: None }
}

/// Whether the text would be a selector but for what its `:has-text`s are given.
fn has_bad_text(text: &str) -> bool {
    let has_text = pattern(&format!(r"(?i):has-text(?:\((?:{STRING}|[^)])*\))?"));
    parse_list(&has_text.replace_all(text, ":has-text('a')")).is_some()
}

/// Puts quotes around each attribute value that needs them.
fn with_values_quoted(text: &str) -> Cow<'_, str> {
    let bare_value = pattern(r#"=\s*([^\]'"]*[^\]'"\s])\s*\]"#);
    bare_value.replace_all(text, |found: &Captures| {
        let value = &found[1];
        if parse_list(&format!("[a={value}]")).is_some() {
            found[0].into()
        } else {
            format!("='{value}']")
        }
    })
}

/// The first `:name` or `::name` that parses neither alone nor with an argument.
fn unknown_pseudo_class(text: &str) -> Option<&str> {
    let is_known = |name: &str| {
        ["", "(a)", "(1)", "('a')"]
            .iter()
            .any(|argument| parse_list(&format!("{name}{argument}")).is_some())
    };
    pattern(&format!("::?[A-Za-z-]+|{STRING}"))
        .find_iter(text)
        .map(|found| found.as_str())
        .find(|name| name.starts_with(':') && !is_known(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_would_silently_match_nothing() {
        for text in [
            ":is([a=3])",
            ":where(:bogus, p)",
            ":not(:is(:x))",
            ":has(:is(:x))",
            ":is()",
            ":nth-child(1 of :is(:x))",
            ":is(p, :has-text(a))",
        ] {
            assert!(Selector::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong() {
        for (text, expected) in [
            (" ", "it is empty"),
            ("[a='b", "a closing `'` is missing"),
            ("p:not(b", "a closing `)` is missing"),
            ("p:not(b):hover", "`:hover` is not supported"),
            (":checked", "`:checked` is not supported; write `[checked]`"),
            ("p >", "it is not a CSS selector"),
            ("p:has-text('a:b') >", "it is not a CSS selector"),
            (
                ":text('a')",
                "`:text` is not supported; write `:has-text('…')`",
            ),
        ] {
            assert_eq!(Selector::parse(text).err().unwrap().problem, expected);
        }
    }

    #[test]
    fn has_text_takes_one_string_that_is_not_blank() {
        for argument in ["", "()", "(Send)", "(' ')", "('a', 'b')", "(/a/)"] {
            let error = Selector::parse(&format!("p:has-text{argument}"))
                .err()
                .unwrap();
            assert!(error.problem.contains("text in quotes"), "{argument}");
        }
    }

    #[test]
    fn knows_whether_it_reads_text() {
        for (text, expected) in [
            ("p:has(:not(:is(b:has-text('a'))))", true),
            ("[title=':has-text(\"a\")']", false),
        ] {
            assert_eq!(Selector::parse(text).ok().unwrap().reads_text(), expected);
        }
    }

    #[test]
    fn quotes_only_the_values_that_need_it() {
        let error = Selector::parse("[a=b][id=call:1]").err().unwrap();
        assert_eq!(error.fix.unwrap(), "[a=b][id='call:1']");
    }

    #[test]
    fn finds_classes_and_attributes_but_not_inside_values() {
        for (text, word, range) in [
            ("p.a-b", Word::Class("a-b"), 1..5),
            (r":has-text('a.b\' [c]').d", Word::Class("d"), 22..24),
            ("[a]", Word::Attribute("a", None), 0..3),
            ("[a=b]", Word::Attribute("a", Some("b")), 0..5),
            ("[a='.b']", Word::Attribute("a", Some(".b")), 0..8),
            (r#"[a="b" i]"#, Word::Attribute("a", Some("b")), 0..9),
            ("[a^='].b']", Word::Attribute("a", None), 0..10),
        ] {
            let selector = Selector::parse(text).ok().unwrap();
            assert_eq!(selector.words().collect::<Vec<_>>(), [(word, range)]);
        }
    }
}
