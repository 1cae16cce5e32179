use std::{borrow::Cow, hash::BuildHasher, ops::Range};

use crate::text::collapse_space;

pub(crate) type NodeId = u32;

const NONE: u32 = u32::MAX;
const RECENT: usize = 1024;

/// A read-only element tree in three flat arrays, in document order.
///
/// A long conversation has hundreds of thousands of elements. Here each takes 24 bytes and no
/// allocation, where `scraper`'s own tree would take ten times the memory and time.
#[derive(Default)]
pub(crate) struct Dom {
    nodes: Vec<Node>,
    attributes: Vec<(u32, Range<u32>)>,
    text: String,
    /// Places in `text`, by hash. Classes and statuses recur all the time, and are stored once.
    recent: Vec<Range<u32>>,
    names: Vec<Cow<'static, str>>,
    name_numbers: foldhash::HashMap<Cow<'static, str>, u32>,
    /// While building: the open elements, and the last node closed inside the innermost.
    open: Vec<NodeId>,
    last_closed: Option<NodeId>,
}

struct Node {
    /// `NONE` for text.
    name: u32,
    parent: NodeId,
    previous: NodeId,
    /// One past its last descendant.
    end: NodeId,
    /// Its attributes, or its text.
    data: Range<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'d> {
    pub(super) dom: &'d Dom,
    pub id: NodeId,
}

pub(super) enum Child<'d> {
    Element(Element<'d>),
    Text(&'d str),
}

impl Dom {
    pub(super) fn open(&mut self, tag: impl Into<Cow<'static, str>>) -> NodeId {
        let (name, at) = (self.number(tag.into()), self.attributes.len() as u32);
        let id = self.push(name, at..at);
        self.open.push(id);
        self.last_closed = None;
        id
    }

    /// Adds to the element that was just opened. The value is its pieces, joined.
    pub(super) fn attribute(&mut self, name: impl Into<Cow<'static, str>>, pieces: &[&str]) {
        let attribute = (self.number(name.into()), self.store(pieces));
        self.attributes.push(attribute);
        self.nodes
            .last_mut()
            .into_iter()
            .for_each(|node| node.data.end += 1);
    }

    pub(super) fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            let data = self.store(&[text]);
            self.push(NONE, data);
        }
    }

    pub(super) fn close(&mut self) {
        self.last_closed = self.open.pop();
        let end = self.nodes.len() as NodeId;
        self.last_closed
            .into_iter()
            .for_each(|id| self.nodes[id as usize].end = end);
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        (0..self.nodes.len() as NodeId).filter_map(|id| self.element(id))
    }

    pub(crate) fn element(&self, id: NodeId) -> Option<Element<'_>> {
        self.nodes
            .get(id as usize)
            .filter(|node| node.name != NONE)
            .map(|_| Element { dom: self, id })
    }

    /// The elements in a range that pass the test and are not inside another that does.
    pub(super) fn outermost(
        &self,
        within: Range<NodeId>,
        test: &dyn Fn(Element) -> bool,
    ) -> Vec<Element<'_>> {
        let elements = self.siblings(within).filter_map(Child::into_element);
        elements
            .flat_map(|it| {
                if test(it) {
                    vec![it]
                } else {
                    self.outermost(it.descendants(), test)
                }
            })
            .collect()
    }

    /// The nodes in `ids` that have no parent there.
    pub(super) fn siblings(&self, ids: Range<NodeId>) -> impl Iterator<Item = Child<'_>> {
        let end = ids.end.min(self.nodes.len() as NodeId);
        let all = std::iter::successors(Some(ids.start), |id| {
            self.nodes.get(*id as usize).map(|node| node.end)
        });
        all.take_while(move |id| *id < end).map(|id| {
            self.element(id).map_or_else(
                || Child::Text(self.slice(&self.nodes[id as usize].data)),
                Child::Element,
            )
        })
    }

    fn push(&mut self, name: u32, data: Range<u32>) -> NodeId {
        let id = self.nodes.len() as NodeId;
        let (parent, previous) = (
            self.open.last().copied().unwrap_or(NONE),
            self.last_closed.unwrap_or(NONE),
        );
        self.nodes.push(Node {
            name,
            parent,
            previous,
            end: id + 1,
            data,
        });
        id
    }

    fn number(&mut self, name: Cow<'static, str>) -> u32 {
        self.name_numbers.get(&name).copied().unwrap_or_else(|| {
            self.names.push(name.clone());
            *self
                .name_numbers
                .entry(name)
                .or_insert(self.names.len() as u32 - 1)
        })
    }

    fn store(&mut self, pieces: &[&str]) -> Range<u32> {
        let start = self.text.len() as u32;
        pieces.iter().for_each(|piece| self.text.push_str(piece));
        let stored = start..self.text.len() as u32;
        let slot =
            foldhash::fast::FixedState::default().hash_one(self.slice(&stored)) as usize % RECENT;
        self.recent.resize(RECENT, 0..0);
        if self.slice(&self.recent[slot]) == self.slice(&stored) {
            self.text.truncate(start as usize);
        } else {
            self.recent[slot] = stored;
        }
        self.recent[slot].clone()
    }

    fn slice(&self, range: &Range<u32>) -> &str {
        self.text
            .get(range.start as usize..range.end as usize)
            .unwrap_or_default()
    }
}

impl<'d> Element<'d> {
    pub(crate) fn tag(self) -> &'d str {
        &self.dom.names[self.node().name as usize]
    }

    pub(crate) fn attributes(self) -> impl Iterator<Item = (&'d str, &'d str)> {
        let (dom, data) = (self.dom, &self.node().data);
        dom.attributes[data.start as usize..data.end as usize]
            .iter()
            .map(|(name, value)| (&*dom.names[*name as usize], dom.slice(value)))
    }

    pub(crate) fn attribute(self, name: &str) -> Option<&'d str> {
        self.attributes()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value)
    }

    pub(crate) fn classes(self) -> impl Iterator<Item = &'d str> {
        self.attribute("class")
            .unwrap_or_default()
            .split_ascii_whitespace()
    }

    pub(crate) fn has_class(self, class: &str) -> bool {
        self.classes().any(|own| own == class)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.dom.element(self.node().parent)
    }

    /// The element, then its ancestors.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |element| element.parent())
    }

    /// All the text inside, trimmed and with white space collapsed.
    pub(crate) fn text(self) -> String {
        collapse_space(&self.texts(&|_| false).concat())
    }

    /// The pieces of text inside, less those in the elements that `skips` picks.
    pub(super) fn texts(self, skips: &dyn Fn(Self) -> bool) -> Vec<&'d str> {
        let texts = |child| match child {
            Child::Text(text) => vec![text],
            Child::Element(element) if skips(element) => Vec::new(),
            Child::Element(element) => element.texts(skips),
        };
        self.children().flat_map(texts).collect()
    }

    pub(super) fn children(self) -> impl Iterator<Item = Child<'d>> {
        self.dom.siblings(self.descendants())
    }

    pub(super) fn descendants(self) -> Range<NodeId> {
        self.id + 1..self.node().end
    }

    pub(super) fn previous_sibling(self) -> Option<Self> {
        self.dom.element(self.node().previous)
    }

    pub(super) fn next_sibling(self) -> Option<Self> {
        let end = self.parent().map_or(NONE, |parent| parent.node().end);
        self.dom
            .siblings(self.node().end..end)
            .find_map(Child::into_element)
    }

    pub(super) fn identity(self) -> selectors::OpaqueElement {
        selectors::OpaqueElement::new(self.node())
    }

    fn node(self) -> &'d Node {
        &self.dom.nodes[self.id as usize]
    }
}

impl<'d> Child<'d> {
    pub(super) fn into_element(self) -> Option<Element<'d>> {
        match self {
            Self::Element(element) => Some(element),
            Self::Text(_) => None,
        }
    }
}

impl std::fmt::Debug for Element<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.opening_tag())
    }
}
