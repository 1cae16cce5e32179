//! Whether an element shows the text that the contract asks for, whatever labels stand around it.

use super::{
    Element,
    panels::Panels,
    part::{Part, PartContent, Shown, TextSource},
};
use crate::{
    finding::Flaw,
    json::{Mismatch, Value},
    text::{collapse_space, quote},
};

/// The tags that set a title off from its detail.
const HEADINGS: [&str; 10] = [
    "strong", "b", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary",
];

/// Text that an element lacks or has wrong.
pub(super) struct WrongText {
    /// The end of a sentence that starts by naming the element.
    pub problem: String,
    /// What was checked, for its key.
    pub aspect: String,
    /// The field of the item that is not shown, if the text is just one field.
    pub field: Option<&'static str>,
    /// What was found, for its key.
    pub found: String,
    pub flaw: Flaw,
}

/// A fact may be anywhere in the element.
pub(super) fn check_fact(
    part: &Part,
    source: &TextSource,
    value: &Value,
    element: Element,
    panels: &Panels,
) -> Option<WrongText> {
    let mut pieces = element
        .texts_outside(&|inner| is_nested_item(part, inner) || panels.is_out_of_sight(inner));
    if element.lineage().any(|it| panels.is_out_of_sight(it)) {
        pieces.clear();
    }
    let shown = collapse_space(&pieces.concat());
    // The separator of a joined list is free, so each of its strings is a fact of its own.
    let facts = match source {
        TextSource::Joined(path, _) => value.items(path).filter_map(Value::into_string).collect(),
        _ => Vec::from_iter(source.text(value)),
    };
    let is_shown = |fact: &str| match source {
        TextSource::Length(_) | TextSource::Field("sourceCount") => shows_number(&pieces, fact),
        _ => shows_text(&pieces, &shown, fact),
    };
    let missing = quote(facts.iter().find(|fact| !is_shown(fact))?);
    // The element's other words are free, and may change with any fix.
    let unshown = facts.iter().filter(|fact| !is_shown(fact)).count();
    let flaw = Flaw::counted(format!("({})", source.field()), unshown);
    // A time would tie a baseline to one time zone.
    let without_times = pieces.into_iter().filter(|text| !holds_a_time(text));
    Some(WrongText {
        problem: format!("does not show {missing}; its text is {}", quote(&shown)),
        aspect: format!("shows {missing}"),
        field: match source {
            TextSource::Field(field) if *field != "sourceCount" => Some(field),
            _ => None,
        },
        found: without_times.collect(),
        flaw,
    })
}

/// A title need not be a heading. But if another fact is one and the title is not, they have changed places.
pub(super) fn check_heading(part: &Part, value: &Value, element: Element) -> Option<WrongText> {
    let mut facts = part.content.iter().filter_map(|content| match content {
        PartContent::Fact(tag, source) => Some((*tag, source)),
        _ => None,
    });
    let (_, title_source) = facts.next().filter(|(tag, _)| *tag == "strong")?;
    let (_, detail_source) = facts.next()?;
    let title = collapse_space(&title_source.text(value)?);
    let detail = collapse_space(&detail_source.text(value)?);
    if title == detail {
        return None;
    }
    let is_heading = |inner: Element| {
        HEADINGS.contains(&inner.tag()) || inner.classes().any(|class| class.ends_with("title"))
    };
    let ends_search = |inner: Element| is_heading(inner) || is_nested_item(part, inner);
    let mut headings = element.dom.outermost(element.descendants(), &ends_search);
    headings.retain(|inner| !is_nested_item(part, *inner));
    let texts: Vec<_> = headings.into_iter().map(Element::text).collect();
    let has_title = |text: &String| *text != detail && text.contains(&title);
    if !texts.contains(&detail) || texts.iter().any(has_title) {
        return None;
    }
    Some(WrongText {
        problem: format!(
            "has its title and its detail swapped: the heading is {}, not {}",
            quote(&detail),
            quote(&title)
        ),
        aspect: "heading".into(),
        field: None,
        flaw: Flaw::new("(heading)", detail.as_str()),
        found: detail,
    })
}

/// The text must be all that the `tag` elements hold. Only where one ends and the next starts is free.
pub(super) fn check_exact(
    part: &Part,
    tag: &str,
    source: &TextSource,
    value: &Value,
    element: Element,
    panels: &Panels,
) -> Option<WrongText> {
    let expected = collapse_space(&source.text(value)?);
    if expected.is_empty() {
        return None;
    }
    let mut paragraphs = paragraphs(part, tag, element);
    paragraphs.retain(|inner| !inner.lineage().any(|it| panels.is_out_of_sight(it)));
    // Beside the whole text, a paragraph with a class and with words of its own is a label.
    if paragraphs.iter().any(|inner| inner.text() == expected) {
        let repeats = |text: String| expected.contains(&text) || text.contains(&expected);
        paragraphs.retain(|inner| inner.attribute("class").is_none() || repeats(inner.text()));
    }
    let texts: Vec<_> = paragraphs.into_iter().map(Element::text).collect();
    let shown = collapse_space(&texts.join(" "));
    if shown == expected {
        return None;
    }
    let difference = Mismatch::of_texts(&expected, &shown);
    Some(WrongText {
        problem: format!(
            "shows the wrong text: expected {}, found {}",
            difference.expected, difference.found
        ),
        aspect: "text".into(),
        field: None,
        flaw: Flaw::new("", shown.as_str()),
        found: shown,
    })
}

/// The `tag` elements in the element for `part`, less those that belong to the parts inside it.
fn paragraphs<'d>(part: &Part, tag: &str, element: Element<'d>) -> Vec<Element<'d>> {
    let is_other_part = |inner: Element| part.parts().any(|part| part.matches(inner));
    let ends_search = |inner: Element| inner.tag() == tag || is_other_part(inner);
    let mut paragraphs = element.dom.outermost(element.descendants(), &ends_search);
    paragraphs.retain(|inner| !is_other_part(*inner));
    paragraphs
}

/// Text in a nested list belongs to that list's items, and proves nothing about the element for `part`.
pub(super) fn is_nested_item(part: &Part, element: Element) -> bool {
    part.parts().any(|inner| {
        let is_list = matches!(inner.shown, Shown::Each(_) | Shown::Picked(..));
        (is_list && inner.matches(element)) || is_nested_item(inner, element)
    })
}

/// The number must stand alone: "12" does not show 1.
fn shows_number(pieces: &[&str], number: &str) -> bool {
    pieces
        .iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_digit() && c != '-'))
        .any(|it| it == number)
}

/// Labels may stand around a fact, but a doubled fact does not count.
fn shows_text(pieces: &[&str], whole: &str, fact: &str) -> bool {
    let fact = collapse_space(fact);
    if !whole.contains(&fact) {
        return false;
    }
    let is_piece = |text: &str| pieces.iter().any(|piece| collapse_space(piece) == text);
    let is_doubled = || is_piece(&fact.repeat(2)) || is_piece(&format!("{fact} {fact}"));
    is_piece(&fact) || !is_doubled()
}

fn holds_a_time(text: &str) -> bool {
    text.as_bytes()
        .array_windows()
        .any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_may_have_labels_but_may_not_be_doubled() {
        let cases: [(&[&str], bool); 7] = [
            (&["Tool: read file"], true),
            (&["read\n  file"], true),
            (&["read ", "file"], true),
            (&["read file", "read file read file"], true),
            (&["read"], false),
            (&["read fileread file"], false),
            (&["Tool: ", "read file read file"], false),
        ];
        for (pieces, expected) in cases {
            let whole = collapse_space(&pieces.concat());
            assert_eq!(shows_text(pieces, &whole, "read file"), expected, "{whole}");
        }
    }

    #[test]
    fn a_number_stands_alone() {
        for (text, expected) in [
            ("1 source", true),
            ("(1)", true),
            ("12", false),
            ("-1", false),
        ] {
            assert_eq!(shows_number(&[text], "1"), expected, "{text}");
        }
    }

    #[test]
    fn a_time_has_minutes() {
        for (text, expected) in [("at 9:05", true), ("9:65", false), ("call:12", false)] {
            assert_eq!(holds_a_time(text), expected, "{text}");
        }
    }
}
