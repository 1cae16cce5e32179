//! The element tree that selectors and the contract stage look at.

mod builder;
mod index;

use std::{
    borrow::Cow,
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

pub(super) use builder::DomBuilder;
use index::Index;
pub(super) use index::Mark;

use crate::text::collapse_space;

/// A node's position in document order. The descendants of an element are the nodes right after it.
pub(crate) type NodeId = u32;

/// The range that holds all nodes.
pub(super) const WHOLE_DOM: Range<NodeId> = 0..NodeId::MAX;

/// An [`Index`] costs about as much to build as this many searches without one.
const SEARCHES_BEFORE_INDEX: usize = 16;

/// An index into [`Dom::names`].
type NameId = u32;

// An `Option` in place of each of these would make a node half as large again.
const NO_NODE: NodeId = NodeId::MAX;
const TEXT_NODE: NameId = NameId::MAX;

/// A read-only element tree in flat arrays.
///
/// A long conversation has hundreds of thousands of elements. Here each takes 24 bytes and no
/// allocation. `docs/performance.md` compares that with `scraper`'s own tree.
#[derive(Default)]
pub(crate) struct Dom {
    nodes: Vec<Node>,
    attributes: Vec<Attribute>,
    /// All text nodes and attribute values, end to end.
    text: String,
    /// Each tag and attribute name, once.
    names: Vec<Cow<'static, str>>,
    /// Where the nodes begin that a view has rendered outside its container, if that is known.
    first_portal: Option<NodeId>,
    /// The first element with each `id`. Few checks need it.
    ids: OnceLock<foldhash::HashMap<String, NodeId>>,
    index: OnceLock<Index>,
    /// How often the index has been asked for.
    searches: AtomicUsize,
}

/// An element, or a piece of text.
struct Node {
    /// The tag, or `TEXT_NODE`.
    name: NameId,
    parent: NodeId,
    /// The nearest element among its earlier siblings.
    previous: NodeId,
    /// One past its last descendant.
    end: NodeId,
    /// An element's range of [`Dom::attributes`], or a text's range of [`Dom::text`].
    data: Range<u32>,
}

struct Attribute {
    name: NameId,
    /// A range of [`Dom::text`].
    value: Range<u32>,
}

/// A handle on one element of a [`Dom`].
#[derive(Clone, Copy)]
pub(crate) struct Element<'d> {
    pub(super) dom: &'d Dom,
    pub id: NodeId,
}

/// A handle on a node of either kind.
#[derive(Clone, Copy)]
pub(super) enum Child<'d> {
    Element(Element<'d>),
    Text(&'d str),
}

impl Dom {
    /// The number of nodes.
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// `None` until it has been asked for often enough to pay.
    pub(super) fn index(&self) -> Option<&Index> {
        if self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_BEFORE_INDEX {
            return None;
        }
        Some(self.index.get_or_init(|| Index::of(self)))
    }

    /// All elements, in document order.
    pub(crate) fn elements(&self) -> impl DoubleEndedIterator<Item = Element<'_>> {
        (0..self.nodes.len() as NodeId).filter_map(|id| self.element(id))
    }

    /// All nodes, in document order.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Child<'_>> {
        (0..self.nodes.len() as NodeId).map(|id| self.child(id))
    }

    /// `None` if the node is text, or does not exist.
    pub(crate) fn element(&self, id: NodeId) -> Option<Element<'_>> {
        match self.nodes.get(id as usize)?.name {
            TEXT_NODE => None,
            _ => Some(Element { dom: self, id }),
        }
    }

    /// The nodes that are in portals. They come after all others.
    pub(super) fn portals(&self) -> Range<NodeId> {
        self.first_portal.unwrap_or(WHOLE_DOM.end)..WHOLE_DOM.end
    }

    /// The first element whose `id` attribute is this.
    pub(super) fn element_with_id(&self, id: &str) -> Option<Element<'_>> {
        let ids = self.ids.get_or_init(|| {
            let mut ids = foldhash::HashMap::default();
            for element in self.elements() {
                if let Some(id) = element.attribute("id") {
                    ids.entry(id.to_owned()).or_insert(element.id);
                }
            }
            ids
        });
        self.element(*ids.get(id)?)
    }

    /// The elements in a range that pass the test and are not inside another that does.
    pub(super) fn outermost(
        &self,
        within: Range<NodeId>,
        test: &dyn Fn(Element) -> bool,
    ) -> Vec<Element<'_>> {
        let mut found = Vec::new();
        for element in self.siblings(within).filter_map(Child::into_element) {
            if test(element) {
                found.push(element);
            } else {
                found.extend(self.outermost(element.descendants(), test));
            }
        }
        found
    }

    /// The nodes in a range that have no parent there.
    pub(super) fn siblings(&self, within: Range<NodeId>) -> impl Iterator<Item = Child<'_>> {
        let mut next = within.start;
        std::iter::from_fn(move || {
            if next >= within.end {
                return None;
            }
            let node = self.nodes.get(next as usize)?;
            Some(self.child(std::mem::replace(&mut next, node.end)))
        })
    }

    fn child(&self, id: NodeId) -> Child<'_> {
        let node = &self.nodes[id as usize];
        match node.name {
            TEXT_NODE => Child::Text(self.slice(&node.data)),
            _ => Child::Element(Element { dom: self, id }),
        }
    }

    fn name(&self, id: NameId) -> &str {
        &self.names[id as usize]
    }

    fn slice(&self, range: &Range<u32>) -> &str {
        self.text
            .get(range.start as usize..range.end as usize)
            .unwrap_or_default()
    }
}

impl<'d> Element<'d> {
    pub(crate) fn tag(self) -> &'d str {
        self.dom.name(self.node().name)
    }

    /// Each attribute's name and value.
    pub(crate) fn attributes(self) -> impl Iterator<Item = (&'d str, &'d str)> {
        let dom = self.dom;
        self.stored_attributes()
            .iter()
            .map(|it| (dom.name(it.name), dom.slice(&it.value)))
    }

    pub(crate) fn attribute(self, name: &str) -> Option<&'d str> {
        let mut attributes = self.stored_attributes().iter();
        let found = attributes.find(|it| self.dom.name(it.name) == name)?;
        Some(self.dom.slice(&found.value))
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
        collapse_space(&self.texts_outside(&|_| false).concat())
    }

    /// The pieces of text inside, less those in the elements that are skipped.
    pub(super) fn texts_outside(self, is_skipped: &dyn Fn(Self) -> bool) -> Vec<&'d str> {
        let mut texts = Vec::new();
        for child in self.children() {
            match child {
                Child::Text(text) => texts.push(text),
                Child::Element(element) if is_skipped(element) => {}
                Child::Element(element) => texts.extend(element.texts_outside(is_skipped)),
            }
        }
        texts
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
        let around = self.parent().map_or(WHOLE_DOM, Self::descendants);
        self.dom
            .siblings(self.node().end..around.end)
            .find_map(Child::into_element)
    }

    /// The node's address, by which the selector engine tells elements apart.
    pub(super) fn identity(self) -> selectors::OpaqueElement {
        selectors::OpaqueElement::new(self.node())
    }

    fn node(self) -> &'d Node {
        &self.dom.nodes[self.id as usize]
    }

    fn stored_attributes(self) -> &'d [Attribute] {
        let range = &self.node().data;
        &self.dom.attributes[range.start as usize..range.end as usize]
    }
}

impl std::fmt::Debug for Element<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.opening_tag())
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

#[cfg(test)]
mod tests {
    use super::*;

    const HTML: &str = "<p>a<b>b<b>c</b></b> <i>d<b>e</b></i></p><b>f</b>";

    #[test]
    fn outermost_does_not_look_inside_a_match() {
        let dom = Dom::parse(HTML).unwrap();
        let texts = |within| {
            let found = dom.outermost(within, &|it| it.tag() == "b");
            found.into_iter().map(Element::text).collect::<Vec<_>>()
        };
        assert_eq!(texts(WHOLE_DOM), ["bc", "e", "f"]);
        assert_eq!(texts(dom.element(0).unwrap().descendants()), ["bc", "e"]);
    }

    #[test]
    fn text_is_gathered_around_what_is_skipped() {
        let dom = Dom::parse(HTML).unwrap();
        let paragraph = dom.element(0).unwrap();
        assert_eq!(paragraph.text(), "abc de");
        assert_eq!(
            paragraph.texts_outside(&|it| it.tag() == "b"),
            ["a", " ", "d"]
        );
    }
}
