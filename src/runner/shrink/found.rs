//! Whether an assertion still misses in the same way. Most of them also fail on a stream that has too little.

use std::mem::discriminant;

use crate::{finding::Finding, json::RawJson};

/// What an assertion found.
#[derive(PartialEq)]
pub(super) enum Value {
    /// With the reason, such as that a list is too short.
    Nothing(String),
    Number(f64),
    /// As JSON. So is a list.
    Text(String),
    List(String),
    /// An object, a list of them, or several values.
    Other,
    /// An empty text or list, a boolean or `null`.
    Plain(String),
}

impl Value {
    pub(super) fn of(finding: &Finding) -> Self {
        let found = finding.key.as_ref().map_or("", |key| &key.found.first);
        match finding.message.split_once("found nothing") {
            Some((_, reason)) if found == "nothing" => Self::Nothing(reason.into()),
            _ => Self::read(found),
        }
    }

    fn read(found: &str) -> Self {
        match RawJson::parse(found) {
            None => Self::Other,
            Some(json) if json.is_object() || json.items().any(RawJson::is_object) => Self::Other,
            Some(json) if json.is_list() && found != "[]" => Self::List(found.into()),
            Some(json) if json.is_string() && found != "\"\"" => Self::Text(found.into()),
            Some(json) => match json.as_number() {
                Some(number) => Self::Number(number),
                None => Self::Plain(found.into()),
            },
        }
    }

    pub(super) fn has_kind_of(&self, cut: &Self) -> bool {
        match self {
            Self::Plain(_) => self == cut,
            _ => discriminant(self) == discriminant(cut),
        }
    }

    /// Whether `cut`, which a cut stream gave, still shows what was wrong with this value.
    /// `wanted` is the assertion as it was written.
    pub(super) fn misses_like(&self, cut: &Self, wanted: &str) -> bool {
        if self == cut {
            return true;
        }
        // Such an assertion fails by what a stream has, so no cut can make it fail.
        let mut words = wanted.split_whitespace();
        if words.any(|word| matches!(word, "not" | "!=" | "absent")) {
            return self.has_kind_of(cut);
        }
        match (self, cut) {
            (Self::Number(whole), Self::Number(cut)) => {
                let bound = last_number_in(wanted).unwrap_or(0.0);
                *whole > bound && *cut > bound
            }
            (Self::Text(whole), Self::Text(cut)) | (Self::List(whole), Self::List(cut)) => {
                // It must go far enough to part from what is wanted.
                let start = &cut[..cut.len() - 1];
                let bare = |text: &str| text.replace('\'', "\"").replace(' ', "");
                whole.starts_with(start) && !bare(wanted).contains(&bare(start))
            }
            _ => false,
        }
    }
}

fn last_number_in(text: &str) -> Option<f64> {
    let mut words = text.split_whitespace().rev();
    words.find_map(|word| RawJson::parse(word)?.as_number())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_value_must_still_show_the_mistake() {
        let greeting = r#"expect text == "Good day""#;
        let statuses = r#"expect list == ["a", "b"]"#;
        for (wanted, whole, cut, expected) in [
            (greeting, r#""Good night all""#, r#""Good night""#, true),
            (greeting, r#""Good night all""#, r#""Good""#, false),
            (greeting, r#""Good night all""#, r#""all""#, false),
            (greeting, r#""Good night all""#, r#""""#, false),
            (greeting, r#""Good night all""#, "nothing", false),
            ("expect text not contains 'b'", r#""a b""#, r#""b""#, true),
            (statuses, r#"["a","c","d"]"#, r#"["a","c"]"#, true),
            (statuses, r#"["a","c","d"]"#, r#"["a"]"#, false),
            ("expect list.len == 3", "9", "4", true),
            ("expect list.len == 3", "9", "2", false),
            ("expect list.len == 3", "2", "1", false),
            ("expect list.len == 3", "2", "2", true),
        ] {
            let misses_alike = Value::read(whole).misses_like(&Value::read(cut), wanted);
            assert_eq!(misses_alike, expected, "{wanted}: {whole}, {cut}");
        }
    }
}
