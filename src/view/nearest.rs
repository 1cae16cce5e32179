use super::{Dom, Element, Selector, Word};

const SHOWN: usize = 3;

/// The elements that come closest to a selector that matches none.
pub(crate) fn nearest_elements<'d>(selector: &Selector, dom: &'d Dom) -> Vec<Element<'d>> {
    let words: Vec<_> = selector.words().map(|(word, _)| word).collect();
    let scored = dom
        .elements()
        .map(|element| (score(element, &words), element))
        .filter(|(score, _)| *score > 0);
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let best = scored.first().map_or(0, |(score, _)| *score);
    let close = scored
        .into_iter()
        .take_while(|(score, _)| score * 2 > best)
        .take(200)
        .map(|(_, element)| element);
    let mut tags = foldhash::HashSet::default();
    close
        .filter(|element| tags.insert(element.opening_tag()))
        .take(SHOWN)
        .collect()
}

fn score(element: Element, words: &[Word]) -> usize {
    let word_score = |word: &Word| match *word {
        Word::Class(class) => 8 * usize::from(element.has_class(class)),
        Word::Attribute(name, wanted) => match element.attribute(name) {
            Some(found) if wanted.is_none_or(|wanted| wanted == found) => 8,
            Some(_) => 6,
            // The right value under another name is the weakest hint.
            None => usize::from(element.attributes().any(|(_, value)| Some(value) == wanted)),
        },
    };
    words.iter().map(word_score).sum()
}
