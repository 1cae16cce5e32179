//! A child's state, kept up to date from the changes that it sends.

use std::{collections::BTreeMap, rc::Rc};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::contract::{
    Events, Type,
    state::{LONG_LISTS, STATE},
};

/// How a value differs from what was sent before.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Change {
    List {
        length: usize,
        /// The items that are new or different, each after its index, in order.
        items: Vec<(usize, Value)>,
    },
    Object {
        keys: Vec<String>,
        members: BTreeMap<String, Change>,
    },
    Whole {
        value: Value,
    },
}

/// The state as of the child's last step.
#[derive(Default)]
pub(super) struct KeptState {
    pub state: Rc<Value>,
    /// The long lists that the last step left as they were, but for new items.
    pub grown_lists: Vec<&'static [&'static str]>,
    /// The state is known to be of the contract's type.
    pub has_shape: bool,
}

impl KeptState {
    /// `None` if the change does not fit the state, or gives no object.
    pub(super) fn take(&mut self, change: Option<Change>) -> Option<()> {
        self.grown_lists = LONG_LISTS.into();
        if let Some(change) = change {
            self.grown_lists
                .retain(|path| change.only_adds_to(path, &self.state));
            self.has_shape &= change.keeps_type(Type::Record(&STATE));
            change.apply(Rc::make_mut(&mut self.state))?;
        }
        self.state.is_object().then_some(())
    }
}

impl Change {
    /// `None` if the change does not fit what was sent before.
    fn apply(self, target: &mut Value) -> Option<()> {
        *target = match (self, target.take()) {
            (Self::Whole { value }, _) => value,
            (Self::List { length, items }, before) => {
                let mut list = match before {
                    Value::Array(list) => list,
                    _ => Vec::new(),
                };
                list.truncate(length);
                for (index, item) in items {
                    if index == list.len() {
                        list.push(item);
                    } else {
                        *list.get_mut(index)? = item;
                    }
                }
                (list.len() == length).then_some(list)?.into()
            }
            (Self::Object { keys, mut members }, mut before) => {
                let mut object = Map::new();
                for key in keys {
                    let old = before.get_mut(&key).map(Value::take);
                    let member = match members.remove(&key) {
                        Some(change) => {
                            let mut member = old.unwrap_or_default();
                            change.apply(&mut member)?;
                            member
                        }
                        None => old?,
                    };
                    object.insert(key, member);
                }
                object.into()
            }
        };
        Some(())
    }

    /// Whether the list at `path` in `before` keeps all its items as they are.
    fn only_adds_to(&self, path: &[&str], before: &Value) -> bool {
        match (self, path) {
            (Self::List { length, items }, []) => before.as_array().is_some_and(|old| {
                *length >= old.len() && items.iter().all(|(index, _)| *index >= old.len())
            }),
            (Self::Object { keys, members }, [key, rest @ ..]) => match members.get(*key) {
                Some(change) => change.only_adds_to(rest, &before[key]),
                None => keys.iter().any(|kept| kept == key),
            },
            _ => false,
        }
    }

    /// Whether a value of the type surely stays one. If not, all of it must be looked at.
    fn keeps_type(&self, ty: Type) -> bool {
        let fits =
            |ty: Type, value: &Value| ty.type_error(&value.into(), Events::Skipped).is_none();
        match (self, ty) {
            (_, Type::Any) => true,
            (Self::Whole { value }, _) => fits(ty, value),
            (Self::List { items, .. }, Type::List(item)) => {
                items.iter().all(|(_, value)| fits(*item, value))
            }
            (Self::Object { keys, members }, Type::Record(_) | Type::Map(_)) => {
                let lacks_a_field = matches!(ty, Type::Record(shape) if shape.fields.iter().any(|field| field.is_required && !keys.iter().any(|key| key == field.name)));
                let is_null = |change: &Self| matches!(change, Self::Whole { value: Value::Null });
                !lacks_a_field
                    && members
                        .iter()
                        .all(|(key, change)| !is_null(change) && change.keeps_type(ty.part(key)))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn change(json: Value) -> Change {
        serde_json::from_value(json).unwrap()
    }

    fn of_timeline(list: &Value) -> Change {
        change(json!({"keys": ["timeline"], "members": {"timeline": list}}))
    }

    #[test]
    fn members_and_items_come_change_and_go() {
        let mut state = json!({"gone": 1, "kept": [1], "list": [1, 2, 3]});
        let members = json!({"list": {"length": 2, "items": [[1, null]]}, "new": {"value": null}});
        change(json!({"keys": ["new", "kept", "list"], "members": members}))
            .apply(&mut state)
            .unwrap();
        assert_eq!(
            state.to_string(),
            r#"{"new":null,"kept":[1],"list":[1,null]}"#
        );
    }

    #[test]
    fn a_change_that_leaves_a_hole_is_refused() {
        for broken in [
            json!({"length": 3, "items": [[2, 0]]}),
            json!({"length": 1_000_000_000_000_u64, "items": []}),
            json!({"keys": ["unsent"], "members": {}}),
        ] {
            assert_eq!(change(broken).apply(&mut json!([1])), None);
        }
    }

    #[test]
    fn a_list_only_grows_if_no_old_item_changes_or_goes() {
        let before = json!({"timeline": [1, 2]});
        let only_adds = |list| of_timeline(&list).only_adds_to(&["timeline"], &before);
        assert!(only_adds(json!({"length": 3, "items": [[2, 3]]})));
        assert!(!only_adds(json!({"length": 3, "items": [[0, 0], [2, 3]]})));
        assert!(!only_adds(json!({"length": 1, "items": []})));
        assert!(!only_adds(json!({"value": null})));
    }

    #[test]
    fn a_wrong_item_or_a_lost_field_may_break_the_type() {
        let timeline = Type::Record(&STATE).part("timeline");
        assert!(change(json!({"length": 0, "items": []})).keeps_type(timeline));
        assert!(!change(json!({"length": 1, "items": [[0, {}]]})).keeps_type(timeline));
        assert!(!of_timeline(&json!({"length": 0, "items": []})).keeps_type(Type::Record(&STATE)));
    }
}
