//! Which elements hold a text. The DOM's text is searched once, and not again for each ancestor.

use aho_corasick::AhoCorasick;

use super::{Dom, Element, dom::Child};

/// Elements whose text is not there to be read.
const UNREAD: [&str; 4] = ["head", "script", "style", "noscript"];

/// What one run of a selector over one DOM has learned of its text.
#[derive(Default)]
pub(crate) struct TextSearch {
    /// Has every element hold every text, to find what a selector matches but for that.
    accepts_all: bool,
    whole: Option<WholeText>,
    /// Each place in the whole text at which a wanted one starts, in order.
    places: foldhash::HashMap<String, Vec<usize>>,
}

/// All the text of a DOM, folded.
struct WholeText {
    text: String,
    /// Where the text of each node starts, and then where the last ends.
    starts: Vec<usize>,
}

impl TextSearch {
    pub(super) fn accepting_all() -> Self {
        Self {
            accepts_all: true,
            ..Self::default()
        }
    }

    /// Whether the text inside the element has `wanted`, which is [folded](fold).
    pub(super) fn holds(&mut self, element: Element, wanted: &str) -> bool {
        if self.accepts_all {
            return true;
        }
        let whole = self.whole.get_or_insert_with(|| WholeText::of(element.dom));
        if !self.places.contains_key(wanted) {
            self.places.insert(wanted.into(), whole.places_of(wanted));
        }
        let places = &self.places[wanted];
        let start = whole.starts[element.id as usize];
        let end = whole.starts[element.descendants().end as usize];
        let first = places.get(places.partition_point(|&place| place < start));
        first.is_some_and(|place| place + wanted.len() <= end)
    }
}

impl WholeText {
    fn of(dom: &Dom) -> Self {
        let mut text = String::new();
        let mut starts = Vec::new();
        let mut unread_until = 0;
        for (id, node) in dom.nodes().enumerate() {
            starts.push(text.len());
            match node {
                _ if id < unread_until => {}
                Child::Text(piece) => push_folded(&mut text, piece),
                Child::Element(element) if UNREAD.contains(&element.tag()) => {
                    unread_until = element.descendants().end as usize;
                }
                Child::Element(element) => push_folded(&mut text, caption(element).unwrap_or("")),
            }
        }
        starts.push(text.len());
        Self { text, starts }
    }

    /// Where the text occurs. Places that overlap count too, since only one of them may lie within an element.
    fn places_of(&self, wanted: &str) -> Vec<usize> {
        let searcher = AhoCorasick::new([wanted]).expect("a selector is short");
        let found = searcher.find_overlapping_iter(&self.text);
        found.map(|found| found.start()).collect()
    }
}

/// The words on an `<input>` that is a button.
fn caption(element: Element<'_>) -> Option<&str> {
    if element.tag() == "input" && matches!(element.attribute("type")?, "button" | "submit") {
        return element.attribute("value");
    }
    None
}

/// The form in which texts are compared: in lower case, trimmed, and with white space collapsed.
pub(super) fn fold(text: &str) -> String {
    let mut folded = String::new();
    push_folded(&mut folded, text);
    folded.trim().into()
}

fn push_folded(folded: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            // Nobody sees a zero-width space or a soft hyphen.
            '\u{200b}' | '\u{ad}' => {}
            // The capital sigma has two small forms.
            'ς' => folded.push('σ'),
            _ if !character.is_whitespace() => folded.extend(character.to_lowercase()),
            _ if !folded.ends_with(' ') => folded.push(' '),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::view::{Dom, Selector};

    /// The `id` of each element that matches.
    fn ids(selector: &str, html: &str) -> String {
        let dom = Dom::parse(html).unwrap();
        let found = Selector::parse(selector).ok().unwrap().select(&dom);
        found.iter().filter_map(|it| it.attribute("id")).collect()
    }

    #[test]
    fn text_matches_in_part_in_any_case_and_across_elements() {
        let html = "<p id=a>Do  not\n<b id=b> RE&shy;JECT</b>ed</p><p id=c>ÉTÉ&nbsp;渡轮 ΟΔΟΣ</p>";
        assert_eq!(ids(":has-text('reject')", html), "ab");
        assert_eq!(ids(":has-text(' not   Rejected ')", html), "a");
        assert_eq!(ids(":HAS-TEXT(\"été 渡轮 οδος\")", html), "c");
        assert_eq!(ids(":has-text('edÉ')", html), "");
    }

    #[test]
    fn it_stands_wherever_a_pseudo_class_may() {
        let html = "<li id=a><b id=b>one</b></li><li id=c><b id=d>two</b> one</li>";
        assert_eq!(ids("li:not(:has-text('two'))", html), "a");
        assert_eq!(ids("li:has(> b:has-text('one'))", html), "a");
        assert_eq!(ids("b:is(:has-text('two'), :has-text('six'))", html), "d");
        assert_eq!(ids(":has-text('two'):has-text('one') b", html), "d");
    }

    #[test]
    fn code_is_no_text_but_the_value_of_a_button_is() {
        let html = "<p id=a><script id=b>go</script><style>go</style><input id=c value=go></p>\
                    <p id=d><input id=e type=submit value=Go></p>";
        assert_eq!(ids(":has-text('go')", html), "de");
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(200))]

        #[test]
        fn it_agrees_with_searching_each_element(
            html in "(<span>|</span>|a|A|b| ){0,30}",
            wanted in "[ab]( ?[ab]){0,2}",
        ) {
            let dom = Dom::parse(&html).unwrap();
            let selector = Selector::parse(&format!(":has-text('{wanted}')")).ok().unwrap();
            let found: Vec<_> = selector.select(&dom).iter().map(|it| it.id).collect();
            let holding = dom.elements().filter(|it| it.text().to_lowercase().contains(&wanted));
            prop_assert_eq!(found, holding.map(|it| it.id).collect::<Vec<_>>());
        }
    }
}
