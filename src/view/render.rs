//! The reference view.

use super::{
    Call, Dom, NodeId,
    dom::DomBuilder,
    layout,
    part::{Content, Part},
};
use crate::json::Value;

pub(crate) struct Rendered<'v> {
    pub dom: Dom,
    /// In document order: the elements that have a handler, with the item that each shows.
    handlers: Vec<(NodeId, &'static Part, Value<'v>)>,
}

impl<'v> Rendered<'v> {
    pub(crate) fn of(state: &Value<'v>) -> Self {
        let mut renderer = Renderer {
            dom: DomBuilder::default(),
            handlers: Vec::new(),
        };
        renderer.part(&layout::PROJECTION, state);
        Self {
            dom: renderer.dom.finish(),
            handlers: renderer.handlers,
        }
    }

    /// A click reaches the nearest handler at or above the element.
    pub(crate) fn click(&self, element: NodeId) -> Option<Call> {
        let mut lineage = self.dom.element(element)?.lineage();
        let index = lineage.find_map(|element| {
            self.handlers
                .binary_search_by_key(&element.id, |handler| handler.0)
                .ok()
        })?;
        let (_, part, item) = &self.handlers[index];
        expected_call(part, item)
    }
}

/// A [`Rendered`] in the making.
struct Renderer<'v> {
    dom: DomBuilder,
    handlers: Vec<(NodeId, &'static Part, Value<'v>)>,
}

impl<'v> Renderer<'v> {
    fn part(&mut self, part: &'static Part, parent: &Value<'v>) {
        for item in part.items(parent).into_iter().flatten() {
            let id = self.dom.open(part.tag);
            match (
                part.class,
                part.modifier
                    .as_ref()
                    .and_then(|modifier| modifier.of(&item)),
            ) {
                ("", None) => {}
                ("", Some(modifier)) => self.dom.attribute("class", &[&modifier]),
                (class, Some(modifier)) if is_class_name(&modifier) => {
                    self.dom.attribute("class", &[class, " ", &modifier])
                }
                (class, _) => self.dom.attribute("class", &[class]),
            }
            for (name, value) in part.attributes {
                value
                    .of(&item)
                    .into_iter()
                    .for_each(|value| self.dom.attribute(*name, &[&value]));
            }
            if part.click.is_some() {
                self.dom.attribute("type", &["button"]);
                self.handlers.push((id, part, item.clone()));
            }
            part.content
                .iter()
                .for_each(|content| self.content(content, &item));
            self.dom.close();
        }
    }

    fn content(&mut self, content: &'static Content, item: &Value<'v>) {
        let (tag, text) = match content {
            Content::Part(part) => return self.part(part, item),
            Content::Body(tag, text) => (*tag, text.of(item).or(Some("".into()))),
            Content::Fact(tag, text) | Content::Label(tag, text) => (*tag, text.of(item)),
        };
        match text {
            Some(text) if tag.is_empty() => self.dom.text(&text),
            Some(text) => {
                self.dom.open(tag);
                self.dom.text(&text);
                self.dom.close();
            }
            None => {}
        }
    }
}

/// An odd status must not pose as a class of the contract, or as several classes.
pub(super) fn is_class_name(word: &str) -> bool {
    !word.starts_with("agent-") && !word.bytes().any(|byte| byte.is_ascii_whitespace())
}

pub(super) fn expected_call(part: &Part, item: &Value) -> Option<Call> {
    let (callback, paths) = part.click?;
    let argument = |path: &&str| {
        if path.is_empty() {
            item.to_json()
        } else {
            item.at(path).map(|it| it.to_json()).into()
        }
    };
    Some(Call {
        callback: callback.name().into(),
        args: paths.iter().map(argument).collect(),
    })
}
