//! The field of the state that a failure is about.

use std::sync::LazyLock;

use regex::Regex;

use super::{lines::shown_text, steps::Steps};
use crate::{
    contract::state::STATE,
    diagnostic::Mask,
    finding::{Finding, Subject},
    json::{Value, value_at},
    runner::{FailedField, Place},
    text::pattern,
};

/// The path that `--compare` names, or that an `expect` starts with. Its values are still to be filled in.
pub(super) fn of(finding: &Finding, steps: &Steps) -> Option<FailedField> {
    let path = match &finding.key.as_ref()?.subject {
        Subject::Difference { path, .. } => plain_start(path)?,
        Subject::Assertion { text, .. } => plain_start(text.strip_prefix("expect ")?)?,
        _ => return None,
    };
    Some(FailedField {
        path: path.into(),
        step: steps.failing(finding)?,
        reference: String::new(),
        target: None,
    })
}

/// Names and indices, up to the first call or key of the user's.
fn plain_start(text: &str) -> Option<&str> {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([A-Za-z]+)(?:\.[A-Za-z]+\b|\[-?[0-9]+\])*"));
    let found = PATH.captures(text).filter(|it| STATE.has(&it[1]))?;
    let path = found.get_match().as_str();
    if text[path.len()..].starts_with('(') {
        return Some(path.rsplit_once('.')?.0);
    }
    Some(path)
}

pub(super) fn due_at(step: usize, places: &mut [Place]) -> impl Iterator<Item = &mut FailedField> {
    let fields = places.iter_mut().filter_map(|it| it.field.as_mut());
    fields.filter(move |field| field.step == step)
}

/// The value at a plain path, as short JSON.
pub(super) fn show(state: &Value, path: &str, mask: &Mask) -> String {
    match value_at(state, path) {
        Some(Value::String(text)) => Value::String(shown_text(&text, mask)).to_string(),
        Some(value) => value
            .reborrow()
            .map_texts(&|text| mask.apply(text))
            .preview(),
        None => "nothing".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_assertion_is_about_the_path_that_it_starts_with() {
        let state = serde_json::json!({"messages": [{"text": "a"}, {"text": "b"}]});
        for (condition, expected) in [
            ("messages[-1].text == 'c'", Some(r#"messages[-1].text "b""#)),
            ("messages.len > 2", Some("messages.len 2")),
            ("messages[0].all(true)", Some(r#"messages[0] {"text":"a"}"#)),
            ("messages[2] exists", Some("messages[2] nothing")),
            ("messages[-3] exists", Some("messages[-3] nothing")),
            ("answer.text == ''", None),
        ] {
            let shown = plain_start(condition)
                .map(|path| format!("{path} {}", show(&(&state).into(), path, &Mask::default())));
            assert_eq!(shown.as_deref(), expected);
        }
    }
}
