//! A [`Dom`] from the nodes that a target really has, with no HTML in between.

use serde::Deserialize;
use serde_json::Value;

use super::{
    Dom,
    dom::DomBuilder,
    html::{MAX_DEPTH, too_deep},
};

/// Each list is in document order. A string is text, `[tag, name, value, …]` opens an element, and
/// `null` closes it. Being flat, they are not bound by the depth that a reply may have.
#[derive(Deserialize)]
pub(crate) struct Tree {
    nodes: Vec<Value>,
    /// What the view has rendered outside its own container.
    #[serde(default)]
    portals: Vec<Value>,
}

impl Dom {
    /// The error says what is wrong with the lists.
    pub(crate) fn of_tree(tree: &Tree) -> Result<Self, String> {
        let mut builder = DomBuilder::default();
        add_nodes(&tree.nodes, &mut builder)?;
        builder.start_portals();
        add_nodes(&tree.portals, &mut builder)?;
        Ok(builder.finish())
    }
}

fn add_nodes(nodes: &[Value], builder: &mut DomBuilder) -> Result<(), String> {
    let mut depth = 0;
    for (index, node) in nodes.iter().enumerate() {
        let malformed = || format!("entry {index} of the `tree` is no text, opening or close");
        match node {
            Value::String(text) => builder.text(text),
            Value::Array(_) if depth >= MAX_DEPTH => return Err(too_deep()),
            Value::Array(opening) => {
                open_element(opening, builder).ok_or_else(malformed)?;
                depth += 1;
            }
            Value::Null if depth > 0 => {
                builder.close();
                depth -= 1;
            }
            _ => return Err(malformed()),
        }
    }
    if depth > 0 {
        return Err("the `tree` leaves an element open".into());
    }
    Ok(())
}

/// `None` unless it is a tag and then pairs of strings.
fn open_element(opening: &[Value], builder: &mut DomBuilder) -> Option<()> {
    let (tag, rest) = opening.split_first()?;
    let mut attributes = Vec::new();
    for pair in rest.chunks(2) {
        attributes.push((as_name(&pair[0])?, pair.get(1)?.as_str()?));
    }
    // As parsed HTML has them. Baselines quote opening tags.
    attributes.sort_unstable();
    builder.open(as_name(tag)?.to_owned());
    for (name, value) in attributes {
        builder.attribute(name.to_owned(), &[value]);
    }
    Some(())
}

/// Names are written to reports unescaped, so none may hold markup.
fn as_name(name: &Value) -> Option<&str> {
    let is_markup = |c: char| c.is_control() || " \"'<>/=".contains(c);
    name.as_str()
        .filter(|name| !name.is_empty() && !name.contains(is_markup))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn html_of(tree: Value) -> String {
        match Dom::of_tree(&serde_json::from_value(tree).unwrap()) {
            Ok(dom) => dom.to_html(&|text| text.into()),
            Err(problem) => problem,
        }
    }

    #[test]
    fn the_tree_is_kept_as_it_is_and_portals_come_last() {
        let tree = json!({"nodes": [["p"], ["div"], "<", null, null], "portals": [["i"], null]});
        assert_eq!(html_of(tree), "<p><div>&lt;</div></p><i></i>");
    }

    #[test]
    fn attributes_are_in_the_order_of_parsed_html() {
        let parsed = Dom::parse("<p id=1 data-z=2 class=3 data-long-name=4>").unwrap();
        let opening = [
            "p",
            "id",
            "1",
            "data-z",
            "2",
            "class",
            "3",
            "data-long-name",
            "4",
        ];
        assert_eq!(
            html_of(json!({"nodes": [opening, null]})),
            parsed.to_html(&|text| text.into())
        );
    }

    #[test]
    fn a_broken_list_is_refused() {
        for (nodes, expected) in [
            (json!([["p"]]), "leaves an element open"),
            (json!(["a", null]), "entry 1"),
            (json!([["p", "id"], null]), "entry 0"),
            (json!([["p><script"], null]), "entry 0"),
            (json!([[], null]), "entry 0"),
            (json!(vec![["p"]; 513]), "deeper than the limit of 512"),
        ] {
            let problem = html_of(json!({"nodes": nodes}));
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
