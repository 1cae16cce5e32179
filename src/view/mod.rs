//! From state to DOM: the layout that the contract demands, the reference rendering of it, and the
//! check of any other DOM against it.

mod clicks;
mod conformance;
mod control_names;
mod css;
mod derived;
mod dom;
mod finder;
mod html;
mod item;
mod keyboard;
mod labels;
mod layout;
mod marks;
mod matching;
mod meaning;
mod nearest;
mod nodes;
mod origin;
#[cfg(test)]
mod outline;
mod panels;
mod part;
mod render;
mod selector;
mod shown_attributes;
mod shown_text;
mod shown_value;
mod status_words;
mod sweep;
mod text_search;
mod vocabulary;
mod words;

pub(crate) use conformance::check;
pub(crate) use control_names::{LONGEST_NAME, decision_named_by, has_any_word};
pub(crate) use dom::{Dom, Element, NodeId};
pub(crate) use item::ItemView;
pub(crate) use nearest::nearest_elements;
pub(crate) use nodes::Tree;
pub(crate) use origin::element_origin;
#[cfg(test)]
pub(crate) use outline::outline;
pub(crate) use render::{Rendered, UNCHANGED_TAG, UnchangedItems};
pub(crate) use selector::{Selector, Word};
pub(crate) use vocabulary::{AttributeValues, vocabulary};

use crate::{finding::Finding, json::Value, text::code_list};

/// What a target shows at one point of a stream.
pub(crate) trait Frame {
    /// The projected state.
    fn state(&self) -> Value<'_>;

    /// Whether the list at this path of the state is known to begin with all that it had in the
    /// session's last frame.
    fn has_only_added_to(&self, _path: &[&str]) -> bool {
        false
    }

    /// The applied stream so far.
    fn events(&self) -> Value<'_>;

    /// The view of the state.
    fn dom(&self) -> Result<&Dom, Fault>;

    /// This frame with only as much of its view as the selector needs, and no text.
    /// `None` if that is not on offer, or would save nothing.
    fn narrowed_to(&self, _selector: &Selector) -> Option<Box<dyn Frame + '_>> {
        None
    }

    /// The view with one element, of the tag [`UNCHANGED_TAG`], for those of each list's unchanged items.
    /// `None` if that is not on offer.
    fn dom_leaving_out(&self, _unchanged: &UnchangedItems) -> Option<Dom> {
        None
    }

    /// Clicks the elements in turn, and gives the calls that each click made.
    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault>;

    /// Clicks elements that are no buttons of the contract, and so may change the DOM.
    fn click_freely(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        self.click(elements)
    }

    /// Presses each element by keyboard, and gives the calls of each. `None` if that cannot be tried.
    fn press(&self, _elements: &[NodeId]) -> Result<Option<Vec<Vec<Call>>>, Fault> {
        Ok(None)
    }

    /// Renders again with new functions as the callbacks, and then clicks. It gives nothing if that cannot be tried.
    fn click_with_new_callbacks(&self, _elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        Ok(Vec::new())
    }

    /// The view that there would be if the host passed these labels, each reading `«NAME»`. `None` if that is not on offer.
    fn dom_with_labels(&self, _names: &[&str]) -> Result<Option<Dom>, Fault> {
        Ok(None)
    }

    /// The view that there would be if every item had this status. `None` if that is not on offer.
    fn dom_with_status(&self, _status: &str) -> Result<Option<Dom>, Fault> {
        Ok(None)
    }

    /// What only a page in a browser can tell. `None` for any other target.
    fn page(&self) -> Option<&dyn PageFrame> {
        None
    }
}

/// What a chat page shows, and has sent, at one point of a stream.
pub(crate) trait PageFrame {
    /// What a spec reads as `page`.
    fn facts(&self) -> &serde_json::Value;

    /// What a spec reads as `requests`: a list of the agent requests so far.
    fn requests(&self) -> &serde_json::Value;

    /// Clicks an element of [`Frame::dom`], and gives the agent requests that followed.
    fn click_and_watch(&self, element: NodeId) -> Result<Click, Fault>;
}

/// What came of a click on a page.
pub(crate) enum Click {
    /// The agent requests that followed.
    Sent(Vec<serde_json::Value>),
    /// Why nobody could click the element, such as "is disabled".
    Impossible(&'static str),
}

/// The target broke down, so the fixture cannot go on.
pub(crate) type Fault = Box<Finding>;

/// A callback that a view called, with its arguments as a JSON list.
#[derive(Clone, serde::Deserialize)]
pub(crate) struct Call {
    pub callback: String,
    pub args: serde_json::Value,
    /// A later render has passed another function for it.
    #[serde(default, rename = "stale")]
    pub is_stale: bool,
}

impl Call {
    /// "`onA` and `onB`", or "nothing". At most five are named.
    pub(crate) fn list(calls: &[Self]) -> String {
        if calls.is_empty() {
            return "nothing".into();
        }
        code_list(calls.iter().take(5).map(|call| &call.callback), "and")
    }

    /// The callbacks as a JSON list, for a baseline.
    pub(crate) fn names(calls: &[Self]) -> serde_json::Value {
        calls.iter().map(|call| call.callback.as_str()).collect()
    }
}
