//! A state as a snapshot has it: masked, and without the items that have not changed since the last step.

use serde_json::Map;

use super::dom;
use crate::{
    diagnostic::Mask,
    json::{List, Value},
    view::{Frame, UnchangedItems},
};

/// What stands for the value of a field that has a secret's name.
const HIDDEN: &str = "********";

/// Reads the state of one frame.
pub(super) struct StateReader<'r> {
    frame: &'r dyn Frame,
    mask: &'r Mask,
    unchanged: UnchangedItems,
    /// A flag such as `hasSubagents` has changed, so the view may show old items for the first time.
    has_flag_changed: bool,
}

impl<'r> StateReader<'r> {
    pub(super) fn new(frame: &'r dyn Frame, mask: &'r Mask) -> Self {
        Self {
            frame,
            mask,
            unchanged: UnchangedItems::default(),
            has_flag_changed: false,
        }
    }

    /// `before` is the whole state of the last step.
    pub(super) fn read(&mut self, before: &serde_json::Value) -> serde_json::Value {
        self.field(&[], &self.frame.state(), before)
    }

    /// The items that were left out, and whose elements the view had before.
    pub(super) fn unchanged_in_view(self) -> UnchangedItems {
        if self.has_flag_changed {
            return UnchangedItems::default();
        }
        self.unchanged
    }

    /// A value to which only keys lead.
    fn field(
        &mut self,
        path: &[&str],
        value: &Value,
        before: &serde_json::Value,
    ) -> serde_json::Value {
        let name = path.last().copied().unwrap_or_default();
        match (value, before) {
            (Value::Object(_), serde_json::Value::Object(_)) => {
                let mut object = Map::new();
                for (key, member) in value.entries() {
                    let shown_key = self.masked_key(&key, before);
                    let member =
                        self.field(&[path, &[&key]].concat(), &member, &before[&shown_key]);
                    object.insert(shown_key, member);
                }
                object.into()
            }
            (Value::List(list), serde_json::Value::Array(before)) => self.list(path, list, before),
            _ => {
                self.has_flag_changed |= matches!(value, Value::Bool(flag) if before != flag);
                self.masked(value, name, before)
            }
        }
    }

    fn list(
        &mut self,
        path: &[&str],
        list: &List,
        before: &[serde_json::Value],
    ) -> serde_json::Value {
        let count = if self.frame.has_only_added_to(path) {
            before.len()
        } else {
            let pairs = list.iter().zip(before);
            pairs
                .take_while(|(item, before)| is_same(item, before))
                .count()
        };
        let mut items = Vec::new();
        if count > 0 {
            self.unchanged.insert(path.join("."), count);
            items.push(dom::unchanged(count));
        }
        let name = path.last().copied().unwrap_or_default();
        for index in count..list.len() {
            let before = before.get(index).unwrap_or(&serde_json::Value::Null);
            items.extend(list.get(index).map(|item| self.masked(&item, name, before)));
        }
        items.into()
    }

    /// `name` is that of the field that holds the value. A target may have secrets that are in no event.
    /// A text that `before` has at the same place is not searched again.
    fn masked(&self, value: &Value, name: &str, before: &serde_json::Value) -> serde_json::Value {
        match value {
            Value::String(text) if before == &**text => before.clone(),
            Value::String(text) if self.mask.hides_member(name, text) => HIDDEN.into(),
            Value::String(text) => self.mask.apply(text).into(),
            Value::Number(_) if self.mask.hides_number(name, &value.to_string()) => HIDDEN.into(),
            Value::List(list) => {
                let item = |(index, item)| self.masked(&item, name, &before[index]);
                list.iter().enumerate().map(item).collect()
            }
            Value::Object(_) => {
                let mut object = Map::new();
                for (key, member) in value.entries() {
                    let member = self.masked(&member, &key, &before[&*key]);
                    object.insert(self.masked_key(&key, before), member);
                }
                object.into()
            }
            other => other.to_json(),
        }
    }

    fn masked_key(&self, key: &str, before: &serde_json::Value) -> String {
        match before.get(key) {
            Some(_) => key.into(),
            None => self.mask.apply(key).into(),
        }
    }
}

/// As `Value::is_exactly`, but faster, since it does not sort the keys.
fn is_same(value: &Value, stored: &serde_json::Value) -> bool {
    match (value, stored) {
        (Value::String(text), serde_json::Value::String(stored)) => text == stored,
        (Value::List(list), serde_json::Value::Array(stored)) => {
            list.len() == stored.len() && list.iter().zip(stored).all(|(a, b)| is_same(&a, b))
        }
        (Value::Object(_), serde_json::Value::Object(stored)) => {
            let members = value.entries();
            members.len() == stored.len()
                && members
                    .iter()
                    .all(|(key, a)| stored.get(&**key).is_some_and(|b| is_same(a, b)))
        }
        (Value::Null | Value::Bool(_) | Value::Number(_), _) => value.to_json() == *stored,
        _ => false,
    }
}
