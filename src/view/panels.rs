//! Which hidden elements are panels that a person can open.

use super::{Dom, Element, NodeId, words::is_hidden};

/// What the closed disclosures and unselected tabs of a DOM, its *openers*, may show.
#[derive(Default)]
pub(super) struct Panels {
    /// What an opener names in `aria-controls`.
    named: foldhash::HashSet<NodeId>,
    /// The elements around those, unless they hold the opener too.
    around_named: foldhash::HashSet<NodeId>,
    /// The elements around each opener that has no `aria-controls`.
    around_openers: foldhash::HashSet<NodeId>,
    /// Whether one of those openers is a tab.
    has_tabs: bool,
}

impl Panels {
    pub(super) fn of(dom: &Dom) -> Self {
        let mut panels = Self::default();
        for opener in dom.elements().filter(|it| is_opener(*it)) {
            let Some(ids) = opener.attribute("aria-controls") else {
                // An opener cannot open what hides the opener itself.
                let around = opener.lineage().take_while(|it| !is_hidden(*it));
                panels.around_openers.extend(around.map(|it| it.id));
                panels.has_tabs |= opener.attribute("aria-selected").is_some();
                continue;
            };
            let ids = ids.split_ascii_whitespace();
            for panel in ids.filter_map(|id| dom.element_with_id(id)) {
                panels.named.insert(panel.id);
                let around = panel
                    .lineage()
                    .take_while(|it| !it.descendants().contains(&opener.id));
                panels.around_named.extend(around.map(|it| it.id));
            }
        }
        panels
    }

    /// Whether an opener names the element, or is within its grandparent. Wrappers with one child do not count as levels.
    pub(super) fn can_open(&self, element: Element) -> bool {
        let has_siblings = |it: &Element| it.previous_sibling().or(it.next_sibling()).is_some();
        let levels = element.lineage().filter(has_siblings).take(2);
        let mut around = levels.filter_map(Element::parent);
        self.around_named.contains(&element.id)
            || element.lineage().any(|it| self.named.contains(&it.id))
            || around.any(|it| self.around_openers.contains(&it.id))
            || (self.has_tabs && element.attribute("role") == Some("tabpanel"))
    }

    /// Whether the element is hidden, with no way to open it.
    pub(super) fn is_out_of_sight(&self, element: Element) -> bool {
        is_hidden(element) && !self.can_open(element)
    }
}

/// A menu or a list of choices shows none of the conversation.
fn is_opener(element: Element) -> bool {
    let is_closed = |name| element.attribute(name) == Some("false");
    (is_closed("aria-expanded") || is_closed("aria-selected"))
        && !matches!(
            element.attribute("aria-haspopup"),
            Some("true" | "menu" | "listbox")
        )
        && !matches!(element.attribute("role"), Some("combobox" | "option"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_element_is_a_panel_only_if_an_opener_is_for_it() {
        for (html, expected) in [
            ("<h3><b aria-expanded=false></b></h3><p id=it hidden>", true),
            (
                "<b aria-expanded=false></b><div><p id=it hidden></div>",
                true,
            ),
            ("<div aria-expanded=false>a<p id=it hidden></div><hr>", true),
            (
                "<b aria-expanded=false aria-controls=it></b><div><hr><div><hr><p id=it hidden>",
                true,
            ),
            ("<b aria-selected=false></b><div><hr><p id=it hidden>", true),
            (
                "<b aria-selected=false></b><div><hr><div><hr><p id=it role=tabpanel hidden>",
                true,
            ),
            (
                "<b aria-expanded=false></b><div><hr><div><hr><p id=it hidden>",
                false,
            ),
            (
                "<b aria-expanded=false aria-controls=x></b><div id=x><p id=it hidden>",
                true,
            ),
            (
                "<b aria-expanded=false aria-controls=x></b><div id=it hidden><p id=x>",
                true,
            ),
            (
                "<div id=it hidden><b aria-expanded=false aria-controls=x></b><p id=x>",
                false,
            ),
            (
                "<b aria-expanded=false aria-haspopup=menu></b><p id=it hidden>",
                false,
            ),
            (
                "<b aria-selected=false aria-controls=x></b><p id=it role=tabpanel hidden>",
                false,
            ),
            ("<b aria-expanded=true></b><p id=it hidden>", false),
            (
                "<b aria-expanded=false aria-controls=x></b><hr id=x><p id=it hidden>",
                false,
            ),
            ("<hr><p id=it hidden><b aria-expanded=false>", false),
        ] {
            let dom = Dom::parse(&format!("<main>{html}</main>")).unwrap();
            let element = dom.element_with_id("it").unwrap();
            assert_eq!(Panels::of(&dom).can_open(element), expected, "{html}");
        }
    }
}
