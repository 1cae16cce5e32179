//! From an element back to the event that caused it.

use std::ops::Range;

use super::{Element, NodeId, dom::WHOLE_DOM, layout, part::Part};
use crate::{json::Value, projection::origin};

/// The event behind the value of the state that an element shows, or lies within.
pub(crate) fn element_origin(state: &Value, target: Element) -> Option<String> {
    search(&layout::PROJECTION, state, WHOLE_DOM, target)
}

/// Follows the layout and the state down to the target. The innermost value that has an event wins.
fn search(part: &Part, parent: &Value, within: Range<NodeId>, target: Element) -> Option<String> {
    let elements = target.dom.outermost(within, &|it| part.matches(it));
    let index = elements
        .iter()
        .position(|it| it.id == target.id || it.descendants().contains(&target.id))?;
    let value = part.values(parent)?.nth(index)?;
    part.parts()
        .find_map(|inner| search(inner, &value, elements[index].descendants(), target))
        .or_else(|| origin(&value, None).map(String::from))
}
