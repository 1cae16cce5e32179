//! Whether an element shows the text that the contract asks for, whatever labels stand around it.

use super::{
    Element,
    part::{Part, Shown, Text},
};
use crate::{
    json::{Difference, Value},
    text::{collapse_space, quote},
};

pub(super) struct Miss {
    pub problem: String,
    /// What was checked and what was found, for a baseline.
    pub aspect: String,
    pub found: String,
}

/// A fact may be anywhere in the element.
pub(super) fn fact(part: &Part, fact: &Text, item: &Value, element: Element) -> Option<Miss> {
    let pieces = element.texts_outside(&|inner| holds_other_items(part, inner));
    let shown = collapse_space(&pieces.concat());
    let facts = match fact {
        Text::Joined(path, _) => item.items(path).filter_map(Value::into_string).collect(),
        _ => Vec::from_iter(fact.of(item)),
    };
    let is_count = matches!(fact, Text::Length(_) | Text::Field("sourceCount"));
    let is_shown = |fact: &str| {
        if is_count {
            shows_number(&pieces, fact)
        } else {
            shows_text(&pieces, &shown, fact)
        }
    };
    let missing = quote(facts.iter().find(|fact| !is_shown(fact))?);
    Some(Miss {
        problem: format!("does not show {missing}; its text is {}", quote(&shown)),
        aspect: format!("shows {missing}"),
        // A time would tie a baseline to one time zone.
        found: pieces
            .into_iter()
            .filter(|text| !holds_a_time(text))
            .collect(),
    })
}

/// Where lines break between paragraphs is free; every other character counts.
pub(super) fn body(
    part: &Part,
    tag: &str,
    text: &Text,
    item: &Value,
    element: Element,
) -> Option<Miss> {
    let expected = text
        .of(item)
        .map(|text| collapse_space(&text))
        .filter(|text| !text.is_empty())?;
    let is_other_part = |inner: Element| part.parts().any(|part| part.is(inner));
    let mut paragraphs = element.dom.outermost(element.descendants(), &|it| {
        it.tag() == tag || is_other_part(it)
    });
    paragraphs.retain(|inner| !is_other_part(*inner));
    // Beside the whole text, a paragraph with a class and with words of its own is a label.
    if paragraphs.iter().any(|inner| inner.text() == expected) {
        let repeats = |text: String| expected.contains(&text) || text.contains(&expected);
        paragraphs.retain(|inner| inner.attribute("class").is_none() || repeats(inner.text()));
    }
    let shown = collapse_space(
        &paragraphs
            .into_iter()
            .map(Element::text)
            .collect::<Vec<_>>()
            .join(" "),
    );
    let Difference {
        expected, found, ..
    } = (shown != expected).then(|| Difference::of_texts(&expected, &shown))?;
    let problem = format!("shows the wrong text: expected {expected}, found {found}");
    Some(Miss {
        problem,
        aspect: "text".into(),
        found: shown,
    })
}

fn holds_a_time(text: &str) -> bool {
    text.as_bytes()
        .array_windows()
        .any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

fn shows_number(pieces: &[&str], number: &str) -> bool {
    pieces
        .iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_digit() && c != '-'))
        .any(|it| it == number)
}

/// Labels may stand around a fact, but a doubled fact does not count.
fn shows_text(pieces: &[&str], whole: &str, fact: &str) -> bool {
    let fact = collapse_space(fact);
    let is_piece = |text: &str| pieces.iter().any(|piece| collapse_space(piece) == text);
    whole.contains(&fact)
        && (is_piece(&fact) || !(is_piece(&fact.repeat(2)) || is_piece(&format!("{fact} {fact}"))))
}

/// Text in a nested list belongs to that list's items, and proves nothing about this one.
fn holds_other_items(part: &Part, element: Element) -> bool {
    let is_list = |inner: &Part| matches!(inner.shown, Shown::Each(_) | Shown::Picked(..));
    part.parts()
        .any(|inner| (is_list(inner) && inner.is(element)) || holds_other_items(inner, element))
}
