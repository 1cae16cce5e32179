//! The reference view.

use super::{
    Call, Dom, NodeId, Selector,
    dom::DomBuilder,
    layout,
    marks::Marks,
    part::{Part, PartContent, PartValues, Shown},
};
use crate::json::Value;

/// Stands for some elements that were left out. Its `count` says how many. No parsed HTML has such a tag.
pub(crate) const UNCHANGED_TAG: &str = "#unchanged";

/// For the lists of a state, by their dotted paths: how many items at the start are as they were.
pub(crate) type UnchangedItems = foldhash::HashMap<String, usize>;

/// The reference's DOM for one state, and what a click on it does.
pub(crate) struct Rendered<'v> {
    pub dom: Dom,
    /// In document order.
    buttons: Vec<Button<'v>>,
}

/// An element that has a click handler, with the value that it shows.
struct Button<'v> {
    element: NodeId,
    part: &'static Part,
    value: Value<'v>,
}

impl<'v> Rendered<'v> {
    pub(crate) fn of(state: &Value<'v>) -> Self {
        Self::of_parts(&[&layout::PROJECTION], state)
    }

    /// For a target's state. One that has no `toolCalls` may show its `tools` in their place.
    pub(crate) fn of_foreign(state: &Value<'v>) -> Self {
        match state.at("toolCalls") {
            Some(_) => Self::of(state),
            None => Self::of_parts(&[&layout::PROJECTION, &layout::TOOL_GROUP], state),
        }
    }

    /// Only the elements that could match, and their ancestors. `None` if the selector looks at others too.
    pub(crate) fn narrowed_to(selector: &Selector, state: &Value<'v>) -> Option<Self> {
        if !selector.marks.is_local {
            return None;
        }
        let renderer = Renderer {
            wanted: Some(&selector.marks),
            ..Renderer::default()
        };
        Some(renderer.render(&[&layout::PROJECTION], state))
    }

    /// Without the elements of the unchanged items.
    pub(crate) fn leaving_out(unchanged: &UnchangedItems, state: &Value<'v>) -> Dom {
        let renderer = Renderer {
            unchanged: Some(unchanged),
            ..Renderer::default()
        };
        renderer.render(&[&layout::PROJECTION], state).dom
    }

    /// Only the element for one value.
    pub(super) fn of_element(part: &'static Part, value: &Value<'v>) -> Dom {
        let mut renderer = Renderer::default();
        renderer.element(part, value);
        renderer.dom.finish()
    }

    fn of_parts(roots: &[&'static Part], state: &Value<'v>) -> Self {
        Renderer::default().render(roots, state)
    }

    /// A click reaches the nearest handler at or above the element.
    pub(crate) fn click(&self, element: NodeId) -> Option<Call> {
        let mut lineage = self.dom.element(element)?.lineage();
        let button = lineage.find_map(|element| self.button(element.id))?;
        button.part.call_for(&button.value)
    }

    /// The calls that a click on each element makes.
    pub(crate) fn click_each(&self, elements: &[NodeId]) -> Vec<Vec<Call>> {
        let calls = |element: &NodeId| Vec::from_iter(self.click(*element));
        elements.iter().map(calls).collect()
    }

    fn button(&self, element: NodeId) -> Option<&Button<'v>> {
        let index = self.buttons.binary_search_by_key(&element, |it| it.element);
        Some(&self.buttons[index.ok()?])
    }
}

/// A [`Rendered`] in the making.
#[derive(Default)]
struct Renderer<'v, 'm> {
    /// With these, it leaves out all text, and the parts that cannot have them.
    wanted: Option<&'m Marks>,
    unchanged: Option<&'m UnchangedItems>,
    /// With `unchanged`: the path of the value that is being shown, with a dot after each step.
    path: String,
    dom: DomBuilder,
    buttons: Vec<Button<'v>>,
}

impl<'v> Renderer<'v, '_> {
    fn render(mut self, roots: &[&'static Part], state: &Value<'v>) -> Rendered<'v> {
        for root in roots {
            self.part(root, state);
        }
        Rendered {
            dom: self.dom.finish(),
            buttons: self.buttons,
        }
    }

    fn part(&mut self, part: &'static Part, parent: &Value<'v>) {
        if self.wanted.is_some_and(|marks| !marks.may_lie_in(part)) {
            return;
        }
        let Some(mut values) = part.values(parent) else {
            return;
        };
        let outer_path = self.path.len();
        if let Some(unchanged) = self.unchanged
            && let Shown::Section(step, _) | Shown::Each(step) | Shown::Picked(step, _) = part.shown
        {
            self.path += step;
            if let (PartValues::Listed { next, .. }, Some(&count)) =
                (&mut values, unchanged.get(&self.path))
            {
                *next = count;
                self.dom.open(UNCHANGED_TAG);
                self.dom.attribute("count", &[&count.to_string()]);
                self.dom.close();
            }
            self.path.push('.');
        }
        for value in values {
            self.element(part, &value);
        }
        self.path.truncate(outer_path);
    }

    fn element(&mut self, part: &'static Part, value: &Value<'v>) {
        let element = self.dom.open(part.tag);
        match (part.class, part.modifier_for(value)) {
            ("", None) => {}
            ("", Some(modifier)) => self.dom.attribute("class", &[&modifier]),
            (class, None) => self.dom.attribute("class", &[class]),
            (class, Some(modifier)) => self.dom.attribute("class", &[class, " ", &modifier]),
        }
        for (name, source) in part.attributes {
            if let Some(text) = source.text(value) {
                self.dom.attribute(*name, &[&text]);
            }
        }
        if part.click.is_some() {
            self.dom.attribute("type", &["button"]);
            self.buttons.push(Button {
                element,
                part,
                value: value.clone(),
            });
        }
        for content in part.content {
            self.content(content, value);
        }
        self.dom.close();
    }

    fn content(&mut self, content: &'static PartContent, value: &Value<'v>) {
        match content {
            PartContent::Part(part) => self.part(part, value),
            _ if self.wanted.is_some() => {}
            PartContent::Exact(tag, source) => {
                self.text(tag, &source.text(value).unwrap_or_default());
            }
            PartContent::Fact(tag, source) | PartContent::Label(tag, source) => {
                if let Some(text) = source.text(value) {
                    self.text(tag, &text);
                }
            }
        }
    }

    fn text(&mut self, tag: &'static str, text: &str) {
        if tag.is_empty() {
            self.dom.text(text);
        } else {
            self.dom.open(tag);
            self.dom.text(text);
            self.dom.close();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_status_is_a_class_unless_it_could_pose_as_others() {
        for (status, expected) in [
            ("failed", "agent-process-entry failed"),
            ("agent-tool-call", "agent-process-entry"),
            ("two words", "agent-process-entry"),
        ] {
            let state = json!({"timeline": [{"status": status}]});
            let rendered = Rendered::of(&(&state).into());
            let entry = rendered.dom.elements().find(|it| it.tag() == "li").unwrap();
            assert_eq!(entry.attribute("class"), Some(expected));
        }
    }

    #[test]
    fn a_click_reaches_the_button_around_it() {
        let state = json!({"artifacts": [{"id": "a", "title": "Plan"}]});
        let rendered = Rendered::of(&(&state).into());
        let click = |tag| {
            let element = rendered.dom.elements().find(|it| it.tag() == tag).unwrap();
            rendered.click(element.id).map(|call| call.args)
        };
        assert_eq!(click("strong"), Some(state["artifacts"].clone()));
        assert_eq!(click("aside"), None);
    }
}
