//! One change to a JSON value: how it is applied, written and read.

use std::fmt;

use serde_json::Value;

/// What happens at one place in a value.
#[derive(Debug, PartialEq)]
pub(super) struct Change {
    pub path: Vec<PathStep>,
    pub edit: Edit,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum PathStep {
    Key(String),
    Index(usize),
}

#[derive(Debug, PartialEq)]
pub(super) enum Edit {
    /// `= VALUE`
    Set(Value),
    /// `+= TEXT`, at the end of a string.
    Append(String),
    /// `+ VALUE`, in a list. Later items move down.
    Insert(Value),
    /// `-`
    Remove,
}

impl Change {
    /// `None` if the value has no such place.
    pub(super) fn apply(&self, root: &mut Value) -> Option<()> {
        let (last, above) = self.path.split_last()?;
        let mut parent = root;
        for step in above {
            parent = step.enter(parent)?;
        }
        match (&self.edit, parent, last) {
            (Edit::Set(value), Value::Object(object), PathStep::Key(key)) => {
                object.insert(key.clone(), value.clone());
            }
            (Edit::Set(value), parent, _) => *last.enter(parent)? = value.clone(),
            (Edit::Append(more), parent, _) => match last.enter(parent)? {
                Value::String(text) => *text += more,
                _ => return None,
            },
            (Edit::Insert(value), Value::Array(list), &PathStep::Index(at)) if at <= list.len() => {
                list.insert(at, value.clone());
            }
            (Edit::Remove, Value::Array(list), &PathStep::Index(at)) if at < list.len() => {
                list.remove(at);
            }
            (Edit::Remove, Value::Object(object), PathStep::Key(key)) => {
                object.shift_remove(key)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Reads what `Display` writes. A `#` after it starts a comment.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (root, mut rest) = take_name(line)?;
        let mut path = vec![PathStep::Key(root.into())];
        while let Some((step, after)) = PathStep::take(rest) {
            path.push(step);
            rest = after;
        }
        let (edit, rest) = if let Some(rest) = rest.strip_prefix(" -") {
            (Edit::Remove, rest)
        } else {
            let (sign, rest) = rest.strip_prefix(' ')?.split_once(' ')?;
            match (sign, take_json(rest)?) {
                ("=", (value, rest)) => (Edit::Set(value), rest),
                ("+", (value, rest)) => (Edit::Insert(value), rest),
                ("+=", (Value::String(text), rest)) => (Edit::Append(text), rest),
                _ => return None,
            }
        };
        is_only_a_comment(rest).then_some(Self { path, edit })
    }
}

impl PathStep {
    pub(super) fn get<'j>(&self, value: &'j Value) -> Option<&'j Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }

    fn enter<'j>(&self, value: &'j mut Value) -> Option<&'j mut Value> {
        match self {
            Self::Key(key) => value.get_mut(key),
            Self::Index(index) => value.get_mut(index),
        }
    }

    /// The step that a text starts with, and the rest of that text.
    fn take(text: &str) -> Option<(Self, &str)> {
        if let Some(text) = text.strip_prefix('.') {
            let (name, rest) = take_name(text)?;
            return Some((Self::Key(name.into()), rest));
        }
        let (inside, rest) = take_json(text.strip_prefix('[')?)?;
        let step = match inside {
            Value::String(key) => Self::Key(key),
            number => Self::Index(number.as_u64()?.try_into().ok()?),
        };
        Some((step, rest.strip_prefix(']')?))
    }
}

/// In the spec language's notation.
pub(super) fn path_text(path: &[PathStep]) -> String {
    let mut text = String::new();
    for step in path {
        text += &match step {
            PathStep::Key(key) if take_name(key) == Some((key, "")) => format!(".{key}"),
            PathStep::Key(key) => format!("[{}]", Value::from(key.as_str())),
            PathStep::Index(index) => format!("[{index}]"),
        };
    }
    text.trim_start_matches('.').into()
}

/// The JSON value that a text starts with, and the rest of that text.
pub(super) fn take_json(text: &str) -> Option<(Value, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

/// Whether the rest of a line says nothing.
pub(super) fn is_only_a_comment(rest: &str) -> bool {
    matches!(rest.trim_start().chars().next(), None | Some('#'))
}

fn take_name(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &text[..text.len() - rest.len()];
    (!name.is_empty()).then_some((name, rest))
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let path = path_text(&self.path);
        match &self.edit {
            Edit::Set(value) => write!(formatter, "{path} = {value}"),
            Edit::Append(text) => write!(formatter, "{path} += {}", Value::from(text.as_str())),
            Edit::Insert(value) => write!(formatter, "{path} + {value}"),
            Edit::Remove => write!(formatter, "{path} -"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_line_that_is_damaged_or_does_not_fit_is_refused() {
        let outcome = |line| {
            let mut root = json!({"a": ["x", 1]});
            Change::parse(line).map(|change| change.apply(&mut root).is_some())
        };
        assert_eq!(outcome(r##"a[0] += "#" # why"##), Some(true));
        for line in ["a[3] + 1", "a[2] -", "a[1] += \"x\"", "b.c = 1", "a.b = 1"] {
            assert_eq!(outcome(line), Some(false), "{line}");
        }
        for line in [
            "a", "a = ", "a = 1 2", "a[-1] -", "a += 1", "=======", "a -1",
        ] {
            assert_eq!(outcome(line), None, "{line}");
        }
    }
}
