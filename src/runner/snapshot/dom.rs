//! A DOM as JSON, so that it changes as a state does. An element is `[tag, attributes, children…]`.

use serde_json::{Map, Value, json};

use crate::{
    diagnostic::Mask,
    view::{Dom, UNCHANGED_TAG},
};

/// The tag and the attributes.
const HEAD_LENGTH: usize = 2;

/// The list of the top nodes, with secrets masked.
pub(super) fn to_json(dom: &Dom, mask: &Mask) -> Value {
    // In this HTML every `<`, `>` and `"` is markup, and only a void element has no end tag.
    let html = dom.to_html(&|text| mask.apply(text));
    let mut nodes = Vec::new();
    // The places in `nodes` of the elements that have had no end tag.
    let mut unended = Vec::new();
    for (number, piece) in html.split(['<', '>']).enumerate() {
        let is_text = number % 2 == 0;
        if is_text {
            if !piece.is_empty() {
                nodes.push(unescape(piece).into());
            }
        } else if let Some(tag) = piece.strip_prefix('/') {
            let mut newest_first = std::iter::from_fn(|| unended.pop());
            if let Some(place) = newest_first.find(|place: &usize| has_tag(&nodes[*place], tag)) {
                let children = nodes.split_off(place + 1);
                if let Value::Array(element) = &mut nodes[place] {
                    element.extend(children);
                }
            }
        } else {
            unended.push(nodes.len());
            nodes.push(element(piece));
        }
    }
    nodes.into()
}

/// Stands in a list for so many items that are as they were.
pub(super) fn unchanged(count: usize) -> Value {
    json!([UNCHANGED_TAG, {"count": count.to_string()}])
}

/// The `count` of an [`unchanged`]. `None` for any other value.
pub(super) fn unchanged_count(item: &Value) -> Option<usize> {
    if !has_tag(item, UNCHANGED_TAG) {
        return None;
    }
    item[1]["count"].as_str()?.parse().ok()
}

/// `li.agent-tool-call`: an element's tag and first class. `None` for any other value.
pub(super) fn label(value: &Value) -> Option<String> {
    let [Value::String(tag), Value::Object(attributes), ..] = &value.as_array()?[..] else {
        return None;
    };
    let classes = attributes.get("class").and_then(Value::as_str);
    Some(match classes.and_then(|it| it.split_whitespace().next()) {
        Some(class) => format!("{tag}.{class}"),
        None => tag.clone(),
    })
}

/// How many items come before an element's children. Attributes are all strings, so nothing deep is among them.
pub(super) fn head_length(value: &Value) -> usize {
    let attributes = value[1].as_object();
    if value[0].is_string() && attributes.is_some_and(|it| it.values().all(Value::is_string)) {
        HEAD_LENGTH
    } else {
        0
    }
}

/// All the text in a node.
pub(super) fn text(node: &Value) -> String {
    match node {
        Value::Array(element) => element.iter().skip(HEAD_LENGTH).map(text).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn has_tag(element: &Value, tag: &str) -> bool {
    element[0] == tag
}

/// From what stands between the brackets of a start tag.
fn element(start_tag: &str) -> Value {
    let (tag, mut rest) = start_tag.split_once(' ').unwrap_or((start_tag, ""));
    let mut attributes = Map::new();
    while let Some((name, after)) = rest.split_once("=\"")
        && let Some((value, after)) = after.split_once('"')
    {
        attributes.insert(name.trim_start().into(), unescape(value).into());
        rest = after;
    }
    json!([tag, attributes])
}

/// Control characters stay as references.
fn unescape(text: &str) -> String {
    text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&quot;", "\"")
        .replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_text_and_attributes_are_kept() {
        let html = r#"<p class="a b" title='"<x>"'>1 &amp;lt; 2<br>3<b></b></p><hr hidden> end"#;
        assert_eq!(
            to_json(&Dom::parse(html).unwrap(), &Mask::default()),
            json!([
                ["p", {"class": "a b", "title": "\"<x>\""}, "1 &lt; 2", ["br", {}], "3", ["b", {}]],
                ["hr", {"hidden": ""}],
                " end",
            ])
        );
    }
}
