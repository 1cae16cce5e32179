//! The keys that a scenario can press.

use serde::Serialize;

/// Each key that has a name, with its virtual key code and the text that it types.
const NAMED_KEYS: [(&str, u8, &str); 14] = [
    ("Enter", 13, "\r"),
    ("Tab", 9, ""),
    ("Escape", 27, ""),
    ("Space", 32, " "),
    ("Backspace", 8, ""),
    ("Delete", 46, ""),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Home", 36, ""),
    ("End", 35, ""),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
];
/// Each with its bit in a key event of the browser's protocol.
const MODIFIERS: [(&str, u8); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", SHIFT)];
const SHIFT: u8 = 8;

/// A key with the modifiers that are held, in the terms of a browser's key event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Keystroke {
    pub key: String,
    pub code: String,
    pub windows_virtual_key_code: u8,
    pub text: String,
    pub modifiers: u8,
}

impl Keystroke {
    /// The names of the keys and of the modifiers.
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        let keys = NAMED_KEYS.into_iter().map(|it| it.0);
        keys.chain(MODIFIERS.map(|it| it.0))
    }

    /// Reads `Enter`, `a` or `Shift+Enter`. The error is the part that names no key.
    pub(crate) fn parse(written: &str) -> Result<Self, &str> {
        let mut modifiers = 0;
        let mut name = written;
        while let Some((modifier, rest)) = name.split_once('+').filter(|it| !it.0.is_empty()) {
            let known = MODIFIERS.iter().find(|it| it.0 == modifier);
            modifiers |= known.ok_or(modifier)?.1;
            name = rest;
        }
        let named = NAMED_KEYS.into_iter().find(|it| it.0 == name);
        let (code, number, text) = match (named, name.to_ascii_uppercase().as_bytes()) {
            (Some((_, number, text)), _) => (name.into(), number, text),
            (None, &[letter @ b'A'..=b'Z']) => (format!("Key{}", char::from(letter)), letter, name),
            (None, &[digit @ b'0'..=b'9']) => (format!("Digit{name}"), digit, name),
            (None, _) if name.chars().count() == 1 => (String::new(), 0, name),
            (None, _) => return Err(name),
        };
        let is_shortcut = modifiers & !SHIFT != 0;
        Ok(Self {
            key: if name == "Space" { text } else { name }.into(),
            code,
            windows_virtual_key_code: number,
            text: if is_shortcut { "" } else { text }.into(),
            modifiers,
        })
    }

    pub(crate) fn enter() -> Self {
        Self::parse("Enter").expect("Enter is a named key")
    }

    pub(crate) fn escape() -> Self {
        Self::parse("Escape").expect("Escape is a named key")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_types_nothing() {
        let read = |written| Keystroke::parse(written).map(|it| (it.code, it.text, it.modifiers));
        assert_eq!(read("Shift+Enter"), Ok(("Enter".into(), "\r".into(), 8)));
        assert_eq!(read("Control+a"), Ok(("KeyA".into(), String::new(), 2)));
        assert_eq!(read("Shift++"), Ok((String::new(), "+".into(), 8)));
        assert_eq!(read("Ctrl+a"), Err("Ctrl"));
        assert_eq!(read("Return"), Err("Return"));
    }
}
