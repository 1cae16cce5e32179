//! An element as a value of the language.

use crate::{
    contract::element::ELEMENT,
    json::Value,
    view::{Element, NodeId},
};

/// No spec can name this key of an element, and it is not listed.
const NODE: &str = "\0node";

pub(super) fn value_of(element: Element<'_>) -> Value<'_> {
    ELEMENT.value(move |field| match field {
        "text" => Some(element.text().into()),
        "position" | NODE => Some((element.id as usize).into()),
        _ => None,
    })
}

/// `None` if the value is no element.
pub(super) fn node_of(value: &Value) -> Option<NodeId> {
    match value.get(NODE)? {
        Value::Number(number) => Some(number.rounded() as NodeId),
        _ => None,
    }
}
