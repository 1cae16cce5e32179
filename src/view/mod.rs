//! From state to DOM: the layout that the contract demands, the reference rendering of it, and the
//! check of any other DOM against it.

mod conformance;
mod dom;
mod html;
mod layout;
mod matching;
mod nearest;
#[cfg(test)]
mod outline;
mod part;
mod render;
mod selector;
mod shown_text;
mod vocabulary;

pub(crate) use conformance::{check, element_origin};
pub(crate) use dom::{Dom, Element, NodeId};
pub(crate) use nearest::nearest_elements;
#[cfg(test)]
pub(crate) use outline::outline;
pub(crate) use render::Rendered;
pub(crate) use selector::{Selector, Word};
pub(crate) use vocabulary::vocabulary;

use crate::{finding::Finding, json::Value};

/// What a target shows at one point of a stream.
pub(crate) trait Frame {
    fn state(&self) -> Value<'_>;

    /// The applied stream so far.
    fn events(&self) -> Value<'_>;

    fn dom(&self) -> Result<&Dom, Fault>;

    /// Clicks the elements in turn, and gives the calls that each click made.
    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault>;

    /// The same, on elements that are no buttons of the contract, and so may change the DOM.
    fn click_freely(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        self.click(elements)
    }
}

/// The target broke down, so the fixture cannot go on.
pub(crate) type Fault = Box<Finding>;

#[derive(Clone, serde::Deserialize)]
pub(crate) struct Call {
    pub callback: String,
    pub args: serde_json::Value,
}

impl Call {
    /// "`onA` and `onB`", or "nothing".
    pub(crate) fn list(calls: &[Self]) -> String {
        let names = crate::text::code_list(calls.iter().take(5).map(|call| &call.callback), "and");
        if calls.is_empty() {
            "nothing".into()
        } else {
            names
        }
    }
}
