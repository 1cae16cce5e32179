//! Large output belongs behind a ref.

use super::Event;
use crate::{
    finding::{Finding, Rule},
    json::Value,
};

const LIMIT: usize = 32_000;

pub(super) fn check(event: &Event, is_error: bool, findings: &mut Vec<Finding>) {
    // Written out compactly, a number such as `1e20` is at most five times as long.
    if event.json.text().len() * 6 <= LIMIT {
        return;
    }
    for (key, value) in event.json.members() {
        let (rule, text) = match &*key {
            "payload" => (Rule::PayloadTooLarge, Value::from(value).to_string().into()),
            "detail" | "title" => (Rule::TextTooLarge, value.as_str().unwrap_or_default()),
            _ => continue,
        };
        let length = text.encode_utf16().count();
        if length > LIMIT {
            let what = if event.wire.is_some() {
                "content".into()
            } else {
                format!("`{key}`")
            };
            let message = format!(
                "the {what} of {} is {length} UTF-16 units long; the limit is {LIMIT}",
                event.word()
            );
            findings.push(Finding::error(rule, message).error_if(is_error).blame_part(
                event,
                value,
                "sent inline",
            ));
        }
    }
}
