//! What the first version of the baseline keeps of a field that differs from the reference's: one
//! digest of every value that the target has given it since.

use crate::{contract::state::LONG_LISTS, json::Value, text::digest, view::Frame};

pub(super) struct FieldDigest {
    pub digest: String,
    /// The path of the long list that the field holds, if any.
    long_list: Option<&'static [&'static str]>,
    /// The long list's leading items in canonical form, with commas between.
    items: String,
    item_count: usize,
}

impl FieldDigest {
    pub(super) fn starting_with(field: &str, value: &Value) -> Self {
        Self {
            digest: digest(&value.canonical()),
            long_list: LONG_LISTS.into_iter().find(|path| path[0] == field),
            items: String::new(),
            item_count: 0,
        }
    }

    /// Is told of each frame, since the target may have changed an old item.
    pub(super) fn notice(&mut self, frame: &dyn Frame) {
        if self
            .long_list
            .is_some_and(|it| !frame.has_only_added_to(it))
        {
            self.items.clear();
            self.item_count = 0;
        }
    }

    pub(super) fn add(&mut self, value: &Value) {
        let canonical = self.canonical(value);
        self.digest = digest(&format!("{}{canonical}", self.digest));
    }

    /// Equal to [`Value::canonical`], but reads each item of the long list once.
    fn canonical(&mut self, value: &Value) -> String {
        match self.long_list {
            Some(path) => self.canonical_along(&path[1..], value),
            None => value.canonical(),
        }
    }

    fn canonical_along(&mut self, path: &[&str], value: &Value) -> String {
        match (path, value) {
            ([], Value::List(list)) => {
                for item in (self.item_count..list.len()).filter_map(|index| list.get(index)) {
                    if !self.items.is_empty() {
                        self.items.push(',');
                    }
                    self.items += &item.canonical();
                }
                self.item_count = list.len();
                format!("[{}]", self.items)
            }
            ([step, rest @ ..], Value::Object(_)) => {
                let mut entries = value.entries();
                entries.sort_by(|left, right| left.0.cmp(&right.0));
                let mut members = Vec::new();
                for (key, member) in entries {
                    let text = if key == *step {
                        self.canonical_along(rest, &member)
                    } else {
                        member.canonical()
                    };
                    members.push(format!("{}:{text}", serde_json::Value::from(key)));
                }
                format!("{{{}}}", members.join(","))
            }
            _ => value.canonical(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn its_canonical_form_is_the_usual_one() {
        let mut history = FieldDigest::starting_with("readModel", &Value::Null);
        for events in [
            json!([]),
            json!([{"b": 1.0, "a": "\""}]),
            json!([{"b": 1.0, "a": "\""}, 2]),
        ] {
            let field = json!({"z": 1, "events": events, "a": {"y": 1, "x": 2}});
            let field = Value::from(&field);
            assert_eq!(history.canonical(&field), field.canonical());
        }
    }
}
