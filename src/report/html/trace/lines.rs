//! A part of the state as lines of text: a path, a tab, and the JSON of the scalar there.

use std::{borrow::Cow, fmt::Write};

use crate::{
    diagnostic::Mask,
    json::{Value, path_step},
};

pub(super) const MAX_LINES: usize = 300;
/// Of a longer text, between one and two times this much of the end is shown.
const TEXT_STRIDE: usize = 1000;
/// These repeat the event or other fields, or change with every event.
const LEFT_OUT: [&str; 9] = [
    "source",
    "refs",
    "eventIds",
    "sourceEventId",
    "createdAt",
    "entryId",
    "sequence",
    "latestEventId",
    "latestSequence",
];
/// The length of these tells that an event has touched the item.
const COUNTED: [&str; 2] = ["events", "sourceEventIds"];

/// The lines of an item of the contract.
pub(super) fn of_item(item: &Value, mask: &Mask) -> String {
    let Value::Object(object) = item else {
        return of_any(item, mask);
    };
    let mut walk = Walk::new(mask);
    for (key, field) in object.entries() {
        match &field {
            _ if LEFT_OUT.contains(&&*key) || key == "eventCount" => {}
            Value::List(list) if COUNTED.contains(&&*key) => {
                let _ = writeln!(walk.lines, "#{key}\t{}", list.len());
            }
            _ => walk.member(&key, &field),
        }
    }
    walk.lines
}

/// The lines of a value whose fields are the user's own.
pub(super) fn of_any(value: &Value, mask: &Mask) -> String {
    let mut walk = Walk::new(mask);
    walk.visit(value);
    walk.lines
}

/// The masked end of a text, which is where a streamed one changes. Its start moves only now and
/// then, so that one version is mostly a small edit of the last.
pub(super) fn shown_text<'t>(text: &'t str, mask: &Mask) -> Cow<'t, str> {
    let strides = (text.len() / TEXT_STRIDE).saturating_sub(1);
    if strides == 0 {
        return mask.apply(text);
    }
    let start = text.floor_char_boundary(strides * TEXT_STRIDE);
    format!("…{}", mask.apply_to_part(text, start..text.len())).into()
}

struct Walk<'m> {
    mask: &'m Mask,
    /// Of the value that is being visited.
    path: String,
    lines: String,
    room: usize,
}

impl<'m> Walk<'m> {
    fn new(mask: &'m Mask) -> Self {
        Self {
            mask,
            path: String::new(),
            lines: String::with_capacity(256),
            room: MAX_LINES,
        }
    }

    fn visit(&mut self, value: &Value) {
        match value {
            _ if self.room == 0 => {}
            Value::List(list) => {
                for (index, item) in list.iter().enumerate().take(self.room) {
                    self.descend(&format!("[{index}]"), &item);
                }
            }
            Value::Object(object) => {
                for (key, field) in object.entries() {
                    self.member(&self.mask.apply(&key), &field);
                }
            }
            Value::String(text) => self.add(&Value::String(shown_text(text, self.mask))),
            scalar => {
                let mask = self.mask;
                self.add(&scalar.clone().reborrow().map_texts(&|it| mask.apply(it)));
            }
        }
    }

    fn member(&mut self, key: &str, value: &Value) {
        self.descend(&path_step(key), value);
    }

    fn descend(&mut self, step: &str, value: &Value) {
        let length = self.path.len();
        self.path.push_str(step);
        self.visit(value);
        self.path.truncate(length);
    }

    fn add(&mut self, scalar: &Value) {
        self.room -= 1;
        let _ = writeln!(self.lines, "{}\t{scalar}", self.path);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_item_of_the_contract_has_fields_left_out() {
        let value = json!({"a": {"b": ["x\n"]}, "refs": [1], "events": [{}, {}]});
        let (value, mask) = (Value::from(&value), Mask::default());
        assert_eq!(of_item(&value, &mask), ".a.b[0]\t\"x\\n\"\n#events\t2\n");
        assert_eq!(of_any(&value, &mask), ".a.b[0]\t\"x\\n\"\n.refs[0]\t1\n");
    }

    #[test]
    fn a_secret_across_the_cut_of_a_long_text_is_masked() {
        let text = format!(
            "{}ghp_walrus4471walrus4471{}",
            " ".repeat(990),
            " ".repeat(1000)
        );
        let shown = shown_text(&text, &Mask::default());
        assert_eq!(shown.trim_end(), "…**************");
    }
}
