//! How a baseline tells one failure from another.
//!
//! Baseline files store what these types print, so that text must not change.

use std::fmt;

use super::Code;
use crate::text::digest;

/// Comes before [`Found::history`].
const HISTORY: &str = ", then #";

/// What was checked and what was found, in words that do not change with the message.
#[derive(Clone, Debug, Default)]
pub(crate) struct Key {
    pub subject: Subject,
    pub found: Found,
}

/// What was checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// Something that a built-in check names itself: a field, an element, an operation.
    Named(String),
    /// An assertion, as the spec has it.
    Assertion { moment: Moment, text: String },
    /// A path in the state, and the event after which it first differs from the reference's.
    Difference { after: String, path: String },
    /// A finding that must occur, at the event with this id if there is one.
    Rejection { code: Code, at: Option<String> },
}

/// When an assertion must hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Moment {
    End,
    /// After the event with this id.
    After(String),
    Always,
}

/// What was found. A failure that lasts is reported once, so this also holds what came later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub first: String,
    /// The id of the event after which an `always` first failed.
    pub after: Option<String>,
    /// The later values, where there are few enough to list.
    pub then: Vec<String>,
    /// A digest of the later values, where there may be one for each event.
    pub history: Option<String>,
}

impl Found {
    pub(crate) fn new(first: impl Into<String>) -> Self {
        Self {
            first: first.into(),
            ..Self::default()
        }
    }

    /// Lists a later value, unless the list already ends with its text.
    pub(crate) fn list_later(&mut self, value: &str) {
        let last = self.then.last().unwrap_or(&self.first);
        // The list can be long, so it is printed only if the value could reach past its last item.
        let is_repeat =
            last.ends_with(value) || (value.ends_with(last) && self.to_string().ends_with(value));
        if !is_repeat {
            self.then.push(value.into());
        }
    }

    /// Adds a later failure to the digest.
    pub(crate) fn digest_later(&mut self, later: &Self) {
        let so_far = self.to_string();
        // Baselines of version 1 cut a first value where it looks as if it had a history.
        if self.history.is_none()
            && let Some((kept, _)) = so_far.rsplit_once(HISTORY)
        {
            *self = Self::new(kept);
        }
        self.history = Some(digest(&format!("{so_far}{later}")));
    }
}

impl Default for Subject {
    fn default() -> Self {
        Self::Named(String::new())
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(name) => formatter.write_str(name),
            Self::Assertion { moment, text } => match moment {
                Moment::End => formatter.write_str(text),
                Moment::After(id) => write!(formatter, "after {id}: {text}"),
                Moment::Always => write!(formatter, "always: {text}"),
            },
            Self::Difference { after, path } => write!(formatter, "after {after}: {path}"),
            Self::Rejection { code, at } => match at {
                Some(id) => write!(formatter, "{} at {id}", code.name()),
                None => formatter.write_str(code.name()),
            },
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.first)?;
        if let Some(id) = &self.after {
            write!(formatter, " after {id}")?;
        }
        for value in &self.then {
            write!(formatter, ", then {value}")?;
        }
        if let Some(history) = &self.history {
            write!(formatter, "{HISTORY}{history}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Rule;

    #[test]
    fn subjects_print_as_baselines_store_them() {
        let assertion = |moment| Subject::Assertion {
            moment,
            text: "expect a".into(),
        };
        let rejection = |at| Subject::Rejection {
            code: Code::Rule(Rule::SequenceGap),
            at,
        };
        let difference = Subject::Difference {
            after: "e1".into(),
            path: "messages[0]".into(),
        };
        for (subject, expected) in [
            (Subject::Named("render".into()), "render"),
            (assertion(Moment::End), "expect a"),
            (assertion(Moment::After("e1".into())), "after e1: expect a"),
            (assertion(Moment::Always), "always: expect a"),
            (difference, "after e1: messages[0]"),
            (rejection(None), "sequence_gap"),
            (rejection(Some("e1".into())), "sequence_gap at e1"),
        ] {
            assert_eq!(subject.to_string(), expected);
        }
    }

    #[test]
    fn a_later_value_is_listed_unless_the_list_ends_with_it() {
        for (values, expected) in [
            (["a", "a", "a"], "a"),
            (["a", "b", "b"], "a, then b"),
            (["a", "b", "a"], "a, then b, then a"),
            (["12", "2", ""], "12"),
            (["2", "12", "12"], "2, then 12"),
            (["a", "b", "then b"], "a, then b"),
        ] {
            let mut found = Found::new(values[0]);
            found.list_later(values[1]);
            found.list_later(values[2]);
            assert_eq!(found.to_string(), expected, "{values:?}");
        }
    }

    #[test]
    fn later_failures_share_one_digest() {
        let after = |value: &str, id: &str| Found {
            after: Some(id.into()),
            ..Found::new(value)
        };
        for (first, kept) in [("1", "1 after e1"), ("a, then #b", "a")] {
            let mut found = after(first, "e1");
            found.digest_later(&after("2", "e2"));
            let history = digest(&format!("{first} after e12 after e2"));
            let second = format!("{kept}, then #{history}");
            assert_eq!(found.to_string(), second);

            found.digest_later(&after("3", "e3"));
            let history = digest(&format!("{second}3 after e3"));
            assert_eq!(found.to_string(), format!("{kept}, then #{history}"));
        }
    }
}
