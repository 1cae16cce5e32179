//! The versions of the items of a state.

use serde::Serialize;
use serde_json::json;

use super::lines;
use crate::{
    diagnostic::Mask,
    json::{Step, Value},
    model::{Body, Event},
    view::ItemView,
};

/// The parts of the state that the page shows. Each is a list of items, or one item by itself.
pub(super) const STATE_LISTS: [&str; 21] = [
    "runtime",
    "hydration",
    "messages",
    "toolCalls.calls",
    "actions",
    "artifacts",
    "evidence",
    "subagents.threads",
    "subagents.delegationCalls",
    "subagents.activities",
    "mcp.servers",
    "mcp.tools",
    "coding.files",
    "coding.changes",
    "coding.patches",
    "coding.commands",
    "coding.tests",
    "diagnostics",
    "ephemeralUi",
    "graph",
    "timeline",
];
/// So often a version is stored whole, so that the page need not go far back.
const WHOLE_EVERY: usize = 64;
/// Of a list inside an item's view, such as a call's events.
const NEWEST_SHOWN: usize = 8;

/// For the page: the path of each list, and the selector of its elements if it has any.
pub(crate) fn state_lists() -> serde_json::Value {
    let describe =
        |path| json!({"path": path, "selector": ItemView::of(path).map(|it| it.selector)});
    STATE_LISTS.into_iter().map(describe).collect()
}

/// A new version of an item: its list, its index, its lines, its HTML, and its id if that is
/// new at this index. One that is gone has no lines.
#[derive(Serialize)]
pub(super) struct Change(
    Where,
    Option<usize>,
    Option<Edit>,
    Option<Edit>,
    #[serde(skip_serializing_if = "Option::is_none")] Option<String>,
);

#[derive(Serialize)]
#[serde(untagged)]
enum Where {
    StateList(usize),
    /// A place of its own, for what a patch wrote outside the lines of any list.
    Path(String),
}

/// How many UTF-16 units stay at the start and at the end of the last version, and what is between them now.
#[derive(Debug, PartialEq, Serialize)]
struct Edit(usize, usize, String);

/// Remembers the last version of each item.
pub(super) struct Recorder<'m> {
    mask: &'m Mask,
    state_lists: Vec<StateList>,
}

struct StateList {
    view: Option<ItemView>,
    items: Vec<Version>,
}

#[derive(Default)]
struct Version {
    number: usize,
    id: String,
    lines: String,
    html: String,
}

impl<'m> Recorder<'m> {
    /// For a target, which brings its own view.
    pub(super) fn new(mask: &'m Mask) -> Self {
        Self::with(mask, |_| None)
    }

    /// The page draws the graph itself.
    pub(super) fn with_views(mask: &'m Mask) -> Self {
        Self::with(mask, |path| match path {
            "graph" => None,
            _ => ItemView::of(path),
        })
    }

    fn with(mask: &'m Mask, view_of: impl Fn(&str) -> Option<ItemView>) -> Self {
        let state_list = |path| StateList {
            view: view_of(path),
            items: Vec::new(),
        };
        let state_lists = STATE_LISTS.into_iter().map(state_list).collect();
        Self { mask, state_lists }
    }

    pub(super) fn record_all(&mut self, state: &Value) -> Vec<Change> {
        let mut changes = Vec::new();
        for (state_list, path) in STATE_LISTS.into_iter().enumerate() {
            self.record(state_list, state.at(path), None, &mut changes);
        }
        changes
    }

    /// Looks at the items that are new, and of the old ones at these. With `None`, or if any has gone, at all.
    pub(super) fn record(
        &mut self,
        state_list: usize,
        value: Option<Value>,
        old_ones: Option<Vec<usize>>,
        changes: &mut Vec<Change>,
    ) {
        let list = match value {
            Some(Value::List(list)) => list,
            Some(whole) => return changes.extend(self.record_item(state_list, None, &whole)),
            None => return,
        };
        let known = self.state_lists[state_list].items.len();
        let mut old_ones = match old_ones {
            Some(some) if list.len() >= known => some,
            _ => (0..known).collect(),
        };
        old_ones.retain(|index| *index < known);
        old_ones.sort_unstable();
        old_ones.dedup();
        for index in old_ones.into_iter().chain(known..list.len()) {
            match list.get(index) {
                Some(item) => changes.extend(self.record_item(state_list, Some(index), &item)),
                None => changes.push(Change(
                    Where::StateList(state_list),
                    Some(index),
                    None,
                    None,
                    None,
                )),
            }
        }
        self.state_lists[state_list].items.truncate(list.len());
    }

    /// The newest items whose last version has one of these lines.
    pub(super) fn newest_with(
        &self,
        state_list: usize,
        wanted: &[&str],
        reach: usize,
    ) -> Vec<usize> {
        let newest = self.state_lists[state_list]
            .items
            .iter()
            .enumerate()
            .rev()
            .take(reach);
        let found = newest.filter(|(_, it)| wanted.iter().any(|line| it.lines.contains(line)));
        found.map(|(index, _)| index).collect()
    }

    /// What a patch has written where no list shows it.
    pub(super) fn record_patched(&self, event: Option<&Event>, state: &Value) -> Vec<Change> {
        let Some(Body::StatePatch(patch)) = event.map(|event| &event.body) else {
            return Vec::new();
        };
        let mut changes = Vec::new();
        for operation in patch.operations.iter().take(lines::MAX_LINES) {
            let (path, value) =
                crate::json::follow(state, operation.path.iter().map(String::as_str));
            let is_whole = |it: &Version| it.lines.lines().count() < lines::MAX_LINES;
            let state_list = STATE_LISTS
                .iter()
                .position(|state_list| path.starts_with(state_list));
            let is_shown = state_list
                .is_some_and(|it| self.state_lists[it].items.first().is_none_or(is_whole));
            if let (false, Some(value)) = (is_shown, value) {
                let lines = Edit(0, 0, lines::of_any(&value, self.mask));
                let path = self.mask.apply(&path).into();
                changes.push(Change(Where::Path(path), None, Some(lines), None, None));
            }
        }
        changes
    }

    fn record_item(
        &mut self,
        state_list: usize,
        index: Option<usize>,
        item: &Value,
    ) -> Option<Change> {
        let lines = match STATE_LISTS[state_list] {
            "ephemeralUi" => lines::of_any(item, self.mask),
            _ => lines::of_item(item, self.mask),
        };
        let StateList { view, items } = &mut self.state_lists[state_list];
        let position = index.unwrap_or(0);
        if position == items.len() {
            items.push(Version::default());
        }
        let version = &mut items[position];
        let id = index.map(|index| Step::to_item(item, index).to_string());
        let new_id = id.filter(|id| *id != version.id);
        match &new_id {
            Some(id) => version.id.clone_from(id),
            None if version.lines == lines => return None,
            None => {}
        }
        if version.number.is_multiple_of(WHOLE_EVERY) {
            version.lines.clear();
            version.html.clear();
        }
        version.number += 1;
        let html = view.as_ref().map(|view| {
            let item = match item.get("events") {
                Some(_) => item.clone().newest(NEWEST_SHOWN),
                None => item.clone(),
            };
            let html = view
                .render(&item)
                .to_html(&|it| lines::shown_text(it, self.mask));
            Edit::replace(&mut version.html, html)
        });
        let lines = Edit::replace(&mut version.lines, lines);
        let new_id = new_id.map(|id| self.mask.apply(&id).into());
        Some(Change(
            Where::StateList(state_list),
            index,
            Some(lines),
            html,
            new_id,
        ))
    }
}

impl Edit {
    fn replace(old: &mut String, new: String) -> Self {
        let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b);
        let start = new.floor_char_boundary(same_start.count());
        let ends = old[start..].bytes().rev().zip(new[start..].bytes().rev());
        let same_end = ends.take_while(|(a, b)| a == b).count();
        let end = new.ceil_char_boundary(new.len() - same_end);
        let units = |text: &str| text.encode_utf16().count();
        let edit = Self(
            units(&new[..start]),
            units(&new[end..]),
            new[start..end].into(),
        );
        *old = new;
        edit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_counts_as_javascript_does_and_splits_no_character() {
        for (old, new, expected) in [
            ("", "ab", Edit(0, 0, "ab".into())),
            ("<🚆>", "<🚆 a>", Edit(3, 1, " a".into())),
            ("渡", "温", Edit(0, 0, "温".into())),
            ("aaa", "aa", Edit(2, 0, String::new())),
        ] {
            assert_eq!(Edit::replace(&mut old.into(), new.into()), expected);
        }
    }
}
