//! Making a [`Dom`].

use std::{borrow::Cow, ops::Range};

use super::{Attribute, Dom, NO_NODE, NameId, Node, NodeId, TEXT_NODE};

/// Takes the nodes of a [`Dom`] in the order in which HTML has them.
#[derive(Default)]
pub(in crate::view) struct DomBuilder {
    dom: Dom,
    name_ids: foldhash::HashMap<Cow<'static, str>, NameId>,
    /// The elements that are not yet closed, outermost first.
    open: Vec<NodeId>,
    /// The last element that was closed inside the innermost open one.
    last_closed: Option<NodeId>,
}

impl DomBuilder {
    /// Starts an element, which holds all that is added until it is closed.
    pub(in crate::view) fn open(&mut self, tag: impl Into<Cow<'static, str>>) -> NodeId {
        let name = self.name_id(tag.into());
        let first_attribute = self.dom.attributes.len() as u32;
        let id = self.push(name, first_attribute..first_attribute);
        self.open.push(id);
        self.last_closed = None;
        id
    }

    /// Adds to the element that was just opened. The value is its pieces, joined.
    pub(in crate::view) fn attribute(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        pieces: &[&str],
    ) {
        let name = self.name_id(name.into());
        let value = self.store(pieces);
        self.dom.attributes.push(Attribute { name, value });
        if let Some(element) = self.dom.nodes.last_mut() {
            element.data.end += 1;
        }
    }

    /// Empty text makes no node, so that `:empty` matches as it does in a browser.
    pub(in crate::view) fn text(&mut self, text: &str) {
        if !text.is_empty() {
            let data = self.store(&[text]);
            self.push(TEXT_NODE, data);
        }
    }

    /// Ends the innermost open element.
    pub(in crate::view) fn close(&mut self) {
        self.last_closed = self.open.pop();
        if let Some(id) = self.last_closed {
            self.dom.nodes[id as usize].end = self.dom.nodes.len() as NodeId;
        }
    }

    /// All that is added from now on is in a portal.
    pub(in crate::view) fn start_portals(&mut self) {
        self.dom.first_portal = Some(self.dom.nodes.len() as NodeId);
    }

    pub(in crate::view) fn finish(self) -> Dom {
        self.dom
    }

    fn push(&mut self, name: NameId, data: Range<u32>) -> NodeId {
        let id = self.dom.nodes.len() as NodeId;
        self.dom.nodes.push(Node {
            name,
            parent: self.open.last().copied().unwrap_or(NO_NODE),
            previous: self.last_closed.unwrap_or(NO_NODE),
            end: id + 1,
            data,
        });
        id
    }

    fn name_id(&mut self, name: Cow<'static, str>) -> NameId {
        if let Some(id) = self.name_ids.get(&name) {
            return *id;
        }
        let id = self.dom.names.len() as NameId;
        self.dom.names.push(name.clone());
        self.name_ids.insert(name, id);
        id
    }

    fn store(&mut self, pieces: &[&str]) -> Range<u32> {
        let start = self.dom.text.len() as u32;
        for piece in pieces {
            self.dom.text.push_str(piece);
        }
        start..self.dom.text.len() as u32
    }
}
