//! Finding the elements for a part of the layout, which a view may have moved into a portal.

use std::ops::Range;

use super::{Dom, Element, NodeId, part::Part};

/// Serves one walk over a DOM, and gives out each element of a portal only once.
pub(super) struct Finder<'d> {
    pub dom: &'d Dom,
    taken: foldhash::HashSet<NodeId>,
}

impl<'d> Finder<'d> {
    pub(super) fn new(dom: &'d Dom) -> Self {
        Self {
            dom,
            taken: foldhash::HashSet::default(),
        }
    }

    /// The part's elements in a range. If those are fewer than `wanted`, the portals may have the rest.
    pub(super) fn find(
        &mut self,
        part: &Part,
        within: Range<NodeId>,
        wanted: usize,
    ) -> Vec<Element<'d>> {
        let mut found = self.dom.outermost(within, &|it| part.matches(it));
        self.take(&found);
        if found.len() < wanted {
            let mut elsewhere = self.left_in_portals(&|it| part.matches(it));
            elsewhere.truncate(wanted - found.len());
            self.take(&elsewhere);
            found.append(&mut elsewhere);
        }
        found
    }

    /// The elements of the portals that pass the test, and are not in any that was given out.
    pub(super) fn left_in_portals(&self, test: &dyn Fn(Element) -> bool) -> Vec<Element<'d>> {
        let is_taken = |element: Element| self.taken.contains(&element.id);
        let mut found = self
            .dom
            .outermost(self.dom.portals(), &|it| is_taken(it) || test(it));
        found.retain(|element| !is_taken(*element));
        found
    }

    fn take(&mut self, elements: &[Element]) {
        let portals = self.dom.portals();
        let ids = elements.iter().map(|element| element.id);
        self.taken.extend(ids.filter(|id| portals.contains(id)));
    }
}
