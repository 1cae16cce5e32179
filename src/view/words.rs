//! What a person reads on an element, and whether two elements read alike.

use std::{borrow::Cow, collections::hash_map::Entry, fmt};

use super::{Element, dom::Child};
use crate::text::{collapse_space, quote};

/// Where an element with no text has its words.
const NAMING_ATTRIBUTES: [&str; 4] = ["aria-label", "alt", "value", "title"];

/// Two decisions or statuses that read the same.
pub(super) struct SameWords {
    pub names: [String; 2],
    pub words: String,
}

impl fmt::Display for SameWords {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [first, second] = self.names.each_ref().map(|name| quote(name));
        if self.words.is_empty() {
            write!(formatter, "{first} and {second} both have no words")
        } else {
            let words = quote(&self.words);
            write!(formatter, "{first} and {second} both read {words}")
        }
    }
}

/// The first two buttons that differ in their decision, but not to the eye or not to a screen reader.
pub(super) fn first_alike(buttons: &[(Cow<str>, Element)]) -> Option<SameWords> {
    if buttons.len() < 2 {
        return None;
    }
    let seen: fn(Element) -> String = |button| read(button, &|_| false);
    for words_of in [seen, spoken] {
        let mut decisions = foldhash::HashMap::default();
        for (decision, button) in buttons {
            let words = words_of(*button);
            match decisions.entry(words.to_lowercase()) {
                Entry::Vacant(entry) => {
                    entry.insert(decision);
                }
                Entry::Occupied(entry) if *entry.get() == decision => {}
                Entry::Occupied(entry) => {
                    let names = [entry.get().to_string(), decision.to_string()];
                    return Some(SameWords { names, words });
                }
            }
        }
    }
    None
}

/// The words of an element, less those of the elements in it that are skipped.
pub(super) fn read(element: Element, is_skipped: &dyn Fn(Element) -> bool) -> String {
    let mut words = String::new();
    let mut is_list = false;
    for child in element.children() {
        match child {
            Child::Text(text) => words += text,
            Child::Element(inner) if is_skipped(inner) => is_list = true,
            Child::Element(inner) if is_hidden(inner) => {}
            Child::Element(inner) => words.extend([" ", &read(inner, is_skipped), " "]),
        }
    }
    if words.trim().is_empty() && !is_list {
        words = given_name(element, &NAMING_ATTRIBUTES).unwrap_or_default();
    }
    collapse_space(&words)
}

/// What is seen on a button, and what a screen reader says of it.
pub(super) fn labels_of(button: Element) -> [String; 2] {
    [read(button, &|_| false), spoken(button)]
}

/// What a screen reader says. A label takes the place of the text.
fn spoken(element: Element) -> String {
    given_name(element, &["aria-label"]).unwrap_or_else(|| read(element, &|_| false))
}

/// The text that `aria-labelledby` points at, or else the first of these attributes that has any.
fn given_name(element: Element, attributes: &[&str]) -> Option<String> {
    if let Some(ids) = element.attribute("aria-labelledby") {
        let labels: Vec<_> = ids
            .split_ascii_whitespace()
            .filter_map(|id| element.dom.element_with_id(id))
            .map(Element::text)
            .collect();
        if !labels.is_empty() {
            return Some(labels.join(" "));
        }
    }
    attributes
        .iter()
        .filter_map(|name| element.attribute(name))
        .map(collapse_space)
        .find(|name| !name.is_empty())
}

/// Whether the element itself says that it is not shown. Style sheets are not known.
pub(super) fn is_hidden(element: Element) -> bool {
    let hides = |declaration: &str| {
        declaration.split_once(':').is_some_and(|(name, value)| {
            matches!(
                (name.trim(), value.trim()),
                ("display", "none") | ("visibility", "hidden")
            )
        })
    };
    let style = element.attribute("style").unwrap_or_default();
    element.attribute("hidden").is_some() || style.split(';').any(hides)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::Dom;

    #[test]
    fn an_icon_reads_as_its_name_and_what_is_hidden_as_nothing() {
        for (html, expected) in [
            ("<p><b>a</b><i>b</i> c</p>", "a b c"),
            ("<p title=x>a <img alt=b></p>", "a b"),
            ("<p><i aria-label=a><b></b></i></p>", "a"),
            ("<p>a<b hidden>b</b><b style='display: none;'>c</b>", "a"),
            ("<p aria-labelledby='x y'></p><b id=y>b</b><b id=x>a", "a b"),
        ] {
            let dom = Dom::parse(html).unwrap();
            assert_eq!(read(dom.element(0).unwrap(), &|_| false), expected);
        }
    }

    #[test]
    fn buttons_must_differ_to_the_eye_and_to_a_screen_reader() {
        for (html, expected) in [
            ("<a id=y>同意</a><a id=n>拒绝</a>", None),
            ("<a id=y>Yes</a><a id=y>Yes</a>", None),
            ("<a id=y aria-label=Yes></a><a id=n title=No></a>", None),
            ("<a id=y>Retry</a><a id=n>retry</a>", Some("retry")),
            (
                "<a id=y title=Yes>Go</a><a id=n title=No>Go</a>",
                Some("Go"),
            ),
            (
                "<a id=y aria-label=Go>Yes</a><a id=n aria-label=Go>No</a>",
                Some("Go"),
            ),
            ("<a id=y></a><a id=n></a>", Some("")),
        ] {
            let dom = Dom::parse(html).unwrap();
            let buttons: Vec<_> = dom
                .elements()
                .map(|it| (it.attribute("id").unwrap().into(), it))
                .collect();
            let words = first_alike(&buttons).map(|alike| alike.words);
            assert_eq!(words.as_deref(), expected, "{html}");
        }
    }
}
