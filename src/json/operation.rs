//! The form of one RFC 6902 operation.

use super::{RawJson, SharedJson};
use crate::text::{Span, quote};

/// The steps of a JSON Pointer, unescaped.
pub(crate) type Pointer = Vec<String>;

/// One operation of a JSON Patch.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub path: Pointer,
    pub action: Action,
    pub span: Span,
}

/// What an operation does at its path.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Add(SharedJson),
    Replace(SharedJson),
    Test(SharedJson),
    Remove,
    Move { from: Pointer },
    Copy { from: Pointer },
}

impl Operation {
    pub(crate) const NAMES: [&'static str; 6] =
        ["add", "remove", "replace", "move", "copy", "test"];

    /// The error says what is wrong with the operation's form, to follow "an operation that".
    pub(crate) fn read(written: &SharedJson) -> Result<Self, String> {
        let json = written.json();
        if !json.is_object() {
            return Err(format!("is {}, not an object", json.kind()));
        }
        let value = || match json.member("value") {
            Some(value) => Ok(written.keep(value)),
            None => Err("has no `value`"),
        };
        let action = match json.string("op").as_deref() {
            Some("add") => Action::Add(value()?),
            Some("replace") => Action::Replace(value()?),
            Some("test") => Action::Test(value()?),
            Some("remove") => Action::Remove,
            Some("move") => Action::Move {
                from: read_pointer(json, "from")?,
            },
            Some("copy") => Action::Copy {
                from: read_pointer(json, "from")?,
            },
            Some(other) => return Err(format!("has the unknown `op` {}", quote(other))),
            None => return Err("has no `op`".into()),
        };
        Ok(Self {
            path: read_pointer(json, "path")?,
            action,
            span: written.span(),
        })
    }

    /// Its `op`.
    pub(crate) fn name(&self) -> &'static str {
        match self.action {
            Action::Add(_) => "add",
            Action::Replace(_) => "replace",
            Action::Test(_) => "test",
            Action::Remove => "remove",
            Action::Move { .. } => "move",
            Action::Copy { .. } => "copy",
        }
    }

    pub(crate) fn value(&self) -> Option<&SharedJson> {
        match &self.action {
            Action::Add(value) | Action::Replace(value) | Action::Test(value) => Some(value),
            _ => None,
        }
    }

    /// Where a `move` or `copy` takes its value from.
    pub(crate) fn from(&self) -> Option<&Pointer> {
        match &self.action {
            Action::Move { from } | Action::Copy { from } => Some(from),
            _ => None,
        }
    }

    /// Its `path`, and its `from` if it has one.
    pub(crate) fn pointers(&self) -> impl Iterator<Item = &Pointer> {
        std::iter::once(&self.path).chain(self.from())
    }

    pub(crate) fn pointers_mut(&mut self) -> impl Iterator<Item = &mut Pointer> {
        let from = match &mut self.action {
            Action::Move { from } | Action::Copy { from } => Some(from),
            _ => None,
        };
        std::iter::once(&mut self.path).chain(from)
    }

    /// The places that the operation changes.
    pub(crate) fn written(&self) -> Vec<&Pointer> {
        match &self.action {
            Action::Test(_) => Vec::new(),
            Action::Move { from } => vec![&self.path, from],
            _ => vec![&self.path],
        }
    }

    /// How many items it may add to lists, or take out of them.
    pub(crate) fn shifts(&self) -> usize {
        if matches!(self.action, Action::Replace(_)) {
            return 0;
        }
        let names_an_item = |step: &&String| *step == "-" || list_index(step).is_some();
        let last_steps = self.written().into_iter().filter_map(|path| path.last());
        last_steps.filter(names_an_item).count()
    }
}

/// A pointer as RFC 6901 writes it.
pub(crate) fn pointer_text(path: &[String]) -> String {
    let mut text = String::new();
    for step in path {
        text.push('/');
        text += &step.replace('~', "~0").replace('/', "~1");
    }
    text
}

/// The index that a step names. `01` and `+1` name none.
pub(super) fn list_index(step: &str) -> Option<usize> {
    let index: usize = step.parse().ok()?;
    (index.to_string() == step).then_some(index)
}

fn read_pointer(operation: RawJson, key: &str) -> Result<Pointer, String> {
    let Some(text) = operation.string(key) else {
        return Err(format!("has no `{key}`"));
    };
    let mut after_tildes = text.split('~').skip(1);
    let has_bad_escape = after_tildes.any(|rest| !rest.starts_with(['0', '1']));
    if has_bad_escape || !(text.is_empty() || text.starts_with('/')) {
        return Err(format!(
            "has the `{key}` {}, which is not a JSON Pointer such as \"/a/0\"",
            quote(&text)
        ));
    }
    let unescape = |step: &str| step.replace("~1", "/").replace("~0", "~");
    Ok(text.split('/').skip(1).map(unescape).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(operation: &str, expected: Result<&[&str], &str>) {
        match (Operation::read(&SharedJson::of(operation)), expected) {
            (Ok(read), Ok(path)) => assert_eq!(read.path, path),
            (read, expected) => assert_eq!(read.err().as_deref(), expected.err()),
        }
    }

    #[test]
    fn reads_the_form_or_says_what_is_wrong_with_it() {
        check(
            r#"{"op": "remove", "path": "/a~1b/~01"}"#,
            Ok(&["a/b", "~1"]),
        );
        check(r#"{"op": "add", "path": "", "value": null}"#, Ok(&[]));
        check(r#"{"op": "add", "path": ""}"#, Err("has no `value`"));
        check(r#"{"op": "move", "path": "/a"}"#, Err("has no `from`"));
        check("[]", Err("is a list, not an object"));
    }
}
