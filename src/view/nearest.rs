//! What to show in place of the element that a selector does not find.

use std::cmp::Reverse;

use super::{Dom, Element, Selector, Word};

const MAX_SHOWN: usize = 3;
/// How many of the best elements are searched for ones that look different.
const MAX_CANDIDATES: usize = 200;

// What one word of the selector adds to an element's score.
const FULL_MATCH: usize = 8;
const RIGHT_NAME_ONLY: usize = 6;
const RIGHT_VALUE_ONLY: usize = 1;

/// The elements that come closest to a selector that matches none, best first.
pub(crate) fn nearest_elements<'d>(selector: &Selector, dom: &'d Dom) -> Vec<Element<'d>> {
    if selector.reads_text() {
        let with_other_text = with_other_text(selector, dom);
        if !with_other_text.is_empty() {
            return with_other_text;
        }
    }
    let words: Vec<_> = selector.words().map(|(word, _)| word).collect();
    let mut scored = Vec::new();
    for element in dom.elements() {
        let score: usize = words.iter().map(|word| score(element, word)).sum();
        if score > 0 {
            scored.push((score, element));
        }
    }
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let best = scored.first().map_or(0, |(score, _)| *score);

    let mut nearest = Vec::new();
    let mut opening_tags = foldhash::HashSet::default();
    for (score, element) in scored.into_iter().take(MAX_CANDIDATES) {
        if score * 2 <= best || nearest.len() == MAX_SHOWN {
            break;
        }
        if opening_tags.insert(element.opening_tag()) {
            nearest.push(element);
        }
    }
    nearest
}

/// The last that match but for their text, since a conversation is newest there.
fn with_other_text<'d>(selector: &Selector, dom: &'d Dom) -> Vec<Element<'d>> {
    let candidates = selector.select_whatever_the_text(dom);
    let mut texts = foldhash::HashSet::default();
    let mut nearest = Vec::new();
    for element in candidates.into_iter().rev().take(MAX_CANDIDATES) {
        let text = element.text();
        if !text.is_empty() && texts.insert(text) {
            nearest.insert(0, element);
        }
        if nearest.len() == MAX_SHOWN {
            break;
        }
    }
    nearest
}

fn score(element: Element, word: &Word) -> usize {
    match *word {
        Word::Class(class) if element.has_class(class) => FULL_MATCH,
        Word::Class(_) => 0,
        Word::Attribute(name, wanted) => match element.attribute(name) {
            Some(found) if wanted.is_none_or(|wanted| wanted == found) => FULL_MATCH,
            Some(_) => RIGHT_NAME_ONLY,
            None if element.attributes().any(|(_, value)| Some(value) == wanted) => {
                RIGHT_VALUE_ONLY
            }
            None => 0,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(selector: &str, html: &str, expected: &[&str]) {
        let selector = Selector::parse(selector).ok().unwrap();
        let dom = Dom::parse(html).unwrap();
        let nearest = nearest_elements(&selector, &dom);
        let texts: Vec<_> = nearest.into_iter().map(Element::text).collect();
        assert_eq!(texts, expected);
    }

    #[test]
    fn the_best_come_first_and_those_half_as_good_are_left_out() {
        let html = "<p data-b=1>value<p class=x>class<p class=x data-a=2>both<p data-a=2>name";
        check(".x[data-a='1']", html, &["both", "class"]);
        check("[data-c='1']", html, &["value"]);
        check(".y", html, &[]);
    }

    #[test]
    fn those_with_another_text_stand_in_for_one_with_a_text() {
        let html = "<p>Hi</p><button>Allow</button><button>Deny</button><button></button>";
        check("button:has-text('Reject')", html, &["Allow", "Deny"]);
    }

    #[test]
    fn at_most_three_are_shown_and_no_two_alike() {
        let html = "<p data-a=1>1<p data-a=1>again<p data-a=2>2<p data-a=3>3<p data-a=4>4";
        check("[data-a='0']", html, &["1", "2", "3"]);
    }
}
