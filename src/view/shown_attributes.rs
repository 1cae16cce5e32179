//! Whether elements have the classes and attributes that the contract asks for.

use super::{
    Element,
    part::{Part, READINESS},
};
use crate::{contract::state::STATUSES, json::Value};

/// An attribute that differs from the state. `None` stands for absent.
pub(super) struct WrongAttribute<'d> {
    pub name: &'static str,
    pub expected: Option<String>,
    pub found: Option<&'d str>,
}

/// A value and the element that shows it, each by its position in its own list.
pub(super) struct ValueAndElement {
    pub value: usize,
    pub element: usize,
}

/// What is wrong with the attributes of the element for `value`.
pub(super) fn check<'d>(
    part: &Part,
    value: &Value,
    element: Element<'d>,
) -> Vec<WrongAttribute<'d>> {
    let mut wrong = Vec::new();
    for (name, source) in part.attributes {
        let expected = source.text(value);
        let found = element.attribute(name).filter(|text| !text.is_empty());
        if expected.as_deref() != found {
            wrong.push(WrongAttribute {
                name,
                expected: expected.map(String::from),
                found,
            });
        }
    }
    if let Some(modifier) = part.modifier_for(value)
        && (!element.has_class(&modifier) || contradicts(element, &modifier))
    {
        wrong.push(WrongAttribute {
            name: "class",
            expected: Some(format!("{} {modifier}", part.class).trim().to_owned()),
            found: element.attribute("class"),
        });
    }
    wrong
}

/// Further classes are free, but not one that says the opposite: `completed` beside `failed`.
fn contradicts(element: Element, modifier: &str) -> bool {
    let groups = [STATUSES, READINESS];
    let Some(group) = groups.iter().find(|group| group.contains(&modifier)) else {
        return false;
    };
    element
        .classes()
        .any(|class| class != modifier && group.contains(&class))
}

/// Pairs values and elements by their attributes, if they are the same ones in another order.
pub(super) fn reordering<'a, 'v: 'a>(
    part: &Part,
    values: impl Iterator<Item = &'a Value<'v>>,
    elements: &[Element],
) -> Option<Vec<ValueAndElement>> {
    let expected = sorted_with_positions(values.map(|value| expected_texts(part, value)));
    let found = sorted_with_positions(elements.iter().map(|element| found_texts(part, *element)));
    let mut pairings = Vec::new();
    for ((expected, value), (found, element)) in expected.into_iter().zip(found) {
        if expected != found {
            return None;
        }
        pairings.push(ValueAndElement { value, element });
    }
    let has_moved = pairings.iter().any(|it| it.value != it.element);
    has_moved.then_some(pairings)
}

fn expected_texts(part: &Part, value: &Value) -> Vec<String> {
    part.attributes
        .iter()
        .map(|(_, source)| source.text(value).unwrap_or_default().into_owned())
        .collect()
}

fn found_texts(part: &Part, element: Element) -> Vec<String> {
    part.attributes
        .iter()
        .map(|(name, _)| element.attribute(name).unwrap_or_default().to_owned())
        .collect()
}

fn sorted_with_positions<T: Ord>(keys: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut sorted: Vec<_> = keys.zip(0..).collect();
    sorted.sort();
    sorted
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::view::{
        Dom,
        part::{Shown, TextSource::Field},
    };

    const ROW: Part = Part {
        tag: "p",
        class: "row",
        shown: Shown::Once,
        modifier: Some(Field("status")),
        attributes: &[("data-id", Field("id")), ("data-note", Field("note"))],
        content: &[],
        click: None,
    };

    #[test]
    fn names_the_attributes_that_differ() {
        let value = json!({"id": "a", "status": "failed"});
        let cases: [(&str, &[&str]); 5] = [
            ("class='row failed' data-id=a", &[]),
            ("class='row failed wide' data-id=a data-note=''", &[]),
            ("class='row failed' data-id=a data-note=b", &["data-note"]),
            ("class='row failed completed' data-id=a", &["class"]),
            ("class=row", &["data-id", "class"]),
        ];
        for (attributes, expected) in cases {
            let dom = Dom::parse(&format!("<p {attributes}>")).unwrap();
            let wrong = check(&ROW, &(&value).into(), dom.element(0).unwrap());
            let names: Vec<_> = wrong.iter().map(|it| it.name).collect();
            assert_eq!(names, expected, "{attributes}");
        }
    }

    #[test]
    fn a_reordering_has_the_same_elements_elsewhere() {
        let values = json!([{"id": "a"}, {"id": "b"}]);
        let values: Vec<_> = Value::from(&values).into_list().unwrap().iter().collect();
        for (html, expected) in [
            ("<p data-id=b><p data-id=a>", Some(vec![(0, 1), (1, 0)])),
            ("<p data-id=a><p data-id=b>", None),
            ("<p data-id=b><p data-id=c>", None),
        ] {
            let dom = Dom::parse(html).unwrap();
            let elements: Vec<_> = dom.elements().collect();
            let positions = reordering(&ROW, values.iter(), &elements)
                .map(|pairings| pairings.iter().map(|it| (it.value, it.element)).collect());
            assert_eq!(positions, expected, "{html}");
        }
    }
}
