//! The reference's view of one item of the state by itself.

use super::{
    Dom, Rendered, layout,
    part::{Part, Shown},
};
use crate::json::Value;

/// How the items of one list are shown.
pub(crate) struct ItemView {
    part: &'static Part,
    /// It finds their elements in a whole view.
    pub selector: String,
}

impl ItemView {
    /// `None` if the view does not show the list at this dotted path.
    pub(crate) fn of(list: &str) -> Option<Self> {
        Self::within(&layout::PROJECTION, list)
    }

    fn within(parent: &'static Part, list: &str) -> Option<Self> {
        parent.parts().find_map(|part| match part.shown {
            Shown::Each(path) if path == list => Some(Self {
                part,
                selector: format!("{} {}", parent.selector(), part.selector()),
            }),
            Shown::Each(_) | Shown::Picked(..) => None,
            Shown::Section(field, _) => {
                Self::within(part, list.strip_prefix(field)?.strip_prefix('.')?)
            }
            _ => Self::within(part, list),
        })
    }

    pub(crate) fn render(&self, item: &Value) -> Dom {
        Rendered::of_element(self.part, item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_found_under_its_section() {
        let selector = |list| ItemView::of(list).map(|it| it.selector);
        assert_eq!(
            selector("mcp.tools").unwrap(),
            ".agent-mcp-tools .agent-mcp-tool"
        );
        assert_eq!(
            selector("evidence").unwrap(),
            ".agent-evidence-refs .agent-ref-card"
        );
        assert_eq!(selector("diagnostics"), None);
    }
}
