//! What a page is given to log in with. It may show or throw any of it, and no report may.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::secret::{Secrets, is_worth_masking};

/// A value of this length with no space in it is no word.
const LONGER_THAN_A_WORD: usize = 20;

/// `values` are those of cookies, of local storage and of the page's address.
pub(super) fn among(values: impl IntoIterator<Item = String>) -> Secrets {
    let mut secrets = Secrets::default();
    for value in values {
        add(
            &percent_decode_str(&value).decode_utf8_lossy(),
            &mut secrets,
        );
        add(&value, &mut secrets);
    }
    secrets
}

/// A token is masked even in part. A setting shares its words with our messages, and is masked only whole.
fn add(value: &str, secrets: &mut Secrets) {
    if !is_worth_masking(value) {
        return;
    }
    let is_structured = match serde_json::from_str(value) {
        Ok(json @ (Value::Object(_) | Value::Array(_) | Value::String(_))) => {
            add_strings_of(&json, secrets);
            true
        }
        _ => value.contains(char::is_whitespace) || value.starts_with("http"),
    };
    let is_no_word = value.len() >= LONGER_THAN_A_WORD || value.contains(char::is_numeric);
    if is_no_word && !is_structured {
        secrets.values.insert(value.into());
    } else {
        secrets.private_values.insert(value.into());
    }
}

fn add_strings_of(json: &Value, secrets: &mut Secrets) {
    match json {
        Value::String(text) => add(text, secrets),
        Value::Array(items) => items.iter().for_each(|it| add_strings_of(it, secrets)),
        Value::Object(members) => members.values().for_each(|it| add_strings_of(it, secrets)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Mask;

    #[test]
    fn a_token_is_hidden_even_in_part_and_a_setting_only_whole() {
        let values = [
            r#"{"user": {"id": "walrus-4471-otter"}}"#,
            "collapsed",
            "dark",
        ];
        let mask = Mask::new(&among(values.map(String::from)));
        assert_eq!(
            mask.apply("walrus-4471 collapsed, collapse dark"),
            "*********** *********, collapse dark"
        );
    }
}
